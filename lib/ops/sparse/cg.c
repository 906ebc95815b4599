/* Conjugate gradients, and BiCGSTAB. Quotients of inner products are computed by the maps that use them,
 * which saves a kernel for each. */
#include "ops/sparse/solver.h"

#include <math.h>

/* For Hermitian operators the imaginary parts are rounding errors. */
static evcl_array real_product(evi_call *call, evcl_array x, evcl_array y)
{
    return evi_map1(call, REAL, evi_inner_product(call, x, y));
}

static void advance(evi_solver *s, evcl_array step, evcl_array direction)
{
    evi_call *call = s->call;
    evi_set(call, s->x,
            evi_along(call, s->x, EVI_OP_ADD, evi_map2(call, MULTIPLY, s->scale, step), direction));
}

void evi_cg(evi_solver *s)
{
    evi_call *call = s->call;
    const evcl_array r = s->r;
    evi_solver_normalise(s);
    const evcl_array p = evi_lasting_copy(s, evi_solver_apply(s, &s->preconditioner, r));
    const evcl_array rho = evi_lasting_copy(s, real_product(call, r, p));
    if (evi_suits_small_cg(s)) {
        evi_small_cg(s, p, rho);
        return;
    }
    const evcl_array curvature = evi_lasting(s, s->real, EVCL_SHAPE_0D),
                     square = evi_lasting(s, s->real, EVCL_SHAPE_0D);

    const size_t loop = evi_solver_begin_loop(s, s->goes_on);
    const evcl_array q = evi_solver_apply(s, &s->a, p);
    evi_set(call, curvature, real_product(call, p, q));
    evi_set(call, r, evi_along(call, r, EVI_OP_SUBTRACT, evi_quotient(call, rho, curvature), q));
    evi_set(call, square, real_product(call, r, r));
    const evcl_array z = evi_solver_apply(s, &s->preconditioner, r);
    const evcl_array next_rho = s->preconditioner.kind ? real_product(call, r, z) : square;
    advance(s, evi_quotient(call, rho, curvature), p); /* only now, so that p is read once */
    evi_set(call, p, evi_along(call, z, EVI_OP_ADD, evi_quotient(call, next_rho, rho), p));
    evi_set(call, rho, next_rho);
    evi_solver_end_round(s, square);
    evi_solver_end_loop(s, loop);
}

/* `memory` is only used if there is a preconditioner. */
static evcl_array preconditioned(evi_solver *s, evcl_array x, evcl_array memory)
{
    if (!s->preconditioner.kind)
        return x;
    evi_set(s->call, memory, evi_solver_apply(s, &s->preconditioner, x));
    return memory;
}

static evcl_array is_zero(evi_call *call, evcl_array x)
{
    return evi_map2(call, EQUAL, x, evcl_int(0));
}

/* The vectors and numbers of BiCGSTAB, which are all lasting. */
typedef struct bicgstab {
    evcl_array shadow, p, v, spare;
    evcl_array rho, projection;
    evcl_array noise; /* the rounding error of rho, for a residual of norm 1 */
    evcl_array goes_on;
} bicgstab;

static void plan_bicgstab_round(evi_solver *s, const bicgstab *b)
{
    enum {
        OMEGA_BREAKDOWN = -11 /* SciPy's */
    };
    evi_call *call = s->call;
    const evcl_array r = s->r;
    evcl_array direction = preconditioned(s, b->p, b->spare);
    evi_set(call, b->v, evi_solver_apply(s, &s->a, direction));
    evi_set(call, b->projection, evi_inner_product(call, b->shadow, b->v));
    const evcl_array alpha = evi_quotient(call, b->rho, b->projection);
    advance(s, alpha, direction);
    evi_set(call, r, evi_along(call, r, EVI_OP_SUBTRACT, alpha, b->v));

    direction = preconditioned(s, r, b->spare);
    const evcl_array t = evi_solver_apply(s, &s->a, direction), agreement = evi_inner_product(call, t, r);
    const evcl_array omega = evi_quotient(call, agreement, real_product(call, t, t));
    advance(s, omega, direction);
    evi_set(call, r, evi_along(call, r, EVI_OP_SUBTRACT, omega, t));
    const evcl_array square = real_product(call, r, r), next_rho = evi_inner_product(call, b->shadow, r);

    /* next_rho / rho * alpha / omega */
    const evcl_array beta = evi_quotient(call, evi_quotient(call, next_rho, b->projection), omega);
    evi_set(call, b->p,
            evi_along(call, r, EVI_OP_ADD, beta, evi_along(call, b->p, EVI_OP_SUBTRACT, omega, b->v)));
    evi_set(call, b->rho, next_rho);
    evi_set(call, s->breakdown,
            evi_either(call, is_zero(call, omega), evcl_int(OMEGA_BREAKDOWN), evcl_int(0)));
    evi_solver_end_round(s, square);
    const evcl_array lost = evi_map2(call, LESS_EQUAL, evi_map1(call, ABS, next_rho),
                                     evi_map2(call, MULTIPLY, b->noise, evi_map1(call, SQRT, square)));
    evi_set(call, b->goes_on,
            evi_either(call, evi_map2(call, LOGICAL_OR, lost, is_zero(call, b->projection)), evcl_bool(false),
                       s->goes_on));
}

/* Once rho is lost in rounding, it starts again from the residual that it has. Going on would take many more
 * rounds, or break down. */
void evi_bicgstab(evi_solver *s)
{
    evi_call *call = s->call;
    const evcl_shape vector = EVCL_SHAPE(s->length);
    bicgstab b = {.spare = s->preconditioner.kind ? evi_lasting(s, s->dtype, vector) : (evcl_array){0}};
    b.shadow = evi_lasting(s, s->dtype, vector);
    b.p = evi_lasting(s, s->dtype, vector);
    b.v = evi_lasting(s, s->dtype, vector);
    b.rho = evi_lasting(s, s->dtype, EVCL_SHAPE_0D);
    b.projection = evi_lasting(s, s->dtype, EVCL_SHAPE_0D);
    b.noise = evi_lasting(s, s->real, EVCL_SHAPE_0D);
    b.goes_on = evi_lasting(s, EVCL_BOOL, EVCL_SHAPE_0D);
    evi_solver_normalise(s);

    const size_t outer = evi_solver_begin_loop(s, s->goes_on);
    evi_set(call, b.shadow, s->r);
    evi_set(call, b.p, s->r);
    const evcl_array square = real_product(call, s->r, s->r);
    evi_set(call, b.rho, square);
    evi_set(call, b.noise,
            evi_map2(call, MULTIPLY, evi_map1(call, SQRT, square),
                     evcl_float(evi_solver_epsilon(s) / sqrt((double)s->length))));
    evi_set(call, b.goes_on, evcl_bool(true));
    const size_t inner = evi_solver_begin_loop(s, b.goes_on);
    plan_bicgstab_round(s, &b);
    evi_solver_end_loop(s, inner);
    evi_solver_end_loop(s, outer);
}
