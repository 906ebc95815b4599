/* How much longer ten times the data takes. */
#include "areas.h"

#include "stopwatch.h"

#include <math.h>
#include <stdio.h>

enum {
    TIMES = 10,
    MOST_ELEMENTS = 1 << 25 /* of the shorter run: past any cache, and ten times that still fits */
};

typedef enum operation {
    ADD,
    SUM,
    CUMULATIVE_SUM,
    OPERATIONS
} operation;

typedef struct growth {
    evcl_queue *q;
    evcl_array ones, z;
    operation timed;
} growth;

static bool run_growth(const void *subject, int whole)
{
    const growth *work = subject;
    int64_t count = evcl_size(work->ones) / (whole ? 1 : TIMES);
    evcl_array x = evcl_slice(work->ones, 0, 0, count, 1), z = evcl_slice(work->z, 0, 0, count, 1);
    if (work->timed == ADD)
        evcl_add(work->q, &z, x, x, NULL);
    else if (work->timed == SUM)
        evcl_sum(work->q, EVCL_OUT(evcl_index(z, 0, -1)), x, NULL, NULL);
    else
        evcl_cumulative_sum(work->q, &z, x, NULL, NULL);
    return finish(work->q);
}

static bool time_growth(const growth *work, int repeats)
{
    static const char *const names[OPERATIONS] = {"add", "sum", "cumulative_sum"};
    const evcl_array end = evcl_index(work->z, 0, -1);
    double seconds[2], expected = work->timed == ADD ? 2 : (double)evcl_size(work->ones);
    float last = 0;
    evcl_fill(work->q, EVCL_OUT(end), evcl_float(NAN), NULL);
    if (!race((entrant[]){{run_growth, work, false}, {run_growth, work, true}}, 2, repeats, seconds))
        return false;
    evcl_download(work->q, &last, sizeof last, end, NULL);
    if (!finish(work->q) || !check_result(fabs(last / expected - 1) < 1e-5, names[work->timed]))
        return false;
    report((finding){.seconds = seconds[1],
                     .unit = "times as long as a tenth",
                     .figure = seconds[1] / seconds[0]},
           "scaling_%s", names[work->timed]);
    return true;
}

bool bench_scaling(const ceiling *kernels, int repeats)
{
    const workload *data = kernels->data;
    int64_t count = TIMES * (data->count < MOST_ELEMENTS ? data->count : MOST_ELEMENTS);
    evcl_device_info info = {.size = sizeof info};
    evcl_context_device(data->ctx, &info);
    uint64_t bytes = (uint64_t)count * sizeof(float);
    if (bytes > info.largest_buffer_bytes || 2 * bytes + 4 * evcl_nbytes(data->x) > info.memory_bytes * 3 / 4)
        return fputs("evcl bench: no scaling, since ten times the data does not fit\n", stderr), true;
    growth work = {.q = data->q};
    evcl_full(data->q, &work.ones, EVCL_FLOAT32, EVCL_SHAPE(count), evcl_int(1), NULL);
    evcl_empty(data->q, &work.z, EVCL_FLOAT32, EVCL_SHAPE(count), NULL);
    bool ok = finish(data->q);
    for (work.timed = ADD; ok && work.timed < OPERATIONS; work.timed++)
        ok = time_growth(&work, repeats);
    evcl_free(&work.ones);
    evcl_free(&work.z);
    evcl_pool_trim(data->ctx);
    return ok;
}
