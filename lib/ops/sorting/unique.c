/* The distinct elements are the runs of a sorted copy. */
#include "ops/sorting/sorting.h"

#include "base/params.h"
#include "launch/copy.h"
#include "ops/selection/ranking.h"
#include "ops/selection/selection.h"
#include "ops/sorting/keys.h"
#include "ops/sorting/runs.h"

typedef struct tally {
    evi_runs runs;
    evi_operand sorted, positions; /* the positions in x of the sorted elements, if a result needs them */
    const evi_operand *outputs[EVI_UNIQUE_RESULTS], *count; /* NULL where not wanted */
} tally;

static bool sort_elements(evi_call *call, tally *found, evi_operand x, bool with_positions)
{
    const evcl_shape shape = EVCL_SHAPE(evi_array_size(&x.view));
    if (!evi_flatten(call, &x) || !evi_call_temporary(call, x.view.dtype, &shape, &found->sorted))
        return false;
    if (!with_positions)
        return evi_sort(call, &found->sorted, &x, false);
    return evi_call_temporary(call, EVCL_INT64, &shape, &found->positions) &&
           evi_argsort(call, &found->positions, &x, false) &&
           evi_gather_columns(call, &found->sorted, &x, &found->positions);
}

static bool take_outputs(tally *found, const evi_unique_request *request, const evcl_array *x)
{
    static const char *const names[] = {"values", "indices", "inverse_indices", "counts"};
    const evcl_shape shape = evi_array_shape(x), length = EVCL_SHAPE(found->runs.length);
    for (int result = 0; result < EVI_UNIQUE_RESULTS; result++) {
        evcl_array *out = request->outputs[result];
        evcl_dtype dtype = result == EVI_UNIQUE_VALUES ? found->sorted.view.dtype : EVCL_INT64;
        if (result != EVI_UNIQUE_VALUES && !(request->wanted >> result & 1))
            found->outputs[result] = NULL;
        else if (result == EVI_UNIQUE_INVERSE)
            found->outputs[result] = evi_runs_output(&found->runs, names[result], out, dtype, &shape);
        else
            found->outputs[result] = evi_runs_sized_output(&found->runs, names[result], out, dtype, &length);
    }
    found->count = request->count
                       ? evi_runs_output(&found->runs, "count", request->count, EVCL_INT64, &EVCL_SHAPE_0D)
                       : NULL;
    return evi_call_ok(found->runs.call);
}

/* Sends the number of each sorted element's run back to where the element came from. */
static bool write_inverse(const tally *found, const evi_operand *out)
{
    evi_call *call = found->runs.call;
    const evcl_shape shape = evi_array_shape(&out->view), flat_shape = evi_array_shape(&found->sorted.view);
    if (flat_shape.dims[0] == 0)
        return true;
    evi_operand dense = *out;
    bool direct = evi_array_is_dense(&out->view);
    if (!direct && !evi_call_temporary(call, EVCL_INT64, &shape, &dense))
        return false;
    evi_operand flat = dense;
    evi_flatten(call, &flat);
    evi_ranking ranking;
    evi_ranking_begin(&ranking, call, &flat_shape, &found->runs.lasts, 0, &flat);
    evi_ref position =
        evi_task_read(&ranking.task, &found->positions, evi_body_dtype(ranking.body, ranking.rank));
    evi_ranking_put(&ranking, position, evi_body_constant(ranking.body, EVCL_BOOL, EVI_ONE), ranking.rank);
    return evi_task_launch(&ranking.task) && (direct || evi_copy(call, out, &dense));
}

static bool write_outputs(const tally *found)
{
    const evi_runs *runs = &found->runs;
    const evi_operand *indices = found->outputs[EVI_UNIQUE_INDICES],
                      *inverse = found->outputs[EVI_UNIQUE_INVERSE],
                      *counts = found->outputs[EVI_UNIQUE_COUNTS], one = {evcl_int(1), EVI_NO_BUFFER};
    return (!indices || evi_select(runs->call, indices, NULL, &found->positions, &runs->firsts, 0)) &&
           (!inverse || write_inverse(found, inverse)) &&
           (!counts || evi_runs_reduce(runs, counts, &one, EVI_OP_ADD, EVI_ZERO, EVCL_INT64)) &&
           evi_select(runs->call, found->outputs[EVI_UNIQUE_VALUES], found->count, &found->sorted,
                      &runs->firsts, 0);
}

