/* The functions of <evcl/indexing.h> in expressions. */
#include "lang/steps.h"

#include "ops/creation/ranges.h"
#include "ops/indexing/indexing.h"

enum {
    ALONG_AXIS = 1,
    ADDS = 2
};

static bool as_indices(evi_machine *m, evi_value *value, const char *name, evcl_array *indices)
{
    bool empty_list = evi_value_is_sequence(value) && value->count == 0;
    return evi_as_array(m, empty_list ? evi_array_of_numbers(m, value, EVCL_INT64) : value, name, indices) &&
           evi_call_ok(m->call);
}

static bool is_none(const evi_value *value)
{
    return value && value->kind == EVI_VALUE_NONE;
}

static bool read_params(evi_machine *m, const evi_value *axis, const evi_value *mode,
                        evcl_take_params *params)
{
    int choice = 0;
    *params = (evcl_take_params){.size = sizeof *params};
    bool read = evi_as_one_axis(m, is_none(axis) ? NULL : axis, &params->axes) &&
                evi_as_choice(m, mode, "mode", "raise|wrap|clip", &choice);
    params->mode = (evcl_index_mode)choice;
    return read;
}

static evi_value *take(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_take_params params;
    evcl_array x, indices, out = {0};
    bool along_axis = (self->variant & ALONG_AXIS) && !is_none(arguments[2]);
    return read_params(m, arguments[2], arguments[3], &params) && evi_as_array(m, arguments[0], "x", &x) &&
                   as_indices(m, arguments[1], "indices", &indices) &&
                   (along_axis ? evi_plan_take_along_axis : evi_plan_take)(evi_begin_step(m, &out), &x,
                                                                           &indices, &params)
               ? evi_step_result(m, &out)
               : NULL;
}

typedef struct scatter_arrays {
    evcl_array x, indices, values;
} scatter_arrays;

/* As in Python's assignments, values are converted to any dtype. */
static bool read_arrays(evi_machine *m, evi_value *const *arguments, scatter_arrays *arrays)
{
    if (!evi_as_writable(m, arguments[0], "x", &arrays->x) ||
        !as_indices(m, arguments[1], "indices", &arrays->indices))
        return false;
    evi_value *values = evi_as_array_value(m, arguments[2], "values", arrays->x.dtype);
    if (values && !evi_casts_same_kind(values->view.dtype, arrays->x.dtype))
        values = evi_converted(m, values, arrays->x.dtype);
    return values && evi_as_array(m, values, "values", &arrays->values);
}

static evi_value *run_scatter(evi_machine *m, int variant, scatter_arrays *arrays,
                              const evcl_take_params *params)
{
    evi_call *call = evi_begin_step(m, &arrays->x);
    bool planned =
        variant & ADDS
            ? evi_plan_scatter_add(call, &arrays->indices, &arrays->values, variant & ALONG_AXIS, params)
            : evi_plan_put(call, &arrays->indices, &arrays->values, variant & ALONG_AXIS,
                           EVCL_PARAMS(put, .axes = params->axes, .mode = params->mode));
    return planned ? evi_value_create(&m->terms, EVI_VALUE_NONE) : NULL;
}

static evi_value *scatter(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_take_params params;
    scatter_arrays arrays;
    return read_params(m, arguments[3], arguments[4], &params) && read_arrays(m, arguments, &arrays)
               ? run_scatter(m, is_none(arguments[3]) ? self->variant & ~ALONG_AXIS : self->variant, &arrays,
                             &params)
               : NULL;
}

