/* Finds a table's separator, header and first row from its first records. Only lines above the first row are
 * ever passed over, so the care here is that no row is taken for a title. */
#include "io/table.h"

#include <inttypes.h>

enum {
    MOST_SAMPLED_RECORDS = 1000,
    ENOUGH_BYTES = 256 << 10, /* of a wide table, once it has shown ENOUGH_ROWS */
    ENOUGH_ROWS = 4,
    FIRST_YEAR = 1800,
    LAST_YEAR = 2200
};

/* A record that is neither empty nor a comment. */
typedef struct line {
    evi_text_place place, next;
    evi_text_place comment; /* the last since the record before; line 0 if there is none */
    size_t cells, extent, filled, numbers, number_bytes;
    bool after_gap, starts_with_number;
    bool is_numeric;   /* all of it has the look of numbers, even if they cannot be read */
    bool is_index;     /* an empty cell, and then 0, 1, 2 ..., as pandas writes a header */
    bool has_years;    /* its numbers are several years in order, and follow a text or an empty cell */
    bool is_decimal;   /* two integers, which may be one number with a decimal comma */
    bool has_odd_zero; /* and they are written as integers seldom are: 1,05 or -0,5 */
} line;

typedef EVI_VECTOR(line) sample;

static bool has_only(const evi_cell *cell, const char *characters)
{
    for (size_t i = 0; i < cell->length; i++)
        if (!strchr(characters, cell->text[i]))
            return false;
    return true;
}

static bool looks_numeric(const evi_cell *cell)
{
    static const char *const lacking[] = {"na", "n/a", "#n/a", "null", NULL};
    return (has_only(cell, "0123456789+-.,()%$ \xC2\xA0") && !has_only(cell, "+-.,()%$ \xC2\xA0")) ||
           evi_cell_is_one_of(cell, lacking);
}

static void look_for_decimal_comma(const evi_records *records, line *facts)
{
    const evi_cell *whole = &records->cells.items[0], *fraction = whole + 1;
    facts->is_decimal = records->separator == ',' && facts->cells == 2 && facts->numbers == 2 &&
                        fraction->text == whole->text + whole->length + 1 &&
                        has_only(whole, "+-0123456789") && has_only(fraction, "0123456789");
    facts->has_odd_zero = facts->is_decimal && ((fraction->length > 1 && *fraction->text == '0') ||
                                                (whole->length == 2 && memcmp(whole->text, "-0", 2) == 0));
}

static line describe(evi_table *table)
{
    const evi_records *records = &table->records;
    line facts = {.place = records->place,
                  .next = records->next,
                  .cells = records->cells.count,
                  .extent = records->extent,
                  .is_numeric = true,
                  .is_index = records->extent > 2 && !records->cells.items[0].length};
    bool splits_list = false;
    size_t years = 0;
    uint64_t year = FIRST_YEAR - 1;
    for (size_t i = 0; i < records->extent; i++) {
        const evi_cell *cell = &records->cells.items[i];
        evi_decimal number;
        bool is_number = cell->length && evi_table_read_cell(table, cell, &number) != EVI_CELL_TEXT;
        facts.filled += cell->length > 0;
        facts.numbers += is_number;
        facts.number_bytes += is_number ? cell->length : 0;
        facts.starts_with_number |= is_number && !i;
        facts.is_numeric &= is_number || !cell->length || looks_numeric(cell);
        facts.is_index &= !i || (is_number && number.first && !number.mark && number.digits == i - 1);
        if (i && is_number && !number.exponent && number.digits > year && number.digits <= LAST_YEAR) {
            year = number.digits;
            years++;
        }
        splits_list |= cell->length && !cell->quoted && strchr(",;", cell->text[cell->length - 1]);
    }
    facts.has_years = years > 1 && years == facts.numbers;
    if (splits_list && !table->separator && strchr(" \t", records->separator)) /* as spaces split "1, 2" */
        facts.numbers = 0;
    look_for_decimal_comma(records, &facts);
    return facts;
}

static bool take_sample(evi_table *table, evi_text_place start, char separator, sample *lines,
                        evi_error *error)
{
    evi_records *records = &table->records;
    evi_text_place comment = {0};
    bool after_gap = false;
    size_t rows = 0;
    lines->count = 0;
    evi_records_start(records, start, separator);
    while (lines->count < MOST_SAMPLED_RECORDS &&
           (rows < ENOUGH_ROWS || records->next.offset - start.offset < ENOUGH_BYTES) &&
           evi_records_next(records, error)) {
        if (!records->cells.count && records->comment.length)
            comment = evi_records_comment_place(records);
        if (records->extent) {
            line facts = describe(table);
            facts.after_gap = after_gap;
            facts.comment = comment;
            comment.line = 0;
            rows += facts.numbers > 0;
            if (!evi_vector_push(lines, facts))
                return evi_fail_host_memory(error);
        }
        after_gap = !records->extent;
    }
    return error->status == EVCL_OK;
}

