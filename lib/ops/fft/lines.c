/* Transforms on a CPU, in one pass through memory or a few. One kernel serves all lengths. */
#include "ops/fft/axis.h"

#include "codegen/sizes.h"
#include "launch/routine.h"

#include <math.h>

enum {
    LONGEST_LINE = 2048, /* whose vectors take up to 256 KiB of a work-item's stack */
    LARGEST_PRIME = 199, /* above it, Bluestein's algorithm is faster */
    MOST_POINTS = 1 << 28,
    SMALLEST_SHARE = 1 << 15, /* points that are worth waking a core */
    ITEMS_PER_CORE = 4
};

static bool is_smooth(int64_t length)
{
    for (int64_t factor = 2; factor <= LARGEST_PRIME; factor++)
        while (length % factor == 0)
            length /= factor;
    return length == 1;
}

bool evi_fft_suits_lines(const evi_call *call, int64_t length)
{
    const evi_target *target = &call->context->device.target;
    return !target->gpu_schedule && target->family == EVI_FAMILY_CPU && length <= MOST_POINTS &&
           is_smooth(length);
}

bool evi_fft_is_one_line(int64_t length)
{
    return length <= LONGEST_LINE;
}

/* The factor that shares the length most evenly among the fewest passes. */
static int64_t next_radix(int64_t length)
{
    const double even = pow((double)length, 1 / ceil(log2((double)length) / log2(LONGEST_LINE)));
    int64_t best = 0;
    for (int64_t factor = 2; factor <= LONGEST_LINE; factor++)
        if (length % factor == 0 &&
            (!best || fabs(log((double)factor / even)) < fabs(log((double)best / even))))
            best = factor;
    return best;
}

static void add_pass(evi_call *call, const evi_operand *to, const evi_operand *from, const evi_fft_form *form,
                     int64_t done, int64_t radix)
{
    const evi_target *target = &call->context->device.target;
    const evcl_dtype part = evi_dtype_real((evcl_dtype)form->dtype);
    const int width = (int)evi_clamp(target->register_bytes / (int64_t)evi_dtype_size(part), 4, 16);
    const int64_t from_run = form->length / radix * form->inner, lines = form->outer * from_run;
    const int64_t items =
        evi_clamp(lines * radix / SMALLEST_SHARE, 1, (int64_t)target->compute_units * ITEMS_PER_CORE);
    const int64_t share = evi_divide_up(lines, items * width) * width;
    evi_routine routine;
    evi_routine_begin(&routine, call, "fft/lines.cl", 1);
    evi_routine_constant(&routine, "WIDTH", width);
    evi_routine_constant(&routine, "DOUBLES", part == EVCL_FLOAT64);
    evi_routine_constant(&routine, "LONGEST", LONGEST_LINE);
    evi_routine_constant(&routine, "LARGEST_PRIME", LARGEST_PRIME);
    evi_routine_dtype(&routine, "part", part, width);
    evi_routine_include(&routine, "fft/butterflies.cl");
    evi_routine_input(&routine, "from", from);
    evi_routine_output(&routine, "to", to);
    evi_routine_number(&routine, "lines", lines);
    evi_routine_number(&routine, "share", share);
    evi_routine_number(&routine, "length", radix);
    evi_routine_number(&routine, "from_run", from_run);
    evi_routine_number(&routine, "inner", form->inner);
    evi_routine_number(&routine, "done", done);
    evi_routine_number(&routine, "real", form->real);
    evi_routine_number(&routine, "inverse", form->inverse);
    evi_routine_number(&routine, "divisor", form->normalised && done == 1 ? form->length : 1);
    evi_routine_launch(&routine, evi_divide_up(lines, share));
}

bool evi_fft_in_lines(evi_call *call, const evi_operand *target, const evi_operand *source,
                      const evi_fft_form *form)
{
    const evcl_shape shape = evi_array_shape(&target->view);
    evi_operand from = *source, to;
    for (int64_t done = 1, radix; done < form->length; done *= radix, from = to) {
        radix = next_radix(form->length / done);
        to = *target;
        if (done * radix < form->length && !evi_call_temporary(call, target->view.dtype, &shape, &to))
            return false;
        add_pass(call, &to, &from, form, done, radix);
        if (done > 1)
            evi_call_discard(call, from.buffer);
    }
    return evi_call_ok(call);
}
