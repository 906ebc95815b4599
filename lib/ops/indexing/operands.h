/* Small steps on operands, for the operations that move elements about. */
#ifndef EVI_INDEXING_OPERANDS_H
#define EVI_INDEXING_OPERANDS_H

#include "launch/task.h"

/* The one axis of a list in params, from 0; `fallback`, which may be negative, for a zeroed list. */
bool evi_choose_axis(evi_call *call, const evcl_axes *listed, int fallback, int ndim, int *axis);

/* The dtype that an array has as a result. Only that of a weak scalar changes. */
evcl_dtype evi_own_dtype(const evi_call *call, const evcl_array *array);

/* Elements that are only moved go as bits, which keeps those of a NaN and saves kernels. */
evi_operand evi_as_bits(const evi_operand *operand);

/* Replaces the operand by a C-order temporary with its values. */
bool evi_set_aside(evi_call *call, evi_operand *operand, evcl_dtype dtype);

/* Sets aside a scalar, so that a kernel can have a pointer to it. */
bool evi_keep_in_memory(evi_call *call, evi_operand *operand);

/* Sets aside an input that may overlap `written`. */
bool evi_keep_apart(evi_call *call, evi_operand *input, const evi_operand *written);

/* Makes the operand one row in memory, in C order, by way of a copy if it must. */
bool evi_flatten(evi_call *call, evi_operand *operand);

/* The part [start, start + length) of one axis. */
evi_operand evi_part_of(const evi_operand *operand, int axis, int64_t start, int64_t length);

/* The same elements with one axis last. */
evi_operand evi_move_axis_last(const evi_operand *x, int axis);

/* Refuses two outputs that share memory. */
bool evi_check_apart(evi_call *call, const char *name, const evi_operand *output, const char *other_name,
                     const evi_operand *other);

/* Folds all of an operand with one builtin, into a new 0-d temporary of `dtype`. */
bool evi_fold_all(evi_call *call, const evi_operand *x, evcl_dtype dtype, evi_op op, evi_operand *result);

/* Whether the elements differ along an axis of a shape that the array broadcasts to. */
bool evi_varies_along(const evcl_array *array, const evcl_shape *shape, int axis);

#endif
