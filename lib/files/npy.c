#include <evcl/io.h>

#include "io/npy_header.h"
#include "ops/transfer/transfer.h"

#include <evcl/view.h>

#include <inttypes.h>
#include <stdlib.h>

typedef struct npy_file {
    const char *path;
    int descriptor;
    int64_t bytes_left; /* -1 if that is not known */
    evi_npy_header header;
    size_t data_bytes;
} npy_file;

static bool fail_io(const char *verb, const char *path, evi_error *error)
{
    return evi_fail(error, EVCL_ERROR_IO, "cannot %s '%.800s': %s", verb, path, evi_os_error_text());
}

static bool fail_truncated(const npy_file *file, int64_t present, evi_error *error)
{
    return evi_fail(error, EVCL_ERROR_FORMAT,
                    "'%.500s': truncated data: shape %s of %s takes %zu bytes, but there are %" PRId64,
                    file->path, EVI_SHAPE_TEXT(&file->header.shape), evcl_dtype_name(file->header.dtype),
                    file->data_bytes, present);
}

static bool read_header(npy_file *file, unsigned char *bytes, evi_error *error)
{
    size_t header_bytes;
    int64_t prefix = evi_os_read(file->descriptor, bytes, EVI_NPY_PREFIX_BYTES);
    if (prefix < 0)
        return fail_io("read", file->path, error);
    if (!evi_npy_header_size(bytes, (size_t)prefix, file->path, &header_bytes, error))
        return false;
    int64_t rest = evi_os_read(file->descriptor, bytes + prefix, header_bytes - (size_t)prefix);
    if (rest < 0)
        return fail_io("read", file->path, error);
    if (!evi_npy_header_parse(bytes, (size_t)(prefix + rest), file->path, &file->header, error))
        return false;
    const evcl_shape *shape = &file->header.shape;
    file->data_bytes = (size_t)evi_shape_count(shape) * evi_dtype_size(file->header.dtype);
    /* Before any memory is taken for what the header claims. */
    int64_t present = file->bytes_left - prefix - rest;
    return file->bytes_left < 0 || present >= (int64_t)file->data_bytes ||
           fail_truncated(file, present, error);
}

static bool open_file(npy_file *file, evi_error *error)
{
    if (!file->path)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "path is NULL");
    file->descriptor = evi_os_open(file->path, &file->bytes_left);
    if (file->descriptor < 0)
        return fail_io("open", file->path, error);
    unsigned char *bytes = malloc(EVI_NPY_MAX_HEADER_BYTES);
    bool opened = bytes ? read_header(file, bytes, error) : evi_fail_host_memory(error);
    free(bytes);
    return opened;
}

static bool read_data(const npy_file *file, void *data, evi_error *error)
{
    int64_t got = evi_os_read(file->descriptor, data, file->data_bytes);
    if (got < 0)
        return fail_io("read", file->path, error);
    if (got < (int64_t)file->data_bytes)
        return fail_truncated(file, got, error);
    if (file->header.swapped)
        evi_npy_swap_bytes(data, file->data_bytes, file->header.dtype);
    return true;
}

/* The context is unlocked while the file is read, so that other threads go on. */
static bool load(evi_call *call, npy_file *file)
{
    evi_context_unlock(call->context);
    bool opened = open_file(file, &call->error);
    evi_context_lock(call->context);
    evi_operand output;
    if (!opened || !evi_call_output(call, file->header.dtype, &file->header.shape, &output))
        return false;
    void *data = evi_call_allocate_memory(call, file->data_bytes);
    evi_context_unlock(call->context);
    bool read = data && read_data(file, data, &call->error);
    evi_context_lock(call->context);
    if (file->header.fortran_order) /* which is the C order of the transpose */
        output.view = evcl_permute_dims(output.view, EVCL_DEFAULT_AXES);
    return read && evi_upload(call, &output, file->header.dtype, data);
}

evcl_event evcl_load(evcl_queue *q, evcl_array *out, const char *path, const evcl_wait_list *wait_for)
{
    evi_call call;
    npy_file file = {.path = path, .descriptor = -1};
    if (evi_call_begin(&call, __func__, q, out, wait_for))
        load(&call, &file);
    if (file.descriptor >= 0)
        evi_os_close(file.descriptor);
    return evi_call_end(&call);
}

enum {
    MOST_OPEN_DRAFTS = 16
};

