/* Finds the first zero on each triangle's diagonal. With pivots it also gives the factors of the determinant. */

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    const long matrix = (long)GROUP_ID * GROUP + ITEM;
    if (matrix >= units)
        return;
    global const stored_t *const first = MATRIX(a, matrix);
    int info = 0;
    _Pragma("unroll 8") for (int k = order; k > 0; k--)
        info = one(size)(READ(first + (k - 1) * (a_down + a_across))) == 0 ? k : info;
    for (int k = 0; has_diagonal && k < order; k++)
        WRITE(ELEMENT(diagonal, matrix, k, 0),
              one(scaled)(READ(first + k * (a_down + a_across)), *ELEMENT(pivots, matrix, k, 0) == k ? 1 : -1));
    GIVE_VERDICT(matrix, FAULT_SINGULAR, info, info, false);
}
