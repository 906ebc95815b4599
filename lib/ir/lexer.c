#include "ir/lexer.h"

#include "base/text.h"

#include <evcl/eval.h>

#include <stdlib.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

typedef struct lexer {
    const char *at, *line_start;
    int line, depth;
    size_t open[EVCL_MAX_PROGRAM_NESTING]; /* the lexeme of each open bracket */
    evi_lexemes *lexemes;
    evi_error *error;
} lexer;

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static void begin_line(lexer *l, const char *start)
{
    l->at = l->line_start = start;
    l->line++;
}

/* Of LF, CR LF or CR; 0 for anything else. */
static size_t line_end_length(const char *text)
{
    return (size_t)(*text == '\r') + (text[*text == '\r'] == '\n');
}

/* A line goes on inside brackets and after a backslash. */
static void skip_space(lexer *l)
{
    for (;;) {
        l->at += strspn(l->at, " \t\f");
        if (*l->at == '#')
            l->at += strcspn(l->at, "\r\n");
        const char *end = l->at + (*l->at == '\\');
        if (!line_end_length(end) || (end == l->at && !l->depth))
            return;
        begin_line(l, end + line_end_length(end));
    }
}

/* Takes in any letters that follow, so that `1x` is one bad number. */
static size_t number_length(const char *text)
{
    size_t length = strspn(text, DIGITS "_");
    bool prefixed = *text == '0' && is_one_of(text[1], "xXoObB");
    length += text[length] == '.';
    length += strspn(text + length, NAME_CHARACTERS);
    if (!prefixed && is_one_of(text[length - 1], "eE") && is_one_of(text[length], "+-"))
        length += 1 + strspn(text + length + 1, NAME_CHARACTERS);
    return length;
}

static size_t symbol_length(const char *text)
{
    if (strncmp(text, "...", 3) == 0)
        return 3;
    if (is_one_of(*text, "()[]{},:.~"))
        return 1;
    size_t length = is_one_of(*text, "*/<>") && text[1] == *text ? 2 : is_one_of(*text, "+-*/%@&|^<>=!");
    length += length && text[length] == '=';
    return *text == '!' && length == 1 ? 0 : length;
}

size_t evi_quote_length(const char *quote)
{
    return quote[1] == *quote && quote[2] == *quote ? 3 : 1;
}

/* With its prefix and its quotes; 0 if it does not end. */
static size_t string_length(const char *text, size_t prefix)
{
    const char *quote = text + prefix;
    const size_t quotes = evi_quote_length(quote);
    for (const char *at = quote + quotes; *at && (quotes == 3 || !line_end_length(at)); at++)
        if (*at == '\\' && at[1])
            at += EVI_MAX(line_end_length(at + 1), 1);
        else if (strncmp(at, quote, quotes) == 0)
            return (size_t)(at - text) + quotes;
    return 0;
}

static bool classify(lexer *l, evi_lexeme *next)
{
    const char *text = l->at;
    const size_t prefix = EVI_MIN(strspn(text, "fFrR"), 2);
    size_t length;
    if (!*text || is_one_of(*text, ";\r\n")) {
        next->kind = EVI_LEXEME_END;
        length = *text != '\0';
    } else if (is_one_of(text[*text == '.'], DIGITS)) {
        next->kind = EVI_LEXEME_NUMBER;
        length = number_length(text);
    } else if (is_one_of(text[prefix], "'\"")) {
        next->kind = EVI_LEXEME_STRING;
        if (!(length = string_length(text, prefix)))
            return evi_fail_at(l->error, next->place, EVCL_ERROR_SYNTAX, "the string does not end");
    } else if ((length = strspn(text, NAME_CHARACTERS))) {
        next->kind = EVI_LEXEME_NAME;
    } else if ((length = symbol_length(text))) {
        next->kind = EVI_LEXEME_SYMBOL;
    } else if (*text > ' ' && *text < 0x7f) {
        return evi_fail_at(l->error, next->place, EVCL_ERROR_SYNTAX, "unexpected character '%c'", *text);
    } else {
        return evi_fail_at(l->error, next->place, EVCL_ERROR_SYNTAX, "unexpected byte 0x%02x",
                           (unsigned char)*text);
    }
    next->length = (int)length;
    return true;
}

static bool match_brackets(lexer *l, evi_lexeme *next)
{
    const evi_lexeme *open = l->depth ? &l->lexemes->items[l->open[l->depth - 1]] : NULL;
    if (open && next->kind == EVI_LEXEME_END)
        return evi_fail_at(l->error, open->place, EVCL_ERROR_SYNTAX, "this '%c' is never closed",
                           *open->text);
    if (is_one_of(*next->text, ")]}")) {
        if (!open || *open->text != (*next->text == ')' ? '(' : *next->text == ']' ? '[' : '{'))
            return evi_fail_at(l->error, next->place, EVCL_ERROR_SYNTAX, "this '%c' matches no open bracket",
                               *next->text);
        l->depth--;
    }
    next->depth = l->depth;
    if (!is_one_of(*next->text, "([{"))
        return true;
    if (l->depth == EVCL_MAX_PROGRAM_NESTING)
        return evi_fail_at(l->error, next->place, EVCL_ERROR_SYNTAX,
                           "brackets are nested deeper than the limit of %d", EVCL_MAX_PROGRAM_NESTING);
    l->open[l->depth++] = l->lexemes->count;
    return true;
}

