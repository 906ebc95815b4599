/* Arrays as rows along their last axis: checks and views that the operations of this folder share. */
#ifndef EVI_ROWS_H
#define EVI_ROWS_H

#include "ops/indexing/operands.h"

bool evi_check_vector(evi_call *call, const char *argument, const evcl_array *x);

/* The axis of `x` that a list names, by default the last. */
bool evi_sort_axis(evi_call *call, const char *argument, const evcl_array *x, const evcl_axes *list,
                   int *axis);

/* Takes an output of `shape`, as rows along `axis`. */
bool evi_output_rows(evi_call *call, const char *argument, evcl_array *out, evcl_dtype dtype,
                     const evcl_shape *shape, int axis, evi_operand *rows);

#endif
