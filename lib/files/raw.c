/* Elements that lie in a file as they do in memory. Raw files have nothing else. */
#include "files/file.h"
#include "files/save.h"

#include <inttypes.h>

static int64_t bytes_of(const evi_npy_header *layout)
{
    return evi_shape_count(&layout->shape) * (int64_t)evi_dtype_size(layout->dtype);
}

static bool refuse_length(const evi_file *file, int64_t present, evi_error *error)
{
    const evi_npy_header *layout = &file->layout;
    return evi_fail_in_file(
        error, file->in.path, "%s: shape %s of %s takes %" PRId64 " bytes, but there are %" PRId64,
        present < bytes_of(layout) ? "truncated data" : "the file is too long",
        EVI_SHAPE_TEXT(&layout->shape), evcl_dtype_name(layout->dtype), bytes_of(layout), present);
}

bool evi_file_check_length(evi_file *file, int64_t offset, evi_error *error)
{
    return file->in.bytes < 0 || file->in.bytes - offset >= bytes_of(&file->layout) ||
           refuse_length(file, file->in.bytes - offset, error);
}

static bool read_elements(void *source, void *data, size_t bytes, evi_error *error)
{
    evi_file *file = source;
    int64_t got = evi_infile_read(&file->in, file->next, data, bytes, error);
    if (got < 0)
        return false;
    file->next += got;
    if (got < (int64_t)bytes)
        return refuse_length(file, file->next - file->first, error);
    if (file->layout.swapped)
        evi_npy_swap_bytes(data, bytes, file->layout.dtype);
    return true;
}

static void move_to(void *source, int64_t offset)
{
    evi_file *file = source;
    file->next = file->first + offset;
}

bool evi_file_begin_raw(evi_file *file, const evi_member *member, evi_element_stream *stream,
                        evi_error *error)
{
    file->layout.dtype = stream->dtype;
    file->layout.shape = stream->shape;
    file->first = file->next = member->position;
    stream->fortran_order = file->layout.fortran_order;
    stream->is_checked = file->in.bytes >= 0;
    stream->read = read_elements;
    stream->move_to = file->in.bytes >= 0 ? move_to : NULL;
    return evi_file_check_length(file, member->position, error);
}

static bool infer_length(evi_file *file, int axis, evi_error *error)
{
    int64_t present = file->in.bytes - file->options.offset, step = bytes_of(&file->layout);
    if (!step || present % step)
        return evi_fail_in_file(error, file->in.path,
                                "its %" PRId64 " bytes are no multiple of %" PRId64
                                ": it is truncated, or not of that shape and of %s",
                                present, step, evcl_dtype_name(file->layout.dtype));
    file->layout.shape.dims[axis] = present / step;
    return true;
}

static bool open_raw(evi_file *file, evi_error *error)
{
    const evcl_file_params *options = &file->options;
    evi_npy_header *layout = &file->layout;
    if (!options->dtype)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "'%.400s' is read as raw bytes, so give the option dtype",
                        file->in.path);
    *layout = (evi_npy_header){.dtype = options->dtype,
                               .shape = options->shape.ndim ? options->shape : EVCL_SHAPE(-1),
                               .swapped = options->big_endian};
    int unknown = -1;
    for (int axis = 0; unknown < 0 && axis < EVI_MIN(layout->shape.ndim, EVCL_MAX_DIMS); axis++)
        if (layout->shape.dims[axis] == -1)
            layout->shape.dims[unknown = axis] = 1;
    if (!evi_shape_check(&layout->shape, layout->dtype, error) ||
        ((unknown >= 0 || options->offset) && !evi_infile_allow_seeking(&file->in, error)))
        return false;
    if (options->offset < 0 || options->offset > EVI_MAX(file->in.bytes, 0))
        return evi_fail(error, EVCL_ERROR_ARGUMENT,
                        "the option offset is %" PRId64 ", but '%.400s' has %" PRId64 " bytes",
                        options->offset, file->in.path, file->in.bytes);
    if (unknown >= 0 && !infer_length(file, unknown, error))
        return false;
    if (file->in.bytes >= 0 && file->in.bytes - options->offset != bytes_of(layout))
        return refuse_length(file, file->in.bytes - options->offset, error);
    evi_member *member = evi_file_add_member(file, NULL, options->offset, error);
    return member && evi_member_set_layout(file, member, layout->dtype, &layout->shape, error);
}

const evi_file_reader evi_raw_reader = {.open = open_raw, .begin = evi_file_begin_raw};

static bool write_raw(evi_outfile *out)
{
    return evi_outfile_append_array(out, out->arrays[0]);
}

const evi_file_writer evi_raw_writer = {.write = write_raw};
