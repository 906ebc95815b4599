#include "io/element_text.h"

#include "base/dtype.h"
#include "io/decimal.h"
#include "io/text_pieces.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    WORD_BYTES = sizeof "-9223372036854775808"
};

/* Spells a bool or an integer, and returns its length. */
static int spell(char word[WORD_BYTES], const evi_elements *elements, size_t index)
{
    union {
        uint8_t of_1;
        uint16_t of_2;
        uint32_t of_4;
        uint64_t of_8;
    } raw;
    size_t size = evcl_dtype_size(elements->dtype);
    memcpy(&raw, elements->data + index * size, size);
    uint64_t bits = size == 1 ? raw.of_1 : size == 2 ? raw.of_2 : size == 4 ? raw.of_4 : raw.of_8;
    if (elements->dtype == EVCL_BOOL)
        return snprintf(word, WORD_BYTES, "%s", bits ? "True" : "False");
    uint64_t sign_bit = UINT64_C(1) << (8 * size - 1);
    if (evi_dtype_kind(elements->dtype) == EVI_KIND_SIGNED && bits >= sign_bit)
        return snprintf(word, WORD_BYTES, "-%" PRIu64, sign_bit - (bits - sign_bit));
    return snprintf(word, WORD_BYTES, "%" PRIu64, bits);
}

static evi_floats real_parts(const evi_elements *elements)
{
    return (evi_floats){.dtype = evi_dtype_real(elements->dtype),
                        .first = elements->data,
                        .count = elements->count,
                        .stride = evcl_dtype_size(elements->dtype)};
}

static evi_floats imaginary_parts(const evi_elements *elements)
{
    evi_floats parts = real_parts(elements);
    parts.first += evcl_dtype_size(parts.dtype);
    return parts;
}

static double real_at(const evi_elements *elements, size_t index)
{
    evi_floats parts = real_parts(elements);
    return evi_floats_at(&parts, index);
}

static double imaginary_at(const evi_elements *elements, size_t index)
{
    evi_floats parts = imaginary_parts(elements);
    return evi_floats_at(&parts, index);
}

evi_elements evi_elements_measure(evcl_dtype dtype, const void *data, size_t count, int precision,
                                  bool suppress)
{
    evi_elements elements = {.dtype = dtype, .data = data, .count = count};
    if (dtype == EVCL_BOOL) {
        elements.width = (int)strlen("False"); /* even if all are true */
    } else if (evi_dtype_is_integer(dtype)) {
        for (size_t i = 0; i < count; i++) {
            char word[WORD_BYTES];
            int length = spell(word, &elements, i);
            if (length > elements.width)
                elements.width = length;
        }
    } else {
        evi_floats parts = real_parts(&elements);
        elements.real = evi_float_format_for(&parts, false, precision, suppress);
        if (evi_dtype_is_complex(dtype)) {
            parts = imaginary_parts(&elements);
            elements.imaginary = evi_float_format_for(&parts, true, precision, suppress);
        }
    }
    return elements;
}

void evi_element_text(evi_text *text, const evi_elements *elements, size_t index)
{
    if (evi_dtype_is_inexact(elements->dtype)) {
        evi_float_text(text, &elements->real, real_at(elements, index));
        if (evi_dtype_is_complex(elements->dtype))
            evi_float_text(text, &elements->imaginary, imaginary_at(elements, index));
        return;
    }
    char word[WORD_BYTES];
    evi_text_repeat(text, ' ', elements->width - spell(word, elements, index));
    evi_text_add(text, word);
}

void evi_scalar_text(evi_text *text, evcl_dtype dtype, const void *element)
{
    evi_elements alone = {.dtype = dtype, .data = element, .count = 1};
    if (evi_dtype_is_complex(dtype))
        evi_complex_scalar_text(text, evi_dtype_real(dtype), real_at(&alone, 0), imaginary_at(&alone, 0));
    else if (evi_dtype_is_inexact(dtype))
        evi_float_scalar_text(text, dtype, real_at(&alone, 0));
    else
        evi_element_text(text, &alone, 0);
}

void evi_exact_number_text(evi_text *text, evcl_dtype dtype, const char *element)
{
    if (dtype == EVCL_BOOL)
        evi_text_add(text, *element ? "1" : "0");
    else if (evi_dtype_is_integer(dtype))
        evi_scalar_text(text, dtype, element);
    else
        evi_decimal_write(text, evi_floats_at(&(evi_floats){dtype, (const unsigned char *)element, 1, 0}, 0));
}
