#include "base/dtype.h"

#include <math.h>
#include <string.h>

#define ROW(upper, name, kind, size) [EVCL_##upper] = {name, EVI_KIND_##kind, size}
const struct evi_dtype_facts evi_dtypes[] = {ROW(DTYPE_DEFAULT, "default", BOOL, 1),
                                             ROW(BOOL, "bool", BOOL, 1),
                                             ROW(INT8, "int8", SIGNED, 1),
                                             ROW(INT16, "int16", SIGNED, 2),
                                             ROW(INT32, "int32", SIGNED, 4),
                                             ROW(INT64, "int64", SIGNED, 8),
                                             ROW(UINT8, "uint8", UNSIGNED, 1),
                                             ROW(UINT16, "uint16", UNSIGNED, 2),
                                             ROW(UINT32, "uint32", UNSIGNED, 4),
                                             ROW(UINT64, "uint64", UNSIGNED, 8),
                                             ROW(FLOAT16, "float16", FLOAT, 2),
                                             ROW(FLOAT32, "float32", FLOAT, 4),
                                             ROW(FLOAT64, "float64", FLOAT, 8),
                                             ROW(COMPLEX64, "complex64", COMPLEX, 8),
                                             ROW(COMPLEX128, "complex128", COMPLEX, 16)};

size_t evcl_dtype_size(evcl_dtype dtype)
{
    return evi_dtype_is_valid(dtype) ? evi_dtype_size(dtype) : 0;
}

const char *evcl_dtype_name(evcl_dtype dtype)
{
    return (size_t)dtype < EVI_DTYPE_END ? evi_dtypes[dtype].name : "invalid";
}

evcl_dtype evcl_dtype_from_name(const char *name)
{
    for (int dtype = EVCL_BOOL; name && dtype < EVI_DTYPE_END; dtype++)
        if (strcmp(name, evi_dtypes[dtype].name) == 0)
            return (evcl_dtype)dtype;
    return EVCL_DTYPE_DEFAULT;
}

evcl_dtype evi_dtype_of(evi_kind kind, size_t size)
{
    for (int dtype = EVCL_BOOL; dtype < EVI_DTYPE_END; dtype++)
        if (evi_dtype_kind((evcl_dtype)dtype) == kind && evi_dtype_size((evcl_dtype)dtype) == size)
            return (evcl_dtype)dtype;
    return EVCL_DTYPE_DEFAULT;
}

evcl_dtype evi_dtype_real(evcl_dtype dtype)
{
    return dtype == EVCL_COMPLEX64 ? EVCL_FLOAT32 : dtype == EVCL_COMPLEX128 ? EVCL_FLOAT64 : dtype;
}

double evi_half_to_double(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(fraction + 1024, exponent - 25);
    return bits & 0x8000 ? -magnitude : magnitude;
}

uint16_t evi_half_from_double(double value)
{
    int sign = signbit(value) ? 0x8000 : 0;
    double magnitude = fabs(value);
    if (isnan(value))
        return (uint16_t)(sign | 0x7e00);
    if (magnitude >= 65520)
        return (uint16_t)(sign | 0x7c00);
    int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    /* The leading bit, and a carry from rounding, add to the exponent field. */
    int steps = (int)nearbyint(ldexp(magnitude, 10 - exponent));
    return (uint16_t)(sign | (((exponent + 14) << 10) + steps));
}
