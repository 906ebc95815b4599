/* Other scalars and arrays in a replay, and all that recording and replaying refuse. */
#include "support/replays.h"
#include "support/system.h"

#define F32 EVCL_FLOAT32

/* out = x + y. */
static evcl_recording *record_add(evcl_array out, evcl_array x, evcl_array y)
{
    begin_recording();
    evcl_add(q, &out, x, y, NULL);
    return end_recording();
}

TEST(variables_are_swapped_by_id_for_one_replay)
{
    evcl_array x = FLOATS(1, 2), y = {0}, filled = FLOATS(0, 0);
    const evcl_array rate = evcl_variable(0, evcl_float(2)), bias = evcl_variable(7, evcl_float(10));
    begin_recording();
    evcl_multiply(q, &y, x, rate, NULL);
    evcl_add(q, &y, y, bias, NULL);
    evcl_add(q, &y, y, evcl_float(2), NULL);
    evcl_fill(q, &filled, rate, NULL);
    evcl_recording *recording = end_recording();
    const evcl_counters before = counters();

    evcl_replay(q, recording, SWAPS({rate, evcl_float(0.5)}), NULL);
    assert_values(y, 12.5, 13);
    assert_values(filled, 0.5, 0.5);
    evcl_replay(q, recording, SWAPS({bias, evcl_int(-100)}, {rate, evcl_bool(true)}), NULL);
    assert_values(y, -97, -96);
    evcl_replay(q, recording, NULL, NULL);
    assert_values(y, 14, 16);
    assert_int_equal(counters().compiles + counters().cache_loads, before.compiles + before.cache_loads);
}

TEST(replays_in_flight_keep_their_own_values)
{
    evcl_array total = FLOATS(0, 0);
    const evcl_array amount = evcl_variable(1, evcl_int(0));
    evcl_recording *recording = record_add(total, total, amount);
    evcl_event gate = evcl_gate_create(ctx);
    for (int i = 1; i <= 100; i++)
        evcl_replay(q, recording, SWAPS({amount, evcl_int(i)}), EVCL_AFTER(gate));
    evcl_gate_open(gate);
    assert_values(total, 5050, 5050);
}

TEST(a_variable_is_a_plain_scalar_outside_a_recording)
{
    evcl_array y = {0};
    evcl_add(q, &y, FLOATS(1, 2), evcl_variable(1, evcl_int(3)), NULL);
    assert_int_equal(y.dtype, F32);
    assert_values(y, 4, 5);
}

/* Values for which a planner might choose a special kernel or command. */
TEST(the_recorded_value_of_a_variable_does_not_stick)
{
    evcl_array x = FLOATS(2, 4), power = {0}, filled = FLOATS(1, 1), less = {0};
    const evcl_array exponent = evcl_variable(1, evcl_int(2)), zero = evcl_variable(2, evcl_int(0)),
                     bound = evcl_variable(3, evcl_int(0));
    evcl_array bytes = VECTOR(EVCL_INT8, -5, 5);
    begin_recording();
    evcl_pow(q, &power, x, exponent, NULL);
    evcl_fill(q, &filled, zero, NULL);
    evcl_less(q, &less, bytes, bound, NULL);
    evcl_recording *recording = end_recording();
    evcl_replay(q, recording, SWAPS({exponent, evcl_int(0)}, {zero, evcl_int(3)}, {bound, evcl_int(6)}),
                NULL);
    assert_values(power, 1, 1);
    assert_values(filled, 3, 3);
    assert_values(less, 1, 1);
}

TEST(two_arrays_play_ping_pong)
{
    evcl_array a = FLOATS(0, 100), b = FLOATS(-1, -1);
    evcl_recording *recording = record_add(b, a, evcl_int(1));
    evcl_event gate = evcl_gate_create(ctx);
    for (int i = 0; i < 11; i++)
        evcl_replay(q, recording, i % 2 ? SWAPS({a, b}, {b, a}) : NULL, EVCL_AFTER(gate));
    evcl_gate_open(gate);
    assert_values(a, 10, 110);
    assert_values(b, 11, 111);
}

