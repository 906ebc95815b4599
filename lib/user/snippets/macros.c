#include "user/snippets/macros.h"

#include "user/snippets/c_walk.h"

bool evi_macros_collect(evi_macros *macros, const char *text)
{
    for (evi_c_walk walk = {.reader = evi_c_read(text)}; evi_c_walk_next(&walk);)
        if (walk.previous.opens_directive && evi_c_is(walk.token, "define") && evi_c_walk_next(&walk) &&
            !evi_vector_push(macros, (evi_macro){.name = walk.token, .definition = walk.reader}))
            return false;
    return true;
}

static bool next_in_definition(evi_c_walk *walk)
{
    return evi_c_walk_next(walk) && walk->token.inside_directive && !walk->token.opens_directive;
}

/* Stands before the replacement, or on the name if that is one of the parameters. */
static evi_c_walk past_parameters(const evi_macro *macro, const char *name)
{
    evi_c_walk walk = {.reader = macro->definition};
    if (*walk.reader.at != '(')
        return walk;
    while (next_in_definition(&walk) && !evi_c_is(walk.token, ")"))
        if (name && evi_c_is(walk.token, name))
            return walk;
    return (evi_c_walk){.reader = walk.reader};
}

/* True if that reached one more. */
static bool reach(evi_macros *macros, evi_c_token token)
{
    bool more = false;
    for (size_t m = 0; m < macros->count; m++) {
        evi_macro *macro = &macros->items[m];
        if (!macro->reached && token.length == macro->name.length &&
            memcmp(token.start, macro->name.start, token.length) == 0)
            more = macro->reached = true;
    }
    return more;
}

bool evi_macros_trace(evi_macros *macros, const char *text)
{
    bool more = false;
    for (size_t m = 0; m < macros->count; m++)
        macros->items[m].reached = false;
    for (evi_c_walk walk = {.reader = evi_c_read(text)}; evi_c_walk_next(&walk);)
        more |= reach(macros, walk.token);
    bool any = more;
    while (more) {
        more = false;
        for (size_t m = 0; m < macros->count; m++)
            for (evi_c_walk walk = {.reader = macros->items[m].definition};
                 macros->items[m].reached && next_in_definition(&walk);)
                more |= reach(macros, walk.token);
    }
    return any;
}

bool evi_macros_mention(const evi_macros *macros, const char *name)
{
    for (size_t m = 0; m < macros->count; m++) {
        if (!macros->items[m].reached)
            continue;
        evi_c_walk walk = past_parameters(&macros->items[m], name);
        bool is_parameter = walk.token.kind != EVI_C_END;
        while (!is_parameter && next_in_definition(&walk))
            if (evi_c_walk_is_at(&walk, name) || evi_c_is(walk.token, "##"))
                return true;
    }
    return false;
}

bool evi_macros_are_opaque(const evi_macros *macros)
{
    for (size_t m = 0; m < macros->count; m++)
        for (evi_c_walk walk = past_parameters(&macros->items[m], NULL);
             macros->items[m].reached && next_in_definition(&walk);)
            if (walk.at_address || evi_c_is_among(walk.token, "## ; { } " EVI_ASSIGNMENTS " " EVI_JUMPS))
                return true;
    return false;
}
