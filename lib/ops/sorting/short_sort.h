/* Sorts of many rows of a few elements on a GPU, along any axis of arrays without gaps. */
#ifndef EVI_SHORT_SORT_H
#define EVI_SHORT_SORT_H

#include "runtime/submit/call.h"

/* `values` is what moves to `out` as the keys are sorted: the keys themselves, others, or NULL for the
 * positions. All have the sorted axis last. */
bool evi_short_sort_applies(const evi_call *call, const evi_operand *out, const evi_operand *keys,
                            const evi_operand *values);
bool evi_short_sort(evi_call *call, const evi_operand *out, const evi_operand *keys,
                    const evi_operand *values, bool descending);

#endif
