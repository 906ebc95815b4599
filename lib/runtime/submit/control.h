/* Calls whose commands branch and loop. The helper thread steps through them, and sends the driver one
 * stretch at a time, which ends where a flag must be read, unless guesses.h lets it run ahead. Nothing after
 * the last round has any effect.
 *
 * Such a call is three nodes: a join of its edges, a root that ends with its last command, and a join of
 * those two, which has its buffers and its event. Everything here needs the context's lock. */
#ifndef EVI_CONTROL_H
#define EVI_CONTROL_H

#include "runtime/submit/call.h"

/* Each of these adds one command. Its index is the count of the call's commands before it. */

/* Jumps if the one element of `flag`, a bool or an integer, is zero. */
bool evi_call_add_test(evi_call *call, const evi_operand *flag);
bool evi_call_add_jump(evi_call *call);
/* Starts a count at `rounds`. */
bool evi_call_add_count(evi_call *call, uint64_t rounds);
/* An EVI_COMMAND_REPEAT or an EVI_COMMAND_LIMIT, on the count that the command at `count` starts. */
bool evi_call_add_counted(evi_call *call, evi_command_kind kind, size_t count);

/* Says where a test, a jump or a repeat goes to. */
void evi_call_aim(evi_call *call, size_t command, size_t target);

bool evi_call_has_control(const evi_call *call);

typedef struct evi_controller evi_controller;

/* Takes over the call's commands, to run them after `start`, and leaves it with the edges to that and to the
 * root. NULL after an error. */
evi_controller *evi_controller_create(evi_call *call, evi_ticket start);

/* Must follow before the lock is dropped, with the node that the call then became, or with none. */
void evi_controller_attach(evi_context *context, evi_controller *controller, evi_ticket node);

/* For a process that exits: fails them all, once their commands in flight have ended. */
void evi_controllers_end(evi_context *context);

#endif
