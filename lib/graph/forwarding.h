/* Plans a run of recorded calls as one. A result is passed on to its readers as a term, and is only stored if
 * something outside the run can see it. */
#ifndef EVI_FORWARDING_H
#define EVI_FORWARDING_H

#include "launch/formula.h"

/* A recorded step, in the order in which a replay submits them. */
typedef struct evi_placed_step {
    evi_step *step;
    size_t group;
    size_t position;  /* counts from 1 */
    size_t last_read; /* of its output's array: a position, 0 for none, or SIZE_MAX if it outlives the
                         recording */
} evi_placed_step;

/* Gives a call without operands the buffers, accesses and commands of steps that all have formulas. */
bool evi_plan_forwarded(evi_call *call, const evi_recording *recording, const evi_placed_step *steps,
                        size_t count);

#endif
