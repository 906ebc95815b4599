/* Maxwell's equations on a 3-D Yee grid. A metal box rings in its TM111 mode, first empty and then filled
 * with a dispersive medium, and each frequency is checked against theory. The cell and the speed of light
 * are 1.
 *
 * fdtd [CELLS], along the first side of the box */
#include <evcl/evcl.h>

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PI 3.14159265358979323846
#define DT 0.5

enum {
    METAL,
    VACUUM,
    RESIN,
    MATERIALS
};

enum {
    STEPS_PER_CELL = 40,
    FREQUENCIES = 4000
};

/* The permittivity at frequency w is `base + strength / (1 - w^2 / resonance^2)`. */
typedef struct medium {
    const char *name;
    double base, strength, resonance;
} medium;

/* x, y and z count cells from the walls. H lies half a cell on along the two axes that it does not point
 * along. */
static const char mode_text[] = "x = x[:, None, None]; y = y[:, None]\n"
                                "h[0] = ky * sin(kx * x) * cos(ky * (y + 0.5)) * cos(kz * (z + 0.5))\n"
                                "h[1] = -kx * cos(kx * (x + 0.5)) * sin(ky * y) * cos(kz * (z + 0.5))";

static const char magnetic_text[] = "h -= dt * ((u1 - u0) - (v1 - v0))";

/* The polarisation is twice the real part of p, which turns at the medium's resonance and is driven by e. */
static const char electric_arguments[] =
    "uchar m, float u1, float u0, float v1, float v0, float dt, const float *keep, const float *gain, "
    "const cfloat_t *turn, const cfloat_t *drive, out float e, out cfloat_t p";
static const char electric_body[] =
    "cfloat_t turned = cfloat_mul(turn[m], p);\n"
    "float next = gain[m] * (keep[m] * e - 2 * (turned.real - p.real) + dt * ((u1 - u0) - (v1 - v0)));\n"
    "p = cfloat_add(turned, cfloat_mulr(drive[m], next + e));\n"
    "e = next;";

/* The strongest frequency, under a window that keeps the others from leaking into it. */
static const char peak_text[] = "wave = history * sin(t * window) ** 2\n"
                                "peak = argmax(abs(sum(wave * exp(-1j * w[:, None] * t), axis=1)))";

/* The fields have shape (3, x, y, z), with a cell of metal around the box. */
typedef struct cavity {
    evcl_queue *q;
    evcl_program *magnetic;
    evcl_elementwise_kernel *electric;
    int64_t cells[3];
    evcl_array material, e, h, p;
    evcl_array keep, gain, turn, drive; /* by material */
} cavity;

static double wavenumber(const cavity *box)
{
    return PI * hypot(hypot(1 / (double)box->cells[0], 1 / (double)box->cells[1]), 1 / (double)box->cells[2]);
}

/* The lower root of w^2 * permittivity(w) = k^2. */
static double known_frequency(const medium *filling, double k)
{
    double square = filling->resonance * filling->resonance;
    double middle = (filling->base + filling->strength) * square + k * k;
    return sqrt((middle - sqrt(middle * middle - 4 * filling->base * square * k * k)) / (2 * filling->base));
}

static void upload_table(evcl_queue *q, evcl_array *table, evcl_dtype dtype, const void *values)
{
    evcl_upload_now(q, table, dtype, EVCL_SHAPE(MATERIALS), values, MATERIALS * evcl_dtype_size(dtype), NULL);
}

/* The trapezoidal rule for dp/dt = i * resonance * (p - strength * e / 2). Metal has no gain, so no field. */
static void tabulate(cavity *box, const medium *media)
{
    float keep[MATERIALS] = {0}, gain[MATERIALS] = {0};
    float complex turn[MATERIALS] = {0}, drive[MATERIALS] = {0};
    for (int m = VACUUM; m < MATERIALS; m++) {
        double complex half_step = I * media[m].resonance * DT / 2;
        turn[m] = (float complex)((1 + half_step) / (1 - half_step));
        drive[m] = (float complex)(-half_step * media[m].strength / 2 / (1 - half_step));
        keep[m] = (float)(media[m].base - 2 * crealf(drive[m]));
        gain[m] = (float)(1 / (media[m].base + 2 * crealf(drive[m])));
    }
    upload_table(box->q, &box->keep, EVCL_FLOAT32, keep);
    upload_table(box->q, &box->gain, EVCL_FLOAT32, gain);
    upload_table(box->q, &box->turn, EVCL_COMPLEX64, turn);
    upload_table(box->q, &box->drive, EVCL_COMPLEX64, drive);
}

