/* LU, Cholesky's and QR factorisations, and determinants. */
#include "ops/dense/step.h"

#include "operations.h"

#include <evcl/dense.h>
#include <evcl/reduction.h>
#include <evcl/view.h>

static bool run_lu(const evi_job *job)
{
    const evi_lu_results results = {.lu = job->out[0], .pivots = job->out[1], .factors = job->out[2]};
    return evi_lu(job->call, &job->in[0], &results, &job->verdicts);
}

EVI_METHOD(by_lu, "linalg.lu_factor", run_lu);

static bool plan_lu_factor(evi_call *call, const evi_request *request)
{
    const evcl_lu_factor_params *params = request->params;
    evcl_array a, results[EVI_STEP_ARRAYS];
    evi_step_request step = {&by_lu, .in = {&a},
                             .status = evi_status_of(request, params->status, request->integers[0], 2)};
    if (!evi_take_matrices(call, "a", request->in[0], false, &a, &step.dtype))
        return false;
    step.out[0] = (evi_form){step.dtype, evi_height(&a), evi_width(&a)};
    step.out[1] = (evi_form){EVCL_INT32, EVI_MIN(evi_height(&a), evi_width(&a)), 1};
    return evi_run_step(call, &step, results) && evi_give(call, request->out[0], results[0]) &&
           evi_give(call, request->out[1], evi_as_vectors(results[1]));
}

#define CHECKS_NOTHING IGNORED(FLAG, "overwrite_a", NULL), IGNORED(FLAG, "check_finite", NULL)

EVI_OPERATION(lu_factor, "linalg.lu_factor", plan_lu_factor, 0,
              TAKES(ARGUMENT(TYPED, "a"), IGNORED(FLAG, "?overwrite_a", NULL),
                    IGNORED(FLAG, "check_finite", NULL), EVI_STATUS_FLAG),
              "linalg.lu_factor(m[:2, :2])", .results = "lu|piv", .lowers = true);

/* Vectors whose products are the determinants. */
static evcl_array determinant_factors(evi_call *call, const evcl_array *given)
{
    evcl_array a, results[EVI_STEP_ARRAYS];
    evi_step_request step = {&by_lu, .in = {&a}};
    if (!evi_take_matrices(call, "a", given, true, &a, &step.dtype))
        return (evcl_array){0};
    step.out[2] = (evi_form){step.dtype, evi_height(&a), 1};
    return evi_run_step(call, &step, results) ? evi_as_vectors(results[2]) : (evcl_array){0};
}

#define LAST_AXIS EVCL_PARAMS(reduce, .axes = EVCL_AXES(-1))

/* Adding zero turns -0 into 0. */
static evcl_array without_negative_zero(evi_call *call, evcl_array x)
{
    const evcl_array zero = evcl_int(0);
    return evi_do(call, add, .in = {&x, &zero});
}

static evcl_array sign_of_product(evi_call *call, const evcl_array *factors)
{
    const evcl_array signs = evi_do(call, sign, .in = {factors});
    const evcl_array product = evi_do(call, prod, .in = {&signs}, .params = LAST_AXIS);
    return evi_dtype_is_complex(product.dtype) ? evi_do(call, sign, .in = {&product}) : product;
}

/* Only a real product is safe from overflow on the way. */
static bool plan_det(evi_call *call, const evi_request *request)
{
    const evcl_array factors = determinant_factors(call, request->in[0]);
    const bool is_complex = evi_dtype_is_complex(factors.dtype);
    const evcl_array reals = is_complex ? evi_do(call, abs, .in = {&factors}) : factors;
    evcl_array product = evi_do(call, prod, .in = {&reals}, .params = LAST_AXIS);
    if (is_complex) {
        const evcl_array sign = sign_of_product(call, &factors);
        product = evi_do(call, multiply, .in = {&sign, &product});
    }
    return evi_give(call, request->out[0], without_negative_zero(call, product));
}

static bool plan_slogdet(evi_call *call, const evi_request *request)
{
    const evcl_array factors = determinant_factors(call, request->in[0]);
    const evcl_array sizes = evi_do(call, abs, .in = {&factors}),
                     logarithms = evi_do(call, log, .in = {&sizes});
    return evi_give(call, request->out[0], without_negative_zero(call, sign_of_product(call, &factors))) &&
           evi_give(call, request->out[1], evi_do(call, sum, .in = {&logarithms}, .params = LAST_AXIS));
}

EVI_OPERATION(det, "linalg.det", plan_det, 0, TAKES(ARGUMENT(TYPED, "a|x")), "linalg.det(m[:2, :2])",
              .lowers = true);
