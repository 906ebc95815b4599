/* Most rows of most tables are plain: the usual count of cells, and in each a short number or some text.
 * These are split and read in one sweep. Any other row is left to records.c, so nothing here refuses one. */
#include "io/table.h"

enum {
    MOST_EXPONENT_DIGITS = 4
};

/* Each loop stops at the latest at the line end that follows the window. */
static inline const char *take_digits(const char *at, uint64_t *digits)
{
    for (unsigned digit; (digit = (unsigned)(*at - '0')) < 10; at++)
        *digits = *digits * 10 + digit;
    return at;
}

static inline const char *take_sign(const char *at, bool *negative)
{
    *negative = *at == '-';
    return at + ((*at == '-') | (*at == '+'));
}

/* Where the number ends, or NULL. */
static inline const char *take_number(const char *at, char mark, evi_decimal *number)
{
    *number = (evi_decimal){0};
    const char *first = number->first = take_sign(at, &number->negative);
    at = take_digits(first, &number->digits);
    ptrdiff_t whole = at - first, places = 0;
    if (*at == mark) {
        number->mark = mark;
        if (!(places = take_digits(at + 1, &number->digits) - (at + 1)))
            return NULL;
        at += 1 + places;
    }
    number->end = at;
    number->exponent = -places;
    if (!whole || whole + places > EVI_MOST_WORD_DIGITS + 1 ||
        (whole + places > EVI_MOST_WORD_DIGITS && *first != '0'))
        return NULL;
    if ((*at | ' ') != 'e') {
        number->may_be_group = places == 3 && whole <= 3 && *first != '0';
        return at;
    }
    uint64_t size = 0;
    bool negative;
    first = take_sign(at + 1, &negative);
    at = take_digits(first, &size);
    if (at == first || at - first > MOST_EXPONENT_DIGITS)
        return NULL;
    number->exponent += negative ? -(int64_t)size : (int64_t)size;
    return at;
}

static const char *pass_text(const evi_records *records, const char *at)
{
    if (*at == '"') {
        at += 1 + strcspn(at + 1, "\"\r\n");
        return *at == '"' && at[-1] != '"' ? at + 1 : NULL;
    }
    if (records->needs_care[(unsigned char)*at])
        return NULL;
    while (!records->ends_cell[(unsigned char)*at])
        at++;
    return at;
}

static inline const char *skip_spaces(const char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

/* From the end of a cell to the next one, or to the line end after the last; or NULL. */
static inline const char *leave_cell(const char *end, char separator, bool is_last)
{
    if (!is_last && *end == separator)
        return skip_spaces(end + 1);
    end = skip_spaces(end);
    return is_last             ? (*end == '\n' || *end == '\r' ? end : NULL)
           : *end == separator ? skip_spaces(end + 1)
                               : NULL;
}

/* The decimal mark that plain rows have, or 0 if the options leave no row plain. */
static char plain_mark(const evi_table *table)
{
    const evcl_file_params *options = &table->options;
    char mark = (char)(options->decimal ? options->decimal : table->all_traits & EVI_CELL_COMMA ? ',' : '.');
    bool separator_is_plain = table->separator != mark && (table->separator | ' ') != 'e';
    return (char)(separator_is_plain && !options->thousands && !options->missing ? mark : 0);
}

int64_t evi_table_scan_plain_rows(evi_table *table, int64_t most)
{
    const char mark = plain_mark(table), separator = table->separator, *limit;
    const size_t columns = table->columns;
    unsigned char *traits = table->traits.items;
    int64_t rows = 0;
    for (const char *at; mark && rows < most && (at = evi_records_peek(&table->records, &limit)); rows++) {
        at = skip_spaces(at);
        for (size_t column = 0; column < columns; column++) {
            evi_decimal number = {0};
            at = traits[column] & EVI_CELL_TEXT ? pass_text(&table->records, at)
                                                : take_number(at, mark, &number);
            if (!at || !(at = leave_cell(at, separator, column + 1 == columns)) || at >= limit)
                return rows;
            unsigned trait = table->options.decimal ? 0 : evi_trait_of_mark(&number);
            if (trait & ~(unsigned)traits[column])
                evi_table_add_trait(table, column, trait, table->records.next.line);
        }
        evi_records_pass_line(&table->records, at);
    }
    return rows;
}

bool evi_table_read_plain_row(evi_table *table)
{
    const char mark = plain_mark(table), separator = table->separator, *limit;
    const char *at = mark ? evi_records_peek(&table->records, &limit) : NULL;
    const size_t columns = table->columns;
    if (!at)
        return false;
    at = skip_spaces(at);
    for (size_t column = 0; column < columns; column++) {
        evi_decimal number;
        if (!table->is_wanted.items[column])
            at = pass_text(&table->records, at);
        else if ((at = take_number(at, mark, &number)))
            table->plain_row.items[column] = evi_decimal_value(&number);
        if (!at || !(at = leave_cell(at, separator, column + 1 == columns)) || at >= limit)
            return false;
    }
    evi_records_pass_line(&table->records, at);
    return true;
}
