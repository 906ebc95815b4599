/* Template: moves single elements to and from their places in a selection. */

INLINE void FN(put_selected)(global STORED *selection, T *value, boolx1 *wanted, int64x1 *at)
{
#ifdef EVCL_CLANG_VECTORS
    /* A CPU would mispredict a branch on random flags. All its memory is one address space, so what is not wanted
     * can go to the stack instead. */
    ulong2 discarded;
    size_t nowhere = (size_t)&discarded, offset = (size_t)(selection + *at) - nowhere;
    FN(store_strided)((global STORED *)(nowhere + (offset & -(size_t)*wanted)), 0, 1, *value);
#else
    if (*wanted)
        FN(store_strided)(selection + *at, 0, 1, *value);
#endif
}

INLINE void FN(get_selected)(global const STORED *selection, T *value, int64x1 *at)
{
    *value = FN(load_repeated)(selection + *at, 0, 1);
}
