/* Linear systems: solve and inv, and SciPy's solvers from a factor. */
#include "ops/dense/step.h"

#include "base/scalar.h"
#include "operations.h"

#include <evcl/dense.h>
#include <evcl/view.h>

enum {
    TRANSPOSES = 1,
    CONJUGATES = 2,
    IS_LOWER = 4,
    IS_UNIT = 8
};

#define CHECKS_NOTHING IGNORED(FLAG, "overwrite_b", NULL), IGNORED(FLAG, "check_finite", NULL)

/* Runs a step on the matrices `a` and the right-hand sides `b`, and gives its solution. */
static bool give_solution(evi_call *call, const evi_request *request, evi_step_request step,
                          const evcl_array *b)
{
    evcl_array a, sides, results[EVI_STEP_ARRAYS];
    if (!evi_take_matrices(call, "a", request->in[0], true, &a, &step.dtype) ||
        (b && !evi_take_sides(call, b, &a, &sides, &step.dtype)))
        return false;
    step.in[0] = &a;
    step.in[1] = b ? &sides : NULL;
    step.out[0] = (evi_form){step.dtype, evi_height(&a), evi_width(b ? &sides : &a)};
    step.raises = true;
    step.status = evi_status_of(request, step.status, request->integers[0], 1);
    return evi_run_step(call, &step, results) &&
           evi_give(call, request->out[0], b && b->ndim == 1 ? evi_as_vectors(results[0]) : results[0]);
}

static bool add_transposition(evi_call *call, evcl_transposition trans, int *options)
{
    *options |= (trans ? TRANSPOSES : 0) | (trans == EVCL_CONJUGATE_TRANSPOSED ? CONJUGATES : 0);
    return (unsigned)trans <= EVCL_CONJUGATE_TRANSPOSED ||
           evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "trans is %d, but must be 0, 1 or 2", (int)trans);
}

static bool run_solve(const evi_job *job)
{
    return evi_lu(job->call, &job->in[0], &(evi_lu_results){.x = job->out[0], .b = job->in[1]},
                  &job->verdicts);
}

EVI_METHOD(solving, "linalg.solve", run_solve);

static bool plan_solve(evi_call *call, const evi_request *request)
{
    const evcl_solve_params *params = request->params;
    return give_solution(call, request, (evi_step_request){&solving, .status = params->status},
                         request->in[1]);
}

EVI_OPERATION(solve, "linalg.solve", plan_solve, 0,
              TAKES(ARGUMENT(TYPED, "a|x1"), ARGUMENT(TYPED, "b|x2"), EVI_STATUS_FLAG),
              "linalg.solve(m[:2, :2], v[:2])", .lowers = true);
EVI_OPERATION(inv, "linalg.inv", plan_solve, 0, TAKES(ARGUMENT(TYPED, "a|x"), EVI_STATUS_FLAG),
              "linalg.inv(m[:2, :2])", .lowers = true);

static bool run_lu_solve(const evi_job *job)
{
    return evi_check_diagonal(job->call, &job->in[0], &job->verdicts, NULL, NULL) &&
           evi_lu_substitute(job->call, &job->in[0], &job->in[2], job->options & TRANSPOSES,
                             job->options & CONJUGATES, &job->out[0], &job->in[1]);
}

EVI_METHOD(solving_from_lu, "linalg.lu_solve", run_lu_solve);

static bool plan_lu_solve(evi_call *call, const evi_request *request)
{
    const evcl_lu_solve_params *params = request->params;
    evcl_array lu, pivots = evi_input(call, "pivots", request->in[1]);
    evi_step_request step = {&solving_from_lu, .in[2] = &pivots, .status = params->status};
    if (!evi_take_matrices(call, "lu", request->in[0], true, &lu, &step.dtype) ||
        !add_transposition(call, params->trans, &step.options))
        return false;
    evcl_shape shape = evi_array_shape(&lu);
    shape.ndim--;
    if (!evi_array_has_shape(&pivots, &shape))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "the pivots have shape %s, but must have %s",
                        EVI_ARRAY_SHAPE_TEXT(&pivots), EVI_SHAPE_TEXT(&shape));
    if (!evi_dtype_is_integer(pivots.dtype))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "the pivots must be integers, not %s",
                        evcl_dtype_name(pivots.dtype));
    pivots = evcl_expand_dims(pivots, -1);
    return give_solution(call, request, step, request->in[2]);
}

#define PARAMS evcl_lu_solve_params
EVI_OPERATION(lu_solve, "evcl.lu_solve", plan_lu_solve, 0,
              TAKES(ARGUMENT(TYPED, "lu"), ARGUMENT(TYPED, "piv"), ARGUMENT(TYPED, "b"),
                    CHOICE("?trans=0", trans, "N|T|C"), EVI_STATUS_FLAG),
              "evcl.lu_solve(m[:2, :2], n[:14:13], v[:2])", .lowers = true);

static bool run_triangular(const evi_job *job)
{
    const evi_operand a = job->options & TRANSPOSES ? evi_transposed(&job->in[0]) : job->in[0];
    evi_triangle triangle = {.is_lower = !(job->options & IS_LOWER) != !(job->options & TRANSPOSES),
                             .is_unit = job->options & IS_UNIT,
                             .conjugates = job->options & CONJUGATES};
    return (triangle.is_unit ? evi_acquit(job->call, &job->verdicts)
                             : evi_check_diagonal(job->call, &a, &job->verdicts, NULL, NULL)) &&
           evi_repeat_stack(job->call, &a, &job->out[0], &triangle.a) &&
           evi_substitute(job->call, &triangle, &job->out[0], &job->in[1]);
}

