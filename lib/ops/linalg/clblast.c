#include "ops/linalg/clblast.h"

#ifdef EVI_WITH_CLBLAST

#include <clblast_c.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define EACH_FUNCTION(X)   \
    X(SgemmWithTempBuffer) \
    X(DgemmWithTempBuffer) \
    X(CgemmWithTempBuffer) \
    X(ZgemmWithTempBuffer) \
    X(SGemmTempBufferSize) \
    X(DGemmTempBufferSize) X(CGemmTempBufferSize) X(ZGemmTempBufferSize) X(OverrideParameters) X(ClearCache)

#define DECLARE(name) __typeof__(CLBlast##name) *(name);

static struct {
    EACH_FUNCTION(DECLARE)
    atomic_bool loaded, exiting;
} clblast;

static void note_exit(void)
{
    clblast.exiting = true;
}

bool evi_clblast_is_loaded(void)
{
    return clblast.loaded && !clblast.exiting;
}

static bool find_function(void *library, const char *name, void *pointer)
{
    void *function = dlsym(library, name);
    memcpy(pointer, &function, sizeof function);
    return function;
}

#define FIND(name) &&find_function(library, "CLBlast" #name, &clblast.name)

bool evi_clblast_load(evi_error *error)
{
    if (clblast.loaded)
        return !clblast.exiting ||
               evi_fail(error, EVCL_ERROR_UNSUPPORTED, "CLBlast is gone, as the process exits");
    void *library = dlopen("libclblast.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!(library EACH_FUNCTION(FIND))) {
        evi_error_set(error, EVCL_ERROR_UNSUPPORTED,
                      "a product of this size needs CLBlast 1.5 or later; install the package libclblast1 or "
                      "libclblast-dev (%s)",
                      dlerror());
        if (library)
            dlclose(library);
        return false;
    }
    atexit(note_exit); /* which runs before the destructors that loading has just added */
    clblast.loaded = true;
    return true;
}

#define TRANSPOSE(gemm, matrix) ((gemm)->transposed[matrix] ? CLBlastTransposeYes : CLBlastTransposeNo)
#define FORM(gemm)                                                                                      \
    CLBlastLayoutColMajor, TRANSPOSE(gemm, EVI_GEMM_A), TRANSPOSE(gemm, EVI_GEMM_B), (size_t)(gemm)->m, \
        (size_t)(gemm)->n, (size_t)(gemm)->k
#define PLACE(gemm, matrix) (size_t)(gemm)->offsets[matrix], (size_t)(gemm)->leading[matrix]
#define MATRIX(matrix) buffers[matrix], PLACE(gemm, matrix)
#define GEMM(function, alpha, beta)                                                                       \
    clblast.function(FORM(gemm), alpha, MATRIX(EVI_GEMM_A), MATRIX(EVI_GEMM_B), beta, MATRIX(EVI_GEMM_C), \
                     &queue, done, scratch)

static cl_int multiply(const evi_gemm *gemm, const cl_mem *buffers, cl_mem scratch, cl_command_queue queue,
                       cl_event *done)
{
    float beta = gemm->accumulates ? 1 : 0;
    switch (gemm->dtype) {
    case EVCL_FLOAT32:
        return GEMM(SgemmWithTempBuffer, 1, beta);
    case EVCL_FLOAT64:
        return GEMM(DgemmWithTempBuffer, 1, beta);
    case EVCL_COMPLEX64:
        return GEMM(CgemmWithTempBuffer, ((cl_float2){{1, 0}}), ((cl_float2){{beta, 0}}));
    default:
        return GEMM(ZgemmWithTempBuffer, ((cl_double2){{1, 0}}), ((cl_double2){{beta, 0}}));
    }
}

cl_int evi_clblast_gemm(const evi_gemm *gemm, const cl_mem *buffers, cl_command_queue queue, cl_event *done)
{
    if (!evi_clblast_is_loaded())
        return CL_INVALID_OPERATION;
    /* It checks the size first. That can be short if the application has changed the parameters. */
    cl_int code = multiply(gemm, buffers, buffers[EVI_GEMM_SCRATCH], queue, done);
    return code == CLBlastInsufficientMemoryTemp ? multiply(gemm, buffers, NULL, queue, done) : code;
}

cl_int evi_clblast_scratch_bytes(const evi_gemm *gemm, cl_command_queue queue, size_t *bytes)
{
    return (gemm->dtype == EVCL_FLOAT32     ? clblast.SGemmTempBufferSize
            : gemm->dtype == EVCL_FLOAT64   ? clblast.DGemmTempBufferSize
            : gemm->dtype == EVCL_COMPLEX64 ? clblast.CGemmTempBufferSize
                                            : clblast.ZGemmTempBufferSize)(
        FORM(gemm), PLACE(gemm, EVI_GEMM_A), PLACE(gemm, EVI_GEMM_B), PLACE(gemm, EVI_GEMM_C), &queue, bytes);
}

/* It compiles before it looks at the sizes, and refuses empty ones in silence. */
cl_int evi_clblast_compile(evcl_dtype dtype, cl_command_queue queue)
{
    cl_int code = multiply(&(evi_gemm){.dtype = dtype}, (cl_mem[EVI_GEMM_BUFFERS]){0}, NULL, queue, NULL);
    return code == CLBlastInvalidDimension ? CL_SUCCESS : code;
}

cl_int evi_clblast_override(cl_device_id device, evcl_dtype dtype, const char *kernel, size_t count,
                            const char **names, const size_t *values)
{
    CLBlastPrecision precision = dtype == EVCL_FLOAT32     ? CLBlastPrecisionSingle
                                 : dtype == EVCL_FLOAT64   ? CLBlastPrecisionDouble
                                 : dtype == EVCL_COMPLEX64 ? CLBlastPrecisionComplexSingle
                                                           : CLBlastPrecisionComplexDouble;
    return clblast.OverrideParameters(device, kernel, precision, count, names, values);
}

void evi_clblast_clear_cache(void)
{
    if (evi_clblast_is_loaded())
        clblast.ClearCache();
}

#else

bool evi_clblast_load(evi_error *error)
{
    return evi_fail(
        error, EVCL_ERROR_UNSUPPORTED,
        "a product of this size needs CLBlast; install the package libclblast-dev, and build evcl "
        "again with -Dclblast=enabled");
}

/* Nothing gets past that. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

bool evi_clblast_is_loaded(void)
{
    return false;
}

cl_int evi_clblast_gemm(const evi_gemm *gemm, const cl_mem *buffers, cl_command_queue queue, cl_event *done)
{
    return CL_INVALID_OPERATION;
}

cl_int evi_clblast_scratch_bytes(const evi_gemm *gemm, cl_command_queue queue, size_t *bytes)
{
    return CL_INVALID_OPERATION;
}

cl_int evi_clblast_compile(evcl_dtype dtype, cl_command_queue queue)
{
    return CL_INVALID_OPERATION;
}

cl_int evi_clblast_override(cl_device_id device, evcl_dtype dtype, const char *kernel, size_t count,
                            const char **names, const size_t *values)
{
    return CL_INVALID_OPERATION;
}

void evi_clblast_clear_cache(void)
{
}

#endif
