#include "io/python_format.h"

#include "base/vector.h"
#include "io/element_text.h"

#include <math.h>
#include <stdio.h>

#define DIGITS "0123456789"
#define INTEGER_TYPES "dxXob"
#define FLOAT_TYPES "eEfFgG%"

enum {
    LARGEST_FIELD = 400,
    NUMBER_BYTES = 2 * LARGEST_FIELD /* with the 309 digits of the largest double */
};

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static char take(const char **at, const char *set)
{
    return (char)(is_one_of(**at, set) ? *(*at)++ : '\0');
}

static int take_number(const char **at)
{
    int value = 0;
    for (char digit; value <= LARGEST_FIELD && (digit = take(at, DIGITS));)
        value = 10 * value + digit - '0';
    return value;
}

bool evi_format_spec_read(const char *text, evi_format_spec *spec, evi_error *error)
{
    const char *at = text;
    *spec = (evi_format_spec){0};
    if (*at && is_one_of(at[1], "<>^="))
        spec->fill = *at++;
    spec->align = take(&at, "<>^=");
    spec->sign = take(&at, "+- ");
    if (take(&at, "0") && !spec->fill) {
        spec->fill = '0';
        spec->align = (char)(spec->align ? spec->align : '=');
    }
    spec->width = take_number(&at);
    spec->separator = take(&at, ",_");
    spec->has_precision = *at == '.' && is_one_of(at[1], DIGITS);
    at += spec->has_precision;
    spec->precision = spec->has_precision ? take_number(&at) : 6;
    spec->type = take(&at, INTEGER_TYPES FLOAT_TYPES "s");
    return (!*at && spec->width <= LARGEST_FIELD && spec->precision <= LARGEST_FIELD) ||
           evi_fail(error, EVCL_ERROR_ARGUMENT, "'%.60s' is no format that programs have", text);
}

bool evi_format_spec_check(const evi_format_spec *spec, evcl_dtype dtype, evi_error *error)
{
    bool suits = !dtype ? (!spec->type || spec->type == 's') && !spec->sign && !spec->separator
                 : evi_dtype_is_complex(dtype)
                     ? is_one_of(spec->type, "eEfFgG") || (!spec->type && !spec->has_precision)
                 : evi_dtype_is_inexact(dtype)
                     ? spec->truncates || !is_one_of(spec->type, INTEGER_TYPES "s")
                     : spec->type != 's' && (!spec->has_precision || is_one_of(spec->type, FLOAT_TYPES));
    return suits || evi_fail(error, EVCL_ERROR_DTYPE, "the format does not suit %s",
                             dtype ? evcl_dtype_name(dtype) : "a string");
}

static void repeat(evi_text *text, char c, int count)
{
    for (; count > 0; count--)
        evi_text_append(text, &c, 1);
}

static void add_padded(evi_text *text, const char *body, size_t bytes, const evi_format_spec *spec,
                       char align)
{
    int room = spec->width;
    for (size_t i = 0; i < bytes; i++)
        room -= (body[i] & 0xc0) != 0x80; /* characters of UTF-8 */
    align = (char)(spec->align ? spec->align : align);
    const size_t sign = align == '=' && bytes && is_one_of(*body, "+- ");
    const int before = align == '<' ? 0 : align == '^' ? room / 2 : room;
    const char fill = (char)(spec->fill ? spec->fill : ' ');
    evi_text_append(text, body, sign);
    repeat(text, fill, before);
    evi_text_append(text, body + sign, bytes - sign);
    repeat(text, fill, room - EVI_MAX(before, 0));
}

void evi_format_string(evi_text *text, const char *string, const evi_format_spec *spec)
{
    add_padded(text, string, spec->has_precision ? strnlen(string, (size_t)spec->precision) : strlen(string),
               spec, '<');
}

/* `plain` has no sign but a minus, and no separators. */
static void add_number(evi_text *text, const char *plain, const evi_format_spec *spec)
{
    evi_text body = {0};
    if (*plain == '-' || is_one_of(spec->sign, "+ "))
        evi_text_append(&body, *plain == '-' ? plain++ : &spec->sign, 1);
    const bool is_decimal = !is_one_of(spec->type, "xXob");
    for (size_t left = is_decimal ? strspn(plain, DIGITS) : strlen(plain); spec->separator && left > 1;
         left--) {
        evi_text_append(&body, plain++, 1);
        evi_text_append(&body, &spec->separator, (left - 1) % (is_decimal ? 3 : 4) == 0);
    }
    evi_text_add(&body, plain);
    text->failed |= body.failed;
    if (!body.failed)
        add_padded(text, body.data, body.length, spec, '>');
    evi_text_free(&body);
}

