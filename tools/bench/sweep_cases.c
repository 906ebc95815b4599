#include "sweep_cases.h"

#include <math.h>

#define F32 EVCL_FLOAT32

const sweep_case sweep_cases[MOST_CASES + 1] = {
    {"add_1", SWEEP_ADD, F32, {1}, DENSE, DENSE, 0},
    {"add_1000", SWEEP_ADD, F32, {1000}, DENSE, DENSE, 0},
    {"add_100003", SWEEP_ADD, F32, {100003}, DENSE, DENSE, 0},
    {"add_1000003", SWEEP_ADD, F32, {1000003}, DENSE, DENSE, 0},
    {"sum_1000", SWEEP_SUM, F32, {1000}, DENSE, ABSENT, ALL_AXES},
    {"sum_100003", SWEEP_SUM, F32, {100003}, DENSE, ABSENT, ALL_AXES},
    {"sum_1000003", SWEEP_SUM, F32, {1000003}, DENSE, ABSENT, ALL_AXES},

    {"add_odd", SWEEP_ADD, F32, {ODD_SIDE, ODD_SIDE}, ODD_OFFSET, DENSE, 0},
    {"add_step2", SWEEP_ADD, F32, {REST}, STEP_2, STEP_2, 0},
    {"add_backwards", SWEEP_ADD, F32, {REST}, BACKWARDS, DENSE, 0},
    {"add_padded", SWEEP_ADD, F32, {REST, ODD_SIDE}, PADDED, DENSE, 0},
    {"add_padded_3", SWEEP_ADD, F32, {REST, 3}, PADDED, DENSE, 0},
    {"add_padded_21", SWEEP_ADD, F32, {REST, 21}, PADDED, DENSE, 0},
    {"add_padded_50", SWEEP_ADD, F32, {REST, 50}, PADDED, DENSE, 0},
    {"add_padded_100", SWEEP_ADD, F32, {REST, 100}, PADDED, DENSE, 0},
    {"copy_backwards_3", SWEEP_COPY, F32, {REST, 3}, BACKWARDS, ABSENT, 0},

    {"transpose", SWEEP_COPY, F32, {REST, SIDE}, FORTRAN, ABSENT, 0},
    {"transpose_odd", SWEEP_COPY, F32, {ODD_SIDE, ODD_SIDE}, FORTRAN, ABSENT, 0},
    {"transpose_to_3", SWEEP_COPY, F32, {REST, 3}, FORTRAN, ABSENT, 0},
    {"transpose_from_3", SWEEP_COPY, F32, {3, REST}, FORTRAN, ABSENT, 0},
    {"transpose_to_20", SWEEP_COPY, F32, {REST, 20}, FORTRAN, ABSENT, 0},
    {"transpose_from_20", SWEEP_COPY, F32, {20, REST}, FORTRAN, ABSENT, 0},
    {"transpose_stack_8", SWEEP_COPY, F32, {REST, 8, 8}, LAST_TWO, ABSENT, 0},
    {"transpose_stack_16", SWEEP_COPY, F32, {REST, 16, 16}, LAST_TWO, ABSENT, 0},
    {"transpose_stack_100", SWEEP_COPY, F32, {REST, 100, 100}, LAST_TWO, ABSENT, 0},
    {"transpose_3_axes", SWEEP_COPY, F32, {250, REST, 250}, FORTRAN, ABSENT, 0},
    {"transpose_7_axes", SWEEP_COPY, F32, {10, 10, 10, REST, 10, 10, 10}, FORTRAN, ABSENT, 0},
    {"add_mixed", SWEEP_ADD, F32, {REST, SIDE}, DENSE, FORTRAN, 0},
    {"add_fortran", SWEEP_ADD, F32, {ODD_SIDE, ODD_SIDE}, FORTRAN, FORTRAN, 0},

    {"add_row_3", SWEEP_ADD, F32, {REST, 3}, DENSE, ROW, 0},
    {"add_row_20", SWEEP_ADD, F32, {REST, 20}, DENSE, ROW, 0},
    {"add_row_300", SWEEP_ADD, F32, {REST, 300}, DENSE, ROW, 0},
    {"add_column", SWEEP_ADD, F32, {REST, ODD_SIDE}, DENSE, COLUMN, 0},
    {"add_column_3", SWEEP_ADD, F32, {REST, 3}, DENSE, COLUMN, 0},
    {"add_column_20", SWEEP_ADD, F32, {REST, 20}, DENSE, COLUMN, 0},
    {"add_8_axes", SWEEP_ADD, F32, {REST, 5, 4, 3, 5, 4, 3, 5}, DENSE, EVERY_OTHER, 0},

    {"sum_step2", SWEEP_SUM, F32, {REST}, STEP_2, ABSENT, ALL_AXES},
    {"sum_backwards", SWEEP_SUM, F32, {REST}, BACKWARDS, ABSENT, ALL_AXES},
    {"sum_padded_3", SWEEP_SUM, F32, {REST, 3}, PADDED, ABSENT, ALL_AXES},
    {"sum_fortran", SWEEP_SUM, F32, {ODD_SIDE, ODD_SIDE}, FORTRAN, ABSENT, 0},
    {"sum_3_rows", SWEEP_SUM, F32, {3, REST}, DENSE, ABSENT, 0},
    {"sum_3_columns", SWEEP_SUM, F32, {REST, 3}, DENSE, ABSENT, 1},
    {"sum_10_columns", SWEEP_SUM, F32, {REST, 10}, DENSE, ABSENT, 1},
    {"sum_20_columns", SWEEP_SUM, F32, {REST, 20}, DENSE, ABSENT, 1},
    {"sum_100_columns", SWEEP_SUM, F32, {REST, 100}, DENSE, ABSENT, 1},
    {"sum_wide_3", SWEEP_SUM, F32, {3, REST}, DENSE, ABSENT, 1},
    {"sum_tall_3", SWEEP_SUM, F32, {REST, 3}, DENSE, ABSENT, 0},
    {"sum_tall_10", SWEEP_SUM, F32, {REST, 10}, DENSE, ABSENT, 0},
    {"sum_tall_20", SWEEP_SUM, F32, {REST, 20}, DENSE, ABSENT, 0},
    {"sum_tall_100", SWEEP_SUM, F32, {REST, 100}, DENSE, ABSENT, 0},
    {"sum_middle", SWEEP_SUM, F32, {REST, 250, 250}, DENSE, ABSENT, 1},
    {"sum_middle_3", SWEEP_SUM, F32, {REST, 1000, 3}, DENSE, ABSENT, 1},
    {"sum_middle_of_3", SWEEP_SUM, F32, {REST, 3, 1000}, DENSE, ABSENT, 1},
    {"sum_7_axes", SWEEP_SUM, F32, {10, 10, 10, REST, 10, 10, 10}, PADDED, ABSENT, 3},
    {"max_3_columns", SWEEP_MAX, F32, {REST, 3}, DENSE, ABSENT, 1},
    {"argmax_10_columns", SWEEP_ARGMAX, F32, {REST, 10}, DENSE, ABSENT, 1},
    {"argmax_tall_3", SWEEP_ARGMAX, F32, {REST, 3}, DENSE, ABSENT, 0},
    {"argmax_axis0", SWEEP_ARGMAX, F32, {REST, ODD_SIDE}, DENSE, ABSENT, 0},
    {"dot_3_columns", SWEEP_DOT, F32, {REST, 3}, DENSE, DENSE, 1},
    {"dot_backwards", SWEEP_DOT, F32, {REST}, DENSE, BACKWARDS, 0},
    {"dot_mixed", SWEEP_DOT, F32, {REST, SIDE}, DENSE, FORTRAN, 1},
    {"dot_mixed_axis0", SWEEP_DOT, F32, {REST, SIDE}, DENSE, FORTRAN, 0},

    {"scan_3_rows", SWEEP_SCAN, F32, {3, REST}, DENSE, ABSENT, 0},
    {"scan_3_columns", SWEEP_SCAN, F32, {REST, 3}, DENSE, ABSENT, 1},
    {"scan_20_columns", SWEEP_SCAN, F32, {REST, 20}, DENSE, ABSENT, 1},
    {"scan_wide_3", SWEEP_SCAN, F32, {3, REST}, DENSE, ABSENT, 1},
    {"scan_tall_3", SWEEP_SCAN, F32, {REST, 3}, DENSE, ABSENT, 0},
    {"scan_tall_20", SWEEP_SCAN, F32, {REST, 20}, DENSE, ABSENT, 0},
    {"sort_3_columns", SWEEP_SORT, F32, {REST, 3}, DENSE, ABSENT, 1},
    {"sort_3_rows", SWEEP_SORT, F32, {3, REST}, DENSE, ABSENT, 0},
    {"sort_tall_3", SWEEP_SORT, F32, {REST, 3}, DENSE, ABSENT, 0},

    {"uint8_add", SWEEP_ADD, EVCL_UINT8, {REST}, DENSE, ODD_OFFSET, 0},
    {"uint8_step2", SWEEP_COPY, EVCL_UINT8, {REST}, STEP_2, ABSENT, 0},
    {"uint8_backwards", SWEEP_COPY, EVCL_UINT8, {REST}, BACKWARDS, ABSENT, 0},
    {"uint8_add_row_3", SWEEP_ADD, EVCL_UINT8, {REST, 3}, DENSE, ROW, 0},
    {"uint8_transpose", SWEEP_COPY, EVCL_UINT8, {REST, SIDE}, FORTRAN, ABSENT, 0},
    {"uint8_transpose_odd", SWEEP_COPY, EVCL_UINT8, {ODD_SIDE, ODD_SIDE}, FORTRAN, ABSENT, 0},
    {"uint8_padded_100", SWEEP_COPY, EVCL_UINT8, {REST, 100}, PADDED, ABSENT, 0},
    {"uint8_to_pixels", SWEEP_COPY, EVCL_UINT8, {REST, 1920, 3}, LAST_FIRST, ABSENT, 0},
    {"uint8_to_planes", SWEEP_COPY, EVCL_UINT8, {3, REST, 1920}, FIRST_LAST, ABSENT, 0},
    {"uint8_sum", SWEEP_SUM, EVCL_UINT8, {REST}, DENSE, ABSENT, ALL_AXES},
    {"uint8_max", SWEEP_MAX, EVCL_UINT8, {REST}, DENSE, ABSENT, ALL_AXES},
    {"uint8_sum_axis0", SWEEP_SUM, EVCL_UINT8, {REST, ODD_SIDE}, DENSE, ABSENT, 0},
    {"uint8_max_tall_3", SWEEP_MAX, EVCL_UINT8, {REST, 3}, DENSE, ABSENT, 0},

    {"float16_add", SWEEP_ADD, EVCL_FLOAT16, {REST}, DENSE, ODD_OFFSET, 0},
    {"float16_step2", SWEEP_ADD, EVCL_FLOAT16, {REST}, STEP_2, STEP_2, 0},
    {"float16_add_row_3", SWEEP_ADD, EVCL_FLOAT16, {REST, 3}, DENSE, ROW, 0},
    {"float16_add_mixed", SWEEP_ADD, EVCL_FLOAT16, {REST, SIDE}, DENSE, FORTRAN, 0},
    {"float16_mean", SWEEP_MEAN, EVCL_FLOAT16, {REST}, DENSE, ABSENT, ALL_AXES},
    {"float16_mean_3_columns", SWEEP_MEAN, EVCL_FLOAT16, {REST, 3}, DENSE, ABSENT, 1},

    {"float64_add", SWEEP_ADD, EVCL_FLOAT64, {REST}, DENSE, ODD_OFFSET, 0},
    {"float64_add_row_3", SWEEP_ADD, EVCL_FLOAT64, {REST, 3}, DENSE, ROW, 0},
    {"float64_transpose", SWEEP_COPY, EVCL_FLOAT64, {REST, SIDE}, FORTRAN, ABSENT, 0},
    {"float64_sum", SWEEP_SUM, EVCL_FLOAT64, {REST}, DENSE, ABSENT, ALL_AXES},
    {"float64_sum_tall_3", SWEEP_SUM, EVCL_FLOAT64, {REST, 3}, DENSE, ABSENT, 0},

    {"complex64_add", SWEEP_ADD, EVCL_COMPLEX64, {REST}, DENSE, ODD_OFFSET, 0},
    {"complex64_backwards", SWEEP_ADD, EVCL_COMPLEX64, {REST}, DENSE, BACKWARDS, 0},
    {"complex64_add_mixed", SWEEP_ADD, EVCL_COMPLEX64, {REST, SIDE}, DENSE, FORTRAN, 0},
    {"complex64_sum", SWEEP_SUM, EVCL_COMPLEX64, {REST}, DENSE, ABSENT, ALL_AXES},
    {"complex64_sum_3_columns", SWEEP_SUM, EVCL_COMPLEX64, {REST, 3}, DENSE, ABSENT, 1},
    {0},
};

