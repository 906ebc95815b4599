/* Matrices from entries in any order. An entry's *key* is its position in C order, so sorted keys give the
 * columns as remainders, and indptr by searching for the start of each row. A spare place has the key after
 * the last position. */
#include "ops/sparse/sparse.h"

#include "operations.h"

#include <evcl/scan.h>
#include <evcl/selection.h>
#include <evcl/sorting.h>
#include <inttypes.h>

evcl_dtype evi_csr_index_dtype(evi_call *call, const evcl_shape *shape, int64_t capacity,
                               evcl_dtype requested)
{
    const bool narrow = EVI_MAX(EVI_MAX(shape->dims[0], shape->dims[1]), capacity) <= INT32_MAX;
    if (requested && requested != EVCL_INT32 && requested != EVCL_INT64)
        evi_error_set(&call->error, EVCL_ERROR_DTYPE, "the dtype of the indices must be int32 or int64");
    if (requested == EVCL_INT32 && !narrow)
        evi_error_set(&call->error, EVCL_ERROR_DTYPE,
                      "int32 indices are too narrow for shape %s and %" PRId64 " entries",
                      EVI_SHAPE_TEXT(shape), capacity);
    return !evi_call_ok(call) ? 0 : requested ? requested : narrow ? EVCL_INT32 : EVCL_INT64;
}

static int64_t spare_key(const evcl_shape *shape)
{
    return shape->dims[0] * shape->dims[1];
}

/* Narrow keys sort in half the passes. */
static evcl_dtype key_dtype(const evcl_shape *shape)
{
    return spare_key(shape) <= UINT32_MAX ? EVCL_UINT32 : EVCL_INT64;
}

/* One statement, since a wait that follows keeps the result of each. */
static evcl_array keys_of(evi_call *call, evcl_array rows, evcl_array columns, const evcl_shape *shape)
{
    evi_graph *graph = call->graph;
    const evi_term *starts =
        evi_term_of(graph, EVI_OP_MULTIPLY, evi_term_cast(graph, evi_term_reading(call, rows), EVCL_INT64),
                    evi_term_integer(graph, shape->dims[1], EVCL_INT64));
    const evi_term *keys = evi_term_of(graph, EVI_OP_ADD, starts,
                                       evi_term_cast(graph, evi_term_reading(call, columns), EVCL_INT64));
    keys = evi_term_of(graph, EVI_OP_MINIMUM, keys, evi_term_integer(graph, spare_key(shape), EVCL_INT64));
    return evi_stored(call, evi_term_cast(graph, keys, key_dtype(shape)), evi_array_shape(&rows));
}

/* `count` is NULL, or how many of the keys count. */
static evcl_csr from_sorted(evi_call *call, evcl_array keys, evcl_array values, const evcl_array *count,
                            const evcl_shape *shape, evcl_dtype index_dtype)
{
    const int64_t capacity = keys.shape[0];
    const evcl_array width = evcl_int(EVI_MAX(shape->dims[1], 1));
    evcl_csr made = {{shape->dims[0], shape->dims[1]}, .data = values};
    if (!(index_dtype = evi_csr_index_dtype(call, shape, capacity, index_dtype)))
        return (evcl_csr){0};
    if (count)
        keys = evi_either(call, evi_map2(call, LESS, evi_counting(call, capacity), *count), keys,
                          evcl_int(spare_key(shape)));
    const evcl_array starts =
        evi_map2(call, MULTIPLY, evi_counting(call, shape->dims[0] + 1), evcl_int(shape->dims[1]));
    made.indices = evi_in_dtype(call, evi_map2(call, REMAINDER, evi_in_dtype(call, keys, EVCL_INT64), width),
                                index_dtype);
    made.indptr = evi_in_dtype(call, evi_places_in(call, keys, starts, false), index_dtype);
    return made;
}

static void sort_entries(evi_call *call, evcl_array *keys, evcl_array *values)
{
    evcl_array sorted[2] = {0};
    evi_perform(call, &(evi_request){&evi_operation_sort_by_key, .out = {&sorted[0], &sorted[1]},
                                     .in = {keys, values}});
    *keys = sorted[0];
    *values = sorted[1];
}

