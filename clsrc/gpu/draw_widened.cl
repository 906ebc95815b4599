/* Integers of 64 bits whose span takes 32, on a GPU. A run of them is more than one store can take, and two stores
 * would each fill half of a sector of memory. So the group deals its runs out again in pairs. */

KERNEL void evcl_kernel(PARAMETERS)
{
    local uint4 drawn[2 * GROUP];
    BEGIN_ROUTINE
    const stream_t stream = {state[0], state[state_stride], state[2 * state_stride]};
    const range_t range = {0, span, unfair};
    const uint id = get_local_id(0);
    const long first = 2 * GROUP * GROUP_ID;
    uint4 values[2];
    draw(values, stream, first + id, first + GROUP + id, range);
    drawn[id] = values[0];
    drawn[GROUP + id] = values[1];
    barrier(CLK_LOCAL_MEM_FENCE);
    global ulong *part = row + first * RUN;
    const uint size = LESSER(count - first * RUN, 2 * GROUP * RUN);
    const bool aligned = (size_t)part % sizeof(ulong2) == 0;
    UNROLL for (uint k = 0, pair = id; k < RUN; k++, pair += GROUP) {
        const ulong2 both = convert_ulong2(vload2(pair, (local const uint *)drawn)) + (ulong)low;
        if (aligned && 2 * pair + 1 < size) {
            ((global ulong2 *)part)[pair] = both;
        } else {
            if (2 * pair < size)
                part[2 * pair] = both.x;
            if (2 * pair + 1 < size)
                part[2 * pair + 1] = both.y;
        }
    }
}
