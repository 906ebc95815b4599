#include "launch/formula.h"

#include "base/scalar.h"

#include <stdlib.h>

/* A weak array needs a check on the device, and host memory can change behind another buffer. */
static bool is_plain(const evi_call *call, const evi_operand *operand)
{
    if (evi_is_scalar(&operand->view))
        return true;
    if (operand->buffer < 0 || (operand->view.flags & EVCL_ARRAY_WEAK))
        return false;
    const evi_block *block = call->buffers.items[operand->buffer].block;
    return !block || !block->host;
}

evi_formula *evi_formula_begin(evi_call *call, const evcl_shape *shape, const evi_operand *inputs,
                               const evcl_dtype *dtypes, int count, const evi_operand *output)
{
    if (!call->step || call->nested || call->commands.count || !is_plain(call, output))
        return NULL;
    for (int i = 0; i < count; i++)
        if (!is_plain(call, &inputs[i]))
            return NULL;
    evi_formula *formula = call->step->formula = calloc(1, sizeof *formula);
    if (!formula) {
        evi_error_set_host_memory(&call->error);
        return NULL;
    }
    formula->shape = *shape;
    formula->output = *output;
    for (; formula->input_count < count; formula->input_count++) {
        formula->inputs[formula->input_count] = inputs[formula->input_count];
        formula->dtypes[formula->input_count] = dtypes[formula->input_count];
    }
    return formula;
}
