/* Arrays and events between processes: values, order, and failures that cross over. */
#define _DEFAULT_SOURCE /* NOLINT: the C library's own switch, for vfork() */
#include "support/peers.h"

#include <signal.h>

enum {
    LENGTH = 1003,
    ROUNDS = 60,
    MOST_WORKERS = 3
};

static bool works_in_place(void)
{
    const char *staging = getenv("EVCL_STAGING");
    return device_info().type == EVCL_DEVICE_CPU && device_info().shares_host_memory &&
           (!staging || strcmp(staging, "0") == 0);
}

TEST(hand_overs_copy_only_where_they_must)
{
    for (int copies = 0; copies < 4; copies++) {
        bool writer_copies = copies & 1, reader_copies = copies & 2;
        note_case("the writer copies: %d, the reader: %d", writer_copies, reader_copies);
        evcl_array written = new_shared_array(EVCL_INT16, EVCL_SHAPE(3, 2), writer_copies);
        evcl_array read = open_array(array_handle(written), reader_copies);
        require(read.dtype == EVCL_INT16);
        assert_shape(read, 3, 2);
        evcl_shared_array_acquire(q, &read, NULL);
        assert_values(read, 0, 0, 0, 0, 0, 0);

        evcl_upload_now(q, &written, EVCL_INT16, EVCL_SHAPE(3, 2), (int16_t[]){1, 2, 3, 4, 5, 6}, 12, NULL);
        const evcl_counters before = counters();
        evcl_event published = evcl_shared_array_publish(q, part(written, 1, 3), NULL);
        evcl_shared_array_acquire(q, EVCL_OUT(part(read, 1, 3)), EVCL_AFTER(published));
        require(counters().download_bytes - before.download_bytes ==
                (writer_copies || !works_in_place() ? 8 : 0));
        require(counters().upload_bytes - before.upload_bytes ==
                (reader_copies || !works_in_place() ? 8 : 0));
        assert_values(part(read, 1, 3), 3, 4, 5, 6);
        if (copies || !works_in_place())
            assert_values(part(read, 0, 1), 0, 0);
    }
}

TEST(large_empty_and_0d_arrays_are_shared)
{
    const evcl_shape shapes[] = {EVCL_SHAPE(4 * MIB + 5), EVCL_SHAPE(2, 0, 3), EVCL_SHAPE_0D};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        evcl_array written = new_shared_array(EVCL_INT32, shapes[i], true);
        evcl_array read = open_array(array_handle(written), i == 0);
        check_shape(HERE, read, shapes[i]);
        int32_t *values = fetch(HERE, ramp(EVCL_INT32, shapes[i], 7, 1));
        evcl_upload(q, &written, EVCL_INT32, shapes[i], values, evcl_nbytes(written), NULL);
        evcl_event published = evcl_shared_array_publish(q, written, NULL);
        evcl_free(&written);
        evcl_shared_array_acquire(q, &read, EVCL_AFTER(published));
        assert_ramp(read, 7, 1);
        free(values);
    }
}

/* Each round, the leader triples all of x, and then worker k adds k + 1 to its share. */
static evcl_array share_of(evcl_array x, int worker)
{
    return evcl_shard(x, worker, MOST_WORKERS);
}

static void enqueue_work(evcl_array x, int worker, evcl_shared_event *tripled, evcl_shared_event *added)
{
    evcl_array share = share_of(x, worker);
    uint64_t waits = counters().host_waits;
    for (uint64_t round = 1; round <= ROUNDS; round++) {
        evcl_shared_array_acquire(q, &share, EVCL_AFTER(evcl_shared_event_await(q, tripled, round, NULL)));
        evcl_add(q, &share, share, evcl_int(worker + 1), NULL);
        evcl_shared_event_signal(q, added, round, EVCL_AFTER(evcl_shared_array_publish(q, share, NULL)));
    }
    require(counters().host_waits == waits);
}

static void work(void)
{
    const peer leader = join_parent();
    const char *number = getenv("WORKER");
    require(number);
    int worker = *number - '0';
    evcl_array x = open_array(receive_handle(leader), worker == 1);
    evcl_shared_event *tripled = open_event(receive_handle(leader)), *added = new_shared_event();
    enqueue_work(x, worker, tripled, added);
    send_handle(leader, event_handle(added));
    assert_finishes(q);
    evcl_context_destroy(ctx);
}