TEST(rows_at_any_offset_stand_in_for_a_vector_and_its_views)
{
    enum {
        ROWS = 6,
        COLUMNS = 1001
    };
    evcl_array in = ramp(F32, EVCL_SHAPE(ROWS, COLUMNS), 0, 1),
               out = ramp(F32, EVCL_SHAPE(ROWS, COLUMNS), -1, 0);
    evcl_array x = ramp(F32, EVCL_SHAPE(COLUMNS), 0, 0), y = {0}, total = {0};
    evcl_array totals = ramp(F32, EVCL_SHAPE(ROWS), -1, 0);
    static float last_two[2];
    begin_recording();
    evcl_add(q, &y, x, evcl_int(1), NULL);
    evcl_sum(q, &total, part(x, 4, 104), NULL, NULL);
    evcl_download(q, last_two, sizeof last_two, part(y, -2, COLUMNS), NULL);
    evcl_recording *recording = end_recording();
    for (int i = 1; i < ROWS - 1; i++)
        evcl_replay(
            q, recording,
            SWAPS({x, evcl_index(in, 0, i)}, {y, evcl_index(out, 0, i)}, {total, evcl_index(totals, 0, i)}),
            NULL);
    assert_finishes(q);
    assert_ramp(evcl_index(out, 0, 0), -1, 0);
    assert_ramp(part(out, 1, -1), COLUMNS + 1, 1);
    assert_ramp(evcl_index(out, 0, -1), -1, 0);
    assert_ramp(part(totals, 1, -1), 100 * COLUMNS + 5350, 100 * COLUMNS);
    require(last_two[1] == (ROWS - 1) * COLUMNS);
}

TEST(a_recorded_row_is_swapped_for_its_neighbours)
{
    evcl_array x = ramp(F32, EVCL_SHAPE(4, 3), 0, 1), row = evcl_index(x, 0, 2);
    evcl_recording *recording = record_add(row, row, evcl_int(100));
    evcl_event gate = evcl_gate_create(ctx), held = evcl_replay(q, recording, NULL, EVCL_AFTER(gate));
    assert_ok(evcl_wait(evcl_replay(q, recording, SWAPS({row, evcl_index(x, 0, 0)}), NULL)));
    assert_held(held);
    evcl_gate_open(gate);
    assert_values(x, 100, 101, 102, 3, 4, 5, 106, 107, 108, 9, 10, 11);
}

TEST(large_outputs_are_swapped_for_misaligned_ones)
{
    const int64_t length = 12 * MIB; /* large enough for stores that bypass the caches */
    evcl_array x = ramp(F32, EVCL_SHAPE(length), 0, 1), y = {0},
               wide = ramp(F32, EVCL_SHAPE(length + 2), -1, 0);
    begin_recording();
    evcl_add(q, &y, x, evcl_int(1), NULL);
    evcl_recording *recording = end_recording();
    evcl_replay(q, recording, SWAPS({y, part(wide, 1, -1)}), NULL);
    assert_ramp(part(wide, 1, -1), 1, 1);
    assert_values(part(wide, 0, 1), -1);
    assert_values(part(wide, -1, EVCL_NONE), -1);
}