static void fill_box(cavity *box, int filling)
{
    const evcl_shape shape = EVCL_SHAPE(3, box->cells[0] + 2, box->cells[1] + 2, box->cells[2] + 2);
    evcl_full(box->q, &box->material, EVCL_UINT8, shape, evcl_int(METAL), NULL);
    evcl_zeros(box->q, &box->e, EVCL_FLOAT32, shape, NULL);
    evcl_zeros(box->q, &box->h, EVCL_FLOAT32, shape, NULL);
    evcl_zeros(box->q, &box->p, EVCL_COMPLEX64, shape, NULL);
    /* A component of E that lies along a wall is in the metal. */
    for (int component = 0; component < 3; component++) {
        evcl_array inside = evcl_index(box->material, 0, component);
        for (int axis = 0; axis < 3; axis++)
            inside = evcl_slice(inside, axis, axis == component ? 1 : 2, -1, 1);
        evcl_fill(box->q, &inside, evcl_int(filling), NULL);
    }
}

static evcl_array ramp(evcl_queue *q, double first, double step, int64_t count)
{
    evcl_array values = {0};
    evcl_linspace(q, &values, EVCL_FLOAT32, evcl_float(first), evcl_float(first + step * (double)count),
                  count, false, NULL);
    return values;
}

static void excite(cavity *box)
{
    evcl_array position[3], k[3];
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = ramp(box->q, -1, 1, box->cells[axis] + 2);
        k[axis] = evcl_float(PI / (double)box->cells[axis]);
    }
    evcl_eval(box->q, mode_text,
              EVCL_NAMES(evcl_let("h", box->h), evcl_let("x", position[0]), evcl_let("y", position[1]),
                         evcl_let("z", position[2]), evcl_let("kx", k[0]), evcl_let("ky", k[1]),
                         evcl_let("kz", k[2])),
              NULL, NULL);
    for (int axis = 0; axis < 3; axis++)
        evcl_free(&position[axis]);
}

/* One component, without the last plane of each axis, or without the first on the axes whose bits are set. */
static evcl_array shifted(evcl_array field, int component, unsigned moved)
{
    evcl_array view = evcl_index(field, 0, component);
    for (int axis = 0; axis < 3; axis++)
        view = moved >> axis & 1 ? evcl_slice(view, axis, 1, EVCL_NONE, 1) : evcl_slice(view, axis, 0, -1, 1);
    return view;
}

/* Component a of a curl is the change of component c along axis b, less that of b along c. */
static void step(const cavity *box)
{
    const unsigned all = 7;
    for (int a = 0; a < 3; a++) {
        const int b = (a + 1) % 3, c = (a + 2) % 3;
        evcl_elementwise_run(box->q, box->electric,
                             EVCL_ARGS(shifted(box->material, a, all), shifted(box->h, c, all),
                                       shifted(box->h, c, all ^ 1U << b), shifted(box->h, b, all),
                                       shifted(box->h, b, all ^ 1U << c), evcl_float(DT), box->keep,
                                       box->gain, box->turn, box->drive, shifted(box->e, a, all),
                                       shifted(box->p, a, all)),
                             NULL, NULL);
    }
    for (int a = 0; a < 3; a++) {
        const int b = (a + 1) % 3, c = (a + 2) % 3;
        evcl_program_run(
            box->q, box->magnetic,
            EVCL_NAMES(evcl_let("h", shifted(box->h, a, 0)), evcl_let("dt", evcl_float(DT)),
                       evcl_let("u1", shifted(box->e, c, 1U << b)), evcl_let("u0", shifted(box->e, c, 0)),
                       evcl_let("v1", shifted(box->e, b, 1U << c)), evcl_let("v0", shifted(box->e, b, 0))),
            NULL, NULL);
    }
}

