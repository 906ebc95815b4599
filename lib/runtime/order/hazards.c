#include "runtime/order/hazards.h"

#include <assert.h>

enum {
    MOST_READS_TO_SCAN = 32
};

static evi_interval_value value_of(evi_ticket ticket)
{
    return (evi_interval_value){.number = ticket.serial, .detail = ticket.slot};
}

static evi_ticket ticket_of(const evi_interval *use)
{
    return (evi_ticket){.serial = use->value.number, .slot = use->value.detail};
}

static bool add_edge(const evi_dag *graph, evi_ticket ticket, bool orders_only, evi_tickets *edges)
{
    ticket.orders_only = orders_only;
    return (graph && !evi_dag_find(graph, ticket)) || evi_vector_push(edges, ticket);
}

bool evi_hazards_collect(const evi_hazards *hazards, const evi_dag *graph, evi_range range, bool write,
                         evi_tickets *edges)
{
    EVI_INTERVALS_EACH (use, &hazards->writes, range)
        if (!add_edge(graph, ticket_of(use), false, edges))
            return false;
    if (!write)
        return true;
    /* A reader that fails has not harmed what it read. */
    EVI_INTERVALS_EACH (use, &hazards->old_reads, range)
        if (!add_edge(graph, ticket_of(use), true, edges))
            return false;
    for (size_t i = 0; i < hazards->new_reads.count; i++)
        if (evi_ranges_meet(hazards->new_reads.items[i].range, range) &&
            !add_edge(graph, hazards->new_reads.items[i].ticket, true, edges))
            return false;
    return true;
}

bool evi_hazards_any(const evi_hazards *hazards, bool (*test)(evi_ticket use, void *subject), void *subject)
{
    for (size_t i = hazards->new_reads.count; i-- > 0;)
        if (test(hazards->new_reads.items[i].ticket, subject))
            return true;
    const evi_intervals *trees[] = {&hazards->old_reads, &hazards->writes};
    for (size_t i = 0; i < EVI_COUNT(trees); i++)
        EVI_INTERVALS_EACH (use, trees[i], EVI_EVERYWHERE)
            if (test(ticket_of(use), subject))
                return true;
    return false;
}

bool evi_hazards_have_write(const evi_hazards *hazards, const evi_dag *graph, evi_range range)
{
    EVI_INTERVALS_EACH (use, &hazards->writes, range)
        if (evi_dag_find(graph, ticket_of(use)))
            return true;
    return false;
}

static size_t count_uses(const evi_hazards *hazards)
{
    return hazards->writes.count + hazards->new_reads.count + hazards->old_reads.count;
}

static void drop_retired(evi_hazards *hazards, const evi_dag *graph)
{
    size_t kept = 0;
    for (size_t i = 0; i < hazards->new_reads.count; i++)
        if (evi_dag_find(graph, hazards->new_reads.items[i].ticket))
            hazards->new_reads.items[kept++] = hazards->new_reads.items[i];
    hazards->new_reads.count = kept;
    evi_intervals *trees[] = {&hazards->old_reads, &hazards->writes};
    for (size_t i = 0; i < EVI_COUNT(trees); i++)
        EVI_INTERVALS_EACH (use, trees[i], EVI_EVERYWHERE)
            if (!evi_dag_find(graph, ticket_of(use)))
                evi_intervals_remove(trees[i], use);
    hazards->prune_at = 2 * count_uses(hazards) + 8;
}

static bool index_reads(evi_hazards *hazards)
{
    if (!evi_intervals_reserve(&hazards->old_reads, hazards->new_reads.count))
        return false;
    for (size_t i = 0; i < hazards->new_reads.count; i++)
        evi_intervals_insert(&hazards->old_reads, hazards->new_reads.items[i].range,
                             value_of(hazards->new_reads.items[i].ticket));
    hazards->new_reads.count = 0;
    return true;
}

bool evi_hazards_reserve(evi_hazards *hazards, const evi_dag *graph, size_t uses, bool write, bool ordered)
{
    if (count_uses(hazards) >= hazards->prune_at && !graph->keeps_history)
        drop_retired(hazards, graph);
    if (write && ordered && hazards->new_reads.count > MOST_READS_TO_SCAN && !index_reads(hazards))
        return false;
    /* A write can split another in two, and an unordered one moves those that it covers to the reads. */
    size_t displaced = ordered ? 0 : hazards->writes.count + 3 * uses;
    return (!write || evi_intervals_reserve(&hazards->writes, 2 * uses)) &&
           evi_vector_reserve(&hazards->new_reads, uses + displaced);
}

static void drop_covered_reads(evi_hazards *hazards, evi_range range)
{
    size_t kept = 0;
    for (size_t i = 0; i < hazards->new_reads.count; i++)
        if (!evi_range_covers(range, hazards->new_reads.items[i].range))
            hazards->new_reads.items[kept++] = hazards->new_reads.items[i];
    hazards->new_reads.count = kept;
    EVI_INTERVALS_EACH (use, &hazards->old_reads, range)
        if (evi_range_covers(range, use->range))
            evi_intervals_remove(&hazards->old_reads, use);
}

void evi_hazards_record(evi_hazards *hazards, evi_use use, bool write, bool ordered)
{
    assert(use.range.begin < use.range.end && hazards->new_reads.count < hazards->new_reads.capacity);
    if (!write) {
        hazards->new_reads.items[hazards->new_reads.count++] = use;
        return;
    }
    if (ordered)
        drop_covered_reads(hazards, use.range);
    else
        EVI_INTERVALS_EACH (displaced, &hazards->writes, use.range)
            hazards->new_reads.items[hazards->new_reads.count++] =
                (evi_use){displaced->range, ticket_of(displaced)};
    evi_intervals_assign(&hazards->writes, use.range, value_of(use.ticket));
}
