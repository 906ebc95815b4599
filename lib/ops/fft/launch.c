#include "ops/fft/launch.h"

#include "base/hash.h"
#include "runtime/compile/compiler.h"
#include "runtime/device/launch.h"

/* VkFFT's own offsets have 32 bits. Ours are the first two parameters, in bytes. */
static void add_with_offsets(evi_text *text, const char *source, const char *name)
{
    const char *head = strstr(source, name);
    const char *parameters = head ? strchr(head, '(') : NULL, *body = head ? strchr(head, '{') : NULL;
    if (!parameters || !body) {
        evi_text_add(text, "#error \"this release of VkFFT writes kernels that evcl cannot read\"\n");
        return;
    }
    evi_text_append(text, source, (size_t)(parameters + 1 - source));
    evi_text_add(text, "long input_offset, long output_offset, ");
    evi_text_append(text, parameters + 1, (size_t)(body - parameters));
    evi_text_add(text, "\ninputs += input_offset / sizeof *inputs;"
                       "\noutputs += output_offset / sizeof *outputs;");
    evi_text_add(text, body + 1);
}

static cl_int set_arguments(const evi_fft_launch *launch, const cl_mem buffers[2], const cl_long offsets[2])
{
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; i < 2 && code == CL_SUCCESS; i++)
        code = clSetKernelArg(launch->kernel, i, sizeof(cl_long), &offsets[i]);
    for (int i = 0; i < 2 + launch->table_count && code == CL_SUCCESS; i++)
        code = clSetKernelArg(launch->kernel, 2 + (cl_uint)i, sizeof(cl_mem),
                              i < 2 ? &buffers[i] : &launch->tables[i - 2]);
    return code;
}

static evi_grid grid_of(const evi_fft_launch *launch)
{
    evi_grid grid = {.dimensions = 3};
    memcpy(grid.global, launch->global, sizeof grid.global);
    memcpy(grid.local, launch->local, sizeof grid.local);
    return grid;
}

static cl_int enqueue(const evi_external *self, const evi_external_work *work)
{
    const evi_fft_launch *launch = (const evi_fft_launch *)self;
    const uint64_t *words = work->words;
    const cl_long offsets[] = {(cl_long)(words[0] * words[2]), (cl_long)(words[1] * words[3])};
    cl_int code = set_arguments(launch, work->buffers, offsets);
    const evi_grid grid = grid_of(launch);
    return code != CL_SUCCESS ? code : evi_launch(work, launch->kernel, &grid, launch->key);
}

bool evi_fft_launch_fits(const evi_fft_launch *launch, const evi_context *context)
{
    return launch->local[0] * launch->local[1] * launch->local[2] <=
           evi_compiler_largest_group(context, launch->kernel);
}

/* The widest launch, which runs nothing, as for raw kernels. */
static bool prime(const evi_fft_launch *launch, evi_context *context, evi_error *error)
{
    if (!context->device.quirks.loads_idle_launches || !evi_fft_launch_fits(launch, context))
        return true;
    const evi_grid grid = grid_of(launch), idle = evi_idle_grid(&grid);
    cl_int code = set_arguments(launch, (const cl_mem[2]){NULL}, (const cl_long[2]){0});
    if (code == CL_SUCCESS)
        code = evi_compiler_run(context, launch->kernel, 3, NULL, idle.global, idle.local);
    return evi_cl_check(error, "a kernel's first launch", code);
}

static bool build(evi_fft_launch *launch, evi_context *context, const char *source, const char *name,
                  evi_error *error)
{
    evi_build request = {
        .options = context->programs.options, .kernel_name = name, .key = context->programs.driver};
    evi_cache_key_add(&request.key, source);
    launch->key = evi_hash(source, strlen(source), 0);
    evi_program built = {0};
    launch->from_disk = evi_compiler_load(context, &built, &request);
    if (!launch->from_disk && !evi_compile(context, &built, &request, source, error))
        return false;
    launch->program = built.program;
    launch->kernel = built.kernel;
    if (!prime(launch, context, error))
        return false;
    if (!launch->from_disk)
        evi_compiler_store(context, &built, &request);
    evi_registry_drain_at_exit(launch->from_disk ? EVI_STAGE_LOADER : EVI_STAGE_COMPILER);
    return true;
}

bool evi_fft_launch_prepare(evi_fft_launch *launch, evi_context *context, const char *source,
                            const char *name, const cl_mem *tables, int table_count, evi_error *error)
{
    launch->external.enqueue = enqueue;
    for (int i = 0; i < table_count; i++) {
        size_t bytes = 0;
        if (!evi_cl_check(error, "making an FFT's table", clRetainMemObject(tables[i])))
            return false;
        launch->tables[launch->table_count++] = tables[i];
        clGetMemObjectInfo(tables[i], CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
        launch->table_bytes += bytes;
    }
    evi_text text = {0};
    add_with_offsets(&text, source, name);
    bool built = text.failed ? evi_fail_host_memory(error) : build(launch, context, text.data, name, error);
    evi_text_free(&text);
    return built;
}

bool evi_fft_launch_run(const evi_fft_launch *launch, cl_command_queue queue, const cl_mem buffers[2],
                        evi_error *error)
{
    cl_int code =
        enqueue(&launch->external,
                &(evi_external_work){.buffers = buffers, .words = (const uint64_t[4]){0}, .lane = queue});
    return evi_cl_check(error, "filling an FFT's table", code == CL_SUCCESS ? evi_cl_finish(queue) : code);
}

bool evi_fft_launch_add(evi_call *call, const evi_fft_launch *launch, const evi_operand *operands)
{
    const evi_operand *const used[] = {&operands[launch->reads], &operands[launch->writes]};
    const int64_t sizes[] = {(int64_t)evi_dtype_size(used[0]->view.dtype),
                             (int64_t)evi_dtype_size(used[1]->view.dtype)};
    return evi_call_add_external(call, &launch->external, used, 2, sizes, 2);
}

void evi_fft_launch_release(evi_fft_launch *launch)
{
    for (int i = 0; i < launch->table_count; i++)
        clReleaseMemObject(launch->tables[i]);
    evi_compiler_discard(&(evi_program){.program = launch->program, .kernel = launch->kernel});
}
