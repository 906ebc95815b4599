/* Small inputs that array libraries get wrong. */
#include "support/device.h"

#define F32 EVCL_FLOAT32
#define I32 EVCL_INT32

/* Each of these gives a new array. A refusal shows when its values are checked. */
static evcl_array binary(evcl_event (*op)(evcl_queue *, evcl_array *, evcl_array, evcl_array,
                                          const evcl_wait_list *),
                         evcl_array x, evcl_array y)
{
    evcl_array out = {0};
    op(q, &out, x, y, NULL);
    return out;
}

static evcl_array reduced(evcl_event (*op)(evcl_queue *, evcl_array *, evcl_array, const evcl_reduce_params *,
                                           const evcl_wait_list *),
                          evcl_array x, evcl_axes axes)
{
    evcl_array out = {0};
    op(q, &out, x, EVCL_PARAMS(reduce, .axes = axes), NULL);
    return out;
}

static evcl_array reversed(evcl_array x)
{
    return evcl_flip(x, EVCL_DEFAULT_AXES);
}

TEST(empty_arrays)
{
    evcl_array none = ramp(F32, EVCL_SHAPE(0), 0, 0), rows = ramp(F32, EVCL_SHAPE(0, 3), 0, 0), out = {0};
    assert_values(reduced(evcl_sum, none, EVCL_DEFAULT_AXES), 0);
    assert_values(reduced(evcl_prod, none, EVCL_DEFAULT_AXES), 1);
    assert_values(reduced(evcl_mean, none, EVCL_DEFAULT_AXES), NAN);
    assert_values(reduced(evcl_all, none, EVCL_DEFAULT_AXES), 1);
    assert_values(reduced(evcl_sum, rows, EVCL_AXES(0)), 0, 0, 0);
    assert_shape(reduced(evcl_max, rows, EVCL_AXES(1)), 0);
    assert_refused(evcl_max(q, &out, none, NULL, NULL), EVCL_ERROR_SHAPE, "empty axis");
    assert_refused(evcl_argmin(q, &out, rows, NULL, NULL), EVCL_ERROR_SHAPE, "empty axis");
    assert_shape(binary(evcl_multiply, part(FLOATS(1, 2, 3), 2, 2), evcl_int(2)), 0);
    assert_shape(binary(evcl_add, rows, FLOATS(1, 2, 3)), 0, 3);
    /* An empty array is an existing output, not a request for a new one. */
    assert_refused(evcl_negative(q, &none, FLOATS(1, 2), NULL), EVCL_ERROR_SHAPE, "(0,)");
}

TEST(arrays_without_axes)
{
    evcl_array two = ramp(F32, EVCL_SHAPE_0D, 2, 0), x = FLOATS(1, 2, 3);
    assert_values(binary(evcl_multiply, x, two), 2, 4, 6);
    check_shape(HERE, binary(evcl_multiply, two, two), EVCL_SHAPE_0D);
    assert_values(reduced(evcl_sum, two, EVCL_DEFAULT_AXES), 2);
    assert_values(reduced(evcl_sum, x, EVCL_NO_AXES), 1, 2, 3);

    evcl_counters before = counters();
    evcl_array scaled = binary(evcl_multiply, x, reduced(evcl_sum, x, EVCL_DEFAULT_AXES));
    assert_int_equal(counters().downloads, before.downloads);
    assert_int_equal(counters().host_waits, before.host_waits);
    assert_values(scaled, 6, 12, 18);
}

TEST(negative_strides_and_offsets)
{
    evcl_array a = FLOATS(0, 1, 2, 3, 4, 5);
    assert_values(evcl_slice(a, 0, 4, 0, -2), 4, 2);
    assert_values(binary(evcl_add, reversed(a), evcl_int(1)), 6, 5, 4, 3, 2, 1);
    assert_values(reduced(evcl_sum, part(FLOATS(9, 1, 2, 3), 1, EVCL_NONE), EVCL_DEFAULT_AXES), 6);
    /* The first of equals in the view's order, which is the last in memory. */
    assert_values(reduced(evcl_argmax, reversed(FLOATS(7, 1, 7, 2)), EVCL_DEFAULT_AXES), 1);
}

TEST(mixed_layouts)
{
    evcl_array a = ramp(F32, EVCL_SHAPE(2, 2), 1, 1);
    assert_values(binary(evcl_add, a, evcl_matrix_transpose(a)), 2, 5, 5, 8);
    evcl_array peak = evcl_reshape(FLOATS(0, 9, 0, 9, 0, 0), EVCL_SHAPE(2, 3));
    assert_values(reduced(evcl_argmax, evcl_matrix_transpose(peak), EVCL_DEFAULT_AXES), 1);
}

