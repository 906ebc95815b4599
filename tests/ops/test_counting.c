/* bincount and histogram: what waits, what is reported, and replay. tests/numpy/test_indexing.py has values.
 */
#include "support/replays.h"

#define INTEGERS(...) VECTOR(EVCL_INT64, __VA_ARGS__)
#define RANGE(from, to) .bins = 2, .low = evcl_float(from), .high = evcl_float(to)

TEST(the_bounded_count_and_the_histogram_do_not_wait)
{
    evcl_array x = INTEGERS(1, 5, 1, 0), y = FLOATS(0, 1, 2, NAN, 3), bins = {0}, count = {0}, heights = {0};
    use_queue(CHECKED);
    evcl_event gate = evcl_gate_create(ctx);
    assert_held(
        evcl_bincount_bounded(q, &bins, &count, x, EVCL_PARAMS(bincount, .capacity = 3), EVCL_AFTER(gate)));
    assert_held(evcl_histogram(q, &heights, NULL, y, EVCL_PARAMS(histogram, RANGE(0, 2)), EVCL_AFTER(gate)));
    evcl_gate_open(gate);
    assert_finishes(q);
    assert_values(bins, 1, 2, 0);
    assert_values(count, 6);
    assert_values(heights, 1, 2);
}

TEST(a_replay_counts_afresh_in_another_array)
{
    evcl_array x = INTEGERS(1, 1, 1), other = INTEGERS(9, 0, 2, 2), bins = INTEGERS(7, 7, 7), refused = {0};
    begin_recording();
    evcl_bincount_bounded(q, &bins, NULL, x, NULL, NULL);
    evcl_recording *recording = end_recording();
    evcl_replay(q, recording, NULL, NULL);
    assert_values(bins, 0, 3, 0);
    evcl_replay(q, recording, SWAPS({x, part(other, 1, 4)}), NULL);
    assert_values(bins, 1, 0, 2);
    evcl_bincount(q, &bins, bins, NULL, NULL);
    assert_values(bins, 1, 1, 1);
    begin_recording();
    assert_refused(evcl_bincount(q, &refused, x, NULL, NULL), EVCL_ERROR_ARGUMENT, "recording");
}

TEST(bad_data_is_refused_or_reported)
{
    evcl_array x = INTEGERS(1, -4, 0), bins = {0}, heights = {0};
    assert_refused(evcl_bincount(q, &bins, x, NULL, NULL), EVCL_ERROR_BOUNDS, "is -4");
    assert_refused(evcl_bincount(q, &bins, INTEGERS(0x1p62), NULL, NULL), EVCL_ERROR_SHAPE, "");
    evcl_bincount_bounded(q, &bins, NULL, x, EVCL_PARAMS(bincount, .capacity = 2), NULL);
    check_status(HERE, evcl_finish(q), EVCL_ERROR_BOUNDS, q, "evcl_bincount_bounded: a bin or a count is -4");
    assert_values(bins, 1, 1);
    evcl_histogram(q, &heights, NULL, FLOATS(1, NAN), EVCL_PARAMS(histogram, .bins = 2), NULL);
    check_status(HERE, evcl_finish(q), EVCL_ERROR_ARGUMENT, q,
                 "evcl_histogram: the range of the bins is not finite");
    evcl_histogram(q, &heights, NULL, FLOATS(1, 2), EVCL_PARAMS(histogram, .edges = FLOATS(0, 3, 2)), NULL);
    check_status(HERE, evcl_finish(q), EVCL_ERROR_ARGUMENT, q, "do not ascend");
}

TEST(the_largest_unsigned_values_are_not_negative)
{
    evcl_array x = VECTOR(EVCL_UINT64, 0x1p63, 1), bins = {0}, count = {0};
    assert_refused(evcl_bincount(q, &bins, x, NULL, NULL), EVCL_ERROR_SHAPE,
                   "9223372036854775808, which is too large");
    evcl_bincount_bounded(q, &bins, &count, x, EVCL_PARAMS(bincount, .capacity = 2), NULL);
    assert_values(bins, 0, 1);
    assert_values(count, (double)INT64_MAX);
}

TEST(bad_arguments_are_refused)
{
    evcl_array x = INTEGERS(1, 2), y = FLOATS(1, 2, 3), out = {0};
    assert_refused(evcl_bincount(q, &out, y, NULL, NULL), EVCL_ERROR_DTYPE, "must be integers");
    assert_refused(evcl_bincount(q, &out, x, EVCL_PARAMS(bincount, .minlength = -1), NULL), EVCL_ERROR_SHAPE,
                   "minlength");
    assert_refused(evcl_bincount(q, &out, x, EVCL_PARAMS(bincount, .weights = y), NULL), EVCL_ERROR_SHAPE,
                   "weights");
    assert_refused(evcl_bincount_bounded(q, &out, NULL, x, NULL, NULL), EVCL_ERROR_ARGUMENT, "capacity");
    assert_refused(evcl_histogram(q, &out, NULL, y, EVCL_PARAMS(histogram, RANGE(2, 1)), NULL),
                   EVCL_ERROR_ARGUMENT, "backwards");
    assert_refused(evcl_histogram(q, &out, NULL, y, EVCL_PARAMS(histogram, .low = evcl_int(0)), NULL),
                   EVCL_ERROR_ARGUMENT, "both ends");
    assert_refused(evcl_histogram(q, &out, NULL, y, EVCL_PARAMS(histogram, .bins = -1), NULL),
                   EVCL_ERROR_SHAPE, "-1 bins");
    assert_refused(evcl_histogram(q, &out, NULL, y, EVCL_PARAMS(histogram, .bins = 2, .edges = y), NULL),
                   EVCL_ERROR_ARGUMENT, "do not go with");
    assert_refused(evcl_histogram(q, &out, &out, y, EVCL_PARAMS(histogram, RANGE(0, 2)), NULL),
                   EVCL_ERROR_ARGUMENT, "same evcl_array");
    assert_int_equal(out.dtype, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(the_bounded_count_and_the_histogram_do_not_wait),
        DEVICE_TEST(a_replay_counts_afresh_in_another_array),
        DEVICE_TEST(bad_data_is_refused_or_reported),
        DEVICE_TEST(the_largest_unsigned_values_are_not_negative),
        DEVICE_TEST(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
