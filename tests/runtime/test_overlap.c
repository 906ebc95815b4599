/* Independent work passes gated work, and the host does not wait. A wrong edge shows as a hang. */
#include "support/device.h"

#include <sched.h>

#define F32 EVCL_FLOAT32

enum {
    CHAINS = 10,
    LINKS = 7
};

/* Together: |((0 + k + 3) - 20) * 4 / 2|, with k filled in. */
static evcl_event add_link(int link, int k, evcl_array *x, const evcl_wait_list *after)
{
    switch (link) {
    case 0:
        return evcl_zeros(q, x, F32, EVCL_SHAPE(100, 100), after);
    case 1:
        return evcl_fill(q, x, evcl_int(k), after);
    case 2:
        return evcl_add(q, x, *x, evcl_int(3), after);
    case 3:
        return evcl_subtract(q, x, *x, evcl_int(20), after);
    case 4:
        return evcl_multiply(q, x, *x, evcl_int(4), after);
    case 5:
        return evcl_divide(q, x, *x, evcl_int(2), after);
    default:
        return evcl_abs(q, x, *x, after);
    }
}

static void run_chains(bool listing_edges, int gated, bool interleaved)
{
    evcl_array x[CHAINS] = {0};
    evcl_event last[CHAINS] = {0}, gate = evcl_gate_create(ctx);
    last[gated] = gate;
    for (int i = 0; i < CHAINS * LINKS; i++) {
        int k = interleaved ? i % CHAINS : i / LINKS, link = interleaved ? i / CHAINS : i % LINKS;
        last[k] = add_link(link, k, &x[k], listing_edges || link == 0 ? EVCL_AFTER(last[k]) : NULL);
    }
    for (int k = 0; k < CHAINS; k++)
        if (k != gated) {
            assert_ok(evcl_wait(last[k]));
            assert_ramp(x[k], 34 - 2 * k, 0);
            evcl_free(&x[k]);
        }
    assert_held(last[gated]);
    evcl_gate_open(gate);
    assert_finishes(q);
    assert_ramp(x[gated], 34 - 2 * gated, 0);
    evcl_free(&x[gated]);
}

TEST(nine_chains_finish_while_the_tenth_is_gated)
{
    const int lanes[] = {0, 2, 16};
    for (evcl_dependencies mode = EVCL_DEPENDENCIES_INFERRED; mode <= EVCL_DEPENDENCIES_CHECKED; mode++)
        for (size_t i = 0; i < COUNT(lanes); i++)
            for (int gated = 0; gated < CHAINS; gated += 3) {
                note_case("mode %d, %d lanes, chain %d", mode, lanes[i], gated);
                use_queue(EVCL_PARAMS(queue, .dependencies = mode, .lanes = lanes[i]));
                run_chains(mode != EVCL_DEPENDENCIES_INFERRED, gated, false);
                run_chains(mode != EVCL_DEPENDENCIES_INFERRED, gated, true);
            }
}

TEST(ungated_work_passes_more_gates_than_there_are_lanes)
{
    use_queue(EVCL_PARAMS(queue, .lanes = 4));
    evcl_array one = FLOATS(1, 1), held[3 * EVCL_MAX_LANES] = {0};
    evcl_event gates[COUNT(held)];
    for (size_t i = 0; i < COUNT(held); i++) {
        evcl_array passing = {0};
        gates[i] = evcl_gate_create(ctx);
        evcl_add(q, &held[i], one, evcl_uint(i), EVCL_AFTER(gates[i]));
        evcl_add(q, &passing, one, evcl_int(1), NULL);
        evcl_add(q, &held[i], held[i], evcl_int(1), NULL);
        assert_values(passing, 2, 2);
        evcl_free(&passing);
    }
    for (size_t i = COUNT(held); i-- > 0;)
        evcl_gate_open(gates[i]);
    for (size_t i = 0; i < COUNT(held); i++)
        assert_ramp(held[i], (double)i + 2, 0);
}

TEST(transfers_and_kernels_pass_each_other)
{
    static float sent[1000] = {5}, received[COUNT(sent)];
    evcl_array x = FLOATS(1, 2), y = FLOATS(1, 2), moved = {0};
    evcl_event gate = evcl_gate_create(ctx), kernel = evcl_add(q, &x, x, evcl_int(1), EVCL_AFTER(gate));
    evcl_upload(q, &moved, F32, EVCL_SHAPE(COUNT(sent)), sent, sizeof sent, NULL);
    assert_ok(evcl_wait(evcl_download(q, received, sizeof received, moved, NULL)));
    assert_memory_equal(received, sent, sizeof sent);

    evcl_event transfer = evcl_download(q, received, sizeof received, moved, EVCL_AFTER(gate));
    assert_ok(evcl_wait(evcl_add(q, &y, y, evcl_int(1), NULL)));
    assert_held(kernel);
    assert_held(transfer);
}

/* One lane stays free of gates, so 16 lanes keep 15 gated operations apart. */
TEST(rows_of_one_array_are_written_in_any_order)
{
    enum {
        ROWS = 15,
        COLUMNS = 8
    };
    static const float sevens[COLUMNS] = {7, 7, 7, 7, 7, 7, 7, 7};
    evcl_array x = ramp(F32, EVCL_SHAPE(ROWS, COLUMNS), 0, 0);
    evcl_event gates[ROWS], writes[ROWS];
    for (int i = 0; i < ROWS; i++) {
        evcl_array row = evcl_index(x, 0, i);
        gates[i] = evcl_gate_create(ctx);
        writes[i] = i % 2 ? evcl_fill(q, &row, evcl_int(i), EVCL_AFTER(gates[i]))
                          : evcl_upload(q, &row, F32, EVCL_SHAPE(COLUMNS), sevens, sizeof sevens,
                                        EVCL_AFTER(gates[i]));
    }
    for (int i = ROWS; i-- > 0;) {
        assert_false(evcl_done(writes[i]));
        evcl_gate_open(gates[i]);
        assert_ramp(evcl_index(x, 0, i), i % 2 ? i : 7, 0);
    }
}

