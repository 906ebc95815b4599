#include "user/raw/arguments.h"

#include "base/scalar.h"
#include "ir/promote.h"
#include "layout/shape.h"
#include "runtime/submit/raw_command.h"
#include "runtime/submit/recording.h"
#include "user/raw/markers.h"

/* evcl_layout of clsrc/evcl/device.h */
typedef struct device_layout {
    int64_t ndim, size, shape[EVCL_MAX_DIMS], strides[EVCL_MAX_DIMS];
} device_layout;

enum {
    NO_ARRAY = EVI_MARKERS | EVCL_ARRAY_SCALAR | EVI_ARRAY_NEW_OUTPUT,
    LARGEST_VALUE = 1 << 20 /* far above any device's limit on arguments */
};

static const char *describe(const evcl_array *value)
{
    return value->flags & EVI_MARKER_LOCAL       ? "evcl_local_memory()"
           : value->flags & EVI_MARKER_VALUE     ? "evcl_by_value()"
           : value->flags & EVI_MARKER_LAYOUT    ? "evcl_layout_of()"
           : value->flags & EVI_MARKER_SAMPLER   ? "evcl_sampler()"
           : value->flags & EVCL_ARRAY_NONE      ? "evcl_none()"
           : value->flags & EVI_ARRAY_NEW_OUTPUT ? "evcl_output() of a zeroed array"
           : evi_is_scalar(value)                ? "a scalar"
                                                 : "an array";
}

static bool fail_kind(evi_call *call, const evi_parameter *parameter, const evcl_array *value,
                      const char *needed)
{
    static const char *const spaces[] = {"global ", "constant ", "local "};
    const bool pointer = parameter->space <= EVI_SPACE_LOCAL;
    if (value->flags & EVCL_ARRAY_FAILED)
        return evi_call_check_array(call, parameter->name, value);
    return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s%s %s%s takes %s, but was given %s",
                    pointer ? spaces[parameter->space] : "", parameter->type, pointer ? "*" : "",
                    parameter->name, needed, describe(value));
}

static bool add_tag(evi_call *call, evi_passing passing, size_t bytes)
{
    return evi_vector_push(&call->words, evi_raw_command_tag(passing, bytes)) ||
           evi_fail_host_memory(&call->error);
}

uint64_t *evi_raw_arguments_add_value(evi_call *call, size_t bytes)
{
    size_t count = EVI_WORDS_FOR(bytes);
    if (!add_tag(call, EVI_PASS_VALUE, bytes) ||
        !(evi_vector_reserve(&call->words, count) || evi_fail_host_memory(&call->error)))
        return NULL;
    call->words.count += count;
    return memset(call->words.items + call->words.count - count, 0, count * sizeof(uint64_t));
}

static bool add_bytes(evi_call *call, const void *value, size_t bytes)
{
    uint64_t *words = evi_raw_arguments_add_value(call, bytes);
    return words && memcpy(words, value, bytes);
}

static bool points_to(const evi_c_type_facts *type, evcl_dtype dtype)
{
    return !type->dtype || type->dtype == dtype || (dtype == EVCL_BOOL && evi_dtype_size(type->dtype) == 1) ||
           (type->dtype == evi_dtype_real(dtype) && type->lanes % 2 == 0);
}

static bool has_layout(const evcl_arguments *arguments, const evcl_array *view)
{
    for (const evcl_array *other = arguments->values; other < arguments->values + arguments->count; other++) {
        bool same = (other->flags & EVI_MARKER_LAYOUT) && other->ndim == view->ndim;
        for (int axis = 0; same && axis < view->ndim; axis++)
            same = other->shape[axis] == view->shape[axis] &&
                   (view->shape[axis] == 1 || other->strides[axis] == view->strides[axis]);
        if (same)
            return true;
    }
    return false;
}

