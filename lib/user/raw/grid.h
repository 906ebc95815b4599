/* The sizes of a raw launch. */
#ifndef EVI_GRID_H
#define EVI_GRID_H

#include "runtime/submit/raw_command.h"
#include "user/raw/kernel.h"

/* Checks the params and fills in their defaults. `elements` is the default global size, or -1 for none. */
bool evi_grid_resolve(evi_grid *grid, const evi_context *context, const evi_raw_kernel *kernel,
                      const evcl_raw_run_params *params, int64_t elements, evi_error *error);

static inline bool evi_grid_is_empty(const evi_grid *grid)
{
    return !grid->global[0] || !grid->global[1] || !grid->global[2];
}

#endif
