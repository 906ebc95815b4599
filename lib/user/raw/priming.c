#include "user/raw/priming.h"

#include "runtime/compile/compiler.h"
#include "runtime/device/context.h"
#include "runtime/device/driver_cache.h"
#include "runtime/submit/raw_command.h"

static bool is_primed(const evi_program *program, uint64_t local_size)
{
    for (size_t i = 0; i < program->primed.count; i++)
        if (program->primed.items[i] == local_size)
            return true;
    return false;
}

/* Unlike a buffer, an image cannot be NULL. */
static cl_int create_placeholders(const evi_context *context, const evi_signature *signature, cl_mem *images)
{
    cl_int code = CL_SUCCESS;
    for (size_t i = 0; i < signature->count && code == CL_SUCCESS; i++)
        if (signature->parameters[i].space == EVI_SPACE_IMAGE) {
            const struct evi_image_form pixel = {
                signature->parameters[i].facts.lanes, CL_RGBA, CL_FLOAT, {1, 1, 1}};
            *images++ = evi_image_create(context->cl, &pixel, &code);
        }
    return code;
}

static bool launch_nothing(evi_context *context, const evi_program *program, const char *name,
                           const uint64_t *words, size_t count, evi_error *error)
{
    if (!evi_driver_cache_check_room(error)) /* it compiles for each local size */
        return false;
    const evi_grid grid = evi_raw_command_grid(words), idle = evi_idle_grid(&grid);
    cl_mem images[EVI_MAX_IMAGES] = {0};
    cl_int code;
    cl_kernel own = clCreateKernel(program->program, name, &code);
    if (code == CL_SUCCESS)
        code = create_placeholders(context, evi_signature_of(program), images);
    if (code == CL_SUCCESS)
        code = evi_raw_command_set_arguments(own, words, count, NULL, images);
    if (code == CL_SUCCESS)
        code = evi_compiler_run(context, own, 3, idle.offset, idle.global, idle.local);
    if (own)
        clReleaseKernel(own);
    for (size_t i = 0; i < EVI_MAX_IMAGES && images[i]; i++)
        clReleaseMemObject(images[i]);
    return evi_cl_check(error, "a kernel's first launch", code);
}

cl_kernel evi_raw_kernel_prime(evi_context *context, evi_raw_kernel *kernel, const uint64_t *words,
                               size_t count, evi_error *error)
{
    if (!context->device.quirks.loads_idle_launches)
        return kernel->program->kernel;
    const evi_grid grid = evi_raw_command_grid(words);
    evi_program *program = kernel->program;
    if (grid.offset[0] || grid.offset[1] || grid.offset[2]) {
        program = kernel->twin ? kernel->twin : evi_raw_program_get(context, &kernel->source, true, error);
        if (!program)
            return NULL;
        kernel->twin = program;
    }
    const uint64_t local_size = grid.local[0] | grid.local[1] << 21 | grid.local[2] << 42;
    if (is_primed(program, local_size))
        return program->kernel;

    /* Like the cache's buckets, the list only changes under both locks. */
    evi_context_unlock(context);
    evi_mutex_lock(&context->programs.compiling);
    bool launched = !is_primed(program, local_size) &&
                    launch_nothing(context, program, kernel->source.name.data, words, count, error);
    evi_context_lock(context);
    if (launched && !evi_vector_push(&program->primed, local_size))
        evi_error_set_host_memory(error);
    evi_mutex_unlock(&context->programs.compiling);
    return error->status == EVCL_OK ? program->kernel : NULL;
}
