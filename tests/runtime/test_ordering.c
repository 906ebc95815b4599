/* Gates, events, and the edges that queues add or check. Work that wrongly waits for a gate shows as a hang.
 */
#include "support/device.h"

#include <pthread.h>

#define F32 EVCL_FLOAT32

TEST(a_zeroed_event_is_complete)
{
    const evcl_event none = {0};
    assert_true(evcl_done(none));
    assert_ok(evcl_wait(none));
    assert_ok(evcl_wait_all(NULL));
    assert_ok(evcl_wait(evcl_join(q, EVCL_AFTER(none, none))));
    assert_ok(evcl_wait(evcl_join(q, &(evcl_wait_list){0, NULL})));
}

static void *open_gate(void *gate)
{
    evcl_gate_open(*(evcl_event *)gate);
    return NULL;
}

TEST(a_gate_opens_from_any_thread_and_stays_open)
{
    evcl_event gate = evcl_gate_create(ctx), after = evcl_join(q, EVCL_AFTER(gate));
    assert_held(after);
    assert_ok(evcl_event_status(after));
    assert_fails(evcl_gate_open(after), EVCL_ERROR_ARGUMENT, "not a gate");
    pthread_t opener;
    require(pthread_create(&opener, NULL, open_gate, &gate) == 0);
    evcl_status status = evcl_wait(after);
    pthread_join(opener, NULL);
    assert_ok(status);

    /* The next gate may take the first one's place, and must not be mistaken for it. */
    evcl_event next = evcl_gate_create(ctx);
    assert_ok(evcl_gate_open(gate));
    assert_true(evcl_done(gate));
    assert_held(next);
}

TEST(a_join_follows_all_of_a_long_list_which_it_copies)
{
    evcl_event gates[40], listed[COUNT(gates)];
    for (size_t i = 0; i < COUNT(gates); i++)
        listed[i] = gates[i] = evcl_gate_create(ctx);
    evcl_event all = evcl_join(q, &(evcl_wait_list){COUNT(listed), listed});
    memset(listed, 0, sizeof listed);
    for (size_t i = 0; i < COUNT(gates); i++)
        if (i != 23)
            assert_ok(evcl_gate_open(gates[i]));
    assert_held(all);
    evcl_gate_open(gates[23]);
    assert_ok(evcl_wait_all(EVCL_AFTER(all, gates[0])));
}

TEST(read_after_write_across_queues)
{
    evcl_array a = FLOATS(1, 1), b = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_fill(new_queue(NULL), &a, evcl_int(9), EVCL_AFTER(gate));
    assert_held(evcl_add(q, &b, a, evcl_int(1), NULL));
    evcl_gate_open(gate);
    assert_values(b, 10, 10);
}

TEST(write_after_read_across_queues)
{
    evcl_array a = FLOATS(1, 1), b = {0}, c = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_add(q, &b, a, evcl_int(1), EVCL_AFTER(gate));
    assert_ok(evcl_wait(evcl_add(q, &c, a, evcl_int(2), NULL))); /* readers overlap */
    assert_held(evcl_fill(new_queue(NULL), &a, evcl_int(9), NULL));
    evcl_gate_open(gate);
    assert_values(b, 2, 2);
    assert_values(a, 9, 9);
}

TEST(writes_are_ordered_only_where_they_meet)
{
    evcl_array a = ramp(F32, EVCL_SHAPE(12), 0, 0);
    evcl_event gate = evcl_gate_create(ctx);
    evcl_fill(q, EVCL_OUT(part(a, 0, 8)), evcl_int(1), EVCL_AFTER(gate));
    assert_ok(evcl_wait(evcl_fill(q, EVCL_OUT(part(a, 8, 12)), evcl_int(2), NULL)));
    assert_held(evcl_fill(new_queue(NULL), EVCL_OUT(part(a, 4, 6)), evcl_int(3), NULL));
    evcl_array tail = {0};
    assert_held(evcl_copy(q, &tail, part(a, 7, 9), NULL));
    evcl_gate_open(gate);
    assert_values(a, 1, 1, 1, 1, 3, 3, 1, 1, 2, 2, 2, 2);
    assert_values(tail, 1, 2);
}

TEST(explicit_mode_adds_no_edges)
{
    use_queue(EXPLICIT);
    evcl_array a = FLOATS(1, 1), b = {0};
    evcl_event gate = evcl_gate_create(ctx), fill = evcl_fill(q, &a, evcl_int(9), EVCL_AFTER(gate));
    assert_ok(evcl_wait(evcl_add(q, &b, a, evcl_int(1), NULL)));
    assert_values(b, 2, 2);

    /* A queue that infers its edges still sees what this one does. */
    evcl_event inferred = evcl_add(new_queue(NULL), &b, a, evcl_int(1), NULL);
    assert_held(inferred);
    evcl_gate_open(gate);
    assert_ok(evcl_wait_all(EVCL_AFTER(fill, inferred)));
    assert_values(b, 10, 10);
}

