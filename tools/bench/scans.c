/* Cumulative sums, beside a copy of the same bytes. */
#include "areas.h"

#include "stopwatch.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct scan_job {
    const char *name;
    const workload *data;
    int64_t rows, columns;
    int axis;
    int64_t first; /* the views' offset */
} scan_job;

static evcl_array matrix_of(const scan_job *job, evcl_array buffer)
{
    return evcl_reshape(evcl_slice(buffer, 0, job->first, job->first + job->data->count, 1),
                        EVCL_SHAPE(job->rows, job->columns));
}

static bool run_scan(const void *subject, int copy)
{
    const scan_job *job = subject;
    evcl_array x = matrix_of(job, job->data->x), z = matrix_of(job, job->data->z);
    if (copy)
        evcl_copy(job->data->q, &z, x, NULL);
    else
        evcl_cumulative_sum(job->data->q, &z, x, EVCL_PARAMS(cumulative_sum, .axes = EVCL_AXES(job->axis)),
                            NULL);
    return finish(job->data->q);
}

static bool matches_host(const scan_job *job, const float *actual, double *sums)
{
    const float *x = job->data->host_x + job->first;
    for (int64_t row = 0; row < job->rows; row++)
        for (int64_t column = 0; column < job->columns; column++) {
            double *sum = &sums[job->axis ? 0 : column];
            *sum = ((job->axis ? column : row) ? *sum : 0) + *x++;
            if (!(fabs(*actual++ - *sum) <= 1e-5 * *sum))
                return fprintf(stderr, "evcl bench: %s gave a wrong result\n", job->name), false;
        }
    return true;
}

static bool time_scan(const scan_job *job, float *actual, double *sums, int repeats)
{
    const entrant entrants[] = {{run_scan, job, true}, {run_scan, job, false}};
    const evcl_array z = matrix_of(job, job->data->z);
    double seconds[2];
    if (!run_scan(job, true) || !run_scan(job, false))
        return false;
    evcl_download(job->data->q, actual, evcl_nbytes(z), z, NULL);
    if (!finish(job->data->q) || !matches_host(job, actual, sums) || !race(entrants, 2, repeats, seconds))
        return false;
    report((finding){.seconds = seconds[1], .rival = "copy", .rival_seconds = seconds[0]}, "%s", job->name);
    return true;
}

bool bench_scans(const ceiling *kernels, int repeats)
{
    const workload *data = kernels->data;
    const scan_job jobs[] = {{"cumulative_sum", data, 1, data->count, 1, 0},
                             {"cumulative_sum+1", data, 1, data->count, 1, 1},
                             {"cumulative_sum_axis0", data, data->rows, data->columns, 0, 0},
                             {"cumulative_sum_axis1", data, data->rows, data->columns, 1, 0},
                             {"cumulative_sum_2_columns", data, data->count / 2, 2, 0, 0},
                             {"cumulative_sum_rows_of_8", data, data->count / 8, 8, 1, 0}};
    float *actual = malloc((size_t)data->count * sizeof *actual);
    double *sums = calloc((size_t)data->columns, sizeof *sums);
    bool ok = (actual && sums) || (fputs("evcl bench: out of host memory\n", stderr), false);
    for (size_t i = 0; ok && i < sizeof jobs / sizeof *jobs; i++)
        ok = time_scan(&jobs[i], actual, sums, repeats);
    free(actual);
    free(sums);
    return ok;
}
