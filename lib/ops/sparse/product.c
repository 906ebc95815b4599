/* Products with dense arrays, and diagonals: maps whose elements walk a row. See clsrc/sparse/rows.cl. */
#include "ops/sparse/sparse.h"

#include "codegen/sizes.h"
#include "ir/promote.h"
#include "launch/device_checks.h"
#include "launch/routine.h"
#include "ops/indexing/operands.h"

#include <inttypes.h>

enum {
    GRANULE = 1 << 8,
    LONGEST_SHARE = 1 << 30,

    /* The most entries of a row that the map sums itself. A GPU's neighbouring work-items read further apart
     * the longer their rows are, unless they share one, as for the columns of a matrix. */
    GPU_SHORT_ROW = 12,
    SHORT_ROW = 32,

    /* Of the merge path. Up to these, the worst imbalance costs no more than another launch. */
    GPU_SHORT_PATH = 1 << 8,
    CPU_SHORT_PATH = 1 << 17,

    GPU_GROUPS_PER_UNIT = 8, /* which are resident at once */
    GPU_ITEM_SHARES = 1 << 14,
    CPU_SHARES_PER_UNIT = 16,
    GPU_ITEM_BYTES = 32, /* of products, in a tile */
    CPU_BLOCK = 8,
    CPU_GATHER_AHEAD = 48 /* entries */
};

#define FUNCTION(id, ...)                                                                             \
    {                                                                                                 \
        .name = id, .file = "sparse/rows.cl", .include = "item/faults.cl", .dtypes = 1 << EVCL_INT64, \
        __VA_ARGS__                                                                                   \
    }
#define FOR_EACH_INDEX(id, ...)                                                      \
    {                                                                                \
        FUNCTION(id "_by_int32", __VA_ARGS__), FUNCTION(id "_by_int64", __VA_ARGS__) \
    }

static const evi_function with_matrix[] = FOR_EACH_INDEX("csr_matrix", .takes_vectors = true),
                          with_vector[] = FOR_EACH_INDEX("csr_vector", .heavy = true),
                          checked_with_vector[] = FOR_EACH_INDEX("checked_csr_vector", .heavy = true),
                          diagonal[] = FOR_EACH_INDEX("csr_diagonal", .heavy = true);

/* How the merge path is shared out. */
typedef struct sharing {
    int64_t longest; /* 0 if it is not */
    int64_t count, length;
    bool by_groups;
} sharing;

static sharing share_out(const evi_target *target, int64_t rows, int64_t capacity, int64_t width)
{
    const bool gpu = target->gpu_schedule;
    const int64_t path = rows + capacity + 1, units = target->compute_units;
    sharing plan = {.by_groups = gpu && width == 1};
    plan.longest = plan.by_groups ? GPU_SHORT_ROW : SHORT_ROW;
    if (capacity <= plan.longest || !rows || !width ||
        path <= (gpu ? GPU_SHORT_PATH : CPU_SHORT_PATH / width))
        return (sharing){0};
    const int64_t wanted = plan.by_groups ? units * GPU_GROUPS_PER_UNIT
                           : gpu          ? GPU_ITEM_SHARES
                                          : units * CPU_SHARES_PER_UNIT;
    plan.length =
        evi_clamp(evi_divide_up(path, wanted * GRANULE), plan.by_groups ? 4 : 1, LONGEST_SHARE / GRANULE) *
        GRANULE;
    plan.count = evi_divide_up(path, plan.length);
    return plan;
}

static void add_search(evi_routine *routine, int group, int64_t rows)
{
    const int probes = EVI_MAX(group, 2);
    int64_t step = 1;
    while (step <= rows / probes)
        step *= probes;
    evi_routine_constant(routine, "PROBES", probes);
    evi_routine_number(routine, "first_step", step);
}

