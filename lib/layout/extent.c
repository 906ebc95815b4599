#include "layout/extent.h"

#include "layout/shape.h"

#include <stdlib.h>

/* Far beyond any memory, and small enough that sums of a few offsets cannot overflow. */
#define FURTHEST_ELEMENT (INT64_C(1) << 56)

static bool is_near(int64_t position)
{
    return position > -FURTHEST_ELEMENT && position < FURTHEST_ELEMENT;
}

bool evi_array_extent(const evcl_array *array, evi_range *extent)
{
    size_t item_size = evi_dtype_is_valid(array->dtype) ? evi_dtype_size(array->dtype) : 0;
    int64_t count = evi_dims_count(array->ndim, array->shape, item_size);
    *extent = (evi_range){0, 0};
    if (!item_size || count < 0 || !is_near(array->offset))
        return false;
    if (count == 0)
        return true;
    int64_t lowest = array->offset, highest = array->offset;
    for (int axis = 0; axis < array->ndim; axis++) {
        int64_t reach;
        if (__builtin_mul_overflow(array->shape[axis] - 1, array->strides[axis], &reach) || !is_near(reach) ||
            !is_near(array->strides[axis]))
            return false;
        *(reach < 0 ? &lowest : &highest) += reach;
    }
    if (!is_near(lowest) || !is_near(highest))
        return false;
    *extent = (evi_range){lowest * (int64_t)item_size, (highest + 1) * (int64_t)item_size};
    return true;
}

int64_t evi_array_size(const evcl_array *array)
{
    if (array->ndim == 1 && array->shape[0] >= 0 && array->shape[0] < FURTHEST_ELEMENT)
        return array->shape[0];
    return evi_dims_count(array->ndim, array->shape, evi_dtype_size(array->dtype));
}

bool evi_array_fills(const evcl_array *array, evi_range extent)
{
    return evi_array_size(array) * (int64_t)evi_dtype_size(array->dtype) == extent.end - extent.begin;
}

bool evi_array_is_dense(const evcl_array *array)
{
    if (evi_array_size(array) == 0)
        return true;
    int64_t expected = 1;
    for (int axis = array->ndim - 1; axis >= 0; axis--) {
        if (array->shape[axis] != 1 && array->strides[axis] != expected)
            return false;
        expected *= array->shape[axis];
    }
    return true;
}

bool evi_may_overlap_itself(const evcl_array *array)
{
    if (evi_array_is_dense(array))
        return false;
    /* Elements are distinct if each axis steps past all that the finer axes reach together. */
    for (int axis = 0; axis < array->ndim; axis++) {
        if (array->shape[axis] == 1)
            continue;
        int64_t step = llabs(array->strides[axis]), reach = 0;
        for (int other = 0; other < array->ndim; other++)
            if (other != axis && llabs(array->strides[other]) <= step)
                reach += llabs(array->strides[other]) * (array->shape[other] - 1);
        if (reach >= step)
            return true;
    }
    return false;
}

static int64_t fold_byte_strides(int64_t divisor, const evcl_array *array)
{
    for (int axis = 0; axis < array->ndim; axis++) {
        int64_t step =
            array->shape[axis] > 1 ? llabs(array->strides[axis]) * (int64_t)evi_dtype_size(array->dtype) : 0;
        while (step) {
            int64_t rest = divisor % step;
            divisor = step;
            step = rest;
        }
    }
    return divisor;
}

bool evi_may_overlap(const evcl_array *a, const evcl_array *b)
{
    evi_range first, second;
    if (!evi_array_extent(a, &first) || !evi_array_extent(b, &second))
        return true;
    if (!evi_ranges_meet(first, second))
        return false;
    /* Modulo the greatest common divisor of all strides, each view keeps to one spot. That tells apart
     * interleaved views, such as two columns, or real and imaginary parts. */
    int64_t period = fold_byte_strides(fold_byte_strides(0, a), b);
    if (period == 0)
        return true;
    int64_t distance = ((second.begin - first.begin) % period + period) % period;
    return distance < (int64_t)evi_dtype_size(a->dtype) ||
           period - distance < (int64_t)evi_dtype_size(b->dtype);
}

static bool is_sound(const evcl_array *array)
{
    evi_range extent;
    return !(array->flags & EVCL_ARRAY_FAILED) && evi_array_extent(array, &extent);
}

int64_t evcl_size(evcl_array array)
{
    return is_sound(&array) ? evi_array_size(&array) : 0;
}

size_t evcl_nbytes(evcl_array array)
{
    return (size_t)evcl_size(array) * evcl_dtype_size(array.dtype);
}

evcl_shape evcl_shape_of(evcl_array array)
{
    return evi_array_shape(&array);
}

bool evcl_is_contiguous(evcl_array array)
{
    return is_sound(&array) && evi_array_is_dense(&array);
}
