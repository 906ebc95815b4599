/* The pending uses of one piece of memory, from which a new use gets its edges. */
#ifndef EVI_HAZARDS_H
#define EVI_HAZARDS_H

#include "layout/intervals.h"
#include "runtime/order/dag.h"

typedef struct evi_use {
    evi_range range;
    evi_ticket ticket;
} evi_use;

/* A zeroed one is empty. Entries may name retired nodes until they are pruned. */
typedef struct evi_hazards {
    evi_intervals writes; /* the last write of each byte */

    /* Whatever else a write must wait for. Most arrays are only read, or are written whole, so reads go into
     * the tree only when writes would have to search many of them. */
    EVI_VECTOR(evi_use) new_reads;
    evi_intervals old_reads;

    size_t prune_at;
} evi_hazards;

/* Appends the nodes that a use of `range` must follow; false if memory ran out. Without a graph, retired ones
 * are not left out. */
bool evi_hazards_collect(const evi_hazards *hazards, const evi_dag *graph, evi_range range, bool write,
                         evi_tickets *edges);

/* Whether `test` holds for some use. The latest reads come first. */
bool evi_hazards_any(const evi_hazards *hazards, bool (*test)(evi_ticket use, void *subject), void *subject);

/* Whether a write to some of `range` is in flight. */
bool evi_hazards_have_write(const evi_hazards *hazards, const evi_dag *graph, evi_range range);

/* Makes room, so that recording that many uses cannot fail after their work is enqueued. */
bool evi_hazards_reserve(evi_hazards *hazards, const evi_dag *graph, size_t uses, bool write, bool ordered);

/* `ordered` says that the node follows all that evi_hazards_collect() gave, which can then be forgotten. */
void evi_hazards_record(evi_hazards *hazards, evi_use use, bool write, bool ordered);

static inline void evi_hazards_release(evi_hazards *hazards)
{
    evi_intervals_release(&hazards->writes);
    evi_vector_free(&hazards->new_reads);
    evi_intervals_release(&hazards->old_reads);
    *hazards = (evi_hazards){0};
}

#endif
