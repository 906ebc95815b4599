/* Lending arrays to other OpenCL code. */
#include "support/device.h"

#define READING(x) EVCL_PARAMS(foreign, .read_count = 1, .reads = &(x))
#define WRITING(x) EVCL_PARAMS(foreign, .write_count = 1, .writes = &(x))
#define assert_cl(call) assert_int_equal(call, CL_SUCCESS)

static evcl_foreign begin(const evcl_foreign_params *params, const evcl_wait_list *after)
{
    evcl_foreign foreign;
    check_status(HERE, evcl_foreign_begin(q, &foreign, params, after), EVCL_OK, q, "");
    return foreign;
}

/* out = x * x, by a kernel that evcl knows nothing of. */
static void enqueue_square(cl_command_queue queue, evcl_array out, evcl_array x)
{
    const char *source = "kernel void square(global float *out, global const float *x)"
                         "{ size_t i = get_global_id(0); out[i] = x[i] * x[i]; }";
    cl_program program = clCreateProgramWithSource(evcl_context_cl(ctx), 1, &source, NULL, NULL);
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "square", NULL);
    const cl_mem buffers[] = {evcl_array_cl(out), evcl_array_cl(x)};
    const size_t items = (size_t)evcl_size(x);
    for (cl_uint i = 0; i < 2; i++)
        assert_cl(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    assert_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

TEST(a_raw_kernel_sits_in_the_middle_of_a_gated_chain)
{
    for (evcl_dependencies mode = EVCL_DEPENDENCIES_INFERRED; mode <= EVCL_DEPENDENCIES_CHECKED; mode++) {
        use_queue(EVCL_PARAMS(queue, .dependencies = mode));
        bool listing = mode != EVCL_DEPENDENCIES_INFERRED;
        evcl_array x = FLOATS(1, 2), y = FLOATS(0, 0), apart = FLOATS(1, 2);
        uint64_t waits = counters().host_waits;
        evcl_event gate = evcl_gate_create(ctx), add = evcl_add(q, &x, x, evcl_int(1), EVCL_AFTER(gate));
        evcl_foreign foreign =
            begin(EVCL_PARAMS(foreign, .read_count = 1, .reads = &x, .write_count = 1, .writes = &y),
                  listing ? EVCL_AFTER(add) : NULL);
        enqueue_square(foreign.queue, y, x);
        evcl_event squared = evcl_foreign_end(q, &foreign, NULL);
        assert_null(foreign.queue);
        evcl_event last = evcl_add(q, &y, y, evcl_int(100), listing ? EVCL_AFTER(squared) : NULL);
        evcl_event overwrite = evcl_fill(q, &x, evcl_int(0), listing ? EVCL_AFTER(squared) : NULL);
        assert_int_equal(counters().host_waits, waits);

        assert_ok(evcl_wait(evcl_add(q, &apart, apart, evcl_int(1), NULL)));
        assert_held(squared);
        assert_held(last);
        assert_held(overwrite);
        evcl_gate_open(gate);
        assert_finishes(q);
        assert_values(y, 104, 109);
    }
}

TEST(the_end_follows_all_that_was_enqueued)
{
    evcl_array x = FLOATS(3, 4), seen = {0};
    cl_event user = clCreateUserEvent(evcl_context_cl(ctx), NULL);
    evcl_foreign foreign = begin(WRITING(x), NULL);
    assert_cl(clEnqueueBarrierWithWaitList(foreign.queue, 1, &user, NULL));
    enqueue_square(foreign.queue, x, x);
    evcl_foreign_end(q, &foreign, NULL);
    bool early = evcl_done(evcl_add(q, &seen, x, evcl_int(0), NULL));
    evcl_free(&x);
    assert_values(FLOATS(-1, -1), -1, -1);
    clSetUserEventStatus(user, CL_COMPLETE);
    clReleaseEvent(user);
    assert_false(early);
    assert_values(seen, 9, 16);
}

TEST(work_on_another_raw_queue_uses_the_wait_list_and_is_imported)
{
    cl_command_queue own = clCreateCommandQueue(evcl_context_cl(ctx), evcl_context_cl_device(ctx), 0, NULL);
    evcl_array x = FLOATS(1, 2);
    evcl_event gate = evcl_gate_create(ctx);
    evcl_add(q, &x, x, evcl_int(1), EVCL_AFTER(gate));
    evcl_foreign foreign = begin(WRITING(x), NULL);
    cl_event done;
    assert_true(foreign.wait_count > 0);
    assert_cl(clEnqueueBarrierWithWaitList(own, foreign.wait_count, foreign.wait_list, NULL));
    enqueue_square(own, x, x);
    assert_cl(clEnqueueMarkerWithWaitList(own, 0, NULL, &done));
    assert_cl(clFlush(own));
    evcl_event imported = evcl_event_import(ctx, done);
    clReleaseEvent(done);
    evcl_foreign_end(q, &foreign, EVCL_AFTER(imported));
    assert_held(imported);
    evcl_gate_open(gate);
    assert_values(x, 4, 9);
    clReleaseCommandQueue(own);
}

TEST(a_gated_access_does_not_hold_up_the_next)
{
    evcl_array x = FLOATS(1, 2), y = FLOATS(3, 4);
    evcl_foreign foreign = begin(WRITING(x), EVCL_AFTER(evcl_gate_create(ctx)));
    evcl_event held = evcl_foreign_end(q, &foreign, NULL);
    foreign = begin(WRITING(y), NULL);
    enqueue_square(foreign.queue, y, y);
    evcl_foreign_end(q, &foreign, NULL);
    assert_values(y, 9, 16);
    assert_held(held);
}

TEST(conflicts_are_refused_until_the_end)
{
    evcl_array x = FLOATS(1, 2, 3, 4, 5, 6, 7, 8), lent = part(x, 0, 4), y = {0};
    evcl_foreign second, foreign = begin(READING(lent), NULL);
    assert_values(lent, 1, 2, 3, 4);
    assert_refused(evcl_fill(q, &x, evcl_int(0), NULL), EVCL_ERROR_DEPENDENCY, "evcl_fill");
    assert_kept(evcl_foreign_begin(q, &second, WRITING(x), NULL), EVCL_ERROR_DEPENDENCY,
                "evcl_foreign_begin");
    second = begin(READING(x), NULL);
    assert_ok(evcl_wait(evcl_foreign_end(q, &foreign, NULL)));
    assert_refused(evcl_fill(q, &lent, evcl_int(0), NULL), EVCL_ERROR_DEPENDENCY, "evcl_fill");
    evcl_foreign_end(q, &second, NULL);

    foreign = begin(WRITING(lent), NULL);
    assert_refused(evcl_add(q, &y, x, evcl_int(1), NULL), EVCL_ERROR_DEPENDENCY, "evcl_add");
    assert_int_equal(evcl_wait(evcl_add(new_queue(EXPLICIT), &y, x, evcl_int(1), NULL)),
                     EVCL_ERROR_DEPENDENCY);
    evcl_foreign_end(q, &foreign, NULL);
    evcl_fill(q, EVCL_OUT(part(x, 4, 8)), evcl_int(0), NULL);
    assert_values(x, 1, 2, 3, 4, 0, 0, 0, 0);
}

TEST(many_accesses_are_open_at_a_time_each_with_its_own_queue)
{
    evcl_array x = FLOATS(1, 2);
    evcl_foreign open[40];
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < COUNT(open); i++) {
            open[i] = begin(READING(x), NULL);
            for (size_t k = 0; k < i; k++)
                assert_ptr_not_equal(open[i].queue, open[k].queue);
        }
        for (size_t i = 0; i < COUNT(open); i++)
            assert_ok(evcl_event_status(evcl_foreign_end(q, &open[i], NULL)));
    }
}

