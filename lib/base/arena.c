#include "base/arena.h"

#include "base/vector.h"

#include <stdalign.h>
#include <stdlib.h>

typedef struct evi_arena_chunk {
    struct evi_arena_chunk *older;
    alignas(max_align_t) unsigned char data[];
} evi_arena_chunk;

enum {
    FIRST_CHUNK_BYTES = 2 << 10,
    CHUNK_BYTES = 48 << 10 /* well under the size at which malloc() goes to the kernel each time */
};

void *evi_arena_allocate(evi_arena *arena, size_t bytes)
{
    bytes = (bytes / alignof(max_align_t) + 1) * alignof(max_align_t);
    if (bytes > arena->left) {
        size_t size = EVI_MAX(bytes, EVI_MIN(FIRST_CHUNK_BYTES + arena->bytes, CHUNK_BYTES));
        evi_arena_chunk *chunk = malloc(sizeof *chunk + size);
        if (!chunk)
            return NULL;
        chunk->older = arena->newest;
        *arena = (evi_arena){chunk, size, arena->bytes + size};
    }
    arena->left -= bytes;
    return memset(arena->newest->data + arena->left, 0, bytes);
}

void evi_arena_release(evi_arena *arena)
{
    for (evi_arena_chunk *chunk = arena->newest, *older; chunk; chunk = older) {
        older = chunk->older;
        free(chunk);
    }
    *arena = (evi_arena){0};
}
