/* tensordot, as one product of matrices: the kept axes of x by the summed ones, times the summed axes of y by
 * its kept ones. */
#include "ops/linalg/linalg.h"

#include "base/scalar.h"
#include "operations.h"
#include "ops/indexing/operands.h"
#include "ops/operation.h"

#include <evcl/view.h>

#include <inttypes.h>

enum {
    USUAL_PAIRS = 2
};

typedef struct division {
    evcl_axes kept, summed;
} division;

/* Without a list, the summed axes are `pairs` of them from `first` on. */
static bool divide_axes(evi_call *call, const char *name, const evcl_array *operand, const evcl_axes *listed,
                        int first, int pairs, division *axes)
{
    if (!listed->count && pairs > operand->ndim)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "%s has shape %s, which lacks %d axes to sum over",
                        name, EVI_ARRAY_SHAPE_TEXT(operand), pairs);
    evcl_axes summed = listed->count ? *listed : pairs ? (evcl_axes){.count = pairs} : EVCL_NO_AXES;
    for (int i = 0; !listed->count && i < pairs; i++)
        summed.axis[i] = first + i;
    evi_axis_set set;
    if (!evi_axes_check(&summed, operand->ndim, &set, &call->error))
        return false;
    *axes = (division){0};
    for (int i = 0; i < summed.count; i++)
        axes->summed.axis[axes->summed.count++] = evi_axis_normalise(summed.axis[i], operand->ndim);
    for (int axis = 0; axis < operand->ndim; axis++)
        if (!evi_has_axis(set, axis))
            axes->kept.axis[axes->kept.count++] = axis;
    return true;
}

static bool pair_axes(evi_call *call, const evcl_array *x, const evcl_array *y,
                      const evcl_tensordot_params *params, division *of_x, division *of_y)
{
    int listed = params->x_axes.count ? params->x_axes.count : params->y_axes.count;
    int pairs = listed ? EVI_MAX(listed, 0) : USUAL_PAIRS;
    if (!divide_axes(call, "x", x, &params->x_axes, x->ndim - pairs, pairs, of_x) ||
        !divide_axes(call, "y", y, &params->y_axes, 0, pairs, of_y))
        return false;
    if (of_x->summed.count != of_y->summed.count)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "it cannot pair %d axes of x with %d of y",
                        of_x->summed.count, of_y->summed.count);
    for (int i = 0; i < pairs; i++) {
        int ours = of_x->summed.axis[i], theirs = of_y->summed.axis[i];
        if (x->shape[ours] != y->shape[theirs])
            return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                            "axis %d of x has length %" PRId64 ", but axis %d of y has length %" PRId64, ours,
                            x->shape[ours], theirs, y->shape[theirs]);
    }
    int ndim = of_x->kept.count + of_y->kept.count;
    return ndim <= EVCL_MAX_DIMS ||
           evi_fail(&call->error, EVCL_ERROR_SHAPE, "the result would have %d axes, but the most is %d", ndim,
                    EVCL_MAX_DIMS);
}

static void append_lengths(evcl_shape *shape, const evcl_array *operand, const evcl_axes *axes)
{
    for (int i = 0; i < axes->count; i++)
        shape->dims[shape->ndim++] = operand->shape[axes->axis[i]];
}

/* Copies only if the axes of a side do not merge. */
static evcl_array as_matrix(evi_call *call, const evi_operand *operand, evcl_dtype dtype,
                            const evcl_axes *rows, const evcl_axes *columns)
{
    evcl_array x = evi_nested_array(operand);
    evcl_shape shape = EVCL_SHAPE(1, 1);
    evcl_axes order = {0};
    for (int side = 0; side < 2; side++) {
        const evcl_axes *axes = side ? columns : rows;
        for (int i = 0; i < axes->count; i++) {
            order.axis[order.count++] = axes->axis[i];
            shape.dims[side] *= x.shape[axes->axis[i]];
        }
    }
    x = order.count ? evcl_permute_dims(x, order) : x;
    if (evi_is_scalar(&x) || (evcl_reshape(x, shape).flags & EVCL_ARRAY_FAILED))
        x = evi_do(call, astype, .in = {&x}, .dtype = dtype);
    return evcl_reshape(x, shape);
}

static bool lower_tensordot(evi_call *call, const evi_request *request)
{
    const evcl_tensordot_params *params = request->params;
    evi_operand factors[2];
    evcl_dtype dtype = params->dtype;
    division of_x, of_y;
    evcl_shape shape = EVCL_SHAPE_0D;
    if (!evi_product_inputs(call, request, factors, &dtype) ||
        !pair_axes(call, request->in[0], request->in[1], params, &of_x, &of_y))
        return false;
    append_lengths(&shape, request->in[0], &of_x.kept);
    append_lengths(&shape, request->in[1], &of_y.kept);
    const evcl_array x = as_matrix(call, &factors[0], dtype, &of_x.kept, &of_x.summed),
                     y = as_matrix(call, &factors[1], dtype, &of_y.summed, &of_y.kept);
    const evcl_array product =
        evi_do(call, matmul, .in = {&x, &y}, .params = EVCL_PARAMS(matmul, .dtype = dtype));
    return evi_give(call, request->out[0], evcl_reshape(product, shape));
}

#define PARAMS evcl_tensordot_params
EVI_OPERATION(tensordot, "tensordot|linalg.tensordot", lower_tensordot, 0,
              TAKES(ARGUMENT(TYPED, "x1|a"), ARGUMENT(TYPED, "x2|b"), FIELD(SUMMED_AXES, "?axes", x_axes)),
              .example = "tensordot(m, m)", .lowers = true);
