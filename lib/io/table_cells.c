/* Which cells of a table are numbers, and why the others are not. */
#include "io/table.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_SHOWN_BYTES = 60
};

static size_t count_digits(const char *at, const char *end)
{
    const char *first = at;
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return (size_t)(at - first);
}

/* Drops each separator that stands between a digit and exactly three more, before the decimal mark. */
static evi_cell without_groups(evi_table *table, const evi_cell *cell)
{
    const char *group = table->options.thousands, *end = cell->text + cell->length;
    size_t width = strlen(group);
    uint32_t length = 0;
    bool is_whole = true;
    if (cell->length > sizeof table->ungrouped)
        return *cell;
    for (const char *at = cell->text; at < end; at++) {
        if (is_whole && length && count_digits(at - 1, at) && (size_t)(end - at) > width &&
            memcmp(at, group, width) == 0 && count_digits(at + width, end) == 3)
            at += width;
        is_whole &= *at != table->options.decimal;
        table->ungrouped[length++] = *at;
    }
    return (evi_cell){table->ungrouped, length, false};
}

static evi_cell without_spaces(evi_cell cell)
{
    while (cell.length && cell.text[cell.length - 1] == ' ')
        cell.length--;
    while (cell.length && *cell.text == ' ')
        cell.text++, cell.length--;
    return cell;
}

unsigned evi_table_read_cell(evi_table *table, const evi_cell *cell, evi_decimal *number)
{
    const evcl_file_params *options = &table->options;
    evi_cell plain = cell->quoted ? without_spaces(*cell) : *cell;
    if (!plain.length || (options->missing && strlen(options->missing) == plain.length &&
                          memcmp(options->missing, plain.text, plain.length) == 0)) {
        *number = (evi_decimal){.is_nan = true};
        return 0;
    }
    if (options->thousands)
        plain = without_groups(table, &plain);
    if (!evi_decimal_read(plain.text, plain.length, number))
        return EVI_CELL_TEXT;
    if (!number->mark || options->decimal)
        return number->mark && number->mark != options->decimal ? EVI_CELL_TEXT : 0;
    return evi_trait_of_mark(number);
}

void evi_table_add_trait(evi_table *table, size_t column, unsigned trait, int64_t line)
{
    table->traits.items[column] |= (unsigned char)trait;
    table->all_traits |= trait;
    if (trait == EVI_CELL_POINT && !table->line_with_point)
        table->line_with_point = line;
}

/* Other numbers must show what the mark in 1,234 is. Semicolons go with decimal commas, so there 1.234 needs
 * that too. */
unsigned evi_table_refused_traits(const evi_table *table, size_t column)
{
    bool points = table->all_traits & EVI_CELL_POINT, commas = table->all_traits & EVI_CELL_COMMA;
    bool takes_points =
        (table->traits.items[column] & EVI_CELL_POINT) || (!commas && (points || table->separator != ';'));
    return EVI_CELL_TEXT | (points ? EVI_CELL_COMMA : 0) | (points || !commas ? EVI_CELL_COMMA_OR_GROUP : 0) |
           (takes_points ? 0 : EVI_CELL_POINT_OR_GROUP);
}

typedef struct shown_text {
    char text[MOST_SHOWN_BYTES + sizeof "..."];
} shown_text;

static shown_text show(const evi_cell *cell)
{
    shown_text shown;
    int length = (int)EVI_MIN(cell->length, MOST_SHOWN_BYTES);
    while (length > 0 && length < (int)cell->length &&
           (cell->text[length] & 0xC0) == 0x80) /* within a character */
        length--;
    snprintf(shown.text, sizeof shown.text, "%.*s%s", length, cell->text,
             length < (int)cell->length ? "..." : "");
    return shown;
}

static const char *advice_for_text(const evi_table *table, const char *text)
{
    if (!text[strspn(text, "0123456789+-.,' \xC2\xA0\xE2\x80\xAF")] && text[strcspn(text, ".,' \xC2\xE2")])
        return "if it has groups of digits, give the options thousands and decimal";
    if (table->records.place.line == table->last_row.line && table->rows > 1)
        return "if that line is a footer, give the option max_rows; if the text stands for a lacking value, "
               "the option missing";
    if (table->records.place.line == table->first_row.line)
        return "if that line is a heading, give the option header or skip_rows; or load only other columns";
    return "if it stands for a lacking value, give it as the option missing; or load only other columns";
}

bool evi_table_refuse_cell(evi_table *table, size_t column, unsigned trait, evi_error *error)
{
    const shown_text value = show(&table->records.cells.items[column]);
    int64_t line = table->records.place.line;
    char cause[256], name[sizeof(shown_text) + 8] = "";
    if (trait == EVI_CELL_TEXT)
        snprintf(cause, sizeof cause, "is text, not a number; %s", advice_for_text(table, value.text));
    else if (trait == EVI_CELL_COMMA)
        snprintf(cause, sizeof cause, "has a decimal comma, but line %" PRId64 " has a decimal point",
                 table->line_with_point);
    else if (trait)
        snprintf(cause, sizeof cause,
                 "is ambiguous: the %s may be a decimal mark or separate thousands; give the option decimal "
                 "or thousands",
                 trait == EVI_CELL_POINT_OR_GROUP ? "point" : "comma");
    else
        snprintf(cause, sizeof cause, "is not a value of %s", evcl_dtype_name(table->dtype));
    if (table->header.line && evi_table_read_header(table, error) && column < table->records.extent)
        snprintf(name, sizeof name, " ('%s')", show(&table->records.cells.items[column]).text);
    return evi_fail_in_file(error, table->records.in->path, "line %" PRId64 ", column %zu%s: '%s' %s", line,
                            column + 1, name, value.text, cause);
}
