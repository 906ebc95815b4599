/* Parses lines, their indentation, and the statements that steer a program. */
#include "ir/parser.h"

#include <evcl/eval.h>

typedef struct reader {
    evi_parser p;           /* first, for parse_function_body() */
    const evi_lexeme *last; /* of the text */
    int depth, loops;
} reader;

#define refuse(r, lexeme, ...) evi_fail_at((r)->p.error, (lexeme)->place, EVCL_ERROR_SYNTAX, __VA_ARGS__)

static size_t here(const reader *r)
{
    return r->p.script->instructions.count;
}

static evi_instruction *instruction_at(const reader *r, size_t at)
{
    return &r->p.script->instructions.items[at];
}

static bool expect(reader *r, const char *text, const char *expected)
{
    return evi_parser_accept(&r->p, text) || evi_parser_fail_expecting(&r->p, expected);
}

/* Moves to the first lexeme of the next line that has a statement. False at the end of the text. */
static bool find_line(reader *r)
{
    while (r->p.at < r->last && r->p.at->kind == EVI_LEXEME_END)
        r->p.at++;
    return r->p.at < r->last;
}

static int indentation(const evi_lexeme *first)
{
    return first->place.column - 1;
}

static bool check_tabs(const reader *r, const evi_lexeme *earlier)
{
    const evi_lexeme *line = r->p.at;
    return memcmp(line->text - indentation(line), earlier->text - indentation(earlier),
                  (size_t)EVI_MIN(indentation(line), indentation(earlier))) == 0 ||
           refuse(r, line, "the indentation mixes tabs and spaces");
}

static bool parse_condition(reader *r)
{
    r->p.in_condition = true;
    bool parsed = evi_parse_expression(&r->p);
    r->p.in_condition = false;
    return parsed;
}

static bool parse_assert(reader *r, const evi_lexeme *header)
{
    evi_parser *p = &r->p;
    if (!parse_condition(r))
        return false;
    const size_t at = here(r);
    if (!evi_emit(p, EVI_CODE_IF, 0, header) ||
        !(evi_parser_accept(p, ",") ? evi_parse_expression(p) : evi_emit(p, EVI_CODE_NONE, 0, header)) ||
        !evi_emit_intrinsic(p, EVI_INTRINSIC_FAIL, 1, header) || !evi_emit(p, EVI_CODE_DROP, 0, header))
        return false;
    instruction_at(r, at)->length = evi_emitted_after(p, at);
    return true;
}

/* Nothing catches an exception, so its type is only a word in the message. */
static bool parse_raise(reader *r, const evi_lexeme *header)
{
    evi_parser *p = &r->p;
    if (!evi_parser_expect_name(p) || !evi_emit_word(p, EVI_CODE_STRING, p->at - 1))
        return false;
    const bool is_called = evi_parser_accept(p, "(");
    return (is_called && !evi_lexeme_is(p->at, ")") ? evi_parse_expression(p)
                                                    : evi_emit(p, EVI_CODE_NONE, 0, header)) &&
           (!is_called || expect(r, ")", "')'")) && evi_emit_intrinsic(p, EVI_INTRINSIC_RAISE, 2, header) &&
           evi_emit(p, p->in_function ? EVI_CODE_RETURN : EVI_CODE_DROP, 0, header);
}

/* A name lets go of its value at its last use anyway. */
static bool parse_del(evi_parser *p)
{
    do {
        if (!evi_parser_expect_name(p))
            return false;
    } while (evi_parser_accept(p, ","));
    return true;
}

