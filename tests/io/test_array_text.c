/* The expected texts are what NumPy 2.5 prints. */
#include "base/dtype.h"
#include "io/array_text.h"
#include "support/check.h"

#include <limits.h>
#include <locale.h>

#define OPTIONS(...) EVCL_PARAMS(format, __VA_ARGS__)
#define PRINT OPTIONS(.repr = false)
#define REPR OPTIONS(.repr = true)
#define VALUES(...) (double[]){__VA_ARGS__}, EVCL_COUNT_OF(double, __VA_ARGS__)

enum {
    MOST_VALUES = 256
};

static void check(evcl_dtype dtype, evcl_shape shape, const evcl_format_params *params, const void *shown,
                  const char *expected)
{
    evi_text text = {0};
    evi_array_text(&text, dtype, &shape, shown, params);
    assert_false(text.failed);
    assert_string_equal(text.data, expected);
    assert_int_equal(text.length, strlen(expected));
    evi_text_free(&text);
}

/* Rounds the values to the dtype. A complex element takes two. */
static void check_floats(evcl_dtype dtype, evcl_shape shape, const evcl_format_params *params,
                         const double *values, size_t count, const char *expected)
{
    uint16_t halves[MOST_VALUES];
    float singles[MOST_VALUES];
    for (size_t i = 0; i < count; i++) {
        halves[i] = evi_dtype_is_short_float(dtype) ? evi_short_float_from_double(dtype, values[i]) : 0;
        singles[i] = (float)values[i];
    }
    if (evi_dtype_needs_doubles(dtype))
        check(dtype, shape, params, values, expected);
    else
        check(dtype, shape, params, evi_dtype_is_short_float(dtype) ? (void *)halves : (void *)singles,
              expected);
}

/* An int32 array that counts from 0 in C order. */
static void check_counting(evcl_shape shape, const evcl_format_params *params, const char *expected)
{
    evcl_shape shown = evi_array_text_shown_shape(&shape, params);
    int32_t values[MOST_VALUES];
    for (int i = 0; i < MOST_VALUES; i++) {
        int64_t rest = i, stride = 1, value = 0;
        for (int axis = shape.ndim - 1; axis >= 0; axis--) {
            int64_t index = rest % shown.dims[axis];
            if (index >= shown.dims[axis] / 2)
                index += shape.dims[axis] - shown.dims[axis];
            value += index * stride;
            stride *= shape.dims[axis];
            rest /= shown.dims[axis];
        }
        values[i] = (int32_t)value;
    }
    check(EVCL_INT32, shape, params, values, expected);
}

static void bools_and_integers(void **state)
{
    (void)state;
    check(EVCL_BOOL, EVCL_SHAPE(3), REPR, (uint8_t[]){1, 0, 2}, "array([ True, False,  True])");
    check(EVCL_BOOL, EVCL_SHAPE(2), PRINT, (uint8_t[]){1, 1}, "[ True  True]");
    check(EVCL_INT8, EVCL_SHAPE(3), REPR, (int8_t[]){INT8_MIN, -1, INT8_MAX},
          "array([-128,   -1,  127], dtype=int8)");
    check(EVCL_UINT8, EVCL_SHAPE(2), REPR, (uint8_t[]){0, UINT8_MAX}, "array([  0, 255], dtype=uint8)");
    check(EVCL_INT16, EVCL_SHAPE(3), REPR, (int16_t[]){INT16_MIN, -1, INT16_MAX},
          "array([-32768,     -1,  32767], dtype=int16)");
    check(EVCL_UINT16, EVCL_SHAPE(2), REPR, (uint16_t[]){0, UINT16_MAX},
          "array([    0, 65535], dtype=uint16)");
    check(EVCL_INT32, EVCL_SHAPE(3), REPR, (int32_t[]){INT32_MIN, -1, INT32_MAX},
          "array([-2147483648,          -1,  2147483647], dtype=int32)");
    check(EVCL_UINT32, EVCL_SHAPE(2), REPR, (uint32_t[]){0, UINT32_MAX},
          "array([         0, 4294967295], dtype=uint32)");
    check(EVCL_INT64, EVCL_SHAPE(3), REPR, (int64_t[]){INT64_MIN, -1, INT64_MAX},
          "array([-9223372036854775808,                   -1,  9223372036854775807])");
    check(EVCL_UINT64, EVCL_SHAPE(2), REPR, (uint64_t[]){0, UINT64_MAX},
          "array([                   0, 18446744073709551615], dtype=uint64)");
}

