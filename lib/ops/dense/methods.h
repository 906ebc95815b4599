/* The methods of dense linear algebra, which add launches to a call. Their stacks have one dtype, apart from
 * real values and integer pivots, and matrices that are not empty. An output overlaps no input unless it says
 * so. */
#ifndef EVI_DENSE_METHODS_H
#define EVI_DENSE_METHODS_H

#include "ops/dense/teams.h"

/* triangular.c */

typedef struct evi_triangle {
    evi_operand a;
    bool is_lower, is_unit, conjugates;
    evi_operand reciprocals; /* if present, of the diagonal, which is then not read */
} evi_triangle;

/* Solves triangle @ x = b. x may be b. */
bool evi_substitute(evi_call *call, const evi_triangle *triangle, const evi_operand *x, const evi_operand *b);

/* Gives verdicts on zeros in the diagonal. With pivots, `factors` gets numbers whose product is the
 * determinant. */
bool evi_check_diagonal(evi_call *call, const evi_operand *a, const evi_verdicts *verdicts,
                        const evi_operand *pivots, const evi_operand *factors);

/* lu.c */

/* What is wanted of an LU factorisation. Any may be absent. */
typedef struct evi_lu_results {
    evi_operand lu, pivots;
    evi_operand factors; /* of the determinant */
    evi_operand x, b;    /* a @ x = b, or the identity if that is absent. a broadcasts to their batch axes */
} evi_lu_results;

bool evi_lu(evi_call *call, const evi_operand *a, const evi_lu_results *results,
            const evi_verdicts *verdicts);

/* Solves a @ x = b from a's factors; or with its transpose, conjugated or not. x may be b. */
bool evi_lu_substitute(evi_call *call, const evi_operand *lu, const evi_operand *pivots, bool transposes,
                       bool conjugates, const evi_operand *x, const evi_operand *b);

/* cholesky.c */

/* The lower factor, from the lower triangle. */
bool evi_cholesky(evi_call *call, const evi_operand *a, const evi_operand *factor,
                  const evi_verdicts *verdicts);

/* qr.c */

/* q has as many columns as are wanted, from min(m, n) to m, and r as many rows. Either may be absent, and q
 * may start with a. With `positive`, q is the one for which r's diagonal would not be negative. */
bool evi_qr(evi_call *call, const evi_operand *a, const evi_operand *q, const evi_operand *r, bool positive);

/* jacobi.c */

/* Eigenvalues in ascending order, from the lower triangle. `vectors`, which may be absent, can be conjugated.
 */
bool evi_eigh(evi_call *call, const evi_operand *a, const evi_operand *values, const evi_operand *vectors,
              bool conjugates, const evi_verdicts *verdicts);

/* u and vh are both present, of the reduced or the full shapes, or both absent. */
bool evi_svd(evi_call *call, const evi_operand *a, const evi_operand *u, const evi_operand *values,
             const evi_operand *vh, const evi_verdicts *verdicts);

#endif
