/* The brief launches of a long chain share OpenCL events. This program stands between the library and OpenCL,
 * to count those, and to hold up, fail or refuse commands. A wrong edge shows as a hang. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_NEXT */
#include "support/device.h"
#include "support/system.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdatomic.h>

#define F32 EVCL_FLOAT32
#define WAITS cl_uint wait_count, const cl_event *waits, cl_event *event
#define FIND_REAL(function)     \
    __typeof__(function) *real; \
    *(void **)&real = dlsym(RTLD_NEXT, #function)

enum {
    LINKS = 20, /* which leaves a run open */
    MANY_LINKS = 1000
};

static atomic_int launches, launch_events, fills;
static atomic_int launches_until_refusal; /* 0 for none */
static atomic_bool refuses_fills;
static _Atomic(cl_event) hold;        /* which the next launch waits for */
static atomic_bool fails_next_launch; /* as on NVIDIA, the next event of a real command tells */
static _Atomic(cl_event) failed_event;

static cl_int note_command(cl_int code, const cl_event *event)
{
    if (code == CL_SUCCESS && event && atomic_exchange(&fails_next_launch, false)) {
        clRetainEvent(*event);
        failed_event = *event;
    }
    return code;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                              const size_t *global, const size_t *local, WAITS)
{
    FIND_REAL(clEnqueueNDRangeKernel);
    if (launches_until_refusal && --launches_until_refusal == 0)
        return CL_OUT_OF_RESOURCES;
    cl_event gate = atomic_exchange(&hold, NULL);
    if (gate)
        clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL);
    launches++;
    launch_events += event != NULL;
    return note_command(real(queue, kernel, rank, offset, global, local, wait_count, waits, event), event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t period,
                           size_t offset, size_t bytes, WAITS)
{
    FIND_REAL(clEnqueueFillBuffer);
    if (refuses_fills)
        return CL_OUT_OF_RESOURCES;
    fills++;
    return note_command(real(queue, buffer, pattern, period, offset, bytes, wait_count, waits, event), event);
}

cl_int clGetEventInfo(cl_event event, cl_event_info what, size_t room, void *value, size_t *size)
{
    FIND_REAL(clGetEventInfo);
    cl_int code = real(event, what, room, value, size);
    if (event == failed_event && what == CL_EVENT_COMMAND_EXECUTION_STATUS && *(cl_int *)value == CL_COMPLETE)
        *(cl_int *)value = CL_OUT_OF_RESOURCES;
    return code;
}

static cl_event new_user_event(void)
{
    cl_event event = clCreateUserEvent(evcl_context_cl(ctx), NULL);
    require(event);
    return event;
}

static cl_event hold_next_launch(void)
{
    cl_event gate = new_user_event();
    hold = gate;
    return gate;
}

static void complete(cl_event event)
{
    clSetUserEventStatus(event, CL_COMPLETE);
    clReleaseEvent(event);
}

static evcl_event count_up(evcl_queue *queue, evcl_array *x, int links)
{
    evcl_event last = {0};
    for (int i = 0; i < links; i++)
        last = evcl_add(queue, x, *x, evcl_int(1), NULL);
    return last;
}

static void start_counting(void)
{
    launches = launch_events = fills = 0;
}

/* Zeros on a queue with lanes, after their kernel has been compiled. */
static evcl_array begin(void)
{
    refuses_fills = fails_next_launch = false;
    use_queue(EVCL_PARAMS(queue, .lanes = 4));
    evcl_array x = FLOATS(-1, -1);
    assert_ok(evcl_wait(count_up(q, &x, 1)));
    start_counting();
    return x;
}

/* Other drivers may fail one kernel and run the next, so each launch keeps its event there. */
static void skip_unless_events_are_shared(void)
{
    const evcl_device_info info = device_info();
    if (!strstr(info.platform, "NVIDIA") &&
        !(strstr(info.platform, "Portable") && info.type == EVCL_DEVICE_CPU))
        skip();
}

static evcl_queue *wrap_new_queue(cl_command_queue *own)
{
    evcl_queue *wrapped;
    *own = clCreateCommandQueue(evcl_context_cl(ctx), evcl_context_cl_device(ctx), 0, NULL);
    assert_ok(evcl_queue_wrap(&wrapped, ctx, *own, NULL));
    clReleaseCommandQueue(*own);
    return wrapped;
}

static void assert_few_events(int expected_launches)
{
    assert_finishes(q);
    assert_int_equal(launches, expected_launches);
    assert_in_range(launch_events + fills, expected_launches / 64, expected_launches / 4);
    start_counting();
}

TEST(chains_and_replays_take_few_events)
{
    skip_unless_events_are_shared();
    evcl_array x = begin();
    count_up(q, &x, MANY_LINKS);
    assert_few_events(MANY_LINKS);

    evcl_event gate = evcl_gate_create(ctx);
    evcl_add(q, &x, x, evcl_int(1), EVCL_AFTER(gate));
    count_up(q, &x, MANY_LINKS - 1);
    cl_event brake = hold_next_launch(); /* a chain starts anew whenever it is found to have ended */
    evcl_gate_open(gate);
    complete(brake);
    assert_few_events(MANY_LINKS);

    evcl_recording *step;
    evcl_record_begin(q);
    count_up(q, &x, 1);
    assert_ok(evcl_record_end(q, &step));
    assert_ok(evcl_wait(evcl_replay(q, step, NULL, NULL)));
    start_counting();
    for (int i = 0; i < MANY_LINKS; i++)
        evcl_replay(q, step, NULL, NULL);
    assert_few_events(MANY_LINKS);
    assert_ok(evcl_wait(evcl_replay_times(q, step, MANY_LINKS, NULL, NULL)));
    assert_in_range(launch_events, 1, MANY_LINKS / 4);
    assert_ramp(x, 4 * MANY_LINKS + 1, 0);
}

TEST(a_loop_that_frees_its_results_takes_few_events_and_buffers)
{
    skip_unless_events_are_shared();
    evcl_array x = begin();
    const uint64_t earlier = counters().allocations;
    for (int i = 0; i < MANY_LINKS; i++) {
        evcl_array next = {0};
        evcl_add(q, &next, x, evcl_int(1), NULL);
        evcl_free(&x);
        x = next;
    }
    assert_few_events(MANY_LINKS);
    assert_in_range(counters().allocations - earlier, 0, 4);
    assert_ramp(x, MANY_LINKS, 0);
}

TEST(a_short_chain_takes_no_join)
{
    evcl_array x = begin();
    for (int i = 0; i < LINKS; i++)
        assert_ok(evcl_wait(count_up(q, &x, 4)));
    assert_int_equal(fills, 0);
    assert_ramp(x, 4 * LINKS, 0);
}

static void note_call(evcl_status status, void *called)
{
    *(atomic_int *)called = status == EVCL_OK ? 1 : -1;
}

TEST(every_way_of_asking_sees_a_run_end_and_none_too_soon)
{
    enum {
        POLL,
        CALLBACK,
        EXPORT,
        OTHER_QUEUE,
        COUNTERS,
        TRACE,
        WAYS
    };
    for (int way = 0; way < WAYS; way++) {
        note_case("way %d", way);
        evcl_array x = begin(), y = FLOATS(0, 0);
        cl_event gate = hold_next_launch(), exported = NULL;
        evcl_event last = count_up(q, &x, LINKS);
        static atomic_int called;
        called = 0;
        if (way == CALLBACK)
            assert_ok(evcl_on_complete(last, note_call, &called));
        if (way == EXPORT)
            assert_ok(evcl_event_export(&exported, ctx, last));
        if (way == TRACE)
            assert_ok(evcl_trace_begin(ctx, path_of("%s/run.json", scratch_folder().text).text));
        if (way == OTHER_QUEUE || way == TRACE)
            last = evcl_add(way == TRACE ? q : new_queue(NULL), &y, x, evcl_int(1), NULL);
        if (way == POLL || way == OTHER_QUEUE || way == TRACE)
            assert_false(evcl_done(last));
        require(!called && (way != COUNTERS || counters().in_flight == LINKS));

        complete(gate);
        if (way == EXPORT)
            require(clWaitForEvents(1, &exported) == CL_SUCCESS && clReleaseEvent(exported) == CL_SUCCESS);
        while (way == CALLBACK ? !called : way == COUNTERS ? counters().in_flight != 0 : !evcl_done(last))
            sched_yield();
        require(called >= 0);
        assert_ramp(x, LINKS, 0);
        assert_ramp(y, way == OTHER_QUEUE || way == TRACE ? LINKS + 1 : 0, 0);
    }
}

TEST(a_run_does_not_wait_for_a_gate_that_later_work_on_its_lane_has)
{
    evcl_array x = begin(), y = FLOATS(0, 0);
    cl_command_queue own;
    evcl_queue *wrapped = wrap_new_queue(&own);
    assert_ok(evcl_wait(evcl_add(q, &y, y, y, NULL)));
    cl_event gate = new_user_event();
    clEnqueueBarrierWithWaitList(own, 1, &gate, NULL);
    count_up(wrapped, &y, 1);

    use_queue(EVCL_PARAMS(queue, .lanes = 1));
    evcl_event earlier = count_up(q, &x, LINKS);
    evcl_add(q, &x, x, y, NULL);
    evcl_event later = count_up(q, &x, LINKS);
    assert_ok(evcl_wait(earlier));
    assert_false(evcl_done(later));
    complete(gate);
    assert_ramp(x, 2 * LINKS + 1, 0);
}

TEST(a_chain_does_not_wait_for_a_gate_that_the_application_adds_to_its_queue)
{
    evcl_array x = begin();
    cl_command_queue own;
    evcl_queue *wrapped = wrap_new_queue(&own);
    evcl_event earlier = count_up(wrapped, &x, LINKS);
    cl_event gate = new_user_event();
    clEnqueueBarrierWithWaitList(own, 1, &gate, NULL);
    evcl_event later = count_up(wrapped, &x, LINKS);
    assert_ok(evcl_wait(earlier));
    assert_false(evcl_done(later));
    complete(gate);
    assert_ramp(x, 2 * LINKS, 0);
}

/* A launch that is held up stands for one that takes long. */
TEST(a_run_does_not_wait_for_a_large_launch_or_a_loop_in_a_snippet)
{
    evcl_array x = begin(), large = ramp(F32, EVCL_SHAPE(1 << 18, 2), 0, 0);
    evcl_elementwise_kernel *looping;
    assert_ok(evcl_elementwise_kernel_create(
        &looping, ctx,
        EVCL_PARAMS(elementwise_kernel, .arguments = "float *x", .body = "while (x[i] > 0) x[i] -= 1;")));
    for (int is_large = 0; is_large <= 1; is_large++)
        for (int held = 0; held <= 1; held++) { /* the first time compiles */
            evcl_event earlier = count_up(q, &x, LINKS);
            cl_event gate = new_user_event();
            hold = held ? gate : NULL;
            evcl_event later = is_large ? evcl_add(q, &large, large, x, NULL)
                                        : evcl_elementwise_run(q, looping, EVCL_ARGS(x), NULL, NULL);
            assert_ok(evcl_wait(earlier));
            require(!held || !evcl_done(later));
            complete(gate);
            assert_finishes(q);
        }
    assert_ramp(large, 3 * LINKS, 0);
}

TEST(a_failed_launch_fails_its_run_and_poisons_what_that_wrote)
{
    skip_unless_events_are_shared();
    for (int after = 0; after <= 2 * LINKS; after += 2 * LINKS) { /* so a join tells, or a launch */
        evcl_array x = begin(), early = FLOATS(0, 0), late = FLOATS(0, 0);
        evcl_add(q, &early, x, evcl_int(1), NULL);
        evcl_event before = evcl_add(q, &x, early, evcl_int(1), NULL);
        cl_event gate = hold_next_launch(); /* so that no call is refused yet */
        count_up(q, &x, LINKS);
        const int events = launch_events;
        fails_next_launch = true;
        evcl_event failed = evcl_add(q, &late, x, evcl_int(1), NULL);
        assert_int_equal(launch_events, events);
        for (int i = 0; i < after; i++)
            evcl_add(q, &x, late, evcl_int(1), NULL);
        complete(gate);

        assert_fails(evcl_wait(failed), EVCL_ERROR_DEVICE, "failed on the device");
        assert_ok(evcl_wait(before));
        assert_int_equal(evcl_finish(q), EVCL_ERROR_DEVICE);
        clReleaseEvent(atomic_exchange(&failed_event, NULL));
        double value;
        assert_kept(evcl_read_double(q, &value, evcl_index(late, 0, 0), NULL), EVCL_ERROR_DEVICE, "wrote");
        assert_ramp(early, 1, 0);
    }
}

TEST(a_run_that_gets_no_event_fails_but_only_once_it_has_ended)
{
    skip_unless_events_are_shared();
    evcl_array x = begin(), y = FLOATS(0, 0);
    evcl_queue *other = new_queue(NULL);
    cl_event gate = hold_next_launch();
    evcl_event last = count_up(q, &x, LINKS);
    refuses_fills = true;
    evcl_event follower = evcl_add(other, &y, x, evcl_int(1), NULL);
    require(!evcl_done(last) && !evcl_done(follower));
    complete(gate);
    assert_fails(evcl_wait(last), EVCL_ERROR_DEVICE, "CL_OUT_OF_RESOURCES");
    refuses_fills = false;
    assert_int_equal(evcl_finish(other), EVCL_ERROR_DEVICE);
    assert_int_equal(evcl_finish(q), EVCL_ERROR_DEVICE);
    evcl_fill(q, &x, evcl_int(0), NULL);
    count_up(q, &x, LINKS);
    assert_ramp(x, LINKS, 0);
}

/* The overlap takes a launch into a temporary, and then a copy. */
TEST(a_call_whose_second_launch_is_refused_stays_until_its_first_has_ended)
{
    evcl_array x = begin();
    evcl_array flipped = evcl_flip(x, EVCL_AXES(0));
    assert_ok(evcl_wait(evcl_add(q, &x, flipped, evcl_int(1), NULL)));
    cl_event gate = hold_next_launch();
    launches_until_refusal = 2;
    assert_refused(evcl_add(q, &x, flipped, evcl_int(1), NULL), EVCL_ERROR_DEVICE, "launching a kernel");
    assert_int_equal(counters().in_flight, 1);
    complete(gate);
    assert_finishes(q);
    assert_ramp(x, 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(chains_and_replays_take_few_events),
        DEVICE_TEST(a_loop_that_frees_its_results_takes_few_events_and_buffers),
        DEVICE_TEST(a_short_chain_takes_no_join),
        DEVICE_TEST(every_way_of_asking_sees_a_run_end_and_none_too_soon),
        DEVICE_TEST(a_run_does_not_wait_for_a_gate_that_later_work_on_its_lane_has),
        DEVICE_TEST(a_chain_does_not_wait_for_a_gate_that_the_application_adds_to_its_queue),
        DEVICE_TEST(a_run_does_not_wait_for_a_large_launch_or_a_loop_in_a_snippet),
        DEVICE_TEST(a_failed_launch_fails_its_run_and_poisons_what_that_wrote),
        DEVICE_TEST(a_run_that_gets_no_event_fails_but_only_once_it_has_ended),
        DEVICE_TEST(a_call_whose_second_launch_is_refused_stays_until_its_first_has_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
