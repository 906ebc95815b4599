/* The sizes of raw launches, and their place among other work. */
#include "support/raw.h"
#include "support/replays.h"
#include "support/system.h"

#include <pthread.h>

#define F32 EVCL_FLOAT32

static const char ids[] = CL(kernel void ids(global int *out) {
    size_t at = 0;
    for (int d = 2; d >= 0; d--)
        at = at * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    out[at] = get_global_id(0) + 10 * get_global_id(1) + 100 * get_global_id(2) + 1000 * get_local_id(1);
});

TEST(three_dimensions_with_a_local_size_and_an_offset)
{
    evcl_raw_kernel *kernel = raw_kernel(ids, "ids", NULL);
    evcl_array out = ramp(EVCL_INT32, EVCL_SHAPE(8), 0, 0);
    const int second = limits_of(kernel).largest_group > 1 ? 1000 : 0;
    evcl_raw_run(q, kernel, EVCL_ARGS(out),
                 GRID(.global_size = EVCL_SHAPE(2, 2, 2), .local_size = EVCL_SHAPE(1, second ? 2 : 1, 1),
                      .global_offset = EVCL_SHAPE(1, 0, 3)),
                 NULL);
    assert_values(out, 301, 302, 311 + second, 312 + second, 401, 402, 411 + second, 412 + second);
}

