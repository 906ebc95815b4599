/* Where two features meet: failures with external accesses and replays, callbacks with staging, caches with
 * gates and caps. */
#include "support/device.h"

#include <stdlib.h>

#define I32 EVCL_INT32
#define LENDING(count, list, x) EVCL_PARAMS(foreign, .count = 1, .list = &(x))

static cl_event user_event(void)
{
    return clCreateUserEvent(evcl_context_cl(ctx), NULL);
}

static void end_user_event(cl_event event, cl_int status)
{
    clSetUserEventStatus(event, status);
    clReleaseEvent(event);
}

static void fill_with_seven(cl_command_queue queue, evcl_array x, cl_event after)
{
    const cl_int seven = 7;
    assert_int_equal(clEnqueueFillBuffer(queue, evcl_array_cl(x), &seven, sizeof seven, 0, evcl_nbytes(x), 1,
                                         &after, NULL),
                     CL_SUCCESS);
}

TEST(foreign_work_keeps_its_buffer_after_its_beginning_has_failed)
{
    evcl_array x = VECTOR(I32, 1, 2);
    cl_mem lent = evcl_array_cl(x);
    cl_event doomed = user_event(), slow = user_event();
    evcl_foreign foreign;
    assert_ok(evcl_foreign_begin(q, &foreign, LENDING(write_count, writes, x),
                                 EVCL_AFTER(evcl_event_import(ctx, doomed))));
    fill_with_seven(foreign.queue, x, slow);
    end_user_event(doomed, -1);
    clWaitForEvents(foreign.wait_count, foreign.wait_list);
    evcl_foreign_end(q, &foreign, NULL);
    evcl_take_error(q);
    evcl_free(&x);
    evcl_array y = {0};
    evcl_empty(new_queue(NULL), &y, I32, EVCL_SHAPE(2), NULL);
    assert_ptr_not_equal(evcl_array_cl(y), lent);
    end_user_event(slow, CL_COMPLETE);
    assert_int_equal(evcl_finish(q), EVCL_ERROR_DEVICE);
}

TEST(the_end_of_foreign_work_follows_the_valid_events_of_a_bad_wait_list)
{
    evcl_array x = VECTOR(I32, 1, 2);
    evcl_foreign foreign;
    assert_ok(evcl_foreign_begin(q, &foreign, LENDING(write_count, writes, x), NULL));
    evcl_event gate = evcl_gate_create(ctx);
    assert_refused(evcl_foreign_end(q, &foreign, EVCL_AFTER(evcl_gate_create(NULL), gate)),
                   EVCL_ERROR_ARGUMENT, "refused");
    static int32_t values[2];
    assert_held(evcl_download(q, values, sizeof values, x, NULL));
}

TEST(foreign_work_and_marks_keep_the_order_of_a_wrapped_queue)
{
    evcl_array x = VECTOR(I32, 1, 2);
    cl_command_queue own = clCreateCommandQueue(evcl_context_cl(ctx), evcl_context_cl_device(ctx), 0, NULL);
    evcl_queue *wrapped;
    assert_ok(evcl_queue_wrap(&wrapped, ctx, own, NULL));
    cl_event slow = user_event();
    fill_with_seven(own, x, slow);
    assert_held(evcl_mark(wrapped, NULL));
    evcl_foreign foreign;
    assert_ok(evcl_foreign_begin(wrapped, &foreign, LENDING(read_count, reads, x), NULL));
    assert_ptr_equal(foreign.queue, own);
    evcl_foreign_end(wrapped, &foreign, NULL);
    end_user_event(slow, CL_COMPLETE);
    assert_finishes(wrapped);
    clReleaseCommandQueue(own);
}

enum {
    STAGED_BYTES = 16 << 20
};

static void upload_twice(evcl_status status, void *host)
{
    evcl_array x = {0};
    for (int i = 0; i < 2 && status == EVCL_OK; i++)
        evcl_upload(q, &x, EVCL_UINT8, EVCL_SHAPE(STAGED_BYTES), host, STAGED_BYTES, NULL);
    evcl_gate_open(*(evcl_event *)host);
}

TEST(a_callback_gets_past_the_backlog_limit_behind_its_own_transfer)
{
    use_queue(EVCL_PARAMS(queue, .backlog = 1));
    evcl_event start = evcl_gate_create(ctx), *finished = calloc(1, STAGED_BYTES);
    require(finished);
    *finished = evcl_gate_create(ctx);
    assert_ok(evcl_on_complete(start, upload_twice, finished));
    evcl_gate_open(start);
    assert_ok(evcl_wait(*finished));
    assert_finishes(q);
    assert_int_equal(counters().upload_bytes, (uint64_t)2 * STAGED_BYTES);
    free(finished);
}

