/* Host memory that a device can reach by itself. */
#ifndef EVI_PINNED_H
#define EVI_PINNED_H

#include "runtime/device/context.h"

/* A pinned buffer that stays mapped at *host. It blocks, and needs no lock. */
cl_mem evi_pinned_create(const evi_context *context, cl_command_queue queue, size_t bytes, void **host,
                         cl_int *code);

#endif
