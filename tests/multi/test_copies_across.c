/* Copies from one context to another, and contexts on sub-devices. */
#include "support/members.h"

#include <pthread.h>

enum {
    LONG = 5 * MIB + 3 /* floats, which go round the ring of slots and end in a short piece */
};

static evcl_array ramp_of(int member, evcl_shape shape, double first)
{
    become(member);
    return ramp(EVCL_FLOAT32, shape, first, 1);
}

/* Members 0 and 1 of each placement, and both ways between one that is staged and one that is not. Each
 * attempt copies from `sender` to `receiver`. */
static int sender, receiver;
static void for_each_pair(const evcl_queue_params *params, void (*attempt)(void))
{
    static const struct {
        placement where;
        int sender, receiver;
    } pairs[] = {{OWN_CONTEXTS, 0, 1}, {STAGED, 0, 1}, {ONE_OPENCL_CONTEXT, 0, 1},
                 {SUB_DEVICES, 0, 1},  {MIXED, 0, 1},  {MIXED, 1, 0},
                 {MIXED, 1, 2},        {MIXED, 2, 1}};
    for (size_t i = 0; i < COUNT(pairs); i++) {
        sender = pairs[i].sender;
        receiver = pairs[i].receiver;
        form_group(sender + receiver > 1 ? 3 : 2, pairs[i].where, params);
        note_case("from %d to %d in placement %d", sender, receiver, pairs[i].where);
        attempt();
    }
}

static void copy_views(void)
{
    evcl_array x = ramp_of(sender, EVCL_SHAPE(2, 3), 0), grid = ramp_of(receiver, EVCL_SHAPE(2, 3), 10);
    evcl_array same = {0}, turned = {0}, single = {0}, empty = {0}, integers = {0};
    evcl_copy(q, &same, x, NULL);
    evcl_copy(q, &turned, evcl_matrix_transpose(x), NULL);
    evcl_copy(q, &single, evcl_index(evcl_index(x, 0, 1), 0, 2), NULL);
    evcl_copy(q, &empty, part(x, 0, 0), NULL);
    assert_shape(same, 2, 3);
    assert_ramp(same, 0, 1);
    assert_values(turned, 0, 3, 1, 4, 2, 5);
    assert_values(single, 5);
    assert_shape(empty, 0, 3);
    evcl_copy(q, EVCL_OUT(evcl_index(grid, 1, 1)), evcl_index(x, 1, 2), NULL);
    assert_values(grid, 10, 2, 12, 13, 5, 15);
    evcl_fill(q, &grid, evcl_index(x, 0, 1), NULL);
    assert_values(grid, 3, 4, 5, 3, 4, 5);
    evcl_astype(q, &integers, x, EVCL_INT32, NULL);
    assert_int_equal(integers.dtype, EVCL_INT32);
    assert_ramp(integers, 0, 1);
}

TEST(any_view_is_copied_broadcast_or_converted)
{
    for_each_pair(NULL, copy_views);
}

static void copy_much(void)
{
    evcl_array x = ramp_of(sender, EVCL_SHAPE(LONG), 0), out = {0};
    become(receiver);
    evcl_copy(q, &out, x, NULL);
    assert_int_equal(counters().host_waits, 0);
    assert_int_equal(pool_stats().allocations, 1);
    assert_ramp(out, 0, 1);
}

TEST(a_long_array_needs_no_more_device_memory)
{
    for_each_pair(NULL, copy_much);
}

TEST(a_long_view_goes_in_pieces)
{
    form_group(2, STAGED, NULL);
    evcl_array x = ramp_of(0, EVCL_SHAPE(2, LONG / 2), 0), out = ramp_of(1, EVCL_SHAPE(2, LONG / 2), -5);
    evcl_copy(q, EVCL_OUT(evcl_flip(out, EVCL_DEFAULT_AXES)), evcl_flip(x, EVCL_DEFAULT_AXES), NULL);
    assert_ramp(out, 0, 1);
    for (int m = 0; m < 2; m++) {
        become(m);
        assert_int_equal(pool_stats().cached_bytes, 4 * MIB);
    }
}

