/* Blurs an image with a 9x9 kernel, keeps every second row and column in 8 bits, and restores it by conjugate
 * gradients. The least-squares problem stacks three operators: the camera, and two differences that keep the
 * result smooth. Every scalar stays on the device, so the solver never waits for it.
 *
 * deblur FOLDER [IMAGE.npy] writes original.png, observed.png and restored.png. Pixels run from 0 to 255. */
#include "png.h"

#include <evcl/evcl.h>

#include <math.h>
#include <stdlib.h>

enum {
    TAPS = 9,
    OPERATORS = 3,
    ITERATIONS = 60,
    CHART_SIDE = 256,
    LONGEST_SIDE = 8192
};

static const float smoothness = 0.01F;

/* A convolution and a subsampling, which fill `count` elements of the stacked vector from `first` on. */
typedef struct operator_block {
    evcl_array kernel;
    int64_t step, first, count;
    evcl_shape shape;
} operator_block;

typedef struct problem {
    evcl_queue *q;
    evcl_shape shape; /* of the image */
    int64_t stacked_length;
    operator_block blocks[OPERATORS];
    evcl_array image, terms; /* scratch: one image, and one for each operator */
} problem;

#define SAME_SIZE EVCL_PARAMS(convolve, .mode = EVCL_CONVOLVE_SAME, .border = EVCL_BORDER_SYMMETRIC)

static evcl_array part_of(evcl_array stacked, const operator_block *block)
{
    return evcl_reshape(evcl_slice(stacked, 0, block->first, block->first + block->count, 1), block->shape);
}

static void forward(problem *p, evcl_array stacked, evcl_array x)
{
    for (const operator_block *block = p->blocks; block < p->blocks + OPERATORS; block++) {
        evcl_convolve(p->q, &p->image, x, block->kernel, SAME_SIZE, NULL);
        evcl_subsample(p->q, EVCL_OUT(part_of(stacked, block)), p->image,
                       EVCL_SHAPE(block->step, block->step), NULL, NULL);
    }
}

static void adjoint(problem *p, evcl_array *x, evcl_array stacked)
{
    for (int i = 0; i < OPERATORS; i++) {
        const operator_block *block = &p->blocks[i];
        evcl_subsample_adjoint(p->q, &p->image, part_of(stacked, block), p->shape,
                               EVCL_SHAPE(block->step, block->step), NULL, NULL);
        evcl_convolve_adjoint(p->q, EVCL_OUT(evcl_index(p->terms, 0, i)), p->image, block->kernel, SAME_SIZE,
                              NULL);
    }
    evcl_sum(p->q, x, p->terms, EVCL_PARAMS(sum, .axes = EVCL_AXES(0)), NULL);
}

static void stack(problem *p, int index, const float *weights, evcl_shape taps, int64_t step)
{
    operator_block *block = &p->blocks[index];
    const int64_t rows = (p->shape.dims[0] + step - 1) / step, columns = (p->shape.dims[1] + step - 1) / step;
    *block = (operator_block){.step = step,
                              .first = p->stacked_length,
                              .count = rows * columns,
                              .shape = EVCL_SHAPE(rows, columns)};
    evcl_upload_now(p->q, &block->kernel, EVCL_FLOAT32, taps, weights,
                    (size_t)(taps.dims[0] * taps.dims[1]) * sizeof *weights, NULL);
    p->stacked_length += block->count;
}

static problem pose(evcl_queue *q, evcl_shape shape)
{
    static const float binomial[TAPS] = {1, 8, 28, 56, 70, 56, 28, 8, 1};
    const float difference[] = {smoothness, -smoothness};
    float blur[TAPS * TAPS];
    for (int row = 0; row < TAPS; row++)
        for (int column = 0; column < TAPS; column++)
            blur[row * TAPS + column] = binomial[row] * binomial[column] / 65536;
    problem p = {.q = q, .shape = shape};
    stack(&p, 0, blur, EVCL_SHAPE(TAPS, TAPS), 2);
    stack(&p, 1, difference, EVCL_SHAPE(2, 1), 1);
    stack(&p, 2, difference, EVCL_SHAPE(1, 2), 1);
    evcl_empty(q, &p.terms, EVCL_FLOAT32, EVCL_SHAPE(OPERATORS, shape.dims[0], shape.dims[1]), NULL);
    return p;
}

/* The tiny terms keep a solved problem from dividing 0 by 0. */
static const char turn[] = "previous = norm; norm = sum(gradient * gradient)\n"
                           "direction = gradient + norm / (previous + 1e-20) * direction";
static const char advance[] = "step = norm / (sum(change * change) + 1e-20)\n"
                              "x += step * direction; residual -= step * change";

/* Minimises |A x - b|. The residual starts as b. */
static evcl_array solve(problem *p, evcl_array residual)
{
    evcl_array x = {0}, direction = {0}, gradient = {0}, change = {0}, norm = {0};
    evcl_zeros(p->q, &x, EVCL_FLOAT32, p->shape, NULL);
    evcl_zeros(p->q, &direction, EVCL_FLOAT32, p->shape, NULL);
    evcl_ones(p->q, &norm, EVCL_FLOAT32, EVCL_SHAPE_0D, NULL);
    evcl_empty_like(p->q, &change, EVCL_FLOAT32, residual, NULL);
    for (int i = 0; i < ITERATIONS; i++) {
        adjoint(p, &gradient, residual);
        const evcl_names *names = EVCL_NAMES(evcl_bind("x", &x), evcl_bind("direction", &direction),
                                             evcl_bind("norm", &norm), evcl_bind("residual", &residual),
                                             evcl_let("gradient", gradient), evcl_let("change", change));
        evcl_eval(p->q, turn, names, NULL, NULL);
        forward(p, change, direction);
        evcl_eval(p->q, advance, names, NULL, NULL);
    }
    return x;
}

