/* What .npy files share with the members of .npz files. */
#ifndef EVI_NPY_H
#define EVI_NPY_H

#include "files/save.h"
#include "io/npy_header.h"

/* `read` gives the next bytes, fewer only at the end, and returns their count or -1. */
typedef struct evi_npy_source {
    const char *name; /* for messages */
    int64_t (*read)(void *source, void *data, size_t bytes, evi_error *error);
    void *source;
    bool takes_strings;
} evi_npy_source;

bool evi_npy_read_header(const evi_npy_source *from, evi_npy_header *header, size_t *header_bytes,
                         evi_error *error);

/* Refuses the dtypes that the format lacks. */
bool evi_npy_check_arrays(evi_outfile *out);

/* Appends all that comes before the array's elements. */
void evi_npy_write_header(evi_text *text, const evi_saved *saved);

#endif
