#include "lang/functions.h"

#include "lang/sparse.h"

#include <evcl/view.h>

evi_value *evi_complex_part(evi_machine *m, evi_value *x, bool imaginary)
{
    if (!(x = evi_as_operand(m, x, "x")))
        return NULL;
    bool is_complex = evi_dtype_is_complex(x->view.dtype);
    if (x->kind == EVI_VALUE_NUMBER) {
        const evi_number *number = &x->number;
        const evi_number part = {.kind = EVI_KIND_FLOAT, .real = imaginary ? number->imag : number->real};
        return evi_value_number(
            &m->graph,
            evi_kind_is_inexact(number->kind) ? part : evi_number_integer(imaginary ? 0 : number->integer),
            x->literal);
    }
    if (!is_complex && !imaginary)
        return x;
    if (is_complex && !x->immutable)
        return evi_view(m, x, imaginary ? evcl_imag_view(x->view) : evcl_real_view(x->view));
    return evi_apply(m, imaginary ? EVI_OP_IMAG : EVI_OP_REAL, &x);
}

static evi_value *part(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    return evi_complex_part(m, arguments[0], self->variant);
}

/* The variant says whether it copies by default. */
static evi_value *convert(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_dtype dtype = 0;
    bool copies = self->variant;
    if (!evi_as_dtype(m, arguments[1], "dtype", &dtype) || !evi_as_bool(m, arguments[2], "copy", &copies))
        return NULL;
    evi_value *x = evi_as_array_value(m, arguments[0], "x", dtype);
    if (!x || (!copies && !x->immutable && (!dtype || dtype == x->view.dtype)))
        return x;
    return evi_converted(m, x, dtype ? dtype : x->view.dtype);
}

/* NumPy's scalars stay scalars. */
static evi_value *astype(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_dtype dtype = arguments[0]->view.dtype;
    if (!arguments[0]->immutable)
        return convert(m, self, arguments);
    return evi_as_dtype(m, arguments[1], "dtype", &dtype) ? evi_as_typed_scalar(m, arguments[0], dtype)
                                                          : NULL;
}

static evi_value *broadcast_arrays(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *views = arguments[0];
    evcl_shape shape = EVCL_SHAPE_0D;
    (void)self;
    for (int i = 0; i < views->count; i++)
        if (!(views->items[i] = evi_as_array_value(m, views->items[i], "each argument", 0)) ||
            !evi_broadcast_with(&shape, &views->items[i]->view, &m->call->error))
            return NULL;
    for (int i = 0; i < views->count; i++)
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

static const evi_parameter alone[] = {ARGUMENT(ARRAY, "x"), {0}};
static const evi_parameter converted[] = {
    ARGUMENT(ARRAY, "x|a"), ARGUMENT(DTYPE, "?dtype"), ARGUMENT(FLAG, "*copy"), {0}};

const evi_builtin evi_builtins[] = {
    {"real", alone, part, false},
    {"imag", alone, part, true},
    {"asarray", converted, convert, false},
    {"array", converted, convert, true},
    {"astype|.astype", TAKES(ARGUMENT(ARRAY, "x"), ARGUMENT(DTYPE, "dtype"), ARGUMENT(FLAG, "*copy")), astype,
     true},
    {"broadcast_arrays", TAKES(ARGUMENT(LIST, "arrays...")), broadcast_arrays, 0},
    {"len", alone, length, 0},
    {0},
};

extern const evi_builtin evi_list_builtins[], evi_piece_builtins[];
extern const evi_builtin evi_generator_builtins[];

const evi_builtin *const evi_builtin_tables[] = {
    evi_builtins,
    evi_list_builtins,
    evi_piece_builtins,
    evi_solver_builtins,
    evi_sparse_builtins,
    evi_generator_builtins,
    NULL,
};
