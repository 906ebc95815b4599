/* Recording and replaying: results, ordering and lifetimes. */
#include "support/replays.h"

#define F32 EVCL_FLOAT32

enum {
    LONG = 1 << 18 /* enough for reductions of several kernels */
};

/* x += amount. */
static evcl_recording *record_add(evcl_array x, int amount)
{
    begin_recording();
    evcl_add(q, &x, x, evcl_int(amount), NULL);
    return end_recording();
}

/* Operations of one kernel, of several and of none, over temporaries and overlapping views. */
static void mixed_work(evcl_array x, evcl_array *spread)
{
    evcl_array mean = {0}, nothing = {0};
    evcl_mean(q, &mean, x, NULL, NULL);
    evcl_subtract(q, &x, x, mean, NULL);
    evcl_free(&mean);
    evcl_add(q, &nothing, part(x, 4, 4), evcl_int(1), NULL);
    evcl_free(&nothing);
    evcl_add(q, EVCL_OUT(part(x, 4, LONG)), part(x, 0, -4), evcl_float(0.3), NULL);
    evcl_join(q, NULL);
    evcl_var(q, spread, x, NULL, NULL);
}

static void assert_same_bits(evcl_array a, evcl_array b)
{
    void *first = fetch(HERE, a), *second = fetch(HERE, b);
    require(evcl_nbytes(a) == evcl_nbytes(b) && memcmp(first, second, evcl_nbytes(a)) == 0);
    free(first);
    free(second);
}

TEST(replays_on_any_queue_equal_eager_execution)
{
    evcl_queue *queues[] = {q, new_queue(EVCL_PARAMS(queue, .lanes = 2)),
                            new_queue(EVCL_PARAMS(queue, .in_order = true))};
    evcl_array eager = ramp(F32, EVCL_SHAPE(LONG), 0, 1), eager_spread = {0};
    evcl_array replayed = ramp(F32, EVCL_SHAPE(LONG), 0, 1), replayed_spread = {0};
    begin_recording();
    mixed_work(replayed, &replayed_spread);
    evcl_recording *recording = end_recording();
    for (size_t round = 0; round < 3; round++) {
        for (size_t i = 0; i < 1 + 3 * round; i++) {
            mixed_work(eager, &eager_spread);
            assert_ok(evcl_event_status(evcl_replay(queues[i % 3], recording, NULL, NULL)));
        }
        assert_same_bits(replayed_spread, eager_spread);
        assert_same_bits(replayed, eager);
    }
}

TEST(nothing_runs_while_recording)
{
    static float host[2];
    evcl_array x = FLOATS(1, 2), y = {0};
    const evcl_counters before = counters();
    begin_recording();
    evcl_add(q, &x, x, evcl_int(1), NULL);
    evcl_add(q, &y, x, evcl_int(1), NULL);
    evcl_download(q, host, sizeof host, y, NULL);
    assert_shape(y, 2);
    evcl_recording *recording = end_recording();
    assert_finishes(q);
    assert_int_equal(counters().launches, before.launches);
    assert_int_equal(counters().downloads, before.downloads);
    assert_values(x, 1, 2);
    require(host[1] == 0);

    assert_ok(evcl_wait(evcl_replay(q, recording, NULL, NULL)));
    require(host[0] == 3 && host[1] == 4);
    assert_int_equal(counters().launches, before.launches + 1);
}

TEST(replays_compile_allocate_and_wait_for_nothing)
{
    evcl_array x = ramp(F32, EVCL_SHAPE(LONG), 1, 0), spread = {0};
    begin_recording();
    mixed_work(x, &spread);
    evcl_recording *recording = end_recording();
    const evcl_counters before = counters();
    const evcl_pool_stats pool = pool_stats();
    evcl_event gate = evcl_gate_create(ctx), last = {0};
    for (int i = 0; i < 20; i++)
        last = evcl_replay(q, recording, NULL, EVCL_AFTER(gate));
    assert_int_equal(counters().compiles + counters().cache_loads, before.compiles + before.cache_loads);
    assert_int_equal(counters().allocations, before.allocations);
    assert_int_equal(counters().host_waits, before.host_waits);
    assert_int_equal(pool_stats().reuses, pool.reuses);
    assert_held(last);
    evcl_gate_open(gate);
    assert_finishes(q);
    assert_int_equal(counters().in_flight, 0);
}

