/* Histograms. Even edges are computed as NumPy computes them, step for step, so that elements on or beside
 * one fall on the same side. */
#include "base/scalar.h"
#include "ir/promote.h"
#include "launch/copy.h"
#include "launch/device_checks.h"
#include "ops/indexing/operands.h"
#include "ops/indexing/tally.h"
#include "ops/operation.h"

#include <evcl/indexing.h>
#include <inttypes.h>
#include <math.h>

enum {
    DEFAULT_BINS = 10
};

static void report_unless(evi_task *task, evi_ref holds, evi_fault_kind kind)
{
    evi_task_report_if(task, evi_body_unary(&task->kernel.body, EVI_OP_LOGICAL_NOT, holds), kind, holds, 0);
}

static bool take_end(evi_call *call, const char *argument, const evcl_array *given, evi_operand *end)
{
    if (evi_array_is_zeroed(given))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s is missing; give both ends or neither",
                        argument);
    return evi_call_input(call, argument, given, end) &&
           ((given->ndim == 0 && !evi_dtype_is_complex(given->dtype)) ||
            evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s must be one real number", argument));
}

static bool is_known(const evi_operand *end)
{
    return evi_is_scalar(&end->view) && !evi_is_variable(&end->view);
}

static bool take_range(evi_call *call, const evcl_histogram_params *params, const evi_operand *x,
                       evi_operand *ends)
{
    if (evi_array_is_zeroed(&params->low) && evi_array_is_zeroed(&params->high)) {
        for (int i = 0; i < 2; i++) {
            ends[i] = (evi_operand){evcl_int(i), EVI_NO_BUFFER};
            if (x->view.shape[0])
                evi_fold_all(call, x, x->view.dtype, i ? EVI_OP_MAXIMUM : EVI_OP_MINIMUM, &ends[i]);
        }
        return evi_call_ok(call);
    }
    if (!take_end(call, "params.low", &params->low, &ends[0]) ||
        !take_end(call, "params.high", &params->high, &ends[1]))
        return false;
    if (is_known(&ends[0]) && is_known(&ends[1])) {
        double low = evi_scalar_real(&ends[0].view), high = evi_scalar_real(&ends[1].view);
        if (!isfinite(low) || !isfinite(high) || low > high)
            evi_fault_explain(&(evi_fault){.kind = EVI_FAULT_RANGE}, &call->error);
    }
    return evi_call_ok(call);
}

/* The dtype that the ends promote to with x if `count` is 3, or by themselves if it is 2, as a float. */
static evcl_dtype float_for(const evi_call *call, const evi_operand *ends, const evi_operand *x, int count)
{
    const evcl_array *const arrays[] = {&ends[0].view, &ends[1].view, &x->view};
    return evi_promote(EVI_PROMOTE_TO_QUOTIENT, arrays, count, call->context->default_float);
}

