/* The public collectives, and the checks of their arrays. */
#include "multi/collective/collective.h"

#include "base/params.h"
#include "base/scalar.h"
#include "launch/copy.h"
#include "ops/transfer/transfer.h"
#include "runtime/order/event.h"

#include <evcl/view.h>

#include <stdlib.h>

typedef struct request {
    const char *name;
    const evcl_queue_list *group;
    evcl_array *outs;
    const evcl_array *xs; /* of a broadcast, the only one */
    const void *params;
    const evcl_wait_list *wait_for;
} request;

static bool check_group(const evcl_queue_list *group, evi_error *error)
{
    if (!group || !group->count || !group->queues)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "the group has no queues");
    return group->count <= EVCL_MAX_MEMBERS ||
           evi_fail(error, EVCL_ERROR_ARGUMENT, "the group has %zu queues, and the limit is %d", group->count,
                    EVCL_MAX_MEMBERS);
}

static bool read_reduction_params(evi_collective *collective, const void *given, evi_error *error)
{
    evcl_all_reduce_params params;
    if (!evi_params_read_padded(&params, given, error))
        return false;
    collective->reduction = params.reduction;
    collective->segment_bytes = params.segment_bytes;
    return (unsigned)params.reduction <= EVCL_REDUCE_MEAN ||
           evi_fail(error, EVCL_ERROR_ARGUMENT, "params.reduction is %d, which is no reduction",
                    (int)params.reduction);
}

static bool read_request(evi_collective *collective, const request *asked, evi_error *error)
{
    const evcl_queue_list *group = asked->group;
    if (!asked->outs || !asked->xs)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "%s is NULL", asked->outs ? "xs" : "outs");
    if (collective->root < 0 || (size_t)collective->root >= group->count)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "root is %d, but the group has %zu members",
                        collective->root, group->count);
    for (size_t m = 0; m < group->count; m++)
        for (size_t earlier = 0; earlier < m; earlier++)
            if (group->queues[m] && group->queues[m] == group->queues[earlier])
                return evi_fail(error, EVCL_ERROR_ARGUMENT, "members %zu and %zu are the same queue", earlier,
                                m);
    if (evi_reduces(collective->kind))
        return read_reduction_params(collective, asked->params, error);
    evcl_all_gather_params params;
    bool read = evi_params_read(&params, sizeof params, asked->params, error);
    collective->segment_bytes = params.segment_bytes;
    return read;
}

static bool check_against_first(const evi_collective *collective, evi_call *call, const evcl_array *x)
{
    const evcl_array *first = &collective->participants[collective->root].x.view;
    if (x->dtype != first->dtype)
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "x has dtype %s, but that of member 0 has %s",
                        evcl_dtype_name(x->dtype), evcl_dtype_name(first->dtype));
    evcl_shape expected = evi_array_shape(first);
    bool gathers = collective->kind == EVI_ALL_GATHER;
    if (gathers)
        expected.dims[0] = x->shape[0];
    return evi_array_has_shape(x, &expected) ||
           evi_fail(&call->error, EVCL_ERROR_SHAPE, "x has shape %s, but that of member 0 has %s%s",
                    EVI_ARRAY_SHAPE_TEXT(x), EVI_ARRAY_SHAPE_TEXT(first),
                    gathers ? "; only their first axes may differ" : "");
}

static bool take_input(const evi_collective *collective, evi_participant *own, const evcl_array *x)
{
    evi_call *call = &own->call;
    if (!evi_call_input(call, "x", x, &own->x))
        return false;
    if (evi_is_scalar(x))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "x is a scalar; make it an array with evcl_full");
    if (x->ndim == 0 && collective->kind == EVI_REDUCE_SCATTER)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "x has no axis to split");
    if (collective->reduction == EVCL_REDUCE_MEAN && !evi_dtype_is_inexact(x->dtype))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "a mean needs a float or complex dtype, not %s",
                        evcl_dtype_name(x->dtype));
    if (x->ndim == 0 && collective->kind == EVI_ALL_GATHER)
        own->x.view = evcl_expand_dims(*x, 0);
    return check_against_first(collective, call, &own->x.view);
}

static void begin_members(evi_collective *collective, const request *asked)
{
    evi_exchange *exchange = &collective->exchange;
    /* All of them, whatever has failed, since each queue is to keep the error. */
    for (int m = 0; m < exchange->count; m++) {
        evi_participant *own = &collective->participants[m];
        bool well = evi_exchange_ok(exchange), broadcasts = collective->kind == EVI_BROADCAST;
        own->gives = !broadcasts || m == collective->root;
        if (evi_call_begin(&own->call, asked->name, asked->group->queues[m],
                           asked->outs ? &asked->outs[m] : NULL, well ? asked->wait_for : NULL) &&
            well && own->gives)
            take_input(collective, own, &asked->xs[broadcasts ? 0 : m]);
        evi_exchange_join(exchange, m, &own->call);
    }
}

/* Returns the length of the result. */
static int64_t place_rows(evi_collective *collective)
{
    int64_t rows = 0;
    for (int m = 0; m < collective->exchange.count; m++) {
        collective->participants[m].first_row = rows;
        if (__builtin_add_overflow(rows, collective->participants[m].x.view.shape[0], &rows))
            evi_error_set(&collective->exchange.error, EVCL_ERROR_SHAPE,
                          "the length of the result overflows");
    }
    return rows;
}

