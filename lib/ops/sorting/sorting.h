/* The plans of <evcl/sorting.h>: each is all of its function between the call's begin and its end. Those with
 * one output write call->out. */
#ifndef EVI_SORTING_H
#define EVI_SORTING_H

#include "runtime/submit/call.h"

#include <evcl/sorting.h>

bool evi_plan_sort(evi_call *call, const evcl_array *x, const evcl_sort_params *params);
bool evi_plan_argsort(evi_call *call, const evcl_array *x, const evcl_argsort_params *params);
bool evi_plan_sort_by_key(evi_call *call, evcl_array *sorted_keys, evcl_array *sorted_values,
                          const evcl_array *keys, const evcl_array *values,
                          const evcl_sort_by_key_params *params);

bool evi_plan_top_k(evi_call *call, evcl_array *values, evcl_array *indices, const evcl_array *x, int64_t k,
                    const evcl_top_k_params *params);
bool evi_plan_searchsorted(evi_call *call, const evcl_array *sorted, const evcl_array *values,
                           const evcl_searchsorted_params *params);

typedef enum evi_unique_result {
    EVI_UNIQUE_VALUES,
    EVI_UNIQUE_INDICES,
    EVI_UNIQUE_INVERSE,
    EVI_UNIQUE_COUNTS,
    EVI_UNIQUE_RESULTS
} evi_unique_result;

enum {
    EVI_WANTS_INDICES = 1 << EVI_UNIQUE_INDICES,
    EVI_WANTS_INVERSE = 1 << EVI_UNIQUE_INVERSE,
    EVI_WANTS_COUNTS = 1 << EVI_UNIQUE_COUNTS,
    EVI_WANTS_ALL = EVI_WANTS_INDICES | EVI_WANTS_INVERSE | EVI_WANTS_COUNTS
};

typedef struct evi_unique_request {
    bool bounded;
    unsigned wanted; /* EVI_WANTS_ bits, for the results besides the values */
    evcl_array *outputs[EVI_UNIQUE_RESULTS];
    evcl_array *count; /* or NULL */
} evi_unique_request;

bool evi_plan_unique(evi_call *call, const evi_unique_request *request, const evcl_array *x,
                     const evcl_unique_params *params);

typedef struct evi_reduce_by_key_request {
    bool bounded;
    evcl_array *run_keys, *reduced;
    evcl_array *count; /* or NULL */
} evi_reduce_by_key_request;

bool evi_plan_reduce_by_key(evi_call *call, const evi_reduce_by_key_request *request, const evcl_array *keys,
                            const evcl_array *values, const evcl_reduce_by_key_params *params);

/* Sorts as steps on operands of one shape, along their last axis. Outputs may overlap inputs, and have any
 * dtype. */
bool evi_sort(evi_call *call, const evi_operand *out, const evi_operand *x, bool descending);
bool evi_argsort(evi_call *call, const evi_operand *out, const evi_operand *x, bool descending);
bool evi_sort_by_key(evi_call *call, const evi_operand *sorted_keys, const evi_operand *sorted_values,
                     const evi_operand *keys, const evi_operand *values, bool descending);

#endif
