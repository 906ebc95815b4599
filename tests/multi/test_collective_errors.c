/* What collectives refuse, how they fail, and their edges in each mode. */
#include "support/members.h"

/* Every member has kept the error. */
#define assert_all_refuse(event, expected, cause) check_all_refuse(HERE, event, EVCL_ERROR_##expected, cause)
static void check_all_refuse(place at, evcl_event event, evcl_status expected, const char *cause)
{
    for (int m = 0; m < members; m++) {
        become(m);
        check_refused(at, event, expected, cause);
    }
}

static evcl_event sum_with_last(evcl_array *outs, const evcl_array *xs, evcl_array last)
{
    return evcl_all_reduce(&group, outs, (evcl_array[]){xs[0], xs[1], last}, NULL, NULL);
}

TEST(a_refusal_names_the_member_and_changes_nothing)
{
    form_group(3, MIXED, NULL);
    evcl_array xs[3], fresh[3] = {{0}};
    make_ramps(xs, 6);
    become(2);
    evcl_array integers = VECTOR(EVCL_INT32, 1, 2, 3, 4, 5, 6), gone = FLOATS(1), stale = gone;
    evcl_free(&gone);
    become(0);
    uint64_t operations = counters().operations;

    assert_all_refuse(sum_with_last(xs, xs, part(xs[2], 0, 5)), SHAPE,
                      "evcl_all_reduce: member 2: x has shape (5,), but that of member 0 has (6,)");
    assert_all_refuse(sum_with_last(fresh, xs, integers), DTYPE, "member 2: x has dtype int32");
    assert_all_refuse(sum_with_last(fresh, xs, stale), HANDLE, "member 2: x was freed");
    assert_all_refuse(sum_with_last(xs, xs, xs[0]), HANDLE, "member 2: x belongs to another context");
    assert_all_refuse(sum_with_last(xs, xs, evcl_float(1)), ARGUMENT, "member 2: x is a scalar");
    assert_all_refuse(sum_with_last(xs, xs, evcl_shard(xs[2], 3, 3)), ARGUMENT,
                      "no member 3 in a group of 3");
    assert_all_refuse(sum_with_last((evcl_array[]){xs[0], {0}, integers}, xs, xs[2]), DTYPE,
                      "member 2: out has dtype int32");
    assert_all_refuse(sum_with_last((evcl_array[]){xs[0], evcl_read_only(xs[1]), xs[2]}, xs, xs[2]), ARGUMENT,
                      "member 1: out is read-only");
    assert_all_refuse(evcl_reduce_scatter(&group, xs, xs, NULL, NULL), SHAPE, "member 0: out has shape (6,)");
    assert_all_refuse(evcl_all_gather(&group, fresh,
                                      (evcl_array[]){xs[0], evcl_reshape(xs[1], EVCL_SHAPE(2, 3)), xs[2]},
                                      NULL, NULL),
                      SHAPE, "only their first axes may differ");
    assert_all_refuse(evcl_broadcast_from(&group, xs, xs[0], 1, NULL, NULL), HANDLE, "member 1: x belongs");
    assert_all_refuse(evcl_broadcast_from(&group, xs, xs[0], 3, NULL, NULL), ARGUMENT, "root is 3");
    assert_all_refuse(evcl_broadcast_from(&group, xs, xs[0], -1, NULL, NULL), ARGUMENT, "root is -1");
    assert_all_refuse(evcl_all_reduce(&group, NULL, xs, NULL, NULL), ARGUMENT, "outs is NULL");
    assert_all_refuse(evcl_all_gather(&group, xs, NULL, NULL, NULL), ARGUMENT, "xs is NULL");
    assert_all_refuse(evcl_all_reduce(&group, xs, xs, EVCL_PARAMS(all_reduce, .reduction = 5), NULL),
                      ARGUMENT, "no reduction");
    assert_all_refuse(evcl_all_reduce(&group, xs, xs, NULL, &(evcl_wait_list){1, NULL}), ARGUMENT,
                      "wait list");

    evcl_add(queues[1], &fresh[1], xs[1], part(xs[1], 0, 2), NULL);
    evcl_event event = evcl_all_reduce(&group, xs, xs, NULL, NULL);
    for (int m = 0; m < 3; m++) {
        become(m);
        assert_refused(event, EVCL_ERROR_SHAPE, m == 1 ? "evcl_add" : "member 1: the queue has an error");
    }
    become(0);
    assert_int_equal(counters().operations, operations);
    for (int m = 0; m < 3; m++) {
        become(m);
        assert_int_equal(fresh[m].dtype, 0);
        assert_ramp(xs[m], 10 * m, 1);
    }
}

