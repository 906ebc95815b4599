/* How errors are kept, passed on and cleared, and what is left of things that were destroyed. */
#include "support/device.h"

#define F32 EVCL_FLOAT32

static evcl_event misshapen_add(evcl_queue *queue, evcl_array *out)
{
    return evcl_add(queue, out, evcl_broadcast_to(evcl_float(1), EVCL_SHAPE(2)),
                    evcl_broadcast_to(evcl_float(1), EVCL_SHAPE(3)), NULL);
}

TEST(a_queue_keeps_its_first_error_until_it_is_taken)
{
    evcl_array a = FLOATS(1, 2), b = {0};
    assert_string_equal(evcl_message(q), "");
    evcl_event refused = misshapen_add(q, &b);
    assert_true(evcl_done(refused));
    assert_int_equal(evcl_wait(refused), EVCL_ERROR_SHAPE);
    assert_int_not_equal(evcl_wait(evcl_fill(q, &a, evcl_int(9), NULL)), EVCL_OK);
    assert_int_not_equal(evcl_wait(evcl_negative(q, NULL, a, NULL)), EVCL_OK);
    assert_int_not_equal(evcl_wait(evcl_join(q, NULL)), EVCL_OK);
    assert_finishes(new_queue(NULL));

    check_status(HERE, evcl_finish(q), EVCL_ERROR_SHAPE, q, "evcl_add: shapes (2,) and (3,)");
    check_status(HERE, evcl_take_error(q), EVCL_OK, q, "evcl_add: shapes (2,) and (3,)");
    assert_values(a, 1, 2);
    assert_int_equal(evcl_event_status(refused), EVCL_ERROR_SHAPE);
}

TEST(taking_an_error_does_not_wait_but_finishing_does)
{
    evcl_array a = FLOATS(1, 2), b = {0};
    evcl_event gate = evcl_gate_create(ctx), fill = evcl_fill(q, &a, evcl_int(9), EVCL_AFTER(gate));
    assert_refused(misshapen_add(q, &b), EVCL_ERROR_SHAPE, "broadcast");
    assert_held(fill);
    misshapen_add(q, &b);
    evcl_gate_open(gate);
    assert_int_equal(evcl_finish(q), EVCL_ERROR_SHAPE);
    assert_int_equal(counters().in_flight, 0);
    assert_values(a, 9, 9);
}

TEST(a_failed_event_refuses_whatever_lists_it)
{
    evcl_array a = FLOATS(1, 2), b = {0};
    evcl_event failed = misshapen_add(new_queue(NULL), &b), fine = evcl_join(q, NULL);
    assert_refused(evcl_fill(q, &a, evcl_int(9), EVCL_AFTER(fine, failed)), EVCL_ERROR_SHAPE, "wait list");
    assert_refused(evcl_join(q, EVCL_AFTER(failed)), EVCL_ERROR_SHAPE, "refused");
    assert_fails(evcl_wait_all(EVCL_AFTER(fine, failed, fine)), EVCL_ERROR_SHAPE, "refused");
    assert_fails(evcl_gate_open(failed), EVCL_ERROR_SHAPE, "refused");
    assert_values(a, 1, 2);
}

TEST(other_queues_do_not_read_what_a_refused_call_should_have_written)
{
    evcl_array a = FLOATS(1, 2), later = FLOATS(3, 4), b = {0};
    evcl_queue *writer = new_queue(NULL);
    misshapen_add(writer, &a);
    evcl_fill(writer, &later, evcl_int(9), NULL);
    assert_refused(evcl_copy(q, &b, part(a, 0, 1), NULL), EVCL_ERROR_SHAPE, "another queue: evcl_add");
    float host[2];
    assert_refused(evcl_download(q, host, sizeof host, later, NULL), EVCL_ERROR_SHAPE, "another queue");
    assert_int_equal(evcl_take_error(writer), EVCL_ERROR_SHAPE);
    assert_values(a, 1, 2);
    assert_values(later, 3, 4);

    misshapen_add(writer, &a);
    evcl_queue_destroy(writer);
    assert_values(a, 1, 2);
}

