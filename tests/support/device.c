#include "device.h"

#include <unistd.h>

enum {
    /* A wrong edge to gated work shows as a hang, which this ends while the test's name is the last output.
     */
    HANG_SECONDS = 600
};

evcl_context *ctx;
evcl_queue *q;

void note_progress(void)
{
    alarm(HANG_SECONDS);
}

int open_device(void **state)
{
    (void)state;
    note_case("%s", "");
    fflush(stdout);
    note_progress();
    use_context(NULL);
    return 0;
}

int close_device(void **state)
{
    (void)state;
    evcl_context_destroy(ctx);
    alarm(0);
    return 0;
}

void use_context(const evcl_context_params *params)
{
    evcl_context_destroy(ctx);
    assert_ok(evcl_context_create(&ctx, params));
    q = new_queue(NULL);
}

void use_queue(const evcl_queue_params *params)
{
    evcl_queue_destroy(q);
    q = new_queue(params);
}

evcl_queue *new_queue(const evcl_queue_params *params)
{
    evcl_queue *queue;
    assert_ok(evcl_queue_create(&queue, ctx, params));
    return queue;
}

evcl_counters counters(void)
{
    evcl_counters result = {.size = sizeof result};
    assert_ok(evcl_context_counters(ctx, &result));
    return result;
}

evcl_pool_stats pool_stats(void)
{
    evcl_pool_stats result = {.size = sizeof result};
    assert_ok(evcl_pool_describe(ctx, &result));
    return result;
}

evcl_device_info device_info(void)
{
    evcl_device_info result = {.size = sizeof result};
    assert_ok(evcl_context_device(ctx, &result));
    return result;
}

static evcl_array upload_and_free(evcl_dtype dtype, evcl_shape shape, void *elements)
{
    evcl_array x = {0};
    size_t bytes = (size_t)shape_size(&shape) * evcl_dtype_size(dtype);
    evcl_status status = evcl_wait(evcl_upload(q, &x, dtype, shape, elements, bytes, NULL));
    free(elements);
    check_status(HERE, status, EVCL_OK, q, "");
    return x;
}

evcl_array vector_of(evcl_dtype dtype, const double *values, size_t count)
{
    void *elements = allocate(count * evcl_dtype_size(dtype));
    for (size_t i = 0; i < count; i++)
        store_element(elements, dtype, (int64_t)i, values[i]);
    return upload_and_free(dtype, EVCL_SHAPE((int64_t)count), elements);
}

evcl_array ramp(evcl_dtype dtype, evcl_shape shape, double first, double step)
{
    int64_t count = shape_size(&shape);
    void *elements = allocate((size_t)count * evcl_dtype_size(dtype));
    for (int64_t i = 0; i < count; i++)
        store_element(elements, dtype, i, first + (double)i * step);
    return upload_and_free(dtype, shape, elements);
}

void *fetch(place at, evcl_array x)
{
    void *elements = allocate(evcl_nbytes(x));
    check_status(at, evcl_wait(evcl_download(q, elements, evcl_nbytes(x), x, NULL)), EVCL_OK, q, "");
    return elements;
}

bool has_values(void)
{
    return !getenv("EVCL_TEST_NO_VALUES");
}

void check_values(place at, evcl_array x, const double *expected, size_t count)
{
    void *elements = fetch(at, x);
    if (evcl_size(x) != (int64_t)count)
        fail_at(at, "%lld elements instead of %zu", (long long)evcl_size(x), count);
    const size_t compared = has_values() ? count : 0;
    for (size_t i = 0; i < compared; i++) {
        double found = load_element(elements, x.dtype, (int64_t)i);
        if (!same_value(found, expected[i]))
            fail_at(at, "element %zu is %.17g instead of %.17g", i, found, expected[i]);
    }
    free(elements);
}

void check_ramp(place at, evcl_array x, double first, double step)
{
    size_t count = (size_t)evcl_size(x);
    double *expected = allocate(count * sizeof *expected);
    for (size_t i = 0; i < count; i++)
        expected[i] = first + (double)i * step;
    check_values(at, x, expected, count);
    free(expected);
}

void check_refused(place at, evcl_event event, evcl_status expected, const char *cause)
{
    check_status(at, evcl_take_error(q), expected, q, cause);
    check_status(at, evcl_event_status(event), expected, NULL, "");
}

void check_kept(place at, evcl_status status, evcl_status expected, const char *cause)
{
    check_status(at, status, expected, q, cause);
    check_status(at, evcl_take_error(q), expected, q, cause);
}

void pass_unrelated_work(void)
{
    static const int32_t sent = 1;
    static int32_t received;
    evcl_queue *bystander = new_queue(EVCL_PARAMS(queue, .in_order = true));
    evcl_array x = {0};
    for (int trip = 0; trip < 4; trip++) {
        evcl_upload(bystander, &x, EVCL_INT32, EVCL_SHAPE_0D, &sent, sizeof sent, NULL);
        evcl_download(bystander, &received, sizeof received, x, NULL);
        assert_finishes(bystander);
    }
    evcl_free(&x);
    evcl_queue_destroy(bystander);
}

void check_held(place at, evcl_event event)
{
    pass_unrelated_work();
    if (evcl_done(event))
        fail_at(at, "the event has ended too early, with \"%s\"",
                evcl_status_string(evcl_event_status(event)));
}
