/* Dead code elimination, from the last statement to the first. */
#include "graph/passes.h"

/* What the later statements do with a buffer. */
typedef struct future {
    bool reads;
    const evi_operand *replaced; /* before any of them reads it */
} future;

static bool covers(const evi_operand *outer, const evi_operand *inner)
{
    evi_range whole, part;
    return evi_same_sequence(outer, inner) ||
           (evi_array_extent(&outer->view, &whole) && evi_array_extent(&inner->view, &part) &&
            evi_array_fills(&outer->view, whole) && evi_range_covers(whole, part));
}

static bool is_seen(const evi_graph *graph, const future *futures, const evi_operand *target)
{
    const future *later = &futures[evi_buffer_index(graph, target->buffer)];
    return (later->reads || evi_buffer_outlives(graph, target->buffer)) &&
           !(later->replaced && covers(later->replaced, target));
}

/* False if nothing is left of it. */
static bool keep_seen_writes(evi_graph *graph, const future *futures, evi_statement *statement)
{
    int seen = 0;
    for (int i = 0; i < statement->write_count; i++)
        if (is_seen(graph, futures, &statement->writes[i].target)) {
            if (!statement->opaque)
                statement->writes[seen] = statement->writes[i];
            seen++;
        }
    if (statement->opaque || seen == statement->write_count)
        return seen || (statement->opaque && statement->opaque->can_fail);
    statement->write_count = seen;
    return seen && evi_statement_find_reads(graph, statement);
}

bool evi_pass_prune(evi_graph *graph)
{
    future *futures = evi_graph_for_each_buffer(graph, sizeof *futures);
    evi_statement *statements = graph->statements.items;
    size_t first_kept = graph->statements.count;
    for (size_t at = first_kept; futures && at-- > 0;) {
        evi_statement statement = statements[at];
        if (!keep_seen_writes(graph, futures, &statement))
            continue;
        for (const evi_write *write = statement.writes; write < statement.writes + statement.write_count;
             write++)
            if (!write->in_place && !statement.is_shortcut)
                futures[evi_buffer_index(graph, write->target.buffer)].replaced = &write->target;
        for (int i = 0; i < statement.read_count; i++) {
            future *later = &futures[evi_buffer_index(graph, statement.reads[i]->buffer)];
            later->reads = true;
            if (later->replaced && evi_operands_overlap(later->replaced, statement.reads[i]))
                later->replaced = NULL;
        }
        statements[--first_kept] = statement;
    }
    if (futures)
        evi_vector_splice(&graph->statements, 0, first_kept, 0);
    return evi_call_ok(graph->call);
}
