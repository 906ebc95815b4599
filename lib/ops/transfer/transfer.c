#include "ops/transfer/transfer.h"

#include "base/scalar.h"
#include "launch/copy.h"
#include "runtime/memory/pool_policy.h"
#include "runtime/order/event.h"

#include <evcl/transfer.h>

#include <stdlib.h>
#include <string.h>

bool evi_check_host(evi_call *call, const void *host, size_t bytes, evcl_dtype dtype, const evcl_shape *shape)
{
    size_t needed = (size_t)evi_shape_count(shape) * evi_dtype_size(dtype);
    if (bytes != needed)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "bytes is %zu, but shape %s of %s takes %zu",
                        bytes, EVI_SHAPE_TEXT(shape), evcl_dtype_name(dtype), needed);
    return host || !bytes || evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "host is NULL");
}

/* Nothing else can touch the call's own memory, and its address may have had earlier uses. */
static bool is_private(const evi_call *call, const void *host)
{
    for (size_t i = 0; i < call->buffers.count; i++)
        if (call->buffers.items[i].block && !call->buffers.items[i].block->buffer &&
            call->buffers.items[i].block->host == host)
            return true;
    return false;
}

/* Orders the transfer with others over the same host memory, and keeps that memory if it is evcl's. */
static bool use_host(evi_call *call, evi_block *allocation, const void *host, int64_t bytes, bool write)
{
    evi_access_kind kind = write ? EVI_OVERWRITES : EVI_READS;
    if (!evi_call_add_access(call, EVI_HOST_MEMORY, evi_range_at(host, (size_t)bytes), kind) || !allocation)
        return evi_call_ok(call);
    int buffer = evi_call_add_block(call, allocation);
    int64_t offset = (const char *)host - (const char *)allocation->host;
    bool mirrored = call->context->device.info.shares_host_memory; /* so kernels may use it too */
    return buffer >= 0 &&
           (!mirrored || (evi_call_check_available(call, "the host memory", allocation, write) &&
                          evi_call_add_access(call, buffer, (evi_range){offset, offset + bytes}, kind)));
}

/* Between the host and a dense operand. */
static bool add_transfer(evi_call *call, bool upload, const evi_operand *operand, void *host)
{
    evi_range extent;
    evi_array_extent(&operand->view, &extent);
    size_t bytes = (size_t)(extent.end - extent.begin);
    const evi_context *context = call->context;
    evi_block *allocation = evi_host_memory_find(&context->host_memory, host, bytes);
    bool private_host = is_private(call, host);
    if (!bytes || (!private_host && !use_host(call, allocation, host, (int64_t)bytes, !upload)))
        return evi_call_ok(call);
    if (allocation && allocation == call->buffers.items[operand->buffer].block) {
        int64_t offset = (char *)host - (char *)allocation->host;
        if (offset != extent.begin && evi_ranges_meet(extent, (evi_range){offset, offset + (int64_t)bytes}))
            return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                            "the host memory overlaps the array that mirrors it, at another position");
        /* A GPU's driver must still hear of it, and sees for itself that there is nothing to copy. */
        if (offset == extent.begin && context->device.quirks.buffers_in_host_pages)
            return true;
    }
    return evi_call_add_command(call,
                                &(evi_command){.kind = upload ? EVI_COMMAND_UPLOAD : EVI_COMMAND_DOWNLOAD,
                                               .buffer_count = 1,
                                               .buffers = {operand->buffer},
                                               .host = host,
                                               .pinned = allocation != NULL,
                                               .private_host = private_host,
                                               .offset = (size_t)extent.begin,
                                               .bytes = bytes});
}

bool evi_upload(evi_call *call, const evi_operand *to, evcl_dtype dtype, void *host)
{
    if (to->view.dtype == dtype && evi_array_is_dense(&to->view))
        return add_transfer(call, true, to, host);
    evi_operand staged;
    const evcl_shape shape = evi_array_shape(&to->view);
    return evi_call_temporary(call, dtype, &shape, &staged) && add_transfer(call, true, &staged, host) &&
           evi_copy(call, to, &staged);
}

static void *allocate_memory(evi_call *call, size_t bytes)
{
    void *memory = evi_os_allocate_large(bytes ? bytes : 1);
    if (!memory && evi_pools_give_way(call->context))
        memory = evi_os_allocate_large(bytes ? bytes : 1);
    if (!memory)
        evi_error_set(&call->error, EVCL_ERROR_OUT_OF_MEMORY, "out of host memory for %zu bytes", bytes);
    return memory;
}

void *evi_call_allocate_memory(evi_call *call, size_t bytes)
{
    void *memory = allocate_memory(call, bytes);
    evi_block *block =
        memory ? evi_pool_adopt_host(&call->context->pool, NULL, memory, bytes, &call->error) : NULL;
    if (!block)
        return NULL;
    bool added = evi_call_add_block(call, block) >= 0;
    evi_pool_disown(&call->context->pool, block);
    return added ? memory : NULL;
}

