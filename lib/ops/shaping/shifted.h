/* Rolls, margins and joins as index maps, which a program's kernels follow as they load. */
#ifndef EVI_SHIFTED_H
#define EVI_SHIFTED_H

#include "graph/graph.h"

#include <evcl/shaping.h>

/* Whether the call is part of a program or of a recording, where what follows may load through it. */
static inline bool evi_may_fuse(const evi_call *call)
{
    return call->nested || call->step;
}

/* Whether loading so is as fast as copying the pieces. */
bool evi_suits_shifted_loads(const evi_call *call, const evcl_array *x);

/* Makes the call's result, of that shape, x moved on by `shifts`. `mode` says what lies beyond x's borders,
 * which no margin may reach further past than x is long. `outside` is the constant. */
bool evi_give_shifted(evi_call *call, const evi_operand *x, const evcl_shape *shape, const int64_t *shifts,
                      evcl_pad_mode mode, const evi_operand *outside);

/* `whole` has been written with the parts, one after another along an axis that they all have. If it pays,
 * this lets its readers load from the parts instead. */
bool evi_offer_joined(evi_call *call, const evi_operand *whole, const evi_operand *parts, size_t count,
                      int axis);

#endif
