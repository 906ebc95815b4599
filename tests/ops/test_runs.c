/* Searches, unique values and reductions by key: their capacities, waits and errors. */
#include "support/replays.h"

#define INTS(...) VECTOR(EVCL_INT32, __VA_ARGS__)
#define LONGS(...) VECTOR(EVCL_INT64, __VA_ARGS__)
#define SEARCH(...) EVCL_PARAMS(searchsorted, __VA_ARGS__)
#define UNIQUE(...) EVCL_PARAMS(unique, __VA_ARGS__)
#define REDUCE(...) EVCL_PARAMS(reduce_by_key, __VA_ARGS__)

TEST(a_search_finds_either_side_of_equal_elements)
{
    evcl_array sorted = INTS(1, 3, 3, 3, 8), values = INTS(0, 3, 4, 8, 9), left = {0}, right = {0},
               none = {0};
    evcl_searchsorted(q, &left, sorted, values, NULL, NULL);
    evcl_searchsorted(q, &right, evcl_flip(INTS(8, 3, 3, 3, 1), EVCL_DEFAULT_AXES), values,
                      SEARCH(.side = EVCL_SIDE_RIGHT), NULL);
    evcl_searchsorted(q, &none, part(sorted, 0, 0), values, NULL, NULL);
    assert_values(left, 0, 1, 4, 4, 5);
    assert_values(right, 0, 4, 4, 5, 5);
    assert_values(none, 0, 0, 0, 0, 0);
}

TEST(a_sorter_orders_the_vector_and_is_checked)
{
    evcl_array x = INTS(8, 1, 3), values = INTS(2, 9), places = {0};
    evcl_searchsorted(q, &places, x, values, SEARCH(.sorter = LONGS(1, 2, 0)), NULL);
    assert_values(places, 1, 3);
    evcl_searchsorted(q, &places, x, values, SEARCH(.sorter = LONGS(1, 3, 0)), NULL);
    check_status(HERE, evcl_finish(q), EVCL_ERROR_BOUNDS, q, "evcl_searchsorted");
}

TEST(a_bad_search_is_refused)
{
    evcl_array x = INTS(1, 2), out = LONGS(7, 7);
    assert_refused(evcl_searchsorted(q, &out, evcl_expand_dims(x, 0), x, NULL, NULL), EVCL_ERROR_SHAPE,
                   "must be a vector");
    assert_refused(evcl_searchsorted(q, &out, x, x, SEARCH(.side = 2), NULL), EVCL_ERROR_ARGUMENT, "no side");
    assert_refused(evcl_searchsorted(q, &out, x, x, SEARCH(.sorter = FLOATS(0, 1)), NULL), EVCL_ERROR_DTYPE,
                   "integers");
    assert_refused(evcl_searchsorted(q, &out, x, x, SEARCH(.sorter = LONGS(0)), NULL), EVCL_ERROR_SHAPE,
                   "params.sorter has shape (1,)");
    assert_values(out, 7, 7);
}

TEST(unique_values_come_with_their_places_and_counts)
{
    evcl_array x = evcl_reshape(INTS(5, -2, 5, 9, -2, 5), EVCL_SHAPE(2, 3)), out[4] = {{0}};
    out[2] = evcl_matrix_transpose(ramp(EVCL_INT64, EVCL_SHAPE(3, 2), 0, 0));
    evcl_unique_all(q, &out[0], &out[1], &out[2], &out[3], x, NULL, NULL);
    assert_values(out[0], -2, 5, 9);
    assert_values(out[1], 1, 0, 3);
    assert_values(out[2], 1, 0, 1, 2, 0, 1);
    assert_values(out[3], 2, 3, 1);
}

TEST(unique_values_and_counts_go_to_outputs_with_gaps)
{
    for (int gaps = 1; gaps <= 3; gaps++) {
        evcl_array out[2] = {INTS(0, 0, 0, 0, 0, 0), LONGS(0, 0, 0, 0, 0, 0)};
        for (int i = 0; i < 2; i++)
            out[i] = gaps >> i & 1 ? evcl_slice(out[i], 0, 0, 6, 2) : evcl_slice(out[i], 0, 0, 3, 1);
        evcl_unique_counts(q, &out[0], &out[1], INTS(5, -2, 5, 9, -2, 5), NULL, NULL);
        assert_values(out[0], -2, 5, 9);
        assert_values(out[1], 2, 3, 1);
    }
}