TEST(checked_mode_names_both_ends_of_a_missing_edge)
{
    use_queue(CHECKED);
    evcl_array a = FLOATS(1, 1), b = {0};
    evcl_event gate = evcl_gate_create(ctx), fill = evcl_fill(q, &a, evcl_int(9), EVCL_AFTER(gate));
    assert_refused(evcl_add(q, &b, a, evcl_int(1), NULL), EVCL_ERROR_DEPENDENCY, "evcl_add");
    assert_non_null(strstr(evcl_message(q), "evcl_fill"));
    assert_refused(evcl_fill(q, &a, evcl_int(0), EVCL_AFTER(gate)), EVCL_ERROR_DEPENDENCY, "evcl_fill");
    evcl_event add = evcl_add(q, &b, a, evcl_int(1), EVCL_AFTER(evcl_join(q, EVCL_AFTER(fill))));
    assert_ok(evcl_event_status(add));
    assert_refused(evcl_fill(q, &a, evcl_int(0), EVCL_AFTER(fill)), EVCL_ERROR_DEPENDENCY, "evcl_add");
    evcl_gate_open(gate);
    assert_finishes(q);
    assert_values(b, 10, 10);
}

TEST(checked_mode_does_not_depend_on_timing)
{
    setenv("EVCL_DEPENDENCIES", "checked", 1);
    use_queue(NULL);
    unsetenv("EVCL_DEPENDENCIES");
    evcl_array a = FLOATS(1, 1), b = {0};
    evcl_event gate = evcl_gate_create(ctx), fill = evcl_fill(q, &a, evcl_int(9), EVCL_AFTER(gate));
    cl_event raw;
    assert_ok(evcl_event_export(&raw, ctx, fill));
    evcl_gate_open(gate);
    assert_int_equal(clWaitForEvents(1, &raw), CL_SUCCESS); /* it has ended, but evcl was not asked */
    clReleaseEvent(raw);
    assert_refused(evcl_add(q, &b, a, evcl_int(1), NULL), EVCL_ERROR_DEPENDENCY, "evcl_fill");
    assert_true(evcl_done(fill));
    assert_ok(evcl_wait(evcl_add(q, &b, a, evcl_int(1), NULL)));
}

TEST(an_in_order_queue_orders_unrelated_work)
{
    evcl_array a = FLOATS(1, 1), b = FLOATS(1, 1);
    use_queue(EVCL_PARAMS(queue, .in_order = true, .dependencies = EVCL_DEPENDENCIES_EXPLICIT));
    evcl_event gate = evcl_gate_create(ctx), first = evcl_fill(q, &a, evcl_int(2), EVCL_AFTER(gate));
    evcl_event second = evcl_fill(q, &b, evcl_int(3), NULL);
    assert_held(second);
    assert_held(evcl_join(q, NULL));
    evcl_gate_open(gate);
    assert_ok(evcl_wait(second));
    assert_true(evcl_done(first));
}

TEST(ungated_work_passes_gated_work_with_any_number_of_lanes)
{
    const int lanes[] = {0, 2, 3, EVCL_MAX_LANES};
    for (size_t i = 0; i < COUNT(lanes); i++) {
        note_case("%d lanes", lanes[i]);
        use_queue(EVCL_PARAMS(queue, .lanes = lanes[i]));
        evcl_array one = FLOATS(1, 1), held[40] = {0}, unheld = FLOATS(0, 0);
        evcl_event gate = evcl_gate_create(ctx), last = {0};
        for (size_t k = 0; k < COUNT(held); k++) {
            last = evcl_add(q, &held[k], one, evcl_uint(k), EVCL_AFTER(gate));
            evcl_add(q, &unheld, unheld, evcl_int(1), NULL);
        }
        assert_values(unheld, 40, 40);
        assert_held(last);
        evcl_gate_open(gate);
        for (size_t k = 0; k < COUNT(held); k++)
            assert_ramp(held[k], 1 + (double)k, 0);
    }
}

TEST(gated_work_never_blocks_and_retires_afterwards)
{
    use_queue(EVCL_PARAMS(queue, .backlog = 100));
    evcl_array a = FLOATS(0, 0);
    evcl_event gate = evcl_gate_create(ctx), first = evcl_fill(q, &a, evcl_int(1), EVCL_AFTER(gate));
    uint64_t waits = counters().host_waits;
    for (int i = 2; i <= 10000; i++)
        evcl_fill(q, &a, evcl_int(i), EVCL_AFTER(gate));
    assert_int_equal(counters().host_waits, waits);
    assert_int_equal(counters().in_flight, 10001);
    evcl_gate_open(gate);
    assert_finishes(q);
    assert_int_equal(counters().in_flight, 0);
    assert_ok(evcl_wait(first));
    assert_values(a, 10000, 10000);
}

TEST(the_backlog_bounds_ungated_work)
{
    use_queue(EVCL_PARAMS(queue, .backlog = 4));
    evcl_array a = ramp(F32, EVCL_SHAPE(MIB), 0, 0);
    for (int i = 0; i < 100; i++) {
        evcl_add(q, &a, a, evcl_int(1), NULL);
        require(counters().in_flight <= 4);
    }
    assert_ramp(a, 100, 0);
}