TEST(a_destroyed_queue)
{
    evcl_array a = FLOATS(1, 2);
    evcl_queue *gone = new_queue(NULL);
    assert_ptr_equal(evcl_queue_context(gone), ctx);
    evcl_queue_destroy(gone);
    evcl_queue *successor = new_queue(NULL);
    evcl_queue_destroy(gone);
    evcl_queue_destroy(NULL);
    assert_null(evcl_queue_context(gone));
    assert_fails(evcl_finish(gone), EVCL_ERROR_HANDLE, "queue was destroyed");
    assert_fails(evcl_take_error(NULL), EVCL_ERROR_ARGUMENT, "NULL");
    evcl_event refused = evcl_fill(gone, &a, evcl_int(9), NULL);
    assert_non_null(strstr(evcl_message(NULL), "evcl_fill: the queue was destroyed"));
    assert_int_equal(evcl_wait(refused), EVCL_ERROR_HANDLE);
    assert_int_equal(evcl_wait(evcl_sum(NULL, &a, a, NULL, NULL)), EVCL_ERROR_ARGUMENT);
    assert_finishes(successor);
    assert_values(a, 1, 2);
}

TEST(a_destroyed_context)
{
    evcl_context *gone = ctx;
    evcl_queue *orphan = q, *queue = q;
    evcl_array a = FLOATS(1, 2), b = {0};
    evcl_event gate = evcl_gate_create(ctx);
    use_context(NULL);
    evcl_context_destroy(gone);
    evcl_context_destroy(NULL);

    assert_fails(evcl_queue_create(&queue, gone, NULL), EVCL_ERROR_HANDLE, "context was destroyed");
    assert_null(queue);
    assert_fails(evcl_finish(orphan), EVCL_ERROR_HANDLE, "destroyed");
    assert_int_equal(evcl_wait(evcl_negative(orphan, &b, a, NULL)), EVCL_ERROR_HANDLE);
    assert_fails(evcl_array_status(a), EVCL_ERROR_HANDLE, "destroyed");
    assert_fails(evcl_wait(gate), EVCL_ERROR_HANDLE, "destroyed");
    assert_true(evcl_done(gate));
    assert_fails(evcl_gate_open(gate), EVCL_ERROR_HANDLE, "destroyed");
    assert_int_equal(evcl_wait(evcl_gate_create(gone)), EVCL_ERROR_HANDLE);
    assert_fails(evcl_pool_trim(gone), EVCL_ERROR_HANDLE, "destroyed");
    assert_fails(evcl_context_counters(gone, &(evcl_counters){.size = sizeof(evcl_counters)}),
                 EVCL_ERROR_HANDLE, "destroyed");
    assert_int_equal(evcl_context_schedule(gone), 0);
    assert_null(evcl_context_cl(gone));
    assert_null(evcl_array_cl(a));
    assert_refused(evcl_join(q, EVCL_AFTER(gate)), EVCL_ERROR_HANDLE, "destroyed");
    evcl_array successor = FLOATS(3, 4);
    evcl_free(&a);
    evcl_queue_destroy(orphan);
    assert_values(successor, 3, 4);
}

TEST(bad_params_for_contexts_and_queues)
{
    evcl_context *other = ctx;
    evcl_queue *queue = q;
    assert_fails(evcl_context_create(NULL, NULL), EVCL_ERROR_ARGUMENT, "NULL");
    assert_fails(evcl_context_create(&other, &(evcl_context_params){0}), EVCL_ERROR_ARGUMENT, "size field");
    assert_null(other);
    assert_fails(evcl_context_create(&other, EVCL_PARAMS(context, .schedule = (evcl_schedule)9)),
                 EVCL_ERROR_ARGUMENT, "params.schedule");
    assert_fails(evcl_context_create(&other, EVCL_PARAMS(context, .default_float = EVCL_INT8)),
                 EVCL_ERROR_DTYPE, "default_float");
    assert_fails(
        evcl_context_create(&other, EVCL_PARAMS(context, .default_float = EVCL_FLOAT64, .no_float64 = true)),
        EVCL_ERROR_UNSUPPORTED, "doubles");
    assert_fails(evcl_queue_create(&queue, ctx, &(evcl_queue_params){0}), EVCL_ERROR_ARGUMENT, "size field");
    assert_null(queue);
    assert_fails(evcl_queue_create(&queue, NULL, NULL), EVCL_ERROR_ARGUMENT, "NULL");
    assert_fails(evcl_queue_create(&queue, ctx, EVCL_PARAMS(queue, .lanes = EVCL_MAX_LANES + 1)),
                 EVCL_ERROR_ARGUMENT, "params.lanes");
    assert_fails(evcl_queue_create(&queue, ctx, EVCL_PARAMS(queue, .lanes = -1)), EVCL_ERROR_ARGUMENT,
                 "params.lanes");
    assert_fails(evcl_queue_create(&queue, ctx, EVCL_PARAMS(queue, .dependencies = (evcl_dependencies)9)),
                 EVCL_ERROR_ARGUMENT, "params.dependencies");
}

