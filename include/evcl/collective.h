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

#define EVCL_MAX_MEMBERS 256

/* A group: EVCL_QUEUES(q0, q1) or &(evcl_queue_list){count, queues}. Like a wait list it is a plain value,
 * with nothing to create or release. Members may share a context, but not a queue. */
typedef struct evcl_queue_list {
    size_t count;
    evcl_queue *const *queues;
} evcl_queue_list;

#ifdef __cplusplus
namespace evcl_detail
{
inline evcl_queue_list queues(std::initializer_list<evcl_queue *> members)
{
    return evcl_queue_list{members.size(), members.begin()};
}
} // namespace evcl_detail
#define EVCL_QUEUES(...) (evcl_detail::address(evcl_detail::queues({__VA_ARGS__})))
#else
#define EVCL_QUEUES(...) \
    (&(const evcl_queue_list){EVCL_COUNT_OF(evcl_queue *, __VA_ARGS__), (evcl_queue *const[]){__VA_ARGS__}})
#endif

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

/* Gives every member the elementwise reduction of all the inputs, which have one shape. They are combined in
 * the group's order, and float16 in float32. All members get the same bits, even if their devices round
 * differently. */
EVCL_API evcl_event evcl_all_reduce(const evcl_queue_list *group, evcl_array *outs, const evcl_array *xs,
                                    const evcl_all_reduce_params *params, const evcl_wait_list *wait_for);

/* Gives each member only its evcl_shard() of that reduction. In place, its output is that shard of its input.
 */
EVCL_API evcl_event evcl_reduce_scatter(const evcl_queue_list *group, evcl_array *outs, const evcl_array *xs,
                                        const evcl_reduce_scatter_params *params,
                                        const evcl_wait_list *wait_for);

typedef struct evcl_all_gather_params {
    size_t size;
    uint64_t segment_bytes; /* as in evcl_all_reduce_params */
} evcl_all_gather_params;

typedef evcl_all_gather_params evcl_broadcast_from_params;

/* Gives every member all the inputs, joined along their first axis, whose lengths may differ. A 0-d input
 * counts as a vector of one. In place, a member's input is its part of its output. */
EVCL_API evcl_event evcl_all_gather(const evcl_queue_list *group, evcl_array *outs, const evcl_array *xs,
                                    const evcl_all_gather_params *params, const evcl_wait_list *wait_for);

/* Gives every member a copy of x, which is an array of member `root`. In place, that member's output is x. */
EVCL_API evcl_event evcl_broadcast_from(const evcl_queue_list *group, evcl_array *outs, evcl_array x,
                                        int root, const evcl_broadcast_from_params *params,
                                        const evcl_wait_list *wait_for);

/* A view of the part of x that falls to `member`, counted from 0, when its first axis is split among
 * `members` as by numpy.array_split(): lengths differ by at most 1, the longer come first, and some may be 0.
 */
EVCL_API evcl_array evcl_shard(evcl_array x, int member, int members);

#endif
