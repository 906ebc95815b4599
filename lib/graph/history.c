#include "graph/passes.h"

enum {
    LOOK_BACK = 64 /* writes to one buffer; any earlier one is taken to overlap */
};

typedef struct evi_past_write {
    const evi_operand *target;
    size_t writer;
    const struct evi_past_write *earlier;
} past_write;

bool evi_writes_begin(evi_writes *writes, evi_graph *graph)
{
    *writes = (evi_writes){graph, evi_graph_for_each_buffer(graph, sizeof(past_write *))};
    return writes->latest;
}

bool evi_writes_add(evi_writes *writes, evi_graph *graph, size_t statement)
{
    const evi_statement *added = &graph->statements.items[statement];
    for (const evi_write *write = added->writes; write < added->writes + added->write_count; write++) {
        past_write **latest = &writes->latest[evi_buffer_index(graph, write->target.buffer)];
        *latest =
            evi_graph_copy(graph, &(past_write){&write->target, statement + 1, *latest}, sizeof **latest);
    }
    return evi_call_ok(graph->call);
}

size_t evi_last_writer(const evi_writes *writes, const evi_operand *operand)
{
    const past_write *past = operand->buffer < 0 || evi_array_size(&operand->view) == 0
                                 ? NULL
                                 : writes->latest[evi_buffer_index(writes->graph, operand->buffer)];
    for (int seen = 0; past && seen < LOOK_BACK && !evi_operands_overlap(past->target, operand); seen++)
        past = past->earlier;
    return past ? past->writer : 0;
}

bool evi_reads_are_unchanged(const evi_writes *writes, size_t writer)
{
    const evi_statement *statement = &writes->graph->statements.items[writer - 1];
    for (int i = 0; i < statement->read_count; i++)
        if (evi_last_writer(writes, statement->reads[i]) >= writer)
            return false;
    return true;
}
