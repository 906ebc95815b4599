#include "base/dtype.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    evi_kind kind;
    size_t size;
} dtypes[EVI_DTYPE_END] = {
    [EVCL_DTYPE_DEFAULT] = {"default", EVI_KIND_BOOL, 0},
    [EVCL_BOOL] = {"bool", EVI_KIND_BOOL, 1},
    [EVCL_INT8] = {"int8", EVI_KIND_SIGNED, 1},
    [EVCL_INT16] = {"int16", EVI_KIND_SIGNED, 2},
    [EVCL_INT32] = {"int32", EVI_KIND_SIGNED, 4},
    [EVCL_INT64] = {"int64", EVI_KIND_SIGNED, 8},
    [EVCL_UINT8] = {"uint8", EVI_KIND_UNSIGNED, 1},
    [EVCL_UINT16] = {"uint16", EVI_KIND_UNSIGNED, 2},
    [EVCL_UINT32] = {"uint32", EVI_KIND_UNSIGNED, 4},
    [EVCL_UINT64] = {"uint64", EVI_KIND_UNSIGNED, 8},
    [EVCL_FLOAT16] = {"float16", EVI_KIND_FLOAT, 2},
    [EVCL_FLOAT32] = {"float32", EVI_KIND_FLOAT, 4},
    [EVCL_FLOAT64] = {"float64", EVI_KIND_FLOAT, 8},
    [EVCL_COMPLEX64] = {"complex64", EVI_KIND_COMPLEX, 8},
    [EVCL_COMPLEX128] = {"complex128", EVI_KIND_COMPLEX, 16},
};

size_t evcl_dtype_size(evcl_dtype dtype)
{
    return evi_dtype_is_valid(dtype) ? dtypes[dtype].size : 0;
}

const char *evcl_dtype_name(evcl_dtype dtype)
{
    return (size_t)dtype < EVI_DTYPE_END ? dtypes[dtype].name : "invalid";
}

evcl_dtype evcl_dtype_from_name(const char *name)
{
    for (int dtype = EVCL_BOOL; name && dtype < EVI_DTYPE_END; dtype++)
        if (strcmp(name, dtypes[dtype].name) == 0)
            return (evcl_dtype)dtype;
    return EVCL_DTYPE_DEFAULT;
}

evi_kind evi_dtype_kind(evcl_dtype dtype)
{
    return dtypes[dtype].kind;
}

evcl_dtype evi_dtype_of(evi_kind kind, size_t size)
{
    for (int dtype = EVCL_BOOL; dtype < EVI_DTYPE_END; dtype++)
        if (dtypes[dtype].kind == kind && dtypes[dtype].size == size)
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
