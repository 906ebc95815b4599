/* The pending uses of one piece of memory, from which a new use gets its edges. */
#ifndef EVI_HAZARDS_H
#define EVI_HAZARDS_H

#include "layout/extent.h"
#include "runtime/graph.h"

typedef struct evi_use {
    evi_range range;
    evi_ticket ticket;
} evi_use;

typedef EVI_VECTOR(evi_use) evi_uses;

/* A zeroed one is empty. Entries may name retired nodes until they are pruned. */
typedef struct evi_hazards {
    evi_uses writes; /* the last write of each byte: disjoint, and sorted */
    evi_uses reads;  /* whatever else a write must wait for */
    size_t prune_at;
} evi_hazards;

/* Appends the nodes that a use of `range` must follow; false if memory ran out. Without a graph, retired ones
 * are not left out. */
bool evi_hazards_collect(const evi_hazards *hazards, const evi_graph *graph, evi_range range, bool write,
                         evi_tickets *edges);

/* Whether a write to some of `range` is in flight. */
bool evi_hazards_have_write(const evi_hazards *hazards, const evi_graph *graph, evi_range range);

/* Makes room, so that recording that many uses cannot fail after their work is enqueued. */
bool evi_hazards_reserve(evi_hazards *hazards, const evi_graph *graph, size_t uses, bool ordered);

/* `ordered` says that the node follows all that evi_hazards_collect() gave, which can then be forgotten. */
void evi_hazards_record(evi_hazards *hazards, evi_use use, bool write, bool ordered);

void evi_hazards_release(evi_hazards *hazards);

#endif
