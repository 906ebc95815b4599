#include "ops/transfer.h"

#include "base/os.h"
#include "base/scalar.h"
#include "ops/copy.h"
#include "runtime/event.h"

#include <evcl/transfer.h>

#include <stdlib.h>
#include <string.h>

static bool check_host(evi_call *call, const void *host, size_t bytes, evcl_dtype dtype,
                       const evcl_shape *shape)
{
    size_t needed = (size_t)evi_dims_count(shape->ndim, shape->dims, 1) * evcl_dtype_size(dtype);
    if (bytes != needed)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "bytes is %zu, but shape %s of %s takes %zu",
                        bytes, EVI_SHAPE_TEXT(shape), evcl_dtype_name(dtype), needed);
    return host || !bytes || evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "host is NULL");
}

bool evi_upload(evi_call *call, const evi_operand *to, evcl_dtype dtype, void *host)
{
    if (to->view.dtype == dtype && evi_array_is_dense(&to->view))
        return evi_call_add_transfer(call, EVI_COMMAND_UPLOAD, to, host);
    evi_operand staged;
    const evcl_shape shape = evi_array_shape(&to->view);
    return evi_call_temporary(call, dtype, &shape, &staged) &&
           evi_call_add_transfer(call, EVI_COMMAND_UPLOAD, &staged, host) && evi_copy(call, to, &staged);
}

static void *allocate_memory(evi_call *call, size_t bytes)
{
    void *memory = evi_os_allocate_pages(bytes ? bytes : 1);
    if (!memory)
        evi_error_set(&call->error, EVCL_ERROR_OUT_OF_MEMORY, "out of host memory for %zu bytes", bytes);
    return memory;
}

void *evi_call_allocate_memory(evi_call *call, size_t bytes)
{
    call->owned_memory = allocate_memory(call, bytes);
    return call->owned_memory;
}

static evcl_event upload(const char *name, evcl_queue *q, evcl_array *out, evcl_dtype dtype,
                         const evcl_shape *shape, const void *host, size_t bytes, bool copy_now,
                         const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_operand output;
    if (evi_call_begin(&call, name, q, out, wait_for) && !dtype) {
        const evcl_array *existing = evi_call_existing_output(&call);
        if (existing)
            dtype = existing->dtype;
        else
            evi_error_set(&call.error, EVCL_ERROR_DTYPE, "a new array needs the dtype of the host's data");
    }
    if (evi_call_output(&call, dtype, shape, &output) && check_host(&call, host, bytes, dtype, shape) &&
        bytes) {
        void *source = copy_now ? evi_call_allocate_memory(&call, bytes) : (void *)host;
        if (source && copy_now) {
            evi_context_unlock(call.context);
            memcpy(source, host, bytes);
            evi_context_lock(call.context);
        }
        if (source)
            evi_upload(&call, &output, dtype, source);
    }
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
        return evi_call_add_transfer(call, EVI_COMMAND_DOWNLOAD, from, host);
    evi_operand staged;
    const evcl_shape shape = evi_array_shape(&from->view);
    return evi_call_check_dtype(call, from->view.dtype) &&
           evi_call_temporary(call, from->view.dtype, &shape, &staged) && evi_copy(call, &staged, from) &&
           evi_call_add_transfer(call, EVI_COMMAND_DOWNLOAD, &staged, host);
}

evcl_event evcl_download(evcl_queue *q, void *host, size_t bytes, evcl_array x,
                         const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_operand input;
    if (evi_call_begin(&call, __func__, q, NULL, wait_for) && evi_call_input(&call, "x", &x, &input)) {
        const evcl_shape shape = evi_array_shape(&x);
        if (check_host(&call, host, bytes, x.dtype, &shape))
            download(&call, host, &input);
    }
    return evi_call_end(&call);
}

void *evi_call_end_with_fetch(evi_call *call, const evi_operand *from)
{
    void *elements = evi_call_ok(call) ? allocate_memory(call, evcl_nbytes(from->view)) : NULL;
    if (elements)
        download(call, elements, from);
    evcl_event event = evi_call_end(call);
    if (evi_call_ok(call) && evi_event_wait(event, "its download", &call->error))
        return elements;
    free(elements);
    return NULL;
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
