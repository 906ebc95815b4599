#include "io/records.h"

#include "io/decimal.h"

#include <inttypes.h>
#include <stdlib.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    FIRST_WINDOW_BYTES = 64 << 10
};

/* Each pass over a record stops at the latest at the line end and the NUL that follow the window. */
typedef struct cursor {
    const char *at;
    int64_t lines;
    const char *problem;
    bool out_of_memory;
} cursor;

bool evi_cell_is_one_of(const evi_cell *cell, const char *const *words)
{
    for (; *words; words++) {
        size_t same = 0;
        while (same < cell->length && (cell->text[same] | ' ') == (*words)[same])
            same++;
        if (same == cell->length && !(*words)[same])
            return true;
    }
    return false;
}

evi_text_place evi_records_first_place(const evi_infile *in)
{
    return (evi_text_place){
        evi_infile_starts_with(in, BYTE_ORDER_MARK) ? (int64_t)strlen(BYTE_ORDER_MARK) : 0, 1};
}

void evi_records_start(evi_records *records, evi_text_place place, char separator)
{
    records->next = place;
    records->window_offset = place.offset;
    records->length = 0;
    records->has_rest = false;
    records->separator = separator;
    bool *ends = memset(records->ends_cell, 0, sizeof records->ends_cell);
    ends['\t'] = separator == ' ';
    ends[(unsigned char)separator] = ends['\0'] = ends['\n'] = ends['\r'] = ends['#'] = true;
    bool *care = memcpy(records->needs_care, ends, sizeof records->needs_care);
    care[' '] = care['\t'] = care['"'] = true;
}

static const char *skip_blanks(const evi_records *records, const char *at)
{
    while (*at == ' ' || (*at == '\t' && records->separator != '\t'))
        at++;
    return at;
}

