#include "ops/shaping/shifted.h"

#include "base/scalar.h"

#include <evcl/view.h>
#include <string.h>

enum {
    SHORTEST_ROW = 32,
    MOST_PARTS = 4,       /* of a join: each element loads from all of them */
    SMALL_ARRAY = 1 << 12 /* for which launches cost more than elements */
};

bool evi_suits_shifted_loads(const evi_call *call, const evcl_array *x)
{
    int last = x->ndim - 1;
    if (!evi_may_fuse(call) || evi_is_scalar(x) || last < 0 || evi_array_size(x) == 0)
        return false;
    for (int axis = 0; axis <= last; axis++)
        if (x->strides[axis] <= 0)
            return false;
    return evi_array_size(x) <= SMALL_ARRAY || (x->strides[last] == 1 && x->shape[last] >= SHORTEST_ROW);
}

/* One axis of x, in elements of memory. */
typedef struct line {
    evi_graph *graph;
    evcl_dtype dtype;
    int64_t stride, span;
    bool reaches_before, reaches_after;
} line;

static const evi_term *with(const line *l, evi_op op, const evi_term *x, int64_t number)
{
    return evi_term_of(l->graph, op, x, evi_term_integer(l->graph, number, l->dtype));
}

static const evi_term *choose(evi_graph *graph, const evi_term *condition, const evi_term *x,
                              const evi_term *y)
{
    return evi_term_map(graph, EVI_OP_WHERE, (const evi_term *[]){condition, x, y});
}

static const evi_term *mirrored(const line *l, evi_op nearer, const evi_term *place, int64_t twice_mirror)
{
    const evi_term *image =
        evi_term_of(l->graph, EVI_OP_SUBTRACT, evi_term_integer(l->graph, twice_mirror, l->dtype), place);
    return evi_term_of(l->graph, nearer, place, image);
}

static const evi_term *brought_inside(const line *l, const evi_term *place, evcl_pad_mode mode)
{
    const int64_t last = l->span - l->stride, gap = mode == EVCL_PAD_REFLECT ? 0 : l->stride;
    const bool clamps = mode == EVCL_PAD_CONSTANT || mode == EVCL_PAD_EDGE;
    if (l->reaches_before)
        place = clamps                  ? with(l, EVI_OP_MAXIMUM, place, 0)
                : mode == EVCL_PAD_WRAP ? choose(l->graph, with(l, EVI_OP_LESS, place, 0),
                                                 with(l, EVI_OP_ADD, place, l->span), place)
                                        : mirrored(l, EVI_OP_MAXIMUM, place, -gap);
    if (l->reaches_after)
        place = clamps                  ? with(l, EVI_OP_MINIMUM, place, last)
                : mode == EVCL_PAD_WRAP ? choose(l->graph, with(l, EVI_OP_LESS, place, l->span), place,
                                                 with(l, EVI_OP_SUBTRACT, place, l->span))
                                        : mirrored(l, EVI_OP_MINIMUM, place, 2 * last + gap);
    return place;
}

bool evi_give_shifted(evi_call *call, const evi_operand *x, const evcl_shape *shape, const int64_t *shifts,
                      evcl_pad_mode mode, const evi_operand *outside)
{
    evi_graph *graph = call->graph;
    const evcl_dtype dtype = evi_dtype_of_offsets(&x->view);
    const evi_term *offsets = NULL, *inside = NULL;
    evi_walk unshifted = {0};
    bool has_unshifted = false;
    evi_operand output;
    if (!evi_call_output(call, x->view.dtype, shape, &output))
        return false;
    for (int axis = 0; axis < shape->ndim; axis++) {
        const int64_t stride = x->view.strides[axis], length = x->view.shape[axis];
        const line l = {graph,
                        dtype,
                        stride,
                        stride * length,
                        shifts[axis] > 0,
                        shape->dims[axis] - shifts[axis] > length};
        if (!l.reaches_before && !l.reaches_after) {
            unshifted.strides[axis] = stride;
            has_unshifted = true;
            continue;
        }
        evi_walk along = {.offset = -shifts[axis] * stride};
        along.strides[axis] = stride;
        const evi_term *place = evi_term_positions(graph, shape, &along, dtype),
                       *moved = brought_inside(&l, place, mode);
        offsets = offsets ? evi_term_of(graph, EVI_OP_ADD, offsets, moved) : moved;
        if (mode == EVCL_PAD_CONSTANT) {
            const evi_term *unmoved = evi_term_of(graph, EVI_OP_EQUAL, moved, place);
            inside = inside ? evi_term_of(graph, EVI_OP_LOGICAL_AND, inside, unmoved) : unmoved;
        }
    }
    if (!offsets)
        return evi_graph_store(graph, &output, evi_term_load(graph, x));
    if (has_unshifted)
        offsets =
            evi_term_of(graph, EVI_OP_ADD, offsets, evi_term_positions(graph, shape, &unshifted, dtype));
    const evi_term *element = evi_term_gather(graph, x, offsets);
    if (inside)
        element = choose(graph, inside, element, evi_graph_read(graph, outside, x->view.dtype));
    return evi_graph_store(graph, &output, element);
}

