/* Template: copies a stream's part of a tile, on a CPU. Transposing takes blocks of 16 bytes a side, which every
 * processor can interleave in registers. */

#define ELEMENT FN(element)
#if IS_COMPLEX && BITS == 64
#define SIDE 1
#elif IS_COMPLEX || BITS == 64
#define SIDE 2
#define EDGE ulong2
#elif BITS == 32 && !IS_HALF
#define SIDE 4
#define EDGE uint4
#elif BITS > 8
#define SIDE 8
#define EDGE ushort8
#else
#define SIDE 16
#define EDGE uchar16
#endif

/* Short rows go column by column, so that the inner loop is the long one. */
INLINE void FN(gather)(ELEMENT *copy, global const ELEMENT *memory, patch_t patch, int first_row, bool by_rows)
{
    for (int row = first_row; by_rows && row < patch.rows; row++)
        _Pragma("unroll 4") for (int column = 0; column < patch.columns; column++)
            copy[(long)row * patch.pitch + column] = memory[place_in(patch, row, column)];
    for (int column = 0; !by_rows && column < patch.columns; column++) {
        global const ELEMENT *from = memory + place_in(patch, first_row, column);
        ELEMENT *to = copy + first_row * patch.pitch + column;
        _Pragma("unroll 4") for (long row = 0; row < patch.rows - first_row; row++)
            to[row * patch.pitch] = from[row * patch.down];
    }
}

#if SIDE > 1

#ifdef EVCL_CLANG_VECTORS
typedef EDGE FN(edge) __attribute__((aligned(1)));
#define READ_EDGE(at) (*(global const FN(edge) *)(at))
#define WRITE_EDGE(at, value) (*(FN(edge) *)(at) = (value))
#else
#define READ_EDGE(at) PASTE(vload, SIDE)(0, at)
#define WRITE_EDGE(at, value) PASTE(vstore, SIDE)(value, 0, at)
#endif

INLINE void FN(transpose_block)(ELEMENT *to, long pitch, const EDGE *block)
{
    EDGE edges[SIDE], next[SIDE];
    UNROLL for (int k = 0; k < SIDE; k++)
        next[k] = block[k];
    UNROLL for (int round = 1; round < SIDE; round *= 2) {
        UNROLL for (int k = 0; k < SIDE; k++)
            edges[k] = next[k];
        UNROLL for (int k = 0; k < SIDE / 2; k++) {
            next[2 * k].even = edges[k].lo;
            next[2 * k].odd = edges[k + SIDE / 2].lo;
            next[2 * k + 1].even = edges[k].hi;
            next[2 * k + 1].odd = edges[k + SIDE / 2].hi;
        }
    }
    UNROLL for (int k = 0; k < SIDE; k++)
        WRITE_EDGE(to + k * pitch, next[k]);
}

/* Many columns may all fall in one set of the cache. Each is then read a whole line, of four blocks, at a time. */
#define BLOCKS (SIDE > 4 ? 4 : 1)

/* The last block each way moves back to fit. */
INLINE void FN(transpose)(ELEMENT *copy, global const ELEMENT *memory, patch_t patch)
{
    for (int next = 0; next < patch.columns; next += SIDE) {
        const int column = LESSER(next, patch.columns - SIDE);
        const index_t ahead = place_in(patch, 0, LESSER(column + AHEAD, patch.columns - SIDE));
        _Pragma("nounroll") for (long row = 0; row < patch.rows; row += BLOCKS * SIDE) {
            EDGE blocks[BLOCKS][SIDE];
            long rows[BLOCKS];
            UNROLL for (int b = 0; b < BLOCKS; b++)
                rows[b] = LESSER(row + b * SIDE, patch.rows - SIDE);
            if (BLOCKS == 1) /* which take turns to ask for the columns' lines */
                PREFETCH(memory + ahead + row / SIDE % SIDE * patch.along + (row & -(4 * SIDE)));
            _Pragma("unroll 4") for (int k = 0; k < SIDE; k++) {
                if (BLOCKS > 1)
                    PREFETCH(memory + ahead + k * patch.along + row);
                UNROLL for (int b = 0; b < BLOCKS; b++)
                    blocks[b][k] = READ_EDGE(memory + place_in(patch, 0, column + k) + rows[b]);
            }
            _Pragma("nounroll") for (int b = 0; b < BLOCKS; b++)
                FN(transpose_block)(copy + column + rows[b] * patch.pitch, patch.pitch, blocks[b]);
        }
    }
}

/* For a constant few columns with no gap between the rows. Returns how many rows it has taken. */
INLINE int FN(interleave)(ELEMENT *copy, global const ELEMENT *memory, patch_t patch, int columns)
{
    int row = 0;
    for (; row + SIDE <= patch.rows; row += SIDE) {
        union {
            EDGE all;
            ELEMENT at[SIDE];
        } edges[4], mixed;
        UNROLL for (int k = 0; k < columns; k++)
            edges[k].all = READ_EDGE(memory + place_in(patch, 0, k) + row);
        UNROLL for (int k = 0; k < columns; k++) {
            UNROLL for (int lane = 0; lane < SIDE; lane++)
                mixed.at[lane] = edges[(k * SIDE + lane) % columns].at[(k * SIDE + lane) / columns];
            WRITE_EDGE(copy + row * columns + k * SIDE, mixed.all);
        }
    }
    return row;
}

/* What spills past a row is overwritten by the next, or falls in the copy's spare room. */
INLINE void FN(spread)(ELEMENT *copy, global const ELEMENT *memory, patch_t patch)
{
    for (long row = 0; row < patch.rows; row++) {
        EDGE edge = (EDGE)memory[patch.first + row * patch.down];
        ELEMENT *to = copy + row * patch.pitch;
        WRITE_EDGE(to, edge);
        _Pragma("nounroll") for (int column = SIDE; column < patch.columns; column += SIDE)
            WRITE_EDGE(to + column, edge);
    }
}

#undef BLOCKS
#undef READ_EDGE
#undef WRITE_EDGE
#undef EDGE
#endif

INLINE void FN(fill)(ELEMENT *copy, global const ELEMENT *memory, patch_t patch, int kind)
{
    int taken = 0;
#if SIDE > 1
    if (kind == TILED_COLUMN) {
        FN(spread)(copy, memory, patch);
        return;
    }
    if (kind == TILED_ACROSS && patch.rows >= SIDE && patch.columns >= SIDE) {
        FN(transpose)(copy, memory, patch);
        return;
    }
    if (kind == TILED_ACROSS && FLAT)
        taken = patch.columns == 2 && SIDE > 2   ? FN(interleave)(copy, memory, patch, 2)
                : patch.columns == 3 && SIDE > 3 ? FN(interleave)(copy, memory, patch, 3)
                : patch.columns == 4 && SIDE > 4 ? FN(interleave)(copy, memory, patch, 4)
                                                 : 0;
#endif
    FN(gather)(copy, memory, patch, taken, kind == TILED_ROW || (kind == TILED && FLAT && patch.columns >= 8));
}

#undef ELEMENT
#undef SIDE
