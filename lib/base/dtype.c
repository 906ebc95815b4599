#include "base/dtype.h"

#include <math.h>
#include <string.h>

#define ROW(upper, name, kind, ...) [EVCL_##upper] = {name, EVI_KIND_##kind, .size = __VA_ARGS__}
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
                                             ROW(FLOAT16, "float16", FLOAT, 2, 10, -14),
                                             ROW(FLOAT32, "float32", FLOAT, 4, 23, -126),
                                             ROW(FLOAT64, "float64", FLOAT, 8, 52, -1022),
                                             ROW(COMPLEX64, "complex64", COMPLEX, 8),
                                             ROW(COMPLEX128, "complex128", COMPLEX, 16),
                                             ROW(BFLOAT16, "bfloat16", FLOAT, 2, 7, -126)};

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

static int infinity_bits(evcl_dtype dtype)
{
    return 0x8000 - (1 << evi_dtypes[dtype].fraction_bits);
}

double evi_short_float_to_double(evcl_dtype dtype, uint16_t bits)
{
    const int places = evi_dtypes[dtype].fraction_bits, size = bits & 0x7fff;
    const int binades = size >> places ? (size >> places) - 1 : 0; /* above that of the subnormals */
    double magnitude =
        size > infinity_bits(dtype) ? NAN
        : size == infinity_bits(dtype)
            ? INFINITY
            : ldexp(size - (binades << places), evi_dtypes[dtype].least_exponent + binades - places);
    return bits & 0x8000 ? -magnitude : magnitude;
}

uint16_t evi_short_float_from_double(evcl_dtype dtype, double value)
{
    const int places = evi_dtypes[dtype].fraction_bits, least = evi_dtypes[dtype].least_exponent;
    const int sign = signbit(value) ? 0x8000 : 0, infinity = infinity_bits(dtype);
    /* ml_dtypes and PyTorch reach bfloat16 by way of float32. */
    double magnitude = fabs(dtype == EVCL_BFLOAT16 ? (float)value : value);
    if (!isfinite(magnitude))
        return (uint16_t)(sign | infinity | (isnan(value) ? 1 << (places - 1) : 0));
    int exponent = magnitude < ldexp(1, least) ? least : ilogb(magnitude);
    /* The leading bit, and a carry from rounding, add to the exponent field. */
    int size = ((exponent - least) << places) + (int)nearbyint(ldexp(magnitude, places - exponent));
    return (uint16_t)(sign | (size < infinity ? size : infinity));
}
