/* Restarted GMRES. Each new vector is orthogonalised by two passes of classical Gram-Schmidt, which is as
 * accurate as the modified method, and takes the same few kernels in every round. Cycles end by SciPy's rule.
 */
#include "ops/sparse/solver.h"

#include "codegen/sizes.h"
#include "launch/routine.h"
#include "operations.h"

#include <evcl/indexing.h>
#include <evcl/reduction.h>

enum {
    DEFAULT_RESTART = 20,
    CPU_LANES = 8,
    CPU_PART = 1 << 12, /* elements of a vector for a work-item */
    GPU_LEAST_PART = 8,
    GPU_GROUPS_PER_UNIT = 2 /* for each vector of the basis */
};

typedef enum step {
    PROJECT,
    SUBTRACT,
    ROTATE,
    SUBSTITUTE
} step;

/* Their names in clsrc/sparse/gmres_step.cl. All outputs exist already. */
static const struct {
    const char *inputs[3], *outputs[3];
} operands[] = {
    [PROJECT] = {{"used", "basis", "w"}, {"parts"}},
    [SUBTRACT] = {{"used", "basis", "weights"}, {"w"}},
    [ROTATE] = {{"used", "column", "below"}, {"factor", "rotations", "side"}},
    [SUBSTITUTE] = {{"used", "factor"}, {"side"}},
};

static int group_size(const evi_target *target)
{
    return target->gpu_schedule ? target->gpu_group : 1;
}

/* That share a vector. */
static int64_t count_groups(const evi_target *target, int64_t length, step which)
{
    if (!target->gpu_schedule)
        return evi_divide_up(length, CPU_PART);
    return which == SUBTRACT ? evi_divide_up(length, target->gpu_group)
                             : evi_clamp(length / GPU_LEAST_PART / target->gpu_group, 1,
                                         (int64_t)target->compute_units * GPU_GROUPS_PER_UNIT);
}

static bool plan_step(evi_call *call, const evi_request *request)
{
    const evi_target *target = &call->context->device.target;
    const step which = (step)request->integers[0];
    const int64_t restart = request->integers[1], length = request->integers[2];
    const evcl_dtype dtype = request->out[0]->dtype;
    const bool on_vectors = which <= SUBTRACT, gpu = target->gpu_schedule;
    const int lanes = on_vectors && !gpu ? CPU_LANES : 1, group = on_vectors ? group_size(target) : 1;
    const int64_t groups = on_vectors ? count_groups(target, length, which) : 1;
    evi_routine routine;
    evi_routine_begin(&routine, call, "sparse/gmres_step.cl", group);
    evi_routine_template(&routine, "sparse/gmres.cl", dtype, 1);
    if (lanes > 1)
        evi_routine_template(&routine, "sparse/gmres.cl", dtype, lanes);
    evi_routine_dtype(&routine, "VALUE", dtype, lanes);
    evi_routine_dtype(&routine, "ONE", dtype, 1);
    evi_routine_constant(&routine, "STEP", which);
    for (int i = 0; i < 3 && operands[which].inputs[i]; i++)
        evi_routine_input(&routine, operands[which].inputs[i],
                          (evi_operand[]){evi_nested_operand(request->in[i])});
    for (int i = 0; i < 3 && operands[which].outputs[i]; i++)
        evi_routine_output(&routine, operands[which].outputs[i],
                           (evi_operand[]){evi_nested_operand(request->out[i])});
    evi_routine_number(&routine, "restart", restart);
    evi_routine_number(&routine, "length", length);
    evi_routine_number(&routine, "part_count", groups * group);
    evi_routine_number(&routine, "spacing", gpu ? 1 : CPU_PART);
    evi_routine_number(&routine, "span", gpu ? length : CPU_PART);
    evi_routine_number(&routine, "step", gpu ? groups * group : lanes);
    return evi_routine_launch(&routine, which == PROJECT ? groups * restart : groups);
}

static const evi_operation gmres_step = {"gmres", plan_step, .parameters = evi_any_operands};

