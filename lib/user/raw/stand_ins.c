#include "user/raw/stand_ins.h"

#include "launch/copy.h"

static bool needs_stand_in(const evi_raw_pointer *pointer)
{
    return pointer->operand.buffer != EVI_NO_BUFFER && pointer->operand.view.offset != 0;
}

static bool is_same_view(const evi_operand *a, const evi_operand *b)
{
    const evcl_shape shape = evi_array_shape(&b->view);
    return a->view.dtype == b->view.dtype && a->view.offset == b->view.offset &&
           evi_array_has_shape(&a->view, &shape) &&
           memcmp(a->view.strides, b->view.strides, (size_t)shape.ndim * sizeof *a->view.strides) == 0;
}

static bool fail_without_offsets(evi_call *call, const evi_raw_pointer *pointer, const char *cause)
{
    return evi_fail(&call->error, EVCL_ERROR_UNSUPPORTED,
                    "macros hide the head of the kernel, so %s must be passed as a copy, which is impossible "
                    "because it %s",
                    pointer->parameter->name, cause);
}

/* The first pointer that is given the same view, which may be this one. NULL after an error. */
static const evi_raw_pointer *first_alike(evi_call *call, const evi_raw_arguments *bound,
                                          const evi_raw_pointer *pointer)
{
    const evi_raw_pointer *first = pointer;
    for (const evi_raw_pointer *other = bound->pointers; other < bound->pointers + bound->pointer_count;
         other++) {
        if (other->operand.buffer != pointer->operand.buffer)
            continue;
        if (is_same_view(&other->operand, &pointer->operand)) {
            first = EVI_MIN(first, other);
        } else if ((other->parameter->written || pointer->parameter->written) &&
                   evi_may_overlap(&other->operand.view, &pointer->operand.view)) {
            (void)fail_without_offsets(call, pointer,
                                       "overlaps another argument, and one of them is written");
            return NULL;
        }
    }
    return first;
}

/* An axis that repeats its elements needs only one of them. */
static bool copy_view(evi_call *call, const evi_operand *original, int buffer, bool inward)
{
    evi_operand view = *original;
    for (int axis = 0; axis < view.view.ndim; axis++)
        if (view.view.strides[axis] == 0)
            view.view.shape[axis] = 1;
    evi_operand stand_in = {view.view, buffer};
    stand_in.view.offset = 0;
    return inward ? evi_copy(call, &stand_in, &view) : evi_copy(call, &view, &stand_in);
}

static bool make_stand_in(evi_call *call, const evi_raw_pointer *pointer, int *buffer)
{
    const evcl_array *view = &pointer->operand.view;
    const int64_t item = (int64_t)evi_dtype_size(view->dtype);
    evi_range extent;
    evi_array_extent(view, &extent);
    if (extent.begin != view->offset * item)
        return fail_without_offsets(call, pointer, "has a negative stride");
    evi_operand span;
    if (!evi_call_temporary(call, view->dtype, &EVCL_SHAPE((extent.end - extent.begin) / item), &span))
        return false;
    *buffer = span.buffer;
    return copy_view(call, &pointer->operand, *buffer, true);
}

bool evi_stand_ins_fill(evi_call *call, const evi_raw_arguments *bound, int *buffers)
{
    for (size_t i = 0; i < bound->pointer_count && evi_call_ok(call); i++) {
        const evi_raw_pointer *pointer = &bound->pointers[i];
        const evi_raw_pointer *first = needs_stand_in(pointer) ? first_alike(call, bound, pointer) : NULL;
        if (first == pointer)
            make_stand_in(call, pointer, &buffers[i]);
        else if (first)
            buffers[i] = buffers[first - bound->pointers];
    }
    return evi_call_ok(call);
}

bool evi_stand_ins_return(evi_call *call, const evi_raw_arguments *bound, const int *buffers)
{
    for (size_t i = 0; i < bound->pointer_count && evi_call_ok(call); i++)
        if (needs_stand_in(&bound->pointers[i]) && bound->pointers[i].parameter->written)
            copy_view(call, &bound->pointers[i].operand, buffers[i], false);
    return evi_call_ok(call);
}
