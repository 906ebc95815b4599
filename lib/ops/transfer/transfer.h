/* Transfers as steps of other operations. */
#ifndef EVI_TRANSFER_H
#define EVI_TRANSFER_H

#include "runtime/submit/call.h"

#include <evcl/io.h>

/* Refuses host data that are missing, or not the size of a valid shape. */
bool evi_check_host(evi_call *call, const void *host, size_t bytes, evcl_dtype dtype,
                    const evcl_shape *shape);

/* All of evcl_upload() or evcl_upload_now() between the call's begin and its end. */
bool evi_plan_upload(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, const void *host,
                     size_t bytes, bool copy_now);

/* From C-order host data of `dtype` into any view of their shape. */
bool evi_upload(evi_call *call, const evi_operand *to, evcl_dtype dtype, void *host);

/* Gives the call `bytes` of host memory of its own, which last as long as its work. NULL after an error. */
void *evi_call_allocate_memory(evi_call *call, size_t bytes);

/* Downloads `from`, ends the call and waits for it. Returns the elements in C order, to be freed; or NULL,
 * with the cause in call->error and in the queue. `from` is not looked at if the call has failed already. */
void *evi_call_end_with_fetch(evi_call *call, const evi_operand *from);

/* Downloads int64 lengths and waits for them; the call then goes on, as after evi_call_pause(). Inference
 * guesses 1, which broadcasts with anything. */
bool evi_call_fetch_now(evi_call *call, int64_t *lengths, const evi_operand *from);

/* Checks x, and gives the part of it that the format shows: x itself, or a dense copy of its corners. */
bool evi_select_shown(evi_call *call, const evcl_array *x, const evcl_format_params *params,
                      evi_operand *shown);

/* Keeps an error that came after a call's end in its queue, and returns the status. */
evcl_status evi_report_late(evcl_queue *q, const evi_error *error);

#endif
