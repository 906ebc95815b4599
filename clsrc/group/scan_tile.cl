/* How the teams of a work-group scan one tile each, in a fixed order. A tile is DEPTH vectors for each member, who
 * take turns over them so that neighbours touch neighbouring memory. Every work-item must reach the barriers. */

/* PoCL takes much longer to compile long code between many barriers. */
#if SLOW_BARRIERS
#define EACH_STEP _Pragma("nounroll")
#define STAGE static __attribute__((noinline))
#else
#define EACH_STEP UNROLL
#define STAGE INLINE
#endif

typedef struct {
    uint size, member;   /* the size is a power of two */
    uint first, spacing; /* of the members' local ids */
} team_t;

/* One total for each vector of the tiles. The gaps keep members that are DEPTH apart in different banks. */
#define CELL(index) ((index) + (DEPTH > 1 ? (index) / 32 : 0))
#define CELLS (CELL(GROUP * DEPTH - 1) + 1)

INLINE uint id_of(team_t team, uint member)
{
    return team.first + member * team.spacing;
}

INLINE uint cell_of(team_t team, uint vector)
{
    uint index = (vector >> (31 - clz(team.size))) * GROUP + id_of(team, vector & (team.size - 1));
    return CELL(index);
}

/* Leaves in `sums`, at each member's id, the total up to and including that member's `own`. In each step the upper
 * half of a run takes the total of the lower half, which nobody is writing. */
INLINE void scan_team(local single_t *sums, team_t team, single_t own)
{
    uint run = 1;
#ifdef FOLDS_IN_SUB_GROUPS
    const uint end = team.size;
    for (; run < end && run * team.spacing < SUB_GROUP; run *= 2) {
        single_t lower = own;
        SHUFFLE(single_t, lower, word_of_lane, id_of(team, (team.member & -run) - 1))
        if (team.member & run)
            own = follow_single(lower, own);
    }
#define EACH_RUN for
#else
    const uint end = GROUP; /* a constant, because CPU drivers mistranslate barriers under conditions */
#define EACH_RUN EACH_STEP for
#endif
    sums[get_local_id(0)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_RUN (; run < end; run *= 2) {
        if (team.member & run) {
            own = follow_single(sums[id_of(team, (team.member & -run) - 1)], own);
            sums[get_local_id(0)] = own;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

/* Replaces the total of each of a member's vectors with that of all before it in the tile. Returns the tile's. */
INLINE single_t scan_totals(local single_t *cells, local single_t *sums, team_t team, single_t *totals)
{
    UNROLL for (uint k = 0; k < DEPTH; k++)
        cells[CELL(k * GROUP + (uint)get_local_id(0))] = totals[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    single_t run = neutral_single();
    UNROLL for (uint k = 0; k < DEPTH; k++) {
        totals[k] = run;
        run = follow_single(run, cells[cell_of(team, team.member * DEPTH + k)]);
    }
    scan_team(sums, team, run);
    single_t before = team.member ? sums[id_of(team, team.member - 1)] : neutral_single();
    single_t total = sums[id_of(team, team.size - 1)];
    UNROLL for (uint k = 0; k < DEPTH; k++)
        cells[cell_of(team, team.member * DEPTH + k)] = follow_single(before, totals[k]);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint k = 0; k < DEPTH; k++)
        totals[k] = cells[CELL(k * GROUP + (uint)get_local_id(0))];
    return total;
}

/* A member's vectors are steps `first`, `first + size` and so on of the row at `base`, up to `end`. */
typedef struct {
    cursor_t base;
    count_t first, size, end;
} share_t;

/* Whole vectors need no branch between them, so all their loads are in flight at once. */
INLINE bool is_whole(const params_t *p, share_t share)
{
#if RANK == KEPT + 1
    return share.first + (DEPTH - 1) * share.size < LESSER(share.end, (count_t)LENGTH(p, LANE_AXIS) / WIDTH);
#else
    return false;
#endif
}

INLINE cursor_t locate_whole(const params_t *p, share_t share, int k)
{
    return advance_lanes(share.base, p, (share.first + k * share.size) * WIDTH);
}

/* Gives the number of elements in vector k, which is 0 past the end. */
INLINE int locate_vector(const params_t *p, share_t share, int k, cursor_t *c)
{
    count_t step = share.first + k * share.size;
    if (step >= share.end)
        return 0;
    index_t left;
    *c = locate_unit(share.base, p, KEPT, step, &left);
    return LESSER(left, WIDTH);
}

/* Scans each vector on its own. */
STAGE void load_share(BUFFER_PARAMETERS, const params_t *p, share_t share, state_t *vectors, single_t *totals)
{
    if (is_whole(p, share)) {
        UNROLL for (int k = 0; k < DEPTH; k++)
            vectors[k] = element(BUFFERS, p, locate_whole(p, share, k), WIDTH);
    } else {
        UNROLL for (int k = 0; k < DEPTH; k++) {
            cursor_t c;
            int count = locate_vector(p, share, k, &c);
            vectors[k] = count ? padded_element(BUFFERS, p, c, count) : neutral();
        }
    }
    UNROLL for (int k = 0; k < DEPTH; k++) {
        totals[k] = state_lane(vectors[k], 0);
        UNROLL for (int lane = 1; lane < WIDTH; lane++) {
            totals[k] = follow_single(totals[k], state_lane(vectors[k], lane));
            vectors[k] = state_with_lane(vectors[k], lane, totals[k]);
        }
    }
}

/* `carry` is the total before the tile, and `before` what scan_totals() has left. */
STAGE void output_share(BUFFER_PARAMETERS, const params_t *p, share_t share, single_t carry,
                         const single_t *before, const state_t *vectors)
{
    if (is_whole(p, share)) {
        UNROLL for (int k = 0; k < DEPTH; k++)
            output_lanes(BUFFERS, p, locate_whole(p, share, k), WIDTH, follow_single(carry, before[k]), vectors[k]);
        return;
    }
    UNROLL for (int k = 0; k < DEPTH; k++) {
        cursor_t c;
        int count = locate_vector(p, share, k, &c);
        if (count)
            output_lanes(BUFFERS, p, c, count, follow_single(carry, before[k]), vectors[k]);
    }
}
