#include "sabotage.h"

#include "runtime/device/context.h"
#include "runtime/order/hazards.h"

typedef bool collector(const evi_hazards *hazards, const evi_dag *graph, evi_range range, bool write,
                       evi_tickets *edges);

collector real_collect __asm__("__real_evi_hazards_collect");
collector wrapped_collect __asm__("__wrap_evi_hazards_collect");

bool dropping_write_after_read;

/* A write that is taken for a read still follows earlier writes. */
bool wrapped_collect(const evi_hazards *hazards, const evi_dag *graph, evi_range range, bool write,
                     evi_tickets *edges)
{
    return real_collect(hazards, graph, range, write && !dropping_write_after_read, edges);
}

void wait_for_ungated_work(evcl_context *context)
{
    evi_error error = {.operation = __func__};
    evi_context *entered = evi_context_enter(evi_id_of(context), &error);
    if (entered) {
        evi_dag_drain_ungated(entered);
        evi_context_leave(entered);
    }
}