TEST(nothing_goes_through_host_memory_within_one_opencl_context)
{
    form_group(2, ONE_OPENCL_CONTEXT, NULL);
    evcl_array x = ramp_of(0, EVCL_SHAPE(100), 0), out = {0};
    become(1);
    assert_ok(evcl_wait(evcl_copy(q, &out, x, NULL)));
    assert_int_equal(counters().uploads, 0);
    assert_int_equal(counters().launches, 1);
}

static void copy_between_writes(void)
{
    evcl_array x = ramp_of(sender, EVCL_SHAPE(100), -500), early = ramp_of(sender, EVCL_SHAPE(100), 0);
    evcl_array late = ramp_of(sender, EVCL_SHAPE(100), 500), out = ramp_of(receiver, EVCL_SHAPE(100), 1000),
               old = {0};
    evcl_event writing = evcl_gate_create(evcl_queue_context(queues[sender])),
               reading = evcl_gate_create(ctx);
    evcl_event first = evcl_copy(queues[sender], &x, early, EVCL_AFTER(writing));
    evcl_copy(q, &old, out, EVCL_AFTER(reading));
    evcl_event copy = evcl_copy(q, &out, x, NULL), second = evcl_copy(queues[sender], &x, late, NULL);
    evcl_array unrelated = {0};
    assert_ok(evcl_wait(evcl_copy(q, &unrelated, late, NULL)));
    /* In turns, since each gate must hold it alone. */
    bool writer_first = sender < receiver;
    assert_ok(evcl_gate_open(writer_first ? writing : reading));
    if (writer_first)
        assert_ok(evcl_wait(first));
    assert_held(copy);
    if (!writer_first)
        assert_held(second);
    assert_ok(evcl_gate_open(writer_first ? reading : writing));
    assert_ramp(out, 0, 1);
    assert_ramp(old, 1000, 1);
    become(sender);
    assert_ramp(x, 500, 1);
}

TEST(edges_are_inferred_on_both_sides)
{
    for_each_pair(NULL, copy_between_writes);
}

static void copy_when_checked(void)
{
    evcl_array x = ramp_of(sender, EVCL_SHAPE(100), -500), values = ramp_of(sender, EVCL_SHAPE(100), 0),
               out = {0};
    evcl_array later = ramp_of(sender, EVCL_SHAPE(100), 500);
    evcl_event gate = evcl_gate_create(ctx), written = evcl_copy(q, &x, values, EVCL_AFTER(gate));
    become(receiver);
    assert_refused(evcl_copy(q, &out, x, NULL), EVCL_ERROR_DEPENDENCY, "that an earlier evcl_copy writes");
    evcl_event copied = evcl_copy(q, &out, x, EVCL_AFTER(written));
    become(sender);
    assert_refused(evcl_copy(q, &x, later, EVCL_AFTER(written)), EVCL_ERROR_DEPENDENCY,
                   "an earlier evcl_copy uses");
    evcl_copy(q, &x, later, EVCL_AFTER(copied));
    assert_ok(evcl_gate_open(gate));
    finish_all();
    become(receiver);
    assert_ramp(out, 0, 1);
}

TEST(edges_are_checked_on_both_sides)
{
    for_each_pair(CHECKED, copy_when_checked);
}

TEST(the_source_is_checked_although_none_of_its_own_queues_is)
{
    form_group(2, MIXED, NULL);
    evcl_array x = ramp_of(0, EVCL_SHAPE(100), -500), values = ramp_of(0, EVCL_SHAPE(100), 0), out = {0};
    evcl_event gate = evcl_gate_create(ctx), written = evcl_copy(q, &x, values, EVCL_AFTER(gate));
    become(1);
    q = new_queue(CHECKED);
    evcl_event copied = evcl_copy(q, &out, x, EVCL_AFTER(evcl_join(q, EVCL_AFTER(written))));
    assert_held(copied);
    assert_refused(evcl_copy(q, &(evcl_array){0}, x, NULL), EVCL_ERROR_DEPENDENCY, "does not wait");
    assert_ok(evcl_gate_open(gate));
    assert_ok(evcl_wait(copied));
    assert_ramp(out, 0, 1);
}

