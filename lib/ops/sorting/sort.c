#include "ops/sorting/sorting.h"

#include "launch/copy.h"
#include "ops/operation.h"
#include "ops/sorting/keys.h"
#include "ops/sorting/radix.h"
#include "ops/sorting/short_sort.h"

#include <evcl/view.h>

/* Sorts straight from x if its layout allows, and else from a copy. */
static bool open_column(const evi_radix_sort *sort, evi_sort_column *column, const evi_operand *out,
                        const evi_operand *x)
{
    bool in_place = out->buffer == x->buffer && evi_same_elements(&out->view, &x->view) &&
                    evi_radix_route(sort) != EVI_SORT_APART;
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
    if (evi_short_sort_applies(call, out, x, x))
        return evi_short_sort(call, out, x, x, descending);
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
    if (evi_short_sort_applies(call, sorted_values, &own_keys, &own_values) &&
        evi_short_sort_applies(call, sorted_keys, &own_keys, &own_keys))
        return evi_short_sort(call, sorted_values, &own_keys, &own_values, descending) &&
               evi_short_sort(call, sorted_keys, &own_keys, &own_keys, descending);
    evi_radix_sort sort = evi_radix_describe(call, &keys->view, descending);
    sort.has_values = true;
    return open_column(&sort, &sort.keys, sorted_keys, &own_keys) &&
           open_column(&sort, &sort.values, sorted_values, &own_values) && evi_radix_launch(&sort) &&
           close_column(&sort, &sort.keys, sorted_keys) && close_column(&sort, &sort.values, sorted_values);
}

/* The checked keys of a sort, with its axis last. */
typedef struct ordering {
    bool descending;
    evcl_shape shape;
    int axis;
    evi_operand keys;
} ordering;

static bool take_keys(evi_call *call, const char *argument, const evi_request *request, bool flattens,
                      ordering *asked)
{
    const evcl_sort_params *params = request->params;
    if (!evi_call_input(call, argument, request->in[0], &asked->keys) ||
        (flattens && !evi_flatten(call, &asked->keys)) ||
        !evi_sort_axis(call, argument, &asked->keys.view, &params->axes, &asked->axis))
        return false;
    asked->descending = params->descending;
    asked->shape = evi_array_shape(&asked->keys.view);
    asked->keys = evi_move_axis_last(&asked->keys, asked->axis);
    return true;
}

static bool take_output(evi_call *call, const ordering *asked, const char *argument, evcl_array *out,
                        evcl_dtype dtype, evi_operand *rows)
{
    return evi_output_rows(call, argument, out, dtype, &asked->shape, asked->axis, rows);
}

static bool take_values(evi_call *call, const ordering *asked, const evcl_array *values, evi_operand *rows)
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

static bool plan_sort(evi_call *call, const evi_request *request)
{
    ordering asked;
    evi_operand out;
    return take_keys(call, "x", request, request->flattens, &asked) &&
           take_output(call, &asked, "out", call->out, asked.keys.view.dtype, &out) &&
           evi_sort(call, &out, &asked.keys, asked.descending);
}

static bool plan_argsort(evi_call *call, const evi_request *request)
{
    ordering asked;
    evi_operand out;
    return take_keys(call, "x", request, request->flattens || (call->nested && !request->in[0]->ndim),
                     &asked) &&
           take_output(call, &asked, "out", call->out, EVCL_INT64, &out) &&
           evi_argsort(call, &out, &asked.keys, asked.descending);
}

static bool plan_sort_by_key(evi_call *call, const evi_request *request)
{
    ordering asked;
    evi_operand value_rows, key_out, value_out;
    return take_keys(call, "keys", request, false, &asked) &&
           take_values(call, &asked, request->in[1], &value_rows) &&
           take_output(call, &asked, "sorted_keys", request->out[0], asked.keys.view.dtype, &key_out) &&
           take_output(call, &asked, "sorted_values", request->out[1], value_rows.view.dtype, &value_out) &&
           evi_check_apart(call, "sorted_keys", &key_out, "sorted_values", &value_out) &&
           evi_sort_by_key(call, &key_out, &value_out, &asked.keys, &value_rows, asked.descending);
}

static bool plan_sort_in_place(evi_call *call, const evi_request *request)
{
    evi_request onto_itself = *request;
    onto_itself.in[0] = request->out[0];
    return plan_sort(call, &onto_itself);
}

/* Every sort is stable, which suits whatever `kind` and `stable` ask for. */
#define PARAMS evcl_sort_params
#define OPTIONS                                                                                             \
    IGNORED(CHOICE, "kind", "quicksort|mergesort|heapsort|stable"), FIELD(FLAG, "*descending", descending), \
        IGNORED(FLAG, "stable", NULL)
static const evi_parameter parameters[] = {
    ARGUMENT(ARRAY, "x|a"), FIELD(AXIS_OR_NONE, "?axis", axes), OPTIONS, {0}};

EVI_OPERATION(sort, "sort", plan_sort, 0, parameters, .example = "sort(x)");
EVI_OPERATION(sort_in_place, ".sort", plan_sort_in_place, 0,
              TAKES(ARGUMENT(TARGET, "x"), FIELD(AXIS, "?axis", axes), OPTIONS), .example = "v.sort()");
EVI_OPERATION(argsort, "argsort|.argsort", plan_argsort, 0, parameters, .example = "argsort(x)");
EVI_OPERATION(sort_by_key, "evcl.sort_by_key", plan_sort_by_key, 0,
              TAKES(ARGUMENT(ARRAY, "keys"), ARGUMENT(ARRAY, "values"), FIELD(AXIS, "?axis", axes),
                    FIELD(FLAG, "*descending", descending)),
              "evcl.sort_by_key(v, n)", .results = "keys|values");
