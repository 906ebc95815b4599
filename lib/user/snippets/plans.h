/* What running a kernel and preparing it share. */
#ifndef EVI_PLANS_H
#define EVI_PLANS_H

#include "user/snippets/binding.h"

extern const evi_object_kind evi_elementwise_kind, evi_reduction_kind;

/* The params are the library's own copies. A reduction's output is the call's. */
bool evi_plan_elementwise(evi_call *call, evi_snippet *snippet, const evcl_arguments *arguments,
                          const evcl_elementwise_run_params *params);
bool evi_plan_reduction(evi_call *call, evi_snippet *snippet, const evcl_arguments *arguments,
                        const evcl_reduction_run_params *params);

#endif
