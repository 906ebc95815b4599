/* Matrix products from C: errors, outputs, ordering, replays and threads. Their values
 * over dtypes and shapes are in numpy/test_linalg.py. */
#include "support/replays.h"

#include <evcl/interop.h>

#include <pthread.h>

#define F32 EVCL_FLOAT32

enum {
    SMALL = 9,  /* a side within one tile */
    LARGE = 104 /* and one of several */
};

/* Small integers, so that every product is exact. */
static evcl_array random_matrix(int64_t rows, int64_t columns)
{
    double *values = allocate((size_t)(rows * columns) * sizeof *values);
    for (int64_t i = 0; i < rows * columns; i++)
        values[i] = (double)random_between(-4, 4);
    evcl_array matrix = vector_of(F32, values, (size_t)(rows * columns));
    free(values);
    return evcl_reshape(matrix, EVCL_SHAPE(rows, columns));
}

static evcl_array full_of_nans(int64_t rows, int64_t columns)
{
    return ramp(F32, EVCL_SHAPE(rows, columns), NAN, 0);
}

static double *product_on_host(evcl_array x, evcl_array y)
{
    int64_t m = x.shape[0], k = x.shape[1], n = y.shape[1];
    float *left = fetch(HERE, x), *right = fetch(HERE, y);
    double *product = allocate((size_t)(m * n) * sizeof *product);
    for (int64_t at = 0; at < m * n; at++)
        for (int64_t term = 0; term < k; term++)
            product[at] += (double)left[at / n * k + term] * right[term * n + at % n];
    free(left);
    free(right);
    return product;
}

#define assert_product(z, x, y) check_product(HERE, z, product_on_host(x, y))
static void check_product(place at, evcl_array z, double *expected)
{
    check_values(at, z, expected, (size_t)evcl_size(z));
    free(expected);
}

