#include "lang/windows.h"

#include "lang/functions.h"

#include <evcl/view.h>

enum {
    MOST_COUNTERS = 3,
    MOST_OPERATIONS = 24 /* in one bound */
};

/* Times a count of rounds, a few of these still fit an evi_wide_integer. */
#define LARGEST_FACTOR (INT64_C(1) << 48)

typedef struct evi_derivation {
    evi_counter *counter; /* or else the rest */
    evi_op op;
    evi_value *operands[2];
    int size;
} derivation;

/* offset + the sum of each scale times its counter's round, from 0. */
typedef struct linear {
    evi_wide_integer offset, scales[MOST_COUNTERS];
    evi_counter *counters[MOST_COUNTERS];
} linear;

evi_value *evi_counted(evi_machine *m, const evi_value *value, evi_counter *counter)
{
    evi_value *counted = evi_graph_copy(&m->graph, value, sizeof *value);
    if (counted)
        counted->derivation =
            evi_graph_copy(&m->graph, &(derivation){.counter = counter}, sizeof(derivation));
    return counted;
}

static int size_of(const evi_value *value)
{
    return value->derivation ? value->derivation->size
           : value->kind == EVI_VALUE_NUMBER && value->number.kind == EVI_KIND_SIGNED ? 0
                                                                                      : MOST_OPERATIONS;
}

void evi_derive(evi_machine *m, evi_value *result, evi_op op, evi_value *x, evi_value *y)
{
    const derivation made = {NULL, op, {x, y}, size_of(x) + size_of(y) + 1};
    if (made.size <= MOST_OPERATIONS)
        result->derivation = evi_graph_copy(&m->graph, &made, sizeof made);
}

static bool is_small(evi_wide_integer value)
{
    return value > -LARGEST_FACTOR && value < LARGEST_FACTOR;
}

/* sum += factor * term */
static bool add(linear *sum, evi_wide_integer factor, const linear *term)
{
    bool fits = is_small(sum->offset += factor * term->offset);
    for (int i = 0; fits && i < MOST_COUNTERS && term->counters[i]; i++) {
        int k = 0;
        while (k < MOST_COUNTERS && sum->counters[k] && sum->counters[k] != term->counters[i])
            k++;
        if ((fits = k < MOST_COUNTERS)) {
            sum->counters[k] = term->counters[i];
            fits = is_small(sum->scales[k] += factor * term->scales[i]);
        }
    }
    return fits;
}

static int moving_terms(const linear *form)
{
    int count = 0;
    for (int i = 0; i < MOST_COUNTERS; i++)
        count += form->scales[i] != 0;
    return count;
}

/* Whether it is at least 0 in every round, or can be made so. */
static bool stays_above_zero(const linear *form)
{
    evi_wide_integer lowest = form->offset;
    int falling = 0, last = 0;
    for (int i = 0; i < MOST_COUNTERS; i++)
        if (form->scales[i] < 0) {
            lowest += form->scales[i] * (form->counters[i]->rounds - 1);
            falling++;
            last = i;
        }
    if (lowest >= 0 || form->offset < 0 || falling != 1 || form->counters[last]->settled)
        return lowest >= 0;
    form->counters[last]->rounds = (uint64_t)(form->offset / -form->scales[last]) + 1;
    return true;
}

