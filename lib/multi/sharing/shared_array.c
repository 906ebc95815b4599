/* Arrays in shared memory: a buffer over that memory on a CPU, and elsewhere a buffer of the pool beside it.
 */
#include "base/params.h"
#include "base/scalar.h"
#include "multi/sharing/segment.h"
#include "runtime/submit/call.h"

#include <stdlib.h>

typedef struct shared_array {
    evi_attachment attachment;
    evi_segment segment;
    evcl_array layout;
    bool in_place; /* the buffer is the memory, and unmaps it when the driver has done with it */
} shared_array;

static void release(evi_attachment *attachment)
{
    shared_array *shared = (shared_array *)attachment;
    if (shared->in_place)
        evi_os_region_close(&shared->segment.region);
    else
        evi_segment_release(&shared->segment);
    free(shared);
}

static void CL_CALLBACK unmap(cl_mem buffer, void *region)
{
    (void)buffer;
    evi_os_region_unmap(region);
    free(region);
}

static evi_block *block_in_place(evi_call *call, shared_array *shared, size_t bytes)
{
    evi_region *region = malloc(sizeof *region);
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    const cl_mem_flags flags = evi_device_buffer_flags(&call->context->device, bytes) | CL_MEM_USE_HOST_PTR;
    cl_mem buffer =
        region ? clCreateBuffer(call->context->cl, flags, bytes, evi_segment_data(&shared->segment), &code)
               : NULL;
    if (buffer) {
        *region = shared->segment.region;
        code = clSetMemObjectDestructorCallback(buffer, unmap, region);
    }
    shared->in_place = evi_cl_check(&call->error, "making a buffer over shared memory", code) && buffer;
    if (shared->in_place)
        return evi_pool_adopt_host(&call->context->pool, buffer, NULL, bytes, &call->error);
    if (buffer)
        clReleaseMemObject(buffer);
    free(region);
    return NULL;
}

static bool check_layout(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, evcl_array *layout)
{
    if (!evi_call_check_dtype(call, dtype) || !evi_shape_check(shape, dtype, &call->error))
        return false;
    *layout = evi_dense_layout(dtype, shape);
    return evi_pool_check_size(call->context, evcl_nbytes(*layout), &call->error);
}

static void plan_output(evi_call *call, shared_array *shared, bool always_copy)
{
    const evi_context *context = call->context;
    size_t bytes = evcl_nbytes(shared->layout);
    evi_operand output;
    if (!bytes || always_copy || context->staging.copier_count ||
        !context->device.quirks.buffers_in_host_pages) {
        const evcl_shape shape = evi_array_shape(&shared->layout);
        evi_call_output(call, shared->layout.dtype, &shape, &output);
        return;
    }
    evi_block *block = block_in_place(call, shared, bytes);
    if (!block)
        return;
    output = (evi_operand){shared->layout, evi_call_add_block(call, block)};
    evi_pool_disown(&call->context->pool, block);
    if (output.buffer >= 0)
        evi_call_hand_out(call, call->out, &output);
}

static bool check_request(evi_call *call, evcl_shared_array_params *params,
                          const evcl_shared_array_params *given)
{
    return evi_call_check_not_recording(call) && evi_call_check_new_output(call) &&
           evi_params_read_padded(params, given, &call->error);
}

/* Opens the handle's segment, or else creates one. The system may take long, so the lock is dropped. */
static shared_array *obtain(evi_call *call, const evcl_array *new_layout, const char *handle)
{
    shared_array *shared = calloc(1, sizeof *shared);
    if (!shared) {
        evi_error_set_host_memory(&call->error);
        return NULL;
    }
    shared->attachment = (evi_attachment){.release = release, .users = 1};
    evi_context_unlock(call->context);
    bool obtained = new_layout ? evi_segment_create(&shared->segment, EVI_SEGMENT_ARRAY,
                                                    evcl_nbytes(*new_layout), &call->error)
                               : evi_segment_open(&shared->segment, EVI_SEGMENT_ARRAY, handle, &call->error);
    evi_context_lock(call->context);
    if (obtained)
        return shared;
    free(shared);
    return NULL;
}

evcl_event evcl_shared_array_create(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape,
                                    const evcl_shared_array_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    evcl_shared_array_params settings;
    evcl_array layout;
    shared_array *shared = NULL;
    if (evi_call_begin(&call, __func__, q, out, wait_for) && check_request(&call, &settings, params) &&
        check_layout(&call, dtype, &shape, &layout) && (shared = obtain(&call, &layout, NULL))) {
        evi_segment_header *header = evi_segment_header_of(&shared->segment);
        header->dtype = dtype;
        header->shape = evi_array_shape(&layout);
        shared->layout = layout;
        plan_output(&call, shared, settings.always_copy);
    }
    return evi_call_end_attaching(&call, (evi_attachment *)shared);
}

