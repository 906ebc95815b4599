#include "ops/sorting/rows.h"

bool evi_check_vector(evi_call *call, const char *argument, const evcl_array *x)
{
    return x->ndim == 1 || evi_fail(&call->error, EVCL_ERROR_SHAPE, "%s has shape %s, but must be a vector",
                                    argument, EVI_ARRAY_SHAPE_TEXT(x));
}

bool evi_sort_axis(evi_call *call, const char *argument, const evcl_array *x, const evcl_axes *list,
                   int *axis)
{
    if (x->ndim == 0)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "%s has no axis to sort along", argument);
    return evi_choose_axis(call, list, -1, x->ndim, axis);
}

bool evi_output_rows(evi_call *call, const char *argument, evcl_array *out, evcl_dtype dtype,
                     const evcl_shape *shape, int axis, evi_operand *rows)
{
    if (!evi_call_output_to(call, argument, out, dtype, shape, rows))
        return false;
    *rows = evi_move_axis_last(rows, axis);
    return true;
}