static bool make_even_edges(evi_call *call, const evcl_histogram_params *params, const evi_operand *x,
                            evi_operand *edges)
{
    int64_t bins = params->bins ? params->bins : DEFAULT_BINS;
    evi_operand ends[2];
    if (bins < 0 || bins == INT64_MAX)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "there cannot be %" PRId64 " bins", bins);
    const evcl_shape shape = EVCL_SHAPE(bins + 1);
    if (!take_range(call, params, x, ends) ||
        !evi_call_temporary(call, float_for(call, ends, x, 3), &shape, edges))
        return false;
    evcl_dtype working = float_for(call, ends, x, 2);
    const evcl_array half = evcl_float(0.5);
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    evi_ref low = evi_task_read(&task, &ends[0], working), high = evi_task_read(&task, &ends[1], working);
    evi_ref margin =
        evi_body_where(body, evi_body_binary(body, EVI_OP_EQUAL, low, high),
                       evi_task_scalar(&task, &half, working), evi_body_constant(body, working, EVI_ZERO));
    low = evi_body_binary(body, EVI_OP_SUBTRACT, low, margin);
    high = evi_body_binary(body, EVI_OP_ADD, high, margin);
    evi_ref width = evi_body_binary(body, EVI_OP_SUBTRACT, high, low);
    evi_ref valid = evi_body_binary(body, EVI_OP_LOGICAL_AND, evi_body_unary(body, EVI_OP_ISFINITE, width),
                                    evi_body_binary(body, EVI_OP_LESS_EQUAL, low, high));
    report_unless(&task, valid, EVI_FAULT_RANGE);

    evi_ref place = evi_task_position(&task, &(evi_walk){.strides = {1}}, INT64_MAX);
    evi_ref last = evi_task_integer(&task, bins);
    evi_ref step = evi_body_binary(body, EVI_OP_DIVIDE, width, evi_body_cast(body, last, working));
    evi_ref sides[2]; /* this edge, and the next */
    for (int i = 0; i < 2; i++) {
        evi_ref index =
            i ? evi_body_binary(body, EVI_OP_ADD, place, evi_body_constant(body, EVCL_INT64, EVI_ONE))
              : place;
        evi_ref rise = evi_body_binary(body, EVI_OP_MULTIPLY, evi_body_cast(body, index, working), step);
        sides[i] = evi_body_cast(body,
                                 evi_body_where(body, evi_body_binary(body, EVI_OP_EQUAL, index, last), high,
                                                evi_body_binary(body, EVI_OP_ADD, rise, low)),
                                 edges->view.dtype);
    }
    evi_ref is_bin =
        evi_body_binary(body, EVI_OP_LOGICAL_AND, valid, evi_body_binary(body, EVI_OP_LESS, place, last));
    evi_task_report_if(&task,
                       evi_body_binary(body, EVI_OP_LOGICAL_AND, is_bin,
                                       evi_body_binary(body, EVI_OP_LESS_EQUAL, sides[1], sides[0])),
                       EVI_FAULT_NARROW_BINS, place, 0);
    evi_task_write(&task, edges, sides[0]);
    return evi_task_launch(&task);
}

/* Begins a task over the bins, with each one's two edges. */
static evi_body *begin_bins(evi_task *task, evi_call *call, const evi_operand *edges, evi_operand *sides,
                            evi_ref *values)
{
    int64_t bins = edges->view.shape[0] - 1;
    evi_body *body = evi_task_begin(task, call, &EVCL_SHAPE(bins), 0);
    for (int i = 0; i < 2; i++) {
        sides[i] = evi_part_of(edges, 0, i, bins);
        values[i] = evi_task_read(task, &sides[i], edges->view.dtype);
    }
    return body;
}

static bool take_edges(evi_call *call, const evcl_histogram_params *params, evi_operand *edges)
{
    const evcl_array *given = &params->edges;
    if (params->bins || !evi_array_is_zeroed(&params->low) || !evi_array_is_zeroed(&params->high))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "edges do not go with a number of bins or a range");
    if (!evi_call_input(call, "params.edges", given, edges))
        return false;
    if (given->ndim != 1 || given->shape[0] == 0)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "the edges have shape %s, but must be a vector of some", EVI_ARRAY_SHAPE_TEXT(given));
    if (evi_dtype_is_complex(given->dtype))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "the edges must be real");
    if (!evi_set_aside(call, edges, evi_own_dtype(call, given))) /* the outputs may overlap them */
        return false;
    evi_task task;
    evi_operand sides[2];
    evi_ref values[2];
    evi_body *body = begin_bins(&task, call, edges, sides, values);
    report_unless(&task, evi_body_binary(body, EVI_OP_LESS_EQUAL, values[0], values[1]), EVI_FAULT_EDGES);
    return evi_task_launch(&task);
}

static bool count_between(evi_call *call, const evi_operand *out, evcl_dtype dtype, evi_tally tally,
                          evi_operand edges)
{
    const evcl_array *const compared[] = {&tally.x.view, &edges.view};
    evcl_dtype common = evi_promote(EVI_PROMOTE_COMMON, compared, 2, call->context->default_float);
    common = evi_dtype_widened(common);
    tally.edges = &edges;
    return (edges.view.dtype == common || evi_set_aside(call, &edges, common)) &&
           evi_tally_into(call, out, dtype, &tally);
}

