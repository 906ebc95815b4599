/* Selection, by one of four kinds of kernel under clsrc/ranks/ according to the length of the rows. None
 * moves the elements in global memory. */
#include "ops/statistics/ranks.h"

#include "codegen/sizes.h"
#include "codegen/tuning.h"
#include "launch/copy.h"
#include "launch/routine.h"
#include "ops/compose.h"
#include "ops/indexing/operands.h"

enum {
    MOST_SEARCHES = 12, /* in a row; for more, one sort is cheaper */
    CPU_NETWORK_STAGES = 6,
    GPU_NETWORK_BYTES = 256, /* of a work-item's registers */
    GPU_LONGEST_ROW = 1 << 15,
    GPU_KEYS_PER_ITEM = 32,
    GPU_SMALLEST_GROUP = 32,
    ROW_DIGIT_BITS = 8,
    CHUNK_DIGIT_BITS = 11,
    SHORTEST_CHUNK = 1 << 14,
    LONGEST_CHUNK = 1 << 30,
    CHUNKS_PER_UNIT = 8
};

typedef struct selection {
    evi_call *call;
    const evi_target *target;
    evi_operand keys, ranks, lower, upper;
    int64_t rows, length, count;
    bool nan_spreads;
} selection;

static int key_bits(const selection *s)
{
    return 8 * (int)evi_dtype_size(s->keys.view.dtype);
}

static int order_bytes(evcl_dtype dtype)
{
    return (int)EVI_MAX(evi_dtype_size(dtype), 4);
}

static int64_t longest_network(const evi_target *target, evcl_dtype dtype)
{
    return target->gpu_schedule ? GPU_NETWORK_BYTES / order_bytes(dtype) : 1 << CPU_NETWORK_STAGES;
}

static int lanes_of(const selection *s)
{
    return s->target->gpu_schedule ? 1 : 64 / order_bytes(s->keys.view.dtype);
}

static void add_bits(evi_routine *routine, const char *name, const evi_operand *operand, bool written)
{
    const evi_operand bits = evi_as_bits(operand);
    (written ? evi_routine_output : evi_routine_input)(routine, name, &bits);
}

static void add_ranks(evi_routine *routine, const selection *s)
{
    const evcl_array *ranks = &s->ranks.view;
    const bool common = evi_is_scalar(ranks);
    int64_t strides[2] = {0};
    evi_broadcast_strides(ranks, 2, strides);
    evi_routine_input(routine, "ranks",
                      common ? &(evi_operand){{.dtype = EVCL_INT64}, EVI_NO_BUFFER} : &s->ranks);
    evi_routine_number(routine, "common_rank", common ? (int64_t)evi_scalar_integer(ranks) : -1);
    evi_routine_number(routine, "ranks_row_stride", strides[0]);
    evi_routine_number(routine, "ranks_stride", strides[1]);
}

static void begin_routine(evi_routine *routine, const selection *s, const char *file, int group_size)
{
    const evcl_dtype dtype = s->keys.view.dtype, bits = evi_as_bits(&s->keys).view.dtype;
    const evcl_dtype order = evi_dtype_of(EVI_KIND_UNSIGNED, (size_t)order_bytes(dtype));
    const int lanes = lanes_of(s);
    evi_routine_begin(routine, s->call, file, group_size);
    evi_routine_constant(routine, "KEY_BITS", key_bits(s));
    evi_routine_constant(routine, "KEY_LANES", lanes);
    evi_routine_constant(routine, "FLOAT_KEYS", evi_dtype_is_inexact(dtype));
    evi_routine_dtype(routine, "KEY", bits, 1);
    evi_routine_dtype(routine, "KEYS", bits, lanes);
    evi_routine_dtype(routine, "ORDER", order, 1);
    evi_routine_dtype(routine, "ORDERS", order, lanes);
    if (evi_dtype_is_inexact(dtype)) {
        evi_routine_dtype(routine, "FLOATS", dtype, lanes);
        evi_routine_template(routine, "item/order.cl", dtype, lanes);
    }
    evi_routine_include(routine, "ranks/keys.cl");
    add_bits(routine, "keys", &s->keys, false);
    add_bits(routine, "lower", &s->lower, true);
    add_bits(routine, "upper", &s->upper, true);
    add_ranks(routine, s);
    evi_routine_number(routine, "flip",
                       evi_dtype_kind(dtype) == EVI_KIND_SIGNED ? (int64_t)(UINT64_C(1) << (key_bits(s) - 1))
                                                                : 0);
    evi_routine_number(routine, "nan_spreads", s->nan_spreads);
    evi_routine_number(routine, "length", s->length);
    evi_routine_number(routine, "count", s->count);
    evi_routine_number(routine, "row_stride", s->keys.view.strides[0]);
}