/* Defines a test for each size. */
#define BY_SIZE(name)               \
    static void name(int64_t side); \
    TEST(small_##name)              \
    {                               \
        begin_round(#name, 0);      \
        name(SMALL);                \
    }                               \
    TEST(large_##name)              \
    {                               \
        begin_round(#name, 1);      \
        name(LARGE);                \
    }                               \
    static void name(int64_t side)
#define BOTH_SIZES(name) DEVICE_TEST(small_##name), DEVICE_TEST(large_##name)

TEST(bad_input_is_refused_and_changes_nothing)
{
    evcl_array x = ramp(F32, EVCL_SHAPE(2, 3), 0, 1), y = ramp(F32, EVCL_SHAPE(3, 2), 0, 1), z = {0};
    evcl_array out = ramp(F32, EVCL_SHAPE(2, 2), 5, 1), integers = ramp(EVCL_INT32, EVCL_SHAPE(2, 2), 0, 1);
    const evcl_status shape = EVCL_ERROR_SHAPE;
    assert_refused(evcl_matmul(q, &out, x, x, NULL, NULL), shape, "(2,3) and (2,3), the summed axes");
    assert_refused(evcl_matmul(q, &out, x, evcl_float(2), NULL, NULL), shape, "y has no axes");
    assert_refused(evcl_matmul(q, &out, y, x, NULL, NULL), shape, "the result has shape (3,3)");
    assert_refused(evcl_matmul(q, &z, evcl_broadcast_to(x, EVCL_SHAPE(4, 2, 3)),
                               evcl_broadcast_to(y, EVCL_SHAPE(5, 3, 2)), NULL, NULL),
                   shape, "(4,2,3) and (5,3,2) do not broadcast");
    assert_refused(evcl_matmul(q, &integers, x, y, NULL, NULL), EVCL_ERROR_DTYPE, "same_kind");
    assert_refused(evcl_matmul(q, &z, x, y, EVCL_PARAMS(matmul, .dtype = EVCL_INT32), NULL), EVCL_ERROR_DTYPE,
                   "cannot hold products of float32");
    assert_refused(evcl_matmul(q, &z, x, y, EVCL_PARAMS(matmul, .reserved = {1}), NULL), EVCL_ERROR_ARGUMENT,
                   "reserved");
    assert_refused(evcl_matmul(q, NULL, x, y, NULL, NULL), EVCL_ERROR_ARGUMENT, "out is NULL");
    assert_refused(evcl_outer(q, &out, x, y, NULL, NULL), shape, "the result has shape (6,6)");
    assert_refused(evcl_tensordot(q, &z, x, y, NULL, NULL), shape,
                   "axis 0 of x has length 2, but axis 0 of y");
    assert_refused(evcl_tensordot(q, &z, evcl_index(x, 0, 0), y, NULL, NULL), shape, "lacks 2 axes");
    assert_refused(evcl_tensordot(q, &z, x, y, EVCL_PARAMS(tensordot, .x_axes = EVCL_AXES(2)), NULL), shape,
                   "axis 2");
    assert_refused(evcl_tensordot(q, &z, x, y, EVCL_PARAMS(tensordot, .y_axes = {.count = 99}), NULL), shape,
                   "99");
    assert_refused(evcl_tensordot(q, &z, x, y,
                                  EVCL_PARAMS(tensordot, .x_axes = EVCL_AXES(1), .y_axes = EVCL_AXES(0, 1)),
                                  NULL),
                   shape, "1 axes of x with 2 of y");
    const evcl_array deep = evcl_reshape(x, EVCL_SHAPE(1, 1, 1, 1, 1, 1, 1, 2, 3));
    assert_refused(evcl_tensordot(q, &z, deep, deep, EVCL_PARAMS(tensordot, .x_axes = EVCL_NO_AXES), NULL),
                   shape, "18 axes");
    assert_int_equal(z.dtype, 0);
    assert_ramp(out, 5, 1);
}

TEST(empty_products_follow_their_wait_lists)
{
    evcl_array x = random_matrix(2, 2), zeros = full_of_nans(2, 2), nothing = {0};
    evcl_event gate = evcl_gate_create(ctx);
    assert_held(evcl_matmul(q, &nothing, part(x, 0, 0), x, NULL, EVCL_AFTER(gate)));
    assert_held(evcl_matmul(q, &zeros, evcl_slice(x, 1, 0, 0, 1), part(x, 0, 0), NULL, EVCL_AFTER(gate)));
    evcl_gate_open(gate);
    assert_shape(nothing, 0, 2);
    assert_values(zeros, 0, 0, 0, 0);
}

/* Rows or columns with gaps between them, at an offset, in a buffer of other values. */
static evcl_array within(evcl_array (*make)(int64_t, int64_t), int64_t rows, int64_t columns, bool transposed)
{
    evcl_array whole = transposed ? make(columns + 1, rows + 3) : make(rows + 1, columns + 3);
    whole = evcl_slice(evcl_slice(whole, 0, 1, EVCL_NONE, 1), 1, 2, -1, 1);
    return transposed ? evcl_matrix_transpose(whole) : whole;
}

BY_SIZE(transposed_views_take_one_command)
{
    for (int turned = 0; turned < 8; turned++) {
        note_case("transposed: %d", turned);
        evcl_array x = within(random_matrix, side, side + 1, turned & 1);
        evcl_array y = within(random_matrix, side + 1, side + 2, turned & 2);
        evcl_array z = within(full_of_nans, side, side + 2, turned & 4);
        uint64_t before = counters().launches;
        evcl_matmul(q, &z, x, y, NULL, NULL);
        assert_int_equal(counters().launches, before + 1);
        assert_product(z, x, y);
        float *gap = fetch(HERE, evcl_as_strided(z, EVCL_SHAPE(2), (const int64_t[]){-1}));
        require(isnan(gap[1]));
        free(gap);
    }
}

BY_SIZE(outputs_may_overlap_or_have_any_layout)
{
    evcl_array x = random_matrix(side, side), y = random_matrix(side, side);
    evcl_array reversed = evcl_flip(full_of_nans(side, side), EVCL_DEFAULT_AXES);
    evcl_array complex = ramp(EVCL_COMPLEX64, EVCL_SHAPE(side, side), 0, 0);
    evcl_matmul(q, &reversed, evcl_flip(x, EVCL_DEFAULT_AXES), y, NULL, NULL);
    assert_product(reversed, evcl_flip(x, EVCL_DEFAULT_AXES), y);
    evcl_matmul(q, &complex, x, y, NULL, NULL);
    assert_product(complex, x, y);
    double *square = product_on_host(x, x);
    evcl_matmul(q, &x, x, x, NULL, NULL);
    check_product(HERE, x, square);
}

BY_SIZE(gated_products_hold_up_nothing_else)
{
    evcl_array x = random_matrix(side, side), y = random_matrix(side, side), late = full_of_nans(side, side);
    evcl_array first = {0}, second = {0}, free_ones[20] = {{0}};
    double *expected = product_on_host(x, y);
    float *source = fetch(HERE, x);
    use_queue(CHECKED);
    evcl_event gate = evcl_gate_create(ctx), other_gate = evcl_gate_create(ctx);
    evcl_event filled =
        evcl_upload(q, &late, F32, evcl_shape_of(x), source, evcl_nbytes(x), EVCL_AFTER(gate));
    evcl_event held = evcl_matmul(q, &first, late, y, NULL, EVCL_AFTER(filled));
    evcl_event also_held = evcl_matmul(q, &second, x, y, NULL, EVCL_AFTER(other_gate));
    for (size_t i = 0; i < COUNT(free_ones); i++)
        assert_ok(evcl_wait(evcl_matmul(q, &free_ones[i], x, y, NULL, NULL)));
    assert_held(also_held);
    evcl_gate_open(other_gate);
    assert_ok(evcl_wait(also_held));
    assert_held(held);
    evcl_gate_open(gate);
    assert_finishes(q);
    check_values(HERE, second, expected, (size_t)(side * side));
    check_values(HERE, free_ones[COUNT(free_ones) - 1], expected, (size_t)(side * side));
    check_product(HERE, first, expected);
    free(source);
}

BY_SIZE(replays_take_other_arrays_and_wait)
{
    evcl_array x = random_matrix(side, side), y = random_matrix(side, side), z = full_of_nans(side, side);
    /* One element further on, where no vector is aligned any more. */
    evcl_array moved = evcl_reshape(part(evcl_index(random_matrix(1, side * side + 1), 0, 0), 1, EVCL_NONE),
                                    evcl_shape_of(y));
    evcl_array target = evcl_reshape(part(evcl_index(full_of_nans(1, side * side + 1), 0, 0), 1, EVCL_NONE),
                                     evcl_shape_of(z));
    evcl_array unrelated = {0};
    begin_recording();
    evcl_matmul(q, &z, x, y, NULL, NULL);
    evcl_recording *recording = end_recording();
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event replayed = evcl_replay(q, recording, SWAPS({y, moved}, {z, target}), EVCL_AFTER(gate));
    evcl_replay(q, recording, NULL, NULL);
    assert_ok(evcl_wait(evcl_matmul(q, &unrelated, y, x, NULL, NULL)));
    assert_held(replayed);
    evcl_gate_open(gate);
    assert_product(target, x, moved);
    assert_product(z, x, y);
}

/* Only the application's barriers order the product between the gate and the read. */
TEST(a_wrapped_out_of_order_queue_orders_a_product)
{
    begin_round("wrapped queue", 0);
    cl_command_queue own = clCreateCommandQueue(evcl_context_cl(ctx), evcl_context_cl_device(ctx),
                                                CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (!own)
        skip();
    evcl_queue *wrapped;
    evcl_array x = random_matrix(LARGE, LARGE), z = full_of_nans(LARGE, LARGE), unrelated = {0};
    double *expected = product_on_host(x, x);
    static float actual[LARGE * LARGE];
    assert_finishes(q);
    assert_ok(evcl_queue_wrap(&wrapped, ctx, own, NULL));
    cl_event gate = clCreateUserEvent(evcl_context_cl(ctx), NULL);
    clEnqueueBarrierWithWaitList(own, 1, &gate, NULL);
    evcl_event product = evcl_matmul(wrapped, &z, x, x, NULL, NULL);
    clEnqueueBarrierWithWaitList(own, 0, NULL, NULL);
    clEnqueueReadBuffer(own, evcl_array_cl(z), CL_FALSE, 0, sizeof actual, actual, 0, NULL, NULL);
    assert_ok(evcl_wait(evcl_matmul(q, &unrelated, x, x, NULL, NULL)));
    const bool early = evcl_done(product);
    clSetUserEventStatus(gate, CL_COMPLETE);
    assert_int_equal(clFinish(own), CL_SUCCESS);
    require(!early);
    for (size_t i = 0; i < COUNT(actual); i++)
        require(actual[i] == expected[i]);
    assert_finishes(wrapped);
    free(expected);
    clReleaseEvent(gate);
    clReleaseCommandQueue(own);
}

typedef struct worker {
    pthread_t thread;
    evcl_queue *queue;
    evcl_array x, y, products[6];
    evcl_status status;
} worker;

/* Ever more rows, since PoCL aborts if a running kernel is launched wider than before. */
static void *multiply_growing(void *argument)
{
    worker *w = argument;
    for (int64_t i = 0; i < (int64_t)COUNT(w->products); i++)
        evcl_matmul(w->queue, &w->products[i], part(w->x, 0, (i + 1) * w->y.shape[0]), w->y, NULL, NULL);
    w->status = evcl_finish(w->queue);
    return NULL;
}

BY_SIZE(threads_multiply_at_once)
{
    worker workers[4];
    use_context(NULL); /* so that they race to set it up */
    for (worker *w = workers; w < workers + COUNT(workers); w++)
        *w = (worker){
            .queue = new_queue(NULL), .x = random_matrix(6 * side, side), .y = random_matrix(side, side)};
    for (worker *w = workers; w < workers + COUNT(workers); w++)
        assert_int_equal(pthread_create(&w->thread, NULL, multiply_growing, w), 0);
    for (worker *w = workers; w < workers + COUNT(workers); w++)
        pthread_join(w->thread, NULL);
    for (worker *w = workers; w < workers + COUNT(workers); w++) {
        check_status(HERE, w->status, EVCL_OK, w->queue, "");
        for (int64_t i = 0; i < (int64_t)COUNT(w->products); i++)
            assert_product(w->products[i], part(w->x, 0, (i + 1) * side), w->y);
    }
}

TEST(host_memory_need_not_be_aligned)
{
    evcl_array x = random_matrix(128, 128), z = {0};
    char *memory = aligned_alloc(128, evcl_nbytes(x) + 128);
    cl_mem buffer =
        clCreateBuffer(evcl_context_cl(ctx), CL_MEM_USE_HOST_PTR, evcl_nbytes(x), memory + 16, NULL);
    assert_ok(evcl_array_wrap(&z, ctx, buffer, F32, evcl_shape_of(x)));
    evcl_matmul(q, &z, x, x, NULL, NULL);
    assert_product(z, x, x);
    use_context(NULL);
    clReleaseMemObject(buffer);
    free(memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(bad_input_is_refused_and_changes_nothing),
        DEVICE_TEST(empty_products_follow_their_wait_lists),
        BOTH_SIZES(threads_multiply_at_once),
        BOTH_SIZES(transposed_views_take_one_command),
        BOTH_SIZES(outputs_may_overlap_or_have_any_layout),
        BOTH_SIZES(gated_products_hold_up_nothing_else),
        BOTH_SIZES(replays_take_other_arrays_and_wait),
        DEVICE_TEST(a_wrapped_out_of_order_queue_orders_a_product),
        DEVICE_TEST(host_memory_need_not_be_aligned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
