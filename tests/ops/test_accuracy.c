/* Reductions on data that break the textbook formulas: a large mean, extreme sizes and long chains. The
 * references are closed forms, or the host's long double. */
#include "support/programs.h"

#define F32 EVCL_FLOAT32

#define assert_near(x, expected, tolerance) check_near(HERE, x, expected, tolerance)
static void check_near(place at, evcl_array x, double expected, double tolerance)
{
    void *elements = fetch(at, x);
    for (int64_t i = 0; i < evcl_size(x); i++) {
        double found = load_element(elements, x.dtype, i);
        if (!same_value(found, expected) && !(fabs(found - expected) <= tolerance * fabs(expected)))
            fail_at(at, "element %d is %.9g, not %.9g", (int)i, found, expected);
    }
    free(elements);
}

static evcl_array upload(float *values, int64_t count)
{
    evcl_array x = {0};
    assert_ok(
        evcl_wait(evcl_upload(q, &x, F32, EVCL_SHAPE(count), values, (size_t)count * sizeof *values, NULL)));
    free(values);
    return x;
}

/* mean + arange(count) % period */
static evcl_array sawtooth(int64_t count, float mean, int period)
{
    float *values = allocate((size_t)count * sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = mean + (float)(i % period);
    return upload(values, count);
}

static evcl_array var(evcl_array x, const evcl_var_params *params)
{
    evcl_array result = {0};
    evcl_var(q, &result, x, params, NULL);
    return result;
}

static evcl_array std(evcl_array x)
{
    evcl_array result = {0};
    evcl_std(q, &result, x, NULL, NULL);
    return result;
}

static evcl_array norm(evcl_array x, evcl_array ord)
{
    evcl_array result = {0};
    evcl_vector_norm(q, &result, x, EVCL_PARAMS(vector_norm, .ord = ord), NULL);
    return result;
}

TEST(a_large_mean_costs_the_variance_nothing)
{
    evcl_array x = sawtooth(1 << 24, 1e6F, 4);
    assert_near(var(x, NULL), 1.25, 1e-6);
    assert_near(result_of("var(x)", EVCL_NAMES(LET(x))), 1.25, 1e-6);
    assert_near(var(sawtooth(65536, 1e7F, 7), NULL), 4.0000763, 1e-5);
    assert_near(std(sawtooth(1 << 24, 1000.1F, 1)), 0, 0);
    /* Each column runs through all four values. */
    evcl_array columns = evcl_reshape(part(x, 0, INT64_C(4096) * 33), EVCL_SHAPE(4096, 33));
    assert_near(var(columns, EVCL_PARAMS(var, .axes = EVCL_AXES(0))), 1.25, 1e-6);
}

TEST(norms_and_deviations_are_right_wherever_the_result_fits)
{
    const evcl_array two = evcl_int(2);
    for (int exponent = -37; exponent <= 37; exponent++) {
        note_case("1e%d", exponent);
        double size = (float)pow(10, exponent);
        assert_near(norm(FLOATS(size, 0, 0), two), size, 1e-6);
        assert_near(norm(FLOATS(size, -size, size), two), size * sqrt(3), 1e-6);
        assert_near(norm(FLOATS(size, -size, size), evcl_int(3)), size * cbrt(3), 1e-5);
        assert_near(norm(evcl_reinterpret(FLOATS(size, size, 0, size), EVCL_COMPLEX64), two), size * sqrt(3),
                    1e-6);
        assert_near(std(FLOATS(size, -size)), size, 1e-6);
    }
    note_case("mixed");
    evcl_array x = FLOATS((float)1e20, 1, 1);
    assert_near(result_of("linalg.norm(x)", EVCL_NAMES(LET(x))), 1e20, 1e-6);
    assert_near(std(FLOATS(0x1p127, 0x1p127, 0x1p126, 0x1p126)), 0x1p125, 1e-6); /* whose sum overflows */
    assert_near(norm(FLOATS(1, INFINITY, 2), two), INFINITY, 0);
    assert_near(norm(FLOATS(1, NAN, INFINITY), two), NAN, 0);
    assert_near(norm(FLOATS(0, 0, 0), two), 0, 0);
    if (device_info().has_float64) {
        assert_near(norm(VECTOR(EVCL_FLOAT64, 3e200, 4e200, 1), two), 5e200, 1e-14);
        assert_near(norm(VECTOR(EVCL_FLOAT64, 3e-200, 4e-200, 0), two), 5e-200, 1e-14);
    }
}

TEST(long_products_do_not_drift)
{
    enum {
        COUNT = 1000 * 1000
    };
    float *values = allocate(COUNT * sizeof *values);
    long double expected = 1;
    for (int i = 0; i < COUNT; i++)
        expected *= values[i] = (float)(1 + 1e-4 * sin((double)i * i));
    evcl_array x = upload(values, COUNT), product = {0}, running = {0};
    evcl_prod(q, &product, x, NULL, NULL);
    evcl_cumulative_prod(q, &running, x, NULL, NULL);
    assert_near(product, (double)expected, 1e-6);
    assert_near(part(running, -1, COUNT), (double)expected, 1e-6);
}

TEST(products_do_not_overflow_on_the_way)
{
    evcl_array product = {0}, running = {0};
    evcl_prod(q, &product, FLOATS(0x1p100, 0x1p-100, 0x1p100, 0x1p-100, 0x1p100, 0x1p-100, 3), NULL, NULL);
    assert_values(product, 3);
    evcl_cumulative_prod(q, &running, FLOATS(0, 0x1p100, 0x1p100, 0x1p100), NULL, NULL);
    assert_values(running, 0, 0, 0, 0);
    evcl_prod(q, &product, FLOATS(0x1p100, -0x1p100, 1), NULL, NULL);
    assert_values(product, -INFINITY);
    evcl_prod(q, &product, FLOATS(0, INFINITY, 1), NULL, NULL);
    assert_values(product, NAN);
}

TEST(long_sums_in_a_matrix_product_do_not_drift)
{
    const int64_t terms = 60000;
    evcl_array x = sawtooth(1200 * terms, 0.1F, 1), product = {0};
    evcl_matmul(q, &product, evcl_reshape(x, EVCL_SHAPE(1200, terms)),
                evcl_reshape(part(x, 0, terms * 15), EVCL_SHAPE(terms, 15)), NULL, NULL);
    assert_near(product, 600, 8e-6);
}

TEST(float32_weights_do_not_stall_in_a_bin)
{
    use_context(EVCL_PARAMS(context, .no_float64 = true));
    evcl_array weights = sawtooth(1 << 24, 0.1F, 1), x = ramp(EVCL_INT8, EVCL_SHAPE(1 << 24), 1, 0);
    for (int64_t bins = 2; bins <= 5000; bins *= 2500) {
        evcl_array sums = {0};
        evcl_bincount_bounded(q, &sums, NULL, x,
                              EVCL_PARAMS(bincount_bounded, .capacity = bins, .weights = weights), NULL);
        assert_near(part(sums, 1, 2), 0.1 * (1 << 24), 1e-3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_large_mean_costs_the_variance_nothing),
        DEVICE_TEST(norms_and_deviations_are_right_wherever_the_result_fits),
        DEVICE_TEST(long_products_do_not_drift),
        DEVICE_TEST(products_do_not_overflow_on_the_way),
        DEVICE_TEST(long_sums_in_a_matrix_product_do_not_drift),
        DEVICE_TEST(float32_weights_do_not_stall_in_a_bin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
