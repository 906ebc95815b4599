#include "runtime/compile/programs.h"

#include "base/hash.h"
#include "codegen/arguments.h"
#include "runtime/compile/compiler.h"
#include "runtime/compile/sub_groups.h"
#include "runtime/device/context.h"
#include "runtime/memory/pool_policy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void evi_programs_init(evi_programs *programs)
{
    evi_mutex_init(&programs->compiling);
}

bool evi_programs_configure(evi_programs *programs, const evi_device *device,
                            const evcl_context_params *params, evi_error *error)
{
    /* Clang counts its warnings and errors on the application's stderr, unless it is to draw no carets. PoCL
     * does not list that option, but passes on all that follows a tab in a definition. */
    snprintf(programs->options, sizeof programs->options, EVI_STANDARD_OPTION " -w%s%s%s%s%s",
             device->quirks.large_buffers_on_request ? " -cl-intel-greater-than-4GB-buffer-required" : "",
             device->quirks.confuses_widths ? " -DEVCL_GROUPS_IN_DEPTH" : "",
             /* which keeps kernels that PoCL has cached without the switch from being used */
             device->quirks.repeats_local_loads ? " -DEVCL_NO_REMAT" : "",
             device->quirks.prints_diagnostics ? " -DEVCL_QUIET\t-fno-caret-diagnostics" : "",
             params->fast_math                   ? " -cl-fast-relaxed-math"
             : device->rounds_division_correctly ? " -cl-fp32-correctly-rounded-divide-sqrt"
                                                 : "");
    if (device->quirks.repeats_local_loads && !evi_device_stop_repeating_loads())
        return evi_fail_host_memory(error);
    const char *const identity[] = {device->info.platform, device->platform_version, device->info.name,
                                    device->info.vendor,   device->info.driver,      programs->options};
    for (size_t i = 0; i < EVI_COUNT(identity); i++)
        evi_cache_key_add(&programs->driver, identity[i]);
    return evi_sub_groups_configure(programs, device, error) &&
           evi_disk_cache_open(&programs->disk, params, error);
}

void evi_programs_release(evi_programs *programs)
{
    for (size_t i = 0; i < EVI_PROGRAM_BUCKETS; i++)
        for (evi_program *entry = programs->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            evi_compiler_discard(entry);
            evi_vector_free(&entry->primed);
            free(entry);
        }
    evi_images_release(&programs->images);
    if (programs->first_launches)
        clReleaseCommandQueue(programs->first_launches);
    evi_disk_cache_close(&programs->disk);
    evi_mutex_destroy(&programs->compiling);
}

static bool check_group(const evi_context *context, cl_kernel cl, size_t group_size, evi_error *error)
{
    const size_t largest = evi_compiler_largest_group(context, cl);
    return group_size <= largest ||
           evi_fail(error, EVCL_ERROR_UNSUPPORTED,
                    "the driver allows this kernel only %zu work-items in a group, and it has %zu; "
                    "set EVCL_LARGEST_GROUP=%zu",
                    largest, group_size, largest);
}

static bool launch_on_nothing(evi_context *context, cl_kernel cl, const evi_recipe *recipe, evi_error *error)
{
    if (!check_group(context, cl, recipe->group_size, error))
        return false;
    if (context->device.runs_ahead &&
        !evi_cl_check(error, "setting a kernel's guard",
                      clSetKernelArg(cl, (cl_uint)recipe->buffer_count + 1, sizeof(cl_mem), NULL)))
        return false;
    if (!context->device.quirks.compiles_at_launch)
        return true;
    cl_int code = CL_SUCCESS;
    uint64_t words[EVI_MAX_ARGUMENT_WORDS];
    for (size_t i = 0; i < recipe->word_count; i++)
        words[i] = i != 0;
    cl_uint buffers = (cl_uint)recipe->buffer_count;
    for (cl_uint i = 0; i < buffers && code == CL_SUCCESS; i++)
        code = clSetKernelArg(cl, i, sizeof(cl_mem), NULL);
    if (code == CL_SUCCESS)
        code = clSetKernelArg(cl, buffers, recipe->word_count * sizeof *words, words);
    const evi_grid grid = evi_grid_for_groups(&context->device, 1, recipe->group_size);
    if (code == CL_SUCCESS)
        code = evi_compiler_run(context, cl, (cl_uint)grid.dimensions, NULL, grid.global, grid.local);
    return evi_cl_check(error, "a kernel's first launch", code);
}

