/* Moves the elements of one chunk to their places in the order of one digit. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    BEGIN_CHUNK
    OFFSET_t next[DIGITS], start = 0;
    for (int digit = 0; digit < DIGITS; digit++)
        for (long other = 0; other < chunks; other++) {
            if (other == chunk)
                next[digit] = start;
            start += TABLE_LINE(row, other)[digit];
        }
    scatter(row_at(sorted_keys, sorted_values, row * length), row_at(keys, values, first), size, place, next,
            true);
}
