/* Reading another context's buffer where it lies. */
#ifndef EVI_ALIASES_H
#define EVI_ALIASES_H

#include "runtime/buffers/pool.h"

/* Whether the context's kernels run on the host's memory itself. EVCL_STAGING turns that off, so that a CPU
 * can take the routes of a discrete device. It needs no lock. */
bool evi_context_computes_in_host_memory(const evi_context *context);

/* A block of `context`, with one owner, over the very memory of a block of `origin`; or NULL if the two
 * cannot share it. It orders nothing and keeps nothing of the origin alive. It needs only the lock of
 * `context`. */
evi_block *evi_alias_create(evi_context *context, const evi_context *origin, const evi_block *block);

#endif
