/* NumPy 2's rules for which dtype an operation computes in. */
#ifndef EVI_PROMOTE_H
#define EVI_PROMOTE_H

#include "base/error.h"
#include "ir/op.h"

#include <evcl/array.h>

/* numpy.promote_types */
evcl_dtype evi_promote_pair(evcl_dtype a, evcl_dtype b);

/* The dtype that the operands promote to. One that needs doubles although no operand other than a weak scalar
 * has them falls back to `default_float`, or to its complex form. */
evcl_dtype evi_promote(evi_promotion promotion, const evcl_array *const *operands, int count,
                       evcl_dtype default_float);

/* Refuses a weak integer scalar that an integer `dtype` cannot hold. */
bool evi_check_scalar_fits(const evcl_array *operand, evcl_dtype dtype, evi_error *error);

/* Whether a bound of clip() is an integer that lies beyond the dtype of x on its own side. */
bool evi_clip_ignores(const evcl_array *bound, const evcl_array *x, bool upper);

/* The dtype that each operand of a builtin is converted to. They are all the same, except that comparing a
 * signed integer with a uint64 gives int64 and uint64. */
bool evi_resolve_op(evi_op op, const evcl_array *const *operands, evcl_dtype default_float,
                    evcl_dtype *dtypes, evi_error *error);

/* Whether some real numbers of dtype `from` have no integer part in the integer dtype `to`. */
bool evi_may_not_fit(evcl_dtype from, evcl_dtype to);

#endif
