/* Template: the reduction of a slice. An axis's elements are followed by those of each whole block of 32, reduced,
 * and so on; see lib/ops/reduction/reduce_at.c. */

#if LANES == 1

INLINE T FN(with_element)(T total, global const STORED *element, long reduction)
{
    const T x = FN(load_repeated)(element, 0, 1);
    return reduction == 0 ? FN(add)(total, x) : reduction == 1 ? FN(multiply)(total, x)
         : reduction == 2 ? FN(minimum)(total, x) : FN(maximum)(total, x);
}

/* The element at the start always counts, wherever the end is. */
INLINE void FN(reduce_slice)(T *result, global const STORED *levels, const long *offset, const long *stride,
                             const long *length, const long *start, const long *end, const long *reduction)
{
    global const STORED *level = levels + *offset;
    long low = *start, high = *end, count = *length;
    T total = FN(load_repeated)(level + low++ * *stride, 0, 1);
    for (; low < high; low /= 32, high /= 32, count /= 32) {
        while (low < high && low % 32)
            total = FN(with_element)(total, level + low++ * *stride, *reduction);
        while (low < high && high % 32)
            total = FN(with_element)(total, level + --high * *stride, *reduction);
        level += count * *stride;
    }
    *result = total;
}

#endif