static void positional_floats(void **state)
{
    (void)state;
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(3), PRINT, VALUES(1, -2.5, 100.125), "[  1.     -2.5   100.125]");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(2), REPR, VALUES(0, -0.0), "array([ 0., -0.])");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(2), PRINT, VALUES(0.123456789, 0.999999999),
                 "[0.12345679 1.        ]");
    check_floats(EVCL_FLOAT32, EVCL_SHAPE(2), REPR, VALUES(0.1, 3.1415927),
                 "array([0.1      , 3.1415927], dtype=float32)");
    check_floats(EVCL_BFLOAT16, EVCL_SHAPE(3), REPR, VALUES(0.1, 3.14159, 99.9),
                 "array([  0.1 ,   3.14, 100.  ], dtype=bfloat16)");
    check_floats(EVCL_FLOAT16, EVCL_SHAPE(3), REPR, VALUES(0.1, 3.14159, 99.9),
                 "array([ 0.1 ,  3.14, 99.9 ], dtype=float16)");
}

static void precision_rounds_the_exact_value(void **state)
{
    (void)state;
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(4), OPTIONS(.precision = 2), VALUES(0.125, 0.375, 2.675, 9.999),
                 "[ 0.12  0.38  2.67 10.  ]");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(4), OPTIONS(.precision = -1), VALUES(0.5, 1.5, 2.5, 0.6),
                 "[0. 2. 2. 1.]");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(2), OPTIONS(.precision = 50), VALUES(0.1, 0.30000000000000004),
                 "[0.1                 0.30000000000000004]");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(2), OPTIONS(.precision = -1), VALUES(15000000000.0, 96000000000.0),
                 "[2.e+10 1.e+11]");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(5), OPTIONS(.suppress = true),
                 VALUES(6e-09, 4e-09, -1e-300, 5e-324, 1),
                 "[ 0.00000001  0.         -0.          0.          1.        ]");
}

static void scientific_notation_starts_where_numpy_starts_it(void **state)
{
    (void)state;
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(1), PRINT, VALUES(99999999.0), "[99999999.]");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(1), PRINT, VALUES(100000000.0), "[1.e+08]");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(1), PRINT, VALUES(0.0001), "[0.0001]");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(1), PRINT, VALUES(9.9e-05), "[9.9e-05]");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(2), PRINT, VALUES(1, 1000), "[   1. 1000.]");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(2), PRINT, VALUES(1, 1001), "[1.000e+00 1.001e+03]");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(2), OPTIONS(.suppress = true), VALUES(1, 1001), "[   1. 1001.]");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(1), OPTIONS(.suppress = true), VALUES(100000000.0), "[1.e+08]");
    check_floats(EVCL_FLOAT32, EVCL_SHAPE(1), PRINT, VALUES(999999), "[999999.]");
    check_floats(EVCL_FLOAT32, EVCL_SHAPE(1), PRINT, VALUES(1000000.0), "[1.e+06]");
    check_floats(EVCL_FLOAT32, EVCL_SHAPE(1), PRINT, VALUES(0.0001), "[0.0001]");
    check_floats(EVCL_FLOAT16, EVCL_SHAPE(1), PRINT, VALUES(999.5), "[999.5]");
    check_floats(EVCL_FLOAT16, EVCL_SHAPE(1), PRINT, VALUES(1000), "[1.e+03]");
}

static void scientific_floats_share_their_widths(void **state)
{
    (void)state;
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(3), PRINT, VALUES(0, -1.25, 1e+100),
                 "[ 0.00e+000 -1.25e+000  1.00e+100]");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(2), PRINT, VALUES(5e-324, 1.7976931348623157e+308),
                 "[4.94065646e-324 1.79769313e+308]");
    check_floats(EVCL_FLOAT32, EVCL_SHAPE(2), PRINT, VALUES(1e-05, 1.2345678),
                 "[9.9999997e-06 1.2345678e+00]");
    check_floats(EVCL_FLOAT16, EVCL_SHAPE(2), PRINT, VALUES(6e-08, 65504), "[5.96e-08 6.55e+04]");
}

