/* cmocka with the headers that it needs, and assertions that need no device. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <evcl/evcl.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#ifdef _WIN32
#include "windows_posix.h"
#define PRINTF(format_index) __attribute__((format(__MINGW_PRINTF_FORMAT, format_index, (format_index) + 1)))
#define COMMA_LOCALE "German"
#else
#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COMMA_LOCALE "de_DE.UTF-8"
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* A test function. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* The place that a failure is blamed on. */
typedef struct place {
    const char *file;
    int line;
} place;
#define HERE ((place){__FILE__, __LINE__})

_Noreturn void fail_at(place at, const char *format, ...) PRINTF(2);

/* Names the current row or round in the failures of fail_at(), until the next call or the next fixture. */
void note_case(const char *format, ...) PRINTF(1);

/* As assert_true(), but it names the case, and analysers know that it does not return on a failure. */
#define require(condition) ((condition) ? (void)0 : fail_at(HERE, "%s is false", #condition))

/* For calls without a queue, whose message is evcl_message(NULL). `cause` is part of that message. */
#define assert_ok(status) check_status(HERE, status, EVCL_OK, NULL, "")
#define assert_fails(status, expected, cause) check_status(HERE, status, expected, NULL, cause)
void check_status(place at, evcl_status status, evcl_status expected, const evcl_queue *queue,
                  const char *cause);

#define assert_shape(x, ...) check_shape(HERE, x, EVCL_SHAPE(__VA_ARGS__))
void check_shape(place at, evcl_array x, evcl_shape expected);

/* Zeroed memory, never NULL. */
void *allocate(size_t bytes);

/* A mebibyte, and x[start:stop] along the first axis. */
#define MIB (INT64_C(1) << 20)
evcl_array part(evcl_array x, int64_t start, int64_t stop);

#endif
