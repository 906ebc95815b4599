/* Finds softmax(query @ key.mT * scale) @ value, with the division by the sums before or after the last
 * product. The fused kernel takes that product's place, and then nothing needs the scores. */
#include "graph/passes.h"

#include "base/scalar.h"

#include <evcl/view.h>
#include <float.h>
#include <math.h>

enum {
    MOST_PARTS = 12,
    DEEPEST_SCALE = 6,
    /* With wider heads or fewer keys the scores are small next to the operands, and products are faster. */
    WIDEST_HEAD = 128,
    FEWEST_KEYS = 32
};

typedef struct matcher {
    evi_graph *graph;
    evi_writes writes;
    size_t *reads; /* of each buffer, in the whole graph */

    /* Of the match at hand. */
    evcl_shape shape; /* of the scores */
    evi_statement *parts[MOST_PARTS], *scores, *peaks;
    int part_count;
    const evi_term *scaling; /* the map from the product to the scores, or NULL */
} matcher;

/* The statement whose whole result the term loads, in step. It becomes a part of the match. */
static evi_statement *part_behind(matcher *m, const evi_term *term)
{
    const size_t writer = term && term->kind == EVI_TERM_LOAD ? evi_last_writer(&m->writes, term->source) : 0;
    evi_statement *maker = writer ? &m->graph->statements.items[writer - 1] : NULL;
    if (!maker || maker->opaque || !evi_reads_are_unchanged(&m->writes, writer) ||
        !evi_move_in_step(term->source, &maker->writes->target) || m->part_count == MOST_PARTS)
        return NULL;
    for (int i = 0; i < m->part_count; i++)
        if (m->parts[i] == maker)
            return maker;
    return m->parts[m->part_count++] = maker;
}

static const evi_term *through_maps(matcher *m, const evi_term *term)
{
    for (const evi_statement *maker; (maker = part_behind(m, term)) && evi_is_map(maker);)
        term = maker->writes->term;
    return term;
}

/* Whether both are floats, and `wide` has all values of `narrow`. */
static bool holds(evcl_dtype wide, evcl_dtype narrow)
{
    return evi_dtype_kind(wide) == EVI_KIND_FLOAT && evi_dtype_kind(narrow) == EVI_KIND_FLOAT &&
           (wide == narrow || evi_dtype_size(wide) > evi_dtype_size(narrow));
}

/* Also skips a cast that loses nothing, or that rounds to `result`, which the kernel's sums are as exact as.
 */
static const evi_term *through_cast(matcher *m, const evi_term *term, evcl_dtype result)
{
    term = through_maps(m, term);
    const evi_term *given = term && term->kind == EVI_TERM_CAST ? term->arguments[0] : NULL;
    return given && (holds(term->dtype, given->dtype) ||
                     (term->dtype == result && holds(given->dtype, result)))
               ? through_maps(m, given)
               : term;
}

static const evi_term *as_builtin(matcher *m, const evi_term *term, evi_op op)
{
    term = through_maps(m, term);
    return term && term->kind == EVI_TERM_MAP && term->op == op ? term : NULL;
}

/* Whether `result` is that reduction of `elements` over the keys. */
static bool is_reduction_of(matcher *m, const evi_term *result, evi_reducer_kind kind,
                            const evi_term *elements)
{
    const evi_statement *maker = part_behind(m, result);
    const evi_term *term = maker ? maker->writes->term : NULL;
    return term && term->kind == EVI_TERM_REDUCE && term->reducer->kind == kind &&
           evi_same_shape(&maker->shape, &m->shape) && maker->axes == UINT32_C(1) << (m->shape.ndim - 1) &&
           through_maps(m, term->arguments[0]) == through_maps(m, elements);
}

/* Whether it is the same for all elements. Few are longer than 1 / sqrt(float32(n)). */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as `depth` */
static bool is_uniform(const evi_term *term, int depth)
{
    bool uniform = depth > 0 && !(evi_term_reads(term) && term->source->view.ndim);
    for (int i = 0; uniform && i < term->arity; i++)
        uniform = is_uniform(term->arguments[i], depth - 1);
    return uniform;
}

static bool is_number(const evi_term *term)
{
    return is_uniform(term, DEEPEST_SCALE);
}

static bool is_plain_product(const evi_statement *statement)
{
    const evi_term *term = statement && !statement->opaque ? statement->writes->term : NULL;
    return term && term->kind == EVI_TERM_PRODUCT && term->attend && !term->allows_tf32 &&
           holds(term->dtype, term->arguments[0]->dtype) && holds(term->dtype, term->arguments[1]->dtype);
}

static bool match_scores(matcher *m, const evi_term *scores)
{
    scores = through_cast(m, scores, 0);
    const evi_term *quotient = as_builtin(m, scores, EVI_OP_DIVIDE);
    m->scaling = quotient ? quotient : as_builtin(m, scores, EVI_OP_MULTIPLY);
    const int side = m->scaling && !quotient && is_number(m->scaling->arguments[0]);
    if (m->scaling && !is_number(m->scaling->arguments[!side]))
        return false;
    m->scores = part_behind(m, m->scaling ? through_cast(m, m->scaling->arguments[side], 0) : scores);
    return is_plain_product(m->scores) && evi_same_shape(&m->scores->shape, &m->shape) &&
           m->scores->writes->term->inner_length <= WIDEST_HEAD;
}

