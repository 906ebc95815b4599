#include "user/snippets/c_parser.h"

#include <string.h>

enum {
    DEEPEST_NESTING = 64,
    MOST_STEPS = 1 << 13 /* functions that call each other can multiply the text */
};

bool evi_c_accept(evi_c_parser *p, const char *spelling)
{
    bool found = evi_c_is(evi_c_peek(p->reader), spelling);
    if (found)
        evi_c_next(&p->reader);
    return found;
}

void evi_c_expect(evi_c_parser *p, const char *spelling)
{
    p->c.refused |= !evi_c_accept(p, spelling);
}

static bool are_equal(evi_c_token a, evi_c_token b)
{
    return a.length && a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static evi_c_variable *find(evi_c_parser *p, evi_c_token name)
{
    for (evi_c_variable *v = p->variables + p->frame.first; v < p->variables + p->count; v++)
        if (are_equal(v->name, name))
            return v;
    return NULL;
}

const evi_c_definition *evi_c_find_function(const evi_c_parser *p, evi_c_token name)
{
    for (const evi_c_definition *f = p->functions; f < p->functions + p->function_count; f++)
        if (are_equal(f->name, name))
            return f;
    return NULL;
}

evi_c_variable *evi_c_take_variable(evi_c_parser *p, evi_c_token name)
{
    evi_c_variable *v = find(p, name);
    if (v && v->indexed) {
        evi_c_expect(p, "[");
        evi_c_expect(p, "i");
        evi_c_expect(p, "]");
    }
    return v;
}

evcl_dtype evi_c_accept_type(evi_c_parser *p)
{
    evi_c_token word = evi_c_peek(p->reader);
    evi_type type = evi_type_in_code(word);
    evcl_dtype dtype = evi_computed_dtype(p->types, type);
    if (!dtype || type == EVCL_FLOAT16 || evi_dtype_is_complex(dtype) || find(p, word) ||
        (dtype == EVCL_FLOAT64 && !p->c.doubles))
        return EVCL_DTYPE_DEFAULT;
    evi_c_next(&p->reader);
    return dtype;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST_NESTING */
static evi_ref operand(evi_c_parser *p);

static evi_ref function_call(evi_c_parser *p, evi_c_token name)
{
    evi_ref arguments[EVI_C_MAX_ARGUMENTS];
    int count = 0;
    do
        arguments[count++] = evi_c_expression(p);
    while (count < EVI_C_MAX_ARGUMENTS && evi_c_accept(p, ","));
    evi_c_expect(p, ")");
    const evi_c_definition *own = evi_c_find_function(p, name);
    if (!own)
        return evi_c_function(&p->c, name, arguments, count);
    const evi_c_reader after = p->reader;
    evi_ref value = evi_c_expand(p, own, arguments, count);
    p->reader = after;
    return value;
}

static evi_ref parenthesised(evi_c_parser *p)
{
    evcl_dtype cast = evi_c_accept_type(p);
    evi_ref inside = cast ? 0 : evi_c_expression(p);
    evi_c_expect(p, ")");
    return cast ? evi_body_cast(&p->c.body, operand(p), cast) : inside;
}

static evi_ref operand_at(evi_c_parser *p, evi_c_token token)
{
    if (evi_c_is_among(token, "+ - ! ~"))
        return evi_c_unary(&p->c, token, operand(p));
    if (evi_c_is(token, "("))
        return parenthesised(p);
    const evi_c_variable *v = evi_c_take_variable(p, token);
    if (v)
        return v->value;
    return evi_c_accept(p, "(") ? function_call(p, token) : evi_c_literal(&p->c, token);
}

bool evi_c_descend(evi_c_parser *p)
{
    p->c.refused |= ++p->depth > DEEPEST_NESTING || ++p->steps > MOST_STEPS || p->c.body.overflowed;
    return !p->c.refused;
}

static evi_ref operand(evi_c_parser *p)
{
    evi_ref value = evi_c_descend(p) ? operand_at(p, evi_c_next(&p->reader)) : 0;
    p->depth--;
    return value;
}

static evi_ref operators_above(evi_c_parser *p, int floor)
{
    evi_ref left = operand(p);
    for (int level; !p->c.refused && (level = evi_c_precedence(evi_c_peek(p->reader))) > floor;) {
        evi_c_token sign = evi_c_next(&p->reader);
        left = evi_c_binary(&p->c, sign, left, operators_above(p, level));
    }
    return left;
}

evi_ref evi_c_expression(evi_c_parser *p)
{
    evi_ref value = evi_c_descend(p) ? operators_above(p, 0) : 0;
    if (!p->c.refused && evi_c_accept(p, "?")) {
        evi_ref chosen = evi_c_expression(p);
        evi_c_expect(p, ":");
        value = evi_c_conditional(&p->c, value, chosen, evi_c_expression(p));
    }
    p->depth--;
    return value;
}
/* NOLINTEND(misc-no-recursion) */