static bool count_density(evi_call *call, const evi_operand *out, evcl_dtype dtype, const evi_tally *tally,
                          const evi_operand *edges)
{
    evi_operand counts, total, sides[2];
    if (!evi_call_temporary(call, dtype, &EVCL_SHAPE(out->view.shape[0]), &counts) ||
        !count_between(call, &counts, dtype, *tally, *edges) ||
        !evi_fold_all(call, &counts, dtype, EVI_OP_ADD, &total))
        return false;
    evi_task task;
    evi_ref values[2];
    evi_body *body = begin_bins(&task, call, edges, sides, values);
    for (int i = 0; i < 2 && !evi_dtype_is_inexact(edges->view.dtype); i++)
        values[i] = evi_body_cast(body, values[i], dtype);
    evi_ref width = evi_body_cast(body, evi_body_binary(body, EVI_OP_SUBTRACT, values[1], values[0]), dtype);
    evi_ref height = evi_body_binary(body, EVI_OP_DIVIDE, evi_task_read(&task, &counts, dtype), width);
    evi_task_write(&task, out,
                   evi_body_binary(body, EVI_OP_DIVIDE, height, evi_task_read(&task, &total, dtype)));
    return evi_task_launch(&task);
}

static bool give_edges(evi_call *call, evcl_array *out, const evi_operand *edges, const evi_operand *counts)
{
    evi_operand output;
    if (!evi_call_output_to(call, "edges", out, edges->view.dtype, &EVCL_SHAPE(edges->view.shape[0]),
                            &output))
        return false;
    return evi_check_apart(call, "out", counts, "edges", &output) && evi_copy(call, &output, edges);
}

/* A program's `bins` are edges, which overrule a range as in NumPy, or their number. */
static bool read_bins(evi_call *call, evcl_histogram_params *params)
{
    const evcl_array bins = params->edges;
    *(bins.ndim ? &params->low : &params->edges) = (evcl_array){0};
    *(bins.ndim ? &params->high : &params->edges) = (evcl_array){0};
    if (!bins.ndim && evi_is_scalar(&bins) && !evi_is_variable(&bins) && !evi_dtype_is_inexact(bins.dtype))
        params->bins = (int64_t)EVI_MIN(evi_scalar_integer(&bins), INT64_MAX);
    return bins.ndim || params->bins > 0 ||
           evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                    "bins must be positive, and an integer that the host knows");
}

static bool plan_histogram(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0];
    evcl_array *edges = request->out[1];
    evcl_histogram_params ours = *(const evcl_histogram_params *)request->params;
    evi_tally tally;
    evi_operand bounds, output;
    if (!evi_tally_take(&tally, call, x, &ours.weights))
        return false;
    if (call->nested && ours.edges.dtype && !read_bins(call, &ours))
        return false;
    if (evi_dtype_is_complex(x->dtype))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "not defined for %s", evcl_dtype_name(x->dtype));
    evcl_dtype weights = tally.weights.view.dtype;
    evcl_dtype dtype = ours.density ? evi_tally_float(call, &tally) : weights ? weights : EVCL_INT64;
    return (evi_array_is_zeroed(&ours.edges) ? make_even_edges(call, &ours, &tally.x, &bounds)
                                             : take_edges(call, &ours, &bounds)) &&
           evi_call_output(call, dtype, &EVCL_SHAPE(bounds.view.shape[0] - 1), &output) &&
           (ours.density ? count_density(call, &output, dtype, &tally, &bounds)
                         : count_between(call, &output, dtype, tally, bounds)) &&
           (!edges || give_edges(call, edges, &bounds, &output));
}

#define PARAMS evcl_histogram_params
EVI_OPERATION(histogram, "histogram", plan_histogram, 0,
              TAKES(ARGUMENT(ARRAY, "x|a"), FIELD(ARRAY, "?bins", edges), FIELD(PAIR, "range", low),
                    FIELD(FLAG, "density", density), FIELD(ARRAY, "weights", weights)),
              "histogram(v)", .results = "hist|bin_edges");
