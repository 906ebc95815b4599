/* Checks of ordering, failures and caches. They share one kernel, which adds a scalar to floats. */
#include "../os/system.h"
#include "base/os_draft.h"
#include "base/os_thread.h"
#include "check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LENGTH = 4096,
    BRANCHES = 8
};

static evcl_array zeros(int64_t length)
{
    return to_device(F32, EVCL_SHAPE(length), scratch(length, sizeof(double)));
}

static evcl_event increase(evcl_queue *queue, evcl_array *out, evcl_array x, int amount,
                           const evcl_wait_list *after)
{
    return evcl_add(queue, out, x, evcl_float(amount), after);
}

static void gates(void)
{
    evcl_queue *listed_only = new_queue(EVCL_DEPENDENCIES_EXPLICIT);
    evcl_array x[BRANCHES];
    evcl_event gate[BRANCHES], ends[BRANCHES];
    for (int k = 0; k < BRANCHES; k++) {
        x[k] = zeros(LENGTH);
        ends[k] = gate[k] = evcl_gate_create(ctx);
        for (int step = 0; step <= k; step++)
            ends[k] = increase(listed_only, &x[k], x[k], 1, EVCL_AFTER(ends[k]));
    }
    /* Each branch, and a join of it, has to overtake all those that were enqueued before it. */
    for (int k = BRANCHES - 1; k >= 0; k--) {
        expect_held("a kernel", ends[k]);
        evcl_gate_open(gate[k]);
        must_succeed(evcl_wait(evcl_join(listed_only, EVCL_AFTER(ends[k]))));
        EXPECT("a branch behind its own gate", x[k], LENGTH, EXACTLY, k + 1);
    }
    must_finish(listed_only);
}

static void dependencies(void)
{
    evcl_array x = zeros(LENGTH), y = {0}, z = {0};
    evcl_event gate = evcl_gate_create(ctx);
    increase(q, &x, x, 1, EVCL_AFTER(gate));
    increase(new_queue(EVCL_DEPENDENCIES_INFERRED), &y, x, 10, NULL);
    increase(new_queue(EVCL_DEPENDENCIES_INFERRED), &x, x, 100, NULL);
    evcl_event last = increase(new_queue(EVCL_DEPENDENCIES_INFERRED), &z, x, 1000, NULL);
    evcl_free(&x);
    must_succeed(evcl_pool_trim(ctx));
    expect_held("a reader on another queue", last);
    evcl_gate_open(gate);
    EXPECT("a read between two writes", y, LENGTH, EXACTLY, 11);
    EXPECT("a read of an array that was freed meanwhile", z, LENGTH, EXACTLY, 1101);
}

static void backlog(void)
{
    const int operations = 5000;
    evcl_array x = zeros(LENGTH);
    evcl_event gate = evcl_gate_create(ctx), last = gate;
    for (int k = 0; k < operations; k++)
        last = increase(q, &x, x, 1, EVCL_AFTER(last));
    expect_held("a long chain", last);
    evcl_gate_open(gate);
    EXPECT("a long chain", x, LENGTH, EXACTLY, operations);
}

static void wider_launches(void)
{
    evcl_array x[BRANCHES];
    for (int k = 0; k < BRANCHES; k++)
        x[k] = zeros((int64_t)LENGTH << k);
    for (int k = 0; k < BRANCHES; k++)
        for (int step = 0; step < 4; step++)
            increase(q, &x[k], x[k], 1, NULL);
    for (int k = 0; k < BRANCHES; k++)
        EXPECT("one kernel at growing sizes", x[k], (int64_t)LENGTH << k, EXACTLY, 4);
}

static void failed_events(void)
{
    evcl_array x = zeros(LENGTH), y = zeros(LENGTH);
    cl_event user = clCreateUserEvent(evcl_context_cl(ctx), NULL);
    evcl_event dependent = increase(q, &x, x, 1, EVCL_AFTER(evcl_event_import(ctx, user)));
    expect_held("work behind an imported event", dependent);
    clSetUserEventStatus(user, CL_INVALID_VALUE);
    clReleaseEvent(user);
    require(evcl_wait(dependent) != EVCL_OK, "work behind a failed event succeeded");
    require(evcl_finish(q) != EVCL_OK, "evcl_finish did not report a failed event");
    increase(q, &y, y, 1, NULL);
    EXPECT("work after a failure", y, LENGTH, EXACTLY, 1);
}

static void open_if_right(evcl_status status, void *gate)
{
    require(status == EVCL_OK, "a callback was told: %s", evcl_status_string(status));
    evcl_gate_open(*(evcl_event *)gate);
}

static void callbacks_and_timing(void)
{
    evcl_queue *timed;
    must_succeed(evcl_queue_create(&timed, ctx, EVCL_PARAMS(queue, .timing = true)));
    evcl_array x = zeros(1 << 20);
    evcl_event gate = evcl_gate_create(ctx), called = evcl_gate_create(ctx);
    evcl_event start = evcl_mark(timed, EVCL_AFTER(gate)),
               work = increase(timed, &x, x, 1, EVCL_AFTER(start));
    must_succeed(evcl_on_complete(work, open_if_right, &called));
    expect_held("a callback", called);
    evcl_gate_open(gate);
    must_succeed(evcl_wait(called));
    double seconds = 0, elapsed = 0;
    must_succeed(evcl_device_time(work, &seconds));
    must_succeed(evcl_elapsed(start, work, &elapsed));
    require(seconds > 0 && elapsed > 0 && seconds < 60 && elapsed < 60,
            "a short kernel took %g s, and ended %g s after a mark", seconds, elapsed);
}