static evi_cell trimmed(const char *text, const char *end)
{
    while (end > text && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    return (evi_cell){text, (uint32_t)(end - text), false};
}

/* A spreadsheet writes #N/A, #DIV/0! or ##### for a value that it lacks, and that row must not vanish. */
static bool starts_comment(const evi_records *records, const char *at)
{
    if (*at != '#')
        return false;
    size_t word = strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0"), hashes = strspn(at, "#");
    bool is_lacking = (word == 3 && strncmp(at, "#N/A", 4) == 0) || (word == 2 && strncmp(at, "#NV", 3) == 0);
    bool is_error = word && (at[1 + word] == '!' || at[1 + word] == '?');
    if (is_lacking || is_error)
        return !records->ends_cell[(unsigned char)at[1 + word + !is_lacking]];
    return hashes < 3 || records->separator == ' ' || at[hashes] != records->separator;
}

/* Within a cell, '#' starts a comment only after a number. */
static evi_cell take_plain(const evi_records *records, cursor *c, const char *text)
{
    const char *at = c->at;
    for (bool first = true;; at++, first = false) {
        evi_decimal number;
        while (!records->ends_cell[(unsigned char)*at])
            at++;
        if (*at != '#' || (first && evi_decimal_read(text, trimmed(text, at).length, &number)))
            break;
    }
    c->at = at;
    return trimmed(text, at);
}

static evi_cell take_quoted(const evi_records *records, cursor *c)
{
    const char *open = c->at, *at = open + 1, *end = records->window + records->length;
    for (; at < end && *at && (*at != '"' || at[1] == '"'); at += 1 + (*at == '"'))
        c->lines += *at == '\n' || (*at == '\r' && at[1] != '\n');
    c->at = at;
    if (*at != '"') {
        c->problem = at == end ? "has a quote that is never closed" : NULL;
        return (evi_cell){open, 0, false};
    }
    const char *after = records->separator == ' ' ? at + 1 : skip_blanks(records, at + 1);
    if (!records->ends_cell[(unsigned char)*after])
        return take_plain(records, c, open);
    c->at = after;
    return (evi_cell){open + 1, (uint32_t)(at - open - 1), true};
}

static bool has_another_cell(const evi_records *records, cursor *c)
{
    if (records->separator != ' ' && *c->at != records->separator)
        return false;
    c->at = skip_blanks(records, c->at + (records->separator != ' '));
    return records->separator != ' ' ||
           (*c->at && *c->at != '\n' && *c->at != '\r' && !starts_comment(records, c->at));
}

/* Takes the cells at the cursor that need no care, which in most files are all. False if there is none. */
static bool take_bare_cells(evi_records *records, cursor *c)
{
    const char separator = records->separator, *end = NULL;
    evi_cell *cells = records->cells.items;
    size_t count = records->cells.count, room = EVI_MIN(records->cells.capacity, EVI_MOST_CELLS);
    for (const char *at = c->at, *text = at; count < room; text = ++at) {
        while (!records->needs_care[(unsigned char)*at])
            at++;
        if (at == text || (*at != separator && *at != '\n' && *at != '\r'))
            break;
        cells[count++] = (evi_cell){text, (uint32_t)(at - text), false};
        if (*(end = at) != separator)
            break;
        while (at[1] == ' ')
            at++;
    }
    if (end) {
        records->extent = records->cells.count = count;
        c->at = end;
    }
    return end;
}

static void take_record(evi_records *records, cursor *c)
{
    c->at = skip_blanks(records, c->at);
    bool is_comment = starts_comment(records, c->at);
    const char *start = c->at;
    for (bool more = !is_comment; more; more = has_another_cell(records, c)) {
        if (take_bare_cells(records, c))
            continue;
        evi_cell cell = *c->at == '"' ? take_quoted(records, c) : take_plain(records, c, c->at);
        if (records->cells.count == EVI_MOST_CELLS)
            c->problem = "has more than the limit of 1048576 cells";
        if (c->problem || (c->out_of_memory = !evi_vector_push(&records->cells, cell)))
            return;
        records->extent = cell.length ? records->cells.count : records->extent;
    }
    if (*c->at == '#')
        c->at += strcspn(c->at, "\r\n");
    records->comment = is_comment ? trimmed(start + 1, c->at) : (evi_cell){0};
}

static void take_line(evi_records *records, cursor *c)
{
    records->line = (evi_cell){c->at, (uint32_t)strcspn(c->at, "\r\n"), false};
    c->at += records->line.length;
}

/* Moves the next record to the start of the window, and fills the rest. */
static bool read_more(evi_records *records, evi_error *error)
{
    size_t used = (size_t)(records->next.offset - records->window_offset), kept = records->length - used;
    if (kept >= EVI_MOST_RECORD_BYTES)
        return evi_fail_in_file(error, records->in->path,
                                "line %" PRId64
                                " is longer than the limit of %d bytes, or has a quote that is never closed",
                                records->next.line, EVI_MOST_RECORD_BYTES);
    if (kept >= records->capacity / 2 && records->capacity < EVI_MOST_RECORD_BYTES) {
        size_t capacity = EVI_MAX(2 * records->capacity, FIRST_WINDOW_BYTES);
        char *window = realloc(records->window, capacity + 2);
        if (!window)
            return evi_fail_host_memory(error);
        records->window = window;
        records->capacity = capacity;
    }
    memmove(records->window, records->window + used, kept);
    records->window_offset = records->next.offset;
    int64_t got = evi_infile_read(records->in, records->window_offset + (int64_t)kept, records->window + kept,
                                  records->capacity - kept, error);
    records->length = kept + (size_t)EVI_MAX(got, 0);
    records->has_rest = got >= 0 && records->length < records->capacity;
    memcpy(records->window + records->length, "\n", 2);
    return got >= 0;
}

static bool advance(evi_records *records, void (*take)(evi_records *, cursor *), evi_error *error)
{
    cursor c;
    for (;;) {
        size_t used = (size_t)(records->next.offset - records->window_offset);
        records->cells.count = records->extent = 0;
        if (used < records->length) {
            c = (cursor){.at = records->window + used};
            take(records, &c);
            if (c.out_of_memory)
                return evi_fail_host_memory(error);
            if (records->has_rest || c.at + 1 < records->window + records->length) /* a CR may have its LF */
                break;
        }
        if (records->has_rest || !read_more(records, error))
            return false;
    }
    if (!c.problem && !*c.at)
        c.problem = "has a zero byte, so this is not text in UTF-8";
    if (c.problem)
        return evi_fail_in_file(error, records->in->path, "line %" PRId64 " %s", records->next.line,
                                c.problem);
    size_t end = (size_t)(c.at - records->window) + 1 + (c.at[0] == '\r' && c.at[1] == '\n');
    records->place = records->next;
    records->next = (evi_text_place){records->window_offset + (int64_t)EVI_MIN(end, records->length),
                                     records->next.line + c.lines + 1};
    return true;
}

bool evi_records_next(evi_records *records, evi_error *error)
{
    return advance(records, take_record, error);
}

bool evi_records_next_line(evi_records *records, evi_cell *line, evi_error *error)
{
    const bool advanced = advance(records, take_line, error);
    *line = records->line;
    return advanced;
}

bool evi_records_skip_to(evi_records *records, int64_t line, evi_error *error)
{
    while (records->next.line < line && advance(records, take_line, error))
        continue;
    return error->status == EVCL_OK;
}

evi_text_place evi_records_comment_place(const evi_records *records)
{
    return (evi_text_place){records->window_offset + (records->comment.text - records->window),
                            records->place.line};
}

void evi_records_release(evi_records *records)
{
    free(records->window);
    evi_vector_free(&records->cells);
    *records = (evi_records){0};
}