TEST(finish_waits_for_all_of_its_own_queue_only)
{
    evcl_array big = ramp(F32, EVCL_SHAPE(MIB), 0, 0), results[20] = {0};
    evcl_event events[COUNT(results)], other = evcl_join(new_queue(NULL), EVCL_AFTER(evcl_gate_create(ctx)));
    for (size_t i = 0; i < COUNT(results); i++)
        events[i] =
            evcl_add(q, &results[i], i + 1 < COUNT(results) ? big : part(big, 0, 2), evcl_int(1), NULL);
    assert_finishes(q);
    for (size_t i = 0; i < COUNT(results); i++)
        assert_true(evcl_done(events[i]));
    assert_held(other);
}

TEST(work_outlives_its_queue)
{
    evcl_array a = FLOATS(1, 1);
    evcl_queue *brief = new_queue(NULL);
    evcl_event gate = evcl_gate_create(ctx), fill = evcl_fill(brief, &a, evcl_int(5), EVCL_AFTER(gate));
    evcl_queue_destroy(brief);
    assert_held(fill);
    evcl_gate_open(gate);
    assert_ok(evcl_wait(fill));
    assert_values(a, 5, 5);
}

TEST(destroying_a_context_opens_its_gates_and_waits)
{
    static float host[2];
    evcl_download(q, host, sizeof host, FLOATS(3, 4), EVCL_AFTER(evcl_gate_create(ctx)));
    evcl_context_destroy(ctx);
    require_values(host[0] == 3 && host[1] == 4);
}

enum {
    STRESS_LENGTH = 64
};

/* Whatever overlaps on the device, the values are those of running the calls one after another. */
TEST(random_programs_on_several_queues_act_in_program_order)
{
    evcl_queue *queues[] = {q, new_queue(EVCL_PARAMS(queue, .lanes = 3)),
                            new_queue(EVCL_PARAMS(queue, .in_order = true))};
    for (int round = 0; round < test_rounds(10); round++) {
        begin_round("programs", round);
        evcl_array arrays[4];
        double model[COUNT(arrays)][STRESS_LENGTH], copied[STRESS_LENGTH];
        for (size_t k = 0; k < COUNT(arrays); k++) {
            arrays[k] = ramp(F32, EVCL_SHAPE(STRESS_LENGTH), 1000 * (double)k, 1);
            for (int i = 0; i < STRESS_LENGTH; i++)
                model[k][i] = 1000 * (double)k + i;
        }
        evcl_event gates[] = {evcl_gate_create(ctx), evcl_gate_create(ctx)};
        for (int step = 1; step <= 200; step++) {
            int64_t from = random_between(0, 3), to = random_between(0, 3), length = 4 * random_between(1, 6);
            int64_t source = 4 * random_between(0, 10), target = 4 * random_between(0, 10);
            evcl_array temporary = {0};
            const evcl_event gate = one_in(20) ? gates[random_between(0, 1)] : (evcl_event){0};
            evcl_add(queues[random_between(0, 2)], &temporary, part(arrays[from], source, source + length),
                     evcl_int(step), EVCL_AFTER(gate));
            evcl_copy(queues[random_between(0, 2)], EVCL_OUT(part(arrays[to], target, target + length)),
                      temporary, NULL);
            evcl_free(&temporary);
            for (int64_t i = 0; i < length; i++)
                copied[i] = model[from][source + i] + step;
            memcpy(&model[to][target], copied, (size_t)length * sizeof *copied);
            if (step == 100)
                evcl_gate_open(gates[1]);
        }
        evcl_gate_open(gates[0]);
        for (size_t k = 0; k < COUNT(arrays); k++)
            check_values(HERE, arrays[k], model[k], STRESS_LENGTH);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_zeroed_event_is_complete),
        DEVICE_TEST(a_gate_opens_from_any_thread_and_stays_open),
        DEVICE_TEST(a_join_follows_all_of_a_long_list_which_it_copies),
        DEVICE_TEST(read_after_write_across_queues),
        DEVICE_TEST(write_after_read_across_queues),
        DEVICE_TEST(writes_are_ordered_only_where_they_meet),
        DEVICE_TEST(explicit_mode_adds_no_edges),
        DEVICE_TEST(checked_mode_names_both_ends_of_a_missing_edge),
        DEVICE_TEST(checked_mode_does_not_depend_on_timing),
        DEVICE_TEST(an_in_order_queue_orders_unrelated_work),
        DEVICE_TEST(ungated_work_passes_gated_work_with_any_number_of_lanes),
        DEVICE_TEST(gated_work_never_blocks_and_retires_afterwards),
        DEVICE_TEST(the_backlog_bounds_ungated_work),
        DEVICE_TEST(finish_waits_for_all_of_its_own_queue_only),
        DEVICE_TEST(work_outlives_its_queue),
        DEVICE_TEST(destroying_a_context_opens_its_gates_and_waits),
        DEVICE_TEST(random_programs_on_several_queues_act_in_program_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
