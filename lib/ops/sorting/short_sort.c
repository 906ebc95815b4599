#include "ops/sorting/short_sort.h"

#include "codegen/sizes.h"
#include "launch/routine.h"
#include "ops/sorting/keys.h"

enum {
    LONGEST_ROW = 16,
    LONGEST_IN_FEW_REGISTERS = 8,
    WIDEST_ROW_BYTES = 64,
    FEWEST_ELEMENTS = 1 << 15 /* that are worth a kernel for this very length */
};

enum {
    MOVES_KEYS,
    MOVES_VALUES,
    MOVES_POSITIONS
};

/* Whether its elements fill their span, forwards and each once. */
static bool has_no_gaps(const evcl_array *array)
{
    for (int64_t size = evi_array_size(array), reached = 1; reached < size;) {
        int axis = 0;
        while (axis < array->ndim && (array->shape[axis] == 1 || array->strides[axis] != reached))
            axis++;
        if (axis == array->ndim)
            return false;
        reached *= array->shape[axis];
    }
    return true;
}

static bool suits(const evi_operand *input, const evi_operand *out)
{
    const int64_t size = (int64_t)evi_dtype_size(input->view.dtype);
    evcl_array layout = input->view;
    layout.dtype = out->view.dtype; /* which may differ */
    const bool alike = input->buffer >= 0 && size <= 8 && evi_same_layout(&layout, &out->view);
    const bool in_place = input->buffer == out->buffer && input->view.offset == out->view.offset &&
                          size == (int64_t)evi_dtype_size(out->view.dtype);
    return alike && (in_place || !evi_operands_overlap(input, out));
}

bool evi_short_sort_applies(const evi_call *call, const evi_operand *out, const evi_operand *keys,
                            const evi_operand *values)
{
    const evcl_array *rows = &out->view;
    const int64_t length = rows->shape[rows->ndim - 1];
    const evi_target *target = &call->context->device.target;
    const int64_t longest =
        target->registers == EVI_REGISTERS_ENOUGH ? LONGEST_ROW : LONGEST_IN_FEW_REGISTERS;
    return target->gpu_schedule && length > 1 && length <= longest &&
           length * (int64_t)evi_dtype_size(rows->dtype) <= WIDEST_ROW_BYTES &&
           evi_array_size(rows) >= FEWEST_ELEMENTS &&
           rows->dtype == (values ? values->view.dtype : EVCL_INT64) && has_no_gaps(rows) &&
           suits(keys, out) && (!values || suits(values, out));
}

bool evi_short_sort(evi_call *call, const evi_operand *out, const evi_operand *keys,
                    const evi_operand *values, bool descending)
{
    const int group = call->context->device.target.gpu_group, last = out->view.ndim - 1;
    const int64_t length = out->view.shape[last], rows = evi_array_size(&out->view) / length;
    const evi_operand key_bits = evi_as_bits(keys), value_bits = evi_as_bits(values ? values : keys),
                      sorted = evi_as_bits(out);
    evi_routine routine;
    evi_routine_begin(&routine, call, "gpu/sort_short.cl", group);
    evi_routine_keys(&routine, keys->view.dtype, descending);
    evi_routine_dtype(&routine, "VALUE", sorted.view.dtype, 1);
    evi_routine_constant(&routine, "LENGTH", (int32_t)length);
    evi_routine_constant(&routine, "MOVES_KEYS", MOVES_KEYS);
    evi_routine_constant(&routine, "MOVES_POSITIONS", MOVES_POSITIONS);
    evi_routine_constant(&routine, "MOVES",
                         !values          ? MOVES_POSITIONS
                         : values == keys ? MOVES_KEYS
                                          : MOVES_VALUES);
    evi_routine_input(&routine, "keys", &key_bits);
    evi_routine_input(&routine, "values", &value_bits);
    evi_routine_output(&routine, "sorted", &sorted);
    evi_routine_number(&routine, "rows", rows);
    evi_routine_number(&routine, "inner", out->view.strides[last]);
    return evi_routine_launch(&routine, evi_divide_up(rows, group));
}
