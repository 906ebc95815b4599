#include "io/table.h"

#include <inttypes.h>

/* Rows may differ in their empty cells at the end, and in nothing else. */
typedef struct widths {
    size_t fewest_cells;
    int64_t shortest_line, widest_line;
    int64_t doubtful_line; /* a comment that looks like a row */
} widths;

/* A single cell in quotes is a lacking value, where an empty line is no row. */
static bool is_row(const evi_records *records)
{
    return records->extent || (records->cells.count == 1 && records->cells.items[0].quoted);
}

static bool take_width(evi_table *table, widths *seen, evi_error *error)
{
    const evi_records *records = &table->records;
    size_t width = EVI_MAX(records->extent, 1);
    if (records->cells.count < seen->fewest_cells) {
        seen->fewest_cells = records->cells.count;
        seen->shortest_line = records->place.line;
    }
    for (; table->columns < width; table->columns++) {
        seen->widest_line = records->place.line;
        if (!evi_vector_push(&table->traits, 0))
            return evi_fail_host_memory(error);
    }
    size_t fewest = seen->fewest_cells;
    return fewest >= table->columns ||
           evi_fail_in_file(error, records->in->path,
                            "line %" PRId64 " ends after column %zu, but line %" PRId64 " has %zu columns%s",
                            seen->shortest_line, fewest, seen->widest_line, table->columns,
                            table->separator == ',' && fewest == 1 && table->columns == 2 &&
                                    !table->all_traits
                                ? "; if the commas are decimal marks, give the option decimal"
                            : seen->shortest_line == records->place.line && fewest == 1 && table->rows
                                ? "; if that is a footer, give the option max_rows"
                                : "");
}

static void take_traits(evi_table *table)
{
    const evi_records *records = &table->records;
    for (size_t column = 0; column < records->extent; column++) {
        evi_decimal number;
        if (!(table->traits.items[column] & EVI_CELL_TEXT))
            evi_table_add_trait(table, column,
                                evi_table_read_cell(table, &records->cells.items[column], &number),
                                records->place.line);
    }
}

/* Such as #12,3.5 in a table whose first column has labels. */
static bool looks_like_row(const evi_table *table, const evi_cell *comment)
{
    size_t cells = 1;
    for (size_t i = 0; i < comment->length; i++)
        cells += comment->text[i] == table->separator;
    return cells > 1 && cells >= table->columns && *comment->text != ' ';
}

static bool refuse_changed(const evi_table *table, evi_error *error)
{
    return evi_fail_in_file(error, table->records.in->path, "%s", "the file has changed since it was opened");
}

/* A spreadsheet's last row often sums up the others, and would double each sum of a column. */
static bool check_for_total(evi_table *table, evi_error *error)
{
    static const char *const labels[] = {"total", "totals", "grand total", "sum", "summe", "gesamt", NULL};
    evi_records *records = &table->records;
    if (table->options.max_rows || table->rows < 2 || !(table->all_traits & EVI_CELL_TEXT))
        return true;
    evi_records_start(records, table->last_row, table->separator);
    if (!evi_records_next(records, error))
        return refuse_changed(table, error);
    for (size_t column = 0; column < records->extent; column++) {
        evi_cell cell = records->cells.items[column];
        if (!cell.length)
            continue;
        cell.length -= cell.text[cell.length - 1] == ':';
        return !evi_cell_is_one_of(&cell, labels) ||
               evi_fail_in_file(error, records->in->path,
                                "line %" PRId64 ", column %zu is ambiguous: '%.*s' may be a row, or the sum "
                                "of those above; give the option max_rows, as %" PRId64
                                " to leave it out or %" PRId64 " to take it",
                                records->place.line, column + 1, (int)cell.length, cell.text, table->rows - 1,
                                table->rows);
    }
    return true;
}

static bool scan_rows(evi_table *table, widths *seen, evi_error *error)
{
    evi_records *records = &table->records;
    evi_records_start(records, table->first_row, table->separator);
    const int64_t most = table->options.max_rows ? table->options.max_rows : INT64_MAX;
    while (table->rows < most && evi_records_next(records, error)) {
        if (!records->cells.count && !seen->doubtful_line && looks_like_row(table, &records->comment))
            seen->doubtful_line = records->place.line;
        if (!is_row(records))
            continue;
        if (!take_width(table, seen, error))
            return false;
        take_traits(table);
        table->rows++;
        if (seen->fewest_cells == table->columns)
            table->rows += evi_table_scan_plain_rows(table, most - table->rows);
        table->last_row = records->place;
    }
    if (error->status == EVCL_OK && seen->doubtful_line && table->columns &&
        (table->traits.items[0] & EVI_CELL_TEXT))
        return evi_fail_in_file(error, records->in->path,
                                "line %" PRId64 ", column 1 is ambiguous: '#' may start a comment or a "
                                "label; put the label in quotes, or a space after the '#'",
                                seen->doubtful_line);
    return error->status == EVCL_OK && check_for_total(table, error);
}

bool evi_table_read_header(evi_table *table, evi_error *error)
{
    evi_records_start(&table->records, table->header, table->separator);
    return evi_records_next(&table->records, error) || refuse_changed(table, error);
}

