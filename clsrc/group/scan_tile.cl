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
    uint size, member;   /* a work-item that is left over from the teams is a member past their size */
    uint first, spacing; /* of the members' local ids */
} team_t;

/* One total for each vector of the tiles. Gaps, or an odd DEPTH, keep the members in different banks. */
#define CELL(index) ((index) + (DEPTH % 2 ? 0 : (index) / 32))
#define CELLS (CELL(GROUP * DEPTH - 1) + 1)

INLINE uint id_of(team_t team, uint member)
{
    return team.first + member * team.spacing;
}

INLINE uint cell_of(team_t team, uint vector)
{
    uint index = (team.spacing > 1 ? team.first : team.first * DEPTH) + vector * team.spacing;
    return CELL(index);
}

#if SUB_GROUP > 1
/* scan_team() for teams that alternate, each with members in every sub-group. Its runs are of ids, not of members. */
INLINE void scan_alternating_teams(local single_t *sums, team_t team, single_t own)
{
    const uint id = get_local_id(0);
    for (uint distance = team.spacing; distance < SUB_GROUP; distance *= 2) {
        single_t lower = own;
        SHUFFLE(single_t, lower, word_below, distance)
        if (OWN_LANE >= distance)
            own = follow_single(lower, own);
    }
    sums[id] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint run = SUB_GROUP; run < GROUP; run *= 2) {
        const uint last = (id & -run) - 1, last_of_team = last - (last - team.first) % team.spacing;
        if (id & run)
            sums[id] = own = follow_single(sums[last_of_team], own);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
#endif

/* Leaves in `sums`, at each member's id, the total up to and including that member's `own`. In each step the upper
 * half of a run takes the total of the lower half, which nobody is writing. */
INLINE void scan_team(local single_t *sums, team_t team, single_t own)
{
    uint run = 1;
#if SUB_GROUP > 1
    if (WIDTH == 1 && team.spacing > 1 && team.spacing < SUB_GROUP) {
        scan_alternating_teams(sums, team, own);
        return;
    }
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
    const bool in_team = team.member < team.size;
    const uint member = in_team ? team.member : 0;
    UNROLL for (uint k = 0; k < DEPTH; k++)
        if (in_team)
            cells[cell_of(team, k * team.size + member)] = totals[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    single_t run = neutral_single();
    UNROLL for (uint k = 0; k < DEPTH; k++) {
        totals[k] = run;
        if (in_team)
            run = follow_single(run, cells[cell_of(team, member * DEPTH + k)]);
    }
    scan_team(sums, team, run);
    single_t before = member ? sums[id_of(team, member - 1)] : neutral_single();
    single_t total = sums[id_of(team, team.size - 1)];
    UNROLL for (uint k = 0; k < DEPTH; k++)
        if (in_team)
            cells[cell_of(team, member * DEPTH + k)] = follow_single(before, totals[k]);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint k = 0; k < DEPTH; k++)
        if (in_team)
            totals[k] = cells[cell_of(team, k * team.size + member)];
    return total;
}

/* A member's vectors are steps `first`, `first + size` and so on of the row at `base`, up to `end`. */
typedef struct {
    cursor_t base;
    count_t first, size, end;
} share_t;

typedef struct {
    team_t team;
    bool active;
    count_t part;
    share_t share;
    global single_t *part_totals; /* of its row */
} place_t;

/* A team takes one part of one row. Short rows get small teams, several to a group. Where rows lie side by side in
 * memory, the members of different teams alternate. */
INLINE place_t find_place(const params_t *p, global single_t *scratch)
{
    uint id = get_local_id(0), size = p->team, spacing = p->units_per_item, teams = spacing > 1 ? spacing : GROUP / size;
    uint member = spacing > 1 ? id / spacing : id % size;
    count_t strips = ((count_t)p->units + teams - 1) / teams, part = strips ? GROUP_ID / strips : 0;
    count_t row = (GROUP_ID - part * strips) * teams + (spacing > 1 ? id % spacing : id / size);
    bool active = member < size && row < (count_t)p->units && part < (count_t)p->parts;
    count_t start = part * (count_t)p->steps_per_part;
    place_t place = {{size, member, id - member * spacing, spacing},
                     active,
                     part,
                     {locate(origin(p), p, 0, KEPT, active ? row : 0), start + member, size,
                      active ? LESSER(start + (count_t)p->steps_per_part, (count_t)p->steps) : 0},
                     scratch + row * (count_t)p->parts};
    return place;
}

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

STAGE void load_share(BUFFER_PARAMETERS, const params_t *p, share_t share, state_t *vectors)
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
}

/* Scans each vector on its own. */
STAGE void scan_vectors(state_t *vectors, single_t *totals)
{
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
