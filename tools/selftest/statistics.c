/* Checks of medians, other statistics, sets and distributions. */
#include "check.h"

#include <stdlib.h>

enum {
    ROWS = 5,
    DRAWS = 100000
};

static int ascending(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* A length for each kind of selection kernel. They are even, so that two elements must be found. */
static void medians(void)
{
    const int64_t lengths[] = {12, 1000, 100002};
    for (int k = 0; k < 3; k++) {
        const int64_t length = lengths[k];
        double *x = whole_numbers(ROWS * length, -1000000, 1000000);
        evcl_array matrix = to_device(F32, EVCL_SHAPE(ROWS, length), x);
        evcl_median(q, fresh(), matrix, EVCL_PARAMS(median, .axes = EVCL_AXES(1)), NULL);
        for (int64_t row = 0; row < ROWS; row++)
            qsort(x + row * length, (size_t)length, sizeof *x, ascending);
        const double *upper = x + length / 2;
        EXPECT("medians of rows", result, ROWS, EXACTLY, (upper[i * length - 1] + upper[i * length]) / 2);
    }
}

static void statistics(void)
{
    evcl_array holes = VECTOR(F32, 1, NAN, 8, 3, NAN), x = VECTOR(F32, 1, 2, 6);
    evcl_nanmean(q, fresh(), holes, NULL, NULL);
    EXPECT("nanmean", result, 1, WITHIN_ULPS(3, FLT_EPSILON), 4);
    evcl_cov(q, fresh(), x, VECTOR(F32, 2, 0, -2), EVCL_PARAMS(cov, .dtype = F32), NULL);
    expect_values("cov", result, (const double[]){7, -5, -5, 4}, 4, WITHIN_ULPS(16, FLT_EPSILON));
    evcl_digitize(q, fresh(), holes, x, false, NULL);
    EXPECT_LIST("digitize", result, 1, 3, 3, 2, 3);
}

static void sets(void)
{
    evcl_array x = VECTOR(I32, 9, 4, 7, 4, -1, 0), y = VECTOR(I32, 7, 3, 3, 8, -1, 12, 5, 6, 2, 7);
    evcl_isin(q, fresh(), x, y, NULL, NULL);
    EXPECT_LIST("isin", result, 0, 0, 1, 0, 1, 0);
    evcl_array bits = {0};
    evcl_packbits(q, &bits, x, NULL, NULL);
    evcl_astype(q, fresh(), bits, I32, NULL);
    EXPECT_LIST("packbits", result, 0xf8);
    evcl_setdiff1d(q, fresh(), x, y, NULL, NULL);
    EXPECT_LIST("setdiff1d", result, 0, 4, 9);
}

/* Both tolerances are at least six standard errors. */
static void expect_moments(const char *what, evcl_array draws, double mean, double variance)
{
    const double *x = to_host(draws);
    double sum = 0, squares = 0;
    for (int i = 0; i < DRAWS; i++) {
        sum += x[i];
        squares += (x[i] - mean) * (x[i] - mean);
    }
    require(fabs(sum / DRAWS - mean) < 6 * sqrt(variance / DRAWS) &&
                fabs(squares / DRAWS / variance - 1) < 0.05,
            "%s have mean %g and variance %g, instead of %g and %g", what, sum / DRAWS, squares / DRAWS, mean,
            variance);
}

/* Their loops reject candidates, so that the work-items of a group diverge. */
static void distributions(void)
{
    evcl_array stream = {0};
    evcl_random_seed(q, &stream, evcl_int(42), NULL);
    evcl_random_gamma(q, fresh(), stream, F32, EVCL_SHAPE(DRAWS), evcl_float(2.5), evcl_float(2), NULL);
    expect_moments("gamma variates", result, 5, 10);
    evcl_random_poisson(q, fresh(), stream, EVCL_SHAPE(DRAWS), evcl_float(30), NULL);
    expect_moments("Poisson counts", result, 30, 30);
    evcl_random_binomial(q, fresh(), stream, EVCL_SHAPE(DRAWS), evcl_int(100), evcl_float(0.25), NULL);
    expect_moments("binomial counts", result, 25, 18.75);
}

const check statistics_checks[] = {
    {"medians", "selection in short, middling and long rows", medians},
    {"statistics", "skipping NaN, covariances and bins", statistics},
    {"sets", "membership, a difference, and packing bits", sets},
    {"distributions", "the moments of gamma, Poisson and binomial draws", distributions},
    {0},
};
