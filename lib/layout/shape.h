/* Shapes, axis lists and broadcasting. */
#ifndef EVI_SHAPE_H
#define EVI_SHAPE_H

#include "base/dtype.h"
#include "base/error.h"

#include <evcl/array.h>

/* Bit i stands for axis i. */
typedef uint32_t evi_axis_set;

static inline bool evi_has_axis(evi_axis_set set, int axis)
{
    return set >> axis & 1;
}

static inline evi_axis_set evi_all_axes(int ndim)
{
    return (UINT32_C(1) << ndim) - 1;
}

/* A shape as Python prints it, without spaces. Use it within one expression: evi_dims_text(...).text. */
typedef struct evi_shape_text {
    char text[EVCL_MAX_DIMS * 21 + 4];
} evi_shape_text;

evi_shape_text evi_dims_text(int ndim, const int64_t *dims);

#define EVI_SHAPE_TEXT(shape) (evi_dims_text((shape)->ndim, (shape)->dims).text)
#define EVI_ARRAY_SHAPE_TEXT(array) (evi_dims_text((array)->ndim, (array)->shape).text)

/* The number of elements, or -1 for a bad ndim, a negative length, or a size in bytes that overflows. As in
 * NumPy, a zero length does not excuse the others, which keeps strides in range. */
int64_t evi_dims_count(int ndim, const int64_t *dims, size_t item_size);

/* The same with a message. */
bool evi_shape_check(const evcl_shape *shape, evcl_dtype dtype, evi_error *error);

static inline int64_t evi_shape_count(const evcl_shape *shape)
{
    return evi_dims_count(shape->ndim, shape->dims, 1);
}

bool evi_same_shape(const evcl_shape *a, const evcl_shape *b);
evcl_shape evi_array_shape(const evcl_array *array);
bool evi_array_has_shape(const evcl_array *array, const evcl_shape *shape);

/* Whether dtype, shape and the strides that matter agree. The offsets need not. */
bool evi_same_layout(const evcl_array *a, const evcl_array *b);

/* Whether two views of one buffer have the same element in every place. */
bool evi_same_elements(const evcl_array *a, const evcl_array *b);

/* A C-order layout at offset 0, without a buffer. The shape must be valid. */
evcl_array evi_dense_layout(evcl_dtype dtype, const evcl_shape *shape);

/* Turns a possibly negative axis into 0..ndim-1, or -1 if it is out of range. */
int evi_axis_normalise(int axis, int ndim);

typedef enum evi_axes_fault {
    EVI_AXES_VALID,
    EVI_AXES_BAD_COUNT,
    EVI_AXES_OUT_OF_RANGE,
    EVI_AXES_REPEATED
} evi_axes_fault;

/* The set that a list names, all axes for a zeroed one. On a fault, *culprit is the axis or the count. */
evi_axes_fault evi_axes_collect(const evcl_axes *axes, int ndim, evi_axis_set *set, int *culprit);

/* The same with a message. */
bool evi_axes_check(const evcl_axes *axes, int ndim, evi_axis_set *set, evi_error *error);

/* Widens *shape so that `array` broadcasts to it. On a failure *shape is unchanged. */
bool evi_broadcast_with(evcl_shape *shape, const evcl_array *array, evi_error *error);

bool evi_broadcasts_to(const evcl_array *array, const evcl_shape *shape);

/* The strides of `array` over `ndim` axes that it broadcasts to: 0 wherever it repeats. */
void evi_broadcast_strides(const evcl_array *array, int ndim, int64_t *strides);

#endif
