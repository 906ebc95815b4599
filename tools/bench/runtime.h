/* The benchmarks of the runtime itself: overlap, the cost of a call, transfers and memory. Each prints its
 * own lines. */
#ifndef RUNTIME_H
#define RUNTIME_H

#include "ceiling.h"

bool bench_chains(const ceiling *kernels, int repeats);
bool bench_launch(const ceiling *kernels, int repeats);
bool bench_transfers(const ceiling *kernels, int repeats);
bool bench_memory(const ceiling *kernels, int repeats);

#endif