static void lead(evcl_array x, evcl_shared_event *tripled, evcl_shared_event **added, int workers)
{
    static uint32_t expected[LENGTH];
    for (uint32_t i = 0; i < LENGTH; i++)
        expected[i] = i;
    evcl_event gate = evcl_gate_create(ctx), last = {0};
    evcl_upload_now(q, &x, EVCL_UINT32, EVCL_SHAPE(LENGTH), expected, sizeof expected, EVCL_AFTER(gate));
    uint64_t waits = counters().host_waits;
    for (uint64_t round = 1; round <= ROUNDS; round++) {
        evcl_multiply(q, &x, x, evcl_int(3), NULL);
        evcl_shared_event_signal(q, tripled, round, EVCL_AFTER(evcl_shared_array_publish(q, x, NULL)));
        for (int k = 0; k < workers; k++) {
            last = evcl_shared_event_await(q, added[k], round, NULL);
            evcl_shared_array_acquire(q, EVCL_OUT(share_of(x, k)), EVCL_AFTER(last));
        }
    }
    require(counters().host_waits == waits);
    assert_held(last);
    assert_ok(evcl_gate_open(gate));

    for (int k = 0; k < MOST_WORKERS; k++)
        for (int64_t i = 0; i < share_of(x, k).shape[0]; i++)
            for (int round = 0; round < ROUNDS; round++) {
                uint32_t *element = &expected[share_of(x, k).offset + i];
                *element = *element * 3 + (uint32_t)(k < workers ? k + 1 : 0);
            }
    uint32_t *found = fetch(HERE, x);
    assert_memory_equal(found, expected, sizeof expected);
    free(found);
    assert_finishes(q);
}

TEST(rounds_run_between_two_contexts_of_one_process)
{
    evcl_context *leader = ctx;
    evcl_queue *leaders_queue = q;
    evcl_array x = new_shared_array(EVCL_UINT32, EVCL_SHAPE(LENGTH), true);
    evcl_shared_event *tripled = new_shared_event();
    ctx = NULL;
    use_context(NULL);
    evcl_context *worker = ctx;
    evcl_shared_event *added = new_shared_event();
    enqueue_work(open_array(array_handle(x), false), 0, open_event(event_handle(tripled)), added);
    ctx = leader;
    q = leaders_queue;
    lead(x, tripled, (evcl_shared_event *[]){open_event(event_handle(added))}, 1);
    evcl_context_destroy(worker);
}

TEST(rounds_run_between_2_3_and_4_processes)
{
    for (int workers = 1; workers <= MOST_WORKERS; workers++) {
        note_case("%d workers", workers);
        evcl_array x = new_shared_array(EVCL_UINT32, EVCL_SHAPE(LENGTH), workers == 2);
        evcl_shared_event *tripled = new_shared_event(), *added[MOST_WORKERS];
        peer children[MOST_WORKERS];
        for (int k = 0; k < workers; k++) {
            children[k] = start_peer("work", path_of("WORKER=%d", k).text);
            send_handle(children[k], array_handle(x));
            send_handle(children[k], event_handle(tripled));
        }
        for (int k = 0; k < workers; k++)
            added[k] = open_event(receive_handle(children[k]));
        lead(x, tripled, added, workers);
        for (int k = 0; k < workers; k++)
            assert_int_equal(end_peer(children[k]), 0);
    }
}

TEST(signals_count_in_order_and_waits_in_any)
{
    evcl_shared_event *own = new_shared_event(), *opened = open_event(event_handle(own));
    evcl_event for_9 = evcl_shared_event_await(q, opened, 9, NULL);
    evcl_event for_2 = evcl_shared_event_await(q, opened, 2, NULL);
    evcl_event for_5 = evcl_shared_event_await(q, own, 5, NULL);
    assert_ok(evcl_wait(evcl_shared_event_await(q, opened, 0, NULL)));
    evcl_event gate = evcl_gate_create(ctx);
    evcl_shared_event_signal(q, own, 1, EVCL_AFTER(gate));
    assert_held(evcl_shared_event_signal(q, own, 5, NULL));
    assert_held(for_2);
    assert_ok(evcl_gate_open(gate));
    assert_ok(evcl_wait_all(EVCL_AFTER(for_2, for_5)));
    assert_held(for_9);

    gate = evcl_gate_create(ctx);
    evcl_shared_event_signal(q, own, UINT64_MAX, EVCL_AFTER(gate));
    evcl_shared_event_destroy(own);
    evcl_shared_event_destroy(opened);
    assert_held(for_9);
    assert_ok(evcl_gate_open(gate));
    assert_finishes(q);
}

