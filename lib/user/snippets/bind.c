#include "user/snippets/binding.h"

#include "base/scalar.h"
#include "launch/copy.h"

#include <evcl/view.h>

#include <inttypes.h>

evcl_array evcl_output(evcl_array *array)
{
    if (array && !evi_array_is_zeroed(array))
        return *array;
    return (evcl_array){.flags = EVI_ARRAY_NEW_OUTPUT, .private_.payload = {(uintptr_t)array}};
}

static evcl_array *destination_of(const evcl_array *new_output)
{
    return (evcl_array *)(uintptr_t)new_output->private_.payload[0]; /* NOLINT(performance-no-int-to-ptr) */
}

bool evi_snippet_check_count(evi_call *call, const evi_snippet *snippet, const evcl_arguments *arguments)
{
    size_t count = arguments ? arguments->count : 0;
    if (count != (size_t)snippet->argument_count)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "the kernel takes %d argument%s, but was given %zu", snippet->argument_count,
                        snippet->argument_count == 1 ? "" : "s", count);
    return (arguments && arguments->values) ||
           evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "arguments.values is NULL");
}

static bool take_argument(evi_call *call, const evi_parameter *parameter, const evcl_array *value,
                          evi_operand *operand)
{
    const char *name = parameter->name;
    if (evi_is_scalar(value) && (parameter->written || parameter->passing != EVI_PASS_PLAIN))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s must be an array, but is a scalar", name);
    if (!parameter->written)
        return evi_call_input(call, name, value, operand);
    if (evi_is_new_output(value))
        return true;
    if ((value->flags & (EVCL_ARRAY_READ_ONLY | EVCL_ARRAY_FAILED)) == EVCL_ARRAY_READ_ONLY)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "%s is read-only, but the kernel may write it; if it does not, declare it const",
                        name);
    return (!parameter->read || evi_call_input(call, name, value, operand)) &&
           evi_call_writable(call, name, value, operand) &&
           (!evi_may_overlap_itself(value) ||
            evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "the elements of %s may overlap each other", name));
}

/* With only pointers to go by, the first one's shape is a guess, unless they all have one size. */
static bool check_shape_is_given(const evi_bound *b, const evcl_array *values, int first)
{
    const evi_parameter *parameters = b->snippet->arguments;
    int output = -1, other = -1;
    for (int a = 0; a < b->snippet->argument_count; a++)
        if (evi_is_new_output(&values[a]))
            output = a;
        else if (!evi_is_scalar(&values[a]) && evi_array_size(&values[a]) != evi_array_size(&values[first]))
            other = a;
    return output < 0 || other < 0 ||
           evi_fail(&b->call->error, EVCL_ERROR_SHAPE,
                    "nothing gives the shape of the new output %s: %s has shape %s, and %s has shape %s; set "
                    "params.shape",
                    parameters[output].name, parameters[first].name, EVI_ARRAY_SHAPE_TEXT(&values[first]),
                    parameters[other].name, EVI_ARRAY_SHAPE_TEXT(&values[other]));
}

static bool find_shape(evi_bound *b, const evcl_array *values, const evcl_shape *extra)
{
    evi_error *error = &b->call->error;
    const evcl_array *first_array = NULL;
    bool found = extra && extra->ndim;
    b->whole = found ? *extra : EVCL_SHAPE_0D;
    if (found && !evi_shape_check(extra, EVCL_BOOL, error))
        return false;
    for (int a = 0; a < b->snippet->argument_count; a++) {
        const evi_parameter *parameter = &b->snippet->arguments[a];
        if (evi_is_scalar(&values[a]) || evi_is_new_output(&values[a]))
            continue;
        first_array = first_array ? first_array : &values[a];
        if (parameter->passing == EVI_PASS_POINTER || evi_array_has_shape(&values[a], &b->whole))
            continue;
        evi_error mismatch;
        evi_error_init(&mismatch, NULL);
        if (!evi_broadcast_with(&b->whole, &values[a], &mismatch))
            return evi_fail(error, EVCL_ERROR_SHAPE, "%s does not fit the arguments before it: %s",
                            parameter->name, mismatch.message);
        found = true;
    }
    if (!found && first_array && !check_shape_is_given(b, values, (int)(first_array - values)))
        return false;
    if (!found && first_array)
        b->whole = evi_array_shape(first_array);
    b->n = evi_shape_count(&b->whole);
    return b->n >= 0 || evi_shape_check(&b->whole, EVCL_BOOL, error);
}

