/* Gathers and scatters. tests/numpy/test_indexing.py compares random cases with NumPy. */
#include "support/replays.h"

#define INDICES(...) VECTOR(EVCL_INT64, __VA_ARGS__)
#define ON_AXIS(name, number) EVCL_PARAMS(name, .axes = EVCL_AXES(number))
#define assert_reported(cause) check_status(HERE, evcl_finish(q), EVCL_ERROR_BOUNDS, q, cause)

static evcl_array taken(evcl_array x, evcl_array indices, const evcl_take_params *params)
{
    evcl_array out = {0};
    evcl_take(q, &out, x, indices, params, NULL);
    return out;
}

static evcl_array zeros(evcl_dtype dtype, int64_t count)
{
    return ramp(dtype, EVCL_SHAPE(count), 0, 0);
}

TEST(take_counts_negative_indices_from_the_end)
{
    evcl_array x = ramp(EVCL_FLOAT32, EVCL_SHAPE(2, 3), 10, 1);
    assert_values(taken(x, INDICES(5, -6, -1, 2), NULL), 15, 10, 15, 12);
    assert_values(taken(x, INDICES(2, -3), ON_AXIS(take, 1)), 12, 10, 15, 13);
    assert_values(taken(evcl_matrix_transpose(x), INDICES(1, -2, 2), NULL), 13, 12, 11);
    assert_values(taken(x, INDICES(-7, 6, 13), EVCL_PARAMS(take, .mode = EVCL_INDEX_WRAP)), 15, 10, 11);
    assert_values(taken(x, INDICES(-1, 6, 3), EVCL_PARAMS(take, .mode = EVCL_INDEX_CLIP)), 10, 15, 13);
}

TEST(an_index_out_of_range_touches_nothing_and_is_reported_once)
{
    evcl_array whole = ramp(EVCL_FLOAT32, EVCL_SHAPE(5), 1, 1), x = part(whole, 1, 4);
    evcl_array indices = INDICES(0, 3, 2), out = taken(x, indices, NULL);
    assert_reported("evcl_take: index 3 is out of range for length 3");
    assert_finishes(q);
    assert_values(out, 2, 0, 4);

    evcl_put(q, &x, INDICES(-4, 1), FLOATS(8, 9), NULL, NULL);
    assert_reported("evcl_put: index -4 is out of range for length 3");
    evcl_scatter_add(q, &x, INDICES(-0x1p63, 0), FLOATS(8, 5), NULL, NULL);
    assert_reported("evcl_scatter_add: index -9223372036854775808 is out");
    assert_values(whole, 1, 7, 9, 4, 5);

    taken(x, evcl_uint(UINT64_MAX), NULL);
    assert_reported("index 18446744073709551615 is out");
    out = taken(part(x, 0, 0), INDICES(0, 0), NULL);
    assert_reported("index 0 is out of range for length 0");
    assert_values(out, 0, 0);
}

TEST(a_fault_belongs_to_the_queue_that_ran_it)
{
    evcl_array x = FLOATS(1, 2, 3), good = INDICES(2, 0), bad = INDICES(1, 1, 7), out = {0};
    evcl_queue *other = new_queue(NULL);
    begin_recording();
    evcl_take(q, &out, x, good, NULL, NULL);
    evcl_recording *recording = end_recording();
    evcl_replay(other, recording, SWAPS({good, part(bad, 1, 3)}), NULL);
    assert_finishes(q);
    check_status(HERE, evcl_finish(other), EVCL_ERROR_BOUNDS, other, "evcl_take: index 7");
    evcl_replay(q, recording, NULL, NULL);
    assert_values(out, 3, 1);
}

/* Few places give each its own slot, and many make the writers share a hash table. */
TEST(the_last_value_for_an_element_stays)
{
    enum {
        WRITERS = 40000
    };
    static const int64_t lengths[] = {1, 1000, 1 << 20};
    for (size_t round = 0; round < COUNT(lengths); round++) {
        begin_round("last", (int)round);
        int64_t length = lengths[round];
        double *indices = allocate(WRITERS * sizeof(double));
        double *expected = allocate((size_t)length * sizeof(double));
        for (int i = 0; i < WRITERS; i++) {
            int64_t index = random_between(0, 20000) * 47 % length;
            indices[i] = (double)(one_in(2) ? index : index - length);
            expected[index] = i + 1;
        }
        evcl_array x = zeros(EVCL_FLOAT32, length);
        evcl_put(q, &x, vector_of(EVCL_INT64, indices, WRITERS),
                 ramp(EVCL_FLOAT32, EVCL_SHAPE(WRITERS), 1, 1), NULL, NULL);
        check_values(HERE, x, expected, (size_t)length);
        free(indices);
        free(expected);
    }
}

/* Enough of both for several cores, which each see every index. */
TEST(a_long_scatter_leaves_out_only_the_index_that_is_out_of_range)
{
    enum {
        LENGTH = 1 << 17,
        BAD = 70001
    };
    double *indices = allocate(LENGTH * sizeof(double)), *expected = allocate(LENGTH * sizeof(double));
    for (int i = 0; i < LENGTH; i++) {
        const int index = i / 2 * 47 % LENGTH;
        indices[i] = i == BAD ? LENGTH : i % 3 ? index : index - LENGTH;
        if (i != BAD)
            expected[index] = i + 1;
    }
    evcl_array x = zeros(EVCL_FLOAT32, LENGTH);
    evcl_put(q, &x, vector_of(EVCL_INT32, indices, LENGTH), ramp(EVCL_FLOAT32, EVCL_SHAPE(LENGTH), 1, 1),
             NULL, NULL);
    assert_reported("evcl_put: index 131072 is out of range for length 131072");
    check_values(HERE, x, expected, LENGTH);
    free(indices);
    free(expected);
}