/* All its arrays are lasting. */
typedef struct cycle {
    evi_solver *s;
    int64_t restart;
    evcl_array basis, w, parts;
    evcl_array factor, rotations,
        side;                  /* of the least-squares problem; a row of `factor` is a column there */
    evcl_array used;           /* vectors of the basis */
    evcl_array estimate, goal; /* for the norm of the preconditioned residual */
    evcl_array exhausted;      /* the space holds the solution, as far as rounding can tell */
    evcl_array goes_on;
} cycle;

static void take_step(const cycle *c, step which, evcl_array first, evcl_array second, evcl_array *out)
{
    evcl_array rotations = c->rotations, side = c->side;
    const bool rotates = which == ROTATE;
    evi_perform(c->s->call,
                &(evi_request){&gmres_step, .out = {out, rotates ? &rotations : NULL, rotates ? &side : NULL},
                               .in = {&c->used, &first, second.dtype ? &second : NULL},
                               .integers = {which, c->restart, c->s->length}});
}

/* Takes the basis out of w, and gives how much of each vector that was. */
static evcl_array orthogonalise(cycle *c)
{
    const evcl_reduce_params along_rows = {sizeof along_rows, .axes = EVCL_AXES(1)};
    take_step(c, PROJECT, c->basis, c->w, &c->parts);
    const evcl_array weights = evi_do(c->s->call, sum, .in = {&c->parts}, .params = &along_rows);
    take_step(c, SUBTRACT, c->basis, weights, &c->w);
    return weights;
}

static evcl_array both(evi_call *call, evcl_array x, evcl_array y)
{
    return evi_map2(call, LOGICAL_AND, x, y);
}

static void increment(evi_call *call, evcl_array count)
{
    evi_set(call, count, evi_map2(call, ADD, count, evcl_int(1)));
}

/* It starts and ends with the next vector of the basis in w. */
static void plan_round(cycle *c)
{
    evi_solver *s = c->s;
    evi_call *call = s->call;
    const evcl_put_params as_row = {sizeof as_row, EVCL_AXES(0), EVCL_INDEX_CLIP, .unique = true};
    evi_perform(call, &(evi_request){&evi_operation_put, .out = {&c->basis}, .in = {&c->used, &c->w},
                                     .params = &as_row});
    increment(call, c->used);
    increment(call, s->rounds);
    evi_set(call, c->w, evi_solver_apply(s, &s->preconditioner, evi_solver_apply(s, &s->a, c->w)));
    const evcl_array before = evi_euclidean_norm(call, c->w), first_pass = orthogonalise(c);
    const evcl_array column = evi_map2(call, ADD, first_pass, orthogonalise(c)),
                     after = evi_euclidean_norm(call, c->w);
    evi_set(call, c->exhausted,
            evi_map2(call, LESS_EQUAL, after,
                     evi_map2(call, MULTIPLY, before, evcl_float(evi_solver_epsilon(s)))));
    take_step(c, ROTATE, column, evi_either(call, c->exhausted, evcl_int(0), after), &c->factor);
    evi_set(call, c->w, evi_quotient(call, c->w, after));
    evi_set(call, c->estimate, evi_map1(call, ABS, evi_picked(call, c->side, c->used)));

    const int64_t most_rounds = s->callback_kind == EVI_CALLS_LEGACY ? s->maxiter : INT64_MAX;
    const evcl_array has_room = both(call, evi_map2(call, LESS, c->used, evcl_int(c->restart)),
                                     evi_map2(call, LESS, s->rounds, evcl_int(most_rounds)));
    const evcl_array is_short =
        both(call, evi_map2(call, GREATER, c->estimate, c->goal), evi_map1(call, LOGICAL_NOT, c->exhausted));
    evi_set(call, c->goes_on, both(call, has_room, is_short));
    evi_solver_call_back(s, EVI_CALLS_WITH_NORM, evi_map2(call, DIVIDE, c->estimate, s->b_norm));
}

static void begin_cycle(cycle *c)
{
    evi_solver *s = c->s;
    evi_call *call = s->call;
    const evcl_array z = evi_solver_apply(s, &s->preconditioner, s->r), norm = evi_euclidean_norm(call, z);
    evi_set(call, c->w, evi_quotient(call, z, norm));
    evi_set(call, evcl_index(c->side, 0, 0), norm);
    evi_set(call, c->used, evcl_int(0));
    evi_set(call, c->goes_on, evcl_bool(true));
}

