#include "layout/shape.h"

#include "base/vector.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

evi_shape_text evi_dims_text(int ndim, const int64_t *dims)
{
    evi_shape_text out = {"("};
    size_t used = 1;
    for (int axis = 0; axis < EVI_MIN(ndim, EVCL_MAX_DIMS); axis++)
        used += (size_t)snprintf(out.text + used, sizeof out.text - used, "%s%" PRId64, axis ? "," : "",
                                 dims[axis]);
    snprintf(out.text + used, sizeof out.text - used, ndim == 1 ? ",)" : ")");
    return out;
}

int64_t evi_dims_count(int ndim, const int64_t *dims, size_t item_size)
{
    if (ndim < 0 || ndim > EVCL_MAX_DIMS)
        return -1;
    int64_t count = 1, bytes;
    bool empty = false;
    for (int axis = 0; axis < ndim; axis++) {
        empty |= dims[axis] == 0;
        if (dims[axis] < 0 || __builtin_mul_overflow(count, EVI_MAX(dims[axis], 1), &count))
            return -1;
    }
    return __builtin_mul_overflow(count, item_size, &bytes) ? -1 : empty ? 0 : count;
}

bool evi_shape_check(const evcl_shape *shape, evcl_dtype dtype, evi_error *error)
{
    if (evi_dims_count(shape->ndim, shape->dims, evi_dtype_size(dtype)) >= 0)
        return true;
    if (shape->ndim < 0 || shape->ndim > EVCL_MAX_DIMS)
        return evi_fail(error, EVCL_ERROR_SHAPE, "a shape has 0 to %d axes, not %d", EVCL_MAX_DIMS,
                        shape->ndim);
    for (int axis = 0; axis < shape->ndim; axis++)
        if (shape->dims[axis] < 0)
            return evi_fail(error, EVCL_ERROR_SHAPE, "shape %s has a negative length", EVI_SHAPE_TEXT(shape));
    return evi_fail(error, EVCL_ERROR_SHAPE, "the size of shape %s in %s overflows 64 bits",
                    EVI_SHAPE_TEXT(shape), evcl_dtype_name(dtype));
}

bool evi_same_shape(const evcl_shape *a, const evcl_shape *b)
{
    return a->ndim == b->ndim && memcmp(a->dims, b->dims, (size_t)a->ndim * sizeof *a->dims) == 0;
}

evcl_shape evi_array_shape(const evcl_array *array)
{
    evcl_shape shape = {.ndim = array->ndim};
    memcpy(shape.dims, array->shape, sizeof shape.dims);
    return shape;
}

bool evi_array_has_shape(const evcl_array *array, const evcl_shape *shape)
{
    bool same = array->ndim == shape->ndim;
    for (int axis = 0; same && axis < shape->ndim; axis++)
        same = array->shape[axis] == shape->dims[axis];
    return same;
}

bool evi_same_layout(const evcl_array *a, const evcl_array *b)
{
    bool same = a->dtype == b->dtype && a->ndim == b->ndim;
    for (int axis = 0; same && axis < a->ndim; axis++)
        same =
            a->shape[axis] == b->shape[axis] && (a->shape[axis] == 1 || a->strides[axis] == b->strides[axis]);
    return same;
}

bool evi_same_elements(const evcl_array *a, const evcl_array *b)
{
    return a->offset == b->offset && evi_same_layout(a, b);
}

evcl_array evi_dense_layout(evcl_dtype dtype, const evcl_shape *shape)
{
    evcl_array array = {.dtype = dtype, .ndim = shape->ndim};
    int64_t stride = 1;
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        array.shape[axis] = shape->dims[axis];
        array.strides[axis] = stride;
        stride *= EVI_MAX(shape->dims[axis], 1);
    }
    return array;
}

int evi_axis_normalise(int axis, int ndim)
{
    return axis < -ndim || axis >= ndim ? -1 : axis < 0 ? axis + ndim : axis;
}

evi_axes_fault evi_axes_collect(const evcl_axes *axes, int ndim, evi_axis_set *set, int *culprit)
{
    *set = axes->count == 0 ? evi_all_axes(ndim) : 0;
    *culprit = axes->count;
    if (axes->count < -1 || axes->count > EVCL_MAX_DIMS)
        return EVI_AXES_BAD_COUNT;
    for (int i = 0; i < axes->count; i++) {
        *culprit = axes->axis[i];
        int axis = evi_axis_normalise(*culprit, ndim);
        if (axis < 0)
            return EVI_AXES_OUT_OF_RANGE;
        if (evi_has_axis(*set, axis))
            return EVI_AXES_REPEATED;
        *set |= UINT32_C(1) << axis;
    }
    return EVI_AXES_VALID;
}

bool evi_axes_check(const evcl_axes *axes, int ndim, evi_axis_set *set, evi_error *error)
{
    int culprit;
    switch (evi_axes_collect(axes, ndim, set, &culprit)) {
    case EVI_AXES_BAD_COUNT:
        return evi_fail(error, EVCL_ERROR_SHAPE, "a list of axes cannot have %d entries", culprit);
    case EVI_AXES_OUT_OF_RANGE:
        return evi_fail_for_any_lengths(error, EVCL_ERROR_SHAPE, "axis %d is out of range for %d axes",
                                        culprit, ndim);
    case EVI_AXES_REPEATED:
        return evi_fail_for_any_lengths(error, EVCL_ERROR_SHAPE, "axis %d is listed twice", culprit);
    default:
        return true;
    }
}

bool evi_broadcast_with(evcl_shape *shape, const evcl_array *array, evi_error *error)
{
    if (shape->ndim == 0) {
        shape->ndim = array->ndim;
        memcpy(shape->dims, array->shape, sizeof shape->dims);
    }
    if (array->ndim == 0 || evi_array_has_shape(array, shape))
        return true;
    evcl_shape wider = {.ndim = EVI_MAX(shape->ndim, array->ndim)};
    for (int from_end = 1; from_end <= wider.ndim; from_end++) {
        int64_t ours = from_end <= shape->ndim ? shape->dims[shape->ndim - from_end] : 1;
        int64_t theirs = from_end <= array->ndim ? array->shape[array->ndim - from_end] : 1;
        if (ours != theirs && ours != 1 && theirs != 1)
            return evi_fail(error, EVCL_ERROR_SHAPE, "shapes %s and %s do not broadcast",
                            EVI_SHAPE_TEXT(shape), EVI_ARRAY_SHAPE_TEXT(array));
        wider.dims[wider.ndim - from_end] = ours == 1 ? theirs : ours;
    }
    *shape = wider;
    return true;
}

bool evi_broadcasts_to(const evcl_array *array, const evcl_shape *shape)
{
    int added = shape->ndim - array->ndim;
    for (int axis = 0; added >= 0 && axis < array->ndim; axis++)
        if (array->shape[axis] != 1 && array->shape[axis] != shape->dims[added + axis])
            return false;
    return added >= 0;
}

void evi_broadcast_strides(const evcl_array *array, int ndim, int64_t *strides)
{
    for (int axis = 0; axis < ndim; axis++) {
        int own = axis - (ndim - array->ndim);
        strides[axis] = own < 0 || array->shape[own] == 1 ? 0 : array->strides[own];
    }
}
