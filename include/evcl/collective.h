/* Collectives: one call that combines or spreads the arrays of a group of queues in this process. The queues
 * may be on any devices, of any vendors.
 *
 * `outs` and `xs` hold one array for each member, in the group's order and each of that member's context.
 * They may be any views, of any length. All have one dtype, outputs too: nothing is promoted or cast. A
 * zeroed output is allocated. An output may overlap the inputs, so `outs` may be `xs`; outputs must not
 * overlap each other.
 *
 * A collective starts after its wait list, does not wait for any device, and returns one event that covers
 * the work of all members. Dependencies are inferred, or checked, for each member as its queue says. A
 * refused call changes nothing, and every member's queue keeps the error, which names the member at fault. A
 * queue that is recording refuses a collective. */
#ifndef EVCL_COLLECTIVE_H
#define EVCL_COLLECTIVE_H

#include <evcl/reduction.h>

typedef struct evcl_all_reduce_params {
    size_t size;

    /* A sum or a product of bools is their "or" or "and", and integers wrap. The mean is the sum divided by
     * the number of members, and needs a float or complex dtype. Minimum and maximum propagate NaN. */
    evcl_reduce_op reduction;

    uint32_t reserved; /* zero */

    /* About how much of an array travels in one piece. By default the library chooses. */
    uint64_t segment_bytes;
} evcl_all_reduce_params;

typedef evcl_all_reduce_params evcl_reduce_scatter_params;

typedef struct evcl_all_gather_params {
    size_t size;
    uint64_t segment_bytes; /* as in evcl_all_reduce_params */
} evcl_all_gather_params;

typedef evcl_all_gather_params evcl_broadcast_from_params;

/* A view of the part of x that falls to `member`, counted from 0, when its first axis is split among
 * `members` as by numpy.array_split(): lengths differ by at most 1, the longer come first, and some may be 0.
 */
EVCL_API evcl_array evcl_shard(evcl_array x, int member, int members);

#endif
