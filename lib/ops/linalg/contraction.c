/* A contraction, one pair of factors at a time: as a matrix product if both keep axes of their own, and else
 * as a map or a reduction, which fuses with the work around it. */
#include "ops/linalg/contraction.h"

#include "base/scalar.h"
#include "ir/promote.h"
#include "operations.h"

#include <evcl/linalg.h>
#include <evcl/view.h>

#include <inttypes.h>
#include <stdlib.h>

/* A factor with one axis for each of its labels, and none of length 1. */
typedef struct tensor {
    evi_operand operand;
    evi_labels labels;
    evi_label_set set;
} tensor;

typedef struct planner {
    evi_call *call;
    int64_t lengths[EVI_MAX_LABELS];
    evcl_dtype dtype, working; /* of the result, and of the steps */
} planner;

static evi_label_set bit(int label)
{
    return UINT64_C(1) << label;
}

static int axis_of(const evi_labels *labels, int label)
{
    int axis = 0;
    while (axis < labels->count && labels->of_axis[axis] != label)
        axis++;
    return axis;
}

static bool find_lengths(planner *p, const evi_contraction *c)
{
    for (int label = 0; label < EVI_MAX_LABELS; label++)
        p->lengths[label] = 1;
    for (const evi_factor *factor = c->factors; factor < c->factors + c->count; factor++)
        for (int axis = 0; axis < factor->labels.count; axis++) {
            const int label = factor->labels.of_axis[axis];
            const int64_t length = factor->array.shape[axis],
                          first = factor->array.shape[axis_of(&factor->labels, label)];
            const int64_t other = length != first ? first : p->lengths[label];
            if (length == first && (length == 1 || other == 1 || other == length))
                p->lengths[label] = length == 1 ? other : length;
            else if (c->letters[label])
                return evi_fail(&p->call->error, EVCL_ERROR_SHAPE,
                                "the axes labelled '%c' have lengths %" PRId64 " and %" PRId64,
                                c->letters[label], other, length);
            else
                return evi_fail(&p->call->error, EVCL_ERROR_SHAPE,
                                "leading axes of lengths %" PRId64 " and %" PRId64 " do not broadcast", other,
                                length);
        }
    return true;
}

static tensor tensor_of(evi_operand operand, const evi_labels *labels)
{
    tensor t = {.operand = operand};
    for (int axis = 0; axis < labels->count; axis++) {
        const int label = labels->of_axis[axis], at = axis_of(&t.labels, label);
        if (operand.view.shape[axis] == 1)
            continue;
        t.operand.view.shape[at] = operand.view.shape[axis];
        t.operand.view.strides[at] =
            operand.view.strides[axis] + (t.set & bit(label) ? t.operand.view.strides[at] : 0);
        t.labels.of_axis[at] = (uint8_t)label;
        t.labels.count += !(t.set & bit(label));
        t.set |= bit(label);
    }
    t.operand.view.ndim = t.labels.count;
    return t;
}

/* Adds those of the tensor's labels that are wanted and not listed yet, the longest strides first. */
static bool append_labels(const planner *p, evi_labels *list, const tensor *t, evi_label_set wanted)
{
    for (;;) {
        const int64_t *strides = t->operand.view.strides;
        int next = -1;
        for (int axis = 0; axis < t->labels.count; axis++)
            if ((wanted & bit(t->labels.of_axis[axis])) &&
                axis_of(list, t->labels.of_axis[axis]) == list->count &&
                (next < 0 || llabs(strides[axis]) > llabs(strides[next])))
                next = axis;
        if (next < 0)
            return true;
        if (list->count == EVCL_MAX_DIMS)
            return evi_fail(&p->call->error, EVCL_ERROR_SHAPE,
                            "a step on the way would have more than %d axes", EVCL_MAX_DIMS);
        list->of_axis[list->count++] = t->labels.of_axis[next];
    }
}

static evcl_shape shape_of(const planner *p, const evi_labels *labels)
{
    evcl_shape shape = {.ndim = labels->count};
    for (int axis = 0; axis < labels->count; axis++)
        shape.dims[axis] = p->lengths[labels->of_axis[axis]];
    return shape;
}

