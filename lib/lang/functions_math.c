/* The elementwise functions of expressions. */
#include "lang/functions.h"

#include "ir/promote.h"

#include <evcl/view.h>

#include <math.h>

evi_value *evi_complex_part(evi_machine *m, evi_value *x, bool imaginary)
{
    if (!(x = evi_as_operand(m, x, "x")))
        return NULL;
    bool is_complex = evi_dtype_is_complex(x->view.dtype);
    if (x->kind == EVI_VALUE_NUMBER) {
        const evi_number *number = &x->number;
        evi_pin(m, x);
        const evi_number part = {.kind = EVI_KIND_FLOAT, .real = imaginary ? number->imag : number->real};
        return evi_value_number(
            &m->terms,
            number->kind >= EVI_KIND_FLOAT ? part : evi_number_integer(imaginary ? 0 : number->integer),
            x->literal);
    }
    if (!is_complex && !imaginary)
        return x;
    if (is_complex && !x->immutable)
        return evi_view(m, x, imaginary ? evcl_imag_view(x->view) : evcl_real_view(x->view));
    return evi_apply(m, imaginary ? EVI_OP_IMAG : EVI_OP_REAL, &x);
}

static evi_value *elementwise(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_op op = (evi_op)self->variant;
    return op == EVI_OP_REAL || op == EVI_OP_IMAG ? evi_complex_part(m, arguments[0], op == EVI_OP_IMAG)
                                                  : evi_apply(m, op, arguments);
}

/* Unlike the others, NumPy's where() gives an array even without axes. */
static evi_value *where(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *result = elementwise(m, self, arguments);
    if (result)
        result->immutable = false;
    return result;
}

static bool is_ignored_bound(const evi_value *bound, const evi_value *x, bool upper)
{
    return evi_clip_ignores(&bound->view, &x->view, upper) ||
           (evi_value_is_too_wide(bound) && evi_dtype_is_integer(x->view.dtype) &&
            (bound->number.integer > 0) == upper);
}

static evi_value *as_dtype(evi_machine *m, const evi_value *x, evcl_dtype dtype)
{
    return evi_value_result(&m->terms, evi_value_term_as(&m->terms, x, dtype));
}

static evi_value *combine(evi_machine *m, evi_op op, evi_value *x, evi_value *y)
{
    return x && y ? evi_apply(m, op, (evi_value *const[]){x, y}) : NULL;
}

static evi_value *clip(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    (void)self;
    evi_pin(m, arguments[0]);
    evi_value *x = evi_as_array_value(m, arguments[0], "x", 0), *bounds[2] = {0};
    if (!x)
        return NULL;
    const evcl_array *views[3] = {&x->view};
    int count = 1;
    for (int upper = 0; upper <= 1; upper++) {
        evi_value *bound = evi_as_operand(m, arguments[1 + upper], upper ? "max" : "min");
        if (bound && !is_ignored_bound(bound, x, upper)) {
            bounds[upper] = bound;
            views[count++] = &bound->view;
        }
    }
    evcl_dtype dtype = evi_promote(EVI_PROMOTE_COMMON, views, count, m->call->context->default_float);
    x = as_dtype(m, x, dtype);
    for (int upper = 0; upper <= 1; upper++) {
        evi_value *bound = bounds[upper];
        if (!bound)
            continue;
        /* A bound beyond a narrow dtype has no effect, and must not wrap. */
        if (evi_dtype_is_integer(dtype) && evi_dtype_size(dtype) < 8 && bound->view.dtype == EVCL_INT64)
            bound = evi_at_full_width(m, bound);
        x = combine(m, upper ? EVI_OP_MINIMUM : EVI_OP_MAXIMUM, x, bound);
    }
    return as_dtype(m, x, dtype);
}

/* As NumPy does it: scale by a power of ten, round, and scale back. */
static evi_value *round_to_decimals(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    int64_t decimals = 0;
    evi_value *x = evi_as_array_value(m, arguments[0], "x", 0);
    if (!x || !evi_as_integer(m, arguments[1], "decimals", &decimals))
        return NULL;
    evcl_dtype dtype = x->view.dtype;
    if (!decimals || (decimals > 0 && !evi_dtype_is_inexact(dtype)))
        return elementwise(m, self, &x);
    const evi_number power = {.kind = EVI_KIND_FLOAT, .real = pow(10, fabs((double)decimals))};
    evi_value *scale = evi_value_number(&m->terms, power, arguments[1]->literal);
    evi_value *scaled = combine(m, decimals > 0 ? EVI_OP_MULTIPLY : EVI_OP_DIVIDE, x, scale);
    evi_value *whole = scaled ? elementwise(m, self, &scaled) : NULL;
    return as_dtype(m, combine(m, decimals > 0 ? EVI_OP_DIVIDE : EVI_OP_MULTIPLY, whole, scale), dtype);
}

bool evi_takes_numbers_as_data(const evi_value *function)
{
    evi_handler *handler = function->kind == EVI_VALUE_FUNCTION ? function->function->handler : NULL;
    return handler == elementwise || handler == where || handler == clip;
}

#define PARAMETERS_1 "x"
#define PARAMETERS_2 "x1 x2"
#define ROW(upper, name, arity, ...) {#name, PARAMETERS_##arity, elementwise, EVI_OP_##upper},

const evi_builtin evi_math_builtins[] = {
    {"round|around|.round", "x|a ? decimals", round_to_decimals, EVI_OP_ROUND}, /* hides the plain one */
    EVI_ELEMENTWISE_OPS(ROW)
    /* NumPy's own names. */
    {"absolute", "x", elementwise, EVI_OP_ABS},
    {"arccos", "x", elementwise, EVI_OP_ACOS},
    {"arccosh", "x", elementwise, EVI_OP_ACOSH},
    {"arcsin", "x", elementwise, EVI_OP_ASIN},
    {"arcsinh", "x", elementwise, EVI_OP_ASINH},
    {"arctan", "x", elementwise, EVI_OP_ATAN},
    {"arctan2", "x1 x2", elementwise, EVI_OP_ATAN2},
    {"arctanh", "x", elementwise, EVI_OP_ATANH},
    {"conjugate|.conj|.conjugate", "x", elementwise, EVI_OP_CONJ},
    {"invert", "x", elementwise, EVI_OP_BITWISE_INVERT},
    {"left_shift", "x1 x2", elementwise, EVI_OP_BITWISE_LEFT_SHIFT},
    {"mod", "x1 x2", elementwise, EVI_OP_REMAINDER},
    {"power", "x1 x2", elementwise, EVI_OP_POW},
    {"right_shift", "x1 x2", elementwise, EVI_OP_BITWISE_RIGHT_SHIFT},
    {"true_divide", "x1 x2", elementwise, EVI_OP_DIVIDE},
    {"where", "condition x1 x2", where, EVI_OP_WHERE},
    {"clip|.clip", "x ? min|a_min max|a_max", clip, 0},
    {0},
};
