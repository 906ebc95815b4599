/* Checks a guess about a flag; see lib/runtime/submit/guesses.h. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    uchar bits = 0;
    for (long i = 0; i < bytes; i++)
        bits |= flag[i];
    if ((bits != 0) != (expected != 0))
        *evcl_guard = (uint)number;
}