static bool has_range(const evcl_range *range)
{
    return range && (range->start || range->stop || range->step);
}

/* The positions are sliced as an array would be. */
static bool place_range(evi_bound *b, const evcl_range *range)
{
    b->shape = b->whole;
    b->largest_i = b->n - 1;
    b->i.offset = 0;
    if (!has_range(range)) {
        int64_t stride = 1;
        for (int axis = b->shape.ndim - 1; axis >= 0; stride *= b->shape.dims[axis--])
            b->i.strides[axis] = stride;
        return true;
    }
    if (!range->step)
        return evi_fail(&b->call->error, EVCL_ERROR_ARGUMENT, "the step of a range cannot be 0");
    evcl_array positions =
        evcl_slice(evi_dense_layout(EVCL_BOOL, &EVCL_SHAPE(b->n)), 0, range->start, range->stop, range->step);
    if (positions.flags & EVCL_ARRAY_FAILED)
        return evi_fail(&b->call->error, EVCL_ERROR_SHAPE, "a range cannot lie in more than 2^56 elements");
    b->shape = EVCL_SHAPE(positions.shape[0]);
    b->i.offset = positions.offset;
    b->i.strides[0] = positions.strides[0];
    if (positions.shape[0])
        b->largest_i =
            EVI_MAX(positions.offset, positions.offset + (positions.shape[0] - 1) * b->i.strides[0]);
    return true;
}

static bool allocate(evi_bound *b, int a, const evcl_array *value, bool ranged)
{
    const evi_parameter *parameter = &b->snippet->arguments[a];
    evcl_array *out = destination_of(value);
    if (out && !evi_array_is_zeroed(out))
        return evi_fail(&b->call->error, EVCL_ERROR_ARGUMENT,
                        "%s is no longer zeroed; call evcl_output again for each run", parameter->name);
    return evi_call_output_to(b->call, parameter->name, out,
                              (evcl_dtype)b->instance->types.of[parameter->type], &b->whole,
                              &b->operands[a]) &&
           (!(ranged || parameter->read) ||
            evi_copy(b->call, &b->operands[a], &(evi_operand){evcl_int(0), EVI_NO_BUFFER}));
}

static bool check_extent(const evi_bound *b, int a)
{
    const evi_parameter *parameter = &b->snippet->arguments[a];
    const evcl_array *view = &b->operands[a].view;
    if (parameter->passing != EVI_PASS_POINTER)
        return !parameter->written || evi_array_has_shape(view, &b->whole) ||
               evi_fail(&b->call->error, EVCL_ERROR_SHAPE,
                        "%s is written and has shape %s, but the call has shape %s", parameter->name,
                        EVI_ARRAY_SHAPE_TEXT(view), EVI_SHAPE_TEXT(&b->whole));
    bool runs = evi_shape_count(&b->shape) > 0;
    int64_t size = evi_array_size(view);
    if (!runs || !parameter->indexed_by_i || size > b->largest_i)
        return true;
    return evi_fail(&b->call->error, EVCL_ERROR_BOUNDS,
                    "%s has size %" PRId64 ", but i reaches %" PRId64
                    "; an array that is used other than as %s[i] does not broadcast",
                    parameter->name, size, b->largest_i, parameter->name);
}

/* The written argument that overlaps this one, or -1. `pointers` looks only at those. */
static int overwriter_of(const evi_bound *b, int a, bool pointers)
{
    for (int other = 0; other < b->snippet->argument_count; other++) {
        const evi_parameter *parameter = &b->snippet->arguments[other];
        if (other != a && parameter->written && (!pointers || parameter->passing == EVI_PASS_POINTER) &&
            evi_operands_overlap(&b->operands[a], &b->operands[other]))
            return other;
    }
    return -1;
}

static bool check_apart(const evi_bound *b, int a)
{
    const evi_parameter *arguments = b->snippet->arguments;
    int other = arguments[a].written ? overwriter_of(b, a, false) : -1;
    return other < 0 ||
           evi_fail(&b->call->error, EVCL_ERROR_ARGUMENT,
                    "%s and %s overlap, and both may be written; declare what is only read const",
                    arguments[a].name, arguments[other].name);
}

/* Replaces the operand by a copy in C order, broadcast to `shape`. */
static bool take_copy(evi_bound *b, int a, const evcl_shape *shape)
{
    evi_operand *operand = &b->operands[a];
    b->given[a] = *operand;
    if (!evi_call_temporary(b->call, operand->view.dtype, shape, operand))
        return false;
    b->copies[a] = operand->buffer;
    b->detours |= (uint64_t)b->snippet->arguments[a].written << a;
    return evi_copy(b->call, operand, &b->given[a]);
}

