/* Python's math module. Its results are Python's numbers, so they are weak, and the host knows those of its
 * own. */
#include "lang/names.h"
#include "lang/objects.h"

#include <math.h>

/* By NumPy's names, which serve for numbers on the device. */
static const struct {
    const char *numpys;
    double (*unary)(double);
    double (*binary)(double, double);
    bool gives_int;
} functions[] = {
    {"floor", floor, .gives_int = true},
    {"ceil", ceil, .gives_int = true},
    {"trunc", trunc, .gives_int = true},
    {"sqrt", .unary = sqrt},
    {"cbrt", .unary = cbrt},
    {"exp", .unary = exp},
    {"expm1", .unary = expm1},
    {"log", .unary = log},
    {"log2", .unary = log2},
    {"log10", .unary = log10},
    {"log1p", .unary = log1p},
    {"sin", .unary = sin},
    {"cos", .unary = cos},
    {"tan", .unary = tan},
    {"asin", .unary = asin},
    {"acos", .unary = acos},
    {"atan", .unary = atan},
    {"sinh", .unary = sinh},
    {"cosh", .unary = cosh},
    {"tanh", .unary = tanh},
    {"asinh", .unary = asinh},
    {"acosh", .unary = acosh},
    {"atanh", .unary = atanh},
    {"erf", .unary = erf},
    {"erfc", .unary = erfc},
    {"tgamma", .unary = tgamma},
    {"fabs", .unary = fabs},
    {"atan2", .binary = atan2},
    {"hypot", .binary = hypot},
    {"pow", .binary = pow},
    {"fmod", .binary = fmod},
    {"copysign", .binary = copysign},
};

static evi_value *apply(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    int which = 0;
    while (strcmp(functions[which].numpys,
                  strcmp(self->names, "math.gamma") == 0 ? "tgamma" : self->names + strlen("math.")) != 0)
        which++;
    const bool is_binary = functions[which].binary, gives_int = functions[which].gives_int;
    if (gives_int && (evi_value_is_too_wide(arguments[0]) || evi_dtype_is_integer(arguments[0]->view.dtype)))
        return evi_call_by_name(m, "int", arguments[0]);
    evi_value *x = evi_call_by_name(m, "float", arguments[0]),
              *y = is_binary ? evi_call_by_name(m, "float", arguments[1]) : x, *result;
    if (!x || !y)
        return NULL;
    if (x->kind == EVI_VALUE_NUMBER && y->kind == EVI_VALUE_NUMBER) {
        const double a = x->number.real, b = y->number.real;
        const double value = is_binary ? functions[which].binary(a, b) : functions[which].unary(a);
        if (isnan(value) ? !isnan(a) && !isnan(b) : isinf(value) && isfinite(a) && isfinite(b))
            return evi_refuse(m, EVCL_ERROR_ARGUMENT,
                              "the argument is outside its domain, or the result is too large");
        result = evi_value_number(&m->graph, (evi_number){.kind = EVI_KIND_FLOAT, .real = value},
                                  x->literal && y->literal);
    } else {
        result = evi_call_named(m, functions[which].numpys, (evi_value *const[]){x, y}, 1 + is_binary);
    }
    return evi_call_by_name(m, gives_int ? "int" : "float", result);
}

static evi_value *logarithm(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *parts[] = {apply(m, self, arguments), arguments[1] ? apply(m, self, arguments + 1) : NULL};
    return parts[0] && parts[1]   ? evi_operate(m, EVI_OP_DIVIDE, parts)
           : evi_call_ok(m->call) ? parts[0]
                                  : NULL;
}

static evi_value *convert_angle(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evi_number factor = {.kind = EVI_KIND_FLOAT, .real = self->variant ? 180 / M_PI : M_PI / 180};
    evi_value *factors[] = {evi_call_by_name(m, "float", arguments[0]),
                            evi_value_number(&m->graph, factor, true)};
    return factors[0] && factors[1] ? evi_operate(m, EVI_OP_MULTIPLY, factors) : NULL;
}

static evi_value *classify(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *x = evi_call_by_name(m, "float", arguments[0]);
    if (!x || x->kind != EVI_VALUE_NUMBER)
        return evi_call_by_name(m, ".item", evi_call_by_name(m, self->names + strlen("math."), x));
    const double value = x->number.real;
    return evi_bool_value(m, self->variant == EVI_OP_ISNAN   ? isnan(value)
                             : self->variant == EVI_OP_ISINF ? isinf(value)
                                                             : isfinite(value));
}

static evi_value *product(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    int64_t count = 0;
    const evi_value *factors = self->variant ? NULL : evi_items_of(m, arguments[0], EVI_VALUE_LIST);
    if (self->variant ? !evi_as_integer(m, arguments[0], "n", &count) : !factors)
        return NULL;
    if (count < 0)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "n cannot be negative");
    evi_value *total = evi_integer_value(m, 1);
    for (int64_t i = 0; total && i < (factors ? factors->count : count); i++) {
        evi_value *factor = factors ? factors->items[i] : evi_integer_value(m, i + 1);
        total = factor ? evi_operate(m, EVI_OP_MULTIPLY, (evi_value *const[]){total, factor}) : NULL;
    }
    return total;
}

static const evi_parameter one[] = {ARGUMENT(REAL, "x"), {0}},
                           two[] = {ARGUMENT(REAL, "x"), ARGUMENT(REAL, "y"), {0}};

#define ONE(name)                    \
    {                                \
        "math." #name, one, apply, 0 \
    }
#define TWO(name)                    \
    {                                \
        "math." #name, two, apply, 0 \
    }

/* clang-format off */
const evi_builtin evi_math_builtins[] = {
    ONE(floor), ONE(ceil), ONE(trunc), ONE(sqrt), ONE(cbrt), ONE(exp), ONE(expm1), ONE(log2), ONE(log10),
    ONE(log1p), ONE(sin), ONE(cos), ONE(tan), ONE(asin), ONE(acos), ONE(atan), ONE(sinh), ONE(cosh), ONE(tanh),
    ONE(asinh), ONE(acosh), ONE(atanh), ONE(erf), ONE(erfc), ONE(gamma), ONE(fabs),
    TWO(atan2), TWO(hypot), TWO(pow), TWO(fmod), TWO(copysign),
    {"math.log", TAKES(ARGUMENT(REAL, "x"), ARGUMENT(REAL, "?base")), logarithm, 0},
    {"math.radians", one, convert_angle, false},
    {"math.degrees", one, convert_angle, true},
    {"math.isnan", one, classify, EVI_OP_ISNAN},
    {"math.isinf", one, classify, EVI_OP_ISINF},
    {"math.isfinite", one, classify, EVI_OP_ISFINITE},
    {"math.prod", TAKES(ARGUMENT(UNUSED, "iterable")), product, false},
    {"math.factorial", TAKES(ARGUMENT(INTEGER, "n")), product, true},
    {0},
};
/* clang-format on */
