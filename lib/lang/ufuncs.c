/* The methods of elementwise functions of two arguments, such as add.at(). Their first argument is the
 * function. */
#include "lang/objects.h"

#include <evcl/view.h>

typedef struct fold {
    evi_op op;
    const char *reduce, *accumulate, *reduction;
} fold;

static const fold *fold_of(evi_machine *m, const evi_value *ufunc)
{
    static const fold folds[] = {
        {EVI_OP_ADD, "sum", "cumulative_sum", "sum"},
        {EVI_OP_MULTIPLY, "prod", "cumulative_prod", "prod"},
        {EVI_OP_MINIMUM, "min", "evcl.cumulative_min", "min"},
        {EVI_OP_MAXIMUM, "max", "evcl.cumulative_max", "max"},
        {EVI_OP_LOGICAL_AND, "all", "evcl.cumulative_min", "min"},
        {EVI_OP_LOGICAL_OR, "any", "evcl.cumulative_max", "max"},
    };
    for (const fold *next = folds; next < folds + EVI_COUNT(folds); next++)
        if ((int)next->op == ufunc->operation->variant)
            return next;
    return evi_refuse(
        m, EVCL_ERROR_ARGUMENT,
        "of the functions only add, multiply, minimum, maximum, logical_and and logical_or have it");
}

static evi_value *elements_for(evi_machine *m, const fold *f, evi_value *x)
{
    return f->op == EVI_OP_LOGICAL_AND || f->op == EVI_OP_LOGICAL_OR
               ? evi_call_by_name(m, "asarray", x, evi_string_value(m, "bool"))
               : x;
}

/* An omitted axis is 0, and None is all of them. */
static evi_value *axis_of(evi_machine *m, evi_value *given)
{
    return evi_keyword(m, "axis", given ? given : evi_integer_value(m, 0));
}

static evi_value *reduce(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const fold *f = fold_of(m, arguments[0]);
    (void)self;
    if (!f)
        return NULL;
    evi_value *given[] = {arguments[1],
                          axis_of(m, arguments[2]),
                          evi_keyword(m, "keepdims", arguments[4]),
                          evi_keyword(m, "initial", arguments[5]),
                          evi_keyword(m, "where", arguments[6]),
                          evi_keyword(m, "dtype", arguments[3])};
    return evi_call_named(m, f->reduce, given, (int)EVI_COUNT(given) - !arguments[3]);
}

static evi_value *accumulate(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const fold *f = fold_of(m, arguments[0]);
    (void)self;
    return f ? evi_call_by_name(m, f->accumulate, elements_for(m, f, arguments[1]), axis_of(m, arguments[2]),
                                evi_keyword(m, "dtype", arguments[3]))
             : NULL;
}

static evi_value *reduce_at(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const fold *f = fold_of(m, arguments[0]);
    (void)self;
    return f ? evi_call_by_name(m, "evcl.reduce_at", elements_for(m, f, arguments[1]), arguments[2],
                                evi_string_value(m, f->reduction), axis_of(m, arguments[3]),
                                evi_keyword(m, "dtype", arguments[4]))
             : NULL;
}

static evi_value *outer(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *x = evi_as_array_value(m, arguments[1], "a", 0),
              *y = evi_as_array_value(m, arguments[2], "b", 0);
    (void)self;
    for (int axis = 0; x && y && axis < y->view.ndim; axis++)
        x = evi_view(m, x, evcl_expand_dims(x->view, -1));
    return x && y ? evi_call_function(m, arguments[0], (evi_value *const[]){x, y}, 2) : NULL;
}

/* Sorts the values by the element that they go to, and scans each run. The last of a run is the one that
 * stays. */
