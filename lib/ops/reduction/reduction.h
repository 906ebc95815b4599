/* What all reductions share: their axes and their output. */
#ifndef EVI_REDUCTION_H
#define EVI_REDUCTION_H

#include "launch/reducer.h"

#include <evcl/reduction.h>

typedef struct evi_reduction {
    evi_call *call;
    evi_operand input, output; /* the output has length 1 on the reduced axes, whatever keepdims is */
    evcl_shape shape;
    evi_axis_set axes;
    evi_axis_set unit_axes; /* where the result has the reduced axes: nowhere without keepdims */
    int64_t terms;          /* elements behind each result */
    evi_task task;
} evi_reduction;

/* Checks the one input and its axes. */
bool evi_reduction_plan(evi_reduction *reduction, evi_call *call, const evcl_array *x, const evcl_axes *axes,
                        bool keepdims);

/* The same for an operation that has set call, shape and axes itself. */
void evi_reduction_count_terms(evi_reduction *reduction);

/* The shape with length 1 on the reduced axes. */
evcl_shape evi_reduction_kept_shape(const evi_reduction *reduction);

/* Takes the output for a result of `dtype`. */
bool evi_reduction_output(evi_reduction *reduction, evcl_dtype dtype);

/* Tells a recording that the call is this reduction of these inputs, into the output that it has taken. */
void evi_reduction_describe(const evi_reduction *reduction, const evi_reducer *reducer,
                            const evi_operand *inputs, int count);

/* Begins reduction->task, again if the operation has several. */
evi_body *evi_reduction_begin_task(evi_reduction *reduction);

/* Rounds `value` to the result's dtype, writes it to the output, and launches the task. */
bool evi_reduction_finish(evi_reduction *reduction, evi_ref value, evcl_dtype dtype);

/* evi_params_read(), and a check of the dtype, for the params that most reductions take. */
bool evi_reduce_params_read(evi_call *call, evcl_reduce_params *ours, const evcl_reduce_params *theirs);

#endif
