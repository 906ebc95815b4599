#include "graph/forwarding.h"

#include "base/scalar.h"
#include "graph/fusion.h"

#include <evcl/view.h>

/* A result that its array's memory does not have yet. */
typedef struct pending {
    evi_operand *target;
    evi_term *term; /* of the target's dtype and shape */
    size_t last_read;
    bool due;
} pending;

typedef struct forwarder {
    evi_call *call;
    evi_terms terms;
    const evi_recording *recording;
    EVI_VECTOR(pending) pending; /* no two overlap */
} forwarder;

static bool has_access(const evi_call *call, int buffer, evi_range range, evi_access_kind kind)
{
    for (const evi_call_access *access = call->accesses.items;
         access < call->accesses.items + call->accesses.count; access++)
        if (access->buffer == buffer && (access->kind == kind || evi_access_overwrites(access)) &&
            evi_range_covers(access->range, range))
            return true;
    return false;
}

static bool declare(evi_call *call, const evi_operand *operand, bool write)
{
    evi_range range;
    evi_array_extent(&operand->view, &range);
    evi_access_kind kind = !write                                   ? EVI_READS
                           : evi_array_fills(&operand->view, range) ? EVI_OVERWRITES
                                                                    : EVI_UPDATES;
    return has_access(call, operand->buffer, range, kind) ||
           evi_call_add_access(call, operand->buffer, range, kind);
}

static bool must_go_with(forwarder *f, evi_term *term, const evi_stores *stores, size_t first)
{
    for (size_t i = first; i < stores->count; i++) {
        f->terms.last_stamp++;
        if (evi_term_reads(&f->terms, term, stores->items[i].target))
            return true;
    }
    return false;
}

/* Stores the results that are due, together with those that read what these replace. */
static bool store_due(forwarder *f)
{
    evi_stores stores;
    evi_small_vector_init(&stores);
    for (size_t checked = 0, listed = SIZE_MAX; listed != stores.count; checked = listed) {
        listed = stores.count;
        size_t kept = 0;
        for (size_t i = 0; i < f->pending.count; i++) {
            const pending result = f->pending.items[i];
            if (!result.due && !must_go_with(f, result.term, &stores, checked))
                f->pending.items[kept++] = result;
            else if (declare(f->call, result.target, true) &&
                     !evi_vector_push(&stores, (evi_store){result.term, result.target}))
                evi_error_set_host_memory(&f->call->error);
        }
        f->pending.count = kept;
    }
    bool stored = evi_fuse(&f->terms, &stores);
    evi_vector_free(&stores);
    return stored;
}

static bool store_overlapping(forwarder *f, const evi_operand *operand)
{
    bool any = false;
    for (pending *result = f->pending.items; result < f->pending.items + f->pending.count; result++)
        any |= result->due = evi_operands_overlap(result->target, operand);
    return !any || store_due(f);
}

/* The operand as a layout over the result's elements in C order, if it lies within them. */
static bool is_view_of(const pending *result, const evi_operand *operand, evcl_array *layout)
{
    const evcl_array *whole = &result->target->view;
    evi_range outer, inner;
    if (result->target->buffer != operand->buffer || whole->dtype != operand->view.dtype)
        return false;
    *layout = operand->view;
    layout->offset -= whole->offset;
    if (evi_same_elements(whole, &operand->view)) {
        *layout = evi_dense_layout(whole->dtype, &result->term->shape);
        return true;
    }
    return evi_array_is_dense(whole) && evi_array_extent(whole, &outer) &&
           evi_array_extent(&operand->view, &inner) && evi_range_covers(outer, inner);
}

static const pending *find_source(const forwarder *f, const evi_operand *operand, evcl_array *layout)
{
    for (const pending *result = f->pending.items; result < f->pending.items + f->pending.count; result++)
        if (is_view_of(result, operand, layout))
            return result;
    return NULL;
}

static evi_term *value_of(forwarder *f, const evi_operand *operand)
{
    evcl_array layout;
    if (evi_is_scalar(&operand->view))
        return evi_term_scalar(&f->terms, &operand->view, NULL);
    const pending *source = find_source(f, operand, &layout);
    if (source)
        return evi_term_view(&f->terms, source->term, &layout);
    return declare(f->call, operand, false) ? evi_term_load(&f->terms, operand) : NULL;
}

/* All storing comes before a step's terms are made, since they would not follow it. One store can bring on
 * another, and so take away what an earlier operand was to be read from. */