static void nan_and_infinity(void **state)
{
    (void)state;
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(2), PRINT, VALUES(NAN, INFINITY), "[nan inf]");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(3), PRINT, VALUES(NAN, -INFINITY, 1), "[ nan -inf   1.]");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(2), REPR, VALUES(INFINITY, 1.2345), "array([   inf, 1.2345])");
    check_floats(EVCL_FLOAT32, EVCL_SHAPE(2), PRINT, VALUES(NAN, 10000000000.0), "[   nan 1.e+10]");
    check_floats(EVCL_FLOAT16, EVCL_SHAPE(2), PRINT, VALUES(NAN, -INFINITY), "[ nan -inf]");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(1), PRINT, VALUES(-NAN), "[nan]");
}

static void complex_numbers(void **state)
{
    (void)state;
    check_floats(EVCL_COMPLEX128, EVCL_SHAPE(2), REPR, VALUES(1.5, 2, -3, -0.25),
                 "array([ 1.5+2.j  , -3. -0.25j])");
    check_floats(EVCL_COMPLEX64, EVCL_SHAPE(2), REPR, VALUES(1, 1e-05, 2, 10),
                 "array([1.+1.e-05j, 2.+1.e+01j], dtype=complex64)");
    check_floats(EVCL_COMPLEX128, EVCL_SHAPE(2), PRINT, VALUES(NAN, NAN, 1, -INFINITY),
                 "[nan+nanj  1.-infj]");
}

static void print_of_0d_is_the_scalar(void **state)
{
    (void)state;
    check(EVCL_BOOL, EVCL_SHAPE_0D, PRINT, (uint8_t[]){1}, "True");
    check(EVCL_INT8, EVCL_SHAPE_0D, PRINT, (int8_t[]){-5}, "-5");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE_0D, PRINT, VALUES(1), "1.0");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE_0D, PRINT, VALUES(-0.0), "-0.0");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE_0D, PRINT, VALUES(1000000000000000.0), "1000000000000000.0");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE_0D, PRINT, VALUES(1e+16), "1e+16");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE_0D, PRINT, VALUES(0.0001), "0.0001");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE_0D, PRINT, VALUES(1.5e-05), "1.5e-05");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE_0D, PRINT, VALUES(1e+23), "1e+23");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE_0D, PRINT, VALUES(5e-324), "5e-324");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE_0D, PRINT, VALUES(2.2250738585072014e-308),
                 "2.2250738585072014e-308");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE_0D, PRINT, VALUES(1.7976931348623157e+308),
                 "1.7976931348623157e+308");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE_0D, PRINT, VALUES(-INFINITY), "-inf");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE_0D, OPTIONS(.precision = 2), VALUES(0.123456789), "0.123456789");
    check_floats(EVCL_FLOAT32, EVCL_SHAPE_0D, PRINT, VALUES(0.1), "0.1");
    check_floats(EVCL_FLOAT32, EVCL_SHAPE_0D, PRINT, VALUES(0.0001), "1e-04");
    check_floats(EVCL_FLOAT32, EVCL_SHAPE_0D, PRINT, VALUES(1000000.0), "1e+06");
    check_floats(EVCL_FLOAT16, EVCL_SHAPE_0D, PRINT, VALUES(0.1), "0.1");
    check_floats(EVCL_FLOAT16, EVCL_SHAPE_0D, PRINT, VALUES(65504), "6.55e+04");
    check_floats(EVCL_COMPLEX128, EVCL_SHAPE_0D, PRINT, VALUES(1, -2), "(1-2j)");
    check_floats(EVCL_COMPLEX128, EVCL_SHAPE_0D, PRINT, VALUES(0.0, 2.5), "2.5j");
    check_floats(EVCL_COMPLEX128, EVCL_SHAPE_0D, PRINT, VALUES(-0.0, 0.0), "(-0+0j)");
    check_floats(EVCL_COMPLEX128, EVCL_SHAPE_0D, PRINT, VALUES(1e+20, NAN), "(1e+20+nanj)");
    check_floats(EVCL_COMPLEX64, EVCL_SHAPE_0D, PRINT, VALUES(0.1, 0.2), "(0.1+0.2j)");
}

static void repr_of_0d(void **state)
{
    (void)state;
    check(EVCL_BOOL, EVCL_SHAPE_0D, REPR, (uint8_t[]){1}, "array(True)");
    check(EVCL_INT8, EVCL_SHAPE_0D, REPR, (int8_t[]){-5}, "array(-5, dtype=int8)");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE_0D, REPR, VALUES(1), "array(1.)");
    check_floats(EVCL_FLOAT32, EVCL_SHAPE_0D, REPR, VALUES(10000000000.0), "array(1.e+10, dtype=float32)");
    check_floats(EVCL_COMPLEX128, EVCL_SHAPE_0D, REPR, VALUES(1, 2), "array(1.+2.j)");
    check(EVCL_INT64, EVCL_SHAPE_0D, OPTIONS(.threshold = -1, .repr = true), (int64_t[]){7},
          "array(7, shape=())");
}