EVI_METHOD(solving_triangle, "linalg.solve_triangular", run_triangular);

#undef PARAMS
#define PARAMS evcl_solve_triangular_params
static bool plan_triangular(evi_call *call, const evi_request *request)
{
    const PARAMS *params = request->params;
    evi_step_request step = {&solving_triangle,
                             (params->lower ? IS_LOWER : 0) | (params->unit_diagonal ? IS_UNIT : 0),
                             .status = params->status};
    return add_transposition(call, params->trans, &step.options) &&
           give_solution(call, request, step, request->in[1]);
}

EVI_OPERATION(solve_triangular, "linalg.solve_triangular", plan_triangular, 0,
              TAKES(ARGUMENT(TYPED, "a"), ARGUMENT(TYPED, "b"), CHOICE("?trans=0", trans, "N|T|C"),
                    FIELD(FLAG, "lower", lower), FIELD(FLAG, "unit_diagonal", unit_diagonal), CHECKS_NOTHING,
                    EVI_STATUS_FLAG),
              "linalg.solve_triangular(m[:2, :2], v[:2], lower=True)", .lowers = true);

/* The transpose of an upper factor is the conjugate of the lower one. */
static bool run_cho_solve(const evi_job *job)
{
    const bool is_lower = job->options & IS_LOWER;
    const evi_operand lower = is_lower ? job->in[0] : evi_transposed(&job->in[0]), *x = &job->out[0];
    evi_triangle forward = {.is_lower = true, .conjugates = !is_lower};
    if (!evi_check_diagonal(job->call, &lower, &job->verdicts, NULL, NULL) ||
        !evi_repeat_stack(job->call, &lower, x, &forward.a))
        return false;
    const evi_triangle backward = {evi_transposed(&forward.a), .conjugates = is_lower};
    return evi_substitute(job->call, &forward, x, &job->in[1]) && evi_substitute(job->call, &backward, x, x);
}

EVI_METHOD(solving_from_cholesky, "linalg.cho_solve", run_cho_solve);

#undef PARAMS
#define PARAMS evcl_cho_solve_params
static bool plan_cho_solve(evi_call *call, const evi_request *request)
{
    const PARAMS *params = request->params;
    const evi_step_request step = {&solving_from_cholesky, params->upper ? 0 : IS_LOWER,
                                   .status = params->status};
    return give_solution(call, request, step, request->in[1]);
}

EVI_OPERATION(cho_solve, "evcl.cho_solve", plan_cho_solve, 0,
              TAKES(ARGUMENT(TYPED, "factor"), ARGUMENT(TYPED, "b"), FIELD(FLAG, "*upper", upper),
                    ARGUMENT(FLAG, "status")),
              "evcl.cho_solve(m[:2, :2], v[:2])", .lowers = true);

/* SciPy's forms take the results of a factorisation as a pair. */
typedef struct pair_params {
    size_t size;
    evcl_array pair[2];
    evcl_transposition trans;
} pair_params;

#undef PARAMS
#define PARAMS pair_params
static bool plan_lu_pair(evi_call *call, const evi_request *request)
{
    const PARAMS *params = request->params;
    evi_request apart = *request;
    apart.in[0] = &params->pair[0];
    apart.in[1] = &params->pair[1];
    apart.in[2] = request->in[0];
    apart.params = EVCL_PARAMS(lu_solve, .trans = params->trans);
    return plan_lu_solve(call, &apart);
}

static bool plan_cho_pair(evi_call *call, const evi_request *request)
{
    const evcl_array *pair = ((const PARAMS *)request->params)->pair;
    if (!evi_is_scalar(&pair[1]) || evi_is_variable(&pair[1]))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "the second item of c_and_lower must be True or False");
    evi_request apart = *request;
    apart.in[0] = &pair[0];
    apart.in[1] = request->in[0];
    apart.params = EVCL_PARAMS(cho_solve, .upper = evi_scalar_real(&pair[1]) == 0);
    return plan_cho_solve(call, &apart);
}

EVI_OPERATION(lu_solve_pair, "linalg.lu_solve", plan_lu_pair, 0,
              TAKES(FIELD(PAIR, "lu_and_piv", pair), ARGUMENT(TYPED, "b"), CHOICE("?trans=0", trans, "N|T|C"),
                    CHECKS_NOTHING, EVI_STATUS_FLAG),
              "linalg.lu_solve(linalg.lu_factor(m[:2, :2]), v[:2])", .lowers = true);
EVI_OPERATION(cho_solve_pair, "linalg.cho_solve", plan_cho_pair, 0,
              TAKES(FIELD(PAIR, "c_and_lower", pair), ARGUMENT(TYPED, "b"),
                    IGNORED(FLAG, "?overwrite_b", NULL), IGNORED(FLAG, "check_finite", NULL),
                    EVI_STATUS_FLAG),
              "linalg.cho_solve((m[:2, :2], True), v[:2])", .lowers = true);
