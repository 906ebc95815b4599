#include "ops/interpolation/interpolation.h"

#include "ir/promote.h"
#include "launch/copy.h"
#include "ops/operation.h"
#include "ops/sorting/rows.h"
#include "ops/sorting/sorting.h"

#include <evcl/view.h>

#include <math.h>

static const evi_function interp = {.name = "interp", .file = "item/interp.cl", .heavy = true};

typedef struct interpolation {
    evi_call *call;
    evcl_dtype dtype, real; /* of the values, and of the points */
    evcl_array period;      /* zeroed if there is none */
    evi_operand out, x, xp, fp, left, right;
} interpolation;

static bool check_table(evi_call *call, const evcl_array *xp, const evcl_array *fp)
{
    return evi_check_vector(call, "xp", xp) && evi_check_vector(call, "fp", fp) &&
           ((xp->shape[0] == fp->shape[0] && xp->shape[0] > 0) ||
            evi_fail(&call->error, EVCL_ERROR_SHAPE,
                     "xp and fp have shapes %s and %s, but must be equally long and not empty",
                     EVI_ARRAY_SHAPE_TEXT(xp), EVI_ARRAY_SHAPE_TEXT(fp)));
}

static bool choose_dtypes(interpolation *p, evcl_dtype wanted)
{
    evi_call *call = p->call;
    p->real = call->context->default_float;
    const evi_operand *const arrays[] = {&p->x, &p->xp, &p->fp};
    for (size_t i = 0; i < EVI_COUNT(arrays); i++)
        if (evi_dtype_needs_doubles(evi_own_dtype(call, &arrays[i]->view)))
            p->real = EVCL_FLOAT64;
    if (wanted && !evi_call_check_dtype(call, wanted))
        return false;
    if (wanted && (!evi_dtype_is_inexact(wanted) || evi_dtype_widened(wanted) != wanted))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE,
                        "params.dtype is %s, but must be float32, float64 or complex",
                        evcl_dtype_name(wanted));
    p->real = wanted ? evi_dtype_real(wanted) : p->real;
    const bool complex = evi_dtype_is_complex(wanted) || evi_dtype_is_complex(p->fp.view.dtype);
    p->dtype = complex ? evi_promote_pair(p->real, EVCL_COMPLEX64) : p->real;
    return true;
}

/* The result on one side of the table, which is by default element `end` of fp. */
static bool take_side(interpolation *p, const char *name, const evcl_array *given, int end, evi_operand *side)
{
    if (evi_array_is_zeroed(given) || given->flags == EVCL_ARRAY_NONE) {
        *side = (evi_operand){evcl_index(p->fp.view, 0, end), p->fp.buffer};
        return true;
    }
    return (evi_dtype_is_complex(p->dtype) ? evi_call_input : evi_call_real_input)(p->call, name, given,
                                                                                   side) &&
           (given->ndim == 0 ||
            evi_fail(&p->call->error, EVCL_ERROR_SHAPE, "%s has shape %s, but must be one number", name,
                     EVI_ARRAY_SHAPE_TEXT(given)));
}

static bool take_period(interpolation *p, double period)
{
    const double rounded = p->real == EVCL_FLOAT32 ? (float)period : period;
    if (period == 0)
        return true;
    p->period = evcl_float(fabs(period));
    return (isfinite(rounded) && rounded != 0) ||
           evi_fail(&p->call->error, EVCL_ERROR_ARGUMENT, "params.period must be finite, and not 0, as %s",
                    evcl_dtype_name(p->real));
}

static bool apply_period(const interpolation *p, const evi_operand *to, evi_op op, const evi_operand *from)
{
    const evcl_shape shape = evi_array_shape(&to->view);
    evi_task task;
    evi_body *body = evi_task_begin(&task, p->call, &shape, 0);
    const evi_ref point = evi_task_read(&task, from, p->real);
    evi_task_write(&task, to, evi_body_binary(body, op, point, evi_task_scalar(&task, &p->period, p->real)));
    return evi_task_launch(&task);
}

