#include "runtime/submit/control.h"

#include "runtime/order/event.h"
#include "runtime/order/hold.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LONGEST_STRETCH = 128, /* in commands, for which the helper thread keeps the lock */
    MOST_STEPS = 1 << 14,  /* for one stretch, since a loop may have no work in it */
    EAGER_POLLS = 64       /* of a stretch, before the helper thread may slow down */
};

/* What a controller needs once it has started. Its queue and node are in no list and no graph. */
typedef struct stretch {
    evi_queue queue;
    evi_node node;
    evi_command commands[LONGEST_STRETCH];
    cl_event events[LONGEST_STRETCH + 1];
    cl_event first_event; /* of all stretches, for the call's time */
    uint64_t flag;
    bool reads_flag;
    int polls;
} stretch;

struct evi_controller {
    evi_source source;
    evi_ticket start, root, node;
    EVI_VECTOR(evi_command) commands;
    EVI_VECTOR(uint64_t) words;
    size_t next;
    stretch *stretch;
    evi_error error;
    bool ended;
};

static bool start(evi_context *context, evi_controller *c)
{
    const evi_node *node = evi_dag_find(&context->graph, c->node);
    stretch *s = c->stretch = calloc(1, sizeof *s);
    if (!s)
        return evi_fail_host_memory(&c->error);
    s->queue.context = context;
    s->queue.timing = node->queue->timing;
    s->queue.lanes_in_order = true;
    evi_small_vector_init(&s->queue.lanes);
    s->node = (evi_node){.ticket = node->ticket,
                         .name = node->name,
                         .queue = &s->queue,
                         .events = s->events,
                         .blocks = node->blocks,
                         .block_count = node->block_count};
    return evi_lanes_add(&s->queue, &c->error);
}

static void jump(const evi_context *context, evi_controller *c, const evi_command *command)
{
    if (command->jump <= 0 && context->closing)
        evi_error_set(&c->error, EVCL_ERROR_HANDLE, "the context was destroyed before the loop had ended");
    c->next = (size_t)(command - c->commands.items + command->jump);
}

static void count(const evi_context *context, evi_controller *c, const evi_command *command)
{
    uint64_t *rounds = c->words.items + command->first_word, *left = rounds + 1;
    if (command->kind == EVI_COMMAND_COUNT)
        *left = *rounds;
    else if (command->kind == EVI_COMMAND_REPEAT && --*left)
        jump(context, c, command);
    else if (command->kind == EVI_COMMAND_LIMIT && (*left)-- == 0)
        evi_error_set(&c->error, EVCL_ERROR_LIMIT, "a loop had not ended after params.max_rounds rounds");
}

/* Gives the number of commands. */
static size_t gather(const evi_context *context, evi_controller *c)
{
    stretch *s = c->stretch;
    size_t length = 0;
    for (int steps = 0; steps < MOST_STEPS && length < LONGEST_STRETCH && c->next < c->commands.count &&
                        !s->reads_flag && c->error.status == EVCL_OK;
         steps++) {
        const evi_command *command = &c->commands.items[c->next];
        /* A driver may read the host's memory early, which an earlier download may write. */
        if (length && command->kind == EVI_COMMAND_UPLOAD && !command->private_host)
            break;
        c->next++;
        if (command->kind == EVI_COMMAND_JUMP)
            jump(context, c, command);
        else if (command->kind > EVI_COMMAND_TEST)
            count(context, c, command);
        else
            s->commands[length++] = *command;
        if (command->kind == EVI_COMMAND_TEST) {
            s->commands[length - 1].kind = EVI_COMMAND_DOWNLOAD;
            s->commands[length - 1].host = &s->flag;
            s->flag = 0;
            s->reads_flag = true;
        }
    }
    return length;
}

static void send(evi_context *context, evi_controller *c)
{
    stretch *s = c->stretch;
    const evi_batch batch = {s->commands, gather(context, c), c->words.items, c->words.count};
    evi_error error;
    evi_error_init(&error, NULL);
    s->polls = 0;
    if (batch.count && !evi_enqueue(context, &s->node, &batch, NULL, &error))
        c->error = error;
    evi_batch_count(&batch, &context->counters);
}

static void check_fault(evi_context *context, evi_controller *c, evi_fault_slot *slot)
{
    if (!slot->downloaded.found) {
        evi_fault_slot_return(&context->faults, slot);
        return;
    }
    evi_error_init(&c->error, NULL); /* it came before whatever the host has met since */
    evi_fault_explain(&slot->downloaded, &c->error);
}

/* False while the last stretch is in flight. */
static bool collect(evi_context *context, evi_controller *c)
{
    stretch *s = c->stretch;
    for (size_t i = s->node.event_count; i-- > 0;) {
        cl_int state = evi_cl_event_state(s->events[i]);
        if (state > CL_COMPLETE)
            return false;
        if (!evi_cl_check(&c->error, "one of its commands", state))
            s->node.fault = NULL; /* what the slot holds is unknown */
    }
    for (size_t i = 0; i < s->node.event_count; i++)
        if (!s->first_event)
            s->first_event = s->events[i];
        else
            clReleaseEvent(s->events[i]);
    if (s->node.fault)
        check_fault(context, c, s->node.fault);
    if (s->reads_flag && !s->flag)
        jump(context, c, &c->commands.items[c->next - 1]);
    s->node.event_count = 0;
    s->node.fault = NULL;
    s->reads_flag = false;
    return true;
}

