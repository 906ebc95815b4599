/* Tiles in a GPU's local memory, whose rows are runs of 16 bytes, and the matrix units that multiply them. */
#ifndef EVI_NETWORKS_TILES_H
#define EVI_NETWORKS_TILES_H

#include "codegen/product_form.h"
#include "launch/routine.h"

enum {
    EVI_TILE_GROUP = 256 /* the work-items that clsrc/networks/tiles.cl needs */
};

/* Whether the schedule is a GPU's, with work-groups that are large enough. */
bool evi_layer_has_tiles(const evi_call *call);

/* Whether one of NVIDIA's instructions takes this dtype and has passed its probe. It may drop the lock. */
bool evi_layer_has_units(evi_call *call, evi_instruction instruction, evcl_dtype dtype);

/* Add what a kernel needs for rows of `runs` runs, without and with the matrix units. */
void evi_layer_add_tiles(evi_routine *routine, int runs);
void evi_layer_add_units(evi_routine *routine, int runs, evcl_dtype dtype);

/* Whether an array's runs along `axis` are contiguous, complete, and aligned if its start is. */
bool evi_has_whole_runs(const evcl_array *view, int axis);

#endif
