/* Convolution, subsampling and interpolation as operations: outputs, overlap, order, replay, threads and
 * errors. Their values are checked in tests/numpy/. */
#include "support/replays.h"

#include <pthread.h>

#define SAME(edge) EVCL_PARAMS(convolve, .mode = EVCL_CONVOLVE_SAME, .border = EVCL_BORDER_##edge)
#define SINGLE EVCL_PARAMS(interp, .dtype = EVCL_FLOAT32)

static evcl_array floats(evcl_shape shape)
{
    return ramp(EVCL_FLOAT32, shape, 0, 1);
}

/* For what no schedule affects, which would only compile every kernel again. */
static void skip_on_the_second_schedule(void)
{
    if (evcl_context_schedule(ctx) == EVCL_SCHEDULE_GPU && device_info().type == EVCL_DEVICE_CPU)
        skip();
}

TEST(a_strided_output_is_written_in_place_and_no_further)
{
    evcl_array whole = ramp(EVCL_FLOAT32, EVCL_SHAPE(9), -1, 0);
    evcl_convolve(q, EVCL_OUT(evcl_slice(whole, 0, 7, EVCL_NONE, -2)), FLOATS(1, 2, 3), FLOATS(1, 10), NULL,
                  NULL);
    assert_values(whole, -1, 30, -1, 23, -1, 12, -1, 1, -1);
}

TEST(inputs_that_overlap_the_output_are_read_first)
{
    skip_on_the_second_schedule();
    evcl_array x = floats(EVCL_SHAPE(20000)), k = FLOATS(1, 2, 3);
    evcl_correlate(q, EVCL_OUT(part(x, 2, 20000)), x, FLOATS(1, 1, 1),
                   EVCL_PARAMS(correlate, .mode = EVCL_CONVOLVE_VALID), NULL);
    assert_ramp(part(x, 2, 20000), 3, 3);
    evcl_convolve(q, &k, FLOATS(1, 10, 100), k, SAME(ZERO), NULL);
    assert_values(k, 12, 123, 230);
    evcl_convolve_adjoint(q, &k, k, FLOATS(0, 0, 1), SAME(CLAMP), NULL);
    assert_values(k, 135, 230, 0);
    x = FLOATS(1, 2, 3, 4);
    evcl_subsample_adjoint(q, &x, part(x, 0, 2), EVCL_SHAPE(4), EVCL_SHAPE(2), NULL, NULL);
    assert_values(x, 1, 0, 2, 0);
    x = FLOATS(2, 0.5, 0);
    evcl_interp(q, &x, x, FLOATS(0, 1, 2), x, SINGLE, NULL);
    assert_values(x, 0, 1.25, 2);
}

TEST(empty_arrays_stay_empty)
{
    const evcl_array k = floats(EVCL_SHAPE(2, 2)), none = floats(EVCL_SHAPE(0, 3));
    evcl_array out[5] = {0};
    evcl_convolve(q, &out[0], none, k, EVCL_PARAMS(convolve, .border = EVCL_BORDER_WRAP), NULL);
    evcl_convolve_adjoint(q, &out[1], out[0], k, NULL, NULL);
    evcl_subsample(q, &out[2], none, EVCL_SHAPE(2, 2), NULL, NULL);
    evcl_interp(q, &out[3], none, FLOATS(0), FLOATS(1), NULL, NULL);
    evcl_bilinear(q, &out[4], k, none, evcl_int(0), NULL, NULL);
    assert_finishes(q);
    for (size_t i = 0; i < COUNT(out); i++)
        assert_shape(out[i], 0, i == 0 ? 4 : i == 2 ? 2 : 3);
}

/* Enqueues every operation, each after the one before. */
static evcl_event chain(evcl_array x, evcl_array k, evcl_array points, evcl_array *out, evcl_event first)
{
    evcl_array a = {0}, b = {0}, c = {0}, d = {0}, e = {0};
    evcl_event last = evcl_convolve(q, &a, x, k, SAME(WRAP), EVCL_AFTER(first));
    last = evcl_subsample(q, &b, a, EVCL_SHAPE(2), NULL, EVCL_AFTER(last));
    last = evcl_subsample_adjoint(q, &c, b, EVCL_SHAPE(4), EVCL_SHAPE(2), NULL, EVCL_AFTER(last));
    last = evcl_convolve_adjoint(q, &d, c, k, SAME(WRAP), EVCL_AFTER(last));
    last = evcl_interp(q, &e, points, points, d, SINGLE, EVCL_AFTER(last));
    return evcl_bilinear(q, out, evcl_reshape(e, EVCL_SHAPE(2, 2)), points, points, NULL, EVCL_AFTER(last));
}

