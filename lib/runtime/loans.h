/* Arrays that are out of the library's hands: mapped to the host, or lent to other OpenCL code. The end of
 * such a use is not in the graph until the loan ends, so until then whatever conflicts with it is refused.
 * Everything here needs the context's lock. */
#ifndef EVI_LOANS_H
#define EVI_LOANS_H

#include "runtime/call.h"

typedef struct evi_lent_range {
    evi_block *block;
    evi_range range;
    bool write;
} evi_lent_range;

typedef struct evi_loan {
    evi_link link;
    evi_ticket begun;

    void *mapping, *first; /* of a mapping: its start, and what the application got */

    uint32_t id; /* of foreign access */
    evi_queue *queue;
    int lane;
    cl_event ready;

    size_t count;
    evi_lent_range ranges[];
} evi_loan;

/* Checks an existing array that is to be lent out. */
bool evi_call_lend(evi_call *call, const char *argument, const evcl_array *array, bool write,
                   evi_operand *operand);

/* Submits the call, and lends out what it accesses. NULL after an error. */
evi_loan *evi_loan_begin(evi_call *call);

/* Submits the end of the loan after the call's edges, even if the call has failed, and frees the loan. If
 * that cannot be enqueued, the ticket is zero and the loan stays: nothing else orders later work after the
 * outside work. */
evi_ticket evi_loan_end(evi_call *call, evi_loan *loan);

/* Frees a loan that nothing outside is using. */
void evi_loan_release(evi_context *context, evi_loan *loan);

/* Ends the foreign accesses of a queue that is being destroyed. */
void evi_loans_end_foreign(evi_queue *queue);

/* No work may be in flight. */
void evi_loans_release(evi_context *context);

#endif
