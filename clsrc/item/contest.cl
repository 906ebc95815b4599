/* Template, for int64: finding the last of the writers that have the same key.
 *
 * A slot of the table holds 1 + the highest rank so far of one key, or 0. With `bits` 0 each key has its own
 * slot. Otherwise few keys are spread over a wide range, and share 2^bits slots by linear probing. */

INLINE ulong first_slot(long key, long bits)
{
    return bits ? (ulong)key * 0x9e3779b97f4a7c15UL >> (64 - bits) : key;
}

INLINE ulong next_slot(ulong slot, long bits)
{
    return (slot + 1) & ((1UL << bits) - 1);
}

INLINE void FN(enter_contest)(uchar *unused, global uint *table, global const long *keys, const long *rank,
                              const long *bits)
{
    long key = keys[*rank];
    if (key < 0)
        return;
    ulong slot = first_slot(key, *bits);
    for (; *bits; slot = next_slot(slot, *bits)) {
        uint holder = atomic_cmpxchg(table + slot, 0, (uint)*rank + 1);
        if (!holder)
            return;
        if (keys[holder - 1] == key)
            break;
    }
    atomic_max(table + slot, (uint)*rank + 1);
}

INLINE void FN(wins_contest)(uchar *wins, global const uint *table, global const long *keys, const long *rank,
                             const long *bits)
{
    long key = keys[*rank];
    if (key < 0)
        return;
    ulong slot = first_slot(key, *bits);
    while (*bits && table[slot] != *rank + 1 && keys[table[slot] - 1] != key)
        slot = next_slot(slot, *bits);
    *wins = table[slot] == *rank + 1;
}
