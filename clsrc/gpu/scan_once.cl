/* A scan of one long row that reads it from memory once, for GPUs whose work-groups see each other's stores.
 *
 * Each tile gets two groups. The first posts the tile's total. The second starts LAG tiles later, while the
 * elements are still in the cache and the totals before them are most likely there, and writes the output. It adds up
 * the carry into its block of tiles and the totals of the earlier tiles in that block: always the same terms in the
 * same order, whichever came first. Halfway between the two, one group posts the carry into the next block.
 *
 * A group that has polled POLLS times in vain writes no output, and marks its tile. A second launch, of one group,
 * does the marked tiles in order. So the result never depends on how groups are scheduled. */

#define BLOCK_TILES (GROUP - 1)

/* A state is posted 32 bits at a time, each with its own flag in one 64-bit store, which needs no fence. */
#define PIECES ((sizeof(single_t) + 3) / 4)
#define POSTED (1UL << 32)

typedef union {
    single_t state;
    uint piece[PIECES];
} pieces_t;

/* Scratch memory, which starts as zeros. */
typedef struct {
    volatile global ulong *any_marked, *marks, *totals, *carries;
} board_t;

/* One work-item's term of a carry. */
typedef struct {
    volatile global ulong *from;
    bool missing;
    single_t state;
} term_t;

typedef struct {
    single_t cells[CELLS], sums[GROUP];
    int missed[2]; /* the last even and odd round of polls in which a term was missing; negative to give up */
} shared_t;

INLINE void post(volatile global ulong *to, single_t state)
{
    pieces_t pieces;
    pieces.state = state;
    UNROLL for (int i = 0; i < PIECES; i++)
        to[i] = POSTED | pieces.piece[i];
}

INLINE void poll(term_t *term)
{
    if (!term->missing)
        return;
    pieces_t pieces;
    ulong flags = POSTED;
    UNROLL for (int i = 0; i < PIECES; i++) {
        ulong word = term->from[i];
        flags &= word;
        pieces.piece[i] = word;
    }
    term->state = pieces.state;
    term->missing = !flags;
}

/* The terms are the carry into a block, and the totals of its first `tiles`. */
INLINE term_t ask(board_t board, count_t block, uint tiles)
{
    uint id = get_local_id(0);
    term_t term = {id ? board.totals + (block * BLOCK_TILES + id - 1) * PIECES : board.carries + block * PIECES,
                   id ? id <= tiles : block > 0, neutral_single()};
    poll(&term);
    return term;
}

/* Leaves the running sums of the terms in shared->sums. All go round together, because NVIDIA lets a warp through a
 * barrier while some of it is still in a loop that polls. */
INLINE bool gather(board_t board, term_t term, local shared_t *shared)
{
    uint id = get_local_id(0);
    if (id < 2)
        shared->missed[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int round = 1; round <= POLLS; round++) {
        if (term.missing)
            shared->missed[round % 2] = round % 64 == 0 && *board.any_marked ? -round : round;
        barrier(CLK_LOCAL_MEM_FENCE);
        int latest = shared->missed[round % 2];
        if (latest == -round)
            break;
        if (latest != round) {
            team_t team = {GROUP, id, 0, 1};
            scan_team(shared->sums, team, term.state);
            return true;
        }
        poll(&term);
    }
    return false;
}

INLINE void post_carry(board_t board, count_t block, local shared_t *shared)
{
    if (gather(board, ask(board, block - 1, BLOCK_TILES), shared) && get_local_id(0) == 0)
        post(board.carries + block * PIECES, shared->sums[GROUP - 1]);
}

/* A tile also waits for its own total before it writes, since the output may be the input. */
INLINE void visit_tile(BUFFER_PARAMETERS, const params_t *p, board_t board, count_t tile, bool writes,
                       local shared_t *shared)
{
    uint id = get_local_id(0), place = tile % BLOCK_TILES;
    team_t team = {GROUP, id, 0, 1};
    share_t share = {origin(p), tile * (GROUP * DEPTH) + id, GROUP, p->steps};
    state_t vectors[DEPTH];
    single_t totals[DEPTH];
    term_t term = ask(board, writes ? tile / BLOCK_TILES : 0, writes ? place + 1 : 0);
    load_share(BUFFERS, p, share, vectors);
    scan_vectors(vectors, totals);
    single_t total = scan_totals(shared->cells, shared->sums, team, totals);
    if (!writes) {
        if (id == 0)
            post(board.totals + tile * PIECES, total);
    } else if (gather(board, term, shared)) {
        output_share(BUFFERS, p, share, shared->sums[place], totals, vectors);
        if (id == 0 && tile == (count_t)p->parts - 1)
            finish_single(BUFFERS, p, share.base, 1, shared->sums[place + 1]);
    } else if (id == 0) {
        *board.any_marked = board.marks[tile] = 1;
    }
}

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    local shared_t shared;
    const params_t *p = &params;
    index_t tiles = p->units * p->parts, lag = p->units_per_item;
    board_t board = {SCRATCH, SCRATCH + 1, SCRATCH + 1 + tiles, SCRATCH + 1 + tiles * (1 + PIECES)};
    bool repairs = p->phase, writes = repairs || GROUP_ID % 2;
    if (!tiles || (repairs && !*board.any_marked))
        return;
    index_t first = repairs ? 0 : (index_t)(GROUP_ID / 2) - (writes ? lag : 0);
    for (index_t tile = first; tile < (repairs ? tiles : first + 1); tile++) {
        if (tile >= 0 && tile < tiles && (!repairs || board.marks[tile]))
            visit_tile(BUFFERS, p, board, tile, writes, &shared);
        index_t opens = repairs ? tile + 1 : writes ? 0 : tile - lag / 2;
        if (repairs)
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (opens > 0 && opens < tiles && opens % BLOCK_TILES == 0) {
            post_carry(board, opens / BLOCK_TILES, &shared);
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        }
    }
}
