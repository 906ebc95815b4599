/* Why a view could not be made. The failed array carries the cause, the function and two numbers. */
#ifndef EVI_VIEW_FAILURE_H
#define EVI_VIEW_FAILURE_H

#include "base/error.h"

#include <evcl/array.h>

typedef enum evi_view_function {
    EVI_VIEW_SCALAR, /* evcl_scalar() fails with a zeroed payload */
    EVI_VIEW_SLICE,
    EVI_VIEW_INDEX,
    EVI_VIEW_RESHAPE,
    EVI_VIEW_PERMUTE_DIMS,
    EVI_VIEW_MATRIX_TRANSPOSE,
    EVI_VIEW_FLIP,
    EVI_VIEW_BROADCAST_TO,
    EVI_VIEW_EXPAND_DIMS,
    EVI_VIEW_SQUEEZE,
    EVI_VIEW_DIAGONAL,
    EVI_VIEW_REAL,
    EVI_VIEW_IMAG,
    EVI_VIEW_REINTERPRET,
    EVI_VIEW_AS_STRIDED,
    EVI_VIEW_RETAIN,
    EVI_VIEW_VARIABLE,
    EVI_VIEW_SHARD
} evi_view_function;

/* The comments name the two numbers. */
typedef enum evi_view_cause {
    EVI_CAUSE_BAD_ARGUMENT,
    EVI_CAUSE_NO_ARRAY,
    EVI_CAUSE_GONE,
    EVI_CAUSE_AXIS_RANGE,    /* axis, ndim */
    EVI_CAUSE_AXIS_REPEATED, /* axis */
    EVI_CAUSE_AXIS_COUNT,    /* count, ndim */
    EVI_CAUSE_TOO_MANY_AXES,
    EVI_CAUSE_ZERO_STEP,
    EVI_CAUSE_INDEX_RANGE, /* index, length */
    EVI_CAUSE_BAD_SHAPE,
    EVI_CAUSE_SIZE_MISMATCH, /* size, product of the lengths given */
    EVI_CAUSE_NEEDS_COPY,
    EVI_CAUSE_BROADCAST_LENGTH, /* length, target length */
    EVI_CAUSE_BROADCAST_AXES,   /* ndim, target ndim */
    EVI_CAUSE_NOT_LENGTH_ONE,   /* axis, length */
    EVI_CAUSE_NOT_COMPLEX,
    EVI_CAUSE_NOT_SCALAR,
    EVI_CAUSE_NOT_IN_MEMORY,
    EVI_CAUSE_LAST_AXIS_STRIDED,
    EVI_CAUSE_MISALIGNED, /* new item size */
    EVI_CAUSE_NO_MEMBER   /* member, members */
} evi_view_cause;

/* The failed array keeps the handle of x, so that evcl_free() on it still releases the buffer. */
evcl_array evi_view_fail(const evcl_array *x, evi_view_function function, evi_view_cause cause, int64_t first,
                         int64_t second);

/* Whether a view can be made of *x. If not, *x becomes, or stays, a failed array. */
bool evi_view_begin(evcl_array *x, evi_view_function function);

/* Sets the error for a failed array that was passed as `argument`; with NULL, to just its cause. */
void evi_view_explain(const evcl_array *failed, const char *argument, evi_error *error);

#endif
