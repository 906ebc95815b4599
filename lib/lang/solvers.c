/* scipy.sparse.linalg: the iterative solvers, and linear operators. */
#include "lang/sparse.h"

#include "lang/flow.h"
#include "ops/sparse/solver.h"

#include <inttypes.h>

enum {
    DEEPEST_SOLVE = 32 /* in blocks; a solver takes far more of the C stack than one of those */
};

static bool push(evi_machine *m, evi_value *value)
{
    return value && (evi_vector_push(&m->stack, value) || evi_fail_host_memory(&m->call->error));
}

/* A rehearsal that has guessed a length cannot follow the program's functions, and ends without an error. */
static bool can_call_back(evi_machine *m)
{
    m->branches = true;
    return evi_can_see_on(m) &&
           (m->depth <= DEEPEST_SOLVE ||
            evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT,
                     "solvers and operators cannot be used more than %d calls and blocks deep",
                     DEEPEST_SOLVE));
}

/* function(x), from within an instruction. */
static evi_value *call_back(evi_machine *m, evi_value *function, evi_value *x)
{
    if (!x || !function->definition)
        return x ? evi_call_function(m, function, &x, 1) : NULL;
    const evi_scope *scope = m->scope;
    const char *subject = m->subject;
    const size_t origin = m->graph.origin;
    if (!push(m, function) || !push(m, x))
        return NULL;
    const evi_flow flow = evi_run_call(m, scope, &(evi_instruction){EVI_CODE_CALL, .operand = 1});
    if (flow == EVI_LEAVES)
        evi_error_set(&m->call->error, EVCL_ERROR_ARGUMENT, "the function '%.100s' never returns",
                      function->definition->definition->name);
    if (flow != EVI_GOES_ON)
        return NULL;
    m->scope = scope;
    m->subject = subject;
    m->graph.origin = origin;
    return m->stack.items[--m->stack.count];
}

evi_value *evi_apply_operator(evi_machine *m, const evi_value *op, evi_value *x)
{
    evi_call *call = m->call;
    if (!(x = evi_as_array_value(m, x, "what an operator is applied to", 0)))
        return NULL;
    if (!evi_array_has_shape(&x->view, &EVCL_SHAPE(op->view.shape[1])))
        return evi_refuse(m, EVCL_ERROR_SHAPE,
                          "the operator takes a vector of length %" PRId64 ", not shape %s",
                          op->view.shape[1], EVI_ARRAY_SHAPE_TEXT(&x->view));
    if (op->items[0]->kind == EVI_VALUE_SPARSE) {
        const evcl_csr a = evi_csr_of(m, op->items[0]);
        evi_value *divisors = evi_result_value(m, evi_jacobi_divisors(call, &a));
        return divisors ? evi_apply(m, EVI_OP_DIVIDE, (evi_value *[]){x, divisors}) : NULL;
    }
    evi_value *y = can_call_back(m)
                       ? evi_as_array_value(m, call_back(m, op->items[0], x), "an operator's result", 0)
                       : NULL;
    if (y && evi_array_size(&y->view) != op->view.shape[0])
        return evi_refuse(m, EVCL_ERROR_SHAPE, "the operator gives shape %s, but has %" PRId64 " rows",
                          EVI_ARRAY_SHAPE_TEXT(&y->view), op->view.shape[0]);
    evcl_array result;
    return !y || y->view.ndim == 1 ? y
           : evi_as_array(m, evi_converted(m, y, y->view.dtype), "y", &result)
               ? evi_result_value(m, evcl_reshape(result, EVCL_SHAPE(-1)))
               : NULL;
}

static evi_value *operator_of(evi_machine *m, evi_value *item, evcl_dtype dtype, const int64_t *shape)
{
    evi_value *op = evi_value_sequence(&m->graph, EVI_VALUE_OPERATOR, &item, 1);
    if (op)
        op->view = (evcl_array){dtype, 2, .shape = {shape[0], shape[1]}};
    return op;
}

