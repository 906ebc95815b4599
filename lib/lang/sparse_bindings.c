#include "lang/sparse.h"

#include "lang/flow.h"
#include "ops/sparse/sparse.h"

#include <evcl/view.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    IS_SPARSE = EVI_STANDS_FOR_CSR, /* a flag of the value in the caller's binding, and in that of A.shape */
    NEW_NAMES = 1 + EVI_CSR_PARTS
};

static const char *const suffixes[NEW_NAMES] = {".shape", ".data", ".indices", ".indptr"};

typedef struct evi_bound_matrix {
    evcl_array shape; /* stands in as the output of A.shape; first, so that it leads here */
    evcl_array dense; /* the same for A itself, so that its last value is kept */
    evcl_csr *output;
    bool is_given;
    char *names; /* NEW_NAMES of them, equally far apart */
} bound_matrix;

static evcl_binding marked(const char *name, const evcl_csr *matrix, bool is_output)
{
    return (evcl_binding){name,
                          .value = {.flags = IS_SPARSE, .private_.payload = {(uintptr_t)matrix, is_output}}};
}

evcl_binding evcl_let_csr(const char *name, const evcl_csr *matrix)
{
    return marked(name, matrix, false);
}

evcl_binding evcl_bind_csr(const char *name, evcl_csr *matrix)
{
    return marked(name, matrix, true);
}

static bool is_marked(const evcl_binding *binding)
{
    return binding->value.flags == IS_SPARSE && !binding->output && binding->name;
}

static bool has_dense_output(const evcl_names *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (names->bindings[i].output && names->bindings[i].name &&
            strcmp(names->bindings[i].name, name) == 0)
            return true;
    return false;
}

/* Whether another binding gives the name its first value. */
static bool has_let(const evcl_names *names, const char *name)
{
    for (const evcl_binding *other = names->bindings; other < names->bindings + names->count; other++)
        if (other->name && !other->output && !(is_marked(other) && other->value.private_.payload[1]) &&
            strcmp(other->name, name) == 0)
            return true;
    return false;
}

/* Gives the place after the bindings that it has added, or NULL. */
static evcl_binding *expand(evcl_binding *next, bound_matrix *own, const evcl_binding *binding,
                            const evcl_names *all, evi_error *error)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    evcl_csr *matrix = (evcl_csr *)(uintptr_t)binding->value.private_.payload[0];
    const size_t room = strlen(binding->name) + sizeof ".indices";
    if (!matrix)
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "the sparse matrix that is bound to '%.100s' is NULL",
                      binding->name);
    if (!matrix || !((own->names = malloc(NEW_NAMES * room)) || evi_fail_host_memory(error)))
        return NULL;
    own->output = binding->value.private_.payload[1] ? matrix : NULL;
    const bool starts =
        !own->output || (!evi_array_is_zeroed(&matrix->indptr) && !has_let(all, binding->name));
    evcl_array *const arrays[NEW_NAMES] = {&own->shape, &matrix->data, &matrix->indices, &matrix->indptr};
    const evcl_array shape = {
        EVCL_BOOL, 2, {matrix->shape[0], matrix->shape[1]}, .flags = EVCL_ARRAY_SCALAR | IS_SPARSE};
    own->shape.private_.payload[0] = IS_SPARSE;
    for (int i = 0; i < NEW_NAMES; i++) {
        char *name = own->names + (size_t)i * room;
        snprintf(name, room, "%s%s", binding->name, suffixes[i]);
        if (starts)
            *next++ = evcl_let(name, i ? evcl_read_only(*arrays[i]) : shape);
        if (own->output)
            *next++ = evcl_bind(name, arrays[i]);
    }
    if (own->output && !has_dense_output(all, binding->name))
        *next++ = evcl_bind(binding->name, &own->dense);
    return next;
}

bool evi_sparse_bindings_expand(evi_sparse_bindings *sparse, const evcl_names **names, evi_error *error)
{
    const evcl_names *all = *names;
    size_t count = 0;
    for (size_t i = 0; all && all->bindings && i < all->count; i++)
        count += is_marked(&all->bindings[i]);
    if (!count)
        return true;
    evcl_binding *first = calloc(all->count + count * 2 * NEW_NAMES, sizeof *first), *next = first;
    sparse->names.bindings = first;
    if (!first || !(sparse->matrices = calloc(count, sizeof *sparse->matrices)))
        return evi_fail_host_memory(error);
    for (const evcl_binding *binding = all->bindings; binding < all->bindings + all->count; binding++) {
        if (!is_marked(binding)) {
            *next++ = *binding;
            continue;
        }
        bound_matrix *own = &sparse->matrices[sparse->count++];
        if (!(next = expand(next, own, binding, all, error)))
            return false;
        sparse->has_outputs |= own->output != NULL;
    }
    sparse->names.count = (size_t)(next - first);
    *names = &sparse->names;
    return true;
}