TEST(groups_and_reductions_that_make_no_sense_are_refused)
{
    form_group(2, ONE_CONTEXT, NULL);
    evcl_array xs[2], fresh[2] = {{0}}, integers[] = {VECTOR(EVCL_INT32, 1), VECTOR(EVCL_INT32, 2)};
    make_ramps(xs, 6);
    assert_fails(evcl_event_status(evcl_all_reduce(NULL, xs, xs, NULL, NULL)), EVCL_ERROR_ARGUMENT, "");
    assert_fails(evcl_event_status(evcl_all_reduce(&(evcl_queue_list){0, queues}, xs, xs, NULL, NULL)),
                 EVCL_ERROR_ARGUMENT, "");
    evcl_all_reduce(&(evcl_queue_list){EVCL_MAX_MEMBERS + 1, queues}, xs, xs, NULL, NULL);
    assert_non_null(strstr(evcl_message(NULL), "the limit is 256"));
    assert_refused(evcl_all_reduce(EVCL_QUEUES(q, q), xs, xs, NULL, NULL), EVCL_ERROR_ARGUMENT,
                   "members 0 and 1 are the same queue");
    assert_refused(evcl_all_reduce(EVCL_QUEUES(q, NULL), xs, xs, NULL, NULL), EVCL_ERROR_ARGUMENT,
                   "member 1: the queue is NULL");
    assert_all_refuse(evcl_all_reduce(&group, (evcl_array[]){xs[0], xs[0]}, xs, NULL, NULL), ARGUMENT,
                      "the outputs of members 0 and 1 overlap");
    assert_all_refuse(evcl_all_reduce(&group, fresh, integers,
                                      EVCL_PARAMS(all_reduce, .reduction = EVCL_REDUCE_MEAN), NULL),
                      DTYPE, "a mean needs a float or complex dtype, not int32");
    const evcl_array single[] = {evcl_index(xs[0], 0, 0), evcl_index(xs[1], 0, 0)};
    assert_all_refuse(evcl_reduce_scatter(&group, fresh, single, NULL, NULL), SHAPE, "no axis to split");
    evcl_queue_destroy(queues[0]);
    assert_refused(evcl_all_reduce(&group, xs, xs, NULL, NULL), EVCL_ERROR_HANDLE,
                   "member 0: the queue was destroyed");
}

TEST(a_member_without_room_for_scratch_memory_stops_all_before_they_start)
{
    form_group(2, STAGED, NULL);
    evcl_array xs[2];
    make_ramps(xs, 1024);
    const evcl_all_reduce_params *halves = EVCL_PARAMS(all_reduce, .segment_bytes = 2048);
    become(1);
    assert_ok(evcl_pool_set_cap(ctx, pool_stats().used_bytes));
    assert_all_refuse(evcl_all_reduce(&group, xs, xs, halves, NULL), OUT_OF_MEMORY,
                      "member 1: out of memory");
    assert_ok(evcl_pool_set_cap(ctx, pool_stats().used_bytes + 2048));
    evcl_all_reduce(&group, xs, xs, halves, NULL);
    for (int m = 0; m < 2; m++)
        assert_sum_of_ramps(m, xs[m]);
}

TEST(a_recording_queue_refuses)
{
    form_group(2, MIXED, NULL);
    evcl_array xs[2];
    evcl_recording *recording;
    make_ramps(xs, 4);
    assert_ok(evcl_record_begin(queues[1]));
    evcl_event event = evcl_all_reduce(&group, xs, xs, NULL, NULL);
    assert_refused(event, EVCL_ERROR_ARGUMENT,
                   "member 1: this call cannot be made while the queue is recording");
    assert_int_equal(evcl_record_end(queues[1], &recording), EVCL_ERROR_ARGUMENT);
    assert_ramp(xs[0], 0, 1);
}

TEST(a_failure_before_one_member_reaches_all)
{
    form_group(3, MIXED, NULL);
    evcl_array xs[3], outs[3] = {{0}};
    make_ramps(xs, 100);
    become(2);
    evcl_event gate = evcl_gate_create(ctx);
    evcl_copy(q, &xs[2], ramp(EVCL_FLOAT32, EVCL_SHAPE(100), 20, 1), EVCL_AFTER(gate));
    evcl_event event = evcl_all_reduce(&group, outs, xs, EVCL_PARAMS(all_reduce, .segment_bytes = 40), NULL);
    assert_ok(evcl_gate_fail(gate, EVCL_ERROR_IO, "the disk is gone"));
    assert_fails(evcl_wait(event), EVCL_ERROR_IO, "the disk is gone");
    for (int m = 0; m < 3; m++)
        check_status(HERE, evcl_finish(queues[m]), EVCL_ERROR_IO, queues[m], "the disk is gone");
    /* Nothing of it sticks to the lanes and the memory that the next one uses. */
    make_ramps(xs, 100);
    evcl_all_reduce(&group, outs, xs, EVCL_PARAMS(all_reduce, .segment_bytes = 40), NULL);
    for (int m = 0; m < 3; m++)
        assert_sum_of_ramps(m, outs[m]);
    finish_all();
}

