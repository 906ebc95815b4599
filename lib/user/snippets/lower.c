#include "user/snippets/lower.h"

#include "user/snippets/c_parser.h"
#include "user/snippets/macro_expansion.h"

#include <stdlib.h>

enum {
    MOST_NODES = EVI_MAX_EXPRESSIONS / 4 /* several parts share a task */
};

static void enter_slots(evi_c_parser *p, const evi_snippet_part *part)
{
    for (; p->count < part->slot_count; p->count++) {
        const evi_slot *slot = &part->slots[p->count];
        const evi_parameter *parameter = slot->parameter;
        evcl_dtype dtype = evi_computed_dtype(p->types, parameter->type);
        p->c.refused |= parameter->passing == EVI_PASS_POINTER || evi_dtype_is_complex(dtype);
        p->variables[p->count] = (evi_c_variable){
            .name = {.start = parameter->name, .length = strlen(parameter->name)},
            .dtype = dtype,
            .indexed = parameter->passing == EVI_PASS_ELEMENT,
            .assignable = slot->written || (parameter->passing == EVI_PASS_PLAIN && !parameter->constant),
            .outlives = slot->written,
            .value = evi_body_add(&p->c.body, EVI_OP_LOAD, dtype, (evi_ref)p->count, 0, 0)};
    }
}

static evi_lowered *harvest(evi_c_parser *p, const evi_snippet_part *part)
{
    evi_ref *roots[EVI_MAX_SLOTS];
    int count = 0;
    for (int s = 0; s < part->slot_count; s++)
        if (part->slots[s].written)
            roots[count++] = &p->variables[s].value;
    evi_body *body = &p->c.body;
    evi_body_prune(body, roots, count);
    size_t bytes = (size_t)body->count * sizeof *body->nodes;
    evi_lowered *lowered = body->count <= MOST_NODES ? malloc(sizeof *lowered + bytes) : NULL;
    if (!lowered)
        return NULL;
    memcpy(lowered->literals, p->c.literals, sizeof lowered->literals);
    for (int s = 0; s < part->slot_count; s++)
        lowered->results[s] = p->variables[s].value;
    lowered->count = body->count;
    memcpy(lowered->nodes, body->nodes, bytes);
    return lowered;
}

/* Reads it only to learn its functions, and that it has no fault. */
static bool take_preamble(evi_c_parser *p, const char *preamble)
{
    p->reader = evi_c_read(preamble);
    p->c.literal_limit = EVI_MAX_LITERALS;
    evi_c_definitions(p);
    bool plain = !p->c.refused && !p->c.body.overflowed;
    p->c.refused = p->c.body.overflowed = false;
    p->c.body.count = p->c.literal_count = p->steps = 0;
    p->function_count = plain ? p->function_count : 0;
    return plain;
}

/* A preamble that is not plain must reach the compiler, or its faults would go unreported, so the first part
 * stays text then. */
static evi_lowered *lower_text(const evi_snippet_part *part, bool is_first, const char *preamble,
                               const char *text, const evi_type_table *types, bool doubles)
{
    evi_c_parser p = {.c = {.body.shares = true, .doubles = doubles}, .types = types};
    if (!take_preamble(&p, preamble) && is_first)
        return NULL;
    p.reader = evi_c_read(text);
    p.c.literal_limit = part->form->scope == EVI_SCOPE_NOTHING ? 0 : EVI_MAX_LITERALS;
    enter_slots(&p, part);
    if (part->form->result) {
        evi_c_variable *result = &p.variables[part->slot_count - 1];
        result->value = evi_body_cast(&p.c.body, evi_c_expression(&p), result->dtype);
    } else {
        evi_c_statements(&p);
    }
    bool whole = evi_c_peek(p.reader).kind == EVI_C_END;
    return whole && !p.c.refused && !p.c.body.overflowed ? harvest(&p, part) : NULL;
}

/* A macro can change what any word means, so a part that has one is only lowered once it is expanded. */
evi_lowered *evi_lower(const evi_snippet *snippet, int index, const evi_type_table *types, bool doubles)
{
    const evi_snippet_part *part = &snippet->parts[index];
    const char *preamble = snippet->text.preamble ? snippet->text.preamble : "";
    if (!part->text)
        return NULL;
    evi_text plain[2] = {0};
    evi_lowered *lowered = NULL;
    if (evi_expand_macros(&plain[0], &plain[1], preamble, part->text))
        lowered = lower_text(part, index == 0, plain[0].data, plain[1].data, types, doubles);
    else if (!part->uses_macros)
        lowered = lower_text(part, index == 0, preamble, part->text, types, doubles);
    evi_text_free(&plain[0]);
    evi_text_free(&plain[1]);
    return lowered;
}
