/* The header of a .npy file, as bytes in memory. Every refusal is EVCL_ERROR_FORMAT and names `path`. */
#ifndef EVI_NPY_HEADER_H
#define EVI_NPY_HEADER_H

#include "base/text.h"

typedef struct evi_npy_header {
    evcl_dtype dtype;
    evcl_shape shape; /* its size in bytes fits an int64_t, even with the axes of length 0 left out */
    bool fortran_order;
    bool swapped;   /* byte order differs from the host's */
    int characters; /* of each element, if they are strings; the dtype is then that of a character */
} evi_npy_header;

enum {
    EVI_NPY_PREFIX_BYTES = 12,
    EVI_NPY_MAX_HEADER_BYTES = 65536 + 12
};

/* From the first min(file size, 12) bytes: the size of the whole header, prefix included. It is at least
 * EVI_NPY_PREFIX_BYTES and at most EVI_NPY_MAX_HEADER_BYTES. */
bool evi_npy_header_size(const unsigned char *start, size_t available, const char *path, size_t *header_bytes,
                         evi_error *error);

/* Parses the whole header (prefix included). Fewer bytes than it announces are refused as truncated. */
bool evi_npy_header_parse(const unsigned char *header, size_t header_bytes, const char *path,
                          evi_npy_header *parsed, evi_error *error);

/* The same, but it also takes strings. */
bool evi_npy_header_parse_any(const unsigned char *header, size_t header_bytes, const char *path,
                              evi_npy_header *parsed, evi_error *error);

/* Appends a whole .npy file of one string of bytes, without axes. */
void evi_npy_write_string(evi_text *text, const char *string);

/* Appends the header that numpy.save writes for a C-order array in host byte order, byte for byte. */
void evi_npy_header_write(evi_text *text, evcl_dtype dtype, const evcl_shape *shape);

/* Reverses the bytes of each number (each part of a complex one) in place. */
void evi_npy_swap_bytes(void *data, size_t bytes, evcl_dtype dtype);

#endif
