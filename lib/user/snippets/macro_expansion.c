#include "user/snippets/macro_expansion.h"

#include "ir/c_tokens.h"

#include <string.h>

enum {
    MOST_MACROS = 64,
    MOST_PARAMETERS = 8,
    DEEPEST = 32,
    MOST_TOKENS = 1 << 17 /* that are read in all, since each level can double the text */
};

typedef struct macro {
    evi_c_token name, parameters[MOST_PARAMETERS];
    int parameter_count; /* -1 without parentheses */
    evi_c_reader replacement;
    bool active;
} macro;

typedef struct expander {
    int count, depth, tokens;
    macro macros[MOST_MACROS];
} expander;

static bool same(evi_c_token a, evi_c_token b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/* Names are compared as they are written, so none may have a line splice inside. */
static bool next(expander *e, evi_c_reader *reader, evi_c_token *token)
{
    *token = evi_c_next(reader);
    if (token->kind == EVI_C_NAME && memchr(token->start, '\\', token->length))
        e->tokens = MOST_TOKENS;
    return token->kind != EVI_C_END && ++e->tokens < MOST_TOKENS;
}

static bool next_on_line(expander *e, evi_c_reader *reader, evi_c_token *token)
{
    const evi_c_token ahead = evi_c_peek(*reader);
    return ahead.inside_directive && !ahead.opens_directive && next(e, reader, token);
}

static macro *find(expander *e, evi_c_token name)
{
    for (macro *m = e->macros; m < e->macros + e->count; m++)
        if (same(m->name, name))
            return m;
    return NULL;
}

static void add(evi_text *text, evi_c_token token)
{
    evi_c_spell(text, token);
    evi_text_add(text, " ");
}

static int find_parameter(const macro *m, evi_c_token name)
{
    int index = m->parameter_count - 1;
    while (index >= 0 && !same(m->parameters[index], name))
        index--;
    return index;
}

static bool take_parameters(expander *e, evi_c_reader *reader, macro *m)
{
    evi_c_token token = evi_c_next(reader);
    m->parameter_count = 0;
    do {
        if (m->parameter_count == MOST_PARAMETERS || !next_on_line(e, reader, &token) ||
            token.kind != EVI_C_NAME || find_parameter(m, token) >= 0)
            return false;
        m->parameters[m->parameter_count++] = token;
    } while (next_on_line(e, reader, &token) && evi_c_is(token, ","));
    return evi_c_is(token, ")");
}

static bool take_directive(expander *e, evi_c_reader *reader)
{
    evi_c_token token;
    if (!next_on_line(e, reader, &token) || !evi_c_is_among(token, "define line"))
        return false;
    if (evi_c_is(token, "define")) {
        macro m = {.parameter_count = -1};
        if (e->count == MOST_MACROS || !next_on_line(e, reader, &m.name) || m.name.kind != EVI_C_NAME ||
            find(e, m.name) || (*reader->at == '(' && !take_parameters(e, reader, &m)))
            return false;
        m.replacement = *reader;
        e->macros[e->count++] = m;
    }
    while (next_on_line(e, reader, &token))
        if (evi_c_is_among(token, "# ##"))
            return false;
    return true;
}

typedef enum source_kind {
    PREAMBLE,
    PLAIN, /* a part, or an argument */
    REPLACEMENT
} source_kind;

/* NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST */
static bool expand(expander *e, evi_text *out, const char *text, source_kind kind);

/* Takes and expands one argument, and the comma or parenthesis after it. */
static bool take_argument(expander *e, evi_c_reader *reader, evi_text *argument, bool is_last)
{
    evi_text written = {0};
    evi_c_token token;
    int open = 0;
    while (next(e, reader, &token) && !token.inside_directive && (open || !evi_c_is_among(token, ", )"))) {
        open += evi_c_is(token, "(") - evi_c_is(token, ")");
        add(&written, token);
    }
    const bool taken = !token.inside_directive && evi_c_is(token, is_last ? ")" : ",") && written.data &&
                       !written.failed && expand(e, argument, written.data, PLAIN);
    evi_text_free(&written);
    return taken;
}

static bool replace(expander *e, evi_text *out, evi_c_reader *reader, macro *m)
{
    evi_text arguments[MOST_PARAMETERS] = {0}, replaced = {0};
    bool ok = true;
    if (m->parameter_count > 0)
        evi_c_next(reader);
    for (int i = 0; ok && i < m->parameter_count; i++)
        ok = take_argument(e, reader, &arguments[i], i + 1 == m->parameter_count);
    evi_c_token token;
    for (evi_c_reader inside = m->replacement; ok && next_on_line(e, &inside, &token);) {
        const int index = find_parameter(m, token);
        if (index < 0)
            add(&replaced, token);
        else if ((ok = replaced.length < MOST_TOKENS))
            evi_text_append(&replaced, arguments[index].data, arguments[index].length);
    }
    m->active = true;
    ok = ok && !replaced.failed && expand(e, out, replaced.data ? replaced.data : "", REPLACEMENT);
    m->active = false;
    for (int i = 0; i < m->parameter_count; i++)
        evi_text_free(&arguments[i]);
    evi_text_free(&replaced);
    return ok;
}

static bool expand(expander *e, evi_text *out, const char *text, source_kind kind)
{
    bool ok = ++e->depth <= DEEPEST;
    evi_c_token token;
    evi_text_add(out, " ");
    for (evi_c_reader reader = evi_c_read(text); ok && next(e, &reader, &token);) {
        macro *m = find(e, token);
        const evi_c_token ahead = evi_c_peek(reader);
        if (token.opens_directive)
            ok = kind == PREAMBLE && take_directive(e, &reader);
        else if (m && (m->parameter_count < 0 || evi_c_is(ahead, "(")))
            ok = !m->active && replace(e, out, &reader, m);
        else if (m && kind == REPLACEMENT && ahead.kind == EVI_C_END) /* its arguments may follow outside */
            ok = false;
        else
            add(out, token);
    }
    e->depth--;
    return ok && e->tokens < MOST_TOKENS && !out->failed;
}
/* NOLINTEND(misc-no-recursion) */

bool evi_expand_macros(evi_text *plain_preamble, evi_text *plain_part, const char *preamble, const char *part)
{
    expander e = {0};
    return expand(&e, plain_preamble, preamble, PREAMBLE) && expand(&e, plain_part, part, PLAIN);
}
