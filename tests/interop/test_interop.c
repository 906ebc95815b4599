/* The application's own OpenCL objects, and events of other contexts. */
#include "support/device.h"

#define F32 EVCL_FLOAT32
#define assert_cl(call) assert_int_equal(call, CL_SUCCESS)

static cl_context raw_context(void)
{
    cl_device_id device = evcl_context_cl_device(ctx);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    require(context);
    return context;
}

static cl_command_queue raw_queue(cl_context context)
{
    cl_command_queue queue = clCreateCommandQueue(context, evcl_context_cl_device(ctx), 0, NULL);
    require(queue);
    return queue;
}

/* Holds 0, 1, 2 and so on. */
static cl_mem raw_buffer(cl_context context, cl_mem_flags flags, size_t count)
{
    float *values = allocate(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)i;
    cl_mem buffer =
        clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, count * sizeof *values, values, NULL);
    free(values);
    require(buffer);
    return buffer;
}

static evcl_array wrap(cl_mem buffer, int64_t count)
{
    evcl_array x = {0};
    assert_ok(evcl_array_wrap(&x, ctx, buffer, F32, EVCL_SHAPE(count)));
    return x;
}

static cl_int state_of(cl_event event)
{
    cl_int state;
    assert_cl(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    return state;
}

TEST(a_wrapped_context_queue_and_buffer_stay_the_applications)
{
    cl_context context = raw_context();
    cl_device_id device = evcl_context_cl_device(ctx);
    cl_command_queue queue = raw_queue(context);
    cl_mem buffer = raw_buffer(context, CL_MEM_READ_WRITE, 4);
    evcl_context_destroy(ctx);
    assert_ok(evcl_context_wrap(&ctx, context, NULL, NULL));
    assert_ok(evcl_queue_wrap(&q, ctx, queue, NULL));
    assert_ptr_equal(evcl_context_cl(ctx), context);
    assert_ptr_equal(evcl_context_cl_device(ctx), device);
    evcl_array x = wrap(buffer, 4);
    assert_ptr_equal(evcl_array_cl(x), buffer);
    assert_int_equal(pool_stats().used_bytes, 0);

    /* Only the raw queue's order connects these three. */
    static const float ten = 10;
    float host[4];
    cl_event gate = clCreateUserEvent(context, NULL);
    assert_cl(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof ten, &ten, 1, &gate, NULL));
    evcl_event add = evcl_add(q, &x, x, evcl_int(1), NULL);
    bool early = evcl_done(add);
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof host, host, 0, NULL, NULL));
    require(!early && host[0] == 11 && host[3] == 4);

    evcl_context_destroy(ctx);
    assert_cl(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 4, sizeof *host, host, 0, NULL, NULL));
    require(host[0] == 2);
    assert_cl(clReleaseEvent(gate));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseCommandQueue(queue));
    assert_cl(clReleaseContext(context));
}

TEST(a_wrapped_buffer_is_retained_while_work_needs_it)
{
    cl_mem buffer = raw_buffer(evcl_context_cl(ctx), CL_MEM_READ_ONLY, 4);
    evcl_array x = wrap(buffer, 4), y = {0};
    clReleaseMemObject(buffer);
    assert_refused(evcl_fill(q, &x, evcl_int(0), NULL), EVCL_ERROR_ARGUMENT, "read-only");
    evcl_event gate = evcl_gate_create(ctx);
    evcl_add(q, &y, x, evcl_int(1), EVCL_AFTER(gate));
    evcl_free(&x);
    assert_int_equal(pool_stats().cached_bytes, 0);
    evcl_gate_open(gate);
    assert_values(y, 1, 2, 3, 4);
}

TEST(a_sub_buffer_is_tracked_as_a_view_of_its_parent)
{
    enum {
        START = 1024,
        LENGTH = 4096
    };
    cl_mem parent = raw_buffer(evcl_context_cl(ctx), CL_MEM_READ_WRITE, (size_t)2 * LENGTH);
    const cl_buffer_region region = {START * sizeof(float), LENGTH * sizeof(float)};
    cl_mem child = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    require(child);
    evcl_array whole = wrap(parent, (int64_t)2 * LENGTH), window = wrap(child, LENGTH), seen = {0};
    assert_ramp(window, START, 1);
    assert_fails(evcl_array_status(evcl_as_strided(window, EVCL_SHAPE(LENGTH + 1), (int64_t[]){1})),
                 EVCL_ERROR_BOUNDS, "past its buffer");

    evcl_event gate = evcl_gate_create(ctx);
    evcl_copy(q, &window, part(whole, 0, LENGTH), EVCL_AFTER(gate));
    assert_held(
        evcl_copy(new_queue(NULL), &seen, part(wrap(parent, START + LENGTH), START, EVCL_NONE), NULL));
    evcl_gate_open(gate);
    assert_ramp(seen, 0, 1);
    assert_ramp(part(whole, START + LENGTH, EVCL_NONE), START + LENGTH, 1);
    clReleaseMemObject(child);
    clReleaseMemObject(parent);
}

