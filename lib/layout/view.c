/* The views that pick, reorder, add or drop axes. */
#include <evcl/collective.h>
#include <evcl/view.h>

#include "base/vector.h"
#include "layout/extent.h"
#include "layout/shape.h"
#include "layout/view_failure.h"

#include <string.h>

/* Each of these returns false after turning *x into a failed array. */

static bool take_axis(evcl_array *x, evi_view_function function, int *axis)
{
    if (!evi_view_begin(x, function))
        return false;
    int given = *axis;
    *axis = evi_axis_normalise(given, x->ndim);
    if (*axis < 0)
        *x = evi_view_fail(x, function, EVI_CAUSE_AXIS_RANGE, given, x->ndim);
    return *axis >= 0;
}

static bool take_axes(evcl_array *x, evi_view_function function, const evcl_axes *axes, evi_axis_set *set)
{
    static const evi_view_cause causes[] = {[EVI_AXES_BAD_COUNT] = EVI_CAUSE_AXIS_COUNT,
                                            [EVI_AXES_OUT_OF_RANGE] = EVI_CAUSE_AXIS_RANGE,
                                            [EVI_AXES_REPEATED] = EVI_CAUSE_AXIS_REPEATED};
    if (!evi_view_begin(x, function))
        return false;
    int culprit;
    evi_axes_fault fault = evi_axes_collect(axes, x->ndim, set, &culprit);
    if (fault != EVI_AXES_VALID)
        *x = evi_view_fail(x, function, causes[fault], culprit, x->ndim);
    return fault == EVI_AXES_VALID;
}

/* The strides of an empty array are unchecked, so its offset stays where it is. */
static void move_origin(evcl_array *x, int axis, int64_t index)
{
    if (evi_array_size(x) > 0)
        x->offset += index * x->strides[axis];
}

static void drop_axes(evcl_array *x, evi_axis_set dropped)
{
    int kept = 0;
    for (int axis = 0; axis < x->ndim; axis++)
        if (!evi_has_axis(dropped, axis)) {
            x->shape[kept] = x->shape[axis];
            x->strides[kept++] = x->strides[axis];
        }
    for (; x->ndim > kept; x->ndim--)
        x->shape[x->ndim - 1] = x->strides[x->ndim - 1] = 0;
}

static int64_t clamp_bound(int64_t bound, int64_t length, int64_t step)
{
    if (bound < 0)
        return EVI_MAX(bound + length, step < 0 ? -1 : 0);
    return EVI_MIN(bound, step < 0 ? length - 1 : length);
}

evcl_array evcl_slice(evcl_array x, int axis, int64_t start, int64_t stop, int64_t step)
{
    if (!take_axis(&x, EVI_VIEW_SLICE, &axis))
        return x;
    if (step == 0)
        return evi_view_fail(&x, EVI_VIEW_SLICE, EVI_CAUSE_ZERO_STEP, 0, 0);
    if (step == EVCL_NONE)
        step = 1;
    int64_t length = x.shape[axis];
    start = start != EVCL_NONE ? clamp_bound(start, length, step) : step < 0 ? length - 1 : 0;
    stop = stop != EVCL_NONE ? clamp_bound(stop, length, step) : step < 0 ? -1 : length;
    int64_t span = step < 0 ? start - stop : stop - start;
    int64_t count = span > 0 ? (span - 1) / (step < 0 ? -step : step) + 1 : 0;
    if (count > 0)
        move_origin(&x, axis, start);
    if (count > 1 && evi_array_size(&x) > 0)
        x.strides[axis] *= step;
    x.shape[axis] = count;
    return x;
}

evcl_array evcl_shard(evcl_array x, int member, int members)
{
    int axis = 0;
    if (!take_axis(&x, EVI_VIEW_SHARD, &axis))
        return x;
    if (member < 0 || member >= members)
        return evi_view_fail(&x, EVI_VIEW_SHARD, EVI_CAUSE_NO_MEMBER, member, members);
    int64_t each = x.shape[0] / members, longer = x.shape[0] % members;
    int64_t start = member * each + EVI_MIN(member, longer);
    return evcl_slice(x, 0, start, start + each + (member < longer), 1);
}

evcl_array evcl_index(evcl_array x, int axis, int64_t index)
{
    if (!take_axis(&x, EVI_VIEW_INDEX, &axis))
        return x;
    int64_t length = x.shape[axis];
    if (index < -length || index >= length)
        return evi_view_fail(&x, EVI_VIEW_INDEX, EVI_CAUSE_INDEX_RANGE, index, length);
    move_origin(&x, axis, index < 0 ? index + length : index);
    drop_axes(&x, UINT32_C(1) << axis);
    return x;
}

evcl_array evcl_permute_dims(evcl_array x, evcl_axes axes)
{
    evi_axis_set listed;
    if (!take_axes(&x, EVI_VIEW_PERMUTE_DIMS, &axes, &listed))
        return x;
    if (listed != evi_all_axes(x.ndim))
        return evi_view_fail(&x, EVI_VIEW_PERMUTE_DIMS, EVI_CAUSE_AXIS_COUNT, EVI_MAX(axes.count, 0), x.ndim);
    evcl_array permuted = x;
    for (int axis = 0; axis < x.ndim; axis++) {
        int source = axes.count ? evi_axis_normalise(axes.axis[axis], x.ndim) : x.ndim - 1 - axis;
        permuted.shape[axis] = x.shape[source];
        permuted.strides[axis] = x.strides[source];
    }
    return permuted;
}

