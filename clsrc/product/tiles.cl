/* How a GPU keeps tiles of the operands in local memory. A tile has DEPTH terms of some sides, which are rows of x or
 * columns of y. Its elements are cells: factors as they are stored.
 *
 * A form, such as portable.cl, defines what gpu.cl does with them:
 *
 *     sums_t              a work-item's share of the result, with SUMS values in `at`; it starts as zeros
 *     sum_row(item, i), sum_column(item, i)   where value i belongs: a term for the item plus one for i
 *     multiply_tiles()    adds the product of two tiles, or only starts to
 *     settle()            follows it, and is told of the last step; all but the last LAG products have then read their tiles
 *     conclude()          completes the sums */

#define ITEM ((uint)get_local_id(0))
#define ROLLED _Pragma("nounroll")
#define BEGIN_FORM()

#if SWIZZLED
/* Lines of 128 bytes, whose eight pieces are permuted so that the same piece of eight lines meets no bank twice. */
#define LINE_CELLS (128 / CELL_BYTES)
#define TILE_BYTES(sides) ((sides) * DEPTH * CELL_BYTES)

INLINE uint swizzle(uint lines, uint line, uint place)
{
    return (place / LINE_CELLS * lines + line) * 128 + (place % LINE_CELLS * CELL_BYTES ^ line % 8 * 16);
}

#define CELL_OFFSET(sides, along_terms, side, term) \
    ((along_terms) ? swizzle(sides, side, term) : swizzle(DEPTH, term, side))
#else
#define TILE_BYTES(sides) (((sides) + WIDTH) * DEPTH * CELL_BYTES)
#define CELL_OFFSET(sides, along_terms, side, term) (((term) * ((sides) + WIDTH) + (side)) * CELL_BYTES)
#endif

#define X_OFFSET(row, term) CELL_OFFSET(TILE_ROWS, X_TILE_ALONG_TERMS, row, term)
#define Y_OFFSET(column, term) CELL_OFFSET(TILE_COLUMNS, Y_TILE_ALONG_TERMS, column, term)

/* A split operand has a tile for each of its PLANES pieces. */
#define X_BYTES (PLANES * TILE_BYTES(TILE_ROWS))
#define STAGE_BYTES (X_BYTES + PLANES * TILE_BYTES(TILE_COLUMNS))

/* Local memory is one array, which is viewed in many ways. */
#define LOCAL_AS(type, at) (*(local PASTE(any_, type) *)(at))
#define MAY_ALIAS(type) typedef type __attribute__((may_alias)) PASTE(any_, type)

typedef CELL cell_t;
typedef CELLS cells_t; /* WIDTH of them */
typedef TOTAL total_t; /* a sum as it is stored */
MAY_ALIAS(cell_t);
MAY_ALIAS(cells_t);
MAY_ALIAS(total_t);
MAY_ALIAS(uint);
MAY_ALIAS(uint2);
MAY_ALIAS(uint4);

typedef union {
    cells_t all;
    cell_t at[WIDTH];
} chunk_t;

#if NVIDIA_UNITS && !MODEL
#define ADDRESS_OF(pointer) ((uint)(ulong)(pointer))
#endif

#define DECLARE_MEMORY(name, bytes)                                                     \
    local uint4 name##_words[((bytes) + 15) / 16] __attribute__((aligned(ALIGNMENT))); \
    local uchar *const name = (local uchar *)name##_words
