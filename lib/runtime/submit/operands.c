/* The arrays of a call: checking inputs and outputs, and making temporaries. */
#include "runtime/submit/call.h"

#include "base/scalar.h"
#include "ir/promote.h"

evcl_array evi_nested_array(const evi_operand *operand)
{
    evcl_array array = operand->view;
    if (!evi_is_scalar(&array)) {
        array.private_.context = 0;
        array.private_.slot = (uint32_t)(operand->buffer + 1);
    }
    return array;
}

evi_operand evi_nested_operand(const evcl_array *array)
{
    return (evi_operand){*array, evi_is_scalar(array) ? EVI_NO_BUFFER : (int)array->private_.slot - 1};
}

bool evi_operands_overlap(const evi_operand *a, const evi_operand *b)
{
    return a->buffer >= 0 && a->buffer == b->buffer && evi_may_overlap(&a->view, &b->view);
}

static bool stands_for_operand(const evi_call *call, const evcl_array *array)
{
    return call->nested && array->dtype &&
           !(array->flags & (EVCL_ARRAY_SCALAR | EVCL_ARRAY_FAILED | EVCL_ARRAY_NONE));
}

bool evi_call_check_dtype(evi_call *call, evcl_dtype dtype)
{
    return evi_call_ok(call) && evi_context_check_dtype(call->context, dtype, &call->error);
}

static bool check(evi_call *call, const char *argument, const evcl_array *array, evi_block **block,
                  evi_range *extent)
{
    *block = NULL;
    if (stands_for_operand(call, array))
        return evi_call_ok(call);
    return evi_call_ok(call) &&
           evi_array_check(call->context, array, argument, block, extent, &call->error) &&
           ((array->flags & EVCL_ARRAY_WEAK) || evi_call_check_dtype(call, array->dtype));
}

bool evi_call_check_array(evi_call *call, const char *argument, const evcl_array *array)
{
    evi_block *block;
    evi_range extent;
    return check(call, argument, array, &block, &extent);
}

bool evi_call_add_access(evi_call *call, int buffer, evi_range range, evi_access_kind kind)
{
    return range.begin == range.end ||
           evi_vector_push(&call->accesses, (evi_call_access){buffer, kind, range}) ||
           evi_fail_host_memory(&call->error);
}

int evi_call_add_block(evi_call *call, evi_block *block)
{
    for (size_t index = 0; index < call->buffers.count; index++)
        if (call->buffers.items[index].block == block)
            return (int)index;
    if (!evi_vector_push(&call->buffers, (evi_call_buffer){.block = block})) {
        evi_error_set_host_memory(&call->error);
        return -1;
    }
    block->owners++; /* another thread may free the array while this one compiles */
    return (int)call->buffers.count - 1;
}

bool evi_call_check_available(evi_call *call, const char *argument, const evi_block *block, bool write)
{
    if (!evi_block_is_available(block, false, write))
        return evi_fail(&call->error, EVCL_ERROR_DEPENDENCY,
                        "%s is mapped or in foreign use; call evcl_unmap or evcl_foreign_end first",
                        argument);
    return write || !block->poisoned_by ||
           evi_fail(&call->error, block->poisoned_by->error.status,
                    "%s was not written, because of an error on another queue: %s", argument,
                    block->poisoned_by->error.message);
}

static void summarise(evi_call *call, const evcl_array *array, evi_range extent)
{
    if (call->context->trace || call->step)
        evi_summary_add(&call->summary, array, extent);
}

static bool use_existing(evi_call *call, const char *argument, const evcl_array *array, evi_access_kind kind,
                         evi_operand *operand)
{
    bool write = kind != EVI_READS;
    evi_block *block;
    evi_range extent;
    if (!check(call, argument, array, &block, &extent))
        return false;
    if (write && (evi_is_scalar(array) || (array->flags & EVCL_ARRAY_READ_ONLY)))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s is %s", argument,
                        evi_is_scalar(array) ? "a scalar" : "read-only");
    operand->view = *array;
    operand->view.flags &= write ? ~(uint32_t)EVCL_ARRAY_WEAK : UINT32_MAX;
    operand->buffer = stands_for_operand(call, array) ? evi_nested_operand(array).buffer : EVI_NO_BUFFER;
    if (!block)
        return true;
    summarise(call, array, extent);
    if (!evi_call_check_available(call, argument, block, write))
        return false;
    /* An empty view holds no block, because the pool finds a block's users through their accesses. */
    if (extent.begin == extent.end)
        return true;
    return (operand->buffer = evi_call_add_block(call, block)) >= 0 &&
           evi_call_add_access(call, operand->buffer, extent,
                               kind == EVI_OVERWRITES && !evi_array_fills(array, extent) ? EVI_UPDATES
                                                                                         : kind);
}

