/* What a recorded call computes, in a form that can be fused with its neighbours when the recording ends. */
#ifndef EVI_FORMULA_H
#define EVI_FORMULA_H

#include "launch/reducer.h"

/* Each input is converted to its entry in `dtypes`. Then come either the builtins, or the reduction. */
typedef struct evi_formula {
    evcl_shape shape; /* which the inputs broadcast to */
    int input_count;
    evi_operand inputs[3];
    evcl_dtype dtypes[3];

    /* A builtin takes the value so far, which begins as the first input, and as many more as it needs. */
    int op_count;
    evi_op ops[2];

    bool reduces, keepdims;
    evi_reducer reducer;
    evi_axis_set axes;

    evi_operand output; /* the result is converted to its dtype */
} evi_formula;

/* For an operation that a formula describes whole, and that is being recorded: a new formula for the caller
 * to complete. Otherwise NULL, and the call will be replayed as it was planned. */
evi_formula *evi_formula_begin(evi_call *call, const evcl_shape *shape, const evi_operand *inputs,
                               const evcl_dtype *dtypes, int count, const evi_operand *output);

#endif
