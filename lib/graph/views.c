/* Views of what was stored. A slice of `x + y` is the sum of the slices, so most views need no memory. */
#include "graph/passes.h"

#include "base/scalar.h"

/* Keeps the axes that are longer than 1, and those after the first of them if `only_leading`. */
static evcl_array without_unit_axes(const evcl_array *view, bool only_leading)
{
    evcl_array kept = *view;
    kept.ndim = 0;
    for (int axis = 0; axis < view->ndim; axis++)
        if (view->shape[axis] != 1 || (only_leading && kept.ndim)) {
            kept.shape[kept.ndim] = view->shape[axis];
            kept.strides[kept.ndim++] = view->strides[axis];
        }
    return kept;
}

evi_operand evi_in_normal_form(const evi_operand *operand)
{
    evcl_array view = operand->view;
    if (evi_is_scalar(&view))
        view.ndim = 0;
    if (evi_array_size(&view) == 0)
        return *operand;
    for (int axis = 0; axis < view.ndim; axis++)
        view.shape[axis] = view.strides[axis] ? view.shape[axis] : 1;
    return (evi_operand){without_unit_axes(&view, true), operand->buffer};
}

bool evi_same_sequence(const evi_operand *a, const evi_operand *b)
{
    const evcl_array ours = without_unit_axes(&a->view, false), theirs = without_unit_axes(&b->view, false);
    return a->buffer == b->buffer && !evi_is_gathered(a) && !evi_is_gathered(b) &&
           evi_same_elements(&ours, &theirs);
}

bool evi_move_in_step(const evi_operand *a, const evi_operand *b)
{
    const evi_operand ours = evi_in_normal_form(a), theirs = evi_in_normal_form(b);
    return a->buffer == b->buffer && !evi_is_gathered(a) && !evi_is_gathered(b) &&
           evi_same_elements(&ours.view, &theirs.view);
}

evi_operand evi_as_result(const evi_operand *target, const evi_statement *reduction)
{
    evi_operand result = *target;
    result.view.ndim = reduction->shape.ndim;
    for (int axis = 0, own = 0; axis < result.view.ndim; axis++) {
        result.view.shape[axis] = evi_has_axis(reduction->axes, axis) ? 1 : reduction->shape.dims[axis];
        while (result.view.shape[axis] > 1 && target->view.shape[own] == 1)
            own++;
        result.view.strides[axis] = result.view.shape[axis] > 1 ? target->view.strides[own++] : 0;
    }
    return result;
}

/* A view as a move over the axes of what it views. */
typedef struct index_map {
    const evcl_shape *from;
    evcl_shape shape;
    int64_t start[EVCL_MAX_DIMS];
    int64_t steps[EVCL_MAX_DIMS][EVCL_MAX_DIMS]; /* for each axis of the view */
} index_map;

static void unravel(const evcl_shape *shape, int64_t position, int64_t *index)
{
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        index[axis] = position % shape->dims[axis];
        position /= shape->dims[axis];
    }
}

/* False if some axis of the view runs on from one row into the next, as after most reshapes. */
static bool find_map(index_map *map, const evcl_shape *from, const evcl_array *layout)
{
    *map = (index_map){.from = from, .shape = evi_array_shape(layout)};
    unravel(from, layout->offset, map->start);
    for (int axis = 0; axis < layout->ndim; axis++)
        unravel(from, layout->offset + (layout->shape[axis] > 1 ? layout->strides[axis] : 0),
                map->steps[axis]);
    for (int k = 0; k < from->ndim; k++) {
        evi_wide_integer lowest = map->start[k], highest = lowest;
        for (int axis = 0; axis < layout->ndim; axis++) {
            int64_t step = map->steps[axis][k] -= map->start[k];
            *(step < 0 ? &lowest : &highest) += (evi_wide_integer)step * (layout->shape[axis] - 1);
        }
        if (lowest < 0 || highest >= from->dims[k])
            return false;
    }
    return true;
}

