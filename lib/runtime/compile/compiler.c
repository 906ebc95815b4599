#include "runtime/compile/compiler.h"

#include "runtime/compile/build_log.h"
#include "runtime/compile/sm_90a.h"
#include "runtime/device/context.h"
#include "runtime/device/driver_cache.h"

#include <stdlib.h>

void evi_compiler_discard(evi_program *entry)
{
    if (entry->kernel)
        clReleaseKernel(entry->kernel);
    if (entry->program)
        clReleaseProgram(entry->program);
    free(entry->notes);
    entry->kernel = NULL;
    entry->program = NULL;
    entry->notes = NULL;
    entry->note_bytes = 0;
    entry->from_disk = false;
}

static void fail_without_kernel(cl_program program, const char *name, evi_error *error)
{
    size_t bytes = 0;
    clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &bytes);
    char *names = calloc(bytes + 1, 1);
    if (names && bytes)
        clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, bytes, names, NULL);
    evi_error_set(error, EVCL_ERROR_ARGUMENT, "the source has no kernel called \"%.100s\"; it has %s", name,
                  names && *names ? names : "none");
    free(names);
}

/* Takes entry->program, made from source or from a binary, to a kernel. */
static bool build_kernel(const evi_context *context, evi_program *entry, const evi_build *build,
                         const char *source, evi_error *error)
{
    cl_int code = clBuildProgram(entry->program, 1, &context->device.id, build->options, NULL, NULL);
    bool built = code == CL_SUCCESS;
    if (built)
        entry->kernel = clCreateKernel(entry->program, build->kernel_name, &code);
    if (!built && !build->tentative)
        evi_build_log_report(entry->program, context->device.id, source, code, error);
    if (!build->tentative && code == CL_INVALID_KERNEL_NAME)
        fail_without_kernel(entry->program, build->kernel_name, error);
    if (!build->tentative || evi_cl_is_shortage(code))
        evi_cl_check(error, built ? "clCreateKernel" : "clBuildProgram", code);
    if (code != CL_SUCCESS)
        evi_compiler_discard(entry);
    return code == CL_SUCCESS;
}

/* To be freed; NULL if it cannot be had. A program has a binary for each device of its context, and a wrapped
 * context may have several. */
static unsigned char *binary_of(const evi_context *context, cl_program program, size_t *bytes)
{
    enum {
        MOST_DEVICES = 64
    };
    cl_device_id devices[MOST_DEVICES] = {0};
    size_t sizes[MOST_DEVICES] = {0}, listed = 0;
    unsigned char *binaries[MOST_DEVICES] = {0}, *ours = NULL;
    if (clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &listed) != CL_SUCCESS)
        return NULL;
    size_t count = listed / sizeof(cl_device_id);
    bool ready =
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof(size_t), sizes, NULL) == CL_SUCCESS;
    for (size_t i = 0; i < count && ready; i++) {
        binaries[i] = calloc(sizes[i] + 1, 1);
        ready = binaries[i] != NULL;
    }
    ready = ready && clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof(unsigned char *), binaries,
                                      NULL) == CL_SUCCESS;
    for (size_t i = 0; i < count; i++) {
        /* For a sub-device PoCL lists the whole. */
        if (ready && !ours && (count == 1 || devices[i] == context->device.id) && sizes[i]) {
            ours = binaries[i];
            *bytes = sizes[i];
        } else {
            free(binaries[i]);
        }
    }
    return ours;
}

static bool rebuild_for_sm_90a(evi_context *context, evi_program *entry, const evi_build *build,
                               evi_error *error)
{
    size_t bytes;
    unsigned char *ptx = binary_of(context, entry->program, &bytes);
    evi_text edited = {0};
    bool known = ptx && evi_ptx_for_sm_90a(&edited, (const char *)ptx, build->sm_90a_groups);
    evi_compiler_discard(entry);
    cl_int code = !ptx || edited.failed ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_BINARY;
    if (known && !edited.failed)
        entry->program =
            clCreateProgramWithBinary(context->cl, 1, &context->device.id, &(size_t){edited.length + 1},
                                      &(const unsigned char *){(unsigned char *)edited.data}, NULL, &code);
    free(ptx);
    evi_text_free(&edited);
    if (!build->tentative || evi_cl_is_shortage(code))
        evi_cl_check(error, "clCreateProgramWithBinary", code);
    return code == CL_SUCCESS && build_kernel(context, entry, build, "", error);
}

bool evi_compile(evi_context *context, evi_program *entry, const evi_build *build, const char *source,
                 evi_error *error)
{
    cl_int code;
    if (context->device.quirks.has_fragile_cache && !evi_driver_cache_check(error))
        return false;
    entry->program = clCreateProgramWithSource(context->cl, 1, &source, NULL, &code);
    if (!evi_cl_check(error, "clCreateProgramWithSource", code) ||
        !build_kernel(context, entry, build, source, error))
        return false;
    return !build->sm_90a_groups || rebuild_for_sm_90a(context, entry, build, error);
}

bool evi_compiler_load(evi_context *context, evi_program *entry, const evi_build *build)
{
    size_t note_bytes, bytes;
    unsigned char *contents = evi_disk_cache_load(&context->programs.disk, build->key, &note_bytes, &bytes);
    if (!contents)
        return false;
    const unsigned char *binaries[] = {contents + note_bytes};
    if (!context->device.quirks.has_fragile_cache ||
        evi_driver_cache_check_binary(binaries[0], bytes, &(evi_error){0}))
        entry->program =
            clCreateProgramWithBinary(context->cl, 1, &context->device.id, &bytes, binaries, NULL, NULL);
    evi_build attempt = *build;
    attempt.tentative = true;
    entry->from_disk = entry->program && build_kernel(context, entry, &attempt, "", &(evi_error){0});
    if (entry->from_disk && note_bytes) {
        void *shrunk = realloc(contents, note_bytes);
        entry->notes = shrunk ? shrunk : contents;
        entry->note_bytes = note_bytes;
    } else {
        free(contents);
    }
    return entry->from_disk;
}

void evi_compiler_store(const evi_context *context, const evi_program *entry, const evi_build *build)
{
    size_t bytes;
    unsigned char *binary = context->programs.disk.folder ? binary_of(context, entry->program, &bytes) : NULL;
    if (binary)
        evi_disk_cache_store(&context->programs.disk, build->key,
                             (evi_piece){entry->notes, entry->note_bytes}, (evi_piece){binary, bytes});
    free(binary);
}

size_t evi_compiler_largest_group(const evi_context *context, cl_kernel kernel)
{
    size_t largest = 0;
    cl_int code;
    if (context->device.quirks.understates_groups)
        return SIZE_MAX;
    EVI_CL_INSIST(code, clGetKernelWorkGroupInfo(kernel, context->device.id, CL_KERNEL_WORK_GROUP_SIZE,
                                                 sizeof largest, &largest, NULL));
    return code == CL_SUCCESS && largest ? largest : SIZE_MAX;
}

cl_int evi_compiler_run(evi_context *context, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                        const size_t *global, const size_t *local)
{
    cl_int code = CL_SUCCESS;
    cl_command_queue *queue = &context->programs.first_launches;
    if (!*queue)
        *queue = clCreateCommandQueue(context->cl, context->device.id, 0, &code);
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(*queue, kernel, dimensions, offset, global, local, 0, NULL, NULL);
    return code == CL_SUCCESS ? evi_cl_finish(*queue) : code;
}
