#include "ops/shaping/assembly.h"

#include "launch/copy.h"

bool evi_assembly_begin(evi_assembly *assembly, evi_call *call, evcl_dtype dtype, const evcl_shape *shape,
                        const evi_operand *inputs, size_t count)
{
    if (!evi_call_output(call, dtype, shape, &assembly->output))
        return false;
    bool direct = assembly->output.view.dtype == dtype;
    for (size_t i = 0; direct && i < count; i++)
        direct = !evi_operands_overlap(&inputs[i], &assembly->output);
    assembly->target = assembly->output;
    return direct || evi_call_temporary(call, dtype, shape, &assembly->target);
}

bool evi_assembly_finish(const evi_assembly *assembly, evi_call *call)
{
    if (assembly->target.buffer == assembly->output.buffer)
        return evi_call_ok(call);
    bool copied = evi_copy(call, &assembly->output, &assembly->target);
    evi_call_discard(call, assembly->target.buffer);
    return copied;
}