static evi_value *linear_operator(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_shape shape;
    evcl_dtype dtype = 0;
    (void)self;
    if (!evi_as_shape(m, arguments[0], "shape", &shape) || !evi_as_dtype(m, arguments[4], "dtype", &dtype))
        return NULL;
    if (shape.ndim != 2 || shape.dims[0] < 0 || shape.dims[1] < 0)
        return evi_refuse(m, EVCL_ERROR_SHAPE, "shape must be two lengths, not %s", EVI_SHAPE_TEXT(&shape));
    if (arguments[1]->kind != EVI_VALUE_FUNCTION)
        return evi_refuse_for_any_lengths(m, EVCL_ERROR_ARGUMENT, "matvec must be a function, not %s",
                                          evi_value_kind_name(arguments[1]));
    return operator_of(m, arguments[1], dtype, shape.dims);
}

static evi_value *jacobi(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evcl_array *view = &arguments[0]->view;
    (void)self;
    if (arguments[0]->kind != EVI_VALUE_SPARSE || view->shape[0] != view->shape[1])
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "it takes a square sparse matrix");
    return operator_of(m, arguments[0], view->dtype, view->shape);
}

static evi_value *matvec(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    (void)self;
    return evi_operate(m, EVI_MATMUL, arguments);
}

typedef struct solve {
    evi_solver solver; /* first, so that its hooks lead here */
    evi_machine *m;
} solve;

static bool cut(evi_solver *s)
{
    return evi_cut(((solve *)s)->m, NULL);
}

static evcl_array apply(evi_solver *s, const void *subject, evcl_array x)
{
    evi_machine *m = ((solve *)s)->m;
    evcl_array result = {0};
    evi_value *value = call_back(m, (evi_value *)subject, evi_result_value(m, evcl_read_only(x)));
    if (value && !s->calls_back)
        evi_as_array(m, evi_as_array_value(m, value, "an operator's result", 0), "an operator's result",
                     &result);
    return result;
}

/* Over a buffer of the call's, whose index no cut changes. The stack keeps the value. */
static evcl_array placed(evi_machine *m, const evi_value *value)
{
    const evi_operand operand = evi_value_operand(value),
                      real = evi_is_dry(m) ? operand : evi_graph_place(&m->graph, &operand);
    return evi_nested_array(&real);
}

static evi_operator as_operator(evi_machine *m, const evi_value *value)
{
    evi_operator op = {0};
    if (!value)
        return op;
    const evi_value *inner = value->kind == EVI_VALUE_OPERATOR ? value->items[0] : value;
    if (inner->kind == EVI_VALUE_SPARSE)
        return (evi_operator){inner == value ? EVI_OPERATOR_CSR : EVI_OPERATOR_JACOBI,
                              .matrix = {{inner->view.shape[0], inner->view.shape[1]},
                                         placed(m, inner->items[0]),
                                         placed(m, inner->items[1]),
                                         placed(m, inner->items[2])}};
    if (inner->kind == EVI_VALUE_ARRAY)
        return (evi_operator){EVI_OPERATOR_DENSE, .array = placed(m, inner)};
    return (evi_operator){EVI_OPERATOR_FOREIGN, .array = inner == value ? op.array : value->view,
                          .subject = inner};
}

/* The places of the parameters, and then the bits of a variant. */
enum {
    A,
    B,
    X0,
    RTOL,
    ATOL,
    MAXITER,
    M,
    CALLBACK,
    RESTART,
    CALLBACK_TYPE
};
enum {
    CG,
    BICGSTAB,
    GMRES,
    METHOD_BITS,
    TELLS_MORE
};

static bool as_count(evi_machine *m, const evi_value *value, const char *name, int64_t *count)
{
    return evi_as_integer(m, value, name, count) &&
           (!value || *count > 0 ||
            evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "%s must be positive", name));
}

static bool read_settings(evi_machine *m, evi_solver *s, evi_value *const *arguments, bool is_gmres)
{
    int kind = is_gmres ? EVI_CALLS_LEGACY : EVI_CALLS_WITH_X;
    if (!evi_as_real(m, arguments[RTOL], "rtol", &s->rtol) ||
        !evi_as_real(m, arguments[ATOL], "atol", &s->atol) ||
        !as_count(m, arguments[MAXITER], "maxiter", &s->maxiter) ||
        !as_count(m, arguments[RESTART], "restart", &s->restart) ||
        !evi_as_choice(m, arguments[CALLBACK_TYPE], "callback_type", "x|pr_norm|legacy", &kind))
        return false;
    s->callback = arguments[CALLBACK];
    s->callback_kind = s->callback ? (evi_callback_kind)kind : EVI_CALLS_WITH_X;
    return !s->callback || arguments[CALLBACK]->kind == EVI_VALUE_FUNCTION ||
           evi_fail_for_any_lengths(&m->call->error, EVCL_ERROR_ARGUMENT, "callback must be a function");
}

