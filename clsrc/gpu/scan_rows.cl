/* A scan along any axis on a GPU. A team goes through one part of one row, tile by tile; short rows get small
 * teams, several to a group. Where rows lie side by side in memory, the members of different teams alternate. */

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    local single_t cells[CELLS], sums[GROUP];
    const params_t *p = &params;
    uint id = get_local_id(0), size = p->team, spacing = p->units_per_item, teams = GROUP / size;
    uint member = id / spacing % size;
    team_t team = {size, member, id - member * spacing, spacing};
    count_t strips = ((count_t)p->units + teams - 1) / teams, part = strips ? GROUP_ID / strips : 0;
    count_t row = (GROUP_ID - part * strips) * teams + (spacing > 1 ? id % spacing : id / size);
    bool active = row < (count_t)p->units && part < (count_t)p->parts;
    global single_t *part_totals = (global single_t *)SCRATCH + row * (count_t)p->parts;
    count_t start = part * (count_t)p->steps_per_part;
    share_t share = {locate(origin(p), p, 0, KEPT, active ? row : 0), start + member, size,
                     active ? LESSER(start + (count_t)p->steps_per_part, (count_t)p->steps) : 0};

    /* The first tiles hold the totals of the parts before this one. */
    count_t tile = size * DEPTH, lead = p->phase ? (part + tile - 1) / tile : 0;
    tally_t tally;
    tally_start(&tally, neutral_single());
    for (count_t turn = 0; turn < lead + ((count_t)p->steps_per_part + tile - 1) / tile; turn++) {
        state_t vectors[DEPTH];
        single_t totals[DEPTH];
        if (turn >= lead) {
            load_share(BUFFERS, p, share, vectors, totals);
        } else {
            UNROLL for (int k = 0; k < DEPTH; k++) {
                count_t earlier = turn * tile + k * size + member;
                totals[k] = active && earlier < part ? part_totals[earlier] : neutral_single();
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
    if (active && member == 0 && !p->phase)
        part_totals[part] = tally_total(&tally);
    else if (active && member == 0 && part == (count_t)p->parts - 1)
        finish_single(BUFFERS, p, share.base, 1, tally_total(&tally));
}