static bool have_same_width(const line *a, const line *b)
{
    return a->extent <= b->cells && b->extent <= a->cells;
}

static bool is_all_numbers(const line *facts)
{
    return facts->numbers == facts->filled;
}

/* How well a separator splits the sample into rows of one width. */
typedef struct fitness {
    bool is_usable, has_text;
    int fits, misfits;
    size_t number_bytes;
} fitness;

/* The width is that of the first record of several numbers and no text, else of the last with a number. */
static fitness rate(const sample *lines)
{
    const line *model = NULL, *end = lines->items + lines->count, *row = lines->items;
    for (const line *next = row; next < end && !(model && is_all_numbers(model)); next++)
        model = next->cells > 1 && next->numbers ? next : model;
    fitness rating = {0};
    while (model && row < model && (is_all_numbers(model) || !row->numbers || !have_same_width(row, model)))
        row++;
    for (; model && row < end; row++) {
        bool fits = row->cells > 1 && have_same_width(row, model);
        rating.fits += fits;
        rating.misfits += !fits;
        rating.has_text |= !is_all_numbers(row);
        rating.number_bytes += fits ? row->number_bytes : 0;
    }
    rating.is_usable = model && (is_all_numbers(model) || rating.fits > rating.misfits);
    return rating;
}

/* Spaces also split text, so they must do plainly better. */
static bool is_better(const fitness *a, const fitness *best, char separator)
{
    int lead = (a->fits - a->misfits) - (best->fits - best->misfits);
    if (!a->is_usable || !best->is_usable)
        return a->is_usable;
    if (separator == ' ')
        return a->misfits == best->misfits ? best->has_text && !a->has_text
                                           : a->misfits < best->misfits && lead > 0;
    return lead ? lead > 0 : a->number_bytes > best->number_bytes;
}

static bool is_heading(const line *facts)
{
    return !facts->numbers && !facts->is_numeric;
}

/* A table without rows, such as the result of a query that found none. Only a format that was given or named
 * tells it from prose. */
static bool is_only_header(const evi_table *table, const sample *lines)
{
    return table->options.format && lines->count == 1 && is_heading(lines->items);
}

static bool find_separator(evi_table *table, evi_text_place start, sample *lines, evi_error *error)
{
    char found = table->options.decimal == ',' ? ';' : ','; /* for a single column */
    fitness best = {0};
    for (const char *separator = table->options.decimal == ',' ? "\t; " : "\t;, "; *separator; separator++) {
        evi_error failure; /* a wrong separator may leave a quote open */
        evi_error_init(&failure, error->operation);
        if (!take_sample(table, start, *separator, lines, &failure) && failure.status != EVCL_ERROR_FORMAT) {
            *error = failure;
            return false;
        }
        const fitness rating = rate(lines);
        if (!best.is_usable && *separator != ' ' && is_only_header(table, lines) && lines->items->cells > 1)
            found = *separator;
        if (is_better(&rating, &best, *separator)) {
            best = rating;
            found = *separator;
        }
    }
    table->separator = found;
    return true;
}

/* Whether a heading is the header, rather than text in the rows after those before it. */
static bool takes_over(const line *first, const line *heading, const line *header, const line *all_numbers)
{
    size_t most_filled = 0, rows = 0;
    for (const line *earlier = first; earlier < heading; earlier++) {
        most_filled = have_same_width(earlier, heading) ? EVI_MAX(most_filled, earlier->filled) : most_filled;
        rows += header && earlier > header && !is_heading(earlier);
    }
    if (header && rows > 1 && !all_numbers) /* a second table, below one with text */
        return false;
    return heading->filled > most_filled || (heading->after_gap && (!rows || heading + 1 == all_numbers)) ||
           (!header && heading + 1 == all_numbers);
}

/* A heading of the width of the rows that follow it, above the first that has only numbers. */
static const line *find_header(const sample *lines, const line *all_numbers)
{
    const line *header = NULL, *end = lines->items + lines->count;
    for (const line *heading = lines->items, *row = heading; heading < (all_numbers ? all_numbers : end);
         heading++) {
        while (row < end && (row <= heading || is_heading(row)))
            row++;
        if (is_heading(heading) && row < end && have_same_width(heading, row) &&
            takes_over(lines->items, heading, header, all_numbers))
            header = heading;
    }
    return header;
}

