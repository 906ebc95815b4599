#include "files/npy.h"

#include "files/file.h"

#include <stdlib.h>

static bool read_header(const evi_npy_source *from, unsigned char *bytes, evi_npy_header *header,
                        size_t *header_bytes, evi_error *error)
{
    int64_t prefix = from->read(from->source, bytes, EVI_NPY_PREFIX_BYTES, error);
    if (prefix < 0 || !evi_npy_header_size(bytes, (size_t)prefix, from->name, header_bytes, error))
        return false;
    int64_t rest = from->read(from->source, bytes + prefix, *header_bytes - (size_t)prefix, error);
    return rest >= 0 && (from->takes_strings ? evi_npy_header_parse_any : evi_npy_header_parse)(
                            bytes, (size_t)(prefix + rest), from->name, header, error);
}

bool evi_npy_read_header(const evi_npy_source *from, evi_npy_header *header, size_t *header_bytes,
                         evi_error *error)
{
    unsigned char *bytes = malloc(EVI_NPY_MAX_HEADER_BYTES);
    bool read = bytes ? read_header(from, bytes, header, header_bytes, error) : evi_fail_host_memory(error);
    free(bytes);
    return read;
}

static int64_t read_on(void *source, void *data, size_t bytes, evi_error *error)
{
    evi_file *file = source;
    int64_t got = evi_infile_read(&file->in, file->next, data, bytes, error);
    file->next += got;
    return got;
}

static bool open_npy(evi_file *file, evi_error *error)
{
    size_t header_bytes;
    if (!evi_npy_read_header(&(evi_npy_source){file->in.path, read_on, file, false}, &file->layout,
                             &header_bytes, error) ||
        !evi_file_check_length(file, (int64_t)header_bytes, error))
        return false;
    evi_member *member = evi_file_add_member(file, NULL, (int64_t)header_bytes, error);
    return member && evi_member_set_layout(file, member, file->layout.dtype, &file->layout.shape, error);
}

const evi_file_reader evi_npy_reader = {.open = open_npy, .begin = evi_file_begin_raw};

bool evi_npy_check_arrays(evi_outfile *out)
{
    for (size_t i = 0; i < out->count; i++)
        if (!out->arrays[i]->string && out->arrays[i]->array->dtype == EVCL_BFLOAT16)
            return evi_fail(
                &out->saving->error, EVCL_ERROR_DTYPE,
                ".npy files have no bfloat16; convert to float32, which loses nothing, or use safetensors");
    return true;
}

void evi_npy_write_header(evi_text *text, const evi_saved *saved)
{
    if (saved->string) {
        evi_npy_write_string(text, saved->string);
    } else {
        const evcl_shape shape = evi_array_shape(saved->array);
        evi_npy_header_write(text, saved->array->dtype, &shape);
    }
}

static bool write_npy(evi_outfile *out)
{
    evi_text header = {0};
    evi_npy_write_header(&header, out->arrays[0]);
    bool written = evi_outfile_append_text(out, &header) && evi_outfile_append_array(out, out->arrays[0]);
    evi_text_free(&header);
    return written;
}

const evi_file_writer evi_npy_writer = {.check = evi_npy_check_arrays, .write = write_npy};
