/* A file or a pipe that is being read. */
#ifndef EVI_INFILE_H
#define EVI_INFILE_H

#include "base/error.h"

enum {
    EVI_HEAD_BYTES = 12 /* which tell the formats apart, and are no more than a .npy file has */
};

/* Offsets count from where the descriptor stood, so standard input can hold one .npy file after another. */
typedef struct evi_infile {
    const char *path;
    int descriptor;
    int64_t bytes; /* -1 for a stream, which can be read once and in order */
    int64_t start, position;
    unsigned char head[EVI_HEAD_BYTES];
    size_t head_bytes;
} evi_infile;

/* Refuses what the file holds. A long path is cut so that the cause still fits the message. */
#define evi_fail_in_file(error, path, format, ...) \
    evi_fail(error, EVCL_ERROR_FORMAT, "'%.400s': " format, path, __VA_ARGS__)

/* With the cause that errno has. */
bool evi_fail_io(const char *verb, const char *path, evi_error *error);

/* Close it whatever this returns. `path` must last as long. */
bool evi_infile_open(evi_infile *in, const char *path, evi_error *error);
void evi_infile_close(evi_infile *in);

bool evi_infile_starts_with(const evi_infile *in, const char *magic);

/* By the first bytes. Call it before a stream is copied, since /dev/zero never ends. */
bool evi_infile_check_is_text(const evi_infile *in, evi_error *error);

/* Reads up to `bytes`, fewer only at the end of the file. Returns the count, or -1. */
int64_t evi_infile_read(evi_infile *in, int64_t offset, void *data, size_t bytes, evi_error *error);

/* Copies a stream that was only just opened to a temporary file, and goes on with that. */
bool evi_infile_allow_seeking(evi_infile *in, evi_error *error);

#endif
