/* Dicts, whose keys the host knows. */
#include "lang/objects.h"

/* One that only the device has takes a wait. */
static evi_value *on_host(evi_machine *m, evi_value *key)
{
    evi_operand scalar = {.buffer = EVI_NO_BUFFER};
    if (!key || !evi_may_fetch(m, key))
        return key;
    if (!evi_fetch(m, key, &scalar.view))
        return NULL;
    return key->view.flags & EVCL_ARRAY_WEAK
               ? evi_value_number(&m->graph, evi_number_from_scalar(&scalar.view), false)
               : evi_value_over(&m->graph, &scalar);
}

int evi_dict_find(evi_machine *m, const evi_value *dict, evi_value *key)
{
    evcl_array scalar;
    if (!(key = on_host(m, key)))
        return -1;
    if ((key->kind == EVI_VALUE_ARRAY && !evi_known_scalar(key, &scalar)) || key->kind == EVI_VALUE_LIST) {
        evi_error_set(&m->call->error, EVCL_ERROR_ARGUMENT, "%s cannot be a key of a dict",
                      evi_value_kind_name(key));
        return -1;
    }
    evi_pin(m, key);
    for (int i = 0; i < dict->count && evi_call_ok(m->call); i += 2)
        if (evi_are_equal(m, dict->items[i], key))
            return i;
    return -1;
}

evi_value *evi_dict_get(evi_machine *m, const evi_value *dict, evi_value *key)
{
    const int at = evi_dict_find(m, dict, key = on_host(m, key));
    if (at >= 0)
        return dict->items[at + 1];
    const evi_value *shown =
        evi_call_ok(m->call) ? evi_string_of(m, key, &(evi_placeholder){.as_repr = true}) : NULL;
    return shown ? evi_refuse(m, EVCL_ERROR_ARGUMENT, "the dict has no key %.100s", shown->text) : NULL;
}

bool evi_dict_set(evi_machine *m, evi_value *dict, evi_value *key, evi_value *value)
{
    const int at = evi_dict_find(m, dict, key = on_host(m, key));
    return evi_call_ok(m->call) && (at >= 0 ? evi_list_set(m, dict, at + 1, value)
                                            : evi_list_extend(m, dict, (evi_value *const[]){key, value}, 2));
}

/* Nothing has the dict yet, and its items have room. */
static bool put(evi_machine *m, evi_value *dict, evi_value *key, evi_value *value)
{
    int at = evi_dict_find(m, dict, key = on_host(m, key));
    if (!evi_call_ok(m->call))
        return false;
    if (at < 0) {
        dict->items[at = dict->count] = key;
        dict->count += 2;
    }
    dict->items[at + 1] = value;
    return true;
}

static evi_value *dict_from(evi_machine *m, evi_value *source, evi_value *const *keywords, int count)
{
    const bool is_dict = source && source->kind == EVI_VALUE_DICT;
    const evi_value *all = !source || is_dict ? source : evi_items_of(m, source, EVI_VALUE_LIST);
    evi_value dict = {.items = evi_graph_allocate(&m->graph, 2 * (size_t)((all ? all->count : 0) + count) *
                                                                 sizeof(evi_value *))};
    for (int i = 0; all && i < all->count && evi_call_ok(m->call); i += 1 + is_dict) {
        const evi_value *pair = is_dict ? NULL : evi_items_of(m, all->items[i], EVI_VALUE_TUPLE);
        if (pair && pair->count != 2)
            return evi_refuse(m, EVCL_ERROR_ARGUMENT, "a dict takes pairs of a key and a value");
        if (is_dict || pair)
            put(m, &dict, is_dict ? all->items[i] : pair->items[0],
                is_dict ? all->items[i + 1] : pair->items[1]);
    }
    for (int i = 0; i < count && evi_call_ok(m->call); i++)
        if (keywords[i]->kind != EVI_VALUE_KEYWORD)
            return evi_refuse(m, EVCL_ERROR_ARGUMENT, "it takes at most 1 argument without a keyword");
        else
            put(m, &dict, evi_string_value(m, keywords[i]->text), keywords[i]->items[0]);
    return evi_call_ok(m->call) ? evi_value_sequence(&m->graph, EVI_VALUE_DICT, dict.items, dict.count)
                                : NULL;
}

evi_value *evi_dict_of(evi_machine *m, evi_value *pairs)
{
    return dict_from(m, pairs, NULL, 0);
}

evi_value *evi_dict_of_arguments(evi_machine *m, evi_value *const *arguments, int count)
{
    const bool has_source = count && arguments[0]->kind != EVI_VALUE_KEYWORD;
    return dict_from(m, has_source ? arguments[0] : NULL, arguments + has_source, count - has_source);
}

/* The first has no handler, since it takes any keyword. */
const evi_builtin evi_dict_builtins[] = {
    {"builtins.dict", TAKES(ARGUMENT(UNUSED, "?items")), NULL, 0},
    {0},
};