TEST(a_replay_that_would_read_failed_work_runs_none_of_its_steps)
{
    evcl_array x = VECTOR(I32, 1, 2), y = VECTOR(I32, 3, 4);
    static int32_t values[2] = {9, 9};
    evcl_recording *recording;
    evcl_record_begin(q);
    evcl_upload_now(q, &x, I32, EVCL_SHAPE(2), values, sizeof values, NULL);
    evcl_download(q, values, sizeof values, y, NULL);
    assert_ok(evcl_record_end(q, &recording));

    cl_event doomed = user_event(), written;
    evcl_event upload = evcl_upload_now(new_queue(NULL), &y, I32, EVCL_SHAPE(2), values, sizeof values,
                                        EVCL_AFTER(evcl_event_import(ctx, doomed)));
    assert_ok(evcl_event_export(&written, ctx, upload));
    end_user_event(doomed, -1);
    clWaitForEvents(1, &written); /* evcl has not looked yet */
    clReleaseEvent(written);
    assert_refused(evcl_replay(q, recording, NULL, NULL), EVCL_ERROR_DEVICE, "failed on the device");
    assert_values(x, 1, 2);
}

TEST(a_replay_in_place_refuses_what_another_queue_left_unwritten)
{
    evcl_array x = VECTOR(I32, 1, 2);
    evcl_recording *recording;
    evcl_record_begin(q);
    evcl_add(q, &x, x, x, NULL);
    assert_ok(evcl_record_end(q, &recording));
    evcl_fill(new_queue(NULL), &x, evcl_float(0.5), NULL);
    assert_refused(evcl_replay(q, recording, NULL, NULL), EVCL_ERROR_DTYPE, "was not written");
}

TEST(an_output_can_be_swapped_although_a_larger_temporary_was_freed_before_it)
{
    evcl_array x = ramp(I32, EVCL_SHAPE(1000), 0, 1), other = ramp(I32, EVCL_SHAPE(600), 0, 0), y = {0},
               z = {0}, w = {0};
    evcl_recording *recording;
    evcl_record_begin(q);
    evcl_copy(q, &y, x, NULL);
    evcl_copy(q, &z, y, NULL);
    evcl_free(&y);
    evcl_copy(q, &w, part(z, 0, 600), NULL);
    assert_ok(evcl_record_end(q, &recording));
    evcl_replay(q, recording, EVCL_PARAMS(replay, .swap_count = 1, .swaps = &(evcl_swap){w, other}), NULL);
    assert_ramp(other, 0, 1);
}

TEST(the_upload_cache_gives_way_at_the_cap)
{
    static unsigned char bytes[1 << 18];
    use_context(EVCL_PARAMS(context, .pool_cap_bytes = 4 * sizeof bytes));
    for (int i = 0; i < 8; i++) {
        evcl_array x = {0};
        bytes[0] = (unsigned char)i;
        evcl_upload_cached(q, &x, EVCL_UINT8, EVCL_SHAPE(sizeof bytes), bytes, sizeof bytes, NULL);
        assert_values(part(x, 0, 1), i);
        evcl_free(&x);
    }
}

TEST(a_cached_upload_does_not_inherit_the_gate_of_another_queue)
{
    const int32_t values[] = {1, 2};
    evcl_array held = {0}, prompt = {0};
    evcl_queue *in_order = new_queue(EVCL_PARAMS(queue, .in_order = true));
    evcl_join(in_order, EVCL_AFTER(evcl_gate_create(ctx)));
    assert_held(evcl_upload_cached(in_order, &held, I32, EVCL_SHAPE(2), values, sizeof values, NULL));
    evcl_upload_cached(q, &prompt, I32, EVCL_SHAPE(2), values, sizeof values, NULL);
    assert_values(prompt, 1, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(foreign_work_keeps_its_buffer_after_its_beginning_has_failed),
        DEVICE_TEST(the_end_of_foreign_work_follows_the_valid_events_of_a_bad_wait_list),
        DEVICE_TEST(foreign_work_and_marks_keep_the_order_of_a_wrapped_queue),
        DEVICE_TEST(a_callback_gets_past_the_backlog_limit_behind_its_own_transfer),
        DEVICE_TEST(a_replay_that_would_read_failed_work_runs_none_of_its_steps),
        DEVICE_TEST(a_replay_in_place_refuses_what_another_queue_left_unwritten),
        DEVICE_TEST(an_output_can_be_swapped_although_a_larger_temporary_was_freed_before_it),
        DEVICE_TEST(the_upload_cache_gives_way_at_the_cap),
        DEVICE_TEST(a_cached_upload_does_not_inherit_the_gate_of_another_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
