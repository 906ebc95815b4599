/* Convolutions, correlations and their adjoints, each as one stencil. */
#include "ops/convolution/stencil.h"

#include "operations.h"
#include "ops/indexing/operands.h"

#include <evcl/view.h>

#include <inttypes.h>

/* Bits of a variant. */
enum {
    CONVOLVE = 0,
    CORRELATE = 1,
    ADJOINT = 2
};

/* Once its axes are settled, the kernel's run along the last ones of the operands. */
typedef struct convolution {
    evi_call *call;
    bool adjoint;
    evcl_convolve_params params; /* with the result's dtype */
    evcl_axes order;
    evi_operand out, x, kernel;
} convolution;

static bool read_params(convolution *c, const evcl_convolve_params *given)
{
    evi_call *call = c->call;
    evcl_convolve_params *params = &c->params;
    *params = *given;
    if (!evi_check_border(call, params->border))
        return false;
    if ((unsigned)params->mode > EVCL_CONVOLVE_VALID)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "params.mode is %d, which is no mode",
                        (int)params->mode);
    evi_reducer dot = {.kind = EVI_REDUCE_DOT}; /* whose rules for dtypes hold here too */
    if (!evi_reducer_resolve(&dot, call, &c->x.view, &c->kernel.view, params->dtype, 0))
        return false;
    params->dtype = dot.result;
    return true;
}

static bool check_kernel(evi_call *call, const evcl_array *kernel)
{
    return (kernel->ndim >= 1 && kernel->ndim < EVI_STENCIL_AXES && evi_array_size(kernel) > 0) ||
           evi_fail(&call->error, EVCL_ERROR_SHAPE,
                    "kernel has shape %s, but must have 1 to 3 axes and not be empty",
                    EVI_ARRAY_SHAPE_TEXT(kernel));
}

static bool find_length(const convolution *c, int axis, int64_t taps, int64_t *length)
{
    const bool grows = (c->params.mode == EVCL_CONVOLVE_FULL) != c->adjoint;
    if (*length == 0 || c->params.mode == EVCL_CONVOLVE_SAME)
        return true;
    if (!grows && *length < taps)
        return evi_fail(&c->call->error, EVCL_ERROR_SHAPE,
                        "%s has length %" PRId64 " on axis %d, but in this mode needs the kernel's %" PRId64
                        " at least",
                        c->adjoint ? "y" : "x", *length, axis, taps);
    return !__builtin_add_overflow(*length, grows ? taps - 1 : 1 - taps, length) ||
           evi_fail(&c->call->error, EVCL_ERROR_SHAPE, "the result's length overflows on axis %d", axis);
}

static bool take_output(convolution *c)
{
    const evcl_array *kernel = &c->kernel.view;
    evcl_shape shape = evi_array_shape(&c->x.view);
    for (int i = 0; i < kernel->ndim; i++) {
        const int axis = c->order.axis[shape.ndim - kernel->ndim + i];
        if (!find_length(c, axis, kernel->shape[i], &shape.dims[axis]))
            return false;
    }
    if (!evi_call_output(c->call, c->params.dtype, &shape, &c->out))
        return false;
    return evi_array_size(&c->out.view) <= (INT64_C(1) << 56) / evi_array_size(kernel) ||
           evi_fail(&c->call->error, EVCL_ERROR_SHAPE, "an operation cannot cover more than 2^56 products");
}

/* Narrow and signed integers wrap alike in a wide unsigned one. A sum of bools as floats never returns to 0.
 */
static evcl_dtype working_dtype(evcl_dtype dtype)
{
    if (evi_dtype_is_integer(dtype))
        return evi_dtype_size(dtype) == 8 ? EVCL_UINT64 : EVCL_UINT32;
    return dtype == EVCL_BOOL ? EVCL_FLOAT32 : evi_dtype_widened(dtype);
}

/* Copies by way of the result's dtype. */
static bool convert(const convolution *c, const evi_operand *to, const evi_operand *from)
{
    const evcl_shape shape = evi_array_shape(&to->view);
    evi_task task;
    evi_task_begin(&task, c->call, &shape, 0);
    evi_task_write(&task, to, evi_task_read(&task, from, c->params.dtype));
    return evi_task_launch(&task);
}

