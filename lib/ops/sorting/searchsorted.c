#include "ops/sorting/sorting.h"

#include "base/scalar.h"
#include "codegen/sizes.h"
#include "ir/promote.h"
#include "launch/copy.h"
#include "ops/indexing/operands.h"
#include "ops/indexing/picks.h"
#include "ops/operation.h"
#include "ops/sorting/rows.h"

#include <evcl/view.h>

static const evi_function search = {
    .name = "search", .file = "item/search.cl", .dtypes = 1 << EVCL_BOOL, .takes_vectors = true};

static const evi_function search_tree = {
    .name = "search_tree", .file = "item/search.cl", .dtypes = 1 << EVCL_BOOL, .takes_vectors = true};

enum {
    FAN_OUT = 16,            /* as in item/search.cl */
    SHORTEST_TREE = 1 << 15, /* a shorter vector stays in the cache */
    ELEMENTS_PER_VALUE = 64  /* at most, or making the tree costs more than it saves */
};

/* NumPy makes an array of a Python number first. An integer that fits gives the same places in the vector's
 * own dtype, which saves converting that. */
static evcl_dtype common_dtype(const evi_call *call, const evcl_array *sorted, const evcl_array *values)
{
    evcl_array typed = *values;
    typed.flags &= ~(uint32_t)EVCL_ARRAY_WEAK;
    bool known_integer = evi_is_weak_integer(values) && evi_is_scalar(values);
    if (known_integer && !evi_is_variable(values) && evi_dtype_is_integer(sorted->dtype) &&
        sorted->dtype != EVCL_UINT64 && !evi_scalar_outside(values, sorted->dtype))
        return sorted->dtype;
    typed.dtype =
        known_integer && !evi_scalar_outside(values, EVCL_INT64) ? EVCL_INT64 : evi_own_dtype(call, values);
    return evi_promote(EVI_PROMOTE_COMMON, (const evcl_array *const[]){sorted, &typed}, 2,
                       call->context->default_float);
}

static bool apply_sorter(evi_call *call, evi_operand *sorted, const evcl_array *sorter)
{
    const evcl_shape shape = evi_array_shape(&sorted->view);
    evi_operand indices;
    evi_picks picks;
    if (!evi_call_input(call, "params.sorter", sorter, &indices))
        return false;
    if (!evi_dtype_is_integer(sorter->dtype))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "params.sorter is %s, but must be of integers",
                        evcl_dtype_name(sorter->dtype));
    if (!evi_array_has_shape(sorter, &shape))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "params.sorter has shape %s, but sorted has shape %s",
                        EVI_ARRAY_SHAPE_TEXT(sorter), EVI_SHAPE_TEXT(&shape));
    return evi_picks_on_axes(&picks, call, sorted, 1, &indices, 0) &&
           evi_call_temporary(call, sorted->view.dtype, &shape, sorted) && evi_gather(call, sorted, &picks);
}

/* A plain binary search misses the cache at nearly every step. Each level of the tree has every 16th element
 * of the one below, so that four steps stay within a line. The top comes first, and each starts at a multiple
 * of 16. */
static bool make_tree(evi_call *call, const evi_operand *sorted, evi_operand *tree)
{
    int64_t end = 0;
    for (int64_t length = sorted->view.shape[0] / FAN_OUT; length; length /= FAN_OUT)
        end += evi_divide_up(length, FAN_OUT) * FAN_OUT;
    if (!evi_call_temporary(call, sorted->view.dtype, &EVCL_SHAPE(end), tree))
        return false;
    for (evi_operand level = *sorted; level.view.shape[0] >= FAN_OUT;) {
        const int64_t length = level.view.shape[0] / FAN_OUT;
        const evi_operand samples = {evcl_slice(level.view, 0, FAN_OUT - 1, length * FAN_OUT, FAN_OUT),
                                     level.buffer};
        end -= evi_divide_up(length, FAN_OUT) * FAN_OUT;
        level = evi_part_of(tree, 0, end, length);
        if (!evi_copy(call, &level, &samples))
            return false;
    }
    return true;
}

static bool find_places(evi_call *call, const evi_operand *out, const evi_operand *sorted,
                        const evi_operand *values, evcl_side side)
{
    const evcl_shape shape = evi_array_shape(&out->view);
    const int64_t length = sorted->view.shape[0];
    const bool by_tree = length >= SHORTEST_TREE &&
                         evi_shape_count(&shape) >= EVI_MAX(length / ELEMENTS_PER_VALUE, SHORTEST_TREE);
    evi_operand tree;
    if (by_tree && !make_tree(call, sorted, &tree))
        return false;
    evi_task task;
    evi_task_begin(&task, call, &shape, 0);
    evi_ref arguments[6];
    arguments[0] = evi_task_integer(&task, length);
    arguments[1] = evi_task_read(&task, values, sorted->view.dtype);
    arguments[2] = evi_task_pointer(&task, sorted, false);
    arguments[3] = evi_task_integer(&task, sorted->view.strides[0]);
    arguments[4] = evi_task_integer(&task, side);
    if (by_tree)
        arguments[5] = evi_task_pointer(&task, &tree, false);
    evi_ref found =
        evi_task_call(&task, by_tree ? &search_tree : &search, sorted->view.dtype, arguments, 5 + by_tree);
    evi_task_write(&task, out, evi_task_result(&task, found, 0));
    return evi_task_launch(&task);
}

static bool plan_searchsorted(evi_call *call, const evi_request *request)
{
    const evcl_array *sorted = request->in[0], *values = request->in[1];
    const evcl_searchsorted_params *params = request->params;
    evi_operand haystack, needles, out;
    if (params->side != EVCL_SIDE_LEFT && params->side != EVCL_SIDE_RIGHT)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.side is %d, which is no side",
                        (int)params->side);
    if (!evi_call_input(call, "sorted", sorted, &haystack) ||
        !evi_call_input(call, "values", values, &needles) || !evi_check_vector(call, "sorted", sorted))
        return false;
    bool has_sorter = !evi_array_is_zeroed(&params->sorter) && params->sorter.flags != EVCL_ARRAY_NONE;
    const evcl_shape shape = evi_array_shape(values);
    if ((has_sorter && !apply_sorter(call, &haystack, &params->sorter)) ||
        !evi_call_output(call, EVCL_INT64, &shape, &out))
        return false;
    if (sorted->shape[0] == 0)
        return evi_copy(call, &out, &(evi_operand){evcl_int(0), EVI_NO_BUFFER});
    evcl_dtype dtype = common_dtype(call, sorted, values);
    return evi_call_check_dtype(call, dtype) &&
           (dtype == sorted->dtype || evi_set_aside(call, &haystack, dtype)) &&
           find_places(call, &out, &haystack, &needles, params->side);
}

#define PARAMS evcl_searchsorted_params
EVI_OPERATION(searchsorted, "searchsorted|.searchsorted", plan_searchsorted, 0,
              TAKES(ARGUMENT(ARRAY, "x1|a"), ARGUMENT(ARRAY, "x2|v"), CHOICE("?side", side, "left|right"),
                    FIELD(ARRAY, "sorter", sorter)),
              .example = "searchsorted(first, v)");
