/* Reading .npz files: zip archives of .npy files. */
#include "files/file.h"
#include "files/npy.h"

#ifdef EVI_HAS_ZIP

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <zip.h>

enum {
    MOST_INFLATION = 1032 /* that deflate can give */
};

typedef struct npz {
    evi_infile *in;
    int64_t position;
    zip_error_t source_error;
    evi_error *error; /* of the call in progress, for the failures of `in` */
    zip_t *archive;

    zip_file_t *member;
    char label[512]; /* the member's, for messages */
    evi_npy_header header;
    uint64_t bytes_left;
} npz;

static zip_int64_t serve_file(void *state, void *data, zip_uint64_t length, zip_source_cmd_t command)
{
    npz *z = state;
    int64_t result;
    switch (command) {
    case ZIP_SOURCE_READ:
        if ((result = evi_infile_read(z->in, z->position, data, length, z->error)) < 0)
            return zip_error_set(&z->source_error, ZIP_ER_READ, 0), -1;
        z->position += result;
        return result;
    case ZIP_SOURCE_SEEK:
        result = zip_source_seek_compute_offset((uint64_t)z->position, (uint64_t)z->in->bytes, data, length,
                                                &z->source_error);
        return result < 0 ? -1 : (z->position = result, 0);
    case ZIP_SOURCE_TELL:
        return z->position;
    case ZIP_SOURCE_STAT:
        ((zip_stat_t *)data)->size = (uint64_t)z->in->bytes;
        ((zip_stat_t *)data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&z->source_error, data, length);
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    default:
        return 0;
    }
}

static bool fail_zip(zip_error_t *cause, const char *name, const char *summary, evi_error *error)
{
    return zip_error_code_zip(cause) == ZIP_ER_MEMORY
               ? evi_fail_host_memory(error)
               : evi_fail_in_file(error, name, "%s: %s", summary, zip_error_strerror(cause));
}

static int64_t read_member(void *source, void *data, size_t bytes, evi_error *error)
{
    npz *z = source;
    size_t done = 0;
    z->error = error;
    for (int64_t got = 1; got && done < bytes; done += (size_t)got)
        if ((got = zip_fread(z->member, (char *)data + done, EVI_MIN(bytes - done, (size_t)1 << 30))) < 0)
            return fail_zip(zip_file_get_error(z->member), z->label, "damaged data", error), -1;
    return (int64_t)done;
}

static void close_member(npz *z)
{
    if (z->member)
        zip_fclose(z->member);
    z->member = NULL;
}

static bool check_size(npz *z, const zip_stat_t *facts, size_t header_bytes, evi_error *error)
{
    const evi_npy_header *header = &z->header;
    uint64_t packed = EVI_MIN(facts->comp_size, (uint64_t)z->in->bytes);
    uint64_t possible = facts->comp_method == ZIP_CM_STORE     ? packed
                        : facts->comp_method == ZIP_CM_DEFLATE ? packed * MOST_INFLATION
                                                               : UINT64_MAX;
    uint64_t present = EVI_MAX(EVI_MIN(facts->size, possible), header_bytes) - header_bytes;
    z->bytes_left = (uint64_t)evi_shape_count(&header->shape) * evi_dtype_size(header->dtype) *
                    (uint64_t)EVI_MAX(header->characters, 1);
    return present == z->bytes_left ||
           evi_fail_in_file(error, z->label,
                            "%s data: shape %s of %s takes %" PRIu64 " bytes, but there are %" PRIu64,
                            present < z->bytes_left ? "truncated" : "damaged", EVI_SHAPE_TEXT(&header->shape),
                            evcl_dtype_name(header->dtype), z->bytes_left, present);
}

/* Leaves the member open at its elements. */
static bool open_member(npz *z, const evi_member *member, bool takes_strings, evi_error *error)
{
    zip_stat_t facts;
    size_t header_bytes;
    close_member(z);
    z->error = error;
    snprintf(z->label, sizeof z->label, "%.280s': '%.100s", z->in->path, member->name);
    if (zip_stat_index(z->archive, (uint64_t)member->position, 0, &facts) != 0 ||
        !(z->member = zip_fopen_index(z->archive, (uint64_t)member->position, 0)))
        return fail_zip(zip_get_error(z->archive), z->label, "it cannot be unpacked", error);
    return evi_npy_read_header(&(evi_npy_source){z->label, read_member, z, takes_strings}, &z->header,
                               &header_bytes, error) &&
           check_size(z, &facts, header_bytes, error);
}

