/* What follows from the singular values that are not negligible: pinv, lstsq and matrix_rank. */
#include "ops/dense/step.h"

#include "base/scalar.h"
#include "operations.h"

#include <evcl/reduction.h>
#include <evcl/spectral.h>
#include <evcl/view.h>
#include <float.h>

static bool is_given(const evcl_array *array)
{
    return !evi_array_is_zeroed(array) && !(array->flags & EVCL_ARRAY_NONE);
}

static double epsilon_of(const evcl_array *values)
{
    return values->dtype == EVCL_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
}

/* With an axis for the singular values. */
static evcl_array take_tolerance(evi_call *call, const char *name, const evcl_array *given,
                                 const evcl_array *values)
{
    const evcl_array tolerance = evi_input(call, name, given);
    evcl_shape batch = evi_array_shape(values);
    batch.ndim--;
    if (evi_call_ok(call) && evi_dtype_is_complex(tolerance.dtype))
        evi_error_set(&call->error, EVCL_ERROR_DTYPE, "%s must be real", name);
    if (evi_call_ok(call) && !evi_broadcasts_to(&tolerance, &batch))
        evi_error_set(&call->error, EVCL_ERROR_SHAPE,
                      "%s, of shape %s, does not broadcast to the batch's shape, %s", name,
                      EVI_ARRAY_SHAPE_TEXT(&tolerance), EVI_SHAPE_TEXT(&batch));
    return tolerance.ndim ? evcl_expand_dims(tolerance, -1) : tolerance;
}

static evcl_array relative_tolerance(evi_call *call, const evcl_array *a, const evcl_array *rtol,
                                     const evcl_array *values)
{
    return is_given(rtol) ? take_tolerance(call, "rtol", rtol, values)
                          : evcl_float((double)EVI_MAX(evi_height(a), evi_width(a)) * epsilon_of(values));
}

static evcl_array above_share(evi_call *call, const evcl_array *values, evcl_array share)
{
    const evcl_array largest = evcl_slice(*values, -1, 0, 1, 1),
                     bound = evi_do(call, multiply, .in = {&largest, &share});
    return evi_do(call, greater, .in = {values, &bound});
}

static evcl_array adjoint(evi_call *call, const evcl_array *matrices)
{
    const evcl_array turned = evcl_matrix_transpose(*matrices);
    return evi_dtype_is_complex(turned.dtype) ? evi_do(call, conj, .in = {&turned}) : turned;
}

/* V @ (rows / S), with zeros for the values that are not kept. */
static evcl_array back_through(evi_call *call, const evcl_array *svd, const evcl_array *kept,
                               const evcl_array *rows)
{
    const evcl_array values = evcl_expand_dims(svd[1], -1), mask = evcl_expand_dims(*kept, -1),
                     zero = evcl_int(0);
    const evcl_array quotients = evi_do(call, divide, .in = {rows, &values});
    const evcl_array weights = evi_do(call, where, .in = {&mask, &quotients, &zero}),
                     v = adjoint(call, &svd[2]);
    return evi_do(call, matmul, .in = {&v, &weights});
}

#define PARAMS evcl_pinv_params
static bool plan_pinv(evi_call *call, const evi_request *request)
{
    const PARAMS *params = request->params;
    evcl_array a, svd[EVI_STEP_ARRAYS];
    evcl_dtype dtype = 0;
    if (!evi_take_matrices(call, "a", request->in[0], false, &a, &dtype) ||
        !evi_run_svd(call, &a, dtype, EVI_SVD_REDUCED,
                     evi_status_of(request, params->status, request->integers[0], 1), svd))
        return false;
    const evcl_array kept = above_share(call, &svd[1], relative_tolerance(call, &a, &params->rtol, &svd[1]));
    const evcl_array rows = adjoint(call, &svd[0]);
    return evi_give(call, request->out[0], back_through(call, svd, &kept, &rows));
}

EVI_OPERATION(pinv, "linalg.pinv", plan_pinv, 0,
              TAKES(ARGUMENT(TYPED, "a|x"), FIELD(ARRAY, "?rtol|rcond", rtol),
                    IGNORED(FLAG, "hermitian", NULL), EVI_STATUS_FLAG),
              "linalg.pinv(m[:2, :2])", .lowers = true);

