/* Cuts the text of an expression into Python's tokens. */
#ifndef EVI_LEXER_H
#define EVI_LEXER_H

#include "ir/script.h"

typedef enum evi_lexeme_kind {
    EVI_LEXEME_NAME,
    EVI_LEXEME_NUMBER,
    EVI_LEXEME_STRING, /* with its prefix and its quotes */
    EVI_LEXEME_SYMBOL,
    EVI_LEXEME_END /* of a statement; the last lexeme is always one */
} evi_lexeme_kind;

typedef struct evi_lexeme {
    evi_lexeme_kind kind;
    int length;
    int depth; /* the brackets around it */
    evi_place place;
    const char *text;
} evi_lexeme;

typedef EVI_VECTOR(evi_lexeme) evi_lexemes;

/* It also refuses brackets that do not match, and a text that is too long. */
bool evi_lex(const char *text, evi_lexemes *lexemes, evi_error *error);

/* Of the quotes that start a string: 1 or 3. */
size_t evi_quote_length(const char *quote);

bool evi_lexeme_number(const evi_lexeme *lexeme, evi_number *number, evi_error *error);

#endif
