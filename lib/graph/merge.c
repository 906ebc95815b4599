/* Statements share a kernel if they have the same loop, or if one only finishes the other's reductions. */
#include "graph/passes.h"

enum {
    LOOK_BACK = 32 /* statements */
};

static bool touches(const evi_statement *statement, const evi_operand *operand)
{
    for (int i = 0; i < statement->read_count; i++)
        if (evi_operands_overlap(statement->reads[i], operand))
            return true;
    for (int i = 0; i < statement->write_count; i++)
        if (evi_operands_overlap(&statement->writes[i].target, operand))
            return true;
    return false;
}

static bool must_keep_order(const evi_statement *a, const evi_statement *b)
{
    for (int i = 0; i < a->write_count + b->write_count; i++)
        if (i < a->write_count ? touches(b, &a->writes[i].target)
                               : touches(a, &b->writes[i - a->write_count].target))
            return true;
    return false;
}

/* A map is a little slower inside a reduction's loop, so it only goes there to save reading memory again. */
static bool shares_buffer(const evi_statement *first, const evi_statement *second)
{
    for (int i = 0; i < second->read_count; i++)
        for (int k = 0; k < first->read_count + first->write_count; k++)
            if (second->reads[i]->buffer ==
                (k < first->read_count ? first->reads[k] : &first->writes[k - first->read_count].target)
                    ->buffer)
                return true;
    return false;
}

/* A reduction's loop has no tiles for a map that it also stores. */
static bool have_same_loop(const evi_graph *graph, const evi_statement *first, const evi_statement *second)
{
    return evi_same_shape(&first->shape, &second->shape) &&
           (first->reduces == second->reduces
                ? first->axes == second->axes || !first->reduces
                : shares_buffer(first, second) &&
                      evi_transposing_time(graph, first->reduces ? second : first) == 0);
}

/* Finds the terms that `second` reads from `first`. If `finishing`, it may read nothing but results. */
static bool find_images(const evi_statement *first, const evi_statement *second, bool finishing,
                        const evi_term **images)
{
    for (int i = 0; i < second->read_count; i++) {
        const evi_operand *read = second->reads[i];
        images[i] = NULL;
        for (const evi_write *write = first->writes; write < first->writes + first->write_count; write++) {
            if (!evi_operands_overlap(read, &write->target))
                continue;
            if (write->term->reduces != finishing ||
                !(finishing ? evi_same_sequence : evi_move_in_step)(read, &write->target))
                return false;
            images[i] = write->term;
        }
        if (finishing && (!images[i] || evi_array_size(&read->view) != evi_shape_count(&second->shape)))
            return false;
    }
    return true;
}

/* A map that overwrites its input elsewhere than where it reads needs a temporary, and saves nothing. */
static bool add_write(evi_statement *merged, const evi_statement *first, const evi_write *added)
{
    for (int i = 0; !evi_is_result(merged, added) && i < first->read_count; i++)
        if (evi_operands_overlap(first->reads[i], &added->target) &&
            !evi_move_in_step(first->reads[i], &added->target))
            return false;
    evi_write *place = merged->writes, *end = place + merged->write_count;
    while (place < end && !evi_operands_overlap(&place->target, &added->target))
        place++;
    if (place < end ? evi_is_result(merged, place) != evi_is_result(merged, added) ||
                          !evi_move_in_step(&place->target, &added->target)
                    : merged->write_count == EVI_MAX_STREAMS)
        return false;
    merged->write_count += place == end;
    *place = *added;
    return true;
}

bool evi_join_writes(evi_graph *graph, const evi_statement *first, const evi_statement *second,
                     evi_statement *joined)
{
    evi_write writes[EVI_MAX_STREAMS];
    joined->writes = writes;
    for (joined->write_count = 0; joined->write_count < first->write_count; joined->write_count++)
        writes[joined->write_count] = first->writes[joined->write_count];
    bool fits = true;
    for (int i = 0; fits && i < second->write_count; i++)
        fits = add_write(joined, first, &second->writes[i]);
    joined->writes = fits && evi_statement_fits(graph, joined)
                         ? evi_graph_copy(graph, writes, (size_t)joined->write_count * sizeof *writes)
                         : NULL;
    return joined->writes && evi_statement_find_reads(graph, joined);
}

/* Makes `second` do both, if one kernel can. */
static bool merge(evi_graph *graph, const evi_statement *first, evi_statement *second)
{
    const evi_term *images[EVI_MAX_STREAMS];
    if (!evi_is_loop(first) || !evi_is_loop(second))
        return false;
    bool finishing =
        first->reduces && !second->reduces && second->read_count && find_images(first, second, true, images);
    evi_statement merged = first->reduces ? *first : *second, added = *second;
    if (!(finishing || (have_same_loop(graph, first, second) && find_images(first, second, false, images))) ||
        !evi_statement_substitute(graph, &added, images))
        return false;

    for (int i = 0; finishing && i < added.write_count; i++)
        added.writes[i].target = evi_as_result(&added.writes[i].target, first);
    if (!evi_join_writes(graph, first, &added, &merged))
        return false;
    *second = merged;
    return true;
}

static bool is_free_of(const evi_statement *statement, const evi_statement *begin, const evi_statement *end)
{
    while (begin < end && !must_keep_order(statement, begin))
        begin++;
    return begin == end;
}

typedef bool joining(evi_graph *graph, const evi_statement *first, evi_statement *second);

/* The last statement moves up into an earlier one; or, failing that, earlier ones move down into it. */
static void place_last(evi_graph *graph, joining *join, evi_statement *statements, size_t *count)
{
    evi_statement *last = &statements[*count - 1], *oldest = last - EVI_MIN(*count - 1, LOOK_BACK),
                  *highest = last;
    while (highest > oldest && (highest == last || !must_keep_order(highest, last)))
        highest--;
    for (evi_statement *earlier = highest; earlier < last; earlier++)
        if (join(graph, earlier, last)) {
            *earlier = *last;
            --*count;
            return;
        }
    for (evi_statement *earlier = highest; evi_is_loop(last) && earlier-- > oldest;)
        if (evi_is_loop(earlier) && is_free_of(earlier, earlier + 1, last) && join(graph, earlier, last)) {
            for (evi_statement *moved = earlier; moved < last; moved++)
                moved[0] = moved[1];
            last--;
            --*count;
        }
}

static bool join_all(evi_graph *graph, joining *join)
{
    size_t count = 0;
    for (size_t i = 0; i < graph->statements.count && evi_call_ok(graph->call); i++) {
        graph->statements.items[count++] = graph->statements.items[i];
        place_last(graph, join, graph->statements.items, &count);
    }
    graph->statements.count = count;
    return evi_call_ok(graph->call);
}

bool evi_pass_merge(evi_graph *graph)
{
    return join_all(graph, merge);
}

bool evi_pass_chain(evi_graph *graph)
{
    return join_all(graph, evi_chain);
}
