#include "user/snippets/c_walk.h"

/* Parentheses around nothing but names, or that end with a star, may be a cast. */
static bool ends_operand(const evi_c_walk *walk)
{
    evi_c_token token = walk->token;
    if (evi_c_is(token, ")"))
        return !walk->only_names && !evi_c_is(walk->previous, "*");
    if (token.kind == EVI_C_NAME)
        return !evi_c_is_among(token, "return case else do sizeof");
    return token.kind == EVI_C_NUMBER || token.kind == EVI_C_STRING || evi_c_is(token, "]");
}

bool evi_c_walk_next(evi_c_walk *walk)
{
    walk->after_address = walk->at_address || (walk->after_address && evi_c_is(walk->token, "("));
    walk->previous = walk->token;
    evi_c_token token = walk->token = evi_c_next(&walk->reader);
    walk->at_address = evi_c_is(token, "&") && !walk->after_operand;
    walk->after_operand = ends_operand(walk);
    /* The parentheses of a call are no cast. */
    if (evi_c_is(token, "("))
        walk->only_names = walk->previous.kind != EVI_C_NAME || evi_c_is(walk->previous, "return");
    else
        walk->only_names &= token.kind == EVI_C_NAME;
    if (!token.inside_directive)
        walk->depth += evi_c_is_among(token, "( [ {") - evi_c_is_among(token, ") ] }");
    return token.kind != EVI_C_END;
}

bool evi_c_walk_is_at(const evi_c_walk *walk, const char *name)
{
    return evi_c_is(walk->token, name) && !evi_c_is_among(walk->previous, ". ->");
}

bool evi_c_walk_has_plain_index(const evi_c_walk *walk, evi_c_reader *after)
{
    *after = walk->reader;
    return evi_c_is(evi_c_next(after), "[") && evi_c_is(evi_c_next(after), "i") &&
           evi_c_is(evi_c_next(after), "]");
}
