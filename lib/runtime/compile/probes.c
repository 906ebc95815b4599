#include "runtime/compile/probes.h"

#include "runtime/compile/compiler.h"
#include "runtime/device/context.h"
#include "runtime/memory/pool_policy.h"

#include <stdlib.h>

evi_verdict evi_probe_peek(const evi_context *context, int probe)
{
    return (evi_verdict)context->programs.verdicts[probe];
}

static cl_int run(evi_context *context, cl_kernel kernel, size_t group_size, uint32_t *result)
{
    cl_int code;
    cl_mem buffer =
        clCreateBuffer(context->cl, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof *result, result, &code);
    if (code != CL_SUCCESS)
        return code;
    code = clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    if (code == CL_SUCCESS)
        code = evi_compiler_run(context, kernel, 1, NULL, &group_size, &group_size);
    if (code == CL_SUCCESS)
        code = clEnqueueReadBuffer(context->programs.first_launches, buffer, CL_TRUE, 0, sizeof *result,
                                   result, 0, NULL, NULL);
    clReleaseMemObject(buffer);
    return code;
}

static evi_verdict try_out(evi_context *context, const evi_build *build, const char *source,
                           size_t group_size, uint32_t expected, evi_error *error)
{
    evi_program entry = {0};
    uint32_t result = 0;
    if (evi_compile(context, &entry, build, source, error)) {
        cl_int code = run(context, entry.kernel, group_size, &result);
        /* CL_OUT_OF_RESOURCES is how drivers refuse a kernel that needs too much of a compute unit. */
        if (evi_cl_is_shortage(code) && code != CL_OUT_OF_RESOURCES)
            evi_cl_check(error, "a probe of the device", code);
        evi_compiler_discard(&entry);
        evi_registry_drain_at_exit(EVI_STAGE_COMPILER);
    }
    return error->status != EVCL_OK ? EVI_UNTRIED : result == expected ? EVI_PASSED : EVI_FAILED;
}

static evi_verdict judge(evi_context *context, const evi_recipe *recipe, const char *source,
                         uint32_t expected, evi_error *error)
{
    const evi_disk_cache *disk = &context->programs.disk;
    evi_build build = {.options = context->programs.options,
                       .kernel_name = EVI_KERNEL_NAME,
                       .key = context->programs.driver,
                       .sm_90a_groups = recipe->sm_90a_groups,
                       .tentative = true};
    evi_cache_key_add(&build.key, source);
    size_t note_bytes, bytes;
    unsigned char *kept = evi_disk_cache_load(disk, build.key, &note_bytes, &bytes);
    unsigned char verdict = kept ? kept[0] : EVI_UNTRIED;
    free(kept);
    if (verdict == EVI_PASSED || verdict == EVI_FAILED)
        return verdict;
    verdict = try_out(context, &build, source, recipe->group_size, expected, error);
    if (verdict != EVI_UNTRIED && disk->folder)
        evi_disk_cache_store(disk, build.key, (evi_piece){NULL, 0}, (evi_piece){&verdict, 1});
    return verdict;
}

evi_verdict evi_probe_judge(evi_context *context, const evi_recipe *recipe, uint32_t expected,
                            evi_error *error)
{
    evi_text source = {0};
    evi_verdict verdict = EVI_UNTRIED;
    recipe->emit(&source, &context->device.target, recipe->subject);
    if (source.failed)
        evi_error_set_host_memory(error);
    else
        verdict = judge(context, recipe, source.data, expected, error);
    evi_text_free(&source);
    return verdict;
}

evi_verdict evi_probe_run(evi_context *context, int probe, const evi_recipe *recipe, uint32_t expected,
                          evi_error *error)
{
    evi_pools_leave_room(context, EVI_COMPILER_BYTES);
    evi_context_unlock(context);
    evi_mutex_lock(&context->programs.compiling);
    evi_verdict verdict = evi_probe_peek(context, probe);
    if (verdict == EVI_UNTRIED)
        verdict = evi_probe_judge(context, recipe, expected, error);
    evi_context_lock(context);
    context->programs.verdicts[probe] = (uint8_t)verdict;
    evi_mutex_unlock(&context->programs.compiling);
    return verdict;
}
