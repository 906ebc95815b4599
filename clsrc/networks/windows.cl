/* A correlation as a product of matrices, of which the second is never stored. Its rows are the filters. Its columns
 * are the places (image, y, x) of the result. Its terms have three digits: (tap_y, tap_x, channel), or
 * (channel, tap_y, tap_x) if TAPS_INNERMOST. lib/ops/networks/correlation.h has the formula. */

/* GPUs compute faster in 32 bits, which the host allows if every offset fits. */
#if NARROW
typedef int offset_t;
typedef uint uoffset_t;
#else
typedef long offset_t;
typedef ulong uoffset_t;
#endif

#define EACH_NUMBER(X)                                                                                                 \
    X(in_group_stride) X(in_image_stride) X(in_channel_stride) X(in_y_stride) X(in_x_stride)                       \
    X(filter_group_stride) X(filter_row_stride) X(filter_outer_stride) X(filter_middle_stride) X(filter_inner_stride) \
    X(out_part_stride) X(out_group_stride) X(out_image_stride) X(out_row_stride) X(out_y_stride) X(out_x_stride)  \
    X(rows) X(columns) X(channels) X(parts) X(part_length)                                                         \
    X(height) X(out_height) X(taps_y) X(start_y) X(step_y) X(dilation_y)                                          \
    X(width) X(out_width) X(taps_x) X(start_x) X(step_x) X(dilation_x)
#define AS_FIELD(name) offset_t name;
#define AS_VALUE(name) params.name,

typedef struct {
    EACH_NUMBER(AS_FIELD)
} geometry_t;

#define OUTER_TERMS (TAPS_INNERMOST ? p->channels : p->taps_y)
#define MIDDLE_TERMS (TAPS_INNERMOST ? p->taps_y : p->taps_x)
#define INNER_TERMS (TAPS_INNERMOST ? p->taps_x : p->channels)

typedef struct {
    int outer, middle, inner;
} term_t;

/* A position in the input, which may lie in the padding. A column's and a term's add up. */
typedef struct {
    offset_t at;
    int y, x;
} spot_t;

typedef struct {
    offset_t at;
    spot_t window;
} column_t;

typedef struct {
    offset_t image;
    int y, x;
} place_t;

/* Columns past the end repeat the last. */
INLINE place_t place_of(const geometry_t *p, offset_t column)
{
    const uoffset_t index = LESSER(column, p->columns - 1), line = index / p->out_width, image = line / p->out_height;
    const place_t place = {image, line - image * p->out_height, index - line * p->out_width};
    return place;
}

INLINE column_t column_at(const geometry_t *p, place_t place)
{
    const offset_t image = place.image, y = place.y, x = place.x;
    const int top = y * (int)p->step_y + (int)p->start_y, left = x * (int)p->step_x + (int)p->start_x;
    const column_t found = {image * p->out_image_stride + y * p->out_y_stride + x * p->out_x_stride,
                            {image * p->in_image_stride + top * p->in_y_stride + left * p->in_x_stride, top, left}};
    return found;
}

#define find_column(p, column) column_at(p, place_of(p, column))

INLINE spot_t find_term(const geometry_t *p, term_t term)
{
    const int channel = TAPS_INNERMOST ? term.outer : term.inner;
    /* The tiles' last terms may lie past the end, where these wrap and are not used. */
    const int y = (uint)(TAPS_INNERMOST ? term.middle : term.outer) * (uint)p->dilation_y;
    const int x = (uint)(TAPS_INNERMOST ? term.inner : term.middle) * (uint)p->dilation_x;
    const spot_t spot = {channel * p->in_channel_stride + y * p->in_y_stride + x * p->in_x_stride, y, x};
    return spot;
}

INLINE offset_t find_weight(const geometry_t *p, term_t term)
{
    return term.outer * p->filter_outer_stride + term.middle * p->filter_middle_stride +
           term.inner * p->filter_inner_stride;
}

INLINE bool is_inside(uint window, uint tap, offset_t length)
{
    return window + tap < (uint)length;
}

/* Declares `p`, and the work-group's `part`, `first_row` and `first_column`. Moves the arrays to its group of
 * channels. */
#define BEGIN_TILE(tile_rows, tile_columns)                                                            \
    BEGIN_ROUTINE                                                                                      \
    const geometry_t geometry = {EACH_NUMBER(AS_VALUE)}, *p = &geometry;                               \
    const uoffset_t row_tiles = (p->rows - 1) / (tile_rows) + 1, column_tiles = (p->columns - 1) / (tile_columns) + 1; \
    const uoffset_t tile = GROUP_ID, share = tile / row_tiles / column_tiles;                          \
    const offset_t first_row = tile % row_tiles * (tile_rows);                                         \
    const offset_t first_column = tile / row_tiles % column_tiles * (tile_columns);                    \
    const offset_t channel_group = share / p->parts, part = share % p->parts;                          \
    in += channel_group * p->in_group_stride;                                                          \
    filter += channel_group * p->filter_group_stride;                                                  \
    out += channel_group * p->out_group_stride + part * p->out_part_stride;

/* The term with this index, if the inner digit runs to `line_length`. */
INLINE term_t term_at(const geometry_t *p, uoffset_t index, int line_length)
{
    const uoffset_t line = index / line_length, outer = line / MIDDLE_TERMS;
    const term_t term = {outer, line - outer * MIDDLE_TERMS, index - line * line_length};
    return term;
}

INLINE void advance(const geometry_t *p, term_t *term, term_t step, int line_length)
{
    const bool next_line = term->inner + step.inner >= line_length;
    term->inner += step.inner - (next_line ? line_length : 0);
    const bool next_plane = term->middle + step.middle + next_line >= (int)MIDDLE_TERMS;
    term->middle += step.middle + next_line - (next_plane ? (int)MIDDLE_TERMS : 0);
    term->outer += step.outer + next_plane;
}

INLINE number_t input_at(const geometry_t *p, global const stored_t *in, spot_t window, spot_t tap)
{
    const bool inside = is_inside(window.y, tap.y, p->height) & is_inside(window.x, tap.x, p->width);
    return inside ? element(load_one)(in + (window.at + tap.at)) : 0;
}
