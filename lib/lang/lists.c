/* Changing a list. Values never change, so that each path through a program can keep its own. */
#include "lang/flow.h"
#include "lang/objects.h"

typedef struct change {
    evi_machine *m;
    const evi_value *old;
    evi_value *new;
    uint64_t stamp;
} change;

/* A value that has been met has its outcome in `successor`, so that two names of one list stay so. */
/* NOLINTNEXTLINE(misc-no-recursion): a value has a bounded depth */
static evi_value *changed(const change *c, evi_value *value)
{
    if (!value || value == c->old || value->depth <= c->old->depth)
        return value && value == c->old ? c->new : value;
    if (value->stamp == c->stamp)
        return value->successor;
    value->stamp = c->stamp;
    evi_value *result = value;
    for (int i = 0; result && i < value->count; i++) {
        evi_value *item = changed(c, value->items[i]);
        if (item == value->items[i] || !item)
            continue;
        if (result == value && (result = evi_graph_copy(&c->m->graph, value, sizeof *value))) {
            result->items =
                evi_graph_copy(&c->m->graph, value->items, (size_t)value->count * sizeof(evi_value *));
            result->capacity = 0;
        }
        if (!result || !result->items)
            return NULL;
        result->items[i] = item;
        result->depth = EVI_MAX(result->depth, item->depth + 1);
    }
    if (result && result->depth > EVCL_MAX_PROGRAM_NESTING)
        return evi_refuse(c->m, EVCL_ERROR_ARGUMENT, "tuples or lists are nested deeper than the limit of %d",
                          EVCL_MAX_PROGRAM_NESTING);
    return value->successor = result;
}

static bool replace(evi_machine *m, const evi_value *old, evi_value *new)
{
    const change c = {m, old, new, ++m->graph.last_stamp};
    /* A path only keeps the top of the stack. */
    for (size_t i = 0; i < m->stack.count && evi_call_ok(m->call); i++) {
        evi_value *value = changed(&c, m->stack.items[i]);
        bool is_kept = false;
        for (size_t p = 0; p < m->paths.count; p++)
            is_kept |= i + 1 < m->paths.items[p].stack_count;
        if (value && value != m->stack.items[i] && is_kept)
            return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT,
                            "a list is changed on some paths only, while an expression is using it");
        m->stack.items[i] = value ? value : m->stack.items[i];
    }
    for (evi_slot *slot = m->slots; slot < m->slots + m->slot_count && evi_call_ok(m->call); slot++)
        slot->value = changed(&c, slot->value);
    return evi_call_ok(m->call);
}

/* Lists that have grown from one another share their items, so appending takes constant time. */
bool evi_list_extend(evi_machine *m, evi_value *list, evi_value *const *items, int count)
{
    const int total = list->count + count;
    if (total > EVI_MOST_LISTED)
        return evi_fail(&m->call->error, EVCL_ERROR_SHAPE, "lists can hold at most %d items",
                        EVI_MOST_LISTED);
    evi_value *longer = evi_value_sequence(&m->graph, list->kind, items, count);
    if (!longer)
        return false;
    const bool has_room = count && total <= list->capacity && !list->items[list->count];
    longer->capacity = has_room ? list->capacity : 2 * total;
    evi_value **all = has_room
                          ? list->items
                          : evi_graph_allocate(&m->graph, (size_t)longer->capacity * sizeof(evi_value *));
    if (!all)
        return false;
    for (int i = has_room ? list->count : 0; i < total; i++)
        all[i] = i < list->count ? list->items[i] : items[i - list->count];
    longer->items = all;
    longer->count = total;
    longer->depth = EVI_MAX(longer->depth, list->depth);
    return replace(m, list, longer);
}

bool evi_list_set(evi_machine *m, evi_value *list, int position, evi_value *item)
{
    m->steps += (size_t)list->count / 16; /* for the copy */
    evi_value *other = evi_value_sequence(&m->graph, list->kind, &item, 1);
    if (!other ||
        !(other->items = evi_graph_copy(&m->graph, list->items, (size_t)list->count * sizeof(evi_value *))))
        return false;
    other->items[position] = item;
    other->count = list->count;
    other->depth = EVI_MAX(other->depth, list->depth);
    return replace(m, list, other);
}

static evi_value *extend(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evi_value *more = self->variant ? evi_items_of(m, arguments[1], EVI_VALUE_LIST)
                                          : evi_value_sequence(&m->graph, EVI_VALUE_LIST, arguments + 1, 1);
    return more && evi_list_extend(m, arguments[0], more->items, more->count)
               ? evi_value_create(&m->graph, EVI_VALUE_NONE)
               : NULL;
}

const evi_builtin evi_list_builtins[] = {
    {"builtins.list.append", TAKES(ARGUMENT(UNUSED, "list"), ARGUMENT(UNUSED, "item")), extend, false},
    {"builtins.list.extend", TAKES(ARGUMENT(UNUSED, "list"), ARGUMENT(UNUSED, "iterable")), extend, true},
    {0},
};
