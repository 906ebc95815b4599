/* Each pass finds the stores that one kernel could do now, groups those that share a loop, and launches them.
 * Reductions go first, because other terms wait for their results, and take along the maps that read the same
 * memory. */
#include "graph/fusion.h"

/* NOLINTBEGIN(misc-no-recursion): the depth of a term is bounded */

static bool same_shape(const evcl_shape *a, const evcl_shape *b)
{
    return a->ndim == b->ndim && memcmp(a->dims, b->dims, (size_t)a->ndim * sizeof *a->dims) == 0;
}

static bool same_loop(const evi_term_reduction *a, const evi_term_reduction *b)
{
    return a->axes == b->axes && same_shape(&a->shape, &b->shape);
}

/* Notes how many kernels have to end, one after the other, before a plain map could compute the term; and the
 * reduction whose last stage could compute it instead, from its results and scalars alone. */
static void find_level(const evi_terms *terms, evi_term *term)
{
    if (!evi_term_visit(terms, term))
        return;
    int depth = 0;
    bool constant = term->kind != EVI_TERM_LOAD, finishable = true;
    const evi_term *finishes = NULL;
    for (int i = 0; i < term->arity; i++) {
        evi_term *argument = term->arguments[i];
        find_level(terms, argument);
        depth = EVI_MAX(depth, argument->notes.level.depth + argument->hoisted);
        if (argument->notes.level.constant && !argument->hoisted)
            continue;
        const evi_term *its = argument->notes.level.finishes;
        constant = false;
        finishable &= its && same_shape(&its->shape, &term->shape) &&
                      (!finishes || same_loop(its->reduction, finishes->reduction));
        finishes = finishable ? its : NULL;
    }
    bool reduces = term->kind == EVI_TERM_REDUCE;
    term->notes.level.depth = depth + reduces;
    term->notes.level.constant = constant && !reduces;
    term->notes.level.finishes = reduces ? term : finishes;
}

/* The reduction whose kernel could compute the term now, or NULL. */
static const evi_term_reduction *result_of(const evi_term *term)
{
    const evi_term *finishes = term->notes.level.finishes;
    return finishes && term->notes.level.depth == 1 ? finishes->reduction : NULL;
}

/* A store that can be done now. */
typedef struct candidate {
    evi_store store;
    const evi_term_reduction *reduction; /* whose result it stores */
    size_t listed;                       /* its index among the stores, or SIZE_MAX for a step towards them */
} candidate;

typedef struct pass {
    evi_terms *terms;
    evi_stores *stores;
    evi_stores copies; /* from temporaries to targets that had to wait until all else was done */
    uint64_t stamp;
    EVI_SMALL_VECTOR(candidate, 16) ready;
    candidate members[EVI_MAX_STREAMS];
    evi_group group;
} pass;

static evcl_shape shape_of(const evi_store *store)
{
    return store->target ? evi_array_shape(&store->target->view) : store->term->shape;
}

static bool fills_target(const evi_store *store)
{
    return !store->target || evi_array_has_shape(&store->target->view, &store->term->shape);
}

static bool add_candidate(pass *p, evi_store store, size_t listed)
{
    store.term->requested = p->stamp;
    const candidate found = {store, result_of(store.term), listed};
    return evi_vector_push(&p->ready, found) || evi_fail_host_memory(&p->terms->call->error);
}

/* Asks for the largest terms at or under this one that stand in its way, and can be computed now. */
static bool request(pass *p, evi_term *term)
{
    if (term->requested == p->stamp)
        return true;
    if (result_of(term) || (!term->notes.level.depth && term->hoisted))
        return add_candidate(p, (evi_store){term, NULL}, SIZE_MAX);
    term->requested = p->stamp;
    for (int i = 0; i < term->arity && term->notes.level.depth; i++)
        if (!request(p, term->arguments[i]))
            return false;
    return true;
}

static bool is_ready(const evi_store *store)
{
    return !store->term->notes.level.depth || (result_of(store->term) && fills_target(store));
}

static bool find_candidates(pass *p)
{
    const evi_stores *stores = p->stores;
    p->ready.count = 0;
    p->stamp = ++p->terms->last_stamp;
    for (size_t i = 0; i < stores->count; i++) {
        find_level(p->terms, stores->items[i].term);
        if (is_ready(&stores->items[i]) && !add_candidate(p, stores->items[i], i))
            return false;
    }
    for (size_t i = 0; i < stores->count; i++)
        if (!is_ready(&stores->items[i]) && !request(p, stores->items[i].term))
            return false;
    return true;
}

