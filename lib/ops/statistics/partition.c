/* Partitions. Selection finds the pivots, each element gets a byte for where it lies among them, and one
 * counting pass on that byte moves it. */
#include "ops/compose.h"
#include "ops/indexing/operands.h"
#include "ops/statistics/ranks.h"

#include <evcl/sorting.h>
#include <evcl/statistics.h>
#include <inttypes.h>

enum {
    MOST_PIVOTS = 12,
    LONGEST_SORTED_ROW = 32 /* selection would sort it too */
};

enum {
    VALUES,
    POSITIONS,
    IN_PLACE
};

static evcl_array take_ranks(evi_call *call, const evcl_array *given, int64_t length)
{
    const evcl_array kth = evi_input(call, "kth", given);
    if (evi_call_ok(call) && (kth.ndim > 1 || !evi_dtype_is_integer(kth.dtype)))
        evi_error_set(&call->error, EVCL_ERROR_ARGUMENT, "kth must be an integer, or a vector of them");
    if (!evi_call_ok(call) || !length)
        return kth;
    if (!evi_is_known(&kth)) {
        const evcl_array ranks = evi_from_start(call, kth, length);
        evi_require_within(call, ranks, length);
        return ranks;
    }
    const evi_wide_integer rank = evi_scalar_integer(&kth);
    if (rank < -length || rank >= length)
        evi_error_set(&call->error, EVCL_ERROR_BOUNDS, "kth is out of range for length %" PRId64, length);
    return evcl_int((int64_t)(rank < 0 ? rank + length : rank));
}

/* It grows by one at each pivot, and again above it. NaN lies above all numbers. */
static evcl_array classes_of(evi_call *call, evcl_array x, int axis, evcl_array ranks)
{
    const int64_t count = evi_array_size(&ranks);
    const evi_rows rows = evi_rows_along(call, x, UINT32_C(1) << axis);
    evcl_array pivots, unused, classes = evi_cast(call, evcl_int(0), EVCL_UINT8);
    evi_select_ranks(call, rows.matrix, ranks, count, false, &pivots, &unused);
    for (int64_t k = 0; k < count; k++) {
        const evcl_array pivot =
            evcl_expand_dims(evi_reshaped(call, evcl_index(pivots, 1, k), rows.others), axis);
        classes = ADD(classes, OR(BINARY(greater_equal, x, pivot), UNARY(isnan, x)));
        classes = ADD(classes, NOT(OR(BINARY(less_equal, x, pivot), UNARY(isnan, pivot))));
    }
    return classes;
}

static evcl_array partitioned(evi_call *call, evcl_array x, int axis, evcl_array ranks, bool positions)
{
    const evcl_sort_params along = {sizeof along, .axes = EVCL_AXES(axis)};
    const int64_t count = evi_array_size(&ranks);
    const bool selects =
        x.shape[axis] > LONGEST_SORTED_ROW && count && count <= MOST_PIVOTS && !evi_dtype_is_complex(x.dtype);
    const evcl_array keys = selects ? classes_of(call, x, axis, ranks) : x;
    if (positions)
        return evi_do(call, argsort, .in = {&keys}, .params = &along);
    if (!selects)
        return evi_do(call, sort, .in = {&x}, .params = &along);
    evcl_array sorted_keys = {0}, moved = {0};
    evi_perform(call, &(evi_request){
                          &evi_operation_sort_by_key, {&sorted_keys, &moved}, {&keys, &x}, .params = &along});
    return moved;
}

static bool plan_partition(evi_call *call, const evi_request *request)
{
    const evcl_partition_params *params = request->params;
    const int variant = request->operation->variant;
    evcl_array x = evi_array_input(call, "x", variant == IN_PLACE ? request->out[0] : request->in[0]);
    int axis;
    x = request->flattens ? evi_reshaped(call, x, EVCL_SHAPE(evi_array_size(&x))) : x;
    if (!evi_call_ok(call) || !evi_choose_axis(call, &params->axes, -1, x.ndim, &axis))
        return false;
    const evcl_array ranks = take_ranks(call, request->in[variant != IN_PLACE], x.shape[axis]);
    return evi_call_ok(call) &&
           evi_give_result(call, request, partitioned(call, x, axis, ranks, variant == POSITIONS));
}

#define PARAMS evcl_partition_params
#define KIND IGNORED(CHOICE, "kind", "introselect")
static const evi_parameter parameters[] = {
    ARGUMENT(TYPED, "a"), ARGUMENT(INDICES, "kth"), FIELD(AXIS_OR_NONE, "?axis", axes), KIND, {0}};

EVI_OPERATION(partition, "partition", plan_partition, VALUES, parameters, "partition(v, 5)", .lowers = true);
EVI_OPERATION(argpartition, "argpartition|.argpartition", plan_partition, POSITIONS, parameters,
              "argpartition(m, 5)", .lowers = true);
EVI_OPERATION(partition_in_place, ".partition", plan_partition, IN_PLACE,
              TAKES(ARGUMENT(TARGET, "a"), ARGUMENT(INDICES, "kth"), FIELD(AXIS, "?axis", axes), KIND),
              "v.partition(5)", .lowers = true);
