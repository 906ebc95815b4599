/* The operations in flight, as a graph. A node holds its OpenCL events and its blocks until it has ended, and
 * is then retired. Everything here needs the context's lock. */
#ifndef EVI_DAG_H
#define EVI_DAG_H

#include "base/list.h"
#include "base/vector.h"
#include "layout/extent.h"
#include "runtime/device/opencl.h"
#include "runtime/device/registry.h"

typedef struct evi_block evi_block;

/* Names a node for ever: once it is retired, the ticket finds nothing. Serials grow along every edge. */
typedef struct evi_ticket {
    uint64_t serial;
    uint32_t slot;
    bool orders_only; /* as an edge: it carries no data, and so no failure */
} evi_ticket;

typedef EVI_SMALL_VECTOR(evi_ticket, 16) evi_tickets;

typedef enum evi_node_kind {
    EVI_NODE_WORK,
    /* The others are roots: they end when something outside the context says so. */
    EVI_NODE_GATE,
    EVI_NODE_POLLED, /* an evi_source ends it */
    EVI_NODE_BRIDGE  /* the watcher ends it when its source has ended: an imported event, or another context's
                      */
} evi_node_kind;

typedef struct evi_failure {
    uint64_t serial;       /* of the node that has it */
    uint64_t first_serial; /* of the node where it arose */
    cl_int code;           /* 0 for none */
    const char *origin;    /* the operation that failed first */

    /* If the failure is not the driver's, these stand in for the code and the origin. */
    evcl_status status;
    const char *reason;
    bool names_origin; /* the reason starts with the operation's name */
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
    evi_range written; /* spans the node's writes */
    uint64_t life;     /* the block's, at that time */
} evi_block_use;

typedef struct evi_node {
    evi_ticket ticket;
    evi_node_kind kind;
    const char *name;
    evi_link in_graph, in_owner; /* the owner is its queue, or a list of open roots */
    evi_failure failure;
    struct evi_fault_slot *fault; /* if its kernels check their data */

    evi_queue *queue;
    int lane;          /* -1 until it is enqueued, unless its call chose one */
    uint64_t position; /* in the order of enqueueing */
    bool checked;      /* only the application's own waits and polls retire it */
    bool timed;        /* its lane keeps device times */
    bool has_external; /* whose event only has the times of its last kernel */
    bool awaited;      /* a gate that destroying the context waits for, rather than opens */
    bool usual_size;

    /* See hold.h. */
    bool gated;           /* an open root, or work that waits for one */
    bool has_other_roots; /* than `root`; it stays true when those end */
    bool parked;          /* it was found to be behind a gate, and so is not in its queue's backlog */
    uint64_t parked_era;  /* see ancestry.h */
    evi_ticket root;      /* one that a gated node has waited for */
    evi_link in_backlog;
    struct evi_hold *hold;
    struct evi_waiter *waiters;
    struct evi_stand_in *stand_in;

    cl_event source; /* of a bridge: this, or else the next */
    evcl_event foreign_source;
    struct evi_source *listener; /* if any, it is told when the node retires */

    uint64_t stamp; /* for traversals */
    struct evi_node *visitor;
    size_t next_dependency;
    size_t edge; /* its place among the edges of the call that stamped it */

    size_t event_count, dependency_count, block_count;
    cl_event *events;    /* each follows the one before; a root and held work have none */
    struct evi_run *run; /* which answers for the launches after those, or NULL; see runs.h */
    evi_ticket *dependencies;
    evi_block_use *blocks;
} evi_node;

typedef struct evi_node_slot {
    evi_node *node;
    uint32_t next_free;
} evi_node_slot;

typedef struct evi_dag {
    EVI_VECTOR(evi_node_slot) slots;
    uint32_t first_free; /* a slot's index plus 1 */
    uint64_t last_serial, last_stamp, last_position;
    evi_list nodes;          /* by serial */
    evi_list gates, bridges; /* the open roots, by serial */
    size_t sweep_at, gated_count, pinned_count;
    evi_node *spare_nodes; /* retired ones, linked through `visitor` */
    size_t spare_count;
    bool keeps_history;               /* for a trace: hazards remember the uses that have ended */
    EVI_VECTOR(evi_failure) failures; /* by serial */
    EVI_VECTOR(char *) reasons;       /* which those point to */
    EVI_VECTOR(char *) names;         /* of deferred operations */
} evi_dag;