static evi_operand move_source(const index_map *map, const evi_operand *source)
{
    int64_t strides[EVCL_MAX_DIMS];
    evi_broadcast_strides(&source->view, map->from->ndim, strides);
    evi_operand moved = *source;
    moved.view.ndim = map->shape.ndim;
    for (int k = 0; k < map->from->ndim; k++)
        moved.view.offset += map->start[k] * strides[k];
    for (int axis = 0; axis < map->shape.ndim; axis++) {
        moved.view.shape[axis] = map->shape.dims[axis];
        moved.view.strides[axis] = 0;
        for (int k = 0; k < map->from->ndim; k++)
            moved.view.strides[axis] += map->steps[axis][k] * strides[k];
    }
    return moved;
}

/* `view` as a layout over the elements of `whole` in C order, if it lies within them. The real or the
 * imaginary parts of complex numbers are a view too, which counts in parts. */
static bool find_layout(const evi_operand *view, const evi_operand *whole, evcl_array *layout)
{
    evcl_dtype dtype = whole->view.dtype;
    evi_range outer, inner;
    *layout = view->view;
    if (view->buffer != whole->buffer || !evi_array_is_dense(&whole->view) ||
        !evi_array_extent(&whole->view, &outer) || !evi_array_extent(layout, &inner) ||
        !evi_range_covers(outer, inner) || (layout->dtype != dtype && layout->dtype != evi_dtype_real(dtype)))
        return false;
    int64_t parts = layout->dtype == dtype ? 1 : 2;
    layout->offset = layout->offset / parts - whole->view.offset;
    for (int axis = 0; axis < layout->ndim; axis++) {
        if (layout->shape[axis] > 1 && layout->strides[axis] % parts)
            return false;
        layout->strides[axis] /= parts;
    }
    return true;
}

bool evi_same_part_of(const evi_operand *view, const evi_operand *whole, const evi_operand *other,
                      evi_operand *part)
{
    const evcl_shape shape = evi_array_shape(&whole->view);
    evcl_array layout;
    index_map map;
    if (evi_is_gathered(view) || view->view.dtype != whole->view.dtype || !evi_array_size(&view->view) ||
        !find_layout(view, whole, &layout))
        return false;
    if (evi_array_has_shape(&other->view, &shape) && evi_array_is_dense(&other->view)) {
        *part = (evi_operand){layout, other->buffer};
        part->view.offset += other->view.offset;
        return true;
    }
    if (!find_map(&map, &shape, &layout))
        return false;
    *part = move_source(&map, other);
    part->view.flags = view->view.flags;
    return true;
}

const evi_term *evi_term_through(evi_graph *graph, const evi_operand *view, const evi_statement *statement)
{
    const evi_write *write = statement->writes;
    const evi_operand normal = evi_in_normal_form(&write->target);
    if (evi_is_gathered(view))
        return NULL;
    if (view->buffer == normal.buffer && evi_same_elements(&view->view, &normal.view))
        return write->term;

    evi_operand elements = {.buffer = view->buffer};
    if (!find_layout(view, &write->target, &elements.view))
        return NULL;
    elements.view.dtype = write->target.view.dtype;
    elements.view.offset += write->target.view.offset;
    const evi_term *images[EVI_MAX_STREAMS] = {0};
    for (int i = 0; i < statement->read_count; i++) {
        evi_operand part;
        if (evi_is_gathered(statement->reads[i]))
            continue;
        if (!evi_same_part_of(&elements, &write->target, statement->reads[i], &part))
            return NULL;
        part.view.dtype = statement->reads[i]->view.dtype;
        images[i] = evi_term_load(graph, &part);
    }
    const evi_term *term = evi_term_substitute(graph, write->term, statement, images);
    return view->view.dtype == elements.view.dtype
               ? term
               : evi_term_map(graph, view->view.offset % 2 ? EVI_OP_IMAG : EVI_OP_REAL, &term);
}
