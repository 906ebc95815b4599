/* The order of the passes. Most leave dead statements behind, which would hide sole uses from the next. */
#include "graph/passes.h"

static bool drop_shortcuts(evi_graph *graph)
{
    size_t kept = 0;
    for (size_t i = 0; i < graph->statements.count; i++)
        if (!graph->statements.items[i].is_shortcut)
            graph->statements.items[kept++] = graph->statements.items[i];
    graph->statements.count = kept;
    return true;
}

static bool inline_all(evi_graph *graph)
{
    return evi_pass_inline(graph) && drop_shortcuts(graph);
}

static bool nest_and_inline(evi_graph *graph)
{
    bool changed = false;
    return evi_pass_nest(graph, &changed) && (!changed || evi_pass_inline(graph));
}

static bool retarget_and_merge(evi_graph *graph)
{
    return evi_pass_retarget(graph) && evi_pass_unroll_results(graph) && evi_pass_merge(graph);
}

bool evi_graph_optimise(evi_graph *graph)
{
    static bool (*const stages[])(evi_graph *) = {
        evi_pass_share,         inline_all,     nest_and_inline,    evi_pass_attention,
        evi_pass_fuse_products, evi_pass_stage, retarget_and_merge, evi_pass_chain};
    for (size_t i = 0; i < EVI_COUNT(stages); i++)
        if (!stages[i](graph) || !evi_pass_prune(graph))
            return false;
    return true;
}
