/* Brings the tiles of a correlation into local memory: TILE_ROWS filters and TILE_COLUMNS windows, by TILE_RUNS runs
 * along the inner digit, which is padded to whole runs. A part has `part_length` such steps.
 *
 * A work-item fetches the same run of several rows, so it follows only one term for each tile. WHOLE_FILTER_RUNS and
 * WHOLE_INPUT_RUNS say that runs are contiguous, complete and a multiple of 16 bytes apart. */

#define STAGED_AT_ONCE (GROUP / TILE_RUNS)
#define FILTER_RUNS (TILE_ROWS / STAGED_AT_ONCE)
#define INPUT_RUNS (TILE_COLUMNS / STAGED_AT_ONCE)

#define FILTER_SLOT ((int)get_local_id(0) % TILE_RUNS)
#define FILTER_ROW ((int)get_local_id(0) / TILE_RUNS)
#if TERMS_ADJACENT
#define INPUT_SLOT FILTER_SLOT
#define INPUT_ROW FILTER_ROW
#else
#define INPUT_SLOT ((int)get_local_id(0) / STAGED_AT_ONCE)
#define INPUT_ROW ((int)get_local_id(0) % STAGED_AT_ONCE)
#endif

typedef struct {
    term_t filter_term, input_term, step;
    spot_t windows[INPUT_RUNS];
    uint4 filter_runs[FILTER_RUNS], input_runs[INPUT_RUNS];
} fetcher_t;

#define RUNS_IN_LINE (((int)INNER_TERMS + RUN - 1) / RUN)
#define term_of_run(p, run) term_at(p, (run) * RUN, RUNS_IN_LINE * RUN)

/* Returns the number of steps. */
INLINE offset_t begin_fetching(fetcher_t *f, const geometry_t *p, offset_t part, offset_t first_column)
{
    const offset_t first = part * p->part_length;
    const offset_t steps = (OUTER_TERMS * MIDDLE_TERMS * RUNS_IN_LINE - 1) / TILE_RUNS + 1;
    f->filter_term = term_of_run(p, first * TILE_RUNS + FILTER_SLOT);
    f->input_term = term_of_run(p, first * TILE_RUNS + INPUT_SLOT);
    f->step = term_of_run(p, TILE_RUNS);
    UNROLL for (int i = 0; i < INPUT_RUNS; i++)
        f->windows[i] = find_column(p, first_column + INPUT_ROW + i * STAGED_AT_ONCE).window;
    return LESSER(p->part_length, steps - first);
}

INLINE uint terms_present(const geometry_t *p, term_t term)
{
    return term.outer < (int)OUTER_TERMS ? first_terms((int)INNER_TERMS - term.inner) : 0;
}

INLINE uint4 load_run(global const stored_t *at, uint present)
{
    return present ? *(global const uint4 *)at : 0;
}

INLINE void fetch_filters(fetcher_t *f, const geometry_t *p, global const stored_t *filter, offset_t first_row,
                          const bool whole)
{
    const uint terms = terms_present(p, f->filter_term);
    const offset_t weight = find_weight(p, f->filter_term);
    UNROLL for (int i = 0; i < FILTER_RUNS; i++) {
        const int row = (int)first_row + FILTER_ROW + i * STAGED_AT_ONCE;
        const uint present = row < (int)p->rows ? terms : 0;
        const offset_t at = weight + row * p->filter_row_stride;
        f->filter_runs[i] =
            whole ? load_run(filter + at, present) : gather_run(filter + at, p->filter_inner_stride, present);
    }
}

INLINE void fetch_input(fetcher_t *f, const geometry_t *p, global const stored_t *in, const bool whole)
{
    const uint terms = terms_present(p, f->input_term);
    const spot_t tap = find_term(p, f->input_term);
    const offset_t stride = TAPS_INNERMOST ? p->dilation_x * p->in_x_stride : p->in_channel_stride;
    UNROLL for (int i = 0; i < INPUT_RUNS; i++) {
        const spot_t window = f->windows[i];
        uint present = is_inside(window.y, tap.y, p->height) ? terms : 0;
        UNROLL for (int k = 0; k < (TAPS_INNERMOST ? RUN : 1); k++)
            if (!is_inside(window.x, tap.x + k * (uint)p->dilation_x, p->width))
                present &= TAPS_INNERMOST ? ~(1 << k) : 0;
        global const stored_t *at = in + (tap.at + window.at);
        f->input_runs[i] = whole ? load_run(at, present) : gather_run(at, stride, present);
    }
}

/* Starts to load the next step into registers. */
INLINE void fetch(fetcher_t *f, const geometry_t *p, global const stored_t *filter, global const stored_t *in,
                  offset_t first_row)
{
    if (WHOLE_FILTER_RUNS && is_aligned(filter))
        fetch_filters(f, p, filter, first_row, true);
    else
        fetch_filters(f, p, filter, first_row, false);
    if (WHOLE_INPUT_RUNS && is_aligned(in))
        fetch_input(f, p, in, true);
    else
        fetch_input(f, p, in, false);
    advance(p, &f->filter_term, f->step, RUNS_IN_LINE * RUN);
    advance(p, &f->input_term, f->step, RUNS_IN_LINE * RUN);
}

INLINE void deliver(const fetcher_t *f, local uint4 *filters, local uint4 *windows)
{
    UNROLL for (int i = 0; i < FILTER_RUNS; i++)
        filters[(FILTER_ROW + i * STAGED_AT_ONCE) * PITCH + FILTER_SLOT] = f->filter_runs[i];
    UNROLL for (int i = 0; i < INPUT_RUNS; i++)
        windows[(INPUT_ROW + i * STAGED_AT_ONCE) * PITCH + INPUT_SLOT] = f->input_runs[i];
}
