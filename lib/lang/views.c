/* The functions of expressions that give views. */
#include "lang/functions.h"

#include <evcl/view.h>

/* Turns *view into the view that the arguments after the first ask for. */
typedef bool viewer(evi_machine *m, evi_value *const *arguments, evcl_array *view);

static bool permute_dims(evi_machine *m, evi_value *const *arguments, evcl_array *view)
{
    evcl_axes axes = EVCL_DEFAULT_AXES;
    bool read = evi_as_axes(m, arguments[1], "axes", &axes);
    *view = evcl_permute_dims(*view, axes);
    return read;
}

static bool matrix_transpose(evi_machine *m, evi_value *const *arguments, evcl_array *view)
{
    (void)m, (void)arguments;
    *view = evcl_matrix_transpose(*view);
    return true;
}

static bool flip(evi_machine *m, evi_value *const *arguments, evcl_array *view)
{
    evcl_axes axes = EVCL_DEFAULT_AXES;
    bool read = evi_as_axes(m, arguments[1], "axis", &axes);
    *view = evcl_flip(*view, axes);
    return read;
}

static bool squeeze(evi_machine *m, evi_value *const *arguments, evcl_array *view)
{
    evcl_axes axes = EVCL_DEFAULT_AXES;
    bool read = evi_as_axes(m, arguments[1], "axis", &axes);
    m->lengths_decide_form = !arguments[1];
    *view = evcl_squeeze(*view, axes);
    return read;
}

static bool expand_dims(evi_machine *m, evi_value *const *arguments, evcl_array *view)
{
    evcl_axes axes = EVCL_AXES(0);
    evi_axis_set added;
    if (!evi_as_axes(m, arguments[1], "axis", &axes))
        return false;
    int ndim = view->ndim + EVI_MAX(axes.count, 0);
    if (ndim > EVCL_MAX_DIMS)
        return evi_fail(&m->call->error, EVCL_ERROR_SHAPE, "an array has at most %d axes", EVCL_MAX_DIMS);
    if (!evi_axes_check(&axes, ndim, &added, &m->call->error))
        return false;
    for (int axis = 0; axis < ndim; axis++)
        if (evi_has_axis(added, axis))
            *view = evcl_expand_dims(*view, axis);
    return true;
}

static bool broadcast_to(evi_machine *m, evi_value *const *arguments, evcl_array *view)
{
    evcl_shape shape = EVCL_SHAPE_0D;
    bool read = evi_as_shape(m, arguments[1], "shape", &shape);
    *view = evcl_broadcast_to(*view, shape);
    return read;
}

static bool diagonal_of(evi_machine *m, evi_value *const *arguments, evcl_array *view, int first)
{
    int64_t offset = 0;
    int axes[] = {first, first + 1};
    bool read = evi_as_integer(m, arguments[1], "offset", &offset) &&
                evi_as_axis(m, arguments[2], "axis1", &axes[0]) &&
                evi_as_axis(m, arguments[3], "axis2", &axes[1]);
    *view = evcl_read_only(evcl_diagonal(*view, offset, axes[0], axes[1]));
    return read;
}

static bool diagonal(evi_machine *m, evi_value *const *arguments, evcl_array *view)
{
    return diagonal_of(m, arguments, view, 0);
}

static bool last_diagonal(evi_machine *m, evi_value *const *arguments, evcl_array *view)
{
    return diagonal_of(m, arguments, view, -2);
}

static bool reinterpret(evi_machine *m, evi_value *const *arguments, evcl_array *view)
{
    evcl_dtype dtype = view->dtype;
    bool read = evi_as_dtype(m, arguments[1], "dtype", &dtype);
    *view = evcl_reinterpret(*view, dtype);
    return read;
}

/* It stays within x, since what lies around x in memory is not the program's. */
static bool as_strided(evi_machine *m, evi_value *const *arguments, evcl_array *view)
{
    evcl_shape shape = EVCL_SHAPE_0D, strides = shape;
    evi_range whole, part;
    if (!evi_as_shape(m, arguments[1], "shape", &shape) ||
        !evi_as_shape(m, arguments[2], "strides", &strides))
        return false;
    if (!evi_array_is_dense(view) || strides.ndim != shape.ndim)
        return evi_fail(&m->call->error, EVCL_ERROR_SHAPE,
                        "it takes a contiguous array, and a stride for each axis of the shape");
    evi_array_extent(view, &whole);
    *view = evcl_read_only(evcl_as_strided(*view, shape, strides.dims));
    return evi_check_view(m, view) &&
           ((evi_array_extent(view, &part) && (part.begin == part.end || evi_range_covers(whole, part))) ||
            evi_fail(&m->call->error, EVCL_ERROR_BOUNDS, "the view reaches outside x"));
}