typedef struct buffer_set {
    int count;
    int buffers[EVI_MAX_STREAMS];
} buffer_set;

/* Adds the buffers that the term loads from, if `adding`; and tells whether the set had one of them. */
static bool meet_buffers(const evi_terms *terms, evi_term *term, buffer_set *set, bool adding)
{
    bool met = false;
    if (!evi_term_visit(terms, term))
        return false;
    for (int i = 0; i < term->arity; i++)
        met |= meet_buffers(terms, term->arguments[i], set, adding);
    if (term->kind != EVI_TERM_LOAD)
        return met;
    for (int i = 0; i < set->count; i++)
        met |= set->buffers[i] == term->source->buffer;
    if (adding && !met && set->count < EVI_MAX_STREAMS)
        set->buffers[set->count++] = term->source->buffer;
    return met;
}

/* NOLINTEND(misc-no-recursion) */

/* A map is a little slower inside a reduction's loop, so it only goes there to save reading memory again. */
static bool shares_input(const pass *p, evi_term *term)
{
    buffer_set inputs = {0};
    p->terms->last_stamp++;
    for (int i = 0; i < p->group.count; i++)
        meet_buffers(p->terms, p->members[i].store.term, &inputs, true);
    p->terms->last_stamp++;
    return meet_buffers(p->terms, term, &inputs, false);
}

static void try_to_join(pass *p, const candidate *joining)
{
    evi_group *group = &p->group;
    const evcl_shape shape = shape_of(&joining->store);
    if (joining->reduction ? !group->reduction || !same_loop(joining->reduction, group->reduction)
                           : !same_shape(&shape, &group->shape) ||
                                 (group->reduction && !shares_input(p, joining->store.term)))
        return;
    evi_term *roots[EVI_MAX_STREAMS + 1];
    for (int i = 0; i < group->count; i++)
        roots[i] = p->members[i].store.term;
    roots[group->count] = joining->store.term;
    if (evi_cost_fits(p->terms, evi_terms_measure(p->terms, roots, group->count + 1), group->count + 1,
                      &group->shape)) {
        p->members[group->count++] = *joining;
        group->result_count += joining->reduction != NULL;
    }
}

static bool fits_alone(const pass *p, evi_term *term, const evcl_shape *shape)
{
    const evi_term *finishes = term->notes.level.finishes;
    return evi_cost_fits(p->terms, evi_terms_measure(p->terms, &term, 1), 1,
                         finishes ? &finishes->reduction->shape : shape);
}

/* A term can outgrow a kernel as its parts turn into loads, or under a target of many axes. Then some of it
 * has to go first. */
static candidate first_step(const pass *p, candidate whole)
{
    evi_term *term = whole.store.term, *part;
    const evcl_shape shape = shape_of(&whole.store);
    if (!term->arity || fits_alone(p, term, &shape))
        return whole;
    while (!fits_alone(p, term, &term->shape) && (part = evi_term_heaviest_argument(term)))
        term = part;
    if (term == whole.store.term && fills_target(&whole.store))
        return whole;
    return (candidate){{term, NULL}, result_of(term), SIZE_MAX};
}

static void gather_group(pass *p, const candidate *seed)
{
    const candidate *first = &p->members[0];
    p->members[0] = first_step(p, *seed);
    p->group.count = 1;
    p->group.reduction = first->reduction;
    p->group.result_count = first->reduction != NULL;
    p->group.shape = first->reduction ? first->reduction->shape : shape_of(&first->store);
    for (int maps = 0; maps <= 1 && first->listed == seed->listed && first->store.term == seed->store.term;
         maps++)
        for (const candidate *other = p->ready.items; other < p->ready.items + p->ready.count; other++)
            if (other != seed && (other->reduction == NULL) == maps)
                try_to_join(p, other);
}

static bool is_member(const pass *p, size_t listed)
{
    for (int i = 0; i < p->group.count; i++)
        if (p->members[i].listed == listed)
            return true;
    return false;
}

/* Whether a store that is left for later still needs what `target` holds now. It does not by way of the terms
 * that the group turns into loads. */
static bool is_needed_later(const pass *p, const evi_operand *target)
{
    p->terms->last_stamp++;
    for (int i = 0; i < p->group.count; i++)
        if (fills_target(&p->members[i].store))
            evi_term_visit(p->terms, p->members[i].store.term);
    for (size_t i = 0; i < p->stores->count; i++)
        if (!is_member(p, i) && evi_term_reads(p->terms, p->stores->items[i].term, target))
            return true;
    return false;
}

