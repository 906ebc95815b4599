/* The entries of a sparse matrix as a file lists them, which become its rows. Time and memory grow with their
 * number alone, whatever shape the file claims. */
#ifndef EVI_SPARSE_ENTRIES_H
#define EVI_SPARSE_ENTRIES_H

#include "base/dtype.h"
#include "base/error.h"
#include "base/vector.h"

typedef struct evi_sparse_entries {
    evcl_dtype dtype;
    int row_bits, column_bits;
    size_t count, width;        /* in words, of one */
    EVI_VECTOR(uint64_t) words; /* of each, its row and column in one, and then its value */
} evi_sparse_entries;

/* The shape has under 2^62 elements. The dtype is no short float. */
evi_sparse_entries evi_sparse_entries_begin(int64_t rows, int64_t columns, evcl_dtype dtype);

/* The row and column must be in range. */
bool evi_sparse_entries_add(evi_sparse_entries *entries, int64_t row, int64_t column, const void *value,
                            evi_error *error);

/* Sorts them by row and column, and sums the values of each place in the order in which they came. */
bool evi_sparse_entries_sort(evi_sparse_entries *entries, evi_error *error);

static inline int64_t evi_sparse_entry_row(const evi_sparse_entries *entries, size_t k)
{
    return (int64_t)(entries->words.items[k * entries->width] >> entries->column_bits);
}

static inline int64_t evi_sparse_entry_column(const evi_sparse_entries *entries, size_t k)
{
    return (int64_t)(entries->words.items[k * entries->width] & (((uint64_t)1 << entries->column_bits) - 1));
}

static inline const void *evi_sparse_entry_value(const evi_sparse_entries *entries, size_t k)
{
    return &entries->words.items[k * entries->width + 1];
}

void evi_sparse_entries_release(evi_sparse_entries *entries);

#endif
