/* Parses assignments and their targets. */
#include "ir/parser.h"

#include "base/text.h"

static evi_instruction *last_instruction(const evi_parser *p)
{
    return &p->script->instructions.items[p->script->instructions.count - 1];
}

const evi_lexeme *evi_find_lexeme(const evi_lexeme *from, const char *text)
{
    const int depth = from->depth;
    while (from->kind != EVI_LEXEME_END && from->depth >= depth &&
           (from->depth > depth || !evi_lexeme_is(from, text)))
        from++;
    return from;
}

static bool is_part(const evi_parser *p, const evi_instruction *last)
{
    return last->code == EVI_CODE_ATTRIBUTE &&
           evi_find_choice(p->script->words.items[last->operand].text, "real|imag") >= 0;
}

/* Parses it as an expression, whose last instruction then says how to store to it. z.real is z.real[...]. */
static bool parse_single_target(evi_parser *p, const evi_lexeme *end)
{
    const evi_lexeme *first = p->at;
    if (!evi_parse_postfix(p))
        return false;
    const bool is_whole =
        (p->at == end || evi_lexeme_is(p->at, ",")) && p->choice_end != p->script->instructions.count;
    if (is_whole && is_part(p, last_instruction(p)))
        return evi_emit(p, EVI_CODE_ELLIPSIS, 0, first) && evi_emit(p, EVI_CODE_SET_ITEM, 0, first);
    evi_instruction *last = last_instruction(p);
    if (!is_whole || (last->code != EVI_CODE_LOAD && last->code != EVI_CODE_GET_ITEM))
        return evi_fail_at(p->error, first->place, EVCL_ERROR_SYNTAX,
                           "only a name or x[index] can be assigned to, or z.real or z.imag");
    last->code = last->code == EVI_CODE_LOAD ? EVI_CODE_STORE : EVI_CODE_SET_ITEM;
    return true;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by the limit on brackets */

static bool parse_targets(evi_parser *p, const evi_lexeme *end, bool unpacks);

static bool parse_target(evi_parser *p, const evi_lexeme *end)
{
    const bool is_list = evi_lexeme_is(p->at, "[");
    const evi_lexeme *close =
        is_list || evi_lexeme_is(p->at, "(") ? evi_find_lexeme(p->at, is_list ? "]" : ")") : NULL;
    if (!close || (close + 1 != end && !evi_lexeme_is(close + 1, ",")))
        return parse_single_target(p, end);
    p->at++;
    if (!parse_targets(p, close, is_list))
        return false;
    p->at++;
    return true;
}

static bool parse_targets(evi_parser *p, const evi_lexeme *end, bool unpacks)
{
    const size_t unpack = p->script->instructions.count;
    if (p->at == end)
        return evi_parser_fail_expecting(p, "a name");
    for (const evi_lexeme *next = p->at; next < end; next++)
        unpacks |= next->depth == p->at->depth && evi_lexeme_is(next, ",");
    if (unpacks && !evi_emit(p, EVI_CODE_UNPACK, 0, end))
        return false;
    do {
        evi_instruction *head = &p->script->instructions.items[unpack];
        if (unpacks && !head->starred && evi_parser_accept(p, "*"))
            head->starred = head->operand + 1;
        if (!parse_target(p, end))
            return false;
        p->script->instructions.items[unpack].operand += unpacks;
    } while (evi_parser_accept(p, ",") && p->at != end);
    return true;
}

/* NOLINTEND(misc-no-recursion) */

bool evi_parse_targets(evi_parser *p, const evi_lexeme *end)
{
    return parse_targets(p, end, false);
}

/* As in Python, the value comes first, and then the targets from left to right. */
static bool parse_assignment(evi_parser *p)
{
    const evi_lexeme *first = p->at, *value = first;
    for (const evi_lexeme *equals; (equals = evi_find_lexeme(value, "="))->kind != EVI_LEXEME_END;) {
        if (evi_find_lexeme(value, "lambda") < equals) /* so it is of a default */
            break;
        value = equals + 1;
    }
    p->at = value;
    if (!evi_parse_values(p))
        return false;
    const evi_lexeme *end = p->at;
    for (p->at = first; p->at < value; p->at++) {
        const evi_lexeme *equals = evi_find_lexeme(p->at, "=");
        const evi_lexeme *stop =
            evi_lexeme_is(p->at + 1, ":") ? p->at + 1 : equals; /* a type means nothing */
        if ((equals + 1 < value && !evi_emit(p, EVI_CODE_DUPLICATE, 1, p->at)) || !evi_parse_targets(p, stop))
            return false;
        p->at = equals;
    }
    p->at = end;
    return true;
}

static bool parse_augmented(evi_parser *p, const evi_lexeme *symbol, int op)
{
    if (!parse_single_target(p, symbol))
        return false;
    if (p->at != symbol)
        return evi_parser_fail_expecting(p, "an assignment");
    p->at++;
    const evi_instruction store = *last_instruction(p);
    const evi_lexeme target = {.place = store.place};
    bool item = store.code == EVI_CODE_SET_ITEM;
    p->script->instructions.count--;
    return (item ? evi_emit(p, EVI_CODE_DUPLICATE, 2, &target) && evi_emit(p, EVI_CODE_GET_ITEM, 0, &target)
                 : evi_emit(p, EVI_CODE_LOAD, store.operand, &target)) &&
           evi_parse_values(p) && evi_emit(p, EVI_CODE_IN_PLACE, op, symbol) &&
           (!item || evi_emit(p, EVI_CODE_ROTATE, 0, symbol)) &&
           evi_emit(p, store.code, store.operand, &target);
}

bool evi_parse_statement(evi_parser *p, bool *leaves_value)
{
    int op;
    for (const evi_lexeme *next = p->at; next->kind != EVI_LEXEME_END && !evi_lexeme_is(next, "lambda");
         next++)
        if (!next->depth && evi_lexeme_is(next, "="))
            return parse_assignment(p);
        else if (!next->depth && evi_lexeme_is_augmented(next, &op))
            return parse_augmented(p, next, op);
    *leaves_value = true;
    return evi_parse_values(p);
}