static void end(evi_context *context, evi_controller *c)
{
    evi_node *node = evi_dag_find(&context->graph, c->node);
    stretch *s = c->stretch;
    /* Its join has room for one more event, since it has no fault to download. */
    if (s && s->first_event && s->node.timed && !node->event_count && c->error.status == EVCL_OK) {
        node->events[node->event_count++] = s->first_event;
        node->has_external = true; /* so the time up to the join counts as work */
        s->first_event = NULL;
    }
    const evi_failure outcome =
        c->error.status == EVCL_OK ? (evi_failure){0} : evi_failure_of(c->error.status, c->error.message);
    if (outcome.code && node) /* inheriting it from the root takes memory, which may be what ran out */
        evi_node_fail(&context->graph, node, outcome);
    c->ended = true;
    evi_root_conclude(context, evi_dag_find(&context->graph, c->root), outcome);
    evi_object_drop(context, c);
}

static evi_source_state poll(evi_context *context, evi_source *source)
{
    evi_controller *c = (evi_controller *)source;
    if (c->ended || evi_dag_is_gated(&context->graph, c->start)) /* the end of a root is news */
        return EVI_SOURCE_IDLE;
    if (!evi_dag_poll(context, c->start, EVI_BY_APPLICATION))
        return EVI_SOURCE_PENDING;
    /* After a failure its flags would be wrong, and a loop might never end. The node inherits that one. */
    if (c->stretch || (!evi_dag_failure(&context->graph, c->start.serial) && start(context, c))) {
        if (!collect(context, c))
            return c->stretch->polls++ < EAGER_POLLS ? EVI_SOURCE_ACTIVE : EVI_SOURCE_PENDING;
        if (c->error.status == EVCL_OK && c->next < c->commands.count) {
            send(context, c);
            return EVI_SOURCE_ACTIVE;
        }
    }
    end(context, c);
    return EVI_SOURCE_ACTIVE;
}

static void release(evi_context *context, evi_object *object)
{
    evi_controller *c = (evi_controller *)object;
    const evi_lane *lane = c->stretch ? c->stretch->queue.lanes.items : NULL;
    evi_list_remove(&context->watcher.sources, &c->source.link);
    if (lane && c->stretch->first_event)
        clReleaseEvent(c->stretch->first_event);
    if (lane && lane->cl)
        clReleaseCommandQueue(lane->cl);
    if (lane && lane->untimed)
        clReleaseCommandQueue(lane->untimed);
    evi_vector_free(&c->commands);
    evi_vector_free(&c->words);
    free(c->stretch);
    free(c);
}

static const evi_object_kind controller_kind = {"the loop", release};
static const evi_source_kind controller_source = {.poll = poll};

evi_controller *evi_controller_create(evi_call *call, evi_ticket start)
{
    evi_context *context = call->context;
    evi_controller *c = evi_watcher_wake(context, &call->error) ? calloc(1, sizeof *c) : NULL;
    if (!c) {
        evi_error_set_host_memory(&call->error);
        return NULL;
    }
    c->source = (evi_source){.object = {.kind = &controller_kind, .users = 1}, .kind = &controller_source};
    c->start = start;
    evi_list_append(&context->watcher.sources, &c->source.link);
    const evi_node *root =
        evi_vector_copy(&c->commands, &call->commands) && evi_vector_copy(&c->words, &call->words)
            ? evi_root_create(context, EVI_NODE_POLLED, call->error.operation, NULL, &call->error)
            : NULL;
    if (!root) {
        evi_error_set_host_memory(&call->error);
        evi_object_drop(context, c);
        return NULL;
    }
    call->commands.count = call->words.count = 0;
    call->edges.items[0] = start;
    call->edges.items[1] = c->root = root->ticket;
    call->edges.count = 2;
    return c;
}

void evi_controller_attach(evi_context *context, evi_controller *controller, evi_ticket node)
{
    const evi_node *found = evi_dag_find(&context->graph, node);
    controller->node = node;
    if (!found || !found->gated)
        end(context, controller);
}

static evi_controller *first_controller(const evi_context *context)
{
    EVI_LIST_EACH (source, &context->watcher.sources, evi_source, link)
        if (source->kind == &controller_source && !((evi_controller *)source)->ended)
            return (evi_controller *)source;
    return NULL;
}

void evi_controllers_end(evi_context *context)
{
    for (evi_controller *c; (c = first_controller(context));) {
        evi_error_set(&c->error, EVCL_ERROR_HANDLE, "the process exited before the loop had ended");
        /* A stretch waits for nothing else, so keeping the lock cannot hold it up. */
        while (c->stretch && !collect(context, c))
            clWaitForEvents((cl_uint)c->stretch->node.event_count, c->stretch->events);
        end(context, c);
    }
}