static evi_value *fold_at(evi_machine *m, const fold *f, evi_value *ufunc, evi_value *x, evi_value *index,
                          evi_value *values)
{
    evi_value *numbers = evi_call_by_name(m, "arange", evi_call_by_name(m, "size", x));
    evi_value *all = evi_call_by_name(m, "reshape", numbers, evi_call_by_name(m, "shape", x));
    evi_value *picked = all ? evi_get_item(m, all, index) : NULL;
    values =
        evi_call_by_name(m, "broadcast_to", elements_for(m, f, values), evi_call_by_name(m, "shape", picked));
    const evi_value *sorted = evi_call_by_name(m, "evcl.sort_by_key", evi_call_by_name(m, "ravel", picked),
                                               evi_call_by_name(m, "ravel", values));
    if (!sorted)
        return NULL;
    evi_value *places = sorted->items[0];
    evi_value *starts = evi_call_by_name(m, "not_equal", places,
                                         evi_call_by_name(m, "roll", places, evi_integer_value(m, 1)));
    evi_value *operands[] = {
        evi_call_by_name(m, "take", x, places),
        evi_call_by_name(m, f->accumulate, sorted->items[1], evi_keyword(m, "segments", starts))};
    return operands[0] && operands[1]
               ? evi_call_by_name(m, "put", x, places, evi_call_function(m, ufunc, operands, 2))
               : NULL;
}

static evi_value *at(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *x = arguments[1], *values = evi_as_operand(m, arguments[3], "b");
    const int op = arguments[0]->operation->variant;
    (void)self;
    if (!values || x->kind != EVI_VALUE_ARRAY)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "a must be an array, not %s", evi_value_kind_name(x));
    const evi_value *common = evi_call_by_name(m, "result_type", x, values);
    if (!common)
        return NULL;
    if (!evi_casts_same_kind(common->view.dtype, x->view.dtype) &&
        !(evi_dtype_is_integer(x->view.dtype) && evi_dtype_is_integer(values->view.dtype)))
        return evi_refuse(m, EVCL_ERROR_DTYPE,
                          "values of dtype %s cannot go into an array of %s; use astype()",
                          evcl_dtype_name(evi_value_dtype(m, values)), evcl_dtype_name(x->view.dtype));
    if (op != EVI_OP_ADD && op != EVI_OP_SUBTRACT) {
        const fold *f = fold_of(m, arguments[0]);
        return f ? fold_at(m, f, arguments[0], x, arguments[2],
                           evi_as_array_value(m, values, "b", common->view.dtype))
                 : NULL;
    }
    values = evi_converted(m, values, x->view.dtype);
    values = op == EVI_OP_SUBTRACT ? evi_call_by_name(m, "negative", values) : values;
    return values && evi_add_at(m, x, arguments[2], values) ? evi_value_create(&m->graph, EVI_VALUE_NONE)
                                                            : NULL;
}

#define UFUNC ARGUMENT(UNUSED, "ufunc")

const evi_builtin evi_ufunc_builtins[] = {
    {"ufunc.at", TAKES(UFUNC, ARGUMENT(TARGET, "a"), ARGUMENT(INDICES, "indices"), ARGUMENT(ARRAY, "b")), at,
     0},
    {"ufunc.reduce",
     TAKES(UFUNC, ARGUMENT(ARRAY, "array"), ARGUMENT(AXES_OR_NONE, "?axis=0"), ARGUMENT(DTYPE, "dtype"),
           ARGUMENT(FLAG, "*keepdims"), ARGUMENT(ARRAY, "initial"), ARGUMENT(ARRAY, "where")),
     reduce, 0},
    {"ufunc.accumulate",
     TAKES(UFUNC, ARGUMENT(ARRAY, "array"), ARGUMENT(AXIS, "?axis=0"), ARGUMENT(DTYPE, "dtype")), accumulate,
     0},
    {"ufunc.reduceat",
     TAKES(UFUNC, ARGUMENT(ARRAY, "array"), ARGUMENT(INDICES, "indices"), ARGUMENT(AXIS, "?axis=0"),
           ARGUMENT(DTYPE, "dtype")),
     reduce_at, 0},
    {"ufunc.outer", TAKES(UFUNC, ARGUMENT(ARRAY, "a"), ARGUMENT(ARRAY, "b")), outer, 0},
    {0},
};
