/* FFTs in the event graph: errors, gates, overlap, replay, threads and the cache of plans. Nearly all use one
 * shape, since each other costs a compilation. tests/numpy/test_fft.py varies the arguments. */
#include "support/replays.h"
#include "support/system.h"

#include <evcl/interop.h>

#include <complex.h>
#include <locale.h>
#include <pthread.h>

#define C64 EVCL_COMPLEX64
#define GRID EVCL_SHAPE(ROWS, COLUMNS)

enum {
    ROWS = 6,
    COLUMNS = 8,
    SIZE = ROWS * COLUMNS,
    THREADS = 4,
    MOST_PLANS = 64
};

static bool has_vkfft(void)
{
    evcl_array none = {0}, out = {0};
    evcl_zeros(q, &none, C64, EVCL_SHAPE(0, 1), NULL);
    evcl_fft(q, &out, none, NULL, NULL);
    return evcl_finish(q) != EVCL_ERROR_UNSUPPORTED;
}

static void skip_unless_transforming(void)
{
    if (!has_vkfft())
        skip();
}

/* Work-groups too small for VkFFT get a pass for each prime factor, and a copy. */
static bool goes_in_passes(void)
{
    size_t largest = 0;
    clGetDeviceInfo(evcl_context_cl_device(ctx), CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof largest, &largest,
                    NULL);
    return largest < 64 && evcl_context_schedule(ctx) == EVCL_SCHEDULE_GPU;
}

/* The CPU schedule has a kernel of its own for these lengths. */
static void skip_unless_planning(void)
{
    if (!has_vkfft() || evcl_context_schedule(ctx) == EVCL_SCHEDULE_CPU)
        skip();
}

static float complex sample(int64_t seed, int64_t index)
{
    return (float)((index * index + 7 * seed) % 13 - 6) + (float)((index * 5 + seed) % 11 - 5) * I;
}

/* Samples of one seed in the shape, `offset` elements into a buffer. */
static evcl_array samples(int seed, evcl_shape shape, int64_t offset)
{
    int64_t count = offset + shape_size(&shape);
    float complex *host = allocate((size_t)count * sizeof *host);
    for (int64_t i = offset; i < count; i++)
        host[i] = sample(seed, i - offset);
    evcl_array x = {0};
    evcl_upload(q, &x, C64, EVCL_SHAPE(count), host, (size_t)count * sizeof *host, NULL);
    assert_finishes(q);
    free(host);
    return evcl_reshape(part(x, offset, count), shape);
}

/* By the definition, over both axes of a matrix, in up to 256 of its terms. */
#define assert_spectrum(x, seed) check_spectrum(HERE, x, seed)
static void check_spectrum(place at, evcl_array x, int seed)
{
    float complex *actual = fetch(at, x);
    int64_t rows = x.shape[0], columns = x.shape[1], size = rows * columns;
    for (int64_t k = 0; k < size; k += size / 256 + 1) {
        double complex expected = 0;
        for (int64_t j = 0; j < size; j++) {
            int64_t turn =
                (j / columns * (k / columns) * columns + j % columns * (k % columns) * rows) % size;
            expected += sample(seed, j) * cexp(-2 * M_PI * I * (double)turn / (double)size);
        }
        if (!(cabs(actual[k] - expected) <= 2e-6 * (double)size))
            fail_at(at, "term %d is off by %g", (int)k, cabs(actual[k] - expected));
    }
    free(actual);
}

TEST(without_vkfft_the_error_names_the_package)
{
    if (has_vkfft())
        skip();
    evcl_array out = {0};
    assert_refused(evcl_rfftn(q, &out, FLOATS(1, 2), NULL, NULL), EVCL_ERROR_UNSUPPORTED, "libvkfft-dev");
}

