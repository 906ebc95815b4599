/* The memory of names whose values depend on the path that the device takes.
 *
 * A home holds a copy, where Python would have the array itself. That only shows if another name has the
 * array too, or the caller has, and either is then changed in place. So both become frozen, which makes that
 * an error. */
#include "lang/flow.h"

#include "ir/promote.h"
#include "lang/functions.h"

#include <stdio.h>

static bool is_data(const evi_value *value)
{
    return value->kind == EVI_VALUE_ARRAY ||
           (value->kind == EVI_VALUE_NUMBER && !evi_value_is_too_wide(value));
}

/* Whose items get homes one by one. */
static bool has_parts(const evi_value *value)
{
    return evi_value_is_sequence(value) || value->kind == EVI_VALUE_DICT || value->kind == EVI_VALUE_SPARSE;
}

static bool is_weak(const evi_value *value)
{
    return value->view.flags & EVCL_ARRAY_WEAK;
}

static bool is_immutable(const evi_value *value)
{
    return value->kind == EVI_VALUE_NUMBER || value->immutable;
}

static evcl_dtype common_dtype(const evi_machine *m, const evi_value *a, const evi_value *b)
{
    return evi_promote(EVI_PROMOTE_COMMON, (const evcl_array *const[]){&a->view, &b->view}, 2,
                       m->call->context->default_float);
}

static bool is_same(const evi_value *a, const evi_value *b)
{
    const evcl_array *x = &a->view, *y = &b->view;
    if (a == b || a->kind != b->kind || a->count || b->count)
        return a == b;
    if (a->kind != EVI_VALUE_NUMBER && a->kind != EVI_VALUE_ARRAY)
        return x->dtype == y->dtype && a->function == b->function && a->operation == b->operation &&
               a->definition == b->definition && a->maker == b->maker &&
               (a->text == b->text || (a->kind == EVI_VALUE_STRING && strcmp(a->text, b->text) == 0));
    if (x->dtype != y->dtype || x->flags != y->flags || a->taped != b->taped)
        return false;
    return evi_is_scalar(x)
               ? a->number.integer == b->number.integer &&
                     memcmp(x->private_.payload, y->private_.payload, sizeof x->private_.payload) == 0
               : a->storage == b->storage && evi_same_elements(x, y);
}

static bool lies_in(const evi_join *join, const evi_value *value)
{
    return value->storage && join->id && value->storage->home_of == join->id;
}

static evi_value *new_home(evi_machine *m, uint64_t id, const evi_value *like, evcl_dtype dtype)
{
    const evcl_shape shape = evi_array_shape(&like->view);
    evi_operand memory;
    evi_value *home =
        evi_call_temporary(m->call, dtype, &shape, &memory) ? evi_value_over(&m->graph, &memory) : NULL;
    if (home) {
        home->storage->home_of = id;
        home->immutable = is_immutable(like);
        home->view.flags |= like->view.flags & EVCL_ARRAY_WEAK;
    }
    return home;
}

static evi_value *conflict(evi_machine *m, evcl_status status, const char *message)
{
    evi_value *value = evi_value_create(&m->graph, EVI_VALUE_CONFLICT);
    if (!value || !(value->text = evi_graph_copy(&m->graph, message, strlen(message) + 1)))
        return NULL;
    value->status = status;
    return value;
}

evi_value *evi_partly_defined(evi_machine *m, const evi_join *join, const char *name)
{
    char message[EVI_MESSAGE_BYTES];
    snprintf(message, sizeof message,
             "'%.100s' may have no value after %s at line %d, which the device decides; give it one before",
             name, join->subject, join->source->place.line);
    return conflict(m, EVCL_ERROR_ARGUMENT, message);
}

typedef struct description {
    char text[300];
} description;

static description describe(const evi_machine *m, const evi_value *value)
{
    description d;
    if (evi_value_is_sequence(value))
        snprintf(d.text, sizeof d.text, "%s of length %d", evi_value_kind_name(value), value->count);
    else if (!is_data(value))
        snprintf(d.text, sizeof d.text, "%s", evi_value_kind_name(value));
    else if (is_weak(value))
        snprintf(d.text, sizeof d.text, "a Python number (%s)",
                 evcl_dtype_name(common_dtype(m, value, value)));
    else
        snprintf(d.text, sizeof d.text, "%s of shape %.250s", evcl_dtype_name(value->view.dtype),
                 EVI_ARRAY_SHAPE_TEXT(&value->view));
    return d;
}

