/* Ends an argsort of 64-bit random keys that have been sorted by their upper halves. Few of those are equal, so each
 * element can look through its whole run for its place. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    for (int turn = 0; turn < SHARE; turn++) {
        const long i = (GROUP_ID * SHARE + turn) * GROUP + get_local_id(0);
        if (i >= count)
            break;
        long place = i;
        for (long j = i - 1; j >= 0 && uppers[j] == uppers[i]; j--)
            place -= keys[positions[j]] > keys[positions[i]];
        for (long j = i + 1; j < count && uppers[j] == uppers[i]; j++)
            place += keys[positions[j]] < keys[positions[i]];
        order[place * order_stride] = positions[i];
    }
}
