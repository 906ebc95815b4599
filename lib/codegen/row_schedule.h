/* The schedule of a row kernel, which does a chain of reductions and the maps between them row by row. */
#ifndef EVI_ROW_SCHEDULE_H
#define EVI_ROW_SCHEDULE_H

#include "codegen/schedule.h"

enum {
    EVI_MOST_HELD = 4 /* values for each element, from one sweep to a later one */
};

/* Whether one kernel does so many rows of that length at least as fast as a kernel for each step. They lie
 * `across` memory if neighbours there are in different rows. */
bool evi_rows_suit_sweeps(int64_t rows, int64_t length, bool across);

/* As evi_schedule_work(). */
evi_geometry evi_row_schedule(const evi_target *target, const evi_loop *loop, bool may_stream,
                              evi_kernel *kernel);

#endif
