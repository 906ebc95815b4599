/* Computes values where they are used. recompute.c says where storing them is cheaper. */
#include "graph/passes.h"

enum {
    MOST_COPIED_NODES = 160 /* a larger term is not computed again for each of its views */
};

typedef struct facts {
    int depth;     /* how many reductions must end, one after the other, for its values */
    bool finishes; /* it only reads results of reductions that can be one kernel, which can then compute it
                      too */
    bool is_dear;  /* to compute again for each of its uses */
} facts;

typedef struct inliner {
    evi_graph *graph;
    evi_writes writes;
    bool *stored; /* for each buffer: it is written anyway, so loading is cheaper than computing again */
    facts *facts; /* for each statement, from 1 */
    const struct evi_demand *demands;
} inliner;

/* A map is better off writing its result where that would be copied to. */
static bool only_copies(const evi_statement *statement)
{
    return !statement->writes->term->arity && statement->read_count &&
           evi_array_size(&statement->reads[0]->view) == evi_shape_count(&statement->shape);
}

/* The map that wrote `read`, if the user should compute that for itself. */
static const evi_statement *maker_of(const inliner *in, const evi_statement *user, const evi_operand *read)
{
    size_t writer = evi_last_writer(&in->writes, read);
    const evi_statement *maker = writer ? &in->graph->statements.items[writer - 1] : NULL;
    if (!maker || !evi_is_map(maker) || !evi_reads_are_unchanged(&in->writes, writer))
        return NULL;
    const evi_term *term = maker->writes->term;
    if ((in->stored[evi_buffer_index(in->graph, read->buffer)] && term->arity) || in->facts[writer].is_dear ||
        term->calls || (maker->is_shortcut && only_copies(user)) ||
        (in->facts[writer].finishes && evi_shape_count(&user->shape) > evi_shape_count(&maker->shape)))
        return NULL;
    return evi_same_sequence(read, &maker->writes->target) ||
                   evi_term_cost(in->graph, term).nodes <= MOST_COPIED_NODES
               ? maker
               : NULL;
}

static const evi_term *image_of(const inliner *in, const evi_statement *user, const evi_operand *read)
{
    const evi_statement *maker = maker_of(in, user, read);
    return maker ? evi_term_through(in->graph, read, maker) : NULL;
}

static void split_for(const inliner *in, evi_statement *user, const evi_operand *read)
{
    const evi_statement *maker = only_copies(user) ? NULL : maker_of(in, user, read);
    evi_statement finer = *user;
    if (maker && !evi_term_through(in->graph, read, maker) && evi_split_axes(in->graph, &finer, read, maker))
        *user = finer;
}

static bool drop_heaviest(evi_graph *graph, const evi_term **images, int count)
{
    int heaviest = -1, most = 0;
    for (int i = 0; i < count; i++) {
        int nodes = images[i] ? evi_term_cost(graph, images[i]).nodes : 0;
        heaviest = nodes > most ? i : heaviest;
        most = EVI_MAX(nodes, most);
    }
    if (heaviest >= 0)
        images[heaviest] = NULL;
    return heaviest >= 0;
}

static bool inline_into(inliner *in, evi_statement *statement)
{
    const evi_term *images[EVI_MAX_STREAMS];
    evi_statement inlined;
    for (int i = 0; i < statement->read_count; i++)
        split_for(in, statement, statement->reads[i]);
    for (int i = 0; i < statement->read_count; i++)
        images[i] = image_of(in, statement, statement->reads[i]);
    do {
        inlined = *statement;
        if (!evi_statement_substitute(in->graph, &inlined, images))
            return false;
    } while (!evi_statement_fits(in->graph, &inlined) &&
             drop_heaviest(in->graph, images, statement->read_count));
    for (int i = 0; !statement->is_shortcut && i < statement->read_count; i++)
        in->stored[evi_buffer_index(in->graph, statement->reads[i]->buffer)] |=
            !images[i] && evi_last_writer(&in->writes, statement->reads[i]) &&
            evi_reads_are_unchanged(&in->writes, evi_last_writer(&in->writes, statement->reads[i]));
    *statement = inlined;
    return evi_statement_find_reads(in->graph, statement);
}

static facts facts_of(const inliner *in, const evi_statement *statement)
{
    facts found = {.finishes = statement->read_count && evi_is_map(statement)};
    const evi_statement *first = NULL;
    for (int i = 0; i < statement->read_count; i++) {
        size_t writer = evi_last_writer(&in->writes, statement->reads[i]);
        const evi_statement *maker = writer ? &in->graph->statements.items[writer - 1] : NULL;
        first = first ? first : maker;
        found.finishes &= maker && maker->reduces && maker->axes == first->axes &&
                          evi_same_shape(&maker->shape, &first->shape) &&
                          (!i || in->facts[writer].depth == found.depth) &&
                          evi_array_size(&statement->reads[i]->view) == evi_shape_count(&statement->shape);
        found.depth = EVI_MAX(found.depth, in->facts[writer].depth);
    }
    found.depth += !evi_is_map(statement);
    return found;
}

bool evi_pass_inline(evi_graph *graph)
{
    evi_statement *statements = graph->statements.items;
    size_t count = graph->statements.count;
    inliner in = {.graph = graph,
                  .stored = evi_graph_for_each_buffer(graph, sizeof(bool)),
                  .facts = evi_graph_allocate(graph, (count + 1) * sizeof(facts)),
                  .demands = evi_find_demands(graph)};
    if (!evi_writes_begin(&in.writes, graph))
        return false;
    for (const evi_statement *statement = statements; statement < statements + count; statement++) {
        for (int i = 0; !statement->is_shortcut && i < statement->read_count; i++)
            in.stored[evi_buffer_index(graph, statement->reads[i]->buffer)] |=
                !evi_is_loop(statement) || evi_is_gathered(statement->reads[i]);
        for (const evi_write *write = statement->writes; write < statement->writes + statement->write_count;
             write++)
            in.stored[evi_buffer_index(graph, write->target.buffer)] |=
                evi_buffer_outlives(graph, write->target.buffer);
    }
    for (size_t i = 0; i < count; i++) {
        if (evi_is_loop(&statements[i]) && !inline_into(&in, &statements[i]))
            return false;
        in.facts[i + 1] = facts_of(&in, &statements[i]);
        in.facts[i + 1].is_dear =
            evi_is_map(&statements[i]) && !evi_is_worth_recomputing(graph, in.demands, i + 1);
        if (!evi_writes_add(&in.writes, graph, i))
            return false;
    }
    return true;
}
