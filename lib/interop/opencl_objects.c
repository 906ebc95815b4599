#include "interop/opencl_objects.h"

#include "base/params.h"
#include "runtime/order/event.h"
#include "runtime/order/queue.h"
#include "runtime/order/stand_ins.h"

#include <inttypes.h>

static bool wrap_context(evcl_context **ctx, cl_context cl, cl_device_id id,
                         const evcl_context_params *params, evi_error *error)
{
    if (ctx)
        *ctx = NULL;
    if (!ctx || !cl)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "%s is NULL", ctx ? "the OpenCL context" : "ctx");
    evcl_context_params settings;
    cl_device_id members[EVI_MOST_CONTEXT_DEVICES];
    size_t bytes;
    if (!evi_params_read(&settings, sizeof settings, params, error) ||
        !evi_registry_before_driver_use(error) ||
        !evi_cl_check(error, "clGetContextInfo",
                      clGetContextInfo(cl, CL_CONTEXT_DEVICES, sizeof members, members, &bytes)))
        return false;
    for (size_t i = 0; i < bytes / sizeof(cl_device_id); i++) {
        evi_device device;
        if (id && members[i] != id)
            continue;
        if (!evi_device_query(members[i], &device, error))
            return false;
        if (!device.usable)
            return evi_fail(error, EVCL_ERROR_UNSUPPORTED,
                            "%s is unavailable, has no compiler or is big-endian", device.info.name);
        return evi_context_open(ctx, cl, &device, &settings, error);
    }
    return evi_fail(error, EVCL_ERROR_HANDLE, "the device is not one of the OpenCL context's");
}

evcl_status evcl_context_wrap(evcl_context **ctx, cl_context context, cl_device_id device,
                              const evcl_context_params *params)
{
    evi_error error = {.operation = __func__};
    wrap_context(ctx, context, device, params, &error);
    return evi_error_report(&error);
}

evcl_status evcl_queue_wrap(evcl_queue **q, evcl_context *ctx, cl_command_queue queue,
                            const evcl_queue_params *params)
{
    evi_error error = {.operation = __func__};
    if (!queue)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "the OpenCL queue is NULL");
    return evi_queue_open(q, ctx, queue, params, &error);
}

typedef struct buffer_facts {
    cl_context context;
    cl_mem_object_type type;
    cl_mem_flags flags;
    cl_mem parent;
    size_t offset, bytes;
    void *host;
} buffer_facts;

static bool query_buffer(cl_mem buffer, buffer_facts *facts, evi_error *error)
{
    const struct {
        cl_mem_info name;
        size_t size;
        void *value;
    } queries[] = {
        {CL_MEM_CONTEXT, sizeof(cl_context), &facts->context},
        {CL_MEM_TYPE, sizeof facts->type, &facts->type},
        {CL_MEM_FLAGS, sizeof facts->flags, &facts->flags},
        {CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &facts->parent},
        {CL_MEM_OFFSET, sizeof facts->offset, &facts->offset},
        {CL_MEM_SIZE, sizeof facts->bytes, &facts->bytes},
        {CL_MEM_HOST_PTR, sizeof facts->host, &facts->host},
    };
    for (size_t i = 0; i < EVI_COUNT(queries); i++)
        if (!evi_cl_check(
                error, "clGetMemObjectInfo",
                clGetMemObjectInfo(buffer, queries[i].name, queries[i].size, queries[i].value, NULL)))
            return false;
    return true;
}

bool evi_buffer_wrap(evi_context *context, cl_mem buffer, evi_wrapped_buffer *wrapped, evi_error *error)
{
    buffer_facts facts, whole;
    if (!query_buffer(buffer, &facts, error))
        return false;
    if (facts.context != context->cl)
        return evi_fail(error, EVCL_ERROR_HANDLE, "the buffer belongs to another OpenCL context");
    if (facts.type != CL_MEM_OBJECT_BUFFER || (facts.flags & CL_MEM_WRITE_ONLY))
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "the memory object is an image, or is write-only");
    if ((facts.flags & CL_MEM_USE_HOST_PTR) && (uintptr_t)facts.host % 16 != 0)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "the buffer's host pointer is not aligned to 16 bytes");
    /* A sub-buffer becomes a view of its parent, so that overlap between the two is seen. */
    cl_mem root = facts.parent ? facts.parent : buffer;
    if (!query_buffer(root, &whole, error))
        return false;
    *wrapped = (evi_wrapped_buffer){evi_pool_wrap(&context->pool, root, whole.bytes, error),
                                    {(int64_t)facts.offset, (int64_t)(facts.offset + facts.bytes)},
                                    facts.flags & CL_MEM_READ_ONLY};
    return wrapped->block != NULL;
}

