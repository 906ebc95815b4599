/* The device lays the matrices out as LAPACK wants them, a step on the host solves one after another in
 * doubles, as NumPy does, and the device puts the results in their places. */
#include "ops/dense/lapack.h"

#include "launch/copy.h"
#include "ops/dense/lapacke.h"
#include "runtime/order/faults.h"
#include "runtime/submit/host_step.h"

#include <math.h>
#include <stdlib.h>

enum {
    LONGEST_SIDE = 46340,    /* whose square fits LAPACK's int */
    MOST_ELEMENTS = 1 << 28, /* and so does the workspace for these */
    SHORTEST_WORTHWHILE = 128,
    RESULTS = 3,
    STATUS = 1 + RESULTS, /* its place among the step's arrays */
    NOT_CONVERGED = 1,
    NOT_FINITE
};

/* The step's numbers. */
enum {
    DRIVER,
    DTYPE,
    COUNT, /* of the matrices, or 0 for one without batch axes */
    ROWS,
    COLUMNS,
    IS_FULL,
    CONJUGATES
};

bool evi_lapack_check(evi_call *call, int64_t side)
{
    if (side > LONGEST_SIDE)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "LAPACK takes matrices of at most %d rows",
                        LONGEST_SIDE);
    return evi_lapacke_load() ||
           evi_fail(
               &call->error, EVCL_ERROR_UNSUPPORTED,
               "it needs LAPACKE, which could not be loaded: install liblapacke, or name it in EVCL_LAPACKE");
}

bool evi_lapack_is_faster(const evi_call *call, const evi_operand *a, int cores)
{
    const int64_t m = evi_rows(a), n = evi_columns(a);
    return !evi_is_teamed(call) && evi_matrix_count(a) == 1 && EVI_MIN(m, n) >= SHORTEST_WORTHWHILE &&
           EVI_MAX(m, n) <= LONGEST_SIDE && m * n <= MOST_ELEMENTS && evi_lapacke_load() &&
           (evi_lapacke_is_tuned() || call->context->device.target.compute_units <= cores);
}

/* How many real numbers the input and each result have, for one matrix. */
static void count_reals(const evi_lapacke_problem *p, size_t counts[1 + RESULTS])
{
    const size_t m = (size_t)p->rows, n = (size_t)p->columns, k = EVI_MIN(m, n),
                 parts = p->is_complex ? 2 : 1;
    counts[0] = m * n * parts;
    counts[1] = p->driver == EVI_GEEV ? 2 * k : k;
    counts[2] = m * (p->is_full ? m : k) * (p->driver == EVI_GEEV ? 2 : parts);
    counts[3] = n * (p->is_full ? n : k) * parts;
}

/* Whether all are finite. */
static bool widen(double *to, const void *from, bool is_double, size_t first, size_t count)
{
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        to[i] = is_double ? ((const double *)from)[first + i] : ((const float *)from)[first + i];
        finite &= isfinite(to[i]) != 0;
    }
    return finite;
}

/* Without `from` it stores NaN. */
static void narrow(void *to, const double *from, bool is_double, size_t first, size_t count, bool conjugates)
{
    for (size_t i = 0; i < count; i++) {
        const double value = !from ? NAN : conjugates && i % 2 ? -from[i] : from[i];
        if (is_double)
            ((double *)to)[first + i] = value;
        else
            ((float *)to)[first + i] = (float)value;
    }
}

static void solve_one(evi_host_work *work, const evi_lapacke_problem *problem, const size_t *counts,
                      size_t matrix)
{
    const bool is_double = evi_dtype_needs_doubles((evcl_dtype)work->numbers[DTYPE]);
    const bool finite = widen(problem->a, work->arrays[0], is_double, matrix * counts[0], counts[0]);
    const int info = finite ? evi_lapacke_solve(problem) : 0, status = !finite ? NOT_FINITE
                                                                       : info  ? NOT_CONVERGED
                                                                               : 0;
    const evi_fault fault = {1, EVI_FAULT_NOT_CONVERGED, work->numbers[COUNT] ? (cl_long)matrix : -1,
                             finite ? 0 : -1};
    if (info == EVI_LAPACKE_NO_MEMORY)
        evi_error_set_host_memory(&work->error);
    else if (work->arrays[STATUS])
        ((int32_t *)work->arrays[STATUS])[matrix] = status;
    else if (status)
        evi_fault_explain(&fault, &work->error);
    for (int i = 1; i <= RESULTS && work->arrays[i]; i++)
        narrow(work->arrays[i], status ? NULL : problem->results[i - 1], is_double, matrix * counts[i],
               counts[i], i == 2 && problem->is_complex && work->numbers[CONJUGATES]);
}

