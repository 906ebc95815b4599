/* Conversions between dtypes, built from C's own where that is defined and the same on every device. */
#include "ir/body.h"

static evi_ref convert(evi_body *body, evi_ref x, evcl_dtype dtype)
{
    return evi_body_dtype(body, x) == dtype ? x : evi_body_add(body, EVI_OP_CONVERT, dtype, x, 0, 0);
}

static evi_ref saturate(evi_body *body, evi_ref x, evcl_dtype dtype)
{
    evcl_dtype source = evi_dtype_widened(evi_body_dtype(body, x));
    x = convert(body, x, source);
    evi_ref highest = evi_body_constant(body, dtype, EVI_HIGHEST);
    /* As a float the highest value may round up, out of range, so it cannot serve to clamp. */
    evi_ref ceiling = convert(body, highest, source);
    evi_ref floor = convert(body, evi_body_constant(body, dtype, EVI_LOWEST), source);
    evi_ref below_ceiling = evi_body_binary(body, EVI_OP_LESS, x, ceiling);
    evi_ref zero = evi_body_constant(body, source, EVI_ZERO);
    evi_ref safe = evi_body_where(body, below_ceiling, x, zero);
    safe = evi_body_where(body, evi_body_binary(body, EVI_OP_LESS, safe, floor), floor, safe);
    evi_ref saturated = evi_body_binary(body, EVI_OP_LESS_EQUAL, ceiling, x);
    return evi_body_where(body, saturated, highest, convert(body, safe, dtype));
}

static evi_ref cast_real(evi_body *body, evi_ref x, evcl_dtype dtype)
{
    evcl_dtype source = evi_body_dtype(body, x);
    if (source == dtype)
        return x;
    if (evi_dtype_is_inexact(source) && !evi_dtype_is_inexact(dtype))
        return saturate(body, x, dtype);
    if (!evi_dtype_is_short_float(dtype))
        return convert(body, x, dtype);
    /* NumPy rounds a double to float16 directly, and ml_dtypes to bfloat16 by way of float32. */
    if (source != EVCL_FLOAT64 || dtype == EVCL_BFLOAT16)
        x = convert(body, x, EVCL_FLOAT32);
    return convert(body, evi_body_add(body, evi_op_rounding_to(dtype), evi_body_dtype(body, x), x, 0, 0),
                   dtype);
}

evi_ref evi_body_cast(evi_body *body, evi_ref x, evcl_dtype dtype)
{
    evcl_dtype source = evi_body_dtype(body, x), part = evi_dtype_real(dtype);
    if (source == dtype)
        return x;
    if (dtype == EVCL_BOOL)
        return evi_body_binary(body, EVI_OP_NOT_EQUAL, x, evi_body_constant(body, source, EVI_ZERO));
    evi_ref real = cast_real(body, evi_body_unary(body, EVI_OP_REAL, x), part);
    if (!evi_dtype_is_complex(dtype))
        return real;
    evi_ref imag = cast_real(body, evi_body_unary(body, EVI_OP_IMAG, x), part);
    return evi_body_add(body, EVI_OP_COMPLEX, dtype, real, imag, 0);
}

evi_ref evi_body_unrounded(evi_body *body, evi_ref half)
{
    const evcl_dtype dtype = evi_body_dtype(body, half);
    const evi_expression *node = &body->nodes[half];
    if (node->op == EVI_OP_CONVERT)
        node = &body->nodes[node->arguments[0]];
    return node->op == evi_op_rounding_to(dtype) && node->dtype != EVCL_FLOAT64
               ? convert(body, node->arguments[0], dtype)
               : half;
}
