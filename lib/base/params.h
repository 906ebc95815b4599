/* Structs that start with their size, so that programs and the library can be of different releases. */
#ifndef EVI_PARAMS_H
#define EVI_PARAMS_H

#include "base/error.h"

/* Copies the caller's params, which may be NULL, into ours; fields that they lack become zero. Fields that we
 * lack must be zero, since ignoring a request would give a wrong result. */
bool evi_params_read(void *ours, size_t our_size, const void *theirs, evi_error *error);

/* Refuses a field called `reserved`, which pads a struct, unless it is zero. */
#define evi_params_check_reserved(params, error) \
    evi_params_check_zero(&(params)->reserved, sizeof(params)->reserved, error)
bool evi_params_check_zero(const void *reserved, size_t bytes, evi_error *error);

/* Both, for a struct that has such a field. */
#define evi_params_read_padded(ours, theirs, error) \
    (evi_params_read(ours, sizeof *(ours), theirs, error) && evi_params_check_reserved(ours, error))

/* Copies our answer into the caller's struct, as far as that reaches. */
bool evi_params_write(void *theirs, const void *ours, size_t our_size, evi_error *error);

#endif
