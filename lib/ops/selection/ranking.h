/* A scan of a mask, which tells each element how many true ones come before it: its place in the selection.
 */
#ifndef EVI_RANKING_H
#define EVI_RANKING_H

#include "launch/task.h"

typedef struct evi_ranking {
    evi_task task;
    evi_body *body;
    evi_operand mask;      /* with the task's axes */
    evi_operand selection; /* which has one axis in place of the mask's */
    int axis, mask_ndim;
    evi_ref selected, rank; /* a bool, and an integer that can also hold any offset into the selection */
} evi_ranking;

/* `operand` with `added` axes of length 1 in place of axes [axis, axis + removed). */
evi_operand evi_with_unit_axes(const evi_operand *operand, int axis, int removed, int added);

/* The mask, so that it broadcasts to `ndim` axes of which its own begin at `axis`. */
static inline evi_operand evi_mask_over(const evi_operand *mask, int ndim, int axis)
{
    return evi_with_unit_axes(mask, mask->view.ndim, 0, ndim - axis - mask->view.ndim);
}

/* Begins the task, over elements of `shape`. The selection must not be empty. */
void evi_ranking_begin(evi_ranking *ranking, evi_call *call, const evcl_shape *shape, const evi_operand *mask,
                       int axis, const evi_operand *selection);

/* An element's position in C order among the mask's, in the rank's dtype. */
evi_ref evi_ranking_position(evi_ranking *ranking);

/* Whether an element is selected, and the selection has room for it. */
evi_ref evi_ranking_fits(evi_ranking *ranking);

/* Where `wanted` is true, writes or reads the selection at `place` along its axis. Elsewhere the result means
 * nothing. */
void evi_ranking_put(evi_ranking *ranking, evi_ref place, evi_ref wanted, evi_ref value);
evi_ref evi_ranking_get(evi_ranking *ranking, evi_ref place, evi_ref wanted);

#endif
