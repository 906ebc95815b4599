/* Operations on the arrays of a graph, by value, so that a composition reads as a formula. As with evi_do(),
 * they do nothing after an error, and then give zeroed arrays. */
#ifndef EVI_SPARSE_STEPS_H
#define EVI_SPARSE_STEPS_H

#include "ops/elementwise/steps.h"

#include <evcl/view.h>

/* The parameters of an operation that only this folder performs. */
extern const evi_parameter evi_any_operands[];

/* Elementwise builtins: evi_map2(call, ADD, x, y). */
#define evi_map1(call, op, x) evi_unary(call, EVI_OP_##op, x)
#define evi_map2(call, op, x, y) evi_binary(call, EVI_OP_##op, x, y)

/* x in that dtype, in memory and in C order, as a kernel's pointer needs it. */
evcl_array evi_packed(evi_call *call, evcl_array x, evcl_dtype dtype);

/* A new array, of a term that broadcasts to its shape. */
evcl_array evi_stored(evi_call *call, const evi_term *term, evcl_shape shape);
evcl_array evi_filled(evi_call *call, evcl_shape shape, evcl_array value, evcl_dtype dtype);

/* target[...] = value, converted. */
bool evi_set(evi_call *call, evcl_array target, evcl_array value);

const evi_term *evi_term_reading(evi_call *call, evcl_array x);
const evi_term *evi_term_pointing(evi_call *call, evcl_array x);

/* arange(length), as int64. */
evcl_array evi_counting(evi_call *call, int64_t length);

/* vector[positions], which must all be in range. */
evcl_array evi_picked(evi_call *call, evcl_array vector, evcl_array positions);

/* searchsorted(sorted, values), as int64. The values must fit the dtype of `sorted`. */
evcl_array evi_places_in(evi_call *call, evcl_array sorted, evcl_array values, bool right);

/* Waits for the 0-d integer. A rehearsal guesses 1. */
int64_t evi_awaited(evi_call *call, evcl_array length);

/* The concatenation of vectors. */
evcl_array evi_concatenated(evi_call *call, const evcl_array *vectors, size_t count);

static inline evcl_array evi_range_of(evcl_array vector, int64_t start, int64_t length)
{
    return evcl_slice(vector, 0, start, start + length, 1);
}

#endif