static evcl_csr summing_repeats(evi_call *call, evcl_array keys, evcl_array values, const evcl_shape *shape,
                                evi_csr_options *options)
{
    const evcl_dtype dtype = values.dtype;
    const evcl_reduce_by_key_params params = {sizeof params, options->capacity,
                                              dtype == EVCL_BOOL ? EVCL_REDUCE_MAX : EVCL_REDUCE_SUM,
                                              .dtype = dtype};
    evcl_array unique = {0}, sums = {0}, runs = {0};
    sort_entries(call, &keys, &values);
    evi_perform(
        call,
        &(evi_request){options->bounded ? &evi_operation_reduce_by_key_bounded : &evi_operation_reduce_by_key,
                       .out = {&unique, &sums, &runs}, .in = {&keys, &values}, .params = &params});
    options->count = runs;
    if (options->bounded && keys.shape[0]) /* spare places make a run too */
        options->count = evi_map2(call, SUBTRACT, runs,
                                  evi_map2(call, EQUAL, evcl_index(keys, 0, -1), evcl_int(spare_key(shape))));
    return from_sorted(call, unique, sums, options->bounded ? &runs : NULL, shape, options->index_dtype);
}

evcl_csr evi_csr_from_coo(evi_call *call, evcl_array values, evcl_array rows, evcl_array columns,
                          const evcl_shape *shape, evi_csr_options *options)
{
    const evcl_shape length = EVCL_SHAPE(values.shape[0]);
    if (!evi_csr_check_shape(call, shape))
        return (evcl_csr){0};
    if (values.ndim != 1 || !evi_array_has_shape(&rows, &length) || !evi_array_has_shape(&columns, &length))
        evi_error_set(
            &call->error, EVCL_ERROR_SHAPE,
            "the values, rows and columns must be vectors of one length, not of shapes %s, %s and %s",
            EVI_ARRAY_SHAPE_TEXT(&values), EVI_ARRAY_SHAPE_TEXT(&rows), EVI_ARRAY_SHAPE_TEXT(&columns));
    if (length.dims[0] && (!evi_dtype_is_integer(rows.dtype) || !evi_dtype_is_integer(columns.dtype)))
        evi_error_set(&call->error, EVCL_ERROR_DTYPE, "the rows and columns must be integers, not %s and %s",
                      evcl_dtype_name(rows.dtype), evcl_dtype_name(columns.dtype));
    if (!evi_check_below(call, rows, shape->dims[0]) || !evi_check_below(call, columns, shape->dims[1]))
        return (evcl_csr){0};
    return summing_repeats(call, keys_of(call, rows, columns, shape),
                           evi_in_dtype(call, values, values.dtype), shape, options);
}

evcl_csr evi_csr_from_dense(evi_call *call, evcl_array x, evi_csr_options *options)
{
    const evcl_shape shape = evi_array_shape(&x);
    const evcl_selection_params params = {sizeof params, .capacity = options->capacity};
    evcl_array keys = {0};
    if (!evi_csr_check_shape(call, &shape))
        return (evcl_csr){0};
    evcl_array row = evi_as_row(call, &x);
    evi_perform(call, &(evi_request){options->bounded ? &evi_operation_flatnonzero_bounded
                                                      : &evi_operation_flatnonzero,
                                     .out = {&keys, &options->count}, .in = {&row}, .params = &params});
    /* The spare places of the keys are 0, which an empty x does not have. */
    const evcl_array values = row.shape[0] ? evi_picked(call, row, keys)
                                           : evi_filled(call, evi_array_shape(&keys), evcl_int(0), x.dtype);
    return from_sorted(call, keys, values, options->bounded ? &options->count : NULL, &shape,
                       options->index_dtype);
}

/* In spare places they are 0, so that no key of theirs comes before the last row's end. */
static evcl_array columns_of(evi_call *call, const evcl_csr *a, evcl_array rows)
{
    return evi_either(call, evi_map2(call, LESS, rows, evcl_int(a->shape[0])), a->indices, evcl_int(0));
}

evcl_csr evi_csr_add(evi_call *call, const evcl_csr *a, const evcl_csr *b, evi_csr_options *options)
{
    const evcl_shape shape = EVCL_SHAPE(a->shape[0], a->shape[1]);
    if (a->shape[0] != b->shape[0] || a->shape[1] != b->shape[1])
        evi_error_set(&call->error, EVCL_ERROR_SHAPE, "sparse matrices of shapes %s and %s cannot be added",
                      EVI_SHAPE_TEXT(&shape), evi_dims_text(2, b->shape).text);
    evcl_array keys[2];
    for (int i = 0; i < 2; i++) {
        const evcl_array rows = evi_csr_rows(call, i ? b : a);
        keys[i] = keys_of(call, rows, columns_of(call, i ? b : a, rows), &shape);
    }
    const evcl_array values = evi_concatenated(call, (evcl_array[]){a->data, b->data}, 2);
    return summing_repeats(call, evi_concatenated(call, keys, 2), values, &shape, options);
}

