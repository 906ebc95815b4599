/* The operations on a list of arrays. */
#include "base/scalar.h"
#include "ir/promote.h"
#include "launch/copy.h"
#include "ops/indexing/operands.h"
#include "ops/operation.h"
#include "ops/shaping/assembly.h"
#include "ops/shaping/shaping.h"
#include "ops/shaping/shifted.h"

#include <evcl/view.h>

#include <stdio.h>

typedef EVI_SMALL_VECTOR(evi_operand, 4) operand_list;

/* Free the list whatever this returns. */
static bool take_list(evi_call *call, const evcl_arguments *arrays, operand_list *list)
{
    evi_small_vector_init(list);
    if (!arrays || !arrays->count || !arrays->values)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "it needs at least one array");
    for (size_t i = 0; i < arrays->count; i++) {
        char name[32];
        snprintf(name, sizeof name, "array %zu", i);
        if (!evi_vector_reserve(list, 1))
            return evi_fail_host_memory(&call->error);
        if (!evi_call_input(call, name, &arrays->values[i], &list->items[list->count++]))
            return false;
    }
    return true;
}

static bool promote_list(evi_call *call, const operand_list *list, evcl_dtype *dtype)
{
    EVI_VECTOR(const evcl_array *) views = {0};
    if (list->count > INT32_MAX || !evi_vector_reserve(&views, list->count))
        return evi_fail_host_memory(&call->error);
    for (size_t i = 0; i < list->count; i++)
        views.items[i] = &list->items[i].view;
    *dtype = evi_promote(EVI_PROMOTE_COMMON, views.items, (int)list->count, call->context->default_float);
    evi_vector_free(&views);
    for (size_t i = 0; i < list->count; i++)
        if (!evi_check_scalar_fits(&list->items[i].view, *dtype, &call->error))
            return false;
    return true;
}

/* Apart from its length on `free_axis`, which may be -1, each array has the shape of the first. */
static bool check_shapes(evi_call *call, const operand_list *list, int free_axis)
{
    const evcl_array *first = &list->items[0].view;
    evcl_shape expected = evi_array_shape(first);
    for (size_t i = 1; i < list->count; i++) {
        const evcl_array *x = &list->items[i].view;
        if (free_axis >= 0)
            expected.dims[free_axis] = x->shape[free_axis];
        if (!evi_array_has_shape(x, &expected))
            return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                            "array %zu, of shape %s, does not go with array 0, of shape %s", i,
                            EVI_ARRAY_SHAPE_TEXT(x), EVI_ARRAY_SHAPE_TEXT(first));
    }
    return true;
}

typedef enum joining {
    ALONG_AXIS,
    ALONG_NEW_AXIS,
    AS_ROWS
} joining;

static int64_t span_of(const evi_operand *x, joining how, int axis)
{
    return how == ALONG_AXIS ? x->view.shape[axis] : how == AS_ROWS ? evi_array_size(&x->view) : 1;
}

enum {
    MOST_LOWERED = 16 /* arrays, each of which gets a statement */
};

/* Then each part can be computed in its place. Numbers, and outputs that are given, take the copies' care. */
static bool lowers(const evi_call *call, const evi_request *request)
{
    const evcl_arguments *arrays = request->list;
    bool plain = evi_may_fuse(call) && arrays && arrays->values && arrays->count <= MOST_LOWERED &&
                 request->out[0] && evi_array_is_zeroed(request->out[0]);
    for (size_t i = 0; plain && i < arrays->count; i++)
        plain = !evi_is_scalar(&arrays->values[i]) && !(arrays->values[i].flags & EVCL_ARRAY_WEAK);
    return plain;
}

/* `shape` is the result's, but for the length of the axis. */
static bool join(evi_call *call, operand_list *list, joining how, evcl_shape shape, int axis, bool lowering)
{
    shape.dims[axis] = 0;
    for (size_t i = 0; i < list->count; i++)
        if (__builtin_add_overflow(shape.dims[axis], span_of(&list->items[i], how, axis), &shape.dims[axis]))
            return evi_fail_too_long(call);
    evcl_dtype dtype;
    evi_assembly result;
    if (!promote_list(call, list, &dtype) ||
        !evi_assembly_begin(&result, call, dtype, &shape, list->items, list->count))
        return false;
    int64_t start = 0;
    for (evi_operand *x = list->items; x < list->items + list->count; x++) {
        evi_operand place = evi_part_of(&result.target, axis, start, span_of(x, how, axis));
        place.view = evcl_reshape(place.view, evi_array_shape(&x->view));
        if (evi_array_size(&x->view) &&
            !(lowering ? evi_graph_store(call->graph, &place, evi_term_load(call->graph, x))
                       : evi_copy(call, &place, x)))
            return false;
        start += span_of(x, how, axis);
        if (how == ALONG_NEW_AXIS)
            x->view = evcl_expand_dims(x->view, axis);
    }
    if (lowering && how != AS_ROWS)
        return evi_offer_joined(call, &result.target, list->items, list->count, axis);
    return evi_assembly_finish(&result, call);
}