static bool build_source(evi_context *context, evi_program *entry, const evi_recipe *recipe,
                         const char *source, evi_error *error)
{
    evi_build build = {.options = context->programs.options,
                       .kernel_name = EVI_KERNEL_NAME,
                       .key = context->programs.driver,
                       .sm_90a_groups = recipe->sm_90a_groups};
    evi_cache_key_add(&build.key, source);
    if (evi_compiler_load(context, entry, &build) &&
        launch_on_nothing(context, entry->kernel, recipe, &(evi_error){0}))
        return true;
    evi_compiler_discard(entry);
    if (!evi_compile(context, entry, &build, source, error) ||
        !launch_on_nothing(context, entry->kernel, recipe, error))
        return false;
    evi_compiler_store(context, entry, &build);
    return true;
}

/* Gives the kernel the last argument that runtime/submit/guesses.h describes. No line moves. */
static void add_guard(evi_text *source)
{
    evi_text guarded = {0};
    const char *done = source->data;
    for (const char *head; (head = strstr(done, "KERNEL void " EVI_KERNEL_NAME "("));) {
        const char *end = head + strcspn(head, ")"), *body = end + strcspn(end, "{");
        body += *body != '\0';
        /* A pragma must stay first in its block. */
        for (const char *line; strncmp(line = body + strspn(body, " \n"), "#pragma", strlen("#pragma")) == 0;)
            body = line + strcspn(line, "\n") + (strchr(line, '\n') != NULL);
        evi_text_append(&guarded, done, (size_t)(end - done));
        evi_text_add(&guarded, ", global uint *evcl_guard");
        evi_text_append(&guarded, end, (size_t)(body - end));
        evi_text_add(&guarded, " if (evcl_guard && *evcl_guard) return;");
        done = body;
    }
    evi_text_add(&guarded, done);
    evi_text_free(source);
    *source = guarded;
}

static bool make_from_recipe(evi_context *context, evi_program *entry, const void *subject, evi_error *error)
{
    const evi_recipe *recipe = subject;
    evi_text source = {0};
    recipe->emit(&source, &context->device.target, recipe->subject);
    if (context->device.runs_ahead && !source.failed)
        add_guard(&source);
    bool made = evi_sub_groups_offer(context, &source, error) &&
                (source.failed ? evi_fail_host_memory(error)
                               : build_source(context, entry, recipe, source.data, error));
    evi_text_free(&source);
    return made;
}

static evi_program *create(evi_context *context, const evi_program_request *request, uint64_t hash,
                           evi_error *error)
{
    evi_program *entry = calloc(1, sizeof *entry + request->key_length);
    if (!entry) {
        evi_error_set_host_memory(error);
        return NULL;
    }
    if (!request->make(context, entry, request->subject, error)) {
        evi_compiler_discard(entry);
        free(entry);
        return NULL;
    }
    evi_registry_drain_at_exit(entry->from_disk ? EVI_STAGE_LOADER : EVI_STAGE_COMPILER);
    entry->hash = hash;
    entry->key_length = request->key_length;
    memcpy(entry->key, request->key, request->key_length);
    return entry;
}

static evi_program *find(evi_program *entry, const evi_program_request *request, uint64_t hash)
{
    while (entry && (entry->hash != hash || entry->key_length != request->key_length ||
                     memcmp(entry->key, request->key, request->key_length) != 0))
        entry = entry->next;
    return entry;
}

evi_program *evi_programs_find(evi_context *context, const evi_program_request *request, evi_error *error)
{
    uint64_t hash = evi_hash(request->key, request->key_length, 0);
    evi_program **bucket = &context->programs.buckets[hash % EVI_PROGRAM_BUCKETS];
    evi_program *entry = find(*bucket, request, hash);
    if (entry)
        return entry;

    evi_pools_leave_room(context, EVI_COMPILER_BYTES);
    evi_context_unlock(context);
    evi_mutex_lock(&context->programs.compiling);
    /* Buckets only change under both locks, so this one is enough to read them. */
    entry = find(*bucket, request, hash);
    evi_program *created = entry ? NULL : create(context, request, hash, error);
    evi_context_lock(context);
    if (created) {
        created->next = *bucket;
        entry = *bucket = created;
        ++*(created->from_disk ? &context->counters.cache_loads : &context->counters.compiles);
    }
    evi_mutex_unlock(&context->programs.compiling);
    return entry;
}

const evi_program *evi_programs_get(evi_context *context, const evi_recipe *recipe, evi_error *error)
{
    const evi_program_request request = {recipe->key, recipe->key_length, make_from_recipe, recipe};
    return evi_programs_find(context, &request, error);
}
