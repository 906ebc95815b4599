/* Takes the columns from `begin` to `end` of a panel, which lu_panel.cl has factored, out of the columns after them. A
 * work-group has `chunk` rows of one column. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const team_t team = teams_for(1);
    const long targets = columns - end, part = (long)GROUP_ID / targets;
    const int top = end + part % chunks * chunk, bottom = LESSER(top + chunk, rows);
    global stored_t *const panel = MATRIX(a, part / chunks);
    global stored_t *const column = panel + (end + (long)GROUP_ID % targets) * a_across;
    EACH_RUN(i, top, bottom) {
        many_t run = read_run(team, column + i, bottom - i);
        _Pragma("unroll 4") for (int p = begin; p < (int)end; p++)
            run = many(minus_product)(run, read_run(team, panel + p * a_across + i, bottom - i), many(splat)(READ(column + p)));
        write_run(team, column + i, bottom - i, run);
    }
}