TEST(objects_that_cannot_be_wrapped)
{
    cl_context other = raw_context();
    cl_command_queue foreign_queue = raw_queue(other);
    cl_mem foreign = raw_buffer(other, CL_MEM_READ_WRITE, 4),
           own = raw_buffer(evcl_context_cl(ctx), CL_MEM_READ_WRITE, 4);
    cl_mem write_only = raw_buffer(evcl_context_cl(ctx), CL_MEM_WRITE_ONLY, 4);
    evcl_array x = {0}, existing = FLOATS(1);
    evcl_queue *queue;
    evcl_context *wrapped;
    assert_fails(evcl_array_wrap(&x, ctx, foreign, F32, EVCL_SHAPE(4)), EVCL_ERROR_HANDLE,
                 "another OpenCL context");
    assert_fails(evcl_array_wrap(&x, ctx, own, F32, EVCL_SHAPE(5)), EVCL_ERROR_BOUNDS, "needs 20 bytes");
    assert_fails(evcl_array_wrap(&x, ctx, write_only, F32, EVCL_SHAPE(4)), EVCL_ERROR_ARGUMENT, "write-only");
    assert_fails(evcl_array_wrap(&x, ctx, NULL, F32, EVCL_SHAPE(4)), EVCL_ERROR_ARGUMENT, "NULL");
    assert_fails(evcl_array_wrap(&existing, ctx, own, F32, EVCL_SHAPE(4)), EVCL_ERROR_ARGUMENT, "zeroed");
    assert_int_equal(x.dtype, 0);
    assert_fails(evcl_queue_wrap(&queue, ctx, foreign_queue, NULL), EVCL_ERROR_HANDLE, "another context");
    assert_fails(evcl_queue_wrap(&queue, ctx, NULL, NULL), EVCL_ERROR_ARGUMENT, "NULL");
    assert_fails(evcl_context_wrap(&wrapped, NULL, NULL, NULL), EVCL_ERROR_ARGUMENT, "NULL");
    assert_int_equal(evcl_wait(evcl_event_import(ctx, NULL)), EVCL_ERROR_ARGUMENT);
    assert_null(evcl_array_cl(evcl_int(1)));
    assert_null(evcl_array_cl(ramp(F32, EVCL_SHAPE(0), 0, 0)));
    clReleaseMemObject(write_only);
    clReleaseMemObject(own);
    clReleaseMemObject(foreign);
    clReleaseCommandQueue(foreign_queue);
    clReleaseContext(other);
}

TEST(raw_work_goes_between_an_export_and_an_import)
{
    cl_command_queue queue = raw_queue(evcl_context_cl(ctx));
    evcl_array x = FLOATS(1, 2, 3, 4), y = FLOATS(0, 0, 0, 0);
    evcl_event gate = evcl_gate_create(ctx);
    cl_event added, copied;
    assert_ok(evcl_event_export(&added, ctx, evcl_add(q, &x, x, evcl_int(10), EVCL_AFTER(gate))));
    assert_cl(clEnqueueCopyBuffer(queue, evcl_array_cl(x), evcl_array_cl(y), 0, 0, 16, 1, &added, &copied));
    evcl_event imported = evcl_event_import(ctx, copied);
    clReleaseEvent(copied);
    assert_held(evcl_add(q, &y, y, evcl_int(100), EVCL_AFTER(imported)));
    require(state_of(added) > CL_COMPLETE);
    evcl_gate_open(gate);
    assert_values(y, 111, 112, 113, 114);
    assert_int_equal(state_of(added), CL_COMPLETE);
    clReleaseEvent(added);
    clReleaseCommandQueue(queue);
}

TEST(ended_events_are_exported_unless_they_failed)
{
    cl_event raw;
    assert_ok(evcl_event_export(&raw, ctx, (evcl_event){0}));
    assert_int_equal(state_of(raw), CL_COMPLETE);
    assert_true(evcl_done(evcl_event_import(ctx, raw)));
    clReleaseEvent(raw);
    assert_fails(evcl_event_export(&raw, ctx, evcl_zeros(q, NULL, F32, EVCL_SHAPE(1), NULL)),
                 EVCL_ERROR_ARGUMENT, "refused");
}

