/* Bilinear and trilinear sampling. */
#include "ops/interpolation/interpolation.h"

#include "ir/promote.h"
#include "ops/convolution/convolution.h"
#include "ops/indexing/operands.h"
#include "ops/operation.h"

static const evi_function locate = {.name = "locate", .file = "item/border.cl", .heavy = true},
                          bilinear = {.name = "bilinear", .file = "item/blend.cl", .heavy = true},
                          trilinear = {.name = "trilinear", .file = "item/blend.cl", .heavy = true};

enum {
    MOST_AXES = 3,
    ARGUMENTS_PER_AXIS = 5
};

typedef struct sampling {
    evi_call *call;
    int count, leading; /* the grid's axes that are sampled, and those before them */
    evcl_bilinear_params params;
    evi_operand out, grid, coordinates[MOST_AXES];
} sampling;

bool evi_call_real_input(evi_call *call, const char *argument, const evcl_array *array, evi_operand *operand)
{
    return evi_call_input(call, argument, array, operand) &&
           (!evi_dtype_is_complex(array->dtype) ||
            evi_fail(&call->error, EVCL_ERROR_DTYPE, "%s is %s, but must be real", argument,
                     evcl_dtype_name(array->dtype)));
}

static bool read_params(sampling *s, const evcl_bilinear_params *given)
{
    evi_call *call = s->call;
    const evcl_dtype own = s->grid.view.dtype, *dtype = &s->params.dtype;
    s->params = *given;
    if (!evi_check_border(call, s->params.border))
        return false;
    if (!*dtype)
        s->params.dtype = evi_dtype_is_inexact(own) ? own : call->context->default_float;
    return evi_call_check_dtype(call, *dtype) &&
           ((evi_dtype_is_inexact(*dtype) && evi_casts_same_kind(own, *dtype)) ||
            evi_fail(&call->error, EVCL_ERROR_DTYPE, "a grid of %s cannot be interpolated as %s",
                     evcl_dtype_name(own), evcl_dtype_name(*dtype)));
}

static bool check_grid(const sampling *s)
{
    const evcl_array *grid = &s->grid.view;
    bool usable = s->leading >= 0;
    for (int axis = s->leading; usable && axis < grid->ndim; axis++)
        usable = grid->shape[axis] > 0;
    return usable || evi_fail(&s->call->error, EVCL_ERROR_SHAPE,
                              "grid has shape %s, but must end in %d axes that are not empty",
                              EVI_ARRAY_SHAPE_TEXT(grid), s->count);
}

static bool take_coordinates(sampling *s, const evcl_array *const *coordinates, evcl_shape *shape)
{
    evcl_shape points = EVCL_SHAPE_0D;
    for (int i = 0; i < s->count; i++)
        if (!evi_call_real_input(s->call, (const char[]){(char)('i' + i), 0}, coordinates[i],
                                 &s->coordinates[i]) ||
            !evi_broadcast_with(&points, coordinates[i], &s->call->error))
            return false;
    *shape = evi_array_shape(&s->grid.view);
    shape->ndim = s->leading + points.ndim;
    if (shape->ndim > EVCL_MAX_DIMS)
        return evi_fail(&s->call->error, EVCL_ERROR_SHAPE, "the result would have %d axes, of at most %d",
                        shape->ndim, EVCL_MAX_DIMS);
    memcpy(shape->dims + s->leading, points.dims, (size_t)points.ndim * sizeof *points.dims);
    return true;
}

/* A coordinate's whole part as int64, and its fraction as `dtype`. They part in the wider precision. */
static void split(evi_task *task, const evi_operand *coordinate, evcl_dtype dtype, evi_ref *whole,
                  evi_ref *fraction)
{
    evi_body *body = &task->kernel.body;
    const evcl_dtype own = evi_own_dtype(task->call, &coordinate->view);
    if (!evi_dtype_is_inexact(own)) {
        *whole = evi_task_read(task, coordinate, EVCL_INT64);
        *fraction = evi_body_constant(body, dtype, EVI_ZERO);
        return;
    }
    const evi_ref value = evi_task_read(task, coordinate, evi_promote_pair(own, dtype));
    const evi_ref below = evi_body_unary(body, EVI_OP_FLOOR, value);
    *whole = evi_body_cast(body, below, EVCL_INT64);
    *fraction = evi_body_cast(body, evi_body_binary(body, EVI_OP_SUBTRACT, value, below), dtype);
}