/* An in-order queue of the application's has commands that evcl knows nothing of, and its buffer has no
 * pages. */
TEST(a_wrapped_queue_keeps_its_order_around_a_copy)
{
    form_group(2, OWN_CONTEXTS, NULL);
    const float sent[] = {0, 1, 2, 3};
    float received[4] = {0};
    evcl_array x = {0}, out = {0};
    cl_mem buffer = clCreateBuffer(evcl_context_cl(ctx), CL_MEM_READ_WRITE, sizeof sent, NULL, NULL);
    assert_ok(evcl_array_wrap(&x, ctx, buffer, EVCL_FLOAT32, EVCL_SHAPE(4)));
    evcl_upload(q, &x, EVCL_FLOAT32, EVCL_SHAPE(4), sent, sizeof sent, NULL);
    become(1);
    out = FLOATS(9, 9, 9, 9);
    cl_command_queue own = clCreateCommandQueue(evcl_context_cl(ctx), evcl_context_cl_device(ctx), 0, NULL);
    cl_event gate = clCreateUserEvent(evcl_context_cl(ctx), NULL);
    const float junk = -1;
    assert_ok(evcl_queue_wrap(&q, ctx, own, NULL));
    assert_int_equal(
        clEnqueueFillBuffer(own, evcl_array_cl(out), &junk, sizeof junk, 0, sizeof sent, 1, &gate, NULL),
        CL_SUCCESS);
    evcl_event copy = evcl_copy(q, &out, x, NULL);
    assert_int_equal(
        clEnqueueReadBuffer(own, evcl_array_cl(out), CL_FALSE, 0, sizeof received, received, 0, NULL, NULL),
        CL_SUCCESS);
    assert_held(copy);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(own);
    assert_memory_equal(received, sent, sizeof sent);
    assert_finishes(q);
    clReleaseEvent(gate);
    clReleaseCommandQueue(own);
    clReleaseMemObject(buffer);
}

static void copy_when_explicit(void)
{
    evcl_array x = ramp_of(sender, EVCL_SHAPE(100), -500), values = ramp_of(sender, EVCL_SHAPE(100), 0);
    evcl_array before = {0}, after = {0};
    evcl_event gate = evcl_gate_create(ctx), written = evcl_copy(q, &x, values, EVCL_AFTER(gate));
    become(receiver);
    evcl_event listed = evcl_copy(q, &after, x, EVCL_AFTER(written));
    assert_ok(evcl_wait(evcl_copy(q, &before, x, NULL)));
    assert_held(listed);
    assert_ok(evcl_gate_open(gate));
    assert_ok(evcl_wait(listed));
    assert_ramp(before, -500, 1);
    assert_ramp(after, 0, 1);
}

TEST(only_listed_edges_hold_in_explicit_mode)
{
    for_each_pair(EXPLICIT, copy_when_explicit);
}

static void destroy_the_sender(void)
{
    evcl_array x = ramp_of(sender, EVCL_SHAPE(MIB), 0), out = {0};
    evcl_copy(queues[receiver], &out, x, EVCL_AFTER(evcl_gate_create(ctx)));
    evcl_free(&x);
    ramp_of(sender, EVCL_SHAPE(MIB), -7); /* which would take that buffer, if it were idle */
    evcl_context_destroy(ctx);
    become(receiver);
    assert_ramp(out, 0, 1);
}