static void empty_arrays(void **state)
{
    (void)state;
    check(EVCL_FLOAT64, EVCL_SHAPE(0), PRINT, NULL, "[]");
    check(EVCL_INT8, EVCL_SHAPE(2, 0), PRINT, NULL, "[]");
    check(EVCL_FLOAT64, EVCL_SHAPE(0), REPR, NULL, "array([], dtype=float64)");
    check(EVCL_BOOL, EVCL_SHAPE(2000, 0, 3), REPR, NULL, "array([], shape=(2000, 0, 3), dtype=bool)");
}

static void nested_axes(void **state)
{
    (void)state;
    check_counting(EVCL_SHAPE(2, 2, 2), PRINT,
                   "[[[0 1]\n"
                   "  [2 3]]\n"
                   "\n"
                   " [[4 5]\n"
                   "  [6 7]]]");
    check_counting(EVCL_SHAPE(2, 1, 1, 2), REPR,
                   "array([[[[0, 1]]],\n"
                   "\n"
                   "\n"
                   "       [[[2, 3]]]], dtype=int32)");
    check_counting(EVCL_SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2), PRINT,
                   "[[[[[[[[[[[[[[[[0 1]]]]]]]]]]]]]]]]");
}

static void long_lines_wrap(void **state)
{
    (void)state;
    check_counting(EVCL_SHAPE(26), PRINT,
                   "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n"
                   " 24 25]");
    check_counting(EVCL_SHAPE(18), REPR,
                   "array([ 0,  1,  2,  3,  4,  5,  6,  7,  8,  9, 10, 11, 12, 13, 14, 15, 16,\n"
                   "       17], dtype=int32)");
    check_counting(EVCL_SHAPE(2, 4), OPTIONS(.line_width = 10),
                   "[[0 1 2\n"
                   "  3]\n"
                   " [4 5 6\n"
                   "  7]]");
    check_counting(EVCL_SHAPE(2, 4), OPTIONS(.line_width = 11),
                   "[[0 1 2 3]\n"
                   " [4 5 6 7]]");
    check_counting(EVCL_SHAPE(2), OPTIONS(.line_width = 1),
                   "[0\n"
                   " 1]");
    check_counting(EVCL_SHAPE(3), OPTIONS(.line_width = 29, .repr = true), "array([0, 1, 2], dtype=int32)");
    check_counting(EVCL_SHAPE(3), OPTIONS(.line_width = 28, .repr = true),
                   "array([0, 1, 2],\n"
                   "      dtype=int32)");
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(4), OPTIONS(.line_width = 14), VALUES(0.125, 1, 2, 3),
                 "[0.125 1.\n"
                 " 2.    3.   ]");
}

static void large_arrays_are_shortened(void **state)
{
    (void)state;
    check_counting(EVCL_SHAPE(1001), PRINT, "[   0    1    2 ...  998  999 1000]");
    check_counting(EVCL_SHAPE(1001), REPR,
                   "array([   0,    1,    2, ...,  998,  999, 1000],\n"
                   "      shape=(1001,), dtype=int32)");
    check_counting(EVCL_SHAPE(8), OPTIONS(.threshold = 8), "[0 1 2 3 4 5 6 7]");
    check_counting(EVCL_SHAPE(8), OPTIONS(.threshold = 7), "[0 1 2 ... 5 6 7]");
    check_counting(EVCL_SHAPE(6), OPTIONS(.threshold = -1, .repr = true),
                   "array([0, 1, 2, 3, 4, 5], shape=(6,), dtype=int32)");
    check_counting(EVCL_SHAPE(100, 100), OPTIONS(.edge_items = 1, .repr = true),
                   "array([[   0, ...,   99],\n"
                   "       ...,\n"
                   "       [9900, ..., 9999]], shape=(100, 100), dtype=int32)");
    check_counting(EVCL_SHAPE(3, 2, 3), OPTIONS(.edge_items = 1, .threshold = 5),
                   "[[[ 0 ...  2]\n"
                   "  [ 3 ...  5]]\n"
                   "\n"
                   " ...\n"
                   "\n"
                   " [[12 ... 14]\n"
                   "  [15 ... 17]]]");
    check_counting(EVCL_SHAPE(1001), OPTIONS(.edge_items = 2, .line_width = 12),
                   "[   0    1\n"
                   " ...  999\n"
                   " 1000]");
}

