/* The shortest decimal digits that identify a float. Integer arithmetic makes them exact, and independent of
 * the locale and the rounding mode. */
#ifndef EVI_FLOAT_DIGITS_H
#define EVI_FLOAT_DIGITS_H

#include <evcl/base.h>

enum {
    EVI_MOST_DIGITS = 17 /* enough to identify any float64 */
};

/* d.ddd times 10^exponent, without trailing zeros. Zero has no digits and the exponent 0. */
typedef struct evi_digits {
    char digit[EVI_MOST_DIGITS]; /* as characters, without a final NUL */
    int count, exponent;
} evi_digits;

/* Limits on the number of places after the point. */
typedef struct evi_places {
    bool scientific; /* the point follows the first digit, rather than the units */
    int least;       /* a shorter number goes on with the digits of its exact value, to EVI_MOST_DIGITS */
    int most;        /* a longer number is rounded from its exact value, ties to even */
} evi_places;

/* The digits of the magnitude of a finite value, which `dtype`, a real float, must be able to hold. */
evi_digits evi_float_digits(double value, evcl_dtype dtype, evi_places places);

#endif
