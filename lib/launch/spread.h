/* The arithmetic of norms and variances, which neither overflows nor underflows where its result fits. Each
 * function adds its fields to a reduction, and returns the result. */
#ifndef EVI_SPREAD_H
#define EVI_SPREAD_H

#include "launch/fold.h"

evi_ref evi_task_norm(evi_task *task, evi_ref x, double order);

/* The first pass of a variance: half the distance from `first`, one of the elements, to their mean. Small
 * differences add up exactly where large elements would not. */
evi_ref evi_task_half_offset(evi_task *task, evi_ref x, evi_ref first);

/* The second pass. `correction` is NumPy's ddof. */
evi_ref evi_task_variance(evi_task *task, evi_ref x, evi_ref first, evi_ref half_offset, double correction,
                          bool takes_root);

/* For float32 elements, in one pass. */
evi_ref evi_task_norm_in_doubles(evi_task *task, evi_ref x);
evi_ref evi_task_variance_in_doubles(evi_task *task, evi_ref x, evi_ref first, double correction,
                                     bool takes_root);

#endif