/* Sets the arguments that AXIS() declares in item/blend.cl. */
static void add_axis(evi_task *task, const sampling *s, int i, evcl_dtype weight, evi_ref *arguments)
{
    evi_body *body = &task->kernel.body;
    evi_ref place[5];
    split(task, &s->coordinates[i], weight, &place[0], &arguments[4]);
    place[1] = evi_body_constant(body, EVCL_INT64, EVI_ONE);
    place[2] = evi_task_integer(task, s->grid.view.shape[s->leading + i]);
    place[3] = evi_task_integer(task, s->grid.view.strides[s->leading + i]);
    place[4] = evi_task_integer(task, s->params.border);
    for (int side = 0; side < 2; side++) {
        place[0] = side ? evi_body_binary(body, EVI_OP_ADD, place[0], place[1]) : place[0];
        const evi_ref found = evi_task_call(task, &locate, EVCL_INT64, place, EVI_COUNT(place));
        *arguments++ = evi_task_result(task, found, 0);
        *arguments++ = evi_task_result(task, found, 1);
    }
}

static bool sample(const sampling *s, const evcl_shape *shape)
{
    const evcl_dtype dtype = s->params.dtype, weight = evi_dtype_widened(evi_dtype_real(dtype));
    evi_walk start = {0};
    memcpy(start.strides, s->grid.view.strides, (size_t)s->leading * sizeof *start.strides);
    evi_task task;
    evi_body *body = evi_task_begin(&task, s->call, shape, 0);
    evi_ref arguments[3 + ARGUMENTS_PER_AXIS * MOST_AXES];
    arguments[0] = evi_task_scalar(&task, (evcl_array[]){evcl_int(0)}, evi_dtype_widened(dtype));
    arguments[1] = evi_task_pointer(&task, &s->grid, false);
    arguments[2] = evi_task_position(&task, &start, INT64_MAX);
    int count = 3;
    for (int i = 0; i < s->count; i++, count += ARGUMENTS_PER_AXIS)
        add_axis(&task, s, i, weight, arguments + count);
    const evi_ref blended =
        evi_task_call(&task, s->count == 2 ? &bilinear : &trilinear, dtype, arguments, count);
    evi_task_write(&task, &s->out, evi_body_cast(body, evi_task_result(&task, blended, 0), dtype));
    return evi_task_launch(&task);
}

static bool plan_sample(evi_call *call, const evi_request *request)
{
    const evcl_array *grid = request->in[0];
    const int count = request->operation->variant;
    sampling s = {.call = call, .count = count};
    evcl_shape shape;
    if (!evi_call_input(call, "grid", grid, &s.grid))
        return false;
    s.leading = grid->ndim - count;
    if (!read_params(&s, request->params) || !check_grid(&s) ||
        !take_coordinates(&s, request->in + 1, &shape) ||
        !evi_call_output(call, s.params.dtype, &shape, &s.out))
        return false;
    return evi_array_size(&s.out.view) == 0 ||
           ((grid->dtype == s.params.dtype || evi_set_aside(call, &s.grid, s.params.dtype)) &&
            sample(&s, &shape));
}

#define PARAMS evcl_bilinear_params
#define AT ARGUMENT(ARRAY, "grid"), ARGUMENT(ARRAY, "i"), ARGUMENT(ARRAY, "j")
#define OPTIONS CHOICE("?border", border, EVI_BORDER_NAMES), FIELD(DTYPE, "*dtype", dtype)
EVI_OPERATION(bilinear, "evcl.bilinear", plan_sample, 2, TAKES(AT, OPTIONS),
              .example = "evcl.bilinear(m, v, 1.5)");
EVI_OPERATION(trilinear, "evcl.trilinear", plan_sample, 3, TAKES(AT, ARGUMENT(ARRAY, "k"), OPTIONS),
              .example = "evcl.trilinear(m[None], 0, v, 1.5)");
