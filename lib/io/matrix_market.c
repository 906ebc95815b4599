#include "io/matrix_market.h"

#include "base/text.h"
#include "io/decimal.h"

#include <inttypes.h>
#include <stdio.h>

#define BANNER "matrixmarket"

enum {
    MOST_WORDS = 6,
    MOST_SHOWN_BYTES = 40,
    MOST_FORTRAN_BYTES = 64
};

/* Of a line, up to a comment. Any more are only counted. */
typedef struct words {
    size_t count;
    evi_cell of[MOST_WORDS];
} words;

#define refuse_line(m, error, format, ...) \
    evi_fail_in_file(error, (m)->lines.in->path, "line %" PRId64 format, (m)->lines.place.line, __VA_ARGS__)
#define SHOWN(word) (int)EVI_MIN((word)->length, MOST_SHOWN_BYTES), (word)->text

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\x1A'; /* the last ends a file of DOS */
}

static char lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c | ' ' : c);
}

bool evi_matrix_market_is_likely(const evi_infile *in)
{
    const char *head = (const char *)in->head, *end = head + in->head_bytes;
    const char *at = head + evi_records_first_place(in).offset, *banner = BANNER;
    while (at < end && (is_blank(*at) || *at == '\r' || *at == '\n'))
        at++;
    const char *marks = at;
    while (at < end && *at == '%')
        at++;
    if (at == marks || at == end)
        return false;
    while (at < end && lower(*at) == *banner)
        at++, banner++;
    return at == end;
}

/* Text from a web page has no-break spaces. */
static size_t blank_bytes(const char *at)
{
    return is_blank(*at) ? 1 : at[0] == '\xC2' && at[1] == '\xA0' ? 2 : 0;
}

static void split(const char *at, const char *end, words *line)
{
    for (line->count = 0;; line->count++) {
        while (at < end && blank_bytes(at))
            at += blank_bytes(at);
        if (at == end || *at == '%')
            return;
        const char *first = at;
        while (at < end && ((signed char)*at > '%' || (!blank_bytes(at) && *at != '%')))
            at++;
        if (line->count < MOST_WORDS)
            line->of[line->count] = (evi_cell){first, (uint32_t)(at - first), false};
    }
}

/* Passes over comments and empty lines. False at the end of the file, or after an error. */
static bool next_words(evi_matrix_market *m, words *line, evi_error *error)
{
    evi_cell text;
    for (line->count = 0; !line->count && evi_records_next_line(&m->lines, &text, error);)
        split(text.text, text.text + text.length, line);
    return line->count;
}

/* The position of the word among the choices, in any case; or -1. */
static int find_word(const evi_cell *word, const char *choices)
{
    char text[MOST_SHOWN_BYTES + 1] = "";
    for (size_t i = 0; i < EVI_MIN(word->length, MOST_SHOWN_BYTES); i++)
        text[i] = lower(word->text[i]);
    return evi_find_choice(text, choices);
}

static bool take_qualifiers(evi_matrix_market *m, const words *banner, evi_error *error)
{
    static const struct {
        const char *name, *choices;
    } kinds[] = {{"object", "matrix"},
                 {"format", "array|coordinate"},
                 {"field", "real|double|pattern|complex|integer|unsigned-integer"},
                 {"symmetry", "general|symmetric|skew-symmetric|hermitian"}};
    static const evcl_dtype dtypes[] = {EVCL_FLOAT64,    EVCL_FLOAT64, EVCL_FLOAT64,
                                        EVCL_COMPLEX128, EVCL_INT64,   EVCL_UINT64};
    int found[EVI_COUNT(kinds)];
    for (size_t i = 0; i < EVI_COUNT(kinds); i++) {
        if (1 + i >= banner->count)
            return refuse_line(m, error, ": the banner lacks its %s: %s", kinds[i].name, kinds[i].choices);
        if ((found[i] = find_word(&banner->of[1 + i], kinds[i].choices)) < 0)
            return refuse_line(m, error, ": the %s is '%.*s', but must be %s", kinds[i].name,
                               SHOWN(&banner->of[1 + i]), kinds[i].choices);
    }
    m->is_sparse = found[1];
    m->is_pattern = find_word(&banner->of[3], "pattern") == 0;
    m->dtype = dtypes[found[2]];
    m->symmetry = (evi_symmetry)found[3];
    const char *rule = m->is_pattern && !m->is_sparse ? "an array cannot be a pattern"
                       : m->dtype == EVCL_UINT64 && m->symmetry == EVI_SKEW_SYMMETRIC
                           ? "unsigned integers cannot be skew-symmetric"
                           : NULL;
    return !rule || refuse_line(m, error, ": %s", rule);
}

