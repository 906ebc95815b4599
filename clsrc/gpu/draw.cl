/* Random numbers on a GPU: each work-item takes `share` pairs of runs, each beside those of its neighbours. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const stream_t stream = {state[0], state[state_stride], state[2 * state_stride]};
    const range_t range = {low, span, unfair};
    long run = 2 * GROUP * share * GROUP_ID + get_local_id(0);
    for (int turn = 0; turn < share && run * RUN < count; turn++, run += 2 * GROUP)
        draw_runs(row, count, stream, run, run + GROUP, range, false);
}
