/* The elementwise functions of the Python Array API standard, with NumPy 2's results.
 *
 * Operands are arrays of any strides or scalars. They broadcast, and their dtypes promote by type, never by
 * value. Floating-point functions stay within the OpenCL specification's error bounds. */
#ifndef EVCL_ELEMENTWISE_H
#define EVCL_ELEMENTWISE_H

#include <evcl/array.h>
#include <evcl/event.h>

/* Arithmetic, for every dtype. Integers wrap. On bool, add is `or`, multiply is `and`, and subtract,
 * negative, positive and sign are errors. */
EVCL_API evcl_event evcl_add(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                             const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_subtract(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                  const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_multiply(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                  const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_negative(evcl_queue *q, evcl_array *out, evcl_array x,
                                  const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_positive(evcl_queue *q, evcl_array *out, evcl_array x,
                                  const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_square(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);

/* The magnitude, which is real for complex x; and x / abs(x), or 0 for 0. */
EVCL_API evcl_event evcl_abs(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_sign(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);

/* True division: bool and integers give the context's default float. */
EVCL_API evcl_event evcl_divide(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                const evcl_wait_list *wait_for);

/* 1 / x in the dtype of x: for integers 0, unless x is 1 or -1. */
EVCL_API evcl_event evcl_reciprocal(evcl_queue *q, evcl_array *out, evcl_array x,
                                    const evcl_wait_list *wait_for);

/* Python's // and %, for real dtypes. Integer x // 0 and x % 0 are 0. */
EVCL_API evcl_event evcl_floor_divide(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                      const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_remainder(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                   const evcl_wait_list *wait_for);

/* x ** y. For integers a negative scalar y is an error, and a negative element gives the true value truncated
 * toward zero, or 0 for base 0. */
EVCL_API evcl_event evcl_pow(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                             const evcl_wait_list *wait_for);

/* NaN if either is. Complex numbers compare by real part, then by imaginary part. */
EVCL_API evcl_event evcl_maximum(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                 const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_minimum(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                 const evcl_wait_list *wait_for);

/* Parts of complex numbers, as new arrays; <evcl/view.h> has them as views. They take real dtypes too. */
EVCL_API evcl_event evcl_real(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_imag(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_conj(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);

/* Rounding, which leaves integers as they are. round takes complex numbers too, and sends halves to the even
 * side. */
EVCL_API evcl_event evcl_ceil(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_floor(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_trunc(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_round(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);

/* Functions of real and complex floats, with C99's branch cuts. As in NumPy, integers of 8 bits give float16,
 * of 16 bits float32, and wider ones the default float. */
EVCL_API evcl_event evcl_sqrt(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_exp(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_expm1(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_log(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_log1p(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_log2(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_log10(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_sin(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_cos(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_tan(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_asin(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_acos(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_atan(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_sinh(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_cosh(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_tanh(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_asinh(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_acosh(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_atanh(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);

/* Functions of real floats, with the same rule for integers. atan2 is the angle of the point whose ordinate
 * comes first. */
EVCL_API evcl_event evcl_atan2(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                               const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_hypot(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                               const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_copysign(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                  const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_nextafter(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                   const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_logaddexp(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                   const evcl_wait_list *wait_for);

/* Comparisons, which give bool. They are exact between any two integer dtypes. */
EVCL_API evcl_event evcl_equal(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                               const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_not_equal(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                   const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_less(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                              const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_less_equal(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                    const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_greater(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                 const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_greater_equal(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                       const evcl_wait_list *wait_for);

/* Tests, which give bool. signbit takes no complex numbers. */
EVCL_API evcl_event evcl_isfinite(evcl_queue *q, evcl_array *out, evcl_array x,
                                  const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_isinf(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_isnan(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_signbit(evcl_queue *q, evcl_array *out, evcl_array x,
                                 const evcl_wait_list *wait_for);

/* Logic on any dtype, where nonzero and NaN are true. */
EVCL_API evcl_event evcl_logical_and(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                     const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_logical_or(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                    const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_logical_xor(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                     const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_logical_not(evcl_queue *q, evcl_array *out, evcl_array x,
                                     const evcl_wait_list *wait_for);

/* Bits of bool and integers. A shift that is negative, or by the width or more, gives 0, or -1 for a negative
 * value shifted right. */
EVCL_API evcl_event evcl_bitwise_and(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                     const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_bitwise_or(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                    const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_bitwise_xor(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                     const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_bitwise_invert(evcl_queue *q, evcl_array *out, evcl_array x,
                                        const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_bitwise_left_shift(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                            const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_bitwise_right_shift(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                             const evcl_wait_list *wait_for);

/* x where `condition` is nonzero, else y. */
EVCL_API evcl_event evcl_where(evcl_queue *q, evcl_array *out, evcl_array condition, evcl_array x,
                               evcl_array y, const evcl_wait_list *wait_for);

/* minimum(maximum(x, low), high). evcl_none() omits a bound, and so does an integer scalar that lies beyond
 * the dtype of x on its own side. */
EVCL_API evcl_event evcl_clip(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array low, evcl_array high,
                              const evcl_wait_list *wait_for);

#endif
