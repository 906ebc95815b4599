/* `evcl bench sweep`: unfriendly jobs, each beside a ceiling for the cache lines that it must touch. */
#ifndef SWEEP_H
#define SWEEP_H

#include "ceiling.h"

/* Takes a word such as "sweep:sum_*", which selects the jobs that match a pattern. False for any other word,
 * and if none match. */
bool sweep_select(const char *word);

/* Runs the selected jobs, by default all, and reports the furthest from its ceiling first. */
bool bench_sweep(const ceiling *kernels, int repeats);

#endif