enum {
    PERMUTE_DIMS,
    MATRIX_TRANSPOSE,
    FLIP,
    SQUEEZE,
    EXPAND_DIMS,
    BROADCAST_TO,
    DIAGONAL,
    LAST_DIAGONAL,
    REINTERPRET,
    AS_STRIDED
};

static evi_value *simple_view(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    static viewer *const viewers[] = {permute_dims, matrix_transpose, flip,          squeeze,     expand_dims,
                                      broadcast_to, diagonal,         last_diagonal, reinterpret, as_strided};
    const evi_value *x = evi_as_array_value(m, arguments[0], "x", 0);
    evcl_array view = x ? x->view : (evcl_array){0};
    if (!x || !viewers[self->variant](m, arguments, &view) || !evi_check_view(m, &view))
        return NULL;
    /* NumPy flips by indexing, which gives a scalar where there are no axes. */
    return self->variant == FLIP && !view.ndim ? evi_as_typed_scalar(m, x, view.dtype) : evi_view(m, x, view);
}

static evi_value *move_axes(evi_machine *m, const evi_value *x, const evcl_axes *from, const evcl_axes *to)
{
    evi_axis_set moved, taken;
    if (!x || !evi_axes_check(from, x->view.ndim, &moved, &m->call->error) ||
        !evi_axes_check(to, x->view.ndim, &taken, &m->call->error))
        return NULL;
    if (from->count != to->count)
        return evi_refuse(m, EVCL_ERROR_SHAPE, "source and destination differ in length");
    evcl_axes order = {.count = x->view.ndim};
    for (int i = 0; i < from->count; i++)
        order.axis[evi_axis_normalise(to->axis[i], order.count)] = from->axis[i];
    for (int axis = 0, next = 0; axis < order.count; axis++) {
        while (evi_has_axis(moved, next))
            next++;
        if (!evi_has_axis(taken, axis))
            order.axis[axis] = next++;
    }
    return evi_view(m, x, evcl_permute_dims(x->view, order));
}

static evi_value *moveaxis(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_axes from = EVCL_NO_AXES, to = from;
    (void)self;
    return evi_as_axes(m, arguments[1], "source", &from) && evi_as_axes(m, arguments[2], "destination", &to)
               ? move_axes(m, evi_as_array_value(m, arguments[0], "x", 0), &from, &to)
               : NULL;
}

static evi_value *swapaxes(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    int first = 0, second = 0;
    evi_value *x = evi_as_array_value(m, arguments[0], "x", 0);
    (void)self;
    if (!x || !evi_as_axis(m, arguments[1], "axis1", &first) ||
        !evi_as_axis(m, arguments[2], "axis2", &second))
        return NULL;
    bool same = evi_axis_normalise(first, x->view.ndim) == evi_axis_normalise(second, x->view.ndim);
    return move_axes(m, x, &(evcl_axes){2 - same, {first, second}}, &(evcl_axes){2 - same, {second, first}});
}

static evi_value *unstack(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    enum {
        MOST_PARTS = 1 << 16
    };
    int axis = 0;
    (void)self;
    m->lengths_decide_form = true;
    evi_value *x =
        evi_as_axis(m, arguments[1], "axis", &axis)
            ? move_axes(m, evi_as_array_value(m, arguments[0], "x", 0), &EVCL_AXES(axis), &EVCL_AXES(0))
            : NULL;
    if (x && x->view.shape[0] > MOST_PARTS)
        return evi_refuse(m, EVCL_ERROR_SHAPE, "it gives at most %d arrays", MOST_PARTS);
    evi_value **parts =
        x ? evi_graph_allocate(&m->graph, (size_t)x->view.shape[0] * sizeof(evi_value *)) : NULL;
    for (int i = 0; parts && i < x->view.shape[0]; i++)
        parts[i] = evi_get_item(m, x, evi_value_number(&m->graph, evi_number_integer(i), true));
    return parts ? evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, parts, (int)x->view.shape[0]) : NULL;
}

/* A view where there is one, and else a view of a copy. */
static evi_value *reshaped(evi_machine *m, evi_value *x, const evcl_shape *shape,
                           const evi_value *copy_argument)
{
    bool copies = false;
    if (!x || !evi_as_bool(m, copy_argument, "copy", &copies))
        return NULL;
    if (copies || (!copy_argument && (evcl_reshape(x->view, *shape).flags & EVCL_ARRAY_FAILED)))
        x = evi_converted(m, x, x->view.dtype);
    return x ? evi_view(m, x, evcl_reshape(x->view, *shape)) : NULL;
}

