/* A transform over several axes. */
#ifndef EVI_FFT_H
#define EVI_FFT_H

#include "runtime/submit/call.h"

#include <evcl/fft.h>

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