static bool check_view(evi_call *call, const evi_raw_pointer *pointer, const evcl_arguments *arguments)
{
    const evi_parameter *parameter = pointer->parameter;
    const evcl_array *view = &pointer->operand.view;
    if (!points_to(&parameter->facts, view->dtype))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "%s points to %s, but was given an array of %s",
                        parameter->name, parameter->type, evcl_dtype_name(view->dtype));
    if (pointer->operand.buffer == EVI_NO_BUFFER)
        return true;
    if ((uint64_t)view->offset * evi_dtype_size(view->dtype) % EVI_MAX(parameter->facts.alignment, 1) != 0)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "%s points to %s, but the view does not start at a multiple of %u bytes",
                        parameter->name, parameter->type, parameter->facts.alignment);
    if (!evi_array_is_dense(view) && !has_layout(arguments, view))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "%s is not contiguous: also pass its evcl_layout_of(), or pass a copy",
                        parameter->name);
    /* What a kernel may write, it may read too. */
    return evi_call_check_available(call, parameter->name, call->buffers.items[pointer->operand.buffer].block,
                                    false);
}

static bool bind_pointer(evi_raw_arguments *bound, evi_call *call, const evi_parameter *parameter,
                         const evcl_array *value, const evcl_arguments *arguments)
{
    if (value->flags & NO_ARRAY)
        return fail_kind(call, parameter, value, "an array");
    evi_raw_pointer *pointer = &bound->pointers[bound->pointer_count++];
    pointer->parameter = parameter;
    pointer->operand.buffer = EVI_NO_BUFFER;
    if (value->flags & EVCL_ARRAY_NONE)
        return add_tag(call, EVI_PASS_BUFFER, 0);
    if (!(parameter->written ? evi_call_writable : evi_call_input)(call, parameter->name, value,
                                                                   &pointer->operand))
        return false;
    if (bound->first_array_size < 0)
        bound->first_array_size = evi_array_size(value);
    return check_view(call, pointer, arguments) && add_tag(call, EVI_PASS_BUFFER, 0);
}

static bool bind_local(evi_raw_arguments *bound, evi_call *call, const evi_parameter *parameter,
                       const evcl_array *value)
{
    if (!(value->flags & EVI_MARKER_LOCAL))
        return fail_kind(call, parameter, value, "evcl_local_memory()");
    /* Drivers refuse none at all. The upper bound keeps the sum from overflowing. */
    size_t bytes = EVI_MIN(EVI_MAX(evi_marker_bytes(value), 1), (size_t)1 << 48);
    bound->local_bytes += bytes;
    return add_tag(call, EVI_PASS_LOCAL, bytes);
}

static bool bind_bytes(evi_call *call, const evi_parameter *parameter, const evcl_array *value)
{
    size_t bytes = evi_marker_bytes(value), expected = parameter->facts.bytes;
    if (!evi_marker_value(value))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "the value for %s is NULL", parameter->name);
    if (expected && bytes != expected)
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "%s %s has %zu bytes, but was given %zu",
                        parameter->type, parameter->name, expected, bytes);
    if (!bytes || bytes > LARGEST_VALUE)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s cannot have %zu bytes", parameter->name,
                        bytes);
    return add_bytes(call, evi_marker_value(value), bytes);
}

static bool bind_layout(evi_call *call, const evi_parameter *parameter, const evcl_array *value)
{
    evi_range extent;
    if (!(value->flags & EVI_MARKER_LAYOUT))
        return fail_kind(call, parameter, value, "evcl_layout_of()");
    if (!evi_array_extent(value, &extent))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s is the layout of a zeroed or invalid array",
                        parameter->name);
    device_layout layout = {.ndim = value->ndim, .size = evi_array_size(value)};
    for (int axis = 0; axis < EVCL_MAX_DIMS; axis++) {
        layout.shape[axis] = axis < value->ndim ? value->shape[axis] : 1;
        layout.strides[axis] = axis < value->ndim ? value->strides[axis] : 0;
    }
    return add_bytes(call, &layout, sizeof layout);
}

/* Tells a recording which words a replay can put another value into: the last one or two. */
static bool note_variable(evi_call *call, const evcl_array *variable, evcl_dtype dtype)
{
    int parts = dtype == EVCL_COMPLEX128 ? 2 : 1;
    for (int part = 0; part < parts; part++)
        if (!evi_vector_push(&call->step->variables,
                             (evi_variable_use){.word = call->words.count - (size_t)(parts - part),
                                                .id = evi_variable_id(variable),
                                                .given = variable->dtype,
                                                .dtype = dtype,
                                                .part = parts > 1 ? part : EVI_WHOLE_ELEMENT}))
            return evi_fail_host_memory(&call->error);
    return true;
}