static bool parse_simple(reader *r, bool *leaves_value)
{
    evi_parser *p = &r->p;
    const evi_lexeme *first = p->at;
    if (evi_parser_accept(p, "return"))
        return (p->in_function || refuse(r, first, "'return' is outside a function")) &&
               (p->at->kind == EVI_LEXEME_END ? evi_emit(p, EVI_CODE_NONE, 0, first) : evi_parse_values(p)) &&
               evi_emit(p, EVI_CODE_RETURN, 0, first);
    if (evi_parser_accept(p, "break") || evi_parser_accept(p, "continue")) {
        if (!r->loops)
            return refuse(r, first, "'%.*s' is outside a loop", first->length, first->text);
        if (!evi_emit(p, *first->text == 'b' ? EVI_CODE_BREAK : EVI_CODE_CONTINUE, 0, first))
            return false;
    } else if (evi_parser_accept(p, "import") || evi_parser_accept(p, "from")) {
        if (!(*first->text == 'i' ? evi_parse_import : evi_parse_from)(p))
            return false;
    } else if (evi_parser_accept(p, "assert") || evi_parser_accept(p, "del")) {
        if (!(*first->text == 'a' ? parse_assert(r, first) : parse_del(p)))
            return false;
    } else if (evi_parser_accept(p, "raise")) {
        if (!parse_raise(r, first))
            return false;
    } else if (!evi_parser_accept(p, "pass")) {
        return evi_parse_statement(p, leaves_value);
    }
    return p->at->kind == EVI_LEXEME_END || evi_parser_fail_expecting(p, "the end of the statement");
}

/* Simple statements up to the end of the line. Only the very last of a program keeps its value. */
static bool parse_simple_line(reader *r)
{
    evi_parser *p = &r->p;
    for (;; p->at++) {
        bool leaves_value = false;
        if (p->at->kind != EVI_LEXEME_END && !parse_simple(r, &leaves_value))
            return false;
        const evi_lexeme *end = p->at;
        bool is_result = leaves_value && !r->depth && !find_line(r);
        p->at = end;
        if (leaves_value && !is_result && !evi_emit(p, EVI_CODE_DROP, 0, end))
            return false;
        if (*end->text != ';')
            return true;
    }
}

/* NOLINTBEGIN(misc-no-recursion): bounded by the limit on nesting */

static bool parse_line(reader *r, bool *is_compound);

static bool parse_indented(reader *r, const evi_lexeme *header)
{
    if (!find_line(r) || indentation(r->p.at) <= indentation(header))
        return refuse(r, header, "'%.*s' needs an indented block", header->length, header->text);
    const evi_lexeme *first = r->p.at;
    bool is_compound;
    if (!check_tabs(r, header))
        return false;
    while (find_line(r) && indentation(r->p.at) > indentation(header)) {
        if (indentation(r->p.at) != indentation(first))
            return refuse(r, r->p.at, "the indentation matches no enclosing block");
        if (!check_tabs(r, first) || !parse_line(r, &is_compound))
            return false;
    }
    return true;
}

static bool descend(reader *r, const evi_lexeme *header)
{
    return ++r->depth <= EVCL_MAX_PROGRAM_NESTING ||
           refuse(r, header, "blocks are nested deeper than the limit of %d", EVCL_MAX_PROGRAM_NESTING);
}

static bool parse_block(reader *r, const evi_lexeme *header)
{
    if (!expect(r, ":", "':'") || !descend(r, header))
        return false;
    bool parsed = r->p.at->kind == EVI_LEXEME_END ? parse_indented(r, header) : parse_simple_line(r);
    r->depth--;
    return parsed;
}

static bool parse_if(reader *r, const evi_lexeme *header)
{
    evi_parser *p = &r->p;
    if (!parse_condition(r))
        return false;
    size_t at = here(r);
    if (!evi_emit(p, EVI_CODE_IF, 0, header) || !parse_block(r, header))
        return false;
    int taken = instruction_at(r, at)->operand = evi_emitted_after(p, at);
    bool parsed = true;
    if (find_line(r) && indentation(p->at) == indentation(header)) {
        const evi_lexeme *next = p->at;
        if (evi_parser_accept(p, "else")) {
            parsed = parse_block(r, next);
        } else if (evi_parser_accept(p, "elif")) {
            parsed = descend(r, next) && parse_if(r, next);
            r->depth--;
        }
    }
    instruction_at(r, at)->length = EVI_MAX(taken, evi_emitted_after(p, at));
    return parsed;
}

