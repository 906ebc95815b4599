/* The arrays of an open file, and finding them by name. */
#include "files/file.h"

#include <stdlib.h>

enum {
    MOST_LISTED_BYTES = 240
};

static void *keep(evi_file *file, const void *data, size_t bytes, evi_error *error)
{
    void *copy = evi_arena_allocate(&file->memory, bytes);
    if (!copy)
        evi_error_set_host_memory(error);
    return copy ? memcpy(copy, data, bytes) : NULL;
}

const char *evi_file_keep_text(evi_file *file, const char *text, evi_error *error)
{
    return keep(file, text, strlen(text) + 1, error);
}

evi_member *evi_file_add_member(evi_file *file, const char *name, int64_t position, evi_error *error)
{
    const evi_member member = {.name = name ? evi_file_keep_text(file, name, error) : NULL,
                               .position = position};
    bool added =
        (!name || member.name) && (evi_vector_push(&file->members, member) || evi_fail_host_memory(error));
    return added ? &file->members.items[file->members.count - 1] : NULL;
}

bool evi_member_set_layout(evi_file *file, evi_member *member, evcl_dtype dtype, const evcl_shape *shape,
                           evi_error *error)
{
    member->dtype = dtype;
    member->ndim = shape->ndim;
    return (member->dims = keep(file, shape->dims, (size_t)shape->ndim * sizeof *shape->dims, error));
}

evcl_shape evi_member_shape(const evi_member *member)
{
    evcl_shape shape = {.ndim = member->ndim};
    for (int axis = 0; axis < member->ndim; axis++)
        shape.dims[axis] = member->dims[axis];
    return shape;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const evi_member *const *)a)->name, (*(const evi_member *const *)b)->name);
}

bool evi_file_sort_names(evi_file *file, evi_error *error)
{
    size_t unnamed = file->members.count && !file->members.items[0].name,
           count = file->members.count - unnamed;
    if (!count)
        return true;
    if (!(file->by_name = evi_arena_allocate(&file->memory, count * sizeof(const evi_member *))))
        return evi_fail_host_memory(error);
    for (; file->named_count < count; file->named_count++)
        file->by_name[file->named_count] = &file->members.items[unnamed + file->named_count];
    qsort(file->by_name, count, sizeof(const evi_member *), compare_names);
    return true;
}

static bool is_before(const void *member, const void *name)
{
    return strcmp((*(const evi_member *const *)member)->name, name) < 0;
}

size_t evi_file_match(const evi_file *file, const char *name, const evi_member **found)
{
    size_t count = 0, length = strlen(name);
    for (size_t at =
             evi_bisect(file->by_name, file->named_count, sizeof(const evi_member *), is_before, name);
         at < file->named_count && strcmp(file->by_name[at]->name, name) == 0; at++, count++)
        *found = file->by_name[at];
    if (count || !evi_format_is_table(file->format))
        return count;
    for (size_t at = 0; at < file->named_count; at++)
        if (strlen(file->by_name[at]->name) == length &&
            evi_contains_ignoring_case(file->by_name[at]->name, name)) {
            *found = file->by_name[at];
            count++;
        }
    return count;
}

static void list_names(const evi_file *file, evi_text *list)
{
    size_t listed = 0;
    const evi_member *named = file->members.items + (file->members.count - file->named_count);
    for (; listed < file->named_count && list->length < MOST_LISTED_BYTES; listed++)
        evi_text_printf(list, "%s'%.100s'", listed ? ", " : "it has ", named[listed].name);
    if (listed < file->named_count)
        evi_text_printf(list, " and %zu more", file->named_count - listed);
    if (!listed)
        evi_text_add(list, evi_format_is_table(file->format) ? EVI_NO_HEADER
                           : file->members.count             ? "its one array has no name"
                                                             : "it is empty");
}

static bool is_ascii(const char *text)
{
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}

static void refuse_name(const evi_file *file, const char *name, evi_error *error)
{
    evi_text list = {0};
    list_names(file, &list);
    if (list.failed)
        evi_error_set_host_memory(error);
    else if (!name)
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "'%.400s' is an archive, so name one of its arrays; %s",
                      file->in.path, list.data);
    else
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "'%.400s' has no %s '%.100s'%s; %s", file->in.path,
                      evi_format_is_table(file->format) ? "column" : "array", name,
                      is_ascii(name) ? "" : " in UTF-8", list.data);
    evi_text_free(&list);
}

const evi_member *evi_file_find(const evi_file *file, const char *name, evi_error *error)
{
    const evi_member *found = file->members.items;
    size_t count = name ? evi_file_match(file, name, &found)
                        : file->members.count == 1 || file->members.count > file->named_count;
    if (!count)
        refuse_name(file, name, error);
    else if (count > 1)
        (void)evi_fail_in_file(error, file->in.path, "the name '%.100s' is ambiguous: it is there %zu times",
                               name, count);
    return count == 1 ? found : NULL;
}

bool evi_file_begin(evi_file *file, const evi_member *member, evi_element_stream *stream, evi_error *error)
{
    *stream = (evi_element_stream){.dtype = member->dtype, .shape = evi_member_shape(member), .source = file};
    if (member->is_sparse)
        return evi_fail_in_file(error, file->in.path, "%s", "a sparse matrix; load it with evcl_csr_load()");
    return member->dtype
               ? file->reader->begin(file, member, stream, error)
               : evi_fail_in_file(error, file->in.path, "'%.100s': %s", member->name, member->problem);
}