static bool wrap_array(evi_context *context, evcl_array *out, cl_mem buffer, evcl_dtype dtype,
                       const evcl_shape *shape, evi_error *error)
{
    if (!out || !buffer)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "%s is NULL", out ? "the buffer" : "out");
    if (!evi_array_is_zeroed(out))
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "out must be a zeroed array");
    evi_wrapped_buffer wrapped;
    if (!evi_context_check_dtype(context, dtype, error) || !evi_shape_check(shape, dtype, error) ||
        !evi_handles_reserve(&context->handles, 1, error) ||
        !evi_buffer_wrap(context, buffer, &wrapped, error))
        return false;
    int64_t item_size = (int64_t)evi_dtype_size(dtype), needed = evi_shape_count(shape) * item_size,
            bytes = wrapped.range.end - wrapped.range.begin;
    if (needed <= bytes) {
        *out = evi_dense_layout(dtype, shape);
        out->offset = wrapped.range.begin / item_size;
        out->flags = wrapped.read_only ? EVCL_ARRAY_READ_ONLY : 0;
        evi_handles_attach(context, out, wrapped.block, wrapped.range);
    } else {
        evi_error_set(error, EVCL_ERROR_BOUNDS,
                      "shape %s of %s needs %" PRId64 " bytes, but the buffer has %" PRId64,
                      EVI_SHAPE_TEXT(shape), evcl_dtype_name(dtype), needed, bytes);
    }
    evi_pool_disown(&context->pool, wrapped.block);
    return needed <= bytes;
}

evcl_status evcl_array_wrap(evcl_array *out, evcl_context *ctx, cl_mem buffer, evcl_dtype dtype,
                            evcl_shape shape)
{
    evi_error error = {.operation = __func__};
    evi_context *context = evi_context_enter(evi_id_of(ctx), &error);
    if (context) {
        wrap_array(context, out, buffer, dtype, &shape, &error);
        evi_context_leave(context);
    }
    return evi_error_report(&error);
}

cl_mem evcl_array_cl(evcl_array array)
{
    evi_context *context = evi_context_enter(array.private_.context, NULL);
    const evi_handle *handle = evi_handles_find(context, &array);
    cl_mem buffer = handle && handle->block ? handle->block->buffer : NULL;
    if (context)
        evi_context_leave(context);
    return buffer;
}

static evcl_event import(evi_context *context, cl_event event, evi_error *error)
{
    const char *name = "an imported event";
    cl_command_queue queue;
    if (!event)
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "the OpenCL event is NULL");
    if (!event ||
        !evi_cl_check(error, "clGetEventInfo",
                      clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL)))
        return (evcl_event){0};
    cl_int state = evi_cl_event_state(event);
    if (state < CL_COMPLETE)
        evi_failure_explain(&(evi_failure){.code = state, .origin = name}, "the event", error);
    if (state <= CL_COMPLETE)
        return (evcl_event){0};
    if (queue)
        evi_cl_flush(queue);
    const evi_node *root = evi_root_create(context, EVI_NODE_BRIDGE, name, event, error);
    return root ? evi_event_of(context, root->ticket) : (evcl_event){0};
}

evcl_event evcl_event_import(evcl_context *ctx, cl_event event)
{
    evi_error error = {.operation = __func__};
    evcl_event imported = {0};
    evi_context *context = evi_context_enter(evi_id_of(ctx), &error);
    if (context) {
        imported = import(context, event, &error);
        evi_context_leave(context);
    }
    return evi_error_report(&error) == EVCL_OK ? imported : evi_failed_event(error.status);
}

static void export(evi_context *context, cl_event *exported, evcl_event event, evi_error *error)
{
    evi_ticket ticket;
    if (event.private_.context == context->id) /* so that a failure is known */
        evi_dag_poll(context, evi_ticket_of(event), EVI_BY_LIBRARY);
    if (!evi_event_resolve(context, event, "the event", &ticket, error))
        return;
    evi_node *node = evi_dag_find(&context->graph, ticket);
    if (node) {
        cl_event own = evi_node_outside_event(context, node, error);
        if (own && evi_cl_check(error, "clRetainEvent", clRetainEvent(own)))
            *exported = own;
        return;
    }
    cl_int code;
    cl_event complete = clCreateUserEvent(context->cl, &code);
    if (evi_cl_check(error, "clCreateUserEvent", code)) {
        evi_cl_complete(complete);
        *exported = complete;
    }
}

evcl_status evcl_event_export(cl_event *exported, evcl_context *ctx, evcl_event event)
{
    evi_error error = {.operation = __func__};
    if (!exported)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "exported is NULL");
    evi_context *context = exported ? evi_context_enter(evi_id_of(ctx), &error) : NULL;
    if (context) {
        export(context, exported, event, &error);
        evi_context_leave(context);
    }
    return evi_error_report(&error);
}
