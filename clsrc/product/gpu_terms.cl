/* The loop over the terms of a GPU's product. While it multiplies one pair of tiles, later ones are on their way. */

#define TERMS_AT(step) (int)clamp(terms - (index_t)(step) * DEPTH, (index_t)0, (index_t)DEPTH)

#if ASYNC

#define AHEAD (STAGES - 1 - LAG)

/* Starting the units first is faster, but for the largest tile of float64. */
#define COPIES_FIRST (CELL_BYTES == 8 && SUMS > 32)

#define COPY_TILES(step, stage)                                              \
    if ((step) < steps) {                                                    \
        copy_x(p, x, TERMS_AT(step), memory + (stage) * STAGE_BYTES);        \
        copy_y(p, y, TERMS_AT(step), memory + (stage) * STAGE_BYTES + X_BYTES); \
        advance_x(p, &x);                                                    \
        advance_y(p, &y);                                                    \
    }                                                                        \
    COMMIT_COPIES()

INLINE void add_terms(const params_t *p, source_t_x x, source_t_y y, index_t terms, local uchar *memory, sums_t *sums,
                      extremes_t *extremes)
{
    const uint steps = (terms + DEPTH - 1) / DEPTH;
    ROLLED for (uint step = 0; step < AHEAD; step++) {
        COPY_TILES(step, step);
    }
    uint step = 0;
    ROLLED do {
        local const uchar *const tiles = memory + step % STAGES * STAGE_BYTES;
        AWAIT_COPIES(AHEAD - 1);
        PUBLISH_TILES();
        barrier(CLK_LOCAL_MEM_FENCE);
#if !COPIES_FIRST
        multiply_tiles(sums, tiles, tiles + X_BYTES);
#endif
        COPY_TILES(step + AHEAD, (step + AHEAD) % STAGES);
#if COPIES_FIRST
        multiply_tiles(sums, tiles, tiles + X_BYTES);
#endif
        settle(sums, false);
    } while (++step < steps);
}

#else

/* A team cannot do much else while it starts its wgmma, so two teams take turns at the units. */
#if defined(INSTRUCTION_WGMMA) && STAGES > 1 && TEAMS_DOWN > 1
#define MULTIPLIES_LAST (team_number() == 1)
#else
#define MULTIPLIES_LAST false
#endif

/* Sums are banked after this many terms, so that no float grows over a long chain. What rounding then leaves out starts
 * the next chain. */
#define LONGEST_CHAIN (PLANES > 1 ? 1024 : 128)

INLINE void bank_sums(sums_t *sums, total_t *bank)
{
#if BANKS
    GPU_UNROLL for (int i = 0; i < SUMS; i++) {
        const total_t total = bank[i] + sums->at[i], rest = sums->at[i] - (total - bank[i]);
        bank[i] = total;
        sums->at[i] = isfinite(rest) ? rest : 0;
    }
#endif
}

/* Each step multiplies one pair of tiles, stashes the next, and fetches the one after. The first two only fill that
 * pipeline. */
INLINE void add_terms(const params_t *p, source_t_x x, source_t_y y, index_t terms, local uchar *memory, sums_t *sums,
                      extremes_t *extremes)
{
    const int steps = (terms + DEPTH - 1) / DEPTH;
    fetched_t_x fetched_x = {0};
    fetched_t_y fetched_y = {0};
    /* The phase is 0. As the compiler cannot know that, the bank stays in memory and leaves the registers free. */
    total_t room[SUMS], *const bank = room + (PLANES > 1 ? p->phase : 0);
    GPU_UNROLL for (int i = 0; BANKS && i < SUMS; i++)
        bank[i] = 0;
    ROLLED for (int step = -2; step < steps; step++) {
        local const uchar *const tiles = memory + (uint)step % STAGES * STAGE_BYTES;
        local uchar *const next = memory + (uint)(step + 1) % STAGES * STAGE_BYTES;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (step >= 0 && !MULTIPLIES_LAST) {
            multiply_tiles(sums, tiles, tiles + X_BYTES);
            settle(sums, step + 1 == steps);
        }
#if STAGES == 1
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        if (step + 1 >= 0 && step + 1 < steps) {
            stash_x(p, x, TERMS_AT(step + 1), &fetched_x, next, extremes);
            stash_y(p, y, TERMS_AT(step + 1), &fetched_y, next + X_BYTES, extremes);
            PUBLISH_TILES();
        }
        if (step + 2 < steps) {
            fetch_x(p, x, TERMS_AT(step + 2), &fetched_x);
            fetch_y(p, y, TERMS_AT(step + 2), &fetched_y);
            advance_x(p, &x);
            advance_y(p, &y);
        }
        if (step >= 0 && MULTIPLIES_LAST) {
            multiply_tiles(sums, tiles, tiles + X_BYTES);
            settle(sums, step + 1 == steps);
        }
        if (step >= 0 && (step + 1) % (LONGEST_CHAIN / DEPTH) == 0)
            bank_sums(sums, bank);
    }
    GPU_UNROLL for (int i = 0; BANKS && i < SUMS; i++)
#if PLANES > 1
        sums->at[i] = add_outwards(sums->at[i], bank[i]);
#else
        sums->at[i] += bank[i];
#endif
}

#endif