static evi_value *mismatch(evi_machine *m, const evi_join *join, const char *name, const evi_value *a,
                           const evi_value *b)
{
    const evcl_shape shape = evi_array_shape(&a->view);
    char message[EVI_MESSAGE_BYTES];
    snprintf(message, sizeof message, "%s%.100s%s differs between %s at line %d: it is %s or %s",
             name ? "'" : "", name ? name : "the value", name ? "'" : "", join->subject,
             join->source->place.line, describe(m, a).text, describe(m, b).text);
    return conflict(m, evi_array_has_shape(&b->view, &shape) ? EVCL_ERROR_DTYPE : EVCL_ERROR_SHAPE, message);
}

/* Whether a home of the type of `wide` can take `value`. */
static bool takes(const evi_machine *m, const evi_join *join, const evi_value *wide, const evi_value *value)
{
    const evcl_shape shape = evi_array_shape(&wide->view);
    evcl_dtype dtype = common_dtype(m, wide, wide);
    if (is_weak(value) && !join->exact)
        return common_dtype(m, wide, value) == dtype && (!shape.ndim || join->broadcasts);
    return is_weak(wide) == is_weak(value) && common_dtype(m, value, value) == dtype &&
           evi_array_has_shape(&value->view, &shape);
}

static evi_value *unite_data(evi_machine *m, evi_join *join, const char *name, evi_value *a, evi_value *b)
{
    const evi_value *wide = takes(m, join, a, b) ? a : takes(m, join, b, a) ? b : NULL;
    if (!wide)
        return mismatch(m, join, name, a, b);
    bool immutable = !wide->view.ndim && (is_immutable(a) || is_immutable(b));
    if (wide == a && lies_in(join, a) && a->immutable == immutable)
        return a;
    join->id = join->id ? join->id : ++m->graph.last_stamp;
    evi_value *home = new_home(m, join->id, wide, common_dtype(m, wide, wide));
    if (home)
        home->immutable = immutable;
    m->moved_numbers |= join->exact && a->kind == EVI_VALUE_NUMBER;
    return home;
}

/* NOLINTBEGIN(misc-no-recursion): a value has a bounded depth */

/* The same sequence with another item, which leaves the first one as it is. */
static evi_value *with_item(evi_machine *m, evi_value *sequence, int index, evi_value *item)
{
    if (!item || item == sequence->items[index])
        return item ? sequence : NULL;
    evi_value *copy = evi_value_sequence(&m->graph, sequence->kind, sequence->items, sequence->count);
    if (copy) {
        copy->text = sequence->text;
        copy->view = sequence->view;
        copy->items[index] = item;
    }
    return copy;
}

evi_value *evi_unite(evi_machine *m, evi_join *join, const char *name, evi_value *a, evi_value *b)
{
    if (!a || !b || !evi_take_step(m))
        return NULL;
    if (a->is_raised || b->is_raised)
        return a->is_raised ? b : a;
    if (a->kind == EVI_VALUE_CONFLICT || b->kind == EVI_VALUE_CONFLICT || is_same(a, b))
        return b->kind == EVI_VALUE_CONFLICT ? b : a;
    if (is_data(a) && is_data(b))
        return unite_data(m, join, name, a, b);
    bool alike =
        has_parts(a) && a->kind == b->kind && a->count == b->count && evi_same_layout(&a->view, &b->view);
    for (int i = 0; alike && a->kind == EVI_VALUE_DICT && i < a->count; i += 2)
        alike = is_same(a->items[i], b->items[i]);
    if (!alike)
        return mismatch(m, join, name, a, b);
    for (int i = 0; a && i < a->count; i++) {
        evi_value *item = evi_unite(m, join, name, a->items[i], b->items[i]);
        if (item && item->kind == EVI_VALUE_CONFLICT)
            return item;
        a = with_item(m, a, i, item);
    }
    return a;
}

