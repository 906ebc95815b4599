/* The functions of <evcl/shaping.h> in expressions. */
#include "lang/steps.h"

#include "base/scalar.h"
#include "ops/shaping/shaping.h"

static bool as_list(evi_machine *m, const evi_value *value, evcl_arguments *list)
{
    if (!evi_value_is_sequence(value))
        return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "it takes a tuple or a list of arrays, not %s",
                        evi_value_kind_name(value));
    evcl_array *arrays = evi_terms_allocate(&m->terms, (size_t)(value->count + 1) * sizeof *arrays);
    for (int i = 0; i < value->count && evi_call_ok(m->call); i++)
        evi_as_array(m, evi_as_array_value(m, value->items[i], "each array", 0), "each array", &arrays[i]);
    *list = (evcl_arguments){(size_t)value->count, arrays};
    return evi_call_ok(m->call);
}

static evi_value *concat(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_concat_params params = {.size = sizeof params,
                                 .flatten = arguments[1] && arguments[1]->kind == EVI_VALUE_NONE};
    evcl_arguments arrays;
    evcl_array out = {0};
    (void)self;
    return (params.flatten || evi_as_one_axis(m, arguments[1], &params.axes)) &&
                   as_list(m, arguments[0], &arrays) &&
                   evi_plan_concat(evi_begin_step(m, &out), &arrays, &params)
               ? evi_step_result(m, &out)
               : NULL;
}

static evi_value *stack(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_stack_params params = {.size = sizeof params};
    evcl_arguments arrays;
    evcl_array out = {0};
    (void)self;
    return evi_as_one_axis(m, arguments[1], &params.axes) && as_list(m, arguments[0], &arrays) &&
                   evi_plan_stack(evi_begin_step(m, &out), &arrays, &params)
               ? evi_step_result(m, &out)
               : NULL;
}

static evi_value *meshgrid(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_arguments vectors;
    evcl_array outs[EVCL_MAX_DIMS] = {0};
    evi_value *grids[EVCL_MAX_DIMS];
    int indexing = 0;
    (void)self;
    if (!evi_as_choice(m, arguments[1], "indexing", "xy|ij", &indexing) ||
        !as_list(m, arguments[0], &vectors) ||
        (vectors.count && !evi_plan_meshgrid(evi_begin_step(m, NULL), outs, &vectors,
                                             EVCL_PARAMS(meshgrid, .matrix_indexing = indexing))))
        return NULL;
    for (size_t i = 0; i < vectors.count; i++)
        grids[i] = evi_step_result(m, &outs[i]);
    return evi_value_sequence(&m->terms, EVI_VALUE_TUPLE, grids, (int)vectors.count);
}

static evi_value *tile(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_shape repetitions;
    evcl_array x, out = {0};
    (void)self;
    return evi_as_shape(m, arguments[1], "repetitions", &repetitions) &&
                   evi_as_array(m, arguments[0], "x", &x) &&
                   evi_plan_tile(evi_begin_step(m, &out), &x, &repetitions)
               ? evi_step_result(m, &out)
               : NULL;
}

/* The variant is whether it is bounded. */
static evi_value *repeat(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_repeat_params params = {.size = sizeof params};
    evcl_array x, repeats, out = {0}, count = {0};
    if (!evi_as_one_axis(m, arguments[2 + self->variant], &params.axes) ||
        !evi_as_array(m, arguments[0], "x", &x) || !evi_as_array(m, arguments[1], "repeats", &repeats))
        return NULL;
    if (!self->variant)
        return (evi_is_scalar(&repeats) || evi_check_may_wait(m)) &&
                       evi_plan_repeat(evi_begin_step(m, &out), &x, &repeats, &params)
                   ? evi_step_result(m, &out)
                   : NULL;
    if (!evi_as_capacity(m, arguments[2], &params.capacity) ||
        !evi_plan_repeat_bounded(evi_begin_step(m, &out), &count, &x, &repeats, &params))
        return NULL;
    return evi_step_results(m, (evcl_array[]){out, count}, 2);
}

static evi_value *roll(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_roll_params params = {.size = sizeof params};
    evcl_shape shifts;
    evcl_array x, out = {0};
    (void)self;
    return evi_as_shape(m, arguments[1], "shift", &shifts) &&
                   evi_as_axes(m, arguments[2], "axis", &params.axes) &&
                   evi_as_array(m, arguments[0], "x", &x) &&
                   evi_plan_roll(evi_begin_step(m, &out), &x, &shifts, &params)
               ? evi_step_result(m, &out)
               : NULL;
}

/* The widths broadcast to shape (ndim, 2). */
static bool read_margins(evi_machine *m, const evi_value *widths, int ndim, evcl_shape *before,
                         evcl_shape *after)
{
    bool by_axis = evi_value_is_sequence(widths) && widths->count && evi_value_is_sequence(widths->items[0]);
    bool fits = !by_axis || widths->count == 1 || widths->count == ndim;
    before->ndim = after->ndim = ndim;
    for (int axis = 0; fits && axis < ndim; axis++) {
        evcl_shape pair;
        if (!evi_as_shape(m, by_axis ? widths->items[widths->count == 1 ? 0 : axis] : widths, "pad_width",
                          &pair))
            return false;
        fits = pair.ndim == 1 || pair.ndim == 2;
        before->dims[axis] = pair.dims[0];
        after->dims[axis] = pair.dims[pair.ndim == 2];
    }
    return fits || evi_fail(&m->call->error, EVCL_ERROR_SHAPE,
                            "pad_width must be a number, a pair, or a pair for each of the %d axes", ndim);
}

static evi_value *pad(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_pad_params params = {.size = sizeof params};
    evcl_array x, out = {0};
    evcl_shape before, after;
    int mode = 0;
    (void)self;
    if (!evi_as_choice(m, arguments[2], "mode", "constant|edge|symmetric|wrap|reflect", &mode) ||
        !evi_as_array(m, arguments[0], "x", &x) || !read_margins(m, arguments[1], x.ndim, &before, &after) ||
        !evi_as_array(m, arguments[3], "constant_values", &params.value))
        return NULL;
    params.mode = (evcl_pad_mode)mode;
    return evi_plan_pad(evi_begin_step(m, &out), &x, &before, &after, &params) ? evi_step_result(m, &out)
                                                                               : NULL;
}

/* The variant is whether it is the upper one. */
static evi_value *triangle(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_tril_params params = {.size = sizeof params};
    evcl_array x, out = {0};
    return evi_as_integer(m, arguments[1], "k", &params.diagonal) && evi_as_array(m, arguments[0], "x", &x) &&
                   evi_plan_triangle(evi_begin_step(m, &out), &x, self->variant, &params)
               ? evi_step_result(m, &out)
               : NULL;
}

const evi_builtin evi_shaping_builtins[] = {
    {"concat|concatenate", "arrays ? axis|None", concat, 0},
    {"stack", "arrays ? axis", stack, 0},
    {"meshgrid", "arrays... ? * indexing", meshgrid, 0},
    {"tile", "x|A repetitions|reps", tile, 0},
    {"repeat|.repeat", "x|a repeats ? axis", repeat, false},
    {"evcl.repeat_bounded", "x repeats capacity ? axis", repeat, true},
    {"roll", "x|a shift ? axis", roll, 0},
    {"pad", "x|array pad_width ? mode * constant_values", pad, 0},
    {"tril", "x|m ? k", triangle, false},
    {"triu", "x|m ? k", triangle, true},
    {0},
};
