/* Reading the archives of scipy.sparse.save_npz, in each of its formats. */
#include "files/sparse.h"

#include "base/text.h"
#include "layout/shape.h"

#include <inttypes.h>
#include <stdlib.h>

/* As the position of the matrix's member. */
#define FORMATS "csr|csc|bsr|coo|dia"
enum {
    CSR,
    CSC,
    BSR,
    COO,
    DIA
};

#define refuse(file, error, format, ...) \
    evi_fail_in_file(error, (file)->in.path, "a damaged sparse matrix: " format, __VA_ARGS__)

static const evi_member *named(const evi_file *file, const char *name)
{
    const evi_member *member;
    return evi_file_match(file, name, &member) == 1 ? member : NULL;
}

static int64_t index_at(const void *indices, evcl_dtype dtype, int64_t k)
{
    return dtype == EVCL_INT32 ? ((const int32_t *)indices)[k] : ((const int64_t *)indices)[k];
}

static bool read_checked(void *source, void *data, size_t bytes, evi_error *error)
{
    evi_checked_indices *c = source;
    if (!c->stream.read(c->stream.source, data, bytes, error))
        return false;
    const int64_t count = (int64_t)(bytes / evi_dtype_size(c->stream.dtype));
    for (int64_t k = 0; k < count && c->position < c->counting; k++, c->position++) {
        const int64_t index = index_at(data, c->stream.dtype, k), least = c->ascends ? c->last : 0,
                      most = c->ascends && !c->position ? 0 : c->limit - 1;
        if (index < least || index > most)
            return refuse(c->file, error, "%s[%" PRId64 "] is %" PRId64 ", not from %" PRId64 " to %" PRId64,
                          c->name, c->position, index, least, most);
        c->last = index;
    }
    return true;
}

bool evi_checked_indices_begin(evi_file *file, evi_checked_indices *indices, evi_element_stream *stream,
                               evi_error *error)
{
    if (!evi_file_begin(file, named(file, indices->name), &indices->stream, error))
        return false;
    *stream = indices->stream;
    stream->read = read_checked;
    stream->source = indices;
    return true;
}

/* A member in host memory. */
typedef struct host_array {
    evi_element_stream layout;
    char *elements;
} host_array;

static bool read_whole(host_array *array, evi_error *error)
{
    const evi_element_stream *stream = &array->layout;
    const size_t bytes = (size_t)evi_shape_count(&stream->shape) * evi_dtype_size(stream->dtype);
    return ((array->elements = malloc(EVI_MAX(bytes, 1))) || evi_fail_host_memory(error)) &&
           stream->read(stream->source, array->elements, bytes, error);
}

static bool read_member(evi_file *file, const char *name, host_array *array, evi_error *error)
{
    return evi_file_begin(file, named(file, name), &array->layout, error) && read_whole(array, error);
}

static bool read_indices(evi_checked_indices rules, evi_file *file, host_array *array, evi_error *error)
{
    const bool read =
        evi_checked_indices_begin(file, &rules, &array->layout, error) && read_whole(array, error);
    array->layout.source = NULL;
    return read;
}

static int64_t index_in(const host_array *array, int64_t k)
{
    return index_at(array->elements, array->layout.dtype, k);
}

/* Of an array of up to three axes. */
static const char *element_in(const host_array *array, int64_t i, int64_t j, int64_t k)
{
    const evcl_shape *shape = &array->layout.shape;
    const int64_t rows = shape->ndim > 1 ? shape->dims[1] : 1, columns = shape->ndim > 2 ? shape->dims[2] : 1;
    const int64_t position =
        array->layout.fortran_order ? i + shape->dims[0] * (j + rows * k) : (i * rows + j) * columns + k;
    return array->elements + (size_t)position * evi_dtype_size(array->layout.dtype);
}

static bool check_indices(const evi_file *file, const char *name, int64_t length, evi_error *error)
{
    const evi_member *member = named(file, name);
    if (!member)
        return refuse(file, error, "it lacks '%s'", name);
    return ((member->dtype == EVCL_INT32 || member->dtype == EVCL_INT64) && member->ndim == 1 &&
            member->dims[0] == length) ||
           refuse(file, error, "'%s' must be a vector of %" PRId64 " of int32 or int64", name, length);
}

