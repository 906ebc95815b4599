#include "files/save.h"

#include "base/params.h"
#include "files/file.h"
#include "ops/transfer/transfer.h"
#include "runtime/order/event.h"

#include <evcl/io.h>

#include <stdlib.h>

enum {
    MOST_OPEN_DRAFTS = 16
};

typedef struct file_set {
    evi_saving *saving;
    const evi_saved *arrays;
    size_t count;
    size_t *file_of;           /* each array */
    const evi_saved **by_file; /* the arrays again */
    EVI_VECTOR(evi_outfile) files;
} file_set;

static bool check_arrays(const file_set *set)
{
    evi_saving *s = set->saving;
    evi_call call;
    evi_operand input;
    if (evi_call_begin(&call, s->function, s->q, NULL, s->wait_for) && s->error.status != EVCL_OK)
        call.error = s->error;
    for (size_t i = 0; i < set->count && evi_call_check_not_recording(&call); i++) {
        const evi_saved *saved = &set->arrays[i];
        if ((saved->matrix ? evi_check_saved_matrix(&call, saved->matrix)
                           : evi_call_input(&call, "x", saved->array, &input)) &&
            !saved->path)
            evi_error_set(&call.error, EVCL_ERROR_ARGUMENT, "path is NULL");
        evi_call_restart(&call);
    }
    evi_call_conclude(&call, (evi_ticket){0});
    s->error = call.error;
    return evi_call_ok(&call);
}

/* Other programs would take such a file for what its name says. */
static bool choose_format(evi_outfile *out, const evi_saved *saved)
{
    static const char *const foreign[] = {"gz", "zip", "json", "mat", "h5", "hdf5", "parquet", "pt", "xlsx"};
    static const evi_file_writer *const writers[] = {
        [EVCL_FILE_DEFAULT] = &evi_npy_writer, [EVCL_FILE_NPY] = &evi_npy_writer,
        [EVCL_FILE_NPZ] = &evi_npz_writer,     [EVCL_FILE_SAFETENSORS] = &evi_safetensors_writer,
        [EVCL_FILE_RAW] = &evi_raw_writer,     [EVCL_FILE_CSV] = &evi_table_writer,
        [EVCL_FILE_TSV] = &evi_table_writer,   [EVCL_FILE_TEXT] = &evi_table_writer,
        [EVCL_FILE_MTX] = &evi_mtx_writer};
    evi_saving *s = out->saving;
    out->format = s->params.format ? s->params.format : evi_format_by_name(out->path);
    if ((size_t)out->format >= EVI_COUNT(writers))
        return evi_fail(&s->error, EVCL_ERROR_ARGUMENT, "%d is not a format", (int)out->format);
    if (saved->matrix && out->format && out->format != EVCL_FILE_MTX && out->format != EVCL_FILE_NPZ)
        return evi_fail(&s->error, EVCL_ERROR_ARGUMENT,
                        "cannot write '%.800s': save a sparse matrix as .mtx or .npz, or make it dense",
                        out->path);
    out->writer = !saved->matrix                 ? writers[out->format]
                  : out->format == EVCL_FILE_NPZ ? &evi_sparse_npz_writer
                                                 : &evi_mtx_writer;
    for (size_t i = 0; !out->format && i < EVI_COUNT(foreign); i++)
        if (evi_path_ends_in(out->path, foreign[i]))
            return evi_fail(&s->error, EVCL_ERROR_ARGUMENT,
                            "cannot write '%.800s': the format .%s is not written", out->path, foreign[i]);
    return true;
}

/* The earlier file that the last one is too, or its own index. Arrays without a container follow each other
 * in a stream. */
static size_t find_same_file(const file_set *set)
{
    const evi_outfile *files = set->files.items, *last = &files[set->files.count - 1];
    size_t index = 0;
    while (&files[index] < last && !evi_drafts_replace_same_file(&files[index].draft, &last->draft) &&
           !(last->writer->holds_several && strcmp(files[index].path, last->path) == 0))
        index++;
    return index;
}

static bool assign_file(file_set *set, size_t array)
{
    evi_error *error = &set->saving->error;
    evi_outfile added = {.saving = set->saving, .path = set->arrays[array].path};
    if (!choose_format(&added, &set->arrays[array]) ||
        !(evi_vector_push(&set->files, added) || evi_fail_host_memory(error)))
        return false;
    evi_outfile *last = &set->files.items[set->files.count - 1];
    if (!evi_draft_open(&last->draft, last->path, true))
        return evi_fail_io("write", last->path, error);
    evi_outfile *same = &set->files.items[set->file_of[array] = find_same_file(set)];
    same->count++;
    if (same == last)
        return true;
    evi_draft_close(&last->draft);
    set->files.count--;
    return (same->writer->holds_several && same->writer == added.writer && same->format == added.format) ||
           evi_fail(error, EVCL_ERROR_ARGUMENT,
                    "two arrays are both to be saved as '%.800s', which holds only one", added.path);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const evi_saved *const *)a)->name, (*(const evi_saved *const *)b)->name);
}

static bool check_names(const evi_outfile *out, const evi_saved **sorted)
{
    evi_error *error = &out->saving->error;
    bool has_header = evi_format_is_table(out->format) && out->saving->params.header;
    if (out->count == 1 && !out->writer->needs_name && !has_header)
        return true;
    for (size_t i = 0; i < out->count; i++)
        if (!(sorted[i] = out->arrays[i])->name || !*sorted[i]->name)
            return evi_fail(error, EVCL_ERROR_ARGUMENT, "each array of '%.800s' needs a name", out->path);
    qsort(sorted, out->count, sizeof(const evi_saved *), compare_names);
    for (size_t i = 1; i < out->count; i++)
        if (compare_names(&sorted[i - 1], &sorted[i]) == 0)
            return evi_fail(error, EVCL_ERROR_ARGUMENT, "two arrays of '%.700s' are both named '%.100s'",
                            out->path, sorted[i]->name);
    return true;
}

