/* The plans of a program's recent runs. A run whose arrays have the layouts and the overlap of an earlier
 * one, and whose numbers the tape accepts, takes that one's commands. Everything here needs the context's
 * lock. */
#ifndef EVI_PLAN_CACHE_H
#define EVI_PLAN_CACHE_H

#include "lang/tape.h"
#include "runtime/submit/kept_plan.h"

#include <evcl/eval.h>

enum {
    EVI_PLANS_PER_PROGRAM = 16
};

/* Start it zeroed. */
typedef struct evi_plan_cache {
    struct evi_program_plan *plans[EVI_PLANS_PER_PROGRAM]; /* the last used first */
} evi_plan_cache;

/* What a plan depends on, besides the tape. */
typedef struct evi_run_signature {
    EVI_SMALL_VECTOR(uint64_t, 256) words;
    int count;
    const evcl_array *arguments[EVI_MOST_KEPT_ARRAYS];
    evcl_array
        *outputs[EVI_MOST_KEPT_ARRAYS]; /* the same where the run may write to the variable, else NULL */
} evi_run_signature;

/* False for a run whose plan cannot be kept. Free its words whatever this returns. */
bool evi_run_sign(evi_run_signature *signature, const evi_call *call, const evcl_names *names,
                  const evcl_eval_params *params);

/* True if the call now has its plan, or has failed. */
bool evi_plan_cache_load(evi_plan_cache *cache, evi_call *call, const evi_run_signature *signature);

/* For a call that was planned with this tape, which it may take over. Without memory it keeps nothing. */
void evi_plan_cache_keep(evi_plan_cache *cache, const evi_call *call, const evi_run_signature *signature,
                         evi_tape *tape);

void evi_plan_cache_release(evi_plan_cache *cache, evi_context *context);

#endif
