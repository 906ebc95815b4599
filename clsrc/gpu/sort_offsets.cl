/* Replaces each count by the sum over the chunks before it, and puts the row's totals in its spare line. A
 * work-group takes BAND digits of one row, and its work-items share out the chunks in slices. */

#define SLICES (GROUP / BAND)

KERNEL void evcl_kernel(PARAMETERS)
{
    local OFFSET_t sums[SLICES][BAND];
    BEGIN_ROUTINE
    const uint slice = get_local_id(0) / BAND, column = get_local_id(0) % BAND;
    const long row = GROUP_ID / (DIGITS / BAND);
    global OFFSET_t *counts = table + row * (chunks + 1) * DIGITS + GROUP_ID % (DIGITS / BAND) * BAND + column;
    const int share = ((int)chunks + SLICES - 1) / SLICES;
    const int first = min((int)slice * share, (int)chunks), end = min(first + share, (int)chunks);
    OFFSET_t sum = 0;
    for (int chunk = first; chunk < end; chunk++)
        sum += counts[(long)chunk * DIGITS];
    sums[slice][column] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0;
    for (uint other = 0; other < slice; other++)
        sum += sums[other][column];
    for (int chunk = first; chunk < end; chunk += 8) {
        OFFSET_t batch[8]; /* all loaded before any is stored, so that the loads overlap */
        UNROLL for (int i = 0; i < 8; i++)
            batch[i] = chunk + i < end ? counts[(long)(chunk + i) * DIGITS] : 0;
        UNROLL for (int i = 0; i < 8; i++) {
            if (chunk + i < end)
                counts[(long)(chunk + i) * DIGITS] = sum;
            sum += batch[i];
        }
    }
    if (slice == SLICES - 1)
        counts[chunks * DIGITS] = sum;
}
