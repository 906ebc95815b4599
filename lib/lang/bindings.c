/* The caller's arrays: how a program gets its first values from them, and gives its last ones back. */
#include "lang/flow.h"
#include "lang/objects.h"
#include "lang/sparse.h"

#include "ir/promote.h"

evcl_binding evcl_bind(const char *name, evcl_array *array)
{
    return (evcl_binding){.name = name, .output = array};
}

evcl_binding evcl_let(const char *name, evcl_array value)
{
    return (evcl_binding){.name = name, .value = value};
}

static evi_slot *find_slot(evi_machine *m, const char *name)
{
    int word = evi_script_find_word(m->script, name, strlen(name));
    if (word >= 0)
        return &m->slots[word];
    for (size_t i = m->script->words.count; i < m->slot_count; i++)
        if (strcmp(m->slots[i].name->text, name) == 0)
            return &m->slots[i];
    evi_word *unused = evi_graph_allocate(&m->graph, sizeof *unused);
    if (!unused)
        return NULL;
    unused->text = name;
    m->slots[m->slot_count].name = unused;
    return &m->slots[m->slot_count++];
}

static bool take_binding(evi_machine *m, const evcl_binding *binding)
{
    evi_error *error = &m->call->error;
    if (!binding->name)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "a binding's name is NULL");
    bool has_value = !binding->output || !evi_array_is_zeroed(&binding->value);
    evi_slot *slot = find_slot(m, binding->name);
    if (!slot)
        return false;
    if ((binding->output && slot->output) || (has_value && slot->first_value))
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "'%.100s' is bound twice", binding->name);
    slot->output = binding->output ? binding->output : slot->output;
    slot->first_value = has_value ? &binding->value : slot->first_value;
    return true;
}

static bool may_alias(evi_context *context, const evcl_array *a, const evcl_array *b)
{
    const evi_handle *first = evi_handles_find(context, a), *second = evi_handles_find(context, b);
    evi_range ignored;
    return first && second && first->block == second->block && evi_array_extent(a, &ignored) &&
           evi_array_extent(b, &ignored) && evi_may_overlap(a, b);
}

bool evi_bindings_take(evi_machine *m, const evcl_names *names)
{
    if (names && names->count && !names->bindings)
        return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "names.bindings is NULL, but its count is %zu",
                        names->count);
    m->slots = evi_graph_allocate(&m->graph,
                                  (m->script->words.count + (names ? names->count : 0)) * sizeof *m->slots);
    if (!m->slots)
        return false;
    for (; m->slot_count < m->script->words.count; m->slot_count++)
        m->slots[m->slot_count].name = &m->script->words.items[m->slot_count];
    for (size_t i = 0; names && i < names->count; i++)
        if (!take_binding(m, &names->bindings[i]))
            return false;
    for (evi_slot *slot = m->slots; slot < m->slots + m->slot_count; slot++) {
        if (!slot->first_value && slot->output && !evi_array_is_zeroed(slot->output))
            slot->first_value = slot->output;
        for (evi_slot *other = m->slots; slot->first_value && other < slot; other++)
            if (other->first_value && may_alias(m->call->context, slot->first_value, other->first_value))
                slot->aliased = other->aliased = true;
    }
    return evi_sparse_bindings_take(m);
}

/* A variable's value is only known to each replay, so the device does its arithmetic. */
static evi_value *scalar_value(evi_machine *m, const evcl_array *scalar)
{
    bool weak = (scalar->flags & EVCL_ARRAY_WEAK) && scalar->ndim == 0;
    if (weak && !evi_is_variable(scalar)) {
        evi_value *number = evi_value_number(&m->graph, evi_number_from_scalar(scalar), false);
        if (number)
            number->taped = evi_tape_bound(m->tape, scalar, &number->number);
        return number;
    }
    evi_value *value = evi_value_over(&m->graph, &(evi_operand){*scalar, EVI_NO_BUFFER});
    if (value)
        value->view.private_.generation = (uint32_t)++m->graph.last_stamp; /* a tag; see term.c */
    return value && scalar->ndim ? evi_converted(m, value, scalar->dtype) : value;
}

