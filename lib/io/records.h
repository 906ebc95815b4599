/* Splits text into records and cells, as RFC 4180 does, but with any separator and line end. A record is a
 * line, unless a quoted cell has line ends in it. */
#ifndef EVI_RECORDS_H
#define EVI_RECORDS_H

#include "base/vector.h"
#include "io/infile.h"

enum {
    EVI_MOST_RECORD_BYTES = 32 << 20,
    EVI_MOST_CELLS = 1 << 20
};

/* Without its quotes, or else without the spaces around it. Quotes within are still doubled. */
typedef struct evi_cell {
    const char *text;
    uint32_t length;
    bool quoted;
} evi_cell;

/* Whether it is one of these words, in any case. They are in lower case, and end with NULL. */
bool evi_cell_is_one_of(const evi_cell *cell, const char *const *words);

typedef struct evi_text_place {
    int64_t offset, line; /* lines count from 1 */
} evi_text_place;

/* Start zeroed, but for `in`, which must allow seeking. The cells last until the next call. */
typedef struct evi_records {
    evi_infile *in;
    evi_text_place place, next; /* of this record and of the next */
    EVI_VECTOR(evi_cell) cells; /* none for a comment */
    size_t extent;              /* the cells up to the last that is not empty */
    evi_cell comment;           /* what follows the '#' of a line that starts with one */

    evi_cell line;
    char separator;                       /* ' ' is any run of spaces and tabs */
    bool ends_cell[256], needs_care[256]; /* the second adds blanks and the quote */
    char *window;                         /* of the file */
    size_t capacity, length;
    int64_t window_offset;
    bool has_rest; /* the window reaches the end of the file */
} evi_records;

/* The first line, after any byte-order mark. */
evi_text_place evi_records_first_place(const evi_infile *in);

void evi_records_start(evi_records *records, evi_text_place place, char separator);

/* False at the end of the file, or after an error. */
bool evi_records_next(evi_records *records, evi_error *error);

/* The same for a line as it is, without its end. */
bool evi_records_next_line(evi_records *records, evi_cell *line, evi_error *error);

/* For a caller that splits a line itself: the text at the next record, or NULL if none is at hand. A line end
 * stops it, and is a real one if it lies before *limit. */
static inline const char *evi_records_peek(const evi_records *records, const char **limit)
{
    size_t used = (size_t)(records->next.offset - records->window_offset);
    if (used >= records->length)
        return NULL;
    *limit = records->window + records->length - 1; /* a CR may have its LF */
    return records->window + used;
}

/* Goes past that line, given its end. The cells stay as they were. */
static inline void evi_records_pass_line(evi_records *records, const char *end)
{
    const evi_text_place place = {records->next.offset, records->next.line};
    records->place = place;
    records->next.offset =
        records->window_offset + (end - records->window) + 1 + (end[0] == '\r' && end[1] == '\n');
    records->next.line = place.line + 1;
}

/* Goes on to that line, if it lies ahead, whatever quotes there are before it. False after an error. */
bool evi_records_skip_to(evi_records *records, int64_t line, evi_error *error);

/* Of the text of this record, which is a comment. */
evi_text_place evi_records_comment_place(const evi_records *records);

void evi_records_release(evi_records *records);

#endif