TEST(a_capacity_drops_the_rest_and_leaves_spare_places)
{
    evcl_array x = INTS(5, -2, 5, 9, -2, 5), values = {0}, inverse = {0}, count = {0},
               counts = LONGS(7, 7, 7, 7);
    evcl_unique_inverse_bounded(q, &values, &inverse, &count, x, UNIQUE(.capacity = 2), NULL);
    assert_values(values, -2, 5);
    assert_values(inverse, 1, 0, 1, 2, 0, 1);
    assert_values(count, 3);
    evcl_free(&values);
    evcl_unique_counts_bounded(q, &values, &counts, NULL, x, NULL, NULL);
    assert_shape(values, 4);
    assert_values(counts, 2, 3, 1, 7);
    evcl_unique_values_bounded(q, &x, NULL, x, NULL, NULL);
    assert_values(x, -2, 5, 9, 9, -2, 5);
}

TEST(spare_places_of_a_new_result_are_zero)
{
    evcl_array x = INTS(5, 5, 9, 9), out[4] = {{0}}, ones = LONGS(1, 1, 1, 1);
    for (int round = 0; round < 2; round++) { /* the second gets memory that the first has soiled */
        evcl_unique_counts_bounded(q, &out[0], &out[1], NULL, x, NULL, NULL);
        evcl_reduce_by_key_bounded(q, &out[2], &out[3], NULL, x, ones, NULL, NULL);
        for (size_t i = 0; i < COUNT(out); i += 2) {
            assert_values(out[i], 5, 9, 0, 0);
            assert_values(out[i + 1], 2, 2, 0, 0);
        }
        for (size_t i = 0; i < COUNT(out); i++) {
            assert_ok(evcl_wait(evcl_fill(q, &out[i], evcl_int(7), NULL)));
            evcl_free(&out[i]);
        }
    }
}

TEST(nothing_has_no_runs)
{
    evcl_array none = part(INTS(1), 0, 0), out[7] = {{0}}, count = evcl_index(LONGS(7), 0, 0);
    evcl_unique_all(q, &out[0], &out[1], &out[2], &out[3], none, NULL, NULL);
    evcl_reduce_by_key(q, &out[4], &out[5], none, none, NULL, NULL);
    evcl_unique_values_bounded(q, &out[6], &count, none, NULL, NULL);
    assert_values(count, 0);
    for (size_t i = 0; i < COUNT(out); i++)
        assert_shape(out[i], 0);
}

TEST(long_and_short_runs_are_summed_in_place)
{
    enum {
        SIZE = 300007
    };
    double *keys = allocate(SIZE * sizeof *keys), *run_keys = allocate(SIZE * sizeof *keys);
    double *sums = allocate(SIZE * sizeof *sums);
    for (int round = 0; round < 3; round++) {
        begin_round("runs", round);
        int runs = 0;
        for (int i = 0; i < SIZE; i++) {
            if (i == 0 || one_in((const int[]){1, 3, 50000}[round])) {
                run_keys[runs] = runs % 3;
                sums[runs++] = 0;
            }
            keys[i] = run_keys[runs - 1];
            sums[runs - 1] += i;
        }
        evcl_array k = vector_of(EVCL_INT32, keys, SIZE), v = ramp(EVCL_INT64, EVCL_SHAPE(SIZE), 0, 1),
                   count = {0};
        evcl_reduce_by_key_bounded(q, &k, &v, &count, k, v, NULL, NULL);
        assert_values(count, runs);
        check_values(HERE, part(k, 0, runs), run_keys, (size_t)runs);
        check_values(HERE, part(v, 0, runs), sums, (size_t)runs);
    }
    free(keys);
    free(run_keys);
    free(sums);
}

TEST(bounded_forms_never_wait_and_can_be_replayed)
{
    evcl_array x = INTS(4, 4, 1, 4), values = {0}, counts = {0}, count = {0};
    begin_recording();
    evcl_unique_counts_bounded(q, &values, &counts, &count, x, NULL, NULL);
    evcl_recording *recording = end_recording();
    evcl_array other = INTS(3, 2, 2, 1);
    evcl_event gate = evcl_gate_create(ctx);
    assert_held(evcl_unique_values_bounded(q, &(evcl_array){0}, NULL, x, NULL, EVCL_AFTER(gate)));
    assert_held(evcl_replay(q, recording, SWAPS({x, other}), EVCL_AFTER(gate)));
    assert_ok(evcl_gate_open(gate));
    assert_values(count, 3);
    assert_values(part(values, 0, 3), 1, 2, 3);
    assert_values(part(counts, 0, 3), 1, 2, 1);
}