bool evi_plan_upload(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, const void *host,
                     size_t bytes, bool copy_now)
{
    evi_operand output;
    const evcl_array *existing = dtype ? NULL : evi_call_existing_output(call);
    if (!dtype && !existing)
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "a new array needs the dtype of the host's data");
    dtype = existing ? existing->dtype : dtype;
    if (!evi_call_output(call, dtype, shape, &output) || !evi_check_host(call, host, bytes, dtype, shape) ||
        !bytes || call->inferring)
        return evi_call_ok(call);
    void *source = copy_now ? evi_call_allocate_memory(call, bytes) : (void *)host;
    if (source && copy_now) {
        evi_context_unlock(call->context);
        memcpy(source, host, bytes);
        evi_context_lock(call->context);
    }
    return source && evi_upload(call, &output, dtype, source);
}

static evcl_event upload(const char *name, evcl_queue *q, evcl_array *out, evcl_dtype dtype,
                         const evcl_shape *shape, const void *host, size_t bytes, bool copy_now,
                         const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, name, q, out, wait_for))
        evi_plan_upload(&call, dtype, shape, host, bytes, copy_now);
    return evi_call_end(&call);
}

evcl_event evcl_upload(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape, const void *host,
                       size_t bytes, const evcl_wait_list *wait_for)
{
    return upload(__func__, q, out, dtype, &shape, host, bytes, false, wait_for);
}

evcl_event evcl_upload_now(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape,
                           const void *host, size_t bytes, const evcl_wait_list *wait_for)
{
    return upload(__func__, q, out, dtype, &shape, host, bytes, true, wait_for);
}

static bool download(evi_call *call, void *host, const evi_operand *from)
{
    if (!evi_is_scalar(&from->view) && evi_array_is_dense(&from->view))
        return add_transfer(call, false, from, host);
    evi_operand staged;
    const evcl_shape shape = evi_array_shape(&from->view);
    return evi_call_check_dtype(call, from->view.dtype) &&
           evi_call_temporary(call, from->view.dtype, &shape, &staged) && evi_copy(call, &staged, from) &&
           add_transfer(call, false, &staged, host);
}

evcl_event evcl_download(evcl_queue *q, void *host, size_t bytes, evcl_array x,
                         const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_operand input;
    if (evi_call_begin(&call, __func__, q, NULL, wait_for) && evi_call_input(&call, "x", &x, &input)) {
        const evcl_shape shape = evi_array_shape(&x);
        if (evi_check_host(&call, host, bytes, x.dtype, &shape))
            download(&call, host, &input);
    }
    return evi_call_end(&call);
}

void *evi_call_end_with_fetch(evi_call *call, const evi_operand *from)
{
    void *elements =
        evi_call_check_not_recording(call) ? allocate_memory(call, evcl_nbytes(from->view)) : NULL;
    if (elements)
        download(call, elements, from);
    call->needs_clean_data = true;
    evcl_event event = evi_call_end(call);
    if (evi_call_ok(call) && evi_event_wait(event, "its download", &call->error))
        return elements;
    free(elements);
    return NULL;
}

/* The device is idle until the host has these few bytes. They arrive sooner in the pinned memory of a fault
 * slot, where there is any. */
static bool fetch(evi_call *call, void *host, const evi_operand *from)
{
    evi_faults *faults = &call->context->faults;
    const size_t bytes = evcl_nbytes(from->view);
    cl_int code;
    evi_fault_slot *slot =
        faults->pinned && bytes <= sizeof(evi_fault) ? evi_fault_slot_take(call->context, &code) : NULL;
    const bool fetched = download(call, slot ? &slot->downloaded : host, from) && evi_call_pause(call);
    if (slot) {
        memcpy(host, &slot->downloaded, bytes);
        slot->downloaded = (evi_fault){0};
        evi_fault_slot_return(faults, slot);
    }
    return fetched;
}

bool evi_call_fetch_now(evi_call *call, int64_t *lengths, const evi_operand *from)
{
    if (!evi_call_check_not_recording(call) || !call->inferring)
        return evi_call_ok(call) && fetch(call, lengths, from);
    for (int64_t i = 0; i < evi_array_size(&from->view); i++)
        lengths[i] = 1;
    call->guesses++;
    return true;
}

evcl_status evi_report_late(evcl_queue *q, const evi_error *error)
{
    evi_queue *queue = error->status == EVCL_OK ? NULL : evi_queue_enter(evi_id_of(q), NULL);
    if (queue) {
        evi_queue_keep_error(queue, error);
        evi_queue_leave(queue);
    }
    return evi_error_report(error);
}
