/* The reductions and products of expressions. */
#include "lang/functions.h"

#include <inttypes.h>

typedef struct request {
    evi_term_reduction reduction;
    evcl_axes axes;
    evcl_dtype dtype;
    bool keepdims;
} request;

static evi_value *reduce(evi_machine *m, evi_value *given, request *asked)
{
    evi_terms *terms = &m->terms;
    evi_term_reduction *reduction = &asked->reduction;
    const evi_value *x = evi_as_array_value(m, given, "x", 0);
    /* NumPy lets an array without axes be reduced over its first, or its last. */
    if (x && !x->view.ndim && asked->axes.count == 1 && evi_axis_normalise(asked->axes.axis[0], 1) == 0)
        asked->axes = EVCL_DEFAULT_AXES;
    if (!x || !evi_axes_check(&asked->axes, x->view.ndim, &reduction->axes, &m->call->error) ||
        !evi_reducer_resolve(&reduction->reducer, m->call, &x->view, NULL, asked->dtype, reduction->axes))
        return NULL;
    reduction->shape = evi_array_shape(&x->view);
    evi_term *elements = evi_value_term_as(terms, x, reduction->reducer.element);
    return evi_value_result(terms, evi_term_reduce_one(terms, reduction, elements, asked->keepdims));
}

/* The parameters that a row has are the first of: x, axis, dtype, correction; and then keepdims. */
static evi_value *reduction(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_reducer_kind kind = (evi_reducer_kind)self->variant;
    request asked = {.reduction.reducer.kind = kind};
    int count = kind >= EVI_REDUCE_VAR ? 4 : kind <= EVI_REDUCE_PROD || kind == EVI_REDUCE_MEAN ? 3 : 2;
    return evi_as_axes(m, arguments[1], "axis", &asked.axes) &&
                   evi_as_bool(m, arguments[count], "keepdims", &asked.keepdims) &&
                   evi_as_dtype(m, count > 2 ? arguments[2] : NULL, "dtype", &asked.dtype) &&
                   evi_as_real(m, count > 3 ? arguments[3] : NULL, "correction",
                               &asked.reduction.reducer.parameter)
               ? reduce(m, arguments[0], &asked)
               : NULL;
}

static evi_value *vector_norm(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    request asked = {.reduction.reducer = {.kind = (evi_reducer_kind)self->variant, .parameter = 2}};
    return evi_as_axes(m, arguments[1], "axis", &asked.axes) &&
                   evi_as_bool(m, arguments[2], "keepdims", &asked.keepdims) &&
                   evi_as_real(m, arguments[3], "ord", &asked.reduction.reducer.parameter)
               ? reduce(m, arguments[0], &asked)
               : NULL;
}

/* Over two axes, NumPy's `ord` picks a norm of matrices. Without it, that is the norm of all their elements.
 */
static evi_value *norm(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *x = evi_as_array_value(m, arguments[0], "x", 0), *order = arguments[1], *axis = arguments[2];
    if (!x)
        return NULL;
    if (order && (!axis ? x->view.ndim : evi_value_is_sequence(axis) ? axis->count : 1) != 1)
        return evi_refuse(m, EVCL_ERROR_UNSUPPORTED, "ord needs a single axis; see linalg.vector_norm");
    return vector_norm(m, self, (evi_value *const[]){x, axis, arguments[3], order});
}

