/* Swaps each row k from `begin` to `end` with row pivots[k], in that order or backwards. It leaves out `skipped`
 * columns from `begin` on. A work-item has `span` columns. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const long unit = (long)GROUP_ID * GROUP + ITEM, matrix = unit / spans, start = unit % spans * span;
    if (unit >= units)
        return;
    global stored_t *const first = MATRIX(a, matrix);
    const long list = MATRIX(pivots, matrix) - pivots, stop = LESSER(start + span, columns);
    for (long step = begin; step < end; step++) {
        const long k = backwards ? begin + end - 1 - step : step, other = pivots[list + k * pivots_down];
        if (other < 0 || other >= rows) {
            if (checks)
                report_fault(faults, FAULT_INDEX, other, rows);
            continue;
        }
        for (long j = start; j < stop && other != k; j++) {
            global stored_t *const column = first + (j < begin ? j : j + skipped) * a_across;
            const stored_t upper = column[k * a_down], lower = column[other * a_down];
            column[k * a_down] = lower;
            column[other * a_down] = upper;
        }
    }
}