TEST(every_branch_follows_the_wait_list_and_the_event_covers_them_all)
{
    static float small_result, large_result;
    evcl_array small = FLOATS(1), large = ramp(F32, EVCL_SHAPE(LONG), 1, 0), total = {0};
    begin_recording();
    evcl_sum(q, &total, large, NULL, NULL);
    evcl_download(q, &large_result, sizeof large_result, total, NULL);
    evcl_download(q, &small_result, sizeof small_result, small, NULL);
    evcl_recording *recording = end_recording();

    use_queue(EXPLICIT);
    evcl_event gate = evcl_gate_create(ctx), replay = evcl_replay(q, recording, NULL, EVCL_AFTER(gate));
    assert_held(replay);
    assert_ok(evcl_wait(evcl_fill(q, &large, evcl_int(2), NULL)));
    assert_ok(evcl_wait(evcl_fill(q, &small, evcl_int(5), NULL)));
    evcl_gate_open(gate);
    assert_ok(evcl_wait(replay));
    require(small_result == 5 && large_result == 2 * LONG);
}

TEST(an_empty_recording_still_follows_its_wait_list)
{
    for (int with_empty_array = 0; with_empty_array <= 1; with_empty_array++) {
        evcl_array nothing = {0};
        begin_recording();
        if (with_empty_array)
            evcl_zeros(q, &nothing, F32, EVCL_SHAPE(0, 3), NULL);
        evcl_recording *recording = end_recording();
        assert_ok(evcl_wait(evcl_replay(q, recording, NULL, NULL)));
        evcl_event gate = evcl_gate_create(ctx), replay = evcl_replay(q, recording, NULL, EVCL_AFTER(gate));
        assert_held(replay);
        evcl_gate_open(gate);
        assert_ok(evcl_wait(replay));
    }
}

TEST(replays_follow_outside_events_that_were_listed_while_recording)
{
    evcl_array x = FLOATS(1, 2);
    evcl_event gate = evcl_gate_create(ctx);
    begin_recording();
    evcl_add(q, &x, x, evcl_int(1), EVCL_AFTER(gate));
    evcl_recording *recording = end_recording();
    assert_held(evcl_replay(q, recording, NULL, NULL));
    evcl_gate_open(gate);
    evcl_replay(q, recording, NULL, NULL);
    assert_values(x, 3, 4);
}

TEST(edges_to_other_work_are_inferred)
{
    evcl_array x = FLOATS(1, 2), y = FLOATS(0, 0), earlier = {0}, later = {0};
    begin_recording();
    evcl_add(q, &y, x, evcl_int(1), NULL);
    evcl_recording *recording = end_recording();

    evcl_event gate = evcl_gate_create(ctx);
    evcl_add(new_queue(NULL), &earlier, y, evcl_int(0), EVCL_AFTER(gate));
    assert_held(evcl_replay(q, recording, NULL, NULL));
    assert_held(evcl_add(new_queue(NULL), &later, y, evcl_int(0), NULL));
    assert_held(evcl_fill(new_queue(NULL), &x, evcl_int(9), NULL));
    evcl_gate_open(gate);
    assert_values(earlier, 0, 0);
    assert_values(later, 2, 3);

    gate = evcl_gate_create(ctx);
    evcl_fill(new_queue(NULL), &x, evcl_int(20), EVCL_AFTER(gate));
    assert_held(evcl_replay(q, recording, NULL, NULL));
    evcl_gate_open(gate);
    assert_values(y, 21, 21);
}

TEST(a_branch_finishes_while_the_input_of_another_is_gated)
{
    for (int gated = 0; gated < 3; gated++) {
        evcl_array x[] = {FLOATS(0, 0), FLOATS(0, 0), FLOATS(0, 0)};
        begin_recording();
        for (size_t i = 0; i < 3 * COUNT(x); i++)
            evcl_add(q, &x[i % 3], x[i % 3], evcl_int(1), NULL);
        evcl_recording *recording = end_recording();
        evcl_event gate = evcl_gate_create(ctx);
        evcl_fill(q, &x[gated], evcl_int(10), EVCL_AFTER(gate));
        evcl_event replay = evcl_replay(q, recording, NULL, NULL);
        assert_values(x[(gated + 1) % 3], 3, 3);
        assert_values(x[(gated + 2) % 3], 3, 3);
        assert_held(replay);
        evcl_gate_open(gate);
        assert_values(x[gated], 13, 13);
    }
}

