/* Random numbers on a CPU: each work-item sweeps SHARE pairs of runs. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const stream_t stream = {state[0], state[state_stride], state[2 * state_stride]};
    const range_t range = {low, span, unfair};
    const long begin = 2 * SHARE * GROUP_ID, end = LESSER(begin + 2 * SHARE, (count + RUN - 1) / RUN);
    for (long run = begin; run < end; run += 2)
        draw_runs(row, count, stream, run, run + 1, range, bypass_caches);
#ifdef EVCL_CLANG_VECTORS
    __atomic_thread_fence(__ATOMIC_SEQ_CST); /* streaming stores are not ordered with the event's */
#endif
}
