/* Template: loads and stores of one element at a computed offset. */

INLINE void FN(load_if)(T *value, global const STORED *array, const long *offset, const uchar *valid)
{
    if (*valid)
        *value = FN(load_repeated)(array + *offset, 0, 1);
}

INLINE void FN(store_if)(const T *value, global STORED *array, const long *offset, const uchar *valid)
{
    if (*valid)
        FN(store_strided)(array + *offset, 0, 1, *value);
}
