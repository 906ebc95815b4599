#include "user/raw/program.h"

#include "codegen/device_header.h"
#include "ir/c_tokens.h"
#include "runtime/compile/compiler.h"
#include "runtime/device/context.h"
#include "user/raw/includes.h"
#include "user/raw/offsets.h"
#include "user/raw/options.h"

#include <stdlib.h>

static bool list_folders(evi_options *options, const evcl_raw_kernel_params *params, evi_error *error)
{
    if (params->include_folder_count && !params->include_folders)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "params.include_folders is NULL, but its count is %zu",
                        params->include_folder_count);
    for (size_t i = 0; i < params->include_folder_count; i++)
        if (!evi_vector_push(&options->folders, params->include_folders[i]))
            return evi_fail_host_memory(error);
    return true;
}

static const char *image_option(const evi_device *device)
{
    return device->quirks.hides_images && evi_device_has_images(device->id) ? " -D__opencl_c_images=1" : "";
}

bool evi_raw_source_prepare(evi_raw_source *source, const evi_context *context, const char *text,
                            const char *name, const evcl_raw_kernel_params *params, evi_error *error)
{
    evi_options options = {0};
    evi_expansion expansion = {0};
    if (list_folders(&options, params, error) && evi_options_parse(&options, params->options, error) &&
        evi_includes_expand(&expansion, text, params->source_name ? params->source_name : "source",
                            options.folders.items, options.folders.count, error)) {
        if (expansion.wants_device_library)
            evi_device_header_add(&source->library, &context->device.target);
        evi_text_add(&source->library,
                     expansion.wants_device_library ? "#pragma OPENCL FP_CONTRACT ON\n" : "");
        evi_text_printf(&source->text, "%s%s", options.definitions.data, expansion.text.data);
        evi_text_printf(&source->options, "%s -cl-kernel-arg-info%s%s",
                        context->programs.options + (options.names_standard ? sizeof EVI_STANDARD_OPTION : 0),
                        options.names_standard ? "" : image_option(&context->device),
                        options.for_compiler.data);
        evi_text_add(&source->name, name);
        if (source->library.failed || source->text.failed || source->options.failed || source->name.failed)
            evi_error_set_host_memory(error);
    }
    evi_text_free(&expansion.text);
    evi_options_free(&options);
    return error->status == EVCL_OK;
}

void evi_raw_source_free(evi_raw_source *source)
{
    evi_text_free(&source->library);
    evi_text_free(&source->text);
    evi_text_free(&source->options);
    evi_text_free(&source->name);
}

typedef struct job {
    const evi_raw_source *source;
    bool twin;
    evi_cache_key key;
} job;

static void read_probe(evi_context *context, cl_kernel probe, evi_signature *signature, evi_error *error)
{
    const size_t one = 1, bytes = signature->count * sizeof(evi_c_type_facts);
    evi_c_type_facts *facts = calloc(1, bytes);
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    cl_mem buffer = facts ? clCreateBuffer(context->cl, CL_MEM_COPY_HOST_PTR, bytes, facts, &code) : NULL;
    bool answered = buffer && (code = clSetKernelArg(probe, 0, sizeof(cl_mem), &buffer)) == CL_SUCCESS &&
                    (code = evi_compiler_run(context, probe, 1, NULL, &one, &one)) == CL_SUCCESS &&
                    (code = clEnqueueReadBuffer(context->programs.first_launches, buffer, CL_TRUE, 0, bytes,
                                                facts, 0, NULL, NULL)) == CL_SUCCESS;
    if (evi_cl_is_shortage(code))
        evi_cl_check(error, "asking the compiler about the parameters' types", code);
    for (size_t i = 0; answered && i < signature->count; i++)
        if (facts[i].bytes)
            signature->parameters[i].facts = facts[i];
    if (buffer)
        clReleaseMemObject(buffer);
    free(facts);
}

/* Types that the compiler cannot be asked about stay unknown, and are checked less. */
static void probe_types(evi_context *context, const char *options, evi_text *whole, evi_signature *signature,
                        evi_error *error)
{
    evi_program probe = {0};
    if (evi_signature_add_probe(whole, signature, context->device.target.doubles) && !whole->failed &&
        evi_compile(context, &probe,
                    &(evi_build){.options = options, .kernel_name = EVI_PROBE_NAME, .tentative = true},
                    whole->data, error))
        read_probe(context, probe.kernel, signature, error);
    if (whole->failed)
        evi_error_set_host_memory(error);
    evi_compiler_discard(&probe);
}

