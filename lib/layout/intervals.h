/* An interval tree: ranges with a value each, found by overlap in logarithmic time. */
#ifndef EVI_INTERVALS_H
#define EVI_INTERVALS_H

#include "base/vector.h"
#include "layout/extent.h"

typedef struct evi_interval_value {
    union {
        uint64_t number;
        void *pointer;
    };
    uint32_t detail;
} evi_interval_value;

/* A pointer to one lasts until it is removed, or until the next evi_intervals_reserve(). */
typedef struct evi_interval {
    evi_range range;
    evi_interval_value value;
    int64_t furthest_end;                   /* in its subtree */
    uint32_t parent, children[2], priority; /* a link is a slot's index plus 1 */
} evi_interval;

/* A zeroed one is empty. */
typedef struct evi_intervals {
    EVI_VECTOR(evi_interval) slots;
    size_t count;
    uint32_t root, first_free, insertions;
} evi_intervals;

/* The range that stands for an address, in a tree that serves as a map from pointers. */
static inline evi_range evi_range_at(const void *address, size_t bytes)
{
    return (evi_range){(int64_t)(intptr_t)address, (int64_t)((uintptr_t)address + bytes)};
}

#define EVI_EVERYWHERE ((evi_range){INT64_MIN, INT64_MAX})

/* Makes room for `more` insertions; false if memory ran out. */
bool evi_intervals_reserve(evi_intervals *tree, size_t more);

void evi_intervals_insert(evi_intervals *tree, evi_range range, evi_interval_value value);
void evi_intervals_remove(evi_intervals *tree, evi_interval *interval);

/* Those that meet `range`, by their beginnings. NULL follows the last. */
evi_interval *evi_intervals_first(const evi_intervals *tree, evi_range range);
evi_interval *evi_intervals_next(const evi_intervals *tree, const evi_interval *interval, evi_range range);

/* The body may remove `item`, but no other. */
#define EVI_INTERVALS_EACH(item, tree, range)                                    \
    for (evi_interval * (item) = evi_intervals_first(tree, range), *item##_next; \
         (item) && (item##_next = evi_intervals_next(tree, item, range), 1); (item) = item##_next)

/* For a tree of disjoint ranges: cuts `range` out of them all. It needs room for one insertion. */
void evi_intervals_erase(evi_intervals *tree, evi_range range);

/* Erases `range` and inserts it. It needs room for two insertions. */
void evi_intervals_assign(evi_intervals *tree, evi_range range, evi_interval_value value);

/* Leaves it empty. */
void evi_intervals_release(evi_intervals *tree);

#endif
