/* Work over pairs of points, as in N-body or a search for the nearest centre, first reduces over their
 * coordinates. Once that is a map, it fuses into the reduction over the pairs, and nothing is stored for each
 * pair. */
#include "graph/passes.h"

#include <stdlib.h>

enum {
    LONGEST_WRITTEN_OUT = 7,
    LEAST_REUSE = 8,         /* of each element that is read */
    LONGEST_INNER = 1 << 14, /* which keeps both levels of its sum short */
    LEAST_INNER_REUSE = 16,  /* which pays for copies of the inputs */
    LEAST_INNER_PAIRS = 1 << 15,
    LINE_ELEMENTS = 16 /* that fill a cache line */
};

/* What combines the terms of a reduction, or EVI_OP_LOAD if no builtin does. */
static evi_op combiner_of(const evi_reducer *reducer)
{
    if (evi_dtype_is_complex(reducer->element))
        return EVI_OP_LOAD;
    switch (reducer->kind) {
    case EVI_REDUCE_SUM:
    case EVI_REDUCE_MEAN:
    case EVI_REDUCE_DOT:
    case EVI_REDUCE_VECDOT:
        return reducer->element == EVCL_BOOL ? EVI_OP_LOAD : EVI_OP_ADD;
    case EVI_REDUCE_COUNT_NONZERO:
        return EVI_OP_ADD;
    case EVI_REDUCE_MIN:
    case EVI_REDUCE_ALL:
        return EVI_OP_MINIMUM;
    case EVI_REDUCE_MAX:
    case EVI_REDUCE_ANY:
        return EVI_OP_MAXIMUM;
    case EVI_REDUCE_NORM:
        return reducer->parameter == 2 ? EVI_OP_HYPOT : reducer->parameter == 1 ? EVI_OP_ADD : EVI_OP_LOAD;
    default:
        return EVI_OP_LOAD;
    }
}

static const evi_term *element_of(evi_graph *graph, const evi_term *reduction)
{
    const evi_reducer *reducer = reduction->reducer;
    const evcl_dtype dtype = reducer->kind == EVI_REDUCE_COUNT_NONZERO ? EVCL_INT32
                             : reducer->element == EVCL_BOOL           ? EVCL_UINT8
                                                                       : evi_dtype_widened(reducer->element);
    const evi_term *element = evi_term_cast(graph, reduction->arguments[0], dtype);
    if (reducer->kind == EVI_REDUCE_NORM && reducer->parameter == 1)
        return evi_term_of(graph, EVI_OP_ABS, element, NULL);
    return reduction->arity > 1 ? evi_term_of(graph, EVI_OP_MULTIPLY, element,
                                              evi_term_cast(graph, reduction->arguments[1], dtype))
                                : element;
}

static const evi_term *written_out(evi_graph *graph, evi_op op, const evi_term *element,
                                   const evi_statement *statement, int axis)
{
    /* So that -0 sums to 0, and the norm of one coordinate has no sign. */
    const bool from_zero = op == EVI_OP_ADD || (op == EVI_OP_HYPOT && statement->shape.dims[axis] == 1);
    const evi_term *total = from_zero ? evi_term_integer(graph, 0, element->dtype) : NULL;
    for (int64_t k = 0; k < statement->shape.dims[axis]; k++) {
        const evi_term *next = evi_term_slice(graph, element, statement, axis, k);
        total = total ? evi_term_of(graph, op, total, next) : next;
    }
    return total;
}

static bool has_coordinates_together(const evcl_array *view, int own)
{
    bool has_points = false;
    for (int axis = 0; axis < view->ndim; axis++)
        if (axis != own && view->shape[axis] > 1) {
            if (llabs(view->strides[axis]) < llabs(view->strides[own]))
                return false;
            has_points = true;
        }
    return has_points;
}

/* Lanes run across points, so they load from a copy that has a row for each coordinate. An odd number of
 * cache lines in those rows keeps them from evicting one another. */
static bool transpose(evi_graph *graph, evi_operand *points, int own)
{
    const evi_term *elements = evi_term_load(graph, points);
    evcl_shape shape = evi_array_shape(&points->view);
    const int64_t coordinates = shape.dims[own];
    shape.dims[own] = 1;
    const int64_t pitch = ((evi_shape_count(&shape) + LINE_ELEMENTS - 1) / LINE_ELEMENTS | 1) * LINE_ELEMENTS;
    points->view = evi_dense_layout(points->view.dtype, &shape);
    points->view.shape[own] = coordinates;
    points->view.strides[own] = pitch;
    points->buffer = evi_call_add_virtual(graph->call, (uint64_t)(coordinates * pitch) *
                                                           evi_dtype_size(points->view.dtype));
    return points->buffer >= 0 && evi_graph_store(graph, points, elements);
}

static const evi_term *line_of(evi_graph *graph, const evi_statement *statement, evi_operand read, int axis)
{
    const int own = axis - (statement->shape.ndim - read.view.ndim);
    if (own < 0 || read.view.shape[own] == 1 ||
        (has_coordinates_together(&read.view, own) && !transpose(graph, &read, own)))
        return NULL;
    evi_operand start = evi_slice_of(&read, statement, axis, 0);
    start.buffer = EVI_POSITION_BUFFER;
    start.view.dtype = EVCL_INT64;
    start.view.offset = 0;
    return evi_term_line(graph, &read, evi_term_load(graph, &start), read.view.strides[own]);
}