evi_value *evi_apart_from_homes(evi_machine *m, const evi_join *join, evi_value *value)
{
    if (!value || !evi_take_step(m))
        return NULL;
    if (lies_in(join, value))
        return new_home(m, 0, value, value->view.dtype);
    for (int i = 0; value && has_parts(value) && i < value->count; i++)
        value = with_item(m, value, i, evi_apart_from_homes(m, join, value->items[i]));
    return value;
}

static void count_names(evi_machine *m, const evi_value *value, uint64_t stamp)
{
    if (!value || !evi_take_step(m))
        return;
    for (int i = 0; i < value->count; i++)
        count_names(m, value->items[i], stamp);
    if (value->storage) {
        value->storage->has_several_names = value->storage->stamp == stamp;
        value->storage->stamp = stamp;
    }
}

static bool freeze(evi_machine *m, evi_storage *storage)
{
    if (storage->frozen)
        return true;
    return (storage->frozen = evi_vector_push(&m->frozen, storage)) || evi_fail_host_memory(&m->call->error);
}

typedef struct move {
    const evi_value *home, *copy;
} move;

typedef EVI_VECTOR(move) moves;

static bool prepare_move(evi_machine *m, const evi_value *home, const evi_value *value, moves *all)
{
    if (!home || !value || value->is_raised || home->kind == EVI_VALUE_CONFLICT || is_same(home, value) ||
        !evi_take_step(m))
        return evi_call_ok(m->call);
    for (int i = 0; has_parts(home) && i < home->count; i++)
        prepare_move(m, home->items[i], value->items[i], all);
    if (home->kind != EVI_VALUE_ARRAY || !evi_check_usable(m, value))
        return evi_call_ok(m->call);
    evi_storage *storage = is_immutable(value) ? NULL : value->storage;
    const bool is_shared =
        storage && (storage->has_several_names || storage->frozen || storage->copy_of || storage->aliased);
    if (((is_shared || (storage && storage->seen_as)) && !freeze(m, home->storage)) ||
        (is_shared && !freeze(m, storage->copy_of ? storage->copy_of : storage)))
        return false;
    if (storage && storage->seen_as && (!is_shared || !storage->name))
        home->storage->seen_as = storage->seen_as;
    const move added = {home, evi_converted(m, value, home->view.dtype)};
    return added.copy && (evi_vector_push(all, added) || evi_fail_host_memory(&m->call->error));
}

/* NOLINTEND(misc-no-recursion) */

bool evi_move_in(evi_machine *m, const evi_path *target)
{
    evi_path present;
    moves all = {0};
    if (!evi_path_take(m, &present))
        return false;
    for (size_t i = 0; i < m->slot_count; i++)
        if (target->values[i].value && target->values[i].value->kind != EVI_VALUE_CONFLICT)
            present.values[i].value = evi_path_value(m, &present, i);
    uint64_t stamp = ++m->graph.last_stamp;
    for (size_t i = 0; i < m->slot_count; i++)
        count_names(m, present.values[i].first_value ? m->slots[i].bound : present.values[i].value, stamp);
    for (size_t i = 0; i < m->stack.count; i++)
        count_names(m, m->stack.items[i], stamp);
    for (size_t i = 0; i <= m->slot_count; i++)
        prepare_move(m, target->values[i].value, present.values[i].value, &all);
    for (size_t i = 0; i < all.count && evi_call_ok(m->call); i++) {
        evi_operand home = evi_value_operand(all.items[i].home);
        const evi_operand copy = evi_value_operand(all.items[i].copy);
        home.view.flags &= ~(uint32_t)EVCL_ARRAY_WEAK;
        evi_graph_store(&m->graph, &home, evi_term_load(&m->graph, &copy));
    }
    evi_vector_free(&all);
    evi_path_enter(m, target);
    return evi_call_ok(m->call);
}

bool evi_check_usable(evi_machine *m, const evi_value *value)
{
    const evi_storage *storage = value->storage;
    if (value->kind == EVI_VALUE_CONFLICT)
        return evi_fail(&m->call->error, value->status, "%s", value->text);
    return !storage || !storage->copy_of || storage->copy_of->version == storage->copied_version ||
           evi_fail(
               &m->call->error, EVCL_ERROR_ARGUMENT,
               "x[i] with an i that the device counts is no view, and x has changed since; use copy(x[i])");
}