static bool read_shape(evi_file *file, evcl_shape *shape, evi_error *error)
{
    const evi_member *member = named(file, "shape");
    if (member->ndim == 1 && member->dims[0] != 2)
        return evi_fail_in_file(error, file->in.path, "a sparse matrix has 2 axes, not %" PRId64,
                                member->dims[0]);
    host_array lengths = {0};
    const bool read = check_indices(file, "shape", 2, error) && read_member(file, "shape", &lengths, error);
    *shape = read ? EVCL_SHAPE(index_in(&lengths, 0), index_in(&lengths, 1)) : EVCL_SHAPE(0, 0);
    free(lengths.elements);
    if (shape->dims[0] < 0 || shape->dims[1] < 0 ||
        EVI_MAX(shape->dims[0], 1) > INT64_MAX / 2 / EVI_MAX(shape->dims[1], 1))
        return refuse(file, error, "its shape %s is negative, or has 2^62 elements or more",
                      EVI_SHAPE_TEXT(shape));
    return read;
}

static bool check_members(const evi_file *file, int format, const evcl_shape *shape, evi_error *error)
{
    const evi_member *data = named(file, "data");
    const int axes = format == BSR ? 3 : format == DIA ? 2 : 1;
    if (!data->dtype)
        return evi_fail_in_file(error, file->in.path, "'data': %s", data->problem);
    if (data->ndim != axes || (format != CSR && evi_dtype_is_short_float(data->dtype)))
        return refuse(file, error, "'data' has %d axes and is of %s", data->ndim,
                      evcl_dtype_name(data->dtype));
    const int64_t count = data->dims[0], height = format == BSR ? data->dims[1] : 1,
                  width = format == BSR ? data->dims[2] : 1;
    if (format == COO)
        return check_indices(file, "row", count, error) && check_indices(file, "col", count, error);
    if (format == DIA)
        return check_indices(file, "offsets", count, error);
    if (!height || !width || shape->dims[0] % height || shape->dims[1] % width)
        return refuse(file, error, "its blocks do not divide shape %s", EVI_SHAPE_TEXT(shape));
    return check_indices(file, "indices", count, error) &&
           check_indices(file, "indptr", shape->dims[format == CSC] / height + 1, error);
}

/* What is wrong with the matrix does not keep the archive's members from loading. */
bool evi_sparse_npz_describe(evi_file *file, evi_error *error)
{
    char name[sizeof "csr"];
    evi_error failure;
    evi_error_init(&failure, NULL);
    if (!named(file, "format") || !named(file, "shape") || !named(file, "data"))
        return true;
    const int format = evi_npz_read_string(file, "format", name, sizeof name, &failure)
                           ? evi_find_choice(name, FORMATS)
                           : -1;
    evcl_shape shape;
    const bool is_sound =
        format >= 0 && read_shape(file, &shape, &failure) && check_members(file, format, &shape, &failure);
    if (failure.status != EVCL_OK && failure.status != EVCL_ERROR_FORMAT)
        return evi_fail(error, failure.status, "%s", failure.message);
    if (format < 0)
        return true;

    const evi_member *data = named(file, "data");
    const evcl_shape listed = evi_member_shape(data);
    evi_member whole = {.is_sparse = true, .entries = evi_shape_count(&listed), .position = format};
    const char *cause = strstr(failure.message, "': ");
    if (!(is_sound ? evi_member_set_layout(file, &whole, data->dtype, &shape, error)
                   : (whole.problem = evi_file_keep_text(file, cause ? cause + 3 : failure.message, error)) !=
                         NULL))
        return false;
    if (!evi_vector_reserve(&file->members, 1))
        return evi_fail_host_memory(error);
    evi_vector_splice(&file->members, 0, 0, 1);
    file->members.items[0] = whole;
    file->named_count = 0;
    return evi_file_sort_names(file, error);
}

bool evi_sparse_npz_is_csr(const evi_file *file)
{
    const evi_member *whole = file->members.items;
    if (whole->position != CSR)
        return false;
    const evcl_dtype dtype = named(file, "indices")->dtype;
    return named(file, "indptr")->dtype == dtype &&
           (dtype == EVCL_INT64 ||
            EVI_MAX(EVI_MAX(whole->dims[0], whole->dims[1]), whole->entries) <= INT32_MAX);
}

