/* Scans against plain loops on the host. Sizes and views vary freely, since they need no new kernel. */
#include "support/replays.h"
#include "support/system.h"

#define SUM(...) EVCL_PARAMS(cumulative_sum, __VA_ARGS__)

/* Small integers, whose sums are exact in any order. */
static evcl_array random_array(evcl_dtype dtype, evcl_shape shape, int low, int high)
{
    int64_t size = shape_size(&shape);
    size_t bytes = (size_t)size * evcl_dtype_size(dtype);
    void *values = allocate(bytes);
    for (int64_t i = 0; i < size; i++)
        store_element(values, dtype, i, (double)random_between(low, high));
    evcl_array x = {0};
    evcl_upload(q, &x, dtype, shape, values, bytes, NULL);
    assert_finishes(q);
    free(values);
    return x;
}

static void check_sums(evcl_array x, int axis, evcl_cumulative_params params)
{
    evcl_array sums = {0};
    params.size = sizeof params;
    params.axes = EVCL_AXES(axis);
    evcl_cumulative_sum(q, &sums, x, &params, NULL);
    assert_finishes(q);
    float *elements = fetch(HERE, x), *actual = fetch(HERE, sums);
    bool *starts = params.segments.dtype ? fetch(HERE, params.segments) : NULL;
    int64_t size = evcl_size(x), stride = 1;
    for (int inner = axis + 1; inner < x.ndim; inner++)
        stride *= x.shape[inner];
    for (int64_t i = 0; i < size; i++) {
        bool first = i / stride % x.shape[axis] == 0 || (starts && starts[i]);
        float before = first ? 0 : elements[i - stride];
        elements[i] += before;
        if (actual[i] != (params.exclusive ? before : elements[i]))
            fail_at(HERE, "element %lld of %lld is %g, after %g", (long long)i, (long long)size, actual[i],
                    before);
    }
    free(elements);
    free(actual);
    free(starts);
    evcl_free(&sums);
}

static void check_exclusive_sums_of_ones(void)
{
    const int64_t sizes[] = {0, 1, 255, 256, 257, 4097, 65537, 1000003};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        note_case("%lld ones", (long long)sizes[i]);
        evcl_array sums = {0};
        evcl_cumulative_sum(q, &sums, ramp(EVCL_FLOAT32, EVCL_SHAPE(sizes[i]), 1, 0), SUM(.exclusive = true),
                            NULL);
        assert_shape(sums, sizes[i]);
        assert_ramp(sums, 0, 1);
    }
}

TEST(exclusive_sums_of_every_size)
{
    check_exclusive_sums_of_ones();
}

TEST(a_view_starts_at_its_offset)
{
    evcl_array sums = {0};
    evcl_cumulative_sum(q, &sums, part(FLOATS(9, 1, 2, 3), 1, 4), NULL, NULL);
    assert_values(sums, 1, 3, 6);
}

TEST(sums_along_rows_and_columns)
{
    const int64_t shapes[][2] = {{1, 700001}, {3, 200004}, {40, 3000},  {3000, 40},
                                 {700, 701},  {150001, 2}, {20000, 67}, {17, 20001}};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        begin_round("rows and columns", (int)i);
        evcl_array x = random_array(EVCL_FLOAT32, EVCL_SHAPE(shapes[i][0], shapes[i][1]), -3, 4);
        for (int axis = 0; axis < 2; axis++)
            check_sums(x, axis, (evcl_cumulative_params){0});
    }
}

TEST(sums_of_reversed_and_permuted_views)
{
    for (int round = 0; round < test_rounds(1); round++) {
        begin_round("views", round);
        evcl_array x = random_array(
            EVCL_FLOAT32, EVCL_SHAPE(random_between(33, 70), random_between(33, 70), random_between(33, 70)),
            -3, 4);
        int order[3];
        random_permutation(order, 3);
        for (int axis = 0; axis < 3; axis++)
            x = evcl_slice(x, axis, EVCL_NONE, EVCL_NONE, one_in(2) ? -2 : 2);
        check_sums(evcl_permute_dims(x, EVCL_AXES(order[0], order[1], order[2])), 1,
                   (evcl_cumulative_params){0});
    }
}

