/* The two ways to get an array over memory that exists already: a mirror of host memory, and a cached upload.
 */
#include "base/hash.h"
#include "ops/transfer/transfer.h"
#include "runtime/submit/submit.h"

#include <evcl/host_memory.h>
#include <evcl/transfer.h>

static bool check_new_array(evi_call *call, evcl_dtype dtype, const evcl_shape *shape)
{
    return evi_call_check_new_output(call) && evi_call_check_dtype(call, dtype) &&
           evi_shape_check(shape, dtype, &call->error);
}

static bool mirror(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, const void *host)
{
    if (!check_new_array(call, dtype, shape))
        return false;
    evcl_array layout = evi_dense_layout(dtype, shape);
    size_t bytes = evcl_nbytes(layout), item_size = evi_dtype_size(dtype);
    evi_block *allocation = evi_host_memory_find(&call->context->host_memory, host, bytes);
    if (bytes && !allocation)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "the %zu bytes at host do not lie within one allocation of evcl_host_alloc", bytes);
    if ((uintptr_t)host % item_size != 0)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "host is not aligned for %s",
                        evcl_dtype_name(dtype));
    evi_operand output;
    if (!bytes || !call->context->device.info.shares_host_memory)
        return evi_call_output(call, dtype, shape, &output);
    layout.offset = ((const char *)host - (const char *)allocation->host) / (int64_t)item_size;
    const evi_operand mirror = {layout, evi_call_add_block(call, allocation)};
    return mirror.buffer >= 0 && evi_call_hand_out(call, call->out, &mirror);
}

evcl_event evcl_mirror(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape, void *host,
                       const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        mirror(&call, dtype, &shape, host);
    return evi_call_end(&call);
}

/* An upload of its own, without the caller's wait list, since later callers follow it too. It owns its blocks
 * until it is released. */
static bool upload_afresh(evi_call *upload, const void *host, size_t bytes, evi_cached_upload *entry)
{
    evcl_array unused = {0};
    upload->out = &unused;
    bool planned = evi_plan_upload(upload, EVCL_UINT8, &EVCL_SHAPE((int64_t)bytes), host, bytes, true);
    upload->out = NULL;
    if (planned)
        entry->ticket = evi_submit(upload);
    if (!evi_call_ok(upload))
        return false;
    entry->device = upload->buffers.items[0].block;
    entry->content = upload->buffers.items[1].block;
    evi_upload_cache_add(upload->context, entry);
    return true;
}

static void upload_cached(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, const void *host,
                          size_t bytes)
{
    evcl_array layout = evi_dense_layout(dtype, shape);
    layout.flags = EVCL_ARRAY_READ_ONLY;
    if (!bytes) {
        evi_call_hand_out(call, call->out, &(evi_operand){layout, EVI_NO_BUFFER});
        return;
    }
    evi_context_unlock(call->context);
    evi_cached_upload fresh = {.hash = evi_hash(host, bytes, 0)};
    evi_context_lock(call->context);

    evi_call upload;
    evi_call_init(&upload, call->error.operation, call->queue);
    const evi_cached_upload *entry = evi_upload_cache_find(call->context, fresh.hash, host, bytes);
    if (!entry && upload_afresh(&upload, host, bytes, &fresh))
        entry = &fresh;
    const evi_operand shared = {layout, entry ? evi_call_add_block(call, entry->device) : EVI_NO_BUFFER};
    if (!entry)
        call->error = upload.error;
    else if (shared.buffer >= 0 && evi_call_hand_out(call, call->out, &shared) &&
             evi_call_add_access(call, shared.buffer, (evi_range){0, (int64_t)bytes}, EVI_READS) &&
             !evi_vector_push(&call->edges, entry->ticket))
        evi_error_set_host_memory(&call->error);
    evi_call_release(&upload);
}

evcl_event evcl_upload_cached(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape,
                              const void *host, size_t bytes, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for) && evi_call_check_not_recording(&call) &&
        check_new_array(&call, dtype, &shape) && evi_check_host(&call, host, bytes, dtype, &shape))
        upload_cached(&call, dtype, &shape, host, bytes);
    return evi_call_end(&call);
}
