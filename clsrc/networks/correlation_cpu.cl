/* A correlation on a CPU. Lanes run across columns. A work-item has `stretch` columns. For each vector of them it
 * gathers panels of up to PANEL_TERMS terms, which all its rows use. The filters' middle and inner digits must be
 * one axis in memory, and the outer one is part of that if `planes_follow`. A part has `part_length` outer digits. */

#define COLUMNS 16
#define PANEL_TERMS 128

#if NUMBER_BYTES == 8
#define LANE_MASK(condition) CONVERT_VECTOR(long16, condition)
#else
#define LANE_MASK(condition) (condition)
#endif

typedef union {
    uint16 all;
    uint at[COLUMNS];
} coordinates_t;

/* A vector of columns. Their windows and their results may be adjacent in memory. */
typedef struct {
    offset_t at[COLUMNS], out_at[COLUMNS];
    coordinates_t y, x;
    bool adjacent, out_adjacent;
} windows_t;

/* Takes `count` columns from `place` on, and repeats the last in the other lanes. */
INLINE void take_windows(windows_t *windows, const geometry_t *p, place_t *place, int count)
{
    column_t column = column_at(p, *place);
    bool adjacent = true, out_adjacent = true;
    for (int k = 0; k < COLUMNS; k++) {
        windows->at[k] = column.window.at;
        windows->out_at[k] = column.at;
        windows->y.at[k] = column.window.y;
        windows->x.at[k] = column.window.x;
        adjacent &= column.window.at == windows->at[0] + k;
        out_adjacent &= column.at == windows->out_at[0] + k;
        if (k + 1 >= count)
            continue;
        if (++place->x < p->out_width) {
            column.at += p->out_x_stride;
            column.window.at += p->step_x * p->in_x_stride;
            column.window.x += p->step_x;
            continue;
        }
        const bool next_image = place->y + 1 == p->out_height;
        *place = (place_t){place->image + next_image, next_image ? 0 : place->y + 1, 0};
        column = column_at(p, *place);
    }
    windows->adjacent = adjacent;
    windows->out_adjacent = out_adjacent;
}

/* Adjacent windows take one load, padding and all, if that stays within the input, from `lowest` to `highest`. */
INLINE lanes_t gather(const geometry_t *p, global const stored_t *in, offset_t lowest, offset_t highest,
                      const windows_t *windows, spot_t tap)
{
    const int16 inside =
        (windows->y.all + (uint)tap.y < (uint)p->height) & (windows->x.all + (uint)tap.x < (uint)p->width);
    const offset_t first = windows->at[0] + tap.at;
    if (windows->adjacent && first >= lowest && first + COLUMNS - 1 <= highest)
        return LANE_MASK(inside) ? elements(load_contiguous)(in + first, 1, COLUMNS) : 0;
    lanes(lanes) gathered;
    UNROLL for (int k = 0; k < COLUMNS; k++) {
        const offset_t at = windows->at[k] + tap.at;
        gathered.at[k] = element(load_one)(in + (at < lowest || at > highest ? 0 : at));
    }
    return LANE_MASK(inside) ? gathered.all : 0;
}

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_TILE(TILE_ROWS, stretch)
    const int row_count = LESSER(p->rows - first_row, TILE_ROWS);
    const offset_t end = LESSER((part + 1) * p->part_length, OUTER_TERMS);
    filter += first_row * p->filter_row_stride;
    out += first_row * p->out_row_stride;
    place_t place = place_of(p, first_column);
    for (offset_t column = first_column; column < LESSER(first_column + stretch, p->columns); column += COLUMNS) {
        windows_t windows;
        lanes_t totals[TILE_ROWS + PANEL_ROWS], panel[PANEL_TERMS];
        take_windows(&windows, p, &place, LESSER(p->columns - column, COLUMNS + 1));
        for (int row = 0; row < row_count + PANEL_ROWS - 1; row++)
            totals[row] = 0;
        for (term_t term = {part * p->part_length}; term.outer < end;) {
            global const number_t *weights = filter + find_weight(p, term);
            int count = 0;
            do {
                panel[count++] = gather(p, in, lowest, highest, &windows, find_term(p, term));
                advance(p, &term, (term_t){0, 0, 1}, INNER_TERMS);
            } while (count < PANEL_TERMS && (term.inner || term.middle || (planes_follow && term.outer < end)));
            for (int row = 0; row < row_count; row += PANEL_ROWS) {
                lanes_t sums[PANEL_ROWS];
                multiply_panel(sums, weights + row * p->filter_row_stride, p->filter_row_stride, 1, row_count - row,
                               panel, count);
                UNROLL for (int r = 0; r < PANEL_ROWS; r++)
                    totals[row + r] += sums[r];
            }
        }
        for (int row = 0; row < row_count; row++)
            if (windows.out_adjacent)
                results(store_contiguous)(out + row * p->out_row_stride + windows.out_at[0], 1, COLUMNS, totals[row]);
            else
                for (int k = 0; k < LESSER(p->columns - column, COLUMNS); k++)
                    result(store_one)(out + row * p->out_row_stride + windows.out_at[k],
                                      ((const number_t *)&totals[row])[k]);
    }
}