TEST(segments_start_afresh)
{
    const int64_t lengths[] = {2, 1000, 600011};
    for (int round = 0; round < 9; round++) {
        begin_round("segments", round);
        int64_t length = lengths[round % 3];
        bool *flags = allocate((size_t)length);
        for (int64_t i = 0; i < length; i++)
            flags[i] = one_in(round < 3 ? 2 : round < 6 ? 100 : 200000);
        evcl_array starts = {0}, x = random_array(EVCL_FLOAT32, EVCL_SHAPE(length), -3, 4);
        evcl_upload(q, &starts, EVCL_BOOL, EVCL_SHAPE(length), flags, (size_t)length, NULL);
        check_sums(x, 0, (evcl_cumulative_params){.segments = starts, .exclusive = true});
        free(flags);
    }
}

static void check_close_to_count(evcl_array sums, int64_t columns, double term)
{
    float *actual = fetch(HERE, sums);
    for (int64_t i = 0, size = evcl_size(sums); i < size; i++) {
        int64_t terms = i / columns + 1;
        double expected = (double)terms * term;
        if (fabs(actual[i] - expected) > 1e-5 * expected)
            fail_at(HERE, "sum %lld is %.9g, not %.9g", (long long)i, actual[i], expected);
    }
    free(actual);
}

TEST(long_float_sums_do_not_stall)
{
    const evcl_shape shapes[] = {EVCL_SHAPE(1 << 25, 1), EVCL_SHAPE(20000000, 2)};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        evcl_array x = {0};
        evcl_full(q, &x, EVCL_FLOAT32, shapes[i], evcl_float(1), NULL);
        evcl_cumulative_sum(q, &x, x, SUM(.axes = EVCL_AXES(0)), NULL);
        check_close_to_count(x, shapes[i].dims[1], 1);
        assert_ramp(evcl_index(x, 0, -1), (double)shapes[i].dims[0], 0);
        evcl_free(&x);
    }
}

TEST(float_sums_repeat_bit_for_bit_in_little_memory)
{
    evcl_array x = {0}, sums = {0};
    evcl_full(q, &x, EVCL_FLOAT32, EVCL_SHAPE(20 * MIB + 5), evcl_float(0.1), NULL);
    evcl_cumulative_sum(q, &sums, x, NULL, NULL);
    require(pool_stats().peak_bytes - pool_stats().used_bytes < evcl_nbytes(x) / 100);
    check_close_to_count(sums, 1, 0.1F);
    void *first = fetch(HERE, sums);
    for (int round = 0; round < 3; round++) {
        evcl_cumulative_sum(q, &sums, x, NULL, NULL);
        void *again = fetch(HERE, sums);
        require(memcmp(first, again, evcl_nbytes(sums)) == 0);
        free(again);
    }
    free(first);
}

static void *sum_tenths_in_place(int64_t length)
{
    evcl_array x = {0};
    evcl_full(q, &x, EVCL_FLOAT32, EVCL_SHAPE(length), evcl_float(0.1), NULL);
    evcl_cumulative_sum(q, &x, x, NULL, NULL);
    return fetch(HERE, x);
}

/* A single pass then leaves many tiles to its last launch. */
TEST(groups_that_give_up_waiting_change_no_bit)
{
    const int64_t length = 20 * MIB + 5;
    if (device_info().type != EVCL_DEVICE_GPU)
        skip();
    void *patient = sum_tenths_in_place(length);
    setenv("EVCL_SCAN_POLLS", "1", true);
    use_context(NULL);
    unsetenv("EVCL_SCAN_POLLS");
    void *hasty = sum_tenths_in_place(length);
    require(memcmp(patient, hasty, (size_t)length * sizeof(float)) == 0);
    free(patient);
    free(hasty);
}

TEST(outputs_may_overlap_the_input)
{
    evcl_array x = ramp(EVCL_FLOAT32, EVCL_SHAPE(300001), 1, 0);
    evcl_cumulative_sum(q, EVCL_OUT(part(x, 1, 300001)), part(x, 0, 300000), NULL, NULL);
    assert_ramp(part(x, 1, 300001), 1, 1);
    x = FLOATS(1, 2, 3, 4);
    evcl_cumulative_sum(q, &x, part(x, 0, 3), SUM(.include_initial = true), NULL);
    assert_values(x, 0, 1, 3, 6);
}

