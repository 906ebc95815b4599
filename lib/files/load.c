/* The context is unlocked whenever a file is read, so that other threads go on. */
#include <evcl/io.h>

#include "files/handles.h"

bool evi_file_load(evi_call *call, evcl_array *out, evi_file *file, const char *name)
{
    evi_element_stream stream;
    file->lacks_doubles = !call->context->device.target.doubles;
    evi_context_unlock(call->context);
    const evi_member *member = evi_file_find(file, name, &call->error);
    bool begun = member && evi_file_begin(file, member, &stream, &call->error);
    evi_context_lock(call->context);
    return begun && evi_upload_stream(call, out, &stream);
}

evcl_event evcl_load(evcl_queue *q, evcl_array *out, const char *path, const evcl_wait_list *wait_for)
{
    evi_call call;
    if (evi_call_begin(&call, __func__, q, out, wait_for)) {
        evi_file file;
        evi_context_unlock(call.context);
        bool opened = evi_file_open(&file, path, NULL, &call.error);
        evi_context_lock(call.context);
        if (opened)
            evi_file_load(&call, out, &file, NULL);
        evi_file_close(&file);
    }
    return evi_call_end(&call);
}

evcl_event evcl_file_load(evcl_queue *q, evcl_array *out, evcl_file *file, const char *name,
                          const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_file *entered =
        evi_call_begin(&call, __func__, q, out, wait_for) ? evi_file_enter(file, &call.error) : NULL;
    if (entered)
        evi_file_load(&call, out, entered, name);
    evi_file_leave(entered);
    return evi_call_end(&call);
}

static bool load_columns(evi_call *call, evi_file *file, const char *const *names, size_t count)
{
    evi_element_stream stream;
    file->lacks_doubles = !call->context->device.target.doubles;
    evi_context_unlock(call->context);
    bool begun = evi_file_begin_columns(file, names, count, &stream, &call->error);
    evi_context_lock(call->context);
    return begun && evi_upload_stream(call, call->out, &stream);
}

evcl_event evcl_file_load_columns(evcl_queue *q, evcl_array *out, evcl_file *file, const char *const *names,
                                  size_t count, const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_file *entered =
        evi_call_begin(&call, __func__, q, out, wait_for) ? evi_file_enter(file, &call.error) : NULL;
    if (entered)
        load_columns(&call, entered, names, count);
    evi_file_leave(entered);
    return evi_call_end(&call);
}
