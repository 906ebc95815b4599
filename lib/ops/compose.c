#include "ops/compose.h"

#include "ir/promote.h"
#include "launch/device_checks.h"
#include "layout/view_failure.h"

#include <evcl/reduction.h>
#include <evcl/shaping.h>
#include <stdio.h>

static bool is_sound(evi_call *call, const evcl_array *view)
{
    if (view->flags & EVCL_ARRAY_FAILED)
        evi_view_explain(view, NULL, &call->error);
    return evi_call_ok(call);
}

evcl_array evi_compose(evi_call *call, const evi_operation *operation, const evcl_array *inputs, int count)
{
    evi_request request = {0};
    for (int i = 0; i < count; i++)
        is_sound(call, request.in[i] = &inputs[i]);
    return evi_result_of(call, operation, request);
}

evcl_array evi_fold_over(evi_call *call, const evi_operation *operation, evcl_array x, evcl_axes axes,
                         bool keepdims)
{
    const evcl_reduce_params params = {sizeof params, axes, .keepdims = keepdims};
    is_sound(call, &x);
    return evi_result_of(call, operation, (evi_request){.in = {&x}, .params = &params});
}

evcl_array evi_array_input(evi_call *call, const char *argument, const evcl_array *array)
{
    const evcl_array x = evi_input(call, argument, array);
    return x.flags & (EVCL_ARRAY_SCALAR | EVCL_ARRAY_WEAK) ? evi_do(call, astype, .in = {&x}) : x;
}

evcl_array evi_flat_input(evi_call *call, const char *argument, const evcl_array *given)
{
    const evcl_array x = evi_array_input(call, argument, given);
    return evi_reshaped(call, x, EVCL_SHAPE(evi_array_size(&x)));
}

evcl_array *evi_list_input(evi_call *call, const evcl_arguments *list)
{
    if (!list || !list->count || !list->values) {
        evi_error_set(&call->error, EVCL_ERROR_ARGUMENT, "it needs at least one array");
        return NULL;
    }
    evcl_array *arrays = evi_graph_copy(call->graph, list->values, list->count * sizeof *arrays);
    for (size_t i = 0; i < list->count && evi_call_ok(call); i++) {
        char name[32];
        snprintf(name, sizeof name, "array %zu", i);
        arrays[i] = evi_array_input(call, name, &list->values[i]);
    }
    return evi_call_ok(call) ? arrays : NULL;
}

evcl_array evi_cast(evi_call *call, evcl_array x, evcl_dtype dtype)
{
    if (!is_sound(call, &x))
        return (evcl_array){0};
    return x.dtype == dtype && !(x.flags & EVCL_ARRAY_WEAK)
               ? x
               : evi_do(call, astype, .in = {&x}, .dtype = dtype);
}

evcl_dtype evi_common_dtype(const evi_call *call, evcl_array x, evcl_array y)
{
    return evi_call_ok(call) ? evi_promote(EVI_PROMOTE_COMMON, (const evcl_array *const[]){&x, &y}, 2,
                                           call->context->default_float)
                             : EVCL_DTYPE_DEFAULT;
}

evcl_dtype evi_inexact_dtype(const evi_call *call, evcl_dtype dtype)
{
    return evi_dtype_is_inexact(dtype) ? dtype : call->context->default_float;
}

evcl_dtype evi_widest_float(const evi_call *call)
{
    return call->context->device.target.doubles ? EVCL_FLOAT64 : EVCL_FLOAT32;
}

evcl_array evi_blank(evi_call *call, evcl_dtype dtype, evcl_shape shape)
{
    evi_operand memory;
    return evi_call_check_dtype(call, dtype) && evi_call_temporary(call, dtype, &shape, &memory)
               ? evi_nested_array(&memory)
               : (evcl_array){0};
}

evcl_array evi_count_from(evi_call *call, int64_t start, int64_t length, evcl_dtype dtype)
{
    const evcl_shape shape = EVCL_SHAPE(length);
    const evcl_array counts = evi_blank(call, dtype, shape);
    const evi_operand target = evi_nested_operand(&counts);
    bool narrow = start > INT32_MIN && start < INT32_MAX && length < INT32_MAX - EVI_MAX(start, 0);
    if (evi_call_ok(call))
        evi_graph_store(call->graph, &target,
                        evi_term_positions(call->graph, &shape, &(evi_walk){start, {1}},
                                           narrow ? EVCL_INT32 : EVCL_INT64));
    return counts;
}

bool evi_store_into(evi_call *call, evcl_array target, evcl_array values)
{
    if (!is_sound(call, &target) || !is_sound(call, &values))
        return false;
    const evcl_shape shape = evi_array_shape(&target);
    const evi_operand to = evi_nested_operand(&target), from = evi_nested_operand(&values);
    if (!evi_broadcasts_to(&values, &shape))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "values of shape %s do not broadcast to shape %s",
                        EVI_ARRAY_SHAPE_TEXT(&values), EVI_SHAPE_TEXT(&shape));
    return evi_graph_store(call->graph, &to, evi_graph_read(call->graph, &from, target.dtype));
}

evcl_array evi_joined(evi_call *call, const evcl_array *arrays, size_t count, int axis)
{
    for (size_t i = 0; i < count; i++)
        is_sound(call, &arrays[i]);
    return evi_do(call, concat, .list = &(evcl_arguments){count, arrays},
                  .params = EVCL_PARAMS(concat, .axes = EVCL_AXES(axis)));
}

evcl_array evi_reshaped(evi_call *call, evcl_array x, evcl_shape shape)
{
    evcl_array view = is_sound(call, &x) ? evcl_reshape(x, shape) : x;
    if (view.flags & EVCL_ARRAY_FAILED)
        view = evcl_reshape(UNARY(copy, x), shape);
    return is_sound(call, &view) ? view : (evcl_array){0};
}

