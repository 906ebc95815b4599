/* Operations that treat each entry alike, once it knows its row. */
#include "ops/sparse/sparse.h"

#include "operations.h"

#include <evcl/indexing.h>

evcl_array evi_csr_rows(evi_call *call, const evcl_csr *a)
{
    evi_csr_check_indices(call, a);
    return evi_places_in(call, evi_range_of(a->indptr, 1, a->shape[0]),
                         evi_counting(call, evi_csr_capacity(a)), true);
}

evcl_array evi_csr_to_dense(evi_call *call, const evcl_csr *a)
{
    const evcl_scatter_add_params params = {sizeof params, .mode = EVCL_INDEX_WRAP};
    const evcl_array rows = evi_csr_rows(call, a), counts = evi_map2(call, LESS, rows, evcl_int(a->shape[0]));
    const evcl_array dense =
        evi_filled(call, EVCL_SHAPE(a->shape[0], a->shape[1]), evcl_int(0), a->data.dtype);
    if (!evi_call_ok(call) || !evi_array_size(&dense))
        return dense;
    /* Spare places add zeros, to different elements so that they do not contend. */
    const evcl_array own =
        evi_map2(call, ADD, evi_map2(call, MULTIPLY, rows, evcl_int(a->shape[1])), a->indices);
    const evcl_array positions = evi_either(call, counts, own, evi_counting(call, evi_csr_capacity(a)));
    const evcl_array values = evi_either(call, counts, a->data, evcl_bool(false));
    evi_perform(call, &(evi_request){&evi_operation_scatter_add,
                                     .out = {EVCL_OUT(evcl_reshape(dense, EVCL_SHAPE(-1)))},
                                     .in = {&positions, &values}, .params = &params});
    return dense;
}

/* A stable sort by columns leaves each of them in the order of the rows. */
evcl_csr evi_csr_transpose(evi_call *call, const evcl_csr *a)
{
    const evcl_dtype dtype = a->indices.dtype;
    const evcl_array rows = evi_in_dtype(call, evi_csr_rows(call, a), dtype);
    const evcl_array columns = evi_either(call, evi_map2(call, LESS, rows, evcl_int(a->shape[0])), a->indices,
                                          evcl_int(a->shape[1]));
    const evcl_array places = evi_in_dtype(call, evi_counting(call, evi_csr_capacity(a)), dtype);
    evcl_array sorted = {0}, order = {0};
    evcl_csr made = {.shape = {a->shape[1], a->shape[0]}};
    evi_perform(call, &(evi_request){&evi_operation_sort_by_key, .out = {&sorted, &order},
                                     .in = {&columns, &places}});
    made.data = evi_picked(call, a->data, order);
    made.indices = evi_picked(call, rows, order);
    made.indptr =
        evi_in_dtype(call, evi_places_in(call, sorted, evi_counting(call, a->shape[1] + 1), false), dtype);
    return made;
}

evcl_array evi_csr_at_entries(evi_call *call, const evcl_csr *a, evcl_array x)
{
    const evcl_shape shape = EVCL_SHAPE(a->shape[0], a->shape[1]);
    if (!evi_call_ok(call) || !x.ndim)
        return x;
    if (!evi_broadcasts_to(&x, &shape) || x.ndim > 2) {
        evi_error_set(&call->error, EVCL_ERROR_SHAPE,
                      "shape %s does not broadcast to that of the sparse matrix, %s",
                      EVI_ARRAY_SHAPE_TEXT(&x), EVI_SHAPE_TEXT(&shape));
        return (evcl_array){0};
    }
    const int64_t size = evi_array_size(&x), width = x.shape[x.ndim - 1];
    const evcl_array rows = evi_csr_rows(call, a);
    if (!size)
        return evi_filled(call, EVCL_SHAPE(evi_csr_capacity(a)), evcl_int(0), x.dtype);
    evcl_array positions = width > 1 ? a->indices : evcl_int(0);
    if (size > width)
        positions = evi_map2(call, ADD, evi_map2(call, MULTIPLY, rows, evcl_int(width)), positions);
    if (size > 1) /* against spare places and bad indices */
        positions =
            evi_map2(call, MINIMUM, evi_map2(call, MAXIMUM, positions, evcl_int(0)), evcl_int(size - 1));
    return evi_picked(call, evi_as_row(call, &x), positions);
}
