/* Linear interpolation: between given points on a line, and on grids of 2 and 3 axes. */
#ifndef EVCL_INTERPOLATION_H
#define EVCL_INTERPOLATION_H

#include <evcl/convolution.h>

typedef struct evcl_interp_params {
    size_t size;

    /* The results below and above all of xp, as scalars or arrays without axes. Zeroed or evcl_none(), they
     * are the first and the last of fp. */
    evcl_array left, right;

    /* Takes x and xp modulo this, such as 360 for angles. xp may then be in any order, and `left` and `right`
     * have no use. */
    double period;

    /* The precision of the whole computation and of the result: float32 or float64, or their complex forms
     * for a complex result. By default float64 if one of the arrays has doubles, and else the context's
     * default float. */
    evcl_dtype dtype;

    uint32_t reserved; /* zero */
} evcl_interp_params;

/* numpy.interp: the value at each real x of the straight lines through the points (xp[i], fp[i]). The result
 * has the shape of x, and is complex if fp is. xp and fp are vectors of one length, which is not 0. Nothing
 * checks that xp ascends: if it does not, the values have no meaning. */
EVCL_API evcl_event evcl_interp(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array xp, evcl_array fp,
                                const evcl_interp_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_bilinear_params {
    size_t size;
    evcl_border border;

    /* A float or complex dtype for the result. By default that of the grid, or the context's default float
     * for bool and integers. */
    evcl_dtype dtype;
} evcl_bilinear_params;

typedef evcl_bilinear_params evcl_trilinear_params;

/* grid[..., i, j] at real i and j, as scipy.ndimage.map_coordinates gives it with order 1. Whole coordinates
 * give the element itself, whatever its neighbours hold; NaN and infinite ones give NaN.
 *
 * The coordinates are arrays or scalars that broadcast together. The result has the grid's leading axes, such
 * as colours, and then theirs. The sampled axes may not be empty. */
EVCL_API evcl_event evcl_bilinear(evcl_queue *q, evcl_array *out, evcl_array grid, evcl_array i, evcl_array j,
                                  const evcl_bilinear_params *params, const evcl_wait_list *wait_for);

/* The same for grid[..., i, j, k]. */
EVCL_API evcl_event evcl_trilinear(evcl_queue *q, evcl_array *out, evcl_array grid, evcl_array i,
                                   evcl_array j, evcl_array k, const evcl_trilinear_params *params,
                                   const evcl_wait_list *wait_for);

#endif
