/* Adds the elementwise builtins to a body. Those that are others in disguise are rewritten here, so the
 * device library only holds the rest. */
#include "ir/body.h"

static evi_ref primitive(evi_body *body, evi_op op, evi_ref x, evi_ref y)
{
    evcl_dtype result = evi_op_result(op, evi_body_dtype(body, x));
    evi_ref node = evi_body_add(body, op, result, x, y, 0);
    /* Short floats are computed as float32, and each step rounds as NumPy's does. */
    return evi_dtype_is_short_float(result)
               ? evi_body_add(body, evi_op_rounding_to(result), result, node, 0, 0)
               : node;
}

evi_ref evi_body_unary(evi_body *body, evi_op op, evi_ref x)
{
    evcl_dtype dtype = evi_body_dtype(body, x);
    bool exact = !evi_dtype_is_inexact(dtype), real = !evi_dtype_is_complex(dtype);
    switch (op) {
    case EVI_OP_POSITIVE:
        return x;
    case EVI_OP_SQUARE:
        return primitive(body, EVI_OP_MULTIPLY, x, x);
    case EVI_OP_FABS:
        return primitive(body, EVI_OP_ABS, x, 0);
    case EVI_OP_RINT:
        return primitive(body, EVI_OP_ROUND, x, 0);
    case EVI_OP_ISNAN:
        return primitive(body, EVI_OP_NOT_EQUAL, x, x);
    case EVI_OP_LOGICAL_NOT:
        return primitive(body, EVI_OP_BITWISE_INVERT, x, 0);
    case EVI_OP_REAL:
    case EVI_OP_CONJ:
        if (real)
            return x;
        break;
    case EVI_OP_IMAG:
        if (real)
            return evi_body_constant(body, dtype, EVI_ZERO);
        break;
    case EVI_OP_CEIL:
    case EVI_OP_FLOOR:
    case EVI_OP_TRUNC:
    case EVI_OP_ROUND:
        if (exact)
            return x;
        break;
    case EVI_OP_ISINF:
    case EVI_OP_ISFINITE:
        if (exact)
            return evi_body_constant(body, EVCL_BOOL, op == EVI_OP_ISINF ? EVI_ZERO : EVI_ONE);
        break;
    case EVI_OP_SIGNBIT:
        if (exact)
            return primitive(body, EVI_OP_LESS, x, evi_body_constant(body, dtype, EVI_ZERO));
        break;
    case EVI_OP_RECIPROCAL:
        if (!exact)
            return primitive(body, EVI_OP_DIVIDE, evi_body_constant(body, dtype, EVI_ONE), x);
        break;
    default:
        break;
    }
    return primitive(body, op, x, 0);
}

/* An int64 against a uint64, in either order: a negative value is the smaller, and the rest compare unsigned.
 */
static evi_ref compare_mixed(evi_body *body, evi_op op, evi_ref x, evi_ref y)
{
    bool signed_first = evi_body_dtype(body, x) == EVCL_INT64;
    evi_ref negative = evi_body_unary(body, EVI_OP_SIGNBIT, signed_first ? x : y);
    bool holds_if_negative = op == EVI_OP_NOT_EQUAL || (op != EVI_OP_EQUAL && signed_first);
    evi_ref if_negative = evi_body_constant(body, EVCL_BOOL, holds_if_negative ? EVI_ONE : EVI_ZERO);
    x = evi_body_cast(body, x, EVCL_UINT64);
    y = evi_body_cast(body, y, EVCL_UINT64);
    return evi_body_where(body, negative, if_negative, primitive(body, op, x, y));
}

static evi_ref compare(evi_body *body, evi_op op, evi_ref left, evi_ref right)
{
    if (evi_body_dtype(body, left) != evi_body_dtype(body, right))
        return compare_mixed(body, op, left, right);
    return primitive(body, op, left, right);
}

evi_ref evi_body_binary(evi_body *body, evi_op op, evi_ref x, evi_ref y)
{
    evcl_dtype dtype = evi_body_dtype(body, x);
    if (op == EVI_OP_GATHER)
        return evi_body_add(body, op, dtype, x, y, 0);
    if (op == EVI_OP_GREATER || op == EVI_OP_GREATER_EQUAL)
        return compare(body, op == EVI_OP_GREATER ? EVI_OP_LESS : EVI_OP_LESS_EQUAL, y, x);
    if (evi_op_describe(op)->promotion == EVI_PROMOTE_TO_COMPARE)
        return compare(body, op, x, y);
    if (op == EVI_OP_NEXTAFTER && evi_dtype_is_short_float(dtype))
        return evi_body_add(body, dtype == EVCL_FLOAT16 ? EVI_OP_NEXTAFTER_HALF : EVI_OP_NEXTAFTER_BFLOAT,
                            dtype, x, y, 0);
    if (op == EVI_OP_LOGICAL_OR || (op == EVI_OP_ADD && dtype == EVCL_BOOL))
        op = EVI_OP_BITWISE_OR;
    else if (op == EVI_OP_LOGICAL_AND || (op == EVI_OP_MULTIPLY && dtype == EVCL_BOOL))
        op = EVI_OP_BITWISE_AND;
    else if (op == EVI_OP_LOGICAL_XOR)
        op = EVI_OP_BITWISE_XOR;
    else if (op == EVI_OP_FLOAT_POWER)
        op = EVI_OP_POW;
    else if ((op == EVI_OP_FMAX || op == EVI_OP_FMIN) && !evi_dtype_is_inexact(dtype))
        op = op == EVI_OP_FMAX ? EVI_OP_MAXIMUM : EVI_OP_MINIMUM;
    return primitive(body, op, x, y);
}
