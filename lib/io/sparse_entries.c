#include "io/sparse_entries.h"

#include <stdlib.h>

enum {
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS
};

static int bits_of_indices(int64_t length)
{
    return length > 1 ? 64 - __builtin_clzll((uint64_t)length - 1) : 0;
}

evi_sparse_entries evi_sparse_entries_begin(int64_t rows, int64_t columns, evcl_dtype dtype)
{
    return (evi_sparse_entries){dtype, bits_of_indices(rows), bits_of_indices(columns),
                                .width = evi_dtype_size(dtype) > sizeof(uint64_t) ? 3 : 2};
}

bool evi_sparse_entries_add(evi_sparse_entries *entries, int64_t row, int64_t column, const void *value,
                            evi_error *error)
{
    if (!evi_vector_reserve(&entries->words, entries->width))
        return evi_fail_host_memory(error);
    uint64_t *entry = entries->words.items + entries->words.count;
    entry[0] = (uint64_t)row << entries->column_bits | (uint64_t)column;
    entry[1] = 0;
    memcpy(entry + 1, value, evi_dtype_size(entries->dtype));
    entries->words.count += entries->width;
    entries->count++;
    return true;
}

static bool is_sorted(const evi_sparse_entries *entries, uint64_t key_mask)
{
    const uint64_t *words = entries->words.items;
    for (size_t at = entries->width; at < entries->words.count; at += entries->width)
        if ((words[at] & key_mask) < (words[at - entries->width] & key_mask))
            return false;
    return true;
}

static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t words, size_t width, int shift)
{
    size_t next[DIGITS + 1] = {0};
    for (size_t at = 0; at < words; at += width)
        next[1 + (from[at] >> shift) % DIGITS] += width;
    for (size_t digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (size_t at = 0; at < words; at += width) {
        size_t *place = &next[(from[at] >> shift) % DIGITS];
        for (size_t word = 0; word < width; word++)
            to[(*place)++] = from[at + word];
    }
}

/* Most files are in the order of the rows or of the columns, which saves all passes or half of them. */
static bool sort(evi_sparse_entries *entries)
{
    if (is_sorted(entries, UINT64_MAX))
        return true;
    const size_t words = entries->words.count;
    uint64_t *spare = malloc(words * sizeof *spare), *from = entries->words.items, *to = spare;
    if (!spare)
        return false;
    const bool by_columns = is_sorted(entries, ((uint64_t)1 << entries->column_bits) - 1);
    for (int shift = by_columns ? entries->column_bits : 0; shift < entries->column_bits + entries->row_bits;
         shift += DIGIT_BITS) {
        uint64_t *sorted = to;
        sort_by_digit(from, sorted, words, entries->width, shift);
        to = from;
        from = sorted;
    }
    if (from == spare)
        memcpy(to, spare, words * sizeof *spare);
    free(spare);
    return true;
}

static void add_value(evcl_dtype dtype, uint64_t *sum, const uint64_t *value)
{
    union {
        float singles[2];
        double doubles[2];
    } x, y;
    if (!evi_dtype_is_inexact(dtype)) {
        *sum = dtype == EVCL_BOOL ? *sum | *value : *sum + *value;
        return;
    }
    memcpy(&x, sum, evi_dtype_size(dtype));
    memcpy(&y, value, evi_dtype_size(dtype));
    for (int part = 0; part <= evi_dtype_is_complex(dtype); part++)
        if (evi_dtype_needs_doubles(dtype))
            x.doubles[part] += y.doubles[part];
        else
            x.singles[part] += y.singles[part];
    memcpy(sum, &x, evi_dtype_size(dtype));
}

bool evi_sparse_entries_sort(evi_sparse_entries *entries, evi_error *error)
{
    if (!sort(entries))
        return evi_fail_host_memory(error);
    const size_t width = entries->width;
    uint64_t *words = entries->words.items;
    size_t kept = 0;
    for (size_t at = 0; at < entries->words.count; at += width)
        if (kept && words[at] == words[kept - width]) {
            add_value(entries->dtype, &words[kept - width + 1], &words[at + 1]);
        } else {
            for (size_t word = 0; word < width; word++)
                words[kept++] = words[at + word];
        }
    entries->words.count = kept;
    entries->count = kept / width;
    return true;
}

void evi_sparse_entries_release(evi_sparse_entries *entries)
{
    evi_vector_free(&entries->words);
    *entries = (evi_sparse_entries){0};
}
