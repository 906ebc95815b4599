#include "base/dtype.h"

#include <math.h>
#include <string.h>

static const char *const names[EVI_DTYPE_END] = {"default", "bool",    "int8",    "int16",     "int32",
                                                 "int64",   "uint8",   "uint16",  "uint32",    "uint64",
                                                 "float16", "float32", "float64", "complex64", "complex128"};

size_t evcl_dtype_size(evcl_dtype dtype)
{
    return evi_dtype_is_valid(dtype) ? evi_dtype_size(dtype) : 0;
}

const char *evcl_dtype_name(evcl_dtype dtype)
{
    return (size_t)dtype < EVI_DTYPE_END ? names[dtype] : "invalid";
}

evcl_dtype evcl_dtype_from_name(const char *name)
{
    for (int dtype = EVCL_BOOL; name && dtype < EVI_DTYPE_END; dtype++)
        if (strcmp(name, names[dtype]) == 0)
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
