/* Random streams: known answers, order and replay. tests/numpy/test_random.py has a reference for each value.
 */
#include "support/replays.h"

static evcl_array seeded(int64_t seed)
{
    evcl_array stream = {0};
    evcl_random_seed(q, &stream, evcl_int(seed), NULL);
    return stream;
}

static evcl_event draw_uniform(evcl_queue *queue, evcl_array *out, evcl_array stream,
                               const evcl_wait_list *wait_for)
{
    return evcl_random_uniform(queue, out, stream, EVCL_FLOAT32, EVCL_SHAPE(100), wait_for);
}

/* Row `row` of what one draw of several rows gives. */
static void assert_row_of_seed(evcl_array drawn, int64_t seed, int64_t row)
{
    evcl_array rows = {0};
    evcl_random_uniform(q, &rows, seeded(seed), EVCL_FLOAT32, EVCL_SHAPE(row + 1, 100), NULL);
    assert_finishes(q);
    void *actual = fetch(HERE, drawn), *expected = fetch(HERE, evcl_index(rows, 0, row));
    assert_memory_equal(actual, expected, evcl_nbytes(drawn));
    free(actual);
    free(expected);
}

/* The three "philox4x32 10" lines of tests/kat_vectors in D. E. Shaw Research's Random123. */
TEST(philox_gives_the_published_answers)
{
    static const struct {
        uint32_t key_and_counter[6], words[4];
    } answers[] = {
        {{0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
        {{0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff},
         {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
        {{0xa4093822, 0x299f31d0, 0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
         {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
    };
    for (size_t i = 0; i < COUNT(answers); i++) {
        evcl_array stream = {0}, bits = {0};
        evcl_upload(q, &stream, EVCL_UINT64, EVCL_SHAPE(3), answers[i].key_and_counter, 24, NULL);
        evcl_random_integers(q, &bits, stream, EVCL_UINT32, EVCL_SHAPE(4), evcl_int(0), evcl_int(UINT32_MAX),
                             true, NULL);
        void *words = fetch(HERE, bits);
        assert_memory_equal(words, answers[i].words, sizeof answers[i].words);
        free(words);
    }
}

static double extreme(evcl_array x, bool highest)
{
    evcl_array result = {0};
    (highest ? evcl_max : evcl_min)(q, &result, x, NULL, NULL);
    float *value = fetch(HERE, result), copy = *value;
    free(value);
    return copy;
}

/* So many draws reach both ends of float32's 2^24 fractions. */
TEST(no_uniform_is_one_and_every_normal_is_finite)
{
    evcl_array stream = seeded(1), x = {0};
    double least = 1, most = 0;
    for (int round = 0; round < 16; round++) {
        evcl_random_uniform(q, &x, stream, EVCL_FLOAT32, EVCL_SHAPE(16 * MIB), NULL);
        least = fmin(least, extreme(x, false));
        most = fmax(most, extreme(x, true));
        evcl_random_normal(q, &x, stream, EVCL_FLOAT32, EVCL_SHAPE(16 * MIB), NULL);
        double lowest = extreme(x, false), highest = extreme(x, true);
        require(lowest > -7 && lowest < -4 && highest > 4 && highest < 7);
    }
    require(least == 0 && most == 1 - 0x1p-24);
}

TEST(draws_keep_their_order_in_every_mode)
{
    for (evcl_dependencies mode = EVCL_DEPENDENCIES_INFERRED; mode <= EVCL_DEPENDENCIES_CHECKED; mode++) {
        const evcl_queue_params *params = EVCL_PARAMS(queue, .dependencies = mode);
        evcl_queue *one = new_queue(params), *other = new_queue(params);
        evcl_array stream = {0}, first = {0}, second = {0};
        evcl_event gate = evcl_gate_create(ctx);
        evcl_random_seed(one, &stream, evcl_int(5), NULL);
        draw_uniform(one, &first, stream, EVCL_AFTER(gate));
        assert_held(draw_uniform(other, &second, stream, NULL));
        evcl_gate_open(gate);
        assert_finishes(one);
        assert_finishes(other);
        assert_row_of_seed(first, 5, 0);
        assert_row_of_seed(second, 5, 1);
    }
}

TEST(split_streams_do_not_wait_for_each_other)
{
    evcl_array streams = {0}, held = {0}, passing = {0};
    evcl_random_split(q, &streams, seeded(5), 2, NULL);
    assert_finishes(q);
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event late = draw_uniform(q, &held, evcl_index(streams, 0, 0), EVCL_AFTER(gate));
    assert_ok(evcl_wait(draw_uniform(new_queue(NULL), &passing, evcl_index(streams, 0, 1), NULL)));
    assert_held(late);
    evcl_gate_open(gate);
    assert_finishes(q);
}

TEST(a_replay_draws_what_the_calls_would)
{
    for (evcl_dependencies mode = EVCL_DEPENDENCIES_INFERRED; mode <= EVCL_DEPENDENCIES_CHECKED; mode++) {
        const evcl_queue_params *params = EVCL_PARAMS(queue, .dependencies = mode);
        use_queue(params);
        evcl_array stream = seeded(5), swapped_stream = seeded(6), outs[4];
        for (int k = 0; k < 4; k++)
            outs[k] = part(ramp(EVCL_FLOAT32, EVCL_SHAPE(104), 0, 0), k, k + 100);
        begin_recording();
        draw_uniform(q, &outs[0], stream, NULL);
        evcl_recording *recording = end_recording();
        evcl_event gate = evcl_gate_create(ctx);
        evcl_replay(q, recording, NULL, EVCL_AFTER(gate));
        assert_held(evcl_replay(q, recording, SWAPS({outs[0], outs[1]}), NULL));
        draw_uniform(q, &outs[2], stream, NULL);
        evcl_replay(q, recording, SWAPS({outs[0], outs[3]}, {stream, swapped_stream}), NULL);
        evcl_gate_open(gate);
        assert_finishes(q);
        for (int k = 0; k < 4; k++)
            assert_row_of_seed(outs[k], k < 3 ? 5 : 6, k % 3);
    }
}

static evcl_event draw_counts(evcl_array *out, evcl_array stream, evcl_array mean,
                              const evcl_wait_list *wait_for)
{
    return evcl_random_poisson(q, out, stream, EVCL_SHAPE(100), mean, wait_for);
}

/* These distributions are made of other operations, which must not lose the stream's order. */
TEST(a_distribution_is_ordered_replayed_and_checked)
{
    evcl_array rows = {0}, stream = seeded(5), outs[3];
    evcl_random_poisson(q, &rows, seeded(5), EVCL_SHAPE(3, 100), evcl_float(30), NULL);
    for (int k = 0; k < 3; k++)
        outs[k] = ramp(EVCL_INT64, EVCL_SHAPE(100), 0, 0);
    assert_finishes(q);
    use_queue(EXPLICIT);
    const evcl_array mean = evcl_variable(0, evcl_float(30));
    begin_recording();
    draw_counts(&outs[0], stream, mean, NULL);
    evcl_recording *recording = end_recording();
    evcl_event gate = evcl_gate_create(ctx);
    evcl_replay(q, recording, NULL, EVCL_AFTER(gate));
    assert_held(draw_counts(&outs[1], stream, evcl_float(30), NULL));
    assert_held(evcl_replay(q, recording, SWAPS({outs[0], outs[2]}), NULL));
    evcl_gate_open(gate);
    assert_finishes(q);
    int64_t *expected = fetch(HERE, rows);
    for (int64_t k = 0; k < 3; k++) {
        void *actual = fetch(HERE, outs[k]);
        assert_memory_equal(actual, expected + 100 * k, evcl_nbytes(outs[k]));
        free(actual);
    }
    free(expected);
    evcl_replay(q, recording, SWAPS({mean, evcl_float(-1)}), NULL);
    check_status(HERE, evcl_finish(q), EVCL_ERROR_ARGUMENT, q, "lam is NaN, negative");
}

TEST(a_refused_or_empty_draw_leaves_the_stream_alone)
{
    evcl_array stream = seeded(9), out = {0}, one = evcl_int(1);
    const evcl_shape shape = EVCL_SHAPE(3);
    assert_refused(evcl_random_seed(q, &out, evcl_float(1), NULL), EVCL_ERROR_DTYPE, "one integer");
    assert_refused(draw_uniform(q, &out, FLOATS(1, 2, 3), NULL), EVCL_ERROR_DTYPE, "evcl_random_seed");
    assert_refused(draw_uniform(q, &out, part(stream, 0, 2), NULL), EVCL_ERROR_SHAPE, "(2,)");
    assert_refused(draw_uniform(q, &out, evcl_read_only(stream), NULL), EVCL_ERROR_ARGUMENT, "read-only");
    assert_refused(evcl_random_normal(q, &out, stream, EVCL_INT32, shape, NULL), EVCL_ERROR_DTYPE,
                   "not int32");
    assert_refused(evcl_random_integers(q, &out, stream, 0, shape, one, one, false, NULL),
                   EVCL_ERROR_ARGUMENT, "empty");
    assert_refused(evcl_random_integers(q, &out, stream, EVCL_UINT8, shape, one, evcl_int(256), true, NULL),
                   EVCL_ERROR_DTYPE, "does not fit in uint8");
    assert_refused(evcl_random_integers(q, &out, stream, 0, shape, one, evcl_float(5), true, NULL),
                   EVCL_ERROR_ARGUMENT, "high must be an integer");
    assert_refused(evcl_random_integers(q, &stream, stream, 0, shape, one, one, true, NULL),
                   EVCL_ERROR_ARGUMENT, "overlaps the stream");
    evcl_array halves = VECTOR(EVCL_FLOAT16, 0, 0, 0), bytes = VECTOR(EVCL_INT8, 0, 0, 0);
    assert_refused(evcl_random_uniform(q, &halves, stream, EVCL_FLOAT32, shape, NULL), EVCL_ERROR_DTYPE,
                   "round up to 1");
    assert_refused(evcl_random_integers(q, &bytes, stream, EVCL_INT64, shape, one, evcl_int(128), true, NULL),
                   EVCL_ERROR_DTYPE, "does not fit in int8");
    assert_refused(evcl_random_split(q, &out, stream, -1, NULL), EVCL_ERROR_SHAPE, "-1");
    assert_refused(evcl_random_permutation(q, &out, stream, -1, NULL), EVCL_ERROR_SHAPE, "-1");
    assert_refused(evcl_random_shuffle(q, &out, stream, one, NULL, NULL), EVCL_ERROR_SHAPE, "axis 0");
    evcl_random_uniform(q, &out, stream, EVCL_FLOAT32, EVCL_SHAPE(2, 0), NULL);
    assert_shape(out, 2, 0);
    assert_values(stream, 9, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(philox_gives_the_published_answers),
        DEVICE_TEST(no_uniform_is_one_and_every_normal_is_finite),
        DEVICE_TEST(draws_keep_their_order_in_every_mode),
        DEVICE_TEST(split_streams_do_not_wait_for_each_other),
        DEVICE_TEST(a_replay_draws_what_the_calls_would),
        DEVICE_TEST(a_distribution_is_ordered_replayed_and_checked),
        DEVICE_TEST(a_refused_or_empty_draw_leaves_the_stream_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
