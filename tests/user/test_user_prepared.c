/* Prepared calls. */
#include "support/user_kernels.h"

#include <pthread.h>

static evcl_prepared *prepare(const evcl_elementwise_kernel *kernel, const evcl_arguments *arguments)
{
    evcl_prepared *prepared;
    evcl_elementwise_prepare(q, &prepared, kernel, arguments, NULL);
    assert_finishes(q);
    return prepared;
}

/* The second run of each pair takes the plan that the first may have done without. */
static void run_twice(evcl_prepared *prepared)
{
    evcl_prepared_run(q, prepared, NULL);
    evcl_prepared_run(q, prepared, NULL);
}

TEST(preparing_runs_nothing_and_outlives_the_kernel)
{
    evcl_elementwise_kernel *axpy = AXPY;
    evcl_array z = FLOATS(0, 0);
    evcl_prepared *prepared = prepare(axpy, EVCL_ARGS(evcl_int(2), FLOATS(1, 2), FLOATS(10, 20), z));
    evcl_elementwise_kernel_destroy(axpy);
    assert_values(z, 0, 0);
    evcl_counters before = counters();
    assert_ok(evcl_wait(evcl_prepared_run(new_queue(NULL), prepared, NULL)));
    assert_values(z, 12, 24);
    assert_int_equal(counters().compiles + counters().cache_loads, before.compiles + before.cache_loads);
    evcl_prepared_destroy(prepared);
    assert_refused(evcl_prepared_run(q, prepared, NULL), EVCL_ERROR_HANDLE,
                   "the prepared call was destroyed");
    assert_fails(evcl_prepared_set_range(prepared, EVCL_RANGE(0, 1, 1)), EVCL_ERROR_HANDLE, "destroyed");
}

/* Any array may be any other, or overlap it, so a plan that is kept too long gives other values. */
TEST(any_sequence_of_changes_matches_the_host)
{
    enum {
        BUFFERS = 4,
        LENGTH = 6
    };
    float model[BUFFERS][LENGTH + 1], a = 1;
    evcl_array buffers[BUFFERS];
    int which[3] = {0, 1, 2}, offset[3] = {0}, stop = LENGTH;
    for (int b = 0; b < BUFFERS; b++) {
        buffers[b] = ramp(F32, EVCL_SHAPE(LENGTH + 1), b, 1);
        for (int i = 0; i <= LENGTH; i++)
            model[b][i] = (float)(b + i);
    }
    evcl_prepared *prepared =
        prepare(AXPY, EVCL_ARGS(evcl_float(a), part(buffers[0], 0, LENGTH), part(buffers[1], 0, LENGTH),
                                part(buffers[2], 0, LENGTH)));
    for (int round = 0; round < test_rounds(400); round++) {
        begin_round("changes", round);
        int64_t change = random_between(0, 7);
        if (change < 3) {
            which[change] = (int)random_between(0, BUFFERS - 1);
            offset[change] = one_in(6);
            evcl_prepared_set_argument(prepared, (size_t)change + 1,
                                       part(buffers[which[change]], offset[change], offset[change] + LENGTH));
        } else if (change == 3) {
            a = (float)random_between(-3, 3) / 4;
            evcl_prepared_set_argument(prepared, 0, evcl_float(a));
        } else if (change == 4) {
            stop = (int)random_between(0, LENGTH);
            evcl_prepared_set_range(prepared, EVCL_RANGE(0, stop, 1));
        }
        float results[LENGTH];
        for (int i = 0; i < stop; i++) {
            volatile float product = a * model[which[0]][offset[0] + i]; /* rounded, never fused */
            results[i] = product + model[which[1]][offset[1] + i];
        }
        memcpy(&model[which[2]][offset[2]], results, (size_t)stop * sizeof(float));
        evcl_prepared_run(q, prepared, NULL);
        float *found = fetch(HERE, buffers[which[2]]);
        for (int i = 0; i <= LENGTH; i++)
            require(found[i] == model[which[2]][i]);
        free(found);
    }
}

TEST(changes_are_checked_by_the_next_run)
{
    evcl_array x = INTS(1, 2), z = INTS(0, 0), freed = INTS(5, 5);
    evcl_prepared *prepared = prepare(ELEMENTWISE("char a, const int *x, int *z", "z[i] += a * x[i]"),
                                      EVCL_ARGS(evcl_int(1), x, z));
    assert_fails(evcl_prepared_set_argument(prepared, 3, x), EVCL_ERROR_ARGUMENT, "the index is 3");
    evcl_prepared_set_argument(prepared, 0, evcl_int(200));
    assert_refused(evcl_prepared_run(q, prepared, NULL), EVCL_ERROR_DTYPE, "a does not fit in int8");
    evcl_prepared_set_argument(prepared, 0, evcl_int(3));
    evcl_prepared_set_argument(prepared, 1, freed);
    run_twice(prepared);
    evcl_free(&freed);
    assert_refused(evcl_prepared_run(q, prepared, NULL), EVCL_ERROR_HANDLE, "x was freed");
    evcl_prepared_set_argument(prepared, 1, evcl_as_strided(INTS(1), EVCL_SHAPE(2), (int64_t[]){1}));
    assert_refused(evcl_prepared_run(q, prepared, NULL), EVCL_ERROR_BOUNDS, "reaches past its buffer");
    evcl_prepared_set_argument(prepared, 1, FLOATS(1, 2));
    assert_refused(evcl_prepared_run(q, prepared, NULL), EVCL_ERROR_DTYPE, "x must be int32");
    evcl_prepared_set_argument(prepared, 1, x);
    run_twice(prepared);
    assert_values(z, 36, 42);

    evcl_array absent = {0};
    assert_kept(evcl_elementwise_prepare(q, &prepared, AXPY, EVCL_ARGS(x, x, x, evcl_output(&absent)), NULL),
                EVCL_ERROR_ARGUMENT, "cannot allocate z");
    assert_null(prepared);
}

