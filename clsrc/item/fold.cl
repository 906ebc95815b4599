/* From a vector of reduction states to a single one.
 *
 * The generator defines state_t over WIDTH lanes and single_t over one, with neutral(), element(), follow(),
 * merge() and finish() for each. follow() takes its states in the order of their elements; merge() takes them
 * in any order, which costs argmin and argmax more. */

INLINE single_t follow_lanes(single_t total, state_t lanes, int count)
{
    UNROLL for (int k = 0; k < WIDTH; k++)
        if (k < count)
            total = follow_single(total, state_lane(lanes, k));
    return total;
}

INLINE single_t merge_lanes(state_t lanes)
{
    single_t singles[WIDTH];
    UNROLL for (int k = 0; k < WIDTH; k++)
        singles[k] = state_lane(lanes, k);
    UNROLL for (int k = WIDTH - 1; k > 0; k--)
        singles[(k - 1) / 2] = merge_single(singles[(k - 1) / 2], singles[k]);
    return singles[0];
}
