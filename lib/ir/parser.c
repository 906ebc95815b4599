/* From lexemes to instructions, by recursive descent. The recursion is bounded by the limit on nesting. */
#include "ir/lexer.h"

#include <evcl/eval.h>

/* NOLINTBEGIN(misc-no-recursion) */

typedef struct parser {
    const evi_lexeme *at;
    int depth; /* of unary operators and powers; the lexer counts brackets */
    evi_script *script;
    evi_error *error;
} parser;

typedef struct operator_row {
    const char *symbol;
    int level, op;
} operator_row;

enum {
    COMPARISON = 1,
    POWER = 8
};

static const operator_row binary_operators[] = {
    {"<", COMPARISON, EVI_OP_LESS},
    {"<=", COMPARISON, EVI_OP_LESS_EQUAL},
    {">", COMPARISON, EVI_OP_GREATER},
    {">=", COMPARISON, EVI_OP_GREATER_EQUAL},
    {"==", COMPARISON, EVI_OP_EQUAL},
    {"!=", COMPARISON, EVI_OP_NOT_EQUAL},
    {"|", 2, EVI_OP_BITWISE_OR},
    {"^", 3, EVI_OP_BITWISE_XOR},
    {"&", 4, EVI_OP_BITWISE_AND},
    {"<<", 5, EVI_OP_BITWISE_LEFT_SHIFT},
    {">>", 5, EVI_OP_BITWISE_RIGHT_SHIFT},
    {"+", 6, EVI_OP_ADD},
    {"-", 6, EVI_OP_SUBTRACT},
    {"*", 7, EVI_OP_MULTIPLY},
    {"/", 7, EVI_OP_DIVIDE},
    {"//", 7, EVI_OP_FLOOR_DIVIDE},
    {"%", 7, EVI_OP_REMAINDER},
    {"@", 7, EVI_MATMUL},
    {"**", POWER, EVI_OP_POW},
};

static bool spells(const evi_lexeme *lexeme, int length, const char *text)
{
    return *lexeme->text == *text && strncmp(lexeme->text, text, (size_t)length) == 0 && !text[length];
}

static bool is(const evi_lexeme *lexeme, const char *text)
{
    return spells(lexeme, lexeme->length, text);
}

static bool accept(parser *p, const char *text)
{
    bool found = is(p->at, text);
    p->at += found;
    return found;
}

/* The operator that a lexeme is; or with `augmented`, that it is with a '=' behind. */
static const operator_row *find_operator(const evi_lexeme *lexeme, bool augmented)
{
    if (lexeme->kind != EVI_LEXEME_SYMBOL || (augmented && lexeme->text[lexeme->length - 1] != '='))
        return NULL;
    for (const operator_row *row = binary_operators; row < binary_operators + EVI_COUNT(binary_operators);
         row++)
        if (spells(lexeme, lexeme->length - augmented, row->symbol) &&
            !(augmented && row->level == COMPARISON))
            return row;
    return NULL;
}

/* What to write in place of one of Python's keywords, or NULL if the lexeme is none. */
static const char *keyword_advice(const evi_lexeme *lexeme)
{
    static const char *const advice[][2] = {{"and", "; use &"},
                                            {"or", "; use |"},
                                            {"not", "; use ~"},
                                            {"if", "; use where()"},
                                            {"else", "; use where()"},
                                            {"for", ""},
                                            {"while", ""},
                                            {"in", ""},
                                            {"is", ""},
                                            {"def", ""},
                                            {"lambda", ""},
                                            {"import", ""},
                                            {"from", ""},
                                            {"del", ""},
                                            {"return", ""}};
    for (size_t i = 0; i < EVI_COUNT(advice); i++)
        if (is(lexeme, advice[i][0]))
            return advice[i][1];
    return NULL;
}

static bool fail_expecting(const parser *p, const char *expected)
{
    const evi_lexeme *found = p->at;
    if (keyword_advice(found))
        return evi_fail_at(p->error, found->place, EVCL_ERROR_SYNTAX, "expressions have no '%.*s'%s",
                           found->length, found->text, keyword_advice(found));
    if (found->kind == EVI_LEXEME_END)
        return evi_fail_at(p->error, found->place, EVCL_ERROR_SYNTAX, "expected %s, but the statement ends",
                           expected);
    return evi_fail_at(p->error, found->place, EVCL_ERROR_SYNTAX, "expected %s, but found '%.*s'", expected,
                       EVI_MIN(found->length, 60), found->text);
}

