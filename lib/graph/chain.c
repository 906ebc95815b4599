/* A reduction, and what combines its results with the same rows, become one statement for a row kernel. */
#include "graph/passes.h"

#include "codegen/row_schedule.h"

#include <stdlib.h>

static int64_t row_length(const evi_statement *statement)
{
    int64_t length = 1;
    for (int axis = 0; axis < statement->shape.ndim; axis++)
        length *= evi_has_axis(statement->axes, axis) ? statement->shape.dims[axis] : 1;
    return length;
}

/* A bit for each side on which some operand of the whole shape has its neighbours in memory. */
enum {
    ALONG_ROWS = 1,
    ACROSS_ROWS = 2
};

static int grain_of(const evi_statement *statement, const evi_operand *operand)
{
    const evcl_shape *shape = &statement->shape;
    int64_t strides[EVI_MAX_LOOP_AXES];
    int nearest = -1;
    if (evi_is_gathered(operand) || evi_array_size(&operand->view) != evi_shape_count(shape))
        return 0;
    evi_broadcast_strides(&operand->view, shape->ndim, strides);
    for (int axis = 0; axis < shape->ndim; axis++)
        if (shape->dims[axis] > 1 && (nearest < 0 || llabs(strides[axis]) <= llabs(strides[nearest])))
            nearest = axis;
    return evi_has_axis(statement->axes, nearest) ? ALONG_ROWS : ACROSS_ROWS;
}

bool evi_suits_sweeps(const evi_statement *statement)
{
    int64_t length = row_length(statement);
    int grains = 0;
    for (int i = 0; i < statement->read_count; i++)
        grains |= grain_of(statement, statement->reads[i]);
    for (int i = 0; i < statement->write_count; i++)
        grains |= grain_of(statement, &statement->writes[i].target);
    return evi_rows_suit_sweeps(evi_shape_count(&statement->shape) / length, length, grains & ACROSS_ROWS);
}

/* Whether the map has one element for each of the rows, in their order. */
static bool is_over_results(const evi_statement *map, const evi_statement *rows)
{
    int own = 0;
    for (int axis = 0; axis < rows->shape.ndim; axis++) {
        if (evi_has_axis(rows->axes, axis) || rows->shape.dims[axis] == 1)
            continue;
        while (own < map->shape.ndim && map->shape.dims[own] == 1)
            own++;
        if (own == map->shape.ndim || map->shape.dims[own++] != rows->shape.dims[axis])
            return false;
    }
    return evi_is_map(map) &&
           evi_shape_count(&map->shape) * row_length(rows) == evi_shape_count(&rows->shape);
}

/* An operand of such a map, with the axes of the rows' results. */
static evi_operand in_rows(const evi_operand *operand, const evi_statement *map, const evi_statement *rows)
{
    evi_operand whole = *operand;
    evi_broadcast_strides(&operand->view, map->shape.ndim, whole.view.strides);
    for (whole.view.ndim = 0; whole.view.ndim < map->shape.ndim; whole.view.ndim++)
        whole.view.shape[whole.view.ndim] = map->shape.dims[whole.view.ndim];
    return evi_as_result(&whole, rows);
}

/* Finds the terms that `second` reads from `first`. False if it needs none of them, or one out of step. */
static bool find_images(evi_graph *graph, const evi_statement *first, const evi_statement *second,
                        bool over_results, const evi_term **images)
{
    bool needs_first = false;
    for (int i = 0; i < second->read_count; i++) {
        const evi_operand read = over_results && !evi_is_gathered(second->reads[i])
                                     ? in_rows(second->reads[i], second, first)
                                     : *second->reads[i];
        images[i] = evi_term_load(graph, &read);
        for (const evi_write *write = first->writes; write < first->writes + first->write_count; write++) {
            if (!evi_operands_overlap(&read, &write->target))
                continue;
            if (!evi_move_in_step(&read, &write->target))
                return false;
            images[i] = write->term;
            needs_first |= write->term->reduces;
        }
    }
    return needs_first;
}

bool evi_chain(evi_graph *graph, const evi_statement *first, evi_statement *second)
{
    const evi_term *images[EVI_MAX_STREAMS];
    if (!first->reduces || !evi_is_loop(second) || evi_shape_count(&first->shape) == 0 ||
        row_length(first) < 2)
        return false;
    /* Each sweep would repeat a call. */
    for (int i = 0; i < first->write_count + second->write_count; i++)
        if ((i < first->write_count ? first->writes[i] : second->writes[i - first->write_count]).term->calls)
            return false;
    /* Alone, a reduction has better schedules than a row kernel's. */
    bool over_results = first->sweeps && is_over_results(second, first);
    bool same_rows =
        evi_same_shape(&first->shape, &second->shape) && (!second->reduces || second->axes == first->axes);
    evi_statement added = *second;
    if (!(over_results || same_rows) || !find_images(graph, first, second, over_results, images) ||
        !evi_statement_substitute(graph, &added, images))
        return false;
    for (evi_write *write = added.writes; over_results && write < added.writes + added.write_count; write++) {
        write->target = evi_as_result(&write->target, first);
        if (!write->term->reduces)
            return false;
    }
    evi_statement chained = *first;
    chained.sweeps = true;
    if (!evi_join_writes(graph, first, &added, &chained) || !evi_suits_sweeps(&chained))
        return false;
    *second = chained;
    return true;
}
