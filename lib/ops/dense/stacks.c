#include "ops/dense/stacks.h"

#include "launch/copy.h"
#include "launch/device_checks.h"

#include <assert.h>
#include <stdlib.h>

enum {
    SQUARE_SIDE = 32,  /* of the part that a work-group copies */
    TINY_MATRIX = 256, /* elements, below which a work-group for each matrix would idle */
    CACHE_LINE = 64,
    CONFLICTING_PITCH = 1024 /* in bytes: columns that far apart would share a few sets of a cache */
};

int64_t evi_matrix_count(const evi_operand *stack)
{
    return evi_dims_count(stack->view.ndim - 2, stack->view.shape, 1);
}

evi_operand evi_block_of(const evi_operand *stack, int64_t top, int64_t bottom, int64_t left, int64_t right)
{
    evi_operand block = *stack;
    const int rows = block.view.ndim - 2;
    block.view.offset += top * block.view.strides[rows] + left * block.view.strides[rows + 1];
    block.view.shape[rows] = bottom - top;
    block.view.shape[rows + 1] = right - left;
    return block;
}

evi_operand evi_rows_of(const evi_operand *stack, int64_t top, int64_t bottom)
{
    return evi_block_of(stack, top, bottom, 0, evi_columns(stack));
}

evi_operand evi_transposed(const evi_operand *stack)
{
    evi_operand turned = *stack;
    const int rows = turned.view.ndim - 2;
    for (int i = 0; evi_is_present(stack) && i < 2; i++) {
        turned.view.shape[rows + i] = stack->view.shape[rows + 1 - i];
        turned.view.strides[rows + i] = stack->view.strides[rows + 1 - i];
    }
    return turned;
}

bool evi_repeat_stack(evi_call *call, const evi_operand *stack, const evi_operand *model,
                      evi_operand *repeated)
{
    evi_operand broadcast = *stack;
    evcl_array *view = &broadcast.view;
    view->ndim = model->view.ndim;
    evi_broadcast_strides(&stack->view, view->ndim, view->strides);
    memcpy(view->shape, model->view.shape, sizeof view->shape);
    for (int i = 1; i <= 2; i++) {
        view->shape[view->ndim - i] = stack->view.shape[stack->view.ndim - i];
        view->strides[view->ndim - i] = stack->view.strides[stack->view.ndim - i];
    }
    *repeated = broadcast;
    return evi_batch_is_regular(view, view->ndim - 2) ||
           (evi_new_stack(call, model, view->dtype, evi_rows(stack), evi_columns(stack), repeated) &&
            evi_copy(call, repeated, &broadcast));
}

bool evi_new_stack(evi_call *call, const evi_operand *model, evcl_dtype dtype, int64_t rows, int64_t columns,
                   evi_operand *stack)
{
    const int64_t size = (int64_t)evi_dtype_size(dtype), line = CACHE_LINE / size;
    evcl_shape shape = evi_array_shape(&model->view);
    int64_t pitch = rows < TINY_MATRIX ? rows : evi_divide_up(rows, line) * line;
    pitch += rows >= TINY_MATRIX && pitch * size % CONFLICTING_PITCH == 0 ? line : 0;
    shape.dims[shape.ndim - 2] = columns;
    shape.dims[shape.ndim - 1] = pitch;
    if (!evi_call_temporary(call, dtype, &shape, stack))
        return false;
    stack->view.shape[shape.ndim - 1] = rows;
    *stack = evi_transposed(stack);
    return true;
}

/* Matrix i is at i % inner * inner_step + i / inner * outer_step. */
typedef struct steps {
    int64_t inner, inner_step, outer, outer_step;
} steps;

