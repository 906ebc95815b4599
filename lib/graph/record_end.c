/* Ending a recording: each group of plain calls becomes one step with fused kernels. */
#include <evcl/replay.h>

#include "graph/grouping.h"

/* NULL after an error. */
static evi_step *fuse_group(evi_call *ending, evi_recording *recording, const evi_placed_step *group,
                            size_t count, int *scratch)
{
    evi_call call;
    evi_call_init(&call, ending->error.operation, ending->queue);
    size_t edges = 0;
    for (size_t i = 0; i < count; i++)
        edges += group[i].step->node->dependency_count;
    const evi_step *last = group[count - 1].step;
    evi_step *step = call.step = evi_step_create();
    if (!step || !(step->node = evi_node_create(&recording->graph,
                                                count > 1 ? "evcl_fused" : last->node->name, 0, edges, 0))) {
        evi_error_set_host_memory(&call.error);
    } else if (evi_plan_group(&call, recording, group, count, scratch) &&
               evi_recording_keep_plan(recording, &call)) {
        step->summary = last->summary;
        for (const evi_placed_step *member = group; member < group + count; member++)
            for (size_t i = 0; i < member->step->node->dependency_count; i++)
                step->node->dependencies[step->node->dependency_count++] =
                    member->step->node->dependencies[i];
        call.step = NULL;
    }
    if (!evi_call_ok(&call) && evi_call_ok(ending))
        ending->error = call.error;
    evi_call_release(&call);
    return evi_call_ok(&call) ? step : NULL;
}

/* `places` has, for each recorded step, the new place plus 1 of its group. */
static void renumber_edges(evi_step *const *steps, size_t place, const size_t *places)
{
    evi_node *node = steps[place]->node;
    size_t kept = 0;
    node->stamp = 0;
    for (size_t i = 0; i < node->dependency_count; i++) {
        size_t earlier = places[node->dependencies[i].serial - 1];
        if (earlier == place + 1 || steps[earlier - 1]->node->stamp == place + 1)
            continue;
        steps[earlier - 1]->node->stamp = place + 1;
        steps[earlier - 1]->has_dependents = true;
        node->dependencies[kept++].serial = earlier;
    }
    node->dependency_count = kept;
}

/* After an error, the steps that are left are only fit to be released. */
static void replace_groups(evi_call *call, evi_recording *recording, const evi_placed_step *placed,
                           size_t *places, int *scratch)
{
    size_t total = recording->steps.count;
    recording->steps.count = 0;
    for (size_t begin = 0, end = 0; begin < total; begin = end) {
        for (; end < total && placed[end].group == placed[begin].group; end++)
            places[placed[end].step->node->ticket.serial - 1] = recording->steps.count + 1;
        evi_step *step = placed[begin].step;
        if (end - begin > 1 || !placed[begin].is_needed) {
            step =
                evi_call_ok(call) ? fuse_group(call, recording, placed + begin, end - begin, scratch) : NULL;
            for (size_t i = begin; i < end; i++)
                evi_step_destroy(placed[i].step);
        }
        if (step)
            recording->steps.items[recording->steps.count++] = step;
        if (step && evi_call_ok(call))
            renumber_edges(recording->steps.items, recording->steps.count - 1, places);
    }
}

static bool fuse(evi_call *call, evi_recording *recording)
{
    evi_arena memory = {0};
    evi_placed_step *placed = evi_group_steps(recording, &memory);
    size_t *places = evi_arena_allocate(&memory, recording->steps.count * sizeof *places);
    int *scratch = evi_arena_allocate(&memory, recording->buffers.count * sizeof *scratch);
    if (placed && places && scratch)
        replace_groups(call, recording, placed, places, scratch);
    else
        evi_error_set_host_memory(&call->error);
    evi_arena_release(&memory);
    return evi_call_ok(call);
}

evcl_status evcl_record_end(evcl_queue *q, evcl_recording **recording)
{
    evi_call call;
    evi_call_begin(&call, __func__, q, NULL, NULL);
    evi_recording *ended = call.queue ? call.queue->recording : NULL;
    if (!ended || ended->poisoned)
        evi_error_set(&call.error, EVCL_ERROR_ARGUMENT,
                      ended ? "a call was refused while it was recording" : "the queue is not recording");
    if (recording)
        *recording = NULL;
    if (ended)
        call.queue->recording = NULL;
    if (ended && recording && evi_call_ok(&call)) {
        evi_recording_close(ended);
        if (fuse(&call, ended)) {
            evi_recording_release_unused(call.context, ended);
            *recording = evi_object_add(call.context, &ended->object, &evi_recording_kind, &call.error);
            ended = NULL;
        }
    }
    evi_object_drop(call.context, ended);
    evi_call_conclude(&call, (evi_ticket){0});
    return evi_error_report(&call.error);
}
