#include "user/raw/images.h"

#include "launch/copy.h"
#include "runtime/submit/external.h"
#include "user/raw/markers.h"

#include <evcl/raw_kernel.h>

#include <inttypes.h>

/* 0 if there is none. */
static cl_channel_type channel_type(evcl_dtype dtype, bool normalized)
{
    static const cl_channel_type types[EVI_DTYPE_END][2] = {
        [EVCL_INT8] = {CL_SIGNED_INT8, CL_SNORM_INT8},
        [EVCL_INT16] = {CL_SIGNED_INT16, CL_SNORM_INT16},
        [EVCL_INT32] = {CL_SIGNED_INT32},
        [EVCL_UINT8] = {CL_UNSIGNED_INT8, CL_UNORM_INT8},
        [EVCL_UINT16] = {CL_UNSIGNED_INT16, CL_UNORM_INT16},
        [EVCL_UINT32] = {CL_UNSIGNED_INT32},
        [EVCL_FLOAT16] = {CL_HALF_FLOAT},
        [EVCL_FLOAT32] = {CL_FLOAT}};
    return types[dtype][normalized];
}

static bool device_has_format(const evi_context *context, const struct evi_image_form *form)
{
    cl_image_format formats[256];
    cl_uint count = 0;
    cl_int code;
    EVI_CL_INSIST(code, clGetSupportedImageFormats(context->cl, CL_MEM_READ_WRITE, evi_image_type(form->rank),
                                                   EVI_COUNT(formats), formats, &count));
    for (cl_uint i = 0; i < EVI_MIN(count, EVI_COUNT(formats)); i++)
        if (formats[i].image_channel_order == form->order && formats[i].image_channel_data_type == form->type)
            return true;
    return false;
}

static bool take_extents(evi_raw_image *image, evi_call *call)
{
    static const cl_device_info limits[2][3] = {
        {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT},
        {CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH}};
    const int64_t rank = image->form.rank;
    for (int i = 0; i < rank; i++) {
        size_t limit = evi_cl_device_number(call->context->device.id, limits[rank == 3][i]);
        image->form.extents[i] = image->operand.view.shape[rank - 1 - i];
        if ((size_t)image->form.extents[i] > limit)
            return evi_fail(
                &call->error, EVCL_ERROR_UNSUPPORTED,
                "%s has shape %s, but axis %" PRId64 " of this device's images is at most %zu long",
                image->parameter->name, EVI_ARRAY_SHAPE_TEXT(&image->operand.view), rank - 1 - i, limit);
    }
    return true;
}

bool evi_raw_image_bind(evi_raw_image *image, evi_call *call, const evi_parameter *parameter,
                        const evcl_array *array)
{
    const char *name = parameter->name;
    image->parameter = parameter;
    if (!evi_call_input(call, name, array, &image->operand) ||
        (parameter->written && !evi_call_writable(call, name, array, &image->operand)))
        return false;
    if (parameter->written && evi_may_overlap_itself(array))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "the elements of %s may overlap each other", name);
    const int rank = (int)parameter->facts.lanes;
    const int64_t channels = array->ndim == rank ? 1 : array->ndim == rank + 1 ? array->shape[rank] : 0;
    if (channels != 1 && channels != 2 && channels != 4)
        return evi_fail(
            &call->error, EVCL_ERROR_SHAPE,
            "%s %s takes %d axes, and perhaps a last one of 1, 2 or 4 channels; it was given shape %s",
            parameter->type, name, rank, EVI_ARRAY_SHAPE_TEXT(array));
    const bool normalized = array->flags & EVI_MARKER_NORMALIZED;
    image->form = (struct evi_image_form){.rank = rank,
                                          .order = channels == 1   ? CL_R
                                                   : channels == 2 ? CL_RG
                                                                   : CL_RGBA,
                                          .type = channel_type(array->dtype, normalized),
                                          .extents = {1, 1, 1}};
    if (!image->form.type)
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "%s is an image, which cannot be of %s%s", name,
                        normalized ? "normalized " : "", evcl_dtype_name(array->dtype));
    if (!device_has_format(call->context, &image->form))
        return evi_fail(&call->error, EVCL_ERROR_UNSUPPORTED,
                        "the device has no %s with %" PRId64 " channels of %s%s, as %s would need",
                        parameter->type, channels, normalized ? "normalized " : "",
                        evcl_dtype_name(array->dtype), name);
    return take_extents(image, call);
}

