/* The operations, on the caller's thread: checking a call, and entering it in the queue and the communicator.
 * A call that is refused still goes to the communicator, to keep its place and to tell the other ranks. */
#include "base/params.h"
#include "base/vector.h"
#include "layout/extent.h"
#include "layout/shape.h"
#include "multi/mpi/comm.h"
#include "multi/mpi/small.h"

#include <evcl/view.h>

#include <stdlib.h>

typedef struct draft {
    evcl_queue *q;
    evcl_mpi_comm *comm;
    bool has_site;
    evi_mpi_site site;
    evi_mpi_call call;

    const evcl_array *input;     /* NULL if nothing is read */
    evcl_deferred_output output; /* without an array if nothing is written */
    evcl_array in_place;         /* the one view of x that `out` may be without a snapshot */
    bool overlap_is_safe;
} draft;

static bool begin(draft *plan, const char *name, evcl_queue *q, evcl_mpi_comm *comm)
{
    *plan = (draft){.q = q, .comm = comm, .call.error.operation = name};
    evi_error *error = &plan->call.error;
    if (!(plan->has_site = evi_mpi_comm_find(comm, &plan->site, error)))
        return false;
    const evcl_context *ctx = evcl_queue_context(q);
    return ctx == plan->site.owner ||
           evi_fail(error, q ? EVCL_ERROR_HANDLE : EVCL_ERROR_ARGUMENT, "the queue %s",
                    ctx ? "is not of the communicator's context"
                    : q ? "was destroyed"
                        : "is NULL");
}

static evi_mpi_terms *add_part(draft *plan, evi_mpi_topic topic, evi_mpi_operation operation, int peer)
{
    evi_mpi_part *part = &plan->call.parts[plan->call.part_count++];
    *part = (evi_mpi_part){.topic = topic,
                           .peer = peer,
                           .terms = {.operation = operation, .segment_bytes = plan->site.segment_bytes}};
    return &part->terms;
}

static bool check_array(draft *plan, const char *argument, const evcl_array *array)
{
    evcl_status status = evcl_array_status(*array);
    if (status != EVCL_OK)
        return evi_fail(&plan->call.error, status, "%s cannot be used: %s", argument, evcl_message(NULL));
    return !(array->flags & EVCL_ARRAY_SCALAR) ||
           evi_fail(&plan->call.error, EVCL_ERROR_ARGUMENT, "%s is a scalar, which has no buffer", argument);
}

static bool exists(const evcl_array *out)
{
    return out && out->dtype;
}

static bool take_input(draft *plan, evi_mpi_terms *terms, const evcl_array *x)
{
    if (!check_array(plan, "x", x))
        return false;
    plan->input = x;
    terms->dtype = x->dtype;
    terms->shape = evi_array_shape(x);
    return true;
}

static bool take_output(draft *plan, evcl_array *out, evcl_dtype dtype, evcl_shape shape)
{
    evi_error *error = &plan->call.error;
    plan->output = (evcl_deferred_output){out, dtype, shape};
    if (!out)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "out is NULL");
    return !exists(out) ||
           (check_array(plan, "out", out) &&
            (out->dtype == dtype ||
             evi_fail(error, EVCL_ERROR_DTYPE, "out has dtype %s instead of %s; nothing is cast",
                      evcl_dtype_name(out->dtype), evcl_dtype_name(dtype))));
}

static void take_operand(evi_mpi_operand *operand, const evcl_array *array)
{
    if (array)
        *operand =
            (evi_mpi_operand){.buffer = evcl_size(*array) ? evcl_array_cl(*array) : NULL, .layout = *array};
}

static evcl_event defer(draft *plan, const evcl_wait_list *wait_for)
{
    evi_mpi_call *call = &plan->call;
    take_operand(&call->x, plan->input);
    evcl_event event =
        evcl_defer(plan->q, &call->work,
                   EVCL_PARAMS(defer, .name = call->error.operation, .input_count = plan->input != NULL,
                               .inputs = plan->input, .output_count = plan->output.array != NULL,
                               .outputs = &plan->output),
                   wait_for);
    if (evcl_done(call->work.gate)) { /* there is none */
        call->error.operation = NULL;
        evi_error_set(&call->error, evcl_event_status(event), "%s", evcl_message(plan->q));
        return event;
    }
    take_operand(&call->out, plan->output.array);
    for (evi_mpi_part *part = call->parts; part < call->parts + call->part_count; part++)
        part->small = evi_mpi_is_small(&part->terms, &plan->site);
    /* Small halves take turns, and the send is the first. */
    plan->overlap_is_safe |= call->parts[0].small && call->parts[1].small;
    call->needs_snapshot = !plan->overlap_is_safe && call->x.buffer && call->x.buffer == call->out.buffer &&
                           evi_may_overlap(&call->x.layout, &call->out.layout) &&
                           !evi_same_elements(&plan->in_place, &call->out.layout);
    return event;
}