/* Without a header, a line with text is a title unless it has the width of a row or starts as one. */
static const line *find_first_row(const sample *lines, const line *all_numbers)
{
    for (const line *row = lines->items; row < lines->items + lines->count; row++)
        if (!is_heading(row) &&
            (!all_numbers || row->starts_with_number || have_same_width(row, all_numbers)))
            return row;
    return NULL;
}

static bool check_headless(const evi_table *table, const sample *lines, const line *row, evi_error *error)
{
    const char *path = table->records.in->path;
    const line *above = row > lines->items && !row->after_gap ? row - 1 : NULL;
    bool is_decimal = !table->options.separator && !table->options.decimal,
         has_sign_of_it = row > lines->items && row[-1].cells == 1;
    for (const line *next = row; next < lines->items + lines->count; next++) {
        is_decimal &= next->is_decimal;
        has_sign_of_it |= next->has_odd_zero;
    }
    if (is_decimal && has_sign_of_it)
        return evi_fail_in_file(error, path,
                                "line %" PRId64 ", column 1 is ambiguous: the comma may be a decimal mark or "
                                "separate two columns; give the option decimal or separator",
                                row->place.line);
    if (row->is_index || (row->has_years && row + 1 < lines->items + lines->count && !row[1].has_years))
        return evi_fail_in_file(error, path,
                                "line %" PRId64
                                " is ambiguous: it may be a row, or a header that %s; give the option header",
                                row->place.line, row->is_index ? "numbers the columns" : "names years");
    return !above || above->filled < 2 || table->separator == ' ' ||
           evi_fail_in_file(error, path,
                            "line %" PRId64 " has %zu names, but line %" PRId64
                            " has %zu cells; if the first is a title, give the option skip_rows",
                            above->place.line, above->extent, row->place.line, row->cells);
}

/* A lone number above several names is a title. */
static const line *first_of_only_numbers(const sample *lines)
{
    for (const line *row = lines->items, *end = row + lines->count; row < end; row++)
        if (is_all_numbers(row) && !(row == lines->items && row->filled == 1 && row + 2 < end &&
                                     is_heading(row + 1) && row[1].filled > 1))
            return row;
    return NULL;
}

static bool find_rows(evi_table *table, const sample *lines, evi_error *error)
{
    if (is_only_header(table, lines)) {
        table->header = lines->items->place;
        table->first_row = lines->items->next;
        return true;
    }
    const line *all_numbers = first_of_only_numbers(lines);
    const line *header = find_header(lines, all_numbers), *row = find_first_row(lines, all_numbers);
    if (!row)
        return evi_fail_in_file(
            error, table->records.in->path, "%s",
            lines->count < MOST_SAMPLED_RECORDS
                ? "not a .npy file or an archive, and as a table it has no rows of numbers"
                : "the first 1000 lines have no rows of numbers; give the option skip_rows");
    table->header = header ? header->place : row->comment;
    table->header_is_comment = !header && row->comment.line;
    table->first_row = header ? header->next : row->place;
    return header || check_headless(table, lines, row, error);
}

/* Leaves the records after it. */
static bool go_past_given_header(evi_table *table, evi_error *error)
{
    evi_records *records = &table->records;
    if (!evi_records_skip_to(records, table->options.header, error))
        return false;
    if (!evi_records_next(records, error))
        return evi_fail_in_file(error, records->in->path,
                                "the option header is %" PRId64 ", but the file has fewer lines",
                                table->options.header);
    table->header = records->cells.count ? records->place : evi_records_comment_place(records);
    return true;
}

/* Where the options let the rows start. */
static bool find_start(evi_table *table, evi_error *error)
{
    evi_records *records = &table->records;
    evi_records_start(records, evi_records_first_place(records->in),
                      (char)(table->separator ? table->separator : ','));
    bool found = (table->options.header <= 0 || go_past_given_header(table, error)) &&
                 evi_records_skip_to(records, table->options.skip_rows + 1, error);
    table->first_row = records->next;
    return found;
}

bool evi_table_find_layout(evi_table *table, evi_error *error)
{
    sample lines = {0};
    if (!evi_vector_reserve(&lines, 1)) /* so that even an empty one has an end */
        return evi_fail_host_memory(error);
    table->separator = table->options.separator;
    bool found =
        find_start(table, error) &&
        (table->separator || find_separator(table, table->first_row, &lines, error)) &&
        (table->options.header ? find_start(table, error)
                               : take_sample(table, table->first_row, table->separator, &lines, error) &&
                                     find_rows(table, &lines, error));
    evi_vector_free(&lines);
    return found;
}
