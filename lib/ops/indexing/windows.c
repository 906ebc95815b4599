#include "ops/indexing/windows.h"

#include "base/scalar.h"
#include "codegen/sizes.h"
#include "codegen/tuning.h"
#include "launch/copy.h"
#include "launch/device_checks.h"
#include "launch/routine.h"
#include "layout/extent.h"
#include "ops/indexing/operands.h"

#include <evcl/view.h>

enum {
    CPU_SMALLEST_SHARE = 1 << 15, /* elements that are worth waking a core */
    CPU_LONG_ROW = 16,            /* next to which reading a key costs little */
    CPU_MOST_CHECKERS = 4,        /* windows that each check all indices sooner than wait for keys */
    GPU_FEWEST_WRITERS = 1 << 14,
    GPU_PLACES_PER_WRITER = 4, /* at most, which bounds the table of winners */
    GPU_MOST_WINDOWS = 24,     /* since each reads all keys */
    GPU_KEYS_PER_ITEM = 16
};

/* Each writer moves a row, and its key says where that starts, counted from the array's lowest element. */
typedef struct layout {
    int64_t writers, row, row_stride;
    int64_t lowest, span;
    evcl_shape keys;
} layout;

static layout layout_of(const evi_picks *picks)
{
    layout l = {.row = 1, .keys = picks->shape};
    const int last = picks->shape.ndim - 1;
    bool whole_rows = last >= 0 && picks->walk.strides[last];
    for (int i = 0; whole_rows && i < picks->count; i++)
        whole_rows = !evi_varies_along(&picks->picks[i].indices.view, &picks->shape, last);
    if (whole_rows) {
        l.row = picks->shape.dims[last];
        l.row_stride = picks->walk.strides[last];
        l.keys.dims[last] = 1;
    }
    l.writers = evi_shape_count(&l.keys);
    const evcl_array *x = &picks->array.view;
    const int64_t size = (int64_t)evi_dtype_size(x->dtype);
    evi_range extent;
    evi_array_extent(x, &extent);
    l.lowest = extent.begin / size - x->offset;
    l.span = (extent.end - extent.begin) / size;
    return l;
}

static int64_t count_windows(const evi_target *target, const layout *l, size_t element_bytes)
{
    const int64_t windows =
        evi_divide_up(l->span * (int64_t)element_bytes, evi_tuning_of(target)->window_bytes);
    if (target->gpu_schedule)
        return EVI_MIN(windows, GPU_MOST_WINDOWS);
    const int64_t cores = evi_clamp(l->writers * l->row / CPU_SMALLEST_SHARE, 1, target->compute_units);
    return l->row >= CPU_LONG_ROW ? cores : EVI_MIN(windows, cores);
}

bool evi_suits_windows(const evi_call *call, const evi_picks *picks, bool adds)
{
    if (!evi_shape_count(&picks->shape) || !evi_array_size(&picks->array.view))
        return false;
    const evi_target *target = &call->context->device.target;
    if (!target->gpu_schedule)
        return target->family == EVI_FAMILY_CPU;
    const layout l = layout_of(picks);
    return l.row == 1 && l.writers >= GPU_FEWEST_WRITERS && l.writers < UINT32_MAX &&
           l.span / GPU_PLACES_PER_WRITER <= l.writers &&
           (!adds || count_windows(target, &l, evi_dtype_size(picks->array.view.dtype)) > 2);
}

/* A writer whose index is out of range gets -1. */
static bool write_keys(evi_call *call, const evi_picks *picks, const layout *l, evi_operand *keys)
{
    if (!evi_call_temporary(call, l->span <= INT32_MAX ? EVCL_INT32 : EVCL_INT64, &l->keys, keys))
        return false;
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &l->keys, 0);
    const evi_location place = evi_picks_locate(&task, picks);
    const evi_ref key =
        evi_body_binary(body, EVI_OP_SUBTRACT, place.offset, evi_task_integer(&task, l->lowest));
    evi_task_write(&task, keys, evi_body_where(body, place.valid, key, evi_task_integer(&task, -1)));
    return evi_task_launch(&task);
}

/* In the array's dtype, with a row for each writer. */
static bool arrange_values(evi_call *call, const evi_picks *picks, const layout *l, evi_operand *values)
{
    const evcl_dtype dtype = picks->array.view.dtype;
    const evcl_shape rows = EVCL_SHAPE(l->writers, l->row);
    if ((evi_is_scalar(&values->view) || values->view.dtype != dtype) && !evi_set_aside(call, values, dtype))
        return false;
    while (values->view.ndim > picks->shape.ndim)
        values->view = evcl_index(values->view, 0, 0);
    values->view = evcl_broadcast_to(values->view, picks->shape);
    if ((evcl_reshape(values->view, rows).flags & EVCL_ARRAY_FAILED) && !evi_set_aside(call, values, dtype))
        return false;
    values->view = evcl_reshape(values->view, rows);
    return true;
}

typedef struct scatter {
    const evi_operand *array;
    layout layout;
    evi_operand keys, values, winners;
} scatter;

static void add_keys(evi_routine *routine, const scatter *s, int64_t windows)
{
    evi_routine_dtype(routine, "key", s->keys.view.dtype, 1);
    evi_routine_input(routine, "keys", &s->keys);
    evi_routine_number(routine, "writers", s->layout.writers);
    evi_routine_number(routine, "window", evi_divide_up(s->layout.span, windows));
}

