/* Copy propagation, and the elimination of common subexpressions. */
#include "graph/passes.h"

#include <evcl/view.h>
#include <string.h>

enum {
    FIRST_BUCKETS = 64,
    LOOK_BACK = 256 /* statements, for an equal opaque one */
};

/* The load that gives the same values, if they come from a copy of memory that is still as it was. */
static const evi_term *original_of(evi_graph *graph, const evi_writes *writes, const evi_operand *read)
{
    size_t writer = evi_last_writer(writes, read);
    const evi_statement *copy = writer ? &graph->statements.items[writer - 1] : NULL;
    bool is_copy = copy && !copy->opaque && !copy->is_shortcut && copy->writes->term->kind == EVI_TERM_LOAD;
    const evi_term *original =
        is_copy && evi_reads_are_unchanged(writes, writer) ? evi_term_through(graph, read, copy) : NULL;
    return original && original->kind == EVI_TERM_LOAD ? original : NULL;
}

static bool has_results_intact(const evi_writes *writes, size_t writer)
{
    const evi_statement *statement = &writes->graph->statements.items[writer - 1];
    for (int i = 0; i < statement->write_count; i++)
        if (statement->writes[i].in_place || evi_last_writer(writes, &statement->writes[i].target) != writer)
            return false;
    return evi_reads_are_unchanged(writes, writer);
}

/* Makes the statement copy the results of an equal one. */
static bool copy_results(evi_graph *graph, evi_statement *statement, const evi_statement *earlier, int result)
{
    evi_write *write = &statement->writes[result];
    *write =
        (evi_write){.target = write->target, .term = evi_term_load(graph, &earlier->writes[result].target)};
    *statement = (evi_statement){.shape = evi_array_shape(&write->target.view),
                                 .write_count = 1,
                                 .writes = write,
                                 .origin = statement->origin};
    return write->term && evi_statement_find_reads(graph, statement);
}

static bool add(evi_graph *graph, evi_writes *writes, const evi_statement *statement)
{
    graph->origin = statement->origin;
    return evi_graph_add(graph, *statement) && evi_writes_add(writes, graph, graph->statements.count - 1);
}

static bool share_terms(evi_graph *graph, evi_writes *writes, evi_statement statement)
{
    const evi_term *images[EVI_MAX_STREAMS];
    for (int i = 0; i < statement.read_count; i++)
        images[i] = original_of(graph, writes, statement.reads[i]);
    if (!evi_statement_substitute(graph, &statement, images) || !evi_statement_find_reads(graph, &statement))
        return false;
    const evi_term *term = statement.writes->term;
    size_t writer = term->arity ? term->notes->last_computed : 0;
    const evi_statement *earlier = writer ? &graph->statements.items[writer - 1] : NULL;
    if (earlier && !statement.is_shortcut && earlier->axes == statement.axes &&
        evi_same_shape(&earlier->shape, &statement.shape) && has_results_intact(writes, writer))
        return copy_results(graph, &statement, earlier, 0) && add(graph, writes, &statement);
    term->notes->last_computed = graph->statements.count + 1;
    return add(graph, writes, &statement);
}

static bool is_repeat(const evi_statement *a, const evi_statement *b)
{
    bool same = a->opaque && a->opaque->key && a->opaque->key_bytes == b->opaque->key_bytes &&
                a->read_count == b->read_count && a->write_count == b->write_count &&
                memcmp(a->opaque->key, b->opaque->key, a->opaque->key_bytes) == 0;
    for (int i = 0; same && i < a->read_count; i++)
        same = a->reads[i]->buffer == b->reads[i]->buffer &&
               evi_same_elements(&a->reads[i]->view, &b->reads[i]->view);
    return same;
}

static bool share_opaque(evi_graph *graph, evi_writes *writes, evi_statement statement)
{
    for (int i = 0; statement.opaque->key && i < statement.read_count; i++) {
        const evi_term *original = original_of(graph, writes, statement.reads[i]);
        evi_operand *read = original ? evi_graph_copy(graph, original->source, sizeof *read) : NULL;
        if (!read)
            continue;
        read->view = evcl_broadcast_to(read->view, evi_array_shape(&statement.reads[i]->view));
        read->view.flags = statement.reads[i]->view.flags;
        statement.reads[i] = read;
    }
    size_t count = graph->statements.count;
    for (size_t writer = count; statement.opaque->key && writer > count - EVI_MIN(count, LOOK_BACK);
         writer--) {
        if (!is_repeat(&graph->statements.items[writer - 1], &statement) ||
            !has_results_intact(writes, writer))
            continue;
        for (int i = 0; i < statement.write_count; i++) {
            evi_statement copy = statement;
            if (!copy_results(graph, &copy, &graph->statements.items[writer - 1], i) ||
                !add(graph, writes, &copy))
                return false;
        }
        return true;
    }
    return add(graph, writes, &statement);
}

bool evi_pass_share(evi_graph *graph)
{
    size_t count = graph->statements.count;
    const evi_statement *given = evi_graph_copy(graph, graph->statements.items, count * sizeof *given);
    evi_writes writes;
    graph->statements.count = graph->buckets.count = graph->term_count = 0;
    if (!evi_vector_reserve(&graph->buckets, FIRST_BUCKETS))
        return evi_fail_host_memory(&graph->call->error);
    memset(graph->buckets.items, 0, (graph->buckets.count = FIRST_BUCKETS) * sizeof(evi_term *));
    bool shared = evi_writes_begin(&writes, graph);
    for (size_t i = 0; shared && i < count; i++)
        shared = (given[i].opaque ? share_opaque : share_terms)(graph, &writes, given[i]);
    return shared;
}
