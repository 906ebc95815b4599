/* Selection as a step of other operations. */
#ifndef EVI_SELECTION_H
#define EVI_SELECTION_H

#include "ops/selection/pack.h"

#include <evcl/selection.h>

/* In these, a mask is of any dtype, and nonzero is true. `count` is 0-d or NULL, and gets the number of true
 * elements. Outputs may overlap inputs, but not each other. */

bool evi_count_true(evi_call *call, const evi_operand *count, const evi_operand *mask);

/* The same on the host, for which it waits. */
bool evi_count_true_now(evi_call *call, int64_t *count, const evi_operand *mask);

/* As much of x[mask] as fits into `out`. The mask has the shape of x's axes from `axis` on, and `out` has one
 * axis in their place. */
bool evi_select(evi_call *call, const evi_operand *out, const evi_operand *count, const evi_operand *x,
                const evi_operand *mask, int axis);

/* evi_count_true_now(), and then evi_select() or with a NULL `x` its positions, with only one pass
 * of counting. The census starts zeroed. */
bool evi_count_to_compress(evi_call *call, int64_t *count, const evi_operand *mask, evi_census *census);
bool evi_compress(evi_call *call, const evi_operand *out, const evi_operand *count, const evi_operand *x,
                  const evi_operand *mask, int axis, evi_census *census);

/* x[mask] and then x[~mask]. */
bool evi_partition(evi_call *call, const evi_operand *out, const evi_operand *count, const evi_operand *x,
                   const evi_operand *mask, int axis);

/* x[mask] = values, converted as by evcl_astype(). `values` has the axes of x[mask], each of that length or
 * of 1. Along `axis` it may have any length. */
bool evi_assign_selected(evi_call *call, const evi_operand *x, const evi_operand *count,
                         const evi_operand *mask, const evi_operand *values, int axis);

/* Whether a mask can index axes of these lengths. As in NumPy, an empty axis of its own fits any. */
bool evi_mask_matches(const evcl_array *mask, const int64_t *lengths);

#endif
