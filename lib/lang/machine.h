/* One run of a script. Its instructions make values, and add statements to the graph of one call. Functions
 * that return a pointer give NULL after an error, and take NULL for that in turn. */
#ifndef EVI_MACHINE_H
#define EVI_MACHINE_H

#include "ir/script.h"
#include "lang/value.h"

#include <evcl/eval.h>

struct evi_path;

/* What a name stands for. */
typedef struct evi_slot {
    const evi_word *name;
    evi_value *value;
    const evcl_array *first_value; /* the caller's, until the program loads or replaces it */
    evcl_array *output;
    evi_value *bound;  /* the first value, once it is loaded, if that is in memory */
    evi_value *number; /* or if it is a scalar */
    bool aliased;      /* another name's first value may overlap this one's */
} evi_slot;

typedef struct evi_machine {
    evi_graph graph; /* whose origins are the indices of instructions; first, for waits.c */
    evi_call *call;
    const evi_script *script;
    evcl_eval_params params;
    evcl_format_params format; /* which set_printoptions() changes */
    evi_tape *tape;            /* NULL unless the plan is to be kept */
    evi_slot *slots;           /* one for each word, and then for the caller's other names */
    size_t slot_count;
    EVI_SMALL_VECTOR(evi_value *, 32) stack;
    const char *subject; /* the function that is being called, for messages */

    bool rehearsing;
    size_t older_buffers; /* of the graph, than the instruction */
    size_t waits_end;     /* no instruction from this one on waits for the device; a rehearsal finds it */

    /* See flow.h and loops.c. */
    EVI_VECTOR(struct evi_path) paths; /* there are some for as long as the device decides what runs */
    bool last_path_is_open;
    EVI_VECTOR(evi_storage *) frozen;
    size_t steps, cuts;
    int probes, depth;
    const evi_instruction *instruction; /* the latest, which may be the library's */
    const struct evi_scope *scope; /* of the instruction, for a builtin that calls the program's functions */
    bool branches;                 /* so instructions do not run in the order of their indices */
    bool moved_numbers;            /* a rolled loop has put one of Python's numbers on the device */
    bool keeps_numbers;            /* so loops that are short enough are not rolled */
    bool met_frozen;               /* a change in place was refused because of a home; see homes.c */
    bool peels;                    /* so no loop's first round is rolled, which may avoid that */
    bool located;                  /* the error has its place */
} evi_machine;

/* Plans the whole program into a call that has begun. `params` were read already, and `tape` may be NULL. */
bool evi_machine_run(evi_call *call, const evi_script *script, const evcl_names *names,
                     const evcl_eval_params *params, evi_tape *tape);

/* Makes the plan depend on the value of a number, which is then a constant to whatever takes it. */
void evi_pin(evi_machine *m, evi_value *value);

#define evi_refuse(m, ...) (evi_error_set(&(m)->call->error, __VA_ARGS__), NULL)

#define evi_refuse_for_any_lengths(m, ...) \
    ((void)evi_fail_for_any_lengths(&(m)->call->error, __VA_ARGS__), NULL)

/* Of the program's text. */
static inline int evi_present_line(const evi_machine *m)
{
    return m->script->instructions.items[m->graph.origin].place.line;
}

/* Runs one instruction. */
bool evi_execute(evi_machine *m, const evi_instruction *instruction);

/* rehearsal.c */

/* How many values it takes off the stack. */
size_t evi_instruction_takes(const evi_instruction *instruction);

/* As evi_execute(), in a rehearsal. */
bool evi_rehearse(evi_machine *m, const evi_instruction *instruction);

/* Clears an error that may only come from the guesses behind a value. True if the call has none left. */
bool evi_forgive(evi_machine *m, evi_certainty certainty);

/* False if a rehearsal has guessed, and so cannot know which way the program goes. That ends it. */
bool evi_can_see_on(const evi_machine *m);

/* cuts.c */

/* Marks the buffers that the program can still reach as kept. */
void evi_keep_reachable(evi_machine *m);

/* waits.c */

/* Refuses a wait where the device decides what runs. */
bool evi_check_may_wait(evi_machine *m);

/* Launches the graph so far, and keeps all that the program can still reach. */
bool evi_launch_before_wait(evi_graph *graph);

/* Before a change to the caller's array while a wait may still follow: it goes to a copy instead. */
bool evi_hold_back(evi_machine *m, evi_storage *storage);

/* The same for all that may be changed, before the device decides what runs. */
bool evi_hold_back_all(evi_machine *m);

/* Applies those changes. */
bool evi_release_writes(evi_machine *m);

/* Other queues must not read what a refused program should have written. */
void evi_poison_held_writes(const evi_machine *m);

/* bindings.c: the caller's arrays on their way in and out. */

bool evi_bindings_take(evi_machine *m, const evcl_names *names);
evi_value *evi_bindings_load(evi_machine *m, evi_slot *slot);
/* The same on a path where the name still has that first value. */
evi_value *evi_bindings_load_from(evi_machine *m, evi_slot *slot, const evcl_array *first_value);
bool evi_bindings_give(evi_machine *m);
/* Optimises and launches the rest of the graph. */
bool evi_bindings_launch(evi_machine *m);

/* mutation.c */

/* Checks that the caller's array may be written, and tells the dependency tracker. */
bool evi_declare_write(evi_machine *m, const char *name, const evi_operand *target);

/* Call it before an array is changed, and take its operand afterwards. */
bool evi_make_writable(evi_machine *m, const evi_value *target);

/* target[...] = value, which broadcasts to it. */
bool evi_assign(evi_machine *m, const evi_value *target, const evi_value *value);

/* Refuses a view that has failed. */
bool evi_check_view(evi_machine *m, const evcl_array *view);

/* Another view of the same storage, which it checks so. */
evi_value *evi_view(evi_machine *m, const evi_value *array, evcl_array view);

/* operators.c */

/* An elementwise builtin, as NumPy's function. */
evi_value *evi_apply(evi_machine *m, evi_op op, evi_value *const *operands);

/* As Python's operator, with an evi_op or EVI_MATMUL; and as the one with a '=' behind, which takes its
 * operands off the stack. */
evi_value *evi_operate(evi_machine *m, int op, evi_value *const *operands);
evi_value *evi_operate_in_place(evi_machine *m, int op);

/* subscript.c */

evi_value *evi_get_item(evi_machine *m, evi_value *x, evi_value *index);

/* Takes the value, the array and the index off the stack. */
bool evi_set_item(evi_machine *m);

/* x[index] += values, where an element that is picked twice gets both. They have x's dtype. */
bool evi_add_at(evi_machine *m, evi_value *x, evi_value *index, evi_value *values);

/* type_calls.c */

/* The int, float or complex that a number or an array without axes is. */
evi_value *evi_python_number(evi_machine *m, evi_value *x);
evi_value *evi_call_type(evi_machine *m, const evi_value *type, evi_value *const *arguments, int count);

/* attributes.c */

evi_value *evi_get_attribute(evi_machine *m, evi_value *x, const char *name);
evi_value *evi_shape_value(evi_machine *m, const evcl_shape *shape);

/* functions.c */

evi_value *evi_call_function(evi_machine *m, const evi_value *function, evi_value *const *arguments,
                             int count);

#endif
