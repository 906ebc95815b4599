/* Operations that the application carries out itself. */
#include "support/device.h"

#include <pthread.h>

#define FLOAT_PAIR(out) (&(evcl_deferred_output){out, EVCL_FLOAT32, EVCL_SHAPE(2)})
#define FROM_TO(x, out)                                                                     \
    EVCL_PARAMS(defer, .name = "swap", .input_count = 1, .inputs = &(x), .output_count = 1, \
                .outputs = FLOAT_PAIR(out))

/* The work: out = x[::-1] for two floats, through a second context. */
static void swap(cl_mem out, cl_mem x)
{
    evcl_context *second;
    evcl_queue *queue;
    evcl_array from = {0}, to = {0};
    float pair[2];
    assert_ok(evcl_context_wrap(&second, evcl_context_cl(ctx), evcl_context_cl_device(ctx), NULL));
    assert_ok(evcl_queue_create(&queue, second, NULL));
    assert_ok(evcl_array_wrap(&from, second, x, EVCL_FLOAT32, EVCL_SHAPE(2)));
    assert_ok(evcl_array_wrap(&to, second, out, EVCL_FLOAT32, EVCL_SHAPE(2)));
    assert_ok(evcl_wait(evcl_download(queue, pair, sizeof pair, from, NULL)));
    evcl_upload_now(queue, &to, EVCL_FLOAT32, EVCL_SHAPE(2), (float[]){pair[1], pair[0]}, sizeof pair, NULL);
    assert_finishes(queue);
    evcl_context_destroy(second);
}

TEST(the_work_lies_between_earlier_and_later_uses)
{
    static const float written[] = {3, 4};
    for (evcl_dependencies mode = EVCL_DEPENDENCIES_INFERRED; mode <= EVCL_DEPENDENCIES_CHECKED; mode++) {
        use_queue(EVCL_PARAMS(queue, .dependencies = mode));
        bool listing = mode != EVCL_DEPENDENCIES_INFERRED;
        evcl_array x = FLOATS(1, 2), out = {0};
        evcl_deferred work;
        float seen[2];
        evcl_event gate = evcl_gate_create(ctx);
        evcl_event write = evcl_upload(q, &x, 0, EVCL_SHAPE(2), written, sizeof written, EVCL_AFTER(gate));
        evcl_event swapped = evcl_defer(q, &work, FROM_TO(x, &out), listing ? EVCL_AFTER(write) : NULL);
        cl_mem from = evcl_array_cl(x), to = evcl_array_cl(out);
        evcl_event read = evcl_download(q, seen, sizeof seen, out, listing ? EVCL_AFTER(swapped) : NULL);
        evcl_free(&x);
        assert_held(work.ready);
        evcl_gate_open(gate);
        assert_ok(evcl_wait(work.ready));
        FLOATS(8, 9); /* must not get the buffer of x */
        assert_held(swapped);
        assert_held(read);
        swap(to, from);
        evcl_gate_open(work.gate);
        assert_finishes(q);
        require_values(seen[0] == 4 && seen[1] == 3);
    }
}

TEST(a_failure_reaches_the_queue_under_the_name)
{
    char name[] = "fetch";
    evcl_deferred work;
    evcl_event event = evcl_defer(q, &work, EVCL_PARAMS(defer, .name = name), NULL);
    name[0] = 'X';
    evcl_gate_fail(work.gate, EVCL_ERROR_IO, "the cable is cut");
    assert_fails(evcl_wait(event), EVCL_ERROR_IO, "the cable is cut");
    assert_refused(event, EVCL_ERROR_IO, "fetch failed: the cable is cut");
}

static void *open_once_closing(void *argument)
{
    const evcl_deferred *work = argument;
    bool in_order = evcl_wait(work->ready) == EVCL_OK && !evcl_done(work->gate);
    return evcl_gate_open(work->gate) == EVCL_OK && in_order ? argument : NULL;
}

TEST(destroying_the_context_waits_for_the_work)
{
    evcl_deferred work;
    pthread_t worker;
    void *outcome;
    evcl_defer(q, &work, NULL,
               EVCL_AFTER(evcl_gate_create(ctx))); /* a gate that only the destruction opens */
    require(pthread_create(&worker, NULL, open_once_closing, &work) == 0);
    evcl_context_destroy(ctx);
    pthread_join(worker, &outcome);
    require(outcome);
}

TEST(bad_calls_are_refused)
{
    evcl_array x = FLOATS(1, 2), three = FLOATS(1, 2, 3), scalar = evcl_int(1), out = {0};
    evcl_deferred work;
    assert_refused(evcl_defer(q, NULL, NULL, NULL), EVCL_ERROR_ARGUMENT, "work is NULL");
    assert_refused(evcl_defer(q, &work, EVCL_PARAMS(defer, .name = "a\"b"), NULL), EVCL_ERROR_ARGUMENT,
                   "params.name");
    assert_refused(evcl_defer(q, &work, EVCL_PARAMS(defer, .output_count = 1), NULL), EVCL_ERROR_ARGUMENT,
                   "NULL");
    assert_refused(evcl_defer(q, &work, FROM_TO(scalar, &out), NULL), EVCL_ERROR_ARGUMENT,
                   "swap: x is a scalar");
    assert_refused(evcl_defer(q, &work, FROM_TO(x, &three), NULL), EVCL_ERROR_SHAPE,
                   "swap: out has shape (3,)");
    assert_ok(evcl_record_begin(q));
    assert_refused(evcl_defer(q, &work, FROM_TO(x, &out), NULL), EVCL_ERROR_ARGUMENT, "recording");
    require(!out.dtype && evcl_done(work.gate) && counters().in_flight == 0);
}

TEST(a_library_can_refuse_a_call)
{
    evcl_array out = FLOATS(1, 2);
    evcl_queue *other = new_queue(NULL);
    float seen[2];
    evcl_event event = evcl_refuse(q, &out, EVCL_ERROR_SHAPE, "mine: 100%s wrong");
    evcl_refuse(q, NULL, EVCL_ERROR_IO, "a later one");
    evcl_download(other, seen, sizeof seen, out, NULL);
    check_status(HERE, evcl_finish(other), EVCL_ERROR_SHAPE, other, "was not written");
    assert_refused(event, EVCL_ERROR_SHAPE, "mine: 100%s wrong");
    assert_refused(evcl_refuse(q, NULL, EVCL_OK, NULL), EVCL_ERROR_ARGUMENT, "no failure");
    evcl_refuse(NULL, NULL, EVCL_ERROR_IO, "without a queue");
    assert_string_equal(evcl_message(NULL), "without a queue");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(the_work_lies_between_earlier_and_later_uses),
        DEVICE_TEST(a_failure_reaches_the_queue_under_the_name),
        DEVICE_TEST(destroying_the_context_waits_for_the_work),
        DEVICE_TEST(bad_calls_are_refused),
        DEVICE_TEST(a_library_can_refuse_a_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