/* Whether a recorded add on another array waits for an earlier one whose input is gated. */
static void check_order_of_unrelated_adds(bool listing, bool ordered)
{
    evcl_array x = FLOATS(0, 0), y = FLOATS(0, 0), seen = {0};
    begin_recording();
    evcl_event first = evcl_add(q, &x, x, evcl_int(1), NULL);
    evcl_add(q, &y, y, evcl_int(1), listing ? EVCL_AFTER(first) : NULL);
    evcl_recording *recording = end_recording();
    use_queue(NULL);
    evcl_event gate = evcl_gate_create(ctx);
    evcl_fill(q, &x, evcl_int(5), EVCL_AFTER(gate));
    evcl_replay(q, recording, NULL, NULL);
    evcl_event read = evcl_add(q, &seen, y, evcl_int(0), NULL);
    if (ordered)
        assert_held(read);
    else
        assert_ok(evcl_wait(read));
    evcl_gate_open(gate);
    assert_values(seen, 1, 1);
    assert_values(x, 6, 6);
}

TEST(edges_inside_are_those_of_the_recording_queue)
{
    for (int listing = 0; listing <= 1; listing++) {
        use_queue(EXPLICIT);
        check_order_of_unrelated_adds(listing, listing);
    }
    use_queue(EVCL_PARAMS(queue, .in_order = true));
    check_order_of_unrelated_adds(false, true);
}

TEST(an_explicit_queue_adds_no_edges_to_other_work)
{
    evcl_array x = FLOATS(1, 2);
    evcl_recording *recording = record_add(x, 1);
    evcl_fill(new_queue(NULL), &x, evcl_int(9), EVCL_AFTER(evcl_gate_create(ctx)));
    use_queue(EXPLICIT);
    assert_ok(evcl_wait(evcl_replay(q, recording, NULL, NULL)));
    assert_values(x, 2, 3);
}

TEST(a_checked_queue_finds_missing_edges_inside_and_outside)
{
    use_queue(CHECKED);
    evcl_array x = FLOATS(1, 2);
    evcl_recording *recording;
    begin_recording();
    evcl_fill(q, &x, evcl_int(1), NULL);
    evcl_add(q, &x, x, evcl_int(1), NULL);
    assert_kept(evcl_record_end(q, &recording), EVCL_ERROR_DEPENDENCY, "evcl_fill");

    begin_recording();
    evcl_event add = evcl_add(q, &x, x, evcl_int(1), NULL);
    evcl_add(q, &x, x, evcl_int(10), EVCL_AFTER(add));
    recording = end_recording();
    evcl_event gate = evcl_gate_create(ctx), fill = evcl_fill(q, &x, evcl_int(100), EVCL_AFTER(gate));
    uint64_t launches = counters().launches;
    assert_refused(evcl_replay(q, recording, NULL, NULL), EVCL_ERROR_DEPENDENCY, "evcl_fill");
    assert_int_equal(counters().launches, launches);
    evcl_event first = evcl_replay(q, recording, NULL, EVCL_AFTER(fill));
    assert_refused(evcl_replay(q, recording, NULL, EVCL_AFTER(fill)), EVCL_ERROR_DEPENDENCY, "evcl_replay");
    assert_refused(evcl_fill(q, &x, evcl_int(0), EVCL_AFTER(fill)), EVCL_ERROR_DEPENDENCY, "evcl_fill");
    evcl_event second = evcl_replay(q, recording, NULL, EVCL_AFTER(first));
    evcl_gate_open(gate);
    assert_ok(evcl_wait(second));
    assert_values(x, 122, 122);
}

TEST(transfers_touch_the_host_each_time_but_upload_now_keeps_its_copy)
{
    static float sent[2], received[2];
    float brief[2] = {100, 200};
    evcl_array x = {0}, offsets = {0};
    begin_recording();
    evcl_upload(q, &x, F32, EVCL_SHAPE(2), sent, sizeof sent, NULL);
    evcl_upload_now(q, &offsets, F32, EVCL_SHAPE(2), brief, sizeof brief, NULL);
    memset(brief, 0, sizeof brief);
    evcl_add(q, &offsets, offsets, x, NULL);
    evcl_download(q, received, sizeof received, evcl_flip(offsets, EVCL_AXES(0)), NULL);
    evcl_recording *recording = end_recording();
    for (int i = 1; i <= 3; i++) {
        sent[0] = sent[1] = (float)i;
        evcl_event gate = evcl_gate_create(ctx), replay = evcl_replay(q, recording, NULL, EVCL_AFTER(gate));
        if (i == 3)
            evcl_recording_destroy(recording);
        evcl_gate_open(gate);
        assert_ok(evcl_wait(replay));
        require(received[0] == 200 + i && received[1] == 100 + i);
    }
}