bool evi_lex(const char *text, evi_lexemes *lexemes, evi_error *error)
{
    if (strnlen(text, EVCL_MAX_PROGRAM_BYTES + 1) > EVCL_MAX_PROGRAM_BYTES)
        return evi_fail(error, EVCL_ERROR_SYNTAX, "the program is longer than the limit of %d bytes",
                        EVCL_MAX_PROGRAM_BYTES);
    text += strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? strlen(BYTE_ORDER_MARK) : 0;
    lexer l = {.at = text, .line_start = text, .line = 1, .lexemes = lexemes, .error = error};
    for (;;) {
        skip_space(&l);
        evi_lexeme next = {.text = l.at, .place = {l.line, (int)(l.at - l.line_start) + 1}};
        if (!classify(&l, &next) || !match_brackets(&l, &next))
            return false;
        if (!evi_vector_push(lexemes, next))
            return evi_fail_host_memory(error);
        if (!*l.at)
            return true;
        for (const char *end = l.at + next.length; l.at < end;) /* a string may have several lines */
            if (line_end_length(l.at))
                begin_line(&l, l.at + line_end_length(l.at));
            else
                l.at++;
    }
}

static int digit_value(char c)
{
    return c >= 'a' ? c - 'a' + 10 : c >= 'A' ? c - 'A' + 10 : c - '0';
}

/* Copies a run of digits, which single underscores may split, and moves past it. Returns their count. */
static int take_digits(const char **at, const char *set, evi_text *digits)
{
    int count = 0;
    for (; is_one_of(**at, set); count++) {
        evi_text_append(digits, (*at)++, 1);
        *at += **at == '_' && is_one_of((*at)[1], set);
    }
    return count;
}

static bool read_integer(const evi_text *digits, int base, evi_number *number)
{
    evi_wide_integer value = 0;
    for (size_t i = 0; i < digits->length; i++)
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(digits->data[i]), &value))
            return false;
    *number = evi_number_integer(value);
    return true;
}

/* strtod() only follows the locale in the decimal point, so that goes into the exponent. */
static bool read_float(const char **at, evi_text *digits, evi_number *number)
{
    long exponent = 0;
    if (**at == '.') {
        ++*at;
        exponent = -take_digits(at, DIGITS, digits);
    }
    if (is_one_of(**at, "eE")) {
        long sign = (*at)[1] == '-' ? -1 : 1;
        evi_text power = {0};
        *at += 1 + is_one_of((*at)[1], "+-");
        bool given = take_digits(at, DIGITS, &power) && !power.failed;
        long size = given ? strtol(power.data, NULL, 10) : 0;
        exponent += sign * EVI_MIN(size, 4L * EVCL_MAX_PROGRAM_BYTES);
        evi_text_free(&power);
        if (!given)
            return false;
    }
    evi_text_printf(digits, "e%ld", exponent);
    double value = digits->failed ? 0 : strtod(digits->data, NULL);
    bool imaginary = is_one_of(**at, "jJ");
    *at += imaginary;
    *number = imaginary ? (evi_number){.kind = EVI_KIND_COMPLEX, .imag = value}
                        : (evi_number){.kind = EVI_KIND_FLOAT, .real = value};
    return true;
}

bool evi_lexeme_number(const evi_lexeme *lexeme, evi_number *number, evi_error *error)
{
    const char *at = lexeme->text;
    int base = *at != '0'               ? 10
               : is_one_of(at[1], "xX") ? 16
               : is_one_of(at[1], "oO") ? 8
               : is_one_of(at[1], "bB") ? 2
                                        : 10;
    at += base == 10 ? 0 : 2;
    evi_text digits = {0};
    int count = take_digits(&at,
                            base == 16  ? DIGITS "abcdefABCDEF"
                            : base == 8 ? "01234567"
                            : base == 2 ? "01"
                                        : DIGITS,
                            &digits);
    bool inexact = base == 10 && is_one_of(*at, ".eEjJ");
    bool fits = inexact || read_integer(&digits, base, number);
    bool looks_octal = !inexact && fits && base == 10 && *lexeme->text == '0' && number->integer != 0;
    bool valid = (inexact ? read_float(&at, &digits, number) : count > 0 && !looks_octal) &&
                 at == lexeme->text + lexeme->length;
    bool failed = digits.failed;
    evi_text_free(&digits);
    if (failed)
        return evi_fail_host_memory(error);
    return (valid && fits) ||
           evi_fail_at(error, lexeme->place, EVCL_ERROR_SYNTAX, "'%.*s' %s", EVI_MIN(lexeme->length, 60),
                       lexeme->text, valid ? "needs more than 127 bits; use a float" : "is not a number");
}