TEST(bad_sizes_are_refused)
{
    evcl_raw_kernel *axpy = axpy_kernel();
    evcl_array x = FLOATS(1, 2, 3);
    const int64_t too_many = limits_of(axpy).largest_group + 1;
    const struct {
        const evcl_raw_run_params *params;
        evcl_status status;
        const char *cause;
    } rows[] = {
        {ITEMS(1, 1, 1, 1), EVCL_ERROR_SHAPE, "the limit is 3"},
        {ITEMS(-1), EVCL_ERROR_SHAPE, "global_size is (-1,)"},
        {ITEMS(INT64_MAX, 4), EVCL_ERROR_SHAPE, "overflows"},
        {GRID(.local_size = EVCL_SHAPE(0)), EVCL_ERROR_SHAPE, "below 1"},
        {GRID(.local_size = EVCL_SHAPE(1, 1)), EVCL_ERROR_SHAPE, "local_size has 2 dimensions"},
        {GRID(.global_offset = EVCL_SHAPE(-1)), EVCL_ERROR_SHAPE, "global_offset"},
        {GRID(.global_size = EVCL_SHAPE(too_many), .local_size = EVCL_SHAPE(too_many)),
         EVCL_ERROR_UNSUPPORTED, "too large"},
        {&(evcl_raw_run_params){0}, EVCL_ERROR_ARGUMENT, "size"},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        assert_refused(evcl_raw_run(q, axpy, EVCL_ARGS(evcl_int(1), x, x), rows[i].params, NULL),
                       rows[i].status, rows[i].cause);
    if (too_many > 2)
        assert_refused(
            evcl_raw_run(q, axpy, EVCL_ARGS(evcl_int(1), x, x), GRID(.local_size = EVCL_SHAPE(2)), NULL),
            EVCL_ERROR_SHAPE, "(2,) does not divide the global size (3,)");
    assert_refused(launch(axpy, evcl_int(1), evcl_none(), evcl_none()), EVCL_ERROR_ARGUMENT,
                   "global_size is needed");
    assert_values(x, 1, 2, 3);
}

TEST(local_memory_of_both_kinds_and_a_required_size)
{
    static const char source[] = "kernel void reverse(global int *x, local int *given);" CL(__attribute__((
        reqd_work_group_size(GROUP, 1, 1))) kernel void reverse(global int *x, local int *given) {
        local int own[GROUP];
        int id = get_local_id(0);
        own[id] = given[id] = x[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[get_global_id(0)] = own[GROUP - 1 - id] + given[GROUP - 1 - id];
    });
    const int64_t group = limits_of(axpy_kernel()).largest_group >= 8 ? 8 : 1, n = 1 << 18;
    evcl_raw_kernel *reverse = raw_kernel(
        source, "reverse", EVCL_PARAMS(raw_kernel, .options = group > 1 ? "-DGROUP=8" : "-DGROUP=1"));
    evcl_array x = part(ramp(EVCL_INT32, EVCL_SHAPE(n + 1), -1, 1), 1, n + 1), room = evcl_local_memory(32);
    launch(reverse, x, room);
    require(counters().launches == 1);
    int32_t *got = fetch(HERE, x);
    for (int64_t i = 0; i < n; i++)
        require(got[i] == 2 * (i ^ (group - 1)));
    free(got);

    assert_refused(evcl_raw_run(q, reverse, EVCL_ARGS(x, room), GRID(.local_size = EVCL_SHAPE(2)), NULL),
                   EVCL_ERROR_SHAPE, "requires a local size");
    assert_refused(launch(reverse, x, x), EVCL_ERROR_ARGUMENT, "takes evcl_local_memory()");
    assert_refused(launch(reverse, x, evcl_local_memory((size_t)limits_of(reverse).local_memory_bytes + 1)),
                   EVCL_ERROR_UNSUPPORTED, "local memory");
    assert_refused(launch(reverse, x, evcl_local_memory(SIZE_MAX)), EVCL_ERROR_UNSUPPORTED, "local memory");
}

TEST(an_empty_launch_follows_its_wait_list)
{
    evcl_raw_kernel *axpy = axpy_kernel();
    evcl_array none = part(FLOATS(1), 0, 0);
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event done = evcl_raw_run(q, axpy, EVCL_ARGS(evcl_int(1), none, none), NULL, EVCL_AFTER(gate));
    require(counters().launches == 0);
    assert_held(done);
    evcl_gate_open(gate);
    assert_ok(evcl_wait(done));
}

TEST(const_pointers_are_reads_and_others_writes)
{
    evcl_raw_kernel *axpy = axpy_kernel();
    evcl_queue *other = new_queue(NULL), *third = new_queue(NULL);
    evcl_array x = FLOATS(1), y = FLOATS(10), z = FLOATS(20), one = evcl_int(1);
    evcl_event gate = evcl_gate_create(ctx);
    evcl_raw_run(other, axpy, EVCL_ARGS(one, x, y), NULL, EVCL_AFTER(gate));
    assert_ok(evcl_wait(launch(axpy, one, x, z))); /* readers overlap */
    evcl_event overwrite = evcl_raw_run(third, axpy, EVCL_ARGS(one, z, x), NULL, NULL);
    assert_held(overwrite);
    evcl_gate_open(gate);
    assert_values(y, 11);
    assert_values(x, 22);
}

TEST(checked_mode_finds_a_missing_edge)
{
    evcl_raw_kernel *axpy = axpy_kernel();
    evcl_array x = FLOATS(1), y = FLOATS(10), one = evcl_int(1);
    use_queue(CHECKED);
    evcl_event first = launch(axpy, one, x, y);
    assert_refused(launch(axpy, one, y, x), EVCL_ERROR_DEPENDENCY, "evcl_raw_run(axpy)");
    evcl_raw_run(q, axpy, EVCL_ARGS(one, y, x), NULL, EVCL_AFTER(first));
    assert_finishes(q);
    assert_values(x, 12);
}

TEST(a_refused_launch_poisons_what_it_would_have_written)
{
    evcl_raw_kernel *axpy = axpy_kernel();
    evcl_queue *other = new_queue(NULL);
    evcl_array x = FLOATS(1), y = FLOATS(10), z = FLOATS(0), one = evcl_int(1);
    evcl_raw_run(other, axpy, EVCL_ARGS(x, x, y), NULL, NULL);
    assert_refused(launch(axpy, one, x, y), EVCL_ERROR_ARGUMENT, "y was not written");
    launch(axpy, one, x, z);
    assert_values(z, 1);
}

TEST(a_recording_outlives_its_kernel_and_takes_swaps)
{
    evcl_raw_kernel *axpy = axpy_kernel();
    evcl_array x = FLOATS(1, 2, 3), y = FLOATS(0, 0, 0), wide = ramp(F32, EVCL_SHAPE(5), 10, 0);
    evcl_array a = evcl_variable(0, evcl_float(1));
    begin_recording();
    launch(axpy, a, x, y);
    launch(axpy, evcl_int(100), x, y);
    evcl_recording *recording = end_recording();
    evcl_raw_kernel_destroy(axpy);
    assert_values(y, 0, 0, 0);
    evcl_replay(q, recording, NULL, NULL);
    evcl_replay(q, recording, SWAPS({a, evcl_float(0.5)}, {y, part(wide, 1, 4)}), NULL);
    assert_values(y, 101, 202, 303);
    assert_values(wide, 10, 110.5, 211, 311.5, 10);
}

TEST(a_stale_or_foreign_kernel_is_an_error)
{
    evcl_raw_kernel *axpy = axpy_kernel(), *gone = axpy_kernel();
    evcl_raw_kernel_info info = {.size = sizeof info};
    evcl_raw_kernel_destroy(gone);
    evcl_raw_kernel_destroy(gone);
    evcl_raw_kernel_destroy(NULL);
    assert_refused(evcl_raw_run(q, gone, NULL, NULL, NULL), EVCL_ERROR_HANDLE, "was destroyed");
    assert_refused(evcl_raw_run(q, NULL, NULL, NULL, NULL), EVCL_ERROR_ARGUMENT, "is NULL");
    assert_fails(evcl_raw_kernel_describe(gone, &info), EVCL_ERROR_HANDLE, "was destroyed");
    use_context(NULL);
    assert_refused(evcl_raw_run(q, axpy, NULL, NULL, NULL), EVCL_ERROR_HANDLE, "another context");
    assert_fails(evcl_raw_kernel_describe(axpy, &info), EVCL_ERROR_HANDLE, "destroyed");
}

/* PoCL 3.1 aborts under this unless the kernel was primed. */
TEST(ever_wider_launches_overlap)
{
    enum {
        LAUNCHES = 48,
        STEP = 1 << 12
    };
    evcl_raw_kernel *axpy = axpy_kernel();
    evcl_array x = ramp(F32, EVCL_SHAPE((int64_t)LAUNCHES * STEP), 1, 0), outputs[LAUNCHES];
    for (int64_t i = 0; i < LAUNCHES; i++)
        outputs[i] = ramp(F32, EVCL_SHAPE((i + 1) * STEP), 0, 0);
    evcl_event gate = evcl_gate_create(ctx);
    for (int64_t i = 0; i < LAUNCHES; i++)
        evcl_raw_run(
            q, axpy, EVCL_ARGS(evcl_int(i), x, outputs[i]),
            GRID(.global_size = EVCL_SHAPE((i + 1) * STEP - 64), .global_offset = EVCL_SHAPE(i % 3 ? 0 : 64)),
            EVCL_AFTER(gate));
    evcl_gate_open(gate);
    for (int64_t i = 0; i < LAUNCHES; i++)
        assert_ramp(part(outputs[i], 64, -64), (double)i, 0);
}

typedef struct worker {
    pthread_t thread;
    evcl_queue *queue;
    evcl_array x, y;
    int factor;
} worker;

static void *add_many_times(void *argument)
{
    const worker *self = argument;
    evcl_raw_kernel *axpy = NULL;
    evcl_raw_kernel_create(&axpy, ctx, AXPY_SOURCE, "axpy", NULL);
    for (int i = 0; i < 500; i++)
        evcl_raw_run(self->queue, axpy, EVCL_ARGS(evcl_int(self->factor), self->x, self->y), NULL, NULL);
    evcl_raw_kernel_destroy(axpy);
    return NULL;
}

TEST(threads_share_one_program)
{
    worker workers[4];
    for (int i = 0; i < 4; i++)
        workers[i] =
            (worker){.queue = new_queue(NULL), .x = FLOATS(1, 2, 3), .y = FLOATS(0, 0, 0), .factor = i + 1};
    for (int i = 0; i < 4; i++)
        require(pthread_create(&workers[i].thread, NULL, add_many_times, &workers[i]) == 0);
    for (int i = 0; i < 4; i++) {
        pthread_join(workers[i].thread, NULL);
        assert_finishes(workers[i].queue);
        assert_ramp(workers[i].y, 500 * (i + 1), 500 * (i + 1));
    }
    require(counters().compiles + counters().cache_loads == 1);
}

TEST(a_trace_names_the_kernel)
{
    path file = path_of("%s/trace.json", scratch_folder().text);
    evcl_raw_kernel *axpy = axpy_kernel();
    evcl_array x = FLOATS(1);
    assert_ok(evcl_trace_begin(ctx, file.text));
    launch(axpy, evcl_int(1), x, x);
    evcl_raw_kernel_destroy(axpy);
    assert_ok(evcl_trace_end(ctx));
    size_t bytes;
    char *text = read_file(file.text, &bytes);
    require(strstr(text, "\"name\":\"raw_run(axpy)\""));
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(ever_wider_launches_overlap),
        DEVICE_TEST(three_dimensions_with_a_local_size_and_an_offset),
        DEVICE_TEST(bad_sizes_are_refused),
        DEVICE_TEST(local_memory_of_both_kinds_and_a_required_size),
        DEVICE_TEST(an_empty_launch_follows_its_wait_list),
        DEVICE_TEST(const_pointers_are_reads_and_others_writes),
        DEVICE_TEST(checked_mode_finds_a_missing_edge),
        DEVICE_TEST(a_refused_launch_poisons_what_it_would_have_written),
        DEVICE_TEST(a_recording_outlives_its_kernel_and_takes_swaps),
        DEVICE_TEST(a_stale_or_foreign_kernel_is_an_error),
        DEVICE_TEST(threads_share_one_program),
        DEVICE_TEST(a_trace_names_the_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