static const evi_term *nested(evi_graph *graph, evi_op op, const evi_term *element,
                              const evi_statement *statement, int axis)
{
    const evi_term *images[EVI_MAX_STREAMS];
    for (int i = 0; i < statement->read_count; i++)
        images[i] = line_of(graph, statement, *statement->reads[i], axis);
    return evi_term_inner(graph, op, evi_term_substitute(graph, element, statement, images),
                          statement->shape.dims[axis]);
}

static bool suits_inner_loop(const evi_statement *statement, int axis)
{
    const int64_t length = statement->shape.dims[axis];
    for (int i = 0; i < statement->read_count; i++)
        if (!evi_is_plain(statement->reads[i]))
            return false;
    return length > 1 && length <= LONGEST_INNER &&
           evi_shape_count(&statement->shape) / length >= LEAST_INNER_PAIRS &&
           evi_is_over_pairs(statement, LEAST_INNER_REUSE);
}

/* Without the statement's reduced axis, on which it has length 1. */
static evi_operand squeezed(evi_operand operand, const evi_statement *statement)
{
    const int own = __builtin_ctz(statement->axes) - (statement->shape.ndim - operand.view.ndim);
    if (own < 0 || evi_is_gathered(&operand))
        return operand;
    operand.view.ndim--;
    for (int axis = own; axis < operand.view.ndim; axis++) {
        operand.view.shape[axis] = operand.view.shape[axis + 1];
        operand.view.strides[axis] = operand.view.strides[axis + 1];
    }
    return operand;
}

static bool make_map(evi_graph *graph, evi_statement *statement, const evi_term *reduction,
                     const evi_term *total, int64_t length)
{
    const evi_term *images[EVI_MAX_STREAMS];
    if (total && reduction->reducer->kind == EVI_REDUCE_MEAN)
        total = evi_term_of(graph, EVI_OP_DIVIDE, total, evi_term_integer(graph, length, total->dtype));
    evi_write write = {.target = squeezed(statement->writes->target, statement),
                       .term = evi_term_cast(graph, evi_term_cast(graph, total, reduction->dtype),
                                             statement->writes->term->dtype)};
    evi_statement map = {.shape = evi_array_shape(&write.target.view), .write_count = 1, .writes = &write};
    if (!write.term || !evi_statement_fits(graph, &map) || !evi_statement_find_reads(graph, &map))
        return false;
    for (int i = 0; i < map.read_count; i++) {
        const evi_operand read = squeezed(*map.reads[i], statement);
        images[i] = evi_term_load(graph, &read);
    }
    if (!evi_statement_substitute(graph, &map, images) || !evi_statement_find_reads(graph, &map))
        return false;
    *statement = map;
    return true;
}

static bool nest(evi_graph *graph, evi_statement *statement)
{
    const evi_term *whole = statement->writes->term, *reduction = evi_stored_reduction(statement);
    const int axis = __builtin_ctz(statement->axes);
    const int64_t length = statement->shape.dims[axis];
    const evi_op op = reduction ? combiner_of(reduction->reducer) : EVI_OP_LOAD;
    if (op == EVI_OP_LOAD || whole->nests || whole->calls)
        return false;
    const evi_term *element = element_of(graph, reduction);
    const bool may_loop = suits_inner_loop(statement, axis);
    if (element && length <= LONGEST_WRITTEN_OUT && !(op == EVI_OP_HYPOT && may_loop) &&
        make_map(graph, statement, reduction, written_out(graph, op, element, statement, axis), length))
        return true;
    return element && may_loop &&
           make_map(graph, statement, reduction, nested(graph, op, element, statement, axis), length);
}

/* Runs one reduced axis on into a later one, if every read has its elements in that order. */
static bool join_axes(evi_graph *graph, evi_statement *statement, int outer, int inner)
{
    const evi_term *images[EVI_MAX_STREAMS] = {0};
    evcl_shape *shape = &statement->shape;
    for (int i = 0; i < statement->read_count; i++) {
        evi_operand read = *statement->reads[i];
        int64_t strides[EVI_MAX_LOOP_AXES];
        if (evi_is_gathered(&read))
            continue;
        evi_broadcast_strides(&read.view, shape->ndim, strides);
        if (strides[outer] != strides[inner] * shape->dims[inner])
            return false;
        if (!strides[inner])
            continue;
        const int missing = shape->ndim - read.view.ndim;
        read.view.shape[inner - missing] *= shape->dims[outer];
        read.view.shape[outer - missing] = 1;
        images[i] = evi_term_load(graph, &read);
    }
    shape->dims[inner] *= shape->dims[outer];
    shape->dims[outer] = 1;
    return evi_statement_substitute(graph, statement, images) && evi_statement_find_reads(graph, statement);
}

/* The coordinates may have several axes, as the pixels of images do. */
static bool nest_along_all(evi_graph *graph, const evi_statement *statement, void *changed)
{
    if (statement->opaque || !statement->axes || !evi_is_over_pairs(statement, LEAST_REUSE))
        return false;
    evi_statement joined = *statement;
    int last = -1;
    for (int axis = 0; axis < joined.shape.ndim; axis++) {
        if (!evi_has_axis(joined.axes, axis) || joined.shape.dims[axis] < 2)
            continue;
        if (last >= 0 && !join_axes(graph, &joined, last, axis))
            return false;
        last = axis;
    }
    joined.axes = UINT32_C(1) << (last < 0 ? __builtin_ctz(joined.axes) : last);
    if (!nest(graph, &joined))
        return false;
    *(bool *)changed = true;
    return evi_graph_add(graph, joined);
}

bool evi_pass_nest(evi_graph *graph, bool *changed)
{
    return evi_graph_rewrite(graph, nest_along_all, changed);
}
