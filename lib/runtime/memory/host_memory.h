/* The allocations of evcl_host_alloc(), as blocks. It needs the context's lock. */
#ifndef EVI_HOST_MEMORY_H
#define EVI_HOST_MEMORY_H

#include "runtime/buffers/pool.h"

typedef struct evi_host_memory {
    evi_intervals blocks;           /* by address; each with an owner for its entry */
    cl_command_queue mapping_queue; /* never has anything to wait for */
} evi_host_memory;

/* The allocation that holds all of these bytes, or NULL. */
evi_block *evi_host_memory_find(const evi_host_memory *memory, const void *host, size_t bytes);

/* Such memory for the library's own use, as a block with one owner. It may drop the lock. */
evi_block *evi_host_block_create(evi_context *context, size_t bytes, evi_error *error);

/* After the pool's release, which unmaps on our queue. */
void evi_host_memory_release(evi_host_memory *memory);

#endif
