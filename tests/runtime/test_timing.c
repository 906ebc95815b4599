/* Marks and device times. Only their signs and order are checked, never how long anything took. */
#include "support/replays.h"

#define TIMED EVCL_PARAMS(queue, .timing = true)

static double elapsed(evcl_event from, evcl_event to)
{
    double seconds = NAN;
    assert_ok(evcl_elapsed(from, to, &seconds));
    return seconds;
}

static double device_time(evcl_event event)
{
    double seconds = NAN;
    assert_ok(evcl_device_time(event, &seconds));
    return seconds;
}

TEST(a_mark_follows_earlier_work_and_holds_up_nothing)
{
    use_queue(TIMED);
    evcl_array x = FLOATS(1, 2), y = FLOATS(1, 2);
    evcl_event gate = evcl_gate_create(ctx), gated = evcl_add(q, &x, x, evcl_int(1), EVCL_AFTER(gate));
    evcl_add(q, &y, y, evcl_int(1), NULL);
    uint64_t waits = counters().host_waits;
    evcl_event mark = evcl_mark(q, NULL);
    assert_int_equal(counters().host_waits, waits);
    assert_ok(evcl_wait(evcl_add(q, &y, y, evcl_int(1), NULL)));
    assert_held(mark);
    evcl_gate_open(gate);
    assert_true(elapsed(gated, mark) >= 0);

    gate = evcl_gate_create(ctx);
    assert_held(evcl_mark(q, EVCL_AFTER(gate)));
}

TEST(times_along_a_chain_are_ordered_and_add_up)
{
    static float result;
    const double rounding = 1e-9;
    use_queue(TIMED);
    evcl_array x = ramp(EVCL_FLOAT32, EVCL_SHAPE(MIB), 0, 0), spread = {0};
    evcl_event start = evcl_mark(q, NULL), add = evcl_add(q, &x, x, evcl_int(1), EVCL_AFTER(start));
    evcl_event var = evcl_var(q, &spread, x, NULL, NULL);
    evcl_event download = evcl_download(q, &result, sizeof result, spread, NULL), stop = evcl_mark(q, NULL);
    double whole = elapsed(start, stop);
    assert_true(evcl_done(stop));
    require(elapsed(start, add) > 0 && elapsed(add, var) > 0 && elapsed(var, stop) >= 0);
    require(elapsed(stop, start) == -whole && elapsed(add, add) == 0);
    require(fabs(elapsed(start, var) + elapsed(var, stop) - whole) < rounding);
    require(device_time(add) > 0 && device_time(var) > 0 && device_time(download) >= 0);
    require(device_time(add) + device_time(var) <= whole + rounding);
}

TEST(a_replay_is_timed_between_marks)
{
    use_queue(TIMED);
    evcl_array x = ramp(EVCL_FLOAT32, EVCL_SHAPE(MIB), 0, 0);
    begin_recording();
    evcl_add(q, &x, x, evcl_int(1), NULL);
    evcl_recording *recording = end_recording();
    evcl_event start = evcl_mark(q, NULL), replay = evcl_replay(q, recording, NULL, EVCL_AFTER(start));
    assert_true(elapsed(start, evcl_mark(q, NULL)) > 0);
    assert_true(evcl_done(replay));
}

TEST(events_without_times)
{
    double seconds;
    evcl_array x = FLOATS(1, 2);
    evcl_event untimed = evcl_add(q, &x, x, evcl_int(1), NULL);
    use_queue(TIMED);
    evcl_event mark = evcl_mark(q, NULL);
    assert_fails(evcl_device_time(untimed, &seconds), EVCL_ERROR_ARGUMENT, "tim");
    assert_fails(evcl_elapsed(untimed, mark, &seconds), EVCL_ERROR_ARGUMENT, "tim");
    assert_fails(evcl_elapsed(mark, untimed, &seconds), EVCL_ERROR_ARGUMENT, "tim");
    assert_fails(evcl_elapsed((evcl_event){0}, mark, &seconds), EVCL_ERROR_ARGUMENT, "evcl_elapsed");
    assert_fails(evcl_elapsed(mark, mark, NULL), EVCL_ERROR_ARGUMENT, "NULL");
    assert_fails(evcl_device_time(mark, NULL), EVCL_ERROR_ARGUMENT, "NULL");

    evcl_context *other;
    evcl_queue *other_queue;
    assert_ok(evcl_context_create(&other, NULL));
    assert_ok(evcl_queue_create(&other_queue, other, TIMED));
    evcl_status status = evcl_elapsed(mark, evcl_mark(other_queue, NULL), &seconds);
    evcl_context_destroy(other);
    assert_int_not_equal(status, EVCL_OK);
    assert_non_null(strstr(evcl_message(NULL), "context"));
}

TEST(the_times_of_the_last_16384_operations_are_kept)
{
    double seconds;
    evcl_array x = FLOATS(0, 0);
    use_queue(TIMED);
    evcl_event forgotten = evcl_add(q, &x, x, evcl_int(1), NULL),
               kept = evcl_add(q, &x, x, evcl_int(1), NULL);
    for (int i = 1; i < 16384; i++)
        evcl_add(q, &x, x, evcl_int(1), NULL);
    assert_finishes(q);
    assert_true(device_time(kept) >= 0);
    assert_fails(evcl_device_time(forgotten, &seconds), EVCL_ERROR_ARGUMENT, "evcl_device_time");
}

TEST(a_wrapped_queue_needs_profiling_for_times)
{
    cl_command_queue raw[2];
    for (int i = 0; i < 2; i++)
        raw[i] = clCreateCommandQueue(evcl_context_cl(ctx), evcl_context_cl_device(ctx),
                                      i ? CL_QUEUE_PROFILING_ENABLE : 0, NULL);
    assert_fails(evcl_queue_wrap(&q, ctx, raw[0], TIMED), EVCL_ERROR_ARGUMENT, "CL_QUEUE_PROFILING_ENABLE");
    assert_ok(evcl_queue_wrap(&q, ctx, raw[1], TIMED));
    evcl_array x = ramp(EVCL_FLOAT32, EVCL_SHAPE(MIB), 0, 0);
    assert_true(device_time(evcl_add(q, &x, x, evcl_int(1), NULL)) > 0);
    clReleaseCommandQueue(raw[0]);
    clReleaseCommandQueue(raw[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_mark_follows_earlier_work_and_holds_up_nothing),
        DEVICE_TEST(times_along_a_chain_are_ordered_and_add_up),
        DEVICE_TEST(a_replay_is_timed_between_marks),
        DEVICE_TEST(events_without_times),
        DEVICE_TEST(the_times_of_the_last_16384_operations_are_kept),
        DEVICE_TEST(a_wrapped_queue_needs_profiling_for_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