/* Each work-item takes a run of rows, in whole steps. */
static bool launch_over_rows(evi_routine *routine, const selection *s, int step)
{
    const int64_t groups = (int64_t)s->target->compute_units * evi_tuning_of(s->target)->groups_per_unit;
    const int64_t share = s->target->gpu_schedule ? 1 : step * evi_divide_up(s->rows, step * groups);
    evi_routine_number(routine, "rows", s->rows);
    evi_routine_number(routine, "share", share);
    return evi_routine_launch(routine, evi_divide_up(s->rows, share * routine->form.group_size));
}

static int group_of(const selection *s, int64_t most)
{
    return s->target->gpu_schedule ? (int)EVI_MIN(s->target->gpu_group, most) : 1;
}

static bool select_by_network(const selection *s)
{
    const int needed = 64 - __builtin_clzll((unsigned long long)EVI_MAX(s->length, 4) - 1);
    evi_routine routine;
    begin_routine(&routine, s, "ranks/network.cl", group_of(s, 128));
    evi_routine_constant(&routine, "STAGES", s->target->gpu_schedule ? needed : CPU_NETWORK_STAGES);
    evi_routine_number(&routine, "stride", s->keys.view.strides[1]);
    return launch_over_rows(&routine, s, lanes_of(s));
}

static bool select_by_bisection(const selection *s, int32_t capacity)
{
    const evcl_dtype place = evi_dtype_of(EVI_KIND_SIGNED, (size_t)order_bytes(s->keys.view.dtype));
    evi_routine routine;
    begin_routine(&routine, s, "ranks/bisect.cl", 1);
    evi_routine_dtype(&routine, "PLACE", place, 1);
    evi_routine_dtype(&routine, "PLACES", place, lanes_of(s));
    evi_routine_constant(&routine, "CAPACITY", capacity);
    return launch_over_rows(&routine, s, 1);
}

static void begin_digits(evi_routine *routine, const selection *s, const char *file, int group_size,
                         int digit_bits)
{
    begin_routine(routine, s, file, group_size);
    evi_routine_constant(routine, "DIGIT_BITS", digit_bits);
    evi_routine_include(routine, EVI_SUB_GROUP_FILE);
    evi_routine_include(routine, "group/count.cl");
    evi_routine_include(routine, "ranks/digits.cl");
}

static bool select_in_groups(const selection *s)
{
    const int64_t items = evi_power_of_two_below(s->length / GPU_KEYS_PER_ITEM);
    evi_routine routine;
    begin_digits(&routine, s, "ranks/rows.cl",
                 group_of(s, evi_clamp(items, GPU_SMALLEST_GROUP, 1 << ROW_DIGIT_BITS)), ROW_DIGIT_BITS);
    return evi_routine_launch(&routine, s->rows * s->count);
}

static bool select_in_chunks(const selection *s)
{
    const int digit_bits = key_bits(s) > 16 ? CHUNK_DIGIT_BITS : ROW_DIGIT_BITS;
    const int64_t searches = s->rows * s->count;
    const int64_t wanted = evi_divide_up((int64_t)s->target->compute_units * CHUNKS_PER_UNIT, s->rows);
    const int64_t chunk_length =
        EVI_MIN(evi_divide_up(s->length, wanted * SHORTEST_CHUNK) * SHORTEST_CHUNK, LONGEST_CHUNK);
    const int64_t chunks = evi_divide_up(s->length, chunk_length);
    evi_operand table, states, aboves;
    if (!evi_call_temporary(s->call, EVCL_UINT32, &EVCL_SHAPE(searches * ((1 << digit_bits) + 1)), &table) ||
        !evi_call_temporary(s->call, EVCL_UINT64, &EVCL_SHAPE(searches, 2), &states) ||
        !evi_call_temporary(s->call, key_bits(s) == 64 ? EVCL_UINT64 : EVCL_UINT32,
                            &EVCL_SHAPE(searches, chunks), &aboves) ||
        !evi_copy(s->call, &table, &(evi_operand){evcl_int(0), EVI_NO_BUFFER}))
        return false;
    for (int step = 0; step < 2 * evi_divide_up(key_bits(s), digit_bits); step++) {
        const bool counts = step % 2 == 0;
        evi_routine routine;
        begin_digits(&routine, s, counts ? "ranks/count.cl" : "ranks/choose.cl",
                     group_of(s, 1 << ROW_DIGIT_BITS), digit_bits);
        evi_routine_output(&routine, "table", &table);
        evi_routine_output(&routine, "states", &states);
        evi_routine_output(&routine, "aboves", &aboves);
        evi_routine_number(&routine, "pass", step / 2);
        evi_routine_number(&routine, "chunks", chunks);
        evi_routine_number(&routine, "chunk_length", chunk_length);
        evi_routine_launch(&routine, counts ? searches * chunks : searches);
    }
    return evi_call_ok(s->call);
}

