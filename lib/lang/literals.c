/* Arrays that a program spells out, as nested lists of numbers and of other arrays. */
#include "lang/functions.h"

#include "ir/promote.h"
#include "ops/transfer/transfer.h"

enum {
    MOST_NUMBERS = 1 << 20, /* lists of lists can repeat each other */
    MOST_ARRAYS = 1 << 10
};

/* The first walk over the items finds the dtype. The second collects the numbers, if there are any, and the
 * third stores the arrays among them. */
typedef struct literal {
    evi_machine *m;
    evcl_shape shape;
    evcl_dtype dtype;
    int leaves, numbers, arrays;
    const evi_operand *memory;
    int64_t position; /* of the next element */
    char *elements;
} literal;

static bool count_item(literal *array, const evi_value *item, bool is_number)
{
    evi_call *call = array->m->call;
    const evcl_array *view = &item->view;
    evcl_dtype own = evi_promote(EVI_PROMOTE_COMMON, &view, 1, call->context->default_float);
    array->dtype = array->dtype
                       ? evi_promote(EVI_PROMOTE_COMMON,
                                     (const evcl_array *const[]){&(evcl_array){.dtype = array->dtype},
                                                                 &(evcl_array){.dtype = own}},
                                     2, call->context->default_float)
                       : own;
    array->numbers += is_number;
    array->arrays += !is_number;
    return array->arrays <= MOST_ARRAYS ||
           evi_fail(&call->error, EVCL_ERROR_SHAPE, "lists can hold at most %d arrays", MOST_ARRAYS);
}

static bool place_number(literal *array, const evi_value *item, const evcl_array *scalar)
{
    size_t size = evi_dtype_size(array->dtype);
    if (array->memory)
        return ++array->position;
    uint64_t element[2];
    evi_scalar_store(scalar, array->dtype, element);
    memcpy(array->elements + (size_t)array->position++ * size, element, size);
    return evi_value_check_storable(&array->m->graph, item, array->dtype);
}

static bool place_array(literal *array, const evi_value *item)
{
    evi_graph *graph = &array->m->graph;
    const evcl_shape shape = evi_array_shape(&item->view);
    evi_operand part = {evi_dense_layout(array->dtype, &shape),
                        array->memory ? array->memory->buffer : EVI_NO_BUFFER};
    part.view.offset = array->position;
    array->position += evi_array_size(&part.view);
    return !array->memory || evi_graph_store(graph, &part, evi_value_read(graph, item, array->dtype));
}

static bool fail_ragged(const literal *array)
{
    return evi_fail(&array->m->call->error, EVCL_ERROR_SHAPE, "the lists differ in length or in depth");
}

static bool take_item(literal *array, const evi_value *item, int axis)
{
    evcl_array scalar;
    bool is_number = evi_known_scalar(item, &scalar);
    if (!is_number && item->kind != EVI_VALUE_ARRAY)
        return evi_fail(&array->m->call->error, EVCL_ERROR_ARGUMENT,
                        "an item of a list must be an array or a number, not %s", evi_value_kind_name(item));
    if (item->view.ndim != array->shape.ndim - axis ||
        memcmp(item->view.shape, array->shape.dims + axis, (size_t)item->view.ndim * sizeof(int64_t)) != 0)
        return fail_ragged(array);
    return !array->memory && !array->elements ? count_item(array, item, is_number)
           : is_number                        ? place_number(array, item, &scalar)
                                              : place_array(array, item);
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each axis */
static bool take_items(literal *array, const evi_value *value, int axis)
{
    if (!array->memory && !array->elements && !value->count && ++array->leaves > MOST_NUMBERS)
        return evi_fail(&array->m->call->error, EVCL_ERROR_SHAPE, "lists can hold at most %d items",
                        MOST_NUMBERS);
    if (!evi_value_is_sequence(value))
        return take_item(array, value, axis);
    if (axis == array->shape.ndim || value->count != array->shape.dims[axis] ||
        (!value->count && axis + 1 != array->shape.ndim))
        return fail_ragged(array);
    for (int i = 0; i < value->count; i++)
        if (!take_items(array, value->items[i], axis + 1))
            return false;
    return true;
}

static bool find_shape(evi_call *call, const evi_value *value, evcl_shape *shape)
{
    int64_t count = 1;
    for (; value && evi_value_is_sequence(value); value = value->count ? value->items[0] : NULL) {
        count *= EVI_MAX(value->count, 1);
        if (shape->ndim == EVCL_MAX_DIMS || count > MOST_NUMBERS)
            return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                            "lists can make an array of at most %d axes and %d numbers", EVCL_MAX_DIMS,
                            MOST_NUMBERS);
        shape->dims[shape->ndim++] = value->count;
    }
    for (int axis = 0; value && value->kind == EVI_VALUE_ARRAY && axis < value->view.ndim; axis++) {
        if (shape->ndim == EVCL_MAX_DIMS)
            return evi_fail(&call->error, EVCL_ERROR_SHAPE, "an array has at most %d axes", EVCL_MAX_DIMS);
        shape->dims[shape->ndim++] = value->view.shape[axis];
    }
    return true;
}

typedef struct upload_params {
    size_t size, bytes;
    const void *elements;
} upload_params;

static bool plan_upload(evi_call *call, const evi_request *request)
{
    const upload_params *params = request->params;
    return evi_plan_upload(call, request->dtype, request->shapes[0], params->elements, params->bytes, true);
}

static const evi_operation upload = {.plan = plan_upload, .parameters = TAKES(ARGUMENT(SHAPE, "shape"))};

static bool upload_numbers(literal *array, const evi_value *lists, evi_operand *memory)
{
    upload_params params = {sizeof params, evcl_nbytes(evi_dense_layout(array->dtype, &array->shape)), NULL};
    if (!(params.elements = array->elements = evi_graph_allocate(&array->m->graph, params.bytes)) ||
        !take_items(array, lists, 0))
        return false;
    const evcl_array uploaded =
        evi_result_of(array->m->call, &upload,
                      (evi_request){.shapes = {&array->shape}, .dtype = array->dtype, .params = &params});
    *memory = evi_nested_operand(&uploaded);
    array->position = 0;
    return evi_call_ok(array->m->call);
}

evi_value *evi_array_of_numbers(evi_machine *m, const evi_value *lists, evcl_dtype dtype)
{
    evi_call *call = m->call;
    literal array = {.m = m};
    evi_operand memory;
    if (!find_shape(call, lists, &array.shape) || !take_items(&array, lists, 0))
        return NULL;
    array.dtype = dtype ? dtype : array.dtype ? array.dtype : call->context->default_float;
    if (!evi_call_check_dtype(call, array.dtype) ||
        !evi_shape_check(&array.shape, array.dtype, &call->error) ||
        !(array.numbers ? upload_numbers(&array, lists, &memory)
                        : evi_call_temporary(call, array.dtype, &array.shape, &memory)))
        return NULL;
    array.memory = &memory;
    return !array.arrays || take_items(&array, lists, 0) ? evi_value_over(&m->graph, &memory) : NULL;
}
