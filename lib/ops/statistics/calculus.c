/* Derivatives and integrals of samples, and polynomials. */
#include "ops/compose.h"
#include "ops/indexing/operands.h"

#include <evcl/statistics.h>
#include <inttypes.h>

enum {
    MOST_COEFFICIENTS = 1 << 12
};

/* Samples along the last axis, and the distances between them: one number, or a vector. */
typedef struct samples {
    evcl_array f, steps;
} samples;

static evcl_array run(evcl_array x, int64_t start, int64_t stop)
{
    return x.ndim ? evcl_slice(x, -1, start, stop, 1) : x;
}

static evcl_array differences(evi_call *call, evcl_array x)
{
    return SUB(run(x, 1, EVCL_NONE), run(x, 0, -1));
}

/* The slope of the parabola through each three samples from `start` on: at the first of them, the second or
 * the third. It is a blend of the slopes between them, so that a large offset costs no accuracy. */
static evcl_array parabola_slopes(evi_call *call, const samples *s, int64_t start, int64_t count, int at)
{
    const evcl_array f = run(s->f, start, start + count + 2);
    if (at == 1 && !s->steps.ndim)
        return DIV(SUB(run(f, 2, EVCL_NONE), run(f, 0, -2)), MUL(s->steps, evcl_int(2)));
    const evcl_array steps = run(s->steps, start, start + count + 1),
                     slopes = DIV(differences(call, f), steps);
    const evcl_array before = run(steps, 0, -1), after = run(steps, 1, EVCL_NONE);
    const evcl_array bend = DIV(differences(call, slopes), ADD(before, after));
    return at == 0   ? SUB(run(slopes, 0, -1), MUL(bend, before))
           : at == 1 ? ADD(run(slopes, 0, -1), MUL(bend, before))
                     : ADD(run(slopes, 1, EVCL_NONE), MUL(bend, after));
}

static evcl_array line_slope(evi_call *call, const samples *s, int64_t start)
{
    return DIV(differences(call, run(s->f, start, start + 2)), run(s->steps, start, start + 1));
}

static evcl_array gradient_along(evi_call *call, evcl_array x, int axis, evcl_array spacing,
                                 int64_t edge_order)
{
    const int64_t length = x.shape[axis];
    if (edge_order < 1 || edge_order > 2)
        evi_error_set(&call->error, EVCL_ERROR_ARGUMENT, "edge_order must be 1 or 2");
    else if (x.dtype == EVCL_BOOL)
        evi_error_set(&call->error, EVCL_ERROR_DTYPE, "not defined for bool");
    else if (length <= edge_order)
        evi_error_set(&call->error, EVCL_ERROR_SHAPE,
                      "axis %d has length %" PRId64 ", but needs more than edge_order", axis, length);
    else if (spacing.ndim && !evi_array_has_shape(&spacing, &EVCL_SHAPE(length)))
        evi_error_set(
            &call->error, EVCL_ERROR_SHAPE,
            "the spacing has shape %s, but must be a number, or a coordinate for each place on axis %d",
            EVI_ARRAY_SHAPE_TEXT(&spacing), axis);
    if (!evi_check_real(call, "the spacing", &spacing))
        return (evcl_array){0};
    const evcl_dtype dtype = evi_inexact_dtype(call, x.dtype), working = evi_dtype_widened(dtype);
    if (spacing.ndim)
        spacing = differences(
            call, evi_cast(call, spacing, evi_dtype_widened(evi_inexact_dtype(call, spacing.dtype))));
    const samples s = {evi_axis_moved(evi_cast(call, x, working), axis, x.ndim - 1),
                       evi_cast(call, spacing, evi_dtype_real(working))};
    const evcl_array result = evi_blank(call, dtype, evi_array_shape(&x)),
                     rows = evi_axis_moved(result, axis, x.ndim - 1);
    if (length > 2)
        evi_store_into(call, run(rows, 1, -1), parabola_slopes(call, &s, 0, length - 2, 1));
    evi_store_into(call, run(rows, 0, 1),
                   edge_order == 1 ? line_slope(call, &s, 0) : parabola_slopes(call, &s, 0, 1, 0));
    evi_store_into(call, run(rows, -1, EVCL_NONE),
                   edge_order == 1 ? line_slope(call, &s, length - 2)
                                   : parabola_slopes(call, &s, length - 3, 1, 2));
    return result;
}

static bool plan_gradient(evi_call *call, const evi_request *request)
{
    const evcl_gradient_params *params = request->params;
    const evcl_array x = evi_input(call, "x", request->in[0]);
    const evcl_array spacing =
        evi_is_given(&params->spacing) ? evi_input(call, "params.spacing", &params->spacing) : evcl_int(1);
    int axis;
    return evi_call_ok(call) && evi_choose_axis(call, &params->axes, -1, x.ndim, &axis) &&
           evi_give_result(
               call, request,
               gradient_along(call, x, axis, spacing, params->edge_order ? params->edge_order : 1));
}

/* NumPy's form has a result for each axis, and a spacing for none of them, for all or for each. */
static bool plan_gradients(evi_call *call, const evi_request *request)
{
    const evcl_gradient_params *params = request->params;
    const evcl_array *x = request->in[0], *spacings = request->list ? request->list->values : NULL;
    const size_t given = request->list ? request->list->count : 0;
    evi_axis_set set;
    if (!evi_axes_check(&params->axes, x->ndim, &set, &call->error))
        return false;
    const int count = __builtin_popcount(set);
    if (!count || (given && given != (size_t)count && (given > 1 || spacings->ndim)))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "there are %zu spacings for %d axes", given, count);
    for (int i = 0; i < count; i++) {
        const int axis = params->axes.count ? evi_axis_normalise(params->axes.axis[i], x->ndim) : i;
        evi_give(call, request->out[i],
                 gradient_along(call, *x, axis, given ? spacings[given > 1 ? i : 0] : evcl_int(1),
                                params->edge_order));
    }
    return evi_call_ok(call);
}

