/* A loop nest over several operands at once, and how to make it short and friendly to memory. */
#ifndef EVI_LOOP_H
#define EVI_LOOP_H

#include "layout/shape.h"

enum {
    EVI_MAX_STREAMS = 32,
    EVI_MAX_LOOP_AXES = EVCL_MAX_DIMS + 1 /* a reduction may need a stand-in axis of length 1 */
};

/* How one operand moves through the nest, in elements. */
typedef struct evi_walk {
    int64_t offset;
    int64_t strides[EVI_MAX_LOOP_AXES];
} evi_walk;

typedef struct evi_loop {
    int rank;
    int kept; /* after evi_loop_simplify(): axes [0, kept) are kept, and the others are reduced */
    int64_t shape[EVI_MAX_LOOP_AXES];
    int walk_count;
    evi_walk walks[EVI_MAX_STREAMS];
} evi_loop;

/* Drops axes of length 1, sorts the kept and the reduced axes so that the smallest strides come last, turns
 * them to run forwards, and merges those that every walk steps through evenly. There is then at least one
 * kept axis and, if `reducing`, one reduced axis.
 *
 * `deciders` lists the walks whose strides settle order and direction, the weightiest first. */
void evi_loop_simplify(evi_loop *loop, evi_axis_set reduced, bool reducing, const int *deciders,
                       int decider_count);

/* Moves an axis to another place, and leaves the others in their order. */
void evi_loop_move_axis(evi_loop *loop, int from, int to);

/* The product of the lengths of axes [begin, end). */
int64_t evi_loop_count(const evi_loop *loop, int begin, int end);

/* Whether a walk visits increasing positions as the reduced axes run. */
bool evi_loop_ascends(const evi_loop *loop, const evi_walk *walk);

/* Whether every count and position fits in 32 bits, with room for a step past the end. */
bool evi_loop_is_small(const evi_loop *loop);

#endif
