/* From statements to commands. A virtual buffer gets memory at its first use, and gives it up after its last.
 */
#include "graph/passes.h"

#include "graph/summary.h"

evi_operand evi_graph_place(evi_graph *graph, const evi_operand *operand)
{
    evi_virtual_buffer *buffer = evi_graph_buffer(graph, operand->buffer);
    if (!buffer)
        return *operand;
    if (buffer->real < 0)
        buffer->real = evi_call_hold_buffer(graph->call, buffer->bytes, buffer->is_output);
    return (evi_operand){operand->view, buffer->real};
}

static bool launch_opaque(evi_graph *graph, const evi_statement *statement, bool knows_outputs)
{
    evi_call *call = graph->call;
    evi_placement places[EVCL_MAX_DIMS + 1] = {0}, *next = places;
    for (int i = 0; i < statement->read_count; i++) {
        const evi_operand read = evi_graph_place(graph, statement->reads[i]);
        *statement->opaque->inputs[i] = evi_nested_array(&read);
    }
    for (const evi_write *write = statement->writes; write < statement->writes + statement->write_count;
         write++)
        if (!write->in_place && knows_outputs)
            *next++ = (evi_placement){write->argument, evi_graph_place(graph, &write->target)};
    evcl_array *out = call->out;
    bool nested = call->nested;
    call->nested = true;
    call->places = places;
    statement->opaque->plan(call, statement->opaque);
    call->places = NULL;
    call->nested = nested;
    call->out = out;
    return evi_call_ok(call);
}

static void release(const evi_graph *graph, evi_virtual_buffer *buffer)
{
    if (buffer->kept || buffer->real < 0)
        return;
    graph->call->buffers.items[buffer->real].held = false;
    buffer->real = EVI_NO_BUFFER;
}

/* That includes what a plan has made for itself. */
static void discard_unheld(evi_call *call)
{
    for (size_t i = 0; i < call->buffers.count; i++)
        if (!call->buffers.items[i].held)
            evi_call_discard(call, (int)i);
}

static const evi_operand *operand_of(const evi_statement *statement, int index)
{
    return index < statement->read_count ? statement->reads[index]
                                         : &statement->writes[index - statement->read_count].target;
}

bool evi_graph_launch(evi_graph *graph)
{
    evi_call *call = graph->call;
    const evi_statement *statements = graph->statements.items;
    size_t count = graph->statements.count;
    for (size_t at = 0; graph->buffers.count && at < count; at++)
        for (int i = 0; i < statements[at].read_count + statements[at].write_count; i++)
            if (evi_graph_buffer(graph, operand_of(&statements[at], i)->buffer))
                evi_graph_buffer(graph, operand_of(&statements[at], i)->buffer)->last_use = &statements[at];

    call->graph = NULL;
    call->virtual_buffers = NULL;
    for (const evi_statement *statement = statements; statement < statements + count; statement++) {
        const size_t first_command = call->commands.count;
        graph->origin = statement->origin;
        if (!evi_call_ok(call) ||
            !(statement->opaque ? launch_opaque(graph, statement, true)
                                : statement->is_shortcut || evi_launch_terms(graph, statement)))
            break;
        if (graph->summary)
            evi_summarise(graph, statement, statement + 1 < statements + count ? statement + 1 : NULL,
                          first_command);
        for (int i = 0; graph->buffers.count && i < statement->read_count + statement->write_count; i++) {
            evi_virtual_buffer *buffer = evi_graph_buffer(graph, operand_of(statement, i)->buffer);
            if (buffer && buffer->last_use == statement)
                release(graph, buffer);
        }
        if (count > 1)
            discard_unheld(call);
    }
    call->graph = graph;
    call->virtual_buffers = &graph->buffers;
    graph->statements.count = graph->buckets.count = 0;
    return evi_call_ok(call);
}

bool evi_graph_launch_now(evi_graph *graph, const evi_statement *statement)
{
    evi_call *call = graph->call;
    for (size_t i = 0; i < graph->buffers.count; i++)
        release(graph, &graph->buffers.items[i]);
    discard_unheld(call);
    call->graph = NULL;
    call->virtual_buffers = NULL;
    launch_opaque(graph, statement, false);
    call->graph = graph;
    call->virtual_buffers = &graph->buffers;
    for (const evi_write *write = statement->writes;
         evi_call_ok(call) && write < statement->writes + statement->write_count; write++) {
        evi_operand result = evi_nested_operand(write->argument);
        if (write->in_place || result.buffer < 0)
            continue;
        int real = result.buffer;
        result.buffer = evi_call_add_virtual(call, evcl_nbytes(result.view));
        if (result.buffer >= 0)
            evi_graph_buffer(graph, result.buffer)->real = real;
        *write->argument = evi_nested_array(&result);
    }
    for (size_t i = 0; i < graph->buffers.count; i++)
        graph->buffers.items[i].kept = false;
    return evi_call_ok(call);
}