/* The goal asks for the share of `norm` that the true residual still has to lose, but at most for `share`. */
static void aim(cycle *c, evcl_array norm, evcl_array residual, evcl_array share)
{
    evi_call *call = c->s->call;
    evi_set(call, c->goal,
            evi_map2(call, MULTIPLY, norm,
                     evi_map2(call, MINIMUM, share, evi_quotient(call, c->s->tolerance, residual))));
}

static void end_cycle(cycle *c, evcl_array share, evcl_array cycles)
{
    evi_solver *s = c->s;
    evi_call *call = s->call;
    take_step(c, SUBSTITUTE, c->factor, (evcl_array){0}, &c->side);
    take_step(c, SUBTRACT, c->basis, c->side, &s->x);
    evi_set(call, s->r, evi_map2(call, SUBTRACT, s->b, evi_solver_apply(s, &s->a, s->x)));
    const evcl_array residual = evi_euclidean_norm(call, s->r);
    const evcl_array can_gain = evi_map2(call, LOGICAL_OR, evi_map1(call, LOGICAL_NOT, c->exhausted),
                                         evi_map2(call, LESS, residual, s->residual));
    evi_set(call, s->residual, residual);
    increment(call, cycles);
    const evcl_array may =
        evi_map2(call, LESS, s->callback_kind == EVI_CALLS_LEGACY ? s->rounds : cycles, evcl_int(s->maxiter));
    evi_set(call, s->goes_on,
            both(call, both(call, may, can_gain), evi_map2(call, GREATER, residual, s->tolerance)));

    /* A cycle that reached its goal without converging had too easy a one. */
    const evcl_array stricter = evi_map2(call, MAXIMUM, evi_map2(call, MULTIPLY, share, evcl_float(0.25)),
                                         evcl_float(evi_solver_epsilon(s)));
    const evcl_array easier =
        evi_map2(call, MINIMUM, evi_map2(call, MULTIPLY, share, evcl_float(1.5)), evcl_float(1));
    evi_set(call, share,
            evi_either(call, evi_map2(call, LESS_EQUAL, c->estimate, c->goal), stricter, easier));
    aim(c, c->estimate, residual, share);
    evi_solver_call_back(s, EVI_CALLS_WITH_X, s->x);
}

void evi_gmres(evi_solver *s)
{
    evi_call *call = s->call;
    const evi_target *target = &call->context->device.target;
    const int64_t restart = EVI_MIN(s->restart ? s->restart : DEFAULT_RESTART, s->length);
    cycle c = {s, restart, .w = s->r}; /* which is not needed during a cycle */
    c.basis = evi_lasting(s, s->dtype, EVCL_SHAPE(restart, s->length));
    c.parts = evi_lasting(s, s->dtype,
                          EVCL_SHAPE(restart, count_groups(target, s->length, PROJECT) * group_size(target)));
    c.factor = evi_lasting(s, s->dtype, EVCL_SHAPE(restart, restart));
    c.rotations = evi_lasting(s, s->dtype, EVCL_SHAPE(restart, 2));
    c.side = evi_lasting(s, s->dtype, EVCL_SHAPE(restart + 1));
    c.used = evi_lasting(s, EVCL_INT64, EVCL_SHAPE_0D);
    c.estimate = evi_lasting(s, s->real, EVCL_SHAPE_0D);
    c.goal = evi_lasting(s, s->real, EVCL_SHAPE_0D);
    c.exhausted = evi_lasting(s, EVCL_BOOL, EVCL_SHAPE_0D);
    c.goes_on = evi_lasting(s, EVCL_BOOL, EVCL_SHAPE_0D);
    const evcl_array cycles = evi_lasting_copy(s, s->rounds);
    const evcl_array share = evi_lasting_copy(s, evi_filled(call, EVCL_SHAPE_0D, evcl_int(1), s->real));
    aim(&c, evi_euclidean_norm(call, evi_solver_apply(s, &s->preconditioner, s->b)), s->b_norm, share);

    const size_t outer = evi_solver_begin_loop(s, s->goes_on);
    begin_cycle(&c);
    const size_t inner = evi_solver_begin_loop(s, c.goes_on);
    plan_round(&c);
    evi_solver_end_loop(s, inner);
    end_cycle(&c, share, cycles);
    evi_solver_end_loop(s, outer);
}
