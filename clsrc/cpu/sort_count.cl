/* Counts the digits of one chunk. */

/* Neighbours count apart, so that equal digits do not wait for each other's stores. */
#define WAYS 4

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    BEGIN_CHUNK
    keys += first;
    uint counts[WAYS][DIGITS] = {{0}};
    size_t i = 0;
    for (; i + BLOCK <= size; i += BLOCK) {
        uint digits[BLOCK];
        find_digits(digits, keys + i, BLOCK, place);
        for (int k = 0; k < BLOCK; k += WAYS)
            UNROLL for (int way = 0; way < WAYS; way++)
                counts[way][digits[k + way]]++;
    }
    for (; i < size; i++)
        counts[0][digit_of(keys[i], place)]++;
    for (int digit = 0; digit < DIGITS; digit++) {
        uint count = 0;
        UNROLL for (int way = 0; way < WAYS; way++)
            count += counts[way][digit];
        TABLE_LINE(row, chunk)[digit] = count;
    }
}
