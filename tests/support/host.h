/* Plain C for references: elements as doubles, coordinates, and seeded random numbers. */
#ifndef TESTS_HOST_H
#define TESTS_HOST_H

#include "check.h"

/* `value` must be exact in the dtype. Complex elements are real numbers: any other loads as HUGE_VAL. */
void store_element(void *elements, evcl_dtype dtype, int64_t index, double value);
double load_element(const void *elements, evcl_dtype dtype, int64_t index);

/* Equality under which NaN is NaN. */
bool same_value(double a, double b);

int64_t shape_size(const evcl_shape *shape);

/* The coordinates of the element that comes `position`th in C order, and the reverse. */
void unravel(const evcl_shape *shape, int64_t position, int64_t *coordinates);
int64_t ravel(const evcl_shape *shape, const int64_t *coordinates);

/* EVCL_TEST_ROUNDS, or `usual` without it. */
int test_rounds(int usual);

/* Starts the sequence that belongs to `name`, `round` and EVCL_TEST_SEED, and names them in failures. */
void begin_round(const char *name, int round);

/* From low to high, both included. */
int64_t random_between(int64_t low, int64_t high);
bool one_in(int chances);
void random_permutation(int *items, int count);

#endif
