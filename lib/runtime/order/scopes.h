/* The arrays that a queue has allocated since evcl_scope_begin(). Everything here needs the context's lock.
 */
#ifndef EVI_SCOPES_H
#define EVI_SCOPES_H

#include "runtime/order/queue.h"

/* Gives a new array to the queue's innermost scope, if it has one. */
void evi_scopes_adopt(evi_queue *queue, const evcl_array *array);

/* Ends all the queue's scopes, and frees no array. */
void evi_scopes_release(evi_queue *queue);

#endif
