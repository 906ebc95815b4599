/* Growing arrays. A small vector holds its first items inline, so a typical call needs no malloc. */
#ifndef EVI_VECTOR_H
#define EVI_VECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Start zeroed. */
#define EVI_VECTOR(type)        \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
        bool on_heap;           \
    }

/* Start with evi_small_vector_init(), and do not move it afterwards. */
#define EVI_SMALL_VECTOR(type, inline_count) \
    struct {                                 \
        type *items;                         \
        size_t count, capacity;              \
        bool on_heap;                        \
        type first_items[inline_count];      \
    }

#define evi_small_vector_init(v)                                          \
    ((v)->items = (v)->first_items, (v)->count = 0, (v)->on_heap = false, \
     (v)->capacity = EVI_COUNT((v)->first_items))

/* Makes room for `more` items; false if memory ran out. */
#define evi_vector_reserve(v, more)                                                  \
    ((v)->capacity - (v)->count >= (more) ||                                         \
     evi_vector_grow(&(v)->items, &(v)->capacity, &(v)->on_heap, (v)->count, (more), \
                     sizeof(__typeof__(*(v)->items))))

/* Appends an item; false if memory ran out. */
#define evi_vector_push(v, ...) (evi_vector_reserve(v, 1) && ((v)->items[(v)->count++] = (__VA_ARGS__), true))

/* Makes an empty vector a copy of another; false if memory ran out. */
#define evi_vector_copy(to, from)                                \
    (!(from)->count || (evi_vector_reserve(to, (from)->count) && \
                        memcpy((to)->items, (from)->items,       \
                               ((to)->count = (from)->count) * sizeof(__typeof__(*(from)->items)))))

/* Replaces items [at, at + removed) by `added` unset ones, for which there must be room. */
#define evi_vector_splice(v, at, removed, added) \
    evi_vector_move_tail((v)->items, &(v)->count, (at), (removed), (added), sizeof(__typeof__(*(v)->items)))

/* In a sorted vector, the position of the first item for which is_before(item, key) is false. */
#define evi_vector_bisect(v, is_before, key) \
    evi_bisect((v)->items, (v)->count, sizeof(__typeof__(*(v)->items)), is_before, key)

#define evi_vector_free(v) evi_vector_release((v)->items, (v)->on_heap)

#define EVI_COUNT(array) (sizeof(array) / sizeof(__typeof__(*(array))))
#define EVI_MIN(a, b) ((a) < (b) ? (a) : (b))
#define EVI_MAX(a, b) ((a) > (b) ? (a) : (b))

bool evi_vector_grow(void *items_pointer, size_t *capacity, bool *on_heap, size_t count, size_t more,
                     size_t item_size);
void evi_vector_move_tail(void *items, size_t *count, size_t at, size_t removed, size_t added,
                          size_t item_size);
void evi_vector_release(void *items, bool on_heap);

static inline size_t evi_bisect(const void *items, size_t count, size_t item_size,
                                bool (*is_before)(const void *item, const void *key), const void *key)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (is_before((const char *)items + middle * item_size, key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