static evcl_event end(draft *plan, evcl_array *out, const evcl_wait_list *wait_for)
{
    evi_error *error = &plan->call.error;
    evi_mpi_call *call = plan->has_site ? malloc(sizeof *call) : NULL;
    if (!call)
        evi_error_set_host_memory(error);
    evcl_event event = error->status == EVCL_OK ? defer(plan, wait_for)
                                                : evcl_refuse(plan->q, out, error->status, error->message);
    error->operation = NULL; /* the queue puts the name before a later failure */
    if (call)
        *call = plan->call;
    if (!plan->has_site || !evi_mpi_comm_submit(plan->comm, call)) {
        evcl_gate_fail(plan->call.work.gate, EVCL_ERROR_HANDLE, "the communicator was destroyed");
        free(call);
    }
    return event;
}

/* NULL after an error. */
static evi_mpi_terms *begin_collective(draft *plan, evi_mpi_operation operation, evcl_queue *q,
                                       evcl_mpi_comm *comm, const evcl_array *x)
{
    bool begun = begin(plan, evi_mpi_operation_name(operation), q, comm);
    evi_mpi_terms *terms = add_part(plan, EVI_MPI_COLLECTIVES, operation, 0);
    return begun && take_input(plan, terms, x) ? terms : NULL;
}

static void take_segment(evi_mpi_terms *terms, uint64_t bytes)
{
    if (bytes)
        terms->segment_bytes = EVI_MIN(bytes, terms->segment_bytes);
}

static bool take_reduction(draft *plan, evi_mpi_terms *terms, const evcl_all_reduce_params *given)
{
    evi_error *error = &plan->call.error;
    evcl_all_reduce_params params;
    if (!evi_params_read_padded(&params, given, error))
        return false;
    if ((unsigned)params.reduction > EVCL_REDUCE_MEAN)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "params.reduction is %d, which is no evcl_reduce_op",
                        (int)params.reduction);
    terms->reduction = params.reduction;
    take_segment(terms, params.segment_bytes);
    return params.reduction != EVCL_REDUCE_MEAN || evi_dtype_is_inexact(terms->dtype) ||
           evi_fail(error, EVCL_ERROR_DTYPE, "the mean needs a float or complex dtype, not %s",
                    evcl_dtype_name(terms->dtype));
}

static bool take_spreading(draft *plan, evi_mpi_terms *terms, const evcl_all_gather_params *given)
{
    evcl_all_gather_params params;
    plan->overlap_is_safe = true;
    if (!evi_params_read(&params, sizeof params, given, &plan->call.error))
        return false;
    take_segment(terms, params.segment_bytes);
    return true;
}

static bool check_rank(draft *plan, const char *argument, int rank)
{
    return (rank >= 0 && rank < plan->site.size) ||
           evi_fail(&plan->call.error, EVCL_ERROR_ARGUMENT, "%s is %d, but the ranks are 0 to %d", argument,
                    rank, plan->site.size - 1);
}

evcl_event evcl_mpi_all_reduce(evcl_queue *q, evcl_mpi_comm *comm, evcl_array *out, evcl_array x,
                               const evcl_all_reduce_params *params, const evcl_wait_list *wait_for)
{
    draft plan;
    evi_mpi_terms *terms = begin_collective(&plan, EVI_MPI_ALL_REDUCE, q, comm, &x);
    plan.in_place = x;
    if (terms && take_reduction(&plan, terms, params))
        take_output(&plan, out, x.dtype, terms->shape);
    return end(&plan, out, wait_for);
}

evcl_event evcl_mpi_reduce_scatter(evcl_queue *q, evcl_mpi_comm *comm, evcl_array *out, evcl_array x,
                                   const evcl_reduce_scatter_params *params, const evcl_wait_list *wait_for)
{
    draft plan;
    evi_mpi_terms *terms = begin_collective(&plan, EVI_MPI_REDUCE_SCATTER, q, comm, &x);
    if (terms && take_reduction(&plan, terms, params) &&
        (x.ndim || evi_fail(&plan.call.error, EVCL_ERROR_SHAPE, "x has no axis to split"))) {
        plan.in_place = evcl_shard(x, plan.site.rank, plan.site.size);
        take_output(&plan, out, x.dtype, evi_array_shape(&plan.in_place));
    }
    return end(&plan, out, wait_for);
}

