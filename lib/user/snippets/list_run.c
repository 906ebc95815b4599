/* Running a list kernel: a pass that counts, a scan, and a pass that stores. Both passes are one kernel, so
 * they round alike, and in neither does an element store beyond its end. */
#include "base/params.h"
#include "launch/copy.h"
#include "ops/indexing/operands.h"
#include "ops/scan/scan.h"
#include "ops/transfer/transfer.h"
#include "user/snippets/list_kernel.h"
#include "user/snippets/plans.h"

#include <evcl/lists.h>

#include <inttypes.h>

typedef struct list_work {
    evi_operand arguments[EVI_LIST_ARGUMENTS];
    evi_operand starts;
    evi_operand starts_out;
} list_work;

typedef struct list_run {
    evi_call *call;
    evi_snippet *snippet;
    int64_t count;
    int own_count, list_count;
    evcl_array values[EVI_MAX_PARAMETERS]; /* the snippet's arguments, as in a nested call */
    list_work lists[EVI_MOST_LISTS];
} list_run;

static bool fill_with_zeros(evi_call *call, const evi_operand *x)
{
    return evi_copy(call, x, &(evi_operand){evcl_int(0), EVI_NO_BUFFER});
}

static bool take_arguments(list_run *run, const evcl_arguments *arguments)
{
    evi_call *call = run->call;
    const size_t given = arguments && arguments->values ? arguments->count : 0;
    if (given != (size_t)run->own_count)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "the kernel takes %d argument%s, but was given %zu", run->own_count,
                        run->own_count == 1 ? "" : "s", given);
    for (size_t a = 0; a < given; a++) {
        const evi_parameter *parameter = &run->snippet->arguments[a];
        evi_operand operand;
        if (!evi_call_input(call, parameter->name, &arguments->values[a], &operand))
            return false;
        if (parameter->passing == EVI_PASS_PLAIN &&
            !evi_broadcasts_to(&operand.view, &EVCL_SHAPE(run->count)))
            return evi_fail(&call->error, EVCL_ERROR_SHAPE, "%s has shape %s, but the count is %" PRId64,
                            parameter->name, EVI_ARRAY_SHAPE_TEXT(&operand.view), run->count);
        run->values[a] = evi_nested_array(&operand);
    }
    for (int a = run->own_count; a < run->snippet->argument_count; a++)
        run->values[a] = evcl_output(NULL);
    return true;
}

/* With every end at 0 nothing is stored, so one value stands in for them all. */
static bool prepare_to_count(list_run *run)
{
    evi_call *call = run->call;
    evi_type_table types;
    if (!evi_snippet_settle_types(call, run->snippet, run->values, &types))
        return false;
    for (int k = 0; k < run->list_count; k++) {
        evi_operand *own = run->lists[k].arguments;
        const evcl_dtype dtype =
            (evcl_dtype)types
                .of[run->snippet->arguments[run->own_count + k * EVI_LIST_ARGUMENTS + EVI_LIST_VALUES].type];
        if (evi_dtype_is_short_float(dtype))
            return evi_fail(&call->error, EVCL_ERROR_DTYPE, "a list cannot be of %s", evcl_dtype_name(dtype));
        for (int a = EVI_LIST_PLACE; a <= EVI_LIST_END; a++)
            if (!evi_call_temporary(call, EVCL_INT64, &EVCL_SHAPE(run->count), &own[a]) ||
                !fill_with_zeros(call, &own[a]))
                return false;
        if (!evi_call_temporary(call, dtype, &EVCL_SHAPE(1), &own[EVI_LIST_VALUES]))
            return false;
    }
    return true;
}

static bool run_body(list_run *run)
{
    for (int a = 0; a < run->list_count * EVI_LIST_ARGUMENTS; a++)
        run->values[run->own_count + a] =
            evi_nested_array(&run->lists[a / EVI_LIST_ARGUMENTS].arguments[a % EVI_LIST_ARGUMENTS]);
    run->call->nested = true;
    const bool planned = evi_plan_elementwise(
        run->call, run->snippet, &(evcl_arguments){(size_t)run->snippet->argument_count, run->values},
        &(evcl_elementwise_run_params){0});
    run->call->nested = false;
    return planned;
}

static bool sum_counts(const list_run *run, list_work *list)
{
    if (!evi_call_temporary(run->call, EVCL_INT64, &EVCL_SHAPE(run->count + 1), &list->starts))
        return false;
    const evi_operand first = evi_part_of(&list->starts, 0, 0, 1),
                      others = evi_part_of(&list->starts, 0, 1, run->count);
    return fill_with_zeros(run->call, &first) &&
           evi_accumulate(run->call, &others, &list->arguments[EVI_LIST_PLACE],
                          &(evi_scan){.op = EVI_OP_ADD, .dtype = EVCL_INT64, .axes = evi_all_axes(1)});
}

static bool fetch_totals(const list_run *run, int64_t *totals)
{
    evi_operand all;
    if (!evi_call_temporary(run->call, EVCL_INT64, &EVCL_SHAPE(run->list_count), &all))
        return false;
    for (int k = 0; k < run->list_count; k++) {
        const evi_operand to = evi_part_of(&all, 0, k, 1),
                          from = evi_part_of(&run->lists[k].starts, 0, run->count, 1);
        evi_copy(run->call, &to, &from);
    }
    return evi_call_fetch_now(run->call, totals, &all);
}

