/* The C functions of <evcl/solvers.h>. */
#include "ops/sparse/calls.h"
#include "ops/sparse/solver.h"

#include "base/params.h"
#include "launch/device_checks.h"
#include "runtime/submit/replay_loops.h"

#include <evcl/solvers.h>
#include <inttypes.h>

evcl_operator evcl_csr_operator(const evcl_csr *matrix)
{
    return (evcl_operator){{EVI_OPERATOR_CSR, .subject = matrix}};
}

evcl_operator evcl_dense_operator(evcl_array matrix)
{
    return (evcl_operator){{EVI_OPERATOR_DENSE, .arrays = {matrix}}};
}

evcl_operator evcl_jacobi(const evcl_csr *matrix)
{
    return (evcl_operator){{EVI_OPERATOR_JACOBI, .subject = matrix}};
}

evcl_operator evcl_recorded_operator(const evcl_recording *recording, evcl_array input, evcl_array output)
{
    return (evcl_operator){{EVI_OPERATOR_FOREIGN, recording, {input, output}}};
}

typedef struct recorded {
    const evcl_recording *recording;
    evcl_array input, output;
} recorded;

static bool cut(evi_solver *s)
{
    return evi_call_ok(s->call) && evi_graph_optimise(s->call->graph) && evi_graph_launch(s->call->graph);
}

static evcl_array replay(evi_solver *s, const void *subject, evcl_array x)
{
    const recorded *op = subject;
    evi_call *call = s->call;
    if (evi_array_size(&op->input) != s->length)
        evi_error_set(&call->error, EVCL_ERROR_SHAPE,
                      "the input of a recorded operator has shape %s, but b has length %" PRId64,
                      EVI_ARRAY_SHAPE_TEXT(&op->input), s->length);
    const evcl_shape shape = evi_array_shape(&op->input);
    if (evi_call_ok(call) &&
        evi_call_check_output(call, "the input of a recorded operator", &op->input, s->dtype, &shape) &&
        evi_set(call, op->input, evcl_reshape(x, shape)) && cut(s))
        evi_call_add_replay(call, op->recording);
    return op->output;
}

static bool take_operator(evi_call *call, const char *name, const evcl_operator *given, evi_operator *op,
                          recorded *own)
{
    evi_operand input;
    switch (given->private_.kind) {
    case EVI_OPERATOR_CSR:
    case EVI_OPERATOR_JACOBI:
        evi_csr_input(call, name, given->private_.subject, &op->matrix);
        break;
    case EVI_OPERATOR_DENSE:
        op->array = evi_input(call, name, given->private_.arrays);
        break;
    case EVI_OPERATOR_FOREIGN:
        if (!evi_call_writable(call, "the input of a recorded operator", given->private_.arrays, &input))
            return false;
        *own = (recorded){given->private_.subject, evi_nested_array(&input),
                          evi_input(call, "the output of a recorded operator", given->private_.arrays + 1)};
        op->subject = own;
        op->array.dtype = own->output.dtype;
        break;
    default:
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "%s is no operator; make one with evcl_csr_operator() or its kin", name);
    }
    op->kind = (evi_operator_kind)given->private_.kind;
    return evi_call_ok(call);
}

/* Of info and rounds. */
static bool plan_verdict(evi_call *call, const evi_request *request)
{
    static const evi_function report = {.name = "report_if", .file = "item/faults.cl"};
    const evi_operand info = evi_nested_operand(request->in[0]), rounds = evi_nested_operand(request->in[1]);
    evi_task task;
    evi_task_begin(&task, call, &EVCL_SHAPE_0D, 0);
    const evi_ref arguments[] = {
        evi_task_read(&task, &info, EVCL_INT64), evi_task_integer(&task, EVI_FAULT_NOT_CONVERGED),
        evi_task_integer(&task, -1), evi_task_read(&task, &rounds, EVCL_INT64), evi_task_faults(&task)};
    evi_task_call(&task, &report, EVCL_INT64, arguments, EVI_COUNT(arguments));
    return evi_task_launch(&task);
}

static const evi_operation verdict = {"convergence check", plan_verdict, .parameters = evi_any_operands};

static void run(evi_solver *s, evi_method *method, const evcl_operator *a, const evcl_array *b,
                const evcl_solver_params *params, recorded recordings[2])
{
    evi_call *call = s->call;
    if (params->restart && method != evi_gmres)
        evi_error_set(&call->error, EVCL_ERROR_ARGUMENT, "params.restart does not apply to this call");
    if (!take_operator(call, "a", a, &s->a, &recordings[0]) ||
        (params->preconditioner.private_.kind &&
         !take_operator(call, "params.preconditioner", &params->preconditioner, &s->preconditioner,
                        &recordings[1])))
        return;
    s->b = evi_input(call, "b", b);
    if (!evi_array_is_zeroed(&params->x0) && params->x0.flags != EVCL_ARRAY_NONE)
        s->x0 = evi_input(call, "params.x0", &params->x0);
    s->rtol = params->rtol < 0 ? 0 : params->rtol == 0 ? 1e-5 : params->rtol;
    s->atol = params->atol;
    s->maxiter = params->maxiter;
    s->restart = params->restart;
    if (evi_solve(s, method) && !params->info)
        evi_perform(call, &(evi_request){&verdict, .in = {&s->info, &s->rounds}});
}

static evcl_event solve(const char *name, evi_method *method, evcl_queue *q, evcl_array *x,
                        const evcl_operator *a, const evcl_array *b, const evcl_solver_params *given,
                        const evcl_wait_list *wait_for)
{
    static const char *const names[] = {"x", "params.info", "params.rounds", "params.residual"};
    evi_sparse_call c;
    recorded recordings[2];
    evcl_solver_params params = {0};
    evi_solver s = {.call = &c.call, .cut = cut, .apply = replay};
    if (evi_sparse_begin(&c, name, q, x, wait_for) &&
        evi_params_read(&params, sizeof params, given, &c.call.error) &&
        (x || evi_fail(&c.call.error, EVCL_ERROR_ARGUMENT, "x is NULL")))
        run(&s, method, a, b, &params, recordings);
    return evi_sparse_end(&c, names, (evcl_array *[]){x, params.info, params.rounds, params.residual},
                          (evcl_array[]){s.x, s.info, s.rounds, s.residual}, EVI_COUNT(names));
}

evcl_event evcl_cg(evcl_queue *q, evcl_array *x, evcl_operator a, evcl_array b, const evcl_cg_params *params,
                   const evcl_wait_list *wait_for)
{
    return solve(__func__, evi_cg, q, x, &a, &b, params, wait_for);
}

evcl_event evcl_bicgstab(evcl_queue *q, evcl_array *x, evcl_operator a, evcl_array b,
                         const evcl_bicgstab_params *params, const evcl_wait_list *wait_for)
{
    return solve(__func__, evi_bicgstab, q, x, &a, &b, params, wait_for);
}

evcl_event evcl_gmres(evcl_queue *q, evcl_array *x, evcl_operator a, evcl_array b,
                      const evcl_gmres_params *params, const evcl_wait_list *wait_for)
{
    return solve(__func__, evi_gmres, q, x, &a, &b, params, wait_for);
}
