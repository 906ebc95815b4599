/* Cutting a program's graph where the device branches. */
#include "lang/flow.h"

/* With no `places` it marks the buffers as kept; otherwise it gives them their new indices. */
/* NOLINTNEXTLINE(misc-no-recursion): a value has a bounded depth */
static void visit(evi_graph *graph, evi_value *value, const int *places)
{
    if (!value || value->stamp == graph->last_stamp)
        return;
    value->stamp = graph->last_stamp;
    for (int i = 0; i < value->count; i++)
        visit(graph, value->items[i], places);
    evi_storage *storage = value->storage;
    if (!storage || storage->stamp == graph->last_stamp || storage->buffer < EVI_FIRST_VIRTUAL_BUFFER)
        return;
    storage->stamp = graph->last_stamp;
    if (places)
        storage->buffer = places[storage->buffer - EVI_FIRST_VIRTUAL_BUFFER];
    else
        evi_graph_buffer(graph, storage->buffer)->kept = true;
}

static void visit_all(evi_machine *m, evi_value *also, const int *places)
{
    evi_graph *graph = &m->graph;
    graph->last_stamp++;
    visit(graph, also, places);
    for (size_t i = 0; i < m->stack.count; i++)
        visit(graph, m->stack.items[i], places);
    for (size_t i = 0; i < m->slot_count; i++) {
        visit(graph, m->slots[i].value, places);
        visit(graph, m->slots[i].bound, places);
    }
    for (size_t p = 0; p < m->paths.count; p++)
        for (size_t i = 0; i <= m->slot_count; i++)
            visit(graph, m->paths.items[p].values[i].value, places);
}

void evi_keep_reachable(evi_machine *m)
{
    visit_all(m, NULL, NULL);
}

/* A kept buffer gets memory now even if nothing has written it. Inside a loop it could take that of a
 * temporary, which the next round writes. The rest are forgotten, since passes take time for each. */
static bool settle_buffers(evi_machine *m, evi_value *also)
{
    evi_graph *graph = &m->graph;
    evi_call *call = m->call;
    evi_virtual_buffer *buffers = graph->buffers.items;
    int *places = evi_graph_allocate(graph, (graph->buffers.count + 1) * sizeof *places), kept = 0;
    for (int i = 0; evi_call_ok(call) && i < (int)graph->buffers.count; i++)
        if (buffers[i].kept) {
            int real = evi_graph_place(graph, &(evi_operand){.buffer = EVI_FIRST_VIRTUAL_BUFFER + i}).buffer;
            places[i] = EVI_FIRST_VIRTUAL_BUFFER + kept;
            buffers[kept++] = (evi_virtual_buffer){.bytes = buffers[i].bytes, .real = real};
        } else if (buffers[i].real >= 0) {
            call->buffers.items[buffers[i].real].held = false;
        }
    if (!evi_call_ok(call))
        return false;
    graph->buffers.count = (size_t)kept;
    visit_all(m, also, places);
    for (size_t i = 0; i < call->buffers.count; i++)
        if (!call->buffers.items[i].held)
            evi_call_discard(call, (int)i);
    return true;
}

bool evi_cut(evi_machine *m, evi_value *also)
{
    evi_graph *graph = &m->graph;
    m->cuts++;
    if (m->rehearsing && !m->probes)
        graph->statements.count = 0;
    if (evi_is_dry(m) || !evi_call_ok(m->call))
        return evi_call_ok(m->call);
    /* Nothing outlives the launch that the passes allocate. */
    const evi_arena lasting = graph->memory;
    size_t origin = graph->origin;
    graph->memory = (evi_arena){0};
    visit_all(m, also, NULL);
    bool launched = evi_graph_optimise(graph) && evi_graph_launch(graph) && settle_buffers(m, also);
    evi_arena_release(&graph->memory);
    graph->memory = lasting;
    graph->origin = origin;
    return launched;
}
