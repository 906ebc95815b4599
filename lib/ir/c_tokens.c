#include "ir/c_tokens.h"

#include "base/vector.h"

static const char *past_splices(const char *at)
{
    while (at[0] == '\\' && (at[1] == '\n' || at[1] == '\r'))
        at += at[1] == '\r' && at[2] == '\n' ? 3 : 2;
    return at;
}

/* As for Clang, a CR alone ends a line too. */
static char byte_at(const char *at)
{
    return (char)(at[0] == '\r' && at[1] != '\n' ? '\n' : at[0]);
}

/* The byte `ahead` places on, or NUL. */
static char look(const evi_c_reader *reader, int ahead)
{
    const char *at = past_splices(reader->at);
    for (; ahead > 0 && *at; ahead--)
        at = past_splices(at + 1);
    return byte_at(at);
}

static void move_to(evi_c_reader *reader, const char *place)
{
    for (; reader->at < place; reader->at++)
        if (byte_at(reader->at) == '\n') {
            reader->line++;
            reader->line_start = reader->at + 1;
        }
}

static void advance(evi_c_reader *reader, int count)
{
    for (; count > 0 && look(reader, 0); count--)
        move_to(reader, past_splices(reader->at) + 1);
}

static bool starts_with(const evi_c_reader *reader, const char *bytes)
{
    for (int i = 0; bytes[i]; i++)
        if (look(reader, i) != bytes[i])
            return false;
    return true;
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_byte(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
           (unsigned char)c >= 0x80;
}

/* Moves only if the comment is closed. */
static bool skip_block_comment(evi_c_reader *reader)
{
    evi_c_reader inside = *reader;
    advance(&inside, 2);
    while (look(&inside, 0) && !starts_with(&inside, "*/"))
        advance(&inside, 1);
    if (!look(&inside, 0))
        return false;
    advance(&inside, 2);
    *reader = inside;
    return true;
}

static void skip_blanks(evi_c_reader *reader)
{
    for (;;) {
        char c = look(reader, 0);
        if (c == '\n') {
            reader->line_is_blank = true;
            reader->inside_directive = false;
        }
        if (is_one_of(c, " \t\n\r\f\v"))
            advance(reader, 1);
        else if (starts_with(reader, "//"))
            while (look(reader, 0) && look(reader, 0) != '\n')
                advance(reader, 1);
        else if (!starts_with(reader, "/*") || !skip_block_comment(reader))
            break;
    }
    move_to(reader, past_splices(reader->at));
}

static void read_number(evi_c_reader *reader)
{
    for (char c; is_name_byte(c = look(reader, 0)) || c == '.';)
        advance(reader, is_one_of(c, "eEpP") && is_one_of(look(reader, 1), "+-") ? 2 : 1);
}

static void read_string(evi_c_reader *reader)
{
    char quote = look(reader, 0), c;
    advance(reader, 1);
    while ((c = look(reader, 0)) && c != '\n') {
        advance(reader, c == '\\' ? 2 : 1);
        if (c == quote)
            break;
    }
}

static void read_punctuator(evi_c_reader *reader)
{
    static const char *const longer[] = {"<<=", ">>=", "...", "->", "++", "--", "<<", ">>",
                                         "<=",  ">=",  "==",  "!=", "&&", "||", "+=", "-=",
                                         "*=",  "/=",  "%=",  "&=", "|=", "^=", "##"};
    size_t i = 0;
    while (i < EVI_COUNT(longer) && !starts_with(reader, longer[i]))
        i++;
    advance(reader, i < EVI_COUNT(longer) ? (int)strlen(longer[i]) : 1);
}

static evi_c_kind read_token(evi_c_reader *reader)
{
    char c = look(reader, 0);
    if (!c)
        return EVI_C_END;
    if (is_digit(c) || (c == '.' && is_digit(look(reader, 1)))) {
        read_number(reader);
        return EVI_C_NUMBER;
    }
    if (is_name_byte(c)) {
        while (is_name_byte(look(reader, 0)))
            advance(reader, 1);
        return EVI_C_NAME;
    }
    if (c == '"' || c == '\'') {
        read_string(reader);
        return EVI_C_STRING;
    }
    if (starts_with(reader, "/*")) {
        move_to(reader, reader->at + strlen(reader->at));
        return EVI_C_UNCLOSED_COMMENT;
    }
    read_punctuator(reader);
    return EVI_C_PUNCTUATOR;
}

evi_c_reader evi_c_read(const char *text)
{
    return (evi_c_reader){.at = text, .line_start = text, .line = 1, .line_is_blank = true};
}

evi_c_token evi_c_next(evi_c_reader *reader)
{
    skip_blanks(reader);
    evi_c_token token = {
        .start = reader->at, .line = reader->line, .column = (int)(reader->at - reader->line_start) + 1};
    token.kind = read_token(reader);
    token.length = (size_t)(reader->at - token.start);
    token.opens_directive = reader->line_is_blank && evi_c_is(token, "#");
    reader->line_is_blank = false;
    reader->inside_directive |= token.opens_directive;
    token.inside_directive = reader->inside_directive && token.kind != EVI_C_END;
    return token;
}

static bool spells(evi_c_token token, const char *spelling, size_t length)
{
    if (!token.length) /* the end, or a zeroed token */
        return !length;
    const char *end = token.start + token.length;
    size_t matched = 0;
    for (const char *at = token.start; at < end; at = past_splices(at + 1))
        if (matched == length || *at != spelling[matched++])
            return false;
    return matched == length;
}

bool evi_c_is(evi_c_token token, const char *spelling)
{
    return spells(token, spelling, strlen(spelling));
}

bool evi_c_is_among(evi_c_token token, const char *words)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        if (spells(token, words, length))
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

void evi_c_spell(evi_text *text, evi_c_token token)
{
    for (const char *at = token.start; at < token.start + token.length; at = past_splices(at + 1))
        evi_text_append(text, at, 1);
}