/* The caller may be the one who has yet to signal. */
TEST(no_call_blocks_at_the_backlog_while_any_wait_is_open)
{
    enum {
        BACKLOG = 4
    };
    evcl_queue *other = new_queue(NULL);
    use_queue(EVCL_PARAMS(queue, .backlog = BACKLOG));
    evcl_shared_event *older = new_shared_event(), *newer = new_shared_event();
    evcl_event first = evcl_shared_event_await(other, older, 1, NULL);
    evcl_event second = evcl_shared_event_await(other, newer, 1, NULL);
    evcl_event last = evcl_join(q, EVCL_AFTER(first, second));
    evcl_shared_event_signal(other, newer, 1, NULL);
    assert_ok(evcl_wait(second));
    uint64_t waits = counters().host_waits;
    for (int i = 0; i < 3 * BACKLOG; i++)
        last = evcl_join(q, EVCL_AFTER(last));
    require(counters().host_waits == waits);
    evcl_shared_event_signal(other, older, 1, NULL);
    assert_finishes(q);
}

/* As it does under NVIDIA's driver when a forked child lives on. */
static void die_while_the_memory_stays(peer parent)
{
    /* NOLINTBEGIN(clang-analyzer-*.vfork,clang-analyzer-unix.Vfork): sharing the memory is the point */
    if (vfork() == 0) {
        kill(getppid(), SIGKILL);
        is_nudged(parent);
        _exit(0);
    }
    /* NOLINTEND(clang-analyzer-*.vfork,clang-analyzer-unix.Vfork) */
}

/* Publishes an array, signals 1, and at a nudge stops in the way that ENDING names. */
static void stop_early(void)
{
    const peer parent = join_parent();
    const char *ending = getenv("ENDING");
    require(ending);
    evcl_array x = new_shared_array(EVCL_INT32, EVCL_SHAPE(2), false);
    evcl_shared_event *event = new_shared_event();
    evcl_event gate = evcl_gate_create(ctx);
    evcl_upload_now(q, &x, EVCL_INT32, EVCL_SHAPE(2), (int32_t[]){8, 9}, 8, EVCL_AFTER(gate));
    evcl_event first =
        evcl_shared_event_signal(q, event, 1, EVCL_AFTER(evcl_shared_array_publish(q, x, NULL)));
    send_handle(parent, array_handle(x));
    send_handle(parent, event_handle(event));
    require(is_nudged(parent));

    /* These come while the first signal is still in flight. */
    if (strcmp(ending, "fail") == 0) {
        evcl_event doomed = evcl_gate_create(ctx);
        evcl_shared_event_signal(q, event, 2, EVCL_AFTER(evcl_join(q, EVCL_AFTER(doomed))));
        evcl_shared_event_signal(q, event, 3, NULL);
        assert_ok(evcl_gate_fail(doomed, EVCL_ERROR_IO, "the camera is unplugged"));
    } else if (strcmp(ending, "refuse") == 0) {
        evcl_add(q, &x, x, ramp(EVCL_INT32, EVCL_SHAPE(3), 0, 1), NULL);
        assert_refused(evcl_shared_event_signal(q, event, 2, NULL), EVCL_ERROR_SHAPE, "broadcast");
        assert_refused(evcl_shared_event_signal(q, event, 3, NULL), EVCL_ERROR_PEER, "has ended");
    } else if (strcmp(ending, "destroy-event") == 0) {
        evcl_shared_event_destroy(event);
    }
    assert_ok(evcl_gate_open(gate));
    if (strcmp(ending, "exit") == 0)
        exit(0);
    assert_ok(evcl_wait(first));
    if (strcmp(ending, "destroy-context") == 0)
        evcl_context_destroy(ctx);
    if (strcmp(ending, "kill") == 0 || (strcmp(ending, "fork-and-kill") == 0 && fork() > 0))
        raise(SIGKILL);
    if (strcmp(ending, "leave-memory") == 0)
        die_while_the_memory_stays(parent);
    is_nudged(parent); /* the wait must fail while this process, or its forked child, lives on */
    _exit(0);
}

