/* An iterative solver, as statements of a graph between the commands of a loop; see runtime/submit/control.h.
 *
 * The graph is *cut* at each of those commands, and wherever an operator of the user's runs. A temporary does
 * not outlive a cut, so all that must is in *lasting* arrays, which have buffers of the call's for the whole
 * solve. */
#ifndef EVI_SOLVER_H
#define EVI_SOLVER_H

#include "ops/sparse/sparse.h"

#include <float.h>

typedef enum evi_operator_kind {
    EVI_OPERATOR_NONE,
    EVI_OPERATOR_CSR,
    EVI_OPERATOR_JACOBI,
    EVI_OPERATOR_DENSE,
    EVI_OPERATOR_FOREIGN /* a recording, or a program's function */
} evi_operator_kind;

typedef struct evi_operator {
    evi_operator_kind kind;
    evcl_csr matrix;
    evcl_array array;    /* a dense matrix; of a foreign operator, at most its dtype and shape */
    const void *subject; /* of a foreign one */
} evi_operator;

typedef enum evi_callback_kind {
    EVI_CALLS_WITH_X,
    EVI_CALLS_WITH_NORM, /* gmres's estimate of the relative residual, in each round */
    EVI_CALLS_LEGACY     /* the same, and maxiter counts rounds */
} evi_callback_kind;

enum {
    EVI_MOST_LASTING = 40
};

typedef struct evi_solver {
    /* The caller's. Its arrays must outlive cuts. */
    evi_call *call;
    bool (*cut)(struct evi_solver *s);
    /* Runs a foreign operator, or the callback, whose result does not count. */
    evcl_array (*apply)(struct evi_solver *s, const void *subject, evcl_array x);
    bool dry; /* nothing is launched, so there are no commands to add */
    evi_operator a, preconditioner;
    evcl_array b, x0; /* the latter may be zeroed */
    double rtol, atol;
    int64_t maxiter, restart; /* 0 for the default */
    const void *callback;
    evi_callback_kind callback_kind;
    bool calls_back; /* tells `apply` that it runs the callback */

    /* The results, as temporaries of the graph. */
    evcl_array x, info, rounds, residual;

    evcl_dtype dtype, real;
    int64_t length;
    evcl_array r, b_norm, tolerance;
    evcl_array scale;     /* by which r is smaller than b - A x, once it is normalised */
    evcl_array goes_on;   /* the loop's flag */
    evcl_array breakdown; /* SciPy's negative info, or 0 */
    int lasting_count, lasting[EVI_MOST_LASTING];
} evi_solver;

/* It starts with x, r = b - A x, its norm in `residual`, and the flag set by that. */
typedef void evi_method(evi_solver *s);
evi_method evi_cg, evi_bicgstab, evi_gmres;

bool evi_solve(evi_solver *s, evi_method *method);

/* The diagonal, with 1 in place of 0. */
evcl_array evi_jacobi_divisors(evi_call *call, const evcl_csr *a);

/* For methods. */

static inline double evi_solver_epsilon(const evi_solver *s)
{
    return s->real == EVCL_FLOAT64 ? DBL_EPSILON : FLT_EPSILON;
}

evcl_array evi_lasting(evi_solver *s, evcl_dtype dtype, evcl_shape shape);
evcl_array evi_lasting_copy(evi_solver *s, evcl_array value);

/* Gives x itself without an operator. The result may not outlive the next use of any. */
evcl_array evi_solver_apply(evi_solver *s, const evi_operator *op, evcl_array x);

/* Calls the callback, if there is one of that kind; EVI_CALLS_WITH_NORM stands for the legacy one too. */
void evi_solver_call_back(evi_solver *s, evi_callback_kind kind, evcl_array value);

/* Divides r by its norm, so that inner products stay in range whatever the size of b. */
void evi_solver_normalise(evi_solver *s);

/* Counts the round, sets the residual from the squared norm of a normalised r, and the flag; and calls back.
 */
void evi_solver_end_round(evi_solver *s, evcl_array square);

/* The statements between these repeat while the lasting `flag` is true. */
size_t evi_solver_begin_loop(evi_solver *s, evcl_array flag);
void evi_solver_end_loop(evi_solver *s, size_t loop);

/* small_cg.c: the whole loop of cg, from its first direction and rho. */
bool evi_suits_small_cg(const evi_solver *s);
void evi_small_cg(evi_solver *s, evcl_array p, evcl_array rho);

/* x / y, or 0 where y is. */
evcl_array evi_quotient(evi_call *call, evcl_array x, evcl_array y);
/* vdot(x, y) */
evcl_array evi_inner_product(evi_call *call, evcl_array x, evcl_array y);
evcl_array evi_euclidean_norm(evi_call *call, evcl_array x);
/* x + factor * y, or with EVI_OP_SUBTRACT the difference. */
evcl_array evi_along(evi_call *call, evcl_array x, evi_op op, evcl_array factor, evcl_array y);

#endif
