/* Operators on sequences, strings, dtypes and None, and the syntax that is neither an operator nor a call. */
#include "lang/flow.h"
#include "lang/names.h"
#include "lang/objects.h"

static bool is_data(const evi_value *value)
{
    return value->kind == EVI_VALUE_ARRAY || value->kind == EVI_VALUE_NUMBER;
}

static evcl_dtype dtype_meant(const evi_machine *m, const evi_value *value)
{
    return value->kind == EVI_VALUE_DTYPE ? value->view.dtype
           : value->kind == EVI_VALUE_STRING
               ? evi_dtype_of_string(value->text, m->call->context->default_float)
               : 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): a value has a bounded depth */
bool evi_are_equal(evi_machine *m, evi_value *x, evi_value *y)
{
    evcl_array a, b;
    evi_number truth;
    if (!evi_take_step(m))
        return false;
    evi_pin(m, x);
    evi_pin(m, y);
    if (evi_known_scalar(x, &a) && evi_known_scalar(y, &b)) {
        const evi_number first = x->kind == EVI_VALUE_NUMBER ? x->number : evi_number_from_scalar(&a),
                         second = y->kind == EVI_VALUE_NUMBER ? y->number : evi_number_from_scalar(&b);
        return evi_number_apply(EVI_OP_EQUAL, &first, &second, &truth, &m->call->error) && truth.integer;
    }
    if ((is_data(x) && is_data(y)) || (x->kind == EVI_VALUE_STRING && x->count) ||
        (y->kind == EVI_VALUE_STRING && y->count))
        return evi_fail(
            &m->call->error, EVCL_ERROR_ARGUMENT,
            "tuples, lists and strings with values of the device cannot be compared; use asarray()");
    if (x->kind == EVI_VALUE_DTYPE || y->kind == EVI_VALUE_DTYPE)
        return dtype_meant(m, x) && dtype_meant(m, x) == dtype_meant(m, y);
    if (x->kind != y->kind || x->count != y->count)
        return false;
    if (x->kind == EVI_VALUE_STRING || x->kind == EVI_VALUE_MODULE)
        return strcmp(x->text, y->text) == 0;
    if (x->kind == EVI_VALUE_DICT)
        return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "dicts cannot be compared");
    bool equal = x->function == y->function && x->operation == y->operation &&
                 x->definition == y->definition && x->number.integer == y->number.integer;
    for (int i = 0; equal && i < x->count; i++)
        equal = evi_are_equal(m, x->items[i], y->items[i]);
    return equal;
}

static evi_value *joined(evi_machine *m, evi_value *const *parts, int part_count, int64_t times)
{
    int64_t count = 0;
    for (int i = 0; i < part_count; i++)
        count += parts[i]->kind == EVI_VALUE_STRING ? 1 : parts[i]->count;
    times = count ? EVI_MAX(times, 0) : 0;
    if (times > EVI_MOST_LISTED || count * times > EVI_MOST_LISTED)
        return evi_refuse(m, EVCL_ERROR_SHAPE, "lists can hold at most %d items", EVI_MOST_LISTED);
    m->steps += (size_t)(count * times) / 16; /* for the copy */
    evi_value **items = evi_graph_allocate(&m->graph, (size_t)(count * times) * sizeof(evi_value *)),
              **next = items;
    for (int64_t round = 0; items && round < times; round++)
        for (int i = 0; i < part_count; i++)
            for (int k = 0; k < (parts[i]->kind == EVI_VALUE_STRING ? 1 : parts[i]->count); k++)
                *next++ = parts[i]->kind == EVI_VALUE_STRING ? parts[i] : parts[i]->items[k];
    return !items ? NULL
           : parts[0]->kind == EVI_VALUE_STRING
               ? evi_join_strings(m, items, (int)(next - items))
               : evi_value_sequence(&m->graph, parts[0]->kind, items, (int)(next - items));
}

static bool has_items(const evi_value *value)
{
    return evi_value_is_sequence(value) || value->kind == EVI_VALUE_STRING;
}