bool evi_call_writable(evi_call *call, const char *argument, const evcl_array *array, evi_operand *operand)
{
    return use_existing(call, argument, array, EVI_UPDATES, operand);
}

bool evi_call_input(evi_call *call, const char *argument, const evcl_array *array, evi_operand *operand)
{
    const evcl_array *out = call->out;
    call->may_narrow |= out && out->private_.slot == array->private_.slot && out->private_.context &&
                        out->private_.context == array->private_.context && out->ndim <= EVCL_MAX_DIMS &&
                        evi_same_elements(out, array);
    return use_existing(call, argument, array, EVI_READS, operand);
}

const evcl_array *evi_call_existing_output(evi_call *call)
{
    if (!call->out)
        evi_error_set(&call->error, EVCL_ERROR_ARGUMENT, "out is NULL");
    return call->out && !evi_array_is_zeroed(call->out) && evi_call_check_array(call, "out", call->out)
               ? call->out
               : NULL;
}

bool evi_call_check_new_output(evi_call *call)
{
    return (call->out && evi_array_is_zeroed(call->out)) ||
           evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                    call->out ? "out must be a zeroed array" : "out is NULL");
}

bool evi_call_check_output(evi_call *call, const char *argument, const evcl_array *out, evcl_dtype dtype,
                           const evcl_shape *shape)
{
    evi_error *error = &call->error;
    if (!evi_array_has_shape(out, shape))
        return evi_fail(error, EVCL_ERROR_SHAPE, "%s has shape %s, but the result has shape %s", argument,
                        EVI_ARRAY_SHAPE_TEXT(out), EVI_SHAPE_TEXT(shape));
    if (!evi_casts_same_kind(dtype, out->dtype))
        return evi_fail(
            error, EVCL_ERROR_DTYPE,
            "a result of dtype %s cannot go into %s, of dtype %s, under same_kind casting; use evcl_astype",
            evcl_dtype_name(dtype), argument, evcl_dtype_name(out->dtype));
    return !evi_may_overlap_itself(out) ||
           evi_fail(error, EVCL_ERROR_ARGUMENT, "the elements of %s may overlap each other", argument);
}

bool evi_call_hand_out(evi_call *call, evcl_array *out, const evi_operand *operand)
{
    if (call->nested) {
        *out = evi_nested_array(operand);
        return true;
    }
    for (size_t i = 0; i < call->new_outputs.count; i++)
        if (call->new_outputs.items[i].out == out)
            return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "two outputs are the same evcl_array");
    if (!evi_vector_reserve(&call->new_outputs, 1))
        return evi_fail_host_memory(&call->error);
    summarise(call, &operand->view, (evi_range){0, (int64_t)evcl_nbytes(operand->view)});
    evi_new_output *output = &call->new_outputs.items[call->new_outputs.count++];
    output->out = out;
    output->exists = false;
    output->operand = *operand;
    return true;
}

bool evi_call_set_weak(evi_call *call, evcl_array *out, bool weak)
{
    evi_new_output *output = call->new_outputs.items, *end = output + call->new_outputs.count;
    while (output < end && output->out != out)
        output++;
    if (output == end) {
        if (!evi_vector_push(&call->new_outputs, (evi_new_output){out, {*out, EVI_NO_BUFFER}, true}))
            return evi_fail_host_memory(&call->error);
        output = &call->new_outputs.items[call->new_outputs.count - 1];
    }
    output->operand.view.flags &= ~(uint32_t)EVCL_ARRAY_WEAK;
    output->operand.view.flags |= weak ? EVCL_ARRAY_WEAK : 0;
    return true;
}

static bool check_not_narrower(evi_call *call, const char *argument, const evcl_array *out, evcl_dtype dtype)
{
    return !evi_may_not_fit(dtype, out->dtype) || (call->may_narrow && out == call->out) ||
           evi_fail(
               &call->error, EVCL_ERROR_DTYPE,
               "%s, of dtype %s, cannot hold every value of a result of dtype %s; free it first, or convert "
               "the result",
               argument, evcl_dtype_name(out->dtype), evcl_dtype_name(dtype));
}

static uint64_t capacity_of(const evi_call_buffer *buffer)
{
    return buffer->block ? buffer->block->bytes : buffer->new_bytes;
}

/* The smallest spare that is large enough, up to twice the size; else the largest that can still grow. An
 * output outlives the call, so it takes none that is too large. */
