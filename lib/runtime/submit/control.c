#include "runtime/submit/controller.h"

#include "runtime/order/event.h"
#include "runtime/order/hold.h"

#include <evcl/replay.h>

#include <stdlib.h>

enum {
    SPIN_NS = 200 * 1000, /* after a stretch was sent; a sleep takes about as long as a short round */
    EAGER_POLLS = 64      /* of a stretch after that, before the helper thread may slow down */
};

static void end(evi_context *context, evi_controller *c)
{
    evi_node *node = evi_dag_find(&context->graph, c->node);
    evi_stretch *s = c->stretch;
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
    evi_host_run_abandon(&c->host);
    c->ended = true;
    evi_stretch_close(context, c, !outcome.code && !context->closing);
    evi_root_conclude(context, evi_dag_find(&context->graph, c->root), outcome);
    evi_object_drop(context, c);
}

/* Gives the controller's state, or EVI_SOURCE_IDLE once it has nothing more to do. */
static evi_source_state step(evi_context *context, evi_controller *c)
{
    evi_stretch *s = c->stretch;
    if (!evi_stretch_collect(context, c))
        return evi_stretch_age(s) < SPIN_NS ? EVI_SOURCE_URGENT
               : s->polls++ < EAGER_POLLS   ? EVI_SOURCE_ACTIVE
                                            : EVI_SOURCE_PENDING;
    if (c->error.status != EVCL_OK || (c->next == c->commands.count && !c->line.print))
        return EVI_SOURCE_IDLE;
    if (!c->line.print) {
        evi_stretch_send(context, c);
    } else if (evi_watcher_is_this_thread(&context->watcher)) {
        c->calls_back = true;
        evi_line_deliver(&c->line, context);
        c->calls_back = false;
    }
    return evi_host_run_is_computing(c->host) ? EVI_SOURCE_PENDING : EVI_SOURCE_URGENT;
}

static evi_source_state poll(evi_context *context, evi_source *source)
{
    evi_controller *c = (evi_controller *)source;
    if (c->ended || evi_dag_is_gated(&context->graph, c->start)) /* the end of a root is news */
        return EVI_SOURCE_IDLE;
    if (c->calls_back || !evi_dag_poll(context, c->start, EVI_BY_APPLICATION))
        return EVI_SOURCE_PENDING;
    /* After a failure its flags would be wrong, and a loop might never end. The node inherits that one. */
    bool runs =
        c->stretch || (!evi_dag_failure(&context->graph, c->start.serial) && evi_stretch_open(context, c));
    const evi_source_state state = runs ? step(context, c) : EVI_SOURCE_IDLE;
    if (state != EVI_SOURCE_IDLE)
        return state;
    end(context, c);
    return EVI_SOURCE_ACTIVE;
}

static void release(evi_context *context, evi_object *object)
{
    evi_controller *c = (evi_controller *)object;
    evi_list_remove(&context->watcher.sources, &c->source.link);
    evi_stretch_close(context, c, false);
    evi_line_release(&c->line);
    evi_vector_free(&c->commands);
    evi_vector_free(&c->words);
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
        while (c->stretch && !evi_stretch_collect(context, c))
            evi_cl_finish(c->stretch->queue.lanes.items->cl);
        end(context, c);
    }
}

static bool has_loop(const evi_controller *c)
{
    for (size_t i = 0; i < c->commands.count; i++)
        if ((c->commands.items[i].kind == EVI_COMMAND_JUMP ||
             c->commands.items[i].kind == EVI_COMMAND_REPEAT) &&
            c->commands.items[i].jump <= 0)
            return true;
    return false;
}

evcl_status evcl_interrupt_loops(evcl_context *ctx, size_t *count)
{
    evi_error error;
    evi_error_init(&error, __func__);
    evi_context *context = evi_context_enter(evi_id_of(ctx), &error);
    size_t found = 0;
    if (context) {
        EVI_LIST_EACH (source, &context->watcher.sources, evi_source, link) {
            evi_controller *c = (evi_controller *)source;
            if (source->kind == &controller_source && !c->ended && has_loop(c)) {
                c->interrupted = true;
                found++;
            }
        }
        evi_context_leave(context);
    }
    if (count)
        *count = found;
    return evi_error_report(&error);
}