TEST(a_hundred_thousand_operations_enqueue_behind_a_closed_gate)
{
    enum {
        ADDS = 100000
    };
    evcl_array x = FLOATS(0, 1);
    evcl_event gate = evcl_gate_create(ctx), last = gate;
    const evcl_counters before = counters();
    for (int i = 0; i < ADDS; i++)
        last = evcl_add(q, &x, x, evcl_int(1), i ? NULL : EVCL_AFTER(gate));
    assert_ok(evcl_take_error(q));
    assert_int_equal(counters().host_waits, before.host_waits);
    assert_int_equal(counters().launches - before.launches, ADDS);
    assert_false(evcl_done(last));
    evcl_gate_open(gate);
    assert_finishes(q);
    assert_values(x, ADDS, ADDS + 1);
}

TEST(the_backlog_yields_to_an_imported_event_and_then_holds_again)
{
    use_queue(EVCL_PARAMS(queue, .backlog = 8));
    evcl_array x = FLOATS(0, 0);
    cl_event user = clCreateUserEvent(evcl_context_cl(ctx), NULL);
    evcl_event imported = evcl_event_import(ctx, user);
    uint64_t waits = counters().host_waits;
    for (int i = 0; i < 100; i++)
        evcl_add(q, &x, x, evcl_int(1), EVCL_AFTER(imported));
    const evcl_counters behind = counters();
    clSetUserEventStatus(user, CL_COMPLETE);
    clReleaseEvent(user);
    require(behind.host_waits == waits && behind.in_flight >= 100);

    assert_ok(evcl_wait(imported));
    for (int i = 0; i < 100; i++) {
        evcl_add(q, &x, x, evcl_int(1), NULL);
        require(counters().in_flight <= 8);
    }
    assert_values(x, 200, 200);
}

/* Asking for the status, unlike waiting, does not make the driver submit anything. */
static void watch_until_it_ends(cl_event event)
{
    cl_int progress = CL_QUEUED;
    while (progress > CL_COMPLETE) {
        require(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof progress, &progress, NULL) ==
                CL_SUCCESS);
        sched_yield();
    }
    clReleaseEvent(event);
    assert_int_equal(progress, CL_COMPLETE);
}

TEST(work_starts_without_a_later_call)
{
    static const float sent[2] = {1, 2};
    evcl_queue *second = new_queue(NULL), *third = new_queue(EVCL_PARAMS(queue, .in_order = true));
    for (int gated = 0; gated <= 1; gated++) {
        static float received[2];
        evcl_array x = {0};
        evcl_event gate = gated ? evcl_gate_create(ctx) : (evcl_event){0};
        evcl_upload(q, &x, F32, EVCL_SHAPE(2), sent, sizeof sent, EVCL_AFTER(gate));
        evcl_add(second, &x, x, evcl_int(10 + gated), NULL);
        cl_event raw;
        assert_ok(evcl_event_export(&raw, ctx, evcl_download(third, received, sizeof received, x, NULL)));
        if (gated)
            evcl_gate_open(gate);
        watch_until_it_ends(raw);
        require(received[0] == 11 + gated && received[1] == 12 + gated);
    }
}

/* x -= mean(x) / 2, through temporaries. */
static void halve_the_mean(evcl_array *x)
{
    evcl_array mean = {0}, half = {0};
    evcl_mean(q, &mean, *x, NULL, NULL);
    evcl_multiply(q, &half, mean, evcl_float(0.5), NULL);
    evcl_subtract(q, x, *x, half, NULL);
    evcl_free(&mean);
    evcl_free(&half);
}

TEST(counters_show_that_a_loop_stays_on_the_device)
{
    enum {
        ROUNDS = 12
    };
    evcl_array x = ramp(F32, EVCL_SHAPE(64), 2 << ROUNDS, 0);
    halve_the_mean(&x);
    assert_finishes(q);
    const evcl_counters before = counters();
    for (int i = 0; i < ROUNDS; i++)
        halve_the_mean(&x);
    const evcl_counters after = counters();
    assert_int_equal(after.operations - before.operations, 3 * ROUNDS);
    assert_true(after.launches - before.launches >= after.operations - before.operations);
    assert_int_equal(after.compiles + after.cache_loads, before.compiles + before.cache_loads);
    assert_int_equal(after.uploads + after.downloads, before.uploads + before.downloads);
    assert_int_equal(after.host_waits, before.host_waits);

    assert_ramp(x, 1, 0);
    assert_int_equal(counters().downloads, after.downloads + 1);
    assert_int_equal(counters().download_bytes, after.download_bytes + evcl_nbytes(x));
    assert_int_equal(counters().host_waits, after.host_waits + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(nine_chains_finish_while_the_tenth_is_gated),
        DEVICE_TEST(ungated_work_passes_more_gates_than_there_are_lanes),
        DEVICE_TEST(transfers_and_kernels_pass_each_other),
        DEVICE_TEST(rows_of_one_array_are_written_in_any_order),
        DEVICE_TEST(a_hundred_thousand_operations_enqueue_behind_a_closed_gate),
        DEVICE_TEST(the_backlog_yields_to_an_imported_event_and_then_holds_again),
        DEVICE_TEST(work_starts_without_a_later_call),
        DEVICE_TEST(counters_show_that_a_loop_stays_on_the_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
