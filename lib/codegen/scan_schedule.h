/* Fits a scan to a device. One that is in several parts launches its kernel twice: in phase 0 each part
 * leaves its total in scratch memory, and in phase 1 it starts from the totals before it. */
#ifndef EVI_SCAN_SCHEDULE_H
#define EVI_SCAN_SCHEDULE_H

#include "codegen/schedule.h"

enum {
    /* With padding. A GPU keeps two states for each work-item in 32 KB of local memory. */
    EVI_MAX_SCAN_STATE_BYTES = 64
};

/* As evi_schedule_work(). */
evi_geometry evi_scan_schedule(const evi_target *target, const evi_loop *loop, bool may_stream,
                               evi_kernel *kernel);

/* That of phase 0. */
evi_skeleton evi_scan_first_skeleton(const evi_target *target, const evi_kernel *kernel);

/* The vectors that each work-item of a GPU holds at once. */
int evi_scan_depth(const evi_target *target, const evi_kernel *kernel);

/* In 64-bit words. */
int64_t evi_scan_scratch_words(const evi_target *target, const evi_kernel *kernel,
                               const evi_geometry *geometry);

#endif
