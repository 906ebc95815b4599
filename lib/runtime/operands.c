/* The arrays of a call: checking inputs and outputs, and making temporaries. */
#include "runtime/call.h"

#include "base/scalar.h"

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

bool evi_call_add_access(evi_call *call, int buffer, evi_range range, bool write)
{
    return range.begin == range.end ||
           evi_vector_push(&call->accesses, (evi_call_access){buffer, write, range}) ||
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
    return write || !block->spoiled_by ||
           evi_fail(&call->error, block->spoiled_by->error.status,
                    "%s was not written, because of an error on another queue: %s", argument,
                    block->spoiled_by->error.message);
}

static void summarise(evi_call *call, const evcl_array *array, evi_range extent)
{
    if (call->context->trace || call->step)
        evi_summary_add(&call->summary, array, extent);
}

static bool use_existing(evi_call *call, const char *argument, const evcl_array *array, bool write,
                         evi_operand *operand)
{
    evi_block *block;
    evi_range extent;
    if (!check(call, argument, array, &block, &extent))
        return false;
    if (write && (evi_is_scalar(array) || (array->flags & EVCL_ARRAY_READ_ONLY)))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s is %s", argument,
                        evi_is_scalar(array) ? "a scalar" : "read-only");
    operand->view = *array;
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
           evi_call_add_access(call, operand->buffer, extent, write);
}

bool evi_call_writable(evi_call *call, const char *argument, const evcl_array *array, evi_operand *operand)
{
    return use_existing(call, argument, array, true, operand);
}

bool evi_call_input(evi_call *call, const char *argument, const evcl_array *array, evi_operand *operand)
{
    return use_existing(call, argument, array, false, operand);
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
    evi_new_output *output = &call->new_outputs.items[call->new_outputs.count++];
    output->out = out;
    output->operand = *operand;
    return true;
}

bool evi_call_output_to(evi_call *call, const char *argument, evcl_array *out, evcl_dtype dtype,
                        const evcl_shape *shape, evi_operand *operand)
{
    if (!evi_call_check_dtype(call, dtype) || !evi_shape_check(shape, dtype, &call->error))
        return false;
    if (!out)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s is NULL", argument);
    if (!evi_array_is_zeroed(out))
        return use_existing(call, argument, out, true, operand) &&
               evi_call_check_output(call, argument, out, dtype, shape);
    if (!evi_call_temporary(call, dtype, shape, operand))
        return false;
    summarise(
        call, &operand->view,
        (evi_range){0, operand->buffer < 0 ? 0 : (int64_t)call->buffers.items[operand->buffer].new_bytes});
    return evi_call_hand_out(call, out, operand);
}

bool evi_call_output(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, evi_operand *operand)
{
    return evi_call_output_to(call, "out", call->out, dtype, shape, operand);
}

static int take_spare(evi_call *call, uint64_t bytes)
{
    for (size_t i = 0; call->spare_buffers && i < call->buffers.count; i++)
        if (call->buffers.items[i].spare && call->buffers.items[i].new_bytes == bytes) {
            call->buffers.items[i].spare = false;
            call->spare_buffers--;
            return (int)i;
        }
    return EVI_NO_BUFFER;
}

bool evi_call_temporary(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, evi_operand *operand)
{
    if (!evi_call_ok(call) || !evi_shape_check(shape, dtype, &call->error))
        return false;
    operand->view = evi_dense_layout(dtype, shape);
    uint64_t bytes = (uint64_t)evi_array_size(&operand->view) * evi_dtype_size(dtype);
    operand->buffer = take_spare(call, bytes);
    if (!bytes || operand->buffer >= 0) /* drivers refuse buffers of no bytes */
        return true;
    operand->buffer = (int)call->buffers.count;
    return evi_pool_check_size(call->context, bytes, &call->error) &&
           (evi_vector_push(&call->buffers, (evi_call_buffer){.new_bytes = bytes}) ||
            evi_fail_host_memory(&call->error));
}

void evi_call_discard(evi_call *call, int buffer)
{
    if (buffer < 0 || !call->buffers.items[buffer].new_bytes || call->buffers.items[buffer].spare)
        return;
    call->buffers.items[buffer].spare = true;
    call->spare_buffers++;
}
