#include "interop/dlpack_abi.h"
#include "interop/opencl_objects.h"
#include "runtime/submit/external_access.h"

#include <evcl/dlpack.h>

#include <inttypes.h>
#include <stdlib.h>

static const uint8_t type_codes[] = {[EVI_KIND_BOOL] = EVI_DL_BOOL,
                                     [EVI_KIND_UNSIGNED] = EVI_DL_UINT,
                                     [EVI_KIND_SIGNED] = EVI_DL_INT,
                                     [EVI_KIND_FLOAT] = EVI_DL_FLOAT,
                                     [EVI_KIND_COMPLEX] = EVI_DL_COMPLEX};

/* The consumer gets one of the two structs. */
typedef struct exported {
    struct DLManagedTensorVersioned versioned;
    struct DLManagedTensor legacy;
    evcl_array view;  /* whose shape and strides the consumer sees */
    evcl_array share; /* keeps the buffer from the pool */

    /* These outlast the context. */
    cl_mem buffer;
    cl_context cl; /* on Intel's CPU runtime a buffer does not keep it usable */
    evi_attachment *attachment;
} exported;

static void delete_exported(exported *tensor)
{
    evi_error forked = {0};
    if (evi_registry_before_driver_use(&forked)) {
        evcl_free(&tensor->share);
        if (tensor->buffer)
            clReleaseMemObject(tensor->buffer);
        evi_attachment_drop(tensor->attachment);
        if (tensor->cl)
            clReleaseContext(tensor->cl);
    }
    free(tensor);
}

static void delete_versioned(struct DLManagedTensorVersioned *self)
{
    if (self)
        delete_exported(self->manager);
}

static void delete_legacy(struct DLManagedTensor *self)
{
    if (self)
        delete_exported(self->manager);
}

static bool find_device_position(evi_call *call, int32_t *position)
{
    cl_device_id members[EVI_MOST_CONTEXT_DEVICES];
    size_t bytes = 0;
    cl_int code = clGetContextInfo(call->context->cl, CL_CONTEXT_DEVICES, sizeof members, members, &bytes);
    *position = 0;
    for (size_t i = 0; code == CL_SUCCESS && i < bytes / sizeof(cl_device_id); i++)
        if (members[i] == call->context->device.id)
            *position = (int32_t)i;
    return evi_cl_check(&call->error, "clGetContextInfo", code);
}

static void describe(exported *tensor, int32_t device)
{
    evcl_array *view = &tensor->view;
    size_t item_size = evi_dtype_size(view->dtype);
    const evi_dl_tensor described = {
        .data = tensor->buffer,
        .device_type = EVI_DL_OPENCL,
        .device_id = device,
        .ndim = view->ndim,
        .type_code = view->dtype == EVCL_BFLOAT16 ? EVI_DL_BFLOAT : type_codes[evi_dtype_kind(view->dtype)],
        .bits = (uint8_t)(8 * item_size),
        .lanes = 1,
        .shape = view->shape,
        .strides = view->strides,
        .byte_offset = tensor->buffer ? (uint64_t)view->offset * item_size : 0};
    tensor->legacy = (struct DLManagedTensor){described, tensor, delete_legacy};
    tensor->versioned =
        (struct DLManagedTensorVersioned){.major = EVI_DL_MAJOR_VERSION,
                                          .manager = tensor,
                                          .deleter = delete_versioned,
                                          .flags = view->flags & EVCL_ARRAY_READ_ONLY ? EVI_DL_READ_ONLY : 0,
                                          .tensor = described};
}

static bool plan_export(evi_call *call, exported *tensor, const evcl_array *x, bool legacy)
{
    evi_operand operand;
    int32_t device;
    bool read_only = x->flags & EVCL_ARRAY_READ_ONLY;
    /* It is read in any case, so an error that left it unwritten must stop the export. */
    if (!evi_call_check_not_recording(call) || !evi_call_lend(call, "x", x, false, &operand) ||
        (!read_only && !evi_call_lend(call, "x", x, true, &operand)) || !find_device_position(call, &device))
        return false;
    if (legacy && read_only)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "x is read-only, which a legacy tensor cannot say; use evcl_to_dlpack, or a copy");
    tensor->view = *x;
    cl_mem buffer = operand.buffer < 0 ? NULL : call->buffers.items[operand.buffer].block->buffer;
    if (buffer && !evi_cl_check(&call->error, "clRetainMemObject", clRetainMemObject(buffer)))
        return false;
    tensor->buffer = buffer;
    if (!evi_cl_check(&call->error, "clRetainContext", clRetainContext(call->context->cl)))
        return false;
    tensor->cl = call->context->cl;
    tensor->attachment = evi_handles_find(call->context, x)->attachment;
    if (tensor->attachment)
        tensor->attachment->users++;
    describe(tensor, device);
    return evi_call_hand_out(call, &tensor->share, &operand);
}

