#include "ops/sorting/runs.h"

#include "launch/copy.h"
#include "ops/reduction/reduction.h"
#include "ops/scan/scan.h"
#include "ops/selection/ranking.h"
#include "ops/selection/selection.h"

bool evi_runs_begin(evi_runs *runs, evi_call *call, bool bounded, int64_t capacity)
{
    runs->call = call;
    runs->bounded = bounded;
    runs->length = capacity;
    runs->output_count = 0;
    runs->census = (evi_census){0};
    runs->only_packs = false;
    runs->unmarked = (evi_operand){0};
    if (capacity < 0)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.capacity is negative");
    if (capacity && !bounded)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.capacity does not apply to this call");
    return bounded || evi_call_check_not_recording(call);
}

static bool compare_neighbours(evi_call *call, const evi_operand *differ, const evi_operand *keys,
                               bool equal_nan)
{
    int64_t pairs = differ->view.shape[0];
    const evi_operand before = evi_part_of(keys, 0, 0, pairs), after = evi_part_of(keys, 0, 1, pairs);
    evcl_dtype dtype = keys->view.dtype;
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &EVCL_SHAPE(pairs), 0);
    evi_ref x = evi_task_read(&task, &before, dtype), y = evi_task_read(&task, &after, dtype);
    evi_ref differs = evi_body_binary(body, EVI_OP_NOT_EQUAL, x, y);
    if (equal_nan && evi_dtype_is_inexact(dtype)) {
        evi_ref has_number =
            evi_body_binary(body, EVI_OP_LOGICAL_OR, evi_body_binary(body, EVI_OP_EQUAL, x, x),
                            evi_body_binary(body, EVI_OP_EQUAL, y, y));
        differs = evi_body_binary(body, EVI_OP_LOGICAL_AND, differs, has_number);
    }
    evi_task_write(&task, differ, differs);
    return evi_task_launch(&task);
}

static bool write_gaps(const evi_runs *runs, const evi_operand *keys, bool equal_nan)
{
    const int64_t count = keys->view.shape[0];
    evi_operand inner = evi_part_of(&runs->gaps, 0, 1, count - 1), ends = evi_part_of(&runs->gaps, 0, 0, 2);
    ends.view.strides[0] = count;
    return evi_copy(runs->call, &ends, &(evi_operand){evcl_bool(true), EVI_NO_BUFFER}) &&
           compare_neighbours(runs->call, &inner, keys, equal_nan);
}

/* There is a flag for each gap between keys, and a true one at both ends. */
static bool mark_runs(evi_runs *runs, const evi_operand *keys, bool equal_nan)
{
    int64_t count = keys->view.shape[0];
    if (!evi_call_temporary(runs->call, EVCL_BOOL, &EVCL_SHAPE(count + 1), &runs->gaps))
        return false;
    runs->firsts = evi_part_of(&runs->gaps, 0, 0, count);
    runs->lasts = evi_part_of(&runs->gaps, 0, 1, count);
    if (runs->bounded || !runs->only_packs || !evi_census_applies_to_changes(runs->call, keys))
        return count == 0 || write_gaps(runs, keys, equal_nan);
    runs->unmarked = *keys;
    return evi_census_take_changes(runs->call, &runs->census, keys);
}

static bool count_now(evi_runs *runs)
{
    int64_t marks = 1;
    const bool counted =
        !runs->firsts.view.shape[0] || evi_count_to_compress(runs->call, &marks, &runs->gaps, &runs->census);
    runs->length = marks - 1;
    return counted;
}

bool evi_runs_find(evi_runs *runs, const evi_operand *keys, bool equal_nan, evcl_array *const *sized,
                   size_t count)
{
    const evi_operand comparable = evi_dtype_is_integer(keys->view.dtype) ? evi_as_bits(keys) : *keys;
    if (!mark_runs(runs, &comparable, equal_nan))
        return false;
    if (!runs->bounded)
        return count_now(runs);
    if (runs->length)
        return true;
    runs->length = keys->view.shape[0];
    /* An output that is no valid array is refused when it is taken. */
    while (count--)
        if (sized[count] && sized[count]->ndim > 0 && sized[count]->shape[0] >= 0)
            runs->length = sized[count]->shape[0];
    return true;
}

