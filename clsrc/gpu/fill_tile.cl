/* Template: a work-group copies a stream's part of a tile. */

/* Copies `turns` elements, each `down` rows and `along` columns from the one before. */
INLINE void FN(fill_run)(local FN(element) *copy, global const FN(element) *memory, patch_t patch, int row, int column,
                         int down, int along, int turns)
{
    const index_t stride = down * patch.down + (HAS_TABLE ? 0 : along * patch.along);
    const int spacing = down * patch.pitch + along;
    index_t place = patch.first + row * patch.down + (HAS_TABLE ? 0 : column * patch.along);
    for (int cell = row * patch.pitch + column; turns > 0; turns -= LOADS_IN_FLIGHT) {
        /* The last element repeats: under a condition, each load would wait for the one before. */
        FN(element) elements[LOADS_IN_FLIGHT];
        UNROLL for (int k = 0; k < LOADS_IN_FLIGHT; k++) {
            int turn = min(k, turns - 1);
            elements[k] = memory[place + turn * stride + (HAS_TABLE ? patch.table[column + turn * along] : 0)];
        }
        UNROLL for (int k = 0; k < LOADS_IN_FLIGHT; k++)
            copy[cell + min(k, turns - 1) * spacing] = elements[k];
        place += turns > LOADS_IN_FLIGHT ? LOADS_IN_FLIGHT * stride : 0;
        column += LOADS_IN_FLIGHT * along;
        cell += LOADS_IN_FLIGHT * spacing;
    }
}

/* A line is a row or a column, whichever lies closer together in memory, and neighbouring work-items read neighbours in
 * it. Each keeps its place in the line and goes on to later lines, unless the lines are few and long. */
INLINE void FN(fill)(local FN(element) *copy, global const FN(element) *memory, patch_t patch, int kind)
{
    const bool across = kind == TILED_ACROSS;
    const int length = across ? patch.rows : patch.columns, lines = across ? patch.columns : patch.rows;
    const bool few = length > lines * GROUP;
    const uint inverse = inverse_of(length);
    const int abreast = max(quotient(GROUP, inverse), 1u), first_line = quotient(get_local_id(0), inverse);
    const int line_step = few ? 0 : abreast, place_step = few ? GROUP : 0;
    int line = first_line, place = get_local_id(0) - first_line * length;
    const int turns = few ? (length - place + GROUP - 1) / GROUP : (uint)(lines - line + abreast - 1) / abreast;
    for (; first_line < abreast && line < lines && place < length; line += few, place += GROUP - place_step)
        FN(fill_run)(copy, memory, patch, across ? place : line, across ? line : place, across ? place_step : line_step,
                     across ? line_step : place_step, turns);
}