TEST(shifted_overlap)
{
    evcl_array a = ramp(F32, EVCL_SHAPE(8), 1, 0);
    evcl_add(q, EVCL_OUT(part(a, 1, 8)), part(a, 1, 8), part(a, 0, -1), NULL);
    assert_values(a, 1, 2, 2, 2, 2, 2, 2, 2);

    const int64_t n = 300001;
    a = ramp(F32, EVCL_SHAPE(n), 0, 1);
    evcl_add(q, EVCL_OUT(part(a, 1, n)), part(a, 1, n), part(a, 0, -1), NULL);
    assert_ramp(part(a, 1, n), 1, 2);
    evcl_copy(q, EVCL_OUT(part(a, 0, -1)), part(a, 1, n), NULL);
    assert_ramp(part(a, 0, -1), 1, 2);
}

TEST(reversed_and_broadcast_overlap)
{
    evcl_array a = ramp(F32, EVCL_SHAPE(100001), 5, 1);
    evcl_copy(q, &a, reversed(a), NULL);
    assert_ramp(a, 100005, -1);
    evcl_subtract(q, &a, a, evcl_index(a, 0, 0), NULL);
    assert_ramp(a, 0, -1);
}

TEST(transposing_in_place)
{
    evcl_array a = ramp(F32, EVCL_SHAPE(2, 2), 1, 1);
    evcl_add(q, &a, a, evcl_matrix_transpose(a), NULL);
    assert_values(a, 2, 5, 5, 8);
    a = ramp(F32, EVCL_SHAPE(301, 301), 0, 1);
    evcl_copy(q, &a, evcl_matrix_transpose(a), NULL);
    assert_ramp(evcl_matrix_transpose(a), 0, 1);
}

TEST(reducing_into_the_input)
{
    evcl_array a = ramp(F32, EVCL_SHAPE(3, 3), 1, 1);
    evcl_sum(q, EVCL_OUT(evcl_index(a, 0, 2)), a, EVCL_PARAMS(sum, .axes = EVCL_AXES(1)), NULL);
    assert_values(a, 1, 2, 3, 4, 5, 6, 6, 15, 24);
    a = ramp(F32, EVCL_SHAPE(500000), 1, 0);
    evcl_sum(q, EVCL_OUT(evcl_index(a, 0, -1)), a, NULL, NULL);
    assert_values(part(a, -2, EVCL_NONE), 1, 500000);
    a = FLOATS(1, 3, 5, 7);
    evcl_var(q, EVCL_OUT(evcl_index(a, 0, 0)), a, NULL, NULL);
    assert_values(a, 5, 3, 5, 7);
}

TEST(overlap_between_dtypes)
{
    evcl_array parts = FLOATS(1, 2, 3, 4), z = evcl_reinterpret(parts, EVCL_COMPLEX64);
    evcl_add(q, EVCL_OUT(evcl_real_view(z)), evcl_real_view(z), evcl_imag_view(z), NULL);
    assert_values(parts, 3, 2, 7, 4);
    evcl_copy(q, &z, reversed(evcl_imag_view(z)), NULL);
    assert_values(parts, 4, 0, 2, 0);

    const int64_t n = 30000;
    evcl_array narrow = ramp(EVCL_INT16, EVCL_SHAPE(2 * n), -(double)n, 1),
               wide = evcl_reinterpret(narrow, I32);
    evcl_copy(q, &wide, part(narrow, 0, n), NULL);
    assert_ramp(wide, -(double)n, 1);
}

TEST(nan_in_min_and_max)
{
    evcl_array x = FLOATS(1, NAN, 3), edges = FLOATS(INFINITY, -INFINITY, NAN), ones = FLOATS(1, 1, 1);
    assert_values(reduced(evcl_max, x, EVCL_DEFAULT_AXES), NAN);
    assert_values(reduced(evcl_min, x, EVCL_DEFAULT_AXES), NAN);
    assert_values(binary(evcl_maximum, edges, ones), INFINITY, 1, NAN);
    assert_values(binary(evcl_minimum, ones, edges), 1, -INFINITY, NAN);
    assert_values(reduced(evcl_max, FLOATS(-INFINITY, -INFINITY), EVCL_DEFAULT_AXES), -INFINITY);
    assert_values(reduced(evcl_argmax, FLOATS(-INFINITY, -INFINITY), EVCL_DEFAULT_AXES), 0);

    /* From the end to the start, so that each new NaN is the first. */
    const int64_t places[] = {200002, 131072, 4097, 16, 15, 0};
    x = ramp(F32, EVCL_SHAPE(200003), 0, 1);
    for (size_t i = 0; i < COUNT(places); i++) {
        evcl_fill(q, EVCL_OUT(evcl_index(x, 0, places[i])), evcl_float(NAN), NULL);
        assert_values(reduced(evcl_max, x, EVCL_DEFAULT_AXES), NAN);
        assert_values(reduced(evcl_argmax, x, EVCL_DEFAULT_AXES), (double)places[i]);
    }
}

