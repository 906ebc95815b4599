/* Sorts several rows of keys at once, one in each lane, by Batcher's merge exchange. It has no branch on the data, no
 * shuffle and no table. */

#define NETWORK_LANES 8

typedef union {
    uint8 all;
    uint at[NETWORK_LANES];
} wire_t;

/* Undoes order_of(), but for the floats that share their order with others: -0 and NaN. */
INLINE KEY_t key_of(uint order, uint flip)
{
#if FLOAT_PARTS
    const uint sign = 1u << (8 * KEY_BYTES - 1);
    return order == sign ? 0 : (order < sign ? (sign - order) | sign : order - sign) ^ flip;
#else
    return order ^ flip;
#endif
}

INLINE void exchange_all(wire_t *wires, long length)
{
    const long top = 1L << (63 - clz(length - 1));
    for (long bit = top; bit; bit /= 2)
        for (long reach = 2 * top, distance = bit, set = 0; distance; reach /= 2, distance = reach - bit, set = bit) {
            for (long i = set; i < length - distance; i = (((i | bit) + 1) & ~bit) | set) {
                const uint8 low = wires[i].all, high = wires[i + distance].all;
                wires[i].all = low < high ? low : high;
                wires[i + distance].all = low < high ? high : low;
            }
        }
}

/* A network is not stable, which only shows in keys that tie and differ. It gives up on those before it writes. */
INLINE bool sort_by_network(global KEY_t *to, global const KEY_t *from, long length, uint flip)
{
    wire_t wires[NETWORK_ROW];
    uint differences = 0;
    for (long i = 0; FLOAT_PARTS && i < NETWORK_LANES * length; i++)
        differences |= from[i] ^ key_of(order_of(from[i], flip), flip);
    if (differences)
        return false;
    for (long i = 0; i < length; i++)
        UNROLL for (int k = 0; k < NETWORK_LANES; k++)
            wires[i].at[k] = order_of(from[k * length + i], flip);
    exchange_all(wires, length);
    for (int k = 0; k < NETWORK_LANES; k++)
        for (long i = 0; i < length; i++)
            to[k * length + i] = key_of(wires[i].at[k], flip);
    return true;
}