/* Replaces the table by one period of it in order, with a point of the next period at either end. */
static bool unroll_table(interpolation *p)
{
    const int64_t count = p->xp.view.shape[0];
    evi_operand xp, fp;
    if (!evi_call_temporary(p->call, p->real, &EVCL_SHAPE(count + 2), &xp) ||
        !evi_call_temporary(p->call, p->dtype, &EVCL_SHAPE(count + 2), &fp))
        return false;
    const evi_operand points = evi_part_of(&xp, 0, 1, count), values = evi_part_of(&fp, 0, 1, count);
    if (!apply_period(p, &points, EVI_OP_REMAINDER, &p->xp) ||
        !evi_sort_by_key(p->call, &points, &values, &points, &p->fp, false))
        return false;
    for (int after = 0; after < 2; after++) {
        const int64_t to = after ? count + 1 : 0, from = after ? 1 : count;
        const evi_operand ends[] = {evi_part_of(&xp, 0, to, 1), evi_part_of(&xp, 0, from, 1),
                                    evi_part_of(&fp, 0, to, 1), evi_part_of(&fp, 0, from, 1)};
        if (!apply_period(p, &ends[0], after ? EVI_OP_ADD : EVI_OP_SUBTRACT, &ends[1]) ||
            !evi_copy(p->call, &ends[2], &ends[3]))
            return false;
    }
    p->xp = xp;
    p->fp = fp;
    return true;
}

static bool convert_table(interpolation *p)
{
    return (p->xp.view.dtype == p->real || evi_set_aside(p->call, &p->xp, p->real)) &&
           (p->fp.view.dtype == p->dtype || evi_set_aside(p->call, &p->fp, p->dtype));
}

static bool look_up(const interpolation *p)
{
    const evcl_shape shape = evi_array_shape(&p->out.view);
    evi_task task;
    evi_body *body = evi_task_begin(&task, p->call, &shape, 0);
    evi_ref arguments[8];
    arguments[0] = evi_task_read(&task, &p->left, p->dtype);
    arguments[1] = evi_task_read(&task, &p->right, p->dtype);
    arguments[2] = evi_task_read(&task, &p->x, p->real);
    if (p->period.dtype)
        arguments[2] = evi_body_binary(body, EVI_OP_REMAINDER, arguments[2],
                                       evi_task_scalar(&task, &p->period, p->real));
    arguments[3] = evi_task_pointer(&task, &p->xp, false);
    arguments[4] = evi_task_integer(&task, p->xp.view.strides[0]);
    arguments[5] = evi_task_pointer(&task, &p->fp, false);
    arguments[6] = evi_task_integer(&task, p->fp.view.strides[0]);
    arguments[7] = evi_task_integer(&task, p->xp.view.shape[0]);
    const evi_ref found = evi_task_call(&task, &interp, p->dtype, arguments, EVI_COUNT(arguments));
    evi_task_write(&task, &p->out, evi_task_result(&task, found, 0));
    return evi_task_launch(&task);
}

static bool plan_interp(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0], *xp = request->in[1], *fp = request->in[2];
    interpolation p = {.call = call};
    const evcl_interp_params *params = request->params;
    if (!evi_call_real_input(call, "x", x, &p.x) || !evi_call_real_input(call, "xp", xp, &p.xp) ||
        !evi_call_input(call, "fp", fp, &p.fp) || !check_table(call, xp, fp) ||
        !choose_dtypes(&p, params->dtype) || !take_period(&p, params->period) ||
        !take_side(&p, "params.left", &params->left, 0, &p.left) ||
        !take_side(&p, "params.right", &params->right, -1, &p.right))
        return false;
    const evcl_shape shape = evi_array_shape(x);
    return evi_call_output(call, p.dtype, &shape, &p.out) &&
           (evi_array_size(x) == 0 ||
            (convert_table(&p) && (!p.period.dtype || unroll_table(&p)) && look_up(&p)));
}

#define PARAMS evcl_interp_params
EVI_OPERATION(interp, "interp|evcl.interp", plan_interp, 0,
              TAKES(ARGUMENT(ARRAY, "x"), ARGUMENT(ARRAY, "xp"), ARGUMENT(ARRAY, "fp"),
                    FIELD(ARRAY, "?left", left), FIELD(ARRAY, "right", right),
                    FIELD(NONZERO, "period", period), FIELD(DTYPE, "*dtype", dtype)),
              .example = "interp(v, first, first)");
