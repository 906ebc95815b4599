/* The views that read the same memory under another shape or dtype. */
#include <evcl/replay.h>
#include <evcl/view.h>

#include "base/scalar.h"
#include "layout/extent.h"
#include "layout/shape.h"
#include "layout/view_failure.h"

static evcl_array with_layout(evcl_array x, const evcl_shape *shape, const int64_t *strides)
{
    x.ndim = shape->ndim;
    for (int axis = 0; axis < EVCL_MAX_DIMS; axis++) {
        x.shape[axis] = axis < x.ndim ? shape->dims[axis] : 0;
        x.strides[axis] = axis < x.ndim ? strides[axis] : 0;
    }
    return x;
}

/* Works from the last axis. A run is as many old axes as lie evenly spaced, one inside the next. New axes
 * may cut a run in any way, but cannot reach across the end of one. */
static bool restride(const evcl_array *x, const evcl_shape *shape, int64_t *strides)
{
    int old = x->ndim;
    int64_t run = 1, step = 1;
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        while (run % shape->dims[axis] != 0) {
            if (x->shape[--old] == 1)
                continue;
            if (run == 1)
                step = x->strides[old];
            else if (x->strides[old] != step * run)
                return false;
            run *= x->shape[old];
        }
        strides[axis] = step;
        step *= shape->dims[axis];
        run /= shape->dims[axis];
    }
    return true;
}

evcl_array evcl_reshape(evcl_array x, evcl_shape shape)
{
    if (!evi_view_begin(&x, EVI_VIEW_RESHAPE))
        return x;
    int unknown = -1;
    for (int axis = 0; axis < shape.ndim && axis < EVCL_MAX_DIMS && unknown < 0; axis++)
        if (shape.dims[axis] == -1) {
            unknown = axis;
            shape.dims[axis] = 1;
        }
    int64_t size = evi_array_size(&x),
            given = evi_dims_count(shape.ndim, shape.dims, evi_dtype_size(x.dtype));
    if (given < 0)
        return evi_view_fail(&x, EVI_VIEW_RESHAPE, EVI_CAUSE_BAD_SHAPE, 0, 0);
    if (unknown < 0 ? given != size : given == 0 || size % given != 0)
        return evi_view_fail(&x, EVI_VIEW_RESHAPE, EVI_CAUSE_SIZE_MISMATCH, size, given);
    if (unknown >= 0)
        shape.dims[unknown] = size / given;
    evcl_array layout = evi_dense_layout(x.dtype, &shape);
    if (size > 0 && !restride(&x, &shape, layout.strides))
        return evi_view_fail(&x, EVI_VIEW_RESHAPE, EVI_CAUSE_NEEDS_COPY, 0, 0);
    return with_layout(x, &shape, layout.strides);
}

evcl_array evcl_as_strided(evcl_array x, evcl_shape shape, const int64_t *strides)
{
    if (!evi_view_begin(&x, EVI_VIEW_AS_STRIDED))
        return x;
    if (evi_is_scalar(&x))
        return evi_view_fail(&x, EVI_VIEW_AS_STRIDED, EVI_CAUSE_NOT_IN_MEMORY, 0, 0);
    if (evi_dims_count(shape.ndim, shape.dims, evi_dtype_size(x.dtype)) < 0)
        return evi_view_fail(&x, EVI_VIEW_AS_STRIDED, EVI_CAUSE_BAD_SHAPE, 0, 0);
    if (!strides && shape.ndim > 0)
        return evi_view_fail(&x, EVI_VIEW_AS_STRIDED, EVI_CAUSE_BAD_ARGUMENT, 0, 0);
    return with_layout(x, &shape, strides);
}

/* Counts the offset and the strides in units of `dtype`; false if they do not divide. */
static bool change_unit(evcl_array *x, evcl_dtype dtype, int strided_axes)
{
    int64_t from = (int64_t)evi_dtype_size(x->dtype), to = (int64_t)evi_dtype_size(dtype);
    bool empty = evi_array_size(x) == 0, divides = empty || x->offset * from % to == 0;
    x->offset = empty ? 0 : x->offset * from / to;
    for (int axis = 0; axis < strided_axes; axis++) {
        divides &= empty || x->shape[axis] == 1 || x->strides[axis] * from % to == 0;
        x->strides[axis] = empty ? 0 : x->strides[axis] * from / to;
    }
    x->dtype = dtype;
    return divides;
}

static evcl_array complex_part(evcl_array x, int part)
{
    if (evi_is_variable(&x)) /* a replay would put a whole value in its place */
        return evi_view_fail(&x, part ? EVI_VIEW_IMAG : EVI_VIEW_REAL, EVI_CAUSE_NOT_IN_MEMORY, 0, 0);
    if (evi_is_scalar(&x)) {
        x.dtype = evi_dtype_real(x.dtype);
        x.private_.payload[0] = x.private_.payload[part];
        x.private_.payload[1] = 0;
        return x;
    }
    change_unit(&x, evi_dtype_real(x.dtype), x.ndim);
    x.offset += part;
    return x;
}

evcl_array evcl_real_view(evcl_array x)
{
    return evi_view_begin(&x, EVI_VIEW_REAL) && evi_dtype_is_complex(x.dtype) ? complex_part(x, 0) : x;
}

evcl_array evcl_imag_view(evcl_array x)
{
    if (!evi_view_begin(&x, EVI_VIEW_IMAG))
        return x;
    if (!evi_dtype_is_complex(x.dtype))
        return evi_view_fail(&x, EVI_VIEW_IMAG, EVI_CAUSE_NOT_COMPLEX, 0, 0);
    return complex_part(x, 1);
}

evcl_array evcl_reinterpret(evcl_array x, evcl_dtype dtype)
{
    if (!evi_view_begin(&x, EVI_VIEW_REINTERPRET))
        return x;
    if (!evi_dtype_is_valid(dtype))
        return evi_view_fail(&x, EVI_VIEW_REINTERPRET, EVI_CAUSE_BAD_ARGUMENT, 0, 0);
    if (evi_is_scalar(&x))
        return evi_view_fail(&x, EVI_VIEW_REINTERPRET, EVI_CAUSE_NOT_IN_MEMORY, 0, 0);
    int64_t from = (int64_t)evi_dtype_size(x.dtype), to = (int64_t)evi_dtype_size(dtype);
    if (from == to) {
        x.dtype = dtype;
        return x;
    }
    int last = x.ndim - 1;
    if (last < 0 || (x.strides[last] != 1 && x.shape[last] != 1 && evi_array_size(&x) > 0))
        return evi_view_fail(&x, EVI_VIEW_REINTERPRET, EVI_CAUSE_LAST_AXIS_STRIDED, 0, 0);
    if (x.shape[last] * from % to != 0 || !change_unit(&x, dtype, last))
        return evi_view_fail(&x, EVI_VIEW_REINTERPRET, EVI_CAUSE_MISALIGNED, to, 0);
    x.shape[last] = x.shape[last] * from / to;
    x.strides[last] = 1;
    return x;
}

evcl_array evcl_variable(uint32_t id, evcl_array scalar)
{
    if (!evi_view_begin(&scalar, EVI_VIEW_VARIABLE))
        return scalar;
    if (!evi_is_scalar(&scalar))
        return evi_view_fail(&scalar, EVI_VIEW_VARIABLE, EVI_CAUSE_NOT_SCALAR, 0, 0);
    scalar.private_.payload[2] = (uint64_t)id + 1;
    return scalar;
}
