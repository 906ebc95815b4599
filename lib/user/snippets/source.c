#include "user/snippets/source.h"

#include "codegen/library.h"
#include "user/snippets/usage.h"

#include <stdio.h>

#define OUR_LINES "\n#line 1 \"generated\"\n"

/* How the user's code sees a value. */
static const char *value_type(evcl_dtype dtype)
{
    if (evi_dtype_is_complex(dtype))
        return dtype == EVCL_COMPLEX64 ? "cfloat_t" : "cdouble_t";
    return dtype == EVCL_BOOL ? "bool" : evi_c_type_of(dtype)->scalar;
}

/* The generator's complex types have names that the user's code cannot see. */
static void write_aliases(evi_text *out, uint32_t dtypes)
{
    for (int dtype = EVCL_COMPLEX64; dtype <= EVCL_COMPLEX128; dtype++)
        if (dtypes >> dtype & 1)
            evi_text_printf(out, "typedef %sx1 evcl_snippet_%s;\n", evcl_dtype_name((evcl_dtype)dtype),
                            evcl_dtype_name((evcl_dtype)dtype));
}

static void write_signature(evi_text *out, const evi_instance *instance, const evi_snippet_part *part,
                            const char *name)
{
    evi_text_printf(out, "static inline __attribute__((always_inline)) void %s(", name);
    for (int s = 0; s < part->slot_count; s++) {
        const evi_parameter *parameter = part->slots[s].parameter;
        evcl_dtype dtype = (evcl_dtype)instance->types.of[parameter->type];
        evi_text_add(out, s ? ", " : "");
        if (parameter->passing == EVI_PASS_POINTER)
            evi_text_printf(out, "global %s%s", part->slots[s].written ? "" : "const ",
                            evi_c_type_of(dtype)->stored);
        else if (evi_dtype_is_complex(dtype))
            evi_text_printf(out, "evcl_snippet_%s", evcl_dtype_name(dtype));
        else
            evi_text_add(out, evi_c_type_of(dtype)->scalar);
        evi_text_printf(out, " *evcl_%d", s);
    }
    evi_text_add(out, ")");
}

/* An element becomes an array of one, which write_text() indexes with 0. */
static void write_variable(evi_text *out, const evi_slot *slot, evcl_dtype dtype, int s)
{
    const evi_parameter *parameter = slot->parameter;
    bool constant = parameter->passing == EVI_PASS_PLAIN ? parameter->constant : !slot->written;
    evi_text_add(out, constant ? "    const " : "    ");
    if (parameter->passing == EVI_PASS_POINTER) {
        const char *type = evi_dtype_is_complex(dtype) ? value_type(dtype) : evi_c_type_of(dtype)->stored;
        evi_text_printf(out, "global %s *%s = (global %s *)evcl_%d;\n", type, parameter->name, type, s);
        return;
    }
    bool element = parameter->passing == EVI_PASS_ELEMENT;
    evi_text_printf(out, "%s %s%s", value_type(dtype), parameter->name, element ? "[1] = {" : " = ");
    if (evi_dtype_is_complex(dtype))
        evi_text_printf(out, "%s_new(evcl_%d->re, evcl_%d->im)",
                        dtype == EVCL_COMPLEX64 ? "cfloat" : "cdouble", s, s);
    else
        evi_text_printf(out, "*evcl_%d", s);
    evi_text_add(out, element ? "};\n" : ";\n");
}

static void write_result(evi_text *out, const evi_parameter *parameter, evcl_dtype dtype, int s)
{
    const char *name = parameter->name, *index = parameter->passing == EVI_PASS_ELEMENT ? "[0]" : "";
    if (evi_dtype_is_complex(dtype))
        evi_text_printf(out, "    evcl_%d->re = %s%s.x;\n    evcl_%d->im = %s%s.y;\n", s, name, index, s,
                        name, index);
    else
        evi_text_printf(out, "    *evcl_%d = %s%s;\n", s, name, index);
}

/* Every line and column stays where it is. */
static void write_text(evi_text *out, const evi_snippet_part *part)
{
    const char *copied = part->text;
    evi_text_printf(out, "#line 1 \"%s\"\n", part->form->label);
    for (evi_c_walk walk = {.reader = evi_c_read(part->text)}; evi_c_walk_next(&walk);)
        if (evi_c_walk_skip_element(&walk, part)) {
            evi_text_append(out, copied, (size_t)(walk.token.start - copied));
            evi_text_add(out, "0");
            copied = walk.token.start + walk.token.length;
        }
    evi_text_add(out, copied);
}

