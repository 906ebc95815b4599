#include "graph/passes.h"

#include "base/hash.h"
#include "base/scalar.h"

#include <math.h>
#include <string.h>

/* Scalars of equal value are only the same if they have the same tag, so that no kernel depends on a value.
 */
static bool same_source(const evi_operand *a, const evi_operand *b)
{
    const evcl_array *x = &a->view, *y = &b->view;
    if (!evi_is_scalar(x))
        return a->buffer == b->buffer && evi_same_elements(x, y);
    return x->dtype == y->dtype && x->private_.generation == y->private_.generation &&
           memcmp(x->private_.payload, y->private_.payload, sizeof x->private_.payload) == 0;
}

static bool same_reducer(const evi_reducer *a, const evi_reducer *b)
{
    return a->kind == b->kind && a->parameter == b->parameter && a->element == b->element;
}

static bool is_equal(const evi_term *a, const evi_term *b)
{
    return a->kind == b->kind && a->dtype == b->dtype && a->op == b->op && a->function == b->function &&
           a->inner_length == b->inner_length && a->allows_tf32 == b->allows_tf32 &&
           memcmp(a->arguments, b->arguments, sizeof a->arguments) == 0 &&
           (!a->source || !b->source || same_source(a->source, b->source)) &&
           (!a->reducer || !b->reducer || same_reducer(a->reducer, b->reducer));
}

static uint64_t hash_of(const evi_term *term)
{
    const evcl_array *view = term->source ? &term->source->view : &(evcl_array){0};
    const uint64_t words[] = {
        (uint64_t)term->op << 8 | term->dtype, term->source ? (uint64_t)term->source->buffer : 0,
        evi_is_scalar(view) ? view->private_.payload[0] ^ view->private_.generation : (uint64_t)view->offset};
    return evi_hash(term->arguments, sizeof term->arguments, evi_hash(words, sizeof words, 0));
}

static void link(evi_graph *graph, const evi_term *term)
{
    const evi_term **bucket = &graph->buckets.items[term->notes->hash % graph->buckets.count];
    term->notes->next_in_bucket = *bucket;
    *bucket = term;
}

static bool add_buckets(evi_graph *graph)
{
    size_t old = graph->buckets.count;
    const evi_term *all = NULL;
    if (!evi_vector_reserve(&graph->buckets, 3 * old))
        return evi_fail_host_memory(&graph->call->error);
    for (size_t i = 0; i < old; i++)
        for (const evi_term *term = graph->buckets.items[i], *next; term; all = term, term = next) {
            next = term->notes->next_in_bucket;
            term->notes->next_in_bucket = all;
        }
    memset(graph->buckets.items, 0, (graph->buckets.count = 4 * old) * sizeof(evi_term *));
    for (const evi_term *next; all; all = next) {
        next = all->notes->next_in_bucket;
        link(graph, all);
    }
    return true;
}

/* `wanted` and all that it points to but its arguments are copied. */
static const evi_term *make(evi_graph *graph, evi_term wanted)
{
    for (int i = 0; i < wanted.arity; i++) {
        if (!wanted.arguments[i])
            return NULL;
        wanted.reduces |= wanted.arguments[i]->reduces;
        wanted.nests |= wanted.arguments[i]->nests;
        wanted.multiplies |= wanted.arguments[i]->multiplies;
        wanted.calls |= wanted.arguments[i]->calls;
        wanted.costly |= wanted.arguments[i]->costly;
    }
    size_t buckets = graph->buckets.count;
    uint64_t hash = buckets ? hash_of(&wanted) : 0;
    for (const evi_term *term = buckets ? graph->buckets.items[hash % buckets] : NULL; term;
         term = term->notes->next_in_bucket)
        if (is_equal(term, &wanted))
            return term;

    wanted.origin = wanted.notes ? wanted.origin : graph->origin; /* a term that is rebuilt has notes */
    wanted.notes = evi_graph_allocate(graph, sizeof *wanted.notes);
    wanted.source = wanted.source ? evi_graph_copy(graph, wanted.source, sizeof *wanted.source) : NULL;
    wanted.reducer = wanted.reducer ? evi_graph_copy(graph, wanted.reducer, sizeof *wanted.reducer) : NULL;
    const evi_term *term = evi_graph_copy(graph, &wanted, sizeof wanted);
    if (!term || !buckets)
        return term;
    term->notes->hash = hash;
    link(graph, term);
    return ++graph->term_count < buckets || add_buckets(graph) ? term : NULL;
}

