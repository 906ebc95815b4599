#include "launch/copy.h"

#include "base/scalar.h"
#include "ir/promote.h"
#include "launch/task.h"

/* Without a conversion only the size matters. That keeps every bit of a NaN, and saves kernels. */
static evcl_dtype raw_dtype(evcl_dtype dtype)
{
    return dtype == EVCL_COMPLEX128 ? dtype : evi_dtype_of(EVI_KIND_UNSIGNED, evi_dtype_size(dtype));
}

bool evi_copy(evi_call *call, const evi_operand *to, const evi_operand *from) /* NOLINT(misc-no-recursion) */
{
    evi_operand target = *to, source = *from;
    if (evi_is_scalar(&from->view) && !evi_is_variable(&from->view)) {
        uint64_t element[2];
        evi_scalar_store(&from->view, to->view.dtype, element);
        target.view.dtype = raw_dtype(to->view.dtype);
        source.view = evcl_scalar(target.view.dtype, element);
    } else if (!evi_is_scalar(&from->view) && from->view.dtype == to->view.dtype) {
        target.view.dtype = source.view.dtype = raw_dtype(to->view.dtype);
    }
    evi_task task;
    const evcl_shape shape = evi_array_shape(&to->view);
    evi_task_begin(&task, call, &shape, 0);
    evi_task_write(&task, &target, evi_task_read(&task, &source, target.view.dtype));
    return evi_task_launch(&task);
}

bool evi_copy_as(evi_call *call, const evi_operand *to, const evi_operand *from, evcl_dtype dtype)
{
    if (to->view.dtype == dtype || from->view.dtype == dtype)
        return evi_copy(call, to, from);
    evi_task task;
    const evcl_shape shape = evi_array_shape(&to->view);
    evi_task_begin(&task, call, &shape, 0);
    evi_task_write(&task, to, evi_task_read(&task, from, dtype));
    return evi_task_launch(&task);
}

bool evi_output_for(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, const char *argument,
                    const evcl_array *source, evi_operand *output)
{
    return evi_call_output(call, dtype, shape, output) &&
           evi_check_scalar_fits(source, dtype, &call->error) &&
           (evi_broadcasts_to(source, shape) ||
            evi_fail(&call->error, EVCL_ERROR_SHAPE, "%s, of shape %s, does not broadcast to shape %s",
                     argument, EVI_ARRAY_SHAPE_TEXT(source), EVI_SHAPE_TEXT(shape)));
}

evcl_dtype evi_creation_dtype(evi_call *call, evcl_dtype dtype, const evcl_array *model)
{
    if (dtype)
        return dtype;
    const evcl_array *out = evi_call_existing_output(call);
    evcl_dtype default_float = call->context->default_float;
    return out     ? out->dtype
           : model ? evi_promote(EVI_PROMOTE_COMMON, &model, 1, default_float)
                   : default_float;
}
