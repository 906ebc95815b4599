#include "runtime/programs.h"

#include "base/hash.h"
#include "codegen/arguments.h"
#include "codegen/emit.h"
#include "runtime/context.h"

#include <stdlib.h>
#include <string.h>

typedef struct evi_program {
    struct evi_program *next;
    cl_program program;
    cl_kernel kernel;
    bool from_disk;
    uint64_t hash;
    size_t key_length;
    unsigned char key[];
} evi_program;

void evi_programs_init(evi_programs *programs)
{
    pthread_mutex_init(&programs->compiling, NULL);
}

bool evi_programs_configure(evi_programs *programs, const evi_device *device,
                            const evcl_context_params *params, evi_error *error)
{
    /* -w, because some compilers count their warnings on the application's stderr. */
#define COMMON_OPTIONS "-cl-std=CL1.2 -w"
    programs->options = params->fast_math                   ? COMMON_OPTIONS " -cl-fast-relaxed-math"
                        : device->rounds_division_correctly ? COMMON_OPTIONS
                            " -cl-fp32-correctly-rounded-divide-sqrt"
                                                            : COMMON_OPTIONS;
    const char *const identity[] = {device->info.platform, device->platform_version, device->info.name,
                                    device->info.vendor,   device->info.driver,      programs->options};
    for (size_t i = 0; i < EVI_COUNT(identity); i++)
        evi_cache_key_add(&programs->driver, identity[i]);
    return evi_disk_cache_open(&programs->disk, params, error);
}

static void release_objects(evi_program *entry)
{
    if (entry->kernel)
        clReleaseKernel(entry->kernel);
    if (entry->program)
        clReleaseProgram(entry->program);
    entry->kernel = NULL;
    entry->program = NULL;
}

void evi_programs_release(evi_programs *programs)
{
    for (size_t i = 0; i < EVI_PROGRAM_BUCKETS; i++)
        for (evi_program *entry = programs->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            release_objects(entry);
            free(entry);
        }
    if (programs->first_launches)
        clReleaseCommandQueue(programs->first_launches);
    evi_disk_cache_close(&programs->disk);
    pthread_mutex_destroy(&programs->compiling);
}

static bool fail_with_log(const evi_context *context, cl_program program, cl_int code, evi_error *error)
{
    size_t bytes = 0;
    clGetProgramBuildInfo(program, context->device.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log)
        clGetProgramBuildInfo(program, context->device.id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    evi_error_set(error, code == CL_BUILD_PROGRAM_FAILURE ? EVCL_ERROR_COMPILE : evi_cl_status(code),
                  "the driver could not build a kernel, with %s (%d): %s", evi_cl_code_name(code), code,
                  log ? log : "");
    free(log);
    return false;
}

static bool launch_on_nothing(evi_context *context, cl_kernel cl, const evi_kernel *kernel, evi_error *error)
{
    cl_int code = CL_SUCCESS;
    cl_command_queue *queue = &context->programs.first_launches;
    if (!*queue)
        *queue = clCreateCommandQueue(context->cl, context->device.id, 0, &code);
    uint64_t words[EVI_MAX_ARGUMENT_WORDS];
    evi_arguments_pack_idle(words, kernel);
    cl_uint buffers = (cl_uint)evi_argument_buffers(kernel);
    for (cl_uint i = 0; i < buffers && code == CL_SUCCESS; i++)
        code = clSetKernelArg(cl, i, sizeof(cl_mem), NULL);
    if (code == CL_SUCCESS)
        code = clSetKernelArg(cl, buffers, evi_argument_words(kernel) * sizeof *words, words);
    size_t group = (size_t)evi_schedule_group_size(&context->device.target);
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(*queue, cl, 1, NULL, &context->device.quirks.widest_launch, &group, 0,
                                      NULL, NULL);
    return evi_cl_check(error, "a kernel's first launch", code == CL_SUCCESS ? clFinish(*queue) : code);
}

/* Takes entry->program, made from source or from a binary, to a kernel that is ready to run. */
static bool build(evi_context *context, evi_program *entry, const evi_kernel *kernel, evi_error *error)
{
    cl_int code =
        clBuildProgram(entry->program, 1, &context->device.id, context->programs.options, NULL, NULL);
    if (code != CL_SUCCESS)
        return fail_with_log(context, entry->program, code, error);
    entry->kernel = clCreateKernel(entry->program, EVI_KERNEL_NAME, &code);
    return evi_cl_check(error, "clCreateKernel", code) &&
           (!context->device.quirks.compiles_at_launch ||
            launch_on_nothing(context, entry->kernel, kernel, error));
}

static bool build_from_disk(evi_context *context, evi_program *entry, const evi_kernel *kernel,
                            evi_cache_key key)
{
    size_t bytes;
    unsigned char *binary = evi_disk_cache_load(&context->programs.disk, key, &bytes);
    if (!binary)
        return false;
    const unsigned char *binaries[] = {binary};
    entry->program =
        clCreateProgramWithBinary(context->cl, 1, &context->device.id, &bytes, binaries, NULL, NULL);
    evi_error stale = {0};
    entry->from_disk = entry->program && build(context, entry, kernel, &stale);
    if (!entry->from_disk)
        release_objects(entry);
    free(binary);
    return entry->from_disk;
}

/* A program has a binary for each device of its context, and a wrapped context may have several. */
static void store_binary(const evi_context *context, cl_program program, evi_cache_key key)
{
    enum {
        MOST_DEVICES = 64
    };
    cl_device_id devices[MOST_DEVICES] = {0};
    size_t sizes[MOST_DEVICES] = {0}, listed = 0;
    unsigned char *binaries[MOST_DEVICES] = {0};
    if (clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &listed) != CL_SUCCESS)
        return;
    size_t count = listed / sizeof(cl_device_id);
    bool ready =
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof(size_t), sizes, NULL) == CL_SUCCESS;
    for (size_t i = 0; i < count && ready; i++) {
        binaries[i] = malloc(sizes[i] + 1);
        ready = binaries[i] != NULL;
    }
    ready = ready && clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof(unsigned char *), binaries,
                                      NULL) == CL_SUCCESS;
    for (size_t i = 0; i < count; i++) {
        if (ready && devices[i] == context->device.id && sizes[i])
            evi_disk_cache_store(&context->programs.disk, key, binaries[i], sizes[i]);
        free(binaries[i]);
    }
}