static bool plan_selection(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0];
    selection s = {call,
                   &call->context->device.target,
                   .rows = x->shape[0],
                   .length = x->shape[1],
                   .count = request->integers[0],
                   .nan_spreads = request->integers[1]};
    const evcl_shape shape = EVCL_SHAPE(s.rows, s.count);
    if (!evi_call_input(call, "x", x, &s.keys) || !evi_call_input(call, "ranks", request->in[1], &s.ranks) ||
        !evi_call_output_to(call, "lower", request->out[0], x->dtype, &shape, &s.lower) ||
        !evi_call_output_to(call, "upper", request->out[1], x->dtype, &shape, &s.upper) ||
        !evi_shape_count(&shape))
        return evi_call_ok(call);

    /* The kernels write in C order, and the graph may have placed the results in any view. */
    const evi_operand outputs[] = {s.lower, s.upper};
    evi_operand *const results[] = {&s.lower, &s.upper};
    for (int i = 0; i < 2; i++)
        if (!evi_array_is_dense(&outputs[i].view) && !evi_call_temporary(call, x->dtype, &shape, results[i]))
            return false;
    const int32_t capacity = evi_tuning_of(s.target)->tile_bytes / order_bytes(x->dtype);
    if (s.length <= longest_network(s.target, x->dtype))
        select_by_network(&s);
    else if (x->strides[1] != 1 && !evi_set_aside(call, &s.keys, x->dtype))
        return false;
    else if (s.length > (s.target->gpu_schedule ? GPU_LONGEST_ROW : capacity))
        select_in_chunks(&s);
    else if (s.target->gpu_schedule)
        select_in_groups(&s);
    else
        select_by_bisection(&s, capacity);
    for (int i = 0; i < 2; i++)
        if (results[i]->buffer != outputs[i].buffer)
            evi_copy(call, &outputs[i], results[i]);
    return evi_call_ok(call);
}

static const evi_operation select_ranks = {"selection", plan_selection,
                                           .parameters = TAKES(ARGUMENT(ARRAY, "x"))};

static evcl_array sorted_at(evi_call *call, evcl_array sorted, evcl_array ranks, int64_t count,
                            bool nan_spreads)
{
    const evcl_array last = evcl_slice(sorted, 1, -1, EVCL_NONE, 1);
    const evcl_array places = BINARY(minimum, ranks, evcl_int(sorted.shape[1] - 1));
    const evcl_array found =
        BINARY(take_along_axis, sorted, evcl_broadcast_to(places, EVCL_SHAPE(sorted.shape[0], count)));
    return nan_spreads ? WHERE(UNARY(isnan, last), last, found) : found;
}

bool evi_select_ranks(evi_call *call, evcl_array matrix, evcl_array ranks, int64_t count, bool nan_spreads,
                      evcl_array *lower, evcl_array *upper)
{
    const int64_t length = matrix.shape[1];
    const bool few =
        count <= MOST_SEARCHES || length <= longest_network(&call->context->device.target, matrix.dtype);
    *lower = *upper = (evcl_array){0};
    if (few && length < INT32_MAX * INT64_C(2) && !evi_dtype_is_complex(matrix.dtype))
        return evi_perform(
            call, &(evi_request){
                      &select_ranks, {lower, upper}, {&matrix, &ranks}, .integers = {count, nan_spreads}});
    const evcl_array sorted = UNARY(sort, matrix);
    *lower = sorted_at(call, sorted, ranks, count, nan_spreads);
    *upper = sorted_at(call, sorted, ADD(ranks, evcl_int(1)), count, nan_spreads);
    return evi_call_ok(call);
}

evi_rows evi_rows_along(evi_call *call, evcl_array x, evi_axis_set axes)
{
    evi_rows rows = {0};
    evcl_axes order = {0};
    int64_t lengths[2] = {1, 1};
    for (int chosen = 0; chosen < 2; chosen++)
        for (int axis = 0; axis < x.ndim; axis++) {
            if (evi_has_axis(axes, axis) != chosen)
                continue;
            order.axis[order.count++] = axis;
            lengths[chosen] *= x.shape[axis];
            if (!chosen)
                rows.others.dims[rows.others.ndim++] = x.shape[axis];
        }
    rows.matrix = evi_reshaped(call, evcl_permute_dims(x, order), EVCL_SHAPE(lengths[0], lengths[1]));
    return rows;
}
