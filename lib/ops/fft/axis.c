#include "ops/fft/axis.h"

#include "launch/copy.h"
#include "ops/indexing/operands.h"

#include <evcl/view.h>

static bool clear(evi_call *call, const evi_operand *target)
{
    return evi_copy(call, target, &(evi_operand){evcl_int(0), EVI_NO_BUFFER});
}

bool evi_fft_copy_padded(evi_call *call, const evi_operand *target, const evi_operand *source)
{
    evi_operand corner = *target;
    memcpy(corner.view.shape, source->view.shape, sizeof corner.view.shape);
    evi_copy(call, &corner, source); /* first, since they may overlap */
    for (int axis = target->view.ndim - 1; axis >= 0; axis--) {
        int64_t filled = corner.view.shape[axis];
        corner.view.shape[axis] = target->view.shape[axis];
        const evi_operand rest = evi_part_of(&corner, axis, filled, corner.view.shape[axis] - filled);
        if (evi_array_size(&rest.view))
            clear(call, &rest);
    }
    return evi_call_ok(call);
}

bool evi_fft_copy_scaled(evi_call *call, const evi_operand *target, const evi_operand *source, double factor)
{
    if (factor == 1)
        return evi_copy(call, target, source);
    const evcl_shape shape = evi_array_shape(&target->view);
    const evcl_array scalar = evcl_float(factor);
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    evi_ref value = evi_task_read(&task, source, source->view.dtype);
    value =
        evi_body_binary(body, EVI_OP_MULTIPLY, value, evi_task_scalar(&task, &scalar, source->view.dtype));
    evi_task_write(&task, target, value);
    return evi_task_launch(&task);
}

static evi_fft_form form_of(const evcl_array *signal, int axis, evcl_dtype dtype, evi_fft_direction direction)
{
    evi_fft_form form = {.outer = 1,
                         .length = signal->shape[axis],
                         .inner = 1,
                         .dtype = dtype,
                         .inverse = direction.inverse,
                         .real = signal->dtype != dtype,
                         .normalised = direction.normalised};
    for (int i = 0; i < signal->ndim; i++)
        *(i < axis ? &form.outer : &form.inner) *= i == axis ? 1 : signal->shape[i];
    return form;
}

static bool run(evi_call *call, const evi_fft_plan *plan, const evi_operand *target,
                const evi_operand *source)
{
    evi_operand operands[3] = {[EVI_FFT_SOURCE] = *source, [EVI_FFT_TARGET] = *target};
    if (!evi_call_temporary(call, (evcl_dtype)plan->form.dtype, &EVCL_SHAPE(plan->scratch_elements),
                            &operands[EVI_FFT_SCRATCH]))
        return false;
    for (int i = 0; i < plan->launch_count; i++)
        evi_fft_launch_add(call, &plan->launches[i], operands);
    evi_call_discard(call, operands[EVI_FFT_SCRATCH].buffer);
    return evi_call_ok(call);
}

bool evi_fft_complex(evi_call *call, const evi_operand *target, const evi_operand *source, int axis,
                     evi_fft_direction direction)
{
    const evi_fft_form form = form_of(&target->view, axis, target->view.dtype, direction);
    if (form.length == 1)
        return evi_fft_copy_scaled(call, target, source, 1);
    if (evi_fft_suits_lines(call, form.length))
        return evi_fft_in_lines(call, target, source, &form);
    const evi_fft_plan *plan = evi_fft_plan_for(call, &form);
    if (!plan)
        return evi_call_ok(call);
    return plan->launch_count ? run(call, plan, target, source)
                              : evi_fft_in_passes(call, target, source, &form);
}

/* The imaginary parts of the terms that are their own mirror images. */
static bool clear_unpaired(evi_call *call, const evi_operand *spectrum, int axis, int64_t length)
{
    evcl_array ends = evcl_slice(spectrum->view, axis, 0, length / 2 + 1, length % 2 ? length : length / 2);
    return clear(call, &(evi_operand){evcl_imag_view(ends), spectrum->buffer});
}

/* Through temporaries, because a replay may move an array of the application's to an odd offset. */
static bool run_in_pairs(evi_call *call, const evi_fft_plan *plan, const evi_operand *target,
                         const evi_operand *source, int axis)
{
    const evcl_shape shape = evi_array_shape(&target->view);
    evi_operand copy = *source, signal;
    if (!evi_set_aside(call, &copy, source->view.dtype))
        return false;
    if (!plan->form.inverse) {
        run(call, plan, target, &copy);
    } else if (evi_call_temporary(call, target->view.dtype, &shape, &signal)) {
        clear_unpaired(call, &copy, axis, plan->form.length);
        run(call, plan, &signal, &copy);
        evi_copy(call, target, &signal);
        evi_call_discard(call, signal.buffer);
    }
    evi_call_discard(call, copy.buffer);
    return evi_call_ok(call);
}

/* A term and its mirror image add up to twice the real part of the term alone. */
static bool run_as_complex(evi_call *call, const evi_operand *target, const evi_operand *source, int axis,
                           const evi_fft_form *form)
{
    const evcl_shape shape = evi_array_shape(form->inverse ? &target->view : &source->view);
    evi_operand whole;
    if (!evi_call_temporary(call, (evcl_dtype)form->dtype, &shape, &whole) ||
        !evi_fft_copy_padded(call, &whole, source))
        return false;
    evi_operand result = evi_part_of(&whole, axis, 0, form->length / 2 + 1);
    if (form->inverse) {
        const evi_operand paired = evi_part_of(&whole, axis, 1, (form->length - 1) / 2);
        evi_fft_copy_scaled(call, &paired, &paired, 2);
        clear_unpaired(call, &whole, axis, form->length);
        result.view = evcl_real_view(whole.view);
    }
    evi_fft_complex(call, &whole, &whole, axis, (evi_fft_direction){form->inverse, form->normalised});
    evi_copy(call, target, &result);
    evi_call_discard(call, whole.buffer);
    return evi_call_ok(call);
}

bool evi_fft_real(evi_call *call, const evi_operand *target, const evi_operand *source, int axis,
                  evi_fft_direction direction)
{
    const evi_operand *signal = direction.inverse ? target : source;
    const evi_operand *spectrum = direction.inverse ? source : target;
    const evi_fft_form form = form_of(&signal->view, axis, spectrum->view.dtype, direction);
    if (form.length > 1 && evi_fft_suits_lines(call, form.length))
        return evi_fft_is_one_line(form.length) ? evi_fft_in_lines(call, target, source, &form)
                                                : run_as_complex(call, target, source, axis, &form);
    const evi_fft_plan *plan = form.inner == 1 && form.length > 1 ? evi_fft_plan_for(call, &form) : NULL;
    if (!plan || !plan->launch_count)
        return run_as_complex(call, target, source, axis, &form);
    return plan->real_in_pairs ? run_in_pairs(call, plan, target, source, axis)
                               : run(call, plan, target, source);
}
