/* What a failed operation should have written is *poisoned* until it is overwritten or freed. A call that
 * uses poisoned data fails too, unless its queue has reported that failure already. Everything here needs the
 * context's lock. */
#ifndef EVI_POISON_H
#define EVI_POISON_H

#include "runtime/submit/call.h"

/* For a failed node of a queue, as it retires. */
void evi_poison_outputs(const evi_node *node);

/* Passes a failure on to a call: refuses it, or if call->inherits_failure, keeps the failure for its node. */
bool evi_call_meet_failure(evi_call *call, const evi_failure *failure, const char *subject);

/* Meets the failure behind any poisoned data that the call uses. */
bool evi_poison_check(evi_call *call);

/* For a call that has passed that check and was submitted: clears what it overwrites, or passes on the poison
 * that it read. */
void evi_poison_update(const evi_call *call);

#endif
