/* Selection where all arrays are dense, which hand-written kernels do much faster than a scan. First each
 * part of the mask is counted. Then each moves its elements to their places, which follow those of the parts
 * before it. */
#ifndef EVI_PACK_H
#define EVI_PACK_H

#include "runtime/submit/call.h"

typedef struct evi_census {
    int64_t length, share; /* of the mask and of a part; 0 until it is taken */
    evi_operand part_counts;
    evi_operand flags; /* on a GPU one bit each, and on a CPU the mask */
} evi_census;

bool evi_census_applies(const evi_operand *mask);

/* Does nothing if it has been taken. */
bool evi_census_take(evi_call *call, evi_census *census, const evi_operand *mask);

/* Of a mask that is never stored, and is one longer than the vector `keys`: true at both ends, and between
 * keys that differ. */
bool evi_census_applies_to_changes(const evi_call *call, const evi_operand *keys);
bool evi_census_take_changes(evi_call *call, evi_census *census, const evi_operand *keys);

bool evi_census_total(evi_call *call, const evi_operand *count, const evi_census *census);

/* `x` is NULL for the positions. */
bool evi_can_pack(const evi_operand *out, const evi_operand *x, const evi_operand *mask);

/* The outputs must be apart from the inputs. `distances` is NULL, or dense int64 of out's size. It gets the
 * distance from each element that is kept to the next true one, which there must be. */
bool evi_pack(evi_call *call, const evi_operand *out, const evi_operand *distances, const evi_operand *x,
              const evi_census *census);

#endif