evi_value *evi_bindings_load_from(evi_machine *m, evi_slot *slot, const evcl_array *first_value)
{
    if (slot->bound || slot->number)
        return slot->bound ? slot->bound : slot->number;
    evi_operand memory;
    bool nested = m->call->nested;
    m->call->nested = false;
    bool loaded = evi_call_input(m->call, slot->name->text, first_value, &memory);
    m->call->nested = nested;
    if (!loaded)
        return NULL;
    if (evi_is_scalar(first_value)) {
        evi_value *value = scalar_value(m, first_value);
        slot->number = first_value->ndim ? NULL : value; /* one with axes takes a statement on each path */
        return value;
    }
    if (!(slot->bound = evi_value_over(&m->graph, &memory)))
        return NULL;
    /* An array that gets the name's last value anyway shows no earlier change. */
    const bool is_seen = slot->aliased || (first_value != slot->output && !m->params.donates_inputs);
    slot->bound->storage->name = slot->name->text;
    slot->bound->storage->seen_as = is_seen ? slot->name->text : NULL;
    slot->bound->storage->aliased = slot->aliased;
    return slot->bound;
}

evi_value *evi_bindings_load(evi_machine *m, evi_slot *slot)
{
    return evi_bindings_load_from(m, slot, slot->first_value);
}

/* All values are taken before any existing output gets its own. */
typedef struct assignment {
    const char *name;
    evi_operand target, source;
} assignment;

typedef struct ending {
    evi_machine *m;
    EVI_SMALL_VECTOR(assignment, 4) assignments;
} ending;

static bool give_existing(ending *end, const char *name, evcl_array *out, const evi_value *copy)
{
    evi_call *call = end->m->call;
    const evcl_shape shape = evi_array_shape(&copy->view);
    assignment added = {.name = name, .source = evi_value_operand(copy)};
    if (!evi_call_output_to(call, name, out, copy->view.dtype, &shape, &added.target))
        return false;
    for (const assignment *other = end->assignments.items;
         other < end->assignments.items + end->assignments.count; other++)
        if (evi_operands_overlap(&added.target, &other->target))
            return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                            "%.100s and %.100s both get new values, but overlap", other->name, name);
    return evi_vector_push(&end->assignments, added) || evi_fail_host_memory(&call->error);
}

/* Whether a new output can be the very temporary that the value is in. */
static bool can_hand_out(const evi_machine *m, const evi_value *value)
{
    const evi_virtual_buffer *buffer =
        value->storage ? evi_graph_buffer(&m->graph, value->storage->buffer) : NULL;
    return buffer && !buffer->kept && evi_array_is_dense(&value->view) &&
           buffer->bytes == evcl_nbytes(value->view) &&
           (buffer->real < 0 || m->call->buffers.items[buffer->real].new_bytes == buffer->bytes);
}

static bool give_new(evi_machine *m, evcl_array *out, const evi_value *value)
{
    const evcl_shape shape = evi_array_shape(&value->view);
    evi_virtual_buffer *buffer = evi_graph_buffer(&m->graph, value->storage->buffer);
    if (buffer)
        buffer->kept = buffer->is_output = true;
    return evi_call_hand_out(
        m->call, out, &(evi_operand){evi_dense_layout(value->view.dtype, &shape), value->storage->buffer});
}

/* A tuple of single values becomes a vector. Stacking arrays would hide that a function has several results.
 */
static bool check_single(evi_machine *m, const char *name, const evi_value *value)
{
    for (int i = 0; value->kind == EVI_VALUE_TUPLE && i < value->count; i++)
        if (value->items[i]->kind == EVI_VALUE_ARRAY && value->items[i]->view.ndim > 0)
            return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT,
                            "%.100s is a tuple of %d results, not one array; unpack or index it", name,
                            value->count);
    return true;
}

/* A Python number stays one for the next program, unless an existing output has given it another dtype. */
static bool mark_weak(evi_call *call, evcl_array *out, const evi_value *value)
{
    const evcl_array *number = &value->view;
    if (!(number->flags & EVCL_ARRAY_WEAK) || number->ndim)
        return true;
    evcl_dtype own = evi_promote(EVI_PROMOTE_COMMON, &number, 1, call->context->default_float);
    bool keeps = evi_array_is_zeroed(out) || out->dtype == own || (out->flags & EVCL_ARRAY_WEAK);
    return !keeps || evi_call_set_weak(call, out, true);
}

