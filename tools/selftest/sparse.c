/* Checks of sparse matrices and their solvers. */
#include "check.h"

/* Short rows with a few long ones among them, which several work-groups must share. */
static void products(void)
{
    enum {
        ROWS = 20000,
        COLUMNS = 999,
        LONG_ROW = 30011
    };
    double *starts = scratch(ROWS + 1, sizeof *starts), *expected = scratch(ROWS, sizeof *expected);
    for (int row = 0; row < ROWS; row++)
        starts[row + 1] = starts[row] + (row % 7000 == 99 ? LONG_ROW : row % 9);
    const int64_t count = (int64_t)starts[ROWS];
    const double *values = whole_numbers(count, -4, 4), *columns = whole_numbers(count, 0, COLUMNS - 1),
                 *x = whole_numbers(COLUMNS, -4, 4);
    for (int row = 0; row < ROWS; row++)
        for (int64_t k = (int64_t)starts[row]; k < (int64_t)starts[row + 1]; k++)
            expected[row] += values[k] * x[(int)columns[k]];
    const evcl_csr a = {{ROWS, COLUMNS},
                        to_device(F32, EVCL_SHAPE(count), values),
                        to_device(I32, EVCL_SHAPE(count), columns),
                        to_device(I32, EVCL_SHAPE(ROWS + 1), starts)};
    evcl_csr_matmul(q, fresh(), &a, to_device(F32, EVCL_SHAPE(COLUMNS), x), NULL);
    expect_values("a sparse product", result, expected, ROWS, EXACTLY);
}

/* Many places are listed several times. */
static void assembly(void)
{
    enum {
        ROWS = 61,
        COLUMNS = 47,
        PLACES = ROWS * COLUMNS,
        ENTRIES = 3000
    };
    const double *values = whole_numbers(ENTRIES, 1, 9), *rows = whole_numbers(ENTRIES, 0, ROWS - 1),
                 *columns = whole_numbers(ENTRIES, 0, COLUMNS - 1);
    double *expected = scratch(PLACES, sizeof *expected);
    for (int k = 0; k < ENTRIES; k++)
        expected[(int)rows[k] * COLUMNS + (int)columns[k]] += values[k];
    evcl_csr a = {0};
    evcl_csr_from_coo(q, &a, to_device(F32, EVCL_SHAPE(ENTRIES), values),
                      to_device(I32, EVCL_SHAPE(ENTRIES), rows), to_device(I32, EVCL_SHAPE(ENTRIES), columns),
                      EVCL_SHAPE(ROWS, COLUMNS), NULL, NULL);
    evcl_csr_to_dense(q, fresh(), &a, NULL);
    expect_values("a matrix from coordinates", result, expected, PLACES, EXACTLY);
}

static void expect_solve(const char *name, __typeof__(evcl_cg) *solve)
{
    enum {
        LENGTH = 3001
    };
    const double *x = whole_numbers(LENGTH, -9, 9);
    double *b = scratch(LENGTH, sizeof *b);
    for (int i = 0; i < LENGTH; i++)
        b[i] = 3 * x[i] - (i ? x[i - 1] : 0) - (i + 1 < LENGTH ? x[i + 1] : 0);
    evcl_csr a = {0};
    evcl_csr_from_diagonals(q, &a, EVCL_ARGS(VECTOR(F32, -1), VECTOR(F32, 3), VECTOR(F32, -1)),
                            (const int64_t[]){-1, 0, 1}, EVCL_SHAPE(LENGTH, LENGTH), NULL, NULL);
    const evcl_array side = to_device(F32, EVCL_SHAPE(LENGTH), b);
    const evcl_solver_params *params = EVCL_PARAMS(solver, .rtol = 1e-6, .maxiter = 100);

    evcl_event gate = evcl_gate_create(ctx);
    expect_held(name, solve(q, fresh(), evcl_csr_operator(&a), side, params, EVCL_AFTER(gate)));
    evcl_gate_open(gate);
    expect_values(name, result, x, LENGTH, WITHIN(2e-3));
}

static void conjugate_gradients(void)
{
    expect_solve("cg", evcl_cg);
}

static void stabilised_gradients(void)
{
    expect_solve("bicgstab", evcl_bicgstab);
}

static void least_residuals(void)
{
    expect_solve("gmres", evcl_gmres);
}

const check sparse_checks[] = {
    {"sparse", "a sparse matrix with uneven rows times a vector", products},
    {"assembly", "a sparse matrix from coordinates that repeat", assembly},
    {"cg", "conjugate gradients behind a gate", conjugate_gradients},
    {"bicgstab", "BiCGSTAB behind a gate", stabilised_gradients},
    {"gmres", "GMRES behind a gate", least_residuals},
    {0},
};
