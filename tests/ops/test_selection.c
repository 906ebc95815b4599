/* Selection against plain loops on the host. */
#include "support/replays.h"

#define F32 EVCL_FLOAT32
#define BOOLS(...) VECTOR(EVCL_BOOL, __VA_ARGS__)
#define SELECT(...) EVCL_PARAMS(select_by_mask, __VA_ARGS__)

typedef struct random_mask {
    evcl_array array;
    int64_t size, count;
    double *order; /* the positions of the true elements, and then those of the others */
} random_mask;

/* With `chances` of 0, nothing is true. */
static random_mask make_mask(evcl_shape shape, int chances)
{
    random_mask mask = {.size = shape_size(&shape)};
    bool *flags = allocate((size_t)mask.size);
    mask.order = allocate((size_t)mask.size * sizeof(double));
    for (int64_t i = 0; i < mask.size; i++)
        if ((flags[i] = chances && one_in(chances)))
            mask.order[mask.count++] = (double)i;
    for (int64_t i = 0, next = mask.count; i < mask.size; i++)
        if (!flags[i])
            mask.order[next++] = (double)i;
    evcl_upload(q, &mask.array, EVCL_BOOL, shape, flags, (size_t)mask.size, NULL);
    assert_finishes(q);
    free(flags);
    return mask;
}

static void check_vector(int64_t size, int chances)
{
    random_mask mask = make_mask(EVCL_SHAPE(size), chances);
    evcl_array x = ramp(F32, EVCL_SHAPE(size), 0, 1), selected = {0}, parted = {0}, count = {0};
    evcl_select_by_mask(q, &selected, x, mask.array, NULL, NULL);
    check_values(HERE, selected, mask.order, (size_t)mask.count);
    evcl_partition_by_mask(q, &parted, &count, x, mask.array, NULL, NULL);
    check_values(HERE, parted, mask.order, (size_t)size);
    assert_values(count, (double)mask.count);

    evcl_assign_by_mask(q, &x, mask.array, ramp(F32, EVCL_SHAPE(mask.count), -1, -1), NULL, NULL);
    float *assigned = fetch(HERE, x);
    for (int64_t i = 0; i < size; i++)
        require(assigned[(int64_t)mask.order[i]] == (i < mask.count ? (double)(-1 - i) : mask.order[i]));
    free(assigned);
    free(mask.order);
}

TEST(vectors_of_every_size_and_density)
{
    const int64_t sizes[] = {0, 1, 255, 256, 257, 4097, 65537, 1000003};
    const int chances[] = {0, 1, 2, 1000};
    for (int round = 0; round < (int)(COUNT(sizes) * COUNT(chances)); round++) {
        begin_round("vectors", round);
        check_vector(sizes[round / 4], chances[round % 4]);
    }
}

TEST(a_comparison_selects_and_300_trues_are_counted)
{
    evcl_array a = ramp(F32, EVCL_SHAPE(6), 0, 1), mask = {0}, selected = {0}, positions = {0}, count = {0};
    evcl_greater(q, &mask, a, evcl_int(2), NULL);
    evcl_select_by_mask(q, &selected, a, mask, NULL, NULL);
    assert_values(selected, 3, 4, 5);
    evcl_flatnonzero_bounded(q, &positions, &count, ramp(EVCL_BOOL, EVCL_SHAPE(300), 1, 0), NULL, NULL);
    assert_ramp(positions, 0, 1);
    assert_values(count, 300);
}

TEST(a_bounded_result_drops_the_excess_and_leaves_spare_places)
{
    const evcl_array x = FLOATS(1, 2, 3, 4, 5), mask = BOOLS(1, 0, 1, 0, 1);
    evcl_array room = FLOATS(9, 9, 9, 9), count = {0}, two = {0};
    uint64_t waits = counters().host_waits;
    evcl_select_by_mask_bounded(q, EVCL_OUT(part(room, 1, 3)), &count, x, mask, NULL, NULL);
    require(counters().host_waits == waits);
    assert_values(room, 9, 1, 3, 9);
    assert_values(count, 3);
    evcl_select_by_mask_bounded(q, &room, &count, x, mask, NULL, NULL);
    assert_values(room, 1, 3, 5, 9);
    evcl_select_by_mask_bounded(q, &two, NULL, x, mask, SELECT(.capacity = 2), NULL);
    assert_values(two, 1, 3);
    evcl_select_by_mask_bounded(q, EVCL_OUT(part(room, 0, 0)), &count, x, BOOLS(1, 1, 1, 1, 0), NULL, NULL);
    assert_values(count, 4);
    evcl_select_by_mask_bounded(q, &room, &count, part(x, 0, 0), part(mask, 0, 0), NULL, NULL);
    assert_values(room, 1, 3, 5, 9);
    assert_values(count, 0);
}

