#include "check.h"

#include "isolation.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

evcl_context *ctx;
evcl_queue *q;
evcl_array result;

static const char *device;

typedef struct block {
    struct block *earlier;
    max_align_t data[];
} block;
static block *blocks;

/* Without the handlers of exit(), which would wait for a device that may have stopped. */
static _Noreturn void end_with(verdict found)
{
    fflush(stdout);
    _Exit((int)found);
}

void fail_check(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    end_with(FAILED);
}

void skip_check(const char *reason)
{
    puts(reason);
    end_with(SKIPPED);
}

void must_succeed(evcl_status status)
{
    require(status == EVCL_OK, "%s", evcl_message(NULL));
}

void must_finish(evcl_queue *queue)
{
    evcl_status status = evcl_finish(queue);
    require(status == EVCL_OK, "%s\n%s", evcl_message(queue),
            status == EVCL_ERROR_COMPILE ? evcl_build_log() : "");
}

void skip_if_unsupported(evcl_status status, const evcl_queue *queue)
{
    if (status == EVCL_ERROR_UNSUPPORTED)
        skip_check(evcl_message(queue));
    require(status == EVCL_OK, "%s", evcl_message(queue));
}

evcl_queue *new_queue(evcl_dependencies dependencies)
{
    evcl_queue *queue;
    must_succeed(evcl_queue_create(&queue, ctx, EVCL_PARAMS(queue, .dependencies = dependencies)));
    return queue;
}

void reopen_with_cache(const char *folder)
{
    evcl_context_destroy(ctx);
    must_succeed(evcl_context_create(&ctx, EVCL_PARAMS(context, .device = device, .no_disk_cache = !folder,
                                                       .cache_dir = folder, .cache_bytes = 1 << 26)));
    q = new_queue(EVCL_DEPENDENCIES_INFERRED);
}

void open_device(const char *selector)
{
    device = selector;
    reopen_with_cache(NULL);
}

void close_device(void)
{
    must_finish(q);
    evcl_context_destroy(ctx);
    while (blocks) {
        block *earlier = blocks->earlier;
        free(blocks);
        blocks = earlier;
    }
}

/* So that the report of a crash shows how far the check had come. */
static void note_success(const char *what)
{
    printf("right: %s\n", what);
    fflush(stdout);
}

void expect_held(const char *what, evcl_event event)
{
    evcl_queue *bystander = new_queue(EVCL_DEPENDENCIES_INFERRED);
    evcl_array x = {0};
    float value = 1;
    for (int trip = 0; trip < 8; trip++) {
        evcl_upload_now(bystander, &x, F32, EVCL_SHAPE_0D, &value, sizeof value, NULL);
        evcl_download(bystander, &value, sizeof value, x, NULL);
        must_finish(bystander);
    }
    evcl_queue_destroy(bystander);
    if (evcl_done(event)) {
        must_succeed(evcl_event_status(event));
        fail_check("%s ended before its gate opened", what);
    }
}

void *scratch(int64_t count, size_t size)
{
    block *added = calloc(1, sizeof *added + (size_t)count * size);
    require(added, "the host is out of memory");
    added->earlier = blocks;
    blocks = added;
    return added->data;
}

double *whole_numbers(int64_t count, int low, int high)
{
    static uint64_t state = 1;
    double *values = scratch(count, sizeof *values);
    for (int64_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        values[i] = low + (int)((state >> 33) % (uint64_t)(high - low + 1));
    }
    return values;
}

evcl_array *fresh(void)
{
    result = (evcl_array){0};
    return &result;
}

/* Each dtype that is offered, the C type of its parts, and their number. */
#define DTYPES(X)               \
    X(EVCL_BOOL, uint8_t, 1)    \
    X(EVCL_UINT16, uint16_t, 1) \
    X(EVCL_INT32, int32_t, 1)   \
    X(EVCL_UINT32, uint32_t, 1) \
    X(EVCL_INT64, int64_t, 1)   \
    X(EVCL_FLOAT32, float, 1)   \
    X(EVCL_FLOAT64, double, 1)  \
    X(EVCL_COMPLEX64, float, 2)

static int64_t parts_of(evcl_dtype dtype, int64_t elements)
{
#define PARTS(name, type, parts) [name] = (parts),
    static const int parts[] = {DTYPES(PARTS)};
    require(dtype <= EVCL_COMPLEX64 && parts[dtype], "an array has the dtype %s", evcl_dtype_name(dtype));
    return elements * parts[dtype];
}

evcl_array to_device(evcl_dtype dtype, evcl_shape shape, const double *values)
{
    int64_t count = 1;
    for (int axis = 0; axis < shape.ndim; axis++)
        count *= shape.dims[axis];
    void *elements = scratch(count, evcl_dtype_size(dtype));
#define STORE(name, type, parts)                                     \
    for (int64_t i = 0; dtype == (name) && i < count * (parts); i++) \
        ((type *)elements)[i] = (type)values[i];
    DTYPES(STORE)
    evcl_array x = {0};
    evcl_upload(q, &x, dtype, shape, elements, (size_t)count * evcl_dtype_size(dtype), NULL);
    must_finish(q);
    return x;
}

double *to_host(evcl_array x)
{
    void *elements = scratch(1, evcl_nbytes(x));
    evcl_download(q, elements, evcl_nbytes(x), x, NULL);
    must_finish(q);
    int64_t count = parts_of(x.dtype, evcl_size(x));
    double *values = scratch(count, sizeof *values);
#define LOAD(name, type, parts)                              \
    for (int64_t i = 0; x.dtype == (name) && i < count; i++) \
        values[i] = (double)((const type *)elements)[i];
    DTYPES(LOAD)
    return values;
}

static bool is_close(double found, double expected, tolerance allowed)
{
    if (!isfinite(expected))
        return isnan(expected) ? isnan(found) : found == expected;
    return fabs(found - expected) <= allowed.absolute + allowed.relative * fabs(expected);
}

void expect_values(const char *what, evcl_array x, const double *expected, int64_t count, tolerance allowed)
{
    const double *found = to_host(x);
    int64_t found_count = parts_of(x.dtype, evcl_size(x)), wrong = 0, first = 0;
    require(found_count == count, "%s: %" PRId64 " values instead of %" PRId64, what, found_count, count);
    for (int64_t i = 0; i < count; i++)
        if (!is_close(found[i], expected[i], allowed) && wrong++ == 0)
            first = i;
    require(!wrong,
            "%s: value %" PRId64 " is %.17g instead of %.17g (%s; %" PRId64 " of %" PRId64 " are wrong)",
            what, first, found[first], expected[first], evcl_dtype_name(x.dtype), wrong, count);
    note_success(what);
}
