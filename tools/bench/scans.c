/* Cumulative sums, beside a copy of the same bytes. */
#include "areas.h"

#include "stopwatch.h"

#include <math.h>

enum {
    CHECKED_LINES = 16,
    CHECKED_IN_EACH = 1000
};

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

/* Some of the sums of one row or column, its last among them. */
static bool check_line(const scan_job *job, int64_t line)
{
    const evcl_array z = evcl_index(matrix_of(job, job->data->z), !job->axis, line);
    const int64_t length = z.shape[0], step = length / CHECKED_IN_EACH + 1, first = (length - 1) % step;
    const evcl_array sample = evcl_slice(z, 0, first, EVCL_NONE, step);
    float actual[CHECKED_IN_EACH];
    evcl_download(job->data->q, actual, evcl_nbytes(sample), sample, NULL);
    if (!finish(job->data->q))
        return false;
    const float *x = job->data->host_x + z.offset; /* the views of x and z lie alike */
    double sum = 0;
    bool right = true;
    for (int64_t k = 0, i = 0; k < sample.shape[0]; k++) {
        for (; i <= first + k * step; i++)
            sum += x[i * z.strides[0]];
        right &= fabs(actual[k] - sum) <= 1e-5 * sum;
    }
    return check_result(right, job->name);
}

static bool time_scan(const scan_job *job, int repeats)
{
    const entrant entrants[] = {{run_scan, job, true}, {run_scan, job, false}};
    const int64_t lines = job->axis ? job->rows : job->columns;
    double seconds[2];
    bool ok = race(entrants, 2, repeats, seconds); /* which leaves a scan over a copy in z */
    for (int64_t line = lines - 1; ok && line >= 0; line -= lines / CHECKED_LINES + 1)
        ok = check_line(job, line);
    if (ok)
        report((finding){.seconds = seconds[1], .rival = "copy", .rival_seconds = seconds[0]}, "%s",
               job->name);
    return ok;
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
    bool ok = true;
    for (size_t i = 0; ok && i < sizeof jobs / sizeof *jobs; i++)
        ok = time_scan(&jobs[i], repeats);
    return ok;
}
