/* CLBlast's functions, loaded at run time. This is all that needs its header. Its statuses extend OpenCL's.
 */
#ifndef EVI_CLBLAST_H
#define EVI_CLBLAST_H

#include "runtime/device/opencl.h"

enum {
    EVI_GEMM_A,
    EVI_GEMM_B,
    EVI_GEMM_C,
    EVI_GEMM_SCRATCH,
    EVI_GEMM_BUFFERS,

    /* The most that m and n are. It keeps CLBlast's 32-bit positions in its scratch memory in range. */
    EVI_LONGEST_GEMM = 1 << 14
};

/* C = A B in column-major order, as words of a command. */
typedef struct evi_gemm {
    int64_t offsets[EVI_GEMM_BUFFERS];
    int64_t dtype, m, n, k;
    int64_t leading[EVI_GEMM_SCRATCH], transposed[EVI_GEMM_C];
    int64_t accumulates; /* adds to C, which otherwise is not read */
} evi_gemm;

/* One thread at a time. The others below need it to have succeeded. */
bool evi_clblast_load(evi_error *error);

/* False again once the exiting process has begun to take the library apart. */
bool evi_clblast_is_loaded(void);

/* CLBlast allocates scratch memory itself if that buffer is NULL or too small. */
cl_int evi_clblast_gemm(const evi_gemm *gemm, const cl_mem *buffers, cl_command_queue queue, cl_event *done);

cl_int evi_clblast_scratch_bytes(const evi_gemm *gemm, cl_command_queue queue, size_t *bytes);

/* Builds the program for a dtype in the queue's context, and runs nothing. */
cl_int evi_clblast_compile(evcl_dtype dtype, cl_command_queue queue);

/* Sets a kernel's parameters for the whole process. */
cl_int evi_clblast_override(cl_device_id device, evcl_dtype dtype, const char *kernel, size_t count,
                            const char **names, const size_t *values);

/* Drops the programs of every context. */
void evi_clblast_clear_cache(void);

#endif
