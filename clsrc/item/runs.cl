/* Template, for int64: which of several runs, laid end to end, a position falls into. */

/* Leaves the number of runs that end at or before the position. */
INLINE void FN(find_run)(long *position, global const long *ends, const long *runs)
{
    long passed = 0;
    for (long left = *runs; left > 0;) {
        long step = (left + 1) / 2;
        passed += ends[passed + step - 1] <= *position ? step : 0;
        left -= step;
    }
    *position = passed;
}
