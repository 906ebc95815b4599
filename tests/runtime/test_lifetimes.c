/* Contexts leave nothing behind, and events that outlive theirs, or have failed, are clear errors. */
#include "support/replays.h"
#include "support/system.h"

#include <dirent.h>
#include <malloc.h>
#include <sched.h>
#include <time.h>

#define F32 EVCL_FLOAT32

enum {
    CONTEXTS = 1000,
    WARM_UP = 20,
    HEAP_NOISE = 16 * 1024 /* less than the smallest allocation for each context */
};

static void count_call(evcl_status status, void *calls)
{
    *(int *)calls += status == EVCL_OK;
}

/* Destroys `own` with everything still alive in it, and its work behind a closed gate. */
static void use_and_destroy(evcl_context *own)
{
    const float sent[2] = {1, 2};
    float received[2] = {0};
    int calls = 0;
    evcl_queue *queue;
    evcl_array x = {0}, cached = {0};
    evcl_recording *recording;
    void *pinned;
    assert_ok(evcl_queue_create(&queue, own, NULL));
    assert_ok(evcl_host_alloc(&pinned, own, 64));
    evcl_upload_cached(queue, &cached, F32, EVCL_SHAPE(2), sent, sizeof sent, NULL);
    evcl_upload_now(queue, &x, F32, EVCL_SHAPE(2), sent, sizeof sent, EVCL_AFTER(evcl_gate_create(own)));
    evcl_record_begin(queue);
    evcl_download(queue, received, sizeof received, x, NULL);
    evcl_record_end(queue, &recording);
    evcl_on_complete(evcl_replay(queue, recording, NULL, NULL), count_call, &calls);
    evcl_context_destroy(own);
    require(calls == 1);
    require_values(received[1] == 2);
}

static void cycle(int contexts, cl_context wrapped)
{
    for (int i = 0; i < contexts; i++) {
        evcl_context *own;
        assert_ok(wrapped ? evcl_context_wrap(&own, wrapped, NULL, NULL) : evcl_context_create(&own, NULL));
        use_and_destroy(own);
    }
}

/* 0 where the system has no such folder. */
static size_t count_entries(const char *folder)
{
    size_t count = 0;
    DIR *entries = opendir(folder);
    if (!entries)
        return 0;
    while (readdir(entries))
        count++;
    closedir(entries);
    return count;
}

static size_t open_files(void)
{
    return count_entries("/proc/self/fd");
}

static size_t threads(void)
{
    return count_entries("/proc/self/task");
}

static size_t heap_bytes(void)
{
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#else
    return 0;
#endif
}

static size_t references(void)
{
    cl_uint count = 0;
    require(clGetContextInfo(evcl_context_cl(ctx), CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL) ==
            CL_SUCCESS);
    return count;
}

/* The driver's threads may let go of things a little after the calls that release them have returned. */
#define assert_falls_to(measure, limit) check_falls_to(HERE, #measure, measure, limit)
static void check_falls_to(place at, const char *name, size_t (*measure)(void), size_t limit)
{
    for (time_t start = time(NULL); measure() > limit; sched_yield())
        if (time(NULL) - start > 10)
            fail_at(at, "%s stays at %zu, above %zu", name, measure(), limit);
}

/* What the driver itself loses over as many contexts is not evcl's. */
static size_t heap_lost_by_the_driver(int contexts)
{
    cl_device_id device = evcl_context_cl_device(ctx);
    size_t before = heap_bytes();
    for (int i = 0; i < contexts; i++) {
        cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
        require(context);
        clReleaseCommandQueue(clCreateCommandQueue(context, device, 0, NULL));
        clReleaseContext(context);
    }
    size_t after = heap_bytes();
    return after > before ? after - before : 0;
}

/* The allocator's per-thread caches count as used, and fill up unevenly. A leak shows in every batch. */
static void check_for_leaks(int contexts, cl_context wrapped, size_t allowance)
{
    cycle(WARM_UP, wrapped);
    size_t files = open_files(), tasks = threads(), heap;
    int batches = 0;
    do {
        require(++batches <= 3);
        heap = heap_bytes();
        cycle(contexts, wrapped);
    } while (heap_bytes() > heap + allowance);
    assert_falls_to(open_files, files);
    assert_falls_to(threads, tasks);
}

/* A GPU's driver takes a large part of a second over each context of its own. */
TEST(created_contexts_leak_nothing)
{
    int contexts = device_info().type == EVCL_DEVICE_CPU ? CONTEXTS : WARM_UP;
    check_for_leaks(contexts, NULL, HEAP_NOISE + heap_lost_by_the_driver(contexts));
}

TEST(wrapped_contexts_leak_nothing)
{
    size_t count = references();
    check_for_leaks(CONTEXTS, evcl_context_cl(ctx), HEAP_NOISE);
    assert_falls_to(references, count);
    assert_int_equal(references(), count);
}

