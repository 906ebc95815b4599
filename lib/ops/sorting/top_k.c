/* A row that is much longer than k is not sorted. It is cut into blocks, and one pass finds the best key of
 * each. The k best elements must lie in the k best blocks, or in the part of a block at the row's end, so
 * only those are sorted. */
#include "ops/sorting/sorting.h"

#include "launch/copy.h"
#include "ops/operation.h"
#include "ops/sorting/keys.h"

#include <inttypes.h>

enum {
    SHORTEST_BLOCK = 8,
    SHORTEST_SIFTED_ROW = 256
};

typedef struct selection {
    evi_call *call;
    evi_operand x;
    int last; /* axis */
    int64_t k;
    bool descending;
} selection;

static bool temporary_rows(const selection *top, evcl_dtype dtype, int64_t length, evi_operand *rows)
{
    evcl_shape shape = evi_array_shape(&top->x.view);
    shape.dims[top->last] = length;
    return evi_call_temporary(top->call, dtype, &shape, rows);
}

/* The columns of the first k elements in each row's order. */
static bool first_in_order(const selection *top, const evi_operand *rows, bool descending,
                           evi_operand *columns)
{
    if (!temporary_rows(top, EVCL_INT64, rows->view.shape[top->last], columns) ||
        !evi_argsort(top->call, columns, rows, descending))
        return false;
    *columns = evi_part_of(columns, top->last, 0, top->k);
    return true;
}

/* About as many blocks as candidates, which makes the two sorts cheapest; or 0 to sort the whole row. */
static int64_t block_length(const selection *top)
{
    const evcl_array *x = &top->x.view;
    int64_t length = x->shape[top->last], block = 1;
    while (length / top->k / block >= 2 * block)
        block *= 2;
    bool possible = x->ndim < EVCL_MAX_DIMS && x->dtype != EVCL_COMPLEX128;
    return possible && block >= SHORTEST_BLOCK && length >= SHORTEST_SIFTED_ROW ? block : 0;
}

/* `rows`, with a further axis that runs through blocks of this length. */
static evi_operand as_blocks(const evi_operand *rows, int64_t block)
{
    evi_operand blocks = *rows;
    int last = blocks.view.ndim++ - 1;
    blocks.view.shape[last] /= block;
    blocks.view.strides[last] *= block;
    blocks.view.shape[last + 1] = block;
    blocks.view.strides[last + 1] = rows->view.strides[last];
    return blocks;
}

static bool find_best_of_blocks(const selection *top, int64_t block, evi_operand *best)
{
    const evi_operand blocks = as_blocks(&top->x, block);
    const evi_key_bits keys = evi_key_bits_of(&blocks, top->descending);
    const evcl_shape shape = evi_array_shape(&blocks.view);
    evi_task task;
    evi_body *body = evi_task_begin(&task, top->call, &shape, UINT32_C(1) << (top->last + 1));
    evi_ref order = evi_task_order(&task, &keys, NULL, 0);
    if (!temporary_rows(top, evi_body_dtype(body, order), shape.dims[top->last], best))
        return false;
    const evi_operand one_each = as_blocks(best, 1);
    evi_task_write(&task, &one_each, evi_task_fold(&task, EVI_OP_MINIMUM, order, EVI_HIGHEST));
    return evi_task_launch(&task);
}

