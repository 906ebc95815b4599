/* What a `for` can go through, and Python's functions that make such things. Ranges and zips are lazy. */
#include "lang/flow.h"
#include "lang/objects.h"

#include <evcl/view.h>

enum {
    MOST_ITEMS = 1 << 16 /* that are listed one by one */
};

#define STAR "*"

bool evi_length_of(evi_machine *m, const evi_value *iterable, int64_t *length)
{
    const bool is_lazy = iterable->kind == EVI_VALUE_RANGE || iterable->kind == EVI_VALUE_ZIP,
               has_rows = iterable->kind == EVI_VALUE_ARRAY && iterable->view.ndim,
               is_dict = iterable->kind == EVI_VALUE_DICT;
    *length = is_lazy    ? (int64_t)iterable->number.integer
              : has_rows ? iterable->view.shape[0]
                         : iterable->count / (is_dict ? 2 : 1);
    m->graph.lengths_decide_form = true;
    return is_lazy || has_rows || is_dict || evi_value_is_sequence(iterable) ||
           evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT,
                    "it takes a tuple, a list or an array with axes, not %s",
                    iterable->kind == EVI_VALUE_ARRAY ? "one without" : evi_value_kind_name(iterable));
}

/* NOLINTNEXTLINE(misc-no-recursion): a value has a bounded depth */
evi_value *evi_item_at(evi_machine *m, evi_value *iterable, evi_value *position)
{
    if (!position)
        return NULL;
    if (iterable->kind == EVI_VALUE_RANGE) {
        evi_value *start = iterable->items[0], *step = iterable->items[1];
        if (step->number.integer != 1)
            position = evi_operate(m, EVI_OP_MULTIPLY, (evi_value *const[]){position, step});
        return position && start->number.integer
                   ? evi_operate(m, EVI_OP_ADD, (evi_value *const[]){start, position})
                   : position;
    }
    int64_t at = 0;
    if (iterable->kind == EVI_VALUE_DICT)
        return evi_as_integer(m, position, "a position", &at) ? iterable->items[2 * at] : NULL;
    if (iterable->kind != EVI_VALUE_ZIP)
        return evi_get_item(m, iterable, position);
    evi_value **items = evi_graph_allocate(&m->graph, (size_t)iterable->count * sizeof(evi_value *));
    for (int i = 0; items && i < iterable->count; i++)
        items[i] = evi_item_at(m, iterable->items[i], position);
    return items ? evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, items, iterable->count) : NULL;
}

evi_value *evi_items_of(evi_machine *m, evi_value *iterable, evi_value_kind kind)
{
    int64_t length;
    if (!iterable || !evi_length_of(m, iterable, &length))
        return NULL;
    if (evi_value_is_sequence(iterable))
        return evi_value_sequence(&m->graph, kind, iterable->items, iterable->count);
    if (length > MOST_ITEMS)
        return evi_refuse(m, EVCL_ERROR_SHAPE, "at most %d items can be listed; use an array", MOST_ITEMS);
    evi_value **items = evi_graph_allocate(&m->graph, (size_t)length * sizeof(evi_value *));
    for (int i = 0; items && i < length && evi_take_step(m); i++)
        items[i] = evi_item_at(m, iterable, evi_integer_value(m, i));
    return evi_call_ok(m->call) ? evi_value_sequence(&m->graph, kind, items, (int)length) : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): arange() gets no iterator */
evi_value *evi_without_iterators(evi_machine *m, evi_value *value)
{
    if (!value || (value->kind != EVI_VALUE_RANGE && value->kind != EVI_VALUE_ZIP))
        return value;
    if (value->kind == EVI_VALUE_ZIP || value->number.integer <= EVCL_MAX_DIMS)
        return evi_items_of(m, value, EVI_VALUE_LIST);
    evi_value *stop = evi_item_at(m, value, evi_integer_value(m, value->number.integer));
    return evi_call_by_name(m, "arange", value->items[0], stop, value->items[1]);
}

evi_value *evi_starred(evi_machine *m, evi_value *iterable)
{
    evi_value *items = evi_items_of(m, iterable, EVI_VALUE_TUPLE);
    return items ? evi_keyword(m, STAR, items) : NULL;
}

bool evi_spread_stars(evi_machine *m, int *count)
{
    const size_t base = m->stack.count - (size_t)*count;
    for (size_t at = m->stack.count; at-- > base;) {
        const evi_value *starred = m->stack.items[at];
        if (starred->kind != EVI_VALUE_KEYWORD || strcmp(starred->text, STAR) != 0)
            continue;
        const evi_value *items = starred->items[0];
        if (m->stack.count + (size_t)items->count > EVI_MOST_LISTED)
            return evi_fail(&m->call->error, EVCL_ERROR_SHAPE, "lists can hold at most %d items",
                            EVI_MOST_LISTED);
        if (!evi_vector_reserve(&m->stack, (size_t)items->count))
            return evi_fail_host_memory(&m->call->error);
        evi_vector_splice(&m->stack, at, 1, (size_t)items->count);
        memcpy(m->stack.items + at, items->items, (size_t)items->count * sizeof(evi_value *));
    }
    *count = (int)(m->stack.count - base);
    return true;
}