static bool give_value(ending *end, const char *name, evcl_array *out, evi_value *given)
{
    evi_machine *m = end->m;
    m->call->nested = true;
    evi_value *value =
        evi_check_usable(m, given) && check_single(m, name, given) ? evi_as_operand(m, given, name) : NULL;
    m->call->nested = false;
    if (!value)
        return false;
    /* As in evcl_copy(), a number takes the output's dtype if it is of that kind or a lower one. */
    bool is_new = evi_array_is_zeroed(out), adapts = !is_new && (value->view.flags & EVCL_ARRAY_WEAK);
    if (!is_new && !evi_call_check_array(m->call, name, out))
        return false;
    evcl_dtype dtype = evi_promote(EVI_PROMOTE_COMMON, (const evcl_array *const[]){&value->view, out},
                                   1 + adapts, m->call->context->default_float);
    if (!is_new || dtype != value->view.dtype || !can_hand_out(m, value))
        value = evi_converted(m, value, dtype);
    return value && (is_new ? give_new(m, out, value) : give_existing(end, name, out, value));
}

static bool give(ending *end, const char *name, evcl_array *out, evi_value *value)
{
    return value->certainty == EVI_UNKNOWN || give_value(end, name, out, value) ||
           evi_forgive(end->m, value->certainty);
}

/* Whether the value is still the very array that `out` is. */
static bool is_unchanged(const evi_machine *m, const evi_value *value, const evcl_array *out)
{
    if (value->kind != EVI_VALUE_ARRAY || !value->storage->name)
        return false;
    const evi_handle *handle = evi_handles_find(m->call->context, out);
    return handle && handle == evi_handles_find(m->call->context, &value->view) &&
           evi_same_elements(&value->view, out);
}

static bool give_name(ending *end, evi_slot *slot)
{
    evi_machine *m = end->m;
    const evi_word *name = slot->name;
    if (!slot->output || slot->first_value == slot->output)
        return true;
    evi_value *value = slot->first_value ? evi_bindings_load(m, slot) : slot->value;
    if (!value)
        return evi_call_ok(m->call);
    bool still_a_scalar = evi_is_scalar(slot->output) && !name->last_store.line;
    if (still_a_scalar || is_unchanged(m, value, slot->output) ||
        (give(end, name->text, slot->output, value) && mark_weak(m->call, slot->output, value)))
        return true;
    if (name->last_store.line)
        evi_error_locate(&m->call->error, name->last_store, NULL);
    return false;
}

static bool is_shape(const evi_value *tuple)
{
    for (int i = 0; i < tuple->count; i++)
        if (tuple->items[i]->kind != EVI_VALUE_NUMBER || tuple->items[i]->view.dtype != EVCL_INT64)
            return false;
    return true;
}

/* A list of arrays that cannot be stacked, as split() may give. */
static bool is_ragged(const evi_value *list)
{
    for (int i = 1; list->kind == EVI_VALUE_LIST && i < list->count; i++) {
        const evcl_shape first = evi_array_shape(&list->items[0]->view);
        if (list->items[i]->kind == EVI_VALUE_ARRAY && list->items[0]->kind == EVI_VALUE_ARRAY &&
            !evi_array_has_shape(&list->items[i]->view, &first))
            return true;
    }
    return false;
}

/* NOLINTBEGIN(misc-no-recursion): the depth of a value is bounded */

static bool is_numeric(evi_machine *m, const evi_value *value)
{
    bool numeric = evi_take_step(m) && (value->kind == EVI_VALUE_NUMBER || value->kind == EVI_VALUE_ARRAY ||
                                        value->kind == EVI_VALUE_RANGE || value->kind == EVI_VALUE_ZIP ||
                                        evi_value_is_sequence(value) || value->certainty == EVI_UNKNOWN);
    for (int i = 0; numeric && i < value->count; i++)
        numeric = is_numeric(m, value->items[i]);
    return numeric;
}

static bool give_items(ending *end, evi_value *value, size_t *used)
{
    const evcl_eval_params *params = &end->m->params;
    if ((value->kind == EVI_VALUE_TUPLE && !is_shape(value)) || is_ragged(value)) {
        for (int i = 0; i < value->count; i++) {
            value->items[i]->certainty = EVI_MAX(value->items[i]->certainty, value->certainty);
            if (!give_items(end, value->items[i], used))
                return false;
        }
        return true;
    }
    if (*used == params->result_capacity)
        return evi_fail(&end->m->call->error, EVCL_ERROR_ARGUMENT,
                        "the result has more than the %zu values that there is room for", *used);
    return give(end, "the result", &params->result[(*used)++], value);
}

