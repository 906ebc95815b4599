#include "ops/linalg/tuning.h"

#include "base/dtype.h"
#include "base/text.h"
#include "ops/linalg/clblast.h"

typedef struct parameter {
    const char *name;
    size_t value;
} parameter;

enum {
    MOST_PARAMETERS = 16,
    CPU_DEPTH = 256,
    GPU_DEPTH = 512,
    NVIDIA_COMPUTE_CAPABILITY = 0x4000, /* of cl_nv_device_attribute_query */
    FIRST_NVIDIA_TO_TUNE = 9,           /* Hopper */
    LEAST_PADDED_ON_A_GPU = 768         /* below this cubed, the kernel that needs no padding is faster */
};

/* What is being set up. After a failure nothing more is set. */
typedef struct tuning {
    const evi_context *context;
    evcl_dtype dtype;
    cl_int code;
} tuning;

static void override(tuning *t, const char *kernel, const parameter *parameters)
{
    const char *names[MOST_PARAMETERS];
    size_t values[MOST_PARAMETERS], count = 0;
    for (; parameters[count].name; count++) {
        names[count] = parameters[count].name;
        values[count] = parameters[count].value;
    }
    if (t->code == CL_SUCCESS)
        t->code = evi_clblast_override(t->context->device.id, t->dtype, kernel, count, names, values);
}

#define OVERRIDE(t, kernel, ...) override(t, kernel, (const parameter[]){__VA_ARGS__, {0}})

/* Each pair is along m and along n. */
typedef struct tiling {
    size_t tile[2], items[2], loaders[2], lanes[2];
    size_t depth, unrolled;
    bool in_local_memory;
} tiling;

static void set_tiling(tuning *t, const tiling *s, size_t least_padded)
{
    OVERRIDE(t, "Xgemm", {"GEMMK", 0}, {"KREG", 1}, {"MWG", s->tile[0]}, {"NWG", s->tile[1]},
             {"MDIMC", s->items[0]}, {"NDIMC", s->items[1]}, {"MDIMA", s->loaders[0]},
             {"NDIMB", s->loaders[1]}, {"VWM", s->lanes[0]}, {"VWN", s->lanes[1]}, {"KWG", s->depth},
             {"KWI", s->unrolled}, {"SA", s->in_local_memory}, {"SB", s->in_local_memory},
             {"STRM", s->in_local_memory}, {"STRN", s->in_local_memory});
    OVERRIDE(t, "GemmRoutine", {"XGEMM_MIN_INDIRECT_SIZE", least_padded});
}

static cl_uint device_number(const evi_context *context, cl_device_info name)
{
    cl_uint value = 0;
    clGetDeviceInfo(context->device.id, name, sizeof value, &value, NULL);
    return value;
}

/* The best of those tried on an H200. */
static void tune_for_nvidia(tuning *t)
{
    static const tiling tilings[] = {{{128, 128}, {16, 16}, {32, 32}, {4, 4}, 16, 16, true},
                                     {{64, 64}, {16, 8}, {16, 16}, {2, 2}, 16, 8, true},
                                     {{64, 64}, {16, 16}, {16, 16}, {1, 1}, 16, 2, true}};
    set_tiling(t, &tilings[evi_dtype_size(t->dtype) / 8], LEAST_PADDED_ON_A_GPU);
}

/* Before release 1.6.3, some rows of CLBlast's own table give NaN and write out of bounds: those with GEMMK=1
 * and tiles that are not square. It cannot be asked which row a device has, so all get one that is right. */
static void tile_for_any_device(tuning *t)
{
    static const tiling tilings[] = {{{64, 64}, {16, 16}, {16, 16}, {2, 2}, 16, 2, true},
                                     {{32, 32}, {8, 8}, {8, 8}, {2, 2}, 16, 2, true},
                                     {{32, 32}, {8, 8}, {8, 8}, {1, 1}, 16, 2, true}};
    set_tiling(t, &tilings[evi_dtype_size(t->dtype) / 8], LEAST_PADDED_ON_A_GPU);
}

/* A work-item's sums stay in vector registers, and local memory would only cost. Vectors wider than the
 * processor's would make Clang print warnings. */