/* With an axis for each of `labels`, of length 1 where it lacks one. */
static evi_operand aligned(const tensor *t, const evi_labels *labels)
{
    evi_operand operand = t->operand;
    operand.view.ndim = evi_is_scalar(&operand.view) ? 0 : labels->count;
    for (int axis = 0; axis < operand.view.ndim; axis++) {
        const int from = axis_of(&t->labels, labels->of_axis[axis]);
        operand.view.shape[axis] = from < t->labels.count ? t->operand.view.shape[from] : 1;
        operand.view.strides[axis] = from < t->labels.count ? t->operand.view.strides[from] : 0;
    }
    return operand;
}

/* target = x * y, or x alone, summed over the labels that the target lacks and rounded to `dtype`. */
static bool store(const planner *p, const tensor *target, evcl_dtype dtype, const tensor *x, const tensor *y)
{
    evi_graph *graph = p->call->graph;
    evi_labels all = target->labels;
    if (!append_labels(p, &all, x, x->set))
        return false;
    const evcl_shape shape = shape_of(p, &all);
    const evi_operand out = aligned(target, &all), left = aligned(x, &all), right = aligned(y ? y : x, &all);
    const evi_axis_set summed = evi_all_axes(all.count) & ~evi_all_axes(target->labels.count);
    const evi_term *terms[2] = {evi_graph_read(graph, &left, p->working)};
    terms[1] = y ? evi_graph_read(graph, &right, p->working) : NULL;
    if (!summed)
        return evi_graph_store(
            graph, &out,
            evi_term_cast(graph, y ? evi_term_map(graph, EVI_OP_MULTIPLY, terms) : terms[0], dtype));
    evi_reducer reducer = {.kind = y ? EVI_REDUCE_DOT : EVI_REDUCE_SUM};
    return evi_reducer_resolve(&reducer, p->call, &left.view, y ? &right.view : NULL, p->working, 0) &&
           evi_graph_reduce(graph, &out,
                            evi_term_cast(graph, evi_term_reduce(graph, &reducer, terms, y ? 2 : 1), dtype),
                            &shape, summed);
}

/* Replaces x by a temporary in C order with those labels, and stores into that. */
static bool replace(const planner *p, tensor *x, const tensor *y, const evi_labels *labels, evcl_dtype dtype)
{
    const evcl_shape shape = shape_of(p, labels);
    const tensor old = *x;
    evi_operand temporary;
    if (!evi_shape_check(&shape, dtype, &p->call->error) ||
        !evi_call_temporary(p->call, dtype, &shape, &temporary))
        return false;
    *x = tensor_of(temporary, labels);
    return store(p, x, dtype, &old, y);
}

static bool keep_only(const planner *p, tensor *x, const tensor *y, evi_label_set kept)
{
    evi_labels labels = {0};
    return append_labels(p, &labels, x, kept) && (!y || append_labels(p, &labels, y, kept)) &&
           replace(p, x, y, &labels, p->working);
}

/* The batch, and then one axis for each of two lists. It copies if their axes do not merge. */
static evcl_array as_matrices(const planner *p, tensor *t, const evi_labels *batch, const evi_labels *rows,
                              const evi_labels *columns)
{
    evi_labels order = *batch;
    evcl_shape shape = shape_of(p, batch);
    for (int side = 0; side < 2; side++) {
        const evi_labels *merged = side ? columns : rows;
        const evcl_shape lengths = shape_of(p, merged);
        shape.dims[shape.ndim++] = evi_shape_count(&lengths);
        memcpy(order.of_axis + order.count, merged->of_axis, (size_t)merged->count);
        order.count += merged->count;
    }
    if ((evcl_reshape(aligned(t, &order).view, shape).flags & EVCL_ARRAY_FAILED) &&
        !replace(p, t, NULL, &order, p->working))
        return (evcl_array){0};
    const evi_operand matrices = {evcl_reshape(aligned(t, &order).view, shape), t->operand.buffer};
    return evi_nested_array(&matrices);
}

