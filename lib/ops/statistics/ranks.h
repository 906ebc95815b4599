/* Finding elements by their rank, for plans that lower. */
#ifndef EVI_RANKS_H
#define EVI_RANKS_H

#include "ops/operation.h"

/* An array as a matrix, with a row for each run of its chosen axes. */
typedef struct evi_rows {
    evcl_array matrix;
    evcl_shape others; /* the lengths of the remaining axes */
} evi_rows;

evi_rows evi_rows_along(evi_call *call, evcl_array x, evi_axis_set axes);

/* The elements that a sort of each row would put at `ranks`, and those one place later, or else the last.
 *
 * The rows are not empty. `ranks` is of int64 within their length, and broadcasts to the results' shape,
 * which is (rows, count). With `nan_spreads`, a row that has a NaN gives only NaN. Zeros and NaNs may lose
 * their sign. */
bool evi_select_ranks(evi_call *call, evcl_array matrix, evcl_array ranks, int64_t count, bool nan_spreads,
                      evcl_array *lower, evcl_array *upper);

#endif
