/* A scan along any axis on a GPU. A team goes through one part of one row, tile by tile. */

/* Single elements are too few bytes in flight to keep memory busy, unless the next tile is loaded during the scan. */
#define LOADS_AHEAD (WIDTH == 1 && DEPTH > 4)

/* Where the order does not matter, each member adds up its share of the earlier parts' totals. */
INLINE single_t add_up_parts(place_t place, count_t parts_before)
{
    tally_t tally;
    tally_start(&tally, neutral_single());
    for (count_t first = place.team.member; first < parts_before; first += place.team.size * DEPTH) {
        single_t total = neutral_single();
        UNROLL for (count_t k = 0, part = first; k < DEPTH; k++, part += place.team.size)
            total = follow_single(total, part < parts_before ? place.part_totals[part] : neutral_single());
        tally_add(&tally, total);
    }
    return tally_total(&tally);
}

/* Intel's Arc spills a tile of vectors from its usual registers. */
#if defined(EVCL_REGISTERS_ON_REQUEST) && WIDTH > 1 && DEPTH > 2 && !defined(CROWDED)
ROOMY
#endif
KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    local single_t cells[CELLS], sums[GROUP];
    const params_t *p = &params;
    const place_t place = find_place(p, (global single_t *)SCRATCH);
    const team_t team = place.team;
    share_t share = place.share;

    /* The first tiles hold the totals of the parts before this one. */
    const count_t tile = team.size * DEPTH, before = p->phase && place.active ? place.part : 0;
    const count_t lead = !p->phase ? 0 : COMMUTES ? place.part > 0 : (place.part + tile - 1) / tile;
    const count_t turns = lead + ((count_t)p->steps_per_part + tile - 1) / tile;
    const single_t alone = COMMUTES ? add_up_parts(place, before) : neutral_single();
#if LOADS_AHEAD
    state_t next[DEPTH];
    load_share(BUFFERS, p, share, next);
#endif
    tally_t tally;
    tally_start(&tally, neutral_single());
    for (count_t turn = 0; turn < turns; turn++) {
        state_t vectors[DEPTH];
        single_t totals[DEPTH];
        if (turn >= lead) {
#if LOADS_AHEAD
            UNROLL for (int k = 0; k < DEPTH; k++)
                vectors[k] = next[k];
            share_t ahead = share;
            ahead.first += tile;
            if (turn + 1 < turns)
                load_share(BUFFERS, p, ahead, next);
#else
            load_share(BUFFERS, p, share, vectors);
#endif
            scan_vectors(vectors, totals);
        } else {
            UNROLL for (int k = 0; k < DEPTH; k++) {
                count_t earlier = turn * tile + k * team.size + team.member;
                if (COMMUTES)
                    totals[k] = k ? neutral_single() : alone;
                else
                    totals[k] = earlier < before ? place.part_totals[earlier] : neutral_single();
            }
        }
        single_t total = scan_totals(cells, sums, team, totals);
        if (turn >= lead && p->phase)
            output_share(BUFFERS, p, share, tally_total(&tally), totals, vectors);
        share.first += turn >= lead ? tile : 0;
        tally_add(&tally, total);
        if (turn + 1 == lead)
            tally_start(&tally, tally_total(&tally));
    }
    if (place.active && team.member == 0 && !p->phase)
        place.part_totals[place.part] = tally_total(&tally);
    else if (place.active && team.member == 0 && place.part == (count_t)p->parts - 1)
        finish_single(BUFFERS, p, share.base, 1, tally_total(&tally));
}
