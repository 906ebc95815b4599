/* Random numbers on a GPU: each work-item takes SHARE pairs of runs, each beside those of its neighbours. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const stream_t stream = {state[0], state[state_stride], state[2 * state_stride]};
    const range_t range = {low, span, unfair};
    long run = 2 * GROUP * SHARE * GROUP_ID + get_local_id(0);
    const bool whole = 2 * GROUP * SHARE * RUN * (GROUP_ID + 1) <= count && is_aligned(row);
    if (whole) { /* the arithmetic bounds a draw, so even the tests of each store count */
        UNROLL for (int turn = 0; turn < SHARE; turn++)
            draw_whole_runs(row, stream, run + 2 * GROUP * turn, run + 2 * GROUP * turn + GROUP, range);
        return;
    }
    _Pragma("nounroll") for (int turn = 0; turn < SHARE && run * RUN < count; turn++, run += 2 * GROUP)
        draw_runs(row, count, stream, run, run + GROUP, range, false);
}
