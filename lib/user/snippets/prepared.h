/* A call of a snippet that keeps its plan between runs. Everything here needs the context's lock. */
#ifndef EVI_PREPARED_H
#define EVI_PREPARED_H

#include "runtime/submit/kept_plan.h"
#include "user/snippets/plans.h"

typedef struct evi_prepared {
    evi_object object;
    evi_snippet *snippet;
    bool reduces;
    evcl_reduction_run_params params; /* which has all that an elementwise call's has */

    uint64_t changes; /* counts them, for planning drops the lock */
    bool planned;
    bool reshaped; /* a layout or the range has changed since the last run */
    evi_kept_plan plan;
    EVI_VECTOR(evi_variable_use) scalars; /* whose ids are the arguments' indices */

    int count;
    evcl_array values[]; /* the arguments, then a reduction's output */
} evi_prepared;

/* Makes the plan, and leaves `call` as it is unless that fails. */
bool evi_prepared_plan(evi_prepared *prepared, evi_call *call);

/* Gives the call its commands, from the plan where that will do. */
bool evi_prepared_load(evi_prepared *prepared, evi_call *call);

/* Mends the plan, or drops it. */
void evi_prepared_set(evi_prepared *prepared, int index, const evcl_array *value);

void evi_prepared_release(evi_context *context, evi_object *object);

#endif