static bool read_banner(evi_matrix_market *m, evi_error *error)
{
    evi_cell text;
    words banner = {0};
    while (!banner.count && evi_records_next_line(&m->lines, &text, error)) {
        const char *at = text.text, *end = at + text.length;
        while (at < end && (is_blank(*at) || *at == '%'))
            at++;
        split(at, end, &banner);
        if (memchr(text.text, '\x1B', text.length))
            return refuse_line(m, error, " has %s", "a terminal's escape codes");
    }
    if (!banner.count || find_word(banner.of, BANNER) < 0)
        return evi_fail_in_file(error, m->lines.in->path, "%s",
                                "it does not start with a banner such as "
                                "%%MatrixMarket matrix coordinate real general");
    return take_qualifiers(m, &banner, error);
}

/* A comma is no decimal mark here. Fortran writes the exponent of a double with a D. */
static bool read_decimal(const evi_cell *word, char room[MOST_FORTRAN_BYTES], evi_decimal *number)
{
    if (evi_decimal_read(word->text, word->length, number))
        return number->mark != ',';
    if (word->length > MOST_FORTRAN_BYTES)
        return false;
    for (size_t i = 0; i < word->length; i++)
        room[i] = (char)(lower(word->text[i]) == 'd' ? 'e' : word->text[i]);
    return evi_decimal_read(room, word->length, number) && number->mark != ',';
}

static bool read_integer(const evi_cell *word, evcl_dtype dtype, uint64_t *value)
{
    size_t digits = 0;
    for (*value = 0; digits < EVI_MIN(word->length, 18) && (unsigned)(word->text[digits] - '0') < 10;
         digits++)
        *value = *value * 10 + (uint64_t)(word->text[digits] - '0');
    if (digits == word->length)
        return true;
    char room[MOST_FORTRAN_BYTES];
    evi_decimal number;
    evi_wide_integer wide = 0;
    const bool read = read_decimal(word, room, &number) && evi_decimal_integer(&number, dtype, &wide);
    *value = (uint64_t)wide;
    return read;
}

static size_t numbers_of_entry(const evi_matrix_market *m)
{
    return m->is_pattern ? 2u : (m->is_sparse ? 2u : 0u) + (evi_dtype_is_complex(m->dtype) ? 2u : 1u);
}

static bool refuse_truncated(const evi_matrix_market *m, const char *cause, int64_t present, evi_error *error)
{
    return evi_fail_in_file(error, m->lines.in->path,
                            "truncated: it should list %" PRId64 " entries, but %s %" PRId64, m->listed,
                            cause, present);
}

static bool read_sizes(evi_matrix_market *m, evi_error *error)
{
    const int64_t most_elements = INT64_MAX / 2;
    words line;
    uint64_t sizes[3] = {0};
    if (!next_words(m, &line, error))
        return evi_fail_in_file(error, m->lines.in->path, "%s",
                                "truncated: it ends before its line of sizes");
    bool valid = line.count == (m->is_sparse ? 3 : 2);
    for (size_t i = 0; valid && i < line.count; i++)
        valid = read_integer(&line.of[i], EVCL_INT64, &sizes[i]) && sizes[i] <= INT64_MAX;
    if (!valid)
        return refuse_line(m, error, " must have the numbers of %s",
                           m->is_sparse ? "rows, columns and entries" : "rows and columns");
    const int64_t rows = m->rows = (int64_t)sizes[0], columns = m->columns = (int64_t)sizes[1];
    if (EVI_MAX(rows, 1) > most_elements / EVI_MAX(columns, 1))
        return refuse_line(m, error, ": %s", "a matrix must have under 2^62 elements, zeros included");
    if (m->symmetry && rows != columns)
        return refuse_line(m, error, ": %s", "a matrix with a symmetry must be square");
    m->listed = m->is_sparse  ? (int64_t)sizes[2]
                : m->symmetry ? rows * (m->symmetry == EVI_SKEW_SYMMETRIC ? rows - 1 : rows + 1) / 2
                              : rows * columns;
    m->first_entry = m->lines.next;
    /* So no memory is ever asked for entries that are not there. */
    const int64_t room =
        (m->lines.in->bytes - m->first_entry.offset + 1) / (2 * (int64_t)numbers_of_entry(m));
    return m->listed <= room || refuse_truncated(m, "has room for at most", room, error);
}