/* *tensor is NULL after a failure. */
static evcl_event export(const char *name, evcl_queue *q, exported **tensor, bool has_place,
                         const evcl_array *x, bool legacy, const evcl_wait_list *wait_for)
{
    evi_call call;
    *tensor = calloc(1, sizeof **tensor);
    if (evi_call_begin(&call, name, q, NULL, wait_for) &&
        (has_place || evi_fail(&call.error, EVCL_ERROR_ARGUMENT, "tensor is NULL")) &&
        (*tensor || evi_fail_host_memory(&call.error)))
        plan_export(&call, *tensor, x, legacy);
    evcl_event event = evi_call_end(&call);
    if (*tensor && !evi_call_ok(&call)) {
        delete_exported(*tensor);
        *tensor = NULL;
    }
    return event;
}

evcl_event evcl_to_dlpack(evcl_queue *q, struct DLManagedTensorVersioned **tensor, evcl_array x,
                          const evcl_wait_list *wait_for)
{
    exported *made;
    evcl_event event = export(__func__, q, &made, tensor != NULL, &x, false, wait_for);
    if (tensor)
        *tensor = made ? &made->versioned : NULL;
    return event; /* NOLINT(clang-analyzer-unix.Malloc): nothing is made without a place for it */
}

evcl_event evcl_to_dlpack_legacy(evcl_queue *q, struct DLManagedTensor **tensor, evcl_array x,
                                 const evcl_wait_list *wait_for)
{
    exported *made;
    evcl_event event = export(__func__, q, &made, tensor != NULL, &x, true, wait_for);
    if (tensor)
        *tensor = made ? &made->legacy : NULL;
    return event; /* NOLINT(clang-analyzer-unix.Malloc): as above */
}

/* One of the two pointers is set. */
typedef struct imported {
    evi_attachment attachment;
    struct DLManagedTensorVersioned *versioned;
    struct DLManagedTensor *legacy;
} imported;

static void release_imported(evi_attachment *attachment)
{
    imported *tensor = (imported *)attachment;
    if (tensor->versioned && tensor->versioned->deleter)
        tensor->versioned->deleter(tensor->versioned);
    if (tensor->legacy && tensor->legacy->deleter)
        tensor->legacy->deleter(tensor->legacy);
    free(tensor);
}

static evcl_dtype dtype_of(const evi_dl_tensor *tensor)
{
    if (tensor->type_code == EVI_DL_BFLOAT && tensor->lanes == 1 && tensor->bits == 16)
        return EVCL_BFLOAT16;
    for (size_t kind = 0; kind < EVI_COUNT(type_codes); kind++)
        if (type_codes[kind] == tensor->type_code && tensor->lanes == 1 && tensor->bits % 8 == 0)
            return evi_dtype_of((evi_kind)kind, tensor->bits / 8);
    return EVCL_DTYPE_DEFAULT;
}

/* All but the offset. */
static bool read_layout(evi_call *call, const evi_dl_tensor *tensor, evcl_array *layout)
{
    evi_error *error = &call->error;
    evcl_dtype dtype = dtype_of(tensor);
    if (tensor->device_type != EVI_DL_OPENCL)
        return evi_fail(error, EVCL_ERROR_UNSUPPORTED, "the tensor's device type is %d, not kDLOpenCL (%d)",
                        tensor->device_type, EVI_DL_OPENCL);
    if (!dtype)
        return evi_fail(error, EVCL_ERROR_DTYPE,
                        "no dtype has the tensor's type code %d, %d bits and %d lanes", tensor->type_code,
                        tensor->bits, tensor->lanes);
    if (tensor->ndim < 0 || tensor->ndim > EVCL_MAX_DIMS)
        return evi_fail(error, EVCL_ERROR_SHAPE, "the tensor has %d axes, but an array has from 0 to %d",
                        tensor->ndim, EVCL_MAX_DIMS);
    if (tensor->ndim && !tensor->shape)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "the tensor's shape is NULL");
    evcl_shape shape = {.ndim = tensor->ndim};
    for (int axis = 0; axis < shape.ndim; axis++)
        shape.dims[axis] = tensor->shape[axis];
    if (!evi_call_check_dtype(call, dtype) || !evi_shape_check(&shape, dtype, error))
        return false;
    *layout = evi_dense_layout(dtype, &shape);
    /* A stride that is never taken may be anything. */
    for (int axis = 0; tensor->strides && evi_shape_count(&shape) && axis < shape.ndim; axis++)
        if (shape.dims[axis] > 1)
            layout->strides[axis] = tensor->strides[axis];
    return true;
}