static bool emit(const parser *p, evi_code code, int operand, const evi_lexeme *source)
{
    return evi_vector_push(&p->script->instructions,
                           (evi_instruction){.code = code, .operand = operand, .place = source->place}) ||
           evi_fail_host_memory(p->error);
}

static evi_instruction *last_instruction(const parser *p)
{
    return &p->script->instructions.items[p->script->instructions.count - 1];
}

static bool emit_word(const parser *p, evi_code code, const evi_lexeme *source)
{
    int quote = source->kind == EVI_LEXEME_STRING;
    int word = evi_script_add_word(p->script, source->text + quote, (size_t)(source->length - 2 * quote));
    return word < 0 ? evi_fail_host_memory(p->error) : emit(p, code, word, source);
}

static bool emit_number(const parser *p, const evi_lexeme *source)
{
    evi_number *number = evi_arena_allocate(&p->script->memory, sizeof *number);
    if (!number)
        return evi_fail_host_memory(p->error);
    bool truth = is(source, "True");
    *number = (evi_number){.kind = EVI_KIND_BOOL, .integer = truth, .real = truth};
    if ((source->kind == EVI_LEXEME_NUMBER && !evi_lexeme_number(source, number, p->error)) ||
        !emit(p, EVI_CODE_NUMBER, 0, source))
        return false;
    last_instruction(p)->number = number;
    return true;
}

static bool parse_expression(parser *p);

static bool ends_list(const parser *p)
{
    return p->at->kind == EVI_LEXEME_END || is(p->at, ")") || is(p->at, "]") || is(p->at, "=");
}

/* Items between commas, of which there may be one more at the end. */
static bool parse_items(parser *p, bool (*parse_item)(parser *), int *count, bool *has_comma)
{
    *has_comma = false;
    for (*count = 0; !ends_list(p);) {
        if (!parse_item(p))
            return false;
        ++*count;
        if (!accept(p, ","))
            break;
        *has_comma = true;
    }
    return true;
}

/* One item as it is, or several as a tuple. */
static bool parse_tuple(parser *p, bool (*parse_item)(parser *))
{
    const evi_lexeme *first = p->at;
    int count;
    bool has_comma;
    if (ends_list(p))
        return fail_expecting(p, "an expression");
    return parse_items(p, parse_item, &count, &has_comma) &&
           (!has_comma || emit(p, EVI_CODE_TUPLE, count, first));
}

static bool close_bracket(parser *p, const char *bracket)
{
    return accept(p, bracket) ||
           fail_expecting(p, *bracket == ')' ? "an operator, ',' or ')'" : "an operator, ',' or ']'");
}

static bool parse_atom(parser *p)
{
    const evi_lexeme *first = p->at;
    int count;
    bool has_comma;
    if (accept(p, "("))
        return (is(p->at, ")") ? emit(p, EVI_CODE_TUPLE, 0, first) : parse_tuple(p, parse_expression)) &&
               close_bracket(p, ")");
    if (accept(p, "["))
        return parse_items(p, parse_expression, &count, &has_comma) && close_bracket(p, "]") &&
               emit(p, EVI_CODE_LIST, count, first);
    if (accept(p, "...") || accept(p, "None"))
        return emit(p, *first->text == '.' ? EVI_CODE_ELLIPSIS : EVI_CODE_NONE, 0, first);
    if (first->kind == EVI_LEXEME_SYMBOL || first->kind == EVI_LEXEME_END || keyword_advice(first))
        return fail_expecting(p, "an expression");
    p->at++;
    if (first->kind == EVI_LEXEME_NUMBER || is(first, "True") || is(first, "False"))
        return emit_number(p, first);
    return emit_word(p, first->kind == EVI_LEXEME_STRING ? EVI_CODE_STRING : EVI_CODE_LOAD, first);
}