/* A node with room for that much, and a slot waiting for it. It has its ticket already, so add it or free()
 * it before the lock is dropped or any node is polled. */
evi_node *evi_node_create(evi_dag *graph, const char *name, size_t events, size_t dependencies,
                          size_t blocks);

/* As free(), but it may keep the memory for a later node. */
void evi_node_recycle(evi_dag *graph, evi_node *node);

/* Takes over the node's events, and holds its blocks. */
void evi_dag_add(evi_dag *graph, evi_node *node);

static inline evi_node *evi_dag_find(const evi_dag *graph, evi_ticket ticket)
{
    evi_node *node = ticket.slot < graph->slots.count ? graph->slots.items[ticket.slot].node : NULL;
    return node && node->ticket.serial == ticket.serial ? node : NULL;
}

/* Stamps the node and puts it on a stack that is linked through `visitor`, unless it is stamped or retired.
 */
static inline void evi_dag_visit(const evi_dag *graph, evi_ticket ticket, uint64_t stamp, evi_node **stack)
{
    evi_node *node = evi_dag_find(graph, ticket);
    if (node && node->stamp != stamp) {
        node->stamp = stamp;
        node->visitor = *stack;
        *stack = node;
    }
}

static inline bool evi_dag_is_gated(const evi_dag *graph, evi_ticket ticket)
{
    const evi_node *node = evi_dag_find(graph, ticket);
    return node && node->gated;
}

static inline evi_list *evi_dag_roots_like(evi_dag *graph, const evi_node *root)
{
    return root->kind == EVI_NODE_BRIDGE ? &graph->bridges : &graph->gates;
}

/* Whether it is on an OpenCL queue that the application uses too. */
bool evi_node_is_pinned(const evi_node *node);

/* Whether the driver has got any of its commands. */
static inline bool evi_node_was_sent(const evi_node *node)
{
    return node->event_count || node->run;
}

/* Who asks whether a node has ended. */
typedef enum evi_asker {
    EVI_IN_PASSING, /* the library, when the answer is not worth closing a run for */
    EVI_BY_LIBRARY,
    EVI_BY_APPLICATION
} evi_asker;

/* Retires the node, and all that it depends on, if they have ended. True if it is gone. */
bool evi_dag_poll(evi_context *context, evi_ticket ticket, evi_asker asker);

/* Polls every node. */
void evi_dag_sweep(evi_context *context, evi_asker asker);

/* The same, but only often enough to keep memory proportional to the work in flight. */
void evi_dag_tidy(evi_context *context);

/* Blocks until the node is retired. The lock is dropped meanwhile. */
void evi_dag_wait(evi_context *context, evi_ticket ticket);

/* The same for every node that is not behind a root. */
void evi_dag_drain_ungated(evi_context *context);

/* How a retired node failed, or NULL. */
const evi_failure *evi_dag_failure(const evi_dag *graph, uint64_t serial);
void evi_failure_explain(const evi_failure *failure, const char *subject, evi_error *error);

/* The same for any node, as far as it is known yet. */
const evi_failure *evi_dag_known_failure(const evi_dag *graph, evi_ticket ticket);

/* Gives a node a failure that arises in it. It copies the reason. */
void evi_node_fail(evi_dag *graph, evi_node *node, evi_failure failure);

/* Whether `edges` are known to wait for every root that the node does, so that following it adds no gate. */
bool evi_dag_has_all_roots(const evi_dag *graph, const evi_tickets *edges, evi_ticket ticket);

/* Whether `target` is one of `starts` or something they depend on. It gives up after `budget` nodes. */
bool evi_dag_reaches(evi_dag *graph, const evi_tickets *starts, evi_ticket target, size_t budget);

/* A copy of a name for nodes that lasts as long as the graph; NULL if memory ran out. */
const char *evi_dag_keep_name(evi_dag *graph, const char *name);

void evi_dag_release(evi_dag *graph);

#endif
