#include "graph/term.h"

#include "base/scalar.h"
#include "graph/fusion.h"

enum {
    MOST_TERM_BYTES = 1 << 30,
    /* A costly term is computed once and kept if a result this large would repeat each of its values this
     * often. */
    HOISTING_SIZE = 1 << 16,
    HOISTING_REPEATS = 16
};

void *evi_terms_allocate(evi_terms *terms, size_t bytes)
{
    void *memory = evi_call_ok(terms->call) && terms->memory.bytes < MOST_TERM_BYTES
                       ? evi_arena_allocate(&terms->memory, bytes)
                       : NULL;
    if (!memory)
        evi_error_set_host_memory(&terms->call->error);
    return memory;
}

static evi_term *create(evi_terms *terms, evi_term_kind kind, evcl_dtype dtype, const evcl_shape *shape)
{
    evi_term *term =
        evi_shape_check(shape, dtype, &terms->call->error) ? evi_terms_allocate(terms, sizeof *term) : NULL;
    if (term) {
        term->kind = kind;
        term->dtype = dtype;
        term->shape = *shape;
    }
    return term;
}

bool evi_term_settle(evi_terms *terms, evi_term *term, const evi_operand *memory)
{
    evi_operand *source = evi_terms_allocate(terms, sizeof *source);
    if (!source)
        return false;
    *source = *memory;
    term->kind = evi_is_scalar(&memory->view) ? EVI_TERM_SCALAR : EVI_TERM_LOAD;
    term->source = source;
    term->arity = 0;
    term->costly = term->hoisted = term->unclaimed = false;
    term->bound = evi_term_add_cost((evi_cost){0}, term);
    return true;
}

evi_term *evi_term_load(evi_terms *terms, const evi_operand *source)
{
    const evcl_shape shape = evi_array_shape(&source->view);
    evi_term *term = create(terms, EVI_TERM_LOAD, source->view.dtype, &shape);
    return term && evi_term_settle(terms, term, source) ? term : NULL;
}

evi_term *evi_term_scalar(evi_terms *terms, const evcl_array *scalar, const void *origin)
{
    evi_term *term = evi_term_load(terms, &(evi_operand){*scalar, EVI_NO_BUFFER});
    if (term)
        term->origin = origin;
    return term;
}

evi_term *evi_term_heaviest_argument(const evi_term *term)
{
    evi_term *heaviest = NULL;
    for (int i = 0; i < term->arity; i++)
        if (term->arguments[i]->arity &&
            (!heaviest || term->arguments[i]->bound.nodes > heaviest->bound.nodes))
            heaviest = term->arguments[i];
    return heaviest;
}

/* Gives the term its arguments, and sends them to memory until it fits a kernel. */
static evi_term *connect(evi_terms *terms, evi_term *term, evi_term *const *arguments, int arity)
{
    evi_cost below = {0};
    for (term->arity = 0; term->arity < arity; term->arity++) {
        const evi_term *argument = term->arguments[term->arity] = arguments[term->arity];
        below = (evi_cost){
            below.streams + argument->bound.streams, below.scalar_words + argument->bound.scalar_words,
            below.nodes + argument->bound.nodes,     below.fields + argument->bound.fields,
            below.callees + argument->bound.callees, below.long_builtins + argument->bound.long_builtins};
        term->costly |= argument->costly && !argument->hoisted;
    }
    const evcl_shape *shape = term->reduction ? &term->reduction->shape : &term->shape;
    term->bound = evi_term_add_cost(below, term);
    if (evi_cost_fits(terms, term->bound, 1, shape))
        return term;
    for (;;) {
        term->bound = evi_terms_measure(terms, &term, 1);
        evi_term *heaviest = evi_term_heaviest_argument(term);
        if (evi_cost_fits(terms, term->bound, 1, shape) || !heaviest)
            return term;
        if (!evi_evaluate(terms, heaviest))
            return NULL;
    }
}

evi_term *evi_term_cast(evi_terms *terms, evi_term *x, evcl_dtype dtype)
{
    if (!x || x->dtype == dtype)
        return x;
    evi_term *term = create(terms, EVI_TERM_CAST, dtype, &x->shape);
    if (!term || x->kind != EVI_TERM_SCALAR || x->dtype != x->source->view.dtype)
        return term ? connect(terms, term, &x, 1) : NULL;
    /* The host converts a scalar once, as it passes it. */
    *term = *x;
    term->dtype = dtype;
    term->bound = evi_term_add_cost((evi_cost){0}, term);
    return term;
}