const evi_term *evi_term_load(evi_graph *graph, const evi_operand *source)
{
    if (evi_is_gathered(source))
        return make(graph, (evi_term){.kind = EVI_TERM_ARRAY, .dtype = source->view.dtype, .source = source});
    evi_operand normal = evi_in_normal_form(source);
    normal.view.flags &= ~(uint32_t)EVCL_ARRAY_WEAK;
    return make(graph, (evi_term){.kind = evi_is_scalar(&source->view)            ? EVI_TERM_SCALAR
                                          : source->buffer == EVI_POSITION_BUFFER ? EVI_TERM_POSITION
                                                                                  : EVI_TERM_LOAD,
                                  .dtype = source->view.dtype,
                                  .source = &normal});
}

const evi_term *evi_term_cast(evi_graph *graph, const evi_term *x, evcl_dtype dtype)
{
    if (!x || x->dtype == dtype)
        return x;
    /* The host converts a scalar once, as it passes it. */
    if (x->kind == EVI_TERM_SCALAR && x->dtype == x->source->view.dtype)
        return make(graph, (evi_term){.kind = EVI_TERM_SCALAR, .dtype = dtype, .source = x->source});
    return make(graph, (evi_term){.kind = EVI_TERM_CAST, .dtype = dtype, .arity = 1, .arguments = {x}});
}

const evi_term *evi_term_map(evi_graph *graph, evi_op op, const evi_term *const *arguments)
{
    const evi_term *typical = arguments[op == EVI_OP_WHERE];
    evi_term map = {.kind = EVI_TERM_MAP,
                    .dtype = typical ? evi_op_result(op, typical->dtype) : 0,
                    .op = op,
                    .arity = evi_op_describe(op)->arity,
                    .costly = evi_op_is_transcendental(op)};
    memcpy(map.arguments, arguments, (size_t)map.arity * sizeof(evi_term *));
    return make(graph, map);
}

const evi_term *evi_term_integer(evi_graph *graph, int64_t value, evcl_dtype dtype)
{
    return evi_term_cast(graph, evi_term_load(graph, &(evi_operand){evcl_int(value), EVI_NO_BUFFER}), dtype);
}

const evi_term *evi_term_positions(evi_graph *graph, const evcl_shape *shape, const evi_walk *walk,
                                   evcl_dtype dtype)
{
    evi_operand positions = {{.dtype = dtype, .ndim = shape->ndim, .offset = walk->offset},
                             EVI_POSITION_BUFFER};
    memcpy(positions.view.shape, shape->dims, (size_t)shape->ndim * sizeof(int64_t));
    memcpy(positions.view.strides, walk->strides, (size_t)shape->ndim * sizeof(int64_t));
    return evi_term_load(graph, &positions);
}

const evi_term *evi_term_pointer(evi_graph *graph, const evi_operand *x)
{
    evi_operand whole = *x;
    whole.view.flags |= EVI_READ_ANYWHERE;
    return evi_term_load(graph, &whole);
}

const evi_term *evi_term_gather(evi_graph *graph, const evi_operand *x, const evi_term *offsets)
{
    return evi_term_of(graph, EVI_OP_GATHER, evi_term_pointer(graph, x), offsets);
}

const evi_term *evi_term_call(evi_graph *graph, const evi_function *function, evcl_dtype dtype,
                              const evi_term *const *arguments, int count)
{
    const evi_term *list = NULL;
    for (int i = count - 1; i >= 0; i--)
        list = make(graph, (evi_term){.kind = EVI_TERM_LIST,
                                      .dtype = dtype,
                                      .arity = 1 + (i < count - 1),
                                      .arguments = {arguments[i], list}});
    return list ? make(graph, (evi_term){.kind = EVI_TERM_CALL,
                                         .dtype = arguments[0]->dtype,
                                         .arity = 1,
                                         .arguments = {list},
                                         .function = function,
                                         .calls = true})
                : NULL;
}

const evi_term *evi_term_line(evi_graph *graph, const evi_operand *array, const evi_term *start,
                              int64_t stride)
{
    evi_operand whole = *array;
    whole.view.flags |= EVI_READ_ANYWHERE;
    return make(graph, (evi_term){.kind = EVI_TERM_LINE,
                                  .dtype = array->view.dtype,
                                  .arity = 2,
                                  .arguments = {evi_term_load(graph, &whole), start},
                                  .inner_length = stride});
}

