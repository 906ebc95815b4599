/* The benchmarks that are more than one job beside a ceiling. Each checks its results and gives each to
 * report(). */
#ifndef AREAS_H
#define AREAS_H

#include "ceiling.h"
#include "report.h"

bool bench_snippets(const ceiling *kernels, int repeats);
bool bench_recurrence(const ceiling *kernels, int repeats);
bool bench_scans(const ceiling *kernels, int repeats);
bool bench_selection(const ceiling *kernels, int repeats);
bool bench_sorting(const ceiling *kernels, int repeats);
bool bench_indexing(const ceiling *kernels, int repeats);
bool bench_shaping(const ceiling *kernels, int repeats);
bool bench_random(const ceiling *kernels, int repeats);
bool bench_fft(const ceiling *kernels, int repeats);
bool bench_matmul(const ceiling *kernels, int repeats);
bool bench_convolution(const ceiling *kernels, int repeats);
bool bench_networks(const ceiling *kernels, int repeats);
bool bench_chains(const ceiling *kernels, int repeats);
bool bench_small_adds(const ceiling *kernels, int repeats);
bool bench_launch(const ceiling *kernels, int repeats);
bool bench_transfers(const ceiling *kernels, int repeats);
bool bench_startup(const ceiling *kernels, int repeats);
bool bench_footprint(const ceiling *kernels, int repeats);
bool bench_scaling(const ceiling *kernels, int repeats);
bool bench_devices(const ceiling *kernels, int repeats);
bool bench_bookkeeping(const ceiling *kernels, int repeats);
bool bench_ways(const ceiling *kernels, int repeats);
bool bench_loops(const ceiling *kernels, int repeats);
bool bench_memory(const ceiling *kernels, int repeats);

#endif
