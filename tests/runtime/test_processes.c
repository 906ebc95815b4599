/* What concerns a whole process: forking, exiting, and a driver that starts with other limits. */
#include "support/device.h"
#include "support/system.h"

#include <unistd.h>

#define F32 EVCL_FLOAT32

#ifndef _WIN32
static bool everything_fails_after_a_fork(evcl_array x, evcl_event pending)
{
    evcl_context *other;
    evcl_array y = {0};
    int count;
    bool right = evcl_event_status(evcl_add(q, &y, x, x, NULL)) == EVCL_ERROR_FORKED;
    right &= evcl_finish(q) == EVCL_ERROR_FORKED && strstr(evcl_message(NULL), "fork");
    right &= evcl_wait(pending) == EVCL_ERROR_FORKED;
    right &= evcl_context_create(&other, NULL) == EVCL_ERROR_FORKED;
    right &= evcl_device_count(&count) == EVCL_ERROR_FORKED;
    evcl_free(&x);
    evcl_queue_destroy(q);
    evcl_context_destroy(ctx);
    return right;
}

TEST(a_forked_child_gets_errors_and_the_parent_goes_on)
{
    evcl_array x = FLOATS(1, 2);
    evcl_event gate = evcl_gate_create(ctx), pending = evcl_add(q, &x, x, evcl_int(1), EVCL_AFTER(gate));
    pid_t child = fork();
    require(child >= 0);
    if (child == 0) {
        alarm(60);
        _exit(!everything_fails_after_a_fork(x, pending));
    }
    assert_int_equal(wait_for_child(child), 0);
    evcl_gate_open(gate);
    assert_values(x, 2, 3);
}
#endif

static void queue_work(const evcl_wait_list *wait_for)
{
    evcl_array x = {0};
    evcl_ones(q, &x, F32, EVCL_SHAPE(4 * MIB), wait_for);
    for (int i = 0; i < 50; i++)
        evcl_add(q, &x, x, evcl_int(1), NULL);
    assert_ok(evcl_take_error(q));
}

static void leave_running_work(void)
{
    use_context(NULL);
    queue_work(NULL);
}

static void never_called(evcl_status status, void *user)
{
    (void)status, (void)user;
    _exit(1);
}

static void leave_gated_work(void)
{
    void *mapped;
    use_context(NULL);
    assert_ok(evcl_map(q, &mapped, FLOATS(1), EVCL_MAP_READ_WRITE, NULL));
    assert_ok(evcl_on_complete(evcl_gate_create(ctx), never_called, NULL));
    queue_work(EVCL_AFTER(evcl_gate_create(ctx)));
    queue_work(EVCL_AFTER(evcl_event_import(ctx, clCreateUserEvent(evcl_context_cl(ctx), NULL))));
}

TEST(returning_from_main_with_live_arrays_and_queued_work)
{
    path ours = path_of("EVCL_CACHE_DIR=%s", scratch_folder().text),
         drivers = path_of("POCL_CACHE_DIR=%s", scratch_folder().text);
    check_children_for_leaks(false);
    assert_child_succeeds("leave_running_work", ours.text, drivers.text);
    check_children_for_leaks(true);
    assert_child_succeeds("leave_running_work", ours.text, drivers.text);
    assert_child_succeeds("leave_gated_work", ours.text, drivers.text);
}

static void reduce_on_pocl(void)
{
    use_context(EVCL_PARAMS(context, .device = "pocl"));
    evcl_array x = ramp(EVCL_INT32, EVCL_SHAPE(100003), 0, 1), total = {0}, columns = {0};
    evcl_add(q, &x, x, evcl_int(1), NULL);
    assert_ramp(x, 1, 1);
    const int64_t lengths[] = {1, 11, 12, 13, 257, 4097, 100003};
    for (size_t i = 0; i < COUNT(lengths); i++) {
        evcl_sum(q, &total, part(x, 0, lengths[i]), NULL, NULL);
        assert_values(total, (double)lengths[i] * (double)(lengths[i] + 1) / 2);
    }
    evcl_sum(q, &columns, evcl_reshape(part(x, 0, 2000), EVCL_SHAPE(40, 50)),
             EVCL_PARAMS(sum, .axes = EVCL_AXES(0)), NULL);
    assert_ramp(columns, 39040, 40); /* 1 + 51 + ... + 1951 */
    evcl_context_destroy(ctx);
}

/* With groups of one, these are more than one dimension of a launch takes. */
static void add_in_millions_of_groups(void)
{
    enum {
        ROWS = 1500000
    };
    use_context(EVCL_PARAMS(context, .device = "pocl"));
    evcl_array x = {0};
    evcl_zeros(q, &x, EVCL_UINT8, EVCL_SHAPE(ROWS, 3), NULL);
    evcl_add(q, &x, x, VECTOR(EVCL_UINT8, 1, 2, 3), NULL);
    assert_values(evcl_index(x, 0, 0), 1, 2, 3);
    assert_values(evcl_index(x, 0, -1), 1, 2, 3);
}

#ifndef _WIN32
TEST(devices_with_small_work_groups)
{
    int index;
    if (evcl_device_choose("pocl", &index) != EVCL_OK)
        skip();
    assert_child_succeeds("reduce_on_pocl", "POCL_MAX_WORK_GROUP_SIZE=1");
    assert_child_succeeds("reduce_on_pocl", "POCL_MAX_WORK_GROUP_SIZE=12");
    assert_child_succeeds("add_in_millions_of_groups", "POCL_MAX_WORK_GROUP_SIZE=1");
}
#endif

int main(int argc, char **argv)
{
    const role roles[] = {
        ROLE(leave_running_work),
        ROLE(leave_gated_work),
        ROLE(reduce_on_pocl),
        ROLE(add_in_millions_of_groups),
    };
    if (play_role(argc, argv, roles, COUNT(roles)))
        return 0;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(returning_from_main_with_live_arrays_and_queued_work),
#ifndef _WIN32
        DEVICE_TEST(a_forked_child_gets_errors_and_the_parent_goes_on),
        cmocka_unit_test(devices_with_small_work_groups),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
