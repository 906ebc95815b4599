/* Maps join a matrix product where they are the only use of its result, or it is the only use of theirs. */
#include "graph/passes.h"

#include <evcl/view.h>

enum {
    MOST_FACTOR_NODES = 24, /* a factor is computed again for each tile that needs it */
    MOST_LONG_BUILTINS = 2, /* the result's map is compiled for each of a work-item's sums */
    PRODUCT_STREAMS = 4     /* what the launch needs for itself */
};

typedef struct uses {
    size_t reads, latest_reader; /* in the whole graph; before the statement at hand, plus 1 */
} uses;

typedef struct fuser {
    evi_graph *graph;
    evi_writes writes;
    uses *uses; /* for each buffer */
} fuser;

/* The statement that wrote `read`, if it could run in the user's place and would then be dead. */
static const evi_statement *sole_source(const fuser *f, const evi_statement *user, const evi_operand *read)
{
    size_t writer = evi_last_writer(&f->writes, read);
    const evi_statement *maker = writer ? &f->graph->statements.items[writer - 1] : NULL;
    if (!maker || maker->opaque || maker->reduces || !evi_reads_are_unchanged(&f->writes, writer))
        return NULL;
    const uses *known = &f->uses[evi_buffer_index(f->graph, read->buffer)];
    int own_reads = 0;
    for (int i = 0; i < user->read_count; i++)
        own_reads += user->reads[i]->buffer == read->buffer;
    bool is_replaced = own_reads == 1 && known->latest_reader <= writer &&
                       evi_same_sequence(&user->writes->target, &maker->writes->target);
    return is_replaced || (known->reads == 1 && !evi_buffer_outlives(f->graph, read->buffer)) ? maker : NULL;
}

static bool fuse_factors(fuser *f, evi_statement *product)
{
    const evi_term *images[EVI_MAX_STREAMS] = {0};
    for (int i = 0; i < product->read_count; i++) {
        const evi_statement *maker = sole_source(f, product, product->reads[i]);
        if (maker && evi_is_map(maker) && maker->read_count == 1 && evi_is_plain(maker->reads[0]) &&
            !maker->writes->term->costly &&
            evi_term_cost(f->graph, maker->writes->term).nodes <= MOST_FACTOR_NODES)
            images[i] = evi_term_through(f->graph, product->reads[i], maker);
    }
    return evi_statement_substitute(f->graph, product, images) && evi_statement_find_reads(f->graph, product);
}

/* The operand over the statement's loop, with the axes in the order in which `read` lies in memory. */
static evi_operand in_order_of(const evi_operand *read, const evi_operand *operand, const evcl_shape *loop)
{
    int64_t keys[EVI_MAX_LOOP_AXES], strides[EVI_MAX_LOOP_AXES];
    evi_broadcast_strides(&read->view, loop->ndim, keys);
    evi_broadcast_strides(&operand->view, loop->ndim, strides);
    evi_operand ordered = *operand;
    ordered.view.ndim = loop->ndim;
    for (int axis = 0; axis < loop->ndim; axis++) {
        int place = 0;
        for (int other = 0; other < loop->ndim; other++)
            place += keys[other] > keys[axis] || (keys[other] == keys[axis] && other < axis);
        ordered.view.shape[place] = loop->dims[axis];
        ordered.view.strides[place] = strides[axis];
    }
    return ordered;
}

/* Joins the neighbouring axes that both can step through as one. */
static void coalesce(evcl_array *a, evcl_array *b)
{
    int kept = 0;
    for (int axis = 0; axis < a->ndim; axis++) {
        int64_t length = a->shape[axis];
        if (length == 1)
            continue;
        if (kept && a->strides[kept - 1] == length * a->strides[axis] &&
            b->strides[kept - 1] == length * b->strides[axis])
            length *= a->shape[--kept];
        a->shape[kept] = b->shape[kept] = length;
        a->strides[kept] = a->strides[axis];
        b->strides[kept++] = b->strides[axis];
    }
    a->ndim = b->ndim = kept;
}

/* An operand of a map that reads all of a product's result, as an operand of that product. */
static bool carry_over(const evi_statement *map, const evi_operand *read, const evi_statement *product,
                       const evi_operand *operand, evi_operand *carried)
{
    const evi_operand *result = &product->writes->target;
    const evi_operand normal = evi_in_normal_form(result);
    *carried = *operand;
    if (evi_same_shape(&map->shape, &product->shape) && evi_same_elements(&read->view, &normal.view))
        return true;
    evi_operand whole = in_order_of(read, read, &map->shape), other = in_order_of(read, operand, &map->shape);
    coalesce(&whole.view, &other.view);
    if (evi_shape_count(&map->shape) != evi_shape_count(&product->shape) ||
        !evi_same_part_of(result, &whole, &other, carried))
        return false;
    carried->view.dtype = operand->view.dtype;
    return true;
}

/* False also where it just does not pay. */
static bool fuse_result(fuser *f, evi_statement *map, const evi_operand *read, const evi_statement *product)
{
    const evi_term *images[EVI_MAX_STREAMS];
    evi_operand carried;
    for (int i = 0; i < map->read_count; i++) {
        if (!evi_is_plain(map->reads[i]) || !carry_over(map, read, product, map->reads[i], &carried))
            return false;
        images[i] = map->reads[i] == read ? product->writes->term : evi_term_load(f->graph, &carried);
    }
    evi_statement fused = *map;
    if (!carry_over(map, read, product, &map->writes->target, &carried) ||
        !evi_statement_substitute(f->graph, &fused, images))
        return false;
    fused.shape = product->shape;
    fused.writes->target = carried;
    const evi_cost cost = evi_term_cost(f->graph, fused.writes->term);
    if (cost.long_builtins > MOST_LONG_BUILTINS || cost.streams > EVI_MAX_STREAMS - PRODUCT_STREAMS ||
        !evi_statement_fits(f->graph, &fused) || !evi_statement_find_reads(f->graph, &fused))
        return false;
    *map = fused;
    return true;
}

static void fuse_into_product(fuser *f, evi_statement *map)
{
    for (int i = 0; i < map->read_count; i++) {
        const evi_statement *maker = sole_source(f, map, map->reads[i]);
        if (maker && maker->multiplies && fuse_result(f, map, map->reads[i], maker))
            return;
    }
}

bool evi_pass_fuse_products(evi_graph *graph)
{
    evi_statement *statements = graph->statements.items;
    size_t count = graph->statements.count;
    fuser f = {.graph = graph, .uses = evi_graph_for_each_buffer(graph, sizeof(uses))};
    if (!evi_writes_begin(&f.writes, graph))
        return false;
    for (size_t at = 0; at < count; at++)
        for (int i = 0; i < statements[at].read_count; i++)
            f.uses[evi_buffer_index(graph, statements[at].reads[i]->buffer)].reads++;
    for (size_t at = 0; at < count && evi_call_ok(graph->call); at++) {
        if (statements[at].multiplies)
            fuse_factors(&f, &statements[at]);
        else if (evi_is_map(&statements[at]))
            fuse_into_product(&f, &statements[at]);
        for (int i = 0; i < statements[at].read_count; i++)
            f.uses[evi_buffer_index(graph, statements[at].reads[i]->buffer)].latest_reader = at + 1;
        evi_writes_add(&f.writes, graph, at);
    }
    return evi_call_ok(graph->call);
}
