#include "codegen/routine.h"

#include "codegen/library.h"

static bool is_array(const evi_part *part)
{
    return part->kind == EVI_PART_INPUT || part->kind == EVI_PART_OUTPUT;
}

static bool has_word(const evi_part *part)
{
    return is_array(part) || part->kind == EVI_PART_NUMBER;
}

#define EACH_PART(part, form) \
    for (const evi_part *(part) = (form)->parts; (part) < (form)->parts + (form)->part_count; (part)++)

static void emit_pointer(evi_text *source, const evi_part *array)
{
    evi_text_printf(source, "global %s%s *%s", array->kind == EVI_PART_INPUT ? "const " : "",
                    evi_c_type_of(array->dtype)->stored, array->name);
}

static void emit_parameters(evi_text *source, const evi_routine_form *form)
{
    evi_text_add(source, "typedef struct {\n    long groups;\n");
    EACH_PART (part, form)
        if (has_word(part))
            evi_text_printf(source, "    long %s;\n", part->name);
    evi_text_add(source, "} params_t;\n#define PARAMETERS ");
    EACH_PART (part, form)
        if (is_array(part)) {
            emit_pointer(source, part);
            evi_text_add(source, "_buffer, ");
        }
    evi_text_add(source, "params_t params\n#define BEGIN_ROUTINE if (GROUP_ID >= params.groups) return;");
    EACH_PART (part, form) {
        if (!has_word(part))
            continue;
        evi_text_add(source, " \\\n    ");
        if (is_array(part)) {
            emit_pointer(source, part);
            evi_text_printf(source, " = %s_buffer + params.%s;", part->name, part->name);
        } else {
            evi_text_printf(source, "const long %s = params.%s;", part->name, part->name);
        }
    }
    evi_text_add(source, "\n");
}

static void emit_dtypes(evi_text *source, const evi_target *target, const evi_routine_form *form)
{
    uint32_t dtypes = 0;
    int width = 1;
    EACH_PART (part, form)
        if (part->kind == EVI_PART_DTYPE || part->kind == EVI_PART_TEMPLATE) {
            dtypes |= UINT32_C(1) << part->dtype;
            width = part->value > width ? part->value : width;
        }
    evi_library_add_dtypes(source, target, dtypes, width, form->with_math);
}

static void emit_routine(evi_text *source, const evi_target *target, const void *subject)
{
    const evi_routine_form *form = subject;
    evi_library_add_target(source, target, form->group_size);
    evi_text_add(source, "typedef long index_t;\ntypedef ulong count_t;\n");
    evi_library_add_prelude(source);
    emit_dtypes(source, target, form);
    emit_parameters(source, form);
    EACH_PART (part, form) {
        const char *dtype = evcl_dtype_name(part->dtype);
        if (part->kind == EVI_PART_CONSTANT)
            evi_text_printf(source, "#define %s %d\n", part->name, (int)part->value);
        else if (part->kind == EVI_PART_DTYPE)
            evi_text_printf(source, "typedef %sx%d %s_t;\n#define %s(function) function##_%sx%d\n", dtype,
                            (int)part->value, part->name, part->name, dtype, (int)part->value);
        else if (part->kind == EVI_PART_TEMPLATE)
            evi_library_add_template(source, part->name, part->dtype, part->value);
        else if (part->kind == EVI_PART_FILE)
            evi_library_add_file(source, part->name);
    }
    evi_library_add_file(source, form->file);
}

evi_recipe evi_routine_recipe(evi_routine_form *form)
{
    form->marker = UINT8_MAX;
    evi_recipe recipe = {.key = form,
                         .key_length =
                             offsetof(evi_routine_form, parts) + form->part_count * sizeof(evi_part),
                         .emit = emit_routine,
                         .subject = form,
                         .word_count = 1,
                         .group_size = (size_t)form->group_size,
                         .sm_90a_groups = form->sm_90a_groups};
    EACH_PART (part, form) {
        recipe.buffer_count += is_array(part);
        recipe.word_count += has_word(part);
    }
    return recipe;
}
