/* One of the steps in gmres.cl. `*used` vectors of the basis are in use. */

/* As in lib/ops/sparse/gmres.c. */
#define PROJECT 0
#define SUBTRACT 1
#define ROTATE 2

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const long item = GROUP_ID * GROUP + get_local_id(0);
#if STEP == PROJECT
    /* Neighbouring work-groups read the same part of w. */
    const long k = GROUP_ID % restart, part = GROUP_ID / restart * GROUP + get_local_id(0), first = part * spacing;
    const long end = k < *used ? min(first + span, length) : first;
    ONE(store_strided)(parts + k * part_count + part, 0, 1,
                       VALUE(inner_product)(basis + k * length, w, first, end, step));
#elif STEP == SUBTRACT
    VALUE(subtract_combination)(w, basis, length, weights, *used, item * spacing,
                                min(item * spacing + span, length), step);
#elif STEP == ROTATE
    VALUE(rotate)(factor + (*used - 1) * restart, rotations, side, column, *below, *used - 1);
#else
    VALUE(substitute)(side, factor, restart, *used);
#endif
}
