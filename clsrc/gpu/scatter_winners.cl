/* Ends a put on a GPU: each place holds 1 + its last writer, or 0, and takes that one's value. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const long place = GROUP_ID * GROUP + get_local_id(0);
    const uint winner = place < span ? winners[place] : 0;
    if (winner)
        array[lowest + place] = values[(winner - 1) * value_stride];
}