TEST(a_count_that_cannot_be_reached_is_an_error)
{
    static const struct {
        const char *ending, *cause;
        int exit_status;
    } cases[] = {
        {"fail", "the camera is unplugged", 0},
        {"refuse", "evcl_add: shapes", 0},
        {"destroy-event", "it was destroyed", 0},
        {"destroy-context", "its context was destroyed", 0},
        {"exit", "has ended", 0},
        {"kill", "has ended", 128 + SIGKILL},
        {"fork-and-kill", "has ended", 128 + SIGKILL},
        {"leave-memory", "has ended", 128 + SIGKILL},
    };
    evcl_queue *other = new_queue(NULL);
    for (size_t i = 0; i < COUNT(cases); i++) {
        note_case("%s", cases[i].ending);
        const peer child = start_peer("stop_early", path_of("ENDING=%s", cases[i].ending).text);
        evcl_array x = open_array(receive_handle(child), i % 2);
        const evcl_shared_handle handle = receive_handle(child);
        evcl_shared_event *event = open_event(handle);
        evcl_event reached = evcl_shared_event_await(q, event, 1, NULL);
        evcl_event dependent = evcl_join(other, EVCL_AFTER(evcl_shared_event_await(other, event, 2, NULL)));
        assert_held(reached);
        assert_held(dependent);
        nudge(child);
        assert_fails(evcl_wait(dependent), EVCL_ERROR_PEER, cases[i].cause);
        check_status(HERE, evcl_finish(other), EVCL_ERROR_PEER, other, "stopped at count 1");
        assert_ok(evcl_wait(reached));
        assert_int_equal(end_peer(child), cases[i].exit_status);

        evcl_shared_array_acquire(q, &x, EVCL_AFTER(evcl_shared_event_await(q, event, 1, NULL)));
        assert_values(x, 8, 9);
        assert_refused(evcl_shared_event_await(q, event, 3, NULL), EVCL_ERROR_PEER, cases[i].cause);
        assert_fails(evcl_shared_event_open(&event, ctx, handle.text), EVCL_ERROR_HANDLE, "stale");
    }
}

/* Passes the parent's count on, and is destroyed while it waits for more. */
static void relay(void)
{
    const peer parent = join_parent();
    evcl_shared_event *from = open_event(receive_handle(parent)), *to = new_shared_event();
    evcl_shared_event_signal(q, to, 1, EVCL_AFTER(evcl_shared_event_await(q, from, 1, NULL)));
    send_handle(parent, event_handle(to));
    require(is_nudged(parent));
    evcl_context_destroy(ctx);
}

TEST(destroying_a_context_fails_its_waits_and_what_follows_them)
{
    const peer child = start_peer("relay", NULL);
    send_handle(child, event_handle(new_shared_event()));
    evcl_event relayed = evcl_shared_event_await(q, open_event(receive_handle(child)), 1, NULL);
    assert_held(relayed);
    nudge(child);
    assert_fails(evcl_wait(relayed), EVCL_ERROR_PEER, "destroyed while it awaited");
    assert_int_equal(end_peer(child), 0);
}

