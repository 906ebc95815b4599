/* Writing Matrix Market files: a sparse matrix by coordinates, and a dense one column by column. */
#include "files/save.h"

#include "io/element_text.h"
#include "layout/shape.h"

#include <evcl/view.h>
#include <inttypes.h>

enum {
    WRITTEN_BYTES = 256 << 10
};

static bool check_mtx(evi_outfile *out)
{
    const evi_saved *saved = out->arrays[0];
    return saved->matrix || saved->array->ndim <= 2 ||
           evi_fail(&out->saving->error, EVCL_ERROR_SHAPE,
                    "cannot write '%.500s': a matrix has rows and columns, not shape %s", out->path,
                    EVI_ARRAY_SHAPE_TEXT(saved->array));
}

static void add_banner(evi_text *text, const char *format, evcl_dtype dtype, int64_t rows, int64_t columns)
{
    evi_text_printf(text, "%%%%MatrixMarket matrix %s %s general\n%" PRId64 " %" PRId64, format,
                    evi_dtype_is_complex(dtype)   ? "complex"
                    : evi_dtype_is_inexact(dtype) ? "real"
                    : dtype == EVCL_UINT64        ? "unsigned-integer"
                                                  : "integer",
                    rows, columns);
}

/* The next element, or NULL. */
static const char *take(evi_fetcher *fetcher)
{
    const size_t size = evi_dtype_size(fetcher->saved->array->dtype);
    if (!evi_fetcher_fill(fetcher))
        return NULL;
    fetcher->bytes -= size;
    return (fetcher->data += size) - size;
}

static bool take_index(evi_fetcher *fetcher, int64_t *index)
{
    const void *element = take(fetcher);
    if (element)
        *index = fetcher->saved->array->dtype == EVCL_INT32 ? *(const int32_t *)element
                                                            : *(const int64_t *)element;
    return element;
}

/* Ends a line with the next value, and passes the text on when there is enough of it. */
static bool write_value(evi_outfile *out, evi_text *text, evi_fetcher *values)
{
    const evcl_dtype dtype = values->saved->array->dtype;
    const char *element = take(values);
    if (!element)
        return false;
    if (evi_dtype_is_complex(dtype)) {
        evi_exact_number_text(text, evi_dtype_real(dtype), element);
        evi_text_add(text, " ");
        evi_exact_number_text(text, evi_dtype_real(dtype), element + evi_dtype_size(dtype) / 2);
    } else {
        evi_exact_number_text(text, dtype, element);
    }
    evi_text_add(text, "\n");
    return (text->length < WRITTEN_BYTES && !text->failed) || evi_outfile_append_text(out, text);
}

static void write_dense(evi_outfile *out, evi_text *text)
{
    const evcl_array *array = out->arrays[0]->array;
    const evcl_array by_columns = evcl_permute_dims(*array, EVCL_DEFAULT_AXES);
    const evi_saved saved = {.array = &by_columns};
    add_banner(text, "array", array->dtype, array->ndim ? array->shape[0] : 1,
               array->ndim == 2 ? array->shape[1] : 1);
    evi_text_add(text, "\n");
    evi_fetcher values = evi_fetcher_begin(out->saving, &saved, EVI_FETCHED_BYTES);
    while (write_value(out, text, &values))
        continue;
    evi_fetcher_end(&values);
}

static void write_sparse(evi_outfile *out, evi_text *text)
{
    evcl_csr a;
    if (!evi_saved_entries(out->saving, out->arrays[0]->matrix, &a))
        return;
    const evi_saved parts[] = {{.array = &a.data}, {.array = &a.indices}, {.array = &a.indptr}};
    evi_fetcher values = evi_fetcher_begin(out->saving, &parts[0], EVI_FETCHED_BYTES),
                columns = evi_fetcher_begin(out->saving, &parts[1], EVI_FETCHED_BYTES),
                starts = evi_fetcher_begin(out->saving, &parts[2], EVI_FETCHED_BYTES);
    add_banner(text, "coordinate", a.data.dtype, a.shape[0], a.shape[1]);
    evi_text_printf(text, " %" PRId64 "\n", a.data.shape[0]);
    bool written = true;
    /* Start i ends row i, as the file counts them. */
    for (int64_t row = 0, k = 0, end, column; written && take_index(&starts, &end); row++)
        for (; written && k < end && (written = take_index(&columns, &column)); k++) {
            evi_text_printf(text, "%" PRId64 " %" PRIu64 " ", row, (uint64_t)column + 1);
            written = write_value(out, text, &values);
        }
    evi_fetcher_end(&values);
    evi_fetcher_end(&columns);
    evi_fetcher_end(&starts);
}

static bool write_mtx(evi_outfile *out)
{
    evi_text text = {0};
    (out->arrays[0]->matrix ? write_sparse : write_dense)(out, &text);
    const bool written = out->saving->error.status == EVCL_OK && evi_outfile_append_text(out, &text);
    evi_text_free(&text);
    return written;
}

const evi_file_writer evi_mtx_writer = {.check = check_mtx, .write = write_mtx};
