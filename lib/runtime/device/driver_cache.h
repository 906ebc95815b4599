/* PoCL keeps compiled kernels in a folder of its own, and trusts it: it aborts on a file that was cut short
 * or that it cannot write, and has no device without the folder. These checks come before it looks. */
#ifndef EVI_DRIVER_CACHE_H
#define EVI_DRIVER_CACHE_H

#include "base/error.h"

/* Before the first OpenCL call: gives PoCL a temporary folder if its default one cannot be made. */
void evi_driver_cache_prepare(void);

bool evi_driver_cache_check_room(evi_error *error);

/* Before compiling source. The first time, it also removes all damaged files, which PoCL then makes again. */
bool evi_driver_cache_check(evi_error *error);

/* Before loading a binary: the same for the files of that program alone. */
bool evi_driver_cache_check_binary(const unsigned char *binary, size_t bytes, evi_error *error);

#endif
