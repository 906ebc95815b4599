/* What the kernels that pack a selection on a GPU share. A tile has a run of flags for each work-item. */

#define RUN 16
#define TILE (GROUP * RUN)

/* The sum up to and including this work-item's; that of all is then in the last of `sums`. */
INLINE uint sum_through(local uint *sums, uint own)
{
    uint id = get_local_id(0);
#if SUB_GROUP > 1
    const uint summed = SUB_GROUP;
    own = sum_through_lane(own);
#else
    const uint summed = 1;
#endif
    sums[id] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint run = summed; run < GROUP; run *= 2) {
        if (id & run)
            sums[id] = own += sums[(id & -run) - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return own;
}
