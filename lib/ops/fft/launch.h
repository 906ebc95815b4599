/* One of VkFFT's kernels with its grid and its tables. Each launch of it is a command of a call. */
#ifndef EVI_FFT_LAUNCH_H
#define EVI_FFT_LAUNCH_H

#include "runtime/submit/external.h"

enum {
    EVI_FFT_MOST_BUFFERS = 5 /* what it reads, what it writes, and three tables */
};

typedef enum evi_fft_role {
    EVI_FFT_SOURCE,
    EVI_FFT_TARGET,
    EVI_FFT_SCRATCH
} evi_fft_role;

typedef struct evi_fft_launch {
    evi_external external; /* takes the operands that it reads and writes, and their sizes of elements */
    evi_fft_role reads, writes;
    uint64_t key; /* of its source */
    cl_program program;
    cl_kernel kernel;
    bool from_disk;
    size_t global[3], local[3];
    int table_count;
    cl_mem tables[EVI_FFT_MOST_BUFFERS - 2];
    uint64_t table_bytes;
} evi_fft_launch;

/* Compiles the kernel for a launch that has its grid, and retains the tables. Call it as those of
 * runtime/compile/compiler.h, and evi_fft_launch_release() whatever it returns. */
bool evi_fft_launch_prepare(evi_fft_launch *launch, evi_context *context, const char *source,
                            const char *name, const cl_mem *tables, int table_count, evi_error *error);

/* Whether the driver allows the prepared kernel its work-groups. */
bool evi_fft_launch_fits(const evi_fft_launch *launch, const evi_context *context);

/* Runs it at once, on whole buffers. */
bool evi_fft_launch_run(const evi_fft_launch *launch, cl_command_queue queue, const cl_mem buffers[2],
                        evi_error *error);

/* `operands` has one for each role. */
bool evi_fft_launch_add(evi_call *call, const evi_fft_launch *launch, const evi_operand *operands);

void evi_fft_launch_release(evi_fft_launch *launch);

#endif
