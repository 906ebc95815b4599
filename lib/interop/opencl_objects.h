/* The application's buffers, as blocks. It needs the context's lock. */
#ifndef EVI_INTEROP_H
#define EVI_INTEROP_H

#include "runtime/buffers/pool.h"

enum {
    EVI_MOST_CONTEXT_DEVICES = 128 /* in an OpenCL context that is wrapped */
};

typedef struct evi_wrapped_buffer {
    evi_block *block; /* with one more owner */
    evi_range range;  /* of the block, which for a sub-buffer is its parent */
    bool read_only;
} evi_wrapped_buffer;

/* Refuses a buffer that kernels of this context cannot use. */
bool evi_buffer_wrap(evi_context *context, cl_mem buffer, evi_wrapped_buffer *wrapped, evi_error *error);

#endif