static bool clear_the_way(forwarder *f, const evi_operand *inputs, int count, const evi_operand *output)
{
    for (size_t before = SIZE_MAX; before != f->pending.count;) {
        before = f->pending.count;
        evcl_array layout;
        for (int i = 0; i < count; i++)
            if (!find_source(f, &inputs[i], &layout) && !store_overlapping(f, &inputs[i]))
                return false;
        bool replaces = false;
        for (size_t i = 0; !replaces && i < f->pending.count; i++)
            replaces = f->pending.items[i].target->buffer == output->buffer &&
                       evi_same_elements(&f->pending.items[i].target->view, &output->view);
        if (!replaces && !store_overlapping(f, output))
            return false;
    }
    return true;
}

static evi_term *compute(forwarder *f, const evi_formula *formula, const evi_operand *inputs)
{
    evi_terms *terms = &f->terms;
    evi_term *x[4] = {0};
    for (int i = 0; i < formula->input_count; i++)
        if (!(x[i] = evi_term_cast(terms, value_of(f, &inputs[i]), formula->dtypes[i])))
            return NULL;
    if (formula->reduces) {
        const evi_term_reduction reduction = {formula->reducer, formula->shape, formula->axes};
        return formula->input_count == 1 ? evi_term_reduce_one(terms, &reduction, x[0], formula->keepdims)
                                         : evi_term_reduce(terms, &reduction, x, 2, formula->keepdims);
    }
    evi_term **next = x;
    for (int i = 0; i < formula->op_count; i++) {
        evi_term *value = evi_term_map(terms, formula->ops[i], next, &formula->shape);
        next += evi_op_describe(formula->ops[i])->arity - 1;
        *next = value;
    }
    return *next;
}

static evi_operand adopt(forwarder *f, const evi_step *step, evi_operand operand)
{
    if (operand.buffer >= 0)
        operand.buffer = evi_call_add_block(
            f->call, f->recording->buffers.items[step->buffers.items[operand.buffer]].block);
    return operand;
}

/* Forgets the results that nothing reads from this position on, and any that `replaced` overlaps. */
static void forget(forwarder *f, size_t position, const evi_operand *replaced)
{
    size_t kept = 0;
    for (const pending *result = f->pending.items; result < f->pending.items + f->pending.count; result++)
        if (result->last_read >= position && !evi_operands_overlap(result->target, replaced))
            f->pending.items[kept++] = *result;
    f->pending.count = kept;
}

static void discard_dead_temporaries(forwarder *f)
{
    bool *used = evi_terms_allocate(&f->terms, f->call->buffers.count * sizeof *used);
    f->terms.last_stamp++;
    for (size_t i = 0; used && i < f->pending.count; i++)
        evi_term_mark_loads(&f->terms, f->pending.items[i].term, used);
    for (size_t i = 0; used && i < f->call->buffers.count; i++)
        if (!used[i])
            evi_call_discard(f->call, (int)i);
}

static bool take_step(forwarder *f, const evi_placed_step *placed)
{
    const evi_formula *formula = placed->step->formula;
    size_t commands = f->call->commands.count;
    evi_operand inputs[3], *output = evi_terms_allocate(&f->terms, sizeof *output);
    if (!output)
        return false;
    for (int i = 0; i < formula->input_count; i++)
        inputs[i] = adopt(f, placed->step, formula->inputs[i]);
    *output = adopt(f, placed->step, formula->output);
    bool is_read = placed->last_read > placed->position;
    if (!evi_call_ok(f->call) || (is_read && !clear_the_way(f, inputs, formula->input_count, output)))
        return false;
    evi_term *term =
        is_read ? evi_term_cast(&f->terms, compute(f, formula, inputs), output->view.dtype) : NULL;
    if (term) {
        const evcl_array repeated =
            evcl_broadcast_to(evi_dense_layout(term->dtype, &term->shape), evi_array_shape(&output->view));
        term = evi_term_view(&f->terms, term, &repeated);
    }
    forget(f, placed->position + 1, output);
    if (term && !evi_vector_push(&f->pending, (pending){output, term, placed->last_read, false}))
        return evi_fail_host_memory(&f->call->error);
    if (f->call->commands.count != commands)
        discard_dead_temporaries(f);
    return evi_call_ok(f->call);
}

bool evi_plan_forwarded(evi_call *call, const evi_recording *recording, const evi_placed_step *steps,
                        size_t count)
{
    forwarder f = {.call = call, .terms = {.call = call}, .recording = recording};
    bool planned = true;
    for (size_t i = 0; planned && i < count; i++)
        planned = take_step(&f, &steps[i]);
    for (size_t i = 0; i < f.pending.count; i++)
        f.pending.items[i].due = true;
    planned = planned && store_due(&f);
    evi_vector_free(&f.pending);
    evi_arena_release(&f.terms.memory);
    return planned;
}