TEST(a_recording_keeps_freed_arrays_until_it_is_destroyed)
{
    evcl_array result = FLOATS(0, 0);
    uint64_t used = pool_stats().used_bytes;
    evcl_array during = FLOATS(1, 2), after = FLOATS(10, 20), temporary = {0}, next = {0};
    begin_recording();
    evcl_add(q, &temporary, during, after, NULL);
    evcl_free(&during);
    evcl_add(q, &next, temporary, evcl_int(100), NULL);
    evcl_free(&temporary);
    evcl_add(q, &result, result, next, NULL);
    evcl_recording *recording = end_recording();
    evcl_free(&after);
    evcl_free(&next);
    assert_ok(evcl_pool_trim(ctx));

    evcl_array bystanders[6];
    for (size_t i = 0; i < COUNT(bystanders); i++)
        bystanders[i] = FLOATS(-1, -1);
    evcl_replay(q, recording, NULL, NULL);
    evcl_replay(q, recording, NULL, NULL);
    assert_values(result, 222, 244);
    for (size_t i = 0; i < COUNT(bystanders); i++) {
        assert_values(bystanders[i], -1, -1);
        evcl_free(&bystanders[i]);
    }
    assert_finishes(q);
    evcl_recording_destroy(recording);
    assert_int_equal(pool_stats().used_bytes, used);
}

TEST(replays_outlive_their_recording_and_its_queue)
{
    evcl_array x = FLOATS(0, 0), amount = FLOATS(1, 2);
    begin_recording();
    evcl_add(q, &x, x, amount, NULL);
    evcl_recording *recording = end_recording();
    evcl_free(&amount);
    use_queue(NULL);
    evcl_event gate = evcl_gate_create(ctx);
    for (int i = 0; i < 5; i++)
        evcl_replay(q, recording, NULL, EVCL_AFTER(gate));
    evcl_recording_destroy(recording);
    evcl_recording_destroy(recording);
    evcl_recording_destroy(NULL);
    assert_values(FLOATS(-1, -1), -1, -1);
    evcl_gate_open(gate);
    assert_values(x, 5, 10);
}

TEST(a_queue_or_a_context_can_be_destroyed_while_it_records)
{
    for (int whole_context = 0; whole_context <= 1; whole_context++) {
        evcl_array x = FLOATS(1, 2), y = {0};
        begin_recording();
        evcl_add(q, &y, x, evcl_int(1), NULL);
        evcl_free(&x);
        evcl_free(&y);
        if (whole_context)
            use_context(NULL);
        else
            use_queue(NULL);
        assert_int_equal(pool_stats().used_bytes, 0);
    }
}

TEST(a_dropped_recording_compiles_ahead_of_use)
{
    evcl_array x = ramp(F32, EVCL_SHAPE(LONG), 1, 0), spread = evcl_index(FLOATS(0), 0, 0);
    uint64_t used = pool_stats().used_bytes;
    begin_recording();
    mixed_work(x, &spread);
    assert_ok(evcl_record_end(q, NULL));
    const evcl_counters before = counters();
    require(before.launches == 0 && before.compiles + before.cache_loads > 0);
    assert_int_equal(pool_stats().used_bytes, used);
    mixed_work(x, &spread);
    assert_finishes(q);
    assert_true(counters().launches > 0);
    assert_int_equal(counters().compiles + counters().cache_loads, before.compiles + before.cache_loads);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(replays_on_any_queue_equal_eager_execution),
        DEVICE_TEST(nothing_runs_while_recording),
        DEVICE_TEST(replays_compile_allocate_and_wait_for_nothing),
        DEVICE_TEST(every_branch_follows_the_wait_list_and_the_event_covers_them_all),
        DEVICE_TEST(an_empty_recording_still_follows_its_wait_list),
        DEVICE_TEST(replays_follow_outside_events_that_were_listed_while_recording),
        DEVICE_TEST(edges_to_other_work_are_inferred),
        DEVICE_TEST(a_branch_finishes_while_the_input_of_another_is_gated),
        DEVICE_TEST(edges_inside_are_those_of_the_recording_queue),
        DEVICE_TEST(an_explicit_queue_adds_no_edges_to_other_work),
        DEVICE_TEST(a_checked_queue_finds_missing_edges_inside_and_outside),
        DEVICE_TEST(transfers_touch_the_host_each_time_but_upload_now_keeps_its_copy),
        DEVICE_TEST(a_recording_keeps_freed_arrays_until_it_is_destroyed),
        DEVICE_TEST(replays_outlive_their_recording_and_its_queue),
        DEVICE_TEST(a_queue_or_a_context_can_be_destroyed_while_it_records),
        DEVICE_TEST(a_dropped_recording_compiles_ahead_of_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