const evi_operand *evi_runs_output(evi_runs *runs, const char *name, evcl_array *out, evcl_dtype dtype,
                                   const evcl_shape *shape)
{
    evi_operand *output = &runs->outputs[runs->output_count];
    if (!evi_call_output_to(runs->call, name, out, dtype, shape, output))
        return NULL;
    for (int i = 0; i < runs->output_count; i++)
        if (!evi_check_apart(runs->call, runs->names[i], &runs->outputs[i], name, output))
            return NULL;
    runs->names[runs->output_count++] = name;
    return output;
}

const evi_operand *evi_runs_sized_output(evi_runs *runs, const char *name, evcl_array *out, evcl_dtype dtype,
                                         const evcl_shape *shape)
{
    bool has_spare_places = runs->bounded && out && evi_array_is_zeroed(out);
    const evi_operand *output = evi_runs_output(runs, name, out, dtype, shape);
    if (output && has_spare_places &&
        !evi_copy(runs->call, output, &(evi_operand){evcl_int(0), EVI_NO_BUFFER}))
        return NULL;
    return output;
}

bool evi_runs_protect(const evi_runs *runs, evi_operand *input)
{
    for (int i = 0; i < runs->output_count; i++)
        if (!evi_keep_apart(runs->call, input, &runs->outputs[i]))
            return false;
    return true;
}

static bool mark_after_all(evi_runs *runs)
{
    const evi_operand keys = runs->unmarked;
    runs->unmarked = (evi_operand){0};
    return !keys.view.dtype || write_gaps(runs, &keys, false);
}

/* `out` has no room for the mark after the last run, so nothing is read for that. */
bool evi_runs_pack(evi_runs *runs, const evi_operand *out, const evi_operand *lengths,
                   const evi_operand *count, const evi_operand *x)
{
    const evi_operand to = evi_as_bits(out), from = evi_as_bits(x), one = {evcl_int(1), EVI_NO_BUFFER};
    const bool packs = runs->census.length && out->view.dtype == x->view.dtype &&
                       evi_can_pack(&to, &from, &runs->gaps) && !evi_operands_overlap(out, x);
    const bool packs_lengths =
        packs && lengths && lengths->view.dtype == EVCL_INT64 && evi_array_is_dense(&lengths->view);
    if (!(lengths ? packs_lengths : packs) && !mark_after_all(runs))
        return false;
    if (lengths && !packs_lengths && !evi_runs_reduce(runs, lengths, &one, EVI_OP_ADD, EVI_ZERO, EVCL_INT64))
        return false;
    return packs ? evi_pack(runs->call, &to, packs_lengths ? lengths : NULL, &from, &runs->census)
                 : evi_select(runs->call, out, count, x, &runs->firsts, 0);
}

/* One scan counts the runs that have ended, and accumulates within each; a run's last element writes. */
bool evi_runs_reduce(const evi_runs *runs, const evi_operand *out, const evi_operand *values, evi_op op,
                     evi_constant neutral, evcl_dtype dtype)
{
    if (evi_array_size(&out->view) == 0 || evi_array_size(&runs->lasts.view) == 0)
        return evi_call_ok(runs->call);
    evcl_shape shape = evi_array_shape(&out->view);
    shape.dims[0] = runs->lasts.view.shape[0];
    const evi_operand firsts = evi_mask_over(&runs->firsts, shape.ndim, 0);
    evi_ranking ranking;
    evi_ranking_begin(&ranking, runs->call, &shape, &runs->lasts, 0, out);
    evi_task *task = &ranking.task;
    evi_ref element =
        evi_body_cast(ranking.body, evi_task_read(task, values, dtype), evi_dtype_widened(dtype));
    const evi_fold total = evi_task_add_fold(task, op, element, neutral);
    const evi_field unbroken_rank = task->kernel.fields[0];
    evi_task_segment(task, evi_task_read(task, &firsts, EVCL_BOOL));
    task->kernel.fields[0] = unbroken_rank;
    evi_ranking_put(&ranking, ranking.rank, evi_ranking_fits(&ranking),
                    evi_body_cast(ranking.body, total.right, dtype));
    return evi_task_launch(task);
}
