/* A fresh context and queue for each test, with short ways to make arrays and to check them. */
#ifndef TESTS_DEVICE_H
#define TESTS_DEVICE_H

#include "host.h"

/* Set by the fixture, which destroys the context afterwards with all that a test has left in it. */
extern evcl_context *ctx;
extern evcl_queue *q;

int open_device(void **state);
int close_device(void **state);
#define DEVICE_TEST(name) cmocka_unit_test_setup_teardown(name, open_device, close_device)

/* A test that has not called this for ten minutes is taken to hang, and ended. */
void note_progress(void);

/* Replace `ctx` and `q`, or only `q`. */
void use_context(const evcl_context_params *params);
void use_queue(const evcl_queue_params *params);

#define EXPLICIT EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_EXPLICIT)
#define CHECKED EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_CHECKED)

/* Another queue of `ctx`. */
evcl_queue *new_queue(const evcl_queue_params *params);

evcl_counters counters(void);
evcl_pool_stats pool_stats(void);
evcl_device_info device_info(void);

/* Arrays that are complete on return. They come by upload, so they need no kernel. */
#define DOUBLES(...) (const double[]){__VA_ARGS__}, EVCL_COUNT_OF(double, __VA_ARGS__)
#define VECTOR(dtype, ...) vector_of(dtype, DOUBLES(__VA_ARGS__))
#define FLOATS(...) VECTOR(EVCL_FLOAT32, __VA_ARGS__)
evcl_array vector_of(evcl_dtype dtype, const double *values, size_t count);

/* first, first + step, ... in C order. */
evcl_array ramp(evcl_dtype dtype, evcl_shape shape, double first, double step);

/* The elements of x in C order, downloaded through `q`. The caller frees them. */
void *fetch(place at, evcl_array x);

/* False under EVCL_TEST_NO_VALUES, for a driver that runs no kernel and no transfer. The two assertions below
 * then only download. So require_values() is for any other condition on what the device has computed or
 * moved. */
bool has_values(void);
#define require_values(condition) require(!has_values() || (condition))

/* The values in C order, exactly; and those of ramp(). */
#define assert_values(x, ...) check_values(HERE, x, DOUBLES(__VA_ARGS__))
#define assert_ramp(x, first, step) check_ramp(HERE, x, first, step)
void check_values(place at, evcl_array x, const double *expected, size_t count);
void check_ramp(place at, evcl_array x, double first, double step);

#define assert_finishes(queue) check_status(HERE, evcl_finish(queue), EVCL_OK, queue, "")

/* The call failed, and `q` has kept its status and a message that contains `cause`. It takes the error. */
#define assert_refused(event, expected, cause) check_refused(HERE, event, expected, cause)
void check_refused(place at, evcl_event event, evcl_status expected, const char *cause);

/* The same for a call that returns a status. */
#define assert_kept(status, expected, cause) check_kept(HERE, status, expected, cause)
void check_kept(place at, evcl_status status, evcl_status expected, const char *cause);

/* The event has not ended, even after unrelated work that was enqueued later has gone through the device. */
#define assert_held(event) check_held(HERE, event)
void check_held(place at, evcl_event event);
void pass_unrelated_work(void);

#endif
