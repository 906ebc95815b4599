/* Tables of numbers, as people save them. The first lines tell where the rows start and what separates their
 * cells. A scan then finds the size, and which columns are numbers. Each load is another pass. */
#ifndef EVI_TABLE_H
#define EVI_TABLE_H

#include "io/decimal.h"
#include "io/records.h"

#include <evcl/files.h>

/* What may keep a cell from being a number. A column has those of all its cells. */
typedef enum evi_cell_trait {
    EVI_CELL_TEXT = 1 << 0,
    EVI_CELL_POINT = 1 << 1,          /* 1.5 */
    EVI_CELL_POINT_OR_GROUP = 1 << 2, /* 1.500 */
    EVI_CELL_COMMA = 1 << 3,
    EVI_CELL_COMMA_OR_GROUP = 1 << 4
} evi_cell_trait;

typedef struct evi_table {
    evi_records records;
    evcl_file_params options;
    char ungrouped[128]; /* the last number, without its thousands separators */

    char separator;
    evi_text_place header, first_row; /* line 0 if there is no header */
    bool header_is_comment;           /* so it only counts if it has a name for each column */

    int64_t rows;
    evi_text_place last_row;
    size_t columns;
    EVI_VECTOR(unsigned char) traits; /* of each column */
    unsigned all_traits;
    int64_t line_with_point;

    /* Of the load in progress. */
    const size_t *chosen; /* NULL for all columns */
    size_t chosen_count, next_chosen;
    evcl_dtype dtype;
    EVI_VECTOR(bool) is_wanted; /* of each column */
    EVI_VECTOR(double) plain_row;
    bool row_is_plain;
} evi_table;

static inline unsigned evi_trait_of_mark(const evi_decimal *number)
{
    if (number->mark == '.')
        return number->may_be_group ? EVI_CELL_POINT_OR_GROUP : EVI_CELL_POINT;
    return !number->mark ? 0 : number->may_be_group ? EVI_CELL_COMMA_OR_GROUP : EVI_CELL_COMMA;
}

/* table_cells.c */

void evi_table_add_trait(evi_table *table, size_t column, unsigned trait, int64_t line);

/* The cell's trait, or 0. Unless it is text, *number is its value, which is NaN for an empty one. */
unsigned evi_table_read_cell(evi_table *table, const evi_cell *cell, evi_decimal *number);

/* The traits that keep a cell of that column from being loaded. */
unsigned evi_table_refused_traits(const evi_table *table, size_t column);

/* Fails with what is wrong with that cell of the present row. A trait of 0 is a value that the dtype lacks.
 */
bool evi_table_refuse_cell(evi_table *table, size_t column, unsigned trait, evi_error *error);

/* table_layout.c */

/* Sets the separator, the header and the first row. */
bool evi_table_find_layout(evi_table *table, evi_error *error);

/* table_plain.c */

/* Takes the traits of the plain rows that come next, up to `most`, and gives their count. */
int64_t evi_table_scan_plain_rows(evi_table *table, int64_t most);

/* If the next row is plain, takes it, with the values of its wanted columns in `plain_row`. */
bool evi_table_read_plain_row(evi_table *table);

/* table.c */

/* `options` are checked already, and their texts last as long. Release the table whatever this returns. */
bool evi_table_scan(evi_table *table, evi_infile *in, const evcl_file_params *options, evi_error *error);
void evi_table_release(evi_table *table);

/* Makes the header, which the table must have, the present record. */
bool evi_table_read_header(evi_table *table, evi_error *error);

/* Starts a load of `count` columns, row by row, or names the first cell that stands in its way. */
bool evi_table_begin(evi_table *table, const size_t *columns, size_t count, evcl_dtype dtype,
                     evi_error *error);

/* The next elements of that load. */
bool evi_table_read(evi_table *table, void *data, size_t bytes, evi_error *error);

#endif
