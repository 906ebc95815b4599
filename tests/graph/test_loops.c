/* Loops over recordings and in programs: their order, their end, and what they cost. */
#include "support/replays.h"
#include "support/system.h"

#include <stdatomic.h>
#include <stdlib.h>

#define COUNT_UP "while x < top: x += 1"

static evcl_array single(double value)
{
    return evcl_index(FLOATS(value), 0, 0);
}

static evcl_recording *record_add(evcl_array x, evcl_array amount)
{
    begin_recording();
    evcl_add(q, &x, x, amount, NULL);
    return end_recording();
}

/* x += 1; flag = x < top. */
static evcl_recording *record_count(evcl_array x, double top, evcl_array *flag, float *host)
{
    evcl_less(q, flag, x, evcl_float(top), NULL);
    begin_recording();
    evcl_add(q, &x, x, evcl_float(1), NULL);
    if (host)
        evcl_download(q, host, sizeof *host, x, NULL);
    evcl_less(q, flag, x, evcl_float(top), NULL);
    return end_recording();
}

TEST(a_recording_is_replayed_that_many_times)
{
    evcl_array x = single(0), other = single(5), amount = evcl_variable(0, evcl_float(1));
    evcl_recording *step = record_add(x, amount);
    evcl_replay_times(q, step, 0, NULL, NULL);
    evcl_replay_times(q, step, 1, NULL, NULL);
    evcl_replay_times(q, step, 1000, NULL, NULL);
    evcl_replay_times(q, step, 3, SWAPS({x, other}, {amount, evcl_float(2)}), NULL);
    evcl_recording_destroy(step);
    assert_values(x, 1001);
    assert_values(other, 11);
}

TEST(nothing_runs_after_the_flag_has_cleared)
{
    evcl_array x = single(0), flag = {0};
    float host = 0;
    evcl_recording *step = record_count(x, 20, &flag, &host);
    assert_ok(evcl_wait(evcl_replay_while(q, step, flag, NULL, NULL)));
    require(host == 20);
    host = -1;
    assert_ok(evcl_wait(evcl_replay_while(q, step, flag, NULL, NULL)));
    require(host == -1);
    assert_values(x, 20);
}

TEST(loops_are_recorded_nested_and_swapped)
{
    evcl_array x = single(0), other = single(0), amount = evcl_variable(0, evcl_float(1));
    evcl_recording *inner = record_add(x, amount);
    begin_recording();
    evcl_replay_times(q, inner, 7, NULL, NULL);
    evcl_eval(q, COUNT_UP, EVCL_NAMES(evcl_let("x", x), evcl_let("top", evcl_float(10))), NULL, NULL);
    evcl_recording *outer = end_recording();
    evcl_recording_destroy(inner);
    evcl_replay_times(q, outer, 3, NULL, NULL);
    evcl_replay(q, outer, SWAPS({x, other}, {amount, evcl_float(2)}), NULL);
    assert_values(x, 24);
    assert_values(other, 14);
}

TEST(a_loop_returns_at_once_and_holds_up_only_what_follows_it)
{
    evcl_array x = single(0), after = {0};
    evcl_event gate = evcl_gate_create(ctx);
    uint64_t waits = counters().host_waits;
    evcl_event loop = evcl_eval(q, COUNT_UP, EVCL_NAMES(evcl_let("x", x), evcl_let("top", evcl_float(9))),
                                NULL, EVCL_AFTER(gate));
    evcl_add(q, &after, x, evcl_float(1), NULL);
    require(counters().host_waits == waits);
    assert_held(loop);
    assert_ok(evcl_gate_open(gate));
    assert_values(after, 10);
}

TEST(a_loop_behind_a_failure_does_not_start)
{
    evcl_array x = single(0), flag = {0};
    evcl_recording *endless = record_count(x, 1e30, &flag, NULL);
    evcl_event gate = evcl_gate_create(ctx),
               loop = evcl_replay_while(q, endless, flag, NULL, EVCL_AFTER(gate));
    assert_ok(evcl_gate_fail(gate, EVCL_ERROR_IO, "no input"));
    assert_fails(evcl_wait(loop), EVCL_ERROR_IO, "no input");
    evcl_take_error(q);
}

