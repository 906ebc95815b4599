#include "runtime/call.h"

evcl_event evcl_join(evcl_queue *q, const evcl_wait_list *wait_for)
{
    /* A call without commands still gets an event that follows its wait list. */
    evi_call call;
    evi_call_begin(&call, __func__, q, NULL, wait_for);
    return evi_call_end(&call);
}
