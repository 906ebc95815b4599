/* The text of a Matrix Market file: a banner, comments, a line of sizes, and a line for each entry. */
#ifndef EVI_MATRIX_MARKET_H
#define EVI_MATRIX_MARKET_H

#include "base/dtype.h"
#include "io/records.h"

typedef enum evi_symmetry {
    EVI_GENERAL,
    EVI_SYMMETRIC,
    EVI_SKEW_SYMMETRIC,
    EVI_HERMITIAN
} evi_symmetry;

typedef union evi_mtx_value {
    uint64_t integer;
    double parts[2];
} evi_mtx_value;

/* Start zeroed. */
typedef struct evi_matrix_market {
    bool is_sparse, is_pattern;
    evcl_dtype dtype; /* int64, uint64, float64 or complex128 */
    evi_symmetry symmetry;
    int64_t rows, columns;
    int64_t listed, left; /* lines of entries, and those of them that are still to be read */
    evi_text_place first_entry;
    evi_records lines;
} evi_matrix_market;

/* Whether the first bytes are those of a banner, as far as they go. */
bool evi_matrix_market_is_likely(const evi_infile *in);

/* Reads up to the entries. `in` must allow seeking. Release the reader whatever this returns. */
bool evi_matrix_market_open(evi_matrix_market *m, evi_infile *in, evi_error *error);
void evi_matrix_market_release(evi_matrix_market *m);

bool evi_matrix_market_rewind(evi_matrix_market *m, evi_error *error);

/* Reads one of those that are left, and after the last makes sure that the file ends. Only a sparse matrix
 * sets `place`, to a row and a column from 0. */
bool evi_matrix_market_next(evi_matrix_market *m, int64_t place[2], evi_mtx_value *value, evi_error *error);

/* The element on the other side of the diagonal. */
evi_mtx_value evi_matrix_market_mirror(const evi_matrix_market *m, evi_mtx_value value);

#endif