/* Each entry of a meets a row of b. All those products are written out, and then summed as repeats. */
evcl_csr evi_csr_times_csr(evi_call *call, const evcl_csr *a, const evcl_csr *b, evcl_dtype index_dtype)
{
    const evcl_shape shape = EVCL_SHAPE(a->shape[0], b->shape[1]);
    if (a->shape[1] != b->shape[0])
        evi_error_set(&call->error, EVCL_ERROR_SHAPE, "a sparse matrix of shape %s cannot multiply shape %s",
                      evi_dims_text(2, a->shape).text, evi_dims_text(2, b->shape).text);
    if (!evi_csr_check_shape(call, &shape) || !evi_csr_check_indices(call, b))
        return (evcl_csr){0};
    /* Spare places and bad indices meet an empty row after the last. */
    const evcl_array rows = evi_csr_rows(call, a), last = evcl_int(b->shape[0]);
    const evcl_array inner = evi_either(call, evi_map2(call, LESS, rows, evcl_int(a->shape[0])),
                                        evi_in_dtype(call, a->indices, EVCL_INT64), last);
    const evcl_array met = evi_map2(call, MINIMUM, evi_map2(call, MAXIMUM, inner, evcl_int(0)), last);
    const evcl_array stops =
        evi_picked(call, b->indptr, evi_map2(call, MINIMUM, evi_map2(call, ADD, met, evcl_int(1)), last));
    const evcl_array lengths = evi_map2(call, SUBTRACT, stops, evi_picked(call, b->indptr, met));
    const evcl_cumulative_params from_zero = {sizeof from_zero, .include_initial = true};
    const evcl_array bounds = evi_do(call, cumulative_sum, .in = {&lengths}, .params = &from_zero);
    const evcl_array ends = evi_range_of(bounds, 1, evi_csr_capacity(a));

    /* The checks have passed by the end of this wait. */
    const evcl_array places = evi_counting(call, evi_awaited(call, evcl_index(bounds, 0, -1)));
    const evcl_array left = evi_places_in(call, ends, places, true);
    const evcl_array right =
        evi_map2(call, ADD, places, evi_picked(call, evi_map2(call, SUBTRACT, stops, ends), left));
    const evcl_array values =
        evi_map2(call, MULTIPLY, evi_picked(call, a->data, left), evi_picked(call, b->data, right));
    const evcl_array keys =
        keys_of(call, evi_picked(call, rows, left), evi_picked(call, b->indices, right), &shape);
    return summing_repeats(call, keys, values, &shape, &(evi_csr_options){.index_dtype = index_dtype});
}

/* outer[:, None] * length + inner, as a vector. */
static evcl_array nested_indices(evi_call *call, evcl_array outer, int64_t length, evcl_array inner)
{
    const evcl_array starts =
        evi_map2(call, MULTIPLY, evi_in_dtype(call, outer, EVCL_INT64), evcl_int(length));
    const evcl_array all = evi_map2(call, ADD, evcl_expand_dims(starts, 1), inner);
    return evi_call_ok(call) ? evi_as_row(call, &all) : all;
}

evcl_csr evi_csr_kron(evi_call *call, const evcl_csr *a, const evcl_csr *b, evcl_dtype index_dtype)
{
    evcl_shape shape = {.ndim = 2};
    for (int axis = 0; axis < 2; axis++)
        if (__builtin_mul_overflow(a->shape[axis], b->shape[axis], &shape.dims[axis]))
            shape.dims[axis] = INT64_MAX;
    if (!evi_csr_check_shape(call, &shape))
        return (evcl_csr){0};
    const evcl_array outer = evi_csr_rows(call, a), inner = evi_csr_rows(call, b),
                     beyond = evcl_int(shape.dims[0]);
    const evcl_array spare_beyond =
        evi_either(call, evi_map2(call, LESS, inner, evcl_int(b->shape[0])), inner, beyond);
    const evcl_array rows =
        evi_map2(call, MINIMUM, nested_indices(call, outer, b->shape[0], spare_beyond), beyond);
    const evcl_array outer_columns = columns_of(call, a, outer);
    evcl_array keys = keys_of(
        call, rows, nested_indices(call, outer_columns, b->shape[1], columns_of(call, b, inner)), &shape);
    evcl_array values = evi_map2(call, MULTIPLY, evcl_expand_dims(a->data, 1), b->data);
    values = evi_call_ok(call) ? evi_as_row(call, &values) : values;
    sort_entries(call, &keys, &values);
    return from_sorted(call, keys, values, NULL, &shape, index_dtype);
}
