/* Cutting a shape into boxes of bounded size. They follow each other in C order, so those of a dense array
 * are dense. */
#ifndef EVI_PIECES_H
#define EVI_PIECES_H

#include <evcl/array.h>

/* A piece has one index on each axis before `axis`, up to `length` on that one, and all of the others. */
typedef struct evi_pieces {
    int axis; /* -1 if the only piece is the whole */
    int64_t length, in_a_row;
    int64_t count; /* 0 for an empty shape */
} evi_pieces;

/* Pieces of the array's shape, of at most `most_bytes` or else of one element. */
evi_pieces evi_pieces_of(const evcl_array *array, uint64_t most_bytes);

/* A piece of any checked view of that shape. It keeps all the axes. */
evcl_array evi_piece_view(const evi_pieces *pieces, int64_t index, const evcl_array *view);

#endif