/* Pushes A, b, x0 and M as what the solver takes, and launches the work that gives them. */
static bool take_operands(evi_machine *m, evi_solver *s, evi_value *const *arguments)
{
    static const int places[] = {A, B, X0, M};
    static const char *const names[] = {"A", "b", "x0", "M"};
    evi_value *values[EVI_COUNT(places)];
    for (size_t i = 0; i < EVI_COUNT(places); i++) {
        evi_value *given = values[i] = arguments[places[i]];
        const bool maps = given && (places[i] == A || places[i] == M) &&
                          (evi_value_is_linear_map(given) || given->kind == EVI_VALUE_FUNCTION);
        if (given && !push(m, maps ? given : (values[i] = evi_as_array_value(m, given, names[i], 0))))
            return false;
    }
    if (!evi_hold_back_all(m) || !evi_cut(m, NULL))
        return false;
    s->a = as_operator(m, values[0]);
    s->b = placed(m, values[1]);
    s->x0 = values[2] ? placed(m, values[2]) : s->x0;
    s->preconditioner = as_operator(m, values[3]);
    return evi_call_ok(m->call);
}

static evi_value *results_of(evi_machine *m, const evi_solver *s, bool tells_more)
{
    evi_value *const items[] = {evi_result_value(m, s->x), evi_result_value(m, s->info),
                                evi_result_value(m, s->rounds), evi_result_value(m, s->residual)};
    evi_value *tuple = evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, items, tells_more ? 4 : 2);
    if (tuple) {
        items[1]->view.flags |= EVCL_ARRAY_WEAK; /* it is Python's int */
        tuple->text = tells_more ? "x|info|rounds|residual" : NULL;
    }
    return tuple;
}

static evi_value *run_solver(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    static evi_method *const methods[] = {evi_cg, evi_bicgstab, evi_gmres};
    const int method = self->variant & METHOD_BITS;
    const size_t stack_count = m->stack.count, own_path = m->paths.count;
    solve own = {{m->call, cut, apply, evi_is_dry(m), .rtol = 1e-5}, m};
    /* While a path waits, the machine knows that the device decides what runs. */
    const evi_join end = {0};
    evi_path after = {.join = &end};
    if (!read_settings(m, &own.solver, arguments, method == GMRES) || !can_call_back(m) ||
        !take_operands(m, &own.solver, arguments) || !evi_path_take(m, &after) || !evi_path_keep(m, &after) ||
        !evi_solve(&own.solver, methods[method]))
        return NULL;
    evi_vector_splice(&m->paths, own_path, 1, 0);
    m->stack.count = stack_count;
    return results_of(m, &own.solver, self->variant & TELLS_MORE);
}

#define ANY(keywords) ARGUMENT(ARRAY, keywords)
#define SYSTEM \
    ANY("A"), ANY("b"), ANY("?x0"), ANY("*rtol"), ANY("atol"), ANY("maxiter"), ANY("M"), ANY("callback")
static const evi_parameter plain[] = {SYSTEM, {0}},
                           restarted[] = {SYSTEM, ANY("restart"), ANY("callback_type"), {0}};

const evi_builtin evi_solver_builtins[] = {
    {"sparse.linalg.cg", plain, run_solver, CG},
    {"sparse.linalg.bicgstab", plain, run_solver, BICGSTAB},
    {"sparse.linalg.gmres", restarted, run_solver, GMRES},
    {"evcl.cg", plain, run_solver, CG | TELLS_MORE},
    {"evcl.bicgstab", plain, run_solver, BICGSTAB | TELLS_MORE},
    {"evcl.gmres", restarted, run_solver, GMRES | TELLS_MORE},
    {"evcl.jacobi", TAKES(ANY("A")), jacobi, 0},
    {"sparse.linalg.LinearOperator",
     TAKES(ANY("shape"), ANY("matvec"), ANY("?rmatvec"), ANY("matmat"), ANY("dtype"), ANY("rmatmat")),
     linear_operator, 0},
    {"sparse.linalg.LinearOperator.matvec|sparse.linalg.LinearOperator.dot", TAKES(ANY("self"), ANY("x")),
     matvec, 0},
    {0},
};