static bool build_from_source(evi_context *context, evi_program *entry, const evi_kernel *kernel,
                              const char *source, evi_error *error)
{
    evi_cache_key key = context->programs.driver;
    evi_cache_key_add(&key, source);
    if (build_from_disk(context, entry, kernel, key))
        return true;
    cl_int code;
    entry->program = clCreateProgramWithSource(context->cl, 1, &source, NULL, &code);
    if (!evi_cl_check(error, "clCreateProgramWithSource", code) || !build(context, entry, kernel, error))
        return false;
    if (context->programs.disk.folder)
        store_binary(context, entry->program, key);
    evi_registry_drain_at_exit(EVI_STAGE_COMPILER);
    return true;
}

static evi_program *create(evi_context *context, const evi_kernel *kernel, const evi_kernel_key *key,
                           uint64_t hash, evi_error *error)
{
    evi_text source = {0};
    evi_emit_program(&source, &context->device.target, kernel);
    evi_program *entry = source.failed ? NULL : calloc(1, sizeof *entry + key->length);
    if (!entry) {
        evi_error_set(error, EVCL_ERROR_OUT_OF_MEMORY, "out of host memory");
    } else if (build_from_source(context, entry, kernel, source.data, error)) {
        entry->hash = hash;
        entry->key_length = key->length;
        memcpy(entry->key, key->bytes, key->length);
    } else {
        release_objects(entry);
        free(entry);
        entry = NULL;
    }
    evi_text_free(&source);
    return entry;
}

static evi_program *find(evi_program *entry, const evi_kernel_key *key, uint64_t hash)
{
    while (entry && (entry->hash != hash || entry->key_length != key->length ||
                     memcmp(entry->key, key->bytes, key->length) != 0))
        entry = entry->next;
    return entry;
}

cl_kernel evi_programs_get(evi_context *context, const evi_kernel *kernel, evi_error *error)
{
    evi_kernel_key key;
    evi_kernel_make_key(kernel, &key);
    uint64_t hash = evi_hash(key.bytes, key.length, 0);
    evi_program **bucket = &context->programs.buckets[hash % EVI_PROGRAM_BUCKETS];
    evi_program *entry = find(*bucket, &key, hash);
    if (entry)
        return entry->kernel;

    evi_context_unlock(context);
    pthread_mutex_lock(&context->programs.compiling);
    /* Buckets only change under both locks, so this one is enough to read them. */
    entry = find(*bucket, &key, hash);
    evi_program *created = entry ? NULL : create(context, kernel, &key, hash, error);
    evi_context_lock(context);
    if (created) {
        created->next = *bucket;
        entry = *bucket = created;
        ++*(created->from_disk ? &context->counters.cache_loads : &context->counters.compiles);
    }
    pthread_mutex_unlock(&context->programs.compiling);
    return entry ? entry->kernel : NULL;
}