TEST(bad_beginnings)
{
    evcl_array x = FLOATS(1, 2), fixed = evcl_read_only(x), gone = FLOATS(1), stale = gone;
    evcl_free(&gone);
    evcl_foreign foreign;
    memset(&foreign, 1, sizeof foreign);
    assert_kept(evcl_foreign_begin(q, &foreign, WRITING(fixed), NULL), EVCL_ERROR_ARGUMENT, "read-only");
    require(!foreign.queue && !foreign.wait_count && !foreign.wait_list);
    assert_kept(evcl_foreign_begin(q, &foreign, READING(stale), NULL), EVCL_ERROR_HANDLE, "freed");
    assert_kept(evcl_foreign_begin(q, NULL, READING(x), NULL), EVCL_ERROR_ARGUMENT, "NULL");
    assert_kept(evcl_foreign_begin(q, &foreign, EVCL_PARAMS(foreign, .read_count = 1), NULL),
                EVCL_ERROR_ARGUMENT, "NULL");
    assert_ok(evcl_wait(evcl_fill(q, &x, evcl_int(0), NULL)));
}

TEST(an_access_ends_once_and_only_on_its_queue)
{
    evcl_array x = FLOATS(1, 2);
    evcl_foreign foreign = begin(WRITING(x), NULL), copy = foreign, stale = foreign;
    assert_int_equal(evcl_wait(evcl_foreign_end(new_queue(NULL), &copy, NULL)), EVCL_ERROR_HANDLE);
    assert_ok(evcl_wait(evcl_foreign_end(q, &foreign, NULL)));
    assert_refused(evcl_foreign_end(q, &foreign, NULL), EVCL_ERROR_HANDLE, "evcl_foreign_end");
    assert_refused(evcl_foreign_end(q, NULL, NULL), EVCL_ERROR_HANDLE, "evcl_foreign_end");
    foreign = begin(WRITING(x), NULL);
    assert_refused(evcl_foreign_end(q, &stale, NULL), EVCL_ERROR_HANDLE, "evcl_foreign_end");
    assert_ok(evcl_wait(evcl_foreign_end(q, &foreign, NULL)));
}