typedef struct saving {
    const char *name; /* of the public function */
    evcl_queue *q;
    const char *const *paths;
    const evcl_array *arrays;
    size_t count;
    const evcl_wait_list *wait_for;
    evi_draft *drafts;
    size_t opened;
    evi_error error;
} saving;

/* Checks all arguments before anything waits. */
static bool check_arrays(saving *s)
{
    evi_call call;
    evi_operand input;
    evi_call_begin(&call, s->name, s->q, NULL, s->wait_for);
    if (s->count && (!s->paths || !s->arrays))
        evi_error_set(&call.error, EVCL_ERROR_ARGUMENT, "%s is NULL", s->paths ? "arrays" : "paths");
    for (size_t i = 0; s->paths && s->arrays && i < s->count && evi_call_check_not_recording(&call); i++) {
        if (!evi_call_input(&call, "x", &s->arrays[i], &input))
            break;
        if (!s->paths[i])
            evi_error_set(&call.error, EVCL_ERROR_ARGUMENT, "path is NULL");
        else if (s->arrays[i].dtype == EVCL_BFLOAT16)
            evi_error_set(
                &call.error, EVCL_ERROR_DTYPE,
                ".npy files have no bfloat16; convert to float32, which loses nothing, or use safetensors");
    }
    evi_call_conclude(&call, (evi_ticket){0});
    s->error = call.error;
    return evi_call_ok(&call);
}

static bool open_drafts(saving *s)
{
    if (!(s->drafts = calloc(s->count + 1, sizeof *s->drafts)))
        return evi_fail_host_memory(&s->error);
    for (size_t i = 0; i < s->count; i++) {
        if (!evi_draft_open(&s->drafts[s->opened++], s->paths[i], true))
            return fail_io("write", s->paths[i], &s->error);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (evi_drafts_replace_same_file(&s->drafts[earlier], &s->drafts[i]))
                return evi_fail(&s->error, EVCL_ERROR_ARGUMENT, "two arrays are both to be saved as '%.800s'",
                                s->paths[i]);
    }
    return true;
}

static bool write_array(saving *s, size_t i)
{
    evi_call call;
    evi_operand input;
    const evcl_array *x = &s->arrays[i];
    if (evi_call_begin(&call, s->name, s->q, NULL, s->wait_for))
        evi_call_input(&call, "x", x, &input);
    void *elements = evi_call_end_with_fetch(&call, &input);
    s->error = call.error;
    if (!elements)
        return false;
    evi_text header = {0};
    const evcl_shape shape = evi_array_shape(x);
    evi_npy_header_write(&header, x->dtype, &shape);
    const evi_piece pieces[] = {{header.data, header.length}, {elements, evcl_nbytes(*x)}};
    bool written = header.failed ? evi_fail_host_memory(&s->error)
                                 : (evi_draft_write(&s->drafts[i], pieces, EVI_COUNT(pieces)) &&
                                    (i < MOST_OPEN_DRAFTS || evi_draft_set_aside(&s->drafts[i]))) ||
                                       fail_io("write", s->paths[i], &s->error);
    evi_text_free(&header);
    free(elements);
    return written;
}

static evcl_status save(saving *s)
{
    bool saved = check_arrays(s) && open_drafts(s);
    /* Streams first: one may block for any time, and signals wait while there are drafts. */
    for (int streams = 1; streams >= 0; streams--)
        for (size_t i = 0; saved && i < s->count; i++)
            saved = s->drafts[i].is_stream != streams || write_array(s, i);
    for (size_t i = 0; saved && i < s->count; i++)
        saved = evi_draft_commit(&s->drafts[i]) || fail_io("write", s->paths[i], &s->error);
    for (size_t i = 0; i < s->opened; i++)
        evi_draft_close(&s->drafts[i]);
    free(s->drafts);
    return evi_report_late(s->q, &s->error);
}

evcl_status evcl_save(evcl_queue *q, const char *path, evcl_array x, const evcl_wait_list *wait_for)
{
    return save(
        &(saving){.name = __func__, .q = q, .paths = &path, .arrays = &x, .count = 1, .wait_for = wait_for});
}

evcl_status evcl_save_all(evcl_queue *q, const char *const *paths, const evcl_array *arrays, size_t count,
                          const evcl_wait_list *wait_for)
{
    return save(&(saving){
        .name = __func__, .q = q, .paths = paths, .arrays = arrays, .count = count, .wait_for = wait_for});
}