/* A comment is free text, so what is wrong with it as a header is no error. */
static bool check_comment_as_header(evi_table *table, evi_error *error)
{
    evi_error failure;
    evi_error_init(&failure, error->operation);
    bool has_names = evi_table_read_header(table, &failure) && table->records.extent == table->columns;
    for (size_t column = 0; has_names && column < table->columns; column++) {
        const evi_cell *cell = &table->records.cells.items[column];
        evi_decimal number;
        has_names = !evi_decimal_read(cell->text, cell->length, &number);
    }
    table->header.line = has_names ? table->header.line : 0;
    if (failure.status != EVCL_ERROR_FORMAT)
        *error = failure;
    return error->status == EVCL_OK;
}

bool evi_table_scan(evi_table *table, evi_infile *in, const evcl_file_params *options, evi_error *error)
{
    *table = (evi_table){.records = {.in = in}, .options = *options};
    widths seen = {.fewest_cells = SIZE_MAX};
    if (!evi_table_find_layout(table, error))
        return false;
    if (table->header_is_comment)
        return scan_rows(table, &seen, error) && check_comment_as_header(table, error);
    return (!table->header.line ||
            (evi_table_read_header(table, error) && take_width(table, &seen, error))) &&
           scan_rows(table, &seen, error);
}

void evi_table_release(evi_table *table)
{
    evi_records_release(&table->records);
    evi_vector_free(&table->traits);
    evi_vector_free(&table->is_wanted);
    evi_vector_free(&table->plain_row);
}

static bool next_row(evi_table *table, evi_error *error)
{
    while (evi_records_next(&table->records, error))
        if (is_row(&table->records))
            return table->records.cells.count >= table->columns || refuse_changed(table, error);
    return refuse_changed(table, error);
}

static size_t chosen_column(const evi_table *table, size_t index)
{
    return table->chosen ? table->chosen[index] : index;
}

static bool read_number(evi_table *table, size_t column, evi_decimal *number, evi_error *error)
{
    unsigned trait = evi_table_read_cell(table, &table->records.cells.items[column], number);
    return !(trait & evi_table_refused_traits(table, column)) ||
           evi_table_refuse_cell(table, column, trait, error);
}

/* For chosen columns of which one has a refused trait. */
static bool refuse_first_cell(evi_table *table, evi_error *error)
{
    evi_decimal number;
    while (next_row(table, error))
        for (size_t i = 0; i < table->chosen_count; i++)
            if (!read_number(table, chosen_column(table, i), &number, error))
                return false;
    return false;
}

bool evi_table_begin(evi_table *table, const size_t *columns, size_t count, evcl_dtype dtype,
                     evi_error *error)
{
    table->chosen = columns;
    table->chosen_count = table->next_chosen = count;
    table->dtype = dtype;
    evi_records_start(&table->records, table->first_row, table->separator);
    if (!evi_vector_reserve(&table->is_wanted, table->columns) ||
        !evi_vector_reserve(&table->plain_row, table->columns))
        return evi_fail_host_memory(error);
    for (size_t column = 0; column < table->columns; column++)
        table->is_wanted.items[column] = false;
    for (size_t i = 0; i < count; i++) {
        size_t column = chosen_column(table, i);
        table->is_wanted.items[column] = true;
        if (table->traits.items[column] & evi_table_refused_traits(table, column))
            return refuse_first_cell(table, error);
    }
    return true;
}

static inline void store_float(double value, evcl_dtype dtype, void *element)
{
    if (dtype == EVCL_FLOAT64)
        memcpy(element, &value, sizeof value);
    else if (dtype == EVCL_FLOAT32)
        memcpy(element, &(float){(float)value}, sizeof(float));
    else
        memcpy(element, &(uint16_t){evi_short_float_from_double(dtype, value)}, sizeof(uint16_t));
}

static bool store_cell(evi_table *table, size_t column, void *element, evi_error *error)
{
    evi_decimal number;
    evi_wide_integer integer;
    if (!read_number(table, column, &number, error))
        return false;
    if (!evi_dtype_is_integer(table->dtype))
        store_float(evi_decimal_value(&number), table->dtype, element);
    else if (evi_decimal_integer(&number, table->dtype, &integer))
        memcpy(element, &integer, evi_dtype_size(table->dtype)); /* the host is little-endian */
    else
        return evi_table_refuse_cell(table, column, 0, error);
    return true;
}

bool evi_table_read(evi_table *table, void *data, size_t bytes, evi_error *error)
{
    const evcl_dtype dtype = table->dtype;
    const size_t size = evi_dtype_size(dtype);
    const bool takes_floats = !evi_dtype_is_integer(dtype);
    for (size_t at = 0; at < bytes; at += size) {
        if (table->next_chosen == table->chosen_count) {
            table->next_chosen = 0;
            table->row_is_plain = takes_floats && evi_table_read_plain_row(table);
            if (!table->row_is_plain && !next_row(table, error))
                return false;
        }
        size_t column = chosen_column(table, table->next_chosen++);
        if (table->row_is_plain)
            store_float(table->plain_row.items[column], dtype, (char *)data + at);
        else if (!store_cell(table, column, (char *)data + at, error))
            return false;
    }
    return true;
}