static bool find_steps(const evcl_array *view, int axes, steps *found)
{
    *found = (steps){1, 0, 1, 0};
    for (int axis = axes - 1; axis >= 0; axis--) {
        const int64_t length = view->shape[axis], stride = view->strides[axis];
        if (length <= 1)
            continue;
        if (found->inner == 1)
            found->inner_step = stride;
        if (found->outer == 1 && stride == found->inner * found->inner_step) {
            found->inner *= length;
            continue;
        }
        if (found->outer == 1)
            found->outer_step = stride;
        if (stride != found->outer * found->outer_step)
            return false;
        found->outer *= length;
    }
    return true;
}

bool evi_batch_is_regular(const evcl_array *view, int axes)
{
    steps found;
    return find_steps(view, axes, &found);
}

bool evi_acquit(evi_call *call, const evi_verdicts *verdicts)
{
    const evi_operand zero = {evcl_int(0), EVI_NO_BUFFER};
    return evi_is_present(&verdicts->status) ? evi_copy(call, &verdicts->status, &zero) : evi_call_ok(call);
}

bool evi_is_teamed(const evi_call *call)
{
    const evi_target *target = &call->context->device.target;
    return target->gpu_schedule || target->family != EVI_FAMILY_CPU;
}

int evi_plain_group(const evi_call *call)
{
    return evi_is_teamed(call) ? call->context->device.target.gpu_group : 1;
}

void evi_dense_begin(evi_routine *routine, evi_call *call, const char *file, evcl_dtype dtype, int group_size,
                     int lanes)
{
    const evcl_dtype part = evi_dtype_real(dtype);
    const evi_target *target = &call->context->device.target;
    const bool has_warps =
        target->matrix_units == EVI_UNITS_AMPERE || target->matrix_units == EVI_UNITS_HOPPER;
    evi_routine_begin(routine, call, file, group_size);
    evi_routine_constant(routine, "TEAMED", evi_is_teamed(call));
    evi_routine_constant(routine, "SHUFFLES",
                         has_warps && !target->models_matrix_units && group_size % 32 == 0);
    evi_routine_template(routine, "item/faults.cl", EVCL_INT64, 1);
    evi_routine_template(routine, "dense/field.cl", dtype, 1);
    if (lanes > 1)
        evi_routine_template(routine, "dense/field.cl", dtype, lanes);
    evi_routine_dtype(routine, "one", dtype, 1);
    evi_routine_dtype(routine, "part", part, 1);
    evi_routine_dtype(routine, "many", dtype, lanes);
    evi_routine_dtype(routine, "reals", part, lanes);
    evi_routine_constant(routine, "LANES", lanes);
    evi_routine_include(routine, "dense/stacks.cl");
}

void evi_add_stack(evi_routine *routine, const char *const *names, const evi_operand *stack, evcl_dtype dtype)
{
    const evi_operand absent = {{.dtype = dtype, .ndim = 2}, EVI_NO_BUFFER};
    const evi_operand *given = evi_is_present(stack) ? stack : &absent;
    const int rows = given->view.ndim - 2;
    steps found;
    const bool regular = find_steps(&given->view, rows, &found);
    assert(regular);
    (void)regular;
    const int64_t numbers[] = {given == stack,
                               found.inner,
                               found.inner_step,
                               found.outer_step,
                               given->view.strides[rows],
                               given->view.strides[rows + 1]};
    evi_routine_output(routine, names[0], given);
    for (size_t i = 0; i < EVI_COUNT(numbers); i++)
        evi_routine_number(routine, names[i + 1], numbers[i]);
}

void evi_routine_verdicts(evi_routine *routine, const evi_verdicts *verdicts, const evi_operand *stack)
{
    const evi_operand nowhere = {{.dtype = EVCL_INT32}, EVI_NO_BUFFER};
    const bool raises = verdicts && verdicts->raises;
    evi_routine_stack(routine, "status", verdicts ? &verdicts->status : NULL, EVCL_INT32);
    evi_routine_output(routine, "faults", raises ? &evi_fault_operand : &nowhere);
    evi_routine_number(routine, "raises", raises);
    evi_routine_number(routine, "is_batch", stack->view.ndim > 2);
}

