/* The operations in flight, as a graph. A node holds its OpenCL events and its blocks until it has ended, and
 * is then retired. Everything here needs the context's lock. */
#ifndef EVI_GRAPH_H
#define EVI_GRAPH_H

#include "base/list.h"
#include "base/vector.h"
#include "runtime/opencl.h"
#include "runtime/registry.h"

typedef struct evi_block evi_block;

/* Names a node for ever: once it is retired, the ticket finds nothing. Serials grow along every edge. */
typedef struct evi_ticket {
    uint64_t serial;
    uint32_t slot;
} evi_ticket;

typedef EVI_SMALL_VECTOR(evi_ticket, 16) evi_tickets;

typedef enum evi_node_kind {
    EVI_NODE_WORK,
    /* The others are roots: they end when something outside the context says so. */
    EVI_NODE_GATE,
    EVI_NODE_IMPORT, /* a command of the application's, in the same OpenCL context */
    EVI_NODE_POLLED, /* a user event that an evi_source completes */
    EVI_NODE_BRIDGE  /* a user event that the watcher completes when its source has ended */
} evi_node_kind;

typedef struct evi_failure {
    uint64_t serial;    /* of the node that has it */
    cl_int code;        /* 0 for none */
    const char *origin; /* the operation that failed first */

    /* If the failure is not the driver's, these stand in for the code and the origin. */
    evcl_status status;
    const char *reason;
} evi_failure;

static inline evi_failure evi_failure_of(evcl_status status, const char *reason)
{
    return (evi_failure){
        .code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, .status = status, .reason = reason};
}

static inline evcl_status evi_failure_status(const evi_failure *failure)
{
    return failure->reason ? failure->status : evi_cl_status(failure->code);
}

typedef struct evi_block_use {
    evi_block *block;
    bool written;
} evi_block_use;

typedef struct evi_node {
    evi_ticket ticket;
    evi_node_kind kind;
    const char *name;
    evi_link in_graph, in_owner; /* the owner is its queue, or the list of roots */
    evi_failure failure;

    evi_queue *queue;
    int lane;
    evi_ticket lane_predecessor; /* on an in-order lane, whether it is a dependency or not */
    bool gated;                  /* it may be waiting for a root; see evi_graph_refresh_gates() */
    bool checked;                /* only the application's own waits and polls retire it */
    bool timed;                  /* its lane keeps device times */
    bool has_external;           /* whose event only has the times of its last kernel */
    bool foreign;                /* it is, or may follow, a command of the application's */
    bool awaited;                /* a gate that destroying the context waits for, rather than opens */
    bool usual_size;

    evi_ticket newest_root; /* of those that make it gated: until that one ends, the others do not matter */
    uint64_t last_follower; /* of a root: the highest serial that has it there */

    cl_event source; /* of a bridge: this, or else the next */
    evcl_event foreign_source;
    struct evi_source *listener; /* if any, it is told when the node retires */

    uint64_t stamp; /* for traversals */
    struct evi_node *visitor;
    size_t next_dependency;

    size_t event_count, dependency_count, block_count;
    cl_event *events; /* each follows the one before */
    evi_ticket *dependencies;
    evi_block_use *blocks;
} evi_node;

typedef struct evi_node_slot {
    evi_node *node;
    uint32_t next_free;
} evi_node_slot;

typedef struct evi_graph {
    EVI_VECTOR(evi_node_slot) slots;
    uint32_t first_free; /* a slot's index plus 1 */
    uint64_t last_serial, last_stamp;
    evi_list nodes, roots; /* by serial */
    size_t sweep_at, foreign_nodes;
    size_t imports, bridges; /* among the roots, of which a loop of waits can have a great many */
    evi_node *spare_nodes;   /* retired ones, linked through `visitor` */
    size_t spare_count;
    uint64_t stale_until;             /* no node with a higher serial is wrongly `gated` */
    bool keeps_history;               /* for a trace: hazards remember the uses that have ended */
    EVI_VECTOR(evi_failure) failures; /* by serial */
    EVI_VECTOR(char *) reasons;       /* which those point to */
    EVI_VECTOR(char *) names;         /* of deferred operations */
} evi_graph;

/* A node with room for that much, and a slot waiting for it. Add it or free() it before the lock is dropped.
 */
evi_node *evi_node_create(evi_graph *graph, const char *name, size_t events, size_t dependencies,
                          size_t blocks);

/* As free(), but it may keep the memory for a later node. */
void evi_node_recycle(evi_graph *graph, evi_node *node);

/* Takes over the node's events, of which there must be one, and holds its blocks. */
void evi_graph_add(evi_graph *graph, evi_node *node);

static inline evi_node *evi_graph_find(const evi_graph *graph, evi_ticket ticket)
{
    evi_node *node = ticket.slot < graph->slots.count ? graph->slots.items[ticket.slot].node : NULL;
    return node && node->ticket.serial == ticket.serial ? node : NULL;
}

/* Stamps the node and puts it on a stack that is linked through `visitor`, unless it is stamped or retired.
 */
static inline void evi_graph_visit(const evi_graph *graph, evi_ticket ticket, uint64_t stamp,
                                   evi_node **stack)
{
    evi_node *node = evi_graph_find(graph, ticket);
    if (node && node->stamp != stamp) {
        node->stamp = stamp;
        node->visitor = *stack;
        *stack = node;
    }
}

static inline bool evi_graph_is_gated(const evi_graph *graph, evi_ticket ticket)
{
    const evi_node *node = evi_graph_find(graph, ticket);
    return node && node->gated;
}

static inline cl_event evi_node_event(const evi_node *node)
{
    return node->events[node->event_count - 1];
}

/* Who asks whether a node has ended. */
typedef enum evi_asker {
    EVI_BY_LIBRARY,
    EVI_BY_APPLICATION
} evi_asker;

/* Retires the node, and all that it depends on, if they have ended. True if it is gone. */
bool evi_graph_poll(evi_context *context, evi_ticket ticket, evi_asker asker);

/* Polls every node. */
void evi_graph_sweep(evi_context *context);

/* The same, but only often enough to keep memory proportional to the work in flight. */
void evi_graph_tidy(evi_context *context);

/* Blocks until the node is retired. The lock is dropped meanwhile. */
void evi_graph_wait(evi_context *context, evi_ticket ticket);

/* The same for every node that is not behind a root. */
void evi_graph_drain_ungated(evi_context *context);

/* How a retired node failed, or NULL. */
const evi_failure *evi_graph_failure(const evi_graph *graph, uint64_t serial);
void evi_failure_explain(const evi_failure *failure, const char *subject, evi_error *error);

/* Completes the user event of a gate or a bridge. It always reports success to the driver, because failing a
 * user event can hang or abort it; the node's own failure reaches the dependents instead. */
void evi_graph_open(evi_context *context, evi_node *root);

/* The same with an outcome, which may be success. It copies the reason. */
void evi_graph_conclude(evi_context *context, evi_node *root, evi_failure outcome);

/* `gated` is never wrongly false, but stays true after a root ends until this is called. */
void evi_graph_refresh_gates(evi_context *context);

/* Whether `target` is one of `starts` or something they depend on. It gives up after `budget` nodes. */
bool evi_graph_reaches(evi_graph *graph, const evi_tickets *starts, evi_ticket target, size_t budget);

/* A copy of a name for nodes that lasts as long as the graph; NULL if memory ran out. */
const char *evi_graph_keep_name(evi_graph *graph, const char *name);

void evi_graph_release(evi_graph *graph);

#endif
