/* Ctrl-C ends a running loop at its next round, so that its event fails and the device is left idle. */
#ifndef EVCL_CLI_INTERRUPT_H
#define EVCL_CLI_INTERRUPT_H

#include <evcl/context.h>

/* Until the second, Ctrl-C only ends the process at once if there is no loop, or if it comes again. */
void interrupt_begin(evcl_context *ctx);
void interrupt_end(void);

/* Ends the process as Ctrl-C would have, if there was one. */
void interrupt_pass_on(void);

#endif