/* Replaces the entry's kernel by one that takes offsets, if one can be made. */
static void add_offsets(evi_context *context, evi_program *entry, const evi_build *build,
                        const evi_raw_source *source, evi_signature *signature, evi_error *error)
{
    const evi_build attempt = {
        .options = build->options, .kernel_name = build->kernel_name, .tentative = true};
    evi_text whole = {0};
    evi_program spliced = {0};
    evi_text_add(&whole, source->library.data);
    signature->takes_offsets = signature->buffer_count &&
                               evi_offsets_splice(&whole, source->text.data, source->name.data, signature) &&
                               !whole.failed && evi_compile(context, &spliced, &attempt, whole.data, error) &&
                               evi_offsets_arrived(spliced.kernel, signature, error);
    if (whole.failed)
        evi_error_set_host_memory(error);
    if (signature->takes_offsets) {
        evi_compiler_discard(entry);
        entry->program = spliced.program;
        entry->kernel = spliced.kernel;
    } else {
        evi_compiler_discard(&spliced);
    }
    evi_text_free(&whole);
}

/* A compiler without images only reports unknown names. */
static void blame_missing_images(const evi_context *context, const char *text, evi_error *error)
{
    if (error->status != EVCL_ERROR_COMPILE || evi_device_has_images(context->device.id))
        return;
    evi_c_reader reader = evi_c_read(text);
    for (evi_c_token token; (token = evi_c_next(&reader)).kind != EVI_C_END;)
        if (evi_c_is_among(token, "image1d_t image2d_t image3d_t sampler_t")) {
            evi_error_init(error, error->operation);
            evi_error_set(
                error, EVCL_ERROR_UNSUPPORTED,
                "the source uses %.*s and does not build, and the device has no images; see evcl_build_log()",
                (int)token.length, token.start);
            return;
        }
}

/* The first build is of the text as it was written, so that errors and the signature are the user's own. */
static bool compile(evi_context *context, evi_program *entry, const evi_build *build,
                    const evi_raw_source *source, evi_error *error)
{
    evi_text whole = {0};
    evi_signature *signature = NULL;
    evi_text_printf(&whole, "%s%s", source->library.data, source->text.data);
    if (whole.failed ? evi_fail_host_memory(error) : evi_compile(context, entry, build, whole.data, error))
        signature = evi_signature_query(entry->kernel, context->device.id, build->kernel_name, error);
    blame_missing_images(context, source->text.data, error);
    if (signature) {
        probe_types(context, build->options, &whole, signature, error);
        add_offsets(context, entry, build, source, signature, error);
        entry->notes = signature;
        entry->note_bytes = evi_signature_bytes(signature->count);
    }
    evi_text_free(&whole);
    /* A kernel that a shortage has left without its offsets would stay so in the caches. */
    if (error->status == EVCL_OK)
        evi_compiler_store(context, entry, build);
    return error->status == EVCL_OK;
}

static bool load(evi_context *context, evi_program *entry, const evi_build *build)
{
    if (evi_compiler_load(context, entry, build) && entry->note_bytes >= sizeof(evi_signature) &&
        entry->note_bytes == evi_signature_bytes(evi_signature_of(entry)->count))
        return true;
    evi_compiler_discard(entry);
    return false;
}

static bool make(evi_context *context, evi_program *entry, const void *subject, evi_error *error)
{
    const job *wanted = subject;
    evi_text options = {0};
    evi_text_printf(&options, "%s%s", wanted->source->options.data, wanted->twin ? " -DEVCL_TWIN" : "");
    const evi_build build = {
        .options = options.data, .kernel_name = wanted->source->name.data, .key = wanted->key};
    bool made = options.failed
                    ? evi_fail_host_memory(error)
                    : load(context, entry, &build) || compile(context, entry, &build, wanted->source, error);
    evi_text_free(&options);
    return made;
}

evi_program *evi_raw_program_get(evi_context *context, const evi_raw_source *source, bool twin,
                                 evi_error *error)
{
    job wanted = {source, twin, context->programs.driver};
    const char *const parts[] = {EVI_SIGNATURE_FORMAT,
                                 source->library.data,
                                 source->text.data,
                                 source->options.data,
                                 source->name.data,
                                 twin ? "twin" : "",
                                 context->device.target.doubles ? "doubles" : ""};
    for (size_t i = 0; i < EVI_COUNT(parts); i++)
        evi_cache_key_add(&wanted.key, parts[i]);
    return evi_programs_find(context, &(evi_program_request){&wanted.key, sizeof wanted.key, make, &wanted},
                             error);
}