static void destroy_the_receiver(void)
{
    evcl_array x = ramp_of(sender, EVCL_SHAPE(MIB), 0), out = {0};
    become(receiver);
    evcl_copy(q, &out, x, EVCL_AFTER(evcl_gate_create(ctx)));
    evcl_context_destroy(ctx);
    evcl_copy(queues[sender], &x, ramp_of(sender, EVCL_SHAPE(MIB), 7), NULL);
    assert_ramp(x, 7, 1);
}

TEST(either_side_may_go_in_flight)
{
    for_each_pair(NULL, destroy_the_sender);
    for_each_pair(NULL, destroy_the_receiver);
}

static void *destroy(void *context)
{
    evcl_context_destroy(context);
    return NULL;
}

static void race_with_destruction(void)
{
    evcl_array x = ramp_of(sender, EVCL_SHAPE(1000), 0), out = {0};
    pthread_t thread;
    assert_ok(evcl_wait(evcl_copy(queues[receiver], &out, x, NULL)));
    assert_int_equal(pthread_create(&thread, NULL, destroy, ctx), 0);
    become(receiver);
    while (evcl_event_status(evcl_copy(q, &out, x, NULL)) == EVCL_OK)
        continue;
    pthread_join(thread, NULL);
    assert_kept(evcl_event_status(evcl_join(q, NULL)), EVCL_ERROR_HANDLE, "destroyed");
    assert_ramp(out, 0, 1);
}

TEST(a_copy_that_races_with_the_end_of_its_source_is_whole_or_refused)
{
    for_each_pair(NULL, race_with_destruction);
}

static void fail_the_source(void)
{
    evcl_array x = ramp_of(sender, EVCL_SHAPE(100), 0), values = ramp_of(sender, EVCL_SHAPE(100), 7),
               out = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_copy(q, &x, values, EVCL_AFTER(gate));
    become(receiver);
    evcl_event copy = evcl_copy(q, &out, x, NULL);
    assert_ok(evcl_gate_fail(gate, EVCL_ERROR_IO, "the disk is gone"));
    assert_fails(evcl_wait(copy), EVCL_ERROR_IO, "the disk is gone");
    check_status(HERE, evcl_finish(q), EVCL_ERROR_IO, q, "the disk is gone");
    assert_refused(evcl_copy(q, &out, x, NULL), EVCL_ERROR_IO, "the disk is gone");
    evcl_copy(q, &out, values, NULL);
    assert_ramp(out, 7, 1);
}

TEST(failures_travel)
{
    for_each_pair(NULL, fail_the_source);
}

TEST(gated_copies_are_independent)
{
    enum {
        COPIES = 6
    };
    form_group(2, STAGED, NULL);
    evcl_array x = ramp_of(0, EVCL_SHAPE(100), 0), outs[COPIES] = {{0}};
    evcl_event gates[COPIES], copies[COPIES];
    become(1);
    for (int i = 0; i < COPIES; i++) {
        gates[i] = evcl_gate_create(ctx);
        copies[i] = evcl_copy(q, &outs[i], part(x, i, 100), EVCL_AFTER(gates[i]));
    }
    assert_ok(evcl_pool_trim(ctx)); /* which must leave them their host memory */
    for (int i = COPIES - 1; i >= 0; i--) {
        assert_false(evcl_done(copies[i]));
        assert_ok(evcl_gate_open(gates[i]));
        assert_ramp(outs[i], i, 1);
    }
}

