/* From the terms of one statement to a task, or to a product with its maps. */
#include "graph/passes.h"

#include "launch/copy.h"
#include "launch/device_checks.h"
#include "launch/product.h"

#include <assert.h>
#include <evcl/view.h>

typedef struct builder {
    evi_graph *graph;
    int operand_count;
    evi_operand operands[2 * EVI_MAX_STREAMS];
    evi_task *task;
    const evi_term *whole, *product, *loads[2]; /* of a statement that multiplies */
} builder;

static const evi_operand *operand_for(builder *b, const evi_operand *operand)
{
    assert(b->operand_count < (int)EVI_COUNT(b->operands));
    b->operands[b->operand_count] = evi_graph_place(b->graph, operand);
    return &b->operands[b->operand_count++];
}

/* Notes when a row kernel knows the term, and whether it varies along a row. */
static void place_in_sweeps(const builder *b, const evi_term *term)
{
    evi_notes *notes = term->notes;
    const evcl_array *view =
        evi_term_reads(term) && term->kind != EVI_TERM_ARRAY ? &term->source->view : &(evcl_array){0};
    notes->sweeps = 0;
    notes->per_row = true;
    for (int axis = 0; axis < view->ndim; axis++)
        notes->per_row &=
            view->shape[axis] == 1 || !evi_has_axis(b->task->reduced, axis + b->task->loop.rank - view->ndim);
    for (int i = 0; i < term->arity; i++) {
        notes->sweeps = EVI_MAX(notes->sweeps, term->arguments[i]->notes->sweeps);
        notes->per_row &= term->kind == EVI_TERM_REDUCE || term->arguments[i]->notes->per_row;
    }
    notes->sweeps += term->kind == EVI_TERM_REDUCE;
}

/* The node of a built term, for each element. */
static evi_ref for_elements(const builder *b, const evi_term *term)
{
    const evi_notes *notes = term->notes;
    return b->task->sweeps && notes->per_row && notes->sweeps
               ? evi_body_add(&b->task->kernel.body, EVI_OP_BROADCAST, term->dtype, notes->node,
                              (evi_ref)(notes->sweeps - 1), 0)
               : notes->node;
}

static evi_ref build_reduction(const builder *b, const evi_term *term, const evi_ref *arguments)
{
    evi_kernel *kernel = &b->task->kernel;
    int first = kernel->form.field_count;
    evi_ref result = evi_reducer_build(term->reducer, b->task, arguments, term->arity);
    for (int f = first; b->task->sweeps && f < kernel->form.field_count; f++)
        kernel->fields[f].sweep = (uint16_t)(term->notes->sweeps - 1);
    return result;
}

/* Its arguments are built already. */
static evi_ref build_call(evi_task *task, const evi_term *call)
{
    evi_ref arguments[EVI_MAX_STREAMS];
    int count = 0;
    const evcl_dtype dtype = call->arguments[0]->dtype;
    for (const evi_term *list = call->arguments[0]; list; list = list->arguments[1]) {
        assert(count < EVI_MAX_STREAMS);
        arguments[count++] = list->arguments[0]->notes->node;
    }
    return evi_task_result(task, evi_task_call(task, call->function, dtype, arguments, count), 0);
}

static evi_walk walk_of(const evi_task *task, const evi_term *positions)
{
    evi_walk walk = {.offset = positions->source->view.offset};
    evi_broadcast_strides(&positions->source->view, task->loop.rank, walk.strides);
    return walk;
}

static evi_ref build_positions(evi_task *task, const evi_term *positions)
{
    const evi_walk walk = walk_of(task, positions);
    return evi_task_position(task, &walk, positions->dtype == EVCL_INT32 ? INT32_MAX : INT64_MAX);
}

/* Its two arguments make one stream. */
static evi_ref build_line(builder *b, const evi_term *line)
{
    const evi_walk walk = walk_of(b->task, line->arguments[1]);
    place_in_sweeps(b, line->arguments[0]);
    place_in_sweeps(b, line->arguments[1]);
    place_in_sweeps(b, line);
    return evi_task_read_line(b->task, operand_for(b, line->arguments[0]->source), &walk, line->inner_length);
}

/* NOLINTNEXTLINE(misc-no-recursion): a term fits a kernel, which bounds its depth */
static evi_ref build(builder *b, const evi_term *term)
{
    if (!evi_term_visit(b->graph, term))
        return term->notes->node;
    if (term->kind == EVI_TERM_LINE)
        return term->notes->node = build_line(b, term);
    evi_body *body = &b->task->kernel.body;
    evi_ref x[3] = {0};
    for (int i = 0; i < term->arity; i++)
        x[i] = build(b, term->arguments[i]);
    if (b->task->sweeps) {
        place_in_sweeps(b, term);
        for (int i = 0; i < term->arity && (!term->notes->per_row || term->kind == EVI_TERM_REDUCE); i++)
            x[i] = for_elements(b, term->arguments[i]);
    }
    switch (term->kind) {
    case EVI_TERM_LOAD:
        return term->notes->node = evi_task_read(b->task, operand_for(b, term->source), term->dtype);
    case EVI_TERM_POSITION:
        return term->notes->node = build_positions(b->task, term);
    case EVI_TERM_ARRAY:
        return term->notes->node = term->source->buffer == EVI_FAULT_BUFFER
                                       ? evi_task_faults(b->task)
                                       : evi_task_pointer(b->task, operand_for(b, term->source), false);
    case EVI_TERM_CALL:
        return term->notes->node = build_call(b->task, term);
    case EVI_TERM_LIST:
        return 0;
    case EVI_TERM_SCALAR:
        return term->notes->node = evi_task_scalar(b->task, &term->source->view, term->dtype);
    case EVI_TERM_CAST:
        return term->notes->node = evi_body_cast(body, x[0], term->dtype);
    case EVI_TERM_INNER:
        return term->notes->node = evi_task_inner(b->task, term->op, x[0], term->inner_length);
    case EVI_TERM_REDUCE:
        return term->notes->node = build_reduction(b, term, x);
    default:
        return term->notes->node = term->arity == 1   ? evi_body_unary(body, term->op, x[0])
                                   : term->arity == 2 ? evi_body_binary(body, term->op, x[0], x[1])
                                                      : evi_body_where(body, x[0], x[1], x[2]);
    }
}