static void add_arrays(evi_routine *routine, const scatter *s)
{
    evi_routine_dtype(routine, "element", s->array->view.dtype, 1);
    evi_routine_output(routine, "array", s->array);
    evi_routine_number(routine, "lowest", s->layout.lowest);
    evi_routine_input(routine, "values", &s->values);
    evi_routine_number(routine, "value_stride", s->values.view.strides[0]);
}

/* Whether the indices lie in one piece, and those that are in range are the keys but for their sign. */
static bool can_be_keys(const evi_picks *picks, const layout *l)
{
    const evi_pick *pick = picks->picks;
    const evcl_array *indices = &pick->indices.view;
    if (picks->count != 1 || picks->unravels || picks->mode != EVCL_INDEX_CHECK || evi_is_scalar(indices) ||
        (indices->dtype != EVCL_INT64 && indices->dtype != EVCL_INT32) ||
        evi_array_size(indices) != l->writers || l->row != 1 || pick->stride != 1 || pick->length != l->span)
        return false;
    const evcl_array row = evcl_reshape(*indices, EVCL_SHAPE(l->writers));
    return !(row.flags & EVCL_ARRAY_FAILED) && row.strides[0] == 1;
}

static bool scatter_on_cpu(evi_call *call, scatter *s, const evi_picks *picks, bool adds)
{
    const int64_t windows =
        count_windows(&call->context->device.target, &s->layout, evi_dtype_size(s->array->view.dtype));
    const bool checks = windows <= CPU_MOST_CHECKERS && can_be_keys(picks, &s->layout);
    if (checks)
        s->keys = picks->picks[0].indices;
    else if (!write_keys(call, picks, &s->layout, &s->keys))
        return false;
    evi_routine routine;
    evi_routine_begin(&routine, call, "cpu/scatter.cl", 1);
    evi_routine_constant(&routine, "ADDS", adds);
    evi_routine_constant(&routine, "ROWS", s->layout.row > 1);
    evi_routine_constant(&routine, "CHECKS", checks);
    if (checks) {
        evi_routine_template(&routine, "item/faults.cl", EVCL_INT64, 1);
        evi_routine_output(&routine, "faults", &evi_fault_operand);
        evi_routine_number(&routine, "span", s->layout.span);
        evi_routine_number(&routine, "reports", !picks->silent);
    }
    add_keys(&routine, s, windows);
    add_arrays(&routine, s);
    evi_routine_number(&routine, "row", s->layout.row);
    evi_routine_number(&routine, "row_stride", s->layout.row_stride);
    evi_routine_number(&routine, "value_row_stride", s->values.view.strides[1]);
    if (!evi_routine_launch(&routine, windows))
        return false;
    if (!checks)
        evi_call_discard(call, s->keys.buffer);
    return true;
}

/* A put only finds each place's last writer here, whose value a second kernel then fetches. */
static bool scatter_on_gpu(evi_call *call, scatter *s, bool adds)
{
    const evi_target *target = &call->context->device.target;
    const evcl_dtype dtype = s->array->view.dtype;
    const int64_t windows =
        count_windows(target, &s->layout, adds ? evi_dtype_size(dtype) : sizeof(uint32_t));
    const int64_t share = (int64_t)target->gpu_group * GPU_KEYS_PER_ITEM;
    if (!adds && (!evi_call_temporary(call, EVCL_UINT32, &EVCL_SHAPE(s->layout.span), &s->winners) ||
                  !evi_copy(call, &s->winners, &(evi_operand){evcl_int(0), EVI_NO_BUFFER})))
        return false;
    evi_routine routine;
    evi_routine_begin(&routine, call, "gpu/scatter.cl", target->gpu_group);
    evi_routine_constant(&routine, "ADDS", adds);
    evi_routine_constant(&routine, "KEYS_PER_ITEM", GPU_KEYS_PER_ITEM);
    add_keys(&routine, s, windows);
    if (adds) {
        add_arrays(&routine, s);
        evi_routine_template(&routine, "item/atomic_add.cl", dtype, 1);
    } else {
        evi_routine_output(&routine, "winners", &s->winners);
    }
    const bool launched = evi_routine_launch(&routine, windows * evi_divide_up(s->layout.writers, share));
    if (!launched || adds)
        return launched;
    evi_routine_begin(&routine, call, "gpu/scatter_winners.cl", target->gpu_group);
    add_arrays(&routine, s);
    evi_routine_input(&routine, "winners", &s->winners);
    evi_routine_number(&routine, "span", s->layout.span);
    if (!evi_routine_launch(&routine, evi_divide_up(s->layout.span, target->gpu_group)))
        return false;
    evi_call_discard(call, s->winners.buffer);
    return true;
}

bool evi_scatter_by_windows(evi_call *call, const evi_picks *picks, const evi_operand *values, bool adds)
{
    scatter s = {.array = &picks->array, .layout = layout_of(picks), .values = *values};
    if (!arrange_values(call, picks, &s.layout, &s.values))
        return false;
    if (!call->context->device.target.gpu_schedule)
        return scatter_on_cpu(call, &s, picks, adds);
    if (!write_keys(call, picks, &s.layout, &s.keys) || !scatter_on_gpu(call, &s, adds))
        return false;
    evi_call_discard(call, s.keys.buffer);
    return true;
}
