/* Selection by a mask. Elements keep their C order.
 *
 * The length of a selection depends on the data, so most operations have two forms:
 *  - The plain one WAITS for its wait list and its inputs, to learn that length. It gives NumPy's result, and
 *    cannot be recorded. Its event still covers work that runs after it has returned.
 *  - The one that ends in _bounded never waits. Its result has a fixed capacity, and the 0-d int64 `count`
 *    gets the number of true elements, even if that is more. Elements beyond the capacity are dropped. Places
 *    beyond the count keep their values, and are zero in a new array. `count` may be NULL. */
#ifndef EVCL_SELECTION_H
#define EVCL_SELECTION_H

#include <evcl/array.h>
#include <evcl/event.h>

typedef struct evcl_selection_params {
    size_t size;

    /* For a bounded result that is allocated; by default the size of the mask, which is always enough. An
     * existing output's capacity is its length. Other calls refuse one. */
    int64_t capacity;

    /* The axis of x where the mask's axes begin, by default the first: EVCL_AXES(1) is x[:, mask]. The
     * nonzero functions refuse one. */
    evcl_axes axes;

    uint32_t reserved; /* zero */
} evcl_selection_params;

typedef evcl_selection_params evcl_nonzero_params, evcl_nonzero_bounded_params, evcl_flatnonzero_params,
    evcl_flatnonzero_bounded_params, evcl_select_by_mask_params, evcl_select_by_mask_bounded_params,
    evcl_assign_by_mask_params, evcl_assign_by_mask_bounded_params, evcl_partition_by_mask_params;

/* The int64 coordinates of the nonzero elements, NaN among them, in shape (x.ndim, length): each row is one
 * of the Array API's results. x needs at least one axis. */
EVCL_API evcl_event evcl_nonzero(evcl_queue *q, evcl_array *out, evcl_array x,
                                 const evcl_nonzero_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_nonzero_bounded(evcl_queue *q, evcl_array *out, evcl_array *count, evcl_array x,
                                         const evcl_nonzero_bounded_params *params,
                                         const evcl_wait_list *wait_for);

/* A vector of their int64 positions in C order. */
EVCL_API evcl_event evcl_flatnonzero(evcl_queue *q, evcl_array *out, evcl_array x,
                                     const evcl_flatnonzero_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_flatnonzero_bounded(evcl_queue *q, evcl_array *out, evcl_array *count, evcl_array x,
                                             const evcl_flatnonzero_bounded_params *params,
                                             const evcl_wait_list *wait_for);

/* x[mask]. The mask is bool, and has the shape of a run of x's axes, which become one axis of the result. */
EVCL_API evcl_event evcl_select_by_mask(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array mask,
                                        const evcl_select_by_mask_params *params,
                                        const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_select_by_mask_bounded(evcl_queue *q, evcl_array *out, evcl_array *count,
                                                evcl_array x, evcl_array mask,
                                                const evcl_select_by_mask_bounded_params *params,
                                                const evcl_wait_list *wait_for);

/* x[mask] = values, in an existing array and under same_kind casting. `values` broadcasts to the shape of
 * x[mask]. Where it has one value for all true elements, as a scalar does, neither form waits.
 *
 * Otherwise the plain form waits to check that there is a value for each. The bounded one takes their number
 * as its capacity: spare values are unused, and true elements without one stay as they are. */
EVCL_API evcl_event evcl_assign_by_mask(evcl_queue *q, evcl_array *x, evcl_array mask, evcl_array values,
                                        const evcl_assign_by_mask_params *params,
                                        const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_assign_by_mask_bounded(evcl_queue *q, evcl_array *x, evcl_array *count,
                                                evcl_array mask, evcl_array values,
                                                const evcl_assign_by_mask_bounded_params *params,
                                                const evcl_wait_list *wait_for);

/* A stable partition: x[mask] followed by x[~mask]. It never waits. `count`, which may be NULL, gets the
 * place where the second begins. */
EVCL_API evcl_event evcl_partition_by_mask(evcl_queue *q, evcl_array *out, evcl_array *count, evcl_array x,
                                           evcl_array mask, const evcl_partition_by_mask_params *params,
                                           const evcl_wait_list *wait_for);

#endif
