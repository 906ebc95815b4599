#include "runtime/hazards.h"

static bool ends_by(const void *use, const void *position)
{
    return ((const evi_use *)use)->range.end <= *(const int64_t *)position;
}

/* The first write that ends after `position`. */
static size_t first_write_after(const evi_uses *writes, int64_t position)
{
    return evi_vector_bisect(writes, ends_by, &position);
}

static bool add_edge(const evi_graph *graph, const evi_use *use, evi_tickets *edges)
{
    return (graph && !evi_graph_find(graph, use->ticket)) || evi_vector_push(edges, use->ticket);
}

bool evi_hazards_collect(const evi_hazards *hazards, const evi_graph *graph, evi_range range, bool write,
                         evi_tickets *edges)
{
    const evi_uses *writes = &hazards->writes, *reads = &hazards->reads;
    for (size_t i = first_write_after(writes, range.begin);
         i < writes->count && writes->items[i].range.begin < range.end; i++)
        if (!add_edge(graph, &writes->items[i], edges))
            return false;
    for (size_t i = 0; write && i < reads->count; i++)
        if (evi_ranges_meet(reads->items[i].range, range) && !add_edge(graph, &reads->items[i], edges))
            return false;
    return true;
}

bool evi_hazards_have_write(const evi_hazards *hazards, const evi_graph *graph, evi_range range)
{
    const evi_uses *writes = &hazards->writes;
    for (size_t i = first_write_after(writes, range.begin);
         i < writes->count && writes->items[i].range.begin < range.end; i++)
        if (evi_graph_find(graph, writes->items[i].ticket))
            return true;
    return false;
}

static void drop_retired(evi_uses *uses, const evi_graph *graph)
{
    size_t kept = 0;
    for (size_t i = 0; i < uses->count; i++)
        if (evi_graph_find(graph, uses->items[i].ticket))
            uses->items[kept++] = uses->items[i];
    uses->count = kept;
}

bool evi_hazards_reserve(evi_hazards *hazards, const evi_graph *graph, size_t uses, bool ordered)
{
    if (hazards->writes.count + hazards->reads.count >= hazards->prune_at && !graph->keeps_history) {
        drop_retired(&hazards->writes, graph);
        drop_retired(&hazards->reads, graph);
        hazards->prune_at = 2 * (hazards->writes.count + hazards->reads.count) + 8;
    }
    /* A write can split another in two, and an unordered one moves those that it covers to the reads. */
    size_t displaced = ordered ? 0 : hazards->writes.count + 3 * uses;
    return evi_vector_reserve(&hazards->writes, 2 * uses) &&
           evi_vector_reserve(&hazards->reads, uses + displaced);
}

static void drop_covered(evi_uses *uses, evi_range range)
{
    size_t kept = 0;
    for (size_t i = 0; i < uses->count; i++)
        if (!evi_range_covers(range, uses->items[i].range))
            uses->items[kept++] = uses->items[i];
    uses->count = kept;
}

void evi_hazards_record(evi_hazards *hazards, evi_use use, bool write, bool ordered)
{
    evi_uses *writes = &hazards->writes, *reads = &hazards->reads;
    if (!write) {
        reads->items[reads->count++] = use;
        return;
    }
    if (ordered)
        drop_covered(reads, use.range);
    size_t first = first_write_after(writes, use.range.begin), end = first;
    for (; end < writes->count && writes->items[end].range.begin < use.range.end; end++)
        if (!ordered)
            reads->items[reads->count++] = writes->items[end];

    evi_use pieces[3];
    size_t count = 0;
    if (end > first && writes->items[first].range.begin < use.range.begin)
        pieces[count++] =
            (evi_use){{writes->items[first].range.begin, use.range.begin}, writes->items[first].ticket};
    pieces[count++] = use;
    if (end > first && writes->items[end - 1].range.end > use.range.end)
        pieces[count++] =
            (evi_use){{use.range.end, writes->items[end - 1].range.end}, writes->items[end - 1].ticket};
    evi_vector_splice(writes, first, end - first, count);
    for (size_t i = 0; i < count; i++)
        writes->items[first + i] = pieces[i];
}

void evi_hazards_release(evi_hazards *hazards)
{
    evi_vector_free(&hazards->writes);
    evi_vector_free(&hazards->reads);
}
