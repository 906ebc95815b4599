/* Scans: running sums, products and extremes along an axis, and the differences that undo a running sum.
 *
 * Elements are combined in a fixed order, in short runs that are then joined: float sums do not stall on any
 * axis, and the same call repeats bit for bit on one device and schedule. That order is not NumPy's, so
 * floats round differently. A sum of positive floats can fall by a rounding error from one element to the
 * next, and a part of a sum can overflow where the whole would not. */
#ifndef EVCL_SCAN_H
#define EVCL_SCAN_H

#include <evcl/kernel.h>

typedef struct evcl_cumulative_params {
    size_t size;
    evcl_axes axes; /* one axis. It can be left out for a vector, and for a 0-d array, which counts as one */

    /* Each result leaves its own element out. So the first is the operation's neutral value: 0 for a sum, 1
     * for a product, the dtype's highest value for min, and its lowest for max. */
    bool exclusive;

    /* The axis grows by one: the neutral value comes first, and then the inclusive results. It does not go
     * with `exclusive` or `segments`. */
    bool include_initial;

    /* The dtype that elements are converted to and accumulated in, which is also the result's. */
    evcl_dtype dtype;

    uint32_t reserved; /* zero */

    /* A bool array that broadcasts to x's shape. The scan starts afresh at each element where it is true. */
    evcl_array segments;
} evcl_cumulative_params;

typedef evcl_cumulative_params evcl_cumulative_sum_params, evcl_cumulative_prod_params,
    evcl_cumulative_min_params, evcl_cumulative_max_params;

/* By default bool and integers accumulate in 64 bits, and float16 in float32 with a float16 result. */
EVCL_API evcl_event evcl_cumulative_sum(evcl_queue *q, evcl_array *out, evcl_array x,
                                        const evcl_cumulative_sum_params *params,
                                        const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_cumulative_prod(evcl_queue *q, evcl_array *out, evcl_array x,
                                         const evcl_cumulative_prod_params *params,
                                         const evcl_wait_list *wait_for);

/* NumPy's minimum.accumulate and maximum.accumulate: from a NaN on, every result is NaN. By default the
 * result has x's dtype. */
EVCL_API evcl_event evcl_cumulative_min(evcl_queue *q, evcl_array *out, evcl_array x,
                                        const evcl_cumulative_min_params *params,
                                        const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_cumulative_max(evcl_queue *q, evcl_array *out, evcl_array x,
                                        const evcl_cumulative_max_params *params,
                                        const evcl_wait_list *wait_for);

typedef struct evcl_diff_params {
    size_t size;
    evcl_axes axes;    /* one axis, by default the last */
    uint32_t reserved; /* zero */
    evcl_array n; /* how often to take differences: an integer scalar, such as evcl_int(2); by default 1 */

    /* Joined to x along the axis first, in the dtype that all promote to. Each has x's shape on the other
     * axes, or is a scalar or 0-d. Both are ignored if n is 0. */
    evcl_array prepend, append;
} evcl_diff_params;

/* x[i + 1] - x[i] along an axis, which so shrinks by n, down to 0. For bool, x[i + 1] != x[i]. */
EVCL_API evcl_event evcl_diff(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_diff_params *params,
                              const evcl_wait_list *wait_for);

/* Scans from snippets of OpenCL C. <evcl/kernel.h> has the rules for arguments, `i` and `n`, and for creating
 * and destroying a kernel. */
typedef struct evcl_scan_kernel evcl_scan_kernel;

/* The text is copied. The expressions are converted to the accumulator's dtype as by assignment in C. */
typedef struct evcl_scan_kernel_params {
    size_t size;
    const char *arguments; /* "const float *x, float *z" */

    /* "x[i]"; by default the first argument's element. It may run more than once for an element, and must not
     * read what `output` writes for another. */
    const char *input;

    /* "a + b", where `a` stands for earlier elements than `b`. It must be associative, but need not commute.
     * It sees no arguments. */
    const char *combine;

    const char *neutral; /* "0": what `combine` leaves anything unchanged with, on either side */

    /* "z[i] = item": statements, which run once for each element. `item` is the result that includes the
     * element, and `prev_item` the one before it, which starts as `neutral`. */
    const char *output;

    /* Optional: "i == 0 || key[i] != key[i - 1]" is true where the scan starts afresh. */
    const char *segments;

    const char *preamble;
    const char *name;
    size_t include_folder_count;
    const char *const *include_folders;
    evcl_dtype accumulator; /* by default the first array's dtype; float16 accumulates as float32 */
    uint32_t reserved;      /* zero */
} evcl_scan_kernel_params;

/* On a failure *kernel is NULL, and evcl_message(NULL) has the cause. */
EVCL_API evcl_status evcl_scan_kernel_create(evcl_scan_kernel **kernel, evcl_context *ctx,
                                             const evcl_scan_kernel_params *params);
EVCL_API void evcl_scan_kernel_destroy(evcl_scan_kernel *kernel);

typedef struct evcl_scan_run_params {
    size_t size;
    evcl_axes axes;   /* of the call's shape, which the scan runs through in C order; by default all */
    evcl_range range; /* only when all axes are scanned; with a negative step, the scan runs backwards */
    evcl_shape shape; /* one more shape to broadcast with */
} evcl_scan_run_params;

/* Written arrays follow the rules of evcl_elementwise_run(). */
EVCL_API evcl_event evcl_scan_run(evcl_queue *q, const evcl_scan_kernel *kernel,
                                  const evcl_arguments *arguments, const evcl_scan_run_params *params,
                                  const evcl_wait_list *wait_for);

#endif
