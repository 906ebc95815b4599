/* Template, for int64 and uint64: failing an operation for bad data. As a plain file it gives report_fault(). */

#ifndef FAULTS_CL
#define FAULTS_CL

/* These follow lib/runtime/order/faults.h. */
enum {
    FAULT_INDEX,
    FAULT_UNSIGNED_INDEX,
    FAULT_NEGATIVE,
    FAULT_SINGULAR,
    FAULT_INDEFINITE,
    FAULT_NOT_CONVERGED,
    FAULT_ROW_POINTERS
};

typedef struct {
    int found, kind;
    long value, length;
} fault_t;

static void report_fault(global int *faults, int kind, long value, long length)
{
    global fault_t *fault = (global fault_t *)faults;
    if (atomic_cmpxchg(&fault->found, 0, 1) != 0)
        return;
    fault->kind = kind;
    fault->value = value;
    fault->length = length;
}

#endif

#ifdef NAME

/* Leaves the index counted from the start, or -1 if it is out of range, which is a fault if it `reports`. */
INLINE void FN(check_index)(T *index, const T *length, global int *faults, const T *reports)
{
    const int kind = (SCALAR)-1 < 0 ? FAULT_INDEX : FAULT_UNSIGNED_INDEX;
    T given = *index, from_start = given + (given < (T)0 ? *length : (T)0);
    INTS inside = AS(UINTS, from_start) < AS(UINTS, *length);
    *index = from_start;
    if (EVERY(inside))
        return;
    *index = inside ? from_start : (T)(SCALAR)-1;
    if (!FN(lane)(*reports, 0))
        return;
    /* Unrolled, since a lane that is chosen at run time would take the vectors out of a GPU's registers. */
    SCALAR first_outside = 0;
    UNROLL for (int k = LANES - 1; k >= 0; k--)
        first_outside = FN(lane)(*index, k) == (SCALAR)-1 ? FN(lane)(given, k) : first_outside;
    report_fault(faults, kind, first_outside, FN(lane)(*length, 0));
}

#if LANES == 1
INLINE void FN(report_if)(const T *is_fault, const T *kind, const T *value, const T *length,
                          global int *faults)
{
    if (*is_fault)
        report_fault(faults, *kind, *value, *length);
}
#endif

#endif