TEST(user_events_of_any_opencl_context_are_imported)
{
    cl_context contexts[2] = {evcl_context_cl(ctx), raw_context()};
    for (size_t i = 0; i < 2; i++) {
        evcl_array x = FLOATS(1, 2);
        cl_event user = clCreateUserEvent(contexts[i], NULL);
        assert_held(evcl_add(q, &x, x, evcl_int(1), EVCL_AFTER(evcl_event_import(ctx, user))));
        assert_cl(clSetUserEventStatus(user, CL_COMPLETE));
        clReleaseEvent(user);
        assert_values(x, 2, 3);
    }
    clReleaseContext(contexts[1]);
}

TEST(a_failed_import_fails_what_depends_on_it_and_nothing_else)
{
    evcl_array x = FLOATS(1, 2), y = {0}, z = {0}, apart = {0};
    evcl_queue *second = new_queue(NULL);
    cl_event user = clCreateUserEvent(evcl_context_cl(ctx), NULL);
    evcl_event imported = evcl_event_import(ctx, user);
    evcl_event direct = evcl_add(q, &y, x, evcl_int(1), EVCL_AFTER(imported));
    evcl_event indirect = evcl_add(second, &z, y, evcl_int(1), NULL);
    evcl_event unrelated = evcl_add(q, &apart, x, evcl_int(5), NULL);
    assert_cl(clSetUserEventStatus(user, CL_INVALID_VALUE));
    assert_fails(evcl_wait(indirect), EVCL_ERROR_DEVICE, "imported event");
    assert_fails(evcl_wait(direct), EVCL_ERROR_DEVICE, "imported event");
    assert_ok(evcl_wait(unrelated));
    check_status(HERE, evcl_finish(q), EVCL_ERROR_DEVICE, q, "evcl_add");
    check_status(HERE, evcl_finish(second), EVCL_ERROR_DEVICE, second, "imported event");

    assert_refused(evcl_join(q, EVCL_AFTER(direct)), EVCL_ERROR_DEVICE, "wait list");
    assert_int_equal(evcl_wait(evcl_event_import(ctx, user)), EVCL_ERROR_DEVICE);
    clReleaseEvent(user);
    evcl_add(q, &y, apart, evcl_int(1), NULL);
    assert_values(y, 7, 8);
    assert_int_equal(evcl_event_status(indirect), EVCL_ERROR_DEVICE);
}

TEST(wait_lists_take_events_of_other_contexts)
{
    for (int i = 0, count = 0; evcl_device_count(&count) == EVCL_OK && i < count && i < 3; i++) {
        char device[16];
        snprintf(device, sizeof device, "%d", i);
        evcl_context *other;
        evcl_queue *other_queue;
        assert_ok(evcl_context_create(&other, EVCL_PARAMS(context, .device = device)));
        assert_ok(evcl_queue_create(&other_queue, other, NULL));

        static float host[2];
        evcl_array x = FLOATS(3, i), there = {0}, back = {0};
        evcl_event event = evcl_gate_create(other), gate = event;
        event = evcl_download(q, host, sizeof host, x, EVCL_AFTER(event));
        evcl_upload(other_queue, &there, F32, EVCL_SHAPE(2), host, sizeof host, EVCL_AFTER(event));
        static float returned[2];
        event = evcl_download(other_queue, returned, sizeof returned, there, NULL);
        assert_held(evcl_upload(q, &back, F32, EVCL_SHAPE(2), returned, sizeof returned, EVCL_AFTER(event)));
        evcl_gate_open(gate);
        assert_values(back, 3, i);

        event = evcl_join(q, EVCL_AFTER(evcl_gate_create(other)));
        assert_held(event);
        evcl_context_destroy(other);
        assert_ok(evcl_wait(event));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_wrapped_context_queue_and_buffer_stay_the_applications),
        DEVICE_TEST(a_wrapped_buffer_is_retained_while_work_needs_it),
        DEVICE_TEST(a_sub_buffer_is_tracked_as_a_view_of_its_parent),
        DEVICE_TEST(objects_that_cannot_be_wrapped),
        DEVICE_TEST(raw_work_goes_between_an_export_and_an_import),
        DEVICE_TEST(ended_events_are_exported_unless_they_failed),
        DEVICE_TEST(user_events_of_any_opencl_context_are_imported),
        DEVICE_TEST(a_failed_import_fails_what_depends_on_it_and_nothing_else),
        DEVICE_TEST(wait_lists_take_events_of_other_contexts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