static bool concat(evi_call *call, operand_list *list, const evi_request *request, bool lowering)
{
    const evcl_concat_params *params = request->params;
    const evcl_array *first = &list->items[0].view;
    int axis;
    if (params->flatten || request->flattens)
        return params->axes.count
                   ? evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.flatten does not go with an axis")
                   : join(call, list, AS_ROWS, EVCL_SHAPE(0), 0, lowering);
    return evi_choose_axis(call, &params->axes, 0, first->ndim, &axis) && check_shapes(call, list, axis) &&
           join(call, list, ALONG_AXIS, evi_array_shape(first), axis, lowering);
}

static bool stack(evi_call *call, operand_list *list, const evi_request *request, bool lowering)
{
    const evcl_stack_params *params = request->params;
    evcl_shape shape = evi_array_shape(&list->items[0].view);
    int axis;
    if (shape.ndim == EVCL_MAX_DIMS)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "an array has at most %d axes", EVCL_MAX_DIMS);
    if (!evi_choose_axis(call, &params->axes, 0, shape.ndim + 1, &axis) || !check_shapes(call, list, -1))
        return false;
    for (int moved = shape.ndim++; moved > axis; moved--)
        shape.dims[moved] = shape.dims[moved - 1];
    return join(call, list, ALONG_NEW_AXIS, shape, axis, lowering);
}

static int grid_axis(const evcl_meshgrid_params *params, int vector, int count)
{
    return params->matrix_indexing || count < 2 || vector > 1 ? vector : 1 - vector;
}

static bool take_grids(evi_call *call, evcl_array *outs, operand_list *vectors, const evcl_shape *shape,
                       evi_operand *grids)
{
    for (int i = 0; i < shape->ndim; i++) {
        if (!evi_call_output_to(call, "an output", &outs[i], vectors->items[i].view.dtype, shape, &grids[i]))
            return false;
        for (int k = 0; k < shape->ndim; k++) {
            if (k < i && evi_operands_overlap(&grids[k], &grids[i]))
                return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "outputs %d and %d overlap", k, i);
            if (!evi_keep_apart(call, &vectors->items[k], &grids[i]))
                return false;
        }
    }
    return true;
}

static bool meshgrid(evi_call *call, operand_list *vectors, const evi_request *request)
{
    const evcl_meshgrid_params *params = request->params;
    evcl_array *outs = request->out[0];
    if (!outs)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "outs is NULL");
    if (vectors->count > EVCL_MAX_DIMS)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "a grid has at most %d axes", EVCL_MAX_DIMS);
    evcl_shape shape = {.ndim = (int)vectors->count};
    for (int i = 0; i < shape.ndim; i++) {
        if (!evi_flatten(call, &vectors->items[i]))
            return false;
        shape.dims[grid_axis(params, i, shape.ndim)] = vectors->items[i].view.shape[0];
    }
    evi_operand grids[EVCL_MAX_DIMS];
    if (!take_grids(call, outs, vectors, &shape, grids))
        return false;
    for (int i = 0; i < shape.ndim; i++) {
        evi_operand *vector = &vectors->items[i];
        for (int axis = grid_axis(params, i, shape.ndim) + 1; axis < shape.ndim; axis++)
            vector->view = evcl_expand_dims(vector->view, -1);
        if (!evi_copy(call, &grids[i], vector))
            return false;
    }
    return true;
}

enum {
    CONCAT,
    STACK,
    MESHGRID
};

static bool work_on_list(evi_call *call, const evi_request *request, bool lowering)
{
    int variant = request->operation->variant;
    operand_list list;
    if (variant == MESHGRID && call->nested && !request->list->count)
        return true;
    bool planned =
        take_list(call, request->list, &list) &&
        (variant == MESHGRID ? meshgrid(call, &list, request)
                             : (variant == CONCAT ? concat : stack)(call, &list, request, lowering));
    evi_vector_free(&list);
    return planned;
}

static bool plan_on_list(evi_call *call, const evi_request *request)
{
    return work_on_list(call, request, false);
}

static bool lower_join(evi_call *call, const evi_request *request)
{
    return lowers(call, request) ? work_on_list(call, request, true)
                                 : evi_perform_whole(call, request, plan_on_list);
}

#define PARAMS evcl_concat_params
EVI_OPERATION(concat, "concat|concatenate", lower_join, CONCAT,
              TAKES(ARGUMENT(LIST, "arrays"), FIELD(AXIS_OR_NONE, "?axis", axes)),
              .example = "concat((x, v))", .lowers = true);
#undef PARAMS
#define PARAMS evcl_stack_params
EVI_OPERATION(stack, "stack", lower_join, STACK, TAKES(ARGUMENT(LIST, "arrays"), FIELD(AXIS, "?axis", axes)),
              .example = "stack((v, v))", .lowers = true);
#undef PARAMS
#define PARAMS evcl_meshgrid_params
EVI_OPERATION(meshgrid, "meshgrid", plan_on_list, MESHGRID,
              TAKES(ARGUMENT(LIST, "arrays..."),
                    {"*indexing", EVI_TAKES_FLAG, EVI_IN_PARAMS, offsetof(PARAMS, matrix_indexing), "xy|ij"}),
              "meshgrid(v, first)", .results = "...");
