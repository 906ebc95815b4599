/* The atomics of a scatter on a GPU. Each window has work-groups for all keys. Groups start in about their order, so
 * those that run together serve the same window. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const uint shares = (writers + GROUP * KEYS_PER_ITEM - 1) / (GROUP * KEYS_PER_ITEM);
    const long begin = (uint)GROUP_ID / shares * window;
    const long first = (long)((uint)GROUP_ID % shares) * (GROUP * KEYS_PER_ITEM) + get_local_id(0);
    key_t own[KEYS_PER_ITEM];
    UNROLL for (int k = 0; k < KEYS_PER_ITEM; k++)
        own[k] = first + k * GROUP < writers ? keys[first + k * GROUP] : -1;
    UNROLL for (int k = 0; k < KEYS_PER_ITEM; k++) {
        if ((ulong)(own[k] - begin) >= (ulong)window)
            continue;
#if ADDS
        const element_t value = element(load_repeated)(values + (first + k * GROUP) * value_stride, 0, 1);
        const long offset = lowest + own[k];
        const uchar valid = 1;
        element(add_if)(&value, array, &offset, &valid);
#else
        atomic_max(winners + own[k], (uint)(first + k * GROUP) + 1);
#endif
    }
}