static bool read_layout(evi_call *call, shared_array *shared)
{
    const volatile evi_segment_header *header = evi_segment_header_of(&shared->segment);
    const evcl_dtype dtype = header->dtype;
    const evcl_shape shape = header->shape;
    size_t item_size = evcl_dtype_size(dtype);
    int64_t count = item_size ? evi_dims_count(shape.ndim, shape.dims, item_size) : -1;
    if (count < 0 || (size_t)count * item_size != shared->segment.region.bytes - EVI_SEGMENT_HEADER_BYTES)
        return evi_fail(&call->error, EVCL_ERROR_FORMAT,
                        "the shared memory is damaged: its dtype and shape do not match its size");
    return check_layout(call, dtype, &shape, &shared->layout);
}

evcl_event evcl_shared_array_open(evcl_queue *q, evcl_array *out, const char *handle,
                                  const evcl_shared_array_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    evcl_shared_array_params settings;
    shared_array *shared = NULL;
    if (evi_call_begin(&call, __func__, q, out, wait_for) && check_request(&call, &settings, params) &&
        (shared = obtain(&call, NULL, handle)) && read_layout(&call, shared))
        plan_output(&call, shared, settings.always_copy);
    return evi_call_end_attaching(&call, (evi_attachment *)shared);
}

/* For an array that has been checked. */
static const shared_array *shared_of(evi_context *context, const evcl_array *array, const char *argument,
                                     evi_error *error)
{
    const evi_handle *handle = evi_is_scalar(array) ? NULL : evi_handles_find(context, array);
    if (handle && handle->attachment && handle->attachment->release == release)
        return (const shared_array *)handle->attachment;
    evi_error_set(error, EVCL_ERROR_ARGUMENT,
                  "%s is not from evcl_shared_array_create or evcl_shared_array_open", argument);
    return NULL;
}

evcl_status evcl_shared_array_export(evcl_shared_handle *handle, evcl_array x)
{
    evi_error error = {.operation = __func__};
    evi_block *block;
    evi_range extent;
    const shared_array *shared;
    evi_context *context = evi_context_enter(x.private_.context, NULL);
    if (evi_shared_handle_clear(handle, &error) &&
        evi_array_check(context, &x, "x", &block, &extent, &error) &&
        (shared = shared_of(context, &x, "x", &error))) {
        if (evi_same_layout(&x, &shared->layout))
            *handle = evi_segment_handle(&shared->segment);
        else
            evi_error_set(&error, EVCL_ERROR_ARGUMENT,
                          "x is a view, but a handle stands for the whole array");
    }
    if (context)
        evi_context_leave(context);
    return evi_error_report(&error);
}

static bool hand_over(evi_call *call, const char *argument, const evcl_array *array, bool acquire)
{
    evi_operand operand;
    evi_range extent;
    if (!array)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s is NULL", argument);
    if (!evi_call_check_not_recording(call) ||
        !(acquire ? evi_call_writable : evi_call_input)(call, argument, array, &operand))
        return false;
    const shared_array *shared = shared_of(call->context, array, argument, &call->error);
    if (!shared)
        return false;
    /* A copy would also take the gaps, which may be another process's part. */
    if (!evi_array_is_dense(array))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "%s is not contiguous", argument);
    evi_array_extent(array, &extent);
    if (shared->in_place || extent.begin == extent.end)
        return true;
    return evi_call_add_command(call,
                                &(evi_command){.kind = acquire ? EVI_COMMAND_UPLOAD : EVI_COMMAND_DOWNLOAD,
                                               .buffer_count = 1,
                                               .buffers = {operand.buffer},
                                               .host = evi_segment_data(&shared->segment) + extent.begin,
                                               .shared_host = true,
                                               .offset = (size_t)extent.begin,
                                               .bytes = (size_t)(extent.end - extent.begin)});
}

evcl_event evcl_shared_array_publish(evcl_queue *q, evcl_array x, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, NULL, wait_for))
        hand_over(&call, "x", &x, false);
    return evi_call_end(&call);
}

evcl_event evcl_shared_array_acquire(evcl_queue *q, evcl_array *out, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        hand_over(&call, "out", out, true);
    return evi_call_end(&call);
}