/* Turns the shape of x into that of the result. */
static bool gather_shape(draft *plan, evcl_shape *shape, const evcl_array *out)
{
    if (!shape->ndim)
        *shape = EVCL_SHAPE(1);
    plan->call.rows = (uint64_t)shape->dims[0];
    if (exists(out) && out->ndim > 0) {
        shape->dims[0] = out->shape[0];
        return true;
    }
    return !__builtin_mul_overflow(shape->dims[0], plan->site.size, &shape->dims[0]) ||
           evi_fail(&plan->call.error, EVCL_ERROR_SHAPE, "the length of the result overflows");
}

evcl_event evcl_mpi_all_gather(evcl_queue *q, evcl_mpi_comm *comm, evcl_array *out, evcl_array x,
                               const evcl_all_gather_params *params, const evcl_wait_list *wait_for)
{
    draft plan;
    evi_mpi_terms *terms = begin_collective(&plan, EVI_MPI_ALL_GATHER, q, comm, &x);
    if (terms && take_spreading(&plan, terms, params) && gather_shape(&plan, &terms->shape, out))
        take_output(&plan, out, x.dtype, terms->shape);
    return end(&plan, out, wait_for);
}

evcl_event evcl_mpi_broadcast_from(evcl_queue *q, evcl_mpi_comm *comm, evcl_array *out, evcl_array x,
                                   int root, const evcl_broadcast_from_params *params,
                                   const evcl_wait_list *wait_for)
{
    draft plan;
    evi_mpi_terms *terms = begin_collective(&plan, EVI_MPI_BROADCAST, q, comm, &x);
    if (terms && take_spreading(&plan, terms, params) && check_rank(&plan, "root", root)) {
        terms->root = root;
        take_output(&plan, out, x.dtype, terms->shape);
    }
    if (root != plan.site.rank)
        plan.input = NULL;
    return end(&plan, out, wait_for);
}

/* NULL if there is no such peer. */
static evi_mpi_terms *add_peer(draft *plan, evi_mpi_topic topic, int peer)
{
    return peer != MPI_PROC_NULL && plan->has_site &&
                   check_rank(plan, topic == EVI_MPI_SENDS ? "to" : "from", peer)
               ? add_part(plan, topic, EVI_MPI_POINT_TO_POINT, peer)
               : NULL;
}

static void add_send(draft *plan, const evcl_array *x, int to)
{
    evi_mpi_terms *terms = add_peer(plan, EVI_MPI_SENDS, to);
    take_input(plan, terms ? terms : &(evi_mpi_terms){0}, x);
}

static void add_receive(draft *plan, evcl_array *out, evcl_dtype dtype, evcl_shape shape, int from)
{
    evi_mpi_terms *terms = add_peer(plan, EVI_MPI_RECEIVES, from);
    if (!dtype && !exists(out))
        evi_error_set(&plan->call.error, EVCL_ERROR_DTYPE, "a new array needs the dtype of what is sent");
    else if (take_output(plan, out, dtype ? dtype : out->dtype, shape) && terms) {
        terms->dtype = plan->output.dtype;
        terms->shape = shape;
    }
}

evcl_event evcl_mpi_send(evcl_queue *q, evcl_mpi_comm *comm, evcl_array x, int to,
                         const evcl_wait_list *wait_for)
{
    draft plan;
    begin(&plan, __func__, q, comm);
    add_send(&plan, &x, to);
    return end(&plan, NULL, wait_for);
}

evcl_event evcl_mpi_receive(evcl_queue *q, evcl_mpi_comm *comm, evcl_array *out, evcl_dtype dtype,
                            evcl_shape shape, int from, const evcl_wait_list *wait_for)
{
    draft plan;
    begin(&plan, __func__, q, comm);
    add_receive(&plan, out, dtype, shape, from);
    return end(&plan, out, wait_for);
}

evcl_event evcl_mpi_send_receive(evcl_queue *q, evcl_mpi_comm *comm, evcl_array *out, evcl_array x, int to,
                                 int from, const evcl_wait_list *wait_for)
{
    draft plan;
    begin(&plan, __func__, q, comm);
    add_send(&plan, &x, to);
    const evcl_array *like = exists(out) ? out : &x;
    add_receive(&plan, out, like->dtype, evcl_shape_of(*like), from);
    plan.overlap_is_safe = plan.call.part_count < 2;
    return end(&plan, out, wait_for);
}
