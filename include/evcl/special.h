/* The functions of C's, OpenCL's and SciPy's math libraries that NumPy lacks. docs/numerics.md has
 * their errors.
 *
 * All are of real numbers, and give NaN outside their domains. Operands are as in <evcl/elementwise.h>. As in
 * scipy.special, unless a function says otherwise, float16 and integers of up to 16 bits give float32, and
 * wider integers the default float. */
#ifndef EVCL_SPECIAL_H
#define EVCL_SPECIAL_H

#include <evcl/array.h>
#include <evcl/event.h>

/* The error function, 1 - erf(x), exp(x^2) erfc(x), and the inverses of the first two. */
EVCL_API evcl_event evcl_erf(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_erfc(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_erfcx(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_erfinv(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_erfcinv(evcl_queue *q, evcl_array *out, evcl_array x,
                                 const evcl_wait_list *wait_for);

/* The standard normal distribution's cumulative probability, and its inverse. */
EVCL_API evcl_event evcl_ndtr(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_ndtri(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);

/* The gamma function, and the logarithm of its magnitude, with C99's special values. */
EVCL_API evcl_event evcl_tgamma(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_lgamma(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);

/* 10^x; the logistic function 1 / (1 + exp(-x)); and its inverse. */
EVCL_API evcl_event evcl_exp10(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_expit(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_logit(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);

/* x log(y), but 0 where x is 0 and y is not NaN. */
EVCL_API evcl_event evcl_xlogy(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                               const evcl_wait_list *wait_for);

/* Bessel functions of the first and second kind, of orders 0 and 1. They are 0 at infinity. */
EVCL_API evcl_event evcl_j0(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_j1(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_y0(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_y1(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);

/* The same of any order from -65536 to 65536. Another is refused as a scalar, and gives NaN in an array.
 * `order` has an integer dtype, which has no say in the result's. An element takes time in proportion to its
 * order. */
EVCL_API evcl_event evcl_jn(evcl_queue *q, evcl_array *out, evcl_array order, evcl_array x,
                            const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_yn(evcl_queue *q, evcl_array *out, evcl_array order, evcl_array x,
                            const evcl_wait_list *wait_for);

/* The modified Bessel function of order 0. As in NumPy, floats keep their dtype and integers give the default
 * float. */
EVCL_API evcl_event evcl_i0(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);

/* Trigonometry in half turns: sinpi is sin(pi x), without rounding the product, and asinpi is asin(x) / pi.
 * Their dtypes are those of evcl_sin(). */
EVCL_API evcl_event evcl_sinpi(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_cospi(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_tanpi(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_asinpi(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_acospi(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_atanpi(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_atan2pi(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                 const evcl_wait_list *wait_for);

/* floor(log2(abs(x))), exactly. logb gives the dtype of evcl_sin(). ilogb gives int32: its lowest value for
 * 0, and its highest for infinity and NaN. */
EVCL_API evcl_event evcl_logb(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_ilogb(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_wait_list *wait_for);

typedef struct evcl_softmax_params {
    size_t size;
    evcl_axes axes;    /* by default all */
    uint32_t reserved; /* zero */
} evcl_softmax_params;

typedef evcl_softmax_params evcl_log_softmax_params;

/* exp(x) / sum(exp(x)) over the axes, and its logarithm, without overflow. Their dtypes are those of
 * evcl_exp(), and float16 is computed in float32 throughout. */
EVCL_API evcl_event evcl_softmax(evcl_queue *q, evcl_array *out, evcl_array x,
                                 const evcl_softmax_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_log_softmax(evcl_queue *q, evcl_array *out, evcl_array x,
                                     const evcl_log_softmax_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_logsumexp_params {
    size_t size;
    evcl_axes axes;      /* by default all */
    bool keepdims;       /* keep the reduced axes, with length 1 */
    uint8_t reserved[3]; /* zero */
    evcl_array weights; /* SciPy's b: factors of the terms, which broadcast with x. Where one is 0, x does not
                           count */
} evcl_logsumexp_params;

/* log(sum(exp(x))), without overflow; -infinity for no terms. Floats keep their dtype, and integers give the
 * default float. If `sign` is not NULL it gets the sign of the sum, and `out` the logarithm of its magnitude.
 */
EVCL_API evcl_event evcl_logsumexp(evcl_queue *q, evcl_array *out, evcl_array *sign, evcl_array x,
                                   const evcl_logsumexp_params *params, const evcl_wait_list *wait_for);

#endif
