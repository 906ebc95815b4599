/* Where a view's elements lie in its buffer, and whether views meet. */
#ifndef EVI_EXTENT_H
#define EVI_EXTENT_H

#include <evcl/array.h>

/* The bytes [begin, end). */
typedef struct evi_range {
    int64_t begin, end;
} evi_range;

static inline bool evi_ranges_meet(evi_range a, evi_range b)
{
    return a.begin < b.end && b.begin < a.end;
}

static inline bool evi_range_covers(evi_range outer, evi_range inner)
{
    return outer.begin <= inner.begin && inner.end <= outer.end;
}

/* The smallest range that covers both, of which the first may be empty. */
static inline evi_range evi_range_span(evi_range a, evi_range b)
{
    return a.begin == a.end
               ? b
               : (evi_range){a.begin < b.begin ? a.begin : b.begin, a.end > b.end ? a.end : b.end};
}

/* The smallest range that holds every element; {0, 0} for an empty array. False if the fields make no sense
 * or overflow, as only editing them by hand or evcl_as_strided() can cause. The functions below, and all
 * arithmetic on offsets, rely on this check. */
bool evi_array_extent(const evcl_array *array, evi_range *extent);

int64_t evi_array_size(const evcl_array *array);
bool evi_array_is_dense(const evcl_array *array);

/* For an array whose elements are apart: whether they leave no gap in its extent. */
bool evi_array_fills(const evcl_array *array, evi_range extent);

/* False only if no two elements share memory. It is exact for the views that <evcl/view.h> makes, apart from
 * evcl_as_strided(). */
bool evi_may_overlap_itself(const evcl_array *array);

/* For two views of one buffer: false only if they share no byte. */
bool evi_may_overlap(const evcl_array *a, const evcl_array *b);

#endif