/* From data, indices, indptr and x, to sums, tails and shares. */
static bool plan_shares(evi_call *call, const evi_request *request)
{
    static const char *const inputs[] = {"data", "indices", "indptr", "x"}, *const outputs[] = {
                                                                                "sums", "tails", "shares"};
    const evi_target *target = &call->context->device.target;
    const evcl_dtype dtype = request->in[0]->dtype;
    const int64_t capacity = request->in[0]->shape[0], rows = request->in[2]->shape[0] - 1,
                  columns = request->integers[0], width = request->integers[1];
    const bool checked = request->integers[2];
    const sharing plan = share_out(target, rows, capacity, width);
    const evcl_shape shapes[] = {EVCL_SHAPE(rows, width), EVCL_SHAPE(plan.count, width),
                                 EVCL_SHAPE(plan.count * plan.length / GRANULE)};
    const int group = target->gpu_schedule ? target->gpu_group : 1,
              block = target->gpu_schedule || width == 1 ? 1 : CPU_BLOCK;
    evi_routine routine;
    evi_operand operand;
    evi_routine_begin(&routine, call,
                      plan.by_groups ? "sparse/shares_of_groups.cl" : "sparse/shares_of_items.cl", group);
    evi_routine_constant(&routine, "GATHER_AHEAD", CPU_GATHER_AHEAD);
    evi_routine_include(&routine, "item/faults.cl");
    evi_routine_dtype(&routine, "NUMBER_TYPE", EVCL_INT64, block); /* for rows.cl */
    evi_routine_template(&routine, "sparse/rows.cl", dtype, 1);
    if (block > 1)
        evi_routine_template(&routine, "sparse/rows.cl", dtype, block);
    evi_routine_dtype(&routine, "VALUE", dtype, block);
    for (size_t i = 0; i < EVI_COUNT(inputs); i++) {
        if (!evi_call_input(call, inputs[i], request->in[i], &operand) ||
            (!evcl_is_contiguous(operand.view) && !evi_set_aside(call, &operand, operand.view.dtype)))
            return false;
        evi_routine_input(&routine, inputs[i], &operand);
    }
    for (size_t i = 0; i < EVI_COUNT(outputs); i++) {
        if (!evi_call_output_to(call, outputs[i], request->out[i], i < 2 ? dtype : EVCL_INT32, &shapes[i],
                                &operand))
            return false;
        evi_routine_output(&routine, outputs[i], &operand);
    }
    if (checked)
        evi_routine_constant(&routine, "faults", 0);
    else
        evi_routine_output(&routine, "faults", &evi_fault_operand);
    evi_routine_number(&routine, "rows", rows);
    evi_routine_number(&routine, "columns", columns);
    evi_routine_number(&routine, "capacity", capacity);
    evi_routine_number(&routine, "longest", plan.longest);
    evi_routine_number(&routine, "length", plan.length);
    if (plan.by_groups) {
        evi_routine_constant(&routine, "DEPTH", EVI_MIN(GPU_ITEM_BYTES / (int)evi_dtype_size(dtype), 8));
        add_search(&routine, group, rows);
        return evi_routine_launch(&routine, plan.count);
    }
    evi_routine_constant(&routine, "BLOCK", block);
    evi_routine_constant(&routine, "IS_VECTOR", width == 1);
    evi_routine_number(&routine, "width", width);
    return evi_routine_launch(&routine, evi_divide_up(plan.count * evi_divide_up(width, block), group));
}

static const evi_operation long_rows = {"long rows", plan_shares, .parameters = evi_any_operands};

evcl_csr evi_csr_for_kernels(evi_call *call, const evcl_csr *a, evcl_dtype dtype)
{
    evcl_csr packed = *a;
    packed.data = evi_packed(call, a->data, dtype == EVCL_BOOL ? EVCL_INT64 : evi_dtype_widened(dtype));
    packed.indices = evi_packed(call, a->indices, a->indices.dtype);
    packed.indptr = evi_packed(call, a->indptr, a->indptr.dtype);
    return packed;
}

/* The arguments of a function in rows.cl. */
typedef struct arguments {
    int count;
    const evi_term *terms[16];
} arguments;

static void add_term(arguments *list, const evi_term *term)
{
    list->terms[list->count++] = term;
}

/* With a tag of its own, so that equal numbers do not make another kernel; see term.c. */
static void add_number(evi_call *call, arguments *list, int64_t number)
{
    evcl_array tagged = evcl_int(number);
    tagged.private_.generation = UINT32_MAX - (uint32_t)list->count;
    add_term(list, evi_term_reading(call, tagged));
}

static void add_positions(evi_call *call, arguments *list, const evcl_shape *shape, int axis, int64_t first)
{
    evi_walk walk = {.offset = first};
    walk.strides[axis] = 1;
    add_term(list, evi_term_positions(call->graph, shape, &walk, EVCL_INT64));
}

static arguments begin_arguments(evi_call *call, const evcl_csr *a, const evcl_shape *shape,
                                 int64_t first_row)
{
    arguments list = {0};
    add_term(&list, evi_term_integer(call->graph, 0, a->data.dtype));
    add_term(&list, evi_term_pointing(call, a->data));
    add_term(&list, evi_term_pointing(call, a->indices));
    add_term(&list, evi_term_pointing(call, a->indptr));
    add_number(call, &list, a->shape[0]);
    add_number(call, &list, a->shape[1]);
    add_number(call, &list, evi_csr_capacity(a));
    add_positions(call, &list, shape, 0, first_row);
    return list;
}

