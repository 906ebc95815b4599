/* All that is used of VkFFT. vkfft.c is slow to compile, so it includes no header of the library that
 * changes. */
#ifndef EVI_VKFFT_H
#define EVI_VKFFT_H

#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#include <stdbool.h>
#include <stdint.h>

typedef struct evi_vkfft evi_vkfft;

/* One direction of a transform of dense data. */
typedef struct evi_vkfft_settings {
    cl_context context;
    cl_device_id device;
    uint64_t columns, rows, batches; /* without rows it has one dimension */
    bool only_down_columns;
    bool doubles, inverse, normalised;
    bool real;           /* the real side is `apart`, in either direction */
    bool reads_apart;    /* for a complex transform, which else runs in place */
    bool twiddle_tables; /* rather than the device's quick sines */
    bool wide_indices;
    bool whole_lines; /* more passes, rather than pieces of cache lines */
    bool given_scratch;
} evi_vkfft_settings;

typedef struct evi_vkfft_buffers {
    cl_mem main, apart, scratch;
} evi_vkfft_buffers;

/* What VkFFT made of the last axis. */
typedef struct evi_vkfft_facts {
    uint64_t padded_length;
    bool real_in_pairs;     /* it takes real data for complex data of half the length */
    bool enough_work_items; /* it cuts work-groups down to the device's limit, and then leaves work undone */
    bool out_of_memory;     /* why it did not open, and then the only fact */
} evi_vkfft_facts;

/* Whether the library was built with VkFFT. If not, nothing opens. */
extern const bool evi_has_vkfft;

/* NULL if VkFFT refuses. */
evi_vkfft *evi_vkfft_open(const evi_vkfft_settings *settings, evi_vkfft_facts *facts);
bool evi_vkfft_enqueue(evi_vkfft *vkfft, cl_command_queue in_order, const evi_vkfft_buffers *buffers);
void evi_vkfft_close(evi_vkfft *vkfft);

/* VkFFT calls these in place of OpenCL's; see capture.h. */
extern __typeof__(clGetDeviceInfo) evi_vkfft_device_info;
extern __typeof__(clCreateProgramWithSource) evi_vkfft_create_program;
extern __typeof__(clBuildProgram) evi_vkfft_build_program;
extern __typeof__(clReleaseProgram) evi_vkfft_release_program;
extern __typeof__(clCreateKernel) evi_vkfft_create_kernel;
extern __typeof__(clReleaseKernel) evi_vkfft_release_kernel;
extern __typeof__(clSetKernelArg) evi_vkfft_set_argument;
extern __typeof__(clEnqueueNDRangeKernel) evi_vkfft_launch;
extern __typeof__(clCreateBuffer) evi_vkfft_create_buffer;
extern __typeof__(clReleaseMemObject) evi_vkfft_release_buffer;
extern __typeof__(clCreateCommandQueue) evi_vkfft_create_queue;
extern __typeof__(clReleaseCommandQueue) evi_vkfft_release_queue;

/* And these for its host memory. The first takes what was just allocated, and returns it or NULL. */
void *evi_vkfft_keep(void *memory);
void evi_vkfft_free(void *memory);

#endif
