/* The elements that a long array's text shows. */
#include "ops/transfer/transfer.h"

#include "io/array_text.h"
#include "launch/copy.h"

#include <evcl/view.h>

/* Copies each corner of the array, where the first or the last few of every shortened axis meet. */
static bool gather_corners(evi_call *call, const evi_operand *whole, const evi_operand *shown)
{
    evi_axis_set shortened = 0;
    for (int axis = 0; axis < whole->view.ndim; axis++)
        shortened |= (evi_axis_set)(whole->view.shape[axis] != shown->view.shape[axis]) << axis;
    for (evi_axis_set at_end = shortened;; at_end = (at_end - 1) & shortened) {
        evi_operand from = *whole, to = *shown;
        for (int axis = 0; axis < whole->view.ndim; axis++) {
            if (!evi_has_axis(shortened, axis))
                continue;
            int64_t edge = shown->view.shape[axis] / 2;
            int64_t start = evi_has_axis(at_end, axis) ? -edge : 0, stop = start ? EVCL_NONE : edge;
            from.view = evcl_slice(from.view, axis, start, stop, 1);
            to.view = evcl_slice(to.view, axis, start, stop, 1);
        }
        if (!evi_copy(call, &to, &from) || !at_end)
            return evi_call_ok(call);
    }
}

bool evi_select_shown(evi_call *call, const evcl_array *x, const evcl_format_params *params,
                      evi_operand *shown)
{
    evi_operand whole;
    if (!evi_call_input(call, "x", x, &whole))
        return false;
    const evcl_shape shape = evi_array_shape(x), shown_shape = evi_array_text_shown_shape(&shape, params);
    if (evi_array_has_shape(x, &shown_shape)) {
        *shown = whole;
        return true;
    }
    return evi_call_check_dtype(call, x->dtype) && evi_call_temporary(call, x->dtype, &shown_shape, shown) &&
           gather_corners(call, &whole, shown);
}