static bool multiply_matrices(const planner *p, tensor *x, tensor *y, evi_label_set kept)
{
    const tensor *larger = evi_array_size(&x->operand.view) < evi_array_size(&y->operand.view) ? y : x;
    evi_labels batch = {0}, rows = {0}, columns = {0}, summed = {0};
    append_labels(p, &batch, x, y->set & kept);
    append_labels(p, &rows, x, ~y->set);
    append_labels(p, &columns, y, ~x->set);
    append_labels(p, &summed, larger, ~kept);
    evi_labels labels = batch;
    if (!append_labels(p, &labels, x, kept) || !append_labels(p, &labels, y, kept))
        return false;
    const evcl_array left = as_matrices(p, x, &batch, &rows, &summed),
                     right = as_matrices(p, y, &batch, &summed, &columns);
    const evcl_array product =
        evi_do(p->call, matmul, .in = {&left, &right}, .params = EVCL_PARAMS(matmul, .dtype = p->working));
    if (!evi_call_ok(p->call))
        return false;
    evi_operand result = evi_nested_operand(&product);
    result.view = evcl_reshape(result.view, shape_of(p, &labels));
    *x = tensor_of(result, &labels);
    return true;
}

/* The last step goes to `out`. */
static bool multiply(const planner *p, tensor *x, tensor *y, evi_label_set kept, const tensor *out)
{
    if (!(x->set & ~kept) || !(x->set & ~y->set) || !(y->set & ~x->set))
        return out ? store(p, out, p->dtype, x, y) : keep_only(p, x, y, kept);
    /* In the output's order, the product needs no transposing. */
    const bool swapped = out && !(y->set & ~x->set & bit(out->labels.of_axis[out->labels.count - 1]));
    return multiply_matrices(p, swapped ? y : x, swapped ? x : y, kept) &&
           (!out || store(p, out, p->dtype, swapped ? y : x, NULL));
}

static bool find_dtype(planner *p, const evi_contraction *c)
{
    const evcl_array *arrays[EVI_MAX_FACTORS];
    for (int i = 0; i < c->count; i++)
        arrays[i] = &c->factors[i].array;
    p->dtype = c->dtype ? c->dtype
                        : evi_promote(EVI_PROMOTE_COMMON, arrays, c->count, p->call->context->default_float);
    for (int i = 0; i < c->count; i++)
        if (!evi_reducer_resolve(&(evi_reducer){.kind = EVI_REDUCE_DOT}, p->call, arrays[i], arrays[i],
                                 p->dtype, 0))
            return false;
    return true;
}

/* Sums each factor over the labels that only it has. Steps on the way are not rounded to 16 bits. */
static bool prepare(planner *p, tensor *tensors, int count, evi_label_set result, evi_label_set *sets)
{
    evi_label_set seen = result, shared = 0;
    for (int i = 0; i < count; i++) {
        shared |= seen & tensors[i].set;
        seen |= tensors[i].set;
    }
    const evcl_dtype working =
        count > 2 || (count == 2 && seen != shared) ? evi_dtype_widened(p->dtype) : p->dtype;
    for (int i = 0; i < count; i++) {
        tensor *t = &tensors[i];
        const evi_labels labels = t->labels;
        p->working = p->dtype;
        if (working != p->dtype && t->operand.view.dtype != p->dtype &&
            !replace(p, t, NULL, &labels, p->dtype))
            return false;
        p->working = working;
        if (count > 1 && (t->set & ~shared) && !keep_only(p, t, NULL, shared))
            return false;
        sets[i] = t->set;
    }
    return true;
}

bool evi_contract(evi_call *call, const evi_contraction *contraction)
{
    const int count = contraction->count;
    planner p = {.call = call};
    evi_operand output;
    tensor *tensors = evi_graph_allocate(call->graph, (size_t)count * sizeof *tensors);
    if (!tensors || !evi_call_ok(call) || !find_lengths(&p, contraction) || !find_dtype(&p, contraction))
        return false;
    const evcl_shape shape = shape_of(&p, &contraction->result);
    if (!evi_call_output(call, p.dtype, &shape, &output))
        return false;
    const tensor out = tensor_of(output, &contraction->result);
    for (int i = 0; i < count; i++)
        tensors[i] =
            tensor_of(evi_nested_operand(&contraction->factors[i].array), &contraction->factors[i].labels);
    evi_label_set sets[EVI_MAX_FACTORS];
    evi_pairing steps[EVI_MAX_FACTORS];
    if (!prepare(&p, tensors, count, out.set, sets))
        return false;
    if (count == 1)
        return store(&p, &out, p.dtype, tensors, NULL);
    evi_order_contraction(sets, count, out.set, p.lengths, steps);
    for (int i = 0; i < count - 1; i++)
        if (!multiply(&p, &tensors[steps[i].into], &tensors[steps[i].from], steps[i].kept,
                      i == count - 2 ? &out : NULL))
            return false;
    return true;
}
