#include "base/vector.h"

#include <stdlib.h>
#include <string.h>

bool evi_vector_grow(void *items_pointer, size_t *capacity, bool *on_heap, size_t count, size_t more,
                     size_t item_size)
{
    void *items;
    size_t wanted, bytes;
    memcpy(&items, items_pointer, sizeof items);
    if (__builtin_add_overflow(2 * count + 2, more, &wanted) ||
        __builtin_mul_overflow(wanted, item_size, &bytes))
        return false;
    void *grown = realloc(*on_heap ? items : NULL, bytes);
    if (!grown)
        return false;
    if (!*on_heap && count)
        memcpy(grown, items, count * item_size);
    memcpy(items_pointer, &grown, sizeof grown);
    *capacity = wanted;
    *on_heap = true;
    return true;
}

void evi_vector_move_tail(void *items, size_t *count, size_t at, size_t removed, size_t added,
                          size_t item_size)
{
    char *bytes = items;
    size_t tail = *count - at - removed;
    if (tail && added != removed)
        memmove(bytes + (at + added) * item_size, bytes + (at + removed) * item_size, tail * item_size);
    *count = *count - removed + added;
}

void evi_vector_release(void *items, bool on_heap)
{
    if (on_heap)
        free(items);
}