EVI_OPERATION(slogdet, "linalg.slogdet", plan_slogdet, 0, TAKES(ARGUMENT(TYPED, "a|x")),
              "linalg.slogdet(m[:2, :2])", .results = "sign|logabsdet", .lowers = true);

/* The option asks for the upper factor, whose transpose is the lower factor of the transpose. */
static bool run_cholesky(const evi_job *job)
{
    const evi_operand a = job->options ? evi_transposed(&job->in[0]) : job->in[0];
    const evi_operand factor = job->options ? evi_transposed(&job->out[0]) : job->out[0];
    return evi_cholesky(job->call, &a, &factor, &job->verdicts);
}

EVI_METHOD(by_cholesky, "linalg.cholesky", run_cholesky);

static bool give_cholesky(evi_call *call, const evi_request *request, bool upper, evcl_array *status)
{
    evcl_array a, results[EVI_STEP_ARRAYS];
    evi_step_request step = {&by_cholesky, upper, .in = {&a}, .raises = true, .status = status};
    if (!evi_take_matrices(call, "a", request->in[0], true, &a, &step.dtype))
        return false;
    step.out[0] = (evi_form){step.dtype, evi_height(&a), evi_height(&a)};
    return evi_run_step(call, &step, results) && evi_give(call, request->out[0], results[0]);
}

#define PARAMS evcl_cholesky_params
static bool plan_cholesky(evi_call *call, const evi_request *request)
{
    const PARAMS *params = request->params;
    return give_cholesky(call, request, params->upper,
                         evi_status_of(request, params->status, request->integers[0], 1));
}

/* The variant also gives `lower`, for cho_solve. */
static bool plan_scipy_cholesky(evi_call *call, const evi_request *request)
{
    const bool lower = request->integers[0];
    if (request->operation->variant)
        *request->out[1] = evcl_bool(lower);
    return give_cholesky(call, request, !lower, evi_status_of(request, NULL, request->integers[1], 2));
}

static const evi_parameter as_in_scipy[] = {
    ARGUMENT(TYPED, "a"), ARGUMENT(FLAG, "?lower"), CHECKS_NOTHING, EVI_STATUS_FLAG, {0}};

EVI_OPERATION(cholesky, "linalg.cholesky", plan_cholesky, 0,
              TAKES(ARGUMENT(TYPED, "a|x"), FIELD(FLAG, "*upper", upper), ARGUMENT(FLAG, "status")),
              "linalg.cholesky(m[1:3, :2])", .lowers = true);
EVI_OPERATION(scipy_cholesky, "scipy.linalg.cholesky", plan_scipy_cholesky, 0, as_in_scipy,
              "scipy.linalg.cholesky(m[1:3, :2], lower=True)", .lowers = true);
EVI_OPERATION(cho_factor, "linalg.cho_factor", plan_scipy_cholesky, 1, as_in_scipy,
              "linalg.cho_factor(m[1:3, :2], lower=True)", .results = "c|lower", .lowers = true);

static bool run_qr(const evi_job *job)
{
    return evi_qr(job->call, &job->in[0], &job->out[0], &job->out[1], false);
}

EVI_METHOD(by_qr, "linalg.qr", run_qr);

#undef PARAMS
#define PARAMS evcl_qr_params
static bool plan_qr(evi_call *call, const evi_request *request)
{
    const evcl_qr_mode mode = ((const PARAMS *)request->params)->mode;
    evcl_array a, results[EVI_STEP_ARRAYS];
    evi_step_request step = {&by_qr, .in = {&a}};
    if ((unsigned)mode > EVCL_QR_R)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.mode is %d, which is no evcl_qr_mode",
                        (int)mode);
    if (!evi_take_matrices(call, "a", request->in[0], false, &a, &step.dtype))
        return false;
    const int64_t m = evi_height(&a), n = evi_width(&a), inner = mode == EVCL_QR_COMPLETE ? m : EVI_MIN(m, n);
    const bool has_q = request->out[0] && mode != EVCL_QR_R;
    step.out[0] = (evi_form){has_q ? step.dtype : 0, m, inner};
    step.out[1] = (evi_form){step.dtype, inner, n};
    return evi_run_step(call, &step, results) && (!has_q || evi_give(call, request->out[0], results[0])) &&
           evi_give(call, request->out[1], results[1]);
}

EVI_OPERATION(qr, "linalg.qr", plan_qr, 0,
              TAKES(ARGUMENT(TYPED, "a|x"), CHOICE("?mode", mode, "reduced|complete|r")),
              "linalg.qr(m[:3, :2])", .results = "Q|R", .lowers = true);
