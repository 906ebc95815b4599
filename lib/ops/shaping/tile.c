/* Even repetition, which is one broadcast copy: each axis of the result is split in two. */
#include "base/scalar.h"
#include "ops/indexing/operands.h"
#include "ops/operation.h"
#include "ops/shaping/assembly.h"
#include "ops/shaping/shaping.h"

#include <evcl/view.h>

#include <inttypes.h>

typedef struct loop_axis {
    int64_t length, target_stride, source_stride;
} loop_axis;

/* The axes that an array has no room for are looped over here. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each such axis */
static bool store_over(evi_graph *graph, evi_operand target, evi_operand source, const loop_axis *axes,
                       int count)
{
    if (count > EVCL_MAX_DIMS) {
        for (int64_t i = 0; i < axes->length && store_over(graph, target, source, axes + 1, count - 1); i++) {
            target.view.offset += axes->target_stride;
            source.view.offset += axes->source_stride;
        }
        return evi_call_ok(graph->call);
    }
    target.view.ndim = source.view.ndim = count;
    for (int i = 0; i < count; i++) {
        target.view.shape[i] = source.view.shape[i] = axes[i].length;
        target.view.strides[i] = axes[i].target_stride;
        source.view.strides[i] = axes[i].source_stride;
    }
    return evi_graph_store(graph, &target, evi_term_load(graph, &source));
}

/* Keeps the order of the result's axes, unless there are too many: then the shortest, which are the cheapest
 * to loop over, come first. */
static int insert_axis(loop_axis *axes, int count, loop_axis added, bool sorts)
{
    if (added.length == 1)
        return count;
    int at = count;
    for (; sorts && at > 0 && axes[at - 1].length > added.length; at--)
        axes[at] = axes[at - 1];
    axes[at] = added;
    return count + 1;
}

/* The copies of many axes take several statements, and a later one must not read what an earlier one wrote.
 */
static bool keep_apart(evi_graph *graph, evi_operand *source, const evi_operand *output)
{
    const evi_term *elements = evi_term_load(graph, source);
    const evcl_shape shape = evi_array_shape(&source->view);
    return !evi_operands_overlap(source, output) ||
           (evi_call_temporary(graph->call, source->view.dtype, &shape, source) &&
            evi_graph_store(graph, source, elements));
}

bool evi_replicate(evi_call *call, const evi_operand *x, const int64_t *times, bool each_element)
{
    evcl_shape shape = evi_array_shape(&x->view);
    for (int axis = 0; axis < shape.ndim; axis++) {
        if (times[axis] < 0)
            return evi_fail(&call->error, EVCL_ERROR_SHAPE, "it cannot repeat %" PRId64 " times",
                            times[axis]);
        if (__builtin_mul_overflow(shape.dims[axis], times[axis], &shape.dims[axis]))
            return evi_fail_too_long(call);
    }
    evi_operand output, source = *x;
    const evcl_dtype dtype = evi_is_scalar(&x->view) ? evi_own_dtype(call, &x->view) : x->view.dtype;
    if (!evi_call_output(call, dtype, &shape, &output))
        return false;
    if (evi_array_size(&output.view) == 0)
        return true;
    if (evi_is_scalar(&x->view))
        return evi_graph_store(call->graph, &output, evi_graph_read(call->graph, x, dtype));
    if (!keep_apart(call->graph, &source, &output))
        return false;
    loop_axis axes[2 * EVCL_MAX_DIMS];
    int count = 0;
    for (int axis = 0; axis < shape.ndim; axis++) {
        int64_t length = x->view.shape[axis], stride = shape.dims[axis] > 1 ? output.view.strides[axis] : 0;
        const loop_axis copies = {times[axis], stride * (each_element ? 1 : length), 0};
        const loop_axis own = {length, stride * (each_element ? times[axis] : 1), source.view.strides[axis]};
        const bool sorts = 2 * shape.ndim > EVCL_MAX_DIMS;
        count = insert_axis(axes, count, each_element ? own : copies, sorts);
        count = insert_axis(axes, count, each_element ? copies : own, sorts);
    }
    return store_over(call->graph, output, source, axes, count);
}

static bool plan_tile(evi_call *call, const evi_request *request)
{
    const evcl_shape *repetitions = request->shapes[0];
    evi_operand source;
    if (repetitions->ndim < 0 || repetitions->ndim > EVCL_MAX_DIMS)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "repetitions has %d axes", repetitions->ndim);
    if (!evi_call_input(call, "x", request->in[0], &source))
        return false;
    while (source.view.ndim < repetitions->ndim)
        source.view = evcl_expand_dims(source.view, 0);
    int64_t times[EVCL_MAX_DIMS];
    for (int axis = 0, missing = source.view.ndim - repetitions->ndim; axis < EVCL_MAX_DIMS; axis++)
        times[axis] = axis < missing ? 1 : repetitions->dims[axis - missing];
    return evi_replicate(call, &source, times, false);
}

EVI_OPERATION(tile, "tile", plan_tile, 0, TAKES(ARGUMENT(ARRAY, "x|A"), ARGUMENT(SHAPE, "repetitions|reps")),
              .example = "tile(v, 3)", .lowers = true);
