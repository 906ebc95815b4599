/* Arrays that are out of the library's hands: mapped to the host, or lent to other OpenCL code. The end of
 * such a use is not in the graph until the external access ends, so until then whatever conflicts with it is
 * refused. Everything here needs the context's lock. */
#ifndef EVI_EXTERNAL_ACCESSES_H
#define EVI_EXTERNAL_ACCESSES_H

#include "runtime/submit/call.h"

typedef struct evi_lent_range {
    evi_block *block;
    evi_range range;
    bool write;
} evi_lent_range;

typedef struct evi_external_access {
    evi_link link;
    evi_ticket begun;

    void *mapping, *first; /* of a mapping: its start, and what the application got */

    uint32_t id; /* of foreign access */
    evi_queue *queue;
    int lane;
    cl_event ready;

    size_t count;
    evi_lent_range ranges[];
} evi_external_access;

/* Checks an existing array that is to be lent out. */
bool evi_call_lend(evi_call *call, const char *argument, const evcl_array *array, bool write,
                   evi_operand *operand);

/* Submits the call, and lends out what it accesses. NULL after an error. */
evi_external_access *evi_external_access_begin(evi_call *call);

/* Submits the end of the external access after the call's edges, even if the call has failed, and frees the
 * external access. If that cannot be enqueued, the ticket is zero and the external access stays: nothing else
 * orders later work after the outside work. */
evi_ticket evi_external_access_end(evi_call *call, evi_external_access *external_access);

/* Frees an external access that nothing outside is using. */
void evi_external_access_release(evi_context *context, evi_external_access *external_access);

/* Ends the foreign accesses of a queue that is being destroyed. */
void evi_external_accesses_end_foreign(evi_queue *queue);

/* No work may be in flight. */
void evi_external_accesses_release(evi_context *context);

#endif
