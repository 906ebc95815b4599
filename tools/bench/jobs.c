#include "jobs.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static evcl_array window(evcl_array buffer, evcl_dtype dtype, int64_t first, int64_t count)
{
    return evcl_slice(evcl_reinterpret(buffer, dtype), 0, first, first + count, 1);
}

operands operands_of(const workload *data, bool odd)
{
    int64_t first = odd, first_y = 3 * first;
    operands in = {
        .q = data->q,
        .x = window(data->x, EVCL_FLOAT32, first, data->count),
        .y = window(data->y, EVCL_FLOAT32, first_y, data->count),
        .z = window(data->z, EVCL_FLOAT32, first, data->count),
        .row = window(data->y, EVCL_FLOAT32, first_y, data->columns),
        .bytes = window(data->x, EVCL_UINT8, first, data->count),
        .z_integers = window(data->z, EVCL_INT32, first, data->count),
        .z_halves = window(data->z, EVCL_FLOAT16, first, data->count),
        .host_x = data->host_x + first,
        .host_y = data->host_y + first_y,
        .count = data->count,
        .rows = data->rows,
        .columns = data->columns,
    };
    in.matrix = evcl_reshape(in.x, EVCL_SHAPE(in.rows, in.columns));
    in.z_matrix = evcl_reshape(in.z, EVCL_SHAPE(in.rows, in.columns));
    return in;
}

/* Defines run_NAME and expect_NAME. `call` writes to `result`, and `value` is element `i` on the host. */
#define JOB(name, target, call, value)                             \
    static void run_##name(const operands *in, evcl_array *result) \
    {                                                              \
        *result = target;                                          \
        call;                                                      \
    }                                                              \
    static double expect_##name(const operands *in, int64_t i)     \
    {                                                              \
        (void)in, (void)i;                                         \
        return value;                                              \
    }
#define INTO(view) evcl_retain(in->view)
#define NEW ((evcl_array){0})
#define X ((double)in->host_x[i])
#define Y ((double)in->host_y[i])

static double sum_of(const float *x, const float *weights, int64_t count, int64_t stride)
{
    double total = 0;
    for (int64_t i = 0; i < count; i++)
        total += (double)x[i * stride] * (weights ? weights[i] : 1);
    return total;
}

static int64_t position_of_extreme(const operands *in, float sign)
{
    int64_t best = 0;
    float extreme = sign * in->host_x[0];
    for (int64_t i = 1; i < in->count; i++)
        if (sign * in->host_x[i] > extreme) {
            extreme = sign * in->host_x[i];
            best = i;
        }
    return best;
}

static double byte_at(const operands *in, int64_t i)
{
    return ((const unsigned char *)(in->host_x - in->x.offset))[in->bytes.offset + i];
}

/* x as a matrix with three rows or three columns, less the one or two elements that are left over. */
static evcl_array in_threes(const operands *in, int64_t rows, int64_t columns)
{
    return evcl_reshape(evcl_slice(in->x, 0, 0, in->count / 3 * 3, 1), EVCL_SHAPE(rows, columns));
}

enum {
    SIDE = 64 /* of the last two axes, in the sum along a middle axis */
};

#define SUM_ALONG(axis, x) evcl_sum(in->q, result, x, EVCL_PARAMS(sum, .axes = EVCL_AXES(axis)), NULL)
#define THIRD (in->count / 3)

JOB(add, INTO(z), evcl_add(in->q, result, in->x, in->y, NULL), X + Y)
JOB(fused, INTO(z),
    evcl_eval(in->q, "z = x*y + x*x",
              EVCL_NAMES(evcl_bind("z", result), evcl_let("x", in->x), evcl_let("y", in->y)), NULL, NULL),
    X *(X + Y))
JOB(clip, INTO(z), evcl_clip(in->q, result, in->x, evcl_float(1), in->y, NULL), fmin(fmax(X, 1), Y))
JOB(fill, INTO(z), evcl_fill(in->q, result, evcl_float(2.5), NULL), 2.5)
JOB(to_int32, INTO(z_integers), evcl_astype(in->q, result, in->x, EVCL_INT32, NULL), trunc(X))
JOB(to_float16, INTO(z_halves), evcl_astype(in->q, result, in->x, EVCL_FLOAT16, NULL), X)
JOB(from_uint8, INTO(z), evcl_astype(in->q, result, in->bytes, EVCL_FLOAT32, NULL), byte_at(in, i))
JOB(add_row, INTO(z_matrix), evcl_add(in->q, result, in->matrix, in->row, NULL),
    X + in->host_y[i % in->columns])
JOB(transpose, evcl_retain(evcl_reshape(in->z, EVCL_SHAPE(in->columns, in->rows))),
    evcl_copy(in->q, result, evcl_matrix_transpose(in->matrix), NULL),
    in->host_x[i % in->rows * in->columns + i / in->rows])
