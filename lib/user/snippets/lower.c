#include "user/snippets/lower.h"

#include "user/snippets/c_parser.h"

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
    p->reader = evi_c_read(preamble ? preamble : "");
    p->c.literal_limit = EVI_MAX_LITERALS;
    evi_c_definitions(p);
    bool plain = !p->c.refused && !p->c.body.overflowed;
    p->c.refused = p->c.body.overflowed = false;
    p->c.body.count = p->c.literal_count = p->steps = 0;
    p->function_count = plain ? p->function_count : 0;
    return plain;
}

/* A macro can change what any word means. And a preamble that is not plain must reach the compiler, or its
 * faults would go unreported, so the first part stays text then. */
evi_lowered *evi_lower(const evi_snippet *snippet, int index, const evi_type_table *types, bool doubles)
{
    const evi_snippet_part *part = &snippet->parts[index];
    evi_c_parser p = {.c = {.body.shares = true, .doubles = doubles}, .types = types};
    if (!part->text || part->uses_macros || (!take_preamble(&p, snippet->text.preamble) && index == 0))
        return NULL;
    p.reader = evi_c_read(part->text);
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
