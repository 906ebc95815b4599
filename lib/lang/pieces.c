/* Functions that give any number of views: the splits, and atleast_1d() and its kin. */
#include "lang/objects.h"

#include "ops/compose.h"

#include <inttypes.h>

enum {
    MOST_PIECES = 1 << 16
};

/* Variants of a split. The first three are their axes. */
enum {
    VERTICAL,
    HORIZONTAL,
    DEPTHWISE,
    EQUAL,
    UNEQUAL
};

static bool take_integer(evi_machine *m, evi_value *value, int64_t *integer)
{
    evi_pin(m, value);
    return evi_as_integer(m, value, "each of indices_or_sections", integer);
}

static bool choose_axis(evi_machine *m, int variant, evi_value *given, int ndim, int *axis)
{
    evi_axis_set set;
    *axis = variant >= EQUAL || (variant == HORIZONTAL && ndim == 1) ? 0 : variant;
    if (variant == VERTICAL && ndim < 2)
        return evi_fail(&m->call->error, EVCL_ERROR_SHAPE, "it takes an array of two or more axes");
    if (given)
        evi_pin(m, given);
    if (!evi_as_axis(m, given, "axis", axis) ||
        !evi_axes_check(&EVCL_AXES(*axis), ndim, &set, &m->call->error))
        return false;
    *axis = __builtin_ctz(set);
    return true;
}

static evi_value *split(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evi_value *x = evi_as_array_value(m, arguments[0], "ary", 0);
    evi_value *cuts = arguments[1];
    if (cuts->kind == EVI_VALUE_ARRAY && cuts->view.ndim && !(cuts = evi_items_of(m, cuts, EVI_VALUE_LIST)))
        return NULL;
    const bool listed = evi_value_is_sequence(cuts);
    int64_t count = cuts->count + 1;
    int axis;
    if (!x || !choose_axis(m, self->variant, arguments[2], x->view.ndim, &axis) ||
        (!listed && !take_integer(m, cuts, &count)))
        return NULL;
    const int64_t length = x->view.shape[axis];
    if (count < 1 || count > MOST_PIECES)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "it gives from 1 to %d arrays", MOST_PIECES);
    if (!listed && self->variant != UNEQUAL && length % count)
        return evi_refuse(m, EVCL_ERROR_SHAPE,
                          "a length of %" PRId64 " does not split into %" PRId64
                          " equal parts; use array_split",
                          length, count);
    evi_value **pieces = evi_graph_allocate(&m->graph, (size_t)count * sizeof(evi_value *));
    for (int64_t i = 0, start = 0, stop; i < count && evi_call_ok(m->call); i++, start = stop) {
        stop = listed ? length : start + length / count + (i < length % count);
        if (listed && i < cuts->count && take_integer(m, cuts->items[i], &stop))
            stop = EVI_MAX(stop, -length);
        pieces[i] = evi_view(m, x, evcl_slice(x->view, axis, start, stop, 1));
    }
    return evi_call_ok(m->call) ? evi_value_sequence(&m->graph, EVI_VALUE_LIST, pieces, (int)count) : NULL;
}

/* The variant is the number of axes. */
static evi_value *at_least(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *views = arguments[0];
    for (int i = 0; i < views->count; i++) {
        const evi_value *x = evi_as_array_value(m, views->items[i], "each argument", 0);
        if (!x)
            return NULL;
        const evcl_array view =
            evi_padded_back(evi_padded_front(x->view, EVI_MIN(self->variant, 2)), self->variant);
        if (!(views->items[i] = evi_view(m, x, view)))
            return NULL;
    }
    return views->count == 1 ? views->items[0] : views;
}

static const evi_parameter along_axis[] = {
    ARGUMENT(ARRAY, "ary"), ARGUMENT(SHAPE, "indices_or_sections"), ARGUMENT(AXIS, "?axis"), {0}};
static const evi_parameter along_own_axis[] = {
    ARGUMENT(ARRAY, "ary"), ARGUMENT(SHAPE, "indices_or_sections"), {0}};
static const evi_parameter several[] = {ARGUMENT(LIST, "arrays..."), {0}};

const evi_builtin evi_piece_builtins[] = {
    {"split", along_axis, split, EQUAL},
    {"array_split", along_axis, split, UNEQUAL},
    {"vsplit", along_own_axis, split, VERTICAL},
    {"hsplit", along_own_axis, split, HORIZONTAL},
    {"dsplit", along_own_axis, split, DEPTHWISE},
    {"atleast_1d", several, at_least, 1},
    {"atleast_2d", several, at_least, 2},
    {"atleast_3d", several, at_least, 3},
    {0},
};
