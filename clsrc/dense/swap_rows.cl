/* Swaps each row k from `begin` to `end` with row pivots[k], in that order or backwards. It leaves out `skipped`
 * columns from `begin` on. A work-group has SPAN columns. */

#define ROW(step) (int)(backwards ? begin + end - 1 - (step) : (step))
#define COLUMN(j) (first + ((j) < begin ? (j) : (j) + skipped) * a_across)

/* A pivot that is no row swaps nothing. */
INLINE int checked(long other, int row, long rows, global int *faults, bool checks)
{
    const bool is_row = other >= 0 && other < rows;
    if (checks && !is_row)
        report_fault(faults, FAULT_INDEX, other, rows);
    return is_row ? (int)other : row;
}

#define PARTNER(step) checked(*ELEMENT(pivots, matrix, ROW(step), 0), ROW(step), rows, faults, checks)

KERNEL void evcl_kernel(PARAMETERS)
{
    FAST int swapped[GROUP];
    BEGIN_ROUTINE
    const long matrix = (long)GROUP_ID / spans, start = (long)GROUP_ID % spans * SPAN;
    global stored_t *const first = MATRIX(a, matrix);
#if GROUP == 1
    for (long step = begin; step < end; step++) {
        const int k = ROW(step), other = PARTNER(step);
        SCALAR_LOOP for (long j = start; j < LESSER(start + SPAN, columns) && other != k; j++) {
            const stored_t upper = COLUMN(j)[k * a_down];
            COLUMN(j)[k * a_down] = COLUMN(j)[other * a_down];
            COLUMN(j)[other * a_down] = upper;
        }
    }
#else
    /* Many swaps at once: a work-item takes one of their rows, and traces back which row ends up there. */
    for (long chunk = begin; chunk < end; chunk += GROUP / 2) {
        const int count = LESSER(end - chunk, GROUP / 2);
        const long step = chunk + LESSER(ITEM / 2, count - 1);
        const int target = ITEM % 2 ? PARTNER(step) : ROW(step);
        swapped[ITEM] = target;
        barrier(CLK_LOCAL_MEM_FENCE);
        int source = target;
        bool writes = ITEM < 2 * count;
        for (int i = 2 * count - 2; i >= 0; i -= 2) {
            const int k = swapped[i], other = swapped[i + 1];
            source = source == k ? other : source == other ? k : source;
            writes = writes && !(i < ITEM && k == target) && !(i + 1 < ITEM && other == target);
        }
        stored_t moved[SPAN];
        UNROLL for (int j = 0; j < SPAN; j++)
            moved[j] = COLUMN(LESSER(start + j, columns - 1))[source * a_down];
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        UNROLL for (int j = 0; j < SPAN; j++)
            if (writes && start + j < columns)
                COLUMN(start + j)[target * a_down] = moved[j];
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
#endif
}