/* Its element at each place of the whole, where it begins at `start`. Beyond its ends that is the nearest. */
static const evi_term *load_part(evi_graph *graph, const evi_operand *part, const evcl_shape *shape, int axis,
                                 int64_t start)
{
    const int64_t stride = part->view.strides[axis], length = part->view.shape[axis];
    if (length == 1)
        return evi_term_load(graph, part);
    const bool fits = (double)stride * (double)shape->dims[axis] < INT32_MAX / 4.0;
    const line l = {graph,     fits ? evi_dtype_of_offsets(&part->view) : EVCL_INT64,
                    stride,    stride * length,
                    start > 0, start + length < shape->dims[axis]};
    evi_walk along = {.offset = -start * stride}, others = {0};
    along.strides[axis] = stride;
    memcpy(others.strides, part->view.strides, sizeof part->view.strides);
    others.strides[axis] = 0;
    const evi_term *offsets =
        brought_inside(&l, evi_term_positions(graph, shape, &along, l.dtype), EVCL_PAD_EDGE);
    if (shape->ndim > 1)
        offsets = evi_term_of(graph, EVI_OP_ADD, offsets, evi_term_positions(graph, shape, &others, l.dtype));
    return evi_term_gather(graph, part, offsets);
}

/* Parts that the same program computes are best written straight into the whole. */
static bool suits_joined_loads(const evi_call *call, const evi_operand *whole, const evi_operand *parts,
                               size_t count, int axis)
{
    int64_t given = 0;
    for (const evi_operand *part = parts; part < parts + count; part++) {
        if (part->view.shape[axis] != 1 && !evi_suits_shifted_loads(call, &part->view))
            return false;
        given += evi_graph_buffer(call->graph, part->buffer) ? 0 : evi_array_size(&part->view);
    }
    return 2 * given >= evi_array_size(&whole->view);
}

static bool are_alike(const evi_operand *parts, size_t count, int axis)
{
    for (size_t i = 1; i < count; i++)
        if (parts[i].view.shape[axis] != parts->view.shape[axis])
            return false;
    return parts->view.shape[axis] > 1 && parts->view.ndim < EVCL_MAX_DIMS;
}

/* Parts of one length are a stack, along an axis before that. Plain loads reach those, and so does inlining.
 */
/* NOLINTNEXTLINE(misc-no-recursion): once */
static bool offer_stacked(evi_call *call, evi_operand whole, const evi_operand *parts, size_t count, int axis)
{
    evi_operand layers[MOST_PARTS];
    for (size_t i = 0; i < count; i++)
        layers[i] = (evi_operand){evcl_expand_dims(parts[i].view, axis), parts[i].buffer};
    evcl_shape shape = evi_array_shape(&layers->view);
    shape.dims[axis] = (int64_t)count;
    whole.view = evcl_reshape(whole.view, shape);
    return evi_offer_joined(call, &whole, layers, count, axis);
}

/* NOLINTNEXTLINE(misc-no-recursion): once */
bool evi_offer_joined(evi_call *call, const evi_operand *whole, const evi_operand *parts, size_t count,
                      int axis)
{
    if (count < 2 || count > MOST_PARTS || !evi_array_size(&whole->view))
        return evi_call_ok(call);
    if (axis > 0 && are_alike(parts, count, axis) && evi_suits_shifted_loads(call, &parts->view))
        return offer_stacked(call, *whole, parts, count, axis);
    if (!suits_joined_loads(call, whole, parts, count, axis))
        return evi_call_ok(call);
    const evcl_shape shape = evi_array_shape(&whole->view);
    const line l = {.graph = call->graph, .dtype = shape.dims[axis] < INT32_MAX ? EVCL_INT32 : EVCL_INT64};
    evi_walk along = {0};
    along.strides[axis] = 1;
    const evi_term *index = evi_term_positions(l.graph, &shape, &along, l.dtype), *joined = NULL;
    int64_t start = 0;
    for (const evi_operand *part = parts; part < parts + count; start += part++->view.shape[axis]) {
        const evi_term *element =
            evi_term_cast(l.graph, load_part(l.graph, part, &shape, axis, start), whole->view.dtype);
        joined =
            part > parts ? choose(l.graph, with(&l, EVI_OP_LESS, index, start), joined, element) : element;
    }
    return evi_graph_offer(l.graph, whole, joined);
}
