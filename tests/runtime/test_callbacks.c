/* Completion callbacks. They run on another thread, so they only report. */
#include "support/device.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

typedef struct report {
    atomic_int calls;
    evcl_status status;
    pthread_t thread;
} report;

static void note_call(evcl_status status, void *user)
{
    report *r = user;
    r->status = status;
    r->thread = pthread_self();
    atomic_fetch_add(&r->calls, 1);
}

/* It calls nothing of evcl's, so the callback has to come unprompted. */
static void await_call(report *r)
{
    while (!atomic_load(&r->calls))
        sched_yield();
}

TEST(each_callback_runs_once_after_its_event_on_another_thread)
{
    static report reports[50], passing;
    static float host[2];
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event download = evcl_download(q, host, sizeof host, FLOATS(3, 4), EVCL_AFTER(gate));
    for (size_t i = 0; i < COUNT(reports); i++)
        assert_ok(evcl_on_complete(i % 2 ? gate : download, note_call, &reports[i]));

    evcl_array x = FLOATS(1, 2);
    assert_ok(evcl_on_complete(evcl_add(q, &x, x, evcl_int(1), NULL), note_call, &passing));
    await_call(&passing);
    for (size_t i = 0; i < COUNT(reports); i++)
        require(atomic_load(&reports[i].calls) == 0);

    evcl_gate_open(gate);
    await_call(&reports[0]);
    require_values(host[0] == 3 && host[1] == 4);
    evcl_context_destroy(ctx);
    for (report *r = reports; r < reports + COUNT(reports); r++)
        require(atomic_load(&r->calls) == 1 && r->status == EVCL_OK &&
                !pthread_equal(r->thread, pthread_self()));
}

TEST(an_event_that_has_ended_still_calls_back)
{
    static report r;
    evcl_event gate = evcl_gate_create(ctx), join = evcl_join(q, EVCL_AFTER(gate));
    evcl_gate_open(gate);
    assert_finishes(q);
    assert_ok(evcl_on_complete(join, note_call, &r));
    await_call(&r);
    assert_int_equal(r.status, EVCL_OK);
}

TEST(zeroed_and_refused_events_call_back_at_once)
{
    static report zeroed, refused;
    assert_ok(evcl_on_complete((evcl_event){0}, note_call, &zeroed));
    require(atomic_load(&zeroed.calls) == 1 && zeroed.status == EVCL_OK);
    assert_ok(evcl_on_complete(evcl_zeros(q, NULL, EVCL_FLOAT32, EVCL_SHAPE(1), NULL), note_call, &refused));
    require(atomic_load(&refused.calls) == 1 && refused.status == EVCL_ERROR_ARGUMENT);
    require(pthread_equal(zeroed.thread, pthread_self()) && pthread_equal(refused.thread, pthread_self()));
    assert_fails(evcl_on_complete(evcl_gate_create(ctx), NULL, NULL), EVCL_ERROR_ARGUMENT, "NULL");
}

TEST(a_failure_on_the_device_reaches_the_callback)
{
    static report r;
    cl_event user = clCreateUserEvent(evcl_context_cl(ctx), NULL);
    evcl_event join = evcl_join(q, EVCL_AFTER(evcl_event_import(ctx, user)));
    evcl_status status = evcl_on_complete(join, note_call, &r);
    clSetUserEventStatus(user, CL_INVALID_VALUE);
    clReleaseEvent(user);
    assert_ok(status);
    await_call(&r);
    assert_int_equal(r.status, EVCL_ERROR_DEVICE);
}

TEST(destroying_the_context_runs_the_callbacks_that_are_left)
{
    static report r;
    assert_ok(evcl_on_complete(evcl_join(q, EVCL_AFTER(evcl_gate_create(ctx))), note_call, &r));
    evcl_context_destroy(ctx);
    require(atomic_load(&r.calls) == 1 && r.status == EVCL_OK);
}

typedef struct relay {
    evcl_queue *queue;
    evcl_array x;
    int legs_left;
    evcl_event finish_line;
} relay;

static void run_next_leg(evcl_status status, void *user)
{
    relay *r = user;
    if (status != EVCL_OK || r->legs_left-- == 0)
        evcl_gate_open(r->finish_line);
    else
        evcl_on_complete(evcl_add(r->queue, &r->x, r->x, evcl_int(1), NULL), run_next_leg, r);
}

TEST(a_callback_enqueues_work_and_opens_gates)
{
    static relay r;
    r = (relay){new_queue(NULL), FLOATS(0, 1), 20, evcl_gate_create(ctx)};
    evcl_event start = evcl_gate_create(ctx);
    assert_ok(evcl_on_complete(start, run_next_leg, &r));
    evcl_gate_open(start);
    assert_ok(evcl_wait(r.finish_line));
    assert_values(r.x, 20, 21);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(each_callback_runs_once_after_its_event_on_another_thread),
        DEVICE_TEST(an_event_that_has_ended_still_calls_back),
        DEVICE_TEST(zeroed_and_refused_events_call_back_at_once),
        DEVICE_TEST(a_failure_on_the_device_reaches_the_callback),
        DEVICE_TEST(destroying_the_context_runs_the_callbacks_that_are_left),
        DEVICE_TEST(a_callback_enqueues_work_and_opens_gates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