/* Leaves for later the maps that would destroy an input of a later kernel. False if nothing is left. */
static bool drop_early_writes(pass *p)
{
    for (int i = p->group.result_count; i < p->group.count; i++) {
        const evi_operand *target = p->members[i].store.target;
        if (!target || !is_needed_later(p, target))
            continue;
        p->members[i] = p->members[--p->group.count];
        i = p->group.result_count - 1; /* what it reads is now needed later too */
    }
    return p->group.count > 0;
}

static void choose_group(pass *p)
{
    for (int maps = 0; maps <= 1; maps++)
        for (const candidate *seed = p->ready.items; seed < p->ready.items + p->ready.count; seed++) {
            if ((seed->reduction == NULL) != maps)
                continue;
            gather_group(p, seed);
            if (drop_early_writes(p))
                return;
        }
    if (p->ready.count)
        gather_group(p, p->ready.items);
}

/* Gives each member its target, or a temporary if that still is an input of a later kernel. */
static bool place_members(pass *p, bool *done)
{
    evi_group *group = &p->group;
    for (int i = 0; i < group->count; i++) {
        const evi_operand *target = p->members[i].store.target;
        done[i] = !target || !is_needed_later(p, target);
    }
    for (int i = 0; i < group->count; i++) {
        evi_store *store = &group->stores[i];
        *store = p->members[i].store;
        if (store->target && done[i])
            continue;
        const evcl_shape shape = shape_of(store);
        evi_operand *temporary = evi_terms_allocate(p->terms, sizeof *temporary);
        if (!temporary || !evi_call_temporary(p->terms->call, store->term->dtype, &shape, temporary))
            return false;
        store->target = temporary;
    }
    return true;
}

static bool run_pass(pass *p)
{
    bool done[EVI_MAX_STREAMS] = {0};
    if (!find_candidates(p))
        return false;
    choose_group(p);
    if (!place_members(p, done) || !evi_group_launch(p->terms, &p->group))
        return false;
    for (int i = 0; i < p->group.count; i++) {
        const evi_store *store = &p->group.stores[i];
        const candidate *member = &p->members[i];
        if (fills_target(store) && (store->term->kind != EVI_TERM_SCALAR || !member->store.target)) {
            if (!evi_term_settle(p->terms, store->term, store->target))
                return false;
            store->term->unclaimed = !member->store.target;
        }
        if (member->listed != SIZE_MAX)
            p->stores->items[member->listed].term = NULL;
        if (!done[i] && !evi_vector_push(&p->copies, (evi_store){evi_term_load(p->terms, store->target),
                                                                 member->store.target}))
            return evi_fail_host_memory(&p->terms->call->error);
    }
    size_t kept = 0;
    for (size_t i = 0; i < p->stores->count; i++)
        if (p->stores->items[i].term)
            p->stores->items[kept++] = p->stores->items[i];
    p->stores->count = kept;
    return evi_call_ok(p->terms->call);
}

bool evi_fuse(evi_terms *terms, evi_stores *stores)
{
    pass p = {.terms = terms, .stores = stores};
    evi_small_vector_init(&p.ready);
    evi_small_vector_init(&p.copies);
    while (stores->count && evi_call_ok(terms->call) && run_pass(&p))
        if (!stores->count && p.copies.count) {
            if (!evi_vector_copy(stores, &p.copies))
                evi_error_set_host_memory(&terms->call->error);
            p.copies.count = 0;
        }
    evi_vector_free(&p.copies);
    evi_vector_free(&p.ready);
    return evi_call_ok(terms->call);
}

static bool send_to_temporary(evi_terms *terms, evi_term *term)
{
    evi_stores stores;
    evi_small_vector_init(&stores);
    stores.items[stores.count++] = (evi_store){term, NULL};
    return evi_fuse(terms, &stores);
}

bool evi_evaluate(evi_terms *terms, evi_term *term)
{
    return term && (!term->arity || send_to_temporary(terms, term));
}

bool evi_evaluate_densely(evi_terms *terms, evi_term *term, evi_operand *memory)
{
    bool dense = term->kind == EVI_TERM_LOAD && term->source->view.offset == 0 &&
                 evi_array_is_dense(&term->source->view);
    if (!dense && !send_to_temporary(terms, term))
        return false;
    *memory = *term->source;
    return true;
}
