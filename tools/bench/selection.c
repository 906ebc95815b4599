/* Selection by a mask that keeps a random half. */
#include "areas.h"

#include "stopwatch.h"

#include <stdio.h>
#include <stdlib.h>

static const float threshold = 4; /* the middle of the workload's values */

typedef enum variant {
    COMPARE_AND_SELECT, /* x[y > 4], into a new array */
    SELECT,
    SELECT_BOUNDED,
    PARTITION,
    VARIANTS
} variant;

typedef struct selection_job {
    const workload *data;
    evcl_array x, y, z;
    evcl_array *mask, *count, *selected;
} selection_job;

static bool run_selection(const void *subject, int which)
{
    const selection_job *job = subject;
    evcl_queue *q = job->data->q;
    evcl_free(job->selected);
    if (which == COMPARE_AND_SELECT)
        evcl_greater(q, job->mask, job->y, evcl_float(threshold), NULL);
    if (which == SELECT_BOUNDED)
        evcl_select_by_mask_bounded(q, EVCL_OUT(job->z), job->count, job->x, *job->mask, NULL, NULL);
    else if (which == PARTITION)
        evcl_partition_by_mask(q, EVCL_OUT(job->z), job->count, job->x, *job->mask, NULL, NULL);
    else
        evcl_select_by_mask(q, job->selected, job->x, *job->mask, NULL, NULL);
    return finish(q);
}

static bool check_selection(const selection_job *job, int which, float *actual)
{
    const workload *data = job->data;
    evcl_fill(data->q, EVCL_OUT(job->z), evcl_int(-1), NULL);
    if (!run_selection(job, which))
        return false;
    const evcl_array result = job->selected->dtype ? *job->selected : job->z;
    evcl_download(data->q, actual, evcl_nbytes(result), result, NULL);
    if (!finish(data->q))
        return false;
    int64_t next = 0, length = evcl_size(result);
    bool right = true;
    for (int rest = 0; rest <= (which == PARTITION); rest++)
        for (int64_t i = 0; right && i < data->count; i++)
            if ((data->host_y[i] > threshold) != rest)
                right = next < length && actual[next++] == data->host_x[i];
    return (right && (next == length || actual[next] == -1)) ||
           (fputs("evcl bench: a selection gave a wrong result\n", stderr), false);
}

bool bench_selection(const ceiling *kernels, int repeats)
{
    static const char *const names[VARIANTS] = {"compare_and_select", "select_by_mask",
                                                "select_by_mask_bounded", "partition_by_mask"};
    const workload *data = kernels->data;
    evcl_array mask = {0}, count = {0}, selected = {0};
    const selection_job job = {data,
                               evcl_slice(data->x, 0, 0, data->count, 1),
                               evcl_slice(data->y, 0, 0, data->count, 1),
                               evcl_slice(data->z, 0, 0, data->count, 1),
                               &mask,
                               &count,
                               &selected};
    float *actual = malloc((size_t)data->count * sizeof *actual);
    bool ok = actual || (fputs("evcl bench: out of host memory\n", stderr), false);
    entrant entrants[VARIANTS];
    double seconds[VARIANTS];
    for (int which = 0; ok && which < VARIANTS; which++) {
        entrants[which] = (entrant){run_selection, &job, which};
        ok = check_selection(&job, which, actual);
    }
    ok = ok && race(entrants, VARIANTS, repeats, seconds);
    for (int which = 0; ok && which < VARIANTS; which++)
        report((finding){.seconds = seconds[which]}, "%s", names[which]);
    evcl_free(&mask);
    evcl_free(&count);
    evcl_free(&selected);
    free(actual);
    return ok;
}
