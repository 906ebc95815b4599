/* Memory for many small things that are all freed together. Start with {0}. */
#ifndef EVI_ARENA_H
#define EVI_ARENA_H

#include <stddef.h>

typedef struct evi_arena {
    struct evi_arena_chunk *newest;
    size_t left;  /* in the newest chunk */
    size_t bytes; /* of all chunks */
} evi_arena;

/* Zeroed memory, aligned for anything; NULL if there is none. */
void *evi_arena_allocate(evi_arena *arena, size_t bytes);

void evi_arena_release(evi_arena *arena);

#endif
