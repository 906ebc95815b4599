#include "io/powers_of_ten.h"

enum {
    STEPS_BELOW_ZERO = 13
};

const uint64_t evi_powers_of_five[] = {1,
                                       5,
                                       25,
                                       125,
                                       625,
                                       3125,
                                       15625,
                                       78125,
                                       390625,
                                       1953125,
                                       9765625,
                                       48828125,
                                       244140625,
                                       1220703125,
                                       6103515625,
                                       30517578125,
                                       152587890625,
                                       762939453125,
                                       3814697265625,
                                       19073486328125,
                                       95367431640625,
                                       476837158203125,
                                       2384185791015625,
                                       11920928955078125,
                                       59604644775390625,
                                       298023223876953125,
                                       1490116119384765625,
                                       7450580596923828125};

/* The leading 128 bits of every 27th power of five, from 5^-351, and the power of two that they count. */
static const struct {
    uint64_t high, low;
    int exponent;
} steps[] = {{0x8049A4AC0C5811AE, 0x205B896D777D6278, -942}, {0xCF42894A5DCE35EA, 0x52064CAC828675B9, -880},
             {0xA76C582338ED2621, 0xAF2AF2B80AF6F24E, -817}, {0x873E4F75E2224E68, 0x5A7744A6E804A291, -754},
             {0xDA7F5BF590966848, 0xAF39A475506A899E, -692}, {0xB080392CC4349DEC, 0xBD8D794D96AACFB3, -629},
             {0x8E938662882AF53E, 0x547EB47B7282EE9C, -566}, {0xE65829B3046B0AFA, 0x0CB4A5A3112A5112, -504},
             {0xBA121A4650E4DDEB, 0x92F34D62616CE413, -441}, {0x964E858C91BA2655, 0x3A6A07F8D510F86F, -378},
             {0xF2D56790AB41C2A2, 0xFAE27299423FB9C3, -316}, {0xC428D05AA4751E4C, 0xAA97E14C3C26B886, -253},
             {0x9E74D1B791E07E48, 0x775EA264CF55347D, -190}, {0x8000000000000000, 0x0000000000000000, -127},
             {0xCECB8F27F4200F3A, 0x0000000000000000, -65},  {0xA70C3C40A64E6C51, 0x999090B65F67D924, -2},
             {0x86F0AC99B4E8DAFD, 0x69A028BB3DED71A3, 61},   {0xDA01EE641A708DE9, 0xE80E6F4820CC9495, 123},
             {0xB01AE745B101E9E4, 0x5EC05DCFF72E7F8F, 186},  {0x8E41ADE9FBEBC27D, 0x14588F13BE847307, 249},
             {0xE5D3EF282A242E81, 0x8F1668C8A86DA5FA, 311},  {0xB9A74A0637CE2EE1, 0x6D953E2BD7173692, 374},
             {0x95F83D0A1FB69CD9, 0x4ABDAF101564F98E, 437},  {0xF24A01A73CF2DCCF, 0xBC633B39673C8CEC, 499},
             {0xC3B8358109E84F07, 0x0A862F80EC4700C8, 562},  {0x9E19DB92B4E31BA9, 0x6C07A2C26A8346D1, 625}};

static void multiply(evi_scaled *number, uint64_t factor)
{
    int shift = __builtin_clzll(factor);
    const evi_double_word word = factor << shift;
    number->bits = (number->bits >> 64) * word + ((uint64_t)number->bits * word >> 64);
    number->exponent += 64 - shift;
}

evi_scaled evi_scale_by_ten(uint64_t digits, int exponent)
{
    int above_first = exponent + STEPS_BELOW_ZERO * EVI_MOST_WORD_POWER,
        step = above_first / EVI_MOST_WORD_POWER;
    evi_scaled number = {(evi_double_word)steps[step].high << 64 | steps[step].low,
                         steps[step].exponent + exponent};
    multiply(&number, evi_powers_of_five[above_first % EVI_MOST_WORD_POWER]);
    multiply(&number, digits);
    return number;
}
