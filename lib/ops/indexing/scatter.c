/* Scatters: stores of which the last for each element stays, and atomic sums. */
#include "base/scalar.h"
#include "launch/copy.h"
#include "ops/indexing/atomics.h"
#include "ops/indexing/operands.h"
#include "ops/indexing/picks.h"
#include "ops/indexing/windows.h"

#include <inttypes.h>

/* Which of the writers of each element is the last; item/contest.cl has the table's side. */
typedef struct contest {
    evi_operand keys; /* for each writer a number for its element, or -1 */
    evi_operand table;
    evi_walk ranks; /* the writers in C order */
    int64_t hash_bits;
} contest;

/* Two writers of one element agree on every axis that moves through the array. */
static bool values_can_clash(const evi_picks *picks, const evi_operand *values)
{
    for (int axis = 0; axis < picks->shape.ndim; axis++)
        if (!picks->walk.strides[axis] && evi_varies_along(&values->view, &picks->shape, axis))
            return true;
    return false;
}

/* The same picks in a dense array of `*places` elements, without the axes along which whole slices move
 * together: one contest serves a whole slice. */
static evi_picks number_places(const evi_picks *picks, int64_t *places)
{
    evi_picks dense = *picks;
    dense.unravels = false;
    *places = 1;
    for (evi_pick *pick = dense.picks; pick < dense.picks + dense.count; pick++) {
        pick->stride = *places;
        *places *= pick->length;
    }
    for (int axis = dense.shape.ndim - 1; axis >= 0; axis--) {
        if (!dense.walk.strides[axis])
            continue;
        bool indexed = false;
        for (int i = 0; i < dense.count; i++)
            indexed |= evi_varies_along(&dense.picks[i].indices.view, &dense.shape, axis);
        dense.shape.dims[axis] = indexed ? dense.shape.dims[axis] : 1;
        dense.walk.strides[axis] = *places;
        *places *= dense.shape.dims[axis];
    }
    return dense;
}

static evi_ref call_contest(evi_task *task, const contest *rivals, const evi_function *function, bool enters)
{
    evi_body *body = &task->kernel.body;
    const evi_ref arguments[] = {
        evi_body_constant(body, EVCL_BOOL, EVI_ZERO), evi_task_pointer(task, &rivals->table, enters),
        evi_task_pointer(task, &rivals->keys, false), evi_task_position(task, &rivals->ranks, INT64_MAX),
        evi_task_integer(task, rivals->hash_bits)};
    return evi_task_result(task, evi_task_call(task, function, EVCL_INT64, arguments, EVI_COUNT(arguments)),
                           0);
}

static bool hold_contest(evi_call *call, const evi_picks *picks, contest *rivals)
{
    static const evi_function enter = {.name = "enter_contest", .file = "item/contest.cl"};
    int64_t places;
    const evi_picks dense = number_places(picks, &places);
    if (!evi_call_temporary(call, EVCL_INT64, &dense.shape, &rivals->keys))
        return false;
    int64_t writers = evi_array_size(&rivals->keys.view);
    if (writers >= UINT32_MAX)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "%" PRId64 " indices are too many to search for repeats; set params.unique", writers);
    int bits = 65 - __builtin_clzll((unsigned long long)writers); /* a table at most half full */
    rivals->hash_bits = places > INT64_C(1) << bits ? bits : 0;
    rivals->ranks = (evi_walk){0};
    evi_broadcast_strides(&rivals->keys.view, dense.shape.ndim, rivals->ranks.strides);
    const evcl_shape slots = EVCL_SHAPE(EVI_MIN(places, INT64_C(1) << bits));
    if (!evi_call_temporary(call, EVCL_UINT32, &slots, &rivals->table) ||
        !evi_copy(call, &rivals->table, &(evi_operand){evcl_int(0), EVI_NO_BUFFER}))
        return false;

    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &dense.shape, 0);
    const evi_location place = evi_picks_locate(&task, &dense);
    evi_task_write(&task, &rivals->keys,
                   evi_body_where(body, place.valid, place.offset, evi_task_integer(&task, -1)));
    evi_task_launch(&task);
    evi_task_begin(&task, call, &dense.shape, 0);
    call_contest(&task, rivals, &enter, true);
    return evi_task_launch(&task);
}

/* Calls function(value, array, offset, valid) for each pick, or for those that win the contest. */
static bool apply(evi_call *call, const evi_function *function, const evi_picks *picks,
                  const evi_operand *values, const contest *rivals)
{
    static const evi_function wins = {.name = "wins_contest", .file = "item/contest.cl"};
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &picks->shape, 0);
    evi_location location = evi_picks_locate(&task, picks);
    if (rivals)
        location.valid = evi_body_binary(body, EVI_OP_LOGICAL_AND, location.valid,
                                         call_contest(&task, rivals, &wins, false));
    evcl_dtype dtype = picks->array.view.dtype;
    const evi_ref arguments[] = {evi_task_read(&task, values, dtype),
                                 evi_task_pointer(&task, &picks->array, true), location.offset,
                                 location.valid};
    evi_task_call(&task, function, dtype, arguments, EVI_COUNT(arguments));
    return evi_task_launch(&task) && evi_picks_check_if_empty(call, picks);
}

static bool keep_inputs_apart(evi_call *call, evi_picks *picks, evi_operand *values)
{
    for (int i = 0; i < picks->count; i++)
        if (!evi_keep_apart(call, &picks->picks[i].indices, &picks->array))
            return false;
    return evi_keep_apart(call, values, &picks->array);
}

bool evi_scatter(evi_call *call, const evi_picks *picks, const evi_operand *values, bool unique)
{
    static const evi_function store_if = {.name = "store_if", .file = "item/anywhere.cl"};
    evi_picks targets = *picks;
    evi_operand source = *values;
    if (!keep_inputs_apart(call, &targets, &source))
        return false;
    if (!evi_is_scalar(&source.view) && source.view.dtype == targets.array.view.dtype) {
        source = evi_as_bits(&source);
        targets.array = evi_as_bits(&targets.array);
    }
    if (unique || evi_shape_count(&picks->shape) == 0 || !values_can_clash(picks, &source))
        return apply(call, &store_if, &targets, &source, NULL);
    if (evi_suits_windows(call, &targets, false))
        return evi_scatter_by_windows(call, &targets, &source, false);
    contest rivals;
    if (!hold_contest(call, &targets, &rivals) || !apply(call, &store_if, &targets, &source, &rivals))
        return false;
    evi_call_discard(call, rivals.keys.buffer);
    evi_call_discard(call, rivals.table.buffer);
    return true;
}

bool evi_scatter_add(evi_call *call, const evi_picks *picks, const evi_operand *values)
{
    static const evi_function add_if = {.name = "add_if", .file = "item/atomic_add.cl"};
    evi_picks targets = *picks;
    evi_operand source = *values;
    if (!evi_check_atomic_add(call, picks->array.view.dtype) || !keep_inputs_apart(call, &targets, &source))
        return false;
    return evi_suits_windows(call, &targets, true) ? evi_scatter_by_windows(call, &targets, &source, true)
                                                   : apply(call, &add_if, &targets, &source, NULL);
}