static int take_spare(evi_call *call, uint64_t bytes, bool is_output)
{
    evi_call_buffer *fitting = NULL, *smaller = NULL;
    for (size_t i = 0; call->spare_buffers && i < call->buffers.count; i++) {
        evi_call_buffer *buffer = &call->buffers.items[i];
        uint64_t capacity = capacity_of(buffer);
        if (!buffer->spare || (is_output && buffer->block) || capacity > (is_output ? bytes : 2 * bytes))
            continue;
        if (capacity >= bytes && (!fitting || capacity < capacity_of(fitting)))
            fitting = buffer;
        if (capacity < bytes && !buffer->block && (!smaller || capacity > smaller->new_bytes))
            smaller = buffer;
    }
    evi_call_buffer *taken = fitting ? fitting : smaller;
    if (!taken)
        return EVI_NO_BUFFER;
    if (!fitting)
        taken->new_bytes = bytes;
    taken->spare = false;
    call->spare_buffers--;
    return (int)(taken - call->buffers.items);
}

static int add_buffer(evi_call *call, uint64_t bytes, bool is_output)
{
    if (!evi_call_ok(call) || !evi_pool_check_size(call->context, bytes, &call->error))
        return EVI_NO_BUFFER;
    int spare = take_spare(call, bytes, is_output);
    if (spare >= 0)
        return spare;
    if (evi_vector_push(&call->buffers, (evi_call_buffer){.new_bytes = bytes, .temporary = true}))
        return (int)call->buffers.count - 1;
    evi_error_set_host_memory(&call->error);
    return EVI_NO_BUFFER;
}

int evi_call_hold_buffer(evi_call *call, uint64_t bytes, bool is_output)
{
    int buffer = add_buffer(call, bytes, is_output);
    if (buffer >= 0)
        call->buffers.items[buffer].held = true;
    return buffer;
}

int evi_call_add_virtual(evi_call *call, uint64_t bytes)
{
    if (evi_vector_push(call->virtual_buffers, (evi_virtual_buffer){.bytes = bytes, .real = EVI_NO_BUFFER}))
        return EVI_FIRST_VIRTUAL_BUFFER + (int)call->virtual_buffers->count - 1;
    evi_error_set_host_memory(&call->error);
    return EVI_NO_BUFFER;
}

static bool add_temporary(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, bool is_output,
                          evi_operand *operand)
{
    if (!evi_call_ok(call) || !evi_shape_check(shape, dtype, &call->error))
        return false;
    *operand = (evi_operand){evi_dense_layout(dtype, shape), EVI_NO_BUFFER};
    uint64_t bytes = (uint64_t)evi_array_size(&operand->view) * evi_dtype_size(dtype);
    if (bytes) /* drivers refuse buffers of no bytes */
        operand->buffer = call->virtual_buffers && (call->nested || !is_output)
                              ? evi_call_add_virtual(call, bytes)
                          : is_output ? evi_call_hold_buffer(call, bytes, true)
                                      : add_buffer(call, bytes, false);
    return evi_call_ok(call);
}

bool evi_call_output_to(evi_call *call, const char *argument, evcl_array *out, evcl_dtype dtype,
                        const evcl_shape *shape, evi_operand *operand)
{
    if (!evi_call_check_dtype(call, dtype) || !evi_shape_check(shape, dtype, &call->error))
        return false;
    if (!out)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s is NULL", argument);
    if (!evi_array_is_zeroed(out))
        return use_existing(call, argument, out, EVI_OVERWRITES, operand) &&
               evi_call_check_output(call, argument, out, dtype, shape) &&
               check_not_narrower(call, argument, out, dtype) &&
               (call->nested || !(out->flags & EVCL_ARRAY_WEAK) || evi_call_set_weak(call, out, false));
    for (const evi_placement *place = call->places; place && place->out; place++)
        if (place->out == out) {
            *operand = place->operand;
            return true;
        }
    return add_temporary(call, dtype, shape, true, operand) && evi_call_hand_out(call, out, operand);
}

bool evi_call_output(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, evi_operand *operand)
{
    return evi_call_output_to(call, "out", call->out, dtype, shape, operand);
}

bool evi_call_temporary(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, evi_operand *operand)
{
    return add_temporary(call, dtype, shape, false, operand);
}

void evi_call_discard(evi_call *call, int buffer)
{
    if (buffer < 0 || call->inferring || !call->buffers.items[buffer].temporary ||
        call->buffers.items[buffer].spare)
        return;
    call->buffers.items[buffer].spare = true;
    call->buffers.items[buffer].held = false;
    call->spare_buffers++;
}