TEST(integer_division)
{
    evcl_array x = VECTOR(I32, -7, 7, -7, 5, INT32_MIN), y = VECTOR(I32, 2, -2, -2, 0, -1);
    assert_values(binary(evcl_floor_divide, x, y), -4, -4, 3, 0, INT32_MIN);
    assert_values(binary(evcl_remainder, x, y), 1, -1, -1, 0, 0);
    assert_values(binary(evcl_floor_divide, x, evcl_int(0)), 0, 0, 0, 0, 0);
    assert_values(binary(evcl_floor_divide, x, evcl_int(-1)), 7, -7, 7, -5, INT32_MIN);
}

TEST(integer_power)
{
    evcl_array three = VECTOR(EVCL_INT64, 3), out = {0};
    int64_t *power = fetch(HERE, binary(evcl_pow, three, evcl_int(39)));
    assert_int_equal(*power, INT64_C(4052555153018976267));
    free(power);
    assert_values(binary(evcl_pow, VECTOR(I32, 2, 1, -1, -1, 0, 0), VECTOR(I32, -1, -5, -3, -2, -1, 0)), 0, 1,
                  -1, 1, 0, 1);
    assert_refused(evcl_pow(q, &out, three, evcl_int(-1), NULL), EVCL_ERROR_ARGUMENT, "negative power");
}

TEST(small_integers_are_summed_in_64_bits)
{
    evcl_array total = reduced(evcl_sum, ramp(EVCL_BOOL, EVCL_SHAPE(300), 1, 0), EVCL_DEFAULT_AXES);
    assert_int_equal(total.dtype, EVCL_INT64);
    assert_values(total, 300);
    assert_values(reduced(evcl_sum, ramp(EVCL_INT8, EVCL_SHAPE(100000), -128, 0), EVCL_DEFAULT_AXES),
                  -12800000);
}

static void check_without_doubles(void)
{
    evcl_array x = FLOATS(1, -2), out = {0};
    assert_false(device_info().has_float64);
    assert_int_equal(evcl_context_default_float(ctx), F32);
    assert_values(binary(evcl_multiply, x, evcl_float(0.5)), 0.5, -1);
    evcl_array half = binary(evcl_multiply, binary(evcl_greater, x, evcl_int(0)), evcl_float(0.5));
    assert_int_equal(half.dtype, F32);
    assert_values(half, 0.5, 0);
    evcl_array mean = reduced(evcl_mean, VECTOR(I32, 1, 2), EVCL_DEFAULT_AXES);
    assert_int_equal(mean.dtype, F32);
    assert_values(mean, 1.5);
    assert_refused(evcl_zeros(q, &out, EVCL_FLOAT64, EVCL_SHAPE(2), NULL), EVCL_ERROR_UNSUPPORTED, "float64");
    assert_refused(evcl_astype(q, &out, x, EVCL_COMPLEX128, NULL), EVCL_ERROR_UNSUPPORTED, "doubles");
    assert_refused(evcl_sum(q, &out, x, EVCL_PARAMS(sum, .dtype = EVCL_FLOAT64), NULL),
                   EVCL_ERROR_UNSUPPORTED, "doubles");
}

TEST(no_doubles)
{
    use_context(EVCL_PARAMS(context, .no_float64 = true));
    check_without_doubles();
    setenv("EVCL_NO_FP64", "1", 1);
    use_context(NULL);
    unsetenv("EVCL_NO_FP64");
    check_without_doubles();
}

TEST(the_default_float_can_be_chosen)
{
    if (!device_info().has_float64)
        skip();
    assert_int_equal(binary(evcl_divide, ramp(I32, EVCL_SHAPE(0), 0, 0), evcl_int(2)).dtype, EVCL_FLOAT64);
    use_context(EVCL_PARAMS(context, .default_float = F32));
    evcl_array halves = binary(evcl_divide, VECTOR(I32, 1, 3), evcl_int(2));
    assert_int_equal(halves.dtype, F32);
    assert_values(halves, 0.5, 1.5);
    assert_int_equal(binary(evcl_add, ramp(EVCL_FLOAT64, EVCL_SHAPE(0), 0, 0), evcl_float(1)).dtype,
                     EVCL_FLOAT64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(empty_arrays),
        DEVICE_TEST(arrays_without_axes),
        DEVICE_TEST(negative_strides_and_offsets),
        DEVICE_TEST(mixed_layouts),
        DEVICE_TEST(shifted_overlap),
        DEVICE_TEST(reversed_and_broadcast_overlap),
        DEVICE_TEST(transposing_in_place),
        DEVICE_TEST(reducing_into_the_input),
        DEVICE_TEST(overlap_between_dtypes),
        DEVICE_TEST(nan_in_min_and_max),
        DEVICE_TEST(integer_division),
        DEVICE_TEST(integer_power),
        DEVICE_TEST(small_integers_are_summed_in_64_bits),
        DEVICE_TEST(no_doubles),
        DEVICE_TEST(the_default_float_can_be_chosen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
