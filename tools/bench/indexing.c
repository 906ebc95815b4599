/* Gathers, scatters and counts, through a quarter as many random int64 indices as the other jobs have
 * elements.
 */
#include "areas.h"

#include "sampled.h"

#include <string.h>

enum {
    TAKE,
    PUT,
    SCATTER_ADD,
    SCATTER_ADD_CONTENDED,
    BINCOUNT,
    HISTOGRAM
};

enum {
    BINS = 256,
    HIGHEST_VALUE = 8 /* of the workload */
};

typedef struct picking {
    const workload *data;
    int64_t count;
    evcl_array x, indices, bins; /* the last are the indices modulo BINS */
    float *expected;             /* of the elements that are checked */
} picking;

static void pick(const void *subject, int variant, evcl_array *out)
{
    const picking *work = subject;
    evcl_queue *q = work->data->q;
    bool contended = variant == SCATTER_ADD_CONTENDED;
    if (variant == TAKE) {
        evcl_take(q, out, work->x, work->indices, NULL, NULL);
    } else if (variant == BINCOUNT) {
        evcl_bincount(q, out, work->bins, NULL, NULL);
    } else if (variant == HISTOGRAM) {
        evcl_histogram(
            q, out, NULL, work->x,
            EVCL_PARAMS(histogram, .bins = BINS, .low = evcl_int(0), .high = evcl_int(HIGHEST_VALUE)), NULL);
    } else {
        evcl_zeros(q, out, EVCL_FLOAT32, EVCL_SHAPE(contended ? BINS : work->count), NULL);
        if (variant == PUT)
            evcl_put(q, out, work->indices, work->x, NULL, NULL);
        else
            evcl_scatter_add(q, out, contended ? work->bins : work->indices, evcl_float(1), NULL, NULL);
    }
}

static uint32_t index_at(const picking *work, int64_t i)
{
    return (uint32_t)work->data->host_keys[i] & (uint32_t)(work->count - 1);
}

static int64_t step_of(const picking *work, int variant)
{
    return sample_step(variant == PUT || variant == SCATTER_ADD ? work->count : BINS);
}

/* It keeps only the places that are checked, which stay in the host's cache. */
static void pick_on_host(const void *subject, int variant)
{
    const picking *work = subject;
    const float *x = work->data->host_x;
    const uint32_t step = (uint32_t)step_of(work, variant);
    memset(work->expected, 0, SAMPLES * sizeof(float));
    for (int64_t i = 0; i < work->count && variant != TAKE; i++) {
        uint32_t index = index_at(work, i);
        if (variant == HISTOGRAM)
            work->expected[(int)(x[i] * BINS / HIGHEST_VALUE)]++;
        else if (variant != PUT && variant != SCATTER_ADD)
            work->expected[index % BINS]++;
        else if (index % step == 0)
            work->expected[index / step] = variant == PUT ? x[i] : work->expected[index / step] + 1;
    }
}

static bool is_picked(const void *subject, int variant, int64_t i, double value)
{
    const picking *work = subject;
    return value == (variant == TAKE ? work->data->host_x[index_at(work, i)]
                                     : work->expected[i / step_of(work, variant)]);
}

bool bench_indexing(const ceiling *kernels, int repeats)
{
    static const char *const names[] = {"take",     "put",       "scatter_add", "scatter_add_256",
                                        "bincount", "histogram", NULL};
    float expected[SAMPLES];
    picking work = {.data = kernels->data, .count = kernels->data->count / 4, .expected = expected};
    evcl_queue *q = work.data->q;
    work.x = evcl_slice(work.data->x, 0, 0, work.count, 1);
    evcl_eval(q, "indices = astype(keys, int64) & last; bins = indices % n",
              EVCL_NAMES(evcl_let("keys", work.data->keys), evcl_let("last", evcl_int(work.count - 1)),
                         evcl_let("n", evcl_int(BINS)), evcl_bind("indices", &work.indices),
                         evcl_bind("bins", &work.bins)),
              NULL, NULL);
    bool ok =
        finish(q) && time_family(&(job_family){q, &work, names, pick, pick_on_host, is_picked}, repeats);
    evcl_free(&work.indices);
    evcl_free(&work.bins);
    return ok;
}
