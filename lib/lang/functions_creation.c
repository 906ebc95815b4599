/* The functions of expressions that make, copy and convert arrays. */
#include "lang/functions.h"

#include "ops/creation/ranges.h"

#include <evcl/view.h>

enum {
    ZEROS,
    ONES,
    FULL,
    LIKE = 4
};

/* It takes no memory until something needs it there. So `empty` may as well be zeros. */
static evi_value *filled(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    int filling = self->variant & ~LIKE;
    const evi_value *like = self->variant & LIKE ? evi_as_array_value(m, arguments[0], "x", 0) : NULL;
    evcl_shape shape = like ? evi_array_shape(&like->view) : EVCL_SHAPE_0D;
    evcl_dtype dtype = like ? like->view.dtype : 0;
    if (!evi_as_shape(m, like ? NULL : arguments[0], "shape", &shape) ||
        !evi_as_dtype(m, arguments[1 + (filling == FULL)], "dtype", &dtype))
        return NULL;
    evi_value *value =
        filling == FULL
            ? arguments[1]
            : evi_value_number(&m->terms, (evi_number){.kind = EVI_KIND_FLOAT, .real = filling}, true);
    if (!(value = evi_as_array_value(m, value, "fill_value", dtype)) ||
        !evi_shape_check(&shape, dtype ? dtype : value->view.dtype, &m->call->error))
        return NULL;
    return evi_converted(m, evi_view(m, value, evcl_broadcast_to(value->view, shape)),
                         dtype ? dtype : value->view.dtype);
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
    evi_value *result = convert(m, self, arguments);
    if (result && arguments[0]->immutable)
        result->immutable = true;
    return result;
}

static evi_value *arange(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_array start = evcl_int(0), stop = start, step = evcl_int(1), out = {0};
    evcl_dtype dtype = 0;
    (void)self;
    return evi_as_scalar(m, arguments[0], "start", arguments[1] ? &start : &stop) &&
                   evi_as_scalar(m, arguments[1], "stop", &stop) &&
                   evi_as_scalar(m, arguments[2], "step", &step) &&
                   evi_as_dtype(m, arguments[3], "dtype", &dtype) &&
                   evi_plan_arange(evi_begin_step(m, &out), dtype, &start, &stop, &step)
               ? evi_step_result(m, &out)
               : NULL;
}

static evi_value *linspace(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_array start, stop, out = {0};
    int64_t count = 50;
    bool endpoint = true;
    evcl_dtype dtype = 0;
    (void)self;
    return evi_as_scalar(m, arguments[0], "start", &start) && evi_as_scalar(m, arguments[1], "stop", &stop) &&
                   evi_as_integer(m, arguments[2], "num", &count) &&
                   evi_as_bool(m, arguments[3], "endpoint", &endpoint) &&
                   evi_as_dtype(m, arguments[4], "dtype", &dtype) &&
                   evi_plan_linspace(evi_begin_step(m, &out), dtype, &start, &stop, count, endpoint)
               ? evi_step_result(m, &out)
               : NULL;
}

static evi_value *eye(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_array out = {0};
    int64_t rows = 0, diagonal = 0;
    evcl_dtype dtype = 0;
    (void)self;
    bool read = evi_as_integer(m, arguments[0], "n_rows", &rows);
    int64_t columns = rows;
    return read && evi_as_integer(m, arguments[1], "n_cols", &columns) &&
                   evi_as_integer(m, arguments[2], "k", &diagonal) &&
                   evi_as_dtype(m, arguments[3], "dtype", &dtype) &&
                   evi_plan_eye(evi_begin_step(m, &out), dtype, rows, columns, diagonal)
               ? evi_step_result(m, &out)
               : NULL;
}

const evi_builtin evi_creation_builtins[] = {
    {"zeros|empty", "shape ? dtype", filled, ZEROS},
    {"ones", "shape ? dtype", filled, ONES},
    {"full", "shape fill_value ? dtype", filled, FULL},
    {"zeros_like|empty_like", "x|a ? dtype", filled, ZEROS | LIKE},
    {"ones_like", "x|a ? dtype", filled, ONES | LIKE},
    {"full_like", "x|a fill_value ? dtype", filled, FULL | LIKE},
    {"asarray", "x|a ? dtype * copy", convert, false},
    {"array", "x ? dtype * copy", convert, true},
    {"copy|.copy", "x|a", convert, true},
    {"astype|.astype", "x dtype ? * copy", astype, true},
    {"arange", "start ? stop step dtype", arange, 0},
    {"linspace", "start stop ? num endpoint * dtype", linspace, 0},
    {"eye", "n_rows|N ? n_cols|M k dtype", eye, 0},
    {0},
};