evcl_array evi_axis_moved(evcl_array x, int from, int to)
{
    evcl_axes order = {.count = x.flags & EVCL_ARRAY_FAILED ? 0 : x.ndim};
    for (int axis = 0, next = 0; axis < order.count; axis++) {
        next += next == from;
        order.axis[axis] = axis == to ? from : next++;
    }
    return evcl_permute_dims(x, order);
}

evcl_array evi_padded_front(evcl_array x, int ndim)
{
    for (int axis = x.ndim; axis < ndim; axis++)
        x = evcl_expand_dims(x, 0);
    return x;
}

evcl_array evi_padded_back(evcl_array x, int ndim)
{
    for (int axis = x.ndim; axis < ndim; axis++)
        x = evcl_expand_dims(x, -1);
    return x;
}

bool evi_give_result(evi_call *call, const evi_request *request, evcl_array result)
{
    return is_sound(call, &result) && evi_give(call, request->out[0], result);
}

bool evi_give_view(evi_call *call, const evi_request *request, evcl_array view)
{
    if (!call->nested || !evi_array_is_zeroed(request->out[0]))
        return evi_give_result(call, request, view);
    if (is_sound(call, &view))
        *request->out[0] = view;
    return evi_call_ok(call);
}

bool evi_check_real(evi_call *call, const char *argument, const evcl_array *x)
{
    return evi_call_ok(call) && (!evi_dtype_is_complex(x->dtype) ||
                                 evi_fail(&call->error, EVCL_ERROR_DTYPE, "%s is %s, but must be real",
                                          argument, evcl_dtype_name(x->dtype)));
}

evcl_dtype evi_real_result(evi_call *call, const char *argument, evi_promotion promotion, const evcl_array *x)
{
    return evi_check_real(call, argument, x) ? evi_promote(promotion, &x, 1, call->context->default_float)
                                             : 0;
}

bool evi_check_integers(evi_call *call, const char *argument, const evcl_array *x)
{
    return evi_call_ok(call) && (!evi_dtype_is_inexact(x->dtype) ||
                                 evi_fail(&call->error, EVCL_ERROR_DTYPE, "%s is %s, but must be of integers",
                                          argument, evcl_dtype_name(x->dtype)));
}

/* Both checks are one of a range, so that they share their kernels. */
static bool plan_check(evi_call *call, const evi_request *request)
{
    const int64_t kind = request->integers[0], low = request->integers[1], end = request->integers[2];
    const evcl_shape shape = evi_array_shape(request->in[0]);
    evi_operand x;
    evi_task task;
    if (!evi_call_input(call, "x", request->in[0], &x))
        return false;
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    evi_ref value = evi_task_read(&task, &x, EVCL_INT64);
    evi_ref below = evi_body_binary(body, EVI_OP_LESS, value, evi_task_integer(&task, low));
    evi_ref above = evi_body_binary(body, EVI_OP_GREATER_EQUAL, value, evi_task_integer(&task, end));
    evi_task_report_if(&task, evi_body_binary(body, EVI_OP_LOGICAL_OR, below, above), (evi_fault_kind)kind,
                       value, end);
    return evi_task_launch(&task);
}

static const evi_operation check = {"check", plan_check, .parameters = TAKES(ARGUMENT(ARRAY, "x"))};

bool evi_require(evi_call *call, evcl_array conditions, evi_fault_kind kind)
{
    return is_sound(call, &conditions) &&
           evi_perform(call, &(evi_request){&check, .in = {&conditions}, .integers = {kind, 1, 2}});
}

bool evi_require_within(evi_call *call, evcl_array indices, int64_t length)
{
    evi_fault_kind kind = indices.dtype == EVCL_UINT64 ? EVI_FAULT_UNSIGNED_INDEX : EVI_FAULT_INDEX;
    return is_sound(call, &indices) &&
           evi_perform(call, &(evi_request){&check, .in = {&indices}, .integers = {kind, 0, length}});
}

evcl_array evi_from_start(evi_call *call, evcl_array indices, int64_t length)
{
    const evcl_array given = evi_cast(call, indices, EVCL_INT64), counted = ADD(given, evcl_int(length));
    return WHERE(AND(BINARY(less, indices, evcl_int(0)), BINARY(greater_equal, counted, evcl_int(0))),
                 counted, given);
}

evcl_array evi_index_by_mode(evi_call *call, evcl_array indices, int64_t length, evcl_index_mode mode)
{
    if ((unsigned)mode > EVCL_INDEX_CLIP)
        evi_error_set(&call->error, EVCL_ERROR_ARGUMENT, "params.mode is %d, which is no mode", (int)mode);
    if (evi_check_integers(call, "an array of indices", &indices) && (mode == EVCL_INDEX_CHECK || !length))
        evi_require_within(call, indices, length);
    indices = indices.dtype == EVCL_UINT64 ? indices : evi_cast(call, indices, EVCL_INT64);
    if (mode == EVCL_INDEX_WRAP)
        indices = BINARY(remainder, indices, evcl_int(length));
    if (mode == EVCL_INDEX_CLIP && length)
        indices = BINARY(minimum, BINARY(maximum, indices, evcl_int(0)), evcl_int(length - 1));
    return evi_cast(call, indices, EVCL_INT64);
}

/* The plan may still use any of its temporaries. */
static bool launch_so_far(evi_graph *graph)
{
    for (size_t i = 0; i < graph->buffers.count; i++)
        graph->buffers.items[i].kept = true;
    return evi_graph_optimise(graph) && evi_graph_launch(graph);
}

void evi_permit_waits(evi_call *call)
{
    if (call->nested)
        return;
    call->graph->may_wait = true;
    call->graph->before_wait = launch_so_far;
}
