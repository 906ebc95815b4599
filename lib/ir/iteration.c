/* Parses the head of a `for`, and the comprehensions that are made of it. */
#include "ir/parser.h"

#include <evcl/eval.h>

static size_t here(const evi_parser *p)
{
    return p->script->instructions.count;
}

int evi_parser_add_name(const evi_parser *p, const char *text)
{
    int word = evi_script_add_private_word(p->script, text);
    if (word < 0)
        evi_error_set_host_memory(p->error);
    return word;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by the limit on nesting */

bool evi_parse_for_head(evi_parser *p, const evi_lexeme *header, bool (*parse_iterable)(evi_parser *),
                        size_t *at)
{
    const evi_lexeme *targets = p->at, *in = evi_find_lexeme(targets, "in");
    p->at = in;
    if (!(evi_parser_accept(p, "in") || evi_parser_fail_expecting(p, "'in'")) || !parse_iterable(p))
        return false;
    const evi_lexeme *rest = p->at;
    const int counter = evi_parser_add_name(p, "the loop's counter");
    *at = here(p);
    p->at = targets;
    bool parsed = counter >= 0 && evi_parser_add_name(p, "the loop's items") >= 0 &&
                  evi_emit(p, EVI_CODE_FOR, counter, header) && evi_parse_targets(p, in);
    p->at = rest;
    return parsed;
}

typedef struct comprehension {
    const evi_lexeme *element, *clauses;
    bool (*parse_item)(evi_parser *);
    int list;
    size_t first_loop;
} comprehension;

static bool parse_element(evi_parser *p, const comprehension *c)
{
    const evi_lexeme *end = p->at;
    p->at = c->element;
    bool parsed = evi_emit(p, EVI_CODE_LOAD, c->list, c->element) && c->parse_item(p) &&
                  (p->at == c->clauses || evi_parser_fail_expecting(p, "an operator or 'for'")) &&
                  evi_emit_intrinsic(p, EVI_INTRINSIC_APPEND, 2, c->element) &&
                  evi_emit(p, EVI_CODE_DROP, 0, c->element);
    p->at = end;
    return parsed;
}

static bool parse_clauses(evi_parser *p, comprehension *c)
{
    const evi_lexeme *header = p->at;
    const bool loops = evi_parser_accept(p, "for");
    size_t at = 0;
    if (!loops && !evi_parser_accept(p, "if"))
        return parse_element(p, c);
    if (!evi_parser_descend(p, header) ||
        !(loops ? evi_parse_for_head(p, header, evi_parse_or, &at)
                : evi_parse_or(p) && (at = here(p), evi_emit(p, EVI_CODE_IF, 0, header))))
        return false;
    c->first_loop = header == c->clauses ? at : c->first_loop;
    if (!parse_clauses(p, c))
        return false;
    p->depth--;
    evi_instruction *block = &p->script->instructions.items[at];
    block->length = evi_emitted_after(p, at);
    block->operand = loops ? block->operand : block->length;
    return true;
}

/* NOLINTEND(misc-no-recursion) */

/* Its variables are its own, and hide those of the program only inside it. */
static bool hide_variables(const evi_parser *p, size_t first)
{
    evi_script *script = p->script;
    for (size_t at = first; at < here(p); at++) {
        const int word = script->instructions.items[at].operand;
        if (script->instructions.items[at].code != EVI_CODE_STORE)
            continue;
        const evi_word name = script->words.items[word];
        if (evi_script_find_word(script, name.text, strlen(name.text)) != word)
            continue;
        const int own = evi_parser_add_name(p, name.text);
        if (own < 0)
            return false;
        script->words.items[own].captured = name.captured;
        for (evi_instruction *use = script->instructions.items + first;
             use < script->instructions.items + here(p); use++)
            if ((use->code == EVI_CODE_LOAD || use->code == EVI_CODE_STORE) && use->operand == word)
                use->operand = own;
    }
    return true;
}

const evi_lexeme *evi_find_clauses(const evi_lexeme *first)
{
    for (const evi_lexeme *next = first; next->kind != EVI_LEXEME_END && next->depth >= first->depth; next++)
        if (next->depth == first->depth && (evi_lexeme_is(next, "for") || evi_lexeme_is(next, ",")))
            return evi_lexeme_is(next, "for") ? next : NULL;
    return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
bool evi_parse_comprehension(evi_parser *p, const evi_lexeme *clauses, bool (*parse_item)(evi_parser *),
                             bool is_generator)
{
    comprehension c = {p->at, clauses, parse_item, evi_parser_add_name(p, "the list"), 0};
    p->at = clauses;
    if (c.list < 0 || !evi_emit(p, EVI_CODE_LIST, 0, c.element) ||
        !evi_emit(p, EVI_CODE_STORE, c.list, c.element) || !parse_clauses(p, &c) ||
        !hide_variables(p, c.first_loop) || !evi_emit(p, EVI_CODE_LOAD, c.list, c.element))
        return false;
    p->choice_end = here(p);
    return !is_generator || evi_emit_intrinsic(p, EVI_INTRINSIC_GENERATOR, 1, c.element);
}