static bool match_softmax(matcher *m, const evi_term *weights, const evi_term *sums)
{
    const evi_term *power = as_builtin(m, weights, EVI_OP_EXP);
    const evi_term *shifted = power ? as_builtin(m, power->arguments[0], EVI_OP_SUBTRACT) : NULL;
    m->peaks = shifted ? part_behind(m, shifted->arguments[1]) : NULL;
    return m->peaks && is_reduction_of(m, sums, EVI_REDUCE_SUM, power) &&
           is_reduction_of(m, shifted->arguments[1], EVI_REDUCE_MAX, shifted->arguments[0]) &&
           match_scores(m, shifted->arguments[0]);
}

static size_t count_reads(const evi_statement *statement, int buffer)
{
    size_t count = 0;
    for (int i = 0; i < statement->read_count; i++)
        count += statement->reads[i]->buffer == buffer;
    return count;
}

/* Whether only the match reads what its parts write. */
static bool is_closed(const matcher *m, const evi_statement *last)
{
    for (int i = 0; i < m->part_count; i++) {
        const int buffer = m->parts[i]->writes->target.buffer;
        size_t reads = count_reads(last, buffer);
        for (int k = 0; k < m->part_count; k++)
            reads += count_reads(m->parts[k], buffer);
        if (evi_buffer_outlives(m->graph, buffer) || reads != m->reads[evi_buffer_index(m->graph, buffer)])
            return false;
    }
    return true;
}

typedef struct fused {
    evi_opaque opaque;
    evi_attender *attend;
    double scale;
    evi_operand operands[3];
    const evi_operand *reads[3];
    evcl_array arrays[3], *inputs[3], result;
    evi_write write;
} fused;

static bool plan_fused(evi_call *call, const evi_opaque *self)
{
    fused *work = (fused *)self;
    work->result = (evcl_array){0};
    call->out = &work->result;
    return work->attend(call, work->arrays, work->write.target.view.dtype, work->scale);
}

static evi_operand as_matrices(const evi_term *load, evcl_shape shape, int64_t rows, int64_t columns)
{
    shape.dims[shape.ndim - 2] = rows;
    shape.dims[shape.ndim - 1] = columns;
    return (evi_operand){evcl_broadcast_to(load->source->view, shape), load->source->buffer};
}

/* The kernel takes a scale that the plan knows. Any other goes into a copy of the queries, in the place
 * of the peaks, by when it has been computed. */
static bool apply_scale(matcher *m, fused *work)
{
    evi_graph *graph = m->graph;
    const bool divides = m->scaling->op == EVI_OP_DIVIDE;
    const evi_term *number = m->scaling->arguments[divides || !is_number(m->scaling->arguments[0])];
    if (number->kind == EVI_TERM_SCALAR && !evi_is_variable(&number->source->view)) {
        const evcl_array rounded = evi_scalar_cast(&number->source->view, number->dtype);
        work->scale = divides ? 1 / evi_scalar_real(&rounded) : evi_scalar_real(&rounded);
        return work->scale != 0 && fabs(work->scale) <= FLT_MAX;
    }
    evi_operand *queries = &work->operands[0];
    const evi_term *elements = evi_term_cast(graph, evi_term_load(graph, queries), number->dtype);
    evi_write write = {.term = evi_term_of(graph, m->scaling->op, elements, number)};
    evi_statement scaled = {
        .shape = evi_array_shape(&queries->view), .write_count = 1, .origin = m->scores->origin};
    write.target =
        (evi_operand){evi_dense_layout(number->dtype, &scaled.shape), m->peaks->writes->target.buffer};
    evi_virtual_buffer *buffer = evi_graph_buffer(graph, write.target.buffer);
    /* Short floats could overflow where the scores do not. */
    if (evi_dtype_is_short_float(number->dtype) || buffer->real >= 0 ||
        !(scaled.writes = evi_graph_copy(graph, &write, sizeof write)) || !write.term ||
        !evi_statement_fits(graph, &scaled) || !evi_statement_find_reads(graph, &scaled))
        return false;
    buffer->bytes = EVI_MAX(buffer->bytes, evcl_nbytes(write.target.view));
    *m->peaks = scaled;
    *queries = write.target;
    return true;
}