TEST(bad_environment_values)
{
    const char *settings[][2] = {{"EVCL_SCHEDULE", "fast"},
                                 {"EVCL_NO_FP64", "yes"},
                                 {"EVCL_SCAN_POLLS", "few"},
                                 {"EVCL_CACHE_SIZE", "-1"},
                                 {"EVCL_CACHE_SIZE", "99999999999999999999"},
                                 {"EVCL_DEPENDENCIES", "explicit|checked"},
                                 {"EVCL_LANES", "4x"},
                                 {"EVCL_LANES", "33"}};
    for (size_t i = 0; i < COUNT(settings); i++) {
        const char *name = settings[i][0], *value = getenv(name);
        char before[64];
        snprintf(before, sizeof before, "%s", value ? value : "");
        note_case("%s=%s", name, settings[i][1]);
        setenv(name, settings[i][1], 1);
        evcl_context *other;
        evcl_queue *queue;
        evcl_status status = evcl_context_create(&other, NULL);
        if (status == EVCL_OK)
            status = evcl_queue_create(&queue, other, NULL);
        setenv(name, before, 1);
        assert_fails(status, EVCL_ERROR_ARGUMENT, name);
        evcl_context_destroy(other);
    }
}

TEST(structs_are_filled_up_to_their_size)
{
    FLOATS(1);
    evcl_counters older = {.size = offsetof(evcl_counters, launches), .launches = 77};
    assert_ok(evcl_context_counters(ctx, &older));
    assert_int_equal(older.operations, 1);
    assert_int_equal(older.launches, 77);
    assert_fails(evcl_pool_describe(ctx, &(evcl_pool_stats){0}), EVCL_ERROR_ARGUMENT, "size field");
    assert_fails(evcl_context_device(ctx, NULL), EVCL_ERROR_ARGUMENT, "NULL");
}

TEST(a_failed_gate_passes_its_reason_to_all_that_waits_for_it)
{
    evcl_context *other_ctx;
    evcl_queue *other;
    assert_ok(evcl_context_create(&other_ctx, NULL));
    assert_ok(evcl_queue_create(&other, other_ctx, NULL));
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event near = evcl_join(q, EVCL_AFTER(gate)), far = evcl_join(other, EVCL_AFTER(near));
    assert_fails(evcl_gate_fail(gate, EVCL_OK, "fine"), EVCL_ERROR_ARGUMENT, "no failure");
    assert_fails(evcl_gate_fail(near, EVCL_ERROR_IO, "x"), EVCL_ERROR_ARGUMENT, "not a gate");
    assert_held(near);

    char reason[] = "the %s camera is unplugged";
    assert_ok(evcl_gate_fail(gate, EVCL_ERROR_IO, reason));
    reason[0] = '\0';
    assert_ok(evcl_gate_open(gate));
    assert_fails(evcl_wait(gate), EVCL_ERROR_IO, "the %s camera is unplugged");
    assert_fails(evcl_wait(far), EVCL_ERROR_IO, "camera");
    check_status(HERE, evcl_finish(q), EVCL_ERROR_IO, q, "evcl_join failed: the %s camera");
    assert_refused(evcl_join(q, EVCL_AFTER(gate)), EVCL_ERROR_IO, "camera");

    use_context(NULL); /* the other context has its own copy of the reason */
    assert_fails(evcl_wait(far), EVCL_ERROR_IO, "camera");
    check_status(HERE, evcl_finish(other), EVCL_ERROR_IO, other, "camera");
    evcl_context_destroy(other_ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_queue_keeps_its_first_error_until_it_is_taken),
        DEVICE_TEST(taking_an_error_does_not_wait_but_finishing_does),
        DEVICE_TEST(a_failed_event_refuses_whatever_lists_it),
        DEVICE_TEST(other_queues_do_not_read_what_a_refused_call_should_have_written),
        DEVICE_TEST(a_failed_gate_passes_its_reason_to_all_that_waits_for_it),
        DEVICE_TEST(a_destroyed_queue),
        DEVICE_TEST(a_destroyed_context),
        DEVICE_TEST(bad_params_for_contexts_and_queues),
        DEVICE_TEST(bad_environment_values),
        DEVICE_TEST(structs_are_filled_up_to_their_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
