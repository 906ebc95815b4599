#include "check.h"

static char current_case[256];

void note_case(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

void fail_at(place at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: %s%s", at.file, at.line, current_case, *current_case ? ": " : "");
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    current_case[0] = '\0';
    _fail(at.file, at.line);
    abort();
}

static bool device_lacks_doubles(void)
{
    int index = 0;
    evcl_device_info info = {.size = sizeof info};
    return evcl_device_choose(NULL, &index) == EVCL_OK && evcl_device_describe(index, &info) == EVCL_OK &&
           !info.has_float64;
}

void check_status(place at, evcl_status status, evcl_status expected, const evcl_queue *queue,
                  const char *cause)
{
    const char *message = evcl_message(queue);
    if (status != expected && strstr(message, "needs doubles") && device_lacks_doubles())
        _skip(at.file, at.line);
    if (status != expected)
        fail_at(at, "got \"%s\" instead of \"%s\"; the latest message is \"%s\"", evcl_status_string(status),
                evcl_status_string(expected), message);
    if (!strstr(message, cause))
        fail_at(at, "the message \"%s\" lacks \"%s\"", message, cause);
}

void check_shape(place at, evcl_array x, evcl_shape expected)
{
    if (x.flags & EVCL_ARRAY_FAILED)
        check_status(at, evcl_array_status(x), EVCL_OK, NULL, "");
    if (!x.dtype || x.ndim != expected.ndim)
        fail_at(at, "%d axes of %s instead of %d", x.ndim, evcl_dtype_name(x.dtype), expected.ndim);
    for (int axis = 0; axis < x.ndim; axis++)
        if (x.shape[axis] != expected.dims[axis])
            fail_at(at, "axis %d has length %lld instead of %lld", axis, (long long)x.shape[axis],
                    (long long)expected.dims[axis]);
}

void *allocate(size_t bytes)
{
    void *memory = calloc(bytes + 1, 1);
    require(memory);
    return memory;
}

evcl_array part(evcl_array x, int64_t start, int64_t stop)
{
    return evcl_slice(x, 0, start, stop, 1);
}
