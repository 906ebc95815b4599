#include "reuse.h"

#include "base/hash.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */

__typeof__(clCreateContext) __real_clCreateContext;
__typeof__(clRetainContext) __real_clRetainContext;
__typeof__(clCreateProgramWithSource) __real_clCreateProgramWithSource;
__typeof__(clCreateProgramWithBinary) __real_clCreateProgramWithBinary;

typedef struct kept {
    uint64_t key;
    void *object;
    uint64_t built_with; /* a hash of the options, or 0 */
} kept;

/* Scenarios create contexts and compile on one thread only. */
static kept objects[2048];

/* One of this key that is not in use, or else a new place. */
static kept *place_for(uint64_t key, cl_int *code)
{
    kept *entry = objects;
    while (entry->object && (entry->key != key || is_held(entry->object)))
        require(++entry < objects + COUNT(objects));
    entry->key = key;
    if (code)
        *code = CL_SUCCESS;
    return entry;
}

cl_context reuse_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                         context_callback *callback, void *data, cl_int *code)
{
    kept *entry = place_for(evi_hash(devices, count * sizeof(cl_device_id), 0), code);
    if (!entry->object)
        entry->object = __real_clCreateContext(properties, count, devices, callback, data, code);
    require(__real_clRetainContext(entry->object) == CL_SUCCESS);
    return entry->object;
}

cl_program reuse_source(cl_context context, cl_uint count, const char **texts, const size_t *lengths,
                        cl_int *code)
{
    require(count == 1);
    kept *entry = place_for(evi_hash(*texts, lengths ? *lengths : strlen(*texts), (uintptr_t)context), code);
    if (!entry->object)
        entry->object = __real_clCreateProgramWithSource(context, count, texts, lengths, code);
    require(clRetainProgram(entry->object) == CL_SUCCESS);
    return entry->object;
}

cl_program reuse_binary(cl_context context, cl_uint count, const cl_device_id *devices, const size_t *lengths,
                        const unsigned char **binaries, cl_int *codes, cl_int *code)
{
    require(count == 1 && !codes);
    kept *entry = place_for(evi_hash(*binaries, *lengths, (uintptr_t)context), code);
    if (!entry->object)
        entry->object =
            __real_clCreateProgramWithBinary(context, count, devices, lengths, binaries, NULL, code);
    require(clRetainProgram(entry->object) == CL_SUCCESS);
    return entry->object;
}

static kept *entry_of(cl_program program)
{
    kept *entry = objects;
    while (entry->object != program)
        require(++entry < objects + COUNT(objects));
    return entry;
}

static uint64_t hash_of(const char *options)
{
    return options ? evi_hash(options, strlen(options), 0) : 1;
}

bool is_built(cl_program program, const char *options)
{
    return entry_of(program)->built_with == hash_of(options);
}

void note_build(cl_program program, const char *options, bool built)
{
    entry_of(program)->built_with = built ? hash_of(options) : 0;
}

/* NOLINTEND(bugprone-reserved-identifier) */