static void tile_for_cpu(tuning *t)
{
    size_t size = evi_dtype_size(t->dtype);
    size_t vector_bytes = device_number(t->context, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT) >= 8 ? 32 : 16;
    size_t lanes = vector_bytes / size, side = size == 4 ? 64 : 32;
    size_t height = 2 * lanes, width = evi_dtype_is_complex(t->dtype) ? 2 : 4;
    const tiling s = {.tile = {side, side},
                      .items = {side / height, side / width},
                      .loaders = {side / height, side / width},
                      .lanes = {lanes, EVI_MIN(width, lanes)},
                      .depth = 8,
                      .unrolled = 1};
    set_tiling(t, &s, 0);
}

/* Leaves four kernels in use, of known launch sizes, and makes the others quick to compile. No padded side is
 * a multiple of TRA_DIM, which the special transposition would need. */
static void limit_kernels(tuning *t)
{
    OVERRIDE(t, "Pad", {"PAD_DIMX", 16}, {"PAD_DIMY", 16}, {"PAD_WPTX", 1}, {"PAD_WPTY", 1});
    OVERRIDE(t, "Padtranspose", {"PADTRA_TILE", 16}, {"PADTRA_WPT", 1}, {"PADTRA_PAD", 0});
    OVERRIDE(t, "Copy", {"COPY_DIMX", 1}, {"COPY_DIMY", 1}, {"COPY_VW", 1}, {"COPY_WPT", 1});
    OVERRIDE(t, "Transpose", {"TRA_DIM", 521}, {"TRA_WPT", 1}, {"TRA_PAD", 0}, {"TRA_SHUFFLE", 0});
    OVERRIDE(t, "XgemmDirect", {"WGD", 1}, {"MDIMCD", 1}, {"NDIMCD", 1}, {"MDIMAD", 1}, {"NDIMBD", 1},
             {"KWID", 1}, {"VWMD", 1}, {"VWND", 1}, {"PADA", 0}, {"PADB", 0});
}

/* PoCL needs each kernel's first launch to be its widest; see evi_quirks. A long column times a number and a
 * number times a long row use all four. */
static cl_int launch_widest(const evi_context *context, cl_command_queue queue, evcl_dtype dtype)
{
    const int64_t most = EVI_LONGEST_GEMM;
    const evi_gemm gemms[] = {{.dtype = dtype, .m = most, .n = 1, .k = 1, .leading = {most, 1, most}},
                              {.dtype = dtype, .m = 1, .n = most, .k = 1, .leading = {1, 1, 1}}};
    cl_mem buffers[EVI_GEMM_BUFFERS] = {0};
    cl_int code = CL_SUCCESS;
    for (int i = EVI_GEMM_A; i <= EVI_GEMM_C && code == CL_SUCCESS; i++)
        buffers[i] = clCreateBuffer(context->cl, CL_MEM_READ_WRITE, EVI_LONGEST_GEMM * evi_dtype_size(dtype),
                                    NULL, &code);
    for (size_t i = 0; i < EVI_COUNT(gemms) && code == CL_SUCCESS; i++)
        code = evi_clblast_gemm(&gemms[i], buffers, queue, NULL);
    clFinish(queue);
    for (int i = 0; buffers[i]; i++)
        clReleaseMemObject(buffers[i]);
    return code;
}

int64_t evi_clblast_depth(const evi_context *context)
{
    return context->device.info.type == EVCL_DEVICE_CPU ? CPU_DEPTH : GPU_DEPTH;
}

cl_int evi_clblast_tune(const evi_context *context, cl_command_queue queue, evcl_dtype dtype)
{
    const evi_device *device = &context->device;
    tuning t = {context, dtype, CL_SUCCESS};
    if (device->quirks.has_fragile_cache && device->info.type == EVCL_DEVICE_CPU) {
        tile_for_cpu(&t);
        limit_kernels(&t);
        return t.code == CL_SUCCESS ? launch_widest(context, queue, dtype) : t.code;
    }
    if (evi_contains_ignoring_case(device->info.platform, "NVIDIA") &&
        device_number(context, NVIDIA_COMPUTE_CAPABILITY) >= FIRST_NVIDIA_TO_TUNE)
        tune_for_nvidia(&t);
    else
        tile_for_any_device(&t);
    return t.code;
}
