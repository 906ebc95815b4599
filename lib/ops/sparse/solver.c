/* What all methods share: checks, memory, operators, and the start and the end of a solve. */
#include "ops/sparse/solver.h"

#include "codegen/sizes.h"
#include "ir/promote.h"
#include "operations.h"
#include "runtime/submit/control.h"

#include <assert.h>
#include <inttypes.h>

evcl_array evi_quotient(evi_call *call, evcl_array x, evcl_array y)
{
    return evi_either(call, evi_map2(call, EQUAL, y, evcl_int(0)), evcl_int(0), evi_map2(call, DIVIDE, x, y));
}

evcl_array evi_inner_product(evi_call *call, evcl_array x, evcl_array y)
{
    return evi_do(call, vecdot, .in = {&x, &y});
}

evcl_array evi_euclidean_norm(evi_call *call, evcl_array x)
{
    return evi_do(call, vector_norm, .in = {&x});
}

evcl_array evi_along(evi_call *call, evcl_array x, evi_op op, evcl_array factor, evcl_array y)
{
    return evi_binary(call, op, x, evi_map2(call, MULTIPLY, factor, y));
}

evcl_array evi_lasting(evi_solver *s, evcl_dtype dtype, evcl_shape shape)
{
    evi_call *call = s->call;
    evi_operand memory;
    if (!evi_call_temporary(call, dtype, &shape, &memory))
        return (evcl_array){0};
    if (!s->dry && memory.buffer >= 0) {
        assert(s->lasting_count < EVI_MOST_LASTING);
        memory.buffer = evi_call_hold_buffer(call, evcl_nbytes(memory.view), false);
        s->lasting[s->lasting_count++] = memory.buffer;
    }
    return evi_nested_array(&memory);
}

evcl_array evi_lasting_copy(evi_solver *s, evcl_array value)
{
    const evcl_array copy = evi_lasting(s, value.dtype, evi_array_shape(&value));
    evi_set(s->call, copy, value);
    return copy;
}

/* The array itself if it outlives cuts already. */
static evcl_array kept(evi_solver *s, evcl_array array)
{
    return evi_nested_operand(&array).buffer < EVI_FIRST_VIRTUAL_BUFFER ? array : evi_lasting_copy(s, array);
}

static evcl_array checked_result(evi_solver *s, const char *name, evcl_array result)
{
    evi_call *call = s->call;
    if (evi_call_ok(call) && evi_array_size(&result) != s->length)
        evi_error_set(&call->error, EVCL_ERROR_SHAPE, "%s gives shape %s for a vector of length %" PRId64,
                      name, EVI_ARRAY_SHAPE_TEXT(&result), s->length);
    if (evi_call_ok(call) && !evi_casts_same_kind(result.dtype, s->dtype))
        evi_error_set(&call->error, EVCL_ERROR_DTYPE, "%s gives %s, but the system is of %s; make b complex",
                      name, evcl_dtype_name(result.dtype), evcl_dtype_name(s->dtype));
    return evi_call_ok(call) ? evi_in_dtype(call, evi_as_row(call, &result), s->dtype) : (evcl_array){0};
}

static const char *name_of(const evi_solver *s, const evi_operator *op)
{
    return op == &s->a ? "the operator" : "the preconditioner";
}

evcl_array evi_solver_apply(evi_solver *s, const evi_operator *op, evcl_array x)
{
    evi_call *call = s->call;
    switch (evi_call_ok(call) ? op->kind : EVI_OPERATOR_NONE) {
    case EVI_OPERATOR_CSR:
        return evi_csr_product(call, &op->matrix, x, true);
    case EVI_OPERATOR_JACOBI:
        return evi_map2(call, MULTIPLY, op->array, x);
    case EVI_OPERATOR_DENSE:
        return evi_do(call, matmul, .in = {&op->array, &x});
    case EVI_OPERATOR_FOREIGN:
        return checked_result(s, name_of(s, op), s->apply(s, op->subject, x));
    default:
        return x;
    }
}

size_t evi_solver_begin_loop(evi_solver *s, evcl_array flag)
{
    const evi_operand tested = evi_nested_operand(&flag);
    if (!s->cut(s) || s->dry)
        return 0;
    evi_call_add_test(s->call, &tested);
    return s->call->commands.count - 1;
}

void evi_solver_end_loop(evi_solver *s, size_t loop)
{
    evi_call *call = s->call;
    if (!s->cut(s) || s->dry || !evi_call_add_jump(call))
        return;
    evi_call_aim(call, call->commands.count - 1, loop);
    evi_call_aim(call, loop, call->commands.count);
}