static bool is_same(const evi_operand *a, const evi_operand *b)
{
    return a->buffer == b->buffer && evi_same_elements(&a->view, &b->view);
}

bool evi_copy_parts(evi_call *call, const evi_operand *to, const evi_operand *from, int parts, int64_t shift)
{
    const int64_t *strides = to->view.strides + to->view.ndim - 2;
    const bool turns = evi_rows(to) > 1 && (evi_columns(to) == 1 || llabs(strides[0]) < llabs(strides[1]));
    const evi_operand target = turns ? evi_transposed(to) : *to,
                      source = turns ? evi_transposed(from) : *from;
    const int64_t down = evi_divide_up(evi_rows(&target), SQUARE_SIDE),
                  across = evi_divide_up(evi_columns(&target), SQUARE_SIDE);
    evi_routine routine;
    evi_dense_begin(&routine, call, "dense/part.cl", to->view.dtype, evi_plain_group(call), 1);
    evi_routine_constant(&routine, "SIDE", SQUARE_SIDE);
    evi_routine_stack(&routine, "to", &target, 0);
    evi_routine_stack(&routine, "from", &source, 0);
    evi_routine_number(&routine, "rows", evi_rows(&target));
    evi_routine_number(&routine, "columns", evi_columns(&target));
    evi_routine_number(&routine, "squares_down", down);
    evi_routine_number(&routine, "squares_across", across);
    evi_routine_number(&routine, "shift", turns ? -shift : shift);
    evi_routine_number(&routine, "keeps_lower", parts & (turns ? EVI_UPPER : EVI_LOWER));
    evi_routine_number(&routine, "keeps_upper", parts & (turns ? EVI_LOWER : EVI_UPPER));
    evi_routine_number(&routine, "keeps_diagonal", parts & EVI_DIAGONAL);
    evi_routine_number(&routine, "in_place", is_same(to, from));
    return evi_routine_launch(&routine, evi_matrix_count(to) * down * across);
}

bool evi_copy_stack(evi_call *call, const evi_operand *to, const evi_operand *from)
{
    if (is_same(to, from))
        return evi_call_ok(call);
    const bool many_tiny = evi_rows(to) * evi_columns(to) < TINY_MATRIX && evi_matrix_count(to) > TINY_MATRIX;
    return many_tiny ? evi_copy(call, to, from) : evi_copy_parts(call, to, from, EVI_WHOLE, 0);
}

typedef struct update {
    const evi_operand *out;
    int how;
} update;

static evi_ref conjugate_input(void *subject, int which, evi_task *task, evi_ref element)
{
    const bool conjugates = ((const update *)subject)->how & (which ? EVI_CONJUGATE_Y : EVI_CONJUGATE_X);
    return conjugates ? evi_body_unary(&task->kernel.body, EVI_OP_CONJ, element) : element;
}

static evi_ref subtract_sum(void *subject, evi_task *task, evi_ref sum)
{
    const evi_operand *out = ((const update *)subject)->out;
    return evi_body_binary(&task->kernel.body, EVI_OP_SUBTRACT, evi_task_read(task, out, out->view.dtype),
                           sum);
}

bool evi_multiply_stacks(evi_call *call, const evi_operand *out, const evi_operand *x, const evi_operand *y,
                         int how)
{
    if ((how & EVI_SUBTRACT) && !evi_columns(x))
        return evi_call_ok(call);
    update subject = {out, how};
    evi_product product = {.call = call,
                           .dtype = out->view.dtype,
                           .factors_apart = true,
                           .x = *x,
                           .y = *y,
                           .out = *out,
                           .map_input = evi_dtype_is_complex(out->view.dtype) ? conjugate_input : NULL,
                           .map_output = how & EVI_SUBTRACT ? subtract_sum : NULL,
                           .subject = &subject};
    return evi_product_launch(&product);
}
