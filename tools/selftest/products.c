/* Checks of matrix products. Their sums of small whole numbers are exact in any order. */
#include "check.h"

static void expect_product(evcl_dtype dtype, int64_t rows, int64_t inner, int64_t columns)
{
    const double *x = whole_numbers(rows * inner, -4, 4), *y = whole_numbers(inner * columns, -4, 4);
    double *product = scratch(rows * columns, sizeof *product);
    for (int64_t i = 0; i < rows * columns; i++)
        for (int64_t k = 0; k < inner; k++)
            product[i] += x[i / columns * inner + k] * y[k * columns + i % columns];

    /* Until the gate opens, the left operand is zeros. */
    evcl_array left = to_device(F32, EVCL_SHAPE(rows, inner), scratch(rows * inner, sizeof(double)));
    evcl_array values = to_device(F32, EVCL_SHAPE(rows, inner), x);
    evcl_array right = to_device(F32, EVCL_SHAPE(inner, columns), y);
    evcl_array sums = to_device(F32, EVCL_SHAPE(rows, columns), scratch(rows * columns, sizeof(double)));
    evcl_event gate = evcl_gate_create(ctx);
    evcl_copy(q, &left, values, EVCL_AFTER(gate));
    evcl_event done = evcl_matmul(q, &sums, left, right, EVCL_PARAMS(matmul, .dtype = dtype), NULL);
    expect_held("a matrix product", done);
    evcl_gate_open(gate);
    expect_values("a matrix product", sums, product, rows * columns, EXACTLY);
}

static void small_products(void)
{
    expect_product(F32, 37, 41, 43);
}

static void half_products(void)
{
    expect_product(EVCL_FLOAT16, 250, 120, 248);
}

/* Few results, whose sums are split among work-groups. */
static void long_products(void)
{
    expect_product(F32, 9, 50001, 10);
}

static void einsum(void)
{
    enum {
        BATCH = 3,
        ROWS = 33,
        INNER = 70,
        COLUMNS = 18,
        RESULTS = COLUMNS * BATCH * ROWS
    };
    const double *x = whole_numbers((int64_t)BATCH * INNER * ROWS, -4, 4),
                 *y = whole_numbers((int64_t)BATCH * COLUMNS * INNER, -4, 4),
                 *w = whole_numbers(INNER, -4, 4);
    double *expected = scratch(RESULTS, sizeof *expected);
    for (int at = 0; at < RESULTS; at++) {
        const int j = at / (BATCH * ROWS), b = at / ROWS % BATCH, i = at % ROWS;
        for (int k = 0; k < INNER; k++)
            expected[at] += x[(b * INNER + k) * ROWS + i] * y[(b * COLUMNS + j) * INNER + k] * w[k];
    }
    evcl_einsum(q, fresh(), "bki,bjk,k->jbi",
                EVCL_ARGS(to_device(F32, EVCL_SHAPE(BATCH, INNER, ROWS), x),
                          to_device(F32, EVCL_SHAPE(BATCH, COLUMNS, INNER), y),
                          to_device(F32, EVCL_SHAPE(INNER), w)),
                NULL, NULL);
    expect_values("einsum", result, expected, RESULTS, EXACTLY);
}

const check product_checks[] = {
    {"matmul", "a small matrix product behind a gate", small_products},
    {"matrix_units", "a product of float16, on the matrix units if there are any", half_products},
    {"long-products", "a product with few results and long sums", long_products},
    {"einsum", "a batch of transposed products of three operands", einsum},
    {0},
};