static bool bind_scalar(evi_call *call, const evi_parameter *parameter, const evcl_array *value)
{
    evcl_dtype dtype = parameter->facts.dtype;
    if (parameter->facts.lanes == 2 && evi_dtype_is_inexact(dtype) && evi_dtype_is_complex(value->dtype))
        dtype = evi_dtype_of(EVI_KIND_COMPLEX, parameter->facts.bytes);
    else if (parameter->facts.lanes != 1)
        dtype = EVCL_DTYPE_DEFAULT;
    if (!dtype || !evi_is_scalar(value))
        return fail_kind(call, parameter, value, dtype ? "a scalar" : "evcl_by_value()");
    if (!evi_call_check_array(call, parameter->name, value) || !evi_call_check_dtype(call, dtype))
        return false;
    if (evi_dtype_category(value->dtype) > evi_dtype_category(dtype))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "%s %s cannot take a scalar of %s", parameter->type,
                        parameter->name, evcl_dtype_name(value->dtype));
    if (evi_dtype_is_integer(dtype) && evi_scalar_outside(value, dtype))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "the integer for %s does not fit in %s",
                        parameter->name, evcl_dtype_name(dtype));
    uint64_t element[2];
    evi_scalar_store(value, dtype, element);
    return add_bytes(call, element, evi_dtype_size(dtype)) &&
           (!call->step || !evi_is_variable(value) || note_variable(call, value, dtype));
}

static bool bind_value(evi_call *call, const evi_parameter *parameter, const evcl_array *value)
{
    if (!parameter->facts.bytes && strcmp(parameter->type, "evcl_layout") == 0)
        return bind_layout(call, parameter, value);
    return value->flags & EVI_MARKER_VALUE ? bind_bytes(call, parameter, value)
                                           : bind_scalar(call, parameter, value);
}

static bool bind_image(evi_raw_arguments *bound, evi_call *call, const evi_parameter *parameter,
                       const evcl_array *value)
{
    if (value->flags & NO_ARRAY)
        return fail_kind(call, parameter, value, "an array");
    return evi_raw_image_bind(&bound->images[bound->image_count++], call, parameter, value) &&
           add_tag(call, EVI_PASS_IMAGE, 0);
}

static bool bind_sampler(evi_call *call, const evi_parameter *parameter, const evcl_array *value)
{
    if (!(value->flags & EVI_MARKER_SAMPLER))
        return fail_kind(call, parameter, value, "evcl_sampler()");
    cl_sampler sampler = evi_raw_sampler(call, parameter, value);
    return sampler && add_bytes(call, &sampler, sizeof(cl_sampler));
}

static bool bind(evi_raw_arguments *bound, evi_call *call, const evi_parameter *parameter,
                 const evcl_array *value, const evcl_arguments *arguments)
{
    switch (parameter->space) {
    case EVI_SPACE_LOCAL:
        return bind_local(bound, call, parameter, value);
    case EVI_SPACE_VALUE:
        return bind_value(call, parameter, value);
    case EVI_SPACE_IMAGE:
        return bind_image(bound, call, parameter, value);
    case EVI_SPACE_SAMPLER:
        return bind_sampler(call, parameter, value);
    default:
        return bind_pointer(bound, call, parameter, value, arguments);
    }
}

bool evi_raw_arguments_bind(evi_raw_arguments *bound, evi_call *call, const evi_signature *signature,
                            const evcl_arguments *arguments)
{
    size_t count = arguments ? arguments->count : 0;
    if (count != signature->count)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "the kernel takes %zu argument%s, but was given %zu", signature->count,
                        signature->count == 1 ? "" : "s", count);
    if (count && !arguments->values)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "arguments.values is NULL, but its count is %zu",
                        count);
    bound->pointer_count = bound->image_count = bound->local_bytes = 0;
    bound->first_array_size = -1;
    for (size_t i = 0; i < count; i++)
        if (!bind(bound, call, &signature->parameters[i], &arguments->values[i], arguments))
            return false;
    return true;
}