bool evi_plan_unique(evi_call *call, const evi_unique_request *request, const evcl_array *x,
                     const evcl_unique_params *given)
{
    evcl_unique_params params;
    evi_operand input;
    tally found;
    evcl_array *const sized[] = {request->outputs[EVI_UNIQUE_VALUES], request->outputs[EVI_UNIQUE_INDICES],
                                 request->outputs[EVI_UNIQUE_COUNTS]};
    return evi_call_input(call, "x", x, &input) &&
           evi_params_read(&params, sizeof params, given, &call->error) &&
           evi_params_check_reserved(&params, &call->error) &&
           evi_runs_begin(&found.runs, call, request->bounded, params.capacity) &&
           sort_elements(call, &found, input, request->wanted & (EVI_WANTS_INDICES | EVI_WANTS_INVERSE)) &&
           evi_runs_find(&found.runs, &found.sorted, params.equal_nan, sized, EVI_COUNT(sized)) &&
           take_outputs(&found, request, x) && write_outputs(&found);
}

static evcl_event unique(const char *name, evcl_queue *q, const evi_unique_request *request,
                         const evcl_array *x, const evcl_unique_params *params,
                         const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, name, q, request->count, wait_for))
        evi_plan_unique(&call, request, x, params);
    return evi_call_end_with(&call, request->outputs, EVI_UNIQUE_RESULTS);
}

evcl_event evcl_unique_values(evcl_queue *q, evcl_array *values, evcl_array x,
                              const evcl_unique_values_params *params, const evcl_wait_list *wait_for)
{
    const evi_unique_request request = {false, 0, {values}, NULL};
    return unique(__func__, q, &request, &x, params, wait_for);
}

evcl_event evcl_unique_values_bounded(evcl_queue *q, evcl_array *values, evcl_array *count, evcl_array x,
                                      const evcl_unique_values_bounded_params *params,
                                      const evcl_wait_list *wait_for)
{
    const evi_unique_request request = {true, 0, {values}, count};
    return unique(__func__, q, &request, &x, params, wait_for);
}

evcl_event evcl_unique_counts(evcl_queue *q, evcl_array *values, evcl_array *counts, evcl_array x,
                              const evcl_unique_counts_params *params, const evcl_wait_list *wait_for)
{
    const evi_unique_request request = {false, EVI_WANTS_COUNTS, {values, NULL, NULL, counts}, NULL};
    return unique(__func__, q, &request, &x, params, wait_for);
}

evcl_event evcl_unique_counts_bounded(evcl_queue *q, evcl_array *values, evcl_array *counts,
                                      evcl_array *count, evcl_array x,
                                      const evcl_unique_counts_bounded_params *params,
                                      const evcl_wait_list *wait_for)
{
    const evi_unique_request request = {true, EVI_WANTS_COUNTS, {values, NULL, NULL, counts}, count};
    return unique(__func__, q, &request, &x, params, wait_for);
}

evcl_event evcl_unique_inverse(evcl_queue *q, evcl_array *values, evcl_array *inverse_indices, evcl_array x,
                               const evcl_unique_inverse_params *params, const evcl_wait_list *wait_for)
{
    const evi_unique_request request = {false, EVI_WANTS_INVERSE, {values, NULL, inverse_indices}, NULL};
    return unique(__func__, q, &request, &x, params, wait_for);
}

evcl_event evcl_unique_inverse_bounded(evcl_queue *q, evcl_array *values, evcl_array *inverse_indices,
                                       evcl_array *count, evcl_array x,
                                       const evcl_unique_inverse_bounded_params *params,
                                       const evcl_wait_list *wait_for)
{
    const evi_unique_request request = {true, EVI_WANTS_INVERSE, {values, NULL, inverse_indices}, count};
    return unique(__func__, q, &request, &x, params, wait_for);
}

evcl_event evcl_unique_all(evcl_queue *q, evcl_array *values, evcl_array *indices,
                           evcl_array *inverse_indices, evcl_array *counts, evcl_array x,
                           const evcl_unique_all_params *params, const evcl_wait_list *wait_for)
{
    const evi_unique_request request = {
        false, EVI_WANTS_ALL, {values, indices, inverse_indices, counts}, NULL};
    return unique(__func__, q, &request, &x, params, wait_for);
}

evcl_event evcl_unique_all_bounded(evcl_queue *q, evcl_array *values, evcl_array *indices,
                                   evcl_array *inverse_indices, evcl_array *counts, evcl_array *count,
                                   evcl_array x, const evcl_unique_all_bounded_params *params,
                                   const evcl_wait_list *wait_for)
{
    const evi_unique_request request = {
        true, EVI_WANTS_ALL, {values, indices, inverse_indices, counts}, count};
    return unique(__func__, q, &request, &x, params, wait_for);
}
