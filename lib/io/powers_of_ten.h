/* Scaling by powers of ten, with enough bits to round to a double or to 17 digits. */
#ifndef EVI_POWERS_OF_TEN_H
#define EVI_POWERS_OF_TEN_H

#include <stdbool.h>
#include <stdint.h>

enum {
    EVI_MOST_WORD_POWER = 27, /* of five, in 63 bits */
    EVI_MOST_SCALING = 350
};

__extension__ typedef unsigned __int128 evi_double_word;

extern const uint64_t evi_powers_of_five[EVI_MOST_WORD_POWER + 1];

/* bits * 2^exponent. The bits are at least 2^125, and fall short of the truth by less than 16. */
typedef struct evi_scaled {
    evi_double_word bits;
    int exponent;
} evi_scaled;

/* digits * 10^exponent, for digits above 0 and an exponent within EVI_MOST_SCALING of 0. */
evi_scaled evi_scale_by_ten(uint64_t digits, int exponent);

#endif
