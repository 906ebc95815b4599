#include "user/snippets/c_arithmetic.h"

#include "base/vector.h"

typedef struct c_operator {
    const char *signs; /* its own, and its compound assignment's */
    evi_op op;
    int precedence;
} c_operator;

/* No remainder: C's differs from NumPy's. */
static const c_operator operators[] = {
    {"||", EVI_OP_LOGICAL_OR, 1},
    {"&&", EVI_OP_LOGICAL_AND, 2},
    {"| |=", EVI_OP_BITWISE_OR, 3},
    {"^ ^=", EVI_OP_BITWISE_XOR, 4},
    {"& &=", EVI_OP_BITWISE_AND, 5},
    {"==", EVI_OP_EQUAL, 6},
    {"!=", EVI_OP_NOT_EQUAL, 6},
    {"<", EVI_OP_LESS, 7},
    {"<=", EVI_OP_LESS_EQUAL, 7},
    {">", EVI_OP_GREATER, 7},
    {">=", EVI_OP_GREATER_EQUAL, 7},
    {"<< <<=", EVI_OP_BITWISE_LEFT_SHIFT, 8},
    {">> >>=", EVI_OP_BITWISE_RIGHT_SHIFT, 8},
    {"+ +=", EVI_OP_ADD, 9},
    {"- -=", EVI_OP_SUBTRACT, 9},
    {"* *=", EVI_OP_MULTIPLY, 10},
    {"/ /=", EVI_OP_DIVIDE, 10},
};

static const c_operator *find_operator(evi_c_token sign)
{
    for (size_t i = 0; i < EVI_COUNT(operators); i++)
        if (evi_c_is_among(sign, operators[i].signs))
            return &operators[i];
    return NULL;
}

int evi_c_precedence(evi_c_token token)
{
    const c_operator *found = find_operator(token);
    return found && token.length == strcspn(found->signs, " ") ? found->precedence : 0;
}

static evcl_dtype promoted(const evi_c_arithmetic *c, evi_ref x)
{
    evcl_dtype dtype = evi_body_dtype(&c->body, x);
    return evi_dtype_size(dtype) < 4 ? EVCL_INT32 : dtype;
}

/* C's usual arithmetic conversions. */
static evcl_dtype common_dtype(const evi_c_arithmetic *c, evi_ref x, evi_ref y)
{
    evcl_dtype a = promoted(c, x), b = promoted(c, y);
    if (evi_dtype_is_inexact(a) || evi_dtype_is_inexact(b) || evi_dtype_size(a) == evi_dtype_size(b))
        return EVI_MAX(a, b);
    return evi_dtype_size(a) > evi_dtype_size(b) ? a : b;
}

evi_ref evi_c_unary(evi_c_arithmetic *c, evi_c_token sign, evi_ref x)
{
    evi_body *body = &c->body;
    if (evi_c_is(sign, "!"))
        return evi_body_unary(body, EVI_OP_LOGICAL_NOT, evi_body_cast(body, x, EVCL_BOOL));
    x = evi_body_cast(body, x, promoted(c, x));
    if (evi_c_is(sign, "~"))
        return evi_dtype_is_integer(promoted(c, x)) ? evi_body_unary(body, EVI_OP_BITWISE_INVERT, x)
                                                    : evi_c_refuse(c);
    return evi_c_is(sign, "-") ? evi_body_unary(body, EVI_OP_NEGATIVE, x) : x;
}

/* OpenCL C takes the count modulo the width. */
static evi_ref shift(evi_c_arithmetic *c, evi_op op, evi_ref x, evi_ref count)
{
    evi_body *body = &c->body;
    evcl_dtype dtype = promoted(c, x);
    const char *last_bit = evi_dtype_size(dtype) == 4 ? "31" : "63";
    evi_ref mask = evi_c_literal(c, (evi_c_token){.kind = EVI_C_NUMBER, .start = last_bit, .length = 2});
    count = evi_body_binary(body, EVI_OP_BITWISE_AND, evi_body_cast(body, count, dtype),
                            evi_body_cast(body, mask, dtype));
    return evi_body_binary(body, op, evi_body_cast(body, x, dtype), count);
}

