/* NumPy's objects that make arrays from subscripts: mgrid, ogrid, r_, c_ and s_. */
#include "lang/objects.h"

#include <evcl/view.h>

#include <math.h>

/* An imaginary step is the number of points, of which the last is the stop. */
static evi_value *points_of(evi_machine *m, const evi_value *slice)
{
    if (slice->kind != EVI_VALUE_SLICE || slice->items[1]->kind == EVI_VALUE_NONE)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "each item must be a slice with a stop");
    evi_value *start = slice->items[0]->kind == EVI_VALUE_NONE ? evi_integer_value(m, 0) : slice->items[0];
    evi_value *stop = slice->items[1], *step = slice->items[2];
    if (step->kind != EVI_VALUE_NUMBER || step->number.kind != EVI_KIND_COMPLEX)
        return evi_call_by_name(m, "arange", start, stop, step);
    const double count = hypot(step->number.real, step->number.imag);
    return evi_call_by_name(m, "linspace", start, stop, evi_integer_value(m, (int64_t)fmin(count, 0x1p62)));
}

/* Its items, with an array for each slice, in the dtype that they promote to. */
static evi_value *arrays_of(evi_machine *m, evi_value *index, bool only_slices)
{
    const bool several = index->kind == EVI_VALUE_TUPLE;
    evi_value *all = evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, several ? index->items : &index,
                                        several ? index->count : 1);
    for (int i = 0; all && i < all->count; i++)
        if (!(all->items[i] = only_slices || all->items[i]->kind == EVI_VALUE_SLICE
                                  ? points_of(m, all->items[i])
                                  : evi_as_operand(m, all->items[i], "each item")))
            return NULL;
    evi_value *dtype = all ? evi_call_named(m, "result_type", all->items, all->count) : NULL;
    for (int i = 0; dtype && i < all->count; i++)
        if (!(all->items[i] = evi_call_by_name(m, "asarray", all->items[i], dtype)))
            return NULL;
    return dtype ? all : NULL;
}

static evi_value *grid(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *axes = arrays_of(m, arguments[0], true);
    if (!axes || arguments[0]->kind != EVI_VALUE_TUPLE)
        return axes ? axes->items[0] : NULL;
    for (int i = 0; i < axes->count; i++) {
        evcl_array view = axes->items[i]->view;
        for (int axis = 0; axis < axes->count; axis++)
            view = axis == i ? view : evcl_expand_dims(view, axis);
        if (!(axes->items[i] = evi_view(m, axes->items[i], view)))
            return NULL;
    }
    return self->variant
               ? evi_call_by_name(m, "stack", evi_call_named(m, "broadcast_arrays", axes->items, axes->count))
               : axes;
}

static evi_value *joined(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *parts = arrays_of(m, arguments[0], false);
    for (int i = 0; parts && i < parts->count; i++)
        if (!(parts->items[i] = evi_call_by_name(m, "atleast_1d", parts->items[i])))
            return NULL;
    return evi_call_by_name(m, self->variant ? "column_stack" : "concat", parts);
}

static evi_value *itself(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    return self->variant && arguments[0]->kind != EVI_VALUE_TUPLE
               ? evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, arguments, 1)
               : arguments[0];
}

static const evi_parameter subscript[] = {ARGUMENT(UNUSED, "[index]"), {0}};

bool evi_takes_subscript(const evi_value *value)
{
    return value->function && value->function->parameters == subscript;
}

const evi_builtin evi_index_builtins[] = {
    {"mgrid", subscript, grid, true},
    {"ogrid", subscript, grid, false},
    {"r_", subscript, joined, false},
    {"c_", subscript, joined, true},
    {"s_", subscript, itself, false},
    {"index_exp", subscript, itself, true},
    {0},
};
