/* Sorts and their kin, on a quarter as many random int32 keys as the other jobs have elements. */
#include "areas.h"

#include "sampled.h"
#include "stopwatch.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    TOP = 100
};

typedef enum variant {
    SORT,
    SORT_ROWS_32,
    SORT_ROWS_1024,
    ARGSORT,
    SORT_BY_KEY,
    TOP_K,
    SEARCHSORTED,
    UNIQUE_COUNTS,
    VARIANTS
} variant;

typedef struct sorting_job {
    evcl_queue *q;
    int64_t count;
    const int32_t *host_keys;
    int32_t *host_sorted;
    evcl_array keys, sorted;
    evcl_array *results; /* two */
} sorting_job;

static int64_t row_length(const sorting_job *job, int which)
{
    return which == SORT_ROWS_32 ? 32 : which == SORT_ROWS_1024 ? 1024 : job->count;
}

static bool run_sorting(const void *subject, int which)
{
    const sorting_job *job = subject;
    evcl_queue *q = job->q;
    evcl_array *first = &job->results[0], *second = &job->results[1];
    evcl_free(first);
    evcl_free(second);
    if (which == ARGSORT)
        evcl_argsort(q, first, job->keys, NULL, NULL);
    else if (which == SORT_BY_KEY)
        evcl_sort_by_key(q, second, first, job->keys, job->keys, NULL, NULL);
    else if (which == TOP_K)
        evcl_top_k(q, first, second, job->keys, TOP, NULL, NULL);
    else if (which == SEARCHSORTED)
        evcl_searchsorted(q, first, job->sorted, job->keys, NULL, NULL);
    else if (which == UNIQUE_COUNTS)
        evcl_unique_counts(q, second, first, job->keys, NULL, NULL);
    else
        evcl_sort(q, first, evcl_reshape(job->keys, EVCL_SHAPE(-1, row_length(job, which))), NULL, NULL);
    return finish(q);
}

static uint64_t scramble(uint64_t bits)
{
    bits = (bits + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
}

/* Each row ascends, and has the same sum of hashes as before. */
static bool are_sorted_rows(const sorting_job *job, const int32_t *actual, int64_t length)
{
    bool right = true;
    for (int64_t first = 0; right && first < job->count; first += length) {
        uint64_t balance = 0;
        for (int64_t i = first; i < first + length; i++) {
            right &= i == first || actual[i - 1] <= actual[i];
            balance += scramble((uint32_t)actual[i]) - scramble((uint32_t)job->host_keys[i]);
        }
        right &= balance == 0;
    }
    return right;
}

static bool are_counts(const sorting_job *job, const int64_t *counts, int64_t length)
{
    int64_t run = 0;
    for (int64_t first = 0, end = 1; end <= job->count; end++)
        if (end == job->count || job->host_sorted[end] != job->host_sorted[first]) {
            if (run == length || counts[run++] != end - first)
                return false;
            first = end;
        }
    return run == length;
}

static bool is_right_at(const sorting_job *job, int which, int64_t i, int64_t value)
{
    const int32_t *sorted = job->host_sorted;
    if (which == TOP_K)
        return value == sorted[job->count - 1 - i];
    if (value < 0 || value >= job->count)
        return false;
    if (which == ARGSORT)
        return job->host_keys[value] == sorted[i];
    return sorted[value] == job->host_keys[i] && (value == 0 || sorted[value - 1] < sorted[value]);
}

/* The sort comes first, and its checked result is the reference for the others. Those that would have the
 * host jump around in memory are checked in a sample. */
static bool is_right(sorting_job *job, int which, void *actual)
{
    if (!run_sorting(job, which))
        return false;
    const evcl_array result = job->results[0];
    const bool sampled = which == ARGSORT || which == TOP_K || which == SEARCHSORTED;
    const int64_t step = sampled ? sample_step(evcl_size(result)) : 1;
    const evcl_array checked = evcl_slice(result, 0, 0, EVCL_NONE, step);
    if (which == SORT) {
        job->sorted = evcl_retain(evcl_index(result, 0, 0));
        actual = job->host_sorted;
    }
    evcl_download(job->q, actual, evcl_nbytes(checked), checked, NULL);
    if (!finish(job->q))
        return false;
    if (!sampled)
        return which == UNIQUE_COUNTS ? are_counts(job, actual, evcl_size(result))
                                      : are_sorted_rows(job, actual, row_length(job, which));
    bool right = true;
    for (int64_t k = 0; right && k < evcl_size(checked); k++)
        right = is_right_at(job, which, k * step,
                            which == TOP_K ? ((const int32_t *)actual)[k] : ((const int64_t *)actual)[k]);
    return right;
}

static bool time_sorting(sorting_job *job, int repeats, void *actual)
{
    static const char *const names[VARIANTS] = {"sort",         "sort_rows_32", "sort_rows_1024",
                                                "argsort",      "sort_by_key",  "top_100",
                                                "searchsorted", "unique_counts"};
    for (int which = 0; which < VARIANTS; which++) {
        double seconds;
        if (!check_result(is_right(job, which, actual), names[which]) ||
            !race(&(entrant){run_sorting, job, which}, 1, repeats, &seconds))
            return false;
        report((finding){.seconds = seconds}, "%s", names[which]);
    }
    return true;
}

bool bench_sorting(const ceiling *kernels, int repeats)
{
    const workload *data = kernels->data;
    evcl_array results[2] = {{0}};
    sorting_job job = {.q = data->q,
                       .count = evcl_size(data->keys),
                       .host_keys = data->host_keys,
                       .host_sorted = malloc(evcl_nbytes(data->keys)),
                       .keys = data->keys,
                       .results = results};
    void *actual = malloc((size_t)job.count * sizeof(int64_t));
    bool ok = job.host_sorted && actual ? time_sorting(&job, repeats, actual)
                                        : (fputs("evcl bench: out of host memory\n", stderr), false);
    evcl_free(&job.sorted);
    evcl_free(&results[0]);
    evcl_free(&results[1]);
    free(job.host_sorted);
    free(actual);
    return ok;
}
