#include "ops/sorting/sorting.h"

#include "base/params.h"
#include "launch/copy.h"
#include "ops/sorting/keys.h"
#include "ops/sorting/radix.h"

#include <evcl/view.h>

static bool same_elements(const evi_operand *a, const evi_operand *b)
{
    bool same = a->buffer == b->buffer && a->view.dtype == b->view.dtype && a->view.offset == b->view.offset;
    for (int axis = 0; same && axis < a->view.ndim; axis++)
        same = a->view.shape[axis] == 1 || a->view.strides[axis] == b->view.strides[axis];
    return same;
}

/* Sorts straight from x if its layout allows, and else from a copy. */
static bool open_column(const evi_radix_sort *sort, evi_sort_column *column, const evi_operand *out,
                        const evi_operand *x)
{
    bool in_place = same_elements(out, x) && evi_radix_route(sort) != EVI_SORT_APART;
    bool direct = evi_array_is_dense(&x->view) && (in_place || !evi_operands_overlap(out, x));
    if (!evi_radix_place(sort, column, out, x->view.dtype, !direct))
        return false;
    if (direct)
        column->source = *x;
    return direct || evi_copy(sort->call, &column->source, x);
}

static bool close_column(const evi_radix_sort *sort, const evi_sort_column *column, const evi_operand *out)
{
    evi_radix_discard(sort, column, out);
    return column->result.buffer == out->buffer || evi_copy(sort->call, out, &column->result);
}

/* For elements of 16 bytes, which the kernels do not move. Each pair is an output and its input, and the
 * first input is the keys. */
static bool sort_by_positions(evi_call *call, const evi_operand *const *pairs, size_t count, bool descending)
{
    const evcl_shape shape = evi_array_shape(&pairs[1]->view);
    evi_operand positions;
    if (!evi_call_temporary(call, EVCL_INT64, &shape, &positions) ||
        !evi_argsort(call, &positions, pairs[1], descending))
        return false;
    for (size_t i = 0; i < count; i++)
        evi_gather_columns(call, pairs[2 * i], pairs[2 * i + 1], &positions);
    evi_call_discard(call, positions.buffer);
    return evi_call_ok(call);
}

bool evi_sort(evi_call *call, const evi_operand *out, const evi_operand *x, bool descending)
{
    if (evi_array_size(&x->view) == 0)
        return evi_call_ok(call);
    if (x->view.dtype == EVCL_COMPLEX128)
        return sort_by_positions(call, (const evi_operand *const[]){out, x}, 1, descending);
    evi_radix_sort sort = evi_radix_describe(call, &x->view, descending);
    return open_column(&sort, &sort.keys, out, x) && evi_radix_launch(&sort) &&
           close_column(&sort, &sort.keys, out);
}

bool evi_sort_by_key(evi_call *call, const evi_operand *sorted_keys, const evi_operand *sorted_values,
                     const evi_operand *keys, const evi_operand *values, bool descending)
{
    evi_operand own_keys = *keys, own_values = *values;
    if (evi_array_size(&keys->view) == 0 || !evi_keep_apart(call, &own_keys, sorted_values) ||
        !evi_keep_apart(call, &own_values, sorted_keys))
        return evi_call_ok(call);
    if (keys->view.dtype == EVCL_COMPLEX128 || values->view.dtype == EVCL_COMPLEX128)
        return sort_by_positions(
            call, (const evi_operand *const[]){sorted_keys, &own_keys, sorted_values, &own_values}, 2,
            descending);
    evi_radix_sort sort = evi_radix_describe(call, &keys->view, descending);
    sort.has_values = true;
    return open_column(&sort, &sort.keys, sorted_keys, &own_keys) &&
           open_column(&sort, &sort.values, sorted_values, &own_values) && evi_radix_launch(&sort) &&
           close_column(&sort, &sort.keys, sorted_keys) && close_column(&sort, &sort.values, sorted_values);
}