TEST(edges_are_inferred_for_every_member)
{
    form_group(3, MIXED, NULL);
    evcl_array xs[3], outs[3], others[3], before = {0};
    make_ramps(xs, 50);
    make_ramps(outs, 50);
    make_ramps(others, 50);
    evcl_array zeros = ramp(EVCL_FLOAT32, EVCL_SHAPE(50), 0, 0);
    evcl_event gate = evcl_gate_create(evcl_queue_context(queues[1]));
    evcl_copy(queues[1], &before, outs[1], EVCL_AFTER(gate)); /* a reader of one output holds up all */
    evcl_event sum = evcl_all_reduce(&group, outs, xs, EVCL_PARAMS(all_reduce, .segment_bytes = 40), NULL);
    evcl_event overwrite = evcl_copy(q, &xs[0], zeros, NULL);
    assert_held(sum);
    assert_held(overwrite);
    assert_ok(evcl_wait(evcl_all_reduce(&group, others, others, NULL, NULL))); /* which is unrelated */
    assert_ok(evcl_gate_open(gate));
    for (int m = 0; m < 3; m++)
        assert_sum_of_ramps(m, outs[m]);
    become(1);
    assert_ramp(before, 10, 1);
}

TEST(checked_members_need_every_edge_and_take_the_one_event)
{
    for (placement where = MIXED; where <= ONE_CONTEXT; where++) {
        form_group(3, where, CHECKED);
        evcl_array xs[3], first[3], copy = {0};
        make_ramps(xs, 50);
        make_ramps(first, 50);
        evcl_event gate = evcl_gate_create(ctx);
        evcl_event written = evcl_copy(queues[2], &xs[2], first[2], EVCL_AFTER(gate));
        assert_all_refuse(evcl_all_reduce(&group, xs, xs, NULL, EVCL_AFTER(gate)), DEPENDENCY,
                          "member 2: it reads an array that an earlier evcl_copy writes");
        /* By way of another member's context. */
        evcl_event event = evcl_join(queues[1], EVCL_AFTER(written));
        event = evcl_all_reduce(&group, xs, xs, NULL, EVCL_AFTER(event));
        assert_refused(evcl_copy(q, &copy, xs[2], NULL), EVCL_ERROR_DEPENDENCY,
                       "an earlier evcl_all_reduce writes");
        event = evcl_all_reduce(&group, xs, xs, NULL, EVCL_AFTER(event));
        evcl_copy(q, &copy, xs[2], EVCL_AFTER(evcl_join(q, EVCL_AFTER(event))));
        assert_ok(evcl_gate_open(gate));
        finish_all();
        assert_ramp(copy, 90, 9);
    }
}

TEST(the_backlog_limit_holds_unless_a_gate_of_any_member_is_in_the_way)
{
    form_group(2, MIXED, EVCL_PARAMS(queue, .backlog = 8));
    evcl_array xs[2], outs[2] = {{0}};
    make_ramps(xs, 1000);
    evcl_event events[100], gate = evcl_gate_create(evcl_queue_context(queues[1]));
    evcl_copy(queues[1], &outs[1], xs[1], EVCL_AFTER(gate));
    for (size_t i = 0; i < COUNT(events); i++) /* which are also more bridges than one pass looks at */
        events[i] = evcl_all_reduce(&group, outs, xs, NULL, NULL);
    assert_int_equal(counters().host_waits, 1); /* for the upload */
    evcl_array unrelated = {0};
    assert_ok(evcl_wait(evcl_copy(new_queue(NULL), &unrelated, xs[1], NULL)));
    assert_held(events[0]);
    assert_ok(evcl_gate_open(gate));
    evcl_all_reduce(&group, outs, xs, NULL, NULL);
    assert_true(evcl_done(events[COUNT(events) - 9]));
    assert_sum_of_ramps(1, outs[1]);
}

TEST(contexts_and_arrays_may_go_while_it_runs)
{
    form_group(3, MIXED, NULL);
    evcl_array xs[3], outs[3] = {{0}};
    make_ramps(xs, 1000);
    evcl_event gate = evcl_gate_create(ctx);
    evcl_all_reduce(&group, outs, xs, EVCL_PARAMS(all_reduce, .segment_bytes = 400), EVCL_AFTER(gate));
    for (int m = 0; m < 3; m++) {
        evcl_free(&xs[m]);
        become(m);
        ramp(EVCL_FLOAT32, EVCL_SHAPE(1000), -1, 0); /* which would take that buffer, if it were idle */
    }
    evcl_queue_destroy(queues[2]);
    evcl_context_destroy(evcl_queue_context(queues[0])); /* and opens the gate */
    evcl_context_destroy(ctx);
    assert_sum_of_ramps(1, outs[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(a_refusal_names_the_member_and_changes_nothing),
        GROUP_TEST(groups_and_reductions_that_make_no_sense_are_refused),
        GROUP_TEST(a_member_without_room_for_scratch_memory_stops_all_before_they_start),
        GROUP_TEST(a_recording_queue_refuses),
        GROUP_TEST(a_failure_before_one_member_reaches_all),
        GROUP_TEST(edges_are_inferred_for_every_member),
        GROUP_TEST(checked_members_need_every_edge_and_take_the_one_event),
        GROUP_TEST(the_backlog_limit_holds_unless_a_gate_of_any_member_is_in_the_way),
        GROUP_TEST(contexts_and_arrays_may_go_while_it_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
