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

/* Short rows go column by column, so that the inner loop is the long one. Volatile loads do not become gather
 * instructions. */
INLINE void FN(gather)(ELEMENT *copy, global const volatile ELEMENT *memory, patch_t patch, int first_row, bool by_rows)
{
    for (int row = first_row; by_rows && row < patch.rows; row++)
        _Pragma("unroll 4") for (long column = 0; column < patch.columns; column++)
            copy[(long)row * patch.pitch + column] = memory[place_in(patch, row, column)];
    for (int column = 0; !by_rows && column < patch.columns; column++) {
        global const volatile ELEMENT *from = memory + place_in(patch, first_row, column);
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

/* The last block each way moves back to fit. `ahead` is how far on the same amount of memory is asked for. */
INLINE void FN(transpose_small)(ELEMENT *copy, global const ELEMENT *memory, patch_t patch, index_t ahead)
{
    _Pragma("nounroll") for (int across = 0; across < patch.columns; across += SIDE)
        _Pragma("nounroll") for (int down = 0; down < patch.rows; down += SIDE) {
            const long row = LESSER(down, patch.rows - SIDE), column = LESSER(across, patch.columns - SIDE);
            EDGE block[SIDE];
            UNROLL for (int k = 0; k < SIDE; k++) {
                global const ELEMENT *from = memory + place_in(patch, 0, column + k) + row;
                if (down == 0)
                    PREFETCH(from + ahead);
                block[k] = READ_EDGE(from);
            }
            FN(transpose_block)(copy + row * patch.pitch + column, patch.pitch, block);
        }
}

/* Many columns may all fall in one set of the cache, so each is read a whole line, of four blocks, at a time. */
#define LINE (4 * SIDE)

#ifdef EVCL_CLANG_VECTORS

typedef ELEMENT FN(line) __attribute__((ext_vector_type(LINE), aligned(1)));

/* The places, in two lines, of pair `i` of their interleaved edges' lower or upper halves. */
#define PAIRS_1(i, upper) (i) / (SIDE / 2) * SIDE + (i) % (SIDE / 2) + upper * SIDE / 2, \
                          (i) / (SIDE / 2) * SIDE + (i) % (SIDE / 2) + upper * SIDE / 2 + LINE
#define PAIRS_2(i, upper) PAIRS_1(i, upper), PAIRS_1(i + 1, upper), PAIRS_1(i + 2, upper), PAIRS_1(i + 3, upper)
#define PAIRS_4(i, upper) PAIRS_2(i, upper), PAIRS_2(i + 4, upper)
#define PAIRS_8(i, upper) PAIRS_4(i, upper), PAIRS_4(i + 8, upper)
#define PAIRS_16(i, upper) PAIRS_8(i, upper), PAIRS_8(i + 16, upper)
#define INTERLEAVED(a, b, upper) __builtin_shufflevector(a, b, PASTE(PAIRS_, SIDE)(0, upper))

/* The four blocks take the steps of transpose_block() together. */
INLINE void FN(transpose_lines)(ELEMENT *to, long pitch, global const ELEMENT *const *columns, long row)
{
    FN(line) lines[SIDE];
    union {
        FN(line) all;
        EDGE edges[4];
    } next[SIDE];
    UNROLL for (int k = 0; k < SIDE; k++)
        next[k].all = *(global const FN(line) *)(columns[k] + row);
    UNROLL for (int round = 1; round < SIDE; round *= 2) {
        UNROLL for (int k = 0; k < SIDE; k++)
            lines[k] = next[k].all;
        UNROLL for (int k = 0; k < SIDE / 2; k++) {
            next[2 * k].all = INTERLEAVED(lines[k], lines[k + SIDE / 2], 0);
            next[2 * k + 1].all = INTERLEAVED(lines[k], lines[k + SIDE / 2], 1);
        }
    }
    UNROLL for (int b = 0; b < 4; b++)
        UNROLL for (int k = 0; k < SIDE; k++, to += pitch)
            WRITE_EDGE(to, next[k].edges[b]);
}

#else

INLINE void FN(transpose_lines)(ELEMENT *to, long pitch, global const ELEMENT *const *columns, long row)
{
    EDGE blocks[4][SIDE];
    _Pragma("unroll 4") for (int k = 0; k < SIDE; k++)
        UNROLL for (int b = 0; b < 4; b++)
            blocks[b][k] = READ_EDGE(columns[k] + row + b * SIDE);
    _Pragma("nounroll") for (int b = 0; b < 4; b++)
        FN(transpose_block)(to + b * SIDE * pitch, pitch, blocks[b]);
}

#endif

/* Meanwhile the lines of later columns are asked for, in the order in which memory gives them fastest: one column
 * after the other. */
INLINE void FN(transpose)(ELEMENT *copy, global const ELEMENT *memory, patch_t patch)
{
    for (int next = 0; next < patch.columns; next += SIDE) {
        const int column = LESSER(next, patch.columns - SIDE);
        global const ELEMENT *columns[SIDE], *ahead = memory + place_ahead(patch, next);
        _Pragma("unroll 4") for (int k = 0; k < SIDE; k++)
            columns[k] = memory + place_in(patch, 0, column + k);
        long wanted = next, asked = 0;
        _Pragma("nounroll") for (long down = 0; down < patch.rows; down += LINE) {
            _Pragma("nounroll") for (int k = 0; k < SIDE; k++) {
                PREFETCH(ahead + asked);
                asked += LINE;
                if (asked >= patch.rows) {
                    PREFETCH(ahead + patch.rows - 1);
                    ahead = memory + place_ahead(patch, ++wanted);
                    asked = 0;
                }
            }
            const long row = LESSER(down, patch.rows - LINE);
            FN(transpose_lines)(copy + row * patch.pitch + column, patch.pitch, columns, row);
        }
    }
}

/* The table has the place of each matrix of a row. */
INLINE void FN(transpose_stack)(ELEMENT *copy, global const ELEMENT *memory, patch_t patch, int height, int width)
{
    const patch_t matrix = {0, 1, 0, patch.table, height, width, width};
    for (int row = 0; row < patch.rows; row++)
        for (int first = 0; first < patch.columns; first += height * width, copy += height * width)
            FN(transpose_small)(copy, memory + place_in(patch, row, first), matrix, patch.rows * patch.down);
}

/* Where the last axis is contiguous, or stands still, for `length` columns. The last edge of each moves back to fit. */
INLINE void FN(copy_runs)(ELEMENT *copy, global const ELEMENT *memory, patch_t patch, int length)
{
    const long last = length - SIDE, ahead = patch.rows * patch.down;
    for (int row = 0; row < patch.rows; row++)
        _Pragma("nounroll") for (long first = 0; first < patch.columns; first += length) {
            global const ELEMENT *from = memory + place_in(patch, row, first);
            ELEMENT *to = copy + row * patch.pitch + first;
            if (HAS_TABLE && !patch.along) {
                const EDGE edge = (EDGE)*from;
                _Pragma("nounroll") for (long column = 0; column < last; column += SIDE)
                    WRITE_EDGE(to + column, edge);
                WRITE_EDGE(to + last, edge);
            } else {
                _Pragma("nounroll") for (long column = 0; column < last; column += SIDE) {
                    PREFETCH(from + column + ahead);
                    WRITE_EDGE(to + column, READ_EDGE(from + column));
                }
                WRITE_EDGE(to + last, READ_EDGE(from + last));
            }
        }
}

/* A loop up to `columns` would be unrolled before that is known, and leave its arrays in memory. */
#define EACH_OF_FEW(k) UNROLL for (int k = 0; k < 4; k++) if (k < columns)

/* For a constant few columns with no gap between the rows. Returns how many rows it has taken. */
INLINE int FN(interleave)(ELEMENT *copy, global const ELEMENT *memory, patch_t patch, int columns)
{
    int row = 0;
    for (; row + SIDE <= patch.rows; row += SIDE) {
        union {
            EDGE all;
            ELEMENT at[SIDE];
        } edges[4], moved, is_own;
        EACH_OF_FEW(k) {
            PREFETCH(memory + place_in(patch, patch.rows, k) + row);
            edges[k].all = READ_EDGE(memory + place_in(patch, 0, k) + row);
        }
        EACH_OF_FEW(k) {
            EDGE mixed = 0;
            EACH_OF_FEW(column) { /* compilers find a shuffle of one vector, but not one of three */
                UNROLL for (int lane = 0; lane < SIDE; lane++) {
                    moved.at[lane] = edges[column].at[(k * SIDE + lane) / columns];
                    is_own.at[lane] = -((k * SIDE + lane) % columns == column);
                }
                mixed |= moved.all & is_own.all;
            }
            WRITE_EDGE(copy + row * columns + k * SIDE, mixed);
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

#undef LINE
#undef READ_EDGE
#undef WRITE_EDGE
#undef EDGE
#endif

INLINE void FN(fill)(ELEMENT *copy, global const ELEMENT *memory, patch_t patch, int kind, const params_t *p)
{
    int taken = 0;
#if SIDE > 1
    if (kind == TILED_COLUMN) {
        FN(spread)(copy, memory, patch);
        return;
    }
    if (kind == TILED_STACK) {
        FN(transpose_stack)(copy, memory, patch, LENGTH(p, LANE_AXIS - 1), LENGTH(p, LANE_AXIS));
        return;
    }
    const int length = HAS_TABLE ? LENGTH(p, LANE_AXIS) : patch.columns;
    if (kind == TILED && (patch.along == 1 || (HAS_TABLE && !patch.along)) && length >= SIDE) {
        FN(copy_runs)(copy, memory, patch, length);
        return;
    }
    if (kind == TILED_ACROSS && patch.rows >= SIDE && patch.columns >= SIDE) {
        if (patch.rows >= 4 * SIDE)
            FN(transpose)(copy, memory, patch);
        else
            FN(transpose_small)(copy, memory, patch, 2 * AHEAD * patch.along);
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
