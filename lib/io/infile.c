#include "io/infile.h"

#include "base/os.h"
#include "base/os_draft.h"
#include "base/vector.h"

bool evi_fail_io(const char *verb, const char *path, evi_error *error)
{
    return evi_fail(error, EVCL_ERROR_IO, "cannot %s '%.800s': %s", verb, path, evi_os_error_text());
}

bool evi_infile_open(evi_infile *in, const char *path, evi_error *error)
{
    *in = (evi_infile){.path = path, .descriptor = -1};
    if (!path)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "path is NULL");
    if ((in->descriptor = evi_os_open(path, &in->bytes)) < 0)
        return evi_fail_io("open", path, error);
    in->start = in->bytes < 0 ? 0 : evi_os_position(in->descriptor);
    int64_t got = evi_infile_read(in, 0, in->head, sizeof in->head, error);
    in->head_bytes = (size_t)EVI_MAX(got, 0);
    return got >= 0;
}

void evi_infile_close(evi_infile *in)
{
    if (in->descriptor >= 0)
        evi_os_close(in->descriptor);
    in->descriptor = -1;
}

bool evi_infile_starts_with(const evi_infile *in, const char *magic)
{
    return in->head_bytes >= strlen(magic) && memcmp(in->head, magic, strlen(magic)) == 0;
}

bool evi_infile_check_is_text(const evi_infile *in, evi_error *error)
{
    const char *kind =
        evi_infile_starts_with(in, "\xFF\xFE") || evi_infile_starts_with(in, "\xFE\xFF")
            ? "text in UTF-16; save it as UTF-8"
        : evi_infile_starts_with(in, "\x1F\x8B") ? "compressed with gzip; unpack it, or pipe it through zcat"
        : memchr(in->head, 0, in->head_bytes)
            ? "not a .npy file, an archive or text in UTF-8; for raw bytes give the options dtype and shape"
            : NULL;
    return !kind || evi_fail_in_file(error, in->path, "%s", kind);
}

static bool move_to(evi_infile *in, int64_t offset, evi_error *error)
{
    if (offset == in->position)
        return true;
    if (in->bytes < 0)
        return evi_fail(error, EVCL_ERROR_IO, "'%.800s' is a stream, and can be read only once", in->path);
    return evi_os_seek(in->descriptor, in->start + offset) || evi_fail_io("read", in->path, error);
}

int64_t evi_infile_read(evi_infile *in, int64_t offset, void *data, size_t bytes, evi_error *error)
{
    size_t known = offset < (int64_t)in->head_bytes ? EVI_MIN(bytes, in->head_bytes - (size_t)offset) : 0;
    if (known)
        memcpy(data, in->head + offset, known);
    if (known == bytes)
        return (int64_t)known;
    if (!move_to(in, offset + (int64_t)known, error))
        return -1;
    int64_t got = evi_os_read(in->descriptor, (char *)data + known, bytes - known);
    in->position = got < 0 ? -1 : offset + (int64_t)known + got;
    return got >= 0 || evi_fail_io("read", in->path, error) ? (int64_t)known + got : -1;
}

bool evi_infile_allow_seeking(evi_infile *in, evi_error *error)
{
    if (in->bytes >= 0)
        return true;
    int copy = evi_os_temporary_file();
    bool copied = (copy >= 0 && evi_os_copy(copy, (evi_piece){in->head, in->head_bytes}, in->descriptor)) ||
                  evi_fail_io("make a temporary copy of", in->path, error);
    evi_infile_close(in);
    in->descriptor = copy;
    in->position = in->bytes = copied ? evi_os_position(copy) : 0;
    return copied;
}
