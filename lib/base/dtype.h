/* Facts about dtypes. Unless a function says otherwise, its dtype must be valid. */
#ifndef EVI_DTYPE_H
#define EVI_DTYPE_H

#include <evcl/base.h>

/* In NumPy's order: same_kind casting goes to the same kind or a later one. */
typedef enum evi_kind {
    EVI_KIND_BOOL,
    EVI_KIND_UNSIGNED,
    EVI_KIND_SIGNED,
    EVI_KIND_FLOAT,
    EVI_KIND_COMPLEX
} evi_kind;

enum {
    EVI_DTYPE_END = EVCL_BFLOAT16 + 1
};

static inline bool evi_dtype_is_valid(evcl_dtype dtype)
{
    return dtype != EVCL_DTYPE_DEFAULT && (unsigned)dtype < EVI_DTYPE_END;
}

extern const struct evi_dtype_facts {
    const char *name;
    evi_kind kind;
    unsigned char size;
    unsigned char fraction_bits; /* of a real float, as is the next */
    short least_exponent;        /* of its normal numbers */
} evi_dtypes[EVI_DTYPE_END];

static inline evi_kind evi_dtype_kind(evcl_dtype dtype)
{
    return evi_dtypes[(unsigned)dtype < EVI_DTYPE_END ? dtype : 0].kind;
}

static inline size_t evi_dtype_size(evcl_dtype dtype)
{
    return evi_dtypes[dtype].size;
}

static inline bool evi_casts_same_kind(evcl_dtype from, evcl_dtype to)
{
    return evi_dtype_kind(from) <= evi_dtype_kind(to);
}

static inline bool evi_dtype_is_integer(evcl_dtype dtype)
{
    return evi_dtype_kind(dtype) == EVI_KIND_SIGNED || evi_dtype_kind(dtype) == EVI_KIND_UNSIGNED;
}

/* Python's bool, int, float and complex, in order. */
static inline evi_kind evi_dtype_category(evcl_dtype dtype)
{
    return evi_dtype_is_integer(dtype) ? EVI_KIND_SIGNED : evi_dtype_kind(dtype);
}

static inline bool evi_dtype_is_complex(evcl_dtype dtype)
{
    return dtype == EVCL_COMPLEX64 || dtype == EVCL_COMPLEX128;
}

static inline bool evi_kind_is_inexact(evi_kind kind)
{
    return kind == EVI_KIND_FLOAT || kind == EVI_KIND_COMPLEX;
}

/* A real or complex float. */
static inline bool evi_dtype_is_inexact(evcl_dtype dtype)
{
    return evi_kind_is_inexact(evi_dtype_kind(dtype));
}

static inline bool evi_dtype_is_short_float(evcl_dtype dtype)
{
    return dtype == EVCL_FLOAT16 || dtype == EVCL_BFLOAT16;
}

/* The dtype that kernels hold and sum a dtype in. A sum in float16 would stall after 2048 terms. */
static inline evcl_dtype evi_dtype_widened(evcl_dtype dtype)
{
    return evi_dtype_is_short_float(dtype) ? EVCL_FLOAT32 : dtype;
}

static inline bool evi_dtype_needs_doubles(evcl_dtype dtype)
{
    return dtype == EVCL_FLOAT64 || dtype == EVCL_COMPLEX128;
}

/* The dtype of that kind and size, or EVCL_DTYPE_DEFAULT if there is none. Never bfloat16. */
evcl_dtype evi_dtype_of(evi_kind kind, size_t size);

/* The dtype of a complex number's parts; any other dtype itself. */
evcl_dtype evi_dtype_real(evcl_dtype dtype);

/* Conversions between double and the bits of a float16 or bfloat16, rounding to nearest even. */
double evi_short_float_to_double(evcl_dtype dtype, uint16_t bits);
uint16_t evi_short_float_from_double(evcl_dtype dtype, double value);

#endif
