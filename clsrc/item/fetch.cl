/* Template: reads an element at a position that is known to be in range. */

INLINE void FN(fetch)(T *element, global const STORED *elements, const long *position)
{
    *element = FN(load_repeated)(elements + *position, 0, 1);
}
