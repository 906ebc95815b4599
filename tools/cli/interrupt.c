#include "interrupt.h"

#include "../os/system.h"

#include <evcl/replay.h>

#include <stdatomic.h>

static bool watching;
static atomic_bool interrupted;

static void end_loops(void *ctx)
{
    size_t loops = 0;
    interrupted = true;
    if (evcl_interrupt_loops(ctx, &loops) != EVCL_OK || !loops)
        die_of_interrupt();
}

void interrupt_begin(evcl_context *ctx)
{
    watching = catch_interrupt(end_loops, ctx);
}

void interrupt_end(void)
{
    if (watching)
        release_interrupt();
    watching = false;
}

void interrupt_pass_on(void)
{
    if (interrupted)
        die_of_interrupt();
}