typedef struct gathering {
    evi_file *file;
    const int64_t *shape;
    host_array data, first, second;
    evi_sparse_entries *entries;
    evi_error *error;
} gathering;

static bool gather_coordinates(gathering *g)
{
    const int64_t count = g->data.layout.shape.dims[0];
    bool read = true;
    for (int axis = 0; read && axis < 2; axis++)
        read = read_indices(
            (evi_checked_indices){g->file, axis ? "col" : "row", .limit = g->shape[axis], .counting = count},
            g->file, axis ? &g->second : &g->first, g->error);
    for (int64_t k = 0; read && k < count; k++)
        read = evi_sparse_entries_add(g->entries, index_in(&g->first, k), index_in(&g->second, k),
                                      element_in(&g->data, k, 0, 0), g->error);
    return read;
}

static bool is_zero(const char *element, evcl_dtype dtype)
{
    const size_t size = evi_dtype_size(dtype), part = size / (evi_dtype_is_complex(dtype) ? 2 : 1);
    int bits = 0;
    for (size_t i = 0; i < size; i++) /* but for the sign of a float */
        bits |= element[i] & (evi_dtype_is_inexact(dtype) && i % part == part - 1 ? 0x7F : 0xFF);
    return !bits;
}

/* Zeros pad the diagonals, so SciPy too drops them. */
static bool gather_diagonals(gathering *g)
{
    const int64_t *stored = g->data.layout.shape.dims, rows = g->shape[0];
    const int64_t columns = EVI_MIN(stored[1], g->shape[1]);
    bool read = read_member(g->file, "offsets", &g->first, g->error);
    for (int64_t d = 0; read && d < stored[0]; d++) {
        const int64_t offset = EVI_MIN(EVI_MAX(index_in(&g->first, d), -rows), columns);
        for (int64_t column = EVI_MAX(offset, 0); read && column < EVI_MIN(columns, rows + offset);
             column++) {
            const char *element = element_in(&g->data, d, column, 0);
            read = is_zero(element, g->entries->dtype) ||
                   evi_sparse_entries_add(g->entries, column - offset, column, element, g->error);
        }
    }
    return read;
}

/* CSR and CSC have blocks of one element. */
static bool gather_blocks(gathering *g, bool by_columns)
{
    const evcl_shape *stored = &g->data.layout.shape;
    const int64_t height = stored->ndim > 1 ? stored->dims[1] : 1,
                  width = stored->ndim > 1 ? stored->dims[2] : 1;
    const int64_t lines = g->shape[by_columns] / height;
    bool read = read_indices((evi_checked_indices){g->file, "indptr", .ascends = true,
                                                   .limit = stored->dims[0] + 1, .counting = lines + 1},
                             g->file, &g->first, g->error) &&
                read_indices((evi_checked_indices){g->file, "indices", .limit = g->shape[!by_columns] / width,
                                                   .counting = index_in(&g->first, lines)},
                             g->file, &g->second, g->error);
    for (int64_t line = 0; read && line < lines; line++)
        for (int64_t k = index_in(&g->first, line); read && k < index_in(&g->first, line + 1); k++)
            for (int64_t i = 0; read && i < height * width; i++) {
                const int64_t at[] = {line * height + i / width, index_in(&g->second, k) * width + i % width};
                read = evi_sparse_entries_add(g->entries, at[by_columns], at[!by_columns],
                                              element_in(&g->data, k, i / width, i % width), g->error);
            }
    return read;
}

bool evi_sparse_npz_gather(evi_file *file, evi_sparse_entries *entries, evi_error *error)
{
    const evi_member *whole = file->members.items;
    gathering g = {file, whole->dims, .entries = entries, .error = error};
    if (evi_dtype_is_short_float(whole->dtype))
        return refuse(file, error, "%s", "'indices' and 'indptr' must be of one dtype that holds its shape");
    *entries = evi_sparse_entries_begin(whole->dims[0], whole->dims[1], whole->dtype);
    const bool read = read_member(file, "data", &g.data, error) &&
                      (whole->position == COO   ? gather_coordinates(&g)
                       : whole->position == DIA ? gather_diagonals(&g)
                                                : gather_blocks(&g, whole->position == CSC));
    free(g.data.elements);
    free(g.first.elements);
    free(g.second.elements);
    return read;
}
