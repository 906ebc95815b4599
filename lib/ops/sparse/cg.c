/* Conjugate gradients, and BiCGSTAB. Quotients of inner products are computed by the maps that use them,
 * which saves a kernel for each. */
#include "ops/sparse/solver.h"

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

static evcl_array code_if_zero(evi_call *call, evcl_array x, int code, evcl_array otherwise)
{
    return evi_either(call, evi_map2(call, EQUAL, x, evcl_int(0)), evcl_int(code), otherwise);
}

void evi_bicgstab(evi_solver *s)
{
    enum { /* SciPy's */
        RHO_BREAKDOWN = -10,
        OMEGA_BREAKDOWN = -11
    };
    evi_call *call = s->call;
    const evcl_shape vector = EVCL_SHAPE(s->length);
    const evcl_array r = s->r;
    evi_solver_normalise(s);
    const evcl_array shadow = evi_lasting_copy(s, r), p = evi_lasting_copy(s, r),
                     v = evi_lasting(s, s->dtype, vector);
    const evcl_array spare = s->preconditioner.kind ? evi_lasting(s, s->dtype, vector) : (evcl_array){0};
    const evcl_array rho = evi_lasting_copy(s, evi_inner_product(call, shadow, r));
    const evcl_array projection = evi_lasting(s, s->dtype, EVCL_SHAPE_0D);

    const size_t loop = evi_solver_begin_loop(s, s->goes_on);
    evcl_array direction = preconditioned(s, p, spare);
    evi_set(call, v, evi_solver_apply(s, &s->a, direction));
    evi_set(call, projection, evi_inner_product(call, shadow, v));
    const evcl_array alpha = evi_quotient(call, rho, projection);
    advance(s, alpha, direction);
    evi_set(call, r, evi_along(call, r, EVI_OP_SUBTRACT, alpha, v));

    direction = preconditioned(s, r, spare);
    const evcl_array t = evi_solver_apply(s, &s->a, direction), agreement = evi_inner_product(call, t, r);
    const evcl_array omega = evi_quotient(call, agreement, real_product(call, t, t));
    advance(s, omega, direction);
    evi_set(call, r, evi_along(call, r, EVI_OP_SUBTRACT, omega, t));
    const evcl_array square = real_product(call, r, r), next_rho = evi_inner_product(call, shadow, r);

    /* next_rho / rho * alpha / omega */
    const evcl_array beta = evi_quotient(call, evi_quotient(call, next_rho, projection), omega);
    evi_set(call, p, evi_along(call, r, EVI_OP_ADD, beta, evi_along(call, p, EVI_OP_SUBTRACT, omega, v)));
    evi_set(call, rho, next_rho);
    const evcl_array stalled = code_if_zero(call, omega, OMEGA_BREAKDOWN, evcl_int(0));
    evi_set(call, s->breakdown,
            code_if_zero(call, projection, OMEGA_BREAKDOWN,
                         code_if_zero(call, next_rho, RHO_BREAKDOWN, stalled)));
    evi_solver_end_round(s, square);
    evi_solver_end_loop(s, loop);
}
