/* Slices that move with the counter of a rolled loop, such as x[i:i + k]. Their length is fixed if both
 * bounds move alike and stay inside the axis in every round. Such a slice is then one of the axis's sliding
 * windows, which the device picks as it does x[i]. */
#ifndef EVI_WINDOWS_H
#define EVI_WINDOWS_H

#include "lang/machine.h"

/* Of a `for` that is being rolled. Until it is settled, a slice may take off the last rounds, where it would
 * be cut short. */
typedef struct evi_counter {
    evi_wide_integer first, step;
    uint64_t rounds;
    bool settled;
} evi_counter;

/* The value of the counter, as another that knows what it is. */
evi_value *evi_counted(evi_machine *m, const evi_value *value, evi_counter *counter);

/* Notes how a new weak number was computed, if that may matter. `y` is `x` for a unary operator. */
void evi_derive(evi_machine *m, evi_value *result, evi_op op, evi_value *x, evi_value *y);

/* Whether the index is valid for an axis of that length in every round. */
bool evi_stays_inside(evi_machine *m, evi_value *index, int64_t length);

/* If the tuple has such slices, and no array with axes, replaces each by an index and ':', and *x by a view
 * of its windows. Otherwise it leaves both alone. False after an error. */
bool evi_pick_windows(evi_machine *m, evi_value **x, evi_value **indices);

#endif
