/* The payload holds an integer as 64 bits, and a float or a complex number as two doubles. */
#include "base/scalar.h"

#include <math.h>
#include <string.h>

static evcl_array from_bits(evcl_dtype dtype, uint32_t flags, uint64_t bits)
{
    return (evcl_array){.dtype = dtype,
                        .flags = flags | EVCL_ARRAY_SCALAR | EVCL_ARRAY_READ_ONLY,
                        .private_.payload = {bits}};
}

static evcl_array from_parts(evcl_dtype dtype, uint32_t flags, double real, double imag)
{
    evcl_array scalar = from_bits(dtype, flags, 0);
    memcpy(scalar.private_.payload, (double[]){real, imag}, 2 * sizeof(double));
    return scalar;
}

evcl_array evcl_bool(bool value)
{
    return from_bits(EVCL_BOOL, EVCL_ARRAY_WEAK, value);
}

evcl_array evcl_int(int64_t value)
{
    return from_bits(EVCL_INT64, EVCL_ARRAY_WEAK, (uint64_t)value);
}

evcl_array evcl_uint(uint64_t value)
{
    return from_bits(value > INT64_MAX ? EVCL_UINT64 : EVCL_INT64, EVCL_ARRAY_WEAK, value);
}

evcl_array evcl_float(double value)
{
    return from_parts(EVCL_FLOAT64, EVCL_ARRAY_WEAK, value, 0);
}

evcl_array evcl_complex(double real, double imag)
{
    return from_parts(EVCL_COMPLEX128, EVCL_ARRAY_WEAK, real, imag);
}

evcl_array evcl_none(void)
{
    return (evcl_array){.flags = EVCL_ARRAY_NONE};
}

evcl_array evcl_scalar(evcl_dtype dtype, const void *value)
{
    if (!value || !evi_dtype_is_valid(dtype))
        return (evcl_array){.flags = EVCL_ARRAY_FAILED}; /* cause 0 is this function's */
    union {
        uint64_t bits;
        float singles[2];
        double doubles[2];
    } element = {.doubles = {0, 0}};
    size_t size = evi_dtype_size(dtype);
    memcpy(&element, value, size);
    if (evi_dtype_is_short_float(dtype))
        return from_parts(dtype, 0, evi_short_float_to_double(dtype, (uint16_t)element.bits), 0);
    if (evi_dtype_needs_doubles(dtype))
        return from_parts(dtype, 0, element.doubles[0], element.doubles[1]);
    if (evi_dtype_is_inexact(dtype))
        return from_parts(dtype, 0, element.singles[0], element.singles[1]);
    uint64_t sign = evi_dtype_kind(dtype) == EVI_KIND_SIGNED ? UINT64_C(1) << (8 * size - 1) : 0;
    return from_bits(dtype, 0, dtype == EVCL_BOOL ? element.bits != 0 : (element.bits ^ sign) - sign);
}

evi_wide_integer evi_scalar_integer(const evcl_array *scalar)
{
    uint64_t bits = scalar->private_.payload[0];
    return evi_dtype_kind(scalar->dtype) == EVI_KIND_SIGNED ? (evi_wide_integer)(int64_t)bits
                                                            : (evi_wide_integer)bits;
}

static double part(const evcl_array *scalar, int which)
{
    double value;
    memcpy(&value, &scalar->private_.payload[which], sizeof value);
    return value;
}

double evi_scalar_real(const evcl_array *scalar)
{
    return evi_dtype_is_inexact(scalar->dtype) ? part(scalar, 0) : (double)evi_scalar_integer(scalar);
}

double evi_scalar_imag(const evcl_array *scalar)
{
    return part(scalar, 1);
}

static evi_wide_integer highest(evcl_dtype dtype)
{
    size_t bits = 8 * evi_dtype_size(dtype) - (evi_dtype_kind(dtype) == EVI_KIND_SIGNED);
    return ((evi_wide_integer)1 << bits) - 1;
}

static evi_wide_integer lowest(evcl_dtype dtype)
{
    return evi_dtype_kind(dtype) == EVI_KIND_SIGNED ? -highest(dtype) - 1 : 0;
}

int evi_scalar_outside(const evcl_array *scalar, evcl_dtype dtype)
{
    evi_wide_integer value = evi_scalar_integer(scalar);
    return (value > highest(dtype)) - (value < lowest(dtype));
}

static evi_wide_integer saturate(double value, evcl_dtype dtype)
{
    if (isnan(value))
        return 0;
    if (value >= (double)highest(dtype))
        return highest(dtype);
    return value <= (double)lowest(dtype) ? lowest(dtype) : (evi_wide_integer)value;
}

void evi_scalar_store(const evcl_array *scalar, evcl_dtype dtype, uint64_t element[2])
{
    bool inexact = evi_dtype_is_inexact(scalar->dtype);
    double real = evi_scalar_real(scalar), imag = evi_scalar_imag(scalar);
    size_t size = evi_dtype_size(dtype);
    element[0] = element[1] = 0;
    if (dtype == EVCL_BOOL) {
        element[0] = real != 0 || imag != 0;
    } else if (evi_dtype_is_integer(dtype)) {
        uint64_t bits = (uint64_t)(inexact ? saturate(real, dtype) : evi_scalar_integer(scalar));
        memcpy(element, &bits, size);
    } else if (evi_dtype_is_short_float(dtype)) {
        element[0] = evi_short_float_from_double(dtype, inexact ? real : (float)evi_scalar_integer(scalar));
    } else if (evi_dtype_needs_doubles(dtype)) {
        memcpy(element, (double[]){real, imag}, size);
    } else {
        /* An integer goes straight to float: by way of double it would round twice. */
        memcpy(element, (float[]){inexact ? (float)real : (float)evi_scalar_integer(scalar), (float)imag},
               size);
    }
}

evcl_array evi_scalar_cast(const evcl_array *scalar, evcl_dtype dtype)
{
    uint64_t element[2];
    evi_scalar_store(scalar, dtype, element);
    return evcl_scalar(dtype, element);
}