const evi_term *evi_term_inner(evi_graph *graph, evi_op combiner, const evi_term *element, int64_t length)
{
    return make(graph, (evi_term){.kind = EVI_TERM_INNER,
                                  .dtype = element ? element->dtype : 0,
                                  .op = combiner,
                                  .arity = 1,
                                  .arguments = {element},
                                  .inner_length = length,
                                  .nests = true,
                                  .costly = true});
}

evcl_dtype evi_dtype_of_offsets(const evcl_array *x)
{
    double reach = 0;
    for (int axis = 0; axis < x->ndim; axis++)
        reach += fabs((double)x->strides[axis]) * (double)x->shape[axis];
    return reach < INT32_MAX / 4.0 ? EVCL_INT32 : EVCL_INT64;
}

const evi_term *evi_term_reduce(evi_graph *graph, const evi_reducer *reducer,
                                const evi_term *const *arguments, int count)
{
    evi_term reduction = {.kind = EVI_TERM_REDUCE,
                          .dtype = reducer->result,
                          .arity = count,
                          .reducer = reducer,
                          .reduces = true};
    memcpy(reduction.arguments, arguments, (size_t)count * sizeof(evi_term *));
    return make(graph, reduction);
}

const evi_term *evi_term_product(evi_graph *graph, const evi_operand *x, const evi_operand *y,
                                 evcl_dtype dtype, bool allows_tf32, evi_attender *attend)
{
    return make(graph, (evi_term){.kind = EVI_TERM_PRODUCT,
                                  .dtype = dtype,
                                  .arity = 2,
                                  .arguments = {evi_term_load(graph, x), evi_term_load(graph, y)},
                                  .inner_length = x->view.shape[x->view.ndim - 1],
                                  .attend = attend,
                                  .allows_tf32 = allows_tf32,
                                  .multiplies = true});
}

/* The products that pow() would form, if the exponent is small, whole and the same in every run; or NULL. */
static const evi_term *as_products(evi_graph *graph, const evi_term *power)
{
    const evi_term *x = power->arguments[0], *exponent = power->arguments[1];
    if (!x || !exponent || (power->dtype != EVCL_FLOAT32 && power->dtype != EVCL_FLOAT64) ||
        exponent->kind != EVI_TERM_SCALAR || evi_is_variable(&exponent->source->view))
        return NULL;
    const double real = evi_scalar_real(&exponent->source->view);
    const int n = real >= 2 && real <= 8 ? (int)real : 0;
    if (!n || n != real)
        return NULL;
    const evi_term *square = evi_term_of(graph, EVI_OP_MULTIPLY, x, x);
    const evi_term *fourth = evi_term_of(graph, EVI_OP_MULTIPLY, square, square);
    const evi_term *const factors[] = {x, n == 8 ? fourth : square, fourth};
    const evi_term *product = NULL;
    for (int bit = 0; bit < 3; bit++)
        if ((n == 8 ? 6 : n) >> bit & 1)
            product = product ? evi_term_of(graph, EVI_OP_MULTIPLY, product, factors[bit]) : factors[bit];
    return product;
}

/* NOLINTNEXTLINE(misc-no-recursion): a term fits a kernel, which bounds its depth */
static const evi_term *rebuild(evi_graph *graph, const evi_term *term, const evi_statement *statement,
                               const evi_term *const *images)
{
    if (!evi_term_visit(graph, term))
        return term->notes->image;
    for (int i = 0; images && evi_term_reads(term) && i < statement->read_count; i++)
        if (statement->reads[i] == term->source && images[i])
            return term->notes->image = images[i];
    evi_term image = *term;
    for (int i = 0; i < term->arity; i++)
        image.arguments[i] = rebuild(graph, term->arguments[i], statement, images);
    const evi_term *products =
        term->kind == EVI_TERM_MAP && term->op == EVI_OP_POW ? as_products(graph, &image) : NULL;
    return term->notes->image = products ? products : make(graph, image);
}

const evi_term *evi_term_substitute(evi_graph *graph, const evi_term *term, const evi_statement *statement,
                                    const evi_term *const *images)
{
    graph->last_stamp++;
    return rebuild(graph, term, statement, images);
}
