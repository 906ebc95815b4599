/* What an array depends on outside the pool, such as another library's tensor. It hangs on the array's
 * handle, moves to its block when the array is freed, and is let go once no work can touch that block. */
#ifndef EVI_ATTACHMENTS_H
#define EVI_ATTACHMENTS_H

#include "base/list.h"

#include <evcl/array.h>

#include <stdatomic.h>

/* The first member of each. */
typedef struct evi_attachment {
    /* Called without any lock, since it may run the application's code. */
    void (*release)(struct evi_attachment *attachment);
    atomic_size_t users;
    evi_link link;
} evi_attachment;

/* Appends all of `from` to `to`. */
void evi_attachments_move(evi_list *to, evi_list *from);

/* The caller of these must hold no lock. */

/* Gives one use of the attachment to a new array. */
void evi_attachment_give(evi_attachment *attachment, const evcl_array *array);

/* Gives up one use, and releases it with the last. NULL is ignored. */
void evi_attachment_drop(evi_attachment *attachment);
void evi_attachments_drop(evi_list *attachments);

#endif
