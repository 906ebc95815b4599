/* Takes any views to dense operands, and through the axes of a transform one by one. */
#include "ops/fft/fft.h"

#include "ops/fft/axis.h"

#include <math.h>

typedef struct job {
    evi_call *call;
    const evi_transform *transform;
    evi_fft_direction direction;
    evi_operand data; /* the values so far */
    bool data_is_temporary;
} job;

static bool is_ready(const evi_operand *operand, evcl_dtype dtype, const evcl_shape *shape)
{
    return operand->buffer >= 0 && operand->view.dtype == dtype && evi_array_is_dense(&operand->view) &&
           evi_array_has_shape(&operand->view, shape);
}

static bool coincide(const evi_operand *a, const evi_operand *b)
{
    return a->buffer == b->buffer && a->view.dtype == b->view.dtype && a->view.offset == b->view.offset &&
           evi_array_is_dense(&a->view) && evi_array_is_dense(&b->view);
}

/* Where a step puts its result: the output if that will do, else a temporary. */
typedef struct place {
    evi_operand operand;
    bool temporary;
} place;

static bool find_place(job *work, const evi_operand *output, evcl_dtype dtype, const evcl_shape *shape,
                       place *found)
{
    found->temporary = !output || !is_ready(output, dtype, shape);
    if (!found->temporary)
        found->operand = *output;
    return found->temporary ? evi_call_temporary(work->call, dtype, shape, &found->operand)
                            : evi_call_ok(work->call);
}

static void move_on(job *work, const place *next)
{
    if (work->data_is_temporary && work->data.buffer != next->operand.buffer)
        evi_call_discard(work->call, work->data.buffer);
    work->data = next->operand;
    work->data_is_temporary = next->temporary;
}

static void copy_to(job *work, const place *next)
{
    evi_fft_copy_padded(work->call, &next->operand, &work->data);
    move_on(work, next);
}

/* Those of length 1 change nothing. */
static evi_axis_set busy_axes(const evi_transform *transform)
{
    evi_axis_set axes = 0;
    for (int axis = 0; axis < transform->spectrum.ndim; axis++)
        axes |= (evi_axis_set)(transform->spectrum.dims[axis] > 1) << axis;
    return axes & transform->complex_axes;
}

static void run_complex_axes(job *work, const place *target)
{
    const evi_transform *transform = work->transform;
    const evi_operand *to = &target->operand;
    if (!is_ready(&work->data, transform->complex_dtype, &transform->spectrum) ||
        (evi_operands_overlap(&work->data, to) && !coincide(&work->data, to)))
        copy_to(work, target);
    for (int axis = EVCL_MAX_DIMS - 1; axis >= 0; axis--)
        if (evi_has_axis(busy_axes(transform), axis)) {
            evi_fft_complex(work->call, to, &work->data, axis, work->direction);
            move_on(work, target);
        }
}

static void run_real_axis(job *work, const place *target, evcl_dtype source_dtype,
                          const evcl_shape *source_shape)
{
    place apart;
    if ((!is_ready(&work->data, source_dtype, source_shape) ||
         evi_operands_overlap(&work->data, &target->operand)) &&
        find_place(work, NULL, source_dtype, source_shape, &apart))
        copy_to(work, &apart);
    if (evi_call_ok(work->call))
        evi_fft_real(work->call, &target->operand, &work->data, work->transform->real_axis, work->direction);
    move_on(work, target);
}

static void run_to_spectrum(job *work, const evi_operand *output)
{
    const evi_transform *transform = work->transform;
    place target;
    if (!find_place(work, output, transform->complex_dtype, &transform->spectrum, &target))
        return;
    if (transform->real_axis >= 0)
        run_real_axis(work, &target, transform->real_dtype, &transform->signal);
    run_complex_axes(work, &target);
}

static void run_to_real_signal(job *work, const evi_operand *output)
{
    const evi_transform *transform = work->transform;
    place target;
    if (busy_axes(transform) &&
        find_place(work, NULL, transform->complex_dtype, &transform->spectrum, &target))
        run_complex_axes(work, &target);
    if (find_place(work, output, transform->real_dtype, &transform->signal, &target))
        run_real_axis(work, &target, transform->complex_dtype, &transform->spectrum);
}

/* What is left to do: the kernels themselves can only divide an inverse by n. */
static double last_factor(const evi_transform *transform)
{
    double n = 1;
    for (int axis = 0; axis < transform->signal.ndim; axis++)
        if (evi_has_axis(transform->complex_axes, axis) || axis == transform->real_axis)
            n *= (double)transform->signal.dims[axis];
    return transform->norm == EVCL_FFT_ORTHO                            ? 1 / sqrt(n)
           : transform->norm == EVCL_FFT_FORWARD && !transform->inverse ? 1 / n
                                                                        : 1;
}

bool evi_transform_run(evi_call *call, const evi_transform *transform, const evi_operand *output,
                       const evi_operand *x)
{
    if (!evi_array_size(&output->view) || call->inferring)
        return true;
    job work = {.call = call,
                .transform = transform,
                .direction = {transform->inverse, transform->inverse && transform->norm == EVCL_FFT_BACKWARD},
                .data = *x};
    const evcl_shape *taken = transform->inverse ? &transform->spectrum : &transform->signal;
    for (int axis = 0; axis < taken->ndim; axis++)
        work.data.view.shape[axis] = EVI_MIN(x->view.shape[axis], taken->dims[axis]);
    if (transform->inverse && transform->real_axis >= 0)
        run_to_real_signal(&work, output);
    else
        run_to_spectrum(&work, output);
    double factor = last_factor(transform);
    if (evi_call_ok(call) && (factor != 1 || !coincide(&work.data, output)))
        evi_fft_copy_scaled(call, output, &work.data, factor);
    move_on(&work, &(place){*output, false});
    return evi_call_ok(call);
}
