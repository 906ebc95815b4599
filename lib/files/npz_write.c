/* Writing .npz files. libzip pulls each member from the device, and pushes the archive into the draft. */
#include "files/npy.h"

#include "base/vector.h"
#include "io/infile.h"

#ifdef EVI_HAS_ZIP

#include <stdlib.h>
#include <zip.h>

enum {
    USUAL_LEVEL = 6,           /* zlib's and NumPy's; libzip's 9 is far slower */
    FIRST_DATE = (1 << 5) | 1, /* 1980-01-01, so that equal arrays give equal files */
    MOST_NAME_BYTES = UINT16_MAX - 4
};

typedef struct archive_sink {
    evi_outfile *out;
    int64_t position, bytes;
    zip_error_t error;
} archive_sink;

typedef struct member_source {
    archive_sink *sink;
    const evi_saved *saved;
    evi_text header;
    size_t header_given;
    evi_fetcher fetcher;
} member_source;

static zip_int64_t refuse_io(archive_sink *sink)
{
    evi_fail_io("write", sink->out->path, &sink->out->saving->error);
    zip_error_set(&sink->error, ZIP_ER_WRITE, 0);
    return -1;
}

/* To libzip it is an empty file. */
static zip_int64_t serve_archive(void *state, void *data, zip_uint64_t length, zip_source_cmd_t command)
{
    archive_sink *sink = state;
    int64_t position;
    switch (command) {
    case ZIP_SOURCE_WRITE:
        sink->position += (int64_t)length;
        sink->bytes = EVI_MAX(sink->bytes, sink->position);
        return evi_draft_append(&sink->out->draft, data, length) ? (int64_t)length : refuse_io(sink);
    case ZIP_SOURCE_SEEK_WRITE:
        position = zip_source_seek_compute_offset((uint64_t)sink->position, (uint64_t)sink->bytes, data,
                                                  length, &sink->error);
        return position < 0                                                   ? -1
               : evi_draft_seek(&sink->out->draft, sink->position = position) ? 0
                                                                              : refuse_io(sink);
    case ZIP_SOURCE_TELL_WRITE:
        return sink->position;
    case ZIP_SOURCE_STAT:
        ((zip_stat_t *)data)->size = 0;
        ((zip_stat_t *)data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&sink->error, data, length);
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    default:
        return 0;
    }
}

static zip_int64_t give_bytes(member_source *member, void *data, size_t room)
{
    evi_fetcher *fetcher = &member->fetcher;
    size_t count = EVI_MIN(room, member->header.length - member->header_given);
    if (count) {
        memcpy(data, member->header.data + member->header_given, count);
        member->header_given += count;
    } else if (evi_fetcher_fill(fetcher)) {
        count = EVI_MIN(room, fetcher->bytes);
        memcpy(data, fetcher->data, count);
        fetcher->data += count;
        fetcher->bytes -= count;
    } else if (fetcher->saving->error.status != EVCL_OK) {
        return zip_error_set(&member->sink->error, ZIP_ER_READ, 0), -1;
    }
    return (zip_int64_t)count;
}

static zip_int64_t serve_member(void *state, void *data, zip_uint64_t length, zip_source_cmd_t command)
{
    member_source *member = state;
    const evi_saved *saved = member->saved;
    switch (command) {
    case ZIP_SOURCE_OPEN:
        member->header_given = 0;
        member->fetcher = evi_fetcher_begin(member->sink->out->saving, saved, EVI_FETCHED_BYTES);
        return 0;
    case ZIP_SOURCE_READ:
        return give_bytes(member, data, length);
    case ZIP_SOURCE_CLOSE:
        evi_fetcher_end(&member->fetcher);
        return 0;
    case ZIP_SOURCE_STAT:
        ((zip_stat_t *)data)->size = member->header.length + (saved->string ? 0 : evcl_nbytes(*saved->array));
        ((zip_stat_t *)data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&member->sink->error, data, length);
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
    default:
        return 0;
    }
}

static bool add_member(zip_t *archive, member_source *member, evi_text *name)
{
    evi_saving *saving = member->sink->out->saving;
    name->length = 0;
    evi_text_printf(name, "%s.npy", member->saved->name);
    evi_npy_write_header(&member->header, member->saved);
    if (name->failed || member->header.failed)
        return evi_fail_host_memory(&saving->error);
    zip_source_t *source = zip_source_function(archive, serve_member, member);
    zip_int64_t index = source ? zip_file_add(archive, name->data, source, ZIP_FL_ENC_GUESS) : -1;
    if (index < 0)
        zip_source_free(source);
    bool deflates = saving->params.compress;
    return index >= 0 &&
           zip_set_file_compression(archive, (uint64_t)index, deflates ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                    deflates ? USUAL_LEVEL : 0) == 0 &&
           zip_file_set_dostime(archive, (uint64_t)index, 0, FIRST_DATE, 0) == 0;
}

static bool fail_zip(const evi_outfile *out, zip_error_t *cause)
{
    return evi_fail(&out->saving->error,
                    zip_error_code_zip(cause) == ZIP_ER_MEMORY ? EVCL_ERROR_OUT_OF_MEMORY : EVCL_ERROR_IO,
                    "cannot write '%.800s': %s", out->path, zip_error_strerror(cause));
}

static void write_archive(archive_sink *sink, member_source *members)
{
    const evi_outfile *out = sink->out;
    zip_source_t *source = zip_source_function_create(serve_archive, sink, &sink->error);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_TRUNCATE, &sink->error) : NULL;
    if (!archive) {
        zip_source_free(source);
        fail_zip(out, &sink->error);
        return;
    }
    evi_text name = {0};
    bool added = true;
    for (size_t i = 0; added && i < out->count; i++) {
        members[i] = (member_source){.sink = sink, .saved = out->arrays[i]};
        added = add_member(archive, &members[i], &name);
    }
    evi_text_free(&name);
    if (!added || zip_close(archive) != 0) {
        fail_zip(out, zip_get_error(archive));
        zip_discard(archive);
    }
}

static bool write_npz(evi_outfile *out)
{
    if (!evi_draft_allow_seeking(&out->draft))
        return evi_fail_io("make a temporary file for", out->path, &out->saving->error);
    member_source *members = calloc(out->count, sizeof *members);
    if (!members)
        return evi_fail_host_memory(&out->saving->error);
    archive_sink sink = {.out = out};
    zip_error_init(&sink.error);
    write_archive(&sink, members);
    zip_error_fini(&sink.error);
    for (size_t i = 0; i < out->count; i++) {
        evi_fetcher_end(&members[i].fetcher);
        evi_text_free(&members[i].header);
    }
    free(members);
    return out->saving->error.status == EVCL_OK;
}

static bool check_npz(evi_outfile *out)
{
    for (size_t i = 0; i < out->count; i++)
        if (strlen(out->arrays[i]->name) > MOST_NAME_BYTES)
            return evi_fail(&out->saving->error, EVCL_ERROR_ARGUMENT,
                            "a name in a .npz file has at most %d bytes", MOST_NAME_BYTES);
    return evi_npy_check_arrays(out);
}

const evi_file_writer evi_npz_writer = {true, true, check_npz, write_npz};

#else

static bool refuse(evi_outfile *out)
{
    return evi_fail(&out->saving->error, EVCL_ERROR_UNSUPPORTED,
                    "cannot write '%.800s': this build of evcl lacks libzip, which .npz files need",
                    out->path);
}

const evi_file_writer evi_npz_writer = {true, true, refuse, refuse};

#endif
