#include "codegen/device_header.h"

#include "base/vector.h"
#include "codegen/library.h"

#include <stdio.h>

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

void evi_hide_macros(evi_text *source, size_t from)
{
    static const char directive[] = "#define ";
    if (source->failed || !source->data)
        return;
    evi_text lines = {0};
    evi_text_add(&lines, "\n");
    for (const char *at = source->data + from; !lines.failed && (at = strstr(at, directive));) {
        at += strlen(directive);
        char line[128];
        snprintf(line, sizeof line, "#undef %.*s\n", (int)strspn(at, NAME_CHARACTERS), at);
        if (!strstr(lines.data, line))
            evi_text_add(&lines, line);
    }
    source->failed = lines.failed;
    if (!lines.failed)
        evi_text_add(source, lines.data);
    evi_text_free(&lines);
}

static void add_definitions(evi_text *source, const evi_target *target)
{
    static const evcl_dtype offered[] = {EVCL_INT32,   EVCL_INT64,   EVCL_UINT32,    EVCL_UINT64,
                                         EVCL_FLOAT32, EVCL_FLOAT64, EVCL_COMPLEX64, EVCL_COMPLEX128};
    const evi_target plain = {.doubles = target->doubles};
    uint32_t dtypes = 0;
    for (size_t i = 0; i < EVI_COUNT(offered); i++)
        if (target->doubles || !evi_dtype_needs_doubles(offered[i])) {
            dtypes |= UINT32_C(1) << offered[i];
            evi_text_printf(source, "#define %s evcl_%s\n", evcl_dtype_name(offered[i]),
                            evcl_dtype_name(offered[i]));
        }
    evi_text_add(source, "#define index_t long\n");
    evi_library_add_file(source, "item/prelude.cl");
    evi_library_add_dtypes(source, &plain, dtypes, 1, true);
    evi_library_add_file(source, "evcl/indices.cl");
    for (size_t i = 0; i < EVI_COUNT(offered); i++)
        if (dtypes >> offered[i] & 1)
            evi_library_add_template(source,
                                     evi_dtype_is_complex(offered[i]) ? "evcl/complex.cl" : "evcl/group.cl",
                                     offered[i], 1);
}

void evi_device_header_add(evi_text *source, const evi_target *target)
{
    evi_text_printf(source, "#define EVCL_HAS_FLOAT64 %d\n", target->doubles);
    evi_text_add(source, target->doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "");
    evi_library_add_file(source, "evcl/device.h");
    size_t private_from = source->length;
    add_definitions(source, target);
    evi_hide_macros(source, private_from);
}
