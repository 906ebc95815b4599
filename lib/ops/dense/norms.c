/* Norms of matrices, and condition numbers. */
#include "ops/dense/step.h"

#include "base/scalar.h"
#include "operations.h"

#include <evcl/dense.h>
#include <evcl/reduction.h>
#include <evcl/spectral.h>
#include <evcl/view.h>
#include <math.h>

typedef struct norm {
    evcl_named_norm named;
    double order; /* if it has no name */
} norm;

/* *chosen starts as the default. */
static bool choose_norm(evi_call *call, const evcl_array *ord, evcl_named_norm named, norm *chosen)
{
    const bool has_order = !evi_array_is_zeroed(ord);
    const bool is_real = evi_is_scalar(ord) && !evi_is_variable(ord) && evi_dtype_is_valid(ord->dtype) &&
                         !evi_dtype_is_complex(ord->dtype);
    const double size = is_real ? fabs(evi_scalar_real(ord)) : 0;
    if ((unsigned)named > EVCL_NORM_NUCLEAR ||
        (has_order && (named || !(size == 1 || size == 2 || isinf(size)))))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "a norm of matrices is one of 'fro', 'nuc', 1, -1, 2, -2, inf and -inf");
    if (has_order || named)
        *chosen = (norm){named, has_order ? evi_scalar_real(ord) : 0};
    return true;
}

static evcl_array norm_of(evi_call *call, const evcl_array *a, evcl_dtype dtype, norm kind)
{
    const evcl_reduce_params *last_axis = EVCL_PARAMS(reduce, .axes = EVCL_AXES(-1));
    evcl_array svd[EVI_STEP_ARRAYS], sizes;
    if (kind.named == EVCL_NORM_FROBENIUS)
        return evi_do(call, vector_norm, .in = {a},
                      .params = EVCL_PARAMS(vector_norm, .axes = EVCL_AXES(-2, -1)));
    if (kind.named == EVCL_NORM_NUCLEAR || fabs(kind.order) == 2) {
        evi_run_svd(call, a, dtype, EVI_SVD_VALUES, NULL, svd);
        sizes = svd[1];
    } else {
        const evcl_axes summed = EVCL_AXES(isinf(kind.order) ? -1 : -2);
        sizes = evi_do(call, vector_norm, .in = {a},
                       .params = EVCL_PARAMS(vector_norm, .axes = summed, .ord = evcl_int(1)));
    }
    if (kind.order < 0)
        return evi_do(call, min, .in = {&sizes}, .params = last_axis);
    /* The largest of no sizes is 0, as their sum is. */
    return kind.named || !evi_array_size(a) ? evi_do(call, sum, .in = {&sizes}, .params = last_axis)
                                            : evi_do(call, max, .in = {&sizes}, .params = last_axis);
}

static bool give_for_each(evi_call *call, evcl_array *out, evcl_array result, bool keepdims)
{
    return evi_give(call, out, keepdims ? evcl_expand_dims(evcl_expand_dims(result, -1), -1) : result);
}

#define PARAMS evcl_matrix_norm_params
#define ORDER(keywords)                                                             \
    {                                                                               \
        keywords, EVI_TAKES_SCALAR, EVI_IN_PARAMS, offsetof(PARAMS, ord), "fro|nuc" \
    }
_Static_assert(offsetof(PARAMS, named) == offsetof(PARAMS, ord) + sizeof(evcl_array),
               "a string goes to the next field");

static bool plan_matrix_norm(evi_call *call, const evi_request *request)
{
    const PARAMS *params = request->params;
    norm kind = {.named = EVCL_NORM_FROBENIUS};
    evcl_array a;
    evcl_dtype dtype = 0;
    return evi_take_matrices(call, "a", request->in[0], false, &a, &dtype) &&
           choose_norm(call, &params->ord, params->named, &kind) &&
           give_for_each(call, request->out[0], norm_of(call, &a, dtype, kind), params->keepdims);
}

EVI_OPERATION(matrix_norm, "linalg.matrix_norm", plan_matrix_norm, 0,
              TAKES(ARGUMENT(TYPED, "x"), FIELD(FLAG, "*keepdims", keepdims), ORDER("ord")),
              "linalg.matrix_norm(m, ord=1)", .lowers = true);

static evcl_array infinite_where(evi_call *call, const evcl_array *condition, const evcl_array *x)
{
    const evcl_array infinity = evcl_float(INFINITY);
    return evi_do(call, where, .in = {condition, &infinity, x});
}

