#include "base/params.h"

#include "base/vector.h"

#include <string.h>

enum {
    LARGEST_PLAUSIBLE_SIZE = 1 << 14
};

static bool read_size(const void *theirs, size_t *size, evi_error *error)
{
    memcpy(size, theirs, sizeof *size);
    if (*size < sizeof *size || *size > LARGEST_PLAUSIBLE_SIZE)
        return evi_fail(error, EVCL_ERROR_ARGUMENT,
                        "the struct's size field is %zu; set it to sizeof the struct, or use EVCL_PARAMS",
                        *size);
    return true;
}

bool evi_params_read(void *ours, size_t our_size, const void *theirs, evi_error *error)
{
    size_t size;
    memset(ours, 0, our_size);
    if (!theirs)
        return true;
    if (!read_size(theirs, &size, error))
        return false;
    for (size_t i = our_size; i < size; i++)
        if (((const char *)theirs)[i])
            return evi_fail(error, EVCL_ERROR_UNSUPPORTED, "params sets a field that evcl %s does not know",
                            evcl_version());
    memcpy(ours, theirs, EVI_MIN(size, our_size));
    return true;
}

bool evi_params_check_zero(const void *reserved, size_t bytes, evi_error *error)
{
    for (size_t i = 0; i < bytes; i++)
        if (((const unsigned char *)reserved)[i])
            return evi_fail(error, EVCL_ERROR_ARGUMENT, "params.reserved must be zero");
    return true;
}

bool evi_params_write(void *theirs, const void *ours, size_t our_size, evi_error *error)
{
    size_t size;
    if (!theirs)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "the struct to fill is NULL");
    if (!read_size(theirs, &size, error))
        return false;
    memset(theirs, 0, size);
    memcpy(theirs, ours, EVI_MIN(size, our_size));
    memcpy(theirs, &size, sizeof size);
    return true;
}
