/* Reading Matrix Market files, of a sparse matrix or a dense one. */
#include "files/sparse.h"

#include "io/matrix_market.h"

#include <stdlib.h>

typedef struct mtx {
    evi_matrix_market text;

    /* Of the stream of a dense matrix, which goes column by column. */
    evcl_dtype dtype;
    int64_t row, column;
    EVI_VECTOR(evi_mtx_value) triangle; /* what is read so far, if the rest mirrors it */
} mtx;

static bool check_dtype(const evi_file *file, evcl_dtype own, evi_error *error)
{
    const evcl_dtype wanted = file->options.dtype;
    if (wanted && (!evi_dtype_is_inexact(wanted) || evi_dtype_is_short_float(wanted) ||
                   !evi_casts_same_kind(own, wanted)))
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "the option dtype must be %s for '%.800s'",
                        evi_dtype_is_complex(own) ? "complex" : "float32, float64 or complex", file->in.path);
    return true;
}

static bool open_mtx(evi_file *file, evi_error *error)
{
    mtx *state = file->state = calloc(1, sizeof *state);
    if (!state)
        return evi_fail_host_memory(error);
    evi_matrix_market *text = &state->text;
    if (!evi_infile_check_is_text(&file->in, error) || !evi_infile_allow_seeking(&file->in, error) ||
        !evi_matrix_market_open(text, &file->in, error) || !check_dtype(file, text->dtype, error))
        return false;
    evi_member *whole = evi_file_add_member(file, NULL, 0, error);
    if (!whole)
        return false;
    whole->is_sparse = text->is_sparse;
    whole->entries = text->listed;
    return evi_member_set_layout(file, whole, file->options.dtype ? file->options.dtype : text->dtype,
                                 &EVCL_SHAPE(text->rows, text->columns), error);
}

static evcl_dtype loaded_dtype(const evi_file *file)
{
    const evcl_dtype dtype = file->members.items[0].dtype;
    return !file->lacks_doubles || file->options.dtype || !evi_dtype_needs_doubles(dtype) ? dtype
           : evi_dtype_is_complex(dtype)                                                  ? EVCL_COMPLEX64
                                                                                          : EVCL_FLOAT32;
}

static void store(const evi_matrix_market *text, evi_mtx_value value, evcl_dtype dtype, void *element)
{
    if (evi_dtype_is_integer(text->dtype) && dtype != text->dtype)
        value = (evi_mtx_value){
            .parts = {text->dtype == EVCL_INT64 ? (double)(int64_t)value.integer : (double)value.integer}};
    if (dtype == EVCL_FLOAT32 || dtype == EVCL_COMPLEX64)
        memcpy(element, (float[]){(float)value.parts[0], (float)value.parts[1]}, evi_dtype_size(dtype));
    else
        memcpy(element, &value, evi_dtype_size(dtype));
}

static bool add_entry(const evi_matrix_market *text, evi_sparse_entries *entries, int64_t row, int64_t column,
                      evi_mtx_value value, evi_error *error)
{
    uint64_t element[2];
    store(text, value, entries->dtype, element);
    return evi_sparse_entries_add(entries, row, column, element, error);
}

bool evi_mtx_gather(evi_file *file, evi_sparse_entries *entries, evi_error *error)
{
    evi_matrix_market *text = &((mtx *)file->state)->text;
    int64_t at[2];
    evi_mtx_value value;
    *entries = evi_sparse_entries_begin(text->rows, text->columns, loaded_dtype(file));
    bool read = evi_matrix_market_rewind(text, error);
    while (read && text->left)
        read = evi_matrix_market_next(text, at, &value, error) &&
               add_entry(text, entries, at[0], at[1], value, error) &&
               (!text->symmetry || at[0] == at[1] ||
                add_entry(text, entries, at[1], at[0], evi_matrix_market_mirror(text, value), error));
    return read;
}

static bool next_element(mtx *state, evi_mtx_value *value, evi_error *error)
{
    evi_matrix_market *text = &state->text;
    const int64_t row = state->row, column = state->column;
    if (!text->symmetry)
        return evi_matrix_market_next(text, NULL, value, error);
    if (row < column) {
        const int64_t mirrored = row * text->rows - row * (row + 1) / 2 + column;
        *value = evi_matrix_market_mirror(text, state->triangle.items[mirrored]);
        return true;
    }
    *value = (evi_mtx_value){.parts = {0}};
    const bool is_listed = row > column || text->symmetry != EVI_SKEW_SYMMETRIC;
    return (!is_listed || evi_matrix_market_next(text, NULL, value, error)) &&
           (evi_vector_push(&state->triangle, *value) || evi_fail_host_memory(error));
}

static bool read_elements(void *source, void *data, size_t bytes, evi_error *error)
{
    mtx *state = source;
    for (size_t at = 0; at < bytes; at += evi_dtype_size(state->dtype)) {
        evi_mtx_value value;
        if (!next_element(state, &value, error))
            return false;
        store(&state->text, value, state->dtype, (char *)data + at);
        if (++state->row == state->text.rows)
            state->row = 0, state->column++;
    }
    return true;
}

static bool begin_dense(evi_file *file, const evi_member *member, evi_element_stream *stream,
                        evi_error *error)
{
    mtx *state = file->state;
    (void)member;
    state->dtype = loaded_dtype(file);
    state->row = state->column = 0;
    state->triangle.count = 0;
    *stream = (evi_element_stream){state->dtype, stream->shape, .fortran_order = true, .read = read_elements,
                                   .source = state};
    return evi_matrix_market_rewind(&state->text, error);
}

static void close_mtx(evi_file *file)
{
    mtx *state = file->state;
    evi_matrix_market_release(&state->text);
    evi_vector_free(&state->triangle);
    free(state);
}

const evi_file_reader evi_mtx_reader = {open_mtx, begin_dense, close_mtx};
