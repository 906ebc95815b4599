/* Checks of transforms, convolution and interpolation. */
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
    {"convolution", "an image and a small kernel", convolution},
    {"interpolation", "bilinear interpolation", interpolation},
    {0},
};
