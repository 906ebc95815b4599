/* Reductions over all or some axes. Results are device arrays, 0-d when every axis is reduced, which later
 * operations take with no trip to the host.
 *
 * Elements are combined in a fixed order, in short runs that are then merged: float sums do not stall on any
 * axis, and the same call repeats bit for bit on one device and schedule. */
#ifndef EVCL_REDUCTION_H
#define EVCL_REDUCTION_H

#include <evcl/array.h>
#include <evcl/event.h>

/* How evcl_reduce_by_key() and the collectives combine values. */
typedef enum evcl_reduce_op {
    EVCL_REDUCE_SUM = 0,
    EVCL_REDUCE_PROD,
    EVCL_REDUCE_MIN,
    EVCL_REDUCE_MAX,
    EVCL_REDUCE_MEAN
} evcl_reduce_op;

typedef struct evcl_reduce_params {
    size_t size;
    evcl_axes axes; /* by default all */
    bool keepdims;  /* keep the reduced axes, with length 1 */

    /* The dtype that elements are converted to and accumulated in, which is also the result's. min, max,
     * argmin, argmax, any, all and count_nonzero have no use for one, and refuse it. */
    evcl_dtype dtype;

    uint32_t reserved; /* zero */
} evcl_reduce_params;

typedef evcl_reduce_params evcl_sum_params, evcl_prod_params, evcl_min_params, evcl_max_params,
    evcl_argmin_params, evcl_argmax_params, evcl_any_params, evcl_all_params, evcl_count_nonzero_params,
    evcl_mean_params, evcl_dot_params, evcl_vecdot_params;

/* By default bool and integers accumulate in 64 bits, and float16 in float32 with a float16 result. */
EVCL_API evcl_event evcl_sum(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_sum_params *params,
                             const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_prod(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_prod_params *params,
                              const evcl_wait_list *wait_for);

/* One of the NaNs, if there are any. Complex numbers compare by real part, then by imaginary part. Reducing
 * an empty axis is an error. */
EVCL_API evcl_event evcl_min(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_min_params *params,
                             const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_max(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_max_params *params,
                             const evcl_wait_list *wait_for);

/* The int64 position of the first NaN, else of the first extreme, counted in C order over the reduced axes.
 * Reducing an empty axis is an error. */
EVCL_API evcl_event evcl_argmin(evcl_queue *q, evcl_array *out, evcl_array x,
                                const evcl_argmin_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_argmax(evcl_queue *q, evcl_array *out, evcl_array x,
                                const evcl_argmax_params *params, const evcl_wait_list *wait_for);

/* NaN counts as nonzero. The results are bool, bool and int64. */
EVCL_API evcl_event evcl_any(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_any_params *params,
                             const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_all(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_all_params *params,
                             const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_count_nonzero(evcl_queue *q, evcl_array *out, evcl_array x,
                                       const evcl_count_nonzero_params *params,
                                       const evcl_wait_list *wait_for);

/* By default bool and integers give the context's default float. The mean of nothing is NaN. */
EVCL_API evcl_event evcl_mean(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_mean_params *params,
                              const evcl_wait_list *wait_for);

typedef struct evcl_var_params {
    size_t size;
    evcl_axes axes;
    bool keepdims;
    evcl_dtype dtype;  /* a float or complex dtype to compute in; the result is its real counterpart */
    double correction; /* the divisor is the count less this, and at least 0: NumPy's ddof */
} evcl_var_params;

typedef evcl_var_params evcl_std_params;

/* A large mean costs no accuracy, and nothing overflows or underflows where the result fits. */
EVCL_API evcl_event evcl_var(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_var_params *params,
                             const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_std(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_std_params *params,
                             const evcl_wait_list *wait_for);

/* The sum of x * y for two vectors of one length, in their promoted dtype unless params widen it. */
EVCL_API evcl_event evcl_dot(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                             const evcl_dot_params *params, const evcl_wait_list *wait_for);

/* The sum of conj(x) * y over the given axes, by default the last. As in NumPy, each operand counts those
 * axes among its own, where their lengths must agree, and the remaining axes broadcast. */
EVCL_API evcl_event evcl_vecdot(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                const evcl_vecdot_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_vector_norm_params {
    size_t size;
    evcl_axes axes;
    bool keepdims;
    evcl_dtype dtype; /* a float or complex dtype to compute in; the result is its real counterpart */
    evcl_array ord;   /* a real scalar, such as evcl_int(1) or evcl_float(INFINITY); by default 2 */
} evcl_vector_norm_params;

/* sum(abs(x) ** ord) ** (1 / ord). Orders 0, inf and -inf give the count of nonzero elements, and the largest
 * and the smallest magnitude. Nothing overflows or underflows where the result fits. */
EVCL_API evcl_event evcl_vector_norm(evcl_queue *q, evcl_array *out, evcl_array x,
                                     const evcl_vector_norm_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_reduce_at_params {
    size_t size;
    evcl_axes axes;           /* one axis, by default the first */
    evcl_reduce_op reduction; /* by default a sum; not a mean */
    evcl_dtype dtype;         /* as for evcl_sum() */
    uint32_t reserved;        /* zero */
} evcl_reduce_at_params;

/* NumPy's add.reduceat and its kin. Along the axis, result i reduces x[indices[i]:indices[i + 1]], and the
 * last goes to the end. Where indices[i] >= indices[i + 1] it is x[indices[i]]. An index that is negative or
 * out of range fails the event with EVCL_ERROR_BOUNDS. The time does not depend on the lengths of the slices.
 */
EVCL_API evcl_event evcl_reduce_at(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array indices,
                                   const evcl_reduce_at_params *params, const evcl_wait_list *wait_for);

#endif