TEST(a_long_selection_needs_little_memory)
{
    const int64_t size = 24 * MIB;
    evcl_array x = {0}, pairs = {0}, selected = {0}, count = {0};
    evcl_full(q, &pairs, EVCL_UINT16, EVCL_SHAPE(size / 2), evcl_int(256), NULL);
    evcl_arange(q, &x, EVCL_INT32, evcl_int(0), evcl_int(size), evcl_int(1), NULL);
    evcl_select_by_mask_bounded(q, &selected, &count, x, evcl_reinterpret(pairs, EVCL_BOOL),
                                SELECT(.capacity = size / 2), NULL);
    require(pool_stats().peak_bytes - pool_stats().used_bytes < (uint64_t)size / 7);
    assert_values(count, (double)size / 2);
    assert_ramp(selected, 1, 2);
}

TEST(nonzero_gives_a_row_for_each_axis)
{
    const evcl_array x = evcl_reshape(FLOATS(0, NAN, -0.0, 2, 0, -1), EVCL_SHAPE(2, 3));
    evcl_array exact = {0}, room = ramp(EVCL_INT64, EVCL_SHAPE(2, 4), 9, 0), count = {0};
    evcl_nonzero(q, &exact, x, NULL, NULL);
    assert_shape(exact, 2, 3);
    assert_values(exact, 0, 1, 1, 1, 0, 2);
    evcl_nonzero_bounded(q, &room, &count, x, NULL, NULL);
    assert_values(room, 0, 1, 1, 9, 1, 0, 2, 9);
    assert_values(count, 3);
}

TEST(a_mask_picks_rows_or_columns)
{
    evcl_array x = ramp(F32, EVCL_SHAPE(3, 3), 0, 1), rows = {0}, columns = {0};
    const evcl_array mask = BOOLS(1, 0, 1);
    evcl_select_by_mask(q, &rows, x, mask, NULL, NULL);
    assert_shape(rows, 2, 3);
    assert_values(rows, 0, 1, 2, 6, 7, 8);
    evcl_select_by_mask(q, &columns, x, mask, SELECT(.axes = EVCL_AXES(-1)), NULL);
    assert_shape(columns, 3, 2);
    assert_values(columns, 0, 2, 3, 5, 6, 8);
    evcl_assign_by_mask(q, &x, mask, FLOATS(7, 8, 9), NULL, NULL);
    assert_values(x, 7, 8, 9, 3, 4, 5, 7, 8, 9);
}

TEST(a_bounded_assignment_takes_the_values_that_it_has)
{
    evcl_array x = FLOATS(1, 2, 3, 4), count = {0};
    evcl_assign_by_mask_bounded(q, &x, &count, BOOLS(1, 0, 1, 1), FLOATS(7, 8), NULL, NULL);
    assert_values(x, 7, 2, 8, 4);
    assert_values(count, 3);
    evcl_assign_by_mask_bounded(q, &x, NULL, BOOLS(0, 1, 0, 0), FLOATS(5, 6), NULL, NULL);
    assert_values(x, 7, 5, 8, 4);
}

TEST(outputs_may_overlap_the_inputs)
{
    begin_round("overlap", 0);
    random_mask mask = make_mask(EVCL_SHAPE(400001), 2);
    evcl_array x = ramp(F32, EVCL_SHAPE(mask.size), 0, 1), count = {0};
    evcl_partition_by_mask(q, &x, NULL, x, mask.array, NULL, NULL);
    check_values(HERE, x, mask.order, (size_t)mask.size);
    x = ramp(F32, EVCL_SHAPE(mask.size), 0, 1);
    evcl_array back = part(x, mask.size - mask.count, mask.size);
    evcl_select_by_mask_bounded(q, &back, &count, x, mask.array, NULL, NULL);
    check_values(HERE, back, mask.order, (size_t)mask.count);
    free(mask.order);
    x = FLOATS(1, 2, 3, 4);
    evcl_assign_by_mask(q, &x, BOOLS(0, 1, 1, 1), part(x, 0, 3), NULL, NULL);
    assert_values(x, 1, 1, 2, 3);
}

