/* Replaces each count by the sum over the chunks before it, and puts the total after them. A team of work-items takes
 * one digit of one row, and shares out its chunks in slices. */

#define BATCH 8 /* loads in flight */

INLINE void load_batch(OFFSET_t *batch, global const OFFSET_t *counts, int first, int end)
{
    UNROLL for (int i = 0; i < BATCH; i++)
        batch[i] = first + i < end ? counts[first + i] : 0;
}

KERNEL void evcl_kernel(PARAMETERS)
{
    local OFFSET_t sums[GROUP];
    BEGIN_ROUTINE
    const uint id = get_local_id(0), slice = id % (uint)team;
    global OFFSET_t *counts = table + (GROUP_ID * (GROUP / (uint)team) + id / (uint)team) * (chunks + 1);
    const int share = ((int)chunks + (int)team - 1) / (int)team;
    const int first = min((int)slice * share, (int)chunks), end = min(first + share, (int)chunks);
    OFFSET_t sum = 0, batch[BATCH];
    for (int chunk = first; chunk < end; chunk += BATCH) {
        load_batch(batch, counts, chunk, end);
        UNROLL for (int i = 0; i < BATCH; i++)
            sum += batch[i];
    }
    sums[id] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0;
    for (uint other = id - slice; other < id; other++)
        sum += sums[other];
    for (int chunk = first; chunk < end; chunk += BATCH) {
        load_batch(batch, counts, chunk, end);
        UNROLL for (int i = 0; i < BATCH; i++) {
            if (chunk + i < end)
                counts[chunk + i] = sum;
            sum += batch[i];
        }
    }
    if (slice == team - 1)
        counts[chunks] = sum;
}
