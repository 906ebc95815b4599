#include "user/snippets/c_arithmetic.h"

#include "base/vector.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_DIGITS = 40
};

static const char digits[] = "0123456789";

/* 0 and 1 have nodes. Other values travel as arguments. */
static evi_ref add_literal(evi_c_arithmetic *c, evcl_dtype dtype, const void *element, double value)
{
    if (value == 0 || value == 1)
        return evi_body_constant(&c->body, dtype, value == 0 ? EVI_ZERO : EVI_ONE);
    evi_literal literal = {.dtype = dtype};
    memcpy(&literal.bytes, element, evi_dtype_size(dtype));
    int at = 0;
    while (at < c->literal_count &&
           (c->literals[at].dtype != dtype || c->literals[at].bytes != literal.bytes))
        at++;
    if (at == c->literal_limit || isinf(value))
        return evi_c_refuse(c);
    c->literals[at] = literal;
    c->literal_count = EVI_MAX(c->literal_count, at + 1);
    return evi_body_add(&c->body, EVI_OP_SCALAR, dtype, (evi_ref)at, 0, 0);
}

/* Only those that are an int, or with a u, a uint. */
static evi_ref integer(evi_c_arithmetic *c, const char *text)
{
    char *suffix;
    unsigned long long value = strtoull(text, &suffix, 0);
    bool is_unsigned = *suffix == 'u' || *suffix == 'U';
    uint32_t element = (uint32_t)value;
    if (suffix[is_unsigned] || value > (is_unsigned ? UINT32_MAX : INT32_MAX))
        return evi_c_refuse(c);
    return add_literal(c, is_unsigned ? EVCL_UINT32 : EVCL_INT32, &element, element);
}

/* The point moves into the exponent, since strtod() would read it by the locale. */
static evi_ref decimal(evi_c_arithmetic *c, const char *text)
{
    int whole = (int)strspn(text, digits);
    const char *fraction = text + whole + (text[whole] == '.');
    int places = (int)strspn(fraction, digits);
    const char *rest = fraction + places;
    long exponent = 0;
    if (*rest == 'e' || *rest == 'E') {
        char *end;
        exponent = strtol(rest + 1, &end, 10);
        rest = end > rest + 1 ? end : rest;
    }
    bool single = *rest == 'f' || *rest == 'F';
    if (rest[single] || exponent < -999 || exponent > 999 || (!single && !c->doubles))
        return evi_c_refuse(c);
    char plain[2 * MOST_DIGITS];
    snprintf(plain, sizeof plain, "%.*s%.*se%ld", whole, text, places, fraction, exponent - places);
    float narrow = strtof(plain, NULL);
    double wide = strtod(plain, NULL);
    return single ? add_literal(c, EVCL_FLOAT32, &narrow, narrow) : add_literal(c, EVCL_FLOAT64, &wide, wide);
}

static evi_ref named(evi_c_arithmetic *c, evi_c_token name)
{
    static const struct {
        const char *name;
        evcl_dtype dtype;
        evi_constant which;
    } limits[] = {{"INFINITY", EVCL_FLOAT32, EVI_HIGHEST}, {"INT_MIN", EVCL_INT32, EVI_LOWEST},
                  {"INT_MAX", EVCL_INT32, EVI_HIGHEST},    {"UINT_MAX", EVCL_UINT32, EVI_HIGHEST},
                  {"LONG_MIN", EVCL_INT64, EVI_LOWEST},    {"LONG_MAX", EVCL_INT64, EVI_HIGHEST},
                  {"false", EVCL_INT32, EVI_ZERO},         {"true", EVCL_INT32, EVI_ONE}};
    for (size_t i = 0; i < EVI_COUNT(limits); i++)
        if (evi_c_is(name, limits[i].name))
            return evi_body_constant(&c->body, limits[i].dtype, limits[i].which);
    if (evi_c_is_among(name, "M_PI M_PI_F"))
        return decimal(c, evi_c_is(name, "M_PI") ? "3.141592653589793" : "3.141592653589793f");
    return evi_c_refuse(c);
}

evi_ref evi_c_literal(evi_c_arithmetic *c, evi_c_token token)
{
    char text[MOST_DIGITS + 1] = {0};
    if (token.kind != EVI_C_NUMBER || token.length > MOST_DIGITS)
        return named(c, token);
    memcpy(text, token.start, token.length);
    return strpbrk(text, ".eE") && !strpbrk(text, "xX") ? decimal(c, text) : integer(c, text);
}