static evcl_array end_call(evi_call *call, const evi_function *functions, const evcl_csr *a,
                           const arguments *list, const evcl_shape *shape, evcl_dtype dtype)
{
    const evi_term *sum = evi_term_call(call->graph, &functions[a->indices.dtype == EVCL_INT64],
                                        a->data.dtype, list->terms, list->count);
    return evi_stored(call, evi_term_cast(call->graph, sum, dtype), *shape);
}

static bool check_factor(evi_call *call, const evcl_csr *a, const evcl_array *x)
{
    if (x->ndim != 1 && x->ndim != 2)
        return evi_fail_for_any_lengths(&call->error, EVCL_ERROR_SHAPE,
                                        "a sparse matrix multiplies a vector or a matrix, not shape %s",
                                        EVI_ARRAY_SHAPE_TEXT(x));
    return x->shape[0] == a->shape[1] ||
           evi_fail(&call->error, EVCL_ERROR_SHAPE,
                    "a sparse matrix of shape (%" PRId64 ",%" PRId64 ") cannot multiply shape %s",
                    a->shape[0], a->shape[1], EVI_ARRAY_SHAPE_TEXT(x));
}

evcl_array evi_csr_product(evi_call *call, const evcl_csr *given, evcl_array x, bool checked)
{
    if (!evi_call_ok(call) || !check_factor(call, given, &x))
        return (evcl_array){0};
    const evcl_dtype dtype = evi_promote(EVI_PROMOTE_COMMON, (const evcl_array *const[]){&given->data, &x}, 2,
                                         call->context->default_float);
    const evcl_csr a = evi_csr_for_kernels(call, given, dtype);
    const int64_t width = x.ndim == 2 ? x.shape[1] : 1;
    evcl_shape shape = evi_array_shape(&x);
    shape.dims[0] = a.shape[0];
    /* A bad index reads the first row of x instead, so kernels need one. */
    if (!a.shape[1])
        return evi_csr_check_indices(call, &a) ? evi_filled(call, shape, evcl_int(0), dtype)
                                               : (evcl_array){0};
    x = evi_packed(call, x, a.data.dtype);
    checked &= width == 1;

    const sharing plan = share_out(&call->context->device.target, a.shape[0], evi_csr_capacity(&a), width);
    evcl_array sums = {0}, tails = {0}, shares = {0};
    if (plan.longest) {
        evi_perform(call, &(evi_request){&long_rows, .out = {&sums, &tails, &shares},
                                         .in = {&a.data, &a.indices, &a.indptr, &x},
                                         .integers = {a.shape[1], width, checked}});
    } else {
        sums = tails = evi_filled(call, EVCL_SHAPE(0), evcl_int(0), a.data.dtype);
        shares = evi_filled(call, EVCL_SHAPE(0), evcl_int(0), EVCL_INT32);
    }
    arguments list = begin_arguments(call, &a, &shape, 0);
    add_number(call, &list, plan.longest);
    add_term(&list, evi_term_pointing(call, x));
    add_term(&list, evi_term_pointing(call, sums));
    add_term(&list, evi_term_pointing(call, tails));
    add_term(&list, evi_term_pointing(call, shares));
    if (!checked)
        add_term(&list, evi_term_pointer(call->graph, &evi_fault_operand));
    if (width > 1) {
        add_positions(call, &list, &shape, 1, 0);
        add_number(call, &list, width);
    }
    return end_call(call,
                    width > 1 ? with_matrix
                    : checked ? checked_with_vector
                              : with_vector,
                    &a, &list, &shape, dtype);
}

evcl_array evi_csr_diagonal(evi_call *call, const evcl_csr *given, int64_t offset)
{
    offset = evi_clamp(offset, -given->shape[0], given->shape[1]);
    const int64_t row = EVI_MAX(-offset, 0), column = EVI_MAX(offset, 0);
    const evcl_shape shape = EVCL_SHAPE(EVI_MIN(given->shape[0] - row, given->shape[1] - column));
    const evcl_csr a = evi_csr_for_kernels(call, given, given->data.dtype);
    arguments list = begin_arguments(call, &a, &shape, row);
    add_positions(call, &list, &shape, 0, column);
    add_term(&list, evi_term_pointer(call->graph, &evi_fault_operand));
    return end_call(call, diagonal, &a, &list, &shape, given->data.dtype);
}