TEST(a_chain_waits_behind_a_gate)
{
    skip_on_the_second_schedule();
    const evcl_array x = FLOATS(0, 0, 0, 0), later = FLOATS(1, 2, 3, 4), k = FLOATS(1, 10);
    const evcl_array points = FLOATS(0, 0.5, 1, 2);
    evcl_array out = {0}, none = {0};
    use_queue(CHECKED);
    const evcl_event gate = evcl_gate_create(ctx);
    const evcl_event last = chain(x, k, points, &out, evcl_copy(q, EVCL_OUT(x), later, EVCL_AFTER(gate)));
    assert_held(last);
    assert_held(evcl_convolve(q, &none, part(x, 0, 0), k, NULL, EVCL_AFTER(gate)));
    evcl_gate_open(gate);
    assert_finishes(q);
    assert_values(out, 41, 176, 410, 0);
}

TEST(a_replay_takes_other_arrays_at_other_offsets)
{
    skip_on_the_second_schedule();
    const evcl_array x = FLOATS(1, 2, 3, 4), k = FLOATS(1, 10), points = FLOATS(0, 0.5, 1, 2);
    evcl_array out = {0};
    begin_recording();
    chain(x, k, points, &out, (evcl_event){0});
    evcl_recording *recording = end_recording();
    evcl_replay(q, recording, SWAPS({x, part(FLOATS(9, 4, 3, 2, 1), 1, 5)}, {k, part(FLOATS(9, 2, 1), 1, 3)}),
                NULL);
    assert_values(out, 18, 12, 9, 0);
    evcl_replay(q, recording, NULL, NULL);
    assert_values(out, 41, 176, 410, 0);
}

typedef struct worker {
    pthread_t thread;
    evcl_queue *queue;
    evcl_array x, kernel, out;
} worker;

static void *convolve_often(void *subject)
{
    worker *own = subject;
    for (int i = 0; i < 20; i++)
        evcl_convolve(own->queue, &own->out, own->x, own->kernel,
                      EVCL_PARAMS(convolve, .mode = EVCL_CONVOLVE_VALID), NULL);
    return NULL;
}

TEST(threads_share_one_kernel)
{
    worker workers[3];
    const evcl_array x = floats(EVCL_SHAPE(9000));
    for (size_t i = 0; i < COUNT(workers); i++)
        workers[i] = (worker){.queue = new_queue(NULL), .x = x, .kernel = FLOATS(1, (double)i)};
    for (size_t i = 0; i < COUNT(workers); i++)
        require(pthread_create(&workers[i].thread, NULL, convolve_often, &workers[i]) == 0);
    for (size_t i = 0; i < COUNT(workers); i++)
        require(pthread_join(workers[i].thread, NULL) == 0);
    for (size_t i = 0; i < COUNT(workers); i++) {
        assert_finishes(workers[i].queue);
        assert_ramp(workers[i].out, 1, 1 + (double)i);
    }
}

