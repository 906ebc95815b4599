/* Arrays long enough to overflow 32-bit indices and to stall float sums. */
#include "support/device.h"

TEST(more_than_2_to_the_32_elements)
{
    const int64_t n = (INT64_C(1) << 32) + 1;
    if (device_info().largest_buffer_bytes < (uint64_t)n)
        skip();
    evcl_array a = {0}, total = {0}, position = {0};
    evcl_zeros(q, &a, EVCL_UINT8, EVCL_SHAPE(n), NULL);
    evcl_status status = evcl_finish(q);
    if (status == EVCL_ERROR_OUT_OF_MEMORY)
        skip();
    check_status(HERE, status, EVCL_OK, q, "");
    evcl_fill(q, EVCL_OUT(evcl_index(a, 0, -1)), evcl_int(1), NULL);
    evcl_sum(q, &total, a, NULL, NULL);
    evcl_argmax(q, &position, a, NULL, NULL);
    assert_values(total, 1);
    assert_values(position, 4294967296.0);

    evcl_add(q, &a, a, evcl_int(1), NULL);
    evcl_sum(q, &total, a, NULL, NULL);
    assert_values(total, 4294967298.0);
    /* Few elements, but far apart. */
    assert_values(evcl_slice(a, 0, EVCL_NONE, EVCL_NONE, -(INT64_C(1) << 31)), 2, 1, 1);
}

TEST(long_float_sums_do_not_stall)
{
    evcl_array ones = {0}, total = {0}, columns = {0}, mean = {0};
    evcl_ones(q, &ones, EVCL_FLOAT32, EVCL_SHAPE(40000000), NULL);
    evcl_sum(q, &total, part(ones, 0, 1 << 25), NULL, NULL);
    assert_values(total, 33554432);
    evcl_mean(q, &mean, part(ones, 0, 1 << 25), NULL, NULL);
    assert_values(mean, 1);
    evcl_sum(q, &columns, evcl_reshape(ones, EVCL_SHAPE(20000000, 2)), EVCL_PARAMS(sum, .axes = EVCL_AXES(0)),
             NULL);
    assert_values(columns, 2e7, 2e7);
}

TEST(float_sums_are_accurate_and_repeat_bit_for_bit)
{
    const int64_t n = 3000017;
    evcl_array x = ramp(EVCL_FLOAT32, EVCL_SHAPE(n), 0.1, 1e-3), total = {0};
    float *terms = fetch(HERE, x);
    double exact = 0;
    for (int64_t i = 0; i < n; i++)
        exact += terms[i];
    free(terms);
    evcl_sum(q, &total, x, NULL, NULL);
    float *first = fetch(HERE, total);
    require(fabs(*first - exact) < 1e-6 * exact);
    for (int i = 0; i < 10; i++) {
        evcl_sum(q, &total, x, NULL, NULL);
        assert_values(total, *first);
    }
    free(first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(more_than_2_to_the_32_elements),
        DEVICE_TEST(long_float_sums_do_not_stall),
        DEVICE_TEST(float_sums_are_accurate_and_repeat_bit_for_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
