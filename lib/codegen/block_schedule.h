/* Blocks: rows that one work-item computes together, so that it loads only once what they have in common. */
#ifndef EVI_BLOCK_SCHEDULE_H
#define EVI_BLOCK_SCHEDULE_H

#include "codegen/schedule.h"

enum {
    EVI_MOST_BLOCK_ROWS = 16 /* in all its planes */
};

/* For a map. Each stream's `twin` must name the first that reads its buffer. False, with no twins left, if
 * blocks would not pay. */
bool evi_block_schedule(const evi_target *target, const evi_loop *loop, evi_kernel *kernel,
                        evi_geometry *geometry);

/* For any reduction whose skeleton is chosen: marks the inputs that are the same for all of its steps. */
void evi_block_mark_still(const evi_loop *loop, evi_kernel *kernel);

#endif