TEST(empty_and_0d_arrays)
{
    evcl_array initial = {0}, single = {0};
    evcl_cumulative_sum(q, &initial, ramp(EVCL_FLOAT32, EVCL_SHAPE(0), 0, 0), SUM(.include_initial = true),
                        NULL);
    assert_values(initial, 0);
    evcl_cumulative_sum(q, &single, evcl_index(FLOATS(7), 0, 0), NULL, NULL);
    assert_shape(single, 1);
    assert_values(single, 7);
}

TEST(a_sum_keeps_negative_zero_and_a_maximum_keeps_nan)
{
    evcl_array sums = {0}, largest = {0};
    evcl_cumulative_sum(q, &sums, FLOATS(-0.0, -0.0, 0.0), NULL, NULL);
    float *zeros = fetch(HERE, sums);
    require(signbit(zeros[0]) && signbit(zeros[1]) && !signbit(zeros[2]));
    free(zeros);
    evcl_cumulative_max(q, &largest, FLOATS(1, 3, 2, NAN, 9), EVCL_PARAMS(cumulative_max, .exclusive = true),
                        NULL);
    assert_values(largest, -INFINITY, 1, 3, 3, NAN);
}

TEST(differences_of_any_order)
{
    const evcl_array cubes = FLOATS(0, 1, 8, 27, 64, 125);
    evcl_array results[5] = {0};
    evcl_diff(q, &results[0], cubes, NULL, NULL);
    assert_values(results[0], 1, 7, 19, 37, 61);
    evcl_diff(q, &results[1], cubes, EVCL_PARAMS(diff, .n = evcl_int(4)), NULL);
    assert_values(results[1], 0, 0);
    evcl_diff(q, &results[2], cubes, EVCL_PARAMS(diff, .n = evcl_uint(UINT64_MAX)), NULL);
    assert_shape(results[2], 0);
    evcl_diff(q, &results[3], cubes, EVCL_PARAMS(diff, .n = evcl_int(0), .append = cubes), NULL);
    assert_values(results[3], 0, 1, 8, 27, 64, 125);
    evcl_diff(q, &results[4], FLOATS(5, 7), EVCL_PARAMS(diff, .prepend = FLOATS(1), .append = FLOATS(4, 0)),
              NULL);
    assert_values(results[4], 4, 2, -3, -4);
}

TEST(bad_arguments_are_refused)
{
    const evcl_array x = FLOATS(1, 2, 3), matrix = ramp(EVCL_FLOAT32, EVCL_SHAPE(2, 3), 0, 1),
                     flags = VECTOR(EVCL_BOOL, 1, 0);
    evcl_array out = FLOATS(7, 7), fresh = {0};
    assert_refused(evcl_cumulative_sum(q, &out, x, NULL, NULL), EVCL_ERROR_SHAPE, "out has shape (2,)");
    assert_refused(evcl_cumulative_sum(q, NULL, x, NULL, NULL), EVCL_ERROR_ARGUMENT, "out is NULL");
    assert_refused(evcl_cumulative_sum(q, &fresh, matrix, NULL, NULL), EVCL_ERROR_SHAPE, "must name one");
    assert_refused(evcl_cumulative_sum(q, &fresh, x, SUM(.axes = EVCL_AXES(1)), NULL), EVCL_ERROR_SHAPE,
                   "axis 1");
    assert_refused(evcl_cumulative_sum(q, &fresh, x, SUM(.exclusive = true, .include_initial = true), NULL),
                   EVCL_ERROR_ARGUMENT, "params.exclusive");
    assert_refused(evcl_cumulative_sum(q, &fresh, x, SUM(.segments = x), NULL), EVCL_ERROR_DTYPE,
                   "must be bool");
    assert_refused(evcl_cumulative_sum(q, &fresh, x, SUM(.segments = flags), NULL), EVCL_ERROR_SHAPE,
                   "does not broadcast");
    assert_refused(evcl_diff(q, &fresh, x, EVCL_PARAMS(diff, .n = evcl_int(-1)), NULL), EVCL_ERROR_ARGUMENT,
                   "params.n");
    assert_refused(evcl_diff(q, &fresh, matrix, EVCL_PARAMS(diff, .prepend = x), NULL), EVCL_ERROR_SHAPE,
                   "params.prepend");
    assert_refused(evcl_diff(q, &fresh, evcl_float(1), NULL, NULL), EVCL_ERROR_SHAPE, "0-d");
    assert_values(out, 7, 7);
    require(!fresh.dtype);
}

