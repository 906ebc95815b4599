/* The Mandelbrot set: a complex64 lattice that is built on the device by broadcasting, a kernel with a loop
 * over it, and a PNG of the result.
 *
 * mandelbrot OUTPUT.png [WIDTH HEIGHT] */
#include "png.h"

#include <evcl/evcl.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_SIDE = 8192
};

/* A row plus a column. */
static const char lattice[] = "c = real + 1j * imag[:, None]";

/* How many steps z stays within the circle of radius 2, up to 255. */
static const char escape[] = "cfloat_t z = c;\n"
                             "int count = 0;\n"
                             "for (; count < 255 && cfloat_abs_squared(z) <= 4; count++)\n"
                             "    z = cfloat_fma(z, z, c);\n"
                             "steps = count;";

static bool render(evcl_context *ctx, uint8_t *pixels, int64_t width, int64_t height)
{
    evcl_queue *q;
    evcl_elementwise_kernel *kernel;
    if (evcl_queue_create(&q, ctx, NULL) != EVCL_OK ||
        evcl_elementwise_kernel_create(
            &kernel, ctx,
            EVCL_PARAMS(elementwise_kernel, .arguments = "cfloat_t c, out uchar steps", .body = escape)) !=
            EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(NULL)), false;

    const double half_height = 1.6 * (double)height / (double)width;
    evcl_array real = {0}, imag = {0}, c = {0}, steps = {0};
    evcl_linspace(q, &real, EVCL_FLOAT32, evcl_float(-2.3), evcl_float(0.9), width, true, NULL);
    evcl_linspace(q, &imag, EVCL_FLOAT32, evcl_float(half_height), evcl_float(-half_height), height, true,
                  NULL);
    evcl_eval(q, lattice, EVCL_NAMES(evcl_bind("c", &c), evcl_let("real", real), evcl_let("imag", imag)),
              NULL, NULL);
    evcl_elementwise_run(q, kernel, EVCL_ARGS(c, evcl_output(&steps)), NULL, NULL);
    evcl_download(q, pixels, (size_t)(width * height), steps, NULL);
    return evcl_finish(q) == EVCL_OK || (fprintf(stderr, "%s\n", evcl_message(q)), false);
}

/* From dark blue through rose to white, and black inside the set. */
static void colour(uint32_t steps, uint32_t rgb[3])
{
    uint32_t glow = steps == 255 ? 0 : 255 * steps / (steps + 12);
    rgb[0] = glow;
    rgb[1] = glow * glow / 255;
    rgb[2] = steps == 255 ? 0 : 64 + glow * glow * glow / (255 * 340);
}

/* 0 for anything but a valid length. */
static uint32_t read_side(const char *text)
{
    char *end;
    long side = strtol(text, &end, 10);
    return *end || side < 1 || side > LONGEST_SIDE ? 0 : (uint32_t)side;
}

int main(int argc, char **argv)
{
    const uint32_t width = argc == 4 ? read_side(argv[2]) : 1200,
                   height = argc == 4 ? read_side(argv[3]) : 900;
    if ((argc != 2 && argc != 4) || !width || !height)
        return fprintf(stderr, "usage: mandelbrot OUTPUT.png [WIDTH HEIGHT], up to %d\n", LONGEST_SIDE), 2;
    evcl_context *ctx;
    if (evcl_context_create(&ctx, NULL) != EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(NULL)), 1;
    uint8_t *pixels = calloc(width, height);
    if (!pixels)
        perror("mandelbrot");
    bool ok =
        pixels && render(ctx, pixels, width, height) && write_png(argv[1], pixels, width, height, colour);
    if (ok)
        printf("wrote %s, %u by %u pixels\n", argv[1], width, height);
    evcl_context_destroy(ctx);
    free(pixels);
    return !ok;
}
