#include "layout/loop.h"

#include <stdlib.h>

typedef struct axis_order {
    const evi_loop *loop;
    const int *deciders;
    int decider_count;
} axis_order;

/* A walk that stands still on either axis has no opinion on their order. */
static bool belongs_inside(const axis_order *order, int axis, int other)
{
    for (int i = 0; i < order->decider_count; i++) {
        const int64_t *strides = order->loop->walks[order->deciders[i]].strides;
        int64_t step = llabs(strides[axis]), other_step = llabs(strides[other]);
        if (step && other_step && step != other_step)
            return step < other_step;
    }
    return false;
}

static bool runs_backwards(const axis_order *order, int axis)
{
    for (int i = 0; i < order->decider_count; i++) {
        int64_t stride = order->loop->walks[order->deciders[i]].strides[axis];
        if (stride)
            return stride < 0;
    }
    return false;
}

static int sort_axes(const axis_order *order, evi_axis_set wanted, int *sorted)
{
    int count = 0;
    for (int axis = 0; axis < order->loop->rank; axis++) {
        if (!evi_has_axis(wanted, axis) || order->loop->shape[axis] == 1)
            continue;
        int at = count++;
        for (; at > 0 && belongs_inside(order, sorted[at - 1], axis); at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = axis;
    }
    return count;
}

static void append_still_axis(evi_loop *out, int64_t length)
{
    for (int w = 0; w < out->walk_count; w++)
        out->walks[w].strides[out->rank] = 0;
    out->shape[out->rank++] = length;
}

static void append_axes(evi_loop *out, const axis_order *order, evi_axis_set wanted)
{
    const evi_loop *in = order->loop;
    int sorted[EVI_MAX_LOOP_AXES], first = out->rank;
    int count = sort_axes(order, wanted, sorted);
    for (int i = 0; i < count; i++)
        if (in->shape[sorted[i]] == 0) {
            append_still_axis(out, 0);
            return;
        }
    for (int i = 0; i < count; i++) {
        int64_t length = in->shape[sorted[i]], direction = runs_backwards(order, sorted[i]) ? -1 : 1;
        bool merges = out->rank > first;
        for (int w = 0; w < out->walk_count && merges; w++)
            merges =
                out->walks[w].strides[out->rank - 1] == direction * in->walks[w].strides[sorted[i]] * length;
        if (!merges)
            out->shape[out->rank++] = 1;
        out->shape[out->rank - 1] *= length;
        for (int w = 0; w < out->walk_count; w++) {
            int64_t stride = in->walks[w].strides[sorted[i]];
            out->walks[w].strides[out->rank - 1] = direction * stride;
            if (direction < 0)
                out->walks[w].offset += (length - 1) * stride;
        }
    }
    if (out->rank == first)
        append_still_axis(out, 1);
}

/* One kept axis that nothing runs backwards along. */
static bool is_simple(const evi_loop *loop, evi_axis_set reduced, bool reducing)
{
    bool simple = loop->rank == 1 && !reduced && !reducing && loop->shape[0] > 1;
    for (int w = 0; simple && w < loop->walk_count; w++)
        simple = loop->walks[w].strides[0] >= 0;
    return simple;
}

void evi_loop_simplify(evi_loop *loop, evi_axis_set reduced, bool reducing, const int *deciders,
                       int decider_count)
{
    loop->kept = 1;
    if (is_simple(loop, reduced, reducing))
        return;
    const axis_order order = {loop, deciders, decider_count};
    evi_loop out;
    out.rank = 0;
    out.walk_count = loop->walk_count;
    for (int w = 0; w < out.walk_count; w++)
        out.walks[w] = (evi_walk){.offset = loop->walks[w].offset};
    append_axes(&out, &order, ~reduced);
    loop->kept = out.rank;
    if (reducing)
        append_axes(&out, &order, reduced);
    loop->rank = out.rank;
    for (int axis = 0; axis < out.rank; axis++)
        loop->shape[axis] = out.shape[axis];
    for (int w = 0; w < out.walk_count; w++)
        loop->walks[w] = out.walks[w];
}

static void move_entry(int64_t *entries, int from, int to)
{
    int64_t moved = entries[from];
    for (int step = from < to ? 1 : -1; from != to; from += step)
        entries[from] = entries[from + step];
    entries[to] = moved;
}

void evi_loop_move_axis(evi_loop *loop, int from, int to)
{
    move_entry(loop->shape, from, to);
    for (int w = 0; w < loop->walk_count; w++)
        move_entry(loop->walks[w].strides, from, to);
}

int64_t evi_loop_count(const evi_loop *loop, int begin, int end)
{
    int64_t count = 1;
    for (int axis = begin; axis < end; axis++)
        count *= loop->shape[axis];
    return count;
}

bool evi_loop_ascends(const evi_loop *loop, const evi_walk *walk)
{
    int64_t reach = 0;
    for (int axis = loop->rank - 1; axis >= loop->kept; axis--) {
        if (loop->shape[axis] > 1 && walk->strides[axis] <= reach)
            return false;
        reach += (loop->shape[axis] - 1) * walk->strides[axis];
    }
    return true;
}

bool evi_loop_is_small(const evi_loop *loop)
{
    const int64_t limit = INT32_MAX - (1 << 24);
    if (evi_loop_count(loop, 0, loop->kept) > limit || evi_loop_count(loop, 0, loop->rank) > limit)
        return false;
    for (int w = 0; w < loop->walk_count; w++) {
        int64_t furthest = llabs(loop->walks[w].offset);
        for (int axis = 0; axis < loop->rank; axis++)
            furthest += llabs(loop->walks[w].strides[axis]) * loop->shape[axis];
        if (furthest > limit)
            return false;
    }
    return true;
}
