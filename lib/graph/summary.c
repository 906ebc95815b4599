#include "graph/summary.h"

#include "graph/passes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_NAMES = 12,
    NAME_BYTES = 32
};

typedef struct name_list {
    int count;
    bool has_more;
    char names[MOST_NAMES][NAME_BYTES];
} name_list;

static void add_name(const evi_graph *graph, name_list *list, size_t origin)
{
    char name[NAME_BYTES];
    graph->summary->name(graph, origin, name, sizeof name);
    for (int i = 0; i < list->count; i++)
        if (strcmp(list->names[i], name) == 0)
            return;
    if (list->count == MOST_NAMES)
        list->has_more = true;
    else
        memcpy(list->names[list->count++], name, sizeof name);
}

/* NOLINTNEXTLINE(misc-no-recursion): a term fits a kernel, which bounds its depth */
static void add_names(const evi_graph *graph, name_list *list, const evi_term *term)
{
    if (!term->arity || !evi_term_visit(graph, term))
        return;
    for (int i = 0; i < term->arity; i++)
        add_names(graph, list, term->arguments[i]);
    add_name(graph, list, term->origin);
}

static void add_work(evi_graph *graph, const evi_statement *statement)
{
    name_list list = {0};
    graph->last_stamp++;
    for (int i = 0; !statement->opaque && i < statement->write_count; i++)
        add_names(graph, &list, statement->writes[i].term);
    if (!list.count)
        add_name(graph, &list, statement->origin);
    for (int i = 0; i < list.count; i++)
        evi_text_printf(&graph->summary->text, "%s%s", i ? ", " : "", list.names[i]);
    evi_text_add(&graph->summary->text, list.has_more ? ", ...: " : ": ");
}

/* Of an opaque statement that picks elements: the array that it picks from or stores into. */
static const evi_operand *indexed_array(const evi_statement *statement)
{
    if (!statement->opaque || !statement->opaque->picks || !statement->read_count)
        return NULL;
    return statement->reads[statement->writes->in_place ? statement->read_count - 1 : 0];
}

static bool stores_by_index(const evi_statement *statement)
{
    return indexed_array(statement) && statement->writes->in_place;
}

/* For a store by index, that of its largest other operand. */
static evcl_shape shape_of(const evi_statement *statement)
{
    if (!statement->opaque || !statement->write_count)
        return statement->shape;
    if (!stores_by_index(statement))
        return evi_array_shape(&statement->writes->target.view);
    evcl_shape largest = EVCL_SHAPE_0D;
    for (int i = 0; i < statement->read_count - 1; i++)
        if (evi_array_size(&statement->reads[i]->view) > evi_shape_count(&largest))
            largest = evi_array_shape(&statement->reads[i]->view);
    return largest;
}

static void add_kind(evi_text *text, const evi_statement *statement)
{
    const char *name = statement->opaque       ? statement->opaque->name
                       : statement->multiplies ? "product"
                       : !statement->reduces   ? "map"
                       : statement->sweeps     ? "row kernel"
                                               : "reduction";
    name = name ? name : stores_by_index(statement) ? "store by index" : "indexing";
    evi_text_append(text, name, strcspn(name, "|"));
    const evcl_shape shape = shape_of(statement);
    evi_text_printf(text, " of shape %s", EVI_SHAPE_TEXT(&shape));
    for (int axis = 0, listed = 0; statement->reduces && axis < shape.ndim; axis++)
        if (evi_has_axis(statement->axes, axis))
            evi_text_printf(text, listed++ ? ",%d" : " over axes %d", axis);
}

/* Views of one array that overlap, as in a stencil, count once. Of an array that is indexed, no more elements
 * count than the statement has. */
