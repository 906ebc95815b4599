/* Copies some of a matrix's elements, and sets the others to zero. The diagonal is where row = column + shift. A
 * work-group has a square, which lets the caches merge the accesses of a transposition. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const long line = (long)GROUP_ID / squares_across, matrix = line / squares_down;
    const int top = line % squares_down * SIDE, left = (long)GROUP_ID % squares_across * SIDE;
    const int height = LESSER(SIDE, rows - top), width = LESSER(SIDE, columns - left), offset = left + shift - top;
    global const stored_t *const source = ELEMENT(from, matrix, top, left);
    global stored_t *const target = ELEMENT(to, matrix, top, left);
    for (int i = ITEM / SIDE; i < height; i += GREATER(GROUP / SIDE, 1))
        for (int j = ITEM % SIDE; j < width; j += LESSER(GROUP, SIDE)) {
            const int depth = i - j - offset;
            const bool kept = depth > 0 ? keeps_lower : depth < 0 ? keeps_upper : keeps_diagonal;
            if (!kept)
                WRITE(target + i * to_down + j * to_across, one(of_real)(depth ? 0 : 1));
            else if (!in_place)
                target[i * to_down + j * to_across] = source[i * from_down + j * from_across];
        }
}
