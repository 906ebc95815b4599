/* The functions of the language that may give their argument back, or a part of it. */
#include "lang/functions.h"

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
            number->kind >= EVI_KIND_FLOAT ? part : evi_number_integer(imaginary ? 0 : number->integer),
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

const evi_builtin evi_conversion_builtins[] = {
    {"real", "x", part, false},
    {"imag", "x", part, true},
    {"asarray", "x|a ? dtype * copy", convert, false},
    {"array", "x ? dtype * copy", convert, true},
    {"astype|.astype", "x dtype ? * copy", astype, true},
    {0},
};
