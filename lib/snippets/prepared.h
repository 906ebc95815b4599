/* A call of a snippet that keeps its plan between runs. Everything here needs the context's lock. */
#ifndef EVI_PREPARED_H
#define EVI_PREPARED_H

#include "snippets/plans.h"

/* Which of the plan's buffers an argument is in. */
typedef struct evi_planned_array {
    int argument, buffer;
    bool read, written, wrapped;
    evi_range extent;
} evi_planned_array;

typedef struct evi_prepared {
    evi_object object;
    evi_snippet *snippet;
    bool reduces;
    evcl_reduction_run_params params; /* which has all that an elementwise call's has */

    uint64_t changes; /* counts them, for planning drops the lock */
    bool planned;
    bool reshaped;       /* a layout or the range has changed since the last run */
    bool shares_buffers; /* so the plan depends on how arguments overlap */
    bool swapped;        /* some array is another of the same layout, and is unchecked */
    EVI_VECTOR(evi_planned_array) arrays;
    EVI_VECTOR(evi_call_buffer) buffers; /* without blocks */
    EVI_VECTOR(evi_call_access) accesses;
    EVI_VECTOR(evi_command) commands;
    EVI_VECTOR(uint64_t) words;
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