static bool parse_loop_body(reader *r, const evi_lexeme *header, size_t at)
{
    r->loops++;
    bool parsed = parse_block(r, header);
    r->loops--;
    instruction_at(r, at)->length = evi_emitted_after(&r->p, at);
    const bool has_else = parsed && find_line(r) && evi_lexeme_is(r->p.at, "else") &&
                          indentation(r->p.at) == indentation(header);
    return has_else ? refuse(r, r->p.at, "a loop cannot have an 'else'; set a flag before its 'break'")
                    : parsed;
}

static bool parse_while(reader *r, const evi_lexeme *header)
{
    size_t at = here(r);
    if (!evi_emit(&r->p, EVI_CODE_WHILE, 0, header) || !parse_condition(r))
        return false;
    instruction_at(r, at)->operand = evi_emitted_after(&r->p, at);
    return parse_loop_body(r, header, at);
}

static bool parse_for(reader *r, const evi_lexeme *header)
{
    size_t at;
    return evi_parse_for_head(&r->p, header, evi_parse_tuple, &at) && parse_loop_body(r, header, at);
}

/* The only context is NumPy's errstate(), which has nothing to do. */
static bool parse_with(reader *r, const evi_lexeme *header)
{
    return evi_parse_tuple(&r->p) && evi_emit(&r->p, EVI_CODE_DROP, 0, header) && parse_block(r, header);
}

static bool parse_function_body(evi_parser *p, const evi_lexeme *header)
{
    reader *r = (reader *)p;
    const int loops = r->loops;
    r->loops = 0;
    bool parsed = parse_block(r, header) && evi_emit(p, EVI_CODE_NONE, 0, header);
    r->loops = loops;
    return parsed;
}

static bool parse_def(reader *r, const evi_lexeme *header)
{
    const evi_lexeme *name = r->p.at;
    return evi_parser_expect_name(&r->p) && expect(r, "(", "'('") &&
           evi_parse_function(&r->p, header, name, parse_function_body) &&
           evi_emit_word(&r->p, EVI_CODE_STORE, name);
}

static bool parse_line(reader *r, bool *is_compound)
{
    static const struct {
        const char *keyword;
        bool (*parse)(reader *r, const evi_lexeme *header);
    } compounds[] = {{"if", parse_if},
                     {"while", parse_while},
                     {"for", parse_for},
                     {"def", parse_def},
                     {"with", parse_with}};
    const evi_lexeme *first = r->p.at;
    for (size_t i = 0; i < EVI_COUNT(compounds); i++)
        if ((*is_compound = evi_parser_accept(&r->p, compounds[i].keyword)))
            return compounds[i].parse(r, first);
    return parse_simple_line(r);
}

/* NOLINTEND(misc-no-recursion) */

/* Outside blocks a line may have any indentation, as programs in C strings often do. */
static bool parse_program(reader *r)
{
    while (find_line(r)) {
        const evi_lexeme *first = r->p.at;
        bool is_compound;
        if (!parse_line(r, &is_compound))
            return false;
        if (is_compound && find_line(r) && indentation(r->p.at) > indentation(first))
            return refuse(r, r->p.at, "the indentation matches no enclosing block");
    }
    return true;
}

bool evi_script_compile(evi_script *script, const char *text, evi_error *error)
{
    *script = (evi_script){0};
    if (!text)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "text is NULL");
    evi_lexemes lexemes = {0};
    bool parsed = evi_lex(text, &lexemes, error) &&
                  parse_program(&(reader){.p = {.at = lexemes.items, .script = script, .error = error},
                                          .last = lexemes.items + lexemes.count - 1});
    evi_vector_free(&lexemes);
    return parsed && ((evi_script_name_members(script) && evi_script_find_last_uses(script)) ||
                      evi_fail_host_memory(error));
}
