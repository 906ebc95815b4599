#include "io/decimal.h"

#include "base/vector.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MINUS_SIGN "\xE2\x88\x92"

enum {
    MOST_DIGITS = 19,       /* that always fit 64 bits */
    MOST_EXACT_POWER = 22,  /* of ten, in a double */
    MOST_POWER = 27,        /* of five, in 63 bits */
    DECIDING_DIGITS = 768,  /* of a point halfway between two doubles */
    HUGE_EXPONENT = 1 << 27 /* more than a line has digits to make up for */
};

__extension__ typedef unsigned __int128 wide;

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
    return count > MOST_DIGITS;
}

bool evi_decimal_read(const char *text, size_t length, evi_decimal *number)
{
    const char *at = text, *end = text + length;
    *number = (evi_decimal){0};
    if (length && (*at == '-' || *at == '+'))
        number->negative = *at++ == '-';
    else if (length > 3 && *at == *MINUS_SIGN && (number->negative = memcmp(at, MINUS_SIGN, 3) == 0))
        at += 3;
    const char *first = at;
    at = take_digits(at, end, &number->digits);
    ptrdiff_t whole = at - first, places = 0;
    if (at < end && (*at == '.' || *at == ',')) {
        number->mark = *at;
        places = take_digits(at + 1, end, &number->digits) - (at + 1);
        at += 1 + places;
    }
    if (!whole && !places)
        return (number->is_nan = is_word(first, end, "nan")) || is_word(first, end, "inf") ||
               is_word(first, end, "infinity");
    number->first = first;
    number->end = at;
    number->exponent = -places;
    number->too_long = whole + places > MOST_DIGITS && has_too_many_digits(number);
    number->may_be_group = places == 3 && whole >= 1 && whole <= 3 && *first != '0' && at == end;
    return (number->mark != ',' || (whole && places)) &&
           (at == end || take_exponent(at, end, &number->exponent));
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

static uint64_t power_of_five(int64_t exponent)
{
    uint64_t power = 1;
    for (uint64_t base = 5; exponent; exponent >>= 1, base *= base)
        power *= exponent & 1 ? base : 1;
    return power;
}

static double power_of_two(int64_t exponent)
{
    double power;
    memcpy(&power, &(uint64_t){(uint64_t)(1023 + exponent) << 52}, sizeof power);
    return power;
}

/* Nearly all numbers in files take one of the short ways, each of which rounds only once. */
static double magnitude(const evi_decimal *number)
{
    uint64_t digits = number->digits;
    int64_t exponent = number->exponent, size = exponent < 0 ? -exponent : exponent;
    if (!number->first)
        return number->is_nan ? NAN : INFINITY;
    if (!number->too_long && !digits)
        return 0;
    if (number->too_long || size > MOST_POWER)
        return convert_any(number);
    uint64_t five = power_of_five(size);
    if (digits >> 53 == 0 && size <= MOST_EXACT_POWER)
        return (exponent < 0 ? (double)digits / (double)five : (double)digits * (double)five) *
               power_of_two(exponent);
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
    return number->negative ? -magnitude(number) : magnitude(number);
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