static bool stays_at_most(const linear *low, const linear *high)
{
    linear gap = *high;
    return add(&gap, -1, low) && stays_above_zero(&gap);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MOST_OPERATIONS */
static bool find_form(evi_machine *m, evi_value *value, linear *form)
{
    const derivation *made = value->derivation;
    linear x, y;
    if (size_of(value) == MOST_OPERATIONS)
        return false;
    if (!made || made->counter) {
        evi_pin(m, value);
        *form = made ? (linear){made->counter->first, {made->counter->step}, {made->counter}}
                     : (linear){.offset = value->number.integer};
        return is_small(form->offset) && is_small(form->scales[0]);
    }
    if (!find_form(m, made->operands[0], &x) || !find_form(m, made->operands[1], &y))
        return false;
    *form = (linear){0};
    switch (made->op) {
    case EVI_OP_ADD:
    case EVI_OP_SUBTRACT:
        return add(form, 1, &x) && add(form, made->op == EVI_OP_ADD ? 1 : -1, &y);
    case EVI_OP_NEGATIVE:
        return add(form, -1, &x);
    case EVI_OP_MULTIPLY:
        return moving_terms(&x) ? !moving_terms(&y) && add(form, y.offset, &x) : add(form, x.offset, &y);
    case EVI_OP_MINIMUM:
    case EVI_OP_MAXIMUM: { /* the one that it is in the first round */
        const linear *low = x.offset <= y.offset ? &x : &y, *high = low == &x ? &y : &x;
        *form = made->op == EVI_OP_MINIMUM ? *low : *high;
        return stays_at_most(low, high);
    }
    default:
        return false;
    }
}

bool evi_stays_inside(evi_machine *m, evi_value *index, int64_t length)
{
    const derivation *made = index->derivation;
    linear form;
    const bool wraps = made && !made->counter && made->op == EVI_OP_REMAINDER;
    if (!made || !find_form(m, wraps ? made->operands[1] : index, &form))
        return false;
    evi_wide_integer ends[] = {form.offset, form.offset};
    for (int i = 0; i < MOST_COUNTERS && form.counters[i]; i++)
        ends[form.scales[i] > 0] += form.scales[i] * (form.counters[i]->rounds - 1);
    return wraps ? ends[0] > 0 && ends[1] <= length : ends[0] >= -length && ends[1] < length;
}

/* As a position from the axis's start. *shift is what a negative one has had added. */
static bool find_bound(evi_machine *m, evi_value *bound, int64_t length, linear *form, int64_t *shift)
{
    if (!find_form(m, bound, form))
        return false;
    *shift = form->offset < 0 ? length : 0;
    form->offset += *shift;
    return stays_above_zero(form) && stays_at_most(form, &(linear){.offset = length - (*shift != 0)});
}

/* Gives the axis a second one behind it, and returns the index of the window; NULL if the slice is none. */
static evi_value *split_axis(evi_machine *m, const evi_value *slice, int axis, evcl_array *view)
{
    evi_value *step = slice->items[2];
    linear start, span;
    int64_t shift, ignored;
    const bool has_step = step->kind != EVI_VALUE_NONE;
    if (axis >= view->ndim || view->ndim == EVCL_MAX_DIMS || !is_small(view->shape[axis]) ||
        (has_step && (step->derivation || size_of(step) || step->number.integer < 1)) ||
        !find_bound(m, slice->items[0], view->shape[axis], &start, &shift) ||
        !find_bound(m, slice->items[1], view->shape[axis], &span, &ignored) || !add(&span, -1, &start) ||
        moving_terms(&span) || span.offset < 1)
        return NULL;
    const int64_t stride = has_step ? (int64_t)EVI_MIN(step->number.integer, span.offset) : 1;
    *view = evcl_expand_dims(*view, axis + 1);
    view->shape[axis] -= (int64_t)span.offset - 1;
    view->shape[axis + 1] = ((int64_t)span.offset - 1) / stride + 1;
    view->strides[axis + 1] = view->strides[axis] * stride;
    evi_value *terms[] = {slice->items[0], evi_integer_value(m, shift)};
    return shift && terms[1] ? evi_operate(m, EVI_OP_ADD, terms) : terms[0];
}

static bool moves(const evi_value *index)
{
    return index->kind == EVI_VALUE_SLICE && index->items[0]->derivation && index->items[1]->derivation;
}

bool evi_pick_windows(evi_machine *m, evi_value **x, evi_value **indices)
{
    evi_value *const *items = (*indices)->items, *picks[4 * EVCL_MAX_DIMS];
    int elided = (*x)->view.ndim, moving = 0, count = 0;
    for (int i = 0; i < (*indices)->count; i++) {
        const evi_value_kind kind = items[i]->kind;
        if (kind == EVI_VALUE_ARRAY && (items[i]->view.ndim || items[i]->view.dtype == EVCL_BOOL))
            return true;
        elided -= kind != EVI_VALUE_NONE && kind != EVI_VALUE_ELLIPSIS;
        moving += moves(items[i]);
    }
    if (!moving || elided < 0 || (*indices)->count > 2 * EVCL_MAX_DIMS)
        return true;
    evi_value *none = evi_value_create(&m->graph, EVI_VALUE_NONE);
    evcl_array view = (*x)->view;
    for (int i = 0, axis = 0; i < (*indices)->count; i++) {
        const evi_value_kind kind = items[i]->kind;
        if (!(picks[count++] = moves(items[i]) ? split_axis(m, items[i], axis++, &view) : items[i]))
            return evi_call_ok(m->call);
        if (moves(items[i]))
            picks[count++] =
                evi_value_sequence(&m->graph, EVI_VALUE_SLICE, (evi_value *const[]){none, none, none}, 3);
        axis += kind == EVI_VALUE_ELLIPSIS ? elided : kind != EVI_VALUE_NONE;
    }
    *x = evi_view(m, *x, view);
    *indices = evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, picks, count);
    return *x && *indices;
}