TEST(an_access_ends_in_spite_of_an_error)
{
    for (int listing = 0; listing <= 1; listing++) {
        evcl_array x = FLOATS(3, 4);
        evcl_event gate = evcl_gate_create(ctx);
        evcl_foreign foreign = begin(WRITING(x), EVCL_AFTER(gate));
        enqueue_square(foreign.queue, x, x);
        evcl_event refused = evcl_fill(listing ? new_queue(NULL) : q, NULL, evcl_int(0), NULL);
        evcl_foreign_end(q, &foreign, listing ? EVCL_AFTER(refused) : NULL);
        assert_int_equal(evcl_take_error(q), EVCL_ERROR_ARGUMENT);
        assert_held(evcl_add(q, &x, x, evcl_int(1), NULL));
        evcl_gate_open(gate);
        assert_values(x, 10, 17);
    }
}

TEST(destroying_the_queue_ends_its_accesses)
{
    evcl_array x = FLOATS(3, 4);
    enqueue_square(begin(WRITING(x), NULL).queue, x, x);
    use_queue(NULL);
    assert_values(x, 9, 16);
    begin(WRITING(x), EVCL_AFTER(evcl_gate_create(ctx))); /* left to the context's end */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_raw_kernel_sits_in_the_middle_of_a_gated_chain),
        DEVICE_TEST(the_end_follows_all_that_was_enqueued),
        DEVICE_TEST(work_on_another_raw_queue_uses_the_wait_list_and_is_imported),
        DEVICE_TEST(a_gated_access_does_not_hold_up_the_next),
        DEVICE_TEST(conflicts_are_refused_until_the_end),
        DEVICE_TEST(many_accesses_are_open_at_a_time_each_with_its_own_queue),
        DEVICE_TEST(bad_beginnings),
        DEVICE_TEST(an_access_ends_once_and_only_on_its_queue),
        DEVICE_TEST(an_access_ends_in_spite_of_an_error),
        DEVICE_TEST(destroying_the_queue_ends_its_accesses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