bool evi_matrix_market_open(evi_matrix_market *m, evi_infile *in, evi_error *error)
{
    m->lines.in = in;
    evi_records_start(&m->lines, evi_records_first_place(in), ' ');
    return read_banner(m, error) && read_sizes(m, error);
}

void evi_matrix_market_release(evi_matrix_market *m)
{
    evi_records_release(&m->lines);
}

static bool check_end(evi_matrix_market *m, evi_error *error)
{
    words line;
    if (!m->left && next_words(m, &line, error))
        return refuse_line(m, error, " is one more than the %" PRId64 " entries that the file should list",
                           m->listed);
    return error->status == EVCL_OK;
}

bool evi_matrix_market_rewind(evi_matrix_market *m, evi_error *error)
{
    evi_records_start(&m->lines, m->first_entry, ' ');
    m->left = m->listed;
    return check_end(m, error);
}

static bool take_index(evi_matrix_market *m, const evi_cell *word, int axis, int64_t *index, evi_error *error)
{
    const int64_t length = axis ? m->columns : m->rows;
    uint64_t number;
    if (!read_integer(word, EVCL_INT64, &number) || number - 1 >= (uint64_t)length)
        return refuse_line(m, error, ": the %s is '%.*s', but must be from 1 to %" PRId64,
                           axis ? "column" : "row", SHOWN(word), length);
    *index = (int64_t)number - 1;
    return true;
}

static bool take_part(evi_matrix_market *m, const evi_cell *word, int part, evi_mtx_value *value,
                      evi_error *error)
{
    char room[MOST_FORTRAN_BYTES];
    evi_decimal number;
    if (evi_dtype_is_integer(m->dtype))
        return read_integer(word, m->dtype, &value->integer) ||
               refuse_line(m, error, ": '%.*s' is not a value of %s, which the banner asks for", SHOWN(word),
                           evcl_dtype_name(m->dtype));
    if (!read_decimal(word, room, &number))
        return refuse_line(m, error, ": '%.*s' is not a number%s", SHOWN(word),
                           memchr(word->text, ',', word->length) ? "; Matrix Market has no commas in them"
                                                                 : "");
    value->parts[part] = evi_decimal_value(&number);
    return true;
}

bool evi_matrix_market_next(evi_matrix_market *m, int64_t place[2], evi_mtx_value *value, evi_error *error)
{
    const size_t first = m->is_sparse ? 2 : 0;
    words line;
    if (!next_words(m, &line, error))
        return refuse_truncated(m, "ends after", m->listed - m->left, error);
    if (line.count != numbers_of_entry(m))
        return refuse_line(m, error, " has %zu %s, but by the banner an entry has %zu", line.count,
                           line.count == 1 ? "word" : "words", numbers_of_entry(m));
    *value = (evi_mtx_value){.parts = {m->is_pattern}};
    for (size_t i = 0; i < line.count; i++)
        if (!(i < first ? take_index(m, &line.of[i], (int)i, &place[i], error)
                        : take_part(m, &line.of[i], (int)(i - first), value, error)))
            return false;
    m->left--;
    return check_end(m, error);
}

evi_mtx_value evi_matrix_market_mirror(const evi_matrix_market *m, evi_mtx_value value)
{
    const bool negates = m->symmetry == EVI_SKEW_SYMMETRIC;
    if (evi_dtype_is_integer(m->dtype))
        return (evi_mtx_value){.integer = negates ? 0 - value.integer : value.integer};
    const bool conjugates = m->symmetry == EVI_HERMITIAN;
    value.parts[0] = negates ? -value.parts[0] : value.parts[0];
    if (evi_dtype_is_complex(m->dtype) && (negates || conjugates))
        value.parts[1] = -value.parts[1];
    return value;
}