/* The array as a stencil's operand, with batches merged or added in front; or a failed view. */
static evcl_array folded(const evcl_array *array, evcl_dtype dtype)
{
    evcl_shape shape = EVCL_SHAPE(1, 1, 1, 1);
    for (int axis = 0; axis < array->ndim; axis++)
        shape.dims[EVI_MAX(0, axis + EVI_STENCIL_AXES - array->ndim)] *= array->shape[axis];
    evcl_array view = evcl_reshape(*array, shape);
    view.dtype = dtype;
    return view;
}

/* Gives a stencil the operand itself if it can take that, and else an unset temporary of its shape. */
static bool offer(const convolution *c, const evi_operand *operand, bool may_share, evi_operand *offered)
{
    const evcl_dtype dtype = c->params.dtype, working = working_dtype(dtype);
    const evcl_shape shape = evi_array_shape(&operand->view);
    *offered = *operand;
    return (may_share && operand->view.dtype == dtype && evi_dtype_size(dtype) == evi_dtype_size(working) &&
            !(folded(&operand->view, working).flags & EVCL_ARRAY_FAILED)) ||
           evi_call_temporary(c->call, working, &shape, offered);
}

static bool take_input(const convolution *c, const evi_operand *input, evi_operand *taken)
{
    if (!offer(c, input, true, taken) || (taken->buffer != input->buffer && !convert(c, taken, input)))
        return false;
    taken->view = folded(&taken->view, working_dtype(c->params.dtype));
    return true;
}

/* How many elements of border the forward operation reads before x. */
static int64_t lead_of(evcl_convolve_mode mode, int64_t taps)
{
    return mode == EVCL_CONVOLVE_FULL ? taps - 1 : mode == EVCL_CONVOLVE_SAME ? taps / 2 : 0;
}

static bool run_directly(const convolution *c, evi_stencil *stencil, evi_operand *result)
{
    for (int axis = 0; axis < EVI_STENCIL_AXES; axis++) {
        const int64_t taps = stencil->weights.view.shape[axis], lead = lead_of(c->params.mode, taps);
        stencil->lead[axis] = c->adjoint ? taps - 1 - lead : lead;
    }
    const bool apart =
        !evi_operands_overlap(&c->out, &stencil->x) && !evi_operands_overlap(&c->out, &stencil->weights);
    if (!offer(c, &c->out, apart, result))
        return false;
    stencil->out = (evi_operand){folded(&result->view, stencil->x.view.dtype), result->buffer};
    return evi_stencil_launch(c->call, stencil);
}

/* The forward operation extends x, and then needs no border. So its adjoint gives an extended result, whose
 * border goes back to where it came from. */
static bool run_extended(const convolution *c, evi_stencil *stencil, evi_operand *result)
{
    const int64_t *taps = stencil->weights.view.shape;
    const int skipped = c->x.view.ndim - EVI_STENCIL_AXES, first = c->x.view.ndim - c->kernel.view.ndim;
    evcl_shape shape = evi_array_shape(&c->x.view);
    for (int axis = first; axis < shape.ndim; axis++)
        shape.dims[axis] += stencil->lead[axis - skipped] = taps[axis - skipped] - 1;
    evi_operand extended;
    if (!evi_call_temporary(c->call, stencil->x.view.dtype, &shape, &extended))
        return false;
    stencil->out = (evi_operand){folded(&extended.view, extended.view.dtype), extended.buffer};
    evi_stencil_launch(c->call, stencil);
    *result = extended;
    for (int axis = first; axis < shape.ndim; axis++) {
        const int64_t lead = lead_of(c->params.mode, taps[axis - skipped]), length = c->out.view.shape[axis];
        evi_gather_border(c->call, &extended, axis, lead, length, c->params.border);
        *result = evi_part_of(result, axis, lead, length);
    }
    return evi_call_ok(c->call);
}

static void discard_stand_in(evi_call *call, const evi_operand *used, const evi_operand *original)
{
    if (used->buffer != original->buffer)
        evi_call_discard(call, used->buffer);
}

static bool compute(convolution *c, bool correlates)
{
    const bool reversed = correlates == c->adjoint;
    const bool extends = c->adjoint && c->params.border && c->params.mode != EVCL_CONVOLVE_VALID;
    evi_stencil stencil = {.border = c->adjoint ? EVCL_BORDER_ZERO : c->params.border,
                           .conjugate = !reversed};
    evi_operand result;
    c->x.view = evcl_permute_dims(c->x.view, c->order);
    c->out.view = evcl_permute_dims(c->out.view, c->order);
    if (!take_input(c, &c->x, &stencil.x) || !take_input(c, &c->kernel, &stencil.weights))
        return false;
    if (reversed)
        stencil.weights.view = evcl_flip(stencil.weights.view, EVCL_DEFAULT_AXES);
    if (!(extends ? run_extended : run_directly)(c, &stencil, &result) ||
        (result.buffer != c->out.buffer && !convert(c, &c->out, &result)))
        return false;
    discard_stand_in(c->call, &stencil.x, &c->x);
    discard_stand_in(c->call, &stencil.weights, &c->kernel);
    discard_stand_in(c->call, &result, &c->out);
    return true;
}

