/* Iterative solvers of A x = b, as SciPy's. docs/sparse.md has examples.
 *
 * A solve is one operation with one event. The device decides when it has converged, so the call returns at
 * once, and can be recorded. Work that follows it waits on the host, as after evcl_replay_while(). */
#ifndef EVCL_SOLVERS_H
#define EVCL_SOLVERS_H

#include <evcl/replay.h>
#include <evcl/sparse.h>

/* A linear map from vectors to vectors of the same length. Make one with the functions below. It owns
 * nothing, and what it is made of must last until the solver's call has returned. */
typedef struct evcl_operator {
    struct {
        int64_t kind;
        const void *subject;
        evcl_array arrays[2];
    } private_;
} evcl_operator;

/* The product with a square matrix. */
EVCL_API evcl_operator evcl_csr_operator(const evcl_csr *matrix);
EVCL_API evcl_operator evcl_dense_operator(evcl_array matrix);

/* The Jacobi preconditioner: division by the matrix's diagonal, in which a zero counts as 1. */
EVCL_API evcl_operator evcl_jacobi(const evcl_csr *matrix);

/* The solver copies a vector to `input`, replays the recording, and reads the result from `output`. These are
 * arrays of any shape that have as many elements as b, in C order, and they may be the same. */
EVCL_API evcl_operator evcl_recorded_operator(const evcl_recording *recording, evcl_array input,
                                              evcl_array output);

typedef struct evcl_solver_params {
    size_t size;

    /* It has converged once norm(b - A x) <= max(rtol * norm(b), atol). By default rtol is 1e-5; for 0, pass
     * a negative one. */
    double rtol, atol;

    int64_t maxiter; /* the most rounds, and for gmres the most cycles; by default 10 times the length of b */
    int64_t restart; /* the rounds in a cycle of gmres, by default 20; the others refuse one */

    evcl_array x0;                /* the first guess, which may be x itself; by default zeros */
    evcl_operator preconditioner; /* near the inverse of A; by default none */

    /* Outputs without axes, or NULL. Without `info`, not converging fails the event with
     * EVCL_ERROR_NUMERICAL. That is an int64 as SciPy's: 0 if it has converged, negative after a breakdown of
     * bicgstab, and else maxiter. NaN ends a solve at once. */
    evcl_array *info;
    evcl_array *rounds;   /* int64 */
    evcl_array *residual; /* the norm of b - A x, as the method has it at its end */
} evcl_solver_params;

typedef evcl_solver_params evcl_cg_params, evcl_bicgstab_params, evcl_gmres_params;

/* In each, b is a vector or one column. x is a vector of the dtype that A and b promote to: the default float
 * for integers, and at least float32.
 *
 * Conjugate gradients, where A and the preconditioner are Hermitian and positive definite. */
EVCL_API evcl_event evcl_cg(evcl_queue *q, evcl_array *x, evcl_operator a, evcl_array b,
                            const evcl_cg_params *params, const evcl_wait_list *wait_for);

/* BiCGSTAB, for any A. A round applies it twice. */
EVCL_API evcl_event evcl_bicgstab(evcl_queue *q, evcl_array *x, evcl_operator a, evcl_array b,
                                  const evcl_bicgstab_params *params, const evcl_wait_list *wait_for);

/* Restarted GMRES, for any A, preconditioned from the left. It keeps a vector for each round of a cycle. */
EVCL_API evcl_event evcl_gmres(evcl_queue *q, evcl_array *x, evcl_operator a, evcl_array b,
                               const evcl_gmres_params *params, const evcl_wait_list *wait_for);

#endif