TEST(bad_calls_are_refused)
{
    evcl_array x = new_shared_array(EVCL_FLOAT32, EVCL_SHAPE(4, 2), false), plain = FLOATS(1), out = {0};
    evcl_shared_handle handle;
    assert_refused(evcl_shared_array_create(q, &plain, EVCL_FLOAT32, EVCL_SHAPE(1), NULL, NULL),
                   EVCL_ERROR_ARGUMENT, "zeroed");
    assert_refused(evcl_shared_array_create(q, &out, EVCL_FLOAT32, EVCL_SHAPE(-1), NULL, NULL),
                   EVCL_ERROR_SHAPE, "");
    assert_refused(evcl_shared_array_create(q, &out, EVCL_INT8, EVCL_SHAPE(INT64_C(1) << 50), NULL, NULL),
                   EVCL_ERROR_OUT_OF_MEMORY, "largest buffer");
    assert_refused(evcl_shared_array_open(q, &out, NULL, NULL, NULL), EVCL_ERROR_ARGUMENT, "handle is NULL");
    assert_refused(evcl_shared_array_open(q, NULL, array_handle(x).text, NULL, NULL), EVCL_ERROR_ARGUMENT,
                   "out is NULL");
    assert_fails(evcl_shared_array_export(NULL, x), EVCL_ERROR_ARGUMENT, "handle is NULL");
    assert_fails(evcl_shared_array_export(&handle, plain), EVCL_ERROR_ARGUMENT, "not from evcl_shared");
    assert_fails(evcl_shared_array_export(&handle, part(x, 0, 2)), EVCL_ERROR_ARGUMENT, "a view");
    assert_fails(evcl_shared_array_export(&handle, out), EVCL_ERROR_HANDLE, "zeroed");
    assert_refused(evcl_shared_array_publish(q, plain, NULL), EVCL_ERROR_ARGUMENT, "not from evcl_shared");
    assert_refused(evcl_shared_array_publish(q, evcl_int(1), NULL), EVCL_ERROR_ARGUMENT,
                   "not from evcl_shared");
    assert_refused(evcl_shared_array_publish(q, evcl_index(x, 1, 0), NULL), EVCL_ERROR_ARGUMENT,
                   "contiguous");
    assert_refused(evcl_shared_array_acquire(q, &out, NULL), EVCL_ERROR_HANDLE, "zeroed");
    assert_refused(evcl_shared_array_acquire(q, NULL, NULL), EVCL_ERROR_ARGUMENT, "out is NULL");

    evcl_shared_event *own = new_shared_event(), *opened = open_event(event_handle(own));
    assert_fails(evcl_shared_event_create(NULL, ctx), EVCL_ERROR_ARGUMENT, "event is NULL");
    assert_fails(evcl_shared_event_export(&handle, NULL), EVCL_ERROR_ARGUMENT, "shared event is NULL");
    assert_refused(evcl_shared_event_await(q, NULL, 1, NULL), EVCL_ERROR_ARGUMENT, "shared event is NULL");
    assert_refused(evcl_shared_event_signal(q, opened, 1, NULL), EVCL_ERROR_ARGUMENT, "only its creator");
    evcl_shared_event_signal(q, own, 4, NULL);
    assert_refused(evcl_shared_event_signal(q, own, 4, NULL), EVCL_ERROR_ARGUMENT, "more than 4");
    evcl_shared_event_signal(q, own, 5, NULL);
    assert_ok(evcl_wait(evcl_shared_event_await(q, opened, 5, NULL)));

    evcl_recording *recording;
    assert_ok(evcl_record_begin(q));
    assert_refused(evcl_shared_array_publish(q, x, NULL), EVCL_ERROR_ARGUMENT, "recording");
    assert_refused(evcl_shared_event_await(q, opened, 1, NULL), EVCL_ERROR_ARGUMENT, "recording");
    evcl_record_end(q, &recording);
    evcl_take_error(q);

    evcl_shared_event_destroy(own);
    evcl_shared_event_destroy(own);
    evcl_shared_event_destroy(NULL);
    assert_refused(evcl_shared_event_signal(q, own, 6, NULL), EVCL_ERROR_HANDLE, "was destroyed");
}

int main(int argc, char **argv)
{
    static const role roles[] = {ROLE(work), ROLE(stop_early), ROLE(relay)};
    if (play_role(argc, argv, roles, COUNT(roles)))
        return 0;
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(hand_overs_copy_only_where_they_must),
        DEVICE_TEST(large_empty_and_0d_arrays_are_shared),
        DEVICE_TEST(rounds_run_between_two_contexts_of_one_process),
        DEVICE_TEST(rounds_run_between_2_3_and_4_processes),
        DEVICE_TEST(signals_count_in_order_and_waits_in_any),
        DEVICE_TEST(no_call_blocks_at_the_backlog_while_any_wait_is_open),
        DEVICE_TEST(a_count_that_cannot_be_reached_is_an_error),
        DEVICE_TEST(destroying_a_context_fails_its_waits_and_what_follows_them),
        DEVICE_TEST(bad_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
