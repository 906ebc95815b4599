/* The products of attention by mma.sync, on floats of 16 bits. */

INLINE void score_tile(scores_t scores, local const uint4 *query_tile, local const uint4 *key_tile,
                       local uint8 *exchange)
{
    EACH_STRIP EACH_SUM(KEY_UNITS) scores[s][u][i] = 0;
    EACH_UNIT for (int step = 0; step < STEPS; step++) {
        uint4 x[STRIPS];
        EACH_STRIP x[s] = OWN_QUERIES(s, step);
        EACH_UNIT for (int u = 0; u < KEY_UNITS; u++) {
            const uint4 y = right_factor(key_tile, 16 * u, step * UNIT_DEPTH);
            EACH_STRIP multiply_unit(scores[s][u], x[s], y);
        }
    }
}

INLINE void add_values(sums_t sums, per_query_t fade, scores_t weights, local const uint4 *value_tile,
                       local uint8 *exchange)
{
    EACH_STRIP EACH_SUM(VALUE_UNITS) sums[s][u][i] *= fade[s][HALF_OF(i)];
    EACH_UNIT for (int step = 0; step < KEY_UNITS; step++) {
        uint4 x[STRIPS];
        EACH_STRIP x[s] = round_weights(weights[s][step]);
        EACH_UNIT for (int u = 0; u < VALUE_UNITS; u++) {
            const uint4 y = transposed_right_factor(value_tile, 16 * u, 16 * step);
            EACH_STRIP multiply_unit(sums[s][u], x[s], y);
        }
    }
}