TEST(wrapped_buffers_are_swapped_in_and_out)
{
    evcl_array wrapped[2] = {0}, pooled = FLOATS(5, 6, 7, 8), y = FLOATS(0, 0, 0, 0);
    for (int i = 0; i < 2; i++) {
        float values[4] = {(float)i, 1, 2, 3};
        cl_mem buffer =
            clCreateBuffer(evcl_context_cl(ctx), CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
        assert_ok(evcl_array_wrap(&wrapped[i], ctx, buffer, F32, EVCL_SHAPE(4)));
        clReleaseMemObject(buffer);
    }
    evcl_recording *recording = record_add(y, wrapped[0], evcl_int(1));
    evcl_replay(q, recording, SWAPS({wrapped[0], pooled}, {y, wrapped[1]}), NULL);
    assert_values(wrapped[1], 6, 7, 8, 9);

    evcl_event gate = evcl_gate_create(ctx);
    evcl_replay(q, recording, SWAPS({wrapped[0], wrapped[1]}), EVCL_AFTER(gate));
    evcl_free(&wrapped[1]);
    evcl_gate_open(gate);
    assert_values(y, 7, 8, 9, 10);
}

TEST(edges_go_to_the_replacement_rather_than_the_recorded_array)
{
    evcl_array x = FLOATS(1, 2), other = FLOATS(0, 0), y = FLOATS(0, 0);
    evcl_recording *recording = record_add(y, x, evcl_int(1));
    evcl_event gate = evcl_gate_create(ctx);
    evcl_fill(new_queue(NULL), &x, evcl_int(-1), EVCL_AFTER(evcl_gate_create(ctx)));
    evcl_fill(new_queue(NULL), &other, evcl_int(8), EVCL_AFTER(gate));
    assert_held(evcl_replay(q, recording, SWAPS({x, other}), NULL));
    assert_held(evcl_fill(new_queue(NULL), &other, evcl_int(0), NULL));
    evcl_gate_open(gate);
    assert_values(y, 9, 9);
}

#define assert_replay_refused(recording, params, expected) \
    check_replay_refused(HERE, recording, params, expected)

static void check_replay_refused(place at, const evcl_recording *recording, const evcl_replay_params *params,
                                 evcl_status expected)
{
    const evcl_counters before = counters();
    check_refused(at, evcl_replay(q, recording, params, NULL), expected, "evcl_replay");
    if (counters().launches != before.launches || counters().operations != before.operations)
        fail_at(at, "a refused replay has enqueued work");
}

TEST(arrays_that_cannot_be_swapped)
{
    evcl_array x = FLOATS(1, 2), y = FLOATS(0, 0), spare = FLOATS(3, 4), wide = FLOATS(1, 2, 3, 4);
    evcl_array gone = FLOATS(0, 0), stale = gone;
    evcl_free(&gone);
    evcl_recording *recording = record_add(y, x, evcl_int(1));
    assert_replay_refused(recording, SWAPS({x, VECTOR(EVCL_INT32, 1, 2)}), EVCL_ERROR_DTYPE);
    assert_replay_refused(recording, SWAPS({x, wide}), EVCL_ERROR_SHAPE);
    assert_replay_refused(recording, SWAPS({x, evcl_slice(wide, 0, 0, 4, 2)}), EVCL_ERROR_SHAPE);
    assert_replay_refused(recording, SWAPS({x, stale}), EVCL_ERROR_HANDLE);
    assert_replay_refused(recording, SWAPS({stale, spare}), EVCL_ERROR_HANDLE);
    assert_replay_refused(recording, SWAPS({x, evcl_index(wide, 0, 9)}), EVCL_ERROR_BOUNDS);
    assert_replay_refused(recording,
                          SWAPS({x, evcl_as_strided(part(wide, 3, 4), EVCL_SHAPE(2), (int64_t[]){1})}),
                          EVCL_ERROR_BOUNDS);
    assert_replay_refused(recording, SWAPS({x, evcl_int(1)}), EVCL_ERROR_ARGUMENT);
    assert_replay_refused(recording, SWAPS({spare, x}), EVCL_ERROR_ARGUMENT);
    assert_replay_refused(recording, SWAPS({part(x, 0, 1), part(spare, 0, 1)}), EVCL_ERROR_ARGUMENT);
    assert_replay_refused(recording, SWAPS({y, evcl_read_only(spare)}), EVCL_ERROR_ARGUMENT);
    assert_replay_refused(recording, SWAPS({x, y}), EVCL_ERROR_ARGUMENT);
    assert_replay_refused(recording, SWAPS({y, x}), EVCL_ERROR_ARGUMENT);
    assert_replay_refused(recording, SWAPS({x, part(wide, 0, 2)}, {y, part(wide, 1, 3)}),
                          EVCL_ERROR_ARGUMENT);
    assert_replay_refused(recording, EVCL_PARAMS(replay, .swap_count = 1), EVCL_ERROR_ARGUMENT);
    assert_values(y, 0, 0);

    evcl_replay(q, recording, SWAPS({x, evcl_read_only(part(wide, 0, 2))}, {y, part(wide, 2, 4)}), NULL);
    assert_values(wide, 1, 2, 2, 3);
}

TEST(arrays_that_are_only_read_may_overlap)
{
    evcl_array x = FLOATS(1, 2), y = FLOATS(10, 20), sum = FLOATS(0, 0);
    evcl_replay(q, record_add(sum, x, y), SWAPS({x, y}), NULL);
    assert_values(sum, 20, 40);
}

TEST(scalars_that_cannot_be_swapped)
{
    evcl_array x = VECTOR(EVCL_INT8, 1, 2);
    const evcl_array amount = evcl_variable(1, evcl_int(1));
    evcl_recording *recording = record_add(x, x, amount);
    assert_replay_refused(recording, SWAPS({amount, evcl_float(1)}), EVCL_ERROR_DTYPE);
    assert_replay_refused(recording, SWAPS({amount, evcl_int(128)}), EVCL_ERROR_DTYPE);
    assert_replay_refused(recording, SWAPS({amount, evcl_index(x, 0, 0)}), EVCL_ERROR_ARGUMENT);
    assert_replay_refused(recording, SWAPS({evcl_variable(2, evcl_int(1)), evcl_int(1)}),
                          EVCL_ERROR_ARGUMENT);
    assert_replay_refused(recording, SWAPS({evcl_int(1), evcl_int(2)}), EVCL_ERROR_ARGUMENT);
    evcl_replay(q, recording, SWAPS({amount, evcl_int(-128)}), NULL);
    assert_values(x, -127, -126);
}

TEST(recordings_that_cannot_be_replayed)
{
    evcl_array x = FLOATS(1, 2);
    evcl_recording *destroyed = record_add(x, x, evcl_int(1));
    evcl_recording_destroy(destroyed);
    evcl_recording *live = record_add(x, x, evcl_int(1));
    assert_replay_refused(NULL, NULL, EVCL_ERROR_ARGUMENT);
    assert_replay_refused(destroyed, NULL, EVCL_ERROR_HANDLE);

    evcl_context *other;
    evcl_queue *other_queue;
    assert_ok(evcl_context_create(&other, NULL));
    assert_ok(evcl_queue_create(&other_queue, other, NULL));
    evcl_status status = evcl_wait(evcl_replay(other_queue, live, NULL, NULL));
    evcl_context_destroy(other);
    assert_int_equal(status, EVCL_ERROR_HANDLE);

    use_context(NULL);
    assert_replay_refused(live, NULL, EVCL_ERROR_HANDLE);
    evcl_recording_destroy(live);
}

TEST(an_end_of_linspace_can_be_swapped)
{
    const evcl_array start = evcl_variable(1, evcl_int(3));
    evcl_array out = {0};
    begin_recording();
    evcl_linspace(q, &out, F32, start, evcl_int(9), 4, true, NULL);
    evcl_replay(q, end_recording(), SWAPS({start, evcl_int(0)}), NULL);
    assert_ramp(out, 0, 3);
}

static evcl_status make_forbidden_call(int which, evcl_array x, const evcl_recording *recording)
{
    static const float one = 1;
    const evcl_array variable = evcl_variable(1, evcl_int(3));
    evcl_array out = {0};
    evcl_foreign foreign;
    char *text;
    void *mapped;
    switch (which) {
    case 0:
        return evcl_save(q, path_of("%s/x.npy", scratch_folder().text).text, x, NULL);
    case 1:
        return evcl_format(q, &text, x, NULL, NULL);
    case 2:
        return evcl_map(q, &mapped, x, EVCL_MAP_READ, NULL);
    case 3:
        return evcl_foreign_begin(q, &foreign, EVCL_PARAMS(foreign, .read_count = 1, .reads = &x), NULL);
    case 4:
        return evcl_event_status(evcl_upload_cached(q, &out, F32, EVCL_SHAPE(1), &one, sizeof one, NULL));
    case 5:
        return evcl_event_status(evcl_mark(q, NULL));
    case 6:
        return evcl_event_status(evcl_replay(q, recording, NULL, NULL));
    case 7:
        return evcl_record_begin(q);
    case 8:
        return evcl_event_status(evcl_arange(q, &out, F32, evcl_int(0), variable, evcl_int(1), NULL));
    case 9:
        return evcl_event_status(evcl_arange(q, &out, F32, variable, evcl_int(9), evcl_int(1), NULL));
    default:
        return evcl_event_status(
            evcl_vector_norm(q, &out, x, EVCL_PARAMS(vector_norm, .ord = variable), NULL));
    }
}

TEST(a_refused_call_poisons_the_recording)
{
    evcl_array x = FLOATS(1, 2);
    evcl_recording *earlier = record_add(x, x, evcl_int(1));
    const evcl_counters before = counters();
    for (int which = 0; which <= 10; which++) {
        note_case("call %d", which);
        evcl_recording *recording = earlier;
        begin_recording();
        evcl_add(q, &x, x, evcl_int(1), NULL);
        require(make_forbidden_call(which, x, earlier) == EVCL_ERROR_ARGUMENT);
        assert_kept(evcl_record_end(q, &recording), EVCL_ERROR_ARGUMENT, "evcl_");
        require(!recording);
    }
    assert_int_equal(counters().launches, before.launches);
    assert_int_equal(counters().uploads + counters().downloads, before.uploads + before.downloads);
    assert_values(x, 1, 2);
}

TEST(taking_the_error_does_not_mend_the_recording)
{
    evcl_array x = FLOATS(1, 2), longer = FLOATS(1, 2, 3);
    evcl_recording *recording;
    begin_recording();
    assert_refused(evcl_add(q, &x, x, longer, NULL), EVCL_ERROR_SHAPE, "broadcast");
    assert_int_not_equal(evcl_record_end(q, &recording), EVCL_OK);
    assert_null(recording);
}

TEST(ending_needs_a_beginning)
{
    evcl_recording *recording;
    assert_kept(evcl_record_end(q, &recording), EVCL_ERROR_ARGUMENT, "evcl_record_end");
    assert_null(recording);
    assert_int_not_equal(evcl_record_begin(NULL), EVCL_OK);
}

TEST(recorded_events_are_errors_anywhere_else)
{
    evcl_array x = FLOATS(1, 2);
    evcl_queue *other = new_queue(NULL);
    evcl_recording *recording;
    cl_event raw;
    begin_recording();
    evcl_event recorded = evcl_add(q, &x, x, evcl_int(1), NULL);
    assert_fails(evcl_wait(recorded), EVCL_ERROR_ARGUMENT, "record");
    assert_fails(evcl_event_export(&raw, ctx, recorded), EVCL_ERROR_ARGUMENT, "record");
    evcl_join(other, EVCL_AFTER(recorded));
    check_status(HERE, evcl_take_error(other), EVCL_ERROR_ARGUMENT, other, "record");
    end_recording();
    assert_refused(evcl_join(q, EVCL_AFTER(recorded)), EVCL_ERROR_ARGUMENT, "record");

    begin_recording();
    evcl_add(q, &x, x, evcl_int(1), NULL);
    evcl_add(q, &x, x, evcl_int(1), EVCL_AFTER(recorded));
    assert_kept(evcl_record_end(q, &recording), EVCL_ERROR_ARGUMENT, "record");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(variables_are_swapped_by_id_for_one_replay),
        DEVICE_TEST(replays_in_flight_keep_their_own_values),
        DEVICE_TEST(a_variable_is_a_plain_scalar_outside_a_recording),
        DEVICE_TEST(the_recorded_value_of_a_variable_does_not_stick),
        DEVICE_TEST(two_arrays_play_ping_pong),
        DEVICE_TEST(rows_at_any_offset_stand_in_for_a_vector_and_its_views),
        DEVICE_TEST(a_recorded_row_is_swapped_for_its_neighbours),
        DEVICE_TEST(large_outputs_are_swapped_for_misaligned_ones),
        DEVICE_TEST(wrapped_buffers_are_swapped_in_and_out),
        DEVICE_TEST(edges_go_to_the_replacement_rather_than_the_recorded_array),
        DEVICE_TEST(arrays_that_cannot_be_swapped),
        DEVICE_TEST(arrays_that_are_only_read_may_overlap),
        DEVICE_TEST(scalars_that_cannot_be_swapped),
        DEVICE_TEST(recordings_that_cannot_be_replayed),
        DEVICE_TEST(an_end_of_linspace_can_be_swapped),
        DEVICE_TEST(a_refused_call_poisons_the_recording),
        DEVICE_TEST(taking_the_error_does_not_mend_the_recording),
        DEVICE_TEST(ending_needs_a_beginning),
        DEVICE_TEST(recorded_events_are_errors_anywhere_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
