/* The plans of <evcl/fft.h>'s operations. */
#ifndef EVI_FFT_H
#define EVI_FFT_H

#include "runtime/submit/call.h"

#include <evcl/fft.h>

/* Bits of a transform's kind. */
enum {
    EVI_FFT_INVERSE = 1,
    EVI_FFT_REAL = 2
};

bool evi_plan_fft(evi_call *call, int kind, const evcl_array *x, const evcl_fft_params *params);
bool evi_plan_fftn(evi_call *call, int kind, const evcl_array *x, const evcl_fftn_params *params);
bool evi_plan_fftshift(evi_call *call, bool inverse, const evcl_array *x, const evcl_fftshift_params *params);
bool evi_plan_fftfreq(evi_call *call, bool real, evcl_dtype dtype, int64_t n, double d);

/* A transform whose arguments have been checked. */
typedef struct evi_transform {
    bool inverse;
    evcl_fft_norm norm;
    evcl_dtype real_dtype, complex_dtype; /* to compute in */
    evi_axis_set complex_axes;
    int real_axis;               /* or -1 */
    evcl_shape signal, spectrum; /* which only differ on the real axis */
} evi_transform;

/* x is cut or padded as need be. The output has the result's shape. */
bool evi_transform_run(evi_call *call, const evi_transform *transform, const evi_operand *output,
                       const evi_operand *x);

#endif