/* The step between the elements of a view that is broadcast to `shape`, if they have one in C order. */
static bool flat_stride(const evcl_array *view, const evcl_shape *shape, int64_t *stride)
{
    int64_t strides[EVCL_MAX_DIMS], span = 1;
    evi_broadcast_strides(view, shape->ndim, strides);
    *stride = 0;
    for (int axis = shape->ndim - 1; axis >= 0; span *= shape->dims[axis--]) {
        if (shape->dims[axis] > 1 && span == 1)
            *stride = strides[axis];
        else if (shape->dims[axis] > 1 && (strides[axis] % span != 0 || strides[axis] / span != *stride))
            return false;
    }
    return true;
}

static bool narrow_to_range(evi_bound *b, int a)
{
    evcl_array *view = &b->operands[a].view;
    int64_t stride = 0;
    if (b->shape.dims[0] && !flat_stride(view, &b->whole, &stride)) {
        if (!take_copy(b, a, &b->whole))
            return false;
        stride = 1;
    }
    view->ndim = 1;
    view->shape[0] = b->shape.dims[0];
    view->offset += b->i.offset * stride;
    view->strides[0] = b->i.strides[0] * stride;
    return true;
}

/* Tasks look after other overlaps themselves. */
static bool arrange(evi_bound *b, int a, bool ranged)
{
    const evi_parameter *parameter = &b->snippet->arguments[a];
    const evcl_array *view = &b->operands[a].view;
    bool pointer = parameter->passing == EVI_PASS_POINTER;
    if (evi_is_scalar(view))
        return true;
    if ((pointer && !evi_array_is_dense(view)) || overwriter_of(b, a, true) >= 0) {
        const evcl_shape own = evi_array_shape(view);
        if (!take_copy(b, a, &own))
            return false;
    }
    return pointer || !ranged || narrow_to_range(b, a);
}

static bool arrange_all(evi_bound *b, const evcl_array *values, bool ranged)
{
    int count = b->snippet->argument_count;
    for (int a = 0; a < count; a++)
        if (evi_is_new_output(&values[a]) ? !allocate(b, a, &values[a], ranged) : !check_extent(b, a))
            return false;
    for (int a = 0; a < count; a++)
        if (!check_apart(b, a))
            return false;
    for (int a = 0; a < count; a++)
        if (!arrange(b, a, ranged))
            return false;
    return true;
}

bool evi_snippet_bind(evi_bound *bound, evi_call *call, evi_snippet *snippet, const evcl_arguments *arguments,
                      const evcl_shape *shape, const evcl_range *range)
{
    evi_type_table types;
    bound->call = call;
    bound->snippet = snippet;
    bound->detours = 0;
    if (!evi_call_ok(call) || !evi_snippet_check_count(call, snippet, arguments))
        return false;
    for (int a = 0; a < snippet->argument_count; a++)
        if (!take_argument(call, &snippet->arguments[a], &arguments->values[a], &bound->operands[a]))
            return false;
    if (!evi_snippet_settle_types(call, snippet, arguments->values, &types) ||
        !(bound->instance =
              evi_snippet_instance(snippet, &types, &call->context->device.target, &call->error)))
        return false;
    bound->accumulator = evi_computed_dtype(&types, EVI_TYPE_ACCUMULATOR);
    bound->result = (evcl_dtype)types.of[EVI_TYPE_RESULT];
    return find_shape(bound, arguments->values, shape) && place_range(bound, range) &&
           arrange_all(bound, arguments->values, has_range(range));
}

bool evi_snippet_finish(const evi_bound *bound)
{
    for (int a = 0; bound->detours >> a; a++) {
        if (!(bound->detours >> a & 1))
            continue;
        const evi_operand *given = &bound->given[a];
        const evcl_shape shape = evi_array_shape(&given->view);
        evi_copy(bound->call, given,
                 &(evi_operand){evi_dense_layout(given->view.dtype, &shape), bound->copies[a]});
    }
    return evi_call_ok(bound->call);
}

void evi_snippet_poison(evi_call *call, const evi_snippet *snippet, const evcl_arguments *arguments)
{
    if (!snippet || !arguments || !arguments->values)
        return;
    for (size_t a = 0; a < EVI_MIN(arguments->count, (size_t)snippet->argument_count); a++)
        if (snippet->arguments[a].written)
            evi_call_poison(call, &arguments->values[a]);
}
