/* Making, filling and copying arrays.
 *
 * A dtype of EVCL_DTYPE_DEFAULT takes that of an existing output; else that of `like` or of the values; else
 * the context's default float.
 *
 * evcl_copy(), evcl_astype() and evcl_fill() also take their source from any other context, without waiting
 * on the host. The queue's mode of dependencies then holds for the source too. Such a call cannot be
 * recorded. */
#ifndef EVCL_CREATION_H
#define EVCL_CREATION_H

#include <evcl/array.h>
#include <evcl/event.h>

/* An array whose values are whatever its memory held. An existing output is only checked. */
EVCL_API evcl_event evcl_empty(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape,
                               const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_zeros(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape,
                               const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_ones(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape,
                              const evcl_wait_list *wait_for);

/* `value` is a scalar or an array that broadcasts to `shape`. It is converted as by evcl_astype(). */
EVCL_API evcl_event evcl_full(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape,
                              evcl_array value, const evcl_wait_list *wait_for);

/* The same with the shape of `like`, whose values are not read. */
EVCL_API evcl_event evcl_empty_like(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_array like,
                                    const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_zeros_like(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_array like,
                                    const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_ones_like(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_array like,
                                   const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_full_like(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_array like,
                                   evcl_array value, const evcl_wait_list *wait_for);

/* start, start + step, ... up to but without stop. All three are real scalars, as they fix the length. */
EVCL_API evcl_event evcl_arange(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_array start,
                                evcl_array stop, evcl_array step, const evcl_wait_list *wait_for);

/* `count` evenly spaced values between the scalars start and stop, the last being stop if `endpoint`.
 * Integer dtypes round down. */
EVCL_API evcl_event evcl_linspace(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_array start,
                                  evcl_array stop, int64_t count, bool endpoint,
                                  const evcl_wait_list *wait_for);

/* Ones at [i, i + diagonal] and zeros elsewhere. */
EVCL_API evcl_event evcl_eye(evcl_queue *q, evcl_array *out, evcl_dtype dtype, int64_t rows, int64_t columns,
                             int64_t diagonal, const evcl_wait_list *wait_for);

/* Broadcasts `value`, a scalar or an array, into an existing output. */
EVCL_API evcl_event evcl_fill(evcl_queue *q, evcl_array *out, evcl_array value,
                              const evcl_wait_list *wait_for);

/* Copies x into a new array in C order, or broadcasts it into an existing one. */
EVCL_API evcl_event evcl_copy(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);

/* Converts x to any dtype. Integers wrap, but a weak scalar must fit. Floats become integers by truncation,
 * saturated, with 0 for NaN. Complex numbers lose their imaginary part, except to bool. */
EVCL_API evcl_event evcl_astype(evcl_queue *q, evcl_array *out, evcl_array x, evcl_dtype dtype,
                                const evcl_wait_list *wait_for);

#endif