static evi_value *reshape(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_shape shape = EVCL_SHAPE_0D;
    (void)self;
    return evi_as_shape(m, arguments[1], "shape", &shape)
               ? reshaped(m, evi_as_array_value(m, arguments[0], "x", 0), &shape, arguments[2])
               : NULL;
}

/* Unlike reshape(), ravel() copies whatever is not contiguous. The variant says to copy always. */
static evi_value *ravel(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *x = evi_as_array_value(m, arguments[0], "x", 0);
    if (x && (self->variant || !evi_array_is_dense(&x->view)))
        x = evi_converted(m, x, x->view.dtype);
    return reshaped(m, x, &EVCL_SHAPE(-1), NULL);
}

/* What follows the array in x.reshape(2, 3), or in x.reshape((2, 3)). */
static evi_value *integers_after_self(evi_machine *m, const evi_value *given)
{
    return given->count == 2
               ? given->items[1]
               : evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, given->items + 1, given->count - 1);
}

static evi_value *reshape_method(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *shape = integers_after_self(m, arguments[0]);
    return shape ? reshape(m, self, (evi_value *const[]){arguments[0]->items[0], shape, arguments[1]}) : NULL;
}

static evi_value *transpose_method(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *axes = integers_after_self(m, arguments[0]);
    if (!axes)
        return NULL;
    bool reverses = arguments[0]->count == 1 || axes->kind == EVI_VALUE_NONE;
    return simple_view(m, self, (evi_value *const[]){arguments[0]->items[0], reverses ? NULL : axes});
}

static evi_value *broadcast_arrays(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *views =
        evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, arguments[0]->items, arguments[0]->count);
    evcl_shape shape = EVCL_SHAPE_0D;
    (void)self;
    for (int i = 0; views && i < views->count; i++)
        if (!(views->items[i] = evi_as_array_value(m, views->items[i], "each argument", 0)) ||
            !evi_broadcast_with(&shape, &views->items[i]->view, &m->call->error))
            return NULL;
    for (int i = 0; views && i < views->count; i++)
        if (!(views->items[i] =
                  evi_view(m, views->items[i], evcl_broadcast_to(views->items[i]->view, shape))))
            return NULL;
    return views;
}

static evi_value *length(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evi_value *x = arguments[0];
    (void)self;
    if (!evi_value_is_sequence(x) && (x->kind != EVI_VALUE_ARRAY || !x->view.ndim))
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "it takes a tuple, a list or an array with axes");
    return evi_value_number(
        &m->graph, evi_number_integer(x->kind == EVI_VALUE_ARRAY ? x->view.shape[0] : x->count), false);
}

const evi_builtin evi_view_builtins[] = {
    {"permute_dims|transpose", "x|a ? axes", simple_view, PERMUTE_DIMS},
    {".transpose", "axes...", transpose_method, PERMUTE_DIMS},
    {"matrix_transpose|linalg.matrix_transpose", "x", simple_view, MATRIX_TRANSPOSE},
    {"flip", "x ? axis", simple_view, FLIP},
    {"squeeze|.squeeze", "x|a ? axis", simple_view, SQUEEZE},
    {"expand_dims", "x|a ? axis", simple_view, EXPAND_DIMS},
    {"broadcast_to", "x shape", simple_view, BROADCAST_TO},
    {"diagonal|.diagonal", "x|a ? offset axis1 axis2", simple_view, DIAGONAL},
    {"linalg.diagonal", "x ? * offset", simple_view, LAST_DIAGONAL},
    {".view", "x dtype", simple_view, REINTERPRET},
    {"evcl.as_strided", "x shape strides", simple_view, AS_STRIDED},
    {"moveaxis", "x|a source destination", moveaxis, 0},
    {"swapaxes|.swapaxes", "x|a axis1 axis2", swapaxes, 0},
    {"unstack", "x ? * axis", unstack, 0},
    {"reshape", "x shape ? * copy", reshape, 0},
    {".reshape", "lengths... ? * copy", reshape_method, 0},
    {"ravel|.ravel", "x|a", ravel, false},
    {".flatten", "x", ravel, true},
    {"broadcast_arrays", "arrays...", broadcast_arrays, 0},
    {"len", "x", length, 0},
    {0},
};