/* numpy.put goes round its values as often as it needs, whatever their shape. */
static evi_value *put(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_take_params params;
    scatter_arrays arrays;
    evcl_array positions = {0}, cycled = {0};
    (void)self;
    if (!read_params(m, NULL, arguments[3], &params) || !read_arrays(m, arguments, &arrays) ||
        !evi_flatten_input(m, &arrays.indices) || !evi_flatten_input(m, &arrays.values))
        return NULL;
    int64_t needed = arrays.indices.shape[0], given = arrays.values.shape[0];
    if (given == 0)
        return evi_value_create(&m->terms, EVI_VALUE_NONE);
    if (given != 1 && given != needed) {
        const evcl_array range[] = {evcl_int(0), evcl_int(needed), evcl_int(1)};
        if (!evi_plan_arange(evi_begin_step(m, &positions), EVCL_INT64, &range[0], &range[1], &range[2]) ||
            !evi_plan_take(evi_begin_step(m, &cycled), &arrays.values, &positions,
                           EVCL_PARAMS(take, .mode = EVCL_INDEX_WRAP)))
            return NULL;
        arrays.values = cycled;
    }
    return run_scatter(m, 0, &arrays, &params);
}

/* The variant is whether it is bounded. */
static evi_value *bincount(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_bincount_params params = {.size = sizeof params};
    evcl_array x, out = {0}, count = {0};
    bool bounded = self->variant;
    if (!(bounded ? evi_as_capacity(m, arguments[1], &params.capacity) : evi_check_may_wait(m)) ||
        !as_indices(m, arguments[0], "x", &x) ||
        !evi_as_array(m, arguments[1 + bounded], "weights", &params.weights) ||
        !evi_as_integer(m, arguments[2 + bounded], "minlength", &params.minlength))
        return NULL;
    evi_call *call = evi_begin_step(m, &out);
    if (bounded)
        return evi_plan_bincount_bounded(call, &count, &x, &params)
                   ? evi_step_results(m, (evcl_array[]){out, count}, 2)
                   : NULL;
    return evi_plan_bincount(call, &x, &params) ? evi_step_result(m, &out) : NULL;
}

/* As in NumPy, edges overrule a range. */
static bool read_bins(evi_machine *m, evi_value *bins, const evi_value *range, evcl_histogram_params *params)
{
    if (bins && (evi_value_is_sequence(bins) || bins->view.ndim > 0))
        return evi_as_array(m, bins, "bins", &params->edges);
    if (!evi_as_integer(m, bins, "bins", &params->bins))
        return false;
    if (bins && params->bins <= 0)
        return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "bins must be positive");
    if (range && (!evi_value_is_sequence(range) || range->count != 2))
        return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "range must be a pair of numbers");
    return !range || (evi_as_array(m, range->items[0], "range", &params->low) &&
                      evi_as_array(m, range->items[1], "range", &params->high));
}

static evi_value *histogram(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_histogram_params params = {.size = sizeof params};
    evcl_array x, out = {0}, edges = {0};
    (void)self;
    return evi_as_array(m, arguments[0], "x", &x) && read_bins(m, arguments[1], arguments[2], &params) &&
                   evi_as_bool(m, arguments[3], "density", &params.density) &&
                   evi_as_array(m, arguments[4], "weights", &params.weights) &&
                   evi_plan_histogram(evi_begin_step(m, &out), &edges, &x, &params)
               ? evi_step_results(m, (evcl_array[]){out, edges}, 2)
               : NULL;
}

const evi_builtin evi_indexing_builtins[] = {
    {"take|.take", "x|a indices ? axis * mode", take, 0},
    {"take_along_axis", "x|arr indices ? axis|None", take, ALONG_AXIS},
    {"put|.put", "x|a indices|ind values|v ? mode", put, 0},
    {"put_along_axis", "x|arr indices values axis", scatter, ALONG_AXIS},
    {"evcl.scatter_add", "x indices values ? axis * mode", scatter, ADDS},
    {"evcl.scatter_add_along_axis", "x indices values ? axis|None * mode", scatter, ADDS | ALONG_AXIS},
    {"bincount", "x ? weights minlength", bincount, false},
    {"evcl.bincount_bounded", "x capacity ? weights minlength", bincount, true},
    {"histogram", "x|a ? bins range density weights", histogram, 0},
    {0},
};