#define PARAMS evcl_gradient_params
EVI_OPERATION(gradient, "evcl.gradient", plan_gradient, 0,
              TAKES(ARGUMENT(TYPED, "x"), FIELD(ARRAY, "?spacing", spacing), FIELD(AXIS, "*axis", axes),
                    FIELD(COUNT, "edge_order", edge_order)),
              "evcl.gradient(v)", .lowers = true);
EVI_OPERATION(gradients, "gradient", plan_gradients, 0,
              TAKES(ARGUMENT(TYPED, "f"), ARGUMENT(LIST, "?spacings..."), FIELD(AXES, "*axis", axes),
                    FIELD(COUNT, "edge_order=1", edge_order)),
              "gradient(v)", .lowers = true);
#undef PARAMS

static evcl_array without_first(evcl_array x, int axis)
{
    return evcl_slice(x, axis, 1, EVCL_NONE, 1);
}

static evcl_array without_last(evcl_array x, int axis)
{
    return evcl_slice(x, axis, 0, -1, 1);
}

/* Integers take the result's dtype first, so that no sum or distance wraps. */
static evcl_array as_floats(evi_call *call, evcl_array x, evcl_dtype result)
{
    const bool has_own = evi_dtype_is_inexact(x.dtype) && !(x.flags & EVCL_ARRAY_WEAK);
    return evi_cast(call, x, evi_dtype_widened(has_own ? x.dtype : result));
}

static bool plan_trapezoid(evi_call *call, const evi_request *request)
{
    const evcl_trapezoid_params *params = request->params;
    const bool placed = evi_is_given(&params->x);
    evcl_array y = evi_input(call, "y", request->in[0]);
    evcl_array steps = placed                      ? evi_input(call, "params.x", &params->x)
                       : evi_is_given(&params->dx) ? evi_input(call, "params.dx", &params->dx)
                                                   : evcl_float(1);
    int axis;
    if (!evi_call_ok(call) || !evi_choose_axis(call, &params->axes, -1, y.ndim, &axis))
        return false;
    const evcl_dtype dtype = evi_inexact_dtype(call, evi_common_dtype(call, y, steps));
    const int from_end = axis - y.ndim;
    y = as_floats(call, y, dtype);
    steps = as_floats(call, steps, dtype);
    if (placed) {
        steps = steps.ndim == 1 ? evi_padded_back(steps, -from_end) : steps;
        steps = SUB(without_first(steps, from_end), without_last(steps, from_end));
    }
    const evcl_array areas = DIV(MUL(steps, ADD(without_first(y, axis), without_last(y, axis))), evcl_int(2));
    return evi_give_result(call, request,
                           evi_cast(call, FOLD(sum, areas, EVCL_AXES(from_end), false), dtype));
}

#define PARAMS evcl_trapezoid_params
EVI_OPERATION(trapezoid, "trapezoid", plan_trapezoid, 0,
              TAKES(ARGUMENT(TYPED, "y"), FIELD(ARRAY, "?x", x), FIELD(ARRAY, "dx", dx),
                    FIELD(AXIS, "axis", axes)),
              "trapezoid(v)", .lowers = true);

/* Horner's rule, from zero as in NumPy. */
static bool plan_polyval(evi_call *call, const evi_request *request)
{
    const evcl_array p = evi_input(call, "coefficients", request->in[0]),
                     x = evi_array_input(call, "x", request->in[1]);
    if (!p.ndim || p.shape[0] > MOST_COEFFICIENTS)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "the coefficients need a first axis, of at most %d",
                        MOST_COEFFICIENTS);
    evcl_array y = UNARY(zeros_like, x);
    for (int64_t i = 0; i < p.shape[0] && evi_call_ok(call); i++)
        y = ADD(MUL(y, x), evcl_index(p, 0, i));
    return evi_give_result(call, request, y);
}

EVI_OPERATION(polyval, "polyval", plan_polyval, 0, TAKES(ARGUMENT(TYPED, "p"), ARGUMENT(TYPED, "x")),
              "polyval(first, v)", .lowers = true);

static bool plan_ediff1d(evi_call *call, const evi_request *request)
{
    const evcl_array x = evi_as_row(call, request->in[0]);
    evcl_array pieces[3];
    size_t count = 0;
    for (int i = 2; i >= 1; i--) {
        const evcl_array *end = request->in[i];
        if (evi_is_given(end) && !evi_casts_same_kind(end->dtype, x.dtype))
            return evi_fail(&call->error, EVCL_ERROR_DTYPE, "an end is %s, which does not cast to %s",
                            evcl_dtype_name(end->dtype), evcl_dtype_name(x.dtype));
        if (evi_is_given(end))
            pieces[count++] = evi_cast(call, evi_as_row(call, end), x.dtype);
        if (i == 2)
            pieces[count++] = differences(call, x);
    }
    return evi_give_result(call, request, count == 1 ? *pieces : evi_joined(call, pieces, count, 0));
}

EVI_OPERATION(ediff1d, "ediff1d", plan_ediff1d, 0,
              TAKES(ARGUMENT(TYPED, "ary"), ARGUMENT(TYPED, "?to_end"), ARGUMENT(TYPED, "to_begin")),
              "ediff1d(x)", .lowers = true);
