/* Writing tables. The arrays stand side by side: a vector is one column, and a matrix several. */
#include "files/save.h"

#include "io/column_names.h"
#include "io/element_text.h"
#include "layout/shape.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    WRITTEN_BYTES = 256 << 10
};

static int64_t rows_of(const evcl_array *array)
{
    return array->ndim ? array->shape[0] : 1;
}

static int64_t columns_of(const evcl_array *array)
{
    return array->ndim == 2 ? array->shape[1] : 1;
}

static bool check_table(evi_outfile *out)
{
    evi_error *error = &out->saving->error;
    const evi_saved *first = out->arrays[0];
    for (size_t i = 0; i < out->count; i++) {
        const evcl_array *array = out->arrays[i]->array;
        if (evi_dtype_is_complex(array->dtype))
            return evi_fail(error, EVCL_ERROR_DTYPE,
                            "cannot write '%.800s': a table has no complex numbers; save their parts",
                            out->path);
        if (array->ndim > 2 || !columns_of(array))
            return evi_fail(error, EVCL_ERROR_SHAPE,
                            "cannot write '%.500s': a table has rows and columns, not shape %s", out->path,
                            EVI_ARRAY_SHAPE_TEXT(array));
        if (rows_of(array) != rows_of(first->array))
            return evi_fail(error, EVCL_ERROR_SHAPE,
                            "cannot write '%.500s': '%.100s' has %" PRId64 " rows, but '%.100s' has %" PRId64,
                            out->path, first->name, rows_of(first->array), out->arrays[i]->name,
                            rows_of(array));
    }
    return true;
}

/* Ends a cell, and passes the text on when there is enough of it. */
static bool end_cell(evi_outfile *out, evi_text *text, size_t array, int64_t column)
{
    bool is_last = array + 1 == out->count && column + 1 == columns_of(out->arrays[array]->array);
    evi_text_add(text, is_last                        ? "\n"
                       : out->format == EVCL_FILE_CSV ? ","
                       : out->format == EVCL_FILE_TSV ? "\t"
                                                      : " ");
    return (text->length < WRITTEN_BYTES && !text->failed) || evi_outfile_append_text(out, text);
}

/* In a .txt file it is a comment, as numpy.savetxt writes it. */
static bool write_header(evi_outfile *out, evi_text *text)
{
    evi_text name = {0};
    bool written = true;
    evi_text_add(text, out->format == EVCL_FILE_TEXT ? "# " : "");
    for (size_t i = 0; i < out->count; i++)
        for (int64_t column = 0; written && column < columns_of(out->arrays[i]->array); column++) {
            name.length = 0;
            evi_text_add(&name, out->arrays[i]->name);
            if (out->arrays[i]->array->ndim == 2)
                evi_text_printf(&name, "[%" PRId64 "]", column);
            text->failed |= name.failed;
            evi_column_name_write(text, name.failed ? "" : name.data);
            written = end_cell(out, text, i, column);
        }
    evi_text_free(&name);
    return written;
}

static bool write_row(evi_outfile *out, evi_text *text, evi_fetcher *fetchers)
{
    for (size_t i = 0; i < out->count; i++) {
        const evcl_array *array = out->arrays[i]->array;
        for (int64_t column = 0; column < columns_of(array); column++) {
            if (!evi_fetcher_fill(&fetchers[i]))
                return false;
            evi_exact_number_text(text, array->dtype, fetchers[i].data);
            fetchers[i].data += evi_dtype_size(array->dtype);
            fetchers[i].bytes -= evi_dtype_size(array->dtype);
            if (!end_cell(out, text, i, column))
                return false;
        }
    }
    return true;
}

static bool write_table(evi_outfile *out)
{
    evi_text text = {0};
    evi_fetcher *fetchers = calloc(out->count, sizeof *fetchers);
    if (!fetchers)
        return evi_fail_host_memory(&out->saving->error);
    for (size_t i = 0; i < out->count; i++)
        fetchers[i] = evi_fetcher_begin(out->saving, out->arrays[i], EVI_FETCHED_BYTES / out->count);
    bool written = (out->count == 1 && !out->saving->params.header) || write_header(out, &text);
    for (int64_t row = 0; written && row < rows_of(out->arrays[0]->array); row++)
        written = write_row(out, &text, fetchers);
    written = written && evi_outfile_append_text(out, &text);
    for (size_t i = 0; i < out->count; i++)
        evi_fetcher_end(&fetchers[i]);
    free(fetchers);
    evi_text_free(&text);
    return written;
}

const evi_file_writer evi_table_writer = {.holds_several = true, .check = check_table, .write = write_table};