static bool parse_bound(parser *p)
{
    return ends_list(p) || is(p->at, ":") || is(p->at, ",") ? emit(p, EVI_CODE_NONE, 0, p->at)
                                                            : parse_expression(p);
}

static bool parse_index(parser *p)
{
    const evi_lexeme *first = p->at;
    if (!(is(first, ":") ? emit(p, EVI_CODE_NONE, 0, first) : parse_expression(p)))
        return false;
    return !accept(p, ":") ||
           (parse_bound(p) && (accept(p, ":") ? parse_bound(p) : emit(p, EVI_CODE_NONE, 0, first)) &&
            emit(p, EVI_CODE_SLICE, 3, first));
}

static bool parse_argument(parser *p)
{
    const evi_lexeme *first = p->at;
    bool keyword = first->kind == EVI_LEXEME_NAME && is(first + 1, "=");
    p->at += keyword ? 2 : 0;
    return parse_expression(p) && (!keyword || emit_word(p, EVI_CODE_KEYWORD, first));
}

static bool parse_postfix(parser *p)
{
    bool parsed = parse_atom(p), has_comma;
    for (int count; parsed;) {
        const evi_lexeme *next = p->at;
        if (accept(p, "("))
            parsed = parse_items(p, parse_argument, &count, &has_comma) && close_bracket(p, ")") &&
                     emit(p, EVI_CODE_CALL, count, next - 1);
        else if (accept(p, "["))
            parsed =
                parse_tuple(p, parse_index) && close_bracket(p, "]") && emit(p, EVI_CODE_GET_ITEM, 0, next);
        else if (accept(p, "."))
            parsed = p->at->kind == EVI_LEXEME_NAME ? emit_word(p, EVI_CODE_ATTRIBUTE, p->at++)
                                                    : fail_expecting(p, "a name");
        else
            break;
    }
    return parsed;
}

/* A unary operator binds less tightly than a power on its right, and more tightly than one on its left. */
static bool parse_unary(parser *p)
{
    const evi_lexeme *symbol = p->at;
    int op = accept(p, "-")   ? EVI_OP_NEGATIVE
             : accept(p, "+") ? EVI_OP_POSITIVE
             : accept(p, "~") ? EVI_OP_BITWISE_INVERT
                              : EVI_OP_POW;
    if (op == EVI_OP_POW) {
        if (!parse_postfix(p))
            return false;
        symbol = p->at;
        if (!accept(p, "**"))
            return true;
    }
    if (++p->depth > EVCL_MAX_PROGRAM_NESTING)
        return evi_fail_at(p->error, symbol->place, EVCL_ERROR_SYNTAX,
                           "operators are nested deeper than the limit of %d", EVCL_MAX_PROGRAM_NESTING);
    bool parsed = parse_unary(p) && emit(p, EVI_CODE_OPERATOR, op, symbol);
    p->depth--;
    return parsed;
}

static bool parse_operators(parser *p, int lowest_level)
{
    bool parsed = parse_unary(p), compared = false;
    for (const operator_row *row;
         parsed && (row = find_operator(p->at, false)) && row->level >= lowest_level;) {
        const evi_lexeme *symbol = p->at++;
        if (compared)
            return evi_fail_at(p->error, symbol->place, EVCL_ERROR_SYNTAX,
                               "comparisons do not chain; write (a < b) & (b < c)");
        compared = row->level == COMPARISON;
        parsed = parse_operators(p, row->level + 1) && emit(p, EVI_CODE_OPERATOR, row->op, symbol);
    }
    return parsed;
}

static bool parse_expression(parser *p)
{
    return parse_operators(p, COMPARISON);
}

/* NOLINTEND(misc-no-recursion) */

/* Parses a target as an expression, whose last instruction then says how to store to it. */
static bool parse_target(parser *p)
{
    const evi_lexeme *first = p->at;
    if (!parse_expression(p))
        return false;
    evi_instruction *last = last_instruction(p);
    if (last->code != EVI_CODE_LOAD && last->code != EVI_CODE_GET_ITEM)
        return evi_fail_at(p->error, first->place, EVCL_ERROR_SYNTAX,
                           "only a name or x[index] can be assigned to");
    last->code = last->code == EVI_CODE_LOAD ? EVI_CODE_STORE : EVI_CODE_SET_ITEM;
    return true;
}

