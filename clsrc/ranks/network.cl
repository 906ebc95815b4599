/* Short rows go through a bitonic network in private memory, one row in each lane. All its comparators ascend,
 * so a CPU leaves out those beyond the row's end. A GPU pads the row, to keep it in registers. */

INLINE void sort_wires(ORDERS_t *wires, int used, int stages)
{
    UNROLL_ON_GPU for (int stage = 0; stage < stages; stage++)
        UNROLL_ON_GPU for (int bit = stages - 1; bit >= 0; bit--)
            UNROLL_ON_GPU for (int pair = 0; pair < (bit <= stage || KEY_LANES == 1 ? 1 << (stages - 1) : 0); pair++) {
                const int i = pair + (pair >> bit << bit), j = i ^ (bit == stage ? (2 << bit) - 1 : 1 << bit);
                if (bit > stage || j >= used)
                    continue;
                const ORDERS_t a = wires[i], b = wires[j];
                wires[i] = a < b ? a : b;
                wires[j] = a < b ? b : a;
            }
}

INLINE ORDER_t wire_at(const ORDERS_t *wires, int index, int lane)
{
#if KEY_LANES == 1
    ORDER_t found = 0;
    UNROLL_ON_GPU for (int i = 0; i < 1 << STAGES; i++)
        found = i == index ? wires[i] : found;
    return found;
#else
    return ORDERS(lane)(wires[index], lane);
#endif
}

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const int used = KEY_LANES == 1 ? 1 << STAGES : length, stages = KEY_LANES == 1 ? STAGES : 32 - clz(used - 1);
    const long first = (GROUP_ID * GROUP + ITEM) * share, end = min(first + share, rows);
    for (long row = first; row < end; row += KEY_LANES) {
        const int lanes = min((long)KEY_LANES, end - row);
        ORDERS_t wires[1 << STAGES];
        UNROLL_ON_GPU for (int i = 0; i < used; i++) {
            global const KEY_t *at = keys + row * row_stride + i * stride;
            wires[i] = LAST_ORDER;
#if KEY_LANES == 1
            if (i < length)
                wires[i] = orders_of(*at, flip);
#else
            wires[i] = orders_of(row_stride == 1 ? KEYS(load_contiguous)(at, 1, lanes)
                                                 : KEYS(load_strided)(at, row_stride, lanes),
                                 flip);
#endif
        }
        sort_wires(wires, used, stages);
        for (int lane = 0; lane < lanes; lane++)
            for (long k = 0; k < count; k++) {
                const long rank = RANK_OF(row + lane, k);
                GIVE((row + lane) * count + k, wire_at(wires, rank, lane),
                     wire_at(wires, min(rank + 1, length - 1), lane), IS_NAN(wire_at(wires, length - 1, lane)));
            }
    }
}