evi_value *evi_operate_on_objects(evi_machine *m, evi_op op, evi_value *x, evi_value *y)
{
    if (op == EVI_OP_REMAINDER && x->kind == EVI_VALUE_STRING)
        return evi_format_by_percent(m, x, y);
    /* Only a Python number repeats a sequence, also one that the device has. */
    evi_value *repeated = has_items(x) ? x : y, *times = has_items(x) ? y : x;
    int64_t count = 0;
    if (op == EVI_OP_MULTIPLY && has_items(repeated) && (times->view.flags & EVCL_ARRAY_WEAK)) {
        evi_pin(m, times);
        return evi_as_integer(m, times, "the count of a tuple's or a list's repeats", &count)
                   ? joined(m, &repeated, 1, count)
                   : NULL;
    }
    if (x->kind == EVI_VALUE_ARRAY || y->kind == EVI_VALUE_ARRAY)
        return NULL;
    if (op == EVI_OP_EQUAL || op == EVI_OP_NOT_EQUAL)
        return evi_bool_value(m, evi_are_equal(m, x, y) == (op == EVI_OP_EQUAL));
    if (op == EVI_OP_ADD && has_items(x) && x->kind == y->kind)
        return joined(m, (evi_value *const[]){x, y}, 2, 1);
    return evi_value_is_sequence(x) || evi_value_is_sequence(y)
               ? evi_refuse(m, EVCL_ERROR_ARGUMENT,
                            "this operator does not apply to tuples and lists; use asarray()")
               : NULL;
}

static evi_value *is_same_object(evi_machine *m, evi_value *x, evi_value *y)
{
    if (x->kind != y->kind && (!is_data(x) || !is_data(y)))
        return evi_bool_value(m, false);
    const bool has_one_of_each =
        x->kind == EVI_VALUE_NUMBER
            ? y->kind == EVI_VALUE_NUMBER && y->number.kind == EVI_KIND_BOOL
            : x->kind == EVI_VALUE_NONE || x->kind == EVI_VALUE_ELLIPSIS || x->kind == EVI_VALUE_DTYPE;
    return has_one_of_each ? evi_bool_value(m, x->number.kind == y->number.kind && evi_are_equal(m, x, y))
                           : evi_refuse(m, EVCL_ERROR_ARGUMENT,
                                        "'is' only tests for None, True, False or a dtype; use ==");
}

static evi_value *contains(evi_machine *m, evi_value *whole, evi_value *item)
{
    evcl_array scalar;
    if (whole->kind == EVI_VALUE_DICT)
        return evi_bool_value(m, evi_dict_find(m, whole, item) >= 0);
    if (!(whole = evi_without_iterators(m, whole)))
        return NULL;
    if (whole->kind == EVI_VALUE_STRING && item->kind == EVI_VALUE_STRING && !whole->count && !item->count)
        return evi_bool_value(m, strstr(whole->text, item->text));
    bool on_host =
        evi_value_is_sequence(whole) && (item->kind != EVI_VALUE_ARRAY || evi_known_scalar(item, &scalar));
    for (int i = 0; on_host && i < whole->count; i++)
        on_host = whole->items[i]->kind != EVI_VALUE_ARRAY || evi_known_scalar(whole->items[i], &scalar);
    if (!on_host) {
        evi_value *found = evi_call_by_name(m, "any", evi_call_by_name(m, "equal", whole, item));
        return found ? evi_truth(m, found, false) : NULL;
    }
    bool found = false;
    for (int i = 0; !found && i < whole->count; i++)
        found = evi_are_equal(m, item, whole->items[i]);
    return evi_bool_value(m, found);
}

evi_value *evi_run_intrinsic(evi_machine *m, evi_intrinsic intrinsic, evi_value *const *operands, int count)
{
    evi_value *list, *none;
    switch (intrinsic) {
    case EVI_INTRINSIC_IS:
        return is_same_object(m, operands[0], operands[1]);
    case EVI_INTRINSIC_IN:
        return contains(m, operands[1], operands[0]);
    case EVI_INTRINSIC_FORMAT:
        return evi_format_field(m, operands[0], operands[1]->text);
    case EVI_INTRINSIC_JOIN:
        return evi_join_strings(m, operands, count);
    case EVI_INTRINSIC_STAR:
        return evi_starred(m, operands[0]);
    case EVI_INTRINSIC_GENERATOR:
        if ((list = evi_items_of(m, operands[0], EVI_VALUE_LIST)))
            list->is_pythons = true;
        return list;
    case EVI_INTRINSIC_APPEND:
        evi_list_extend(m, operands[0], operands + 1, 1);
        break;
    case EVI_INTRINSIC_DICT:
        return evi_dict_of(m, operands[0]);
    case EVI_INTRINSIC_RAISE:
        if ((none = evi_raise(m, operands[0]->text, operands[1]) ? evi_value_create(&m->graph, EVI_VALUE_NONE)
                                                                 : NULL))
            none->is_raised = true;
        return none;
    default:
        evi_raise(m, "an assertion failed", operands[0]);
    }
    return evi_call_ok(m->call) ? evi_value_create(&m->graph, EVI_VALUE_NONE) : NULL;
}