static double bytes_moved(const evi_statement *statement)
{
    const evcl_shape shape = shape_of(statement);
    double bytes = 0;
    for (int i = 0; i < statement->read_count; i++) {
        const evi_operand *read = statement->reads[i];
        const evcl_array view = evi_in_normal_form(read).view;
        const bool is_indexed = evi_is_gathered(read) || read == indexed_array(statement);
        const int64_t elements =
            EVI_MIN(evi_array_size(&view), is_indexed ? evi_shape_count(&shape) : INT64_MAX);
        bool counted = read->buffer < 0;
        for (int k = 0; k < EVI_MIN(i, EVI_MAX_STREAMS); k++)
            counted |= evi_operands_overlap(statement->reads[k], read);
        bytes += counted ? 0 : (double)elements * (double)evi_dtype_size(view.dtype);
    }
    for (int i = 0; !stores_by_index(statement) && i < statement->write_count; i++)
        bytes += (double)evcl_nbytes(statement->writes[i].target.view);
    return bytes;
}

static void add_cost(evi_text *text, size_t kernels, double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < EVI_COUNT(units); unit++)
        bytes /= 1000;
    evi_text_printf(text, "%zu kernel%s, %.0f %s", kernels, kernels == 1 ? "" : "s", bytes, units[unit]);
}

static const char *why_apart(const evi_statement *first, const evi_statement *next)
{
    bool feeds = false, in_step = true;
    for (int i = 0; i < next->read_count; i++)
        for (const evi_write *write = first->writes; write < first->writes + first->write_count; write++)
            if (evi_operands_overlap(next->reads[i], &write->target)) {
                feeds = true;
                in_step &= evi_move_in_step(next->reads[i], &write->target);
            }
    if (first->opaque || next->opaque)
        return first->opaque ? "this has kernels of its own" : "that has kernels of its own";
    if (next->multiplies)
        return "a product only takes in cheap maps of single factors";
    if (first->multiplies)
        return "a product only takes in a short map that is the one use of its result";
    if (!evi_same_shape(&first->shape, &next->shape) ||
        (first->reduces && next->reduces && first->axes != next->axes))
        return "that has another shape or other axes";
    if (!in_step)
        return "that reads these results at other places";
    if (!feeds && first->reduces != next->reduces)
        return "they share no array";
    if (first->reduces && feeds && evi_shape_count(&first->shape)) {
        evi_statement across_rows = *next;
        across_rows.axes = first->axes;
        if (!evi_suits_sweeps(first) || !evi_suits_sweeps(&across_rows))
            return "the rows are too long, or lie across memory";
    }
    return "one kernel would be too large, or overwrite its own input";
}

void evi_summarise(evi_graph *graph, const evi_statement *statement, const evi_statement *next,
                   size_t first_command)
{
    evi_graph_summary *summary = graph->summary;
    const double bytes = bytes_moved(statement);
    size_t kernels = 0;
    for (size_t i = first_command; i < graph->call->commands.count; i++)
        kernels += graph->call->commands.items[i].kind == EVI_COMMAND_KERNEL;
    summary->kernels += kernels;
    summary->bytes += bytes;
    summary->steps++;
    if (summary->muted)
        return;
    evi_text_printf(&summary->text, "%*s%zu. ", 2 * summary->depth, "", summary->steps);
    add_work(graph, statement);
    add_kind(&summary->text, statement);
    evi_text_add(&summary->text, "; ");
    add_cost(&summary->text, kernels, bytes);
    if (next)
        evi_text_printf(&summary->text, "\n%*s   not fused with the next: %s", 2 * summary->depth, "",
                        why_apart(statement, next));
    evi_text_add(&summary->text, "\n");
}

void evi_summary_note(evi_graph_summary *summary, const char *format, ...)
{
    if (!summary || summary->muted)
        return;
    char note[120];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    evi_text_printf(&summary->text, "%*s%s\n", 2 * summary->depth, "", note);
}

void evi_summarise_totals(evi_graph_summary *summary)
{
    evi_text_add(&summary->text, "In all: ");
    add_cost(&summary->text, summary->kernels, summary->bytes);
    evi_text_add(&summary->text, summary->has_loops ? " read and written, with one round of each loop\n"
                                                    : " read and written\n");
}
