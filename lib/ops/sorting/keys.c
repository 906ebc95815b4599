#include "ops/sorting/keys.h"

#include "launch/copy.h"

static const evi_function fetch = {.name = "fetch", .file = "item/fetch.cl"};
static const evi_function order_float = {
    .name = "order_float", .file = "item/order.cl", .takes_vectors = true};
static const evi_function order_complex = {
    .name = "order_complex", .file = "item/order.cl", .takes_vectors = true};

uint64_t evi_order_flip(evcl_dtype dtype, bool descending)
{
    uint64_t sign = UINT64_C(1) << (8 * evi_dtype_size(evi_dtype_real(dtype)) - 1);
    if (evi_dtype_is_inexact(dtype))
        return descending ? sign : 0;
    return (evi_dtype_kind(dtype) == EVI_KIND_SIGNED ? sign : 0) ^ (descending ? sign | (sign - 1) : 0);
}

/* The flip is a number, which keeps one kernel for all dtypes of a size and kind. */
void evi_routine_keys(evi_routine *routine, evcl_dtype dtype, bool descending)
{
    evi_routine_dtype(routine, "KEY", evi_dtype_of(EVI_KIND_UNSIGNED, evi_dtype_size(dtype)), 1);
    evi_routine_constant(routine, "KEY_BYTES", (int32_t)evi_dtype_size(dtype));
    evi_routine_constant(routine, "FLOAT_PARTS", evi_dtype_is_inexact(dtype) + evi_dtype_is_complex(dtype));
    if (evi_dtype_is_inexact(dtype)) {
        evi_routine_dtype(routine, "FLOAT", evi_dtype_real(dtype), 1);
        evi_routine_template(routine, "item/order.cl", evi_dtype_real(dtype), 1);
    }
    evi_routine_include(routine, "item/sort_key.cl");
    evi_routine_number(routine, "flip", (int64_t)evi_order_flip(dtype, descending));
}

evi_ref evi_task_column(evi_task *task)
{
    evi_walk walk = {0};
    walk.strides[task->loop.rank - 1] = 1;
    return evi_task_position(task, &walk, INT64_MAX);
}

evi_ref evi_task_fetch(evi_task *task, const evi_operand *x, evi_ref column)
{
    evi_body *body = &task->kernel.body;
    int last = x->view.ndim - 1;
    evi_walk rows = {0};
    for (int axis = 0; axis < last; axis++)
        rows.strides[axis] = x->view.shape[axis] == 1 ? 0 : x->view.strides[axis];
    evi_ref along =
        evi_body_binary(body, EVI_OP_MULTIPLY, column, evi_task_integer(task, x->view.strides[last]));
    evi_ref arguments[3];
    arguments[0] = evi_body_constant(body, x->view.dtype, EVI_ZERO);
    arguments[1] = evi_task_pointer(task, x, false);
    arguments[2] = evi_body_binary(body, EVI_OP_ADD, evi_task_position(task, &rows, INT64_MAX), along);
    return evi_task_result(task, evi_task_call(task, &fetch, x->view.dtype, arguments, 3), 0);
}

bool evi_gather_columns(evi_call *call, const evi_operand *out, const evi_operand *x,
                        const evi_operand *columns)
{
    const evcl_shape shape = evi_array_shape(&out->view);
    bool converts = out->view.dtype != x->view.dtype;
    evi_operand gathered = *out;
    if (converts && !evi_call_temporary(call, x->view.dtype, &shape, &gathered))
        return false;
    const evi_operand from = evi_as_bits(x), to = evi_as_bits(&gathered);
    evi_task task;
    evi_task_begin(&task, call, &shape, 0);
    evi_task_write(&task, &to, evi_task_fetch(&task, &from, evi_task_read(&task, columns, EVCL_INT64)));
    return evi_task_launch(&task) && (!converts || evi_copy(call, out, &gathered));
}

evi_key_bits evi_key_bits_of(const evi_operand *keys, bool descending)
{
    evi_key_bits bits = {keys->view.dtype, descending, {*keys}};
    evcl_array *real = &bits.parts[0].view;
    real->dtype = evi_dtype_of(EVI_KIND_UNSIGNED, evi_dtype_size(evi_dtype_real(bits.dtype)));
    if (!evi_dtype_is_complex(bits.dtype))
        return bits;
    real->offset *= 2;
    for (int axis = 0; axis < real->ndim; axis++)
        real->strides[axis] = real->shape[axis] == 1 ? 0 : 2 * real->strides[axis];
    bits.parts[1] = bits.parts[0];
    bits.parts[1].view.offset++;
    return bits;
}

static evi_ref read_part(evi_task *task, const evi_operand *part, const evi_ref *column, evcl_dtype dtype)
{
    return column ? evi_body_cast(&task->kernel.body, evi_task_fetch(task, part, *column), dtype)
                  : evi_task_read(task, part, dtype);
}

evi_ref evi_task_order(evi_task *task, const evi_key_bits *keys, const evi_ref *column, int word)
{
    evi_body *body = &task->kernel.body;
    evcl_dtype real = evi_dtype_real(keys->dtype),
               wide = evi_dtype_size(real) == 8 ? EVCL_UINT64 : EVCL_UINT32;
    const evcl_array flip_bits = evcl_uint(evi_order_flip(keys->dtype, keys->descending));
    evi_ref flip = evi_task_scalar(task, &flip_bits, wide),
            bits = read_part(task, &keys->parts[0], column, wide);
    if (!evi_dtype_is_inexact(real))
        return evi_body_binary(body, EVI_OP_BITWISE_XOR, bits, flip);
    if (real == keys->dtype)
        return evi_task_result(task, evi_task_call(task, &order_float, real, (evi_ref[]){bits, flip}, 2), 0);
    const evi_ref arguments[] = {bits, read_part(task, &keys->parts[1], column, wide), flip};
    evi_ref ordered = evi_task_call(task, &order_complex, real, arguments, 3);
    if (wide == EVCL_UINT64)
        return evi_task_result(task, ordered, 1 - word);
    evi_ref high = evi_body_cast(body, evi_task_result(task, ordered, 0), EVCL_UINT64);
    high = evi_body_binary(body, EVI_OP_BITWISE_LEFT_SHIFT, high,
                           evi_body_cast(body, evi_task_integer(task, 32), EVCL_UINT64));
    return evi_body_binary(body, EVI_OP_BITWISE_OR, high,
                           evi_body_cast(body, evi_task_result(task, ordered, 1), EVCL_UINT64));
}