void evi_solver_call_back(evi_solver *s, evi_callback_kind kind, evcl_array value)
{
    s->calls_back = true;
    if (s->callback && (s->callback_kind == EVI_CALLS_WITH_X) == (kind == EVI_CALLS_WITH_X) &&
        evi_call_ok(s->call))
        s->apply(s, s->callback, value);
    s->calls_back = false;
}

void evi_solver_normalise(evi_solver *s)
{
    s->scale = evi_lasting_copy(s, s->residual);
    evi_set(s->call, s->r, evi_quotient(s->call, s->r, s->scale));
}

void evi_solver_end_round(evi_solver *s, evcl_array square)
{
    evi_call *call = s->call;
    evi_set(call, s->residual, evi_map2(call, MULTIPLY, s->scale, evi_map1(call, SQRT, square)));
    evi_set(call, s->rounds, evi_map2(call, ADD, s->rounds, evcl_int(1)));
    const evcl_array may = evi_map2(call, LOGICAL_AND, evi_map2(call, LESS, s->rounds, evcl_int(s->maxiter)),
                                    evi_map2(call, EQUAL, s->breakdown, evcl_int(0)));
    evi_set(call, s->goes_on,
            evi_map2(call, LOGICAL_AND, may, evi_map2(call, GREATER, s->residual, s->tolerance)));
    evi_solver_call_back(s, EVI_CALLS_WITH_X, s->x);
}

/* Its dtype and shape, of which a foreign one may have none. */
static evcl_array form_of(const evi_operator *op)
{
    const evcl_csr *a = &op->matrix;
    return op->kind == EVI_OPERATOR_CSR || op->kind == EVI_OPERATOR_JACOBI
               ? (evcl_array){.dtype = a->data.dtype, .ndim = 2, .shape = {a->shape[0], a->shape[1]}}
               : op->array;
}

static bool check_vector(evi_solver *s, const char *name, evcl_array *vector)
{
    if (vector->ndim == 2 && vector->shape[1] == 1)
        *vector = evcl_index(*vector, 1, 0);
    s->length = vector == &s->b ? vector->shape[0] : s->length;
    return evi_array_has_shape(vector, &EVCL_SHAPE(s->length)) ||
           evi_fail(&s->call->error, EVCL_ERROR_SHAPE, "%s has shape %s, but must be %s", name,
                    EVI_ARRAY_SHAPE_TEXT(vector),
                    vector == &s->b ? "a vector or one column" : "as long as b");
}

static bool check(evi_solver *s)
{
    evi_error *error = &s->call->error;
    if (!check_vector(s, "b", &s->b) || (s->x0.dtype && !check_vector(s, "x0", &s->x0)))
        return false;
    if (!(s->rtol >= 0 && s->atol >= 0))
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "%s must not be negative or NaN",
                        s->rtol >= 0 ? "atol" : "rtol");
    if (s->maxiter < 0 || s->restart < 0)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "%s must be positive",
                        s->maxiter < 0 ? "maxiter" : "restart");
    evcl_array forms[] = {form_of(&s->a), form_of(&s->preconditioner), s->x0};
    const evcl_array *promoted[4] = {&s->b};
    int count = 1;
    for (int i = 0; i < 3; i++) {
        const evi_operator *op = i ? &s->preconditioner : &s->a;
        if (i < 2 && (forms[i].ndim || op->kind == EVI_OPERATOR_DENSE) &&
            !evi_array_has_shape(&forms[i], &EVCL_SHAPE(s->length, s->length)))
            return evi_fail(error, EVCL_ERROR_SHAPE,
                            "%s has shape %s, but must be square and as long as b, of length %" PRId64,
                            name_of(s, op), EVI_ARRAY_SHAPE_TEXT(&forms[i]), s->length);
        if (i && evi_dtype_is_complex(forms[i].dtype)) /* they can make it complex, but no more precise */
            forms[i].dtype = EVCL_COMPLEX64;
        if (i ? forms[i].dtype == EVCL_COMPLEX64 : forms[i].dtype)
            promoted[count++] = &forms[i];
    }
    const evcl_dtype common =
        evi_promote(EVI_PROMOTE_COMMON, promoted, count, s->call->context->default_float);
    s->dtype = evi_dtype_is_inexact(common) ? evi_dtype_widened(common) : s->call->context->default_float;
    s->real = evi_dtype_real(s->dtype);
    s->maxiter = s->maxiter ? s->maxiter : 10 * evi_clamp(s->length, 1, INT64_MAX / 10);
    return evi_call_ok(s->call);
}

