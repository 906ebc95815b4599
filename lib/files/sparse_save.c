/* Saving a sparse matrix, and its archive as scipy.sparse.save_npz writes it. */
#include "files/save.h"

#include "ops/sparse/calls.h"
#include "runtime/order/event.h"

#include <evcl/view.h>

evcl_saved_array evcl_saved_csr(const char *path, const evcl_csr *matrix)
{
    return (evcl_saved_array){
        path, .array = {.flags = EVI_STANDS_FOR_CSR, .private_.payload = {(uintptr_t)matrix}}};
}

const evcl_csr *evi_saved_matrix(const evcl_saved_array *saved)
{
    const uintptr_t address = saved->array.flags == EVI_STANDS_FOR_CSR ? saved->array.private_.payload[0] : 0;
    return (const evcl_csr *)address; /* NOLINT(performance-no-int-to-ptr) */
}

bool evi_check_saved_matrix(evi_call *call, const evcl_csr *matrix)
{
    evi_operand input;
    return evi_call_input(call, "a.data", &matrix->data, &input) &&
           evi_call_input(call, "a.indices", &matrix->indices, &input) &&
           evi_call_input(call, "a.indptr", &matrix->indptr, &input) && evi_csr_check_form(call, "a", matrix);
}

bool evi_wait_for_matrix(evi_saving *s, const evcl_csr *given)
{
    evi_sparse_call c;
    evcl_csr matrix;
    if (evi_sparse_begin(&c, s->function, s->q, NULL, s->wait_for) &&
        evi_csr_input(&c.call, "a", given, &matrix))
        evi_csr_check_indices(&c.call, &matrix);
    c.call.needs_clean_data = true;
    const evcl_event event = evi_sparse_end(&c, NULL, NULL, NULL, 0);
    s->error = c.call.error;
    return evi_call_ok(&c.call) && evi_event_wait(event, "the check of its indices", &s->error);
}

bool evi_saved_entries(evi_saving *s, const evcl_csr *matrix, evcl_csr *entries)
{
    const evcl_array last = evi_csr_count(matrix);
    const evi_saved saved = {.array = &last};
    evi_fetcher fetcher = evi_fetcher_begin(s, &saved, EVI_FETCHED_BYTES);
    if (!evi_fetcher_fill(&fetcher))
        return false;
    const void *element = fetcher.data;
    const int64_t count = last.dtype == EVCL_INT32 ? *(const int32_t *)element : *(const int64_t *)element;
    evi_fetcher_end(&fetcher);
    *entries = *matrix;
    entries->data = evi_range_of(matrix->data, 0, count);
    entries->indices = evi_range_of(matrix->indices, 0, count);
    return true;
}

/* Calls a function of the writer of archives with the matrix's members. */
static bool as_archive(evi_outfile *out, const evcl_csr *a, bool (*function)(evi_outfile *out))
{
    const bool is_array = true;
    const evi_saved members[] = {
        {out->path, "indices", .array = &a->indices},
        {out->path, "indptr", .array = &a->indptr},
        {out->path, "format", .string = "csr"},
        {out->path, "shape", &(evcl_array){EVCL_INT64, 1, .shape = {2}}, .host = a->shape},
        {out->path, "data", .array = &a->data},
        {out->path, "_is_array", &(evcl_array){.dtype = EVCL_BOOL}, .host = &is_array},
    };
    const evi_saved *list[EVI_COUNT(members)], **own = out->arrays;
    for (size_t i = 0; i < EVI_COUNT(members); i++)
        list[i] = &members[i];
    out->arrays = list;
    out->count = EVI_COUNT(list);
    const bool done = function(out);
    out->arrays = own;
    out->count = 1;
    return done;
}

static bool check_archive(evi_outfile *out)
{
    return as_archive(out, out->arrays[0]->matrix, evi_npz_writer.check);
}

static bool write_archive(evi_outfile *out)
{
    evcl_csr entries;
    return evi_saved_entries(out->saving, out->arrays[0]->matrix, &entries) &&
           as_archive(out, &entries, evi_npz_writer.write);
}

const evi_file_writer evi_sparse_npz_writer = {.check = check_archive, .write = write_archive};

evcl_status evcl_csr_save(evcl_queue *q, const char *path, const evcl_csr *a, const evcl_wait_list *wait_for)
{
    evi_saving s = {.function = __func__, .q = q, .wait_for = wait_for};
    evi_error_init(&s.error, __func__);
    if (!a)
        evi_error_set(&s.error, EVCL_ERROR_ARGUMENT, "a is NULL");
    return evi_save(&s, &(evi_saved){.path = path, .matrix = a}, 1);
}
