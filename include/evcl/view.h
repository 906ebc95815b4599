/* Views: other ways to see the same buffer. They take no queue, allocate nothing and are thread-safe.
 *
 * A view that cannot be made has EVCL_ARRAY_FAILED set and carries its cause through further views to the
 * operation that receives it. Negative axes count from the end. */
#ifndef EVCL_VIEW_H
#define EVCL_VIEW_H

#include <evcl/array.h>

/* Python's None as a bound or a step of evcl_slice(). */
#define EVCL_NONE INT64_MIN

/* x[start:stop:step] along one axis, by Python's rules. */
EVCL_API evcl_array evcl_slice(evcl_array x, int axis, int64_t start, int64_t stop, int64_t step);

/* x[index] along one axis, which is dropped. A negative index counts from the end. */
EVCL_API evcl_array evcl_index(evcl_array x, int axis, int64_t index);

/* The same elements in C order under another shape, of which one length may be -1. It fails where NumPy would
 * copy: reshape the result of evcl_copy() then. */
EVCL_API evcl_array evcl_reshape(evcl_array x, evcl_shape shape);

/* Axis i of the result is axis axes[i] of x. EVCL_DEFAULT_AXES reverses them, as NumPy's x.T does. */
EVCL_API evcl_array evcl_permute_dims(evcl_array x, evcl_axes axes);

/* Swaps the last two axes. */
EVCL_API evcl_array evcl_matrix_transpose(evcl_array x);

/* Reverses the given axes; by default all. */
EVCL_API evcl_array evcl_flip(evcl_array x, evcl_axes axes);

/* Repeats x to `shape` by the rules of broadcasting. The result is read-only. */
EVCL_API evcl_array evcl_broadcast_to(evcl_array x, evcl_shape shape);

/* Inserts an axis of length 1, which is axis `axis` of the result. */
EVCL_API evcl_array evcl_expand_dims(evcl_array x, int axis);

/* Drops the given axes, which must have length 1; by default all that have. */
EVCL_API evcl_array evcl_squeeze(evcl_array x, evcl_axes axes);

/* The elements [i, i + offset] of axes axis1 and axis2, as a new last axis. It can be written to. */
EVCL_API evcl_array evcl_diagonal(evcl_array x, int64_t offset, int axis1, int axis2);

/* The real parts of a complex array; any other array is returned as it is. */
EVCL_API evcl_array evcl_real_view(evcl_array x);

/* The imaginary parts of a complex array. */
EVCL_API evcl_array evcl_imag_view(evcl_array x);

/* The same bytes as another dtype, as NumPy's x.view(dtype). If the size differs, the last axis must be
 * contiguous and changes its length, and every element must start at a multiple of the new size. */
EVCL_API evcl_array evcl_reinterpret(evcl_array x, evcl_dtype dtype);

/* Any layout over the buffer of x, starting at the first element of x, with one stride in elements for each
 * axis. The operation that receives it checks it against the buffer. */
EVCL_API evcl_array evcl_as_strided(evcl_array x, evcl_shape shape, const int64_t *strides);

/* The same view, refused as an output. */
EVCL_API evcl_array evcl_read_only(evcl_array x);

#endif
