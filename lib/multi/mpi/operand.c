#include "multi/mpi/operand.h"

#include "base/vector.h"
#include "layout/extent.h"
#include "layout/shape.h"

#include <evcl/creation.h>
#include <evcl/view.h>

enum {
    /* A CPU driver may work on a copy of host memory that is less aligned. */
    IN_PLACE_ALIGNMENT = 128
};

static void locate(evi_mpi_operand *operand, bool in_place)
{
    char *memory = NULL; /* only a buffer over host memory has a pointer */
    operand->dense = evi_array_is_dense(&operand->layout);
    operand->host = NULL;
    if (in_place && operand->dense &&
        clGetMemObjectInfo(operand->buffer, CL_MEM_HOST_PTR, sizeof memory, &memory, NULL) == CL_SUCCESS &&
        memory && (uintptr_t)memory % IN_PLACE_ALIGNMENT == 0)
        operand->host = memory + operand->layout.offset * (int64_t)evcl_dtype_size(operand->layout.dtype);
}

bool evi_mpi_operand_open(evi_mpi_operand *operand, evcl_context *work, bool in_place, evi_error *error)
{
    size_t bytes;
    evcl_dtype dtype = operand->layout.dtype;
    if (!operand->buffer) /* an output that another thread freed during the call has elements, and none */
        return !evcl_size(operand->layout) || evi_fail(error, EVCL_ERROR_HANDLE, "an array was freed");
    if (clGetMemObjectInfo(operand->buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL) != CL_SUCCESS)
        return evi_fail(error, EVCL_ERROR_DEVICE, "the driver does not know an array's buffer");
    evcl_status status = evcl_array_wrap(&operand->whole, work, operand->buffer, dtype,
                                         EVCL_SHAPE((int64_t)(bytes / evcl_dtype_size(dtype))));
    if (status != EVCL_OK)
        return evi_fail(error, status, "%s", evcl_message(NULL));
    locate(operand, in_place);
    return true;
}

void evi_mpi_operand_close(evi_mpi_operand *operand)
{
    evcl_free(&operand->whole);
}

static evcl_array strided(evcl_array vector, int64_t offset, evcl_shape shape, const int64_t *strides)
{
    return evcl_as_strided(evcl_index(vector, 0, offset), shape, strides);
}

evcl_array evi_mpi_operand_view(const evi_mpi_operand *operand)
{
    const evcl_array *layout = &operand->layout;
    return strided(operand->whole, layout->offset, evi_array_shape(layout), layout->strides);
}

evcl_array evi_mpi_operand_range(const evi_mpi_operand *operand, int64_t begin, int64_t length)
{
    begin += operand->layout.offset;
    return evcl_slice(operand->whole, 0, begin, begin + length, 1);
}

evcl_event evi_mpi_operand_snapshot(evi_mpi_operand *operand, evcl_queue *q, bool in_place)
{
    evcl_array copy = {0};
    evcl_event copied = evcl_copy(q, &copy, evi_mpi_operand_view(operand), NULL);
    evi_mpi_operand_close(operand);
    if (!copy.dtype)
        return copied;
    *operand = (evi_mpi_operand){
        .buffer = evcl_array_cl(copy), .layout = copy, .whole = evcl_reshape(copy, EVCL_SHAPE(-1))};
    locate(operand, in_place);
    return copied;
}

static int64_t offset_of(const evcl_array *layout, int64_t position)
{
    int64_t offset = layout->offset;
    for (int axis = layout->ndim - 1; axis >= 0; position /= layout->shape[axis--])
        offset += position % layout->shape[axis] * layout->strides[axis];
    return offset;
}

/* A part of a range that is one view: a slice of one axis with all of the later ones. */
typedef struct box {
    int64_t length;
    evcl_shape shape; /* the first axis is left for the ranges */
    int64_t strides[EVCL_MAX_DIMS], packed_strides[EVCL_MAX_DIMS];
} box;

static box largest_box(const evcl_array *layout, int64_t position, int64_t most)
{
    int first = layout->ndim - 1;
    int64_t inner = 1;
    while (first > 0 && layout->ndim - first + 1 < EVCL_MAX_DIMS &&
           position % (inner * layout->shape[first]) == 0 && inner * layout->shape[first] <= most)
        inner *= layout->shape[first--];
    int64_t taken = EVI_MIN(most / inner, layout->shape[first] - position / inner % layout->shape[first]);
    box found = {.length = 1, .shape.ndim = layout->ndim - first + 1};
    for (int axis = layout->ndim - 1, to = found.shape.ndim - 1; to > 0; axis--, to--) {
        found.shape.dims[to] = axis == first ? taken : layout->shape[axis];
        found.strides[to] = layout->strides[axis];
        found.packed_strides[to] = found.length;
        found.length *= found.shape.dims[to];
    }
    return found;
}

static evcl_event copy_ranges(const evi_mpi_operand *operand, evcl_queue *q, evcl_array packed,
                              const evi_mpi_ranges *ranges, bool pack)
{
    evcl_array layout = operand->layout;
    if (operand->dense) {
        layout = evi_dense_layout(layout.dtype, &EVCL_SHAPE(evi_array_size(&layout)));
        layout.offset = operand->layout.offset;
    }
    evcl_event copied = {0};
    for (int64_t done = 0; done < ranges->length;) {
        int64_t position = ranges->begin + done, offset = offset_of(&layout, position);
        box part = largest_box(&layout, position, ranges->length - done);
        part.shape.dims[0] = ranges->count;
        part.strides[0] = ranges->count > 1 ? offset_of(&layout, position + ranges->distance) - offset : 0;
        part.packed_strides[0] = ranges->packed_distance;
        evcl_array there = strided(operand->whole, offset, part.shape, part.strides);
        evcl_array here = strided(packed, ranges->packed_begin + done, part.shape, part.packed_strides);
        copied = pack ? evcl_copy(q, &here, there, NULL) : evcl_copy(q, &there, here, NULL);
        done += part.length;
    }
    return copied;
}

evcl_event evi_mpi_operand_pack(const evi_mpi_operand *operand, evcl_queue *q, evcl_array packed,
                                const evi_mpi_ranges *ranges)
{
    return copy_ranges(operand, q, packed, ranges, true);
}

evcl_event evi_mpi_operand_unpack(const evi_mpi_operand *operand, evcl_queue *q, evcl_array packed,
                                  const evi_mpi_ranges *ranges)
{
    return copy_ranges(operand, q, packed, ranges, false);
}
