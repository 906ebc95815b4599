/* The elementwise functions of the Python Array API standard and of NumPy, with NumPy 2's results.
 *
 * Operands are arrays of any strides or scalars. They broadcast, and their dtypes promote by type, never by
 * value. Floating-point functions stay within the OpenCL specification's error bounds; docs/numerics.md has
 * them. <evcl/special.h> has the functions that NumPy lacks. */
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

/* Both at once. The outputs must not overlap. */
EVCL_API evcl_event evcl_divmod(evcl_queue *q, evcl_array *quotient, evcl_array *remainder, evcl_array x,
                                evcl_array y, const evcl_wait_list *wait_for);

/* C's remainder, which has the sign of x. It is exact, and 0 for an integer y of 0. */
EVCL_API evcl_event evcl_fmod(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                              const evcl_wait_list *wait_for);

/* The greatest common divisor and the least common multiple of the magnitudes of integers. */
EVCL_API evcl_event evcl_gcd(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                             const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_lcm(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                             const evcl_wait_list *wait_for);

/* x ** y. For integers a negative scalar y is an error, and a negative element gives the true value truncated
 * toward zero, or 0 for base 0. */
EVCL_API evcl_event evcl_pow(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                             const evcl_wait_list *wait_for);

/* The same in float64 or complex128; without an operand that is, in the precision of the default float. */
EVCL_API evcl_event evcl_float_power(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                     const evcl_wait_list *wait_for);

/* NaN if either is. Complex numbers compare by real part, then by imaginary part. */
EVCL_API evcl_event evcl_maximum(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                 const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_minimum(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                 const evcl_wait_list *wait_for);

/* The same, but NaN only if both are. */
EVCL_API evcl_event evcl_fmax(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                              const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_fmin(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                              const evcl_wait_list *wait_for);

/* Parts of complex numbers, as new arrays; <evcl/view.h> has them as views. They take real dtypes too. */
EVCL_API evcl_event evcl_real(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_imag(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_conj(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);

/* The phase, from -pi to pi, or in degrees. */
EVCL_API evcl_event evcl_angle(evcl_queue *q, evcl_array *out, evcl_array z, bool degrees,
                               const evcl_wait_list *wait_for);

typedef struct evcl_unwrap_params {
    size_t size;
    evcl_axes axes;     /* one axis, by default the last */
    uint32_t reserved;  /* zero */
    evcl_array period;  /* a positive scalar, by default 2 pi. An integer keeps an integer x in its dtype */
    evcl_array discont; /* a scalar: smaller steps stay as they are */
} evcl_unwrap_params;

/* Adds whole periods to the elements of a real x, so that no step along the axis is more than half a period.
 */
EVCL_API evcl_event evcl_unwrap(evcl_queue *q, evcl_array *out, evcl_array x,
                                const evcl_unwrap_params *params, const evcl_wait_list *wait_for);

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
EVCL_API evcl_event evcl_exp2(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);

/* round() with that rule for integers. */
EVCL_API evcl_event evcl_rint(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);

/* sin(pi x) / (pi x), and 1 at 0. Integers give the default float. */
EVCL_API evcl_event evcl_sinc(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);

/* Functions of real floats, with the rule of evcl_sqrt() for integers. atan2 is the angle of the point whose
 * ordinate comes first. */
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
EVCL_API evcl_event evcl_logaddexp2(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                    const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_cbrt(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_fabs(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_deg2rad(evcl_queue *q, evcl_array *out, evcl_array x,
                                 const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_rad2deg(evcl_queue *q, evcl_array *out, evcl_array x,
                                 const evcl_wait_list *wait_for);

/* 0 for a negative x, y for 0, and 1 for a positive x. */
EVCL_API evcl_event evcl_heaviside(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                   const evcl_wait_list *wait_for);

/* The step from x to the next float away from 0; for float16, as in NumPy, to the next above. */
EVCL_API evcl_event evcl_spacing(evcl_queue *q, evcl_array *out, evcl_array x,
                                 const evcl_wait_list *wait_for);

/* x * 2^exponent, for an exponent of any integer dtype, which has no say in the result's. */
EVCL_API evcl_event evcl_ldexp(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array exponent,
                               const evcl_wait_list *wait_for);

/* The reverse: a mantissa of a size in [0.5, 1) and an int32 exponent. Zero, infinity and NaN are their own
 * mantissa, with exponent 0. The outputs must not overlap. */
EVCL_API evcl_event evcl_frexp(evcl_queue *q, evcl_array *mantissa, evcl_array *exponent, evcl_array x,
                               const evcl_wait_list *wait_for);

/* The parts after and before the point, both with the sign of x. The outputs must not overlap. */
EVCL_API evcl_event evcl_modf(evcl_queue *q, evcl_array *fraction, evcl_array *whole, evcl_array x,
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

/* The number of ones in the magnitude of x, as uint8. */
EVCL_API evcl_event evcl_bitwise_count(evcl_queue *q, evcl_array *out, evcl_array x,
                                       const evcl_wait_list *wait_for);

/* x where `condition` is nonzero, else y. */
EVCL_API evcl_event evcl_where(evcl_queue *q, evcl_array *out, evcl_array condition, evcl_array x,
                               evcl_array y, const evcl_wait_list *wait_for);

/* minimum(maximum(x, low), high). evcl_none() omits a bound, and so does an integer scalar that lies beyond
 * the dtype of x on its own side. */
EVCL_API evcl_event evcl_clip(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array low, evcl_array high,
                              const evcl_wait_list *wait_for);

#endif
