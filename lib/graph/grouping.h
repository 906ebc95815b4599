/* Decides which steps of a recording may be planned together, and finds how long each result is needed. */
#ifndef EVI_GROUPING_H
#define EVI_GROUPING_H

#include "graph/forwarding.h"

/* All the recording's steps, in an order that keeps its edges and has the members of each group in a row. A
 * step without a formula is a group by itself. The caller frees the list; NULL if memory ran out. */
evi_placed_step *evi_group_steps(const evi_recording *recording);

#endif
