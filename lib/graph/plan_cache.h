/* The plans of a context's recent runs of programs, and of its recent calls of builtins. A call whose arrays
 * have the layouts and the overlap of an earlier one, and whose numbers the tape accepts, takes that one's
 * commands. Only a call that succeeded is kept, so the checks that depend on those need no repeating.
 * Everything here needs the context's lock. */
#ifndef EVI_PLAN_CACHE_H
#define EVI_PLAN_CACHE_H

#include "graph/tape.h"
#include "runtime/submit/kept_plan.h"

/* What a plan depends on, besides the tape. */
typedef struct evi_plan_key {
    const void *owner; /* the program or the operation */
    bool tapes;        /* so the values of its numbers are no part of the key */
    EVI_SMALL_VECTOR(uint64_t, 256) words;
    uint64_t hash;
    int count;
    const evcl_array *arguments[EVI_MOST_KEPT_ARRAYS];
    evcl_array
        *outputs[EVI_MOST_KEPT_ARRAYS]; /* the same where the call may write to the variable, else NULL */
} evi_plan_key;

/* These are false for a call whose plan cannot be kept. Free the key's words whatever they return. */
bool evi_plan_key_begin(evi_plan_key *key, const evi_call *call, const void *owner, bool tapes);
bool evi_plan_key_add_bytes(evi_plan_key *key, const void *data, size_t bytes);
bool evi_plan_key_add_array(evi_plan_key *key, const evcl_array *array, evcl_array *output);

/* True if the call now has its plan, or has failed. */
bool evi_plan_cache_load(evi_call *call, evi_plan_key *key);

/* For a call that was planned after a miss, and with this tape, which it may take over. */
void evi_plan_cache_keep(const evi_call *call, const evi_plan_key *key, evi_tape *tape);

void evi_plan_cache_forget(evi_context *context, const void *owner);

/* Drops the plans that own the block. */
void evi_plan_cache_let_go(evi_context *context, const evi_block *block);

#endif
