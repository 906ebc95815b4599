/* Solves Poisson's equation on the unit square by conjugate gradients: poisson [SIDE]
 *
 * The matrix is built on the device, which also decides when the solve has converged. The host waits once. */
#include <evcl/evcl.h>

#include <stdio.h>
#include <stdlib.h>

/* -laplace(u) = f, with u = 0 on the edge. f is chosen so that u = g(x) g(y). The matrix takes the
 * differences of five points, and its zeros part the grid's lines. */
static const char discretise[] =
    "h = 1 / (n + 1); t = h * arange(1, n + 1)\n"
    "g = t * (1 - t) * exp(t); bend = t * (t + 3) * exp(t)\n"
    "exact = ravel(g[:, None] * g)\n"
    "b = h * h * ravel(bend[:, None] * g + g[:, None] * bend)\n"
    "along = where(arange(1, n * n) % n == 0, 0.0, -1.0)\n"
    "A = sparse.diags_array([-1, along, 4, along, -1], offsets=[-n, -1, 0, 1, n], shape=(n * n, n * n))";

typedef struct outcome {
    double rounds, residual, error;
} outcome;

static evcl_status solve(evcl_queue *q, int side, outcome *found)
{
    evcl_csr a = {0};
    evcl_array b = {0}, exact = {0}, u = {0}, rounds = {0}, residual = {0}, report = {0};
    evcl_event built = evcl_eval(q, discretise,
                                 EVCL_NAMES(evcl_let("n", evcl_int(side)), evcl_bind_csr("A", &a),
                                            evcl_bind("b", &b), evcl_bind("exact", &exact)),
                                 NULL, NULL);
    evcl_event solved = evcl_cg(q, &u, evcl_csr_operator(&a), b,
                                EVCL_PARAMS(cg, .rtol = 1e-9, .preconditioner = evcl_jacobi(&a),
                                            .rounds = &rounds, .residual = &residual),
                                EVCL_AFTER(built));
    evcl_event compared =
        evcl_eval(q, "max(abs(u - exact))", EVCL_NAMES(evcl_let("u", u), evcl_let("exact", exact)),
                  EVCL_PARAMS(eval, .result = &report), EVCL_AFTER(solved));
    evcl_read_double(q, &found->error, report, EVCL_AFTER(compared));
    evcl_read_double(q, &found->rounds, rounds, EVCL_AFTER(solved));
    evcl_read_double(q, &found->residual, residual, EVCL_AFTER(solved));
    return evcl_finish(q);
}

int main(int argc, char **argv)
{
    char *end = NULL;
    const long side = argc > 1 ? strtol(argv[1], &end, 10) : 127;
    if (argc > 2 || (end && *end) || side < 2 || side > 20000)
        return fputs("usage: poisson [SIDE], with from 2 to 20000 points along a side\n", stderr), 2;

    evcl_context *ctx;
    evcl_queue *q = NULL;
    outcome found = {0};
    bool done = evcl_context_create(&ctx, NULL) == EVCL_OK && evcl_queue_create(&q, ctx, NULL) == EVCL_OK &&
                solve(q, (int)side, &found) == EVCL_OK;
    if (done)
        printf("%ld unknowns, %.0f rounds, residual %.3e, greatest error %.6e\n", side * side, found.rounds,
               found.residual, found.error);
    else
        fprintf(stderr, "poisson: %s\n", evcl_message(q));
    evcl_context_destroy(ctx);
    return !done;
}
