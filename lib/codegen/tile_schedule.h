/* Fits a large kernel to tiles, where an operand is transposed or the rows of a map are short.
 * clsrc/item/tiles.cl says how they work. */
#ifndef EVI_TILE_SCHEDULE_H
#define EVI_TILE_SCHEDULE_H

#include "codegen/schedule.h"

/* As evi_schedule_work(), or false if tiles do not suit the kernel. Either way it may reorder the loop's
 * axes. */
bool evi_tile_schedule(const evi_target *target, evi_loop *loop, bool may_stream, evi_kernel *kernel,
                       evi_geometry *geometry);

/* The elements that the copy of each tiled stream has room for. */
int evi_tile_room(const evi_target *target, const evi_kernel *kernel);

#endif
