/* The arithmetic of sharing out work. */
#ifndef EVI_SIZES_H
#define EVI_SIZES_H

#include "base/vector.h"

#include <stdint.h>

static inline int64_t evi_divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int64_t evi_clamp(int64_t value, int64_t low, int64_t high)
{
    return EVI_MAX(low, EVI_MIN(value, high));
}

/* The greatest that is not above `value`, and at least 1. */
static inline int64_t evi_power_of_two_below(int64_t value)
{
    return value < 2 ? 1 : INT64_C(1) << (63 - __builtin_clzll((unsigned long long)value));
}

#endif
