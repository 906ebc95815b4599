/* Choosing among arrays element by element, and picking elements by a condition. */
#include "ir/promote.h"
#include "ops/compose.h"
#include "ops/indexing/operands.h"
#include "ops/indexing/picks.h"

#include <evcl/logic.h>
#include <evcl/selection.h>

/* Every `step`th of the list from `first` on, and `extra` if it is there, in the dtype that they promote to.
 * Scalars stay weak until then. The result lasts as long as the graph, and has `extra` last. */
static evcl_array *take_choices(evi_call *call, const evcl_arguments *list, size_t first, size_t step,
                                const evcl_array *extra)
{
    if (!list || list->count <= first || !list->values || list->count > INT32_MAX - 1) {
        evi_error_set(&call->error, EVCL_ERROR_ARGUMENT, "it needs at least one choice");
        return NULL;
    }
    const size_t listed = list->count / step, count = listed + (extra != NULL);
    evcl_array *choices = evi_graph_allocate(call->graph, count * sizeof *choices);
    const evcl_array **pointers = evi_graph_allocate(call->graph, count * sizeof(evcl_array *));
    for (size_t i = 0; i < count && evi_call_ok(call); i++) {
        choices[i] = i < listed ? evi_input(call, "a choice", &list->values[first + i * step])
                                : evi_input(call, "fallback", extra);
        pointers[i] = &choices[i];
    }
    if (!evi_call_ok(call))
        return NULL;
    const evcl_dtype dtype =
        evi_promote(EVI_PROMOTE_COMMON, pointers, (int)count, call->context->default_float);
    for (size_t i = 0; i < count; i++)
        choices[i] = evi_cast(call, choices[i], dtype);
    return evi_call_ok(call) ? choices : NULL;
}

static bool plan_select(evi_call *call, const evi_request *request)
{
    const evcl_array fallback = evi_is_given(request->in[0]) ? *request->in[0] : evcl_int(0);
    const size_t count = request->list ? request->list->count : 0;
    if (count % 2)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "it needs a choice after each condition");
    const evcl_array *choices = take_choices(call, request->list, 1, 2, &fallback);
    if (!choices)
        return false;
    evcl_array result = choices[count / 2];
    for (size_t i = count / 2; i-- > 0 && evi_call_ok(call);) {
        const evcl_array condition = evi_input(call, "a condition", &request->list->values[2 * i]);
        if (condition.dtype != EVCL_BOOL)
            return evi_fail(&call->error, EVCL_ERROR_DTYPE, "condition %zu is %s, but must be bool", i,
                            evcl_dtype_name(condition.dtype));
        result = WHERE(condition, choices[i], result);
    }
    return evi_give_result(call, request, result);
}

EVI_OPERATION(select, "evcl.select", plan_select, 0,
              TAKES(ARGUMENT(LIST, "conditions_and_choices"), ARGUMENT(ARRAY, "?default")),
              "evcl.select((mask, v))", .lowers = true, .gives_arrays = true);

static bool plan_choose(evi_call *call, const evi_request *request)
{
    const evcl_choose_params *params = request->params;
    const evcl_array given = evi_input(call, "indices", request->in[0]);
    const evcl_array *choices = take_choices(call, request->list, 0, 1, NULL);
    if (!choices)
        return false;
    const int64_t count = (int64_t)request->list->count;
    const evcl_array indices = evi_index_by_mode(call, given, count, params->mode);
    evcl_array result = choices[0];
    for (int64_t i = count > 1; i < count && evi_call_ok(call); i++)
        result = WHERE(BINARY(equal, indices, evcl_int(i)), choices[i], result);
    return evi_give_result(call, request, result);
}

#define PARAMS evcl_choose_params
EVI_OPERATION(choose, "choose", plan_choose, 0,
              TAKES(ARGUMENT(ARRAY, "a"), ARGUMENT(LIST, "choices"), CHOICE("*mode", mode, EVI_INDEX_MODES)),
              "choose(n, (v, v), mode='clip')", .lowers = true);
#undef PARAMS

/* A condition may be shorter than its axis, or longer if the rest is false. The variant is whether it has any
 * shape.
 */
static bool plan_compress(evi_call *call, const evi_request *request)
{
    const evcl_selection_params *params = request->params;
    evcl_array condition = *request->in[0], x = *request->in[1];
    int axis;
    condition = request->operation->variant ? evi_as_row(call, &condition) : condition;
    x = params->axes.count ? x : evi_as_row(call, &x);
    if (condition.ndim != 1)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "the condition has shape %s, but must be a vector",
                        EVI_ARRAY_SHAPE_TEXT(&condition));
    if (!evi_call_ok(call) || !evi_choose_axis(call, &params->axes, 0, x.ndim, &axis))
        return false;
    const evcl_array mask = evi_cast(call, condition, EVCL_BOOL),
                     part = evcl_slice(x, axis, 0, mask.shape[0], 1);
    if (mask.shape[0] <= x.shape[axis])
        return evi_give_result(call, request,
                               evi_do(call, select_by_mask, .in = {&part, &mask},
                                      .params = EVCL_PARAMS(select_by_mask, .axes = EVCL_AXES(axis))));
    const evcl_array places = UNARY(flatnonzero, mask);
    return evi_give_result(
        call, request,
        evi_do(call, take, .in = {&x, &places}, .params = EVCL_PARAMS(take, .axes = EVCL_AXES(axis))));
}

#define PARAMS evcl_selection_params
EVI_OPERATION(compress, "compress", plan_compress, false,
              TAKES(ARGUMENT(TYPED, "condition"), ARGUMENT(TYPED, "a"), FIELD(AXIS, "?axis", axes)),
              "compress(mask, v)", .lowers = true);
EVI_OPERATION(extract, "extract", plan_compress, true,
              TAKES(ARGUMENT(TYPED, "condition"), ARGUMENT(TYPED, "arr")), "extract(mask, v)",
              .lowers = true);

static bool plan_trim_zeros(evi_call *call, const evi_request *request)
{
    const evcl_array x = *request->in[0];
    const char *sides = request->text ? request->text : "fb";
    if (x.ndim != 1)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "filt has shape %s, but must be a vector",
                        EVI_ARRAY_SHAPE_TEXT(&x));
    if (evi_find_choice(sides, "f|b|fb|bf") < 0)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "trim must be 'f', 'b' or 'fb'");
    const evcl_array nonzero = evi_cast(call, x, EVCL_BOOL);
    const evcl_array seen = UNARY(cumulative_sum, nonzero),
                     left = ADD(SUB(UNARY(sum, nonzero), seen), nonzero);
    const evcl_array kept =
        AND(strchr(sides, 'f') ? seen : evcl_bool(true), strchr(sides, 'b') ? left : evcl_bool(true));
    return evi_give_result(call, request, BINARY(select_by_mask, x, kept));
}

EVI_OPERATION(trim_zeros, "trim_zeros", plan_trim_zeros, 0,
              TAKES(ARGUMENT(TYPED, "filt"), ARGUMENT(TEXT, "?trim")), "trim_zeros(v)", .lowers = true);