void evi_sparse_bindings_end(evi_sparse_bindings *sparse, bool succeeded)
{
    for (size_t i = 0; i < sparse->count; i++) {
        const bound_matrix *own = &sparse->matrices[i];
        if (succeeded && own->is_given)
            memcpy(own->output->shape, own->shape.shape, sizeof own->output->shape);
        free(own->names);
    }
    free(sparse->matrices);
    free((void *)sparse->names.bindings);
}

/* The slot of A, given that of A.shape; NULL if neither the program nor an output has that name. Those of its
 * arrays follow A.shape's. */
static evi_slot *slot_of_matrix(const evi_machine *m, const evi_slot *shape)
{
    const char *name = shape->name->text;
    const size_t length = strlen(name) - strlen(suffixes[0]);
    if (shape + EVI_CSR_PARTS >= m->slots + m->slot_count)
        return NULL;
    for (evi_slot *slot = m->slots; slot < m->slots + m->slot_count; slot++)
        if (strncmp(slot->name->text, name, length) == 0 && !slot->name->text[length])
            return slot;
    return NULL;
}

bool evi_sparse_bindings_take(evi_machine *m)
{
    for (evi_slot *shape = m->slots + m->script->words.count; shape < m->slots + m->slot_count; shape++) {
        evi_slot *slot =
            shape->first_value && (shape->first_value->flags & IS_SPARSE) ? slot_of_matrix(m, shape) : NULL;
        if (!slot)
            continue;
        if (slot->first_value && slot->first_value != slot->output)
            return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "'%.100s' is bound twice",
                            slot->name->text);
        evi_value *parts[EVI_CSR_PARTS];
        for (int i = 0; i < EVI_CSR_PARTS; i++)
            parts[i] = evi_bindings_load_from(
                m, &shape[1 + i], shape[1 + i].first_value ? shape[1 + i].first_value : &(evcl_array){0});
        m->subject = slot->name->text;
        slot->first_value = NULL;
        if (!(slot->value = evi_sparse_of_parts(m, parts, shape->first_value->shape, NULL)))
            return false;
    }
    return true;
}

static bool give(evi_machine *m, evi_slot *shape, evi_slot *slot)
{
    bound_matrix *own = (bound_matrix *)shape->output;
    const evi_value *value = slot->value;
    for (int i = 0; i < NEW_NAMES; i++)
        shape[i].first_value = NULL;
    if (value && value->certainty != EVI_CERTAIN && value->kind != EVI_VALUE_ARRAY) { /* only a rehearsal */
        slot->value = NULL;
        return true;
    }
    if (value && !evi_check_usable(m, value))
        return false;
    if (!value || value->kind != EVI_VALUE_SPARSE)
        return (!value && !slot->first_value) || slot->output != &own->dense ||
               evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT,
                        "%.100s is bound to a sparse matrix, but is %s; use sparse.csr_array()",
                        slot->name->text, value ? evi_value_kind_name(value) : "an array");
    for (int i = 0; i < EVI_CSR_PARTS; i++)
        shape[1 + i].value = value->items[i];
    memcpy(own->shape.shape, value->view.shape, sizeof own->output->shape);
    own->is_given = true;
    slot->value = NULL;
    return true;
}

bool evi_sparse_bindings_give(evi_machine *m)
{
    for (evi_slot *shape = m->slots + m->script->words.count; shape < m->slots + m->slot_count; shape++) {
        const evcl_array *output = shape->output;
        const bool is_ours =
            output && evi_array_is_zeroed(output) && output->private_.payload[0] == IS_SPARSE;
        evi_slot *slot = is_ours ? slot_of_matrix(m, shape) : NULL;
        if (slot && !give(m, shape, slot))
            return false;
        for (int i = 0; is_ours && !slot && i < NEW_NAMES; i++)
            shape[i].first_value = NULL;
    }
    return true;
}
