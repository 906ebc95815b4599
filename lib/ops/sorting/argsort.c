/* Positions are sorted as 64-bit items that have a piece of the key above the position. A key that is wider
 * than a piece takes a round for each, from the lowest. So the output is one of the two buffers that a sort
 * needs, whatever the keys. */
#include "ops/sorting/sorting.h"

#include "ops/sorting/keys.h"
#include "ops/sorting/radix.h"
#include "ops/sorting/short_sort.h"

static evi_ref read_position(evi_task *task, const evi_radix_sort *sort)
{
    evi_ref item = evi_task_read(task, &sort->keys.result, EVCL_INT64);
    return evi_body_binary(&task->kernel.body, EVI_OP_BITWISE_AND, item,
                           evi_task_integer(task, (INT64_C(1) << sort->first_bit) - 1));
}

/* Makes the items of the round that sorts by the bits from `bit` up. */
static bool pack(const evi_radix_sort *sort, const evi_key_bits *keys, int bit)
{
    const evcl_shape shape = evi_array_shape(&sort->keys.source.view);
    evi_task task;
    evi_body *body = evi_task_begin(&task, sort->call, &shape, 0);
    evi_ref position = bit ? read_position(&task, sort) : evi_task_column(&task);
    evi_ref piece =
        evi_body_cast(body, evi_task_order(&task, keys, bit ? &position : NULL, bit / 64), EVCL_INT64);
    if (bit)
        piece = evi_body_binary(body, EVI_OP_BITWISE_RIGHT_SHIFT, piece, evi_task_integer(&task, bit % 64));
    piece = evi_body_binary(body, EVI_OP_BITWISE_LEFT_SHIFT, piece, evi_task_integer(&task, sort->first_bit));
    evi_task_write(&task, &sort->keys.source, evi_body_binary(body, EVI_OP_BITWISE_OR, piece, position));
    return evi_task_launch(&task);
}

static bool unpack(const evi_radix_sort *sort, const evi_operand *out)
{
    const evcl_shape shape = evi_array_shape(&out->view);
    evi_task task;
    evi_task_begin(&task, sort->call, &shape, 0);
    evi_task_write(&task, out, read_position(&task, sort));
    return evi_task_launch(&task);
}

bool evi_argsort(evi_call *call, const evi_operand *out, const evi_operand *x, bool descending)
{
    if (evi_array_size(&x->view) == 0)
        return evi_call_ok(call);
    if (evi_short_sort_applies(call, out, x, NULL))
        return evi_short_sort(call, out, x, NULL, descending);
    evi_operand source = *x;
    if (!evi_keep_apart(call, &source, out))
        return false;
    const evi_key_bits keys = evi_key_bits_of(&source, descending);
    evi_radix_sort sort = evi_radix_describe(call, &x->view, false);
    int key_bits = sort.bits;
    sort.key_dtype = EVCL_UINT64;
    sort.first_bit = sort.length > UINT32_MAX ? 48 : 32;
    sort.bits = EVI_MIN(key_bits, 64 - sort.first_bit);
    sort.clears_digits = evi_radix_can_clear_digits(&sort);
    if (!evi_radix_place(&sort, &sort.keys, out, EVCL_INT64, true))
        return false;
    for (int bit = 0; bit < key_bits; bit += sort.bits)
        if (!pack(&sort, &keys, bit) || !evi_radix_launch(&sort))
            return false;
    evi_radix_discard(&sort, &sort.keys, out);
    return (sort.clears_digits && sort.keys.result.buffer == out->buffer) || unpack(&sort, out);
}
