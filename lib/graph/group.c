/* From a group of terms to a task. */
#include "graph/fusion.h"

#include "launch/copy.h"

typedef struct builder {
    evi_terms *terms;
    int leaf_count;
    const evi_term *leaves[EVI_MAX_STREAMS + EVI_MAX_SCALAR_WORDS];
    evi_task task;
} builder;

static evi_ref build_leaf(builder *b, const evi_term *leaf)
{
    for (int i = 0; i < b->leaf_count; i++)
        if (evi_terms_share_source(leaf, b->leaves[i]))
            return b->leaves[i]->notes.node;
    if (b->leaf_count < (int)EVI_COUNT(b->leaves))
        b->leaves[b->leaf_count++] = leaf;
    return evi_task_read(&b->task, leaf->source, leaf->dtype);
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth of a term is bounded */
static evi_ref build(builder *b, evi_term *term)
{
    if (!evi_term_visit(b->terms, term))
        return term->notes.node;
    evi_body *body = &b->task.kernel.body;
    evi_ref x[3] = {0};
    for (int i = 0; i < term->arity; i++)
        x[i] = build(b, term->arguments[i]);
    term->notes.node = !term->arity                  ? build_leaf(b, term)
                       : term->kind == EVI_TERM_CAST ? evi_body_cast(body, x[0], term->dtype)
                       : term->kind == EVI_TERM_REDUCE
                           ? evi_reducer_build(&term->reduction->reducer, &b->task, x, term->arity)
                       : term->arity == 1 ? evi_body_unary(body, term->op, x[0])
                       : term->arity == 2 ? evi_body_binary(body, term->op, x[0], x[1])
                                          : evi_body_where(body, x[0], x[1], x[2]);
    return term->notes.node;
}

/* A task wants its results with length 1 on the reduced axes. */
static evi_operand keep_axes(const evi_operand *result, const evi_term_reduction *reduction)
{
    evi_operand kept = *result;
    if (result->view.ndim == reduction->shape.ndim)
        return kept;
    kept.view.ndim = reduction->shape.ndim;
    for (int axis = 0, next = 0; axis < kept.view.ndim; axis++) {
        bool reduced = evi_has_axis(reduction->axes, axis);
        kept.view.shape[axis] = reduced ? 1 : result->view.shape[next];
        kept.view.strides[axis] = reduced ? 0 : result->view.strides[next++];
    }
    return kept;
}

bool evi_group_launch(evi_terms *terms, const evi_group *group)
{
    const evi_store *first = group->stores;
    if (group->count == 1 && !first->term->arity && first->term->dtype == first->term->source->view.dtype)
        return evi_copy(terms->call, first->target, first->term->source);
    builder b;
    b.terms = terms;
    b.leaf_count = 0;
    evi_task_begin(&b.task, terms->call, &group->shape, group->reduction ? group->reduction->axes : 0)
        ->shares = true;
    terms->last_stamp++;
    for (int i = 0; i < group->count; i++)
        build(&b, group->stores[i].term);
    evi_operand results[EVI_MAX_STREAMS];
    for (int i = 0; i < group->count; i++) {
        const evi_store *store = &group->stores[i];
        if (!group->reduction) {
            evi_task_write(&b.task, store->target, store->term->notes.node);
        } else if (i < group->result_count) {
            results[i] = keep_axes(store->target, group->reduction);
            evi_task_write(&b.task, &results[i], store->term->notes.node);
        } else {
            evi_task_write_each(&b.task, store->target, store->term->notes.node);
        }
    }
    return evi_task_launch(&b.task);
}
