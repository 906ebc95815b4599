/* A tile's columns lie too far apart for a CPU to foresee them, so each is asked for this many ahead. */
#define AHEAD 16

#ifdef EVCL_CLANG_VECTORS
#define PREFETCH(at) ASK_FAR(at, 0)
#else
#define PREFETCH(at) prefetch(at, 1)
#endif

INLINE index_t place_in(patch_t patch, int row, int column)
{
    return patch.first + row * patch.down + (HAS_TABLE ? patch.table[column] : column * patch.along);
}

/* Where the column starts that is asked for while this one is read. If a flat tile has only a part of each
 * column, the next has the same ones. */
INLINE index_t place_ahead(patch_t patch, int column)
{
    const bool goes_down = FLAT && patch.along >= 2 * patch.rows;
    column += goes_down ? 0 : AHEAD;
    return place_in(patch, goes_down ? patch.rows : 0, HAS_TABLE ? LESSER(column, patch.columns - 1) : column);
}
