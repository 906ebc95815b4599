/* Random numbers. The permutation has a quarter as many elements as the other jobs. */
#include "areas.h"

#include "sampled.h"

#include <math.h>

enum {
    UNIFORM,
    NORMAL,
    INTEGERS,
    PERMUTATION
};

enum {
    SPAN = 1 << 20 /* a power of two, which needs no rejection to check */
};

typedef struct drawing {
    const workload *data;
    evcl_array stream;
} drawing;

/* Word i of seed 0. */
static uint32_t word(int64_t i)
{
    uint32_t x[4] = {(uint32_t)(i / 4)};
    for (uint32_t turn = 0; turn < 10; turn++) {
        uint64_t left = UINT64_C(0xd2511f53) * x[0], right = UINT64_C(0xcd9e8d57) * x[2];
        x[0] = (uint32_t)(right >> 32) ^ x[1] ^ turn * 0x9e3779b9U;
        x[2] = (uint32_t)(left >> 32) ^ x[3] ^ turn * 0xbb67ae85U;
        x[1] = (uint32_t)right;
        x[3] = (uint32_t)left;
    }
    return x[i % 4];
}

static void restart(const void *subject, int variant)
{
    const drawing *work = subject;
    (void)variant;
    evcl_random_seed(work->data->q, EVCL_OUT(work->stream), evcl_int(0), NULL);
}

static void draw(const void *subject, int variant, evcl_array *out)
{
    const drawing *work = subject;
    evcl_queue *q = work->data->q;
    const evcl_shape shape = EVCL_SHAPE(work->data->count);
    if (variant == PERMUTATION)
        evcl_random_permutation(q, out, work->stream, work->data->count / 4, NULL);
    else if (variant == INTEGERS)
        evcl_random_integers(q, out, work->stream, EVCL_INT64, shape, evcl_int(0), evcl_int(SPAN), false,
                             NULL);
    else
        (variant == UNIFORM ? evcl_random_uniform : evcl_random_normal)(q, out, work->stream, EVCL_FLOAT32,
                                                                        shape, NULL);
}

static bool is_drawn(const void *subject, int variant, int64_t i, double value)
{
    double count = (double)((const drawing *)subject)->data->count / 4;
    if (variant == PERMUTATION) /* the key of each place is about its share of the way */
        return fabs(word(2 * (int64_t)value + 1) * 0x1p-32 - (double)i / count) < 4 / sqrt(count);
    if (variant != NORMAL)
        return value == (variant == UNIFORM ? (word(i) >> 8) * 0x1p-24 : word(i) >> 12);
    double radius = sqrt(-2 * log(((float)word(i - i % 2) + 1) * 0x1p-32));
    double angle = 2 * M_PI * word(i - i % 2 + 1) * 0x1p-32;
    return fabs(value - radius * (i % 2 ? sin(angle) : cos(angle))) < 1e-5;
}

bool bench_random(const ceiling *kernels, int repeats)
{
    static const char *const names[] = {"uniform", "normal", "integers", "permutation", NULL};
    drawing work = {.data = kernels->data};
    evcl_random_seed(work.data->q, &work.stream, evcl_int(0), NULL);
    bool ok = time_family(&(job_family){work.data->q, &work, names, draw, restart, is_drawn}, repeats);
    evcl_free(&work.stream);
    return ok;
}
