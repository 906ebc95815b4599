/* Puts a user's code after a generated kernel, such that it can use any name. */
#include "codegen/emit.h"

#include "codegen/device_header.h"
#include "codegen/library.h"
#include "ir/c_tokens.h"

#include <string.h>

const evi_user_code *evi_user_code_of(const evi_kernel *kernel)
{
    for (int i = 0; i < kernel->form.callee_count; i++)
        if (kernel->callees[i].function->user_code)
            return kernel->callees[i].function->user_code;
    return NULL;
}

/* Capitals are macros, which are hidden anyway. The prefix is ours, and calls lead through it. */
static bool could_clash(evi_c_token name)
{
    return name.kind == EVI_C_NAME && name.start[0] >= 'a' && name.start[0] <= 'z' &&
           strncmp(name.start, "evcl_", 5) != 0;
}

/* Gives the user's code other names for the functions and types that `ours` declares. */
static void step_aside(evi_text *renames, const char *ours)
{
    evi_c_reader reader = evi_c_read(ours);
    evi_c_token previous = {0}, token;
    int depth = 0;
    while ((token = evi_c_next(&reader)).kind != EVI_C_END) {
        if (token.inside_directive)
            continue;
        if (depth == 0 && could_clash(previous) && evi_c_is_among(token, "( ;"))
            evi_text_printf(renames, "#define %.*s %.*s_\n", (int)previous.length, previous.start,
                            (int)previous.length, previous.start);
        depth += evi_c_is_among(token, "( {") - evi_c_is_among(token, ") }");
        previous = token;
    }
}

void evi_emit_user_code(evi_text *source, size_t start, const evi_target *target, const evi_kernel *kernel)
{
    const evi_user_code *code = evi_user_code_of(kernel);
    if (!code || source->failed)
        return;
    evi_text renames = {0};
    step_aside(&renames, source->data + start);
    evi_hide_macros(source, start);
    evi_device_header_add(source, target);
    evi_library_add_file(source, "user/names.cl");
    if (code->uses_own_math && target->own_math)
        evi_library_add_file(source, "user/math.cl");
    evi_text_append(source, renames.data, renames.length);
    evi_text_add(source, code->definitions);
    source->failed |= renames.failed;
    evi_text_free(&renames);
}
