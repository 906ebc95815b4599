/* Each target gives any bytes to one of the library's parsers, and aborts if the outcome is wrong. */
#ifndef TESTS_TARGETS_H
#define TESTS_TARGETS_H

#include "support/system.h"

typedef struct target {
    const char *name; /* also of its folder in corpus/ */
    void (*run)(const char *data, size_t bytes);
} target;

/* It ends with a zeroed one. */
extern const target targets[];

#endif