static void *count_up(void *array)
{
    evcl_array *x = array;
    evcl_queue *own = new_queue(EVCL_DEPENDENCIES_INFERRED);
    for (int step = 0; step < 100; step++) {
        evcl_array next = {0};
        increase(own, &next, *x, 1, NULL);
        evcl_free(x);
        *x = next;
    }
    must_finish(own);
    return NULL;
}

static void threads(void)
{
    evi_thread thread[BRANCHES];
    evcl_array x[BRANCHES];
    for (int k = 0; k < BRANCHES; k++) {
        x[k] = zeros(LENGTH);
        require(evi_thread_start(&thread[k], count_up, &x[k]), "cannot start a thread");
    }
    for (int k = 0; k < BRANCHES; k++) {
        evi_thread_join(&thread[k]);
        EXPECT("a thread's own chain", x[k], LENGTH, EXACTLY, 100);
    }
}

static void replay(void)
{
    evcl_array x = zeros(LENGTH), y = zeros(LENGTH), step = evcl_variable(1, evcl_float(1));
    evcl_recording *recording;
    evcl_record_begin(q);
    evcl_add(q, &x, x, step, NULL);
    evcl_record_end(q, &recording);
    must_finish(q);
    const evcl_swap swaps[] = {{step, evcl_float(5)}, {x, y}};
    evcl_event gate = evcl_gate_create(ctx);
    for (size_t count = 0; count <= 2; count++)
        expect_held("a replay",
                    evcl_replay(q, recording, EVCL_PARAMS(replay, .swap_count = count, .swaps = swaps),
                                EVCL_AFTER(gate)));
    evcl_gate_open(gate);
    EXPECT("replays with a swapped scalar", x, LENGTH, EXACTLY, 6);
    EXPECT("a replay with a swapped array", y, LENGTH, EXACTLY, 5);
}

static uint64_t compiles_with_cache(const char *folder, const char *what)
{
    reopen_with_cache(folder);
    increase(q, fresh(), zeros(LENGTH), 7, NULL);
    EXPECT(what, result, LENGTH, EXACTLY, 7);
    evcl_counters done = {.size = sizeof done};
    must_succeed(evcl_context_counters(ctx, &done));
    reopen_with_cache(NULL);
    return done.compiles;
}

static const char *path_in(const char *folder, const evi_file_entry *entry)
{
    const size_t bytes = strlen(folder) + strlen(entry->name) + 2;
    char *path = scratch(1, bytes);
    snprintf(path, bytes, "%s/%s", folder, entry->name);
    return path;
}

static void halve_file(const evi_file_entry *entry, void *folder)
{
    const char *path = path_in(folder, entry);
    int64_t bytes;
    const int file = evi_os_open(path, &bytes);
    require(file >= 0, "cannot open %s", path);
    const size_t half = (size_t)bytes / 2;
    void *kept = scratch(1, half);
    require(evi_os_read(file, kept, half) >= 0 && evi_os_close(file) &&
                evi_os_replace_file(path, &(evi_piece){kept, half}, 1, false),
            "cannot shorten %s", path);
}

static void remove_file(const evi_file_entry *entry, void *folder)
{
    evi_os_remove(path_in(folder, entry));
}

static void kernel_cache(void)
{
    evi_text path = {0};
    require(make_temporary_folder(&path), "cannot make a temporary folder: %s", evi_os_error_text());
    char *folder = path.data;
    compiles_with_cache(folder, "a kernel from source");
    uint64_t from_whole = compiles_with_cache(folder, "a kernel from the cache");
    evi_os_list_files(folder, halve_file, folder);
    uint64_t from_damaged = compiles_with_cache(folder, "a kernel whose entry was cut short");
    evi_os_list_files(folder, remove_file, folder);
    remove_empty_folder(folder);
    evi_text_free(&path);
    require(from_whole == 0, "the driver did not take back its own binary, so every run will compile");
    require(from_damaged > 0, "a damaged entry was used");
}

const check runtime_checks[] = {
    {"gates", "work waits for its own gate, and for no other", gates},
    {"dependencies", "inferred edges across queues, and freeing what is in use", dependencies},
    {"backlog", "thousands of operations behind a gate", backlog},
    {"wider-launches", "a running kernel is launched again at larger sizes", wider_launches},
    {"failed-events", "a failed event is reported, and the queue goes on", failed_events},
    {"timing", "callbacks and device times", callbacks_and_timing},
    {"threads", "threads that share a context and its pool", threads},
    {"replay", "a recording, with swaps", replay},
    {"cache", "compiled kernels come back from disk, unless they are damaged", kernel_cache},
    {0},
};
