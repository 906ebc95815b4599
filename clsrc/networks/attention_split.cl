/* The products of attention by mma.sync, on float32: each is three products of TF32. */

INLINE void score_tile(scores_t scores, local const uint4 *query_tile, local const uint4 *key_tile,
                       local uint8 *exchange)
{
    EACH_STRIP EACH_SUM(KEY_UNITS) scores[s][u][i] = 0;
    float small[STRIPS][KEY_UNITS][UNIT_SUMS] = {{{0}}};
    EACH_UNIT for (int step = 0; step < STEPS; step++) {
        split_t x[STRIPS];
        EACH_STRIP x[s] = split(OWN_QUERIES(s, step));
        EACH_UNIT for (int u = 0; u < KEY_UNITS; u++) {
            const split_t y = split(right_factor(key_tile, 16 * u, step * UNIT_DEPTH));
            EACH_STRIP {
                /* The exponential magnifies a score's error, so each step's products are added outside the units. */
                float large[UNIT_SUMS] = {0};
                multiply_split(large, small[s][u], x[s], y)
                UNROLL for (int i = 0; i < UNIT_SUMS; i++)
                    scores[s][u][i] += large[i];
            }
        }
    }
    EACH_STRIP EACH_SUM(KEY_UNITS) scores[s][u][i] = join(scores[s][u][i], small[s][u][i]);
}

/* Keys and columns are taken in the order that lets a lane keep its weights and load whole runs of values. */
#define VALUE_OF(u, i) ((u) / 2 * 32 + 4 * (LANE % 4 * 2 + (i) % 2) + (u) % 2 * 2 + (i) / 4)

INLINE void add_values(sums_t sums, per_query_t fade, scores_t weights, local const uint4 *value_tile,
                       local uint8 *exchange)
{
    EACH_UNIT for (int pair = 0; pair < VALUE_UNITS / 2; pair++) {
        float large[STRIPS][2][UNIT_SUMS] = {{{0}}}, small[STRIPS][2][UNIT_SUMS] = {{{0}}};
        EACH_UNIT for (int step = 0; step < KEYS / 8; step++) {
            local const uint4 *at = value_tile + (8 * step + LANE % 4 * 2) * PITCH + 8 * pair + LANE / 4;
            const uint4 even = at[0], odd = at[PITCH];
            const split_t y[2] =
                {split((uint4)(even.x, odd.x, even.y, odd.y)), split((uint4)(even.z, odd.z, even.w, odd.w))};
            EACH_STRIP {
                const float *w = weights[s][step / 2] + step % 2 * 4;
                const split_t x = split(as_uint4((float4)(w[0], w[2], w[1], w[3])));
                EACH_UNIT for (int u = 0; u < 2; u++)
                    multiply_split(large[s][u], small[s][u], x, y[u])
            }
        }
        EACH_STRIP EACH_SUM(2)
            sums[s][2 * pair + u][i] =
                fma(sums[s][2 * pair + u][i], fade[s][HALF_OF(i)], join(large[s][u][i], small[s][u][i]));
    }
}