TEST(inputs_that_overlap_the_output_are_read_first)
{
    evcl_array x = FLOATS(1, 2, 3, 4), reversed = INDICES(3, 2, 1, 0);
    evcl_take(q, &x, x, reversed, NULL, NULL);
    assert_values(x, 4, 3, 2, 1);
    evcl_put(q, &x, reversed, x, EVCL_PARAMS(put, .unique = true), NULL);
    assert_values(x, 1, 2, 3, 4);
    evcl_array links = INDICES(1, 2, 3, 3);
    evcl_scatter_add(q, &links, links, links, NULL, NULL);
    assert_values(links, 1, 3, 5, 9);
}

/* Neighbours in one word, with sums that wrap, carry past 32 bits, or stay exact in a float. */
TEST(scatter_add_loses_nothing_under_contention)
{
    static const struct {
        evcl_dtype dtype;
        int64_t times;
        double value, sum;
    } rows[] = {{EVCL_INT8, 30001, -3, 109},
                {EVCL_INT64, 30001, 0x1p31, 30001 * 0x1p31},
                {EVCL_FLOAT16, 2000, 1, 2000},
                {EVCL_FLOAT32, 30001, 0.5, 15000.5}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        note_case("%s", evcl_dtype_name(rows[i].dtype));
        int64_t count = 3 * rows[i].times;
        double *indices = allocate((size_t)count * sizeof(double));
        for (int64_t k = 0; k < count; k++)
            indices[k] = (double)(k % 3);
        evcl_array x = zeros(rows[i].dtype, 5);
        evcl_scatter_add(q, EVCL_OUT(part(x, 1, 4)), vector_of(EVCL_INT64, indices, (size_t)count),
                         ramp(rows[i].dtype, EVCL_SHAPE(count), rows[i].value, 0), NULL, NULL);
        assert_values(x, 0, rows[i].sum, rows[i].sum, rows[i].sum, 0);
        free(indices);
    }
}

TEST(gathers_and_scatters_follow_their_wait_lists)
{
    evcl_array x = FLOATS(1, 2, 3), indices = INDICES(2, 2), values = FLOATS(7, 8), out = {0}, none = {0};
    use_queue(EXPLICIT);
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event put = evcl_put(q, &x, indices, values, NULL, EVCL_AFTER(gate));
    evcl_event took = evcl_take(q, &out, x, indices, NULL, EVCL_AFTER(put));
    evcl_event took_none = evcl_take(q, &none, x, part(indices, 0, 0), NULL, EVCL_AFTER(put));
    assert_held(took);
    assert_held(took_none);
    evcl_gate_open(gate);
    assert_finishes(q);
    assert_values(out, 8, 8);
    assert_shape(none, 0);
}

TEST(bad_arguments_are_refused)
{
    evcl_array x = ramp(EVCL_INT8, EVCL_SHAPE(2, 3), 0, 1), two = INDICES(0, 1), out = {0};
    assert_refused(evcl_take(q, &out, x, FLOATS(0), NULL, NULL), EVCL_ERROR_DTYPE, "must be integers");
    assert_refused(evcl_take(q, &out, x, two, ON_AXIS(take, 2), NULL), EVCL_ERROR_SHAPE, "axis 2");
    assert_refused(evcl_take(q, &out, x, two, EVCL_PARAMS(take, .axes = EVCL_AXES(0, 1)), NULL),
                   EVCL_ERROR_SHAPE, "one axis");
    assert_refused(evcl_take(q, &out, x, two, EVCL_PARAMS(take, .mode = 3), NULL), EVCL_ERROR_ARGUMENT,
                   "mode");
    assert_refused(evcl_take_along_axis(q, &out, x, two, NULL, NULL), EVCL_ERROR_SHAPE, "do not match");
    assert_refused(evcl_put(q, &out, two, two, NULL, NULL), EVCL_ERROR_ARGUMENT, "zeroed");
    assert_refused(evcl_put(q, NULL, two, two, NULL, NULL), EVCL_ERROR_ARGUMENT, "NULL");
    assert_refused(evcl_put(q, &x, two, evcl_float(1), NULL, NULL), EVCL_ERROR_DTYPE, "same_kind");
    assert_refused(evcl_put(q, &x, two, evcl_int(300), NULL, NULL), EVCL_ERROR_DTYPE, "does not fit");
    assert_refused(evcl_put(q, &x, two, x, NULL, NULL), EVCL_ERROR_SHAPE, "does not broadcast");
    assert_refused(evcl_scatter_add(q, EVCL_OUT(evcl_read_only(x)), two, two, NULL, NULL),
                   EVCL_ERROR_ARGUMENT, "read-only");
    assert_int_equal(out.dtype, 0);
    assert_ramp(x, 0, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(take_counts_negative_indices_from_the_end),
        DEVICE_TEST(an_index_out_of_range_touches_nothing_and_is_reported_once),
        DEVICE_TEST(a_fault_belongs_to_the_queue_that_ran_it),
        DEVICE_TEST(the_last_value_for_an_element_stays),
        DEVICE_TEST(a_long_scatter_leaves_out_only_the_index_that_is_out_of_range),
        DEVICE_TEST(inputs_that_overlap_the_output_are_read_first),
        DEVICE_TEST(scatter_add_loses_nothing_under_contention),
        DEVICE_TEST(gathers_and_scatters_follow_their_wait_lists),
        DEVICE_TEST(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
