/* Results whose length follows from an array of integers, none of which may be negative. */
#ifndef EVI_LENGTHS_H
#define EVI_LENGTHS_H

#include "runtime/submit/call.h"

/* Waits for the 0-d int64 `length`, and refuses the call if any of `integers` is negative. */
bool evi_fetch_unless_negative(evi_call *call, const evi_operand *length, const evi_operand *integers,
                               int64_t *fetched);

/* The length of an axis of the existing output, or else `requested`. */
bool evi_choose_capacity(evi_call *call, int64_t requested, int axis, int64_t *capacity);

/* Writes the 0-d `length` to `count`, unless that is NULL. It must be apart from the other output. */
bool evi_give_count(evi_call *call, evcl_array *count, const evi_operand *length, const evi_operand *other);

#endif
