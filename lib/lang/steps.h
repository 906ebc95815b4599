/* Arguments and results that the handlers of several plans share. */
#ifndef EVI_STEPS_H
#define EVI_STEPS_H

#include "lang/functions.h"

/* The list is left zeroed if `value` is NULL, so that the plan takes its default. */
bool evi_as_one_axis(evi_machine *m, const evi_value *value, evcl_axes *axes);

/* A given capacity must be positive, since a plan takes 0 for its default. */
bool evi_as_capacity(evi_machine *m, const evi_value *value, int64_t *capacity);

/* Makes an input of a plan one row, in C order. */
bool evi_flatten_input(evi_machine *m, evcl_array *x);

/* Those of the outputs that a plan has allocated, at most EVCL_MAX_DIMS: one as it is, several as a tuple. */
evi_value *evi_step_results(evi_machine *m, const evcl_array *outputs, int count);

#endif
