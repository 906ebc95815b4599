/* Expressions, by recursive descent. The recursion is bounded by the limit on nesting. */
#include "ir/parser.h"

#include <evcl/eval.h>

/* NOLINTBEGIN(misc-no-recursion) */

typedef evi_parser parser;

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

bool evi_lexeme_is(const evi_lexeme *lexeme, const char *text)
{
    return spells(lexeme, lexeme->length, text);
}

bool evi_parser_accept(parser *p, const char *text)
{
    bool found = evi_lexeme_is(p->at, text);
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

bool evi_lexeme_is_augmented(const evi_lexeme *lexeme, int *op)
{
    const operator_row *row = find_operator(lexeme, true);
    *op = row ? row->op : 0;
    return row;
}

static bool is_among(const evi_lexeme *lexeme, const char *const *words)
{
    while (*words && !evi_lexeme_is(lexeme, *words))
        words++;
    return *words;
}

/* One of Python's keywords that programs do not have. */
static bool is_missing(const evi_lexeme *lexeme)
{
    static const char *const words[] = {"global", "nonlocal", "class", "try", "except", "yield", NULL};
    return is_among(lexeme, words);
}

static bool is_keyword(const evi_lexeme *lexeme)
{
    static const char *const words[] = {"and",      "or",     "not",    "if",    "elif",   "else",
                                        "for",      "while",  "in",     "def",   "return", "break",
                                        "continue", "pass",   "import", "from",  "is",     "lambda",
                                        "del",      "assert", "with",   "raise", NULL};
    return is_among(lexeme, words) || is_missing(lexeme);
}

bool evi_lexeme_is_name(const evi_lexeme *lexeme)
{
    static const char *const constants[] = {"True", "False", "None", NULL};
    return lexeme->kind == EVI_LEXEME_NAME && !is_keyword(lexeme) && !is_among(lexeme, constants);
}

bool evi_parser_fail_expecting(const parser *p, const char *expected)
{
    const evi_lexeme *found = p->at;
    if (is_missing(found))
        return evi_fail_at(p->error, found->place, EVCL_ERROR_SYNTAX, "expressions have no '%.*s'",
                           found->length, found->text);
    if (found->kind == EVI_LEXEME_END)
        return evi_fail_at(p->error, found->place, EVCL_ERROR_SYNTAX, "expected %s, but the statement ends",
                           expected);
    return evi_fail_at(p->error, found->place, EVCL_ERROR_SYNTAX, "expected %s, but found '%.*s'", expected,
                       EVI_MIN(found->length, 60), found->text);
}

bool evi_parser_expect_name(parser *p)
{
    if (!evi_lexeme_is_name(p->at))
        return evi_parser_fail_expecting(p, "a name");
    p->at++;
    return true;
}

bool evi_emit(const parser *p, evi_code code, int operand, const evi_lexeme *source)
{
    return evi_vector_push(&p->script->instructions,
                           (evi_instruction){.code = code, .operand = operand, .place = source->place}) ||
           evi_fail_host_memory(p->error);
}

static evi_instruction *last_instruction(const parser *p)
{
    return &p->script->instructions.items[p->script->instructions.count - 1];
}

bool evi_emit_word(const parser *p, evi_code code, const evi_lexeme *source)
{
    int word = evi_script_add_word(p->script, source->text, (size_t)source->length);
    return word < 0 ? evi_fail_host_memory(p->error) : evi_emit(p, code, word, source);
}

bool evi_emit_intrinsic(const parser *p, evi_intrinsic intrinsic, int count, const evi_lexeme *source)
{
    if (!evi_emit(p, EVI_CODE_INTRINSIC, count, source))
        return false;
    last_instruction(p)->intrinsic = intrinsic;
    return true;
}

static bool emit_number(const parser *p, const evi_lexeme *source)
{
    evi_number *number = evi_arena_allocate(&p->script->memory, sizeof *number);
    if (!number)
        return evi_fail_host_memory(p->error);
    bool truth = evi_lexeme_is(source, "True");
    *number = (evi_number){.kind = EVI_KIND_BOOL, .integer = truth, .real = truth};
    if ((source->kind == EVI_LEXEME_NUMBER && !evi_lexeme_number(source, number, p->error)) ||
        !evi_emit(p, EVI_CODE_NUMBER, 0, source))
        return false;
    last_instruction(p)->number = number;
    return true;
}

static void reverse(evi_instruction *first, evi_instruction *end)
{
    for (; first + 1 < end; first++) {
        const evi_instruction last = *--end;
        *end = *first;
        *first = last;
    }
}

void evi_emit_earlier(const parser *p, size_t first, size_t middle)
{
    evi_instruction *all = p->script->instructions.items, *end = all + p->script->instructions.count;
    reverse(all + first, all + middle);
    reverse(all + middle, end);
    reverse(all + first, end);
}

bool evi_parser_descend(parser *p, const evi_lexeme *symbol)
{
    return ++p->depth <= EVCL_MAX_PROGRAM_NESTING ||
           evi_fail_at(p->error, symbol->place, EVCL_ERROR_SYNTAX,
                       "operators are nested deeper than the limit of %d", EVCL_MAX_PROGRAM_NESTING);
}

static bool ends_list(const parser *p)
{
    return p->at->kind == EVI_LEXEME_END || evi_lexeme_is(p->at, ")") || evi_lexeme_is(p->at, "]") ||
           evi_lexeme_is(p->at, "}") || evi_lexeme_is(p->at, "=");
}

/* Items between commas, of which there may be one more at the end. */
static bool parse_items(parser *p, bool (*parse_item)(parser *), int *count, bool *has_comma)
{
    *has_comma = false;
    for (*count = 0; !ends_list(p);) {
        if (!parse_item(p))
            return false;
        ++*count;
        if (!evi_parser_accept(p, ","))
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
        return evi_parser_fail_expecting(p, "an expression");
    return parse_items(p, parse_item, &count, &has_comma) &&
           (has_comma
                ? evi_emit(p, EVI_CODE_TUPLE, count, first)
                : !evi_lexeme_is(first, "*") || evi_parser_fail_expecting(p, "',' after a value with a '*'"));
}

static bool parse_starred(parser *p)
{
    const evi_lexeme *first = p->at;
    return evi_parser_accept(p, "*") ? evi_parse_or(p) && evi_emit_intrinsic(p, EVI_INTRINSIC_STAR, 1, first)
                                     : evi_parse_expression(p);
}

bool evi_parse_tuple(parser *p)
{
    return parse_tuple(p, parse_starred);
}

static bool close_bracket(parser *p, const char *bracket)
{
    char expected[] = "an operator, ',' or '?'";
    *strchr(expected, '?') = *bracket;
    return evi_parser_accept(p, bracket) || evi_parser_fail_expecting(p, expected);
}

static bool parse_pair(parser *p)
{
    const evi_lexeme *first = p->at;
    return evi_parse_expression(p) &&
           (evi_parser_accept(p, ":") ||
            evi_fail_at(p->error, first->place, EVCL_ERROR_SYNTAX, "programs have no sets; use a list")) &&
           evi_parse_expression(p) && evi_emit(p, EVI_CODE_TUPLE, 2, first);
}

static bool parse_dict(parser *p, const evi_lexeme *brace)
{
    const evi_lexeme *clauses = p->at->depth > brace->depth ? evi_find_clauses(p->at) : NULL;
    int count;
    bool has_comma;
    return (clauses ? evi_parse_comprehension(p, clauses, parse_pair, false)
                    : parse_items(p, parse_pair, &count, &has_comma) &&
                          evi_emit(p, EVI_CODE_LIST, count, brace)) &&
           close_bracket(p, "}") && evi_emit_intrinsic(p, EVI_INTRINSIC_DICT, 1, brace);
}

static bool parse_atom(parser *p)
{
    const evi_lexeme *first = p->at;
    int count;
    bool has_comma;
    const bool is_round = evi_lexeme_is(first, "(");
    const evi_lexeme *clauses = (is_round || evi_lexeme_is(first, "[")) && first[1].depth > first->depth
                                    ? evi_find_clauses(first + 1)
                                    : NULL;
    if (clauses) {
        p->at++;
        return evi_parse_comprehension(p, clauses, evi_parse_expression, is_round) &&
               close_bracket(p, is_round ? ")" : "]");
    }
    if (first->kind == EVI_LEXEME_STRING)
        return evi_parse_strings(p);
    if (evi_parser_accept(p, "("))
        return (evi_lexeme_is(p->at, ")") ? evi_emit(p, EVI_CODE_TUPLE, 0, first) : evi_parse_tuple(p)) &&
               close_bracket(p, ")");
    if (evi_parser_accept(p, "["))
        return parse_items(p, parse_starred, &count, &has_comma) && close_bracket(p, "]") &&
               evi_emit(p, EVI_CODE_LIST, count, first);
    if (evi_parser_accept(p, "{"))
        return parse_dict(p, first);
    if (evi_parser_accept(p, "...") || evi_parser_accept(p, "None"))
        return evi_emit(p, *first->text == '.' ? EVI_CODE_ELLIPSIS : EVI_CODE_NONE, 0, first);
    if (first->kind == EVI_LEXEME_SYMBOL || first->kind == EVI_LEXEME_END || is_keyword(first))
        return evi_parser_fail_expecting(p, "an expression");
    p->at++;
    if (first->kind == EVI_LEXEME_NUMBER || evi_lexeme_is(first, "True") || evi_lexeme_is(first, "False"))
        return emit_number(p, first);
    return evi_emit_word(p, EVI_CODE_LOAD, first);
}

static bool parse_bound(parser *p)
{
    return ends_list(p) || evi_lexeme_is(p->at, ":") || evi_lexeme_is(p->at, ",")
               ? evi_emit(p, EVI_CODE_NONE, 0, p->at)
               : evi_parse_expression(p);
}

static bool parse_index(parser *p)
{
    const evi_lexeme *first = p->at;
    if (!(evi_lexeme_is(first, ":") ? evi_emit(p, EVI_CODE_NONE, 0, first) : evi_parse_expression(p)))
        return false;
    return !evi_parser_accept(p, ":") ||
           (parse_bound(p) &&
            (evi_parser_accept(p, ":") ? parse_bound(p) : evi_emit(p, EVI_CODE_NONE, 0, first)) &&
            evi_emit(p, EVI_CODE_SLICE, 3, first));
}

static bool parse_argument(parser *p)
{
    const evi_lexeme *first = p->at;
    bool keyword = first->kind == EVI_LEXEME_NAME && evi_lexeme_is(first + 1, "=");
    const evi_lexeme *clauses = keyword ? NULL : evi_find_clauses(first);
    p->at += keyword ? 2 : 0;
    return keyword   ? evi_parse_expression(p) && evi_emit_word(p, EVI_CODE_KEYWORD, first)
           : clauses ? evi_parse_comprehension(p, clauses, evi_parse_expression, true)
                     : parse_starred(p);
}

bool evi_parse_postfix(parser *p)
{
    bool parsed = parse_atom(p), has_comma;
    for (int count; parsed;) {
        const evi_lexeme *next = p->at;
        if (evi_parser_accept(p, "("))
            parsed = parse_items(p, parse_argument, &count, &has_comma) && close_bracket(p, ")") &&
                     evi_emit(p, EVI_CODE_CALL, count, next - 1);
        else if (evi_parser_accept(p, "["))
            parsed = parse_tuple(p, parse_index) && close_bracket(p, "]") &&
                     evi_emit(p, EVI_CODE_GET_ITEM, 0, next);
        else if (evi_parser_accept(p, "."))
            parsed = p->at->kind == EVI_LEXEME_NAME ? evi_emit_word(p, EVI_CODE_ATTRIBUTE, p->at++)
                                                    : evi_parser_fail_expecting(p, "a name");
        else
            break;
    }
    return parsed;
}

/* A unary operator binds less tightly than a power on its right, and more tightly than one on its left. */
static bool parse_unary(parser *p)
{
    const evi_lexeme *symbol = p->at;
    int op = evi_parser_accept(p, "-")   ? EVI_OP_NEGATIVE
             : evi_parser_accept(p, "+") ? EVI_OP_POSITIVE
             : evi_parser_accept(p, "~") ? EVI_OP_BITWISE_INVERT
                                         : EVI_OP_POW;
    if (op == EVI_OP_POW) {
        if (!evi_parse_postfix(p))
            return false;
        symbol = p->at;
        if (!evi_parser_accept(p, "**"))
            return true;
    }
    bool parsed =
        evi_parser_descend(p, symbol) && parse_unary(p) && evi_emit(p, EVI_CODE_OPERATOR, op, symbol);
    p->depth--;
    return parsed;
}

static bool parse_operators(parser *p, int lowest_level)
{
    bool parsed = parse_unary(p);
    for (const operator_row *row;
         parsed && (row = find_operator(p->at, false)) && row->level >= lowest_level;) {
        const evi_lexeme *symbol = p->at++;
        parsed = parse_operators(p, row->level + 1) && evi_emit(p, EVI_CODE_OPERATOR, row->op, symbol);
    }
    return parsed;
}

/* Ends the EVI_CODE_IF at `at`, whose first branch has `taken` instructions. */
static void end_choice(parser *p, size_t at, int taken)
{
    p->script->instructions.items[at].operand = taken;
    p->script->instructions.items[at].length = evi_emitted_after(p, at);
    p->choice_end = p->script->instructions.count;
}

/* In lexemes; 0 if no comparison is there. */
static int comparison_length(const evi_lexeme *first)
{
    const operator_row *row = find_operator(first, false);
    return evi_lexeme_is(first, "is")    ? 1 + evi_lexeme_is(first + 1, "not")
           : evi_lexeme_is(first, "not") ? 2 * evi_lexeme_is(first + 1, "in")
                                         : evi_lexeme_is(first, "in") || (row && row->level == COMPARISON);
}

static bool emit_comparison(const parser *p, const evi_lexeme *symbol)
{
    const operator_row *row = find_operator(symbol, false);
    return row ? evi_emit(p, EVI_CODE_OPERATOR, row->op, symbol)
               : evi_emit_intrinsic(p, evi_lexeme_is(symbol, "is") ? EVI_INTRINSIC_IS : EVI_INTRINSIC_IN, 2,
                                    symbol) &&
                     (comparison_length(symbol) == 1 || evi_emit(p, EVI_CODE_TRUTH, 1, symbol));
}

/* After the left operand. `a < b < c` is `a < b and b < c`, with b computed once. */
static bool parse_comparisons(parser *p)
{
    const evi_lexeme *symbol = p->at;
    p->at += comparison_length(symbol);
    if (!parse_operators(p, COMPARISON + 1))
        return false;
    const evi_lexeme *next = p->at;
    if (!comparison_length(next))
        return emit_comparison(p, symbol);
    const int middle = evi_parser_add_name(p, "the middle operand");
    if (middle < 0 || !evi_emit(p, EVI_CODE_DUPLICATE, 1, next) ||
        !evi_emit(p, EVI_CODE_STORE, middle, next) || !emit_comparison(p, symbol) ||
        !evi_emit(p, EVI_CODE_DUPLICATE, 1, next))
        return false;
    const size_t at = p->script->instructions.count;
    if (!evi_emit(p, EVI_CODE_IF, 0, next) || !evi_emit(p, EVI_CODE_DROP, 0, next) ||
        !evi_emit(p, EVI_CODE_LOAD, middle, next) || !evi_parser_descend(p, next) || !parse_comparisons(p))
        return false;
    p->depth--;
    end_choice(p, at, evi_emitted_after(p, at));
    return true;
}

static bool parse_not(parser *p)
{
    const evi_lexeme *symbol = p->at;
    if (!evi_parser_accept(p, "not"))
        return parse_operators(p, COMPARISON + 1) && (!comparison_length(p->at) || parse_comparisons(p));
    bool parsed = evi_parser_descend(p, symbol) && parse_not(p) && evi_emit(p, EVI_CODE_TRUTH, 1, symbol);
    p->depth--;
    return parsed;
}

/* `a and b` is `b if a else a`, and `a or b` is `a if a else b`. In a condition they may differ in type. */
static bool parse_logic(parser *p, bool is_and)
{
    bool parsed = is_and ? parse_not(p) : parse_logic(p, true);
    for (const evi_lexeme *symbol = p->at; parsed && evi_parser_accept(p, is_and ? "and" : "or");
         symbol = p->at) {
        bool as_bool = p->in_condition && !symbol->depth;
        if ((as_bool && !evi_emit(p, EVI_CODE_TRUTH, 0, symbol)) ||
            !evi_emit(p, EVI_CODE_DUPLICATE, 1, symbol))
            return false;
        size_t at = p->script->instructions.count;
        parsed = evi_emit(p, EVI_CODE_IF, 0, symbol) && evi_emit(p, EVI_CODE_DROP, 0, symbol) &&
                 (is_and ? parse_not(p) : parse_logic(p, true)) &&
                 (!as_bool || evi_emit(p, EVI_CODE_TRUTH, 0, symbol));
        if (parsed)
            end_choice(p, at, is_and ? evi_emitted_after(p, at) : 0);
    }
    return parsed;
}

bool evi_parse_or(parser *p)
{
    return parse_logic(p, false);
}

bool evi_parse_expression(parser *p)
{
    size_t first = p->script->instructions.count;
    if (evi_lexeme_is(p->at, "lambda"))
        return evi_parse_lambda(p);
    if (!parse_logic(p, false))
        return false;
    const evi_lexeme *symbol = p->at;
    size_t taken = p->script->instructions.count - first;
    if (!evi_parser_accept(p, "if"))
        return true;
    if (!evi_parser_descend(p, symbol) || !parse_logic(p, false) || !evi_emit(p, EVI_CODE_IF, 0, symbol))
        return false;
    size_t at = p->script->instructions.count - taken - 1;
    evi_emit_earlier(p, first, first + taken);
    if (!(evi_parser_accept(p, "else") || evi_parser_fail_expecting(p, "'else'")) || !evi_parse_expression(p))
        return false;
    p->depth--;
    end_choice(p, at, (int)taken);
    return true;
}

/* NOLINTEND(misc-no-recursion) */

static bool expect_end(const parser *p)
{
    return p->at->kind == EVI_LEXEME_END ||
           evi_parser_fail_expecting(p, "an operator or the end of the statement");
}

bool evi_parse_values(parser *p)
{
    return evi_parse_tuple(p) && expect_end(p);
}
