/* The device memory that calls take besides their inputs and outputs. */
#include "areas.h"

#include "jobs.h"

#include <math.h>

/* The pool keeps each temporary buffer. So after a call into an empty pool, it holds just those. */
static bool note_temporaries(const workload *data, double input_bytes, double *most_percent)
{
    evcl_pool_stats stats = {.size = sizeof stats};
    if (!finish(data->q) || !check_unqueued(evcl_pool_describe(data->ctx, &stats)))
        return false;
    *most_percent = fmax(*most_percent, 100 * (double)stats.cached_bytes / input_bytes);
    return true;
}

static bool empty_pool(const workload *data)
{
    return finish(data->q) && check_unqueued(evcl_pool_trim(data->ctx));
}

static bool measure_basic_jobs(const workload *data)
{
    const operands in = operands_of(data, false);
    double most = 0;
    for (const job *measured = jobs; measured->name; measured++) {
        evcl_array result;
        if (!empty_pool(data))
            return false;
        measured->run(&in, &result);
        bool noted = note_temporaries(data, (double)evcl_nbytes(in.x), &most);
        evcl_free(&result);
        if (!noted)
            return false;
    }
    report((finding){.unit = "% of the input, at most", .figure = most}, "footprint_basic");
    return true;
}

static bool measure_sorts(const workload *data)
{
    const double key_bytes = (double)evcl_nbytes(data->keys);
    evcl_array keys = {0}, values = {0};
    double most = 0;
    bool ok = empty_pool(data);
    evcl_sort(data->q, &keys, data->keys, NULL, NULL);
    ok = ok && note_temporaries(data, key_bytes, &most) && empty_pool(data);
    evcl_sort_by_key(data->q, &keys, &values, data->keys, data->keys, NULL, NULL);
    ok = ok && note_temporaries(data, 2 * key_bytes, &most);
    if (ok)
        report((finding){.unit = "% of the keys and values, at most", .figure = most}, "footprint_sort");
    evcl_free(&keys);
    evcl_free(&values);
    return ok;
}

bool bench_footprint(const ceiling *kernels, int repeats)
{
    (void)repeats;
    return measure_basic_jobs(kernels->data) && measure_sorts(kernels->data);
}