TEST(bad_arguments_are_refused_and_change_nothing)
{
    if (!has_vkfft())
        skip();
    evcl_array x = samples(1, GRID, 0), out = {0}, real = ramp(EVCL_FLOAT32, GRID, 0, 1);
    const evcl_status shape = EVCL_ERROR_SHAPE;
    assert_refused(evcl_fft(q, &out, x, EVCL_PARAMS(fft, .n = -1), NULL), shape, "n is -1");
    assert_refused(evcl_fft(q, &out, x, EVCL_PARAMS(fft, .n = INT64_MAX), NULL), shape, "");
    assert_refused(evcl_fft(q, &out, x, EVCL_PARAMS(fft, .axes = EVCL_AXES(0, 1)), NULL), shape, "one axis");
    assert_refused(evcl_fft(q, &out, evcl_float(1), NULL, NULL), shape, "axis");
    assert_refused(evcl_ifft(q, &out, x, EVCL_PARAMS(ifft, .norm = 3), NULL), EVCL_ERROR_ARGUMENT,
                   "not a norm");
    assert_refused(evcl_rfft(q, &out, x, NULL, NULL), EVCL_ERROR_DTYPE, "must be real");
    assert_refused(evcl_irfft(q, &out, evcl_slice(x, 1, 0, 1, 1), NULL, NULL), shape, "0 points");
    assert_refused(evcl_fftn(q, &out, x, EVCL_PARAMS(fftn, .axes = EVCL_AXES(1, -1)), NULL), shape, "axis");
    assert_refused(evcl_fftn(q, &out, x, EVCL_PARAMS(fftn, .s = EVCL_SHAPE(2, 2, 2)), NULL), shape,
                   "3 lengths");
    assert_refused(evcl_fftn(q, &out, x, EVCL_PARAMS(fftn, .axes = EVCL_AXES(0), .s = GRID), NULL), shape,
                   "axes lists 1");
    assert_refused(evcl_rfftn(q, &out, real, EVCL_PARAMS(rfftn, .axes = EVCL_NO_AXES), NULL), shape,
                   "at least one axis");
    assert_refused(evcl_fftshift(q, &out, x, EVCL_PARAMS(fftshift, .axes = EVCL_AXES(2)), NULL), shape,
                   "axis");
    assert_refused(evcl_fftfreq(q, &out, 0, 0, 1, NULL), shape, "n is 0");
    assert_refused(evcl_fftfreq(q, &out, 0, 4, 0, NULL), EVCL_ERROR_ARGUMENT, "d is 0");
    assert_refused(evcl_rfftfreq(q, &out, EVCL_INT32, 4, 1, NULL), EVCL_ERROR_DTYPE, "int32");
    assert_refused(evcl_fft(q, &real, x, NULL, NULL), EVCL_ERROR_DTYPE, "same_kind");
    assert_refused(evcl_irfft(q, &real, x, NULL, NULL), shape, "(6,14)");
    require(!out.dtype);
    assert_ramp(real, 0, 1);
}

/* Each has two kernels, which an out-of-order queue would also run out of order. */
TEST(two_queues_share_a_plan_behind_a_gate)
{
    skip_unless_transforming();
    evcl_array x = samples(1, GRID, 0), y = samples(2, GRID, 0), late = samples(3, GRID, 0), held = {0};
    evcl_queue *first = new_queue(CHECKED), *second = new_queue(CHECKED);
    assert_ok(evcl_wait(evcl_fftn(second, &y, y, NULL, NULL)));
    const evcl_counters before = counters();
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event copied = evcl_copy(first, &x, late, EVCL_AFTER(gate));
    evcl_event done = evcl_fftn(first, &held, x, NULL, EVCL_AFTER(copied));
    require(counters().host_waits == before.host_waits);
    require(counters().launches == before.launches + (goes_in_passes() ? 8 : 3));
    evcl_array passing = samples(4, GRID, 0);
    assert_ok(evcl_wait(evcl_fftn(second, &passing, passing, NULL, NULL)));
    assert_held(done);
    assert_ok(evcl_gate_open(gate));
    assert_ok(evcl_wait(done));
    assert_spectrum(y, 2);
    assert_spectrum(held, 3);
    assert_spectrum(passing, 4);
}

TEST(outputs_may_be_views_and_overlap_the_input)
{
    skip_unless_transforming();
    for (int shift = -3; shift <= 3; shift += 3) {
        evcl_array x = samples(shift + 3, EVCL_SHAPE(SIZE + 3), 3), out;
        x.shape[0] = SIZE;
        out = x = evcl_reshape(x, GRID);
        out.offset += shift;
        evcl_fftn(q, &out, x, NULL, NULL);
        assert_spectrum(out, shift + 3);
    }
    evcl_array x = samples(1, GRID, 0), flipped = evcl_flip(x, EVCL_DEFAULT_AXES);
    evcl_fftn(q, &flipped, x, NULL, NULL);
    assert_spectrum(flipped, 1);
}

static uint64_t kernels_made(void)
{
    return counters().compiles + counters().cache_loads;
}

TEST(a_replay_transforms_other_arrays_at_other_offsets)
{
    skip_unless_transforming();
    evcl_array x = samples(1, GRID, 0), y = samples(2, GRID, 1), out = {0}, other = samples(3, GRID, 5);
    begin_recording();
    evcl_fftn(q, &out, x, NULL, NULL);
    evcl_recording *recording = end_recording();
    const uint64_t before = kernels_made();
    evcl_replay(q, recording, NULL, NULL);
    evcl_replay(q, recording, SWAPS({x, y}, {out, other}), NULL);
    assert_spectrum(out, 1);
    assert_spectrum(other, 2);
    /* The copy after the passes has a kernel of its own for other alignments. */
    require(kernels_made() == before + goes_in_passes());
}

typedef struct worker {
    pthread_t thread;
    evcl_queue *queue;
    evcl_array x, out;
} worker;

static void *transform_often(void *argument)
{
    worker *self = argument;
    for (int i = 0; i < 200; i++)
        evcl_fftn(self->queue, &self->out, self->x, NULL, NULL);
    return NULL;
}

TEST(threads_make_one_plan_and_share_it)
{
    skip_unless_transforming();
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++)
        workers[i] = (worker){.queue = new_queue(NULL), .x = samples(i, GRID, i)};
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&workers[i].thread, NULL, transform_often, &workers[i]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    require(kernels_made() == (evcl_context_schedule(ctx) == EVCL_SCHEDULE_CPU ? 1 : 2));
    for (int i = 0; i < THREADS; i++) {
        assert_finishes(workers[i].queue);
        assert_spectrum(workers[i].out, i);
    }
}