/* snprintf() follows the locale only in the decimal point. */
static void print_real(char *out, double value, char type, int precision)
{
    char printed[NUMBER_BYTES];
    value = isnan(value) ? NAN : type == '%' ? 100 * value : value;
    snprintf(printed, sizeof printed,
             is_one_of(type, "eE")    ? "%.*e"
             : is_one_of(type, "fF%") ? "%.*f"
                                      : "%.*g",
             precision, value);
    const char *start = out;
    for (const char *c = printed; *c; c++)
        if (is_one_of(*c, DIGITS "+-einfa"))
            *out++ = (char)(is_one_of(type, "EFG") && *c >= 'a' ? *c - 'a' + 'A' : *c);
        else if (out > start && out[-1] != '.')
            *out++ = '.';
    if (type == '%')
        *out++ = '%';
    *out = '\0';
}

static void add_real(evi_text *text, double value, const evi_format_spec *spec)
{
    char plain[NUMBER_BYTES];
    if (spec->truncates && is_one_of(spec->type, INTEGER_TYPES))
        print_real(plain, trunc(value) + 0.0, 'f', 0);
    else
        print_real(plain, value, spec->type, spec->precision);
    /* Without a type, what 'g' shows as a whole number gets a place after the point, or else an exponent. */
    const size_t digits = strspn(plain + (*plain == '-'), DIGITS), length = strlen(plain);
    if (!spec->type && digits + (*plain == '-') == length) {
        if ((int)digits < spec->precision || value == 0) {
            memcpy(plain + length, ".0", 3);
        } else {
            size_t kept = length;
            while (kept > length - digits + 1 && plain[kept - 1] == '0')
                kept--;
            print_real(plain, value, 'e', (int)(kept - (length - digits) - 1));
        }
    }
    add_number(text, plain, spec);
}

void evi_format_integer(evi_text *text, evi_wide_integer value, const evi_format_spec *spec)
{
    if (is_one_of(spec->type, FLOAT_TYPES)) {
        add_real(text, (double)value, spec);
        return;
    }
    const int base = is_one_of(spec->type, "xX") ? 16 : spec->type == 'o' ? 8 : spec->type == 'b' ? 2 : 10;
    char plain[130] = {0}, *first = plain + sizeof plain - 1;
    for (evi_wide_integer rest = value; rest || !*first; rest /= base)
        *--first =
            (spec->type == 'X' ? DIGITS "ABCDEF" : DIGITS "abcdef")[rest < 0 ? -(rest % base) : rest % base];
    if (value < 0)
        *--first = '-';
    add_number(text, first, spec);
}

static void add_complex(evi_text *text, const evcl_array *scalar, const evi_format_spec *spec)
{
    evi_format_spec part = {.sign = spec->sign, .type = spec->type, .precision = spec->precision};
    evi_text body = {0};
    add_real(&body, evi_scalar_real(scalar), &part);
    part.sign = '+';
    add_real(&body, evi_scalar_imag(scalar), &part);
    evi_text_add(&body, "j");
    text->failed |= body.failed;
    if (!body.failed)
        add_padded(text, body.data, body.length, spec, '>');
    evi_text_free(&body);
}

void evi_format_element(evi_text *text, evcl_dtype dtype, const void *element, const evi_format_spec *spec)
{
    const evcl_array scalar = evcl_scalar(dtype, element);
    const bool as_str = !spec->type && !spec->has_precision;
    if (evi_dtype_is_integer(dtype) || (dtype == EVCL_BOOL && (!as_str || spec->width))) {
        evi_format_integer(text, evi_scalar_integer(&scalar), spec);
    } else if (as_str) {
        evi_text plain = {0};
        evi_scalar_text(&plain, dtype, element);
        text->failed |= plain.failed;
        if (!plain.failed)
            add_number(text, plain.data, spec);
        evi_text_free(&plain);
    } else if (evi_dtype_is_complex(dtype)) {
        add_complex(text, &scalar, spec);
    } else {
        add_real(text, evi_scalar_real(&scalar), spec);
    }
}
