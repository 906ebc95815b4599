/* Template, for int64 and uint64: telling evcl_finish() about bad data. */

#ifndef FAULTS_CL
#define FAULTS_CL

/* These follow lib/runtime/faults.h. */
enum { FAULT_INDEX, FAULT_UNSIGNED_INDEX, FAULT_NEGATIVE, FAULT_RANGE, FAULT_EDGES };

typedef struct {
    int tag, kind;
    long value, length;
} fault_t;

/* A tag of 0 keeps it quiet. */
static void report_fault(global int *faults, int tag, int kind, long value, long length)
{
    global fault_t *fault = (global fault_t *)faults;
    if (!tag || atomic_cmpxchg(&fault->tag, 0, tag) != 0)
        return;
    fault->kind = kind;
    fault->value = value;
    fault->length = length;
}

#endif

/* Leaves the index counted from the start, or -1 if it is out of range. */
INLINE void FN(check_index)(T *index, const T *length, global int *faults, const T *tag)
{
    const int kind = (SCALAR)-1 < 0 ? FAULT_INDEX : FAULT_UNSIGNED_INDEX;
    /* By its sign bit, because Mesa 22 miscompiles `<` between a widened int and a constant. */
    T given = *index, from_start = given + (kind == FAULT_INDEX ? (given >> 63) & *length : (T)0);
    INTS inside = AS(UINTS, from_start) < AS(UINTS, *length);
    *index = from_start;
    if (EVERY(inside))
        return;
    *index = inside ? from_start : (T)(SCALAR)-1;
    for (int k = 0; k < LANES; k++)
        if (FN(lane)(*index, k) == (SCALAR)-1) {
            report_fault(faults, FN(lane)(*tag, 0), kind, FN(lane)(given, k), FN(lane)(*length, 0));
            return;
        }
}

#if LANES == 1
/* Reports a fault of this kind if the value is negative. */
INLINE void FN(report_negative)(const T *value, const T *kind, global int *faults, const T *tag)
{
    if ((ulong)*value >> 63)
        report_fault(faults, *tag, *kind, *value, 0);
}
#endif
