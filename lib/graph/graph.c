#include "graph/passes.h"

#include "base/scalar.h"
#include "ir/promote.h"
#include "launch/device_checks.h"

#include <assert.h>
#include <string.h>

enum {
    MOST_BYTES = 1 << 30
};

void evi_graph_begin(evi_graph *graph, evi_call *call)
{
    *graph =
        (evi_graph){.call = call,
                    .largest_arguments = call->context ? call->context->device.largest_arguments : SIZE_MAX};
    evi_small_vector_init(&graph->statements);
    call->graph = graph;
    call->virtual_buffers = &graph->buffers;
}

void evi_graph_release(evi_graph *graph)
{
    graph->call->graph = NULL;
    graph->call->virtual_buffers = NULL;
    evi_vector_free(&graph->statements);
    evi_vector_free(&graph->buffers);
    evi_vector_free(&graph->buckets);
    evi_arena_release(&graph->memory);
}

void *evi_graph_allocate(evi_graph *graph, size_t bytes)
{
    void *memory = evi_call_ok(graph->call) && graph->memory.bytes < MOST_BYTES
                       ? evi_arena_allocate(&graph->memory, bytes)
                       : NULL;
    if (!memory)
        evi_error_set_host_memory(&graph->call->error);
    return memory;
}

void *evi_graph_copy(evi_graph *graph, const void *data, size_t bytes)
{
    void *copy = evi_graph_allocate(graph, bytes);
    return copy && bytes ? memcpy(copy, data, bytes) : copy;
}

void *evi_graph_for_each_buffer(evi_graph *graph, size_t entry_bytes)
{
    return evi_graph_allocate(graph, (1 + graph->buffers.count + graph->call->buffers.count) * entry_bytes);
}

/* NOLINTNEXTLINE(misc-no-recursion): a term fits a kernel, which bounds its depth */
static void list_loads(const evi_graph *graph, const evi_term *term, const evi_operand **reads, int *count)
{
    if (!evi_term_visit(graph, term))
        return;
    if (evi_term_reads(term)) {
        assert(*count < EVI_MAX_STREAMS);
        reads[(*count)++] = term->source;
    }
    for (int i = 0; i < term->arity; i++)
        list_loads(graph, term->arguments[i], reads, count);
}

bool evi_statement_find_reads(evi_graph *graph, evi_statement *statement)
{
    const evi_operand *reads[EVI_MAX_STREAMS];
    statement->read_count = 0;
    statement->reduces = statement->multiplies = false;
    graph->last_stamp++;
    for (int i = 0; i < statement->write_count; i++) {
        assert(statement->writes[i].term->dtype == statement->writes[i].target.view.dtype);
        list_loads(graph, statement->writes[i].term, reads, &statement->read_count);
        statement->reduces |= statement->writes[i].term->reduces;
        statement->multiplies |= statement->writes[i].term->multiplies;
    }
    return (statement->reads = evi_graph_copy(graph, reads, (size_t)statement->read_count * sizeof(void *)));
}

bool evi_statement_substitute(evi_graph *graph, evi_statement *statement, const evi_term *const *images)
{
    evi_write *writes =
        evi_graph_copy(graph, statement->writes, (size_t)statement->write_count * sizeof *writes);
    for (int i = 0; writes && i < statement->write_count; i++)
        writes[i].term = evi_term_substitute(graph, writes[i].term, statement, images);
    if (!evi_call_ok(graph->call))
        return false;
    statement->writes = writes;
    return true;
}

bool evi_graph_add(evi_graph *graph, evi_statement statement)
{
    statement.origin = graph->origin;
    return evi_call_ok(graph->call) &&
           (evi_vector_push(&graph->statements, statement) || evi_fail_host_memory(&graph->call->error));
}

bool evi_graph_rewrite(evi_graph *graph, evi_replacer *replace, void *data)
{
    const size_t count = graph->statements.count;
    const evi_statement *given = evi_graph_copy(graph, graph->statements.items, count * sizeof *given);
    graph->statements.count = 0;
    for (size_t i = 0; given && i < count && evi_call_ok(graph->call); i++) {
        graph->origin = given[i].origin;
        if (!replace(graph, &given[i], data))
            evi_graph_add(graph, given[i]);
    }
    return evi_call_ok(graph->call);
}

bool evi_graph_reduce(evi_graph *graph, const evi_operand *target, const evi_term *term,
                      const evcl_shape *shape, evi_axis_set axes)
{
    const evi_write write = {.target = *target, .term = evi_term_cast(graph, term, target->view.dtype)};
    if (!write.term || evi_array_size(&target->view) == 0)
        return write.term;
    evi_statement statement = {.shape = *shape,
                               .axes = axes,
                               .write_count = 1,
                               .writes = evi_graph_copy(graph, &write, sizeof write)};
    return statement.writes && evi_statement_find_reads(graph, &statement) && evi_graph_add(graph, statement);
}

bool evi_graph_store(evi_graph *graph, const evi_operand *target, const evi_term *term)
{
    const evcl_shape shape = evi_array_shape(&target->view);
    return evi_graph_reduce(graph, target, term, &shape, 0);
}

bool evi_graph_offer(evi_graph *graph, const evi_operand *target, const evi_term *term)
{
    const size_t before = graph->statements.count;
    const bool stored = evi_graph_store(graph, target, term);
    if (graph->statements.count > before)
        graph->statements.items[before].is_shortcut = true;
    return stored;
}

typedef struct range_check {
    evi_opaque opaque;
    evi_operand numbers;
    const evi_operand *read;
    evcl_array argument, *input;
    evcl_dtype dtype;
} range_check;

static bool plan_range_check(evi_call *call, const evi_opaque *self)
{
    const range_check *check = (const range_check *)self;
    const evi_operand numbers = evi_nested_operand(&check->argument);
    return evi_check_fits_on_device(call, &numbers, check->dtype);
}

bool evi_graph_check_fits(evi_graph *graph, const evi_operand *numbers, evcl_dtype dtype)
{
    /* A scalar is checked on the host, and a variable by each replay. */
    if (evi_is_scalar(&numbers->view) || !evi_may_not_fit(numbers->view.dtype, dtype))
        return evi_call_ok(graph->call);
    range_check *check = evi_graph_allocate(graph, sizeof *check);
    if (!check)
        return false;
    *check = (range_check){.opaque = {.plan = plan_range_check,
                                      .name = "range check",
                                      .inputs = &check->input,
                                      .can_fail = true},
                           .numbers = *numbers,
                           .read = &check->numbers,
                           .input = &check->argument,
                           .dtype = dtype};
    return evi_graph_add(graph,
                         (evi_statement){.opaque = &check->opaque, .read_count = 1, .reads = &check->read});
}

const evi_term *evi_graph_read(evi_graph *graph, const evi_operand *operand, evcl_dtype dtype)
{
    return !evi_is_weak_integer(&operand->view) || evi_graph_check_fits(graph, operand, dtype)
               ? evi_term_cast(graph, evi_term_load(graph, operand), dtype)
               : NULL;
}