static bool plan_files(file_set *set)
{
    set->file_of = calloc(set->count + 1, sizeof *set->file_of);
    set->by_file = calloc(2 * set->count + 1, sizeof(const evi_saved *)); /* with room to sort them */
    if (!set->file_of || !set->by_file)
        return evi_fail_host_memory(&set->saving->error);
    for (size_t i = 0; i < set->count; i++)
        if (!assign_file(set, i))
            return false;
    evi_outfile *files = set->files.items;
    for (size_t i = 0, first = 0; i < set->files.count; i++) {
        files[i].arrays = set->by_file + first;
        first += files[i].count;
        files[i].count = 0;
    }
    for (size_t i = 0; i < set->count; i++)
        files[set->file_of[i]].arrays[files[set->file_of[i]].count++] = &set->arrays[i];
    for (size_t i = 0; i < set->files.count; i++)
        if (!check_names(&files[i], set->by_file + set->count) ||
            (files[i].writer->check && !files[i].writer->check(&files[i])))
            return false;
    return true;
}

/* Before the first byte is written, so that a stream gets none of a failed result. */
static bool wait_for_array(evi_saving *s, const evcl_array *array)
{
    evi_call call;
    evi_operand input;
    if (evi_call_begin(&call, s->function, s->q, NULL, s->wait_for))
        evi_call_input(&call, "x", array, &input);
    call.needs_clean_data = true;
    evcl_event event = evi_call_end(&call);
    s->error = call.error;
    return evi_call_ok(&call) && evi_event_wait(event, "its download", &s->error);
}

static bool write_file(evi_outfile *out, size_t index)
{
    return out->writer->write(out) && ((evi_draft_finish(&out->draft) &&
                                        (index < MOST_OPEN_DRAFTS || evi_draft_set_aside(&out->draft))) ||
                                       evi_fail_io("write", out->path, &out->saving->error));
}

evcl_status evi_save(evi_saving *s, const evi_saved *arrays, size_t count)
{
    file_set set = {.saving = s, .arrays = arrays, .count = s->error.status == EVCL_OK ? count : 0};
    bool saved = check_arrays(&set) && plan_files(&set);
    evi_outfile *files = set.files.items;
    for (size_t i = 0; saved && i < count; i++)
        saved =
            arrays[i].matrix ? evi_wait_for_matrix(s, arrays[i].matrix) : wait_for_array(s, arrays[i].array);
    /* Streams first: one may block for any time, and signals wait while there are drafts. */
    for (int streams = 1; streams >= 0; streams--)
        for (size_t i = 0; saved && i < set.files.count; i++)
            saved = files[i].draft.is_stream != streams || write_file(&files[i], i);
    for (size_t i = 0; saved && i < set.files.count; i++)
        saved = evi_draft_commit(&files[i].draft) || evi_fail_io("write", files[i].path, &s->error);
    for (size_t i = 0; i < set.files.count; i++)
        evi_draft_close(&files[i].draft);
    evi_vector_free(&set.files);
    free(set.file_of);
    free(set.by_file);
    return evi_report_late(s->q, &s->error);
}

/* NULL after an error. `lacking` names an argument that is NULL, if one is. */
static evi_saved *allocate_list(evi_saving *s, size_t count, const char *lacking)
{
    evi_error_init(&s->error, s->function);
    if (count && lacking)
        return evi_error_set(&s->error, EVCL_ERROR_ARGUMENT, "%s is NULL", lacking), NULL;
    evi_saved *list = calloc(EVI_MAX(count, 1), sizeof *list);
    if (!list)
        evi_error_set_host_memory(&s->error);
    return list;
}

static evcl_status save_as_npy(evi_saving *s, const char *const *paths, const evcl_array *arrays,
                               size_t count)
{
    evi_saved *list = allocate_list(s, count, !paths ? "paths" : !arrays ? "arrays" : NULL);
    for (size_t i = 0; list && paths && arrays && i < count; i++)
        list[i] = (evi_saved){.path = paths[i], .array = &arrays[i]};
    s->params.format = EVCL_FILE_NPY;
    evcl_status status = evi_save(s, list, list ? count : 0);
    free(list);
    return status;
}

evcl_status evcl_save(evcl_queue *q, const char *path, evcl_array x, const evcl_wait_list *wait_for)
{
    return save_as_npy(&(evi_saving){.function = __func__, .q = q, .wait_for = wait_for}, &path, &x, 1);
}

evcl_status evcl_save_all(evcl_queue *q, const char *const *paths, const evcl_array *arrays, size_t count,
                          const evcl_wait_list *wait_for)
{
    return save_as_npy(&(evi_saving){.function = __func__, .q = q, .wait_for = wait_for}, paths, arrays,
                       count);
}

evcl_status evcl_save_files(evcl_queue *q, const evcl_saved_array *arrays, size_t count,
                            const evcl_save_files_params *params, const evcl_wait_list *wait_for)
{
    evi_saving s = {.function = __func__, .q = q, .wait_for = wait_for};
    evi_saved *list = allocate_list(&s, count, arrays ? NULL : "arrays");
    bool listed = list && evi_params_read_padded(&s.params, params, &s.error);
    for (size_t i = 0; listed && arrays && i < count; i++)
        list[i] = (evi_saved){.path = arrays[i].path,
                              .name = arrays[i].name,
                              .array = &arrays[i].array,
                              .matrix = evi_saved_matrix(&arrays[i])};
    evcl_status status = evi_save(&s, list, listed ? count : 0);
    free(list);
    return status;
}