TEST(the_limit_on_rounds_is_exact)
{
    for (uint64_t limit = 5; limit <= 6; limit++) {
        evcl_status expected = limit == 6 ? EVCL_OK : EVCL_ERROR_LIMIT;
        evcl_array x = single(0), flag = {0};
        float host = 0;
        evcl_recording *step = record_count(x, 6, &flag, &host);
        require(evcl_wait(evcl_replay_while(q, step, flag, EVCL_PARAMS(replay, .max_rounds = limit), NULL)) ==
                expected);
        require(host == (float)limit);
        evcl_take_error(q);
        const char *texts[] = {COUNT_UP, "k = 0\nwhile k < 6: k += 1", "k = 0\nwhile k < 6: k += 1; x += 1"};
        for (size_t i = 0; i < COUNT(texts); i++) {
            require(evcl_wait(evcl_eval(q, texts[i],
                                        EVCL_NAMES(evcl_let("x", single(0)), evcl_let("top", evcl_float(6))),
                                        EVCL_PARAMS(eval, .max_rounds = limit), NULL)) == expected);
            evcl_take_error(q);
        }
    }
}

TEST(bad_flags_are_refused)
{
    evcl_array x = single(0);
    evcl_recording *step = record_add(x, evcl_float(1));
    assert_refused(evcl_replay_while(q, step, x, NULL, NULL), EVCL_ERROR_DTYPE, "not of bool or an integer");
    assert_refused(evcl_replay_while(q, step, evcl_bool(true), NULL, NULL), EVCL_ERROR_ARGUMENT,
                   "is a scalar");
    assert_refused(evcl_replay_while(q, step, VECTOR(EVCL_INT32, 1, 1), NULL, NULL), EVCL_ERROR_SHAPE,
                   "must have one element");
    assert_refused(evcl_replay_times(q, NULL, 1, NULL, NULL), EVCL_ERROR_ARGUMENT, "is NULL");
}

/* Rounds beyond the last would go on counting, drawing, and failing on the index. */
static void check_loops_of(int top)
{
    static const char text[] =
        "n = 0; sums = 0; s = evcl.random_seed(1); fresh = copy(s); table = arange(top)\n"
        "while n < top - x:\n"
        "    sums += int(table[n]); n += 1\n"
        "    evcl.random_uniform(s, 4, float32)\n"
        "    if n % 29 == 0:\n"
        "        for i in range(5): x -= 0\n"
        "        sums += 1000000\n"
        "for i in range(top): evcl.random_uniform(fresh, 4, float32)\n"
        "y[...] = sums * all(s == fresh)";
    evcl_array y = single(0);
    evcl_eval(q, text, EVCL_NAMES(evcl_let("x", single(0)), evcl_let("top", evcl_int(top)), evcl_let("y", y)),
              NULL, NULL);
    const int expected = top * (top - 1) / 2 + top / 29 * 1000000;
    assert_values(y, expected);
}

TEST(running_ahead_reads_fewer_flags_and_changes_no_result)
{
    require(setenv("EVCL_RUN_AHEAD", "1", 1) == 0);
    use_context(NULL);
    require(unsetenv("EVCL_RUN_AHEAD") == 0);
    for (int top = 1; top < 40; top += 3) {
        evcl_array x = single(0), flag = {0};
        evcl_recording *step = record_count(x, top, &flag, NULL);
        assert_ok(evcl_wait(
            evcl_replay_while(q, step, flag, EVCL_PARAMS(replay, .max_rounds = (uint64_t)top), NULL)));
        assert_values(x, top);
        evcl_fill(q, &x, evcl_float(-1), NULL);
        evcl_fill(q, &flag, evcl_bool(true), NULL);
        require(evcl_wait(evcl_replay_while(q, step, flag, EVCL_PARAMS(replay, .max_rounds = (uint64_t)top),
                                            NULL)) == EVCL_ERROR_LIMIT);
        evcl_take_error(q);
    }
    check_loops_of(100);
    check_loops_of(87);

    /* This kernel starts with a pragma. */
    evcl_array total = single(0);
    evcl_eval(q,
              "t[...] = sum(evcl.conv2d(ones((1, 2, 4, 4), float32), ones((2, 1, 3, 3), float32), groups=2))",
              EVCL_NAMES(evcl_let("t", total)), NULL, NULL);
    assert_values(total, 72);

    /* The counts of an inner loop that a wrong guess has started again are taken back. */
    evcl_array x = single(0), flag = {0};
    evcl_recording *inner = record_add(x, evcl_float(1)), *check = record_count(x, 83, &flag, NULL);
    begin_recording();
    evcl_replay_times(q, inner, 2, NULL, NULL);
    evcl_replay_while(q, check, flag, NULL, NULL);
    evcl_replay_times(q, end_recording(), 3, NULL, NULL);
    assert_values(x, 83 + 2 + 2);

    /* A download cannot be guarded. */
    float host = 0;
    x = single(0);
    assert_ok(evcl_wait(evcl_replay_while(q, record_count(x, 50, &flag, &host), flag, NULL, NULL)));
    require(host == 50);

    x = single(0);
    evcl_recording *step = record_count(x, 900, &flag, NULL);
    const uint64_t before = counters().downloads;
    assert_ok(evcl_wait(evcl_replay_while(q, step, flag, NULL, NULL)));
    require(counters().downloads - before < 900 / 2);
    assert_values(x, 900);
}

