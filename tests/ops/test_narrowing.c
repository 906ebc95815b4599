/* An integer result never wraps because its output happens to be narrower. */
#include "support/programs.h"
#include "support/system.h"
#include "support/user_kernels.h"

#define BYTES(...) VECTOR(EVCL_INT8, __VA_ARGS__)
#define LONGS(...) VECTOR(EVCL_INT64, __VA_ARGS__)

static void assert_too_narrow(evcl_event event, const char *output, const char *result)
{
    assert_refused(event, EVCL_ERROR_DTYPE, output);
    require(strstr(evcl_message(q), result));
}

TEST(a_wider_result_is_refused)
{
    evcl_array big = LONGS(1000, 1000), out = BYTES(1, 2), single = evcl_index(INTS(5), 0, 0),
               ints = INTS(1, 2);
    assert_too_narrow(evcl_add(q, &out, big, big, NULL), "int8", "int64");
    assert_too_narrow(evcl_negative(q, &out, VECTOR(EVCL_UINT8, 1, 2), NULL), "int8", "uint8");
    assert_too_narrow(evcl_sum(q, &single, ints, NULL, NULL), "int32", "int64");
    assert_too_narrow(evcl_argmax(q, &single, ints, NULL, NULL), "int32", "int64");
    assert_too_narrow(evcl_cumulative_sum(q, &ints, out, NULL, NULL), "int32", "int64");
    assert_too_narrow(evcl_sort(q, &out, big, NULL, NULL), "int8", "int64");
    assert_too_narrow(evcl_take(q, &out, big, ints, NULL, NULL), "int8", "int64");
    assert_too_narrow(evcl_upload_now(q, &out, EVCL_INT64, EVCL_SHAPE(2), (int64_t[]){1000, 1000}, 16, NULL),
                      "int8", "int64");
    path file = path_of("%s/big.npy", scratch_folder().text);
    assert_ok(evcl_save(q, file.text, big, NULL));
    assert_too_narrow(evcl_load(q, &out, file.text, NULL), "int8", "int64");
    assert_values(out, 1, 2);
}

TEST(a_bound_name_cannot_take_a_wider_value)
{
    evcl_array b = BYTES(1, 2), big = LONGS(1000, 1000);
    assert_too_narrow(eval("b = b * big", EVCL_NAMES(BIND(b), LET(big))), "int8", "int64");
    assert_values(b, 1, 2);
}

TEST(asking_for_a_conversion_still_wraps)
{
    evcl_array big = LONGS(1000, 1001), b = BYTES(0, 0);
    evcl_copy(q, &b, big, NULL);
    assert_values(b, -24, -23);
    evcl_add(q, &b, b, big, NULL);
    assert_values(b, -48, -46);
    evcl_put(q, &b, LONGS(1, 0), big, NULL, NULL);
    assert_values(b, -23, -24);
    eval("b[...] = big; b += big", EVCL_NAMES(BIND(b), LET(big)));
    assert_values(b, -48, -46);
    evcl_add(q, &big, b, b, NULL); /* and a wider output takes the narrow result */
    assert_values(big, -96, -92);
}

TEST(an_integer_that_only_the_device_knows_must_fit)
{
    evcl_array x = VECTOR(EVCL_UINT8, 100, 100, 100), y = {0};
    const char *text = "y = x[:2] + int(sum(x))";
    assert_fails(evcl_wait(eval(text, EVCL_NAMES(LET(x), BIND(y)))), EVCL_ERROR_DTYPE,
                 "300 does not fit in uint8");
    assert_int_equal(evcl_finish(q), EVCL_ERROR_DTYPE);
    x = VECTOR(EVCL_UINT8, 10, 20, 30);
    eval(text, EVCL_NAMES(LET(x), BIND(y)));
    assert_values(y, 70, 80);
    x = FLOATS(NAN);
    assert_fails(evcl_wait(eval("n = int(x[0])", EVCL_NAMES(LET(x)))), EVCL_ERROR_DTYPE, "NaN");
}

