/* Branches, loops and calls. The host takes those that Python's numbers decide, and they leave no trace.
 *
 * One that the device decides cuts the graph: what came before is launched, a command of control.h follows,
 * and both ways are planned, one after the other. A *path* is a way that is not planned yet, with the values
 * of all names. Where paths join, a name whose values differ gets a *home*: memory that each path fills. */
#ifndef EVI_FLOW_H
#define EVI_FLOW_H

#include "lang/machine.h"

enum {
    EVI_MOST_STEPS = 1 << 19 /* instructions of one run, besides as many as the program has */
};

typedef enum evi_flow {
    EVI_STOPS, /* after an error, or because a rehearsal cannot see further */
    EVI_GOES_ON,
    EVI_LEAVES /* for a join further out */
} evi_flow;

static inline evi_flow evi_goes_on_if(bool ok)
{
    return ok ? EVI_GOES_ON : EVI_STOPS;
}

/* A place that paths lead to. Its address is its identity. */
typedef struct evi_join {
    const evi_instruction *source;
    const char *subject; /* for messages: "the branches of the 'if'" */
    bool exact;          /* a Python number takes no other type here */
    bool broadcasts;     /* one takes the shape of an array too */
    uint64_t id;         /* which its homes have; 0 until there is one */
} evi_join;

typedef struct evi_held {
    evi_value *value;
    const evcl_array *first_value;
} evi_held;

typedef struct evi_path {
    const evi_join *join;
    size_t jump; /* the command that is to go there */
    size_t stack_count;
    evi_held *values; /* of each slot, and then the top of the stack */
} evi_path;

/* Where `break`, `continue` and `return` lead. */
typedef struct evi_scope {
    evi_join *after_loop, *after_round, *after_call;
    const evi_definition *function;
    uint64_t call; /* the identity of its call */
    const struct evi_scope *caller;
} evi_scope;

/* Of a machine that plans nothing for good. */
static inline bool evi_is_dry(const evi_machine *m)
{
    return m->rehearsing || m->probes;
}

static inline bool evi_is_librarys(const evi_scope *scope)
{
    return scope && scope->function && scope->function->is_linked;
}

static inline bool evi_in_library(const evi_machine *m)
{
    return evi_is_librarys(m->scope);
}

/* NULL unless one is wanted, and steps are being launched. */
static inline struct evi_graph_summary *evi_summary_of(const evi_machine *m)
{
    return evi_is_dry(m) ? NULL : m->graph.summary;
}

/* machine.c */

evi_flow evi_run_block(evi_machine *m, const evi_scope *scope, const evi_instruction *first, int count);
/* Counts towards EVI_MOST_STEPS. */
bool evi_take_step(evi_machine *m);
bool evi_is_exhausted(const evi_machine *m);

/* branches.c */

/* The truth of a value: a Python bool, or a new array on the device. */
evi_value *evi_truth(evi_machine *m, evi_value *value, bool negated);
evi_flow evi_run_if(evi_machine *m, const evi_scope *scope, const evi_instruction *header);

/* loops.c */

evi_flow evi_run_loop(evi_machine *m, const evi_scope *scope, const evi_instruction *header);

/* definitions.c */

evi_value *evi_define(evi_machine *m, const evi_instruction *header);
/* The function and its arguments are on the stack, and its result takes their place. */
evi_flow evi_run_call(evi_machine *m, const evi_scope *scope, const evi_instruction *call);
bool evi_is_running(const evi_scope *scope, const evi_definition *function);
evi_flow evi_run_return(evi_machine *m, const evi_scope *scope);

/* paths.c */

bool evi_path_take(evi_machine *m, evi_path *path);
void evi_path_enter(evi_machine *m, const evi_path *path);
/* Makes it wait in the machine's list, which keeps its values. */
bool evi_path_keep(evi_machine *m, const evi_path *path);
/* Loads the caller's array if need be. NULL also if the name has no value. */
evi_value *evi_path_value(evi_machine *m, const evi_path *path, size_t slot);

/* Adds a path to the join that the device takes unless `flag`, a result of evi_truth(), is true. */
bool evi_fork(evi_machine *m, evi_value *flag, const evi_join *join);
/* Ends the present path there. */
evi_flow evi_leave_for(evi_machine *m, const evi_join *join);
/* Goes on after the join, with the present path too if `flow` says that it gets there. */
evi_flow evi_pass_join(evi_machine *m, evi_join *join, evi_flow flow);

/* cuts.c */

/* Launches the graph so far. It keeps what names, the stack and paths can reach, and `also` unless NULL. */
bool evi_cut(evi_machine *m, evi_value *also);

/* homes.c */

/* A value that can stand for both: `a` if that can already, else one with new homes. If there is none, it is
 * a conflict, which is an error to use. `name` is for that message. */
evi_value *evi_unite(evi_machine *m, evi_join *join, const char *name, evi_value *a, evi_value *b);
/* The conflict of a name that has no value on some path. */
evi_value *evi_partly_defined(evi_machine *m, const evi_join *join, const char *name);
/* The value, with new homes for the parts of it that lie in the join's. */
evi_value *evi_apart_from_homes(evi_machine *m, const evi_join *join, evi_value *value);
/* Copies the present values, all at once, to the homes in `target`, and enters that. */
bool evi_move_in(evi_machine *m, const evi_path *target);

/* Refuses a conflict, and a copy of a view whose array has changed since. */
bool evi_check_usable(evi_machine *m, const evi_value *value);

#endif
