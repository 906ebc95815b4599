/* Host scalars: arrays with EVCL_ARRAY_SCALAR, whose value is in their payload. */
#ifndef EVI_SCALAR_H
#define EVI_SCALAR_H

#include "base/dtype.h"

#include <evcl/array.h>

/* Holds every value of every dtype's integer range, and their differences. */
__extension__ typedef __int128 evi_wide_integer;

static inline bool evi_is_scalar(const evcl_array *array)
{
    return array->flags & EVCL_ARRAY_SCALAR;
}

static inline bool evi_is_weak_integer(const evcl_array *array)
{
    return (array->flags & EVCL_ARRAY_WEAK) && evi_dtype_is_integer(array->dtype);
}

/* The last word of a variable's payload is its id plus 1. */
static inline bool evi_is_variable(const evcl_array *array)
{
    return evi_is_scalar(array) && array->private_.payload[2];
}

static inline uint32_t evi_variable_id(const evcl_array *variable)
{
    return (uint32_t)(variable->private_.payload[2] - 1);
}

/* The value of a bool or integer scalar. */
evi_wide_integer evi_scalar_integer(const evcl_array *scalar);

/* The parts of any scalar. */
double evi_scalar_real(const evcl_array *scalar);
double evi_scalar_imag(const evcl_array *scalar);

/* -1 or 1 if an integer scalar lies below or above the range of an integer dtype, else 0. */
int evi_scalar_outside(const evcl_array *scalar, evcl_dtype dtype);

/* The scalar converted as evcl_astype() would, as one element of `dtype` padded with zeros. */
void evi_scalar_store(const evcl_array *scalar, evcl_dtype dtype, uint64_t element[2]);

/* The same as a typed scalar. */
evcl_array evi_scalar_cast(const evcl_array *scalar, evcl_dtype dtype);

#endif
