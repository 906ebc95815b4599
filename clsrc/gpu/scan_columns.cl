/* Many short scans on a GPU: each work-item does one on its own, without a barrier. */

#define LOADS_IN_FLIGHT 4

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    const params_t *p = &params;
    count_t unit = GROUP_ID * GROUP + get_local_id(0);
    if (unit >= (count_t)p->units)
        return;
    const cursor_t base = locate(origin(p), p, 0, KEPT, unit);
    const int steps = p->steps;
    state_t total = neutral();
    for (int step = 0; step < steps; step += LOADS_IN_FLIGHT) {
        state_t elements[LOADS_IN_FLIGHT];
        UNROLL for (int k = 0; k < LOADS_IN_FLIGHT; k++)
            elements[k] = element(BUFFERS, p, advance(base, p, KEPT, LESSER(step + k, steps - 1)), 1);
        UNROLL for (int k = 0; k < LOADS_IN_FLIGHT; k++)
            if (step + k < steps) {
                const state_t before = total;
                total = follow(before, elements[k]);
                output(BUFFERS, p, advance(base, p, KEPT, step + k), 1, before, total);
            }
    }
    finish(BUFFERS, p, base, 1, total);
}
