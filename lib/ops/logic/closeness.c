/* Comparing whole arrays, exactly or within a tolerance. */
#include "ops/compose.h"

#include <evcl/logic.h>

static evcl_array tolerance(evi_call *call, const char *argument, const evcl_array *given, double fallback)
{
    return evi_is_given(given) ? evi_input(call, argument, given) : evcl_float(fallback);
}

static evcl_array or_both_nan(evi_call *call, evcl_array same, evcl_array x, evcl_array y, bool equal_nan)
{
    return equal_nan ? OR(same, AND(UNARY(isnan, x), UNARY(isnan, y))) : same;
}

/* The variant is whether all must be. */
static bool plan_isclose(evi_call *call, const evi_request *request)
{
    const evcl_isclose_params *params = request->params;
    const evcl_array x = evi_input(call, "x", request->in[0]);
    const evcl_array relative = tolerance(call, "params.rtol", &params->rtol, 1e-5),
                     absolute = tolerance(call, "params.atol", &params->atol, 1e-8);
    evcl_array y = evi_input(call, "y", request->in[1]);
    y = evi_cast(call, y,
                 evi_inexact_dtype(call, y.flags & EVCL_ARRAY_WEAK ? evi_common_dtype(call, x, y) : y.dtype));
    const evcl_array near =
        BINARY(less_equal, UNARY(abs, SUB(x, y)), ADD(absolute, MUL(relative, UNARY(abs, y))));
    const evcl_array close =
        or_both_nan(call, OR(AND(near, UNARY(isfinite, y)), BINARY(equal, x, y)), x, y, params->equal_nan);
    return evi_give_result(call, request, request->operation->variant ? UNARY(all, close) : close);
}

#define PARAMS evcl_isclose_params
static const evi_parameter within[] = {ARGUMENT(ARRAY, "a"),
                                       ARGUMENT(ARRAY, "b"),
                                       FIELD(ARRAY, "?rtol", rtol),
                                       FIELD(ARRAY, "atol", atol),
                                       FIELD(FLAG, "equal_nan", equal_nan),
                                       {0}};

EVI_OPERATION(isclose, "isclose", plan_isclose, false, within, "isclose(v, v)", .lowers = true);
EVI_OPERATION(allclose, "allclose", plan_isclose, true, within, "allclose(v, v)", .lowers = true);

/* The variant is whether the shapes need only broadcast. */
static bool plan_array_equal(evi_call *call, const evi_request *request)
{
    const evcl_array x = evi_array_input(call, "x", request->in[0]),
                     y = evi_array_input(call, "y", request->in[1]);
    evcl_shape shape = evi_array_shape(&x);
    evi_error unused;
    evi_error_init(&unused, NULL);
    if (!(request->operation->variant ? evi_broadcast_with(&shape, &y, &unused)
                                      : evi_array_has_shape(&y, &shape)))
        return evi_give_result(call, request, evi_cast(call, evcl_bool(false), EVCL_BOOL));
    return evi_give_result(call, request,
                           UNARY(all, or_both_nan(call, BINARY(equal, x, y), x, y, request->integers[0])));
}

EVI_OPERATION(array_equal, "array_equal", plan_array_equal, false,
              TAKES(ARGUMENT(TYPED, "a1"), ARGUMENT(TYPED, "a2"), ARGUMENT(FLAG, "?equal_nan")),
              "array_equal(v, v)", .lowers = true);
EVI_OPERATION(array_equiv, "array_equiv", plan_array_equal, true,
              TAKES(ARGUMENT(TYPED, "a1"), ARGUMENT(TYPED, "a2")), "array_equiv(v, v)", .lowers = true);