/* The checked keys of a sort, with its axis last. */
typedef struct request {
    evcl_sort_params params;
    evcl_shape shape;
    int axis;
    evi_operand keys;
} request;

static bool read_request(evi_call *call, const char *argument, const evcl_array *keys,
                         const evcl_sort_params *params, request *asked)
{
    if (!evi_call_input(call, argument, keys, &asked->keys) ||
        !evi_params_read(&asked->params, sizeof asked->params, params, &call->error) ||
        !evi_params_check_reserved(&asked->params, &call->error) ||
        !evi_sort_axis(call, argument, keys, &asked->params.axes, &asked->axis))
        return false;
    asked->shape = evi_array_shape(keys);
    asked->keys = evi_move_axis_last(&asked->keys, asked->axis);
    return true;
}

static bool take_output(evi_call *call, const request *asked, const char *argument, evcl_array *out,
                        evcl_dtype dtype, evi_operand *rows)
{
    return evi_output_rows(call, argument, out, dtype, &asked->shape, asked->axis, rows);
}

static bool take_values(evi_call *call, const request *asked, const evcl_array *values, evi_operand *rows)
{
    if (!evi_call_input(call, "values", values, rows) || !evi_keep_in_memory(call, rows))
        return false;
    if (!evi_broadcasts_to(values, &asked->shape))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "values, of shape %s, does not broadcast to the keys' shape %s",
                        EVI_ARRAY_SHAPE_TEXT(values), EVI_SHAPE_TEXT(&asked->shape));
    rows->view = evcl_broadcast_to(rows->view, asked->shape);
    *rows = evi_move_axis_last(rows, asked->axis);
    return true;
}

bool evi_plan_sort(evi_call *call, const evcl_array *x, const evcl_sort_params *params)
{
    request asked;
    evi_operand out;
    return read_request(call, "x", x, params, &asked) &&
           take_output(call, &asked, "out", call->out, x->dtype, &out) &&
           evi_sort(call, &out, &asked.keys, asked.params.descending);
}

bool evi_plan_argsort(evi_call *call, const evcl_array *x, const evcl_argsort_params *params)
{
    request asked;
    evi_operand out;
    return read_request(call, "x", x, params, &asked) &&
           take_output(call, &asked, "out", call->out, EVCL_INT64, &out) &&
           evi_argsort(call, &out, &asked.keys, asked.params.descending);
}

bool evi_plan_sort_by_key(evi_call *call, evcl_array *sorted_keys, evcl_array *sorted_values,
                          const evcl_array *keys, const evcl_array *values,
                          const evcl_sort_by_key_params *params)
{
    request asked;
    evi_operand value_rows, key_out, value_out;
    return read_request(call, "keys", keys, params, &asked) &&
           take_values(call, &asked, values, &value_rows) &&
           take_output(call, &asked, "sorted_keys", sorted_keys, keys->dtype, &key_out) &&
           take_output(call, &asked, "sorted_values", sorted_values, value_rows.view.dtype, &value_out) &&
           evi_check_apart(call, "sorted_keys", &key_out, "sorted_values", &value_out) &&
           evi_sort_by_key(call, &key_out, &value_out, &asked.keys, &value_rows, asked.params.descending);
}

evcl_event evcl_sort(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_sort_params *params,
                     const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_sort(&call, &x, params);
    return evi_call_end(&call);
}

evcl_event evcl_argsort(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_argsort_params *params,
                        const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        evi_plan_argsort(&call, &x, params);
    return evi_call_end(&call);
}

evcl_event evcl_sort_by_key(evcl_queue *q, evcl_array *sorted_keys, evcl_array *sorted_values,
                            evcl_array keys, evcl_array values, const evcl_sort_by_key_params *params,
                            const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, sorted_keys, wait_for))
        evi_plan_sort_by_key(&call, sorted_keys, sorted_values, &keys, &values, params);
    return evi_call_end_with(&call, &sorted_values, 1);
}
