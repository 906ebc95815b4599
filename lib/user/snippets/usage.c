#include "user/snippets/usage.h"

#include "user/snippets/macros.h"

#define OWN_MATH "sin cos exp log tanh" /* those of clsrc/user/math.cl */

enum {
    HEAVY_TOKENS = 400 /* from here on, sixteen copies of a part would take long to compile */
};

static const evi_parameter position = {.name = "i", .type = EVCL_INT64};
static const evi_parameter size = {.name = "n", .type = EVCL_INT64};

/* One part, with the macros traced for it. */
typedef struct survey {
    evi_snippet_part *part;
    const evi_macros *macros;
    bool opaque;  /* macros may hide anything */
    bool moves_i; /* so x[i] may be any element */
} survey;

static evi_c_walk walk_over(const char *text)
{
    return (evi_c_walk){.reader = evi_c_read(text ? text : "")};
}

static bool has_word(const char *text, const char *words)
{
    for (evi_c_walk walk = walk_over(text); evi_c_walk_next(&walk);)
        if (evi_c_is_among(walk.token, words))
            return true;
    return false;
}

static bool uses(const survey *s, const char *name)
{
    for (evi_c_walk walk = walk_over(s->part->text); evi_c_walk_next(&walk);)
        if (evi_c_walk_is_at(&walk, name))
            return true;
    return evi_macros_mention(s->macros, name);
}

/* A loop with an i of its own counts too, as it has to assign that. */
static bool assigns_i(const char *text)
{
    for (evi_c_walk walk = walk_over(text); evi_c_walk_next(&walk);) {
        if (!evi_c_walk_is_at(&walk, "i"))
            continue;
        evi_c_reader after = walk.reader;
        evi_c_token next = evi_c_next(&after);
        while (evi_c_is(walk.previous, "(") && evi_c_is(next, ")"))
            next = evi_c_next(&after);
        if (walk.after_address || evi_c_is_among(walk.previous, "++ --") ||
            evi_c_is_among(next, EVI_ASSIGNMENTS))
            return true;
    }
    return false;
}

static void classify(const survey *s, evi_parameter *array)
{
    bool freely = evi_macros_mention(s->macros, array->name);
    evi_c_reader after;
    for (evi_c_walk walk = walk_over(s->part->text); evi_c_walk_next(&walk);) {
        if (!evi_c_walk_is_at(&walk, array->name) || walk.token.inside_directive)
            continue;
        bool plain = !s->moves_i && evi_c_walk_has_plain_index(&walk, &after);
        array->indexed_by_i |= plain;
        freely |= !plain || walk.after_address || s->opaque;
    }
    if (freely)
        array->passing = EVI_PASS_POINTER;
}

/* Whether its first use is a statement `z = ...` that nothing can skip, and that has no other. */
static bool is_assigned_first(const survey *s, const evi_parameter *output)
{
    evi_c_walk walk = walk_over(s->part->text);
    if (s->opaque || output->passing == EVI_PASS_POINTER || evi_macros_mention(s->macros, output->name))
        return false;
    while (evi_c_walk_next(&walk) && !evi_c_walk_is_at(&walk, output->name))
        if (walk.token.inside_directive || evi_c_is_among(walk.token, EVI_JUMPS))
            return false;
    evi_c_reader after = walk.reader;
    if (walk.depth != 0 || (walk.previous.kind != EVI_C_END && !evi_c_is_among(walk.previous, "; }")) ||
        (output->passing == EVI_PASS_ELEMENT && !evi_c_walk_has_plain_index(&walk, &after)) ||
        !evi_c_is(evi_c_next(&after), "="))
        return false;
    while (evi_c_walk_next(&walk) && !(walk.depth == 0 && evi_c_is(walk.token, ";")))
        if (evi_c_walk_is_at(&walk, output->name) || evi_c_is_among(walk.token, EVI_JUMPS))
            return false;
    return true;
}

/* An argument gives way to a local of the same name. */
static void add_slot(evi_snippet_part *part, evi_slot slot)
{
    for (int i = 0; i < part->slot_count; i++)
        if (strcmp(part->slots[i].parameter->name, slot.parameter->name) == 0)
            return;
    part->slots[part->slot_count++] = slot;
}

static bool add_argument(evi_snippet *snippet, const survey *s, int index, evi_error *error)
{
    const evi_part_form *form = s->part->form;
    evi_parameter *argument = &snippet->arguments[index];
    bool written = argument->written && !form->result;
    int before = s->part->slot_count;
    if (!written && !uses(s, argument->name))
        return true;
    add_slot(s->part, (evi_slot){argument, EVI_SLOT_ARGUMENT, index, written, true});
    if (s->part->slot_count == before)
        return true;
    if (form->scope == EVI_SCOPE_NOTHING ||
        (form->scope == EVI_SCOPE_SCALARS && argument->passing != EVI_PASS_PLAIN))
        return evi_fail(error, EVCL_ERROR_SYNTAX, "%s cannot use the %s %s", form->label,
                        form->scope == EVI_SCOPE_NOTHING ? "argument" : "array", argument->name);
    if (argument->passing != EVI_PASS_PLAIN)
        classify(s, argument);
    s->part->slots[before].read = !written || !is_assigned_first(s, argument);
    argument->read |= s->part->slots[before].read;
    return true;
}

