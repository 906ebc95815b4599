/* The sweep's data, and a check of each result against the host's. */
#ifndef SWEEP_CHECK_H
#define SWEEP_CHECK_H

#include "sweep_cases.h"

/* Both print the cause of a failure. The elements are integers from 0 to 7, which every dtype holds. */
bool sweep_upload(evcl_queue *q, evcl_array *out, evcl_dtype dtype, int64_t count);
bool sweep_check(evcl_queue *q, const sweep_job *job, evcl_array result);

#endif
