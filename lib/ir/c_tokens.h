/* Splits a user's OpenCL C into tokens, as a compiler does before it expands macros. It never fails: what a
 * compiler would refuse becomes some token, and the compiler has the last word. */
#ifndef EVI_C_TOKENS_H
#define EVI_C_TOKENS_H

#include "base/text.h"

typedef enum evi_c_kind {
    EVI_C_END,
    EVI_C_NAME,       /* an identifier or a keyword */
    EVI_C_NUMBER,     /* with its suffix and the sign of its exponent */
    EVI_C_STRING,     /* or a character constant, with its quotes; an unclosed one ends with its line */
    EVI_C_PUNCTUATOR, /* the longest that fits, or any other byte */
    EVI_C_UNCLOSED_COMMENT
} evi_c_kind;

typedef struct evi_c_token {
    evi_c_kind kind;
    const char *start; /* in the text, so a line splice may lie inside */
    size_t length;
    int line, column;      /* from 1; columns count bytes */
    bool opens_directive;  /* the # that starts a preprocessor line */
    bool inside_directive; /* that # and all that follow it on its line */
} evi_c_token;

/* A plain value: copy it to look ahead. */
typedef struct evi_c_reader {
    const char *at, *line_start;
    int line;
    bool line_is_blank, inside_directive;
} evi_c_reader;

/* `text` ends with a NUL, and must outlive the tokens. */
evi_c_reader evi_c_read(const char *text);

/* Skips spaces and comments. At the end it keeps returning EVI_C_END. */
evi_c_token evi_c_next(evi_c_reader *reader);

static inline evi_c_token evi_c_peek(evi_c_reader reader)
{
    return evi_c_next(&reader);
}

/* These three leave line splices out. `words` are separated by single spaces. */
bool evi_c_is(evi_c_token token, const char *spelling);
bool evi_c_is_among(evi_c_token token, const char *words);
void evi_c_spell(evi_text *text, evi_c_token token);

#endif