/* What is wrong with one member does not keep the others from loading. */
static bool describe_member(evi_file *file, evi_member *member, evi_error *error)
{
    npz *z = file->state;
    evi_error failure;
    evi_error_init(&failure, NULL);
    bool opened = open_member(z, member, false, &failure);
    z->error = error;
    if (opened)
        return evi_member_set_layout(file, member, z->header.dtype, &z->header.shape, error);
    if (failure.status != EVCL_ERROR_FORMAT)
        return evi_fail(error, failure.status, "%s", failure.message);
    return (member->problem =
                evi_file_keep_text(file, failure.message + strlen(z->label) + strlen("'': "), error));
}

/* Other files in the archive, such as those that macOS adds, are passed over. */
static bool list_members(evi_file *file, evi_error *error)
{
    npz *z = file->state;
    int64_t count = zip_get_num_entries(z->archive, 0);
    for (int64_t i = 0; i < count; i++) {
        const char *name = zip_get_name(z->archive, (uint64_t)i, 0);
        if (!name)
            return fail_zip(zip_get_error(z->archive), file->in.path, "damaged archive", error);
        if (!evi_path_ends_in(name, "npy") || strncmp(name, "__MACOSX/", 9) == 0)
            continue;
        evi_member *member = evi_file_add_member(file, name, i, error);
        if (!member)
            return false;
        *strrchr(member->name, '.') = '\0';
        if (!describe_member(file, member, error))
            return false;
    }
    return !count || file->members.count ||
           evi_fail_in_file(error, file->in.path, "%s",
                            "a zip archive without .npy files; unpack it, or save a spreadsheet as CSV");
}

static bool open_npz(evi_file *file, evi_error *error)
{
    npz *z = file->state = calloc(1, sizeof *z);
    if (!z)
        return evi_fail_host_memory(error);
    if (!evi_infile_allow_seeking(&file->in, error))
        return false;
    zip_error_t cause;
    zip_error_init(&cause);
    z->in = &file->in;
    z->error = error;
    zip_source_t *source = zip_source_function_create(serve_file, z, &cause);
    if (!source || !(z->archive = zip_open_from_source(source, ZIP_RDONLY, &cause))) {
        zip_source_free(source);
        fail_zip(&cause, file->in.path, "a truncated or damaged archive, or none", error);
    }
    zip_error_fini(&cause);
    return error->status == EVCL_OK && list_members(file, error);
}

/* libzip checks the CRC when it is asked for more than there is. */
static bool read_elements(void *source, void *data, size_t bytes, evi_error *error)
{
    npz *z = source;
    char beyond;
    if (read_member(z, data, bytes, error) != (int64_t)bytes ||
        (!(z->bytes_left -= bytes) && read_member(z, &beyond, 1, error) != 0))
        return evi_fail_in_file(error, z->label, "%s",
                                "damaged data: its length is not what the archive says");
    if (z->header.swapped)
        evi_npy_swap_bytes(data, bytes, z->header.dtype);
    return true;
}

static bool begin_npz(evi_file *file, const evi_member *member, evi_element_stream *stream, evi_error *error)
{
    npz *z = file->state;
    if (!open_member(z, member, false, error))
        return false;
    *stream = (evi_element_stream){z->header.dtype, z->header.shape, z->header.fortran_order,
                                   .read = read_elements, .source = z};
    return true;
}

static void close_npz(evi_file *file)
{
    npz *z = file->state;
    close_member(z);
    if (z->archive)
        zip_discard(z->archive);
    zip_error_fini(&z->source_error);
    free(z);
}

const evi_file_reader evi_npz_reader = {open_npz, begin_npz, close_npz};

bool evi_npz_read_string(evi_file *file, const char *name, char *text, size_t room, evi_error *error)
{
    npz *z = file->state;
    if (file->format != EVCL_FILE_NPZ)
        return evi_fail_in_file(error, file->in.path, "%s", "not a .npz file");
    const evi_member *member = evi_file_find(file, name, error);
    if (!member || !open_member(z, member, true, error))
        return false;
    size_t length = (size_t)z->header.characters;
    if (!length || length >= room || evi_shape_count(&z->header.shape) != 1)
        return evi_fail_in_file(error, z->label, "not one string of fewer than %zu characters", room);
    for (size_t i = 0; i < length; i++) {
        uint32_t character = 0;
        if (!read_elements(z, &character, evi_dtype_size(z->header.dtype), error))
            return false;
        text[i] = (char)(character < 0x80 ? character : '?');
    }
    text[length] = '\0';
    return true;
}

#else

static bool open_npz(evi_file *file, evi_error *error)
{
    return evi_fail(error, EVCL_ERROR_UNSUPPORTED,
                    "cannot read '%.800s': this build of evcl lacks libzip, which .npz files need",
                    file->in.path);
}

const evi_file_reader evi_npz_reader = {.open = open_npz};

bool evi_npz_read_string(evi_file *file, const char *name, char *text, size_t room, evi_error *error)
{
    (void)name, (void)text, (void)room;
    return open_npz(file, error);
}

#endif