static void shown_shape_shortens_long_axes_only(void **state)
{
    (void)state;
    evcl_shape shown = evi_array_text_shown_shape(&EVCL_SHAPE(INT64_MAX, 6, 7, INT64_MAX, 2), PRINT);
    assert_int_equal(shown.ndim, 5);
    assert_memory_equal(shown.dims, EVCL_SHAPE(6, 6, 6, 6, 2).dims, sizeof shown.dims);
    assert_int_equal(evi_array_text_shown_shape(&EVCL_SHAPE(1000), PRINT).dims[0], 1000);
    assert_int_equal(evi_array_text_shown_shape(&EVCL_SHAPE(INT64_MAX, INT64_MAX, 0), PRINT).dims[0],
                     INT64_MAX);
}

static void largest_options_do_not_overflow(void **state)
{
    (void)state;
    const evcl_format_params *largest =
        OPTIONS(.precision = INT_MAX, .edge_items = INT_MAX, .line_width = INT_MAX, .threshold = -1);
    check_floats(EVCL_FLOAT64, EVCL_SHAPE(2), largest, VALUES(0.01, 2), "[0.01 2.  ]");
}

static void text_is_appended_unless_memory_ran_out(void **state)
{
    (void)state;
    const int8_t values[] = {1, 2};
    evi_text text = {0};
    evi_text_add(&text, "x = ");
    evi_array_text(&text, EVCL_INT8, &EVCL_SHAPE(2), values, OPTIONS(.line_width = 5));
    assert_string_equal(text.data, "x = [1 2]");
    evi_text_free(&text);
    text.failed = true;
    evi_array_text(&text, EVCL_INT8, &EVCL_SHAPE(2), values, OPTIONS(.line_width = 1, .repr = true));
    assert_true(text.failed);
    assert_null(text.data);
}

static void check_refusal(const evcl_format_params *params, const char *expected)
{
    evi_error error;
    evi_error_init(&error, NULL);
    assert_false(evi_array_text_check(params, &error));
    assert_int_equal(error.status, EVCL_ERROR_ARGUMENT);
    assert_string_equal(error.message, expected);
}

static void options_out_of_range_are_refused(void **state)
{
    (void)state;
    evi_error error;
    evi_error_init(&error, NULL);
    assert_true(evi_array_text_check(PRINT, &error));
    assert_true(evi_array_text_check(OPTIONS(.precision = -1, .threshold = -1), &error));
    check_refusal(OPTIONS(.precision = -2),
                  "precision is -2; it must be positive, -1 for zero, or 0 for the default");
    check_refusal(OPTIONS(.threshold = -2),
                  "threshold is -2; it must be positive, -1 for zero, or 0 for the default");
    check_refusal(OPTIONS(.edge_items = -1), "edge_items is -1; it must be positive, or 0 for the default");
    check_refusal(OPTIONS(.line_width = -1), "line_width is -1; it must be positive, or 0 for the default");
}

static void a_decimal_comma_changes_nothing(void **state)
{
    if (!setlocale(LC_ALL, COMMA_LOCALE))
        skip();
    assert_string_equal(localeconv()->decimal_point, ",");
    positional_floats(state);
    scientific_floats_share_their_widths(state);
    print_of_0d_is_the_scalar(state);
    assert_non_null(setlocale(LC_ALL, "C"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bools_and_integers),
        cmocka_unit_test(positional_floats),
        cmocka_unit_test(precision_rounds_the_exact_value),
        cmocka_unit_test(scientific_notation_starts_where_numpy_starts_it),
        cmocka_unit_test(scientific_floats_share_their_widths),
        cmocka_unit_test(nan_and_infinity),
        cmocka_unit_test(complex_numbers),
        cmocka_unit_test(print_of_0d_is_the_scalar),
        cmocka_unit_test(repr_of_0d),
        cmocka_unit_test(empty_arrays),
        cmocka_unit_test(nested_axes),
        cmocka_unit_test(long_lines_wrap),
        cmocka_unit_test(large_arrays_are_shortened),
        cmocka_unit_test(shown_shape_shortens_long_axes_only),
        cmocka_unit_test(largest_options_do_not_overflow),
        cmocka_unit_test(text_is_appended_unless_memory_ran_out),
        cmocka_unit_test(options_out_of_range_are_refused),
        cmocka_unit_test(a_decimal_comma_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
