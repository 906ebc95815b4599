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
                            table->separator == ',' && fewest == 1 && table->columns == 2
                                ? "; if the commas are decimal marks, give the option decimal"
                                : "");
}

static void take_traits(evi_table *table)
{
    const evi_records *records = &table->records;
    for (size_t column = 0; column < records->extent; column++) {
        evi_decimal number;
        unsigned trait = evi_table_read_cell(table, &records->cells.items[column], &number);
        table->traits.items[column] |= (unsigned char)trait;
        table->all_traits |= trait;
        if (trait == EVI_CELL_POINT && !table->line_with_point)
            table->line_with_point = records->place.line;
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

static bool scan_rows(evi_table *table, widths *seen, evi_error *error)
{
    evi_records *records = &table->records;
    evi_records_start(records, table->first_row, table->separator);
    while (evi_records_next(records, error)) {
        if (!records->cells.count && !seen->doubtful_line && looks_like_row(table, &records->comment))
            seen->doubtful_line = records->place.line;
        if (!is_row(records))
            continue;
        if (!take_width(table, seen, error))
            return false;
        take_traits(table);
        table->rows++;
    }
    if (error->status == EVCL_OK && seen->doubtful_line && table->columns &&
        (table->traits.items[0] & EVI_CELL_TEXT))
        return evi_fail_in_file(error, records->in->path,
                                "line %" PRId64 ", column 1 is ambiguous: '#' may start a comment or a "
                                "label; put the label in quotes, or a space after the '#'",
                                seen->doubtful_line);
    return error->status == EVCL_OK;
}

static bool refuse_changed(const evi_table *table, evi_error *error)
{
    return evi_fail_in_file(error, table->records.in->path, "%s", "the file has changed since it was opened");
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

static bool next_number(evi_table *table, size_t *column, evi_decimal *number, evi_error *error)
{
    if (table->next_chosen == table->chosen_count) {
        table->next_chosen = 0;
        if (!next_row(table, error))
            return false;
    }
    *column = chosen_column(table, table->next_chosen++);
    unsigned trait = evi_table_read_cell(table, &table->records.cells.items[*column], number);
    return !(trait & evi_table_refused_traits(table, *column)) ||
           evi_table_refuse_cell(table, *column, trait, error);
}

bool evi_table_begin(evi_table *table, const size_t *columns, size_t count, evcl_dtype dtype,
                     evi_error *error)
{
    table->chosen = columns;
    table->chosen_count = table->next_chosen = count;
    table->dtype = dtype;
    evi_records_start(&table->records, table->first_row, table->separator);
    for (size_t i = 0; i < count; i++) {
        size_t column = chosen_column(table, i);
        evi_decimal number;
        if (!(table->traits.items[column] & evi_table_refused_traits(table, column)))
            continue;
        while (next_number(table, &column, &number, error))
            continue;
        return false;
    }
    return true;
}

static bool store(const evi_decimal *number, evcl_dtype dtype, void *element)
{
    evi_wide_integer integer;
    if (dtype == EVCL_FLOAT64)
        memcpy(element, &(double){evi_decimal_value(number)}, sizeof(double));
    else if (dtype == EVCL_FLOAT32)
        memcpy(element, &(float){(float)evi_decimal_value(number)}, sizeof(float));
    else if (evi_dtype_is_short_float(dtype))
        memcpy(element, &(uint16_t){evi_short_float_from_double(dtype, evi_decimal_value(number))},
               sizeof(uint16_t));
    else if (evi_decimal_integer(number, dtype, &integer))
        memcpy(element, &integer, evi_dtype_size(dtype)); /* the host is little-endian */
    else
        return false;
    return true;
}

bool evi_table_read(evi_table *table, void *data, size_t bytes, evi_error *error)
{
    for (size_t at = 0; at < bytes; at += evi_dtype_size(table->dtype)) {
        size_t column;
        evi_decimal number;
        if (!next_number(table, &column, &number, error))
            return false;
        if (!store(&number, table->dtype, (char *)data + at))
            return evi_table_refuse_cell(table, column, 0, error);
    }
    return true;
}
