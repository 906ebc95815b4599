#include "io/float_digits.h"

#include "base/dtype.h"

#include <math.h>

/* The largest number is the margin of the smallest float64: 2^1076 times 10^EVI_MOST_DIGITS, or 36 limbs. */
enum {
    MOST_LIMBS = 40
};

typedef struct big_number {
    uint32_t limb[MOST_LIMBS]; /* the least significant first */
    int count;                 /* the limbs from here on are zero */
} big_number;

static big_number big_from(uint64_t value)
{
    return (big_number){{(uint32_t)value, (uint32_t)(value >> 32)}, 2};
}

static void big_multiply(big_number *number, uint32_t factor)
{
    uint64_t carry = 0;
    for (int i = 0; i < number->count; i++) {
        carry += (uint64_t)number->limb[i] * factor;
        number->limb[i] = (uint32_t)carry;
        carry >>= 32;
    }
    if (carry)
        number->limb[number->count++] = (uint32_t)carry;
}

/* Multiplies by base^exponent, if the exponent is positive. */
static void big_scale(big_number *number, uint32_t base, int exponent)
{
    while (exponent > 0) {
        uint32_t factor = 1;
        for (; exponent > 0 && factor <= UINT32_MAX / base; exponent--)
            factor *= base;
        big_multiply(number, factor);
    }
}

static int big_compare(const big_number *a, const big_number *b)
{
    for (int i = (a->count > b->count ? a->count : b->count) - 1; i >= 0; i--)
        if (a->limb[i] != b->limb[i])
            return a->limb[i] < b->limb[i] ? -1 : 1;
    return 0;
}

static void big_subtract(big_number *number, const big_number *smaller)
{
    uint64_t borrow = 0;
    for (int i = 0; i < number->count; i++) {
        uint64_t difference = (uint64_t)number->limb[i] - smaller->limb[i] - borrow;
        number->limb[i] = (uint32_t)difference;
        borrow = difference >> 63;
    }
}

/* A long division in progress. All numbers are relative to `unit`, the worth of the current decimal place. */
typedef struct division {
    big_number unit;
    big_number rest;                       /* the value, less the digits taken so far */
    big_number margin_below, margin_above; /* how far a decimal may lie off and still read as the value */
    bool margins_count;                    /* whether one exactly that far off does: ties go to even */
} division;

static void scale_all_but_unit(division *d, uint32_t base, int exponent)
{
    big_scale(&d->rest, base, exponent);
    big_scale(&d->margin_below, base, exponent);
    big_scale(&d->margin_above, base, exponent);
}

/* Multiplies the value by base^exponent, for an exponent of either sign. */
static void scale_value(division *d, uint32_t base, int exponent)
{
    scale_all_but_unit(d, base, exponent);
    big_scale(&d->unit, base, -exponent);
}

/* Starts at the place of the units. */
static division start_division(double magnitude, evcl_dtype dtype)
{
    int fraction_bits = evi_dtypes[dtype].fraction_bits;
    int least_normal = evi_dtypes[dtype].least_exponent;
    int top_bit = ilogb(magnitude);
    int last_bit = (top_bit > least_normal ? top_bit : least_normal) - fraction_bits;
    uint64_t significand = (uint64_t)ldexp(magnitude, -last_bit);
    /* Below a power of two the floats lie twice as close, so count in quarters of the last bit. */
    bool closer_below = significand == UINT64_C(1) << fraction_bits && top_bit > least_normal;
    division d = {.unit = big_from(1),
                  .rest = big_from(4 * significand),
                  .margin_below = big_from(closer_below ? 1 : 2),
                  .margin_above = big_from(2),
                  .margins_count = significand % 2 == 0};
    scale_value(&d, 2, last_bit - 2);
    return d;
}

/* Moves from the units to the place of the first digit, and returns that place. */
static int move_to_first_digit(division *d, double magnitude)
{
    /* log10 can be off near a power of ten, so start too high. */
    int place = (int)floor(log10(magnitude)) + 1;
    scale_value(d, 10, -place);
    for (; big_compare(&d->rest, &d->unit) < 0; place--)
        scale_value(d, 10, 1);
    return place;
}

static int take_digit(division *d)
{
    int digit = 0;
    for (; big_compare(&d->rest, &d->unit) >= 0; digit++)
        big_subtract(&d->rest, &d->unit);
    return digit;
}

static bool is_within(const division *d, const big_number *distance, const big_number *margin)
{
    int order = big_compare(distance, margin);
    return order < 0 || (order == 0 && d->margins_count);
}

static void round_up(evi_digits *digits)
{
    while (digits->count > 0 && digits->digit[digits->count - 1] == '9')
        digits->count--;
    if (digits->count > 0)
        digits->digit[digits->count - 1]++;
    else
        *digits = (evi_digits){.digit = {'1'}, .count = 1, .exponent = digits->exponent + 1};
}

evi_digits evi_float_digits(double value, evcl_dtype dtype, evi_places places)
{
    if (value == 0)
        return (evi_digits){0};
    division d = start_division(fabs(value), dtype);
    evi_digits digits = {.exponent = move_to_first_digit(&d, fabs(value))};
    int point = places.scientific ? digits.exponent : 0;
    if (point - digits.exponent - 1 > places.most)
        return (evi_digits){0};
    if (point - digits.exponent > places.most) {
        /* The first digit is just out of reach, but may still round up to the last place. */
        scale_value(&d, 10, -1);
        digits.exponent++;
    }
    for (int after_point = point - digits.exponent;; after_point++) {
        int digit = take_digit(&d);
        digits.digit[digits.count++] = (char)('0' + digit);
        big_number lack = d.unit;
        big_subtract(&lack, &d.rest);
        bool down_fits = is_within(&d, &d.rest, &d.margin_below);
        bool up_fits = is_within(&d, &lack, &d.margin_above);
        bool long_enough = places.least == 0 || after_point >= places.least;
        if (((down_fits || up_fits) && long_enough) || after_point == places.most ||
            digits.count == EVI_MOST_DIGITS) {
            int order = big_compare(&d.rest, &lack);
            bool up_is_nearer = order > 0 || (order == 0 && digit % 2 == 1);
            if (down_fits == up_fits ? up_is_nearer : up_fits)
                round_up(&digits);
            break;
        }
        scale_value(&d, 10, 1);
    }
    while (digits.count > 0 && digits.digit[digits.count - 1] == '0')
        digits.count--;
    return digits.count ? digits : (evi_digits){0};
}