TEST(a_python_number_stays_weak_in_a_bound_name)
{
    evcl_array t = {0}, n = {0}, x = FLOATS(2, 4), b = BYTES(1, 2), y = {0};
    eval("t = 0.5; n = 100", EVCL_NAMES(BIND(t), BIND(n)));
    require(t.ndim == 0 && t.flags == EVCL_ARRAY_WEAK);
    eval("t += 1; y = x * t", EVCL_NAMES(BIND(t), LET(x), BIND(y)));
    require(y.dtype == F32 && t.flags == EVCL_ARRAY_WEAK && !y.flags);
    assert_values(y, 3, 6);
    evcl_free(&y);
    evcl_add(q, &y, b, n, NULL);
    assert_int_equal(y.dtype, EVCL_INT8);
    assert_values(y, 101, 102);
    eval("n *= 3", EVCL_NAMES(BIND(n)));
    assert_fails(evcl_wait(evcl_add(q, &y, b, n, NULL)), EVCL_ERROR_DTYPE, "300 does not fit in int8");
    assert_int_equal(evcl_finish(q), EVCL_ERROR_DTYPE);
    evcl_sum(q, &t, x, NULL, NULL);
    assert_int_equal(t.flags, 0);
    assert_values(t, 6);
}

TEST(a_snippet_does_not_guess_the_shape_of_a_new_output)
{
    evcl_elementwise_kernel *product = ELEMENTWISE(
        "const int *ptr, const int *col, const float *values, const float *x, float *y",
        "float s = 0; for (int k = ptr[i]; k < ptr[i + 1]; k++) s += values[k] * x[col[k]]; y[i] = s");
    evcl_array ptr = INTS(0, 1, 4), col = INTS(1, 0, 1, 1), values = FLOATS(1, 2, 3, 4), x = FLOATS(10, 100),
               y = {0};
    const evcl_arguments *arguments = EVCL_ARGS(ptr, col, values, x, evcl_output(&y));
    assert_refused(evcl_elementwise_run(q, product, arguments, NULL, NULL), EVCL_ERROR_SHAPE, "params.shape");
    evcl_elementwise_run(q, product, arguments, EVCL_PARAMS(elementwise_run, .shape = EVCL_SHAPE(2)), NULL);
    assert_values(y, 100, 720);
}

TEST(a_weak_array_changes_in_place_like_any_other)
{
    evcl_array t = {0};
    eval("t = 0", EVCL_NAMES(BIND(t)));
    eval("t += 1", EVCL_NAMES(LET(t)));
    eval("t += 1", EVCL_NAMES(BIND(t)));
    assert_values(t, 2);
    eval("t[...] = 5", EVCL_NAMES(LET(t)));
    assert_values(t, 5);
    require(t.flags == EVCL_ARRAY_WEAK);
}

TEST(a_weak_output_loses_its_weakness_however_often_the_call_recurs)
{
    evcl_array one = result_of("asarray(1)", NULL);
    for (int round = 0; round < 4; round++) {
        evcl_array t = result_of("0", NULL), before = t;
        t.flags |= EVCL_ARRAY_WEAK;
        evcl_add(q, &t, one, one, NULL);
        require(!t.flags);
        assert_values(before, 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_wider_result_is_refused),
        DEVICE_TEST(a_bound_name_cannot_take_a_wider_value),
        DEVICE_TEST(asking_for_a_conversion_still_wraps),
        DEVICE_TEST(an_integer_that_only_the_device_knows_must_fit),
        DEVICE_TEST(a_python_number_stays_weak_in_a_bound_name),
        DEVICE_TEST(a_snippet_does_not_guess_the_shape_of_a_new_output),
        DEVICE_TEST(a_weak_array_changes_in_place_like_any_other),
        DEVICE_TEST(a_weak_output_loses_its_weakness_however_often_the_call_recurs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
