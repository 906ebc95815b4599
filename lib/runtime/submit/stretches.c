/* Gathering a controller's next commands, sending them, and seeing how they have ended. */
#include "runtime/submit/controller.h"

#include "runtime/order/lanes.h"
#include "runtime/order/runs.h"
#include "runtime/submit/enqueue.h"

#include <stdlib.h>

enum {
    MOST_STEPS = 1 << 14, /* for one stretch, since a loop may have no work in it */
    /* After a stretch that took longer, the next does not run ahead: that would gain nothing, and put off the
     * end of an interrupted loop. */
    LONG_STRETCH_NS = 50 * 1000 * 1000
};

typedef struct spare {
    evi_object object;
    evi_stretch *stretch;
} spare;

static void destroy(evi_stretch *s)
{
    if (s)
        evi_lane_release(s->queue.lanes.items);
    if (s && s->guesses.guard)
        clReleaseMemObject(s->guesses.guard);
    free(s);
}

static void release_spare(evi_context *context, evi_object *object)
{
    (void)context;
    destroy(((spare *)object)->stretch);
    free(object);
}

static const evi_object_kind spare_kind = {"a loop's queue", release_spare};

static spare *spare_of(evi_context *context)
{
    spare *found = evi_object_of_kind(context, &spare_kind),
          *created = found ? NULL : calloc(1, sizeof *created);
    evi_error ignored;
    evi_error_init(&ignored, NULL);
    return created && evi_object_add(context, &created->object, &spare_kind, &ignored) ? created : found;
}

bool evi_stretch_open(evi_context *context, evi_controller *c)
{
    const evi_node *node = evi_dag_find(&context->graph, c->node);
    spare *kept = evi_object_of_kind(context, &spare_kind);
    bool reuses = kept && kept->stretch && kept->stretch->queue.timing == node->queue->timing;
    evi_stretch *s = c->stretch = reuses ? kept->stretch : calloc(1, sizeof *s);
    if (!s)
        return evi_fail_host_memory(&c->error);
    s->node = (evi_node){.ticket = node->ticket,
                         .name = node->name,
                         .queue = &s->queue,
                         .events = s->events,
                         .blocks = node->blocks,
                         .block_count = node->block_count};
    if (reuses) {
        kept->stretch = NULL;
    } else {
        s->queue.context = context;
        s->queue.timing = node->queue->timing;
        s->queue.lanes_in_order = true;
        evi_small_vector_init(&s->queue.lanes);
    }
    return (reuses || evi_lanes_add(&s->queue, &c->error)) && evi_guesses_open(context, c);
}

void evi_stretch_close(evi_context *context, evi_controller *c, bool reusable)
{
    evi_stretch *s = c->stretch;
    if (!s)
        return;
    c->stretch = NULL;
    if (s->first_event)
        clReleaseEvent(s->first_event);
    s->first_event = NULL;
    evi_guesses_close(&s->guesses);
    spare *kept = reusable ? spare_of(context) : NULL;
    destroy(kept ? kept->stretch : s);
    if (kept)
        kept->stretch = s;
}

uint64_t evi_stretch_age(const evi_stretch *stretch)
{
    return (uint64_t)evi_os_now() - stretch->sent_at;
}

static void jump(const evi_context *context, evi_controller *c, const evi_command *command)
{
    if (command->jump <= 0 && context->closing)
        evi_error_set(&c->error, EVCL_ERROR_HANDLE, "the context was destroyed before the loop had ended");
    if (command->jump <= 0 && c->interrupted)
        evi_error_set(&c->error, EVCL_ERROR_INTERRUPTED, "the loop was interrupted");
    c->next = (size_t)(command - c->commands.items + command->jump);
}

static void count(const evi_context *context, evi_controller *c, const evi_command *command)
{
    uint64_t *rounds = c->words.items + command->first_word, *left = rounds + 1;
    evi_guesses_remember(&c->stretch->guesses, left);
    if (command->kind == EVI_COMMAND_COUNT)
        *left = *rounds;
    else if (command->kind == EVI_COMMAND_REPEAT && --*left)
        jump(context, c, command);
    else if (command->kind == EVI_COMMAND_LIMIT && (*left)-- == 0)
        evi_error_set(&c->error, EVCL_ERROR_LIMIT, "a loop had not ended after params.max_rounds rounds");
}

