/* The products that sum over one pair of axes: inner, dot of any arrays, matvec and vecmat. */
#include "ops/linalg/contraction.h"

#include "operations.h"

#include <evcl/linalg.h>

#include <inttypes.h>

enum {
    INNER,
    DOT,
    MATVEC,
    VECMAT
};

/* Labels. Those below are for the other axes. */
enum {
    SUMMED = 2 * EVCL_MAX_DIMS,
    SIDE /* of a matrix, which the result keeps */
};

static bool begin(evi_call *call, const evi_request *request, evi_factor *factors,
                  evi_contraction *contraction)
{
    for (int i = 0; i < 2; i++) {
        factors[i].array = evi_input(call, i ? "y" : "x", request->in[i]);
        factors[i].labels.count = factors[i].array.ndim;
    }
    *contraction =
        (evi_contraction){2, factors, .dtype = ((const evcl_inner_params *)request->params)->dtype};
    return evi_call_ok(call);
}

static bool check_summed(evi_call *call, const evcl_array *x, int x_axis, const evcl_array *y, int y_axis)
{
    return x->shape[x_axis] == y->shape[y_axis] ||
           evi_fail(&call->error, EVCL_ERROR_SHAPE,
                    "in shapes %s and %s, the summed axes have lengths %" PRId64 " and %" PRId64,
                    EVI_ARRAY_SHAPE_TEXT(x), EVI_ARRAY_SHAPE_TEXT(y), x->shape[x_axis], y->shape[y_axis]);
}

/* The result has the other axes of x, and then those of y. */
static bool plan_inner(evi_call *call, const evi_request *request)
{
    evi_factor factors[2];
    evi_contraction contraction;
    if (!begin(call, request, factors, &contraction))
        return false;
    const evcl_array *x = &factors[0].array, *y = &factors[1].array;
    const bool sums = x->ndim && y->ndim;
    const int summed[2] = {x->ndim - 1, y->ndim - 1 - (request->operation->variant == DOT && y->ndim > 1)};
    if (sums && !check_summed(call, x, summed[0], y, summed[1]))
        return false;
    if (x->ndim + y->ndim - 2 * sums > EVCL_MAX_DIMS)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "the result would have more than %d axes",
                        EVCL_MAX_DIMS);
    evi_labels *result = &contraction.result;
    for (int i = 0; i < 2; i++)
        for (int axis = 0; axis < factors[i].labels.count; axis++) {
            const int label = sums && axis == summed[i] ? SUMMED : result->count;
            factors[i].labels.of_axis[axis] = (uint8_t)label;
            if (label != SUMMED)
                result->of_axis[result->count++] = (uint8_t)label;
        }
    return evi_contract(call, &contraction);
}

static void label_stack(evi_labels *labels, int leading, int own_axes)
{
    const int count = labels->count - own_axes;
    for (int axis = 0; axis < count; axis++)
        labels->of_axis[axis] = (uint8_t)(leading - count + axis);
}

static bool plan_matvec(evi_call *call, const evi_request *request)
{
    const int from_left = request->operation->variant == VECMAT;
    evi_factor factors[2], *matrix = &factors[from_left], *vector = &factors[!from_left];
    evi_contraction contraction;
    if (!begin(call, request, factors, &contraction))
        return false;
    const int matrix_axes = matrix->array.ndim, vector_axes = vector->array.ndim;
    if (matrix_axes < 2 || vector_axes < 1)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "it takes %s, not shapes %s and %s",
                        from_left ? "vectors and matrices" : "matrices and vectors",
                        EVI_ARRAY_SHAPE_TEXT(&factors[0].array), EVI_ARRAY_SHAPE_TEXT(&factors[1].array));
    if (!check_summed(call, &factors[0].array, factors[0].array.ndim - 1, &factors[1].array,
                      factors[1].array.ndim - 1 - from_left))
        return false;
    if (from_left && evi_dtype_is_complex(vector->array.dtype))
        vector->array = evi_do(call, conj, .in = {&vector->array});
    const int leading = EVI_MAX(matrix_axes - 2, vector_axes - 1);
    contraction.result.count = leading + 1;
    label_stack(&matrix->labels, leading, 2);
    label_stack(&vector->labels, leading, 1);
    label_stack(&contraction.result, leading, 1);
    matrix->labels.of_axis[matrix_axes - 1 - from_left] = vector->labels.of_axis[vector_axes - 1] = SUMMED;
    matrix->labels.of_axis[matrix_axes - 2 + from_left] = contraction.result.of_axis[leading] = SIDE;
    return evi_contract(call, &contraction);
}

#define PARAMS evcl_inner_params
static const evi_parameter operands[] = {
    ARGUMENT(TYPED, "x1|a"), ARGUMENT(TYPED, "x2|b"), FIELD(DTYPE, "*dtype", dtype), {0}};

EVI_OPERATION(inner, "inner", plan_inner, INNER, operands, "inner(m, m)", .lowers = true);
EVI_OPERATION(dot_of_arrays, "dot|.dot", plan_inner, DOT, operands, "dot(m, m)", .lowers = true);
EVI_OPERATION(matvec, "matvec", plan_matvec, MATVEC, operands, "matvec(m, m[0])", .lowers = true);
EVI_OPERATION(vecmat, "vecmat", plan_matvec, VECMAT, operands, "vecmat(m[0], m)", .lowers = true);
