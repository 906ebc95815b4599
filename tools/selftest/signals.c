/* Checks of transforms, matrix products, convolution and interpolation. */
#include "check.h"

/* Part i of the transform of a real signal, by the definition. */
static double fourier_part(const double *signal, int64_t length, int64_t i)
{
    double sum = 0;
    for (int64_t j = 0; j < length; j++) {
        double angle = -2 * M_PI * (double)(j * (i / 2) % length) / (double)length;
        sum += signal[j] * (i % 2 ? sin(angle) : cos(angle));
    }
    return sum;
}

static void transforms(void)
{
    const int64_t length = 360, parts = length + 2;
    double *x = whole_numbers(2 * length, -1, 1);
    x[length] = NAN; /* in the second row, from which it must not reach the first */
    evcl_array spectra = {0};
    evcl_rfft(q, &spectra, to_device(F32, EVCL_SHAPE(2, length), x), NULL, NULL);
    skip_if_unsupported(evcl_finish(q), q);
    evcl_array first = evcl_index(spectra, 0, 0);
    EXPECT("rfft", first, parts, WITHIN(1e-3), fourier_part(x, length, i));
    evcl_irfft(q, fresh(), first, NULL, NULL);
    expect_values("irfft", result, x, length, WITHIN(1e-4));
}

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

static void convolution(void)
{
    enum {
        ROWS = 70,
        COLUMNS = 131,
        PIXELS = ROWS * COLUMNS
    };
    const double *image = whole_numbers(PIXELS, -9, 9), *weights = whole_numbers(9, -9, 9);
    double *expected = scratch(PIXELS, sizeof *expected);
    for (int i = 0; i < PIXELS; i++)
        for (int k = 0; k < 9; k++) {
            int row = i / COLUMNS + 1 - k / 3, column = i % COLUMNS + 1 - k % 3;
            if (row >= 0 && row < ROWS && column >= 0 && column < COLUMNS)
                expected[i] += weights[k] * image[row * COLUMNS + column];
        }
    evcl_convolve(q, fresh(), to_device(F32, EVCL_SHAPE(ROWS, COLUMNS), image),
                  to_device(F32, EVCL_SHAPE(3, 3), weights),
                  EVCL_PARAMS(convolve, .mode = EVCL_CONVOLVE_SAME), NULL);
    expect_values("a 3 by 3 convolution", result, expected, PIXELS, EXACTLY);
}

static void interpolation(void)
{
    evcl_array grid = evcl_reshape(VECTOR(F32, 0, 4, 8, 20), EVCL_SHAPE(2, 2));
    evcl_bilinear(q, fresh(), grid, VECTOR(F32, 0, 0.5, 0.5, 1), VECTOR(F32, 0.25, 0, 0.5, 1), NULL, NULL);
    EXPECT_LIST("bilinear", result, 1, 4, 8, 20);
}

const check signal_checks[] = {
    {"fft", "real transforms there and back", transforms},
    {"matmul", "a small matrix product behind a gate", small_products},
    {"matrix_units", "a product of float16, on the matrix units if there are any", half_products},
    {"convolution", "an image and a small kernel", convolution},
    {"interpolation", "bilinear interpolation", interpolation},
    {0},
};
