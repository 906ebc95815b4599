#ifndef EVI_REPLAY_LOOPS_H
#define EVI_REPLAY_LOOPS_H

#include "runtime/submit/call.h"

#include <evcl/replay.h>

/* Adds the commands of a recording to those of the call, at a place that a branch or a loop may skip. */
bool evi_call_add_replay(evi_call *call, const evcl_recording *recording);

#endif
