/* Sparse matrices in files. A file's first member stands for the matrix. */
#ifndef EVI_FILES_SPARSE_H
#define EVI_FILES_SPARSE_H

#include "files/file.h"
#include "io/sparse_entries.h"

/* mtx.c */

/* Release the entries whatever this returns. */
bool evi_mtx_gather(evi_file *file, evi_sparse_entries *entries, evi_error *error);

/* sparse_npz.c */

/* Adds the first member to an archive that is as scipy.sparse.save_npz writes it. */
bool evi_sparse_npz_describe(evi_file *file, evi_error *error);

/* Whether its data, indices and indptr are those of an evcl_csr. Otherwise its entries must be gathered. */
bool evi_sparse_npz_is_csr(const evi_file *file);
bool evi_sparse_npz_gather(evi_file *file, evi_sparse_entries *entries, evi_error *error);

/* One of the archive's arrays of indices, which is checked as it is read. */
typedef struct evi_checked_indices {
    const evi_file *file;
    const char *name;
    evi_element_stream stream;
    bool ascends;     /* from 0, as an indptr does */
    int64_t limit;    /* which all are below */
    int64_t counting; /* the number of them that count */
    int64_t position, last;
} evi_checked_indices;

/* `indices` has its file, name and rules. */
bool evi_checked_indices_begin(evi_file *file, evi_checked_indices *indices, evi_element_stream *stream,
                               evi_error *error);

#endif
