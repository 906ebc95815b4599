/* The statements of recorded calls: kept with each step, and joined into one graph for each group. */
#include "graph/grouping.h"
#include "graph/passes.h"

/* Host memory can change behind another buffer. */
static bool can_be_fused(const evi_graph *graph)
{
    const evi_call *call = graph->call;
    for (size_t i = 0; i < call->buffers.count; i++)
        if (call->buffers.items[i].block && call->buffers.items[i].block->host)
            return false;
    for (size_t i = 0; i < graph->statements.count; i++)
        if (graph->statements.items[i].opaque)
            return false;
    return graph->statements.count && !call->commands.count;
}

bool evi_graph_finish(evi_graph *graph)
{
    evi_step *step = graph->call->step;
    evi_recorded_graph *kept = step && can_be_fused(graph) ? evi_graph_allocate(graph, sizeof *kept) : NULL;
    if (kept)
        *kept = (evi_recorded_graph){
            graph->statements.count, graph->buffers.count,
            evi_graph_copy(graph, graph->statements.items, graph->statements.count * sizeof(evi_statement)),
            evi_graph_copy(graph, graph->buffers.items, graph->buffers.count * sizeof(evi_virtual_buffer))};
    for (size_t i = 0; kept && kept->statements && i < kept->count; i++) /* passes change the lists */
        kept->statements[i].writes = evi_graph_copy(graph, kept->statements[i].writes, sizeof(evi_write));
    if ((graph->statements.count > 1 && !evi_graph_optimise(graph)) || !evi_graph_launch(graph))
        return false;
    if (kept) {
        step->graph = kept;
        step->memory = graph->memory;
        graph->memory = (evi_arena){0};
    }
    return true;
}

typedef struct joiner {
    evi_graph graph;
    const evi_recording *recording;
    int *buffers;      /* for each of the recording's, the graph's that stands for its present array, or 0 */
    size_t end;        /* the position of the group's last step */
    int first_private; /* the graph's buffer for the first virtual one of the step at hand */
} joiner;

/* A new array may have the memory of a freed one. They must be one buffer, or passes would miss the overlap.
 */
static int buffer_over(evi_graph *graph, int real, uint64_t bytes)
{
    for (size_t i = 0; real >= 0 && i < graph->buffers.count; i++)
        if (graph->buffers.items[i].real == real)
            return EVI_FIRST_VIRTUAL_BUFFER + (int)i;
    return evi_call_add_virtual(graph->call, bytes);
}

/* An array that is made and freed within the group is a temporary. Any other keeps its memory. */
static void adopt_buffers(joiner *j, const evi_placed_step *placed)
{
    evi_call *call = j->graph.call;
    const evi_step *step = placed->step;
    for (size_t i = 0; i < step->accesses.count && evi_call_ok(call); i++) {
        const evi_call_access *access = &step->accesses.items[i];
        size_t recorded = step->buffers.items[access->buffer];
        bool claims = access->kind == EVI_CLAIMS;
        if (!claims && j->buffers[recorded])
            continue;
        bool is_temporary = claims && placed->lives[i].last_use <= j->end;
        int real = is_temporary ? EVI_NO_BUFFER
                                : evi_call_add_block(call, j->recording->buffers.items[recorded].block);
        j->buffers[recorded] = buffer_over(&j->graph, real, (uint64_t)access->range.end);
        evi_virtual_buffer *added = evi_graph_buffer(&j->graph, j->buffers[recorded]);
        if (added && !is_temporary) {
            added->real = real;
            added->kept = placed->lives[i].last_read > j->end;
        }
    }
    j->first_private = EVI_FIRST_VIRTUAL_BUFFER + (int)j->graph.buffers.count;
    for (size_t i = 0; i < step->graph->buffer_count; i++)
        evi_call_add_virtual(call, step->graph->buffers[i].bytes);
}

static evi_operand adopted(const joiner *j, const evi_step *step, evi_operand operand)
{
    if (operand.buffer >= EVI_FIRST_VIRTUAL_BUFFER)
        operand.buffer = j->first_private + (operand.buffer - EVI_FIRST_VIRTUAL_BUFFER);
    else if (operand.buffer >= 0)
        operand.buffer = j->buffers[step->buffers.items[operand.buffer]];
    return operand;
}

static bool adopt_statement(joiner *j, const evi_step *step, evi_statement statement)
{
    const evi_term *images[EVI_MAX_STREAMS];
    for (int i = 0; i < statement.read_count; i++) {
        const evi_operand read = adopted(j, step, *statement.reads[i]);
        images[i] = evi_term_load(&j->graph, &read);
    }
    if (!evi_statement_substitute(&j->graph, &statement, images))
        return false;
    statement.writes->target = adopted(j, step, statement.writes->target);
    return evi_statement_find_reads(&j->graph, &statement) && evi_graph_add(&j->graph, statement);
}

static bool has_access(const evi_call *call, int buffer, evi_range range, evi_access_kind kind)
{
    for (const evi_call_access *access = call->accesses.items;
         access < call->accesses.items + call->accesses.count; access++)
        if (access->buffer == buffer && (access->kind == kind || evi_access_overwrites(access)) &&
            evi_range_covers(access->range, range))
            return true;
    return false;
}

static void declare(evi_graph *graph, const evi_operand *operand, bool write)
{
    const evi_virtual_buffer *buffer = evi_graph_buffer(graph, operand->buffer);
    evi_range range;
    evi_array_extent(&operand->view, &range);
    evi_access_kind kind = !write                                   ? EVI_READS
                           : evi_array_fills(&operand->view, range) ? EVI_OVERWRITES
                                                                    : EVI_UPDATES;
    if (buffer && buffer->real >= 0 && !has_access(graph->call, buffer->real, range, kind))
        evi_call_add_access(graph->call, buffer->real, range, kind);
}

bool evi_plan_group(evi_call *call, const evi_recording *recording, const evi_placed_step *steps,
                    size_t count, int *scratch)
{
    joiner j = {.recording = recording, .buffers = scratch, .end = steps[count - 1].position};
    evi_graph_begin(&j.graph, call);
    j.graph.last_stamp = UINT64_C(1) << 32; /* beyond those in the steps' terms */
    for (const evi_placed_step *placed = steps; placed < steps + count && evi_call_ok(call); placed++) {
        if (!placed->is_needed)
            continue;
        adopt_buffers(&j, placed);
        for (size_t i = 0; i < placed->step->graph->count && evi_call_ok(call); i++)
            adopt_statement(&j, placed->step, placed->step->graph->statements[i]);
    }
    for (const evi_placed_step *placed = steps; placed < steps + count; placed++)
        for (size_t i = 0; i < placed->step->buffers.count; i++)
            scratch[placed->step->buffers.items[i]] = 0;
    const evi_statement *statements = evi_graph_optimise(&j.graph) ? j.graph.statements.items : NULL;
    for (size_t at = 0; statements && at < j.graph.statements.count; at++) {
        for (int i = 0; i < statements[at].read_count; i++)
            declare(&j.graph, statements[at].reads[i], false);
        for (int i = 0; i < statements[at].write_count; i++)
            declare(&j.graph, &statements[at].writes[i].target, true);
    }
    bool planned = evi_graph_launch(&j.graph);
    evi_graph_release(&j.graph);
    return planned;
}
