/* Finds a good tuning, one number at a time. Functions print why they fail. */
#ifndef TUNE_SEARCH_H
#define TUNE_SEARCH_H

#include "trials.h"

enum {
    MOST_NUMBERS = 32,
    TUNING_TEXT_BYTES = 2048
};

typedef struct tuning {
    int count;
    evcl_tuning_number numbers[MOST_NUMBERS];
} tuning;

typedef struct tuning_text {
    char text[TUNING_TEXT_BYTES];
} tuning_text;

bool tuning_of(tuning *t, const evcl_context *ctx);

/* As params.tuning takes it. */
tuning_text text_of(const tuning *t);

/* Improves `t` for about so many seconds at most, and counts the numbers that it had time for. */
bool search(tuning *t, testbed *bed, int seconds, int *searched);

/* Prints the speed of each job so far under both tunings, over that under the built-in one. */
bool compare_tunings(const tuning *before, const tuning *after, testbed *bed);

#endif
