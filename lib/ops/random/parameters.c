#include "ops/random/parameters.h"

#include "launch/device_checks.h"
#include "ops/random/draw.h"

#include <math.h>

evcl_array evi_stream_input(evi_call *call, const evi_request *request)
{
    evi_operand stream;
    return evi_take_stream(call, request->in[0], &stream) ? evi_nested_array(&stream) : (evcl_array){0};
}

static bool plan_report(evi_call *call, const evi_request *request)
{
    evi_operand is_met;
    evi_task task;
    if (!evi_call_input(call, "x", request->in[0], &is_met))
        return false;
    const evcl_shape shape = evi_array_shape(&is_met.view);
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    const evi_ref fails = evi_body_unary(body, EVI_OP_LOGICAL_NOT, evi_task_read(&task, &is_met, EVCL_BOOL));
    evi_task_report_if(&task, fails, EVI_FAULT_DISTRIBUTION, fails, request->integers[0]);
    return evi_task_launch(&task);
}

static const evi_operation report = {
    .names = "a check of parameters", .plan = plan_report, .parameters = TAKES(ARGUMENT(ARRAY, "x"))};

bool evi_check_met(evi_call *call, evcl_array is_met, evi_requirement requirement)
{
    return evi_perform(call, &(evi_request){&report, .in = {&is_met}, .integers = {requirement}});
}

/* As in NumPy, NaN passes where there is no highest value, and gives NaN. */
static const struct range {
    bool excludes_zero;
    double highest;
    const char *text;
} ranges[] = {[EVI_NOT_NEGATIVE] = {false, INFINITY, "not be negative"},
              [EVI_POSITIVE] = {true, INFINITY, "be positive"},
              [EVI_PROBABILITY] = {false, 1, "lie in [0, 1]"},
              [EVI_POSSIBLE] = {true, 1, "lie in (0, 1]"},
              [EVI_COUNTABLE_MEAN] = {false, 0x1p62, "lie in [0, 2^62]"}};

bool evi_check_parameter(evi_call *call, const char *name, evcl_array x, evi_requirement requirement)
{
    const struct range *range = &ranges[requirement];
    const bool bounded = isfinite(range->highest);
    if (evi_is_known(&x)) {
        const double value = evi_scalar_real(&x);
        const bool below = range->excludes_zero ? value <= 0 : value < 0;
        return (!below && (!bounded || value <= range->highest)) ||
               evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s is %g, but must %s", name, value, range->text);
    }
    x = evi_cast(call, x, evi_dtype_widened(x.dtype));
    const evcl_array below =
        range->excludes_zero ? BINARY(less_equal, x, evcl_int(0)) : BINARY(less, x, evcl_int(0));
    evcl_array is_met = NOT(below);
    if (bounded)
        is_met = AND(is_met, BINARY(less_equal, x, evcl_float(range->highest)));
    return evi_check_met(call, is_met, requirement);
}

static bool take_parameter(evi_call *call, const evcl_array *given, bool sized, evi_parametric_draw *draw,
                           int i)
{
    const char *name = draw->names[i];
    if (!name || (given->flags & (EVCL_ARRAY_NONE | EVCL_ARRAY_FAILED)) == EVCL_ARRAY_NONE)
        return true;
    const evcl_array *x = &draw->parameters[i];
    draw->parameters[i] = evi_input(call, name, given);
    if (!evi_call_ok(call))
        return false;
    if (evi_dtype_is_complex(x->dtype))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "%s is %s, but must be real", name,
                        evcl_dtype_name(x->dtype));
    if (!sized)
        return evi_broadcast_with(&draw->shape, x, &call->error);
    return evi_broadcasts_to(x, &draw->shape) ||
           evi_fail(&call->error, EVCL_ERROR_SHAPE,
                    "%s, of shape %s, does not broadcast to the draw's shape %s", name,
                    EVI_ARRAY_SHAPE_TEXT(x), EVI_SHAPE_TEXT(&draw->shape));
}

bool evi_begin_draw(evi_call *call, const evi_request *request, const char *const names[2],
                    evi_parametric_draw *draw)
{
    const evcl_array *out = evi_call_existing_output(call);
    const bool follows_out = out && evi_dtype_kind(out->dtype) == EVI_KIND_FLOAT;
    *draw = (evi_parametric_draw){.stream = evi_stream_input(call, request),
                                  .names = {names[0], names[1]},
                                  .shape = *request->shapes[0],
                                  .dtype = request->dtype ? request->dtype
                                           : follows_out  ? out->dtype
                                                          : call->context->default_float};
    if (!evi_call_check_dtype(call, draw->dtype) || !evi_shape_check(&draw->shape, draw->dtype, &call->error))
        return false;
    if (evi_dtype_kind(draw->dtype) != EVI_KIND_FLOAT)
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "it draws real floats, not %s",
                        evcl_dtype_name(draw->dtype));
    const bool sized = draw->shape.ndim;
    return take_parameter(call, request->in[1], sized, draw, 0) &&
           take_parameter(call, request->in[2], sized, draw, 1);
}

bool evi_append_axis(evi_call *call, const char *name, const evcl_array *vector, evcl_shape *shape)
{
    if (vector->ndim != 1 || !vector->shape[0])
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "%s has shape %s, but must be a vector with elements",
                        name, EVI_ARRAY_SHAPE_TEXT(vector));
    if (shape->ndim == EVCL_MAX_DIMS)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "the result would have more than %d axes",
                        EVCL_MAX_DIMS);
    shape->dims[shape->ndim++] = vector->shape[0];
    return true;
}

bool evi_give_draw(evi_call *call, const evi_request *request, evcl_array result)
{
    evcl_array *out = request->out[0];
    const bool is_number = call->nested && !out->dtype && !result.ndim && !request->dtype;
    if (!evi_give(call, out, result))
        return false;
    if (is_number)
        out->flags |= EVCL_ARRAY_WEAK;
    return true;
}
