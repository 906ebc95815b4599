/* Values that are evenly spaced on a logarithmic scale. They are computed in the widest precision that NumPy
 * would use, and then converted. */
#include "launch/copy.h"
#include "ops/compose.h"
#include "ops/indexing/operands.h"

#include <evcl/building.h>

/* The values run along the last axis until they are given. */
typedef struct space {
    evcl_array start, stop, base; /* with an axis of length 1 at their end */
    evcl_array places;
    evcl_dtype dtype;
    int64_t count;
    bool endpoint;
} space;

static evcl_array as_column(evi_call *call, evcl_array x, evcl_dtype dtype)
{
    return evcl_expand_dims(evi_cast(call, x, dtype), -1);
}

static bool take_space(evi_call *call, const evi_request *request, bool at_least_default, space *s)
{
    const evcl_logspace_params *params = request->params;
    const evcl_array start = evi_input(call, "start", request->in[0]),
                     stop = evi_input(call, "stop", request->in[1]);
    const evcl_array base =
        evi_is_given(&params->base) ? evi_input(call, "params.base", &params->base) : evcl_float(10);
    evcl_array model = {.dtype = evi_inexact_dtype(call, evi_common_dtype(call, start, stop))};
    model.dtype = evi_common_dtype(call, model, base);
    if (at_least_default)
        model.dtype = evi_common_dtype(call, model, (evcl_array){.dtype = call->context->default_float});
    *s = (space){.dtype = evi_creation_dtype(call, request->dtype, &model),
                 .count = request->integers[0],
                 .endpoint = request->integers[1]};
    if (!evi_call_check_dtype(call, s->dtype))
        return false;
    evcl_dtype working = evi_dtype_widened(model.dtype);
    if (evi_dtype_needs_doubles(s->dtype) || evi_dtype_is_complex(s->dtype))
        working = evi_common_dtype(call, (evcl_array){.dtype = working}, (evcl_array){.dtype = s->dtype});
    s->start = as_column(call, start, working);
    s->stop = as_column(call, stop, working);
    s->base = as_column(call, base, working);
    s->places = evi_count_from(call, 0, s->count, EVCL_INT64);
    return evi_call_ok(call);
}

static evcl_array with_last(evi_call *call, const space *s, evcl_array values, evcl_array last)
{
    return s->endpoint && s->count > 1 ? WHERE(BINARY(equal, s->places, evcl_int(s->count - 1)), last, values)
                                       : values;
}

/* A device's pow() may miss 10^3 by a last place, which a conversion to integers would make 999. */
static evcl_array whole_where_exact(evi_call *call, evcl_array base, evcl_array exponents)
{
    const evcl_array values = BINARY(pow, base, exponents);
    if (evi_dtype_is_complex(values.dtype))
        return values;
    const evcl_array is_whole = AND(BINARY(equal, base, UNARY(floor, base)),
                                    BINARY(equal, exponents, UNARY(abs, UNARY(floor, exponents))));
    const evcl_array fits =
        AND(BINARY(less, exponents, evcl_int(64)), BINARY(less, UNARY(abs, values), evcl_float(9e18)));
    const evcl_array exact =
        BINARY(pow, evi_cast(call, base, EVCL_INT64), evi_cast(call, exponents, EVCL_INT64));
    return WHERE(AND(is_whole, fits), evi_cast(call, exact, values.dtype), values);
}

static evcl_array powers(evi_call *call, const space *s, evcl_array from, evcl_array to)
{
    const evcl_array step = DIV(SUB(to, from), evcl_float((double)EVI_MAX(s->count - s->endpoint, 1)));
    const evcl_array exponents =
        ADD(MUL(evi_cast(call, s->places, evi_dtype_real(s->start.dtype)), step), from);
    return whole_where_exact(call, s->base, with_last(call, s, exponents, to));
}

static bool give_space(evi_call *call, const evi_request *request, const space *s, evcl_array values)
{
    int axis;
    values = evi_cast(call, values, s->dtype);
    return evi_call_ok(call) &&
           evi_choose_axis(call, &((const evcl_logspace_params *)request->params)->axes, 0, values.ndim,
                           &axis) &&
           evi_give_result(call, request, evi_axis_moved(values, values.ndim - 1, axis));
}

static bool plan_logspace(evi_call *call, const evi_request *request)
{
    space s;
    return take_space(call, request, false, &s) &&
           give_space(call, request, &s, powers(call, &s, s.start, s.stop));
}

static bool require_nonzero(evi_call *call, const evcl_array *given, evcl_array end)
{
    if (!evi_is_known(given))
        return evi_require(call, evi_cast(call, end, EVCL_BOOL), EVI_FAULT_ZERO_END);
    if (evi_scalar_real(given) == 0 && evi_scalar_imag(given) == 0)
        evi_fault_explain(&(evi_fault){.kind = EVI_FAULT_ZERO_END}, &call->error);
    return evi_call_ok(call);
}

/* The ends are turned so that the start is real and positive, and the values are turned back. */
static bool plan_geomspace(evi_call *call, const evi_request *request)
{
    space s;
    if (evi_is_given(&((const evcl_geomspace_params *)request->params)->base))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.base is only for evcl_logspace");
    if (!take_space(call, request, true, &s) || !require_nonzero(call, request->in[0], s.start) ||
        !require_nonzero(call, request->in[1], s.stop))
        return false;
    const evcl_array turn = UNARY(sign, s.start);
    const evcl_array between =
        MUL(powers(call, &s, UNARY(log10, DIV(s.start, turn)), UNARY(log10, DIV(s.stop, turn))), turn);
    return give_space(call, request, &s, with_last(call, &s, WHERE(s.places, between, s.start), s.stop));
}

#define PARAMS evcl_logspace_params
#define ENDS                                                                         \
    ARGUMENT(ARRAY, "start"), ARGUMENT(ARRAY, "stop"), ARGUMENT(INTEGER, "?num=50"), \
        ARGUMENT(FLAG, "endpoint=True")
EVI_OPERATION(logspace, "logspace", plan_logspace, 0,
              TAKES(ENDS, FIELD(ARRAY, "base", base), ARGUMENT(DTYPE, "dtype"), FIELD(AXIS, "axis", axes)),
              "logspace(0, 3, 4)", .lowers = true);
EVI_OPERATION(geomspace, "geomspace", plan_geomspace, 0,
              TAKES(ENDS, ARGUMENT(DTYPE, "dtype"), FIELD(AXIS, "axis", axes)), "geomspace(1, 8, 4)",
              .lowers = true);
