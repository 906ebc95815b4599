/* Decimal numbers in files, whatever the locale. */
#ifndef EVI_DECIMAL_H
#define EVI_DECIMAL_H

#include "base/scalar.h"
#include "base/text.h"

enum {
    EVI_MOST_WORD_DIGITS = 19 /* that always fit 64 bits */
};

/* A number whose syntax has been read. It points into its text. */
typedef struct evi_decimal {
    const char *first, *end; /* its digits, with the mark among them; none for NaN and infinity */
    uint64_t digits;         /* as an integer, if it is not too long */
    int64_t exponent;        /* of ten, for that integer */
    bool negative, is_nan, too_long;
    char mark;         /* '.', ',' or 0 */
    bool may_be_group; /* the mark could as well separate thousands, as in 1,234 */
} evi_decimal;

/* Whether all of the text is a number, with a decimal point or comma, or is nan or inf in any case. */
bool evi_decimal_read(const char *text, size_t length, evi_decimal *number);

/* Correctly rounded. */
double evi_decimal_value(const evi_decimal *number);

/* False unless it is exactly a value of that integer dtype. */
bool evi_decimal_integer(const evi_decimal *number, evcl_dtype dtype, evi_wide_integer *value);

/* In the form of Python's repr(), with digits that read back as the value. */
void evi_decimal_write(evi_text *text, double value);

#endif
