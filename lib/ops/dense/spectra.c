/* Eigenvalues and singular values. */
#include "ops/dense/step.h"

#include "ir/promote.h"
#include "ops/dense/lapack.h"

#include <evcl/spectral.h>

enum {
    VALUES_ONLY,
    WITH_VECTORS
};

/* Runs a step whose results are a square matrix's values, and its vectors if the operation's variant has
 * them. */
static bool give_eigenpairs(evi_call *call, const evi_request *request, evi_step_request step,
                            bool is_hermitian)
{
    const bool has_vectors = request->operation->variant == WITH_VECTORS;
    evcl_array a, results[EVI_STEP_ARRAYS];
    if (!evi_take_matrices(call, "a", request->in[0], true, &a, &step.dtype))
        return false;
    const evcl_dtype real = evi_dtype_real(step.dtype), complex = evi_promote_pair(real, EVCL_COMPLEX64);
    const int64_t n = evi_height(&a);
    if (!is_hermitian && !evi_lapack_check(call, n))
        return false;
    step.in[0] = &a;
    step.out[0] = (evi_form){is_hermitian ? real : complex, n, 1};
    step.out[1] = (evi_form){!has_vectors ? 0 : is_hermitian ? step.dtype : complex, n, n};
    step.raises = true;
    step.status = evi_status_of(request, step.status, request->integers[0], 1 + has_vectors);
    return evi_run_step(call, &step, results) &&
           evi_give(call, request->out[0], evi_as_vectors(results[0])) &&
           (!has_vectors || evi_give(call, request->out[1], results[1]));
}

/* The option reads the upper triangle. As the lower one of the transpose, that is the conjugate matrix. */
static bool run_eigh(const evi_job *job)
{
    const evi_operand a = job->options ? evi_transposed(&job->in[0]) : job->in[0];
    return (evi_lapack_is_faster(job->call, &a, evi_is_present(&job->out[1]) ? 2 : 8)
                ? evi_lapack_eigh
                : evi_eigh)(job->call, &a, &job->out[0], &job->out[1], job->options, &job->verdicts);
}

EVI_METHOD(of_hermitian, "linalg.eigh", run_eigh);

static bool plan_eigh(evi_call *call, const evi_request *request)
{
    const evcl_eigh_params *params = request->params;
    return give_eigenpairs(call, request,
                           (evi_step_request){&of_hermitian, params->upper, .status = params->status}, true);
}

static const evi_parameter hermitian[] = {
    ARGUMENT(TYPED, "a|x"),
    {"?UPLO", EVI_TAKES_FLAG, EVI_IN_PARAMS, offsetof(evcl_eigh_params, upper), "L|U"},
    EVI_STATUS_FLAG,
    {0}};

EVI_OPERATION(eigh, "linalg.eigh", plan_eigh, WITH_VECTORS, hermitian, "linalg.eigh(m[:3, :3])",
              .results = "eigenvalues|eigenvectors", .lowers = true);
EVI_OPERATION(eigvalsh, "linalg.eigvalsh", plan_eigh, VALUES_ONLY, hermitian, "linalg.eigvalsh(m[:3, :3])",
              .lowers = true);

static bool run_eig(const evi_job *job)
{
    return evi_lapack_eig(job->call, &job->in[0], &job->out[0], &job->out[1], &job->verdicts);
}

EVI_METHOD(of_any_square, "linalg.eig", run_eig);

static bool plan_eig(evi_call *call, const evi_request *request)
{
    const evcl_eig_params *params = request->params;
    return give_eigenpairs(call, request, (evi_step_request){&of_any_square, .status = params->status},
                           false);
}

static const evi_parameter plain[] = {ARGUMENT(TYPED, "a|x"), EVI_STATUS_FLAG, {0}};

EVI_OPERATION(eig, "linalg.eig", plan_eig, WITH_VECTORS, plain, "linalg.eig(m[:2, :2])",
              .results = "eigenvalues|eigenvectors", .lowers = true);
EVI_OPERATION(eigvals, "linalg.eigvals", plan_eig, VALUES_ONLY, plain, "linalg.eigvals(m[:2, :2])",
              .lowers = true);

static bool run_svd(const evi_job *job)
{
    return (evi_lapack_is_faster(job->call, &job->in[0], evi_is_present(&job->out[0]) ? 1 : 4)
                ? evi_lapack_svd
                : evi_svd)(job->call, &job->in[0], &job->out[0], &job->out[1], &job->out[2], &job->verdicts);
}

EVI_METHOD(by_svd, "linalg.svd", run_svd);

bool evi_run_svd(evi_call *call, const evcl_array *a, evcl_dtype dtype, evi_svd_kind kind, evcl_array *status,
                 evcl_array results[EVI_STEP_ARRAYS])
{
    const int64_t m = evi_height(a), n = evi_width(a), k = EVI_MIN(m, n);
    const evcl_dtype of_vectors = kind == EVI_SVD_VALUES ? 0 : dtype;
    const evi_step_request step = {&by_svd,
                                   .dtype = dtype,
                                   .in = {a},
                                   .out = {{of_vectors, m, kind == EVI_SVD_FULL ? m : k},
                                           {evi_dtype_real(dtype), k, 1},
                                           {of_vectors, kind == EVI_SVD_FULL ? n : k, n}},
                                   .raises = true,
                                   .status = status};
    const bool ran = evi_run_step(call, &step, results);
    results[1] = evi_as_vectors(results[1]);
    return ran;
}

static bool give_svd(evi_call *call, const evi_request *request, evi_svd_kind kind, bool flags_status)
{
    const evcl_svd_params *params = request->params;
    evcl_array a, results[EVI_STEP_ARRAYS];
    evcl_dtype dtype = 0;
    if (!evi_take_matrices(call, "a", request->in[0], false, &a, &dtype) ||
        !evi_run_svd(call, &a, dtype, kind, evi_status_of(request, params->status, flags_status, 3), results))
        return false;
    if (kind == EVI_SVD_VALUES)
        return evi_give(call, request->out[0], results[1]);
    for (int i = 0; i < 3; i++)
        evi_give(call, request->out[i], results[i]);
    return evi_call_ok(call);
}

static bool plan_svd(evi_call *call, const evi_request *request)
{
    const bool has_vectors = request->integers[1] || !call->nested; /* only programs have compute_uv */
    return give_svd(call, request,
                    !has_vectors           ? EVI_SVD_VALUES
                    : request->integers[0] ? EVI_SVD_FULL
                                           : EVI_SVD_REDUCED,
                    request->integers[2]);
}

static bool plan_svdvals(evi_call *call, const evi_request *request)
{
    return give_svd(call, request, EVI_SVD_VALUES, request->integers[0]);
}

EVI_OPERATION(svd, "linalg.svd", plan_svd, 0,
              TAKES(ARGUMENT(TYPED, "a|x"), ARGUMENT(FLAG, "?full_matrices=True"),
                    ARGUMENT(FLAG, "compute_uv=True"), IGNORED(FLAG, "hermitian", NULL), EVI_STATUS_FLAG),
              "linalg.svd(m[:2, :2])", .results = "U|S|Vh", .lowers = true);
EVI_OPERATION(svdvals, "linalg.svdvals", plan_svdvals, 0, plain, "linalg.svdvals(m[:2, :2])", .lowers = true);
