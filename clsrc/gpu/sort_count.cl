/* Counts the digits of one chunk. */

KERNEL void evcl_kernel(PARAMETERS)
{
    local uint counts[DIGITS];
    BEGIN_ROUTINE
    BEGIN_CHUNK
    count_digits(counts, keys + first, size, place);
    for (uint digit = ITEM; digit < DIGITS; digit += GROUP)
        TABLE_ENTRY(row, chunk, digit) = counts[digit];
}
