/* Eight flags to a byte, and back. */
#include "ops/compose.h"
#include "ops/indexing/operands.h"

#include <evcl/logic.h>
#include <evcl/shaping.h>

static bool take_axis(evi_call *call, const evi_request *request, evcl_array *x, int *axis)
{
    const evcl_packbits_params *params = request->params;
    *x = evi_array_input(call, "x", request->in[0]);
    if (!params->axes.count || !x->ndim)
        *x = evi_reshaped(call, *x, EVCL_SHAPE(evi_array_size(x)));
    return evi_call_ok(call) && evi_choose_axis(call, &params->axes, 0, x->ndim, axis);
}

/* Cut short, or with zeros after its end. */
static evcl_array with_length(evi_call *call, evcl_array x, int axis, int64_t length)
{
    if (!evi_call_ok(call) || length <= x.shape[axis])
        return evcl_slice(x, axis, 0, length, 1);
    return evi_do(call, pad, .in = {&x}, .shapes = {&EVCL_SHAPE(0), &EVCL_SHAPE(length - x.shape[axis])},
                  .params = EVCL_PARAMS(pad, .axes = EVCL_AXES(axis)));
}

static bool plan_packbits(evi_call *call, const evi_request *request)
{
    const evcl_packbits_params *params = request->params;
    evcl_array x, bytes = evcl_int(0);
    int axis;
    if (evi_is_given(&params->count))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.count is only for evcl_unpackbits");
    if (!take_axis(call, request, &x, &axis) || !evi_check_integers(call, "x", &x))
        return false;
    const int64_t length = x.shape[axis];
    x = with_length(call, evi_cast(call, x, EVCL_BOOL), axis, length + (-length & 7));
    for (int i = 0; i < 8; i++) {
        const evcl_array bit = evi_cast(call, evcl_slice(x, axis, i, EVCL_NONE, 8), EVCL_UINT8);
        bytes = ADD(bytes, MUL(bit, evcl_int(1 << (params->little_endian ? i : 7 - i))));
    }
    return evi_give_result(call, request, bytes);
}

static bool plan_unpackbits(evi_call *call, const evi_request *request)
{
    const evcl_unpackbits_params *params = request->params;
    evcl_array x;
    int axis;
    if (!take_axis(call, request, &x, &axis))
        return false;
    if (x.dtype != EVCL_UINT8)
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "x is %s, but must be uint8",
                        evcl_dtype_name(x.dtype));
    evcl_array shifts = evi_count_from(call, 0, 8, EVCL_UINT8);
    shifts = evi_padded_back(params->little_endian ? shifts : SUB(evcl_int(7), shifts), x.ndim - axis);
    const evcl_array bits =
        BINARY(bitwise_and, BINARY(bitwise_right_shift, evcl_expand_dims(x, axis + 1), shifts), evcl_int(1));
    if (!evi_call_ok(call))
        return false;
    evcl_shape shape = evi_array_shape(&x);
    const int64_t length = shape.dims[axis] *= 8;
    const evcl_array count = evi_is_given(&params->count) ? params->count : evcl_int(length);
    if (!evi_is_known(&count) || !evi_dtype_is_integer(count.dtype) || evi_scalar_integer(&count) < -length ||
        evi_scalar_integer(&count) > INT64_MAX)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "count must be an integer scalar, and leave out no more bits than there are");
    const int64_t kept = (int64_t)evi_scalar_integer(&count);
    return evi_give_result(
        call, request,
        with_length(call, evi_reshaped(call, bits, shape), axis, kept < 0 ? length + kept : kept));
}

#define PARAMS evcl_packbits_params
#define ORDER                                                                                    \
    {                                                                                            \
        "bitorder", EVI_TAKES_FLAG, EVI_IN_PARAMS, offsetof(PARAMS, little_endian), "big|little" \
    }
EVI_OPERATION(packbits, "packbits", plan_packbits, 0,
              TAKES(ARGUMENT(TYPED, "a"), FIELD(AXIS, "?axis", axes), ORDER), "packbits(mask)",
              .lowers = true);
EVI_OPERATION(unpackbits, "unpackbits", plan_unpackbits, 0,
              TAKES(ARGUMENT(TYPED, "a"), FIELD(AXIS, "?axis", axes), FIELD(SCALAR, "count", count), ORDER),
              "unpackbits(mask.view(uint8))", .lowers = true);
