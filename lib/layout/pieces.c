#include "layout/pieces.h"

#include "base/dtype.h"
#include "base/vector.h"
#include "layout/extent.h"

static int64_t parts_needed(int64_t whole, int64_t part)
{
    return (whole - 1) / part + 1;
}

evi_pieces evi_pieces_of(const evcl_array *array, uint64_t most_bytes)
{
    int64_t size = evi_array_size(array);
    uint64_t most = EVI_MAX(most_bytes / evi_dtype_size(array->dtype), 1);
    if ((uint64_t)size <= most)
        return (evi_pieces){.axis = -1, .count = size > 0};
    evi_pieces pieces = {.axis = array->ndim - 1};
    int64_t inner = 1;
    for (; inner * array->shape[pieces.axis] <= (int64_t)most; pieces.axis--)
        inner *= array->shape[pieces.axis];
    int64_t whole = array->shape[pieces.axis];
    pieces.length = (int64_t)most / inner;
    pieces.in_a_row = parts_needed(whole, pieces.length);
    pieces.count = size / inner / whole * pieces.in_a_row;
    return pieces;
}

evcl_array evi_piece_view(const evi_pieces *pieces, int64_t index, const evcl_array *view)
{
    evcl_array piece = *view;
    if (pieces->axis < 0)
        return piece;
    int64_t start = index % pieces->in_a_row * pieces->length, row = index / pieces->in_a_row;
    piece.offset += start * view->strides[pieces->axis];
    piece.shape[pieces->axis] = EVI_MIN(pieces->length, view->shape[pieces->axis] - start);
    for (int axis = pieces->axis - 1; axis >= 0; axis--) {
        piece.offset += row % view->shape[axis] * view->strides[axis];
        piece.shape[axis] = 1;
        row /= view->shape[axis];
    }
    return piece;
}
