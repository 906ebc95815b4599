/* Conjugate gradients on a CPU, for systems that one core solves faster than all can be set to work. */
#include "ops/sparse/solver.h"

#include "launch/routine.h"

enum {
    MOST_WORK = 1 << 18,  /* in entries and rows */
    BURST_WORK = 1 << 23, /* of one launch, after which the loop can be interrupted */
    BLOCK = 8
};

static const char *const inputs[] = {"data", "indices", "indptr", "scale", "tolerance", "inverse"},
                         *const outputs[] = {"x", "r", "p", "q", "rho", "residual", "rounds", "goes_on"};

static bool plan_rounds(evi_call *call, const evi_request *request)
{
    const evcl_dtype dtype = request->in[0]->dtype;
    const int64_t capacity = request->in[0]->shape[0], rows = request->in[2]->shape[0] - 1;
    evi_routine routine;
    evi_routine_begin(&routine, call, "sparse/small_cg.cl", 1);
    evi_routine_dtype(&routine, "REAL", dtype, 1);
    evi_routine_dtype(&routine, "WIDE", dtype, BLOCK);
    evi_routine_constant(&routine, "BLOCK", BLOCK);
    evi_routine_constant(&routine, "JACOBI", request->in[EVI_COUNT(inputs) - 1] != NULL);
    for (size_t i = 0; i < EVI_COUNT(inputs) && request->in[i]; i++)
        evi_routine_input(&routine, inputs[i], (evi_operand[]){evi_nested_operand(request->in[i])});
    for (size_t i = 0; i < EVI_COUNT(outputs); i++)
        evi_routine_output(&routine, outputs[i], (evi_operand[]){evi_nested_operand(request->out[i])});
    evi_routine_number(&routine, "rows", rows);
    evi_routine_number(&routine, "capacity", capacity);
    evi_routine_number(&routine, "maxiter", request->integers[0]);
    evi_routine_number(&routine, "burst", BURST_WORK / (rows + capacity));
    return evi_routine_launch(&routine, 1);
}

bool evi_suits_small_cg(const evi_solver *s)
{
    return !s->call->context->device.target.gpu_schedule && s->a.kind == EVI_OPERATOR_CSR && !s->callback &&
           (!s->preconditioner.kind || s->preconditioner.kind == EVI_OPERATOR_JACOBI) &&
           s->dtype == s->real && s->length + evi_csr_capacity(&s->a.matrix) <= MOST_WORK;
}

void evi_small_cg(evi_solver *s, evcl_array p, evcl_array rho)
{
    static const evi_operation rounds = {"cg", plan_rounds, .parameters = evi_any_operands};
    const evcl_csr *a = &s->a.matrix;
    evcl_array q = evi_lasting(s, s->dtype, EVCL_SHAPE(s->length));
    const size_t loop = evi_solver_begin_loop(s, s->goes_on);
    evi_perform(s->call,
                &(evi_request){&rounds,
                               .out = {&s->x, &s->r, &p, &q, &rho, &s->residual, &s->rounds, &s->goes_on},
                               .in = {&a->data, &a->indices, &a->indptr, &s->scale, &s->tolerance,
                                      s->preconditioner.kind ? &s->preconditioner.array : NULL},
                               .integers = {s->maxiter}});
    evi_solver_end_loop(s, loop);
}
