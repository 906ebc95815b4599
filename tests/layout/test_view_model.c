/* Random chains of views against a model that has no strides: it lists the buffer position of every element.
 */
#include "support/host.h"

enum {
    MOST_ELEMENTS = 2048,
    MOST_AXES = 6
};

typedef struct model {
    evcl_shape shape;
    int64_t positions[MOST_ELEMENTS];
} model;

static evcl_array view;
static model old, new;

/* Runs over the new shape with `at`. The body fills in `from`, which starts as a copy of it. */
typedef struct cursor {
    int64_t index, at[EVCL_MAX_DIMS], from[EVCL_MAX_DIMS];
} cursor;

static bool advance(cursor *c)
{
    if (c->index > 0)
        new.positions[c->index - 1] = old.positions[ravel(&old.shape, c->from)];
    if (c->index == shape_size(&new.shape))
        return false;
    unravel(&new.shape, c->index++, c->at);
    memcpy(c->from, c->at, sizeof c->at);
    return true;
}

static int either_sign(int64_t index, int64_t length)
{
    return (int)(one_in(2) ? index : index - length);
}

static void remove_axis(evcl_shape *shape, int axis)
{
    memmove(shape->dims + axis, shape->dims + axis + 1, (size_t)(--shape->ndim - axis) * sizeof(int64_t));
}

static void slice(int axis)
{
    int64_t length = old.shape.dims[axis], step = random_between(1, 2) * (one_in(2) ? 1 : -1);
    int64_t start = one_in(3) ? random_between(-8, 8) : EVCL_NONE,
            stop = one_in(3) ? random_between(-8, 8) : EVCL_NONE;
    view = evcl_slice(view, either_sign(axis, view.ndim), start, stop, step);
    int64_t picked[MOST_ELEMENTS] = {0}, count = 0, inside = 0;
    for (int64_t k = 0; k < length; k++) {
        int64_t i = step > 0 ? k : length - 1 - k;
        bool started = start == EVCL_NONE || (i - (start < 0 ? start + length : start)) * step >= 0;
        bool stopped = stop != EVCL_NONE && (i - (stop < 0 ? stop + length : stop)) * step >= 0;
        if (started && !stopped && inside++ % llabs(step) == 0)
            picked[count++] = i;
    }
    new.shape.dims[axis] = count;
    for (cursor c = {0}; advance(&c);)
        c.from[axis] = picked[c.at[axis]];
}

static void pick(int axis)
{
    int64_t length = old.shape.dims[axis];
    if (!length)
        return;
    int64_t index = random_between(0, length - 1);
    view = length == 1 && one_in(2) ? evcl_squeeze(view, EVCL_AXES(axis))
                                    : evcl_index(view, axis, either_sign(index, length));
    remove_axis(&new.shape, axis);
    for (cursor c = {0}; advance(&c);)
        for (int a = axis; a < old.shape.ndim; a++)
            c.from[a] = a == axis ? index : c.at[a - 1];
}

static void flip(int axis)
{
    view = evcl_flip(view, EVCL_AXES(either_sign(axis, view.ndim)));
    for (cursor c = {0}; advance(&c);)
        c.from[axis] = old.shape.dims[axis] - 1 - c.at[axis];
}

static void permute(int unused)
{
    (void)unused;
    evcl_axes axes = {.count = view.ndim};
    random_permutation(axes.axis, axes.count);
    view = evcl_permute_dims(view, axes);
    for (int a = 0; a < axes.count; a++)
        new.shape.dims[a] = old.shape.dims[axes.axis[a]];
    for (cursor c = {0}; advance(&c);)
        for (int a = 0; a < axes.count; a++)
            c.from[axes.axis[a]] = c.at[a];
}

static void expand_and_broadcast(int axis)
{
    if (view.ndim >= MOST_AXES || 2 * shape_size(&old.shape) > MOST_ELEMENTS)
        return;
    view = evcl_expand_dims(view, either_sign(axis, view.ndim + 1));
    for (int a = new.shape.ndim++; a > axis; a--)
        new.shape.dims[a] = old.shape.dims[a - 1];
    new.shape.dims[axis] = random_between(1, 2);
    if (new.shape.dims[axis] > 1)
        view = evcl_broadcast_to(view, new.shape);
    for (cursor c = {0}; advance(&c);)
        for (int a = axis; a < old.shape.ndim; a++)
            c.from[a] = c.at[a + 1];
}