/* Sums the products over the last axis of both. */
static evi_value *sum_products(evi_machine *m, evi_reducer_kind kind, const evi_value *x, const evi_value *y,
                               evcl_dtype dtype)
{
    if (!x || !y)
        return NULL;
    int64_t ours = x->view.shape[x->view.ndim - 1], theirs = y->view.shape[y->view.ndim - 1];
    if (ours != theirs)
        return evi_refuse(m, EVCL_ERROR_SHAPE, "the summed axes have lengths %" PRId64 " and %" PRId64, ours,
                          theirs);
    evi_term_reduction reduction = {.reducer.kind = kind, .shape = evi_array_shape(&x->view)};
    if (!evi_broadcast_with(&reduction.shape, &y->view, &m->call->error) ||
        !evi_shape_check(&reduction.shape, x->view.dtype, &m->call->error) ||
        !evi_reducer_resolve(&reduction.reducer, m->call, &x->view, &y->view, dtype, 0))
        return NULL;
    reduction.axes = UINT32_C(1) << (reduction.shape.ndim - 1);
    evi_term *left = evi_value_term_as(&m->terms, x, reduction.reducer.element);
    evi_term *right = evi_value_term_as(&m->terms, y, reduction.reducer.element);
    return evi_value_result(
        &m->terms, evi_term_reduce(&m->terms, &reduction, (evi_term *const[]){left, right}, 2, false));
}

static evi_value *dot(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evi_value *x = evi_as_array_value(m, arguments[0], "x1", 0),
                    *y = evi_as_array_value(m, arguments[1], "x2", 0);
    if (x && y && (x->view.ndim != 1 || y->view.ndim != 1))
        return evi_refuse(m, EVCL_ERROR_SHAPE, "it takes two vectors, not shapes %s and %s; use @",
                          EVI_ARRAY_SHAPE_TEXT(&x->view), EVI_ARRAY_SHAPE_TEXT(&y->view));
    return sum_products(m, (evi_reducer_kind)self->variant, x, y, 0);
}

static evi_value *vecdot(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    int axis = -1;
    evcl_dtype dtype = 0;
    evi_value *factors[2];
    if (!evi_as_axis(m, arguments[2], "axis", &axis) || !evi_as_dtype(m, arguments[3], "dtype", &dtype))
        return NULL;
    for (int i = 0; i < 2; i++)
        factors[i] = evi_move_axes(m, evi_as_array_value(m, arguments[i], i ? "x2" : "x1", 0),
                                   &EVCL_AXES(axis), &EVCL_AXES(-1));
    return sum_products(m, (evi_reducer_kind)self->variant, factors[0], factors[1], dtype);
}

evi_value *evi_sum_of_products(evi_machine *m, const evi_value *x, const evi_value *y)
{
    return sum_products(m, EVI_REDUCE_DOT, x, y, 0);
}

#define PLAIN "x|a ? axis * keepdims"
#define TYPED "x|a ? axis dtype * keepdims"
#define SPREAD "x|a ? axis dtype * correction|ddof keepdims"

const evi_builtin evi_reduction_builtins[] = {
    {"sum|.sum", TYPED, reduction, EVI_REDUCE_SUM},
    {"prod|.prod", TYPED, reduction, EVI_REDUCE_PROD},
    {"min|amin|.min", PLAIN, reduction, EVI_REDUCE_MIN},
    {"max|amax|.max", PLAIN, reduction, EVI_REDUCE_MAX},
    {"argmin|.argmin", PLAIN, reduction, EVI_REDUCE_ARGMIN},
    {"argmax|.argmax", PLAIN, reduction, EVI_REDUCE_ARGMAX},
    {"any|.any", PLAIN, reduction, EVI_REDUCE_ANY},
    {"all|.all", PLAIN, reduction, EVI_REDUCE_ALL},
    {"count_nonzero", PLAIN, reduction, EVI_REDUCE_COUNT_NONZERO},
    {"mean|.mean", TYPED, reduction, EVI_REDUCE_MEAN},
    {"var|.var", SPREAD, reduction, EVI_REDUCE_VAR},
    {"std|.std", SPREAD, reduction, EVI_REDUCE_STD},
    {"linalg.norm", "x ? ord axis keepdims", norm, EVI_REDUCE_NORM},
    {"linalg.vector_norm|vector_norm", "x ? * axis keepdims ord", vector_norm, EVI_REDUCE_NORM},
    {"dot|.dot", "x1|a x2|b", dot, EVI_REDUCE_DOT},
    {"vecdot|linalg.vecdot", "x1 x2 ? * axis dtype", vecdot, EVI_REDUCE_VECDOT},
    {0},
};