/* The axis that comes `place`th in memory, counted from the outermost. */
static int axis_at(sweep_layout layout, int place, int ndim)
{
    switch (layout) {
    case FORTRAN:
        return ndim - 1 - place;
    case LAST_FIRST:
        return (place + ndim - 1) % ndim;
    case FIRST_LAST:
        return (place + 1) % ndim;
    case LAST_TWO:
        return place < ndim - 2 ? place : 2 * ndim - 3 - place;
    default:
        return place;
    }
}

/* Returns how many elements the operand spans. */
static int64_t lay_out(sweep_job *job, int operand, sweep_layout layout)
{
    const int last = job->shape.ndim - 1;
    int64_t span = layout == STEP_2 ? 2 : layout != ABSENT, *strides = job->strides[operand];
    for (int place = last; place >= 0; place--) {
        int axis = axis_at(layout, place, job->shape.ndim);
        bool repeats = layout == (axis == last ? COLUMN : ROW) || (layout == EVERY_OTHER && axis % 2 == 1);
        strides[axis] = repeats ? 0 : span;
        span *= repeats ? 1 : job->shape.dims[axis] + (layout == PADDED && axis == last);
    }
    job->offsets[operand] = layout == BACKWARDS ? job->shape.dims[last] - 1 : layout == ODD_OFFSET;
    strides[last] *= layout == BACKWARDS ? -1 : 1;
    return span;
}

/* Returns the larger span of the two operands. */
static int64_t fit(sweep_job *job, int64_t side, int64_t rest)
{
    const int64_t *lengths = job->row->shape;
    evcl_shape *shape = &job->shape;
    for (shape->ndim = 0; shape->ndim < SWEEP_AXES && lengths[shape->ndim]; shape->ndim++) {
        int64_t length = lengths[shape->ndim];
        shape->dims[shape->ndim] = length == REST       ? rest
                                   : length == SIDE     ? side
                                   : length == ODD_SIDE ? side - 3
                                                        : length;
    }
    int64_t x = lay_out(job, 0, job->row->x), y = lay_out(job, 1, job->row->y);
    job->spanned = x + y;
    return x > y ? x : y;
}

sweep_job sweep_job_of(const sweep_case *row, int64_t room)
{
    sweep_job job = {.row = row};
    int64_t side = INT64_C(1) << ilogb((double)room) / 2;
    int64_t first = fit(&job, side, 1), growth = fit(&job, side, 2) - first;
    if (first > room)
        return (sweep_job){0};
    fit(&job, side, growth ? 1 + (room - first) / growth : 1);
    job.offsets[1] += room;
    return job;
}