evcl_array evcl_matrix_transpose(evcl_array x)
{
    int rows = -2;
    if (!take_axis(&x, EVI_VIEW_MATRIX_TRANSPOSE, &rows))
        return x;
    evcl_axes axes = {.count = x.ndim};
    for (int axis = 0; axis < x.ndim; axis++)
        axes.axis[axis] = axis < rows ? axis : 2 * rows + 1 - axis;
    return evcl_permute_dims(x, axes);
}

evcl_array evcl_flip(evcl_array x, evcl_axes axes)
{
    evi_axis_set flipped;
    if (!take_axes(&x, EVI_VIEW_FLIP, &axes, &flipped))
        return x;
    for (int axis = 0; axis < x.ndim; axis++)
        if (evi_has_axis(flipped, axis))
            x = evcl_slice(x, axis, EVCL_NONE, EVCL_NONE, -1);
    return x;
}

evcl_array evcl_broadcast_to(evcl_array x, evcl_shape shape)
{
    if (!evi_view_begin(&x, EVI_VIEW_BROADCAST_TO))
        return x;
    if (evi_dims_count(shape.ndim, shape.dims, evi_dtype_size(x.dtype)) < 0)
        return evi_view_fail(&x, EVI_VIEW_BROADCAST_TO, EVI_CAUSE_BAD_SHAPE, 0, 0);
    int added = shape.ndim - x.ndim;
    if (added < 0)
        return evi_view_fail(&x, EVI_VIEW_BROADCAST_TO, EVI_CAUSE_BROADCAST_AXES, x.ndim, shape.ndim);
    for (int axis = 0; axis < x.ndim; axis++)
        if (x.shape[axis] != 1 && x.shape[axis] != shape.dims[added + axis])
            return evi_view_fail(&x, EVI_VIEW_BROADCAST_TO, EVI_CAUSE_BROADCAST_LENGTH, x.shape[axis],
                                 shape.dims[added + axis]);
    evcl_array repeated = evcl_read_only(x);
    repeated.ndim = shape.ndim;
    memcpy(repeated.shape, shape.dims, (size_t)shape.ndim * sizeof *shape.dims);
    evi_broadcast_strides(&x, shape.ndim, repeated.strides);
    return repeated;
}

evcl_array evcl_expand_dims(evcl_array x, int axis)
{
    if (!evi_view_begin(&x, EVI_VIEW_EXPAND_DIMS))
        return x;
    if (x.ndim == EVCL_MAX_DIMS)
        return evi_view_fail(&x, EVI_VIEW_EXPAND_DIMS, EVI_CAUSE_TOO_MANY_AXES, 0, 0);
    int position = evi_axis_normalise(axis, x.ndim + 1);
    if (position < 0)
        return evi_view_fail(&x, EVI_VIEW_EXPAND_DIMS, EVI_CAUSE_AXIS_RANGE, axis, x.ndim + 1);
    for (int later = x.ndim++; later > position; later--) {
        x.shape[later] = x.shape[later - 1];
        x.strides[later] = x.strides[later - 1];
    }
    x.shape[position] = 1;
    x.strides[position] = 0;
    return x;
}

evcl_array evcl_squeeze(evcl_array x, evcl_axes axes)
{
    evi_axis_set dropped;
    if (!take_axes(&x, EVI_VIEW_SQUEEZE, &axes, &dropped))
        return x;
    for (int axis = 0; axis < x.ndim; axis++) {
        if (!evi_has_axis(dropped, axis) || x.shape[axis] == 1)
            continue;
        if (axes.count)
            return evi_view_fail(&x, EVI_VIEW_SQUEEZE, EVI_CAUSE_NOT_LENGTH_ONE, axis, x.shape[axis]);
        dropped &= ~(UINT32_C(1) << axis);
    }
    drop_axes(&x, dropped);
    return x;
}

evcl_array evcl_diagonal(evcl_array x, int64_t offset, int axis1, int axis2)
{
    evi_axis_set pair;
    if (!take_axes(&x, EVI_VIEW_DIAGONAL, &EVCL_AXES(axis1, axis2), &pair))
        return x;
    axis1 = evi_axis_normalise(axis1, x.ndim);
    axis2 = evi_axis_normalise(axis2, x.ndim);
    if (offset >= 0)
        x = evcl_slice(x, axis2, offset, EVCL_NONE, 1);
    else
        x = evcl_slice(x, axis1, -EVI_MAX(offset, -INT64_MAX), EVCL_NONE, 1);
    int64_t length = EVI_MIN(x.shape[axis1], x.shape[axis2]);
    int64_t stride = length > 1 && evi_array_size(&x) > 0 ? x.strides[axis1] + x.strides[axis2] : 1;
    drop_axes(&x, pair);
    x.shape[x.ndim] = length;
    x.strides[x.ndim++] = stride;
    return x;
}

evcl_array evcl_read_only(evcl_array x)
{
    x.flags |= EVCL_ARRAY_READ_ONLY;
    return x;
}