static evi_value *range_of(evi_machine *m, evi_wide_integer start, evi_wide_integer step,
                           evi_wide_integer length)
{
    evi_value *range =
        evi_value_sequence(&m->graph, EVI_VALUE_RANGE,
                           (evi_value *const[]){evi_integer_value(m, start), evi_integer_value(m, step)}, 2);
    if (length > INT64_MAX)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "its length does not fit in 64 bits");
    if (range)
        range->number = evi_number_integer(length);
    return range;
}

static evi_value *range(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    int64_t start = 0, stop = 0, step = 1;
    (void)self;
    if (!evi_as_integer(m, arguments[0], "each argument", arguments[1] ? &start : &stop) ||
        !evi_as_integer(m, arguments[1], "each argument", &stop) ||
        !evi_as_integer(m, arguments[2], "each argument", &step))
        return NULL;
    if (!step)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "the step must not be 0");
    const evi_wide_integer sign = step < 0 ? -1 : 1, span = sign * ((evi_wide_integer)stop - start);
    return range_of(m, start, step, span > 0 ? (span - 1) / (sign * step) + 1 : 0);
}

static evi_value *zipped(evi_machine *m, evi_value *const *iterables, int count)
{
    evi_value *zip = evi_value_sequence(&m->graph, EVI_VALUE_ZIP, iterables, count);
    int64_t shortest = count ? INT64_MAX : 0, length;
    for (int i = 0; zip && i < count; i++) {
        if (!evi_length_of(m, iterables[i], &length))
            return NULL;
        shortest = EVI_MIN(shortest, length);
    }
    if (zip)
        zip->number = evi_number_integer(shortest);
    return zip;
}

static evi_value *zip(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    (void)self;
    return zipped(m, arguments[0]->items, arguments[0]->count);
}

static evi_value *enumerate(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    int64_t start = 0;
    (void)self;
    return evi_as_integer(m, arguments[1], "start", &start)
               ? zipped(m, (evi_value *const[]){range_of(m, start, 1, INT64_MAX), arguments[0]}, 2)
               : NULL;
}

static evi_value *reversed(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *x = arguments[0];
    int64_t length;
    (void)self;
    if (!evi_length_of(m, x, &length))
        return NULL;
    if (x->kind == EVI_VALUE_ARRAY)
        return evi_view(m, x, evcl_slice(x->view, 0, EVCL_NONE, EVCL_NONE, -1));
    if (x->kind == EVI_VALUE_RANGE) {
        const evi_wide_integer step = x->items[1]->number.integer;
        return range_of(m, x->items[0]->number.integer + (length - 1) * step, -step, length);
    }
    const evi_value *forward = evi_items_of(m, x, EVI_VALUE_LIST);
    evi_value *backward = evi_items_of(m, x, EVI_VALUE_LIST);
    for (int i = 0; forward && backward && i < forward->count; i++)
        backward->items[i] = forward->items[forward->count - 1 - i];
    return backward;
}

static evi_value *listed(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evi_value_kind kind = (evi_value_kind)self->variant;
    return arguments[0] ? evi_items_of(m, arguments[0], kind) : evi_value_sequence(&m->graph, kind, NULL, 0);
}

static evi_value *length(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    int64_t count;
    (void)self;
    return evi_length_of(m, arguments[0], &count) ? evi_integer_value(m, count) : NULL;
}

static evi_value *slice(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *none = evi_value_create(&m->graph, EVI_VALUE_NONE), *bounds[] = {none, none, none};
    const evi_value *given = arguments[0];
    (void)self;
    if (given->count < 1 || given->count > 3)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "it takes from 1 to 3 arguments");
    for (int i = 0; i < given->count; i++)
        bounds[i + (given->count == 1)] = given->items[i];
    return evi_value_sequence(&m->graph, EVI_VALUE_SLICE, bounds, 3);
}

const evi_builtin evi_iterable_builtins[] = {
    {"builtins.len", TAKES(ARGUMENT(UNUSED, "x")), length, 0},
    {"builtins.range",
     TAKES(ARGUMENT(INTEGER, "start"), ARGUMENT(INTEGER, "?stop"), ARGUMENT(INTEGER, "step")), range, 0},
    {"builtins.zip", TAKES(ARGUMENT(LIST, "iterables...")), zip, 0},
    {"builtins.enumerate", TAKES(ARGUMENT(UNUSED, "iterable"), ARGUMENT(INTEGER, "?start")), enumerate, 0},
    {"builtins.reversed", TAKES(ARGUMENT(UNUSED, "x")), reversed, 0},
    {"builtins.list", TAKES(ARGUMENT(UNUSED, "?iterable")), listed, EVI_VALUE_LIST},
    {"builtins.tuple", TAKES(ARGUMENT(UNUSED, "?iterable")), listed, EVI_VALUE_TUPLE},
    {"builtins.slice", TAKES(ARGUMENT(LIST, "bounds...")), slice, 0},
    {0},
};