TEST(waiting_forms_need_no_edges_of_their_own)
{
    evcl_array keys = INTS(7, 7, 2, 7), run_keys = {0}, lengths = {0}, values = {0};
    use_queue(CHECKED);
    assert_ok(evcl_wait(evcl_reduce_by_key(q, &run_keys, &lengths, keys, evcl_int(1), NULL, NULL)));
    assert_ok(evcl_wait(evcl_unique_values(q, &values, keys, NULL, NULL)));
    assert_values(run_keys, 7, 2, 7);
    assert_values(lengths, 2, 1, 1);
    assert_values(values, 2, 7);
}

TEST(waiting_forms_cannot_be_recorded)
{
    evcl_array x = INTS(1), out = {0};
    begin_recording();
    evcl_unique_values(q, &out, x, NULL, NULL);
    evcl_record_end(q, NULL);
    check_status(HERE, evcl_finish(q), EVCL_ERROR_ARGUMENT, q, "while the queue is recording");
}

TEST(bad_runs_are_refused)
{
    evcl_array x = INTS(1, 1, 2), out = LONGS(7, 7, 7), fresh = {0};
    assert_refused(evcl_unique_values(q, &out, x, NULL, NULL), EVCL_ERROR_SHAPE, "the result has shape (2,)");
    assert_refused(evcl_unique_values(q, &fresh, x, UNIQUE(.capacity = 1), NULL), EVCL_ERROR_ARGUMENT,
                   "does not apply");
    assert_refused(evcl_unique_values_bounded(q, &fresh, NULL, x, UNIQUE(.capacity = -1), NULL),
                   EVCL_ERROR_ARGUMENT, "negative");
    assert_refused(evcl_unique_counts(q, &fresh, NULL, x, NULL, NULL), EVCL_ERROR_ARGUMENT, "counts is NULL");
    assert_refused(evcl_unique_counts_bounded(q, &out, &out, NULL, x, NULL, NULL), EVCL_ERROR_ARGUMENT,
                   "values and counts overlap");
    assert_refused(evcl_reduce_by_key(q, &fresh, &out, x, INTS(1, 2), NULL, NULL), EVCL_ERROR_SHAPE,
                   "the length of keys");
    assert_refused(evcl_reduce_by_key(q, &fresh, &out, evcl_int(1), x, NULL, NULL), EVCL_ERROR_SHAPE,
                   "must be a vector");
    assert_refused(evcl_reduce_by_key(q, &fresh, &out, x, x, REDUCE(.reduction = EVCL_REDUCE_MEAN), NULL),
                   EVCL_ERROR_UNSUPPORTED, "no mean");
    assert_refused(evcl_reduce_by_key(q, &fresh, &out, x, x, REDUCE(.reduction = 5), NULL),
                   EVCL_ERROR_ARGUMENT, "no reduction");
    assert_refused(evcl_reduce_by_key(q, &fresh, &out, x, x, REDUCE(.dtype = 99), NULL), EVCL_ERROR_DTYPE,
                   "99");
    assert_values(out, 7, 7, 7);
    assert_int_equal(fresh.dtype, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_search_finds_either_side_of_equal_elements),
        DEVICE_TEST(a_sorter_orders_the_vector_and_is_checked),
        DEVICE_TEST(a_bad_search_is_refused),
        DEVICE_TEST(unique_values_come_with_their_places_and_counts),
        DEVICE_TEST(unique_values_and_counts_go_to_outputs_with_gaps),
        DEVICE_TEST(a_capacity_drops_the_rest_and_leaves_spare_places),
        DEVICE_TEST(spare_places_of_a_new_result_are_zero),
        DEVICE_TEST(nothing_has_no_runs),
        DEVICE_TEST(long_and_short_runs_are_summed_in_place),
        DEVICE_TEST(bounded_forms_never_wait_and_can_be_replayed),
        DEVICE_TEST(waiting_forms_need_no_edges_of_their_own),
        DEVICE_TEST(waiting_forms_cannot_be_recorded),
        DEVICE_TEST(bad_runs_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
