/* The arithmetic that a program does on its bound numbers, kept so that a later run can repeat it on others
 * without being interpreted. */
#ifndef EVI_TAPE_H
#define EVI_TAPE_H

#include "ir/number.h"
#include "runtime/submit/call.h"

/* An entry's index plus 1, or 0 for a number that is the same in every run. */
typedef uint32_t evi_tape_ref;

typedef struct evi_tape_entry {
    evi_number planned;      /* its value in the run that was planned */
    const evcl_array *bound; /* where it came from, during that run */
    int argument;            /* that array's place among a run's, or -1 */
    evi_op op;
    evi_tape_ref operands[2]; /* none for a bound number or a constant */
    bool pinned;              /* the plan depends on this very value */
} evi_tape_entry;

/* Start it zeroed. */
typedef struct evi_tape {
    EVI_VECTOR(evi_tape_entry) entries;
    evi_variable_uses uses; /* the kernels' words that hold entries; a variable's id is the entry's index */
    bool unusable;          /* the plan cannot be repeated: it waited, or memory ran out */
} evi_tape;

/* These take NULL for a run that is not to be kept, and then give 0. */

evi_tape_ref evi_tape_bound(evi_tape *tape, const evcl_array *scalar, const evi_number *value);
evi_tape_ref evi_tape_apply(evi_tape *tape, evi_op op, const evi_tape_ref refs[2],
                            const evi_number *const operands[2], const evi_number *result);
void evi_tape_pin(evi_tape *tape, evi_tape_ref ref);

/* Computes the entries from other arguments, into `values`. False if the plan does not hold for those. */
bool evi_tape_evaluate(const evi_tape *tape, const evcl_array *const *arguments, evi_number *values);

/* Puts the values into a copy of the plan's words. */
void evi_tape_patch(const evi_tape *tape, const evi_number *values, uint64_t *words);

void evi_tape_release(evi_tape *tape);

#endif
