/* No strides can follow a broadcast or a repetition through a reshape that joins its axes. They can once the
 * loop that reads it has those axes again, and an axis of any view can be split. */
#include "graph/passes.h"

/* The length of the inner part, or 0 if the view's axis stays within one of the shape's or fits none. */
static int64_t find_split(const evcl_array *view, int axis, const evcl_shape *shape)
{
    const int64_t length = view->shape[axis],
                  step = view->strides[axis] < 0 ? -view->strides[axis] : view->strides[axis];
    int64_t span = 1;
    for (int k = shape->ndim - 1; step && k > 0; k--) {
        span *= shape->dims[k];
        if (span % step == 0 && span / step > 1 && span / step < length && length % (span / step) == 0)
            return span / step;
    }
    return 0;
}

static evi_operand split_operand(evi_operand operand, const evcl_shape *loop, int axis, int64_t inner)
{
    evcl_array *view = &operand.view;
    const int own = axis - (loop->ndim - view->ndim);
    if (own < 0 || evi_is_gathered(&operand))
        return operand;
    for (int k = view->ndim++; k > own; k--) {
        view->shape[k] = view->shape[k - 1];
        view->strides[k] = view->strides[k - 1];
    }
    if (view->shape[own] > 1) {
        view->shape[own] /= inner;
        view->strides[own] *= inner;
        view->shape[own + 1] = inner;
    }
    return operand;
}

static bool split(evi_graph *graph, evi_statement *statement, int axis, int64_t inner)
{
    const evi_term *images[EVI_MAX_STREAMS];
    evcl_shape *shape = &statement->shape;
    for (int i = 0; i < statement->read_count; i++) {
        const evi_operand read = split_operand(*statement->reads[i], shape, axis, inner);
        images[i] = evi_term_load(graph, &read);
    }
    if (!evi_statement_substitute(graph, statement, images))
        return false;
    statement->writes->target = split_operand(statement->writes->target, shape, axis, inner);
    for (int k = shape->ndim++; k > axis; k--)
        shape->dims[k] = shape->dims[k - 1];
    shape->dims[axis] /= inner;
    shape->dims[axis + 1] = inner;
    const evi_axis_set before = (UINT32_C(2) << axis) - 1;
    statement->axes = (statement->axes & before) | (statement->axes >> axis << (axis + 1));
    return evi_statement_find_reads(graph, statement);
}

bool evi_split_axes(evi_graph *graph, evi_statement *user, const evi_operand *read,
                    const evi_statement *maker)
{
    evi_operand view = *read;
    bool changed = false;
    if (!evi_is_plain(read) || read->view.dtype != maker->writes->term->dtype ||
        !evi_shape_count(&user->shape))
        return false;
    for (int own = view.view.ndim - 1; own >= 0 && user->shape.ndim < EVCL_MAX_DIMS;) {
        const int axis = own + user->shape.ndim - view.view.ndim;
        const int64_t inner = find_split(&view.view, own, &maker->shape);
        if (!inner) {
            own--;
            continue;
        }
        view = split_operand(view, &user->shape, axis, inner);
        if (!split(graph, user, axis, inner))
            return false;
        changed = true;
    }
    return changed && evi_statement_fits(graph, user) && evi_term_through(graph, &view, maker);
}