/* Fills `history` with Ez in the middle of the floor. */
static void ring(const cavity *box, evcl_array history)
{
    evcl_array probe = evcl_index(box->e, 0, 2);
    for (int axis = 0; axis < 3; axis++)
        probe = evcl_index(probe, 0, axis < 2 ? 1 + box->cells[axis] / 2 : 1);
    evcl_recording *one_step;
    evcl_record_begin(box->q);
    step(box);
    evcl_record_end(box->q, &one_step);
    for (int64_t t = 0; t < evcl_size(history); t++) {
        evcl_replay(box->q, one_step, NULL, NULL);
        evcl_fill(box->q, EVCL_OUT(evcl_index(history, 0, t)), probe, NULL);
    }
    evcl_recording_destroy(one_step);
}

static bool measure(cavity *box, const medium *media, int filling)
{
    const int64_t steps = STEPS_PER_CELL * box->cells[0];
    const double k = wavenumber(box), spacing = 2 * k / FREQUENCIES;
    fill_box(box, filling);
    evcl_scope_begin(box->q);
    evcl_array history = {0}, peak = {0}, t = ramp(box->q, 0, DT, steps),
               w = ramp(box->q, 0, spacing, FREQUENCIES);
    evcl_zeros(box->q, &history, EVCL_FLOAT32, EVCL_SHAPE(steps), NULL);
    excite(box);
    ring(box, history);
    evcl_eval(box->q, peak_text,
              EVCL_NAMES(evcl_bind("peak", &peak), evcl_let("history", history), evcl_let("t", t),
                         evcl_let("w", w), evcl_let("window", evcl_float(PI / (DT * (double)steps)))),
              NULL, NULL);
    int64_t index;
    double last;
    evcl_read_int64(box->q, &index, peak, NULL);
    evcl_read_double(box->q, &last, evcl_index(history, 0, -1), NULL);
    evcl_scope_end(box->q, NULL);
    if (evcl_finish(box->q) != EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(box->q)), false;

    /* The grid slows a wave by at most k^2 / 24 of its speed. */
    const double found = (double)index * spacing, known = known_frequency(&media[filling], k);
    printf("%-6s frequency %.6f, theory %.6f, error %+.3f%%, last Ez %.6f\n", media[filling].name, found,
           known, 100 * (found / known - 1), last);
    return fabs(found - known) < known * k * k / 24 + spacing ||
           (fputs("fdtd: that is further from theory than the grid explains\n", stderr), false);
}

int main(int argc, char **argv)
{
    char *end = "";
    const long cells = argc > 1 ? strtol(argv[1], &end, 10) : 32;
    if (argc > 2 || *end || cells < 8 || cells > 256)
        return fputs("usage: fdtd [CELLS], from 8 to 256\n", stderr), 2;

    evcl_context *ctx;
    cavity box = {.cells = {cells, cells + cells / 4, cells - cells / 4}};
    const medium media[MATERIALS] = {
        [VACUUM] = {"vacuum", 1, 0, 2 * wavenumber(&box)}, [RESIN] = {"resin", 1.5, 2, 2 * wavenumber(&box)}};
    bool ok = evcl_context_create(&ctx, NULL) == EVCL_OK && evcl_queue_create(&box.q, ctx, NULL) == EVCL_OK &&
              evcl_program_create(&box.magnetic, ctx, magnetic_text) == EVCL_OK &&
              evcl_elementwise_kernel_create(&box.electric, ctx,
                                             EVCL_PARAMS(elementwise_kernel, .arguments = electric_arguments,
                                                         .body = electric_body)) == EVCL_OK;
    if (ok)
        tabulate(&box, media);
    else
        fprintf(stderr, "%s\n", evcl_message(NULL));
    ok = ok && measure(&box, media, VACUUM) && measure(&box, media, RESIN);
    evcl_context_destroy(ctx);
    return !ok;
}