static bool fuse(matcher *m, evi_statement *product)
{
    const evi_term *first = m->scores->writes->term, *last = product->writes->term;
    const int64_t *sides = m->shape.dims + m->shape.ndim - 2;
    fused *work = holds(last->dtype, first->dtype) ? evi_graph_allocate(m->graph, sizeof *work) : NULL;
    if (!work)
        return false;
    *work = (fused){.opaque = {.plan = plan_fused, .name = "attention", .inputs = work->inputs},
                    .attend = last->attend,
                    .scale = 1,
                    .operands = {as_matrices(first->arguments[0], m->shape, sides[0], first->inner_length),
                                 as_matrices(first->arguments[1], m->shape, first->inner_length, sides[1]),
                                 as_matrices(last->arguments[1], m->shape, sides[1],
                                             product->shape.dims[m->shape.ndim - 1])},
                    .write = {.target = product->writes->target, .argument = &work->result}};
    work->operands[1].view = evcl_matrix_transpose(work->operands[1].view);
    if (m->scaling && !apply_scale(m, work))
        return false;
    for (int i = 0; i < 3; i++) {
        work->reads[i] = &work->operands[i];
        work->inputs[i] = &work->arrays[i];
    }
    *product = (evi_statement){.opaque = &work->opaque,
                               .read_count = 3,
                               .write_count = 1,
                               .reads = work->reads,
                               .writes = &work->write,
                               .origin = product->origin};
    return true;
}

static bool begin_match(matcher *m, const evi_statement *product)
{
    if (!is_plain_product(product))
        return false;
    m->shape = product->shape;
    m->shape.dims[m->shape.ndim - 1] = product->writes->term->inner_length;
    return product->writes->term->inner_length >= FEWEST_KEYS &&
           product->shape.dims[m->shape.ndim - 1] <= WIDEST_HEAD;
}

static void fuse_divided_first(matcher *m, evi_statement *product)
{
    m->part_count = 0;
    if (!begin_match(m, product))
        return;
    const evi_term *last = product->writes->term;
    const evi_term *weights = as_builtin(m, through_cast(m, last->arguments[0], last->dtype), EVI_OP_DIVIDE);
    if (weights && match_softmax(m, weights->arguments[0], weights->arguments[1]) && is_closed(m, product))
        fuse(m, product);
}

/* NOLINTNEXTLINE(misc-no-recursion): a term fits a kernel, which bounds its depth */
static int count_uses(const evi_graph *graph, const evi_term *term, const evi_operand *read,
                      const evi_term **user)
{
    int uses = 0;
    const bool is_new = evi_term_visit(graph, term);
    for (int i = 0; is_new && i < term->arity; i++) {
        if (term->arguments[i]->source == read) {
            *user = term;
            uses++;
        }
        uses += count_uses(graph, term->arguments[i], read, user);
    }
    return uses;
}

static const evi_term *sole_user(evi_graph *graph, const evi_statement *map, const evi_operand *read)
{
    const evi_term *user = NULL;
    graph->last_stamp++;
    return count_reads(map, read->buffer) == 1 && count_uses(graph, map->writes->term, read, &user) == 1
               ? user
               : NULL;
}

/* The kernel has divided already, so the map goes on to divide by 1. */
static void fuse_divided_last(matcher *m, evi_statement *map, int read)
{
    const evi_term *quotient = sole_user(m->graph, map, map->reads[read]), *images[EVI_MAX_STREAMS] = {0};
    if (!quotient || quotient->kind != EVI_TERM_MAP || quotient->op != EVI_OP_DIVIDE ||
        quotient->arguments[1]->source != map->reads[read])
        return;
    m->part_count = 0;
    evi_statement *product = part_behind(m, quotient->arguments[0]);
    if (!begin_match(m, product) || !evi_same_shape(&product->shape, &map->shape) ||
        sole_user(m->graph, map, quotient->arguments[0]->source) != quotient ||
        !match_softmax(m, product->writes->term->arguments[0], quotient->arguments[1]))
        return;
    /* The map may read nothing else of the match. */
    size_t reads = 0;
    for (int i = 0; i < m->part_count; i++)
        reads += count_reads(map, m->parts[i]->writes->target.buffer);
    images[read] = evi_term_integer(m->graph, 1, quotient->dtype);
    if (reads == 2 && is_closed(m, map) && fuse(m, product) &&
        evi_statement_substitute(m->graph, map, images))
        evi_statement_find_reads(m->graph, map);
}

bool evi_pass_attention(evi_graph *graph)
{
    evi_statement *statements = graph->statements.items;
    const size_t count = graph->statements.count;
    size_t products = 0;
    for (size_t at = 0; at < count; at++)
        products += statements[at].multiplies;
    if (products < 2)
        return true;
    matcher m = {.graph = graph, .reads = evi_graph_for_each_buffer(graph, sizeof(size_t))};
    if (!evi_writes_begin(&m.writes, graph))
        return false;
    for (size_t at = 0; at < count; at++)
        for (int i = 0; i < statements[at].read_count; i++)
            m.reads[evi_buffer_index(graph, statements[at].reads[i]->buffer)]++;
    for (size_t at = 0; at < count && evi_call_ok(graph->call); at++) {
        fuse_divided_first(&m, &statements[at]);
        for (int i = 0; evi_is_map(&statements[at]) && i < statements[at].read_count; i++)
            fuse_divided_last(&m, &statements[at], i);
        evi_writes_add(&m.writes, graph, at);
    }
    return evi_call_ok(graph->call);
}