static void compute(evi_host_work *work)
{
    const int64_t *numbers = work->numbers;
    evi_lapacke_problem problem = {(evi_lapacke_driver)numbers[DRIVER],
                                   evi_dtype_is_complex((evcl_dtype)numbers[DTYPE]), numbers[IS_FULL],
                                   (int)numbers[ROWS], .columns = (int)numbers[COLUMNS]};
    double **const buffers[] = {&problem.a, &problem.results[0], &problem.results[1], &problem.results[2]};
    size_t counts[1 + RESULTS];
    count_reals(&problem, counts);
    bool has_memory = true;
    for (int i = 0; i <= RESULTS && (!i || work->arrays[i]); i++) {
        const bool stays_in_matrix = problem.driver == EVI_SYEVD && i == 2;
        *buffers[i] = stays_in_matrix ? problem.a : malloc(counts[i] * sizeof(double));
        has_memory = has_memory && *buffers[i];
    }
    if (!has_memory)
        evi_error_set_host_memory(&work->error);
    const int64_t count = has_memory ? EVI_MAX(numbers[COUNT], 1) : 0;
    for (int64_t i = 0; i < count && work->error.status == EVCL_OK && !atomic_load(&work->abandoned); i++)
        solve_one(work, &problem, counts, (size_t)i);
    for (int i = RESULTS; i >= 0; i--)
        if (!i || *buffers[i] != problem.a)
            free(*buffers[i]);
}

static const evi_host_step step = {.compute = compute};

/* `stacks` are the input, the values, the vectors and the status. */
static bool solve_on_host(evi_call *call, const evi_operand *const *stacks, int64_t numbers[EVI_HOST_NUMBERS])
{
    const evi_operand *a = stacks[0];
    evi_operand copies[EVI_HOST_ARRAYS], turned[EVI_HOST_ARRAYS];
    numbers[DTYPE] = a->view.dtype;
    numbers[COUNT] = a->view.ndim > 2 ? evi_matrix_count(a) : 0;
    numbers[ROWS] = evi_rows(a);
    numbers[COLUMNS] = evi_columns(a);
    for (int i = 0; i < EVI_HOST_ARRAYS; i++) {
        copies[i] = (evi_operand){{.dtype = EVCL_INT32}, EVI_NO_BUFFER};
        if (!evi_is_present(stacks[i]))
            continue;
        const evi_operand model = evi_transposed(stacks[i]);
        const evcl_shape shape = evi_array_shape(&model.view);
        if (i == 2 && numbers[DRIVER] == EVI_SYEVD && model.view.dtype == a->view.dtype)
            copies[i] = copies[0]; /* the eigenvectors replace the matrix */
        else if (!evi_call_temporary(call, model.view.dtype, &shape, &copies[i]))
            return false;
        turned[i] = evi_transposed(&copies[i]);
    }
    if (!(numbers[DRIVER] == EVI_SYEVD ? evi_copy_parts(call, &turned[0], a, EVI_LOWER | EVI_DIAGONAL, 0)
                                       : evi_copy_stack(call, &turned[0], a)) ||
        !evi_call_add_host_step(call, &step, copies, numbers))
        return false;
    for (int i = 1; i < EVI_HOST_ARRAYS; i++)
        if (evi_is_present(stacks[i]))
            evi_copy(call, stacks[i], &turned[i]);
    return evi_call_ok(call);
}

bool evi_lapack_eig(evi_call *call, const evi_operand *a, const evi_operand *values,
                    const evi_operand *vectors, const evi_verdicts *verdicts)
{
    int64_t numbers[EVI_HOST_NUMBERS] = {[DRIVER] = EVI_GEEV};
    return solve_on_host(call, (const evi_operand *[]){a, values, vectors, NULL, &verdicts->status}, numbers);
}

bool evi_lapack_eigh(evi_call *call, const evi_operand *a, const evi_operand *values,
                     const evi_operand *vectors, bool conjugates, const evi_verdicts *verdicts)
{
    int64_t numbers[EVI_HOST_NUMBERS] = {[DRIVER] = EVI_SYEVD, [CONJUGATES] = conjugates};
    return solve_on_host(call, (const evi_operand *[]){a, values, vectors, NULL, &verdicts->status}, numbers);
}

bool evi_lapack_svd(evi_call *call, const evi_operand *a, const evi_operand *u, const evi_operand *values,
                    const evi_operand *vh, const evi_verdicts *verdicts)
{
    const bool is_full = evi_is_present(u) && evi_columns(u) != evi_rows(vh);
    int64_t numbers[EVI_HOST_NUMBERS] = {[DRIVER] = EVI_GESDD, [IS_FULL] = is_full};
    return solve_on_host(call, (const evi_operand *[]){a, values, u, vh, &verdicts->status}, numbers);
}
