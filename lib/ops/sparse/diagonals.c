/* Matrices from diagonals. In the order of their offsets, those that cross a row are neighbours, so each
 * entry can find its own without a sort. */
#include "ops/sparse/sparse.h"

#include "ir/promote.h"
#include "operations.h"
#include "ops/transfer/transfer.h"

#include <evcl/scan.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct diagonal {
    int64_t offset;
    evcl_array values;
} diagonal;

/* The rows of a table that has a column for each diagonal. */
enum {
    OFFSETS,
    STARTS, /* among the values of all */
    LASTS,  /* 0 for one that repeats a value */
    TABLE_ROWS
};

typedef struct table_params {
    size_t size;
    const int64_t *numbers;
} table_params;

static bool plan_table(evi_call *call, const evi_request *request)
{
    const table_params *params = request->params;
    const size_t bytes = (size_t)evi_shape_count(request->shapes[0]) * sizeof(int64_t);
    return evi_plan_upload(call, EVCL_INT64, request->shapes[0], params->numbers, bytes, true);
}

static const evi_operation upload_table = {"offsets", plan_table, .parameters = evi_any_operands};

static int by_offset(const void *a, const void *b)
{
    const int64_t first = ((const diagonal *)a)->offset, second = ((const diagonal *)b)->offset;
    return (first > second) - (first < second);
}

/* Cuts its values to what is used, and gives its length. */
static int64_t trim(evi_call *call, diagonal *own, const evcl_shape *shape)
{
    const int64_t offset = own->offset, given = evi_array_size(&own->values);
    if (offset < -shape->dims[0] || offset > shape->dims[1]) {
        evi_error_set(&call->error, EVCL_ERROR_ARGUMENT, "offset %" PRId64 " is outside shape %s", offset,
                      EVI_SHAPE_TEXT(shape));
        return 0;
    }
    const int64_t length = EVI_MIN(shape->dims[0] + EVI_MIN(offset, 0), shape->dims[1] - EVI_MAX(offset, 0));
    if (own->values.ndim > 1 || (given < length && given != 1))
        evi_error_set(&call->error, EVCL_ERROR_SHAPE,
                      "the diagonal at offset %" PRId64 " has shape %s, but needs %" PRId64 " values or one",
                      offset, EVI_ARRAY_SHAPE_TEXT(&own->values), length);
    own->values = evi_range_of(own->values.ndim ? own->values : evcl_expand_dims(own->values, 0), 0, length);
    return length;
}

/* `values` gets those of each diagonal. Returns the number of entries. */
static int64_t fill_table(evi_call *call, diagonal *sorted, size_t count, const evcl_shape *shape,
                          int64_t *table, evcl_array *values)
{
    int64_t entries = 0, start = 0;
    for (size_t d = 0; d < count && evi_call_ok(call); d++) {
        if (d && sorted[d].offset == sorted[d - 1].offset)
            evi_error_set(&call->error, EVCL_ERROR_ARGUMENT, "offset %" PRId64 " is given twice",
                          sorted[d].offset);
        entries += trim(call, &sorted[d], shape);
        values[d] = sorted[d].values;
        table[OFFSETS * count + d] = sorted[d].offset;
        table[STARTS * count + d] = start;
        table[LASTS * count + d] = values[d].shape[0] - 1;
        start += values[d].shape[0];
    }
    return entries;
}

static evcl_csr place_entries(evi_call *call, evcl_array table, evcl_array values, const evcl_shape *shape,
                              int64_t entries, evcl_dtype index_dtype)
{
    const evcl_array offsets = evcl_index(table, 0, OFFSETS);
    const evcl_array lowest = evi_map1(call, NEGATIVE, evi_counting(call, shape->dims[0] + 1));
    const evcl_array firsts = evi_places_in(call, offsets, lowest, false);
    const evcl_array ends =
        evi_places_in(call, offsets, evi_map2(call, ADD, lowest, evcl_int(shape->dims[1])), false);
    const evcl_cumulative_params exclusive = {sizeof exclusive, .exclusive = true};
    const evcl_array lengths = evi_map2(call, SUBTRACT, ends, firsts);
    const evcl_array indptr = evi_do(call, cumulative_sum, .in = {&lengths}, .params = &exclusive);

    const evcl_array places = evi_counting(call, entries);
    const evcl_array rows = evi_places_in(call, evi_range_of(indptr, 1, shape->dims[0]), places, true);
    const evcl_array own =
        evi_map2(call, ADD, places, evi_picked(call, evi_map2(call, SUBTRACT, firsts, indptr), rows));
    const evcl_array columns = evi_map2(call, ADD, rows, evi_picked(call, offsets, own));
    const evcl_array last = evi_picked(call, evcl_index(table, 0, LASTS), own);
    const evcl_array along = evi_map2(call, MINIMUM, evi_map2(call, MINIMUM, rows, columns), last);
    evcl_csr made = {.shape = {shape->dims[0], shape->dims[1]}};
    made.data = evi_picked(call, values,
                           evi_map2(call, ADD, evi_picked(call, evcl_index(table, 0, STARTS), own), along));
    made.indices = evi_in_dtype(call, columns, index_dtype);
    made.indptr = evi_in_dtype(call, indptr, index_dtype);
    return made;
}

static evcl_dtype common_dtype(evi_call *call, const evcl_arguments *diagonals)
{
    const evcl_array **all = evi_graph_allocate(call->graph, diagonals->count * sizeof(evcl_array *));
    for (size_t d = 0; all && d < diagonals->count; d++)
        all[d] = &diagonals->values[d];
    return all ? evi_promote(EVI_PROMOTE_COMMON, all, (int)diagonals->count, call->context->default_float)
               : EVCL_BOOL;
}

evcl_csr evi_csr_from_diagonals(evi_call *call, const evcl_arguments *diagonals, const int64_t *offsets,
                                const evcl_shape *shape, evcl_dtype index_dtype)
{
    const size_t count = diagonals->count;
    if (!count)
        evi_error_set(&call->error, EVCL_ERROR_ARGUMENT, "it needs at least one diagonal");
    diagonal *sorted = evi_graph_allocate(call->graph, count * sizeof *sorted);
    evcl_array *values = evi_graph_allocate(call->graph, count * sizeof *values);
    int64_t *numbers = evi_graph_allocate(call->graph, TABLE_ROWS * count * sizeof *numbers);
    if (!numbers || !evi_csr_check_shape(call, shape))
        return (evcl_csr){0};
    const evcl_dtype dtype = common_dtype(call, diagonals);
    for (size_t d = 0; d < count && evi_check_scalar_fits(&diagonals->values[d], dtype, &call->error); d++)
        sorted[d] = (diagonal){offsets[d], evi_packed(call, diagonals->values[d], dtype)};
    qsort(sorted, count, sizeof *sorted, by_offset);
    const int64_t entries = fill_table(call, sorted, count, shape, numbers, values);
    if (!(index_dtype = evi_csr_index_dtype(call, shape, entries, index_dtype)))
        return (evcl_csr){0};
    const table_params params = {sizeof params, numbers};
    const evcl_array table =
        evi_result_of(call, &upload_table,
                      (evi_request){.shapes = {&EVCL_SHAPE(TABLE_ROWS, (int64_t)count)}, .params = &params});
    return place_entries(call, table, evi_concatenated(call, values, count), shape, entries, index_dtype);
}
