/* Names in the header of a table. One that a spreadsheet would take for a formula, a number, a truth value or
 * a date is written after an apostrophe, which reading takes off again. */
#ifndef EVI_COLUMN_NAMES_H
#define EVI_COLUMN_NAMES_H

#include "base/text.h"
#include "io/records.h"

/* Appends the name as a cell, under any separator. */
void evi_column_name_write(evi_text *text, const char *name);

/* `name` has room for the cell and a NUL. */
void evi_column_name_read(const evi_cell *cell, char *name);

#endif
