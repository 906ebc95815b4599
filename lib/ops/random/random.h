/* The operations of <evcl/random.h>, between a call's begin and its end. */
#ifndef EVI_RANDOM_H
#define EVI_RANDOM_H

#include "ops/random/draw.h"

#include <evcl/random.h>

bool evi_plan_random_seed(evi_call *call, const evcl_array *seed);
bool evi_plan_random_split(evi_call *call, const evcl_array *stream, int64_t count);

/* Uniform or normal. */
bool evi_plan_random_floats(evi_call *call, evi_distribution distribution, const evcl_array *stream,
                            evcl_dtype dtype, const evcl_shape *shape);
bool evi_plan_random_integers(evi_call *call, const evcl_array *stream, evcl_dtype dtype,
                              const evcl_shape *shape, const evcl_array *low, const evcl_array *high,
                              bool endpoint);

bool evi_plan_random_permutation(evi_call *call, const evcl_array *stream, int64_t count);
bool evi_plan_random_shuffle(evi_call *call, const evcl_array *stream, const evcl_array *x,
                             const evcl_random_shuffle_params *params);

#endif
