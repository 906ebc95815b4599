/* Copy coalescing: `t = sort(x); y[...] = t` sorts into y. */
#include "graph/passes.h"

/* Of a buffer, as indices of statements plus 1. */
typedef struct life {
    size_t first_use, last_use, last_write;
    size_t latest_use; /* before the statement at hand */
    bool involved;     /* in an earlier change, so that the rest is out of date */
} life;

static life *life_of(const evi_graph *graph, life *lives, const evi_operand *operand)
{
    return &lives[evi_buffer_index(graph, operand->buffer)];
}

static void note_uses(const evi_graph *graph, life *lives, size_t at, bool measuring)
{
    const evi_statement *statement = &graph->statements.items[at - 1];
    for (int i = 0; i < statement->read_count + statement->write_count; i++) {
        bool writes = i >= statement->read_count;
        life *used =
            life_of(graph, lives,
                    writes ? &statement->writes[i - statement->read_count].target : statement->reads[i]);
        used->first_use = used->first_use ? used->first_use : at;
        *(measuring ? &used->last_use : &used->latest_use) = at;
        used->last_write = writes && measuring ? at : used->last_write;
    }
}

/* Moves the statement's uses of `from` to `to`; or, without `changing`, only finds whether it could. */
static bool move(evi_graph *graph, evi_statement *statement, const evi_operand *from, const evi_operand *to,
                 bool changing)
{
    const evi_term *images[EVI_MAX_STREAMS] = {0};
    evi_operand part;
    for (int i = 0; i < statement->read_count; i++) {
        if (statement->reads[i]->buffer != from->buffer)
            continue;
        if (!evi_same_part_of(statement->reads[i], from, to, &part))
            return false;
        if (changing && statement->opaque)
            statement->reads[i] = evi_graph_copy(graph, &part, sizeof part);
        else if (changing)
            images[i] = evi_term_load(graph, &part);
    }
    if (changing && !statement->opaque &&
        !(evi_statement_substitute(graph, statement, images) && evi_statement_find_reads(graph, statement)))
        return false;
    for (evi_write *write = statement->writes; write < statement->writes + statement->write_count; write++) {
        if (write->target.buffer == from->buffer && !evi_same_part_of(&write->target, from, to, &part))
            return false;
        if (write->target.buffer == from->buffer && changing)
            write->target = part;
    }
    return evi_call_ok(graph->call);
}

/* Whether the statement copies all of a temporary in C order, and its target could stand in for that. */
static bool is_needless_copy(const evi_graph *graph, life *lives, size_t at, evi_operand *from)
{
    const evi_statement *copy = &graph->statements.items[at - 1];
    if (copy->opaque || copy->writes->term->kind != EVI_TERM_LOAD)
        return false;
    const evi_operand *source = copy->reads[0], *to = &copy->writes->target;
    const evi_virtual_buffer *buffer = evi_graph_buffer(graph, source->buffer);
    const life *temporary = life_of(graph, lives, source), *target = life_of(graph, lives, to);
    *from = (evi_operand){evi_dense_layout(to->view.dtype, &copy->shape), source->buffer};
    return buffer && !buffer->kept && buffer->real < 0 && buffer->bytes == evcl_nbytes(to->view) &&
           evi_same_sequence(source, from) && !temporary->involved && !target->involved &&
           temporary->last_write < at && target->latest_use < temporary->first_use && target != temporary &&
           (temporary->last_use == at || target->last_write == at);
}

bool evi_pass_retarget(evi_graph *graph)
{
    life *lives = evi_graph_for_each_buffer(graph, sizeof *lives);
    evi_statement *statements = graph->statements.items;
    size_t count = graph->statements.count;
    for (size_t at = 1; lives && at <= count; at++)
        note_uses(graph, lives, at, true);
    for (size_t at = 1; evi_call_ok(graph->call) && at <= count; at++) {
        evi_operand from;
        bool moves = is_needless_copy(graph, lives, at, &from);
        note_uses(graph, lives, at, false);
        if (!moves)
            continue;
        const evi_operand to = statements[at - 1].writes->target;
        life *temporary = life_of(graph, lives, &from), *target = life_of(graph, lives, &to);
        for (int changing = 0; changing <= 1; changing++)
            for (size_t i = temporary->first_use; moves && i <= temporary->last_use; i++)
                moves = move(graph, &statements[i - 1], &from, &to, changing);
        if (!moves)
            continue;
        statements[at - 1].write_count = statements[at - 1].read_count = 0;
        temporary->involved = true;
        target->involved = evi_graph_buffer(graph, to.buffer) || temporary->last_use > at;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (statements[i].opaque || statements[i].write_count)
            statements[kept++] = statements[i];
    graph->statements.count = kept;
    return evi_call_ok(graph->call);
}
