#include "ops/fft/vkfft.h"

/* Analysers are spared VkFFT's 30,000 lines. */
#if defined(EVI_HAS_VKFFT) && !defined(__clang_analyzer__)

#include "base/os_locale.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

/* It only writes kernels, once for each plan. Optimising that would take several times longer to compile. */
#ifdef __clang__
#pragma clang optimize off
#else
#pragma GCC optimize("O0")
#endif

#define clGetDeviceInfo evi_vkfft_device_info
#define clCreateProgramWithSource evi_vkfft_create_program
#define clBuildProgram evi_vkfft_build_program
#define clReleaseProgram evi_vkfft_release_program
#define clCreateKernel evi_vkfft_create_kernel
#define clReleaseKernel evi_vkfft_release_kernel
#define clSetKernelArg evi_vkfft_set_argument
#define clEnqueueNDRangeKernel evi_vkfft_launch
#define clCreateBuffer evi_vkfft_create_buffer
#define clReleaseMemObject evi_vkfft_release_buffer
#define clCreateCommandQueue evi_vkfft_create_queue
#define clReleaseCommandQueue evi_vkfft_release_queue
#define malloc(bytes) evi_vkfft_keep(malloc(bytes))
#define calloc(count, bytes) evi_vkfft_keep(calloc(count, bytes))
#define free evi_vkfft_free

/* It would print, and change the locale of the whole process. */
#undef printf
#define printf(...) ((void)0)
#define setlocale(category, name) NULL
#undef sprintf
#define sprintf evi_os_sprintf_in_c_locale

#define VKFFT_BACKEND 3
#include <vkFFT.h>

const bool evi_has_vkfft = true;

struct evi_vkfft {
    VkFFTApplication application;

    /* It keeps pointers to these. */
    evi_vkfft_settings settings;
    evi_vkfft_buffers buffers;
    uint64_t scratch_bytes;
};

static VkFFTConfiguration configure(evi_vkfft *vkfft)
{
    evi_vkfft_settings *settings = &vkfft->settings;
    return (VkFFTConfiguration){.context = &settings->context,
                                .device = &settings->device,
                                .FFTdim = settings->rows ? 2 : 1,
                                .size = {settings->columns, settings->rows},
                                .numberBatches = settings->batches,
                                .omitDimension = {settings->only_down_columns},
                                .doublePrecision = settings->doubles,
                                .makeForwardPlanOnly = !settings->inverse,
                                .makeInversePlanOnly = settings->inverse,
                                .normalize = settings->normalised,
                                .performR2C = settings->real,
                                .disableMergeSequencesR2C = true, /* or a NaN would reach the next row */
                                .isInputFormatted = settings->real || settings->reads_apart,
                                .inputBufferStride = {settings->columns},
                                .inverseReturnToInputBuffer = settings->real,
                                .useLUT = settings->twiddle_tables,
                                .coalescedMemory = settings->whole_lines ? 128 : 0,
                                .useUint64 = settings->wide_indices,
                                .userTempBuffer = settings->given_scratch,
                                .tempBufferSize = &vkfft->scratch_bytes};
}

static evi_vkfft_facts examine(const VkFFTApplication *application)
{
    const VkFFTPlan *plan =
        application->localFFTPlan ? application->localFFTPlan : application->localFFTPlan_inverse;
    uint64_t last = application->configuration.FFTdim - 1;
    evi_vkfft_facts facts = {plan->actualFFTSizePerAxis[last][last], plan->multiUploadR2C, true, false};
    for (uint64_t pass = 0; pass < plan->numAxisUploads[last]; pass++) {
        const VkFFTSpecializationConstantsLayout *kernel = &plan->axes[last][pass].specializationConstants;
        uint64_t needed = kernel->fftDim / kernel->min_registers_per_thread / kernel->registerBoost;
        facts.enough_work_items &= kernel->localSize[0] >= needed || kernel->localSize[1] >= needed;
    }
    return facts;
}

evi_vkfft *evi_vkfft_open(const evi_vkfft_settings *settings, evi_vkfft_facts *facts)
{
    evi_vkfft *vkfft = calloc(1, sizeof *vkfft);
    VkFFTResult result = VKFFT_ERROR_MALLOC_FAILED;
    if (vkfft && evi_os_prepare_c_locale()) {
        vkfft->settings = *settings;
        vkfft->scratch_bytes = UINT64_C(1) << 60; /* the caller sees to that */
        result = initializeVkFFT(&vkfft->application, configure(vkfft));
    }
    if (result != VKFFT_SUCCESS) {
        /* Some drivers only find out when a table is first written or used. */
        facts->out_of_memory =
            result == VKFFT_ERROR_MALLOC_FAILED || result == VKFFT_ERROR_FAILED_TO_ALLOCATE ||
            result == VKFFT_ERROR_FAILED_TO_CREATE_COMMAND_QUEUE || result == VKFFT_ERROR_FAILED_TO_COPY ||
            result == VKFFT_ERROR_FAILED_TO_SYNCHRONIZE;
        free(vkfft);
        return NULL;
    }
    *facts = examine(&vkfft->application);
    return vkfft;
}

bool evi_vkfft_enqueue(evi_vkfft *vkfft, cl_command_queue in_order, const evi_vkfft_buffers *buffers)
{
    vkfft->buffers = *buffers;
    VkFFTLaunchParams launch = {
        .commandQueue = &in_order,
        .buffer = &vkfft->buffers.main,
        .inputBuffer = vkfft->application.configuration.isInputFormatted ? &vkfft->buffers.apart : NULL,
        .tempBuffer = vkfft->settings.given_scratch ? &vkfft->buffers.scratch : NULL};
    return VkFFTAppend(&vkfft->application, vkfft->settings.inverse ? 1 : -1, &launch) == VKFFT_SUCCESS;
}

void evi_vkfft_close(evi_vkfft *vkfft)
{
    if (vkfft)
        deleteVkFFT(&vkfft->application);
    free(vkfft);
}

#else

const bool evi_has_vkfft = false;

evi_vkfft *evi_vkfft_open(const evi_vkfft_settings *settings, evi_vkfft_facts *facts)
{
    (void)settings, (void)facts;
    return NULL;
}

bool evi_vkfft_enqueue(evi_vkfft *vkfft, cl_command_queue in_order, const evi_vkfft_buffers *buffers)
{
    (void)vkfft, (void)in_order, (void)buffers;
    return false;
}

void evi_vkfft_close(evi_vkfft *vkfft)
{
    (void)vkfft;
}

#endif