static atomic_int endless_status;

static void note_status(evcl_status status, void *unused)
{
    (void)unused;
    endless_status = (int)status;
}

static void start_endless_loop(void)
{
    evcl_array x = single(0);
    evcl_event loop =
        evcl_eval(q, COUNT_UP, EVCL_NAMES(evcl_let("x", x), evcl_let("top", evcl_float(1e30))), NULL, NULL);
    assert_ok(evcl_on_complete(loop, note_status, NULL));
    for (uint64_t before = counters().launches; counters().launches < before + 10;)
        pass_unrelated_work();
    assert_held(loop);
}

TEST(destroying_the_context_ends_a_loop)
{
    start_endless_loop();
    evcl_context_destroy(ctx);
    require(endless_status == EVCL_ERROR_HANDLE);
}

TEST(an_interrupt_ends_the_loops_so_far)
{
    size_t count = 0;
    endless_status = EVCL_OK;
    start_endless_loop();
    assert_ok(evcl_interrupt_loops(ctx, &count));
    require(count == 1 && evcl_finish(q) == EVCL_ERROR_INTERRUPTED);
    evcl_take_error(q);
    evcl_array x = single(0);
    evcl_eval(q, COUNT_UP, EVCL_NAMES(evcl_let("x", x), evcl_let("top", evcl_float(9))), NULL, NULL);
    assert_values(x, 9);
    assert_ok(evcl_interrupt_loops(ctx, &count));
    require(count == 0 && evcl_interrupt_loops(NULL, NULL) != EVCL_OK);
}

static void check_at_exit(void)
{
    if (endless_status != EVCL_ERROR_HANDLE)
        _Exit(1);
}

static void exit_in_a_loop(void)
{
    require(atexit(check_at_exit) == 0);
    use_context(NULL);
    start_endless_loop();
    exit(0);
}

TEST(exiting_ends_a_loop)
{
    assert_child_succeeds("exit_in_a_loop");
}

TEST(more_rounds_need_no_more_kernels_or_memory)
{
    evcl_program *program;
    evcl_array x = single(0);
    evcl_counters first = {0};
    assert_ok(evcl_program_create(&program, ctx, "for i in range(n): x = x + step"));
    const int rounds[] = {10, 5000, 5000};
    for (int i = 0; i < 3; i++) {
        evcl_program_run(q, program,
                         EVCL_NAMES(evcl_bind("x", &x), evcl_let("n", evcl_int(rounds[i])),
                                    evcl_let("step", evcl_float(i + 1))),
                         NULL, NULL);
        assert_finishes(q);
        first = i ? first : counters();
    }
    evcl_counters last = counters();
    require(last.compiles + last.cache_loads == first.compiles + first.cache_loads);
    require(last.allocations == first.allocations);
    assert_values(x, 10 + 2 * 5000 + 3 * 5000);
}

int main(int argc, char **argv)
{
    const role roles[] = {ROLE(exit_in_a_loop)};
    if (play_role(argc, argv, roles, COUNT(roles)))
        return 0;
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_recording_is_replayed_that_many_times),
        DEVICE_TEST(nothing_runs_after_the_flag_has_cleared),
        DEVICE_TEST(loops_are_recorded_nested_and_swapped),
        DEVICE_TEST(a_loop_returns_at_once_and_holds_up_only_what_follows_it),
        DEVICE_TEST(a_loop_behind_a_failure_does_not_start),
        DEVICE_TEST(the_limit_on_rounds_is_exact),
        DEVICE_TEST(bad_flags_are_refused),
        DEVICE_TEST(running_ahead_reads_fewer_flags_and_changes_no_result),
        DEVICE_TEST(an_interrupt_ends_the_loops_so_far),
        DEVICE_TEST(destroying_the_context_ends_a_loop),
        cmocka_unit_test(exiting_ends_a_loop),
        DEVICE_TEST(more_rounds_need_no_more_kernels_or_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