static void write_function(evi_text *out, const evi_instance *instance, const evi_snippet_part *part,
                           const char *name)
{
    write_signature(out, instance, part, name);
    evi_text_add(out, "\n{\n");
    for (int s = 0; s < part->slot_count; s++)
        write_variable(out, &part->slots[s], (evcl_dtype)instance->types.of[part->slots[s].parameter->type],
                       s);
    evi_text_add(out,
                 part->form->result ? "    evcl_result = (\n" : "#define return goto evcl_done\n    do {\n");
    write_text(out, part);
    /* The blank line ends a splice. What closes the text counts as its own, so its faults are blamed on it.
     */
    evi_text_add(out, part->form->result ? "\n\n);" OUR_LINES
                                         : "\n\n;} while (0);" OUR_LINES "#undef return\nevcl_done:;\n");
    for (int s = 0; s < part->slot_count; s++) {
        const evi_parameter *parameter = part->slots[s].parameter;
        if (part->slots[s].written && parameter->passing != EVI_PASS_POINTER)
            write_result(out, parameter, (evcl_dtype)instance->types.of[parameter->type], s);
    }
    evi_text_add(out, "}\n");
}

static void write_types(evi_text *out, const evi_type_table *types)
{
    for (int type = EVI_TYPE_GENERIC; type < EVI_TYPE_END; type++) {
        if (!types->of[type])
            continue;
        evi_text_printf(out, "typedef %s ", value_type((evcl_dtype)types->of[type]));
        if (type < EVI_TYPE_ACCUMULATOR)
            evi_text_printf(out, "%c;\n", 'A' + type - EVI_TYPE_GENERIC);
        else
            evi_text_add(out, type == EVI_TYPE_RESULT ? "result_t;\n" : "accumulator_t;\n");
    }
}

static uint32_t dtypes_in_use(const evi_instance *instance, const evi_snippet *snippet)
{
    uint32_t dtypes = (uint32_t)snippet->uses_own_math << EVCL_FLOAT32;
    for (const evi_snippet_part *part = snippet->parts; part < snippet->parts + snippet->text.part_count;
         part++)
        for (int s = 0; s < part->slot_count; s++)
            dtypes |= UINT32_C(1) << evi_computed_dtype(&instance->types, part->slots[s].parameter->type);
    return dtypes;
}

/* Neighbouring values of i mostly touch neighbouring elements, so lanes should span no more than a vector. */
static int widest_pointee(const evi_instance *instance, const evi_snippet_part *part)
{
    size_t widest = 0;
    for (const evi_slot *slot = part->slots; slot < part->slots + part->slot_count; slot++)
        if (slot->parameter->passing == EVI_PASS_POINTER)
            widest = EVI_MAX(widest, evi_dtype_size(instance->types.of[slot->parameter->type]));
    return (int)widest;
}

bool evi_instance_write(evi_instance *instance, const evi_snippet *snippet)
{
    evi_text *prototypes = &instance->prototypes, *definitions = &instance->definitions;
    uint32_t dtypes = dtypes_in_use(instance, snippet);
    write_aliases(prototypes, dtypes);
    write_types(definitions, &instance->types);
    if (snippet->text.preamble)
        evi_text_printf(definitions, "%s\n" OUR_LINES, snippet->text.preamble);
    for (int p = 0; p < snippet->text.part_count; p++) {
        const evi_snippet_part *part = &snippet->parts[p];
        evi_part_code *code = &instance->parts[p];
        if (!part->text || code->lowered)
            continue;
        snprintf(code->name, sizeof code->name, "evcl_snippet_%s", part->form->label);
        code->function = (evi_function){.name = code->name,
                                        .user_code = &instance->code,
                                        .dtypes = dtypes,
                                        .pointee_bytes = widest_pointee(instance, part),
                                        .needs_math = snippet->uses_own_math,
                                        .heavy = part->heavy};
        write_signature(prototypes, instance, part, code->name);
        evi_text_add(prototypes, ";\n");
        write_function(definitions, instance, part, code->name);
    }
    instance->code = (evi_user_code){prototypes->data, definitions->data, snippet->uses_own_math};
    return !prototypes->failed && !definitions->failed;
}
