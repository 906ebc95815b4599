/* Real floats as NumPy prints them: lined up in an array, or alone as a scalar. */
#ifndef EVI_FLOAT_TEXT_H
#define EVI_FLOAT_TEXT_H

#include "base/text.h"

/* Floats in host memory, aligned or not: an array's elements, or one part of each complex element. */
typedef struct evi_floats {
    evcl_dtype dtype; /* a real float */
    const unsigned char *first;
    size_t count, stride;
} evi_floats;

double evi_floats_at(const evi_floats *floats, size_t index);

/* The notation and the widths that all floats of an array share. */
typedef struct evi_float_format {
    evcl_dtype dtype;
    bool imaginary; /* with a sign always, and followed by "j" */
    bool scientific;
    int precision;
    int whole_width; /* before the point, with the sign */
    int places;      /* after the point */
    int exponent_digits;
} evi_float_format;

evi_float_format evi_float_format_for(const evi_floats *floats, bool imaginary, int precision, bool suppress);

/* Appends one of the values that the format was made for. */
void evi_float_text(evi_text *text, const evi_float_format *format, double value);

/* Append str() of a NumPy scalar. `dtype` is a real float in both. */
void evi_float_scalar_text(evi_text *text, evcl_dtype dtype, double value);
void evi_complex_scalar_text(evi_text *text, evcl_dtype dtype, double real, double imaginary);

#endif