static bool finish(evcl_queue *q)
{
    return evcl_finish(q) == EVCL_OK || (fprintf(stderr, "%s\n", evcl_message(q)), false);
}

/* Writes the image, and prints how far it is from the truth. */
static bool report(evcl_queue *q, const char *folder, const char *name, evcl_array image, evcl_array truth)
{
    char path[4096];
    if (snprintf(path, sizeof path, "%s/%s.png", folder, name) >= (int)sizeof path)
        return fputs("deblur: the folder's name is too long\n", stderr), false;
    evcl_array pixels = {0}, error = {0};
    evcl_scope_begin(q);
    evcl_eval(q,
              "pixels = astype(clip(image, 0, 255) + 0.5, uint8); error = sqrt(mean(square(pixels - truth)))",
              EVCL_NAMES(evcl_bind("pixels", &pixels), evcl_bind("error", &error), evcl_let("image", image),
                         evcl_let("truth", truth)),
              NULL, NULL);
    uint8_t *bytes = malloc((size_t)evcl_size(truth));
    double rms;
    if (!bytes)
        return perror("deblur"), false;
    evcl_download(q, bytes, (size_t)evcl_size(truth), pixels, NULL);
    evcl_read_double(q, &rms, error, NULL);
    evcl_scope_end(q, NULL);
    const bool ok =
        finish(q) && write_png(path, bytes, (uint32_t)truth.shape[1], (uint32_t)truth.shape[0], NULL);
    if (ok)
        printf("%s is off by %.2f grey levels\n", path, rms);
    free(bytes);
    return ok;
}

/* Rings that grow finer towards the corners, around a chequered square. */
static void draw_chart(evcl_queue *q, evcl_array *image)
{
    static float chart[CHART_SIDE][CHART_SIDE];
    for (int row = 0; row < CHART_SIDE; row++)
        for (int column = 0; column < CHART_SIDE; column++) {
            const int y = row - CHART_SIDE / 2, x = column - CHART_SIDE / 2;
            chart[row][column] = abs(x) < 40 && abs(y) < 40 ? (float)(48 + (row / 8 + column / 8) % 2 * 160)
                                                            : 128 + 100 * cosf((float)(x * x + y * y) / 280);
        }
    evcl_upload(q, image, EVCL_FLOAT32, EVCL_SHAPE(CHART_SIDE, CHART_SIDE), chart, sizeof chart, NULL);
}

static bool read_image(evcl_queue *q, evcl_array *image, const char *path)
{
    evcl_array loaded = {0};
    evcl_load(q, &loaded, path, NULL);
    evcl_astype(q, image, loaded, EVCL_FLOAT32, NULL);
    if (!finish(q))
        return false;
    return (image->ndim == 2 && evcl_size(*image) && image->shape[0] <= LONGEST_SIDE &&
            image->shape[1] <= LONGEST_SIDE) ||
           (fprintf(stderr, "%s is no matrix with sides of 1 to %d\n", path, LONGEST_SIDE), false);
}

static bool run(evcl_queue *q, const char *folder, const char *path)
{
    evcl_array truth = {0}, measured = {0}, enlarged = {0};
    if (!path)
        draw_chart(q, &truth);
    else if (!read_image(q, &truth, path))
        return false;
    problem p = pose(q, evcl_shape_of(truth));

    /* The camera rounds, and the differences are to be near 0. Plain enlarging is there to compare with. */
    evcl_empty(q, &measured, EVCL_FLOAT32, EVCL_SHAPE(p.stacked_length), NULL);
    forward(&p, measured, truth);
    evcl_eval(q,
              "seen[...] = round(seen); measured[seen.size:] = 0\n"
              "half = arange(longest, dtype=float32) / 2\n"
              "enlarged = evcl.bilinear(seen, half[:truth.shape[0], None], half[:truth.shape[1]], 'clamp')",
              EVCL_NAMES(evcl_bind("enlarged", &enlarged), evcl_let("seen", part_of(measured, &p.blocks[0])),
                         evcl_let("measured", measured), evcl_let("truth", truth),
                         evcl_let("longest", evcl_int(LONGEST_SIDE))),
              NULL, NULL);
    const evcl_array restored = solve(&p, measured);
    return finish(q) && report(q, folder, "original", truth, truth) &&
           report(q, folder, "observed", enlarged, truth) && report(q, folder, "restored", restored, truth);
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3)
        return fputs("usage: deblur FOLDER [IMAGE.npy]\n", stderr), 2;
    evcl_context *ctx;
    evcl_queue *q;
    bool ok = evcl_context_create(&ctx, NULL) == EVCL_OK && evcl_queue_create(&q, ctx, NULL) == EVCL_OK;
    if (!ok)
        fprintf(stderr, "%s\n", evcl_message(NULL));
    ok = ok && run(q, argv[1], argv[2]);
    evcl_context_destroy(ctx);
    return !ok;
}