/* NOLINTEND(misc-no-recursion) */

/* As the command shows results, with each value of a tuple on a line. */
static bool print_result(evi_machine *m, evi_value *value)
{
    const bool several = value->kind == EVI_VALUE_TUPLE;
    m->call->nested = true;
    for (int i = 0; i < (several ? value->count : 1) && evi_call_ok(m->call); i++)
        evi_call_by_name(m, "builtins.print", several ? value->items[i] : value);
    m->call->nested = false;
    return evi_call_ok(m->call);
}

static bool give_result(ending *end, evi_value *value)
{
    const evcl_eval_params *params = &end->m->params;
    size_t used = 0;
    if (!params->result || value->kind == EVI_VALUE_NONE)
        return true;
    if (params->print && !is_numeric(end->m, value))
        return print_result(end->m, value);
    return params->result_capacity ? give_items(end, value, &used)
                                   : give(end, "the result", params->result, value);
}

static bool give_all(ending *end)
{
    evi_machine *m = end->m;
    for (evi_slot *slot = m->slots; slot < m->slots + m->slot_count; slot++)
        if (!give_name(end, slot))
            return false;
    if (m->stack.count && !give_result(end, m->stack.items[0])) {
        evi_error_locate(&m->call->error,
                         m->script->instructions.items[m->script->instructions.count - 1].place, NULL);
        return false;
    }
    for (const assignment *next = end->assignments.items;
         next < end->assignments.items + end->assignments.count; next++)
        evi_graph_store(&m->graph, &next->target, evi_term_load(&m->graph, &next->source));
    return evi_call_ok(m->call);
}

bool evi_bindings_give(evi_machine *m)
{
    ending end = {.m = m};
    evi_small_vector_init(&end.assignments);
    m->call->nested = false;
    bool given = evi_sparse_bindings_give(m) && give_all(&end);
    evi_vector_free(&end.assignments);
    return given;
}

/* Whether the first statement to use the buffer replaces all of this part of it. */
static bool is_replaced_unread(const evi_graph *graph, const evi_operand *memory)
{
    for (size_t at = 0; at < graph->statements.count; at++) {
        const evi_statement *statement = &graph->statements.items[at];
        for (int i = 0; i < statement->read_count; i++)
            if (statement->reads[i]->buffer == memory->buffer)
                return false;
        for (int i = 0; i < statement->write_count; i++)
            if (statement->writes[i].target.buffer == memory->buffer)
                return evi_same_elements(&statement->writes[i].target.view, &memory->view);
    }
    return false;
}

/* After `y[:] = x`, a failure in the old values of y is of no account. */
static void declare_overwrite(evi_machine *m, const evi_operand *memory)
{
    evi_call *call = m->call;
    evi_range extent;
    if (memory->buffer < 0 || !evi_array_extent(&memory->view, &extent) ||
        !evi_array_fills(&memory->view, extent) || !is_replaced_unread(&m->graph, memory))
        return;
    for (evi_call_access *access = call->accesses.items; access < call->accesses.items + call->accesses.count;
         access++)
        if (access->buffer == memory->buffer && evi_range_covers(extent, access->range))
            access->kind = EVI_OVERWRITES;
}

bool evi_bindings_launch(evi_machine *m)
{
    evi_call *call = m->call;
    if (!evi_graph_optimise(&m->graph))
        return false;
    for (const evi_slot *slot = m->slots; m->rehearsing && slot < m->slots + m->slot_count; slot++)
        if (slot->bound)
            declare_overwrite(m, &(evi_operand){slot->bound->view, slot->bound->storage->buffer});
    if (!evi_graph_launch(&m->graph)) {
        if (m->graph.origin < m->script->instructions.count)
            evi_error_locate(&call->error, m->script->instructions.items[m->graph.origin].place, NULL);
        return false;
    }
    for (size_t i = 0; i < call->new_outputs.count; i++)
        call->new_outputs.items[i].operand = evi_graph_place(&m->graph, &call->new_outputs.items[i].operand);
    return evi_call_ok(call);
}