evi_term *evi_term_map(evi_terms *terms, evi_op op, evi_term *const *arguments, const evcl_shape *shape)
{
    const evi_op_facts *facts = evi_op_describe(op);
    for (int i = 0; i < facts->arity; i++)
        if (!arguments[i])
            return NULL;
    evi_term *term =
        create(terms, EVI_TERM_MAP, evi_op_result(op, arguments[op == EVI_OP_WHERE]->dtype), shape);
    if (!term)
        return NULL;
    term->op = op;
    term->costly = evi_op_is_transcendental(op);
    for (int i = 0; i < facts->arity && evi_shape_count(&term->shape) >= HOISTING_SIZE; i++)
        arguments[i]->hoisted |=
            arguments[i]->costly && evi_shape_count(&arguments[i]->shape) > 1 &&
            evi_shape_count(&arguments[i]->shape) <= evi_shape_count(&term->shape) / HOISTING_REPEATS;
    return connect(terms, term, arguments, facts->arity);
}

evi_term *evi_term_reduce(evi_terms *terms, const evi_term_reduction *reduction, evi_term *const *operands,
                          int count, bool keepdims)
{
    for (int i = 0; i < count; i++)
        if (!operands[i])
            return NULL;
    evcl_shape shape = {0};
    for (int axis = 0; axis < reduction->shape.ndim; axis++)
        if (keepdims || !evi_has_axis(reduction->axes, axis))
            shape.dims[shape.ndim++] = evi_has_axis(reduction->axes, axis) ? 1 : reduction->shape.dims[axis];
    evi_term *term = create(terms, EVI_TERM_REDUCE, reduction->reducer.result, &shape);
    evi_term_reduction *kept = evi_terms_allocate(terms, sizeof *kept);
    if (!term || !kept)
        return NULL;
    *kept = *reduction;
    term->reduction = kept;
    term = connect(terms, term, operands, count);
    if (term)
        term->costly = false;
    return term;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth of a term is bounded */
static bool evaluate_reductions(evi_terms *terms, evi_term *term)
{
    for (int i = 0; i < term->arity && term->kind != EVI_TERM_REDUCE; i++)
        if (term->arguments[i]->bound.fields && !evaluate_reductions(terms, term->arguments[i]))
            return false;
    term->bound = evi_terms_measure(terms, &term, 1);
    return term->kind != EVI_TERM_REDUCE || evi_evaluate(terms, term);
}

/* A view of a term with a reduction in it would store the whole term. */
static evi_term *first_elements(evi_terms *terms, evi_term *x, evi_axis_set axes)
{
    const evcl_array whole = evi_dense_layout(x->dtype, &x->shape), first = evi_first_elements(&whole, axes);
    if (evi_is_scalar(&first))
        return evi_term_cast(terms, evi_term_scalar(terms, &first, NULL), x->dtype);
    return evaluate_reductions(terms, x) ? evi_term_view(terms, x, &first) : NULL;
}

evi_term *evi_term_reduce_one(evi_terms *terms, const evi_term_reduction *reduction, evi_term *x,
                              bool keepdims)
{
    evi_term *operands[3] = {x};
    int count = 1;
    if (x && evi_reducer_is_spread(&reduction->reducer))
        operands[count++] = first_elements(terms, x, reduction->axes);
    if (count > 1 && !reduction->reducer.in_doubles) {
        const evi_term_reduction first_pass = {evi_reducer_first_pass(&reduction->reducer), reduction->shape,
                                               reduction->axes};
        operands[count++] = evi_term_reduce(terms, &first_pass, operands, 2, true);
    }
    return evi_term_reduce(terms, reduction, operands, count, keepdims);
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth of a term is bounded */
bool evi_term_reads(const evi_terms *terms, evi_term *term, const evi_operand *memory)
{
    if (!evi_term_visit(terms, term))
        return false;
    bool reads = term->kind == EVI_TERM_LOAD && evi_operands_overlap(term->source, memory);
    for (int i = 0; i < term->arity && !reads; i++)
        reads = evi_term_reads(terms, term->arguments[i], memory);
    return reads;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth of a term is bounded */
void evi_term_mark_loads(const evi_terms *terms, evi_term *term, bool *used)
{
    if (!evi_term_visit(terms, term))
        return;
    if (term->kind == EVI_TERM_LOAD && term->source->buffer >= 0)
        used[term->source->buffer] = true;
    for (int i = 0; i < term->arity; i++)
        evi_term_mark_loads(terms, term->arguments[i], used);
}