static evcl_array squared_residuals(evi_call *call, const evcl_array *a, const evcl_array *x,
                                    const evcl_array *b)
{
    const evcl_array image = evi_do(call, matmul, .in = {a, x}),
                     gap = evi_do(call, subtract, .in = {b, &image});
    const evcl_array sizes = evi_do(call, abs, .in = {&gap}), squares = evi_do(call, square, .in = {&sizes});
    return evi_do(call, sum, .in = {&squares}, .params = EVCL_PARAMS(sum, .axes = EVCL_AXES(-2)));
}

static evcl_array count_kept(evi_call *call, const evcl_array *kept, evcl_dtype dtype)
{
    return evi_do(call, sum, .in = {kept}, .params = EVCL_PARAMS(sum, .axes = EVCL_AXES(-1), .dtype = dtype));
}

static bool plan_lstsq(evi_call *call, const evi_request *request)
{
    const PARAMS *params = request->params;
    evcl_array a, b, svd[EVI_STEP_ARRAYS], *const *out = request->out;
    evcl_dtype dtype = 0;
    if (!evi_take_matrices(call, "a", request->in[0], false, &a, &dtype) ||
        !evi_take_sides(call, request->in[1], &a, &b, &dtype) ||
        !evi_run_svd(call, &a, dtype, EVI_SVD_REDUCED,
                     evi_status_of(request, params->status, request->integers[0], 4), svd))
        return false;
    evcl_array share = relative_tolerance(call, &a, &params->rtol, &svd[1]);
    if (evi_is_scalar(&share) && !evi_is_variable(&share) && evi_scalar_real(&share) < 0)
        share = evcl_float(epsilon_of(&svd[1]));
    const evcl_array kept = above_share(call, &svd[1], share), left = adjoint(call, &svd[0]);
    const evcl_array rows = evi_do(call, matmul, .in = {&left, &b}),
                     x = back_through(call, svd, &kept, &rows);
    /* Before x is given, since its output may be b. */
    const evcl_array residuals = out[1] ? squared_residuals(call, &a, &x, &b) : (evcl_array){0};
    return evi_give(call, out[0], request->in[1]->ndim == 1 ? evi_as_vectors(x) : x) &&
           (!out[1] || evi_give(call, out[1], residuals)) &&
           (!out[2] || evi_give(call, out[2], count_kept(call, &kept, EVCL_INT32))) &&
           (!out[3] || evi_give(call, out[3], svd[1]));
}

EVI_OPERATION(lstsq, "linalg.lstsq", plan_lstsq, 0,
              TAKES(ARGUMENT(TYPED, "a"), ARGUMENT(TYPED, "b"), FIELD(ARRAY, "?rcond|rtol", rtol),
                    EVI_STATUS_FLAG),
              "linalg.lstsq(m[:3, :2], v[:3])", .results = "x|residuals|rank|s", .lowers = true);

#undef PARAMS
#define PARAMS evcl_matrix_rank_params
static bool plan_matrix_rank(evi_call *call, const evi_request *request)
{
    const PARAMS *params = request->params;
    evcl_array a = *request->in[0], svd[EVI_STEP_ARRAYS], kept;
    evcl_dtype dtype = 0;
    if (is_given(&params->tol) && is_given(&params->rtol))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "it takes tol or rtol, but not both");
    for (int missing = evi_call_check_array(call, "a", &a) ? 2 - a.ndim : 0; missing > 0; missing--)
        a = evcl_expand_dims(a, 0);
    if (!evi_take_matrices(call, "a", &a, false, &a, &dtype) ||
        !evi_run_svd(call, &a, dtype, EVI_SVD_VALUES,
                     evi_status_of(request, params->status, request->integers[0], 1), svd))
        return false;
    if (is_given(&params->tol)) {
        const evcl_array bound = take_tolerance(call, "tol", &params->tol, &svd[1]);
        kept = evi_do(call, greater, .in = {&svd[1], &bound});
    } else {
        kept = above_share(call, &svd[1], relative_tolerance(call, &a, &params->rtol, &svd[1]));
    }
    return evi_give(call, request->out[0], count_kept(call, &kept, EVCL_INT64));
}

EVI_OPERATION(matrix_rank, "linalg.matrix_rank", plan_matrix_rank, 0,
              TAKES(ARGUMENT(TYPED, "A|x"), FIELD(ARRAY, "?tol", tol), IGNORED(FLAG, "hermitian", NULL),
                    FIELD(ARRAY, "*rtol", rtol), ARGUMENT(FLAG, "status")),
              "linalg.matrix_rank(m[:2, :2])", .lowers = true);