/* These batches are a multiple of every work-group, so their plans differ but compile to one kernel. */
static uint64_t kernels_for_batch(evcl_array rows, int64_t number)
{
    uint64_t before = kernels_made();
    evcl_array batch = part(rows, 0, 128 * number);
    evcl_fft(q, &batch, batch, NULL, NULL);
    assert_finishes(q);
    return kernels_made() - before;
}

TEST(old_plans_make_way_unless_a_recording_or_pending_work_has_them)
{
    skip_unless_planning();
    if (goes_in_passes())
        skip();
    evcl_array rows = samples(0, EVCL_SHAPE(INT64_C(128) * (MOST_PLANS + 1), COLUMNS), 0);
    evcl_array x = samples(1, GRID, 0), y = samples(2, EVCL_SHAPE(1, COLUMNS), 0);
    begin_recording();
    evcl_fftn(q, &x, x, NULL, NULL);
    evcl_recording *recording = end_recording();
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event pending = evcl_fft(new_queue(NULL), &y, y, NULL, EVCL_AFTER(gate));
    for (int64_t number = 1; number <= MOST_PLANS + 1; number++)
        require(kernels_for_batch(rows, number) == 1);
    require(kernels_for_batch(rows, MOST_PLANS) == 0 && kernels_for_batch(rows, 1) == 1);

    uint64_t before = kernels_made();
    evcl_replay(q, recording, NULL, NULL);
    assert_spectrum(x, 1);
    assert_ok(evcl_gate_open(gate));
    assert_ok(evcl_wait(pending));
    assert_spectrum(y, 2);
    evcl_fftn(q, &x, x, NULL, NULL);
    evcl_fft(q, &y, y, NULL, NULL);
    require(kernels_made() == before);
}

TEST(a_decimal_comma_changes_nothing)
{
    skip_unless_planning();
    if (!setlocale(LC_ALL, COMMA_LOCALE))
        skip();
    evcl_array x = samples(1, GRID, 0);
    evcl_fftn(q, &x, x, NULL, NULL);
    assert_string_equal(localeconv()->decimal_point, ",");
    require(setlocale(LC_ALL, "C"));
    assert_spectrum(x, 1);
}

static void transform_in_tiny_work_groups(void)
{
    open_device(NULL);
    const evcl_shape shapes[] = {GRID, EVCL_SHAPE(1, 1009), EVCL_SHAPE(90, 34), EVCL_SHAPE(7, 1)};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        evcl_array x = samples(1, shapes[i], 1);
        evcl_fftn(q, &x, x, NULL, NULL);
        assert_spectrum(x, 1);
    }
    close_device(NULL);
}

TEST(devices_too_small_for_vkfft_still_transform)
{
    skip_unless_planning();
    assert_child_succeeds("transform_in_tiny_work_groups", "POCL_MAX_WORK_GROUP_SIZE=12", "EVCL_NO_FP64=1");
}

/* The prime's tables exceed the largest buffer, though the array does not. It is only recorded, since the
 * passes that stand in for VkFFT would take days. */
static void plan_with_little_memory(void)
{
    open_device(NULL);
    cl_ulong largest = 0;
    clGetDeviceInfo(evcl_context_cl_device(ctx), CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest,
                    NULL);
    if (largest <= 1 << 28) { /* only PoCL heeds the limit */
        evcl_array x = {0};
        evcl_empty(q, &x, C64, EVCL_SHAPE((1 << 24) + 43), NULL);
        begin_recording();
        evcl_fft(q, &x, x, NULL, NULL);
        evcl_record_end(q, NULL);
        check_status(HERE, evcl_finish(q), EVCL_ERROR_OUT_OF_MEMORY, q, "FFT's tables");
    }
    close_device(NULL);
}

TEST(tables_that_do_not_fit_are_an_error)
{
    skip_unless_planning();
    if (goes_in_passes())
        skip();
    assert_child_succeeds("plan_with_little_memory", "POCL_MEMORY_LIMIT=1");
}

int main(int argc, char **argv)
{
    const role roles[] = {ROLE(transform_in_tiny_work_groups), ROLE(plan_with_little_memory)};
    if (play_role(argc, argv, roles, COUNT(roles)))
        return 0;
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(without_vkfft_the_error_names_the_package),
        DEVICE_TEST(bad_arguments_are_refused_and_change_nothing),
        DEVICE_TEST(two_queues_share_a_plan_behind_a_gate),
        DEVICE_TEST(outputs_may_be_views_and_overlap_the_input),
        DEVICE_TEST(a_replay_transforms_other_arrays_at_other_offsets),
        DEVICE_TEST(threads_make_one_plan_and_share_it),
        DEVICE_TEST(old_plans_make_way_unless_a_recording_or_pending_work_has_them),
        DEVICE_TEST(a_decimal_comma_changes_nothing),
        DEVICE_TEST(devices_too_small_for_vkfft_still_transform),
        DEVICE_TEST(tables_that_do_not_fit_are_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
