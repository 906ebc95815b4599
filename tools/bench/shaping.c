/* Copies that change the shape. Each result has about as many elements as the other jobs. */
#include "areas.h"

#include "sampled.h"

enum {
    CONCAT,
    STACK_LAST,
    TILE,
    REPEAT,
    ROLL,
    PAD,
    TRIL
};

enum {
    TIMES = 4,
    SHIFT = 5,
    MARGIN = 3
};

static void shape_data(const void *subject, int variant, evcl_array *out)
{
    const workload *data = subject;
    evcl_queue *q = data->q;
    const evcl_arguments *halves = EVCL_ARGS(evcl_slice(data->x, 0, 0, data->count / 2, 1),
                                             evcl_slice(data->y, 0, 0, data->count / 2, 1));
    const evcl_array part = evcl_slice(data->x, 0, 0, data->count / TIMES, 1);
    const evcl_array matrix =
        evcl_reshape(evcl_slice(data->x, 0, 0, data->count, 1), EVCL_SHAPE(data->rows, data->columns));
    if (variant == CONCAT)
        evcl_concat(q, out, halves, NULL, NULL);
    else if (variant == STACK_LAST)
        evcl_stack(q, out, halves, EVCL_PARAMS(stack, .axes = EVCL_AXES(-1)), NULL);
    else if (variant == TILE)
        evcl_tile(q, out, part, EVCL_SHAPE(TIMES), NULL, NULL);
    else if (variant == REPEAT)
        evcl_repeat(q, out, part, evcl_int(TIMES), NULL, NULL);
    else if (variant == ROLL)
        evcl_roll(q, out, matrix, EVCL_SHAPE(SHIFT), EVCL_PARAMS(roll, .axes = EVCL_AXES(1)), NULL);
    else if (variant == PAD)
        evcl_pad(q, out, matrix, EVCL_SHAPE(MARGIN), EVCL_SHAPE(MARGIN), NULL, NULL);
    else
        evcl_tril(q, out, matrix, NULL, NULL);
}

static bool is_shaped(const void *subject, int variant, int64_t i, double value)
{
    const workload *data = subject;
    const float *x = data->host_x;
    int64_t margin = variant == PAD ? MARGIN : 0, half = data->count / 2;
    int64_t row = i / (data->columns + 2 * margin) - margin,
            column = i % (data->columns + 2 * margin) - margin;
    switch (variant) {
    case CONCAT:
        return value == (i < half ? x : data->host_y)[i % half];
    case STACK_LAST:
        return value == (i % 2 ? data->host_y : x)[i / 2];
    case TILE:
        return value == x[i % (data->count / TIMES)];
    case REPEAT:
        return value == x[i / TIMES];
    case ROLL:
        return value == x[i - column + (column + data->columns - SHIFT) % data->columns];
    case PAD:
        return value == (row < 0 || row >= data->rows || column < 0 || column >= data->columns
                             ? 0
                             : x[row * data->columns + column]);
    default:
        return value == (column <= row ? x[i] : 0);
    }
}

bool bench_shaping(const ceiling *kernels, int repeats)
{
    static const char *const names[] = {"concat", "stack_last", "tile", "repeat",
                                        "roll",   "pad",        "tril", NULL};
    return time_family(&(job_family){kernels->data->q, kernels->data, names, shape_data, NULL, is_shaped},
                       repeats);
}