TEST(runs_join_the_dependency_tracker)
{
    evcl_array x = FLOATS(1, 2), z = FLOATS(0, 0);
    evcl_prepared *prepared = prepare(AXPY, EVCL_ARGS(evcl_int(1), x, z, z));
    evcl_event gate = evcl_gate_create(ctx);
    evcl_prepared_run(q, prepared, EVCL_AFTER(gate));
    evcl_prepared_set_argument(prepared, 0, evcl_int(10));
    assert_held(evcl_prepared_run(new_queue(NULL), prepared, NULL));
    evcl_queue *checked = new_queue(CHECKED);
    evcl_prepared_run(checked, prepared, NULL);
    assert_int_equal(evcl_take_error(checked), EVCL_ERROR_DEPENDENCY);
    evcl_gate_open(gate);
    assert_values(z, 11, 22);
}

TEST(a_run_can_be_recorded)
{
    evcl_array z = FLOATS(0, 0), a = evcl_variable(7, evcl_float(1));
    evcl_prepared *prepared = prepare(AXPY, EVCL_ARGS(a, FLOATS(1, 2), z, z));
    evcl_recording *recording;
    evcl_record_begin(q);
    run_twice(prepared);
    assert_ok(evcl_record_end(q, &recording));
    evcl_replay(q, recording, EVCL_PARAMS(replay, .swap_count = 1, .swaps = &(evcl_swap){a, evcl_int(5)}),
                NULL);
    assert_values(z, 10, 20);
}

TEST(a_long_reduction_gets_new_scratch_each_time)
{
    const evcl_shape shape = EVCL_SHAPE(300001);
    evcl_array totals = FLOATS(0, 0), ones = ramp(F32, shape, 1, 0);
    evcl_prepared *prepared;
    assert_ok(evcl_reduction_prepare(q, &prepared, evcl_index(totals, 0, 0), DOT,
                                     EVCL_ARGS(ones, ramp(F32, shape, 2, 0)), NULL));
    run_twice(prepared);
    evcl_prepared_set_argument(prepared, 2, evcl_index(totals, 0, 1));
    evcl_prepared_set_argument(prepared, 1, ramp(F32, shape, 3, 0));
    run_twice(prepared);
    assert_values(totals, 600002, 900003);
}

enum {
    THREADS = 4,
    RUNS = 300
};

typedef struct worker {
    evcl_queue *queue;
    evcl_prepared *prepared;
    evcl_array input;
} worker;

static void *run_many(void *subject)
{
    const worker *own = subject;
    for (int i = 0; i < RUNS; i++) {
        evcl_prepared_set_argument(own->prepared, 1, own->input);
        evcl_prepared_run(own->queue, own->prepared, NULL);
    }
    return NULL;
}

TEST(threads_share_a_prepared_call)
{
    evcl_array z = FLOATS(0, 0);
    evcl_prepared *prepared = prepare(AXPY, EVCL_ARGS(evcl_int(1), FLOATS(1, 2), z, z));
    worker workers[THREADS];
    pthread_t threads[THREADS];
    for (int t = 0; t < THREADS; t++)
        workers[t] = (worker){new_queue(NULL), prepared, FLOATS(1, 2)};
    for (int t = 0; t < THREADS; t++)
        assert_int_equal(pthread_create(&threads[t], NULL, run_many, &workers[t]), 0);
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t], NULL);
    for (int t = 0; t < THREADS; t++)
        assert_finishes(workers[t].queue);
    assert_values(z, THREADS * RUNS, 2 * THREADS * RUNS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(preparing_runs_nothing_and_outlives_the_kernel),
        DEVICE_TEST(any_sequence_of_changes_matches_the_host),
        DEVICE_TEST(changes_are_checked_by_the_next_run),
        DEVICE_TEST(runs_join_the_dependency_tracker),
        DEVICE_TEST(a_run_can_be_recorded),
        DEVICE_TEST(a_long_reduction_gets_new_scratch_each_time),
        DEVICE_TEST(threads_share_a_prepared_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
