/* Joins `radix` transforms of length `done` into each of length done * radix. A work-item sums one term. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const long element = (long)GROUP_ID * GROUP + get_local_id(0);
    if (element >= count)
        return;
    const long position = element / inner % points, joined = done * radix, term = position % joined;
    const long first = element + (position / joined * done + term % done - position) * inner;
    global const part_t *parts = (global const part_t *)from;
    part_t sum[2] = {0, 0}, lost[2] = {0, 0};
    for (long i = 0, turn = 0; i < radix; i++, turn += turn + term < joined ? term : term - joined) {
        const long at = 2 * (first + i * (points / radix) * inner);
        const part_t half_turns = (part_t)(2 * direction * (2 * turn > joined ? turn - joined : turn)) / joined;
        const part_t c = cospi(half_turns), s = sinpi(half_turns);
        const part_t product[2] = {parts[at] * c - parts[at + 1] * s, parts[at] * s + parts[at + 1] * c};
        /* Kahan's sum, since a prime radix can be large. */
        for (int k = 0; k < 2; k++) {
            const part_t addend = product[k] - lost[k], total = sum[k] + addend;
            lost[k] = total - sum[k] - addend;
            sum[k] = total;
        }
    }
    for (int k = 0; k < 2; k++)
        ((global part_t *)to)[2 * element + k] = sum[k] / divisor;
}