/* Ends the stretch with a download of the command's bytes. */
static void await(evi_stretch *s, const evi_command *command, void *host)
{
    s->awaited = command;
    s->flag = 0;
    if (!command->bytes || !host)
        return;
    s->commands[s->length] = *command;
    s->commands[s->length].kind = EVI_COMMAND_DOWNLOAD;
    s->commands[s->length++].host = host;
}

static bool may_join(const evi_controller *c, const evi_command *command)
{
    const evi_stretch *s = c->stretch;
    if (evi_is_host_step(command))
        return false;
    /* A driver may read the host's memory early, which an earlier download may write. */
    if (s->length && command->kind == EVI_COMMAND_UPLOAD && !command->private_host)
        return false;
    return !s->guesses.count || evi_may_follow_guess(c, command);
}

static void gather(const evi_context *context, evi_controller *c)
{
    evi_stretch *s = c->stretch;
    evi_guesses *guesses = &s->guesses;
    if (evi_is_host_step(&c->commands.items[c->next])) {
        s->length = evi_host_run_advance(&c->host, &c->commands.items[c->next], c->words.items, s->commands,
                                         &c->error);
        c->next += !c->host;
        return;
    }
    guesses->allowed &= !context->closing && !c->interrupted;
    for (int steps = 0;
         steps < MOST_STEPS && s->length < EVI_LONGEST_STRETCH && c->next < c->commands.count &&
         !s->awaited && c->error.status == EVCL_OK && may_join(c, &c->commands.items[c->next]);
         steps++) {
        const evi_command *command = &c->commands.items[c->next++];
        if (command->kind < EVI_COMMAND_TEST)
            s->commands[s->length++] = *command;
        else if (command->kind == EVI_COMMAND_JUMP)
            jump(context, c, command);
        else if (command->kind == EVI_COMMAND_PRINT)
            await(s, command, evi_line_make_room(&c->line, command, &c->error));
        else if (command->kind != EVI_COMMAND_TEST)
            count(context, c, command);
        else if (!evi_guess_test(c, command))
            await(s, command, &s->flag);
    }
    /* A guess with nothing behind it is only a dearer way to read the flag. */
    if (guesses->count && guesses->items[guesses->count - 1].length + 1 == s->length) {
        evi_guesses_undo(c, guesses->count - 1);
        await(s, &c->commands.items[c->next - 1], &s->flag);
    }
}

void evi_stretch_send(evi_context *context, evi_controller *c)
{
    evi_stretch *s = c->stretch;
    gather(context, c);
    const evi_batch batch = {s->commands, s->length, c->words.items, c->words.count};
    evi_error error;
    evi_error_init(&error, NULL);
    if (s->length && (!s->guesses.count || evi_guesses_arm(context, c)) &&
        !evi_enqueue(context, &s->node, &batch, NULL, &error))
        c->error = error;
    if (s->guesses.count)
        evi_guesses_disarm(c);
    context->counters.downloads += s->guesses.count != 0;
    context->counters.download_bytes += s->guesses.count ? sizeof s->guesses.wrong : 0;
    s->polls = 0;
    s->sent_at = (uint64_t)evi_os_now();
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

bool evi_stretch_collect(evi_context *context, evi_controller *c)
{
    evi_stretch *s = c->stretch;
    if (s->node.run && evi_node_state(context, &s->node) > CL_COMPLETE) /* only after a command was refused */
        return false;
    evi_run_leave(&s->node);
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
    if (c->error.status == EVCL_OK && evi_guesses_settle(c) && s->awaited) {
        if (s->awaited->kind == EVI_COMMAND_TEST)
            evi_follow_test(c, s->awaited, s->flag != 0);
        else
            evi_line_add(&c->line, c->words.items + s->awaited->first_word, &c->error);
    }
    evi_batch_count(&(evi_batch){.commands = s->commands, .count = s->length}, &context->counters);
    s->guesses.allowed = !s->length || evi_stretch_age(s) < LONG_STRETCH_NS;
    s->guesses.count = s->length = s->node.event_count = 0;
    s->node.fault = NULL;
    s->awaited = NULL;
    return true;
}
