/* Phase 0 of scan_rows.cl where the order does not matter. Each member adds up its share alone, which needs no barrier
 * and few registers. */

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    local single_t sums[GROUP];
    const params_t *p = &params;
    const place_t place = find_place(p, (global single_t *)SCRATCH);
    tally_t tally;
    tally_start(&tally, neutral_single());
    for (share_t share = place.share; share.first < share.end; share.first += share.size * DEPTH) {
        state_t vectors[DEPTH];
        single_t totals[DEPTH];
        load_share(BUFFERS, p, share, vectors);
        scan_vectors(vectors, totals);
        UNROLL for (int k = DEPTH - 1; k > 0; k--)
            totals[(k - 1) / 2] = follow_single(totals[(k - 1) / 2], totals[k]);
        tally_add(&tally, totals[0]);
    }
    scan_team(sums, place.team, tally_total(&tally));
    if (place.active && place.team.member == place.team.size - 1)
        place.part_totals[place.part] = sums[get_local_id(0)];
}
