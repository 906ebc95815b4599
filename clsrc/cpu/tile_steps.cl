/* A tile's columns lie too far apart for a CPU to foresee them, so each is asked for this many ahead. */
#define AHEAD 16

#ifdef EVCL_CLANG_VECTORS
#define PREFETCH(at) __builtin_prefetch((const void *)(size_t)(at))
#else
#define PREFETCH(at) prefetch(at, 1)
#endif

INLINE index_t place_in(patch_t patch, int row, int column)
{
    return patch.first + row * patch.down + (HAS_TABLE ? patch.table[column] : column * patch.along);
}