static void take_outputs(evi_collective *collective)
{
    evi_exchange *exchange = &collective->exchange;
    int64_t rows = collective->kind == EVI_ALL_GATHER ? place_rows(collective) : 0;
    for (int m = 0; m < exchange->count && evi_exchange_ok(exchange); m++) {
        evi_operand *out = &collective->participants[m].out;
        const evcl_array model = evi_collective_source(collective, collective->root, m);
        evcl_shape shape = evi_array_shape(&model);
        if (collective->kind == EVI_ALL_GATHER)
            shape.dims[0] = rows;
        evi_call *call = evi_exchange_lock(exchange, m);
        const evcl_array *existing = evi_call_existing_output(call);
        if (existing && existing->dtype != model.dtype)
            evi_error_set(&call->error, EVCL_ERROR_DTYPE,
                          "out has dtype %s, but x has %s, and a collective does not cast",
                          evcl_dtype_name(existing->dtype), evcl_dtype_name(model.dtype));
        evi_call_output(call, model.dtype, &shape, out);
        evi_exchange_unlock(exchange, m);
    }
}

/* For operands of any two members. New outputs have no block yet. */
static bool overlap(const evi_participant *one, const evi_operand *a, const evi_participant *other,
                    const evi_operand *b)
{
    const evi_block *block = a->buffer < 0 ? NULL : one->call.buffers.items[a->buffer].block;
    return block && b->buffer >= 0 && block == other->call.buffers.items[b->buffer].block &&
           evi_may_overlap(&a->view, &b->view);
}

/* An element may be overwritten by its own result, which comes after all that reads it. */
static bool is_overwritten_early(const evi_collective *collective, int giver, int taker)
{
    const evi_participant *from = &collective->participants[giver], *to = &collective->participants[taker];
    if (!overlap(from, &from->x, to, &to->out))
        return false;
    const evcl_array source = evi_collective_source(collective, giver, taker);
    const evcl_array target = evi_collective_target(collective, giver, taker);
    return !evi_same_elements(&source, &target) || evi_may_overlap_itself(&from->x.view);
}

static void set_input_aside(evi_collective *collective, int member)
{
    evi_operand *x = &collective->participants[member].x, copy;
    const evcl_shape shape = evi_array_shape(&x->view);
    evi_call *call = evi_exchange_lock(&collective->exchange, member);
    if (evi_call_temporary(call, x->view.dtype, &shape, &copy) && evi_copy(call, &copy, x))
        *x = copy;
    evi_exchange_unlock(&collective->exchange, member);
}

static void settle_overlap(evi_collective *collective)
{
    evi_exchange *exchange = &collective->exchange;
    const evi_participant *all = collective->participants;
    for (int m = 0; m < exchange->count; m++)
        for (int other = 0; other < exchange->count && evi_exchange_ok(exchange); other++)
            if (other > m && overlap(&all[m], &all[m].out, &all[other], &all[other].out))
                evi_error_set(&exchange->error, EVCL_ERROR_ARGUMENT,
                              "the outputs of members %d and %d overlap", m, other);
            else if (all[m].gives && is_overwritten_early(collective, m, other))
                set_input_aside(collective, m);
}

static evcl_event run(evi_collective *collective, const request *asked)
{
    evi_exchange *exchange = &collective->exchange;
    evi_error error = {.operation = asked->name};
    if (!check_group(asked->group, &error))
        return evi_failed_event(evi_error_report(&error));
    size_t count = asked->group->count;
    evcl_event event = evi_failed_event(EVCL_ERROR_OUT_OF_MEMORY);
    collective->participants = calloc(count, sizeof *collective->participants);
    collective->parts = calloc(count, sizeof *collective->parts);
    if (collective->participants && collective->parts &&
        evi_exchange_init(exchange, asked->name, (int)count)) {
        exchange->names_members = true;
        read_request(collective, asked, &exchange->error);
        begin_members(collective, asked);
        if (evi_exchange_ok(exchange))
            take_outputs(collective);
        settle_overlap(collective);
        event = evi_exchange_run(exchange, evi_collective_schedule, collective);
    } else {
        evi_error_set_host_memory(&error);
        for (size_t m = 0; m < count; m++)
            evi_report_late(asked->group->queues[m], &error);
    }
    free(collective->participants);
    free(collective->parts);
    return event;
}

#define DEFINE(name, collective_kind)                                                            \
    evcl_event evcl_##name(const evcl_queue_list *group, evcl_array *outs, const evcl_array *xs, \
                           const evcl_##name##_params *params, const evcl_wait_list *wait_for)   \
    {                                                                                            \
        return run(&(evi_collective){.kind = (collective_kind)},                                 \
                   &(request){__func__, group, outs, xs, params, wait_for});                     \
    }

DEFINE(all_reduce, EVI_ALL_REDUCE)
DEFINE(reduce_scatter, EVI_REDUCE_SCATTER)
DEFINE(all_gather, EVI_ALL_GATHER)

evcl_event evcl_broadcast_from(const evcl_queue_list *group, evcl_array *outs, evcl_array x, int root,
                               const evcl_broadcast_from_params *params, const evcl_wait_list *wait_for)
{
    return run(&(evi_collective){.kind = EVI_BROADCAST, .root = root},
               &(request){__func__, group, outs, &x, params, wait_for});
}
