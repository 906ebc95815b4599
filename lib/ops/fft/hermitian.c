/* Transforms of signals with Hermitian symmetry: the real transforms, conjugated and with the scale reversed.
 */
#include "ops/compose.h"

#include <evcl/fft.h>

/* The variant is whether it is the inverse. */
static bool plan_hermitian(evi_call *call, const evi_request *request)
{
    evcl_fft_params params = *(const evcl_fft_params *)request->params;
    evcl_array x = evi_input(call, "x", request->in[0]);
    params.size = sizeof params;
    params.norm = params.norm == EVCL_FFT_BACKWARD  ? EVCL_FFT_FORWARD
                  : params.norm == EVCL_FFT_FORWARD ? EVCL_FFT_BACKWARD
                                                    : params.norm;
    if (request->operation->variant)
        return evi_give_result(call, request, UNARY(conj, evi_do(call, rfft, .in = {&x}, .params = &params)));
    x = evi_dtype_is_complex(x.dtype) ? UNARY(conj, x) : x;
    return evi_give_result(call, request, evi_do(call, irfft, .in = {&x}, .params = &params));
}

#define PARAMS evcl_fft_params
static const evi_parameter parameters[] = {ARGUMENT(ARRAY, "x|a"),
                                           FIELD(COUNT, "?n", n),
                                           FIELD(AXIS, "axis", axes),
                                           CHOICE("norm", norm, "backward|ortho|forward"),
                                           {0}};

EVI_OPERATION(hfft, "fft.hfft", plan_hermitian, false, parameters, "fft.hfft(m)", .lowers = true);
EVI_OPERATION(ihfft, "fft.ihfft", plan_hermitian, true, parameters, "fft.ihfft(m)", .lowers = true);