evcl_array evi_jacobi_divisors(evi_call *call, const evcl_csr *a)
{
    const evcl_array diagonal = evi_csr_diagonal(call, a, 0);
    return evi_either(call, evi_map2(call, EQUAL, diagonal, evcl_int(0)), evcl_int(1), diagonal);
}

/* Does once what would else be done in each round. */
static void prepare(evi_solver *s, evi_operator *op)
{
    evi_call *call = s->call;
    evcl_csr *a = &op->matrix;
    if (op->kind == EVI_OPERATOR_CSR) {
        evi_csr_check_indices(call, a);
        *a = evi_csr_for_kernels(call, a, s->dtype);
        a->data = kept(s, a->data);
        a->indices = kept(s, a->indices);
        a->indptr = kept(s, a->indptr);
    } else if (op->kind == EVI_OPERATOR_JACOBI) {
        const evcl_array divisors = evi_in_dtype(call, evi_jacobi_divisors(call, a), s->dtype);
        op->array = evi_lasting_copy(s, evi_map1(call, RECIPROCAL, divisors));
    } else if (op->kind == EVI_OPERATOR_DENSE) {
        op->array = kept(s, evi_in_dtype(call, op->array, s->dtype));
    }
}

static void start(evi_solver *s)
{
    evi_call *call = s->call;
    const evcl_array zero = evcl_int(0);
    s->b = kept(s, evi_in_dtype(call, s->b, s->dtype));
    s->b_norm = evi_lasting_copy(s, evi_euclidean_norm(call, s->b));
    s->tolerance =
        evi_lasting_copy(s, evi_map2(call, MAXIMUM, evi_map2(call, MULTIPLY, s->b_norm, evcl_float(s->rtol)),
                                     evcl_float(s->atol)));
    s->x = evi_lasting(s, s->dtype, EVCL_SHAPE(s->length));
    evi_set(call, s->x,
            s->x0.dtype ? evi_either(call, evi_map2(call, EQUAL, s->b_norm, zero), zero, s->x0) : zero);
    s->r = evi_lasting_copy(s, s->x0.dtype ? evi_map2(call, SUBTRACT, s->b, evi_solver_apply(s, &s->a, s->x))
                                           : s->b);
    s->residual = evi_lasting_copy(s, evi_euclidean_norm(call, s->r));
    s->rounds = evi_lasting_copy(s, evi_filled(call, EVCL_SHAPE_0D, zero, EVCL_INT64));
    s->breakdown = evi_lasting_copy(s, s->rounds);
    s->goes_on = evi_lasting_copy(s, evi_map2(call, GREATER, s->residual, s->tolerance));
}

/* Makes a lasting array a temporary of the graph, with the same memory. */
static void hand_over(evi_solver *s, evcl_array *array)
{
    evi_operand memory = evi_nested_operand(array);
    for (int i = 0; i < s->lasting_count && evi_call_ok(s->call); i++)
        if (s->lasting[i] == memory.buffer) {
            memory.buffer = evi_call_add_virtual(s->call, evcl_nbytes(memory.view));
            if (memory.buffer >= 0)
                evi_graph_buffer(s->call->graph, memory.buffer)->real = s->lasting[i];
            s->lasting[i] = EVI_NO_BUFFER;
            *array = evi_nested_array(&memory);
            return;
        }
}

static bool finish(evi_solver *s)
{
    evi_call *call = s->call;
    const evcl_array converged =
        evi_map2(call, LOGICAL_AND, evi_map2(call, LESS_EQUAL, s->residual, s->tolerance),
                 evi_map1(call, ISFINITE, s->residual));
    const evcl_array cause =
        evi_either(call, evi_map2(call, LESS, s->breakdown, evcl_int(0)), s->breakdown, evcl_int(s->maxiter));
    s->info = evi_lasting_copy(s, evi_either(call, converged, evcl_int(0), cause));
    if (!s->cut(s))
        return false;
    evcl_array *const results[] = {&s->x, &s->info, &s->rounds, &s->residual};
    for (size_t i = 0; i < EVI_COUNT(results); i++)
        hand_over(s, results[i]);
    for (int i = 0; i < s->lasting_count; i++)
        evi_call_discard(call, s->lasting[i]);
    return evi_call_ok(call);
}

bool evi_solve(evi_solver *s, evi_method *method)
{
    if (!evi_call_ok(s->call) || !check(s))
        return false;
    prepare(s, &s->a);
    prepare(s, &s->preconditioner);
    start(s);
    if (s->length && evi_call_ok(s->call))
        method(s);
    return finish(s);
}
