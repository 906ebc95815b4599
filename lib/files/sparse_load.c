/* Loading a sparse matrix. Its rows are put together while the file is read, so that the number of entries is
 * known without a wait. */
#include "files/handles.h"
#include "files/sparse.h"
#include "ops/indexing/operands.h"

#include <evcl/sparse.h>

enum {
    INDPTR,
    INDICES,
    DATA,
    PARTS
};

static evcl_array *part_of(evcl_csr *matrix, int part)
{
    return part == INDPTR ? &matrix->indptr : part == INDICES ? &matrix->indices : &matrix->data;
}

/* One array of the matrix, from its sorted entries. */
typedef struct part_source {
    const evi_sparse_entries *entries;
    int part;
    evcl_dtype dtype;
    int64_t row;
    size_t next;
} part_source;

static int64_t next_index(part_source *from)
{
    if (from->part == INDICES)
        return evi_sparse_entry_column(from->entries, from->next++);
    while (from->next < from->entries->count && evi_sparse_entry_row(from->entries, from->next) < from->row)
        from->next++;
    from->row++;
    return (int64_t)from->next;
}

static bool read_part(void *source, void *data, size_t bytes, evi_error *error)
{
    part_source *from = source;
    const size_t size = evi_dtype_size(from->dtype);
    (void)error;
    for (size_t k = 0; k < bytes / size; k++)
        if (from->part == DATA)
            memcpy((char *)data + k * size, evi_sparse_entry_value(from->entries, from->next++), size);
        else if (from->dtype == EVCL_INT32)
            ((int32_t *)data)[k] = (int32_t)next_index(from);
        else
            ((int64_t *)data)[k] = next_index(from);
    return true;
}

static bool load_entries(evi_call *call, evcl_csr *out, evi_file *file)
{
    const int64_t *shape = file->members.items[0].dims;
    evi_sparse_entries entries = {0};
    evi_context_unlock(call->context);
    bool loaded = (file->format == EVCL_FILE_MTX ? evi_mtx_gather : evi_sparse_npz_gather)(file, &entries,
                                                                                           &call->error) &&
                  evi_sparse_entries_sort(&entries, &call->error);
    evi_context_lock(call->context);
    const int64_t count = (int64_t)entries.count;
    const evcl_dtype index_dtype =
        EVI_MAX(EVI_MAX(shape[0], shape[1]), count) <= INT32_MAX ? EVCL_INT32 : EVCL_INT64;
    for (int part = 0; loaded && part < PARTS; part++) {
        part_source source = {&entries, part, .dtype = part == DATA ? entries.dtype : index_dtype};
        const evi_element_stream stream = {source.dtype, EVCL_SHAPE(part == INDPTR ? shape[0] + 1 : count),
                                           .read = read_part, .source = &source};
        loaded = evi_upload_stream(call, part_of(out, part), &stream);
    }
    evi_sparse_entries_release(&entries);
    return loaded;
}

static bool load_indices(evi_call *call, evcl_array *out, evi_file *file, evi_checked_indices *indices)
{
    evi_element_stream stream;
    evi_context_unlock(call->context);
    const bool begun = evi_checked_indices_begin(file, indices, &stream, &call->error);
    evi_context_lock(call->context);
    return begun && evi_upload_stream(call, out, &stream);
}

static bool load_members(evi_call *call, evcl_csr *out, evi_file *file)
{
    const evi_member *whole = file->members.items;
    evi_checked_indices indptr = {file, "indptr", .ascends = true, .limit = whole->entries + 1,
                                  .counting = whole->dims[0] + 1};
    return load_indices(call, &out->indptr, file, &indptr) &&
           load_indices(
               call, &out->indices, file,
               &(evi_checked_indices){file, "indices", .limit = whole->dims[1], .counting = indptr.last}) &&
           evi_file_load(call, &out->data, file, "data");
}

static bool check_outputs_apart(evi_call *call, evcl_csr *out)
{
    static const char *const names[] = {"out.indptr", "out.indices", "out.data"};
    evi_operand existing[PARTS];
    for (int part = 0; part < PARTS; part++) {
        existing[part].buffer = EVI_NO_BUFFER;
        if (!evi_array_is_zeroed(part_of(out, part)) &&
            evi_call_writable(call, names[part], part_of(out, part), &existing[part]))
            for (int other = 0; other < part; other++)
                evi_check_apart(call, names[other], &existing[other], names[part], &existing[part]);
    }
    return evi_call_ok(call);
}

static void load(evi_call *call, evcl_csr *out, evi_file *file, int64_t shape[2])
{
    const evi_member *whole = file->members.items;
    file->lacks_doubles = !call->context->device.target.doubles;
    if (!out)
        evi_error_set(&call->error, EVCL_ERROR_ARGUMENT, "out is NULL");
    else if (!file->members.count || !whole->is_sparse)
        evi_error_set(&call->error, EVCL_ERROR_FORMAT,
                      "'%.400s' has no sparse matrix; load a dense one, and use evcl_csr_from_dense()",
                      file->in.path);
    else if (whole->problem)
        (void)evi_fail_in_file(&call->error, file->in.path, "%s", whole->problem);
    else if (check_outputs_apart(call, out) &&
             (file->format == EVCL_FILE_NPZ && evi_sparse_npz_is_csr(file) ? load_members
                                                                           : load_entries)(call, out, file))
        memcpy(shape, whole->dims, 2 * sizeof *shape);
}

static evcl_event end(evi_call *call, evcl_csr *out, const int64_t shape[2])
{
    const evi_ticket ticket = evi_call_send(call);
    for (int part = 0; out && !evi_call_ok(call) && part < PARTS; part++)
        evi_call_poison(call, part_of(out, part));
    if (out && evi_call_ok(call))
        memcpy(out->shape, shape, sizeof out->shape);
    return evi_call_conclude(call, ticket);
}

evcl_event evcl_csr_load(evcl_queue *q, evcl_csr *out, const char *path, const evcl_wait_list *wait_for)
{
    evi_call call;
    int64_t shape[2] = {0};
    if (evi_call_begin(&call, __func__, q, NULL, wait_for)) {
        evi_file file;
        evi_context_unlock(call.context);
        const bool opened = evi_file_open(&file, path, NULL, &call.error);
        evi_context_lock(call.context);
        if (opened)
            load(&call, out, &file, shape);
        evi_file_close(&file);
    }
    return end(&call, out, shape);
}

evcl_event evcl_file_load_csr(evcl_queue *q, evcl_csr *out, evcl_file *file, const evcl_wait_list *wait_for)
{
    evi_call call;
    int64_t shape[2] = {0};
    evi_file *entered =
        evi_call_begin(&call, __func__, q, NULL, wait_for) ? evi_file_enter(file, &call.error) : NULL;
    if (entered)
        load(&call, out, entered, shape);
    evi_file_leave(entered);
    return end(&call, out, shape);
}
