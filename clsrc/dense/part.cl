/* Copies some of a matrix's elements, and sets the others to zero. The diagonal is where row = column + shift. A
 * work-group has a square, which lets the caches merge the accesses of a transposition. */

#define EACH(j, begin, end) for (int j = (begin) + ITEM % SIDE; j < (end); j += LESSER(GROUP, SIDE))

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const long line = (long)GROUP_ID / squares_across, matrix = line / squares_down;
    const int top = line % squares_down * SIDE, left = (long)GROUP_ID % squares_across * SIDE;
    const int height = LESSER(SIDE, rows - top), width = LESSER(SIDE, columns - left), offset = left + shift - top;
    global const stored_t *const source = ELEMENT(from, matrix, top, left);
    global stored_t *const target = ELEMENT(to, matrix, top, left);
    for (int i = ITEM / SIDE; i < height; i += GREATER(GROUP / SIDE, 1)) {
        /* A loop for each part, since a CPU's masked loads and stores can be a hundred times slower than plain ones. */
        const int bounds[] = {0, clamp(i - offset, 0, width), clamp(i - offset + 1, 0, width), width};
        const bool kept[] = {keeps_lower, keeps_diagonal, keeps_upper};
        UNROLL for (int k = 0; k < 3; k++) {
            if (!kept[k])
                EACH(j, bounds[k], bounds[k + 1])
                    WRITE(target + i * to_down + j * to_across, one(of_real)(k == 1 ? 1 : 0));
            else if (!in_place)
                EACH(j, bounds[k], bounds[k + 1])
                    target[i * to_down + j * to_across] = source[i * from_down + j * from_across];
        }
    }
}
