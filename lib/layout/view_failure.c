#include "layout/view_failure.h"

#include "base/vector.h"
#include "layout/extent.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const function_names[] = {
    [EVI_VIEW_SCALAR] = "scalar",
    [EVI_VIEW_SLICE] = "slice",
    [EVI_VIEW_INDEX] = "index",
    [EVI_VIEW_RESHAPE] = "reshape",
    [EVI_VIEW_PERMUTE_DIMS] = "permute_dims",
    [EVI_VIEW_MATRIX_TRANSPOSE] = "matrix_transpose",
    [EVI_VIEW_FLIP] = "flip",
    [EVI_VIEW_BROADCAST_TO] = "broadcast_to",
    [EVI_VIEW_EXPAND_DIMS] = "expand_dims",
    [EVI_VIEW_SQUEEZE] = "squeeze",
    [EVI_VIEW_DIAGONAL] = "diagonal",
    [EVI_VIEW_REAL] = "real_view",
    [EVI_VIEW_IMAG] = "imag_view",
    [EVI_VIEW_REINTERPRET] = "reinterpret",
    [EVI_VIEW_AS_STRIDED] = "as_strided",
    [EVI_VIEW_RETAIN] = "retain",
    [EVI_VIEW_VARIABLE] = "variable",
    [EVI_VIEW_SHARD] = "shard",
};

#define NUMBER "%" PRId64

static const struct {
    evcl_status status;
    const char *format;
} causes[] = {
    [EVI_CAUSE_BAD_ARGUMENT] = {EVCL_ERROR_ARGUMENT, "it was given a NULL pointer or an invalid dtype"},
    [EVI_CAUSE_NO_ARRAY] = {EVCL_ERROR_ARGUMENT, "its array was not allocated, or its fields were damaged"},
    [EVI_CAUSE_GONE] = {EVCL_ERROR_HANDLE, "its array was freed, or its context destroyed"},
    [EVI_CAUSE_AXIS_RANGE] = {EVCL_ERROR_SHAPE, "axis " NUMBER " is out of range for " NUMBER " axes"},
    [EVI_CAUSE_AXIS_REPEATED] = {EVCL_ERROR_SHAPE, "axis " NUMBER " is listed twice"},
    [EVI_CAUSE_AXIS_COUNT] = {EVCL_ERROR_SHAPE, NUMBER " axes were listed for an array of " NUMBER},
    [EVI_CAUSE_TOO_MANY_AXES] = {EVCL_ERROR_SHAPE, "an array has at most 16 axes"},
    [EVI_CAUSE_ZERO_STEP] = {EVCL_ERROR_ARGUMENT, "the step is zero"},
    [EVI_CAUSE_INDEX_RANGE] = {EVCL_ERROR_BOUNDS, "index " NUMBER " is out of range for length " NUMBER},
    [EVI_CAUSE_BAD_SHAPE] = {EVCL_ERROR_SHAPE,
                             "the shape has a negative length or too many axes, or its size overflows"},
    [EVI_CAUSE_SIZE_MISMATCH] = {EVCL_ERROR_SHAPE,
                                 NUMBER " elements do not fit lengths that multiply to " NUMBER},
    [EVI_CAUSE_NEEDS_COPY] =
        {EVCL_ERROR_SHAPE, "these strides cannot take that shape; reshape the result of evcl_copy instead"},
    [EVI_CAUSE_BROADCAST_LENGTH] = {EVCL_ERROR_SHAPE, "length " NUMBER " does not broadcast to " NUMBER},
    [EVI_CAUSE_BROADCAST_AXES] = {EVCL_ERROR_SHAPE, NUMBER " axes do not broadcast to " NUMBER},
    [EVI_CAUSE_NOT_LENGTH_ONE] = {EVCL_ERROR_SHAPE, "axis " NUMBER " has length " NUMBER ", not 1"},
    [EVI_CAUSE_NOT_COMPLEX] = {EVCL_ERROR_DTYPE, "the array is not complex"},
    [EVI_CAUSE_NOT_SCALAR] = {EVCL_ERROR_ARGUMENT, "only a scalar can be a variable"},
    [EVI_CAUSE_NOT_IN_MEMORY] = {EVCL_ERROR_ARGUMENT, "a scalar has no memory to view"},
    [EVI_CAUSE_LAST_AXIS_STRIDED] = {EVCL_ERROR_SHAPE,
                                     "changing the element size needs a contiguous last axis"},
    [EVI_CAUSE_MISALIGNED] = {EVCL_ERROR_SHAPE,
                              "the offset, the strides and the last axis must be multiples of " NUMBER
                              " bytes"},
    [EVI_CAUSE_NO_MEMBER] = {EVCL_ERROR_ARGUMENT, "there is no member " NUMBER " in a group of " NUMBER},
};

evcl_array evi_view_fail(const evcl_array *x, evi_view_function function, evi_view_cause cause, int64_t first,
                         int64_t second)
{
    evcl_array failed = {.flags = EVCL_ARRAY_FAILED, .private_ = x->private_};
    failed.private_.payload[0] = (uint64_t)function << 32 | cause;
    failed.private_.payload[1] = (uint64_t)first;
    failed.private_.payload[2] = (uint64_t)second;
    return failed;
}

bool evi_view_begin(evcl_array *x, evi_view_function function)
{
    evi_range extent;
    if (!(x->flags & EVCL_ARRAY_FAILED) && !evi_array_extent(x, &extent))
        *x = evi_view_fail(x, function, EVI_CAUSE_NO_ARRAY, 0, 0);
    return !(x->flags & EVCL_ARRAY_FAILED);
}

void evi_view_explain(const evcl_array *failed, const char *argument, evi_error *error)
{
    const uint64_t *payload = failed->private_.payload;
    uint64_t function = payload[0] >> 32, cause = payload[0] & UINT32_MAX;
    if (function >= EVI_COUNT(function_names) || cause >= EVI_COUNT(causes)) {
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "%s is not an array: was it left uninitialised?", argument);
        return;
    }
    char detail[256];
    error->for_any_lengths |= cause == EVI_CAUSE_AXIS_RANGE && error->status == EVCL_OK;
    snprintf(detail, sizeof detail, causes[cause].format, (int64_t)payload[1], (int64_t)payload[2]);
    if (argument)
        evi_error_set(error, causes[cause].status, "%s comes from a failed evcl_%s: %s", argument,
                      function_names[function], detail);
    else
        evi_error_set(error, causes[cause].status, "%s", detail);
}