static bool take_values(evi_call *call, evcl_array *out, int64_t length, bool bounded, evi_operand *values)
{
    const evcl_dtype dtype = values->view.dtype;
    if (!bounded || evi_array_is_zeroed(out))
        return (!bounded || length > 0 ||
                evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "new values need a positive params.capacity")) &&
               evi_call_output_to(call, "values", out, dtype, &EVCL_SHAPE(length), values) &&
               (!bounded || fill_with_zeros(call, values));
    return evi_call_input(call, "values", out, values) && evi_call_writable(call, "values", out, values) &&
           evi_call_check_output(call, "values", out, dtype, &EVCL_SHAPE(evi_array_size(out)));
}

static bool take_outputs(list_run *run, evcl_lists *outs, const int64_t *lengths, bool bounded)
{
    evi_call *call = run->call;
    for (int k = 0; k < run->list_count; k++) {
        list_work *list = &run->lists[k];
        if (!take_values(call, &outs[k].values, lengths[k], bounded, &list->arguments[EVI_LIST_VALUES]) ||
            !evi_call_output_to(call, "starts", &outs[k].starts, EVCL_INT64, &EVCL_SHAPE(run->count + 1),
                                &list->starts_out))
            return false;
    }
    for (int k = 0; k < run->list_count; k++)
        for (int other = 0; other < run->list_count; other++) {
            const evi_operand *starts = &run->lists[k].starts_out;
            if (!evi_check_apart(call, "starts", starts, "values",
                                 &run->lists[other].arguments[EVI_LIST_VALUES]) ||
                (other < k &&
                 !evi_check_apart(call, "starts", starts, "other starts", &run->lists[other].starts_out)))
                return false;
        }
    return true;
}

static bool prepare_to_store(const list_run *run, const list_work *list)
{
    const evi_operand from = evi_part_of(&list->starts, 0, 0, run->count),
                      to = evi_part_of(&list->starts, 0, 1, run->count);
    evi_task task;
    evi_body *body = evi_task_begin(&task, run->call, &EVCL_SHAPE(run->count), 0);
    const evi_ref capacity = evi_task_integer(&task, list->arguments[EVI_LIST_VALUES].view.shape[0]);
    evi_task_write(&task, &list->arguments[EVI_LIST_PLACE], evi_task_read(&task, &from, EVCL_INT64));
    evi_task_write(&task, &list->arguments[EVI_LIST_END],
                   evi_body_binary(body, EVI_OP_MINIMUM, evi_task_read(&task, &to, EVCL_INT64), capacity));
    return evi_task_launch(&task);
}

/* `bounds` is NULL for the form that waits. */
static bool plan(list_run *run, evcl_lists *outs, const evcl_arguments *arguments,
                 const evcl_list_run_bounded_params *bounds)
{
    evi_call *call = run->call;
    int64_t lengths[EVI_MOST_LISTS] = {0};
    if (!outs || run->count < 0)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, outs ? "count is negative" : "lists is NULL");
    if (!take_arguments(run, arguments) || !prepare_to_count(run) || !run_body(run))
        return false;
    for (int k = 0; k < run->list_count; k++) {
        lengths[k] = bounds ? bounds->capacity : 0;
        if (!sum_counts(run, &run->lists[k]))
            return false;
    }
    if ((!bounds && !fetch_totals(run, lengths)) || !take_outputs(run, outs, lengths, bounds))
        return false;
    for (int k = 0; k < run->list_count; k++)
        if (!prepare_to_store(run, &run->lists[k]))
            return false;
    run_body(run);
    for (int k = 0; k < run->list_count; k++)
        evi_copy(call, &run->lists[k].starts_out, &run->lists[k].starts);
    return evi_call_ok(call);
}

static evcl_event run_and_end(evi_call *call, evcl_lists *outs, const evcl_list_kernel *kernel, int64_t count,
                              const evcl_arguments *arguments, const evcl_list_run_bounded_params *bounds)
{
    list_run run = {.call = call, .count = count};
    if (call->context &&
        (run.snippet = evi_snippet_of(call->context, kernel, &evi_list_kind, &call->error))) {
        run.list_count = evi_count_lists(run.snippet);
        run.own_count = run.snippet->argument_count - run.list_count * EVI_LIST_ARGUMENTS;
        if (evi_call_ok(call))
            plan(&run, outs, arguments, bounds);
    }
    const evi_ticket ticket = evi_call_send(call);
    for (int k = 0; outs && !evi_call_ok(call) && k < run.list_count; k++) {
        evi_call_poison(call, &outs[k].starts);
        evi_call_poison(call, &outs[k].values);
    }
    return evi_call_conclude(call, ticket);
}

evcl_event evcl_list_run(evcl_queue *q, evcl_lists *lists, const evcl_list_kernel *kernel, int64_t count,
                         const evcl_arguments *arguments, const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_call_begin(&call, __func__, q, NULL, wait_for);
    return run_and_end(&call, lists, kernel, count, arguments, NULL);
}

evcl_event evcl_list_run_bounded(evcl_queue *q, evcl_lists *lists, const evcl_list_kernel *kernel,
                                 int64_t count, const evcl_arguments *arguments,
                                 const evcl_list_run_bounded_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    evcl_list_run_bounded_params ours = {0};
    if (evi_call_begin(&call, __func__, q, NULL, wait_for))
        (void)evi_params_read(&ours, sizeof ours, params, &call.error);
    return run_and_end(&call, lists, kernel, count, arguments, &ours);
}
