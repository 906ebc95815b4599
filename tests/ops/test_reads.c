/* One element of any dtype, as a C value. */
#include "support/programs.h"

TEST(every_real_dtype_converts)
{
    for (evcl_dtype dtype = EVCL_BOOL; dtype <= EVCL_FLOAT64; dtype++) {
        if (dtype == EVCL_FLOAT64 && !device_info().has_float64)
            continue;
        note_case("%s", evcl_dtype_name(dtype));
        const evcl_array x = evcl_index(ramp(dtype, EVCL_SHAPE(4), 0, 1), 0, 3);
        const int expected = dtype == EVCL_BOOL ? 1 : 3;
        double real, parts[2];
        int64_t integer;
        bool truth;
        assert_ok(evcl_read_double(q, &real, x, NULL));
        assert_ok(evcl_read_int64(q, &integer, x, NULL));
        assert_ok(evcl_read_bool(q, &truth, x, NULL));
        assert_ok(evcl_read_complex(q, parts, x, NULL));
        require(real == expected && integer == expected && truth && parts[0] == expected && parts[1] == 0);
    }
}

TEST(values_convert_as_in_python)
{
    double real, parts[2];
    int64_t integer;
    bool truth;
    assert_ok(evcl_read_double(q, &real, result_of("sum(arange(5))", NULL), NULL));
    require(real == 10);
    assert_ok(evcl_read_int64(q, &integer, result_of("asarray([[2**62 + 1]])", NULL), NULL));
    require(integer == (INT64_C(1) << 62) + 1);
    assert_ok(evcl_read_int64(q, &integer, FLOATS(-2.75), NULL));
    require(integer == -2);
    assert_ok(evcl_read_bool(q, &truth, FLOATS(NAN), NULL));
    require(truth);
    assert_ok(evcl_read_bool(q, &truth, FLOATS(-0.0), NULL));
    require(!truth);
    assert_ok(evcl_read_complex(q, parts, result_of("complex64(1 - 2j)", NULL), NULL));
    require(parts[0] == 1 && parts[1] == -2);
    assert_ok(evcl_read_double(q, &real, evcl_int(7), NULL));
    require(real == 7);
}

TEST(what_has_no_such_value_is_refused_and_gives_zero)
{
    double real = 1;
    int64_t integer = 1;
    assert_kept(evcl_read_double(q, &real, FLOATS(1, 2), NULL), EVCL_ERROR_SHAPE, "shape (2,)");
    assert_kept(evcl_read_int64(q, &integer, FLOATS(NAN), NULL), EVCL_ERROR_DTYPE, "NaN");
    require(real == 0 && integer == 0);
    assert_kept(evcl_read_double(q, &real, part(FLOATS(1), 0, 0), NULL), EVCL_ERROR_SHAPE, "shape (0,)");
    assert_kept(evcl_read_double(q, &real, result_of("complex64(1j)", NULL), NULL), EVCL_ERROR_DTYPE,
                "evcl_read_complex");
    assert_kept(evcl_read_int64(q, &integer, FLOATS(0x1p63), NULL), EVCL_ERROR_DTYPE, "too large");
    assert_kept(evcl_read_int64(q, &integer, result_of("uint64(2**63)", NULL), NULL), EVCL_ERROR_DTYPE,
                "9223372036854775808");
    assert_kept(evcl_read_bool(q, NULL, FLOATS(1), NULL), EVCL_ERROR_ARGUMENT, "value is NULL");
    evcl_array x = FLOATS(1), bad = {0};
    evcl_take(new_queue(NULL), &bad, x, VECTOR(EVCL_INT32, 5), NULL, NULL);
    assert_kept(evcl_read_double(q, &real, bad, NULL), EVCL_ERROR_BOUNDS, "index 5");
    evcl_finish(q);
    evcl_record_begin(q);
    assert_kept(evcl_read_double(q, &real, x, NULL), EVCL_ERROR_ARGUMENT, "recording");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(every_real_dtype_converts),
        DEVICE_TEST(values_convert_as_in_python),
        DEVICE_TEST(what_has_no_such_value_is_refused_and_gives_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