TEST(a_scan_follows_its_wait_list)
{
    use_queue(CHECKED);
    evcl_array x = ramp(EVCL_FLOAT32, EVCL_SHAPE(500000), 0, 0), sums = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event filled = evcl_fill(q, &x, evcl_float(2), EVCL_AFTER(gate));
    evcl_event summed = evcl_cumulative_sum(q, &sums, x, NULL, EVCL_AFTER(filled));
    assert_held(summed);
    evcl_gate_open(gate);
    assert_finishes(q);
    assert_ramp(sums, 2, 2);
}

TEST(a_replay_scans_other_arrays)
{
    const int64_t length = 20 * MIB; /* long enough for streaming stores, and for a single pass */
    evcl_array x = {0}, other = {0}, sums = {0};
    evcl_full(q, &x, EVCL_FLOAT32, EVCL_SHAPE(length), evcl_float(1), NULL);
    evcl_full(q, &other, EVCL_FLOAT32, EVCL_SHAPE(length + 1), evcl_float(3), NULL);
    begin_recording();
    evcl_cumulative_sum(q, &sums, x, NULL, NULL);
    evcl_recording *recording = end_recording();
    evcl_replay(q, recording, NULL, NULL);
    check_close_to_count(sums, 1, 1);
    evcl_replay(q, recording, SWAPS({x, part(other, 1, length + 1)}), NULL);
    check_close_to_count(sums, 1, 3);
}

static void scan_and_select_on_pocl(void)
{
    use_context(EVCL_PARAMS(context, .device = "pocl"));
    check_exclusive_sums_of_ones();
    evcl_array flags = ramp(EVCL_BOOL, EVCL_SHAPE(4097), 1, 0), positions = {0};
    evcl_flatnonzero(q, &positions, flags, NULL, NULL);
    assert_shape(positions, 4097);
    assert_ramp(positions, 0, 1);
}

TEST(devices_with_small_work_groups)
{
    int index;
    if (evcl_device_choose("pocl", &index) != EVCL_OK)
        skip();
    assert_child_succeeds("scan_and_select_on_pocl", "POCL_MAX_WORK_GROUP_SIZE=1");
    assert_child_succeeds("scan_and_select_on_pocl", "POCL_MAX_WORK_GROUP_SIZE=12");
}

int main(int argc, char **argv)
{
    const role roles[] = {ROLE(scan_and_select_on_pocl)};
    if (play_role(argc, argv, roles, COUNT(roles)))
        return 0;
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(exclusive_sums_of_every_size),
        DEVICE_TEST(a_view_starts_at_its_offset),
        DEVICE_TEST(sums_along_rows_and_columns),
        DEVICE_TEST(sums_of_reversed_and_permuted_views),
        DEVICE_TEST(segments_start_afresh),
        DEVICE_TEST(long_float_sums_do_not_stall),
        DEVICE_TEST(float_sums_repeat_bit_for_bit_in_little_memory),
        DEVICE_TEST(groups_that_give_up_waiting_change_no_bit),
        DEVICE_TEST(outputs_may_overlap_the_input),
        DEVICE_TEST(empty_and_0d_arrays),
        DEVICE_TEST(a_sum_keeps_negative_zero_and_a_maximum_keeps_nan),
        DEVICE_TEST(differences_of_any_order),
        DEVICE_TEST(bad_arguments_are_refused),
        DEVICE_TEST(a_scan_follows_its_wait_list),
        DEVICE_TEST(a_replay_scans_other_arrays),
        DEVICE_TEST(devices_with_small_work_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