TEST(bad_arguments_are_refused)
{
    const evcl_array mask = BOOLS(1, 0, 1);
    evcl_array x = FLOATS(1, 2, 3), integers = VECTOR(EVCL_INT64, 1, 2, 3), fresh = {0};
    assert_refused(evcl_select_by_mask(q, &fresh, x, x, NULL, NULL), EVCL_ERROR_DTYPE, "must be bool");
    assert_refused(evcl_select_by_mask(q, &fresh, x, BOOLS(1, 0), NULL, NULL), EVCL_ERROR_SHAPE,
                   "does not match");
    assert_refused(evcl_select_by_mask(q, &x, x, mask, NULL, NULL), EVCL_ERROR_SHAPE,
                   "the result has shape (2,)");
    assert_refused(evcl_select_by_mask(q, NULL, x, mask, NULL, NULL), EVCL_ERROR_ARGUMENT, "out is NULL");
    assert_refused(evcl_select_by_mask(q, &fresh, x, mask, SELECT(.capacity = 1), NULL), EVCL_ERROR_ARGUMENT,
                   "does not apply");
    assert_refused(evcl_select_by_mask_bounded(q, &fresh, NULL, x, mask, SELECT(.capacity = -1), NULL),
                   EVCL_ERROR_ARGUMENT, "negative");
    assert_refused(evcl_select_by_mask_bounded(q, &fresh, &fresh, x, mask, NULL, NULL), EVCL_ERROR_ARGUMENT,
                   "the same evcl_array");
    assert_refused(
        evcl_flatnonzero_bounded(q, &integers, EVCL_OUT(evcl_index(integers, 0, 1)), mask, NULL, NULL),
        EVCL_ERROR_ARGUMENT, "count overlaps");
    assert_refused(evcl_nonzero(q, &fresh, evcl_index(x, 0, 0), NULL, NULL), EVCL_ERROR_SHAPE, "0-d");
    assert_refused(evcl_assign_by_mask(q, &x, mask, FLOATS(7, 8, 9), NULL, NULL), EVCL_ERROR_SHAPE,
                   "3 values for 2 true");
    assert_refused(evcl_assign_by_mask(q, &integers, mask, evcl_float(0.5), NULL, NULL), EVCL_ERROR_DTYPE,
                   "same_kind");
    assert_refused(evcl_assign_by_mask(q, &fresh, mask, evcl_int(0), NULL, NULL), EVCL_ERROR_HANDLE,
                   "zeroed");
    assert_refused(evcl_assign_by_mask(q, EVCL_OUT(evcl_read_only(x)), mask, evcl_int(0), NULL, NULL),
                   EVCL_ERROR_ARGUMENT, "read-only");
    assert_values(x, 1, 2, 3);
    assert_values(integers, 1, 2, 3);
    require(!fresh.dtype);
}

TEST(the_forms_that_never_wait_pass_a_closed_gate)
{
    use_queue(EXPLICIT);
    evcl_array x = FLOATS(1, 2, 3), mask = BOOLS(1, 0, 1), selected = {0}, count = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event assigned = evcl_assign_by_mask(q, &x, mask, evcl_int(7), NULL, EVCL_AFTER(gate));
    evcl_event done = evcl_select_by_mask_bounded(q, &selected, &count, x, mask, SELECT(.capacity = 2),
                                                  EVCL_AFTER(assigned));
    assert_held(done);
    evcl_gate_open(gate);
    assert_finishes(q);
    assert_values(selected, 7, 7);
    assert_values(count, 2);
}

TEST(a_replay_follows_another_mask)
{
    const evcl_array x = FLOATS(1, 2, 3, 4), mask = BOOLS(1, 0, 0, 0),
                     other = part(BOOLS(0, 0, 1, 1, 1), 1, 5);
    evcl_array selected = FLOATS(0, 0, 0, 0), elsewhere = FLOATS(9, 9, 9, 9, 9), count = {0}, fresh = {0};
    begin_recording();
    evcl_select_by_mask_bounded(q, &selected, &count, x, mask, NULL, NULL);
    evcl_replay(q, end_recording(), SWAPS({mask, other}, {selected, part(elsewhere, 1, 5)}), NULL);
    assert_values(elsewhere, 9, 2, 3, 4, 9);
    assert_values(count, 3);
    begin_recording();
    assert_refused(evcl_select_by_mask(q, &fresh, x, mask, NULL, NULL), EVCL_ERROR_ARGUMENT, "recording");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(vectors_of_every_size_and_density),
        DEVICE_TEST(a_comparison_selects_and_300_trues_are_counted),
        DEVICE_TEST(a_bounded_result_drops_the_excess_and_leaves_spare_places),
        DEVICE_TEST(a_long_selection_needs_little_memory),
        DEVICE_TEST(nonzero_gives_a_row_for_each_axis),
        DEVICE_TEST(a_mask_picks_rows_or_columns),
        DEVICE_TEST(a_bounded_assignment_takes_the_values_that_it_has),
        DEVICE_TEST(outputs_may_overlap_the_inputs),
        DEVICE_TEST(bad_arguments_are_refused),
        DEVICE_TEST(the_forms_that_never_wait_pass_a_closed_gate),
        DEVICE_TEST(a_replay_follows_another_mask),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