evi_ref evi_c_binary(evi_c_arithmetic *c, evi_c_token sign, evi_ref x, evi_ref y)
{
    const c_operator *found = find_operator(sign);
    if (!found)
        return evi_c_refuse(c);
    const evi_op_facts *facts = evi_op_describe(found->op);
    evcl_dtype dtype = facts->promotion == EVI_PROMOTE_TO_BOOL ? EVCL_BOOL : common_dtype(c, x, y);
    if (evi_dtype_is_inexact(dtype) ? facts->kinds == EVI_KINDS_BITS : found->op == EVI_OP_DIVIDE)
        return evi_c_refuse(c);
    if (found->op == EVI_OP_BITWISE_LEFT_SHIFT || found->op == EVI_OP_BITWISE_RIGHT_SHIFT)
        return shift(c, found->op, x, y);
    x = evi_body_cast(&c->body, x, dtype);
    return evi_body_binary(&c->body, found->op, x, evi_body_cast(&c->body, y, dtype));
}

/* OpenCL C has no float conditions. */
evi_ref evi_c_conditional(evi_c_arithmetic *c, evi_ref condition, evi_ref x, evi_ref y)
{
    evi_body *body = &c->body;
    evcl_dtype dtype = common_dtype(c, x, y);
    if (evi_dtype_is_inexact(evi_body_dtype(body, condition)))
        return evi_c_refuse(c);
    condition = evi_body_cast(body, condition, EVCL_BOOL);
    x = evi_body_cast(body, x, dtype);
    return evi_body_where(body, condition, x, evi_body_cast(body, y, dtype));
}

/* As OpenCL defines them: y if it is beyond x, and for fmin and fmax also if x is NaN. */
static evi_ref extreme(evi_body *body, evi_c_token name, evi_ref x, evi_ref y)
{
    if (evi_dtype_is_integer(evi_body_dtype(body, x)))
        return evi_body_binary(body, evi_c_is(name, "max") ? EVI_OP_MAXIMUM : EVI_OP_MINIMUM, x, y);
    evi_ref takes_y =
        evi_body_binary(body, evi_c_is_among(name, "max fmax") ? EVI_OP_LESS : EVI_OP_GREATER, x, y);
    if (evi_c_is_among(name, "fmin fmax"))
        takes_y = evi_body_binary(body, EVI_OP_LOGICAL_OR, takes_y, evi_body_unary(body, EVI_OP_ISNAN, x));
    return evi_body_where(body, takes_y, y, x);
}

/* The builtin that is the same function of floats, or EVI_OP_LOAD. */
static evi_op float_builtin(evi_c_token name)
{
    static const char same_name[] = "acos acosh asin asinh atan atan2 atanh ceil copysign cos cosh exp expm1 "
                                    "floor hypot log log10 log1p log2 pow sin sinh sqrt tan tanh trunc";
    if (!evi_c_is_among(name, same_name))
        return evi_c_is(name, "fabs") ? EVI_OP_ABS : evi_c_is(name, "rint") ? EVI_OP_ROUND : EVI_OP_LOAD;
    evi_op op = EVI_OP_ABS;
    while (!evi_c_is(name, evi_op_describe(op)->name))
        op++;
    return op;
}

evi_ref evi_c_function(evi_c_arithmetic *c, evi_c_token name, const evi_ref *arguments, int count)
{
    evi_body *body = &c->body;
    evi_ref x = arguments[0], y = arguments[count - 1];
    evcl_dtype dtype = evi_body_dtype(body, x), other = evi_body_dtype(body, y);
    bool floats = evi_dtype_is_inexact(dtype), takes_integers = evi_c_is_among(name, "min max");
    /* Overloads settle pow(x, 2) by its first argument. Other mixtures are ambiguous. */
    if (dtype == EVCL_BOOL || !(floats || takes_integers) ||
        (other != dtype && (takes_integers || other != EVCL_INT32)))
        return evi_c_refuse(c);
    y = evi_body_cast(body, y, dtype);
    if (count == 2 && evi_c_is_among(name, "min max fmin fmax"))
        return extreme(body, name, x, y);
    evi_op op = float_builtin(name);
    if (evi_op_describe(op)->arity != count)
        return evi_c_refuse(c);
    return count == 1 ? evi_body_unary(body, op, x) : evi_body_binary(body, op, x, y);
}
