/* Scans as steps of other operations. */
#ifndef EVI_SCANS_H
#define EVI_SCANS_H

#include "launch/task.h"

#include <evcl/scan.h>

typedef struct evi_scan {
    evi_op op;         /* EVI_OP_ADD, EVI_OP_MULTIPLY, EVI_OP_MINIMUM or EVI_OP_MAXIMUM */
    evcl_dtype dtype;  /* that elements are converted to and accumulated in */
    evi_axis_set axes; /* run through in C order */
    bool exclusive;
    const evi_operand *segments; /* nonzero where a segment starts; or NULL */
} evi_scan;

/* `x` and the segments broadcast to the shape of `out`, which may overlap them. */
bool evi_accumulate(evi_call *call, const evi_operand *out, const evi_operand *x, const evi_scan *scan);

/* Makes a task's scan start afresh wherever the bool `starts` is true. Its fields must be complete. */
void evi_task_segment(evi_task *task, evi_ref starts);

#endif
