/* The distinct elements are the runs of a sorted copy. */
#include "ops/sorting/sorting.h"

#include "launch/copy.h"
#include "ops/operation.h"
#include "ops/selection/ranking.h"
#include "ops/sorting/keys.h"
#include "ops/sorting/runs.h"

enum {
    VALUES,
    INDICES,
    INVERSE,
    COUNTS,
    COUNT, /* which only the bounded forms have */
    RESULTS
};

/* A variant has a bit for each of its results. */
#define WITH(result) (1 << (result))

typedef struct tally {
    evi_runs runs;
    evi_operand sorted, positions; /* the positions in x of the sorted elements, if a result needs them */
    const evi_operand *outputs[RESULTS]; /* NULL where not wanted */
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

static bool take_outputs(tally *found, int wanted, evcl_array *const *outs, const evcl_array *x)
{
    static const char *const names[] = {"values", "indices", "inverse_indices", "counts", "count"};
    const evcl_shape shape = evi_array_shape(x), length = EVCL_SHAPE(found->runs.length);
    for (int result = 0; result < RESULTS; result++) {
        evcl_dtype dtype = result == VALUES ? found->sorted.view.dtype : EVCL_INT64;
        if (!(wanted & WITH(result)) || (result == COUNT && !outs[COUNT]))
            found->outputs[result] = NULL;
        else if (result == INVERSE || result == COUNT)
            found->outputs[result] = evi_runs_output(&found->runs, names[result], outs[result], dtype,
                                                     result == COUNT ? &EVCL_SHAPE_0D : &shape);
        else
            found->outputs[result] =
                evi_runs_sized_output(&found->runs, names[result], outs[result], dtype, &length);
    }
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

static bool write_outputs(tally *found)
{
    evi_runs *runs = &found->runs;
    const evi_operand *indices = found->outputs[INDICES], *inverse = found->outputs[INVERSE],
                      *counts = found->outputs[COUNTS];
    return (!indices || evi_runs_pack(runs, indices, NULL, NULL, &found->positions)) &&
           (!inverse || write_inverse(found, inverse)) &&
           evi_runs_pack(runs, found->outputs[VALUES], counts, found->outputs[COUNT], &found->sorted);
}

static bool plan_unique(evi_call *call, const evi_request *request)
{
    const evcl_unique_params *params = request->params;
    int wanted = WITH(VALUES) | request->operation->variant;
    evcl_array *outs[RESULTS] = {0}, *const *next = request->out;
    for (int result = 0; result < RESULTS; result++) { /* numpy.unique has a flag for each further one */
        wanted |= result > VALUES && result < COUNT && request->integers[result - INDICES] ? WITH(result) : 0;
        outs[result] = wanted & WITH(result) ? *next++ : NULL;
    }
    evi_operand input;
    tally found;
    evcl_array *const sized[] = {outs[VALUES], outs[INDICES], outs[COUNTS]};
    if (!evi_call_input(call, "x", request->in[0], &input) ||
        !evi_runs_begin(&found.runs, call, wanted & WITH(COUNT), params->capacity))
        return false;
    found.runs.only_packs = !(wanted & WITH(INVERSE));
    return sort_elements(call, &found, input, wanted & (WITH(INDICES) | WITH(INVERSE))) &&
           evi_runs_find(&found.runs, &found.sorted, params->equal_nan, sized, EVI_COUNT(sized)) &&
           take_outputs(&found, wanted, outs, request->in[0]) && write_outputs(&found);
}

#define PARAMS evcl_unique_params
#define WITH_ALL (WITH(INDICES) | WITH(INVERSE) | WITH(COUNTS))
static const evi_parameter whole[] = {ARGUMENT(ARRAY, "x"), {0}};
static const evi_parameter bounded[] = {
    ARGUMENT(ARRAY, "x"), FIELD(COUNT, "?capacity", capacity), FIELD(FLAG, "*equal_nan", equal_nan), {0}};

EVI_OPERATION(unique, "unique", plan_unique, 0,
              TAKES(ARGUMENT(ARRAY, "x|ar"), ARGUMENT(FLAG, "?return_index"),
                    ARGUMENT(FLAG, "return_inverse"), ARGUMENT(FLAG, "return_counts"),
                    FIELD(FLAG, "*equal_nan=True", equal_nan)),
              .example = "unique(v)");
EVI_OPERATION(unique_values, "unique_values", plan_unique, 0, whole, "unique_values(v)", .results = "values");
EVI_OPERATION(unique_values_bounded, "evcl.unique_values_bounded", plan_unique, WITH(COUNT), bounded,
              "evcl.unique_values_bounded(v)", .results = "values|count");
EVI_OPERATION(unique_counts, "unique_counts", plan_unique, WITH(COUNTS), whole, "unique_counts(v)",
              .results = "values|counts");
EVI_OPERATION(unique_counts_bounded, "evcl.unique_counts_bounded", plan_unique, WITH(COUNTS) | WITH(COUNT),
              bounded, "evcl.unique_counts_bounded(v)", .results = "values|counts|count");
EVI_OPERATION(unique_inverse, "unique_inverse", plan_unique, WITH(INVERSE), whole, "unique_inverse(v)",
              .results = "values|inverse_indices");
EVI_OPERATION(unique_inverse_bounded, "evcl.unique_inverse_bounded", plan_unique, WITH(INVERSE) | WITH(COUNT),
              bounded, "evcl.unique_inverse_bounded(v)", .results = "values|inverse_indices|count");
EVI_OPERATION(unique_all, "unique_all", plan_unique, WITH_ALL, whole, "unique_all(v)",
              .results = "values|indices|inverse_indices|counts");
EVI_OPERATION(unique_all_bounded, "evcl.unique_all_bounded", plan_unique, WITH_ALL | WITH(COUNT), bounded,
              "evcl.unique_all_bounded(v)", .results = "values|indices|inverse_indices|counts|count");
