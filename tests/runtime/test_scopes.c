/* Scopes give up one share of what their queue allocated in them. */
#include "support/programs.h"
#include "support/replays.h"

static evcl_array doubled(evcl_queue *queue, evcl_array x)
{
    evcl_array y = {0};
    evcl_add(queue, &y, x, x, NULL);
    return y;
}

static bool is_alive(evcl_array x)
{
    return evcl_array_status(x) == EVCL_OK;
}

TEST(a_scope_frees_all_but_what_is_kept_and_writes_no_variable)
{
    evcl_array x = FLOATS(1, 2, 3), named = {0};
    uint64_t before = pool_stats().used_bytes;
    assert_ok(evcl_scope_begin(q));
    evcl_array a = doubled(q, x), b = doubled(q, a), copy_of_a = a, early = doubled(q, b);
    eval("named = x + 1", EVCL_NAMES(LET(x), BIND(named)));
    evcl_add(q, &x, x, x, NULL);
    evcl_free(&early);
    assert_ok(evcl_scope_end(q, EVCL_ARGS(part(b, 1, 2), b, x, evcl_int(1), early)));
    require(a.private_.generation == copy_of_a.private_.generation && a.dtype == EVCL_FLOAT32);
    require(!is_alive(a) && !is_alive(named));
    assert_values(b, 4, 8, 12);
    assert_values(x, 2, 4, 6);
    evcl_free(&b);
    assert_int_equal(pool_stats().used_bytes, before);
}

TEST(kept_arrays_pass_to_the_enclosing_scope)
{
    evcl_array x = FLOATS(1);
    evcl_scope_begin(q);
    evcl_array outer = doubled(q, x);
    evcl_scope_begin(q);
    evcl_array kept = doubled(q, x), dropped = doubled(q, x);
    evcl_scope_end(q, EVCL_ARGS(kept, outer));
    require(is_alive(outer) && is_alive(kept) && !is_alive(dropped));
    evcl_scope_end(q, NULL);
    require(!is_alive(outer) && !is_alive(kept) && is_alive(x));
}

TEST(other_shares_and_other_queues_are_left_alone)
{
    evcl_queue *other = new_queue(NULL);
    evcl_array x = FLOATS(1);
    evcl_scope_begin(q);
    evcl_array shared = evcl_retain(doubled(q, x)), freed = doubled(q, x);
    evcl_free(&freed);
    evcl_array foreign = doubled(other, x); /* which takes the freed handle's slot */
    evcl_scope_end(q, NULL);
    assert_finishes(other);
    assert_values(shared, 2);
    assert_values(foreign, 2);
    evcl_array view = shared;
    evcl_free(&shared);
    require(!is_alive(view));
}

TEST(ending_a_scope_does_not_wait_for_its_work)
{
    evcl_array x = FLOATS(1, 2), a = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_scope_begin(q);
    evcl_add(q, &a, x, x, EVCL_AFTER(gate));
    evcl_array b = doubled(q, a);
    assert_ok(evcl_scope_end(q, EVCL_ARGS(b)));
    evcl_gate_open(gate);
    assert_values(b, 4, 8);
}

TEST(scopes_work_while_recording)
{
    evcl_array x = FLOATS(1, 2);
    begin_recording();
    evcl_scope_begin(q);
    evcl_array a = doubled(q, x), b = doubled(q, a);
    evcl_scope_end(q, EVCL_ARGS(b));
    evcl_recording *recording = end_recording();
    require(!is_alive(a));
    evcl_replay(q, recording, NULL, NULL);
    assert_values(b, 4, 8);
}

TEST(a_scope_cleans_up_after_an_error)
{
    evcl_array x = FLOATS(1, 2), sum = {0};
    evcl_scope_begin(q);
    evcl_array a = doubled(q, x);
    evcl_add(q, &sum, a, FLOATS(1, 2, 3), NULL);
    assert_ok(evcl_scope_end(q, EVCL_ARGS(sum)));
    require(!is_alive(a));
    assert_int_equal(evcl_finish(q), EVCL_ERROR_SHAPE);
}

TEST(misuse_is_refused_and_frees_nothing)
{
    assert_kept(evcl_scope_end(q, NULL), EVCL_ERROR_ARGUMENT, "no scope");
    assert_fails(evcl_scope_begin(NULL), EVCL_ERROR_ARGUMENT, "NULL");
    evcl_queue *other = new_queue(NULL);
    evcl_scope_begin(other);
    evcl_array a = doubled(other, FLOATS(1));
    assert_fails(evcl_scope_end(other, &(evcl_arguments){1, NULL}), EVCL_ERROR_ARGUMENT, "kept.values");
    evcl_queue_destroy(other);
    assert_values(a, 2);
    evcl_free(&a);
    evcl_scope_begin(q); /* which goes with the context */
    require(is_alive(doubled(q, FLOATS(1))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_scope_frees_all_but_what_is_kept_and_writes_no_variable),
        DEVICE_TEST(kept_arrays_pass_to_the_enclosing_scope),
        DEVICE_TEST(other_shares_and_other_queues_are_left_alone),
        DEVICE_TEST(ending_a_scope_does_not_wait_for_its_work),
        DEVICE_TEST(scopes_work_while_recording),
        DEVICE_TEST(a_scope_cleans_up_after_an_error),
        DEVICE_TEST(misuse_is_refused_and_frees_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
