/* The public scatters. */
#include "ir/promote.h"
#include "operations.h"
#include "ops/indexing/picks.h"

static bool take_target(evi_call *call, evi_operand *target)
{
    const evcl_array *out = evi_call_existing_output(call);
    if (!out)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "out is a zeroed array, which has no elements to index; use evcl_zeros first");
    const evcl_shape shape = evi_array_shape(out);
    return evi_call_writable(call, "out", out, target) &&
           evi_call_check_output(call, "out", out, out->dtype, &shape);
}

static bool take_values(evi_call *call, const evi_picks *picks, const evcl_array *values, evi_operand *source)
{
    if (!evi_call_input(call, "values", values, source))
        return false;
    const evcl_array *target = &picks->array.view, *operands[] = {values, target};
    evcl_dtype dtype = values->flags & EVCL_ARRAY_WEAK
                           ? evi_promote(EVI_PROMOTE_COMMON, operands, 2, call->context->default_float)
                           : values->dtype;
    if (!evi_casts_same_kind(dtype, target->dtype))
        return evi_fail(
            &call->error, EVCL_ERROR_DTYPE,
            "values of dtype %s cannot go into out, of dtype %s, under same_kind casting; use evcl_astype",
            evcl_dtype_name(dtype), evcl_dtype_name(target->dtype));
    if (!evi_broadcasts_to(values, &picks->shape))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "values, of shape %s, does not broadcast to shape %s, which the indices pick",
                        EVI_ARRAY_SHAPE_TEXT(values), EVI_SHAPE_TEXT(&picks->shape));
    return evi_check_scalar_fits(values, target->dtype, &call->error);
}

/* Bits of a variant. */
enum {
    ALONG_AXIS = 1,
    ADDS = 2
};

/* The params of a put begin as those of the others. */
static bool plan_scatter(evi_call *call, const evi_request *request)
{
    int variant = request->operation->variant;
    evi_operand target, source;
    evi_picks picks;
    return take_target(call, &target) &&
           evi_picks_of_take(&picks, call, &target, request->in[0],
                             (variant & ALONG_AXIS) && !request->flattens, request->params) &&
           take_values(call, &picks, request->in[1], &source) &&
           (variant & ADDS
                ? evi_scatter_add(call, &picks, &source)
                : evi_scatter(call, &picks, &source, ((const evcl_put_params *)request->params)->unique));
}

#define PARAMS evcl_put_params
#define SCATTERS ARGUMENT(TARGET, "x|arr"), ARGUMENT(INDICES, "indices"), ARGUMENT(VALUES, "values")
#define MODE CHOICE("*mode", mode, EVI_INDEX_MODES)
static const evi_parameter added[] = {SCATTERS, FIELD(AXIS_OR_NONE, "?axis", axes), MODE, {0}};

EVI_OPERATION(put, "evcl.put", plan_scatter, 0,
              TAKES(SCATTERS, FIELD(AXIS, "?axis", axes), MODE, FIELD(FLAG, "unique", unique)),
              .example = "evcl.put(x[256:272], n, v)");
EVI_OPERATION(put_along_axis, "put_along_axis", plan_scatter, ALONG_AXIS,
              TAKES(SCATTERS, FIELD(AXIS_OR_NONE, "axis", axes)),
              .example = "put_along_axis(x[256:272], n, v, 0)");
EVI_OPERATION(scatter_add, "evcl.scatter_add", plan_scatter, ADDS, added,
              .example = "evcl.scatter_add(x[256:272], n, v)");
EVI_OPERATION(scatter_add_along_axis, "evcl.scatter_add_along_axis", plan_scatter, ADDS | ALONG_AXIS, added,
              .example = "evcl.scatter_add_along_axis(x[256:272], n, v)");

/* numpy.put goes round its values as often as it needs, whatever their shape. */
static bool plan_cyclic_put(evi_call *call, const evi_request *request)
{
    const evcl_array indices = evi_as_row(call, request->in[0]), needed = evcl_int(indices.shape[0]),
                     none = evcl_none();
    evcl_array values = evi_as_row(call, request->in[1]);
    if (values.shape[0] > 1 && values.shape[0] != indices.shape[0]) {
        const evcl_array positions = evi_do(call, arange, .in = {&needed, &none, &none});
        values = evi_do(call, take, .in = {&values, &positions},
                        .params = EVCL_PARAMS(take, .mode = EVCL_INDEX_WRAP));
    }
    return !values.shape[0] || evi_perform(call, &(evi_request){&evi_operation_put,
                                                                {request->out[0]},
                                                                {&indices, &values},
                                                                .params = request->params});
}

EVI_OPERATION(cyclic_put, "put|.put", plan_cyclic_put, 0,
              TAKES(ARGUMENT(TARGET, "x|a"), ARGUMENT(INDICES, "indices|ind"), ARGUMENT(VALUES, "values|v"),
                    CHOICE("?mode", mode, EVI_INDEX_MODES)),
              "put(x[256:272], n, first)", .lowers = true);
