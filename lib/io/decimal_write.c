/* Floats for files. The digits of io/float_digits.h are the same but for a few ties, and cost ten times more.
 */
#include "io/decimal.h"
#include "io/powers_of_ten.h"
#include "io/text_pieces.h"

#include <math.h>
#include <stdlib.h>

#define TEN_TO_17 UINT64_C(100000000000000000)

enum {
    SIGNIFICAND_BITS = 53,
    ROOM = 32
};

/* Twice the magnitude, times 10^power, rounded down. */
static uint64_t halves(double magnitude, int power)
{
    int exponent;
    uint64_t significand = (uint64_t)(frexp(magnitude, &exponent) * 0x1p53);
    const evi_scaled scaled = evi_scale_by_ten(significand, power);
    return (uint64_t)(scaled.bits >> (SIGNIFICAND_BITS - 1 - exponent - scaled.exponent));
}

/* Writes them so that they end at `end`, and gives their start. */
static char *put_digits(char *end, uint64_t digits)
{
    do
        *--end = (char)('0' + digits % 10);
    while (digits /= 10);
    return end;
}

/* The first of 15, 16 and 17 digits that read as the magnitude, without their trailing zeros. */
static evi_decimal find_digits(double magnitude, char *end)
{
    int power = 16 - (int)floor(ilogb(magnitude) * log10(2.0));
    uint64_t twice = halves(magnitude, power);
    if (twice >= 2 * TEN_TO_17) {
        twice /= 10;
        power--;
    }
    for (uint64_t unit = 100, dropped = 2;; unit /= 10, dropped--) {
        evi_decimal number = {
            .end = end, .digits = (twice / unit + 1) / 2, .exponent = (int64_t)dropped - power};
        for (; number.digits % 10 == 0; number.digits /= 10)
            number.exponent++;
        number.first = put_digits(end, number.digits);
        if (!dropped || evi_decimal_value(&number) == magnitude)
            return number;
    }
}

static void add_exponent(evi_text *text, int exponent)
{
    char room[ROOM], *first = put_digits(room + ROOM, (uint64_t)abs(exponent));
    if (abs(exponent) < 10)
        *--first = '0';
    *--first = exponent < 0 ? '-' : '+';
    *--first = 'e';
    evi_text_append(text, first, (size_t)(room + ROOM - first));
}

void evi_decimal_write(evi_text *text, double value)
{
    if (signbit(value) && !isnan(value))
        evi_text_append(text, "-", 1);
    if (!isfinite(value) || value == 0) {
        evi_text_add(text, isnan(value) ? "nan" : isinf(value) ? "inf" : "0.0");
        return;
    }
    char room[ROOM];
    const evi_decimal number = find_digits(fabs(value), room + ROOM);
    int count = (int)(number.end - number.first), point = count + (int)number.exponent;
    bool is_scientific = point < -3 || point > 16;
    int whole = is_scientific ? 1 : point < 0 ? 0 : point < count ? point : count;
    evi_text_append(text, number.first, (size_t)whole);
    if (!is_scientific)
        evi_text_repeat(text, '0', whole ? point - whole : 1);
    evi_text_add(text, whole < count ? "." : is_scientific ? "" : ".0");
    evi_text_repeat(text, '0', whole ? 0 : -point);
    evi_text_append(text, number.first + whole, (size_t)(count - whole));
    if (is_scientific)
        add_exponent(text, point - 1);
}
