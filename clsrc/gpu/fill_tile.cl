/* Template: a work-group copies a stream's part of a tile. Neighbouring work-items read neighbouring memory. */

INLINE void FN(fill)(local FN(element) *copy, global const FN(element) *memory, patch_t patch, int kind)
{
    const uint count = patch.rows * patch.columns, length = kind == TILED_ACROSS ? patch.rows : patch.columns;
    const uint inverse = inverse_of(length);
    for (uint first = get_local_id(0); first < count; first += LOADS_IN_FLIGHT * GROUP) {
        FN(element) elements[LOADS_IN_FLIGHT];
        uint cells[LOADS_IN_FLIGHT];
        UNROLL for (int k = 0; k < LOADS_IN_FLIGHT; k++) {
            uint index = LESSER(first + k * GROUP, count - 1), outer = quotient(index, inverse), inner = index - outer * length;
            int row = kind == TILED_ACROSS ? inner : outer, column = kind == TILED_ACROSS ? outer : inner;
            elements[k] = memory[place_in(patch, row, column)];
            cells[k] = row * patch.pitch + column;
        }
        UNROLL for (int k = 0; k < LOADS_IN_FLIGHT; k++)
            if (first + k * GROUP < count)
                copy[cells[k]] = elements[k];
    }
}
