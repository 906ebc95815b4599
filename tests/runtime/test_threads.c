/* Threads that share a context. cmocka's assertions belong to the main thread, so workers only report. */
#include "support/device.h"

#include <pthread.h>

#define F32 EVCL_FLOAT32

enum {
    THREADS = 4,
    ADDS = 3000,
    LENGTH = 100
};

typedef struct worker {
    evcl_queue *queue;
    evcl_array array;
    int number;
    bool succeeded;
} worker;

static worker workers[THREADS];

static void run_workers(void *(*work)(void *), evcl_array shared)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        workers[i] =
            (worker){new_queue(NULL), shared.dtype ? shared : ramp(F32, EVCL_SHAPE(LENGTH), 0, 1), i, false};
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, work, &workers[i]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        if (!workers[i].succeeded)
            fail_at(HERE, "worker %d failed: %s", i, evcl_message(workers[i].queue));
}

static void *add_into_new_arrays(void *argument)
{
    worker *self = argument;
    for (int i = 0; i < ADDS; i++) {
        evcl_array next = {0};
        evcl_add(self->queue, &next, self->array, evcl_int(self->number + 1), NULL);
        evcl_free(&self->array);
        self->array = next;
    }
    self->succeeded = evcl_finish(self->queue) == EVCL_OK;
    return NULL;
}

TEST(each_thread_gets_its_own_scalars_and_buffers)
{
    run_workers(add_into_new_arrays, (evcl_array){0});
    for (int i = 0; i < THREADS; i++)
        assert_ramp(workers[i].array, ADDS * (i + 1), 1);
    assert_int_equal(counters().compiles + counters().cache_loads, 1);
    assert_int_equal(counters().in_flight, 0);
}

static void *add_in_place(void *argument)
{
    worker *self = argument;
    for (int i = 0; i < ADDS / 10; i++) {
        evcl_array share = evcl_retain(self->array);
        evcl_event event = evcl_add(self->queue, &share, share, evcl_int(self->number + 1), NULL);
        evcl_free(&share);
        if (i % 50 == self->number)
            evcl_wait(event);
    }
    self->succeeded = evcl_finish(self->queue) == EVCL_OK;
    return NULL;
}

TEST(no_update_of_a_shared_array_is_lost)
{
    evcl_array shared = ramp(F32, EVCL_SHAPE(LENGTH), 0, 1);
    run_workers(add_in_place, shared);
    assert_ramp(shared, ADDS, 1); /* a tenth as many adds, of 1 + 2 + 3 + 4 */
}

static void *fail_in_its_own_way(void *argument)
{
    worker *self = argument;
    char cause[32];
    snprintf(cause, sizeof cause, "index %d ", LENGTH + self->number);
    evcl_array bad = evcl_index(self->array, 0, LENGTH + self->number), out = {0};
    self->succeeded = true;
    for (int i = 0; i < ADDS; i++) {
        evcl_copy(self->queue, &out, bad, NULL);
        self->succeeded &=
            evcl_take_error(self->queue) == EVCL_ERROR_BOUNDS && strstr(evcl_message(self->queue), cause);
        self->succeeded &= evcl_array_status(bad) == EVCL_ERROR_BOUNDS && strstr(evcl_message(NULL), cause);
    }
    return NULL;
}

TEST(messages_do_not_mix)
{
    run_workers(fail_in_its_own_way, (evcl_array){0});
}

static void *use_contexts_of_its_own(void *argument)
{
    worker *self = argument;
    self->succeeded = true;
    for (int i = 0; i < 3; i++) {
        evcl_context *own = NULL;
        evcl_queue *queue = NULL;
        evcl_array x = {0};
        float value = 0;
        evcl_event gate = evcl_gate_create(ctx);
        evcl_context_create(&own, NULL);
        evcl_queue_create(&queue, own, NULL);
        evcl_full(queue, &x, F32, EVCL_SHAPE(1), evcl_int(self->number + 1), EVCL_AFTER(gate));
        evcl_download(queue, &value, sizeof value, x, NULL);
        evcl_gate_open(gate);
        self->succeeded &= evcl_finish(queue) == EVCL_OK && value == (float)(self->number + 1);
        evcl_context_destroy(own);
    }
    return NULL;
}

TEST(contexts_come_and_go_on_several_threads)
{
    run_workers(use_contexts_of_its_own, (evcl_array){0});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(each_thread_gets_its_own_scalars_and_buffers),
        DEVICE_TEST(no_update_of_a_shared_array_is_lost),
        DEVICE_TEST(messages_do_not_mix),
        DEVICE_TEST(contexts_come_and_go_on_several_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
