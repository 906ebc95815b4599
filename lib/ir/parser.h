/* What the parts of the parser share. */
#ifndef EVI_PARSER_H
#define EVI_PARSER_H

#include "ir/lexer.h"

typedef struct evi_parser {
    const evi_lexeme *at;
    int depth;         /* of operators; the lexer counts brackets */
    bool in_condition; /* so only the truth of `and` and `or` matters */
    bool in_function;
    size_t choice_end; /* the count of instructions after the last choice, which is no target */
    evi_script *script;
    evi_error *error;
} evi_parser;

bool evi_lexeme_is(const evi_lexeme *lexeme, const char *text);
/* A name that Python does not reserve. */
bool evi_lexeme_is_name(const evi_lexeme *lexeme);

/* Whether it is an operator with a '=' behind; *op is then the operand of its instruction. */
bool evi_lexeme_is_augmented(const evi_lexeme *lexeme, int *op);
/* The next that is `text` within the same brackets, or else the first lexeme behind those. */
const evi_lexeme *evi_find_lexeme(const evi_lexeme *from, const char *text);

bool evi_parser_accept(evi_parser *p, const char *text);
bool evi_parser_fail_expecting(const evi_parser *p, const char *expected);
bool evi_parser_expect_name(evi_parser *p);
/* Counts a level of nesting, which the caller takes off `depth` again. */
bool evi_parser_descend(evi_parser *p, const evi_lexeme *symbol);
/* A private word, or -1 after an error. */
int evi_parser_add_name(const evi_parser *p, const char *text);

bool evi_emit(const evi_parser *p, evi_code code, int operand, const evi_lexeme *source);
bool evi_emit_word(const evi_parser *p, evi_code code, const evi_lexeme *source);
bool evi_emit_intrinsic(const evi_parser *p, evi_intrinsic intrinsic, int count, const evi_lexeme *source);
/* Moves the instructions from `middle` on in front of those from `first` on. */
void evi_emit_earlier(const evi_parser *p, size_t first, size_t middle);

/* How many instructions follow the one at `at` so far. */
static inline int evi_emitted_after(const evi_parser *p, size_t at)
{
    return (int)(p->script->instructions.count - at - 1);
}

bool evi_parse_expression(evi_parser *p);
/* One without `if`, and one without any operator. */
bool evi_parse_or(evi_parser *p);
bool evi_parse_postfix(evi_parser *p);
/* One as it is, or several between commas as a tuple. */
bool evi_parse_tuple(evi_parser *p);
/* Expressions between commas, up to the end of the statement. */
bool evi_parse_values(evi_parser *p);

/* assignments.c */

/* Stores the top of the stack. It stops at `end`. */
bool evi_parse_targets(evi_parser *p, const evi_lexeme *end);
/* An assignment, or a bare expression, which leaves its value on the stack. */
bool evi_parse_statement(evi_parser *p, bool *leaves_value);

/* iteration.c */

/* After the `for`, up to the body. *at is the index of the loop's instruction, whose length is left to set.
 */
bool evi_parse_for_head(evi_parser *p, const evi_lexeme *header, bool (*parse_iterable)(evi_parser *),
                        size_t *at);
/* The first `for` of the comprehension that starts there, or NULL if none does. */
const evi_lexeme *evi_find_clauses(const evi_lexeme *first);
bool evi_parse_comprehension(evi_parser *p, const evi_lexeme *clauses, bool (*parse_item)(evi_parser *),
                             bool is_generator);

/* functions.c */

/* From the parameters to the end of the body, which `parse_body` reads. It leaves the function on the stack.
 */
typedef bool evi_body_parser(evi_parser *p, const evi_lexeme *header);
bool evi_parse_function(evi_parser *p, const evi_lexeme *header, const evi_lexeme *name,
                        evi_body_parser *parse_body);
bool evi_parse_lambda(evi_parser *p);

/* strings.c. Neighbours are joined. */
bool evi_parse_strings(evi_parser *p);

/* imports.c. The first word has been read. */
bool evi_parse_import(evi_parser *p);
bool evi_parse_from(evi_parser *p);

#endif