static bool plan_convolve(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0], *kernel = request->in[1];
    const int kind = request->operation->variant;
    convolution c = {.call = call, .adjoint = kind & ADJOINT};
    return evi_call_input(call, c.adjoint ? "y" : "x", x, &c.x) &&
           evi_call_input(call, "kernel", kernel, &c.kernel) && read_params(&c, request->params) &&
           check_kernel(call, kernel) &&
           evi_order_listed_last(call, &c.params.axes, kernel->ndim, x->ndim, &c.order) && take_output(&c) &&
           (evi_array_size(x) == 0 || compute(&c, kind & CORRELATE));
}

#define PARAMS evcl_convolve_params
#define MODES "full|same|valid"
#define TAKES_KERNEL(input)                                                                \
    TAKES(ARGUMENT(ARRAY, input), ARGUMENT(ARRAY, "kernel"), CHOICE("?mode", mode, MODES), \
          CHOICE("border", border, EVI_BORDER_NAMES), FIELD(AXES, "*axes", axes),          \
          FIELD(DTYPE, "dtype", dtype))

EVI_OPERATION(convolve, "evcl.convolve", plan_convolve, CONVOLVE, TAKES_KERNEL("x"),
              .example = "evcl.convolve(v, first)");
EVI_OPERATION(correlate, "evcl.correlate", plan_convolve, CORRELATE, TAKES_KERNEL("x"),
              .example = "evcl.correlate(m, first, 'same', 'wrap')");
EVI_OPERATION(convolve_adjoint, "evcl.convolve_adjoint", plan_convolve, CONVOLVE | ADJOINT, TAKES_KERNEL("y"),
              .example = "evcl.convolve_adjoint(m, first)");
EVI_OPERATION(correlate_adjoint, "evcl.correlate_adjoint", plan_convolve, CORRELATE | ADJOINT,
              TAKES_KERNEL("y"), .example = "evcl.correlate_adjoint(m, first)");

/* NumPy takes the shorter vector as the kernel. Swapping those of a correlation reverses and conjugates it.
 */
static bool plan_of_vectors(evi_call *call, const evi_request *request)
{
    const bool correlates = request->operation->variant == CORRELATE;
    evcl_array vectors[2];
    for (int i = 0; i < 2; i++) {
        vectors[i] =
            request->in[i]->ndim || correlates ? *request->in[i] : evcl_expand_dims(*request->in[i], 0);
        if (vectors[i].ndim != 1 || !vectors[i].shape[0])
            return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                            "%s has shape %s, but must be a vector that is not empty", i ? "v" : "a",
                            EVI_ARRAY_SHAPE_TEXT(&vectors[i]));
    }
    const bool swaps = vectors[1].shape[0] > vectors[0].shape[0];
    evcl_array result =
        evi_result_of(call, correlates ? &evi_operation_correlate : &evi_operation_convolve,
                      (evi_request){.in = {&vectors[swaps], &vectors[!swaps]}, .params = request->params});
    if (swaps && correlates)
        result = evcl_flip(result, EVCL_DEFAULT_AXES);
    return evi_give(call, request->out[0],
                    swaps && correlates && evi_dtype_is_complex(result.dtype)
                        ? evi_do(call, conj, .in = {&result})
                        : result);
}

EVI_OPERATION(convolve_vectors, "convolve", plan_of_vectors, CONVOLVE,
              TAKES(ARGUMENT(TYPED, "a"), ARGUMENT(TYPED, "v"), CHOICE("?mode", mode, MODES)),
              "convolve(v, first)", .lowers = true);
EVI_OPERATION(correlate_vectors, "correlate", plan_of_vectors, CORRELATE,
              TAKES(ARGUMENT(TYPED, "a"), ARGUMENT(TYPED, "v"), CHOICE("?mode='valid'", mode, MODES)),
              "correlate(v, first)", .lowers = true);
