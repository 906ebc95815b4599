/* Reduction kernels from snippets. */
#include "support/user_kernels.h"

#define REDUCE(out, kernel, params, ...) \
    evcl_reduction_run(q, out, kernel, EVCL_ARGS(__VA_ARGS__), params, NULL)

TEST(a_dot_product_at_every_size)
{
    evcl_reduction_kernel *dot = DOT;
    static const int64_t sizes[] = {0, 1, 17, 4097, 300001};
    for (size_t s = 0; s < COUNT(sizes); s++) {
        evcl_array total = {0}, x = ramp(F32, EVCL_SHAPE(sizes[s]), 2, 0),
                   y = ramp(F32, EVCL_SHAPE(sizes[s]), 3, 0);
        REDUCE(&total, dot, NULL, x, y);
        assert_int_equal(total.ndim, 0);
        assert_values(total, 6 * (double)sizes[s]);
    }
}

TEST(the_accumulator_is_wider_than_the_inputs)
{
    evcl_array total = {0};
    REDUCE(&total, REDUCTION("uint8_t *x", .neutral = "0", .reduce = "a + b", .accumulator = EVCL_INT64),
           NULL, ramp(EVCL_UINT8, EVCL_SHAPE(1000), 255, 0));
    assert_int_equal(total.dtype, EVCL_INT64);
    assert_values(total, 255000);
}

static int64_t divisor_of(int64_t a, int64_t b)
{
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* All four parts are functions, in one stage and in two. */
TEST(any_operation_over_any_axis)
{
    enum {
        ROWS = 40,
        COLUMNS = 2100
    };
    evcl_reduction_kernel *kernel = REDUCTION(
        "T x, T offset", .neutral = "NOTHING", .map = "x % 1000000", .reduce = "merge(a, b)",
        .final = "a % 1000000 + offset",
        .preamble = "#define NOTHING 0\n"
                    "T merge(T a, T b) { while (b) { T rest = a % b; a = b; b = rest; } return a; }");
    evcl_array x = ramp(I32, EVCL_SHAPE(ROWS, COLUMNS), 12, 6), all = {0}, down = {0};
    REDUCE(&all, kernel, NULL, x, evcl_int(100));
    assert_values(all, 106);
    REDUCE(&down, kernel, EVCL_PARAMS(reduction_run, .axes = EVCL_AXES(0), .keepdims = true), x, evcl_int(1));
    assert_shape(down, 1, COLUMNS);
    int32_t *found = fetch(HERE, down);
    for (int column = 0; column < COLUMNS; column++)
        assert_int_equal(found[column], divisor_of(12 + 6 * column, 6 * (int64_t)COLUMNS) + 1);
    free(found);
}

TEST(the_final_step_knows_the_number_of_terms)
{
    evcl_reduction_kernel *mean =
        REDUCTION("const int *x, int weight", .neutral = "0", .map = "x[i] * weight", .reduce = "a + b",
                  .final = "(float)a / n", .result = F32);
    evcl_array rows = {0};
    REDUCE(&rows, mean, EVCL_PARAMS(reduction_run, .axes = EVCL_AXES(-1)), ramp(I32, EVCL_SHAPE(2, 4), 0, 1),
           INTS(1, 1, 1, 2));
    assert_values(rows, 2.25, 7.25);
}

TEST(a_range_and_neighbours)
{
    evcl_reduction_kernel *steepest =
        REDUCTION("const float *x", .neutral = "-INFINITY", .map = "x[i] - x[i - 1]", .reduce = "fmax(a, b)");
    evcl_array x = FLOATS(50, 1, 4, 3, NAN, 90), most = {0};
    REDUCE(&most, steepest, EVCL_PARAMS(reduction_run, .range = EVCL_RANGE(1, EVCL_NONE, 1)), x);
    assert_values(most, 3);
    REDUCE(&most, steepest, EVCL_PARAMS(reduction_run, .range = EVCL_RANGE(3, 3, 1)), x);
    assert_values(most, -INFINITY);
}

TEST(terms_need_no_array)
{
    evcl_array total = {0};
    REDUCE(&total, REDUCTION("long step", .neutral = "0", .map = "i * step", .reduce = "a + b"),
           EVCL_PARAMS(reduction_run, .shape = EVCL_SHAPE(1000)), evcl_int(2));
    assert_values(total, 999000);
}

TEST(a_complex_accumulator)
{
    evcl_array product = {0};
    REDUCE(&product,
           REDUCTION("const cfloat_t *z", .neutral = "cfloat_new(1, 0)", .reduce = "cfloat_mul(a, b)"), NULL,
           evcl_reinterpret(FLOATS(1, 1, 0, 2, 3, -1), EVCL_COMPLEX64));
    assert_values(evcl_real_view(product), -4);
    assert_values(evcl_imag_view(product), 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_dot_product_at_every_size), DEVICE_TEST(the_accumulator_is_wider_than_the_inputs),
        DEVICE_TEST(any_operation_over_any_axis), DEVICE_TEST(the_final_step_knows_the_number_of_terms),
        DEVICE_TEST(a_range_and_neighbours),      DEVICE_TEST(terms_need_no_array),
        DEVICE_TEST(a_complex_accumulator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