static evcl_array ratio_of_singular_values(evi_call *call, const evcl_array *a, evcl_dtype dtype,
                                           bool inverted)
{
    evcl_array svd[EVI_STEP_ARRAYS];
    evi_run_svd(call, a, dtype, EVI_SVD_VALUES, NULL, svd);
    const evcl_array ends[] = {evcl_index(svd[1], -1, 0), evcl_index(svd[1], -1, -1)};
    const evcl_array ratio = evi_do(call, divide, .in = {&ends[inverted], &ends[!inverted]});
    const evcl_array of_zeros = evi_do(call, isnan, .in = {&ratio});
    return infinite_where(call, &of_zeros, &ratio);
}

/* A singular matrix stands in for its own inverse, which is not finite and so would fail a nuclear norm. */
static evcl_array product_of_norms(evi_call *call, const evcl_array *a, evcl_dtype dtype, norm kind)
{
    evcl_array inverse = {0}, status = {0};
    evi_perform(
        call,
        &(evi_request){&evi_operation_inv, {&inverse}, {a}, .params = EVCL_PARAMS(inv, .status = &status)});
    const evcl_array zero = evcl_int(0), is_singular = evi_do(call, not_equal, .in = {&status, &zero});
    const evcl_array mask = evcl_expand_dims(evcl_expand_dims(is_singular, -1), -1);
    inverse = evi_do(call, where, .in = {&mask, a, &inverse});
    if (!evi_call_ok(call))
        return (evcl_array){0};
    const evcl_array norms[] = {norm_of(call, a, dtype, kind), norm_of(call, &inverse, dtype, kind)};
    const evcl_array product = evi_do(call, multiply, .in = {&norms[0], &norms[1]});
    return infinite_where(call, &is_singular, &product);
}

static bool plan_cond(evi_call *call, const evi_request *request)
{
    const PARAMS *params = request->params;
    norm kind = {.order = 2};
    evcl_array a;
    evcl_dtype dtype = 0;
    if (!choose_norm(call, &params->ord, params->named, &kind) ||
        !evi_take_matrices(call, "a", request->in[0], fabs(kind.order) != 2, &a, &dtype))
        return false;
    if (!evi_height(&a) || !evi_width(&a))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "an empty matrix has no condition number");
    const evcl_array result = fabs(kind.order) == 2
                                  ? ratio_of_singular_values(call, &a, dtype, kind.order < 0)
                                  : product_of_norms(call, &a, dtype, kind);
    return give_for_each(call, request->out[0], result, params->keepdims);
}

EVI_OPERATION(cond, "linalg.cond", plan_cond, 0, TAKES(ARGUMENT(TYPED, "x"), ORDER("?p")),
              "linalg.cond(m[:2, :2])", .lowers = true);

typedef struct norm_params {
    size_t size;
    evcl_array ord;
    evcl_named_norm named;
    evcl_axes axes;
    bool keepdims;
} norm_params;

/* Over two axes, NumPy's `ord` picks a norm of matrices. Without it, that is the norm of all their elements.
 */
static bool plan_norm(evi_call *call, const evi_request *request)
{
    const norm_params *params = request->params;
    const evcl_array x = evi_input(call, "x", request->in[0]);
    const int count = params->axes.count ? params->axes.count : x.ndim;
    if (!params->named && (!params->ord.dtype || count == 1)) {
        const evcl_vector_norm_params *of_vectors =
            EVCL_PARAMS(vector_norm, .axes = params->axes, .keepdims = params->keepdims, .ord = params->ord);
        return evi_give(call, request->out[0], evi_do(call, vector_norm, .in = {&x}, .params = of_vectors));
    }
    const evcl_axes pair = params->axes.count ? params->axes : EVCL_AXES(0, 1);
    evi_axis_set set;
    if (count != 2)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "that ord needs %s; see linalg.vector_norm and linalg.matrix_norm",
                        params->named ? "two axes" : "one axis or two");
    if (!evi_axes_check(&pair, x.ndim, &set, &call->error))
        return false;
    const evcl_array matrices = evi_with_axes_last(call, &x, &pair);
    evcl_array result =
        evi_do(call, matrix_norm, .in = {&matrices},
               .params = EVCL_PARAMS(matrix_norm, .ord = params->ord, .named = params->named));
    for (int axis = 0; params->keepdims && axis < x.ndim; axis++)
        result = evi_has_axis(set, axis) ? evcl_expand_dims(result, axis) : result;
    return evi_give(call, request->out[0], result);
}

#undef PARAMS
#define PARAMS norm_params
EVI_OPERATION(norm, "linalg.norm", plan_norm, 0,
              TAKES(ARGUMENT(TYPED, "x"), ORDER("?ord"), FIELD(AXES, "axis", axes),
                    FIELD(FLAG, "keepdims", keepdims)),
              "linalg.norm(m, 1, axis=0)", .lowers = true);
