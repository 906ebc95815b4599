#include "io/float_text.h"

#include "base/dtype.h"
#include "io/float_digits.h"
#include "io/text_pieces.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

double evi_floats_at(const evi_floats *floats, size_t index)
{
    union {
        uint16_t bits;
        float float32;
        double float64;
    } value;
    memcpy(&value, floats->first + index * floats->stride, evcl_dtype_size(floats->dtype));
    if (evi_dtype_is_short_float(floats->dtype))
        return evi_short_float_to_double(floats->dtype, value.bits);
    return floats->dtype == EVCL_FLOAT32 ? value.float32 : value.float64;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static const char *sign_of(double value, bool always)
{
    return signbit(value) && !isnan(value) ? "-" : always ? "+" : "";
}

/* A finite value, split at its point. */
typedef struct decimal {
    const char *sign;
    evi_digits digits;
    int exponent; /* the power of ten of the digit before the point */
    int whole_digits, places;
} decimal;

static decimal decimal_of(double value, evcl_dtype dtype, bool always_sign, evi_places places)
{
    decimal number = {.sign = sign_of(value, always_sign), .digits = evi_float_digits(value, dtype, places)};
    number.exponent = places.scientific ? number.digits.exponent : 0;
    int before_point = number.digits.exponent - number.exponent + 1;
    number.whole_digits = larger(before_point, 1);
    number.places = larger(number.digits.count - before_point, 0);
    return number;
}

static int whole_width(const decimal *number)
{
    return (int)strlen(number->sign) + number->whole_digits;
}

/* Appends `count` digits from a place downwards. Place 0 is the one before the point. */
static void add_digits(evi_text *text, const decimal *number, int place, int count)
{
    int first = number->digits.exponent - number->exponent - place;
    for (int i = first; i < first + count; i++)
        evi_text_append(text, i >= 0 && i < number->digits.count ? &number->digits.digit[i] : "0", 1);
}

static void add_whole_part(evi_text *text, const decimal *number)
{
    evi_text_add(text, number->sign);
    add_digits(text, number, number->whole_digits - 1, number->whole_digits);
}

static void add_fraction(evi_text *text, const decimal *number, int places)
{
    evi_text_add(text, ".");
    add_digits(text, number, -1, places);
}

static void add_exponent(evi_text *text, const decimal *number, int digits)
{
    evi_text_printf(text, "e%+0*d", digits + 1, number->exponent);
}

static void add_non_finite(evi_text *text, double value, bool always_sign)
{
    evi_text_add(text, sign_of(value, always_sign));
    evi_text_add(text, isnan(value) ? "nan" : "inf");
}

/* Narrow floats turn scientific sooner, where their digits would run out before the point. */
static double scientific_from(evcl_dtype dtype, double for_float64)
{
    return evi_dtype_is_short_float(dtype) ? 1e3 : dtype == EVCL_FLOAT32 ? 1e6 : for_float64;
}

static double rounded_to(evcl_dtype dtype, double value)
{
    if (evi_dtype_is_short_float(dtype))
        return evi_short_float_to_double(dtype, evi_short_float_from_double(dtype, value));
    return dtype == EVCL_FLOAT32 ? (float)value : value;
}

static bool needs_scientific(const evi_floats *floats, bool suppress)
{
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < floats->count; i++) {
        double magnitude = fabs(evi_floats_at(floats, i));
        if (isfinite(magnitude) && magnitude != 0) {
            least = fmin(least, magnitude);
            most = fmax(most, magnitude);
        }
    }
    if (most >= scientific_from(floats->dtype, 1e8))
        return true;
    /* NumPy decides this in the array's own precision, which shows at the limits. */
    return !suppress &&
           (least < rounded_to(floats->dtype, 1e-4) || rounded_to(floats->dtype, most / least) > 1e3);
}

/* The width of the point and all that follows it. */
static int tail_width(const evi_float_format *format)
{
    return 1 + format->places + (format->scientific ? 2 + format->exponent_digits : 0);
}

static int non_finite_width(const evi_float_format *format, double value)
{
    return 3 + (int)strlen(sign_of(value, format->imaginary));
}

evi_float_format evi_float_format_for(const evi_floats *floats, bool imaginary, int precision, bool suppress)
{
    evi_float_format format = {.dtype = floats->dtype,
                               .imaginary = imaginary,
                               .scientific = needs_scientific(floats, suppress),
                               .precision = precision};
    evi_places places = {.scientific = format.scientific, .most = precision};
    int widest_non_finite = 0;
    for (size_t i = 0; i < floats->count; i++) {
        double value = evi_floats_at(floats, i);
        if (!isfinite(value)) {
            widest_non_finite = larger(widest_non_finite, non_finite_width(&format, value));
            continue;
        }
        decimal number = decimal_of(value, format.dtype, imaginary, places);
        format.whole_width = larger(format.whole_width, whole_width(&number));
        format.places = larger(format.places, number.places);
        format.exponent_digits = larger(format.exponent_digits, abs(number.exponent) >= 100 ? 3 : 2);
    }
    format.whole_width = larger(format.whole_width, widest_non_finite - tail_width(&format));
    return format;
}

void evi_float_text(evi_text *text, const evi_float_format *format, double value)
{
    int padding = 0;
    if (!isfinite(value)) {
        evi_text_repeat(text, ' ',
                        format->whole_width + tail_width(format) - non_finite_width(format, value));
        add_non_finite(text, value, format->imaginary);
    } else if (format->scientific) {
        evi_places places = {.scientific = true, .least = format->places, .most = format->places};
        decimal number = decimal_of(value, format->dtype, format->imaginary, places);
        evi_text_repeat(text, ' ', format->whole_width - whole_width(&number));
        add_whole_part(text, &number);
        add_fraction(text, &number, format->places);
        add_exponent(text, &number, format->exponent_digits);
    } else {
        evi_places places = {.most = format->precision};
        decimal number = decimal_of(value, format->dtype, format->imaginary, places);
        evi_text_repeat(text, ' ', format->whole_width - whole_width(&number));
        add_whole_part(text, &number);
        add_fraction(text, &number, number.places);
        padding = format->places - number.places;
    }
    if (format->imaginary)
        evi_text_add(text, "j");
    evi_text_repeat(text, ' ', padding);
}

/* A whole number gets `least_places` zeros: Python writes 1.0, but (1+2j). */
static void add_scalar(evi_text *text, evcl_dtype dtype, double value, bool always_sign, int least_places)
{
    if (!isfinite(value)) {
        add_non_finite(text, value, always_sign);
        return;
    }
    bool scientific = value != 0 && (fabs(value) < 1e-4 || fabs(value) >= scientific_from(dtype, 1e16));
    evi_places all_places = {.scientific = scientific, .most = INT_MAX};
    decimal number = decimal_of(value, dtype, always_sign, all_places);
    int places = scientific ? number.places : larger(number.places, least_places);
    add_whole_part(text, &number);
    if (places > 0)
        add_fraction(text, &number, places);
    if (scientific)
        add_exponent(text, &number, 2);
}

void evi_float_scalar_text(evi_text *text, evcl_dtype dtype, double value)
{
    add_scalar(text, dtype, value, false, 1);
}

void evi_complex_scalar_text(evi_text *text, evcl_dtype dtype, double real, double imaginary)
{
    bool shows_real = real != 0 || signbit(real);
    if (shows_real) {
        evi_text_add(text, "(");
        add_scalar(text, dtype, real, false, 0);
    }
    add_scalar(text, dtype, imaginary, shows_real, 0);
    evi_text_add(text, shows_real ? "j)" : "j");
}
