/* The edges of a call under each mode, against either the work in flight or the earlier steps of a recording.
 */
#ifndef EVI_EDGES_H
#define EVI_EDGES_H

#include "runtime/submit/call.h"

typedef struct evi_history {
    evi_dag *graph;
    evi_hazards *(*hazards_of)(void *owner,
                               int buffer); /* for one of the call's buffers, or for host memory */
    void *owner;
    evi_ticket last; /* what an in-order queue's next operation follows */
} evi_history;

/* Adds the inferred edges, or in checked mode refuses a call that lacks one. */
bool evi_edges_infer(evi_call *call, const evi_history *history);

/* A new buffer counts as written whole, and follows its block's earlier life in every mode. */
bool evi_edges_follow_new_buffers(evi_call *call, const evi_history *history);

/* A node with the call's edges, and all the memory that evi_edges_add_node() needs. NULL after an error. */
evi_node *evi_edges_create_node(evi_call *call, const evi_history *history, size_t events, size_t blocks);

/* Adds it to the graph, and the call's accesses to the hazards. */
void evi_edges_add_node(const evi_call *call, const evi_history *history, evi_node *node);

#endif
