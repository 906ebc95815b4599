/* Ends an argsort of the 64-bit random keys that were last drawn. Each item is a key with its position in place of the
 * bits of `position_mask`, and the items have been sorted by their bits from `first_bit` up. Few agree in those, so each
 * can look through its whole run for its place. */

#define IN_RUN(other) (((other) ^ item) >> first_bit == 0)

/* Whether the key of one item goes before that of another. Where the items cannot tell, the keys are drawn again. */
INLINE bool precedes(ulong a, ulong b, stream_t stream, ulong position_mask)
{
    if ((a ^ b) > position_mask)
        return a < b;
    ulong2 blocks[2];
    philox(blocks, stream, (a & position_mask) / 2, (b & position_mask) / 2);
    const ulong key_a = a & 1 ? blocks[0].y : blocks[0].x, key_b = b & 1 ? blocks[1].y : blocks[1].x;
    return key_a == key_b ? a < b : key_a < key_b;
}

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const stream_t stream = {state[0], state[state_stride] - (count + 1) / 2, state[2 * state_stride]};
    for (int turn = 0; turn < SHARE; turn++) {
        const long i = (GROUP_ID * SHARE + turn) * GROUP + get_local_id(0);
        if (i >= count)
            break;
        const ulong item = items[i];
        long place = i;
        for (long j = i - 1; j >= 0 && IN_RUN(items[j]); j--)
            place -= precedes(item, items[j], stream, position_mask);
        for (long j = i + 1; j < count && IN_RUN(items[j]); j++)
            place += precedes(items[j], item, stream, position_mask);
        order[place * order_stride] = item & position_mask;
    }
}
