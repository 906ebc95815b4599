#include "runtime/compile/sub_groups.h"

#include "codegen/library.h"
#include "runtime/compile/probes.h"
#include "runtime/device/context.h"
#include "runtime/device/extensions.h"
#include "runtime/device/settings.h"

#include <string.h>

static bool has_width(const evi_device *device, uint64_t width)
{
    if (device->target.family == EVI_FAMILY_AMD_GPU)
        return width == evi_cl_device_number(device->id, EVI_WAVEFRONT_WIDTH_AMD);
    return evi_cl_has_extension(device->id, "cl_intel_subgroups") &&
           evi_cl_has_extension(device->id, "cl_khr_subgroup_ballot") &&
           evi_cl_has_sub_groups_of(device->id, width);
}

bool evi_sub_groups_configure(evi_programs *programs, const evi_device *device, evi_error *error)
{
    int choice = 0;
    if (!evi_setting_choice(&choice, "", "EVCL_SUB_GROUP", "none|8|16|32|64", error))
        return false;
    const int asked = choice > 1 ? 2 << choice : 0;
    if (asked && !has_width(device, (uint64_t)asked))
        return evi_fail(error, EVCL_ERROR_UNSUPPORTED,
                        "EVCL_SUB_GROUP is %d, but evcl cannot choose such sub-groups on %s", asked,
                        device->info.name);
    /* Every Intel device has 16, which leaves twice the registers of 32. */
    int width = asked;
    for (int usual = 64; !choice && usual >= 16; usual /= 2)
        width = has_width(device, (uint64_t)usual) ? usual : width;
    programs->sub_group = width <= device->target.gpu_group ? width : 0;
    programs->insists_on_sub_groups = asked;
    return true;
}

static void add_width(evi_text *source, int width)
{
    evi_text_printf(source, "#define EVCL_SUB_GROUP %d\n", width);
}

static void emit_probe(evi_text *source, const evi_target *target, const void *width)
{
    add_width(source, *(const int *)width);
    evi_library_add_target(source, target, target->gpu_group);
    evi_library_add_prelude(source);
    evi_library_add_file(source, EVI_SUB_GROUP_FILE);
    evi_library_add_file(source, "group/sub_group_probe.cl");
}

bool evi_sub_groups_offer(evi_context *context, evi_text *source, evi_error *error)
{
    evi_programs *programs = &context->programs;
    const int group = context->device.target.gpu_group;
    if (!programs->sub_group || source->failed || !strstr(source->data, "\"clsrc/" EVI_SUB_GROUP_FILE "\""))
        return true;
    if (programs->sub_group_verdict == EVI_UNTRIED) {
        const evi_recipe probe = {
            .emit = emit_probe, .subject = &programs->sub_group, .group_size = (size_t)group};
        programs->sub_group_verdict = (uint8_t)evi_probe_judge(context, &probe, (uint32_t)group, error);
    }
    if (programs->sub_group_verdict == EVI_UNTRIED)
        return false;
    if (programs->sub_group_verdict == EVI_FAILED)
        return !programs->insists_on_sub_groups ||
               evi_fail(error, EVCL_ERROR_UNSUPPORTED,
                        "EVCL_SUB_GROUP is %d, but such sub-groups fail their probe", programs->sub_group);
    evi_text offered = {0};
    add_width(&offered, programs->sub_group);
    evi_text_add(&offered, source->data);
    evi_text_free(source);
    *source = offered;
    return true;
}