static void check_every_call_refuses(evcl_event bad, evcl_status expected, const char *cause)
{
    static const float one = 1;
    const evcl_wait_list *after = EVCL_AFTER(bad);
    evcl_array x = FLOATS(1, 2), out = {0};
    evcl_foreign foreign;
    void *host, *first;
    double seconds;
    use_queue(EVCL_PARAMS(queue, .timing = true));
    assert_ok(evcl_host_alloc(&host, ctx, 64));
    begin_recording();
    evcl_recording *recording = end_recording();

    assert_refused(evcl_replay(q, recording, NULL, after), expected, cause);
    assert_refused(evcl_mark(q, after), expected, cause);
    assert_refused(evcl_upload_cached(q, &out, F32, EVCL_SHAPE(1), &one, sizeof one, after), expected, cause);
    assert_refused(evcl_mirror(q, &out, F32, EVCL_SHAPE(2), host, after), expected, cause);
    assert_int_equal(out.dtype, 0);
    assert_kept(evcl_map(q, &first, x, EVCL_MAP_READ_WRITE, after), expected, cause);
    assert_ok(evcl_map(q, &first, x, EVCL_MAP_READ_WRITE, NULL));
    assert_refused(evcl_unmap(q, first, after), expected, cause);
    const evcl_foreign_params *writing = EVCL_PARAMS(foreign, .write_count = 1, .writes = &x);
    assert_kept(evcl_foreign_begin(q, &foreign, writing, after), expected, cause);
    assert_ok(evcl_foreign_begin(q, &foreign, writing, NULL));
    assert_refused(evcl_foreign_end(q, &foreign, after), expected, cause);
    begin_recording();
    evcl_join(q, after);
    assert_kept(evcl_record_end(q, &recording), expected, cause);
    assert_fails(evcl_device_time(bad, &seconds), expected, "evcl_device_time");
    assert_fails(evcl_elapsed(bad, bad, &seconds), expected, "evcl_elapsed");
    assert_values(x, 1, 2);
}

TEST(an_event_of_a_destroyed_context_is_refused)
{
    int calls = 0;
    evcl_event orphan = evcl_join(q, EVCL_AFTER(evcl_gate_create(ctx)));
    use_context(NULL);
    check_every_call_refuses(orphan, EVCL_ERROR_HANDLE, "destroyed");
    assert_fails(evcl_on_complete(orphan, count_call, &calls), EVCL_ERROR_HANDLE, "destroyed");
}

TEST(the_event_of_a_refused_call_is_refused)
{
    check_every_call_refuses(evcl_fill(new_queue(NULL), NULL, evcl_int(0), NULL), EVCL_ERROR_ARGUMENT,
                             "wait list");
}

TEST(an_event_that_failed_on_the_device_is_refused)
{
    cl_event user = clCreateUserEvent(evcl_context_cl(ctx), NULL);
    evcl_event failed = evcl_join(new_queue(NULL), EVCL_AFTER(evcl_event_import(ctx, user)));
    clSetUserEventStatus(user, CL_INVALID_VALUE);
    clReleaseEvent(user);
    assert_int_equal(evcl_wait(failed), EVCL_ERROR_DEVICE);
    check_every_call_refuses(failed, EVCL_ERROR_DEVICE, "imported event");
}

TEST(a_destroyed_context_is_refused)
{
    void *host;
    assert_ok(evcl_host_alloc(&host, ctx, 64));
    evcl_context_destroy(ctx);
    assert_fails(evcl_host_free(ctx, host), EVCL_ERROR_HANDLE, "destroyed");
    assert_fails(evcl_host_alloc(&host, ctx, 64), EVCL_ERROR_HANDLE, "destroyed");
    assert_fails(evcl_trace_begin(ctx, path_of("%s/t.json", scratch_folder().text).text), EVCL_ERROR_HANDLE,
                 "destroyed");
    assert_fails(evcl_trace_end(ctx), EVCL_ERROR_HANDLE, "destroyed");
    assert_int_equal(evcl_record_begin(q), EVCL_ERROR_HANDLE);
    assert_int_equal(evcl_record_end(q, NULL), EVCL_ERROR_HANDLE);
}

/* Waiting would let the driver do the work on this thread, and hide that it has lost its own. */
TEST(queues_can_go_the_moment_their_work_ends)
{
    evcl_array x = FLOATS(0);
    for (int i = 0; i < 500; i++) {
        evcl_queue *brief;
        assert_ok(evcl_queue_create(&brief, ctx, NULL));
        evcl_event gate = evcl_gate_create(ctx);
        evcl_event added = evcl_add(brief, &x, x, evcl_int(1), EVCL_AFTER(gate));
        assert_ok(evcl_gate_open(gate));
        while (!evcl_done(added))
            sched_yield();
        evcl_queue_destroy(brief);
    }
    assert_values(x, 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(created_contexts_leak_nothing),
        DEVICE_TEST(wrapped_contexts_leak_nothing),
        DEVICE_TEST(an_event_of_a_destroyed_context_is_refused),
        DEVICE_TEST(the_event_of_a_refused_call_is_refused),
        DEVICE_TEST(an_event_that_failed_on_the_device_is_refused),
        DEVICE_TEST(a_destroyed_context_is_refused),
        DEVICE_TEST(queues_can_go_the_moment_their_work_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