JOB(sum, NEW, evcl_sum(in->q, result, in->x, NULL, NULL), sum_of(in->host_x, NULL, in->count, 1))
JOB(dot, NEW, evcl_dot(in->q, result, in->x, in->y, NULL, NULL), sum_of(in->host_x, in->host_y, in->count, 1))
JOB(min, NEW, evcl_min(in->q, result, in->x, NULL, NULL), in->host_x[position_of_extreme(in, -1)])
JOB(max, NEW, evcl_max(in->q, result, in->x, NULL, NULL), in->host_x[position_of_extreme(in, 1)])
JOB(argmax, NEW, evcl_argmax(in->q, result, in->x, NULL, NULL), (double)position_of_extreme(in, 1))
JOB(sum_axis0, NEW, SUM_ALONG(0, in->matrix), sum_of(in->host_x + i, NULL, in->rows, in->columns))
JOB(sum_axis1, NEW, SUM_ALONG(1, in->matrix), sum_of(in->host_x + i * in->columns, NULL, in->columns, 1))
JOB(sum_3_rows_axis0, NEW, SUM_ALONG(0, in_threes(in, 3, -1)), sum_of(in->host_x + i, NULL, 3, THIRD))
JOB(sum_3_rows_axis1, NEW, SUM_ALONG(1, in_threes(in, 3, -1)), sum_of(in->host_x + i * THIRD, NULL, THIRD, 1))
JOB(sum_3_columns_axis0, NEW, SUM_ALONG(0, in_threes(in, -1, 3)), sum_of(in->host_x + i, NULL, THIRD, 3))
JOB(sum_3_columns_axis1, NEW, SUM_ALONG(1, in_threes(in, -1, 3)), sum_of(in->host_x + i * 3, NULL, 3, 1))
JOB(sum_middle_axis, NEW, SUM_ALONG(1, evcl_reshape(in->x, EVCL_SHAPE(-1, SIDE, SIDE))),
    sum_of(in->host_x + i / SIDE * SIDE * SIDE + i % SIDE, NULL, SIDE, SIDE))
JOB(sin, INTO(z), evcl_sin(in->q, result, in->x, NULL), sin(X))
JOB(exp, INTO(z), evcl_exp(in->q, result, in->x, NULL), exp(X))
JOB(log, INTO(z), evcl_log(in->q, result, in->x, NULL), log(X))
JOB(tanh, INTO(z), evcl_tanh(in->q, result, in->x, NULL), tanh(X))

#define ROW(job, kind, ...)                                                                                 \
    {                                                                                                       \
        .name = #job, .moves = (kind), .run = run_##job, .expected = expect_##job, .tolerance = __VA_ARGS__ \
    }

const job jobs[] = {
    ROW(add, READ2_WRITE, 0x1p-24),
    ROW(fused, READ2_WRITE, 0x1p-22),
    ROW(clip, READ2_WRITE, 0),
    ROW(fill, WRITE, 0),
    ROW(to_int32, READ_WRITE, 0),
    ROW(to_float16, NARROW, 0x1p-11),
    ROW(from_uint8, WIDEN, 0),
    ROW(add_row, READ_WRITE, 0x1p-24),
    ROW(transpose, READ_WRITE, 0),
    ROW(sum, READ, 1e-6),
    ROW(dot, READ2, 1e-6),
    ROW(min, READ, 0),
    ROW(max, READ, 0),
    ROW(argmax, READ, 0),
    ROW(sum_axis0, READ, 1e-6),
    ROW(sum_axis1, READ, 1e-6),
    ROW(sum_3_rows_axis0, READ, 1e-6, .also_written = 1.0 / 3),
    ROW(sum_3_rows_axis1, READ, 1e-6),
    ROW(sum_3_columns_axis0, READ, 1e-6),
    ROW(sum_3_columns_axis1, READ, 1e-6, .also_written = 1.0 / 3),
    ROW(sum_middle_axis, READ, 1e-6, .also_written = 1.0 / SIDE),
    ROW(sin, READ_WRITE, 4 * 0x1p-23),
    ROW(exp, READ_WRITE, 3 * 0x1p-23),
    ROW(log, READ_WRITE, 3 * 0x1p-23),
    ROW(tanh, READ_WRITE, 5 * 0x1p-23),
    {0},
};

bool job_check(const job *timed, const operands *in, evcl_array result)
{
    enum {
        MOST_SAMPLES = 1000
    };
    int64_t last = evcl_size(result) - 1, step = last / MOST_SAMPLES + 1;
    evcl_array sampled = evcl_slice(evcl_reshape(result, EVCL_SHAPE(-1)), 0, last, EVCL_NONE, -step),
               converted = {0};
    union {
        int64_t integers[MOST_SAMPLES];
        float floats[MOST_SAMPLES];
    } samples;
    bool integers = result.dtype == EVCL_INT64;
    evcl_astype(in->q, &converted, sampled, integers ? EVCL_INT64 : EVCL_FLOAT32, NULL);
    evcl_download(in->q, &samples, evcl_nbytes(converted), converted, NULL);
    evcl_free(&converted);
    if (!finish(in->q))
        return false;
    for (int64_t k = 0; k < evcl_size(sampled); k++) {
        int64_t i = last - k * step;
        double actual = integers ? (double)samples.integers[k] : samples.floats[k],
               expected = timed->expected(in, i);
        double scale =
            result.dtype == EVCL_FLOAT16 ? fmax(fabs(expected), 0x1p-14) : fabs(expected); /* subnormals */
        if (!(fabs(actual - expected) <= timed->tolerance * scale))
            return fprintf(stderr, "evcl bench: element %" PRId64 " of %s is %.9g, not %.9g\n", i,
                           timed->name, actual, expected),
                   false;
    }
    return true;
}