/* A view that is not contiguous passes through the token's memory. */
static bool transfer(evi_call *call, const evi_raw_image *image, size_t slot, bool inward)
{
    const bool direct = evi_array_is_dense(&image->operand.view);
    const evi_operand *const operands[] = {direct ? &image->operand : &image->token, &image->token};
    const evi_image_copy copy = {image->form, (int64_t)slot,
                                 (int64_t)evi_dtype_size(image->operand.view.dtype), inward};
    int64_t numbers[sizeof copy / sizeof(int64_t)];
    memcpy(numbers, &copy, sizeof copy);
    return (direct || !inward || evi_copy(call, &image->token, &image->operand)) &&
           evi_call_add_external(call, &evi_image_copier, operands, EVI_COUNT(operands), numbers,
                                 EVI_COUNT(numbers)) &&
           (direct || inward || evi_copy(call, &image->operand, &image->token));
}

/* Also those that are written, so that pixels which the kernel leaves alone keep their values. */
bool evi_raw_images_fill(evi_call *call, evi_raw_image *images, size_t count)
{
    for (size_t slot = 0; slot < count; slot++) {
        evi_raw_image *image = &images[slot];
        const evcl_shape shape = evi_array_shape(&image->operand.view);
        if (image->operand.buffer == EVI_NO_BUFFER)
            return evi_fail(&call->error, EVCL_ERROR_SHAPE, "%s is an image, which cannot be empty",
                            image->parameter->name);
        if (!evi_call_temporary(call, image->operand.view.dtype, &shape, &image->token) ||
            !transfer(call, image, slot, true))
            return false;
    }
    return true;
}

bool evi_raw_images_return(evi_call *call, const evi_raw_image *images, size_t count)
{
    for (size_t slot = 0; slot < count; slot++)
        if (images[slot].parameter->written && !transfer(call, &images[slot], slot, false))
            return false;
    return true;
}

cl_sampler evi_raw_sampler(evi_call *call, const evi_parameter *parameter, const evcl_array *marker)
{
    static const cl_addressing_mode modes[] = {[EVCL_ADDRESS_CLAMP_TO_EDGE] = CL_ADDRESS_CLAMP_TO_EDGE,
                                               [EVCL_ADDRESS_CLAMP] = CL_ADDRESS_CLAMP,
                                               [EVCL_ADDRESS_REPEAT] = CL_ADDRESS_REPEAT,
                                               [EVCL_ADDRESS_MIRRORED_REPEAT] = CL_ADDRESS_MIRRORED_REPEAT};
    const evi_sampler_choice choice = evi_marker_sampler(marker);
    const char *fault = choice.filter > EVCL_FILTER_LINEAR || choice.addressing >= EVI_COUNT(modes)
                            ? "has an unknown filter or addressing"
                        : choice.addressing >= EVCL_ADDRESS_REPEAT && !choice.normalized
                            ? "repeats, which needs normalized coordinates"
                            : NULL;
    if (fault) {
        evi_error_set(&call->error, EVCL_ERROR_ARGUMENT, "the sampler for %s %s", parameter->name, fault);
        return NULL;
    }
    return evi_sampler_get(call->context,
                           (evi_sampler){.filter = choice.filter ? CL_FILTER_LINEAR : CL_FILTER_NEAREST,
                                         .addressing = modes[choice.addressing],
                                         .normalized = choice.normalized},
                           &call->error);
}
