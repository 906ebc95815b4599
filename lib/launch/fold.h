/* The state of a reduction or a scan that combines its elements by one builtin. */
#ifndef EVI_FOLD_H
#define EVI_FOLD_H

#include "launch/task.h"

/* The values of the two states that are being combined. */
typedef struct evi_fold {
    evi_ref left, right;
} evi_fold;

/* Adds the fields: one, or more for a product of floats, which then neither drifts nor overflows on the way.
 */
evi_fold evi_task_add_fold(evi_task *task, evi_op op, evi_ref element, evi_constant neutral);

/* The same for a reduction. Returns its final value. */
static inline evi_ref evi_task_fold(evi_task *task, evi_op op, evi_ref element, evi_constant neutral)
{
    return evi_task_add_fold(task, op, element, neutral).left;
}

/* The number of elements that go into each result. */
double evi_task_terms(const evi_task *task);

/* The real part of a node, and its imaginary part if it has one. Returns their count. */
int evi_body_parts(evi_body *body, evi_ref x, evi_ref parts[2]);
evi_ref evi_body_from_parts(evi_body *body, const evi_ref *parts, int count);

#endif
