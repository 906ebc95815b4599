/* Scatters that first note where each writer goes, and then serve the array one window after another.
 *
 * On a CPU a window belongs to one core, which needs no atomics and keeps the writers' order. On a GPU all
 * work-groups serve one window at a time, whose atomics then stay in the cache. */
#ifndef EVI_WINDOWS_H
#define EVI_WINDOWS_H

#include "ops/indexing/picks.h"

bool evi_suits_windows(const evi_call *call, const evi_picks *picks, bool adds);

/* The inputs lie apart from the array. */
bool evi_scatter_by_windows(evi_call *call, const evi_picks *picks, const evi_operand *values, bool adds);

#endif