TEST(bad_copies_are_refused)
{
    form_group(2, MIXED, NULL);
    evcl_array x = ramp_of(0, EVCL_SHAPE(4), 0), freed = FLOATS(1), stale = freed, fresh = {0};
    evcl_free(&freed);
    evcl_array out = ramp_of(1, EVCL_SHAPE(3), 9), integers = VECTOR(EVCL_INT32, 1, 2, 3, 4);
    assert_refused(evcl_copy(q, &out, x, NULL), EVCL_ERROR_SHAPE,
                   "evcl_copy: x, of shape (4,), does not broadcast");
    assert_refused(evcl_copy(q, &integers, x, NULL), EVCL_ERROR_DTYPE, "same_kind");
    assert_refused(evcl_copy(q, &fresh, stale, NULL), EVCL_ERROR_HANDLE, "x was freed");
    assert_refused(evcl_copy(q, &fresh, evcl_index(x, 0, 4), NULL), EVCL_ERROR_BOUNDS, "evcl_index");
    assert_refused(evcl_copy(q, NULL, x, NULL), EVCL_ERROR_ARGUMENT, "out is NULL");
    assert_refused(evcl_negative(q, &fresh, x, NULL), EVCL_ERROR_HANDLE,
                   "x belongs to another context; evcl_copy");
    void *mapped;
    assert_ok(evcl_map(queues[0], &mapped, x, EVCL_MAP_READ_WRITE, NULL));
    assert_refused(evcl_copy(q, &fresh, x, NULL), EVCL_ERROR_DEPENDENCY, "x is mapped");
    evcl_unmap(queues[0], mapped, NULL);
    assert_int_equal(fresh.dtype, 0);
    assert_ramp(out, 9, 1);
    assert_ok(evcl_record_begin(q));
    assert_refused(evcl_copy(q, &fresh, x, NULL), EVCL_ERROR_ARGUMENT, "cannot be recorded");
}

TEST(a_device_splits_into_equal_parts_or_says_why_not)
{
    evcl_context *parts[2] = {ctx, ctx}, **many = allocate(100000 * sizeof(evcl_context *));
    int units = device_info().compute_units;
    cl_uint most_parts = 0;
    clGetDeviceInfo(evcl_context_cl_device(ctx), CL_DEVICE_PARTITION_MAX_SUB_DEVICES, sizeof most_parts,
                    &most_parts, NULL);
    assert_fails(evcl_context_create_split(NULL, 2, NULL), EVCL_ERROR_ARGUMENT, "contexts is NULL");
    assert_fails(evcl_context_create_split(parts, 0, NULL), EVCL_ERROR_ARGUMENT, "count is 0");
    assert_fails(evcl_context_create_split(many, 100000, NULL), EVCL_ERROR_UNSUPPORTED, "sub-devices");
    free((void *)many);
    assert_fails(evcl_context_create_split(parts, 2, EVCL_PARAMS(context, .device = "no such")),
                 EVCL_ERROR_NO_DEVICE, "no such");
    require(!parts[0] && !parts[1]);
    for (int count = 1; count <= 2; count++) {
        evcl_status status = evcl_context_create_split(parts, count, NULL);
        if (count == 2 && most_parts < 2 && status == EVCL_ERROR_UNSUPPORTED)
            return;
        assert_ok(status);
        for (int i = 0; i < count; i++) {
            evcl_device_info info = {.size = sizeof info};
            assert_ok(evcl_context_device(parts[i], &info));
            assert_int_equal(info.compute_units, units / count);
            evcl_context_destroy(parts[i]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(any_view_is_copied_broadcast_or_converted),
        GROUP_TEST(a_long_array_needs_no_more_device_memory),
        GROUP_TEST(a_long_view_goes_in_pieces),
        GROUP_TEST(nothing_goes_through_host_memory_within_one_opencl_context),
        GROUP_TEST(edges_are_inferred_on_both_sides),
        GROUP_TEST(edges_are_checked_on_both_sides),
        GROUP_TEST(the_source_is_checked_although_none_of_its_own_queues_is),
        GROUP_TEST(a_wrapped_queue_keeps_its_order_around_a_copy),
        GROUP_TEST(only_listed_edges_hold_in_explicit_mode),
        GROUP_TEST(either_side_may_go_in_flight),
        GROUP_TEST(a_copy_that_races_with_the_end_of_its_source_is_whole_or_refused),
        GROUP_TEST(failures_travel),
        GROUP_TEST(gated_copies_are_independent),
        GROUP_TEST(bad_copies_are_refused),
        DEVICE_TEST(a_device_splits_into_equal_parts_or_says_why_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