static void diagonal(int first)
{
    int second = (int)random_between(0, view.ndim - 1);
    if (first == second)
        return;
    int64_t offset = random_between(-2, 2), row = offset < 0 ? -offset : 0, length = 0;
    view = evcl_diagonal(view, offset, first, either_sign(second, view.ndim));
    while (row + length < old.shape.dims[first] && row + length + offset < old.shape.dims[second])
        length++;
    remove_axis(&new.shape, first > second ? first : second);
    remove_axis(&new.shape, first > second ? second : first);
    new.shape.dims[new.shape.ndim++] = length;
    for (cursor c = {0}; advance(&c);) {
        for (int a = 0, rest = 0; a < old.shape.ndim; a++)
            c.from[a] = a == first || a == second ? 0 : c.at[rest++];
        c.from[first] = row + c.at[new.shape.ndim - 1];
        c.from[second] = c.from[first] + offset;
    }
}

static bool has_layout(const model *m, int64_t offset, const int64_t *strides)
{
    for (int64_t i = 0; i < shape_size(&m->shape); i++) {
        int64_t at[EVCL_MAX_DIMS] = {0}, position = offset;
        unravel(&m->shape, i, at);
        for (int a = 0; a < m->shape.ndim; a++)
            position += at[a] * strides[a];
        if (position != m->positions[i])
            return false;
    }
    return true;
}

/* It must succeed exactly if some strides give the model's positions. */
static void reshape(int unused)
{
    (void)unused;
    int64_t left = shape_size(&old.shape), strides[EVCL_MAX_DIMS] = {0}, run = 1;
    if (!left)
        return;
    new.shape.ndim = (int)random_between(1, 4);
    for (int a = new.shape.ndim; a-- > 0;) {
        int64_t length = a ? random_between(1, 6) : left;
        while (left % length)
            length--;
        new.shape.dims[a] = length;
        strides[a] = length > 1 ? new.positions[run] - new.positions[0] : 0;
        left /= length;
        run *= length;
    }
    evcl_shape asked = new.shape;
    if (one_in(2))
        asked.dims[random_between(0, asked.ndim - 1)] = -1;
    evcl_array reshaped = evcl_reshape(view, asked);
    bool possible = has_layout(&new, new.positions[0], strides);
    require(possible == !(reshaped.flags & EVCL_ARRAY_FAILED));
    if (possible)
        view = reshaped;
    else
        new = old;
}

static void start_dense(void)
{
    view = (evcl_array){.dtype = EVCL_INT32, .ndim = (int)random_between(1, 4)};
    int64_t size = 1;
    for (int a = view.ndim; a-- > 0; size *= view.shape[a]) {
        view.strides[a] = size;
        new.shape.dims[a] = view.shape[a] = random_between(1, 6);
    }
    new.shape.ndim = view.ndim;
    for (int64_t i = 0; i < size; i++)
        new.positions[i] = i;
}

TEST(chains_of_views)
{
    void (*const steps[])(int axis) = {slice,    slice,   pick,   flip, permute, expand_and_broadcast,
                                       diagonal, reshape, reshape};
    for (int round = 0; round < test_rounds(5000); round++) {
        begin_round("views", round);
        start_dense();
        for (int step = 0; step < 6 && view.ndim; step++) {
            old = new;
            int axis = (int)random_between(0, view.ndim - 1);
            steps[random_between(0, COUNT(steps) - 1)](axis);
            check_shape(HERE, view, new.shape);
            require(has_layout(&new, view.offset, view.strides));
            bool side_by_side = true;
            for (int64_t i = 0; i < shape_size(&new.shape); i++)
                side_by_side &= new.positions[i] == new.positions[0] + i;
            require(evcl_is_contiguous(view) == side_by_side);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chains_of_views),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
