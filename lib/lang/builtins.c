#include "lang/flow.h"
#include "lang/names.h"
#include "lang/objects.h"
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
    evi_value *part = evi_apply(m, imaginary ? EVI_OP_IMAG : EVI_OP_REAL, &x);
    if (part && !part->immutable) /* the zeros of a real array */
        part->view.flags |= EVCL_ARRAY_READ_ONLY;
    return part;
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

static evi_value *with_axes(evi_machine *m, evi_value *x, int64_t least)
{
    while (x && x->view.ndim < least)
        x = evi_view(m, x, evcl_expand_dims(x->view, 0));
    return x;
}

static evi_value *array(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    int64_t least = 0;
    return evi_as_integer(m, arguments[3], "ndmin", &least) ? with_axes(m, convert(m, self, arguments), least)
                                                            : NULL;
}

static evi_value *contiguous(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *x = convert(m, self, arguments);
    return with_axes(m, x && !evi_array_is_dense(&x->view) ? evi_converted(m, x, x->view.dtype) : x, 1);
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

static evi_value *broadcast_shapes(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_shape all = EVCL_SHAPE_0D, shape;
    (void)self;
    for (int i = 0; i < arguments[0]->count; i++) {
        if (!evi_as_shape(m, arguments[0]->items[i], "each shape", &shape) ||
            !evi_shape_check(&shape, EVCL_BOOL, &m->call->error))
            return NULL;
        const evcl_array model = evi_dense_layout(EVCL_BOOL, &shape);
        if (!evi_broadcast_with(&all, &model, &m->call->error))
            return NULL;
    }
    return evi_shape_value(m, &all);
}

/* shape(x), ndim(x) and size(x). */
static evi_value *attribute(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *x = evi_as_array_value(m, arguments[0], "a", 0);
    if (!x || !arguments[1])
        return x ? evi_get_attribute(m, x, self->names) : NULL;
    evi_value *shape = evi_get_attribute(m, x, "shape");
    return shape ? evi_get_item(m, shape, arguments[1]) : NULL;
}

/* A Python number, which stays on the device if it is there. */
static evi_value *item(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *x = arguments[0], *index = arguments[1];
    (void)self;
    if (index->count == 1 && index->items[0]->kind == EVI_VALUE_TUPLE)
        index = index->items[0];
    if (index->count && (x = index->count == 1 ? evi_call_by_name(m, "ravel", x) : x))
        x = evi_get_item(m, x, index);
    if (x && evi_array_size(&x->view) != 1)
        return evi_refuse(m, EVCL_ERROR_SHAPE, "it takes one element, not an array of shape %s",
                          EVI_ARRAY_SHAPE_TEXT(&x->view));
    while (x && x->view.ndim)
        x = evi_view(m, x, evcl_index(x->view, 0, 0));
    if (!x || x->view.dtype == EVCL_BOOL)
        return x ? evi_truth(m, x, false) : NULL;
    return evi_python_number(m, x);
}

static evi_value *is_scalar(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evi_value *x = arguments[0];
    (void)self;
    return evi_bool_value(m, x->kind == EVI_VALUE_NUMBER || x->kind == EVI_VALUE_STRING || x->immutable);
}

static evi_value *copy_to(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *target = arguments[0], *source = arguments[1];
    (void)self;
    if (target->kind == EVI_VALUE_ARRAY && (source->view.flags & EVCL_ARRAY_WEAK))
        source = evi_call_by_name(m, "asarray", source, evi_call_by_name(m, "result_type", source, target));
    return evi_call_by_name(m, "asarray",
                            evi_call_by_name(m, "broadcast_to", source, evi_call_by_name(m, "shape", target)),
                            evi_keyword(m, "out", target), evi_keyword(m, "casting", arguments[2]),
                            evi_keyword(m, "where", arguments[3]))
               ? evi_value_create(&m->graph, EVI_VALUE_NONE)
               : NULL;
}

static evi_value *nan_to_num(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *x = arguments[0];
    bool copies = true;
    (void)self;
    if (!evi_as_bool(m, arguments[1], "copy", &copies))
        return NULL;
    return evi_call_by_name(m, "evcl.nan_to_num", x, evi_keyword(m, "nan", arguments[2]),
                            evi_keyword(m, "posinf", arguments[3]), evi_keyword(m, "neginf", arguments[4]),
                            evi_keyword(m, "out", copies ? NULL : x));
}

/* Nothing warns or raises for a floating-point error, so there is nothing to set. */
static evi_value *ignore_errors(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    int choice = 0;
    for (int i = 0; self->parameters[i].keywords; i++)
        evi_as_choice(m, arguments[i], "each argument", "ignore|warn", &choice);
    return evi_call_ok(m->call) ? evi_value_create(&m->graph, EVI_VALUE_NONE) : NULL;
}

static evi_value *on_the_device(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    return self->variant ? evi_import(m, "numpy") : arguments[0];
}

static const evi_parameter alone[] = {ARGUMENT(ARRAY, "x"), {0}};
static const evi_parameter converted[] = {
    ARGUMENT(ARRAY, "x|a"), ARGUMENT(DTYPE, "?dtype"), ARGUMENT(FLAG, "*copy"), {0}};

const evi_builtin evi_builtins[] = {
    {"real", alone, part, false},
    {"imag", alone, part, true},
    {"asarray|asanyarray|from_dlpack", converted, convert, false},
    {"ascontiguousarray", converted, contiguous, false},
    {"array",
     TAKES(ARGUMENT(ARRAY, "x|object"), ARGUMENT(DTYPE, "?dtype"), ARGUMENT(FLAG, "*copy"),
           ARGUMENT(INTEGER, "ndmin")),
     array, true},
    {"astype|.astype", TAKES(ARGUMENT(ARRAY, "x"), ARGUMENT(DTYPE, "dtype"), ARGUMENT(FLAG, "*copy")), astype,
     true},
    {"broadcast_arrays", TAKES(ARGUMENT(LIST, "arrays...")), broadcast_arrays, 0},
    {"broadcast_shapes", TAKES(ARGUMENT(LIST, "shapes...")), broadcast_shapes, 0},
    {"shape", alone, attribute, 0},
    {"ndim", alone, attribute, 0},
    {"size", TAKES(ARGUMENT(ARRAY, "x|a"), ARGUMENT(AXIS, "?axis")), attribute, 0},
    {".item", TAKES(ARGUMENT(ARRAY, "x"), ARGUMENT(LIST, "index...")), item, 0},
    {"isscalar", alone, is_scalar, 0},
    {"copyto",
     TAKES(ARGUMENT(TARGET, "dst"), ARGUMENT(ARRAY, "src"), ARGUMENT(TEXT, "?casting='same_kind'"),
           ARGUMENT(ARRAY, "where")),
     copy_to, 0},
    {"nan_to_num",
     TAKES(ARGUMENT(ARRAY, "x"), ARGUMENT(FLAG, "?copy=True"), ARGUMENT(ARRAY, "nan"),
           ARGUMENT(ARRAY, "posinf"), ARGUMENT(ARRAY, "neginf")),
     nan_to_num, 0},
    {"errstate|seterr",
     TAKES(ARGUMENT(TEXT, "?all"), ARGUMENT(TEXT, "divide"), ARGUMENT(TEXT, "over"), ARGUMENT(TEXT, "under"),
           ARGUMENT(TEXT, "invalid")),
     ignore_errors, 0},
    {".to_device", TAKES(ARGUMENT(ARRAY, "x"), ARGUMENT(UNUSED, "device"), ARGUMENT(UNUSED, "*stream")),
     on_the_device, false},
    {".__array_namespace__", TAKES(ARGUMENT(ARRAY, "x"), ARGUMENT(UNUSED, "*api_version")), on_the_device,
     true},
    {0},
};

extern const evi_builtin evi_several_list_builtins[], evi_piece_builtins[];
extern const evi_builtin evi_generator_builtins[];

const evi_builtin *const evi_builtin_tables[] = {
    evi_builtins,
    evi_dtype_builtins,
    evi_dict_builtins,
    evi_inspection_builtins,
    evi_format_builtins,
    evi_index_builtins,
    evi_iterable_builtins,
    evi_list_builtins,
    evi_math_builtins,
    evi_print_builtins,
    evi_ufunc_builtins,
    evi_several_list_builtins,
    evi_piece_builtins,
    evi_solver_builtins,
    evi_sparse_builtins,
    evi_generator_builtins,
    NULL,
};
