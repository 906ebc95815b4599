/* Convolution and correlation along 1 to 3 axes, subsampling, and the adjoint of each. */
#ifndef EVCL_CONVOLUTION_H
#define EVCL_CONVOLUTION_H

#include <evcl/array.h>
#include <evcl/event.h>

/* How an axis that holds 1 2 3 goes on past its ends, for any distance. "Symmetric" and "reflect" mean what
 * they do to numpy.pad and evcl_pad(). The names in quotes are those of scipy.ndimage, which differ. */
typedef enum evcl_border {
    EVCL_BORDER_ZERO = 0,  /* 0 0 1 2 3 0 0: "grid-constant" */
    EVCL_BORDER_CLAMP,     /* 1 1 1 2 3 3 3: "nearest" */
    EVCL_BORDER_SYMMETRIC, /* 2 1 1 2 3 3 2: "reflect" */
    EVCL_BORDER_WRAP,      /* 2 3 1 2 3 1 2: "grid-wrap" */
    EVCL_BORDER_REFLECT    /* 3 2 1 2 3 2 1: "mirror" */
} evcl_border;

/* The part of the full result that is kept, on an axis where x has length n and the kernel has length m. */
typedef enum evcl_convolve_mode {
    EVCL_CONVOLVE_FULL = 0, /* all n + m - 1 elements */
    EVCL_CONVOLVE_SAME,     /* n elements, from (m - 1) / 2 on, as in scipy.signal */
    EVCL_CONVOLVE_VALID     /* the n - m + 1 elements that need no border; m may not exceed n */
} evcl_convolve_mode;

typedef struct evcl_convolve_params {
    size_t size;

    /* The axis of x that each axis of the kernel runs along; by default the last ones. All others are
     * batches, which share the kernel. */
    evcl_axes axes;

    evcl_convolve_mode mode;
    evcl_border border;

    /* What both operands are converted to, and the result's dtype; by default the one that they promote to.
     * That one must cast to it as same_kind, so that no fractions or imaginary parts are dropped. */
    evcl_dtype dtype;
} evcl_convolve_params;

typedef evcl_convolve_params evcl_correlate_params, evcl_convolve_adjoint_params,
    evcl_correlate_adjoint_params;

/* full[i] = sum over j of kernel[j] * x[i - j], on each of the kernel's 1 to 3 axes. The kernel may not be
 * empty, and an empty axis of x stays empty. The operands are never swapped, whichever is longer.
 *
 * Integers wrap, bool is `or` over `and`, and float16 is summed as float32. Products may be fused with their
 * sums, whose order is fixed: the same call repeats bit for bit on one device and schedule. A zero border
 * adds no terms, so it makes no NaN of an infinite weight. */
EVCL_API evcl_event evcl_convolve(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array kernel,
                                  const evcl_convolve_params *params, const evcl_wait_list *wait_for);

/* The convolution with the kernel reversed and conjugated. */
EVCL_API evcl_event evcl_correlate(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array kernel,
                                   const evcl_correlate_params *params, const evcl_wait_list *wait_for);

/* The conjugate transposes of the above, as linear maps of x with the same kernel and params. So y has the
 * shape of their result, the result has that of x, and for every mode and border
 *
 *     sum(conj(convolve(x)) * y) == sum(conj(x) * convolve_adjoint(y))
 *
 * exactly for integers, and up to rounding for floats. */
EVCL_API evcl_event evcl_convolve_adjoint(evcl_queue *q, evcl_array *out, evcl_array y, evcl_array kernel,
                                          const evcl_convolve_adjoint_params *params,
                                          const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_correlate_adjoint(evcl_queue *q, evcl_array *out, evcl_array y, evcl_array kernel,
                                           const evcl_correlate_adjoint_params *params,
                                           const evcl_wait_list *wait_for);

typedef struct evcl_subsample_params {
    size_t size;
    evcl_axes axes;    /* one for each step; by default the last ones */
    uint32_t reserved; /* zero */
    evcl_shape starts; /* one for each step, and none negative; by default 0 */
} evcl_subsample_params;

typedef evcl_subsample_params evcl_subsample_adjoint_params;

/* A copy of x[start::step] along each axis, with positive steps such as EVCL_SHAPE(2, 2). evcl_slice() gives
 * the same elements as a view. */
EVCL_API evcl_event evcl_subsample(evcl_queue *q, evcl_array *out, evcl_array x, evcl_shape steps,
                                   const evcl_subsample_params *params, const evcl_wait_list *wait_for);

/* An array of `shape` that subsamples to y, and is zero elsewhere. */
EVCL_API evcl_event evcl_subsample_adjoint(evcl_queue *q, evcl_array *out, evcl_array y, evcl_shape shape,
                                           evcl_shape steps, const evcl_subsample_adjoint_params *params,
                                           const evcl_wait_list *wait_for);

#endif
