/* Views of terms. A slice of `x + y` is the sum of the slices, so most views need no memory. */
#include "graph/fusion.h"

#include "base/scalar.h"

enum {
    /* A larger term is not computed again for each of its views. */
    MOST_COPIED_NODES = 160
};

/* A view as a move over the axes of the viewed term. */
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

/* False if some axis of the view runs on from one row of the term into the next, as after most reshapes. */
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

static bool move_load(evi_terms *terms, const index_map *map, evi_term *load)
{
    const evi_operand moved = move_source(map, load->source);
    return evi_term_settle(terms, load, &moved);
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth of a term is bounded */
static evi_term *copy_through(evi_terms *terms, const index_map *map, evi_term *term)
{
    if (!evi_term_visit(terms, term))
        return term->notes.image;
    evi_term *image = evi_terms_allocate(terms, sizeof *image);
    term->notes.image = image;
    if (!image)
        return NULL;
    *image = *term;
    image->shape = map->shape;
    image->hoisted = false;
    for (int i = 0; i < term->arity; i++)
        if (!(image->arguments[i] = copy_through(terms, map, term->arguments[i])))
            return NULL;
    return term->kind != EVI_TERM_LOAD || move_load(terms, map, image) ? image : NULL;
}

/* The real or the imaginary parts of a complex term are a view too, which counts in parts. */
static bool undo_parts(evcl_array *layout, evcl_dtype whole)
{
    if (!evi_dtype_is_complex(whole) || layout->dtype != evi_dtype_real(whole))
        return layout->dtype == whole;
    layout->offset /= 2;
    for (int axis = 0; axis < layout->ndim; axis++) {
        if (layout->shape[axis] > 1 && layout->strides[axis] % 2)
            return false;
        layout->strides[axis] /= 2;
    }
    return true;
}

/* `x` itself if the view is better taken from memory. */
static evi_term *push_down(evi_terms *terms, evi_term *x, const evcl_array *layout)
{
    index_map map;
    evcl_array elements = *layout;
    if (!undo_parts(&elements, x->dtype) || !find_map(&map, &x->shape, &elements))
        return x;
    evi_term *viewed = x;
    if (layout->dtype == x->dtype || !evi_array_has_shape(layout, &x->shape) ||
        !evi_array_is_dense(&elements)) {
        evi_cost cost = evi_terms_measure(terms, &x, 1);
        bool repeats = x->costly && evi_shape_count(&map.shape) > evi_shape_count(&x->shape);
        if ((cost.fields || cost.nodes > MOST_COPIED_NODES || repeats ||
             !evi_cost_fits(terms, cost, 1, &map.shape)) &&
            !evi_evaluate(terms, x))
            return NULL;
        terms->last_stamp++;
        viewed = copy_through(terms, &map, x);
    }
    return layout->dtype == x->dtype
               ? viewed
               : evi_term_map(terms, layout->offset % 2 ? EVI_OP_IMAG : EVI_OP_REAL, &viewed, &map.shape);
}

evi_term *evi_term_view(evi_terms *terms, evi_term *x, const evcl_array *layout)
{
    if (layout->dtype == x->dtype && evi_array_has_shape(layout, &x->shape) && evi_array_is_dense(layout))
        return x;
    evi_operand viewed = {*layout, EVI_NO_BUFFER};
    if (evi_array_size(layout) == 0)
        return evi_term_load(terms, &viewed);
    evi_term *pushed = push_down(terms, x, layout);
    if (pushed != x)
        return pushed;
    evi_operand memory;
    if (!evi_evaluate_densely(terms, x, &memory))
        return NULL;
    viewed.buffer = memory.buffer;
    return evi_term_load(terms, &viewed);
}
