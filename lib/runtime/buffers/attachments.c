#include "runtime/buffers/attachments.h"

#include "runtime/device/context.h"

void evi_attachments_move(evi_list *to, evi_list *from)
{
    for (evi_link *link; (link = from->first);) {
        evi_list_remove(from, link);
        evi_list_append(to, link);
    }
}

void evi_attachment_give(evi_attachment *attachment, const evcl_array *array)
{
    evi_context *context = evi_context_enter(array->private_.context, NULL);
    evi_handle *handle = evi_handles_find(context, array);
    if (handle)
        handle->attachment = attachment;
    if (context)
        evi_context_leave(context);
    if (!handle) /* another thread has destroyed the context, and waited for its work */
        evi_attachment_drop(attachment);
}

void evi_attachment_drop(evi_attachment *attachment)
{
    if (attachment && --attachment->users == 0)
        attachment->release(attachment);
}

void evi_attachments_drop(evi_list *attachments)
{
    EVI_LIST_EACH (attachment, attachments, evi_attachment, link)
        evi_attachment_drop(attachment);
    *attachments = (evi_list){0};
}
