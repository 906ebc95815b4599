/* Sorts and their kin, on a quarter as many random int32 keys as the other jobs have elements. */
#include "areas.h"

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
    int32_t *host_keys, *host_sorted;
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

static bool is_right_at(const sorting_job *job, int which, const void *actual, int64_t i)
{
    const int32_t *sorted = job->host_sorted;
    if (which == TOP_K)
        return ((const int32_t *)actual)[i] == sorted[job->count - 1 - i];
    int64_t place = ((const int64_t *)actual)[i];
    if (place < 0 || place >= job->count)
        return false;
    if (which == ARGSORT)
        return job->host_keys[place] == sorted[i];
    return sorted[place] == job->host_keys[i] && (place == 0 || sorted[place - 1] < sorted[place]);
}

/* The sort comes first, and its checked result is the reference for the others. */
static bool check_sorting(sorting_job *job, int which, void *actual)
{
    if (!run_sorting(job, which))
        return false;
    const evcl_array result = job->results[0];
    evcl_download(job->q, actual, evcl_nbytes(result), result, NULL);
    if (which == SORT) {
        job->sorted = evcl_retain(evcl_index(result, 0, 0));
        evcl_download(job->q, job->host_sorted, evcl_nbytes(result), result, NULL);
    }
    if (!finish(job->q))
        return false;
    bool right = true;
    if (which == UNIQUE_COUNTS)
        right = are_counts(job, actual, evcl_size(result));
    else if (which == ARGSORT || which == TOP_K || which == SEARCHSORTED)
        for (int64_t i = 0; right && i < evcl_size(result); i++)
            right = is_right_at(job, which, actual, i);
    else
        right = are_sorted_rows(job, actual, row_length(job, which));
    return right || (fputs("evcl bench: a sort gave a wrong result\n", stderr), false);
}

static bool time_sorting(sorting_job *job, int repeats, void *actual)
{
    static const char *const names[VARIANTS] = {"sort",         "sort_rows_32", "sort_rows_1024",
                                                "argsort",      "sort_by_key",  "top_100",
                                                "searchsorted", "unique_counts"};
    size_t bytes = (size_t)job->count * sizeof(int32_t);
    for (int64_t i = 0; i < job->count; i++)
        job->host_keys[i] = (int32_t)(scramble((uint64_t)i) >> 33);
    evcl_upload(job->q, &job->keys, EVCL_INT32, EVCL_SHAPE(job->count), job->host_keys, bytes, NULL);
    for (int which = 0; which < VARIANTS; which++) {
        double seconds;
        if (!check_sorting(job, which, actual) ||
            !race(&(entrant){run_sorting, job, which}, 1, repeats, &seconds))
            return false;
        report((finding){.seconds = seconds}, "%s", names[which]);
    }
    return true;
}

bool bench_sorting(const ceiling *kernels, int repeats)
{
    evcl_array results[2] = {{0}};
    int64_t count = kernels->data->count / 4;
    int32_t *host = malloc(2 * (size_t)count * sizeof *host);
    sorting_job job = {.q = kernels->data->q, .count = count, .host_keys = host, .results = results};
    job.host_sorted = host ? host + count : NULL;
    void *actual = malloc((size_t)job.count * sizeof(int64_t));
    bool ok = host && actual ? time_sorting(&job, repeats, actual)
                             : (fputs("evcl bench: out of host memory\n", stderr), false);
    evcl_free(&job.keys);
    evcl_free(&job.sorted);
    evcl_free(&results[0]);
    evcl_free(&results[1]);
    free(host);
    free(actual);
    return ok;
}
