/* Sorts along an axis of LENGTH elements, which lie `inner` apart in arrays without gaps. Each work-item ranks one
 * row of keys by comparing all pairs, and moves a row of values, or of positions, to those ranks. Either input may be
 * the output. */

#define EACH_COLUMN(k) UNROLL for (int k = 0; k < LENGTH; k++)
#define PITCH (LENGTH | 1) /* odd, which spreads the rows over the banks of local memory */

KERNEL void evcl_kernel(PARAMETERS)
{
    local VALUE_t tile[GROUP * PITCH];
    BEGIN_ROUTINE
    const uint id = get_local_id(0), size = LESSER(rows - GROUP_ID * GROUP, GROUP);
    const long row = GROUP_ID * GROUP + LESSER(id, size - 1);
    const long slab = inner == 1 ? row : inner == rows ? 0 : row / inner, first = row + slab * inner * (LENGTH - 1);
    ORDER orders[LENGTH];
    VALUE_t moved[LENGTH];
    EACH_COLUMN(k) {
        const KEY_t key = keys[first + k * inner];
        orders[k] = order_of(key, (ORDER)flip);
        moved[k] = MOVES == MOVES_KEYS ? key : MOVES == MOVES_POSITIONS ? k : values[first + k * inner];
    }
    uint ranks[LENGTH];
    EACH_COLUMN(k)
        ranks[k] = k;
    EACH_COLUMN(k)
        UNROLL for (int earlier = 0; earlier < k; earlier++) {
            const bool passes = orders[k] < orders[earlier];
            ranks[k] -= passes;
            ranks[earlier] += passes;
        }
    EACH_COLUMN(k)
        tile[id * PITCH + ranks[k]] = moved[k];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    /* Either way, neighbours store to neighbouring memory. */
    EACH_COLUMN(k) {
        const uint at = k * GROUP + id;
        if (inner == 1 && at < size * LENGTH)
            (sorted + GROUP_ID * GROUP * LENGTH)[at] = tile[at / LENGTH * PITCH + at % LENGTH];
        else if (inner > 1 && id < size)
            sorted[first + k * inner] = tile[id * PITCH + k];
    }
}
