/* Shaping into existing outputs, with gates and in replay. tests/numpy/test_shaping.py has values. */
#include "support/replays.h"

#define INTEGERS(...) VECTOR(EVCL_INT64, __VA_ARGS__)

TEST(inputs_that_overlap_the_output_are_read_first)
{
    evcl_array x = FLOATS(1, 2, 3, 4);
    evcl_roll(q, &x, x, EVCL_SHAPE(INT64_MIN + 1), NULL, NULL);
    assert_values(x, 4, 1, 2, 3);
    evcl_concat(q, &x, EVCL_ARGS(part(x, 1, 4), part(x, 0, 1)), NULL, NULL);
    assert_values(x, 1, 2, 3, 4);
    evcl_pad(q, &x, part(x, 0, 2), EVCL_SHAPE(1), EVCL_SHAPE(1),
             EVCL_PARAMS(pad, .value = evcl_index(x, 0, 2)), NULL);
    assert_values(x, 3, 1, 2, 3);
    evcl_tile(q, &x, part(x, 1, 3), EVCL_SHAPE(2), NULL, NULL);
    assert_values(x, 1, 2, 1, 2);
    evcl_array grids[2] = {evcl_reshape(x, EVCL_SHAPE(2, 2))};
    evcl_meshgrid(q, grids, EVCL_ARGS(FLOATS(5, 6), part(x, 0, 2)), NULL, NULL);
    assert_values(x, 5, 6, 5, 6);
    assert_values(grids[1], 1, 1, 2, 2);
}

TEST(empty_arrays_keep_their_shapes)
{
    evcl_array none = part(FLOATS(1), 0, 0), joined = {0}, padded = {0}, rolled = {0}, square = {0};
    evcl_stack(q, &joined, EVCL_ARGS(none, none), NULL, NULL);
    assert_shape(joined, 2, 0);
    evcl_pad(q, &padded, none, EVCL_SHAPE(1), EVCL_SHAPE(1), EVCL_PARAMS(pad, .value = evcl_int(7)), NULL);
    assert_values(padded, 7, 7);
    evcl_roll(q, &rolled, joined, EVCL_SHAPE(1), EVCL_PARAMS(roll, .axes = EVCL_AXES(0, 1)), NULL);
    assert_shape(rolled, 2, 0);
    evcl_tril(q, &square, none, NULL, NULL);
    assert_shape(square, 0, 0);
    assert_finishes(q);
}

TEST(a_bounded_repeat_is_recorded_and_never_waits)
{
    evcl_array x = FLOATS(1, 2, 3), times = INTEGERS(2, 0, 1), other = INTEGERS(0, 1, -2, 9), out = {0},
               count = {0};
    begin_recording();
    evcl_repeat_bounded(q, &out, &count, x, times, EVCL_PARAMS(repeat, .capacity = 4), NULL);
    evcl_recording *recording = end_recording();
    evcl_event gate = evcl_gate_create(ctx);
    assert_held(evcl_replay(q, recording, NULL, EVCL_AFTER(gate)));
    evcl_gate_open(gate);
    assert_values(out, 1, 1, 3, 0);
    assert_values(count, 3);
    assert_finishes(q);
    evcl_replay(q, recording, SWAPS({times, part(other, 1, 4)}), NULL);
    check_status(HERE, evcl_finish(q), EVCL_ERROR_BOUNDS, q, "is -2");
    assert_values(out, 1, 3, 3, 3);
    assert_values(count, 10);
    assert_refused(evcl_repeat(q, &out, x, part(other, 1, 4), NULL, NULL), EVCL_ERROR_BOUNDS, "is -2");
    begin_recording();
    assert_refused(evcl_repeat(q, &out, x, times, NULL, NULL), EVCL_ERROR_ARGUMENT, "recording");
}

TEST(bad_arguments_are_refused)
{
    evcl_array x = ramp(EVCL_INT8, EVCL_SHAPE(2, 3), 0, 1), row = evcl_index(x, 0, 0), out = {0};
    assert_refused(evcl_concat(q, &out, NULL, NULL, NULL), EVCL_ERROR_ARGUMENT, "at least one");
    assert_refused(evcl_concat(q, &out, EVCL_ARGS(x, row), NULL, NULL), EVCL_ERROR_SHAPE,
                   "array 1, of shape (3,)");
    assert_refused(evcl_concat(q, &out, EVCL_ARGS(x, out), NULL, NULL), EVCL_ERROR_HANDLE, "array 1");
    assert_refused(evcl_stack(q, &out, EVCL_ARGS(x), EVCL_PARAMS(stack, .axes = EVCL_AXES(3)), NULL),
                   EVCL_ERROR_SHAPE, "axis 3");
    assert_refused(evcl_tile(q, &out, x, EVCL_SHAPE(-1), NULL, NULL), EVCL_ERROR_SHAPE, "-1 times");
    assert_refused(evcl_tile(q, &out, x, EVCL_SHAPE(INT64_MAX), NULL, NULL), EVCL_ERROR_SHAPE, "overflows");
    assert_refused(evcl_repeat(q, &out, x, row, NULL, NULL), EVCL_ERROR_SHAPE, "does not broadcast");
    assert_refused(evcl_repeat(q, &out, x, evcl_float(2), NULL, NULL), EVCL_ERROR_DTYPE, "integers");
    assert_refused(
        evcl_roll(q, &out, x, EVCL_SHAPE(1, 1, 1), EVCL_PARAMS(roll, .axes = EVCL_AXES(0, 1)), NULL),
        EVCL_ERROR_SHAPE, "3 shifts and the 2 axes");
    const evcl_shape one = EVCL_SHAPE(1);
    assert_refused(evcl_pad(q, &out, x, one, EVCL_SHAPE(1, 1, 1), NULL, NULL), EVCL_ERROR_SHAPE,
                   "after has 3 margins");
    assert_refused(evcl_pad(q, &out, x, one, EVCL_SHAPE(-1), NULL, NULL), EVCL_ERROR_SHAPE, "negative");
    assert_refused(evcl_pad(q, &out, x, one, EVCL_SHAPE(INT64_MAX), NULL, NULL), EVCL_ERROR_SHAPE,
                   "overflows");
    assert_refused(evcl_pad(q, &out, x, one, one, EVCL_PARAMS(pad, .value = evcl_int(300)), NULL),
                   EVCL_ERROR_DTYPE, "does not fit");
    assert_refused(evcl_pad(q, &out, part(x, 0, 0), one, one, EVCL_PARAMS(pad, .mode = EVCL_PAD_WRAP), NULL),
                   EVCL_ERROR_SHAPE, "axis 0 is empty");
    assert_refused(evcl_meshgrid(q, NULL, EVCL_ARGS(row), NULL, NULL), EVCL_ERROR_ARGUMENT, "NULL");
    assert_refused(evcl_triu(q, &out, evcl_int(1), NULL, NULL), EVCL_ERROR_SHAPE, "no axes");
    assert_int_equal(out.dtype, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(inputs_that_overlap_the_output_are_read_first),
        DEVICE_TEST(empty_arrays_keep_their_shapes),
        DEVICE_TEST(a_bounded_repeat_is_recorded_and_never_waits),
        DEVICE_TEST(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