/* The columns of the chosen blocks, and then those past the last whole block. */
static bool list_candidates(const selection *top, const evi_operand *chosen, int64_t block,
                            evi_operand *columns)
{
    int64_t length = top->x.view.shape[top->last];
    if (!temporary_rows(top, EVCL_INT64, top->k * block + length % block, columns))
        return false;
    const evcl_shape shape = evi_array_shape(&columns->view);
    evi_task task;
    evi_body *body = evi_task_begin(&task, top->call, &shape, 0);
    evi_ref column = evi_task_column(&task),
            shift = evi_task_integer(&task, __builtin_ctzll((uint64_t)block));
    evi_ref slot = evi_body_binary(body, EVI_OP_BITWISE_RIGHT_SHIFT, column, shift);
    evi_ref last_slot = evi_task_integer(&task, top->k - 1);
    evi_ref listed = evi_task_fetch(&task, chosen, evi_body_binary(body, EVI_OP_MINIMUM, slot, last_slot));
    evi_ref own_block = evi_body_where(body, evi_body_binary(body, EVI_OP_LESS_EQUAL, slot, last_slot),
                                       listed, evi_task_integer(&task, length / block));
    evi_ref skipped = evi_body_binary(body, EVI_OP_BITWISE_LEFT_SHIFT,
                                      evi_body_binary(body, EVI_OP_SUBTRACT, own_block, slot), shift);
    evi_task_write(&task, columns, evi_body_binary(body, EVI_OP_ADD, column, skipped));
    return evi_task_launch(&task);
}

/* The chosen blocks go back into the row's order, so that ties still go to the lower position. */
static bool sift(const selection *top, int64_t block, evi_operand *winners)
{
    evi_call *call = top->call;
    evi_operand best, ranked, chosen, columns, candidates, places;
    return find_best_of_blocks(top, block, &best) && first_in_order(top, &best, false, &ranked) &&
           temporary_rows(top, EVCL_INT64, top->k, &chosen) && evi_sort(call, &chosen, &ranked, false) &&
           list_candidates(top, &chosen, block, &columns) &&
           temporary_rows(top, top->x.view.dtype, columns.view.shape[top->last], &candidates) &&
           evi_gather_columns(call, &candidates, &top->x, &columns) &&
           first_in_order(top, &candidates, top->descending, &places) &&
           temporary_rows(top, EVCL_INT64, top->k, winners) &&
           evi_gather_columns(call, winners, &columns, &places);
}

/* Either output may be NULL. */
static bool select_top(const selection *top, const evi_operand *values, const evi_operand *indices)
{
    if (top->k == 0 || evi_array_size(&top->x.view) == 0)
        return true;
    int64_t block = block_length(top);
    evi_operand winners;
    return (block ? sift(top, block, &winners) : first_in_order(top, &top->x, top->descending, &winners)) &&
           (!values || evi_gather_columns(top->call, values, &top->x, &winners)) &&
           (!indices || evi_copy(top->call, indices, &winners));
}

static bool plan_top_k(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0];
    const int64_t k = request->integers[0];
    evcl_array *values = request->out[0], *indices = request->out[1];
    const evcl_top_k_params *params = request->params;
    evi_operand input, value_rows = {.buffer = EVI_NO_BUFFER}, index_rows = value_rows;
    int axis;
    if (!evi_call_input(call, "x", x, &input) || !evi_sort_axis(call, "x", x, &params->axes, &axis))
        return false;
    if (k < 0 || k > x->shape[axis])
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "k is %" PRId64 ", but must be from 0 to the axis's length, %" PRId64, k,
                        x->shape[axis]);
    if (!values && !indices)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "values and indices are both NULL");
    evcl_shape shape = evi_array_shape(x);
    shape.dims[axis] = k;
    const selection top = {call, evi_move_axis_last(&input, axis), x->ndim - 1, k, !params->smallest};
    return (!values || evi_output_rows(call, "values", values, x->dtype, &shape, axis, &value_rows)) &&
           (!indices || evi_output_rows(call, "indices", indices, EVCL_INT64, &shape, axis, &index_rows)) &&
           evi_check_apart(call, "values", &value_rows, "indices", &index_rows) &&
           select_top(&top, values ? &value_rows : NULL, indices ? &index_rows : NULL);
}

#define PARAMS evcl_top_k_params
EVI_OPERATION(top_k, "evcl.top_k", plan_top_k, 0,
              TAKES(ARGUMENT(ARRAY, "x"), ARGUMENT(INTEGER, "k"), FIELD(AXIS, "?axis", axes),
                    FIELD(FLAG, "*smallest", smallest)),
              "evcl.top_k(m, 3)", .results = "values|indices");