static bool list_slots(evi_snippet *snippet, const survey *s, evi_error *error)
{
    evi_snippet_part *part = s->part;
    const evi_part_form *form = part->form;
    int locals =
        evi_parameters_parse(form->locals ? form->locals : "", true, part->locals, EVI_MAX_LOCALS, error);
    for (int i = 0; i < locals; i++)
        if (uses(s, part->locals[i].name))
            add_slot(part, (evi_slot){&part->locals[i], EVI_SLOT_LOCAL, i, false, true});
    for (int i = 0; i < snippet->argument_count; i++)
        if (!add_argument(snippet, s, i, error))
            return false;
    return true;
}

bool evi_c_walk_skip_element(evi_c_walk *walk, const evi_snippet_part *part)
{
    for (const evi_slot *slot = part->slots; slot < part->slots + part->slot_count; slot++)
        if (slot->parameter->passing == EVI_PASS_ELEMENT && !walk->token.inside_directive &&
            evi_c_walk_is_at(walk, slot->parameter->name)) {
            evi_c_walk_next(walk);
            return evi_c_walk_next(walk);
        }
    return false;
}

/* Whether `i` is used other than to index elements, which is only known once all parts are classified. */
static bool needs_position(const evi_snippet_part *part, const evi_macros *macros)
{
    for (evi_c_walk walk = walk_over(part->text); evi_c_walk_next(&walk);) {
        if (evi_c_walk_is_at(&walk, "i"))
            return true;
        evi_c_walk_skip_element(&walk, part);
    }
    return evi_macros_mention(macros, "i");
}

static void complete(const survey *s)
{
    evi_snippet_part *part = s->part;
    if (part->form->scope == EVI_SCOPE_ELEMENT && needs_position(part, s->macros))
        add_slot(part, (evi_slot){&position, EVI_SLOT_I, 0, false, true});
    if (part->form->scope != EVI_SCOPE_NOTHING && uses(s, "n"))
        add_slot(part, (evi_slot){&size, EVI_SLOT_N, 0, false, true});
    part->result = (evi_parameter){.name = "evcl_result", .type = part->form->result};
    if (part->form->result)
        add_slot(part, (evi_slot){&part->result, EVI_SLOT_RESULT, 0, true, false});
}

/* It has a loop or is long; or it calls something, and the preamble has a loop or is long. */
static bool is_heavy(const char *text, const char *preamble)
{
    size_t tokens = 0;
    bool calls = false;
    for (evi_c_walk walk = walk_over(text); evi_c_walk_next(&walk); tokens++)
        calls |= walk.previous.kind == EVI_C_NAME && evi_c_is(walk.token, "(");
    for (evi_c_walk walk = walk_over(calls ? preamble : NULL); evi_c_walk_next(&walk);)
        tokens++;
    return tokens >= HEAVY_TOKENS || has_word(text, "for while goto") ||
           (calls && has_word(preamble, "for while goto"));
}

static bool survey_parts(evi_snippet *snippet, evi_macros *macros, evi_error *error)
{
    for (int pass = 0; pass < 2; pass++)
        for (evi_snippet_part *part = snippet->parts; part < snippet->parts + snippet->text.part_count;
             part++) {
            if (!part->text)
                continue;
            part->uses_macros = evi_macros_trace(macros, part->text);
            survey s = {part, macros, evi_macros_are_opaque(macros), assigns_i(part->text)};
            if (pass == 1)
                complete(&s);
            else if (!list_slots(snippet, &s, error))
                return false;
        }
    return true;
}

bool evi_snippet_analyse(evi_snippet *snippet, evi_error *error)
{
    const evi_snippet_text *text = &snippet->text;
    evi_macros macros = {0};
    bool collected = !text->preamble || evi_macros_collect(&macros, text->preamble), writes = false;
    snippet->uses_own_math = has_word(text->preamble, OWN_MATH);
    for (int p = 0; p < text->part_count; p++) {
        evi_snippet_part *part = &snippet->parts[p];
        part->form = &text->forms[p];
        part->text = text->parts[p];
        part->heavy = is_heavy(part->text, text->preamble);
        snippet->uses_own_math |= has_word(part->text, OWN_MATH);
        writes |= part->text && !part->form->result;
        collected = collected && (!part->text || evi_macros_collect(&macros, part->text));
    }
    bool surveyed = (collected || evi_fail_host_memory(error)) && survey_parts(snippet, &macros, error);
    evi_vector_free(&macros);
    bool any_written = false;
    for (evi_parameter *a = snippet->arguments; a < snippet->arguments + snippet->argument_count; a++) {
        if (!writes && a->written && a->passing == EVI_PASS_PLAIN)
            return evi_fail(error, EVCL_ERROR_SYNTAX,
                            "%s cannot be out: this kernel only reads its arguments", a->name);
        a->written &= writes;
        a->read |= !a->written;
        any_written |= a->written;
    }
    return surveyed &&
           (any_written || !writes ||
            evi_fail(error, EVCL_ERROR_SYNTAX,
                     "arguments has nothing to write: declare a pointer without const, or a value with out"));
}
