/* A 9x9 convolution of an image with reflecting borders, and its adjoint. */
#include "areas.h"

#include "stopwatch.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TAPS = 9,
    LONGEST_SIDE = 4096,
    CHECKED_ROW_STEP = 13
};

typedef struct convolution_job {
    const workload *data;
    int64_t rows, columns;
    evcl_array image, kernel, out;
} convolution_job;

static bool run_convolution(const void *subject, int adjoint)
{
    const convolution_job *job = subject;
    (adjoint ? evcl_convolve_adjoint : evcl_convolve)(
        job->data->q, EVCL_OUT(job->out), job->image, job->kernel,
        EVCL_PARAMS(convolve, .mode = EVCL_CONVOLVE_SAME, .border = EVCL_BORDER_SYMMETRIC), NULL);
    return finish(job->data->q);
}

static int64_t reflect(int64_t index, int64_t length)
{
    return index < 0 ? -1 - index : index >= length ? 2 * length - 1 - index : index;
}

static bool is_close(double actual, double expected)
{
    return fabs(actual - expected) <= 1e-5 * expected;
}

static bool row_is_right(const convolution_job *job, const float *actual, int64_t row)
{
    for (int64_t column = 0; column < job->columns; column++) {
        double sum = 0;
        for (int tap = 0; tap < TAPS * TAPS; tap++)
            sum += (double)job->data->host_y[tap] *
                   job->data->host_x[reflect(row + TAPS / 2 - tap / TAPS, job->rows) * job->columns +
                                     reflect(column + TAPS / 2 - tap % TAPS, job->columns)];
        if (!is_close(actual[row * job->columns + column], sum))
            return false;
    }
    return true;
}

/* Runs one variant, and gives the inner product of its result and the image; NaN after a failure. */
static double run_and_project(const convolution_job *job, int adjoint, float *actual)
{
    evcl_queue *q = job->data->q;
    evcl_fill(q, EVCL_OUT(job->out), evcl_float(NAN), NULL);
    if (!run_convolution(job, adjoint))
        return NAN;
    evcl_download(q, actual, evcl_nbytes(job->out), job->out, NULL);
    if (!finish(q))
        return NAN;
    double sum = 0;
    for (int64_t i = 0; i < job->rows * job->columns; i++)
        sum += (double)actual[i] * job->data->host_x[i];
    return sum;
}

static bool check_convolution(const convolution_job *job, float *actual)
{
    const double backwards = run_and_project(job, true, actual);
    bool right = is_close(backwards, run_and_project(job, false, actual));
    for (int64_t row = 0; right && row < job->rows; row += CHECKED_ROW_STEP)
        right = row_is_right(job, actual, row);
    return (right && row_is_right(job, actual, job->rows - 1)) ||
           (fputs("evcl bench: a convolution gave a wrong result\n", stderr), false);
}

static evcl_array as_matrix(evcl_array x, int64_t rows, int64_t columns)
{
    return evcl_reshape(evcl_slice(x, 0, 0, rows * columns, 1), EVCL_SHAPE(rows, columns));
}

bool bench_convolution(const ceiling *kernels, int repeats)
{
    const workload *data = kernels->data;
    const int64_t rows = data->rows < LONGEST_SIDE ? data->rows : LONGEST_SIDE,
                  columns = data->columns < LONGEST_SIDE ? data->columns : LONGEST_SIDE;
    const convolution_job job = {data,
                                 rows,
                                 columns,
                                 as_matrix(data->x, rows, columns),
                                 as_matrix(data->y, TAPS, TAPS),
                                 as_matrix(data->z, rows, columns)};
    const entrant entrants[] = {{run_convolution, &job, false}, {run_convolution, &job, true}};
    double seconds[2];
    float *actual = malloc(evcl_nbytes(job.out));
    bool ok = (actual || (fputs("evcl bench: out of host memory\n", stderr), false)) &&
              check_convolution(&job, actual) && race(entrants, 2, repeats, seconds);
    for (int adjoint = 0; ok && adjoint < 2; adjoint++)
        report((finding){.seconds = seconds[adjoint], .unit = "pixels", .figure = (double)(rows * columns)},
               "convolve%s_9x9", adjoint ? "_adjoint" : "");
    free(actual);
    return ok;
}
