/* What the parser of expressions and simple statements shares with that of blocks. */
#ifndef EVI_PARSER_H
#define EVI_PARSER_H

#include "ir/lexer.h"

typedef struct evi_parser {
    const evi_lexeme *at;
    int depth;         /* of operators; the lexer counts brackets */
    bool in_condition; /* so only the truth of `and` and `or` matters */
    size_t choice_end; /* the count of instructions after the last choice, which is no target */
    evi_script *script;
    evi_error *error;
} evi_parser;

bool evi_lexeme_is(const evi_lexeme *lexeme, const char *text);
/* A name that Python does not reserve. */
bool evi_lexeme_is_name(const evi_lexeme *lexeme);

bool evi_parser_accept(evi_parser *p, const char *text);
bool evi_parser_fail_expecting(const evi_parser *p, const char *expected);

bool evi_emit(const evi_parser *p, evi_code code, int operand, const evi_lexeme *source);
bool evi_emit_word(const evi_parser *p, evi_code code, const evi_lexeme *source);
/* Moves the instructions from `middle` on in front of those from `first` on. */
void evi_emit_earlier(const evi_parser *p, size_t first, size_t middle);

/* How many instructions follow the one at `at` so far. */
static inline int evi_emitted_after(const evi_parser *p, size_t at)
{
    return (int)(p->script->instructions.count - at - 1);
}

bool evi_parse_expression(evi_parser *p);
/* Expressions between commas, up to the end of the statement. */
bool evi_parse_values(evi_parser *p);
/* An assignment, or a bare expression, which leaves its value on the stack. */
bool evi_parse_statement(evi_parser *p, bool *leaves_value);

/* imports.c. The first word has been read. */
bool evi_parse_import(evi_parser *p);
bool evi_parse_from(evi_parser *p);

#endif
