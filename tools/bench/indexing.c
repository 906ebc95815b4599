/* Gathers, scatters and counts, through a quarter as many random int64 indices as the other jobs have
 * elements.
 */
#include "areas.h"

#include "sampled.h"

#include <stdio.h>
#include <stdlib.h>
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
    int64_t *host_indices;
    float *expected;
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

static void pick_on_host(const void *subject, int variant)
{
    const picking *work = subject;
    const float *x = work->data->host_x;
    memset(work->expected, 0, (size_t)work->count * sizeof(float));
    for (int64_t i = 0; i < work->count && variant != TAKE; i++) {
        int64_t index = work->host_indices[i], bin = (int64_t)(x[i] * BINS / HIGHEST_VALUE);
        if (variant == PUT)
            work->expected[index] = x[i];
        else
            work->expected[variant == SCATTER_ADD ? index
                           : variant == HISTOGRAM ? bin - (bin == BINS)
                                                  : index % BINS]++;
    }
}

static bool is_picked(const void *subject, int variant, int64_t i, double value)
{
    const picking *work = subject;
    return value == (variant == TAKE ? work->data->host_x[work->host_indices[i]] : work->expected[i]);
}

static bool time_picking(picking *work, int repeats)
{
    static const char *const names[] = {"take",     "put",       "scatter_add", "scatter_add_256",
                                        "bincount", "histogram", NULL};
    evcl_queue *q = work->data->q;
    evcl_array stream = {0};
    evcl_random_seed(q, &stream, evcl_int(1), NULL);
    evcl_random_integers(q, &work->indices, stream, EVCL_INT64, EVCL_SHAPE(work->count), evcl_int(0),
                         evcl_int(work->count), false, NULL);
    evcl_remainder(q, &work->bins, work->indices, evcl_int(BINS), NULL);
    evcl_download(q, work->host_indices, evcl_nbytes(work->indices), work->indices, NULL);
    evcl_free(&stream);
    return finish(q) && time_family(&(job_family){q, work, names, pick, pick_on_host, is_picked}, repeats);
}

bool bench_indexing(const ceiling *kernels, int repeats)
{
    picking work = {.data = kernels->data, .count = kernels->data->count / 4};
    work.x = evcl_slice(work.data->x, 0, 0, work.count, 1);
    work.host_indices = malloc((size_t)work.count * sizeof(int64_t));
    work.expected = malloc((size_t)work.count * sizeof(float));
    bool ok = work.host_indices && work.expected ? time_picking(&work, repeats)
                                                 : (fputs("evcl bench: out of host memory\n", stderr), false);
    evcl_free(&work.indices);
    evcl_free(&work.bins);
    free(work.host_indices);
    free(work.expected);
    return ok;
}
