/* Stockham's algorithm, with one pass through memory for each prime factor of the length. */
#include "ops/fft/axis.h"

#include "launch/copy.h"
#include "launch/routine.h"

static int64_t least_factor(int64_t number)
{
    for (int64_t factor = 2; factor <= number / factor; factor++)
        if (number % factor == 0)
            return factor;
    return number;
}

static void add_pass(evi_call *call, const evi_operand *to, const evi_operand *from, const evi_fft_form *form,
                     int64_t done, int64_t radix)
{
    int group = call->context->device.target.gpu_group;
    int64_t count = form->outer * form->length * form->inner;
    evi_routine routine;
    evi_routine_begin(&routine, call, "fft/pass.cl", group);
    evi_routine_dtype(&routine, "part", form->dtype == EVCL_COMPLEX128 ? EVCL_FLOAT64 : EVCL_FLOAT32, 1);
    evi_routine_input(&routine, "from", from);
    evi_routine_output(&routine, "to", to);
    evi_routine_number(&routine, "count", count);
    evi_routine_number(&routine, "points", form->length);
    evi_routine_number(&routine, "inner", form->inner);
    evi_routine_number(&routine, "done", done);
    evi_routine_number(&routine, "radix", radix);
    evi_routine_number(&routine, "direction", form->inverse ? 1 : -1);
    evi_routine_number(&routine, "divisor", form->normalised && done == 1 ? form->length : 1);
    evi_routine_launch(&routine, (count + group - 1) / group);
}

bool evi_fft_in_passes(evi_call *call, const evi_operand *target, const evi_operand *source,
                       const evi_fft_form *form)
{
    const evcl_shape shape = evi_array_shape(&target->view);
    evi_operand from = *source, to;
    for (int64_t done = 1, radix; done < form->length; done *= radix, from = to) {
        radix = least_factor(form->length / done);
        if (!evi_call_temporary(call, target->view.dtype, &shape, &to))
            return false;
        add_pass(call, &to, &from, form, done, radix);
        if (done > 1)
            evi_call_discard(call, from.buffer);
    }
    evi_copy(call, target, &from);
    evi_call_discard(call, from.buffer);
    return evi_call_ok(call);
}
