/* Selection in expressions: x[mask], x[mask] = value, and functions. */
#include "lang/steps.h"

#include "ops/selection/selection.h"

#include <evcl/view.h>

/* A plan's request, and where its results go. */
typedef struct step {
    evcl_selection_params params;
    evi_selection_request request;
    evcl_array out, count;
} step;

static bool prepare(evi_machine *m, step *s, bool bounded, const evi_value *capacity, const evi_value *axis)
{
    *s = (step){.params = {.size = sizeof s->params},
                .request = {&s->params, bounded, bounded ? &s->count : NULL}};
    return evi_as_capacity(m, capacity, &s->params.capacity) && evi_as_one_axis(m, axis, &s->params.axes);
}

/* `result`, and with it the count if there is one. */
static evi_value *with_count(evi_machine *m, const step *s, evi_value *result)
{
    if (!s->request.count || !result)
        return result;
    evi_value *const both[] = {result, evi_step_result(m, &s->count)};
    return evi_value_sequence(&m->terms, EVI_VALUE_TUPLE, both, 2);
}

static evi_value *rows_of(evi_machine *m, const evi_value *matrix)
{
    evi_value *rows[EVCL_MAX_DIMS];
    int count = matrix ? (int)matrix->view.shape[0] : 0;
    for (int row = 0; row < count; row++)
        rows[row] = evi_view(m, matrix, evcl_index(matrix->view, 0, row));
    return matrix ? evi_value_sequence(&m->terms, EVI_VALUE_TUPLE, rows, count) : NULL;
}

enum {
    BOUNDED = 1,
    FLAT = 2,
    TRANSPOSED = 4,
    PARTITION = 8
};

static evi_value *nonzero(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    step s;
    evcl_array x;
    bool bounded = self->variant & BOUNDED, flat = self->variant & FLAT;
    if (!prepare(m, &s, bounded, bounded ? arguments[1] : NULL, NULL) ||
        !(bounded || evi_check_may_wait(m)) || !evi_as_array(m, arguments[0], "x", &x) ||
        !(flat ? evi_plan_flatnonzero : evi_plan_nonzero)(evi_begin_step(m, &s.out), &s.request, &x))
        return NULL;
    evi_value *result = evi_step_result(m, &s.out);
    if (result && (self->variant & TRANSPOSED))
        return evi_view(m, result, evcl_matrix_transpose(result->view));
    return with_count(m, &s, flat ? result : rows_of(m, result));
}

/* The arguments are x, mask, axis and capacity. */
static evi_value *select_as(evi_machine *m, int variant, evi_value *const *arguments)
{
    step s;
    evcl_array x, mask;
    return prepare(m, &s, variant != 0, variant == BOUNDED ? arguments[3] : NULL, arguments[2]) &&
                   (variant || evi_check_may_wait(m)) && evi_as_array(m, arguments[0], "x", &x) &&
                   evi_as_array(m, arguments[1], "mask", &mask) &&
                   (variant == PARTITION ? evi_plan_partition_by_mask : evi_plan_select_by_mask)(
                       evi_begin_step(m, &s.out), &s.request, &x, &mask)
               ? with_count(m, &s, evi_step_result(m, &s.out))
               : NULL;
}

static evi_value *select_by_mask(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    return select_as(m, self->variant, arguments);
}

evi_value *evi_get_by_mask(evi_machine *m, evi_value *x, evi_value *mask)
{
    return select_as(m, 0, (evi_value *const[]){x, mask, NULL, NULL});
}

/* As in Python's assignments, values are converted to any dtype, and may have spare axes of length 1. */
static bool take_values(evi_machine *m, evi_value *given, const evcl_array *x, int ndim, evcl_array *values)
{
    evi_value *value = evi_as_operand(m, given, "values");
    bool as_it_is = value && (value->kind == EVI_VALUE_NUMBER
                                  ? evi_dtype_category(value->view.dtype) <= evi_dtype_category(x->dtype)
                                  : evi_casts_same_kind(value->view.dtype, x->dtype));
    if (!value || !(as_it_is || (value = evi_converted(m, value, x->dtype))) ||
        !evi_as_array(m, value, "values", values))
        return false;
    while (values->ndim > EVI_MAX(ndim, 0) && values->shape[0] == 1)
        *values = evcl_index(*values, 0, 0);
    return true;
}

/* The arguments are x, mask and values. */
static bool assign(evi_machine *m, step *s, evi_value *const *arguments)
{
    evcl_array mask, values;
    if (!evi_as_writable(m, arguments[0], "x", &s->out) || !evi_as_array(m, arguments[1], "mask", &mask))
        return false;
    int ndim = s->out.ndim - mask.ndim + 1;
    if (!take_values(m, arguments[2], &s->out, ndim, &values))
        return false;
    bool waits = !s->request.bounded && values.ndim > 0 && values.ndim == ndim && values.shape[0] != 1;
    return (!waits || evi_check_may_wait(m)) &&
           evi_plan_assign_by_mask(evi_begin_step(m, &s->out), &s->request, &mask, &values);
}

bool evi_set_by_mask(evi_machine *m, evi_value *x, evi_value *mask, evi_value *value)
{
    step s;
    return prepare(m, &s, false, NULL, NULL) && assign(m, &s, (evi_value *const[]){x, mask, value});
}

static evi_value *assign_bounded(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    step s;
    (void)self;
    return prepare(m, &s, true, NULL, arguments[3]) && assign(m, &s, arguments) ? evi_step_result(m, &s.count)
                                                                                : NULL;
}

const evi_builtin evi_selection_builtins[] = {
    {"nonzero|.nonzero", "x|a", nonzero, 0},
    {"flatnonzero", "x|a", nonzero, FLAT},
    {"argwhere", "x|a", nonzero, TRANSPOSED},
    {"evcl.nonzero_bounded", "x ? * capacity", nonzero, BOUNDED},
    {"evcl.flatnonzero_bounded", "x ? * capacity", nonzero, FLAT | BOUNDED},
    {"evcl.select_by_mask", "x mask ? * axis", select_by_mask, 0},
    {"evcl.select_by_mask_bounded", "x mask ? * axis capacity", select_by_mask, BOUNDED},
    {"evcl.partition_by_mask", "x mask ? * axis", select_by_mask, PARTITION},
    {"evcl.assign_by_mask_bounded", "x mask values ? * axis", assign_bounded, 0},
    {0},
};