static bool place_in_buffer(evi_call *call, const evi_dl_tensor *tensor, evi_operand *operand)
{
    evcl_array *view = &operand->view;
    evi_wrapped_buffer wrapped;
    if (!tensor->data)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "the tensor has elements, but its data is NULL");
    if (!evi_buffer_wrap(call->context, tensor->data, &wrapped, &call->error))
        return false;
    operand->buffer = evi_call_add_block(call, wrapped.block);
    evi_pool_disown(&call->context->pool, wrapped.block);
    if (operand->buffer < 0)
        return false;
    size_t item_size = evi_dtype_size(view->dtype);
    if (tensor->byte_offset % item_size != 0)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "the tensor's byte_offset, %" PRIu64 ", is not aligned for %s", tensor->byte_offset,
                        evcl_dtype_name(view->dtype));
    int64_t bytes = wrapped.range.end - wrapped.range.begin;
    view->offset =
        (wrapped.range.begin + (int64_t)EVI_MIN(tensor->byte_offset, (uint64_t)bytes)) / (int64_t)item_size;
    view->flags |= wrapped.read_only ? EVCL_ARRAY_READ_ONLY : 0;
    evi_range extent;
    if (!evi_array_extent(view, &extent) || !evi_range_covers(wrapped.range, extent))
        return evi_fail(&call->error, EVCL_ERROR_BOUNDS,
                        "the tensor, of shape %s at byte %" PRIu64 ", reaches outside its buffer of %" PRId64
                        " bytes",
                        EVI_ARRAY_SHAPE_TEXT(view), tensor->byte_offset, bytes);
    return evi_call_check_available(call, "the tensor's buffer", wrapped.block, true) &&
           evi_call_add_access(call, operand->buffer, extent, EVI_UPDATES);
}

static bool plan_import(evi_call *call, const imported *from)
{
    const struct DLManagedTensorVersioned *versioned = from->versioned;
    if (!versioned && !from->legacy)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "tensor is NULL");
    if (versioned && versioned->major != EVI_DL_MAJOR_VERSION)
        return evi_fail(&call->error, EVCL_ERROR_UNSUPPORTED, "the tensor is of DLPack %" PRIu32 ", not %d",
                        versioned->major, EVI_DL_MAJOR_VERSION);
    const evi_dl_tensor *tensor = versioned ? &versioned->tensor : &from->legacy->tensor;
    evi_operand operand = {.buffer = EVI_NO_BUFFER};
    if (!evi_call_check_not_recording(call) || !evi_call_check_new_output(call) ||
        !read_layout(call, tensor, &operand.view))
        return false;
    operand.view.flags = versioned && (versioned->flags & EVI_DL_READ_ONLY) ? EVCL_ARRAY_READ_ONLY : 0;
    return (!evi_array_size(&operand.view) || place_in_buffer(call, tensor, &operand)) &&
           evi_call_hand_out(call, call->out, &operand);
}

static evcl_event import(const char *name, evcl_queue *q, evcl_array *out,
                         struct DLManagedTensorVersioned *versioned, struct DLManagedTensor *legacy,
                         const evcl_wait_list *wait_for)
{
    evi_call call;
    imported *tensor = malloc(sizeof *tensor);
    if (evi_call_begin(&call, name, q, out, wait_for) && (tensor || evi_fail_host_memory(&call.error))) {
        *tensor = (imported){{.release = release_imported, .users = 1}, versioned, legacy};
        plan_import(&call, tensor);
    }
    evcl_event event = evi_call_end(&call);
    if (evi_call_ok(&call))
        evi_attachment_give((evi_attachment *)tensor, out);
    else
        free(tensor);
    return event;
}

evcl_event evcl_from_dlpack(evcl_queue *q, evcl_array *out, struct DLManagedTensorVersioned *tensor,
                            const evcl_wait_list *wait_for)
{
    return import(__func__, q, out, tensor, NULL, wait_for);
}

evcl_event evcl_from_dlpack_legacy(evcl_queue *q, evcl_array *out, struct DLManagedTensor *tensor,
                                   const evcl_wait_list *wait_for)
{
    return import(__func__, q, out, NULL, tensor, wait_for);
}
