/* Draws in which each element takes as many random bits as it needs, by the functions of item/samplers.cl. */
#ifndef EVI_SAMPLER_H
#define EVI_SAMPLER_H

#include "ops/operation.h"

typedef enum evi_sampler_kind {
    EVI_SAMPLE_GAMMA,
    EVI_SAMPLE_LOG_GAMMA, /* the logarithms of those, which do not underflow */
    EVI_SAMPLE_BETA,
    EVI_SAMPLE_STUDENT,
    /* These give int64. */
    EVI_SAMPLE_POISSON,
    EVI_SAMPLE_GEOMETRIC,
    /* And the first parameter of these is an integer. */
    EVI_SAMPLE_BINOMIAL,
    EVI_SAMPLE_BELOW /* from 0 up to that, each exactly as likely */
} evi_sampler_kind;

/* As evi_do(). It computes in `dtype`, float32 or float64. The parameters broadcast to the shape, and the
 * second is evcl_int(0) if there is none. Invalid ones give some value at once. */
evcl_array evi_sample(evi_call *call, evi_sampler_kind sampler, evcl_array stream, const evcl_shape *shape,
                      evcl_dtype dtype, evcl_array first, evcl_array second);

#endif
