#include "io/decimal.h"

#include "base/vector.h"
#include "io/powers_of_ten.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MINUS_SIGN "\xE2\x88\x92"

enum {
    MOST_EXACT_POWER = 22,    /* of ten, in a double */
    MOST_NORMAL_POWER = 1022, /* of two */
    DECIDING_DIGITS = 768,    /* of a point halfway between two doubles */
    HUGE_EXPONENT = 1 << 27   /* more than a line has digits to make up for */
};

typedef evi_double_word wide;

static bool is_digit(char c)
{
    return (unsigned)(c - '0') < 10;
}

static const char *take_digits(const char *at, const char *end, uint64_t *digits)
{
    uint64_t value = *digits;
    for (; at < end && is_digit(*at); at++)
        value = value * 10 + (uint64_t)(*at - '0');
    *digits = value;
    return at;
}

static bool is_word(const char *at, const char *end, const char *word)
{
    while (at < end && *word && (*at | ' ') == *word)
        at++, word++;
    return at == end && !*word;
}

static bool take_exponent(const char *at, const char *end, int64_t *exponent)
{
    if ((*at++ | ' ') != 'e' || at == end)
        return false;
    bool negative = *at == '-';
    at += negative || *at == '+';
    const char *first = at;
    int64_t size = 0;
    for (; at < end && is_digit(*at); at++)
        size = EVI_MIN(size * 10 + (*at - '0'), HUGE_EXPONENT);
    *exponent += negative ? -size : size;
    return at == end && at > first;
}

static bool has_too_many_digits(const evi_decimal *number)
{
    int64_t count = 0;
    for (const char *at = number->first; at < number->end; at++)
        count += is_digit(*at) && (count || *at != '0');
    return count > EVI_MOST_WORD_DIGITS;
}

bool evi_decimal_read(const char *text, size_t length, evi_decimal *number)
{
    if (!length)
        return false;
    const char *end = text + length, *first = text + ((*text == '-') | (*text == '+'));
    bool negative = *text == '-';
    if (*text == *MINUS_SIGN && length > 3 && (negative = memcmp(text, MINUS_SIGN, 3) == 0))
        first += 3;
    uint64_t digits = 0;
    const char *at = take_digits(first, end, &digits);
    ptrdiff_t whole = at - first, places = 0;
    char mark = 0;
    if (at < end && (*at == '.' || *at == ',')) {
        mark = *at;
        places = take_digits(at + 1, end, &digits) - (at + 1);
        at += 1 + places;
    }
    if (!whole && !places) {
        *number = (evi_decimal){.negative = negative, .is_nan = is_word(first, end, "nan")};
        return !mark && (number->is_nan || is_word(first, end, "inf") || is_word(first, end, "infinity"));
    }
    *number =
        (evi_decimal){first,
                      at,
                      digits,
                      -places,
                      negative,
                      .mark = mark,
                      .may_be_group = places == 3 && whole >= 1 && whole <= 3 && *first != '0' && at == end};
    number->too_long = whole + places > EVI_MOST_WORD_DIGITS && has_too_many_digits(number);
    return (mark != ',' || (whole && places)) && (at == end || take_exponent(at, end, &number->exponent));
}

/* strtod() only follows the locale in the decimal mark, which the exponent has taken in. */
static double convert_any(const evi_decimal *number)
{
    char text[DECIDING_DIGITS + 32];
    size_t count = 0;
    int64_t exponent = number->exponent;
    for (const char *at = number->first; at < number->end; at++) {
        if (!is_digit(*at) || (!count && *at == '0'))
            continue;
        if (count <= DECIDING_DIGITS) {
            text[count++] = *at;
        } else { /* the last digit stands for all the rest */
            text[count - 1] = (char)EVI_MAX(text[count - 1], *at);
            exponent++;
        }
    }
    snprintf(text + count, sizeof text - count, "e%" PRId64, exponent);
    return strtod(text, NULL);
}

static double power_of_two(int64_t exponent)
{
    double power;
    memcpy(&power, &(uint64_t){(uint64_t)(1023 + exponent) << 52}, sizeof power);
    return power;
}

/* The few that lie too near a tie, or near the ends of the doubles, are left to strtod(). */
static double convert_far(const evi_decimal *number)
{
    const evi_scaled scaled = evi_scale_by_ten(number->digits, (int)number->exponent);
    uint64_t low = (uint64_t)scaled.bits;
    int exponent = scaled.exponent + 64;
    return low == 0 || low > UINT64_MAX - 16 || abs(exponent) > MOST_NORMAL_POWER
               ? convert_any(number)
               : (double)((uint64_t)(scaled.bits >> 64) | 1) * power_of_two(exponent);
}

/* Nearly all numbers in files take one of the short ways, each of which rounds only once. */
static double magnitude(const evi_decimal *number)
{
    uint64_t digits = number->digits;
    int64_t exponent = number->exponent, size = exponent < 0 ? -exponent : exponent;
    if (!number->first)
        return number->is_nan ? NAN : INFINITY;
    if (number->too_long)
        return convert_any(number);
    if (!digits)
        return 0;
    if (size > EVI_MOST_WORD_POWER)
        return size > EVI_MOST_SCALING ? convert_any(number) : convert_far(number);
    uint64_t five = evi_powers_of_five[size];
    if (digits >> 53 == 0 && size <= MOST_EXACT_POWER) {
        double whole = (double)(int64_t)digits, power = (double)(int64_t)five;
        return (exponent < 0 ? whole / power : whole * power) * power_of_two(exponent);
    }
    if (exponent >= 0)
        return (double)((wide)digits * five) * power_of_two(exponent);
    /* A quotient of 62 or 63 bits, whose last also tells of a remainder. */
    int shift = 62 + __builtin_clzll(digits) - __builtin_clzll(five);
    wide scaled = (wide)digits << EVI_MAX(shift, 0);
    uint64_t quotient = (uint64_t)(scaled / five);
    return (double)(int64_t)(quotient | ((wide)quotient * five != scaled)) * power_of_two(exponent - shift);
}

double evi_decimal_value(const evi_decimal *number)
{
    /* Signs are random, so a branch would be mispredicted. */
    return copysign(magnitude(number), 0.5 - number->negative);
}

bool evi_decimal_integer(const evi_decimal *number, evcl_dtype dtype, evi_wide_integer *value)
{
    const evi_wide_integer beyond = (evi_wide_integer)1 << 64;
    if (!number->first)
        return false;
    int64_t place = number->end - number->first - (number->mark != 0) + number->exponent;
    *value = 0;
    for (const char *at = number->first; at < number->end && *value < beyond; at++) {
        if (!is_digit(*at))
            continue;
        if (place-- > 0)
            *value = *value * 10 + (*at - '0');
        else if (*at != '0')
            return false;
    }
    for (; place > 0 && *value && *value < beyond; place--)
        *value *= 10;
    *value = number->negative ? -*value : *value;
    evi_wide_integer range = (evi_wide_integer)1 << (8 * evi_dtype_size(dtype));
    evi_wide_integer least = evi_dtype_kind(dtype) == EVI_KIND_SIGNED ? -range / 2 : 0;
    return *value >= least && *value < least + range;
}
