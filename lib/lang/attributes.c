/* x.name */
#include "lang/names.h"
#include "lang/objects.h"
#include "lang/sparse.h"

#include "ops/elementwise/elementwise.h"

#include <evcl/view.h>

#include <stdio.h>

evi_value *evi_shape_value(evi_machine *m, const evcl_shape *shape)
{
    evi_value *lengths[EVCL_MAX_DIMS];
    for (int axis = 0; axis < shape->ndim; axis++)
        lengths[axis] = evi_integer_value(m, shape->dims[axis]);
    return evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, lengths, shape->ndim);
}

/* Where it has to be a copy, writing to it would be lost. */
static evi_value *flat(evi_machine *m, evi_value *x)
{
    const evi_value *row = evi_call_by_name(m, "ravel", x);
    evi_value *view = row ? evi_view(m, row, row->view) : NULL;
    if (view && view->storage != x->storage)
        view->view.flags |= EVCL_ARRAY_READ_ONLY;
    return view;
}

/* NULL without an error if the array has no such attribute. */
static evi_value *array_attribute(evi_machine *m, evi_value *x, const char *name)
{
    enum {
        TRANSPOSE,
        MATRIX_TRANSPOSE,
        REAL,
        IMAG,
        SHAPE,
        NDIM,
        SIZE,
        DTYPE,
        ITEMSIZE,
        NBYTES,
        FLAT,
        DEVICE,
        STRIDES
    };
    const int which = evi_find_choice(name, EVI_ARRAY_ATTRIBUTES);
    evcl_shape shape = evi_array_shape(&x->view);
    switch (which) {
    case TRANSPOSE:
        return x->immutable ? x : evi_view(m, x, evcl_permute_dims(x->view, EVCL_DEFAULT_AXES));
    case MATRIX_TRANSPOSE:
        return evi_view(m, x, evcl_matrix_transpose(x->view));
    case REAL:
    case IMAG:
        return evi_complex_part(m, x, which == IMAG);
    case SHAPE:
        return evi_shape_value(m, &shape);
    case NDIM:
    case SIZE:
        return evi_integer_value(m, which == NDIM ? shape.ndim : evi_shape_count(&shape));
    case DTYPE:
        return evi_dtype_value(m, x->view.dtype, NULL);
    case ITEMSIZE:
    case NBYTES:
        return evi_integer_value(m, (evi_wide_integer)evi_dtype_size(x->view.dtype) *
                                        (which == NBYTES ? evi_shape_count(&shape) : 1));
    case FLAT:
        return flat(m, x);
    case DEVICE: /* a program has one */
        return evi_value_create(&m->graph, EVI_VALUE_NONE);
    case STRIDES:
        for (int axis = 0; axis < shape.ndim; axis++)
            shape.dims[axis] = x->view.strides[axis] * (int64_t)evi_dtype_size(x->view.dtype);
        return evi_shape_value(m, &shape);
    default:
        return NULL;
    }
}

/* What the names of its methods start with, or NULL. */
static const char *owner_of_methods(const evi_value *x)
{
    const bool is_ufunc = x->operation && evi_is_elementwise(x->operation) &&
                          evi_op_describe((evi_op)x->operation->variant)->arity == 2;
    return x->kind == EVI_VALUE_ARRAY    ? ""
           : x->kind == EVI_VALUE_LIST   ? "builtins.list"
           : x->kind == EVI_VALUE_TUPLE  ? "builtins.tuple"
           : x->kind == EVI_VALUE_DICT   ? "builtins.dict"
           : x->kind == EVI_VALUE_STRING ? "builtins.str"
           : is_ufunc                    ? "ufunc"
                                         : NULL;
}

evi_value *evi_get_attribute(evi_machine *m, evi_value *x, const char *name)
{
    int field = x->kind == EVI_VALUE_TUPLE && x->text ? evi_find_choice(name, x->text) : -1;
    if (field >= 0)
        return x->items[field];
    if (evi_value_is_linear_map(x))
        return evi_sparse_attribute(m, x, name);
    if (x->kind == EVI_VALUE_MODULE)
        return evi_module_member(m, x, name);
    if (x->kind == EVI_VALUE_NUMBER && evi_find_choice(name, "real|imag") >= 0)
        return evi_complex_part(m, x, *name == 'i');
    evi_value *value = x->kind == EVI_VALUE_ARRAY   ? array_attribute(m, x, name)
                       : x->kind == EVI_VALUE_DTYPE ? evi_dtype_attribute(m, x, name)
                                                    : NULL;
    const char *owner = owner_of_methods(x);
    char dotted[EVI_PATH_BYTES];
    snprintf(dotted, sizeof dotted, "%s.%s", owner ? owner : "", name);
    if (value || !evi_call_ok(m->call) || (owner && (value = evi_find_function(m, dotted, name, x))))
        return value;
    return x->kind == EVI_VALUE_ARRAY
               ? evi_refuse_unknown(m, "", name)
               : evi_refuse_for_any_lengths(m, EVCL_ERROR_ARGUMENT, "%s has no attribute '%.100s'",
                                            evi_value_kind_name(x), name);
}