/* The next lexeme outside brackets that is `text`, or else the statement's end. */
static const evi_lexeme *find_outside(const evi_lexeme *from, const char *text)
{
    while (from->kind != EVI_LEXEME_END && (from->depth || !is(from, text)))
        from++;
    return from;
}

static bool parse_targets(parser *p)
{
    const evi_lexeme *equals = find_outside(p->at, "=");
    size_t unpack = p->script->instructions.count;
    bool unpacks = find_outside(p->at, ",") < equals, has_comma;
    int count;
    if (p->at == equals)
        return fail_expecting(p, "a name");
    if ((unpacks && !emit(p, EVI_CODE_UNPACK, 0, equals)) ||
        !parse_items(p, parse_target, &count, &has_comma))
        return false;
    if (unpacks)
        p->script->instructions.items[unpack].operand = count;
    return accept(p, "=") || fail_expecting(p, "'='");
}

static bool expect_end(const parser *p)
{
    return p->at->kind == EVI_LEXEME_END || fail_expecting(p, "an operator or the end of the statement");
}

/* As in Python, the value comes first, and then the targets from left to right. */
static bool parse_assignment(parser *p)
{
    const evi_lexeme *first = p->at, *value = first;
    for (const evi_lexeme *equals; (equals = find_outside(value, "="))->kind != EVI_LEXEME_END;)
        value = equals + 1;
    p->at = value;
    if (!parse_tuple(p, parse_expression) || !expect_end(p))
        return false;
    const evi_lexeme *end = p->at;
    for (p->at = first; p->at < value;)
        if ((find_outside(p->at, "=") + 1 < value && !emit(p, EVI_CODE_DUPLICATE, 1, p->at)) ||
            !parse_targets(p))
            return false;
    p->at = end;
    return true;
}

static bool parse_augmented(parser *p, const evi_lexeme *symbol)
{
    if (!parse_target(p))
        return false;
    if (p->at != symbol)
        return fail_expecting(p, "an assignment");
    p->at++;
    const evi_instruction store = *last_instruction(p);
    const evi_lexeme target = {.place = store.place};
    bool item = store.code == EVI_CODE_SET_ITEM;
    p->script->instructions.count--;
    return (item ? emit(p, EVI_CODE_DUPLICATE, 2, &target) && emit(p, EVI_CODE_GET_ITEM, 0, &target)
                 : emit(p, EVI_CODE_LOAD, store.operand, &target)) &&
           parse_tuple(p, parse_expression) && expect_end(p) &&
           emit(p, EVI_CODE_IN_PLACE, find_operator(symbol, true)->op, symbol) &&
           (!item || emit(p, EVI_CODE_ROTATE, 0, symbol)) && emit(p, store.code, store.operand, &target);
}

static bool parse_statement(parser *p, bool *leaves_value)
{
    if (*leaves_value && !emit(p, EVI_CODE_DROP, 0, p->at))
        return false;
    *leaves_value = false;
    for (const evi_lexeme *next = p->at; next->kind != EVI_LEXEME_END; next++)
        if (!next->depth && (is(next, "=") || find_operator(next, true)))
            return is(next, "=") ? parse_assignment(p) : parse_augmented(p, next);
    *leaves_value = true;
    return parse_tuple(p, parse_expression) && expect_end(p);
}

bool evi_script_compile(evi_script *script, const char *text, evi_error *error)
{
    *script = (evi_script){0};
    if (!text)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "text is NULL");
    evi_lexemes lexemes = {0};
    bool parsed = evi_lex(text, &lexemes, error), leaves_value = false;
    parser p = {.at = lexemes.items, .script = script, .error = error};
    for (; parsed && p.at < lexemes.items + lexemes.count; p.at++)
        parsed = p.at->kind == EVI_LEXEME_END || parse_statement(&p, &leaves_value);
    evi_vector_free(&lexemes);
    return parsed && (evi_script_find_last_uses(script) || evi_fail_host_memory(error));
}