static bool launch_loop(evi_graph *graph, const evi_statement *statement)
{
    const evi_write *writes = statement->writes;
    builder b;
    evi_task task;
    b.graph = graph;
    b.task = &task;
    b.operand_count = 0;
    if (statement->write_count == 1 && !writes->term->arity)
        return evi_copy(graph->call, operand_for(&b, &writes->target), operand_for(&b, writes->term->source));

    evi_task_begin(&task, graph->call, &statement->shape, statement->reduces ? statement->axes : 0)->shares =
        graph->buckets.count > 0;
    task.sweeps = statement->sweeps && statement->reduces;
    graph->last_stamp++;
    for (int i = 0; i < statement->write_count; i++)
        build(&b, writes[i].term);
    for (int i = 0; i < statement->write_count; i++)
        if (statement->reduces && !evi_is_result(statement, &writes[i]))
            evi_task_write_each(&task, operand_for(&b, &writes[i].target), for_elements(&b, writes[i].term));
        else
            evi_task_write(&task, operand_for(&b, &writes[i].target), writes[i].term->notes->node);
    return evi_task_launch(&task);
}

/* NOLINTNEXTLINE(misc-no-recursion): a term fits a kernel, which bounds its depth */
static const evi_term *find(const evi_graph *graph, const evi_term *term, evi_term_kind kind)
{
    const evi_term *found = term->kind == kind ? term : NULL;
    bool is_new = evi_term_visit(graph, term);
    for (int i = 0; is_new && !found && i < term->arity; i++)
        found = find(graph, term->arguments[i], kind);
    return found;
}

/* Builds a term in which `given` already has a node. */
static evi_ref build_around(builder *b, evi_task *task, const evi_term *term, const evi_term *given,
                            evi_ref node)
{
    b->task = task;
    given->notes->stamp = ++b->graph->last_stamp;
    given->notes->node = node;
    return build(b, term);
}

static evi_ref map_factor(void *subject, int which, evi_task *task, evi_ref element)
{
    builder *b = subject;
    return build_around(b, task, b->product->arguments[which], b->loads[which], element);
}

static evi_ref map_result(void *subject, evi_task *task, evi_ref sum)
{
    builder *b = subject;
    b->operand_count = 0; /* each call finds the same operands in the same order */
    return build_around(b, task, b->whole, b->product, sum);
}

static evi_operand factor_of(builder *b, int which, int64_t rows, int64_t columns)
{
    b->graph->last_stamp++;
    b->loads[which] = find(b->graph, b->product->arguments[which], EVI_TERM_LOAD);
    evi_operand factor = evi_graph_place(b->graph, b->loads[which]->source);
    evcl_shape shape = evi_array_shape(&factor.view);
    shape.ndim = EVI_MAX(shape.ndim, 2);
    shape.dims[shape.ndim - 2] = rows;
    shape.dims[shape.ndim - 1] = columns;
    factor.view = evcl_broadcast_to(factor.view, shape);
    return factor;
}

static bool launch_product(evi_graph *graph, const evi_statement *statement)
{
    graph->last_stamp++;
    builder b = {.graph = graph, .whole = statement->writes->term};
    const evi_term *term = b.product = find(graph, b.whole, EVI_TERM_PRODUCT);
    assert(term);
    const int64_t *sides = statement->shape.dims + statement->shape.ndim - 2;
    bool only_converts = b.whole == term || (b.whole->kind == EVI_TERM_CAST && b.whole->arguments[0] == term);
    evi_product product = {.call = graph->call,
                           .dtype = term->dtype,
                           .allows_tf32 = term->allows_tf32,
                           .map_input =
                               term->arguments[0]->arity || term->arguments[1]->arity ? map_factor : NULL,
                           .map_output = only_converts ? NULL : map_result,
                           .subject = &b};
    product.x = factor_of(&b, 0, sides[0], term->inner_length);
    product.y = factor_of(&b, 1, term->inner_length, sides[1]);
    product.out = evi_graph_place(graph, &statement->writes->target);
    return evi_product_launch(&product);
}

bool evi_launch_terms(evi_graph *graph, const evi_statement *statement)
{
    return statement->multiplies ? launch_product(graph, statement) : launch_loop(graph, statement);
}
