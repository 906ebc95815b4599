/* The arguments of one call of a snippet, checked and ready for tasks.
 *
 * Bind them, begin a task over `shape`, apply the parts, launch, and finish the binding. */
#ifndef EVI_SNIPPET_BINDING_H
#define EVI_SNIPPET_BINDING_H

#include "launch/task.h"
#include "user/snippets/snippet.h"

#include <evcl/kernel.h>

typedef struct evi_bound {
    evi_call *call;
    const evi_snippet *snippet;
    const evi_instance *instance;
    evcl_dtype accumulator; /* never float16 */
    evcl_dtype result;

    evcl_shape whole; /* the call's shape */
    evcl_shape shape; /* the same; or with a range, one axis over that */
    int64_t n;        /* the value of `n`, which starts as the size of `whole` */
    int64_t largest_i;
    evi_walk i; /* over `shape` */

    evi_operand operands[EVI_MAX_PARAMETERS];
    uint64_t detours; /* a bit for each written argument that goes by way of a copy; for those: */
    evi_operand given[EVI_MAX_PARAMETERS];
    int copies[EVI_MAX_PARAMETERS]; /* the copy's buffer */
} evi_bound;

/* `shape` and `range` may be NULL. It may add commands, for copies. */
bool evi_snippet_bind(evi_bound *bound, evi_call *call, evi_snippet *snippet, const evcl_arguments *arguments,
                      const evcl_shape *shape, const evcl_range *range);

/* Adds a part that was not omitted to the task. `locals` has a node for each of its form's, of that dtype.
 * Returns an expression's value; statements write their arguments. */
evi_ref evi_snippet_apply(const evi_bound *bound, evi_task *task, int part, const evi_ref *locals);

/* The element of the first argument, for a part that was omitted. That must not be a global pointer. */
evi_ref evi_snippet_first_element(const evi_bound *bound, evi_task *task);

/* After the last launch: copies back what went by a detour. */
bool evi_snippet_finish(const evi_bound *bound);

/* Call it before ending a call that has failed. `snippet` may be NULL. */
void evi_snippet_poison(evi_call *call, const evi_snippet *snippet, const evcl_arguments *arguments);

bool evi_snippet_check_count(evi_call *call, const evi_snippet *snippet, const evcl_arguments *arguments);

/* For the files behind this header: settles the generic types, and checks the arguments against theirs. */
bool evi_snippet_settle_types(evi_call *call, const evi_snippet *snippet, const evcl_array *values,
                              evi_type_table *types);

#endif
