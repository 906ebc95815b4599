/* What the checks are written with. Each has a process to itself, which ends at its first failure. */
#ifndef CHECK_H
#define CHECK_H

#include "base/error.h"

#include <evcl/evcl.h>

#include <float.h>
#include <math.h>

typedef struct check {
    const char *name, *summary;
    void (*run)(void);
} check;

/* Each ends with a zeroed entry. */
extern const check runtime_checks[], transfer_checks[], number_checks[], primitive_checks[], signal_checks[],
    statistics_checks[], kernel_checks[], dense_checks[], sparse_checks[], product_checks[], network_checks[],
    program_checks[], file_checks[];

/* Ready for each check. The context has no disk cache, and the queue infers dependencies. */
extern evcl_context *ctx;
extern evcl_queue *q;

void open_device(const char *selector);
void close_device(void);

/* Replaces them with a context on the same device that has a disk cache. */
void reopen_with_cache(const char *folder);

evcl_queue *new_queue(evcl_dependencies dependencies);

_Noreturn void fail_check(const char *format, ...) EVI_PRINTF(1);
_Noreturn void skip_check(const char *reason);

#define require(condition, ...) ((condition) ? (void)0 : fail_check(__VA_ARGS__))

/* These fail on an error of a call without a queue, and on one of anything that a queue was given. */
void must_succeed(evcl_status status);
void must_finish(evcl_queue *queue);

/* The same for a feature that a device, or a build of evcl, may lack. `queue` may be NULL. */
void skip_if_unsupported(evcl_status status, const evcl_queue *queue);

/* The event has not ended, even after unrelated work has gone through the device. */
void expect_held(const char *what, evcl_event event);

/* Zeroed memory that lasts as long as the device is open. */
void *scratch(int64_t count, size_t size);

/* Whole numbers from low to high, the same in every run. Sums of small ones are exact in any order. */
double *whole_numbers(int64_t count, int low, int high);

/* On the host every element is a double, and a complex one is two. float16 is not offered. */
evcl_array to_device(evcl_dtype dtype, evcl_shape shape, const double *values);
double *to_host(evcl_array x);
#define VECTOR(dtype, ...) \
    to_device(dtype, EVCL_SHAPE(EVCL_COUNT_OF(double, __VA_ARGS__)), (const double[]){__VA_ARGS__})

/* The error that a value may have: absolute + relative * |expected|. */
typedef struct tolerance {
    double absolute, relative;
} tolerance;
#define EXACTLY ((tolerance){0, 0})
#define WITHIN(distance) ((tolerance){distance, 0})
#define WITHIN_ULPS(ulps, epsilon) ((tolerance){0, (ulps) * (epsilon)})

/* x has `count` values, and value i is `expected`, which is an expression in i. */
#define EXPECT(what, x, count, allowed, expected)           \
    do {                                                    \
        double *reference = scratch(count, sizeof(double)); \
        for (int64_t i = 0; i < (count); i++)               \
            reference[i] = (double)(expected);              \
        expect_values(what, x, reference, count, allowed);  \
    } while (0)
#define EXPECT_LIST(what, x, ...) \
    expect_values(what, x, (const double[]){__VA_ARGS__}, EVCL_COUNT_OF(double, __VA_ARGS__), EXACTLY)
void expect_values(const char *what, evcl_array x, const double *expected, int64_t count, tolerance allowed);

/* A zeroed array for an output, and then what that became: evcl_sin(q, fresh(), x, NULL), result. */
evcl_array *fresh(void);
extern evcl_array result;

#define F32 EVCL_FLOAT32
#define I32 EVCL_INT32

#endif