#define assert_bad_convolution(function, x, k, status, cause, ...)                           \
    assert_refused(evcl_##function(q, &out, x, k, EVCL_PARAMS(function, __VA_ARGS__), NULL), \
                   EVCL_ERROR_##status, cause)

TEST(bad_convolutions_are_refused)
{
    const evcl_array x = floats(EVCL_SHAPE(2, 3)), k = FLOATS(1, 2, 3, 4),
                     big = floats(EVCL_SHAPE(1, 1, 1, 1));
    const evcl_array vast = evcl_broadcast_to(VECTOR(EVCL_INT8, 1), EVCL_SHAPE(INT64_MAX));
    evcl_array out = {0};
    assert_bad_convolution(convolve, x, part(k, 0, 0), SHAPE, "kernel has shape (0,)", .mode = 0);
    assert_bad_convolution(convolve, big, big, SHAPE, "1 to 3 axes", .mode = 0);
    assert_bad_convolution(convolve, x, evcl_int(2), SHAPE, "1 to 3 axes", .mode = 0);
    assert_bad_convolution(convolve, k, x, SHAPE, "along 2 axes, but the array has 1", .mode = 0);
    assert_bad_convolution(convolve, x, k, SHAPE, "params.axes lists 2", .axes = EVCL_AXES(0, 1));
    assert_bad_convolution(convolve, x, k, SHAPE, "axis 2", .axes = EVCL_AXES(2));
    assert_bad_convolution(convolve, x, k, ARGUMENT, "params.mode is 3", .mode = 3);
    assert_bad_convolution(convolve, x, k, ARGUMENT, "params.border is 5", .border = 5);
    assert_bad_convolution(convolve, x, k, DTYPE, "99", .dtype = 99);
    assert_bad_convolution(convolve, x, k, DTYPE, "cannot hold products of float32", .dtype = EVCL_UINT8);
    assert_bad_convolution(correlate, VECTOR(EVCL_COMPLEX64, 1), k, DTYPE, "complex64",
                           .dtype = EVCL_FLOAT32);
    assert_bad_convolution(convolve, vast, vast, SHAPE, "overflows", .mode = 0);
    assert_bad_convolution(convolve, part(k, 0, 2), part(vast, 0, INT64_C(1) << 58), SHAPE, "2^56",
                           .mode = EVCL_CONVOLVE_SAME);
    assert_bad_convolution(correlate, x, k, SHAPE, "x has length 3 on axis 1", .mode = EVCL_CONVOLVE_VALID);
    assert_bad_convolution(correlate_adjoint, x, k, SHAPE, "y has length 3 on axis 1", .mode = 0);
    assert_int_equal(out.dtype, 0);
    assert_refused(evcl_convolve(q, EVCL_OUT(x), x, k, NULL, NULL), EVCL_ERROR_SHAPE, "(2,6)");
    assert_ramp(x, 0, 1);
}

TEST(bad_subsamplings_are_refused)
{
    const evcl_array x = floats(EVCL_SHAPE(2, 3));
    const evcl_shape two = EVCL_SHAPE(2);
    evcl_array out = {0};
    assert_refused(evcl_subsample(q, &out, x, EVCL_SHAPE(0), NULL, NULL), EVCL_ERROR_ARGUMENT, "below 1");
    assert_refused(evcl_subsample(q, &out, x, (evcl_shape){.ndim = 17}, NULL, NULL), EVCL_ERROR_SHAPE, "17");
    assert_refused(evcl_subsample(q, &out, x, two, EVCL_PARAMS(subsample, .starts = EVCL_SHAPE(-1)), NULL),
                   EVCL_ERROR_ARGUMENT, "below 0");
    assert_refused(evcl_subsample(q, &out, x, two, EVCL_PARAMS(subsample, .starts = EVCL_SHAPE(0, 0)), NULL),
                   EVCL_ERROR_SHAPE, "2 starts");
    assert_refused(evcl_subsample_adjoint(q, &out, x, EVCL_SHAPE(2, 7), two, NULL, NULL), EVCL_ERROR_SHAPE,
                   "subsamples to (2,4)");
    assert_int_equal(out.dtype, 0);
}

TEST(bad_interpolations_are_refused)
{
    const evcl_array x = FLOATS(1, 2), none = part(x, 0, 0), z = VECTOR(EVCL_COMPLEX64, 1, 2);
    const evcl_array grid = floats(EVCL_SHAPE(2, 2)), one = evcl_int(1);
    evcl_array out = {0};
    assert_refused(evcl_interp(q, &out, z, x, x, NULL, NULL), EVCL_ERROR_DTYPE, "x is complex64");
    assert_refused(evcl_interp(q, &out, x, grid, x, NULL, NULL), EVCL_ERROR_SHAPE, "xp has shape (2,2)");
    assert_refused(evcl_interp(q, &out, x, x, FLOATS(1), NULL, NULL), EVCL_ERROR_SHAPE, "equally long");
    assert_refused(evcl_interp(q, &out, x, none, none, NULL, NULL), EVCL_ERROR_SHAPE, "not empty");
    assert_refused(evcl_interp(q, &out, x, x, x, EVCL_PARAMS(interp, .left = x), NULL), EVCL_ERROR_SHAPE,
                   "params.left");
    assert_refused(evcl_interp(q, &out, x, x, x, EVCL_PARAMS(interp, .period = NAN), NULL),
                   EVCL_ERROR_ARGUMENT, "finite");
    assert_refused(evcl_interp(q, &out, x, x, x, EVCL_PARAMS(interp, .dtype = EVCL_INT32), NULL),
                   EVCL_ERROR_DTYPE, "int32");
    assert_refused(evcl_trilinear(q, &out, grid, one, one, one, NULL, NULL), EVCL_ERROR_SHAPE, "3 axes");
    assert_refused(evcl_bilinear(q, &out, part(grid, 0, 0), one, one, NULL, NULL), EVCL_ERROR_SHAPE,
                   "not empty");
    assert_refused(evcl_bilinear(q, &out, grid, one, z, NULL, NULL), EVCL_ERROR_DTYPE, "j is complex64");
    assert_refused(evcl_bilinear(q, &out, grid, x, FLOATS(1, 2, 3), NULL, NULL), EVCL_ERROR_SHAPE,
                   "broadcast");
    assert_refused(evcl_bilinear(q, &out, grid, x, x, EVCL_PARAMS(bilinear, .dtype = EVCL_UINT8), NULL),
                   EVCL_ERROR_DTYPE, "as uint8");
    assert_int_equal(out.dtype, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_strided_output_is_written_in_place_and_no_further),
        DEVICE_TEST(inputs_that_overlap_the_output_are_read_first),
        DEVICE_TEST(empty_arrays_stay_empty),
        DEVICE_TEST(a_chain_waits_behind_a_gate),
        DEVICE_TEST(a_replay_takes_other_arrays_at_other_offsets),
        DEVICE_TEST(threads_share_one_kernel),
        DEVICE_TEST(bad_convolutions_are_refused),
        DEVICE_TEST(bad_subsamplings_are_refused),
        DEVICE_TEST(bad_interpolations_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
