#include "ops/transfer/copy_across.h"

#include "base/scalar.h"
#include "launch/copy.h"
#include "layout/pieces.h"
#include "ops/transfer/exchange.h"

#include <evcl/view.h>

enum {
    RECEIVER,
    SENDER,
    PIECE_BYTES = 4 << 20
};

typedef struct copy_plan {
    evcl_dtype dtype; /* of the result, which an existing output need not have */
    evi_part from, to;
    evi_part whole; /* where a source that is repeated is put together first, so that it crosses once */
    bool repeats;
} copy_plan;

bool evi_is_of_another_context(const evi_call *call, const evcl_array *array)
{
    return evi_call_ok(call) && array->private_.context != call->context->id && !evi_is_scalar(array) &&
           evi_context_exists(array->private_.context);
}

static bool convert(evi_call *call, const evi_operand *to, const evi_operand *sources, int count,
                    const void *plan)
{
    (void)count;
    return evi_copy_as(call, to, sources, ((const copy_plan *)plan)->dtype);
}

static void move_in_pieces(evi_exchange *exchange, evi_part *to, const evi_part *from,
                           const evi_step_work *work)
{
    const evi_pieces pieces = evi_pieces_of(&to->operand.view, PIECE_BYTES);
    const evcl_array source = evcl_broadcast_to(from->operand.view, evi_array_shape(&to->operand.view));
    evi_part to_piece = *to, from_piece = *from;
    for (int64_t i = 0; i < pieces.count && evi_exchange_ok(exchange); i++) {
        to_piece.operand.view = evi_piece_view(&pieces, i, &to->operand.view);
        from_piece.operand.view = evi_piece_view(&pieces, i, &source);
        evi_exchange_step(exchange, &to_piece, &from_piece, 1, work);
    }
}

static void schedule(evi_exchange *exchange, void *given)
{
    copy_plan *plan = given;
    const evcl_array *source = &plan->from.operand.view, *target = &plan->to.operand.view;
    const evi_step_work moving = {0}, converting = {.plan = convert, .detail = plan};
    if (evi_array_size(target) == 0)
        return;
    if (evi_exchange_reaches(exchange, RECEIVER, &plan->from)) {
        evi_exchange_step(exchange, &plan->to, &plan->from, 1, &converting);
    } else if (plan->repeats) {
        move_in_pieces(exchange, &plan->whole, &plan->from, &moving);
        evi_exchange_step(exchange, &plan->to, &plan->whole, 1, &converting); /* behind them on the lane */
    } else {
        bool same = source->dtype == plan->dtype && target->dtype == plan->dtype;
        move_in_pieces(exchange, &plan->to, &plan->from, same ? &moving : &converting);
    }
}

/* The source's side has no queue of the application's, but keeps to the mode of the receiver's. */
static void begin_sending(evi_call *call, const evi_call *receiving, const evcl_array *source,
                          const evcl_wait_list *wait_for)
{
    evi_error error = {.operation = receiving->error.operation};
    evi_context *context = evi_context_enter(source->private_.context, &error);
    evi_queue *proxy = context && evi_context_check_open(context, &error)
                           ? evi_transfer_queues_proxy(context, &error)
                           : NULL;
    if (context && !proxy)
        evi_context_leave(context);
    evi_call_init(call, error.operation, proxy);
    call->error = error;
    call->needs_clean_data = true; /* nobody takes the proxy's errors */
    call->dependencies = receiving->dependencies;
    if (!proxy)
        return;
    context->checks_edges |= call->dependencies == EVCL_DEPENDENCIES_CHECKED;
    evi_call_take_wait_list(call, wait_for);
}

static void plan_receiving(evi_call *call, copy_plan *plan, const evcl_shape *shape, const char *argument,
                           bool reached)
{
    const evcl_array *source = &plan->from.operand.view;
    const evcl_shape own_shape = evi_array_shape(source);
    if (!evi_call_check_dtype(call, source->dtype) ||
        !evi_output_for(call, plan->dtype, shape ? shape : &own_shape, argument, source, &plan->to.operand))
        return;
    plan->repeats = !reached && evi_array_size(source) < evi_array_size(&plan->to.operand.view);
    if (plan->repeats)
        evi_call_temporary(call, source->dtype, &own_shape, &plan->whole.operand);
}

evcl_event evi_call_end_with_copy_across(evi_call *call, evcl_dtype dtype, const evcl_shape *shape,
                                         const char *argument, const evcl_array *source,
                                         const evcl_wait_list *wait_for)
{
    evi_exchange exchange;
    if (call->step)
        evi_error_set(&call->error, EVCL_ERROR_ARGUMENT,
                      "%s belongs to another context, and a copy from there cannot be recorded", argument);
    if (!evi_call_ok(call) ||
        !(evi_exchange_init(&exchange, call->error.operation, 2) || evi_fail_host_memory(&call->error)))
        return evi_call_end(call);
    copy_plan plan = {.dtype = dtype ? dtype : source->dtype, .from.member = SENDER};
    evi_exchange_join(&exchange, RECEIVER, call);

    evi_call sending;
    begin_sending(&sending, call, source, wait_for);
    evi_call_input(&sending, argument, source, &plan.from.operand);
    evi_exchange_join(&exchange, SENDER, &sending);

    if (evi_exchange_ok(&exchange)) {
        bool reached = evi_array_size(source) == 0 || evi_exchange_reaches(&exchange, RECEIVER, &plan.from);
        plan_receiving(evi_exchange_lock(&exchange, RECEIVER), &plan, shape, argument, reached);
        evi_exchange_unlock(&exchange, RECEIVER);
    }
    return evi_exchange_run(&exchange, schedule, &plan);
}
