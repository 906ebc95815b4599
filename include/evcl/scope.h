/* Scopes free a function's temporaries in one call.
 *
 *     evcl_scope_begin(q);
 *     evcl_multiply(q, &squares, x, x, NULL);
 *     evcl_sum(q, &total, squares, NULL, NULL);
 *     evcl_scope_end(q, EVCL_ARGS(total));
 *
 * They nest, never wait, and also work while the queue records or has an error. On a failure,
 * evcl_message(NULL) has the cause. */
#ifndef EVCL_SCOPE_H
#define EVCL_SCOPE_H

#include <evcl/arguments.h>

EVCL_API evcl_status evcl_scope_begin(evcl_queue *q);

/* Ends the queue's innermost scope. It gives up one share, as evcl_free() does, of each array that the queue
 * allocated in the scope and that still has one, even a share from evcl_retain(). Arrays in `kept`, where any
 * view stands for its array, pass to the enclosing scope instead. Other values in that list are ignored, and
 * NULL keeps nothing.
 *
 * It does not write to your variables. One that names a freed array is an error as an operand, so zero it
 * before it is an output again. */
EVCL_API evcl_status evcl_scope_end(evcl_queue *q, const evcl_arguments *kept);

#endif
