/* For a kernel that could not be made to take offsets: a view that does not start its buffer is passed as a
 * copy, with the same strides, that does. */
#ifndef EVI_STAND_INS_H
#define EVI_STAND_INS_H

#include "user/raw/arguments.h"

/* Sets the buffer to pass for each pointer, and adds the commands that fill the copies. */
bool evi_stand_ins_fill(evi_call *call, const evi_raw_arguments *bound, int *buffers);

/* Adds the commands that copy back what the kernel may have written. */
bool evi_stand_ins_return(evi_call *call, const evi_raw_arguments *bound, const int *buffers);

#endif
