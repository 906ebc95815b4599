/* Functions that take a number apart, and tests of its parts. */
#include "ops/compose.h"
#include "ops/indexing/operands.h"

#include <math.h>

static bool give_both(evi_call *call, const evi_request *request, evcl_array first, evcl_array second)
{
    const evcl_array results[] = {first, second};
    const char *const names[] = {"the first output", "the second output"};
    const evcl_shape shape = evi_array_shape(&first);
    evi_operand outputs[2];
    for (int i = 0; i < 2; i++) {
        const evi_operand source = evi_nested_operand(&results[i]);
        if (!evi_call_ok(call) ||
            !evi_call_output_to(call, names[i], request->out[i], results[i].dtype, &shape, &outputs[i]) ||
            !evi_graph_store(call->graph, &outputs[i], evi_term_load(call->graph, &source)))
            return false;
    }
    return evi_check_apart(call, names[0], &outputs[0], names[1], &outputs[1]);
}

static bool plan_divmod(evi_call *call, const evi_request *request)
{
    const evcl_array x = evi_input(call, "x", request->in[0]), y = evi_input(call, "y", request->in[1]);
    const evcl_array quotient = BINARY(floor_divide, x, y);
    return give_both(call, request, quotient, BINARY(remainder, x, y));
}

static evcl_array float_input(evi_call *call, const evi_request *request)
{
    const evcl_array x = evi_input(call, "x", request->in[0]);
    return evi_cast(call, x, evi_real_result(call, "x", EVI_PROMOTE_TO_FLOAT, &x));
}

static bool plan_frexp(evi_call *call, const evi_request *request)
{
    const evcl_array x = float_input(call, request);
    const evcl_array has_digits = AND(UNARY(isfinite, x), x);
    const evcl_array above = ADD(UNARY(ilogb, x), evcl_int(1));
    const evcl_array exponent = WHERE(has_digits, above, evcl_int(0));
    return give_both(call, request, BINARY(ldexp, x, UNARY(negative, exponent)), exponent);
}

static bool plan_modf(evi_call *call, const evi_request *request)
{
    const evcl_array x = float_input(call, request), whole = UNARY(trunc, x);
    const evcl_array infinite = UNARY(isinf, x);
    const evcl_array rest = WHERE(infinite, evcl_int(0), SUB(x, whole));
    return give_both(call, request, BINARY(copysign, rest, x), whole);
}

static const evi_parameter alone[] = {ARGUMENT(DATA, "x"), {0}};

EVI_OPERATION(divmod, "divmod", plan_divmod, 0, TAKES(ARGUMENT(DATA, "x1"), ARGUMENT(DATA, "x2")),
              "divmod(n, 3)", .results = "quotient|remainder", .lowers = true);
EVI_OPERATION(frexp, "frexp", plan_frexp, 0, alone, "frexp(v)", .results = "mantissa|exponent",
              .lowers = true);
EVI_OPERATION(modf, "modf", plan_modf, 0, alone, "modf(v)", .results = "fraction|whole", .lowers = true);

/* The variant is the infinity's sign. */
static bool plan_is_infinity(evi_call *call, const evi_request *request)
{
    const evcl_array infinity = evcl_float(copysign(INFINITY, request->operation->variant));
    return evi_check_real(call, "x", request->in[0]) &&
           evi_give(call, request->out[0], BINARY(equal, *request->in[0], infinity));
}

/* The variant is whether it asks for the opposite. */
static bool plan_is_real(evi_call *call, const evi_request *request)
{
    const evcl_array is_real = NOT(UNARY(imag, *request->in[0]));
    return evi_give(call, request->out[0], request->operation->variant ? NOT(is_real) : is_real);
}

EVI_OPERATION(isposinf, "isposinf", plan_is_infinity, 1, alone, "isposinf(v)", .lowers = true);
EVI_OPERATION(isneginf, "isneginf", plan_is_infinity, -1, alone, "isneginf(v)", .lowers = true);
EVI_OPERATION(isreal, "isreal", plan_is_real, false, alone, "isreal(v)", .lowers = true);
EVI_OPERATION(iscomplex, "iscomplex", plan_is_real, true, alone, "iscomplex(v)", .lowers = true);
