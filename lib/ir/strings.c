/* Parses string literals, and the expressions inside f-strings. */
#include "ir/parser.h"

#include "base/text.h"

typedef struct literal {
    evi_parser *p;
    const evi_lexeme *source;
    const char *at, *end;
    evi_text *plain; /* since the last piece */
    int pieces;
} literal;

#define refuse(s, ...) evi_fail_at((s)->p->error, (s)->source->place, EVCL_ERROR_SYNTAX, __VA_ARGS__)

static bool emit_text(const literal *s, const char *text, size_t length)
{
    int word = evi_script_add_word(s->p->script, length ? text : "", length);
    return word < 0 ? evi_fail_host_memory(s->p->error) : evi_emit(s->p, EVI_CODE_STRING, word, s->source);
}

static bool end_piece(literal *s)
{
    const size_t length = s->plain->length;
    s->plain->length = 0;
    s->pieces++;
    return s->plain->failed ? evi_fail_host_memory(s->p->error) : emit_text(s, s->plain->data, length);
}

static bool take_escape(literal *s)
{
    static const char names[] = "\\'\"abfnrtv", meanings[] = "\\'\"\a\b\f\n\r\t\v";
    const char *known = strchr(names, *s->at);
    if (strchr("01234567xuUN", *s->at))
        return refuse(s, "strings have no escapes by number or name; write the character itself");
    if (*s->at == '\r' || *s->at == '\n') {
        s->at += 1 + (s->at[0] == '\r' && s->at[1] == '\n');
        return true;
    }
    evi_text_append(s->plain, known ? &meanings[known - names] : "\\", 1);
    s->at += known != NULL;
    return true;
}

/* At the first '}', ':', '!' or '=' that is no part of it. */
static const char *end_of_expression(const char *at, const char *end)
{
    char quote = '\0';
    for (int depth = 0; at < end; at++)
        if (quote || *at == '\'' || *at == '"')
            quote = (char)(!quote ? *at : *at == quote ? '\0' : quote);
        else if (strchr("=!<>", *at) && at[1] == '=')
            at++;
        else if (strchr("([)]", *at))
            depth += strchr("([", *at) ? 1 : -1;
        else if (!depth && strchr("}:!=", *at))
            break;
    return EVI_MIN(at, end);
}

/* NOLINTBEGIN(misc-no-recursion): each level of f-strings needs another kind of quote */

static bool parse_inner(const literal *s, const char *text, size_t length)
{
    evi_text copy = {0};
    evi_lexemes lexemes = {0};
    evi_error error;
    evi_error_init(&error, NULL);
    evi_text_append(&copy, text, length);
    bool parsed = !copy.failed && evi_lex(length ? copy.data : "", &lexemes, &error);
    if (copy.failed || error.status == EVCL_ERROR_OUT_OF_MEMORY)
        evi_error_set_host_memory(s->p->error);
    for (size_t i = 0; i < lexemes.count; i++)
        lexemes.items[i].place = s->source->place;
    evi_parser inner = *s->p;
    inner.at = lexemes.items;
    inner.in_condition = false;
    inner.depth += s->source->depth;
    if (parsed)
        parsed = evi_parse_values(&inner);
    else if (s->p->error->status == EVCL_OK)
        (void)refuse(s, "'%.*s' in the f-string is no expression", (int)EVI_MIN(length, 60), text);
    evi_vector_free(&lexemes);
    evi_text_free(&copy);
    return parsed;
}

/* After the '{'. A conversion stays in front of the format, for the machine. */
static bool take_field(literal *s)
{
    const char *first = s->at, *last = end_of_expression(first, s->end), *format = last;
    const bool shows_text = last < s->end && *last == '=';
    if (shows_text) {
        format += 1 + strspn(last + 1, " ");
        evi_text_append(s->plain, first, (size_t)(format - first));
    }
    const char *close = format < s->end ? memchr(format, '}', (size_t)(s->end - format)) : NULL;
    if (!close)
        return refuse(s, "a '{' in the f-string is never closed");
    s->at = close + 1;
    bool parsed = end_piece(s) && parse_inner(s, first, (size_t)(last - first)) &&
                  (shows_text && close == format ? emit_text(s, "!r", 2)
                                                 : emit_text(s, format, (size_t)(close - format)));
    s->pieces++;
    return parsed && evi_emit_intrinsic(s->p, EVI_INTRINSIC_FORMAT, 2, s->source);
}

static bool take_literal(literal *s)
{
    const evi_lexeme *source = s->source;
    const size_t prefix = strcspn(source->text, "'\""), quotes = evi_quote_length(source->text + prefix);
    const bool is_raw = strcspn(source->text, "rR") < prefix, formats = strcspn(source->text, "fF") < prefix;
    s->at = source->text + prefix + quotes;
    s->end = source->text + source->length - quotes;
    for (bool taken = true; s->at < s->end;) {
        const char *next = s->at++;
        const bool is_brace = formats && (*next == '{' || *next == '}');
        if (*next == '\\' && !is_raw) {
            taken = take_escape(s);
        } else if (is_brace && *s->at != *next) {
            taken = *next == '{' ? take_field(s) : refuse(s, "a single '}' is in the f-string");
        } else {
            evi_text_append(s->plain, next, 1);
            s->at += is_brace;
        }
        if (!taken)
            return false;
    }
    return true;
}

bool evi_parse_strings(evi_parser *p)
{
    evi_text plain = {0};
    literal s = {.p = p, .plain = &plain};
    bool parsed;
    do {
        s.source = p->at++;
        parsed = take_literal(&s);
    } while (parsed && p->at->kind == EVI_LEXEME_STRING);
    parsed = parsed && end_piece(&s) &&
             (s.pieces == 1 || evi_emit_intrinsic(p, EVI_INTRINSIC_JOIN, s.pieces, s.source));
    evi_text_free(&plain);
    return parsed;
}

/* NOLINTEND(misc-no-recursion) */
