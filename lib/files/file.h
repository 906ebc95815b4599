/* An open file of any format, as a list of arrays. Nothing here needs a device. */
#ifndef EVI_FILE_H
#define EVI_FILE_H

#include "base/arena.h"
#include "files/upload.h"
#include "io/infile.h"
#include "io/npy_header.h"

#include <evcl/files.h>

typedef struct evi_member {
    const char *name;    /* NULL for the file as a whole */
    const char *problem; /* or NULL */
    const int64_t *dims;
    int ndim;
    evcl_dtype dtype;
    int64_t position; /* an offset, or an index in the format's own terms */
    bool is_sparse;
    int64_t entries; /* that the file lists, of a sparse matrix */
} evi_member;

typedef struct evi_file evi_file;

typedef struct evi_file_reader {
    bool (*open)(evi_file *file, evi_error *error); /* lists the members */

    /* Completes a stream that has the member's dtype and shape. A file has one stream at a time. */
    bool (*begin)(evi_file *file, const evi_member *member, evi_element_stream *stream, evi_error *error);

    void (*close)(evi_file *file); /* called if there is a state, even after `open` has failed */
} evi_file_reader;

extern const evi_file_reader evi_npy_reader, evi_npz_reader, evi_safetensors_reader, evi_raw_reader,
    evi_table_reader, evi_mtx_reader;

/* It must not move while it is open. */
struct evi_file {
    evi_infile in;
    evcl_file_params options;
    evcl_file_format format;
    const evi_file_reader *reader;
    void *state; /* the reader's */
    EVI_SMALL_VECTOR(evi_member, 1) members;
    const evi_member **by_name; /* those that have one */
    size_t named_count;
    evi_arena memory;
    bool lacks_doubles; /* of the device that is being loaded to */

    /* For elements that lie in the file as they are. */
    evi_npy_header layout;
    int64_t first, next;
};

/* The path, and the texts of the options, must last until it is closed. Close it whatever this returns. */
bool evi_file_open(evi_file *file, const char *path, const evcl_file_params *params, evi_error *error);
void evi_file_close(evi_file *file);

/* The format that the path's extension names, or EVCL_FILE_DEFAULT. */
evcl_file_format evi_format_by_name(const char *path);
bool evi_path_ends_in(const char *path, const char *extension);

static inline bool evi_format_is_table(evcl_file_format format)
{
    return format == EVCL_FILE_CSV || format == EVCL_FILE_TSV || format == EVCL_FILE_TEXT;
}

/* members.c */

/* These copy their texts into the file's memory. `name` may be NULL. They give NULL after an error. */
evi_member *evi_file_add_member(evi_file *file, const char *name, int64_t position, evi_error *error);
const char *evi_file_keep_text(evi_file *file, const char *text, evi_error *error);
bool evi_member_set_layout(evi_file *file, evi_member *member, evcl_dtype dtype, const evcl_shape *shape,
                           evi_error *error);

bool evi_file_sort_names(evi_file *file, evi_error *error);
evcl_shape evi_member_shape(const evi_member *member);

/* The count of members of that name, and one of them. */
size_t evi_file_match(const evi_file *file, const char *name, const evi_member **found);

/* The member that evcl_file_load() takes for that name. NULL after an error, which lists the names. */
const evi_member *evi_file_find(const evi_file *file, const char *name, evi_error *error);

bool evi_file_begin(evi_file *file, const evi_member *member, evi_element_stream *stream, evi_error *error);

/* load.c */

/* Makes that member an output of the call, whose context is locked. */
bool evi_file_load(evi_call *call, evcl_array *out, evi_file *file, const char *name);

/* raw.c */

/* Refuses a file that ends before the elements of `layout` do, which start at `offset`. */
bool evi_file_check_length(evi_file *file, int64_t offset, evi_error *error);

/* The `begin` of a member whose position is the offset of its elements. It takes their order from `layout`.
 */
bool evi_file_begin_raw(evi_file *file, const evi_member *member, evi_element_stream *stream,
                        evi_error *error);

/* npz.c */

/* Reads a member of a .npz file that is one string of fewer than `room` ASCII characters. */
bool evi_npz_read_string(evi_file *file, const char *name, char *text, size_t room, evi_error *error);

/* table.c */

/* A stream of the matrix of those columns. */
bool evi_file_begin_columns(evi_file *file, const char *const *names, size_t count,
                            evi_element_stream *stream, evi_error *error);

/* Why a table has no named columns, for messages. */
#define EVI_NO_HEADER \
    "the table has no header with a name for each column; if a line is one, give the option header"

#endif
