/* Which block a request gets, and when the pool's cache gives way. Everything here needs the context's lock.
 */
#ifndef EVI_POOL_POLICY_H
#define EVI_POOL_POLICY_H

#include "runtime/buffers/pool.h"

/* A block of at least `bytes`, a checked size, with one owner, for work that follows `edges`. It may still be
 * busy: its hazards say with what.
 *
 * NULL without an error means that memory is short until *in_the_way has ended. Wait, and ask again. */
evi_block *evi_pool_take(evi_context *context, uint64_t bytes, const evi_tickets *edges,
                         evi_ticket *in_the_way, evi_error *error);

/* Releases idle cached blocks, the longest unused first, until the pool holds at most `bytes`. True if that
 * was enough. */
bool evi_pool_shrink(evi_context *context, uint64_t bytes);

/* For when the host's memory has run out: empties the caches of all contexts, and waits for the blocks that
 * are busy but not gated. It drops the lock. True if that released anything. */
bool evi_pools_give_way(evi_context *context);

/* The same if the process could not get `bytes` more, for before a step that cannot be repeated. */
void evi_pools_leave_room(evi_context *context, size_t bytes);

#endif
