/* Applies the first `count` reflectors of a panel to the `targets` columns after them, each by a work-group. */

KERNEL void evcl_kernel(PARAMETERS)
{
    FAST one_t scratch[SCRATCH_LENGTH];
    BEGIN_ROUTINE
    const long matrix = (long)GROUP_ID / targets;
    global stored_t *const panel = MATRIX(a, matrix), *const column = panel + (count + (long)GROUP_ID % targets) * a_across;
    for (int k = 0; k < (int)count; k++)
        reflect(teams_for(1), scratch, panel + k * a_across + k, READ(ELEMENT(notes, matrix, k, 0)), column + k, (int)rows - k);
}
