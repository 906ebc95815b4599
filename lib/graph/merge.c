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

static bool have_same_loop(const evi_statement *first, const evi_statement *second)
{
    return evi_same_shape(&first->shape, &second->shape) &&
           (first->reduces == second->reduces ? first->axes == second->axes || !first->reduces
                                              : shares_buffer(first, second));
}

/* Whether each step of the loop finds the same element in both. */
static bool move_in_step(const evi_operand *a, const evi_operand *b)
{
    const evi_operand ours = evi_in_normal_form(a), theirs = evi_in_normal_form(b);
    return a->buffer == b->buffer && evi_same_elements(&ours.view, &theirs.view);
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
                !(finishing ? evi_same_sequence : move_in_step)(read, &write->target))
                return false;
            images[i] = write->term;
        }
        if (finishing && (!images[i] || evi_array_size(&read->view) != evi_shape_count(&second->shape)))
            return false;
    }
    return true;
}

/* The same elements, with the axes that the results of a statement have. */
static evi_operand as_result(const evi_operand *target, const evi_statement *reduction)
{
    evi_operand result = *target;
    result.view.ndim = reduction->shape.ndim;
    for (int axis = 0, own = 0; axis < result.view.ndim; axis++) {
        result.view.shape[axis] = evi_has_axis(reduction->axes, axis) ? 1 : reduction->shape.dims[axis];
        while (result.view.shape[axis] > 1 && target->view.shape[own] == 1)
            own++;
        result.view.strides[axis] = result.view.shape[axis] > 1 ? target->view.strides[own++] : 0;
    }
    return result;
}

/* A map that overwrites its input elsewhere than where it reads needs a temporary, and saves nothing. */
static bool add_write(evi_statement *merged, const evi_statement *first, const evi_write *added)
{
    for (int i = 0; !added->term->reduces && i < first->read_count; i++)
        if (evi_operands_overlap(first->reads[i], &added->target) &&
            !move_in_step(first->reads[i], &added->target))
            return false;
    evi_write *place = merged->writes, *end = place + merged->write_count;
    while (place < end && !evi_operands_overlap(&place->target, &added->target))
        place++;
    if (place < end
            ? place->term->reduces != added->term->reduces || !move_in_step(&place->target, &added->target)
            : merged->write_count == EVI_MAX_STREAMS)
        return false;
    merged->write_count += place == end;
    *place = *added;
    return true;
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
    if (!(finishing || (have_same_loop(first, second) && find_images(first, second, false, images))) ||
        !evi_statement_substitute(graph, &added, images))
        return false;

    evi_write writes[EVI_MAX_STREAMS];
    merged.writes = writes;
    for (merged.write_count = 0; merged.write_count < first->write_count; merged.write_count++)
        writes[merged.write_count] = first->writes[merged.write_count];
    for (evi_write *write = added.writes; write < added.writes + added.write_count; write++) {
        write->target = finishing ? as_result(&write->target, first) : write->target;
        if (!add_write(&merged, first, write))
            return false;
    }
    if (!evi_statement_fits(graph, &merged) ||
        !(merged.writes = evi_graph_copy(graph, writes, (size_t)merged.write_count * sizeof *writes)) ||
        !evi_statement_find_reads(graph, &merged))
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

/* The last statement moves up into an earlier one; or, failing that, earlier ones move down into it. */
static void place_last(evi_graph *graph, evi_statement *statements, size_t *count)
{
    evi_statement *last = &statements[*count - 1], *oldest = last - EVI_MIN(*count - 1, LOOK_BACK),
                  *highest = last;
    while (highest > oldest && (highest == last || !must_keep_order(highest, last)))
        highest--;
    for (evi_statement *earlier = highest; earlier < last; earlier++)
        if (merge(graph, earlier, last)) {
            *earlier = *last;
            --*count;
            return;
        }
    for (evi_statement *earlier = highest; evi_is_loop(last) && earlier-- > oldest;)
        if (evi_is_loop(earlier) && is_free_of(earlier, earlier + 1, last) && merge(graph, earlier, last)) {
            for (evi_statement *moved = earlier; moved < last; moved++)
                moved[0] = moved[1];
            last--;
            --*count;
        }
}

bool evi_pass_merge(evi_graph *graph)
{
    size_t count = 0;
    for (size_t i = 0; i < graph->statements.count && evi_call_ok(graph->call); i++) {
        graph->statements.items[count++] = graph->statements.items[i];
        place_last(graph, graph->statements.items, &count);
    }
    graph->statements.count = count;
    return evi_call_ok(graph->call);
}
