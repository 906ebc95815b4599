/* Launches a correlation, with long sums split into parts. */
#include "ops/networks/correlation.h"

#include "launch/fold.h"
#include "launch/reducer.h"

#include <evcl/view.h>

#include <math.h>

enum {
    LEAST_PART = 256, /* terms */
    OVERSHOOT = 256   /* how far past its end a kernel may count along an axis */
};

static int64_t taps_along(const evi_correlation *c, int axis)
{
    return c->filter.view.shape[(c->taps_innermost ? EVI_MIDDLE : EVI_OUTER) + axis];
}

static double reach_of(const evcl_array *view, int64_t overshoot)
{
    double reach = 0;
    for (int axis = 0; axis < view->ndim; axis++)
        reach +=
            fabs((double)view->strides[axis]) * (double)(view->shape[axis] + (axis > EVI_IMAGES) * overshoot);
    return reach;
}

/* Whether 32 bits hold every count and offset, also those of places in the padding. */
static bool is_narrow(const evi_correlation *c, const evi_operand *partial)
{
    double in = reach_of(&c->in.view, 8);
    for (int axis = 0; axis < 2; axis++)
        in += fabs((double)c->in.view.strides[EVI_HEIGHT + axis]) *
              (fabs((double)c->start[axis]) +
               (double)c->step[axis] * (double)c->out.view.shape[EVI_HEIGHT + axis] +
               fabs((double)c->dilation[axis]) * (double)(taps_along(c, axis) + OVERSHOOT));
    const double counts = 8 * (double)evi_correlation_terms(c) + (double)evi_array_size(&partial->view);
    return fmax(fmax(in, counts), fmax(reach_of(&c->filter.view, 8), reach_of(&partial->view, 0))) < 0x1.fp30;
}

static void pass_arguments(evi_routine *routine, const evi_correlation *c)
{
    static const char *const strides[][EVI_WIDTH + 1] = {
        {"in_group_stride", "in_image_stride", "in_channel_stride", "in_y_stride", "in_x_stride"},
        {"filter_group_stride", "filter_row_stride", "filter_outer_stride", "filter_middle_stride",
         "filter_inner_stride"},
        {"out_group_stride", "out_image_stride", "out_row_stride", "out_y_stride", "out_x_stride"}};
    static const char *const names[][6] = {
        {"height", "out_height", "taps_y", "start_y", "step_y", "dilation_y"},
        {"width", "out_width", "taps_x", "start_x", "step_x", "dilation_x"}};
    evi_routine_input(routine, "in", &c->in);
    evi_routine_input(routine, "filter", &c->filter);
    evi_routine_output(routine, "out", &c->out);
    evi_layer_strides(routine, strides[0], &c->in);
    evi_layer_strides(routine, strides[1], &c->filter);
    evi_layer_strides(routine, strides[2], &c->out);
    evi_routine_number(routine, "rows", c->filter.view.shape[EVI_FILTERS]);
    evi_routine_number(routine, "columns", evi_correlation_columns(c));
    evi_routine_number(routine, "channels", c->in.view.shape[EVI_CHANNELS]);
    for (int axis = 0; axis < 2; axis++) {
        const int64_t values[] = {c->in.view.shape[EVI_HEIGHT + axis],
                                  c->out.view.shape[EVI_HEIGHT + axis],
                                  taps_along(c, axis),
                                  c->start[axis],
                                  c->step[axis],
                                  c->dilation[axis]};
        for (size_t i = 0; i < EVI_COUNT(values); i++)
            evi_routine_number(routine, names[axis][i], values[i]);
    }
}

/* A temporary with a result for each part along a first axis, in which the columns are neighbours. */
static bool make_partial_sums(evi_call *call, const evcl_array *out, int64_t parts, evi_operand *partial)
{
    const int64_t *sides = out->shape;
    const evcl_shape shape = EVCL_SHAPE(parts, sides[EVI_GROUPS], sides[EVI_CHANNELS], sides[EVI_IMAGES],
                                        sides[EVI_HEIGHT], sides[EVI_WIDTH]);
    if (!evi_call_temporary(call, evi_dtype_widened(out->dtype), &shape, partial))
        return false;
    partial->view = evcl_permute_dims(partial->view, EVCL_AXES(0, 1, 3, 2, 4, 5));
    return true;
}

static bool add_partial_sums(evi_call *call, const evi_operand *partial, const evi_operand *total)
{
    const evcl_shape shape = evi_array_shape(&partial->view);
    evi_task task;
    evi_task_begin(&task, call, &shape, 1);
    const evi_ref part = evi_task_read(&task, partial, partial->view.dtype);
    evi_task_write(&task, total, evi_task_fold(&task, EVI_OP_ADD, part, EVI_ZERO));
    return evi_task_launch(&task);
}

bool evi_correlation_launch(evi_call *call, evi_correlation c)
{
    evi_correlation_form form;
    if (!c.taps_innermost)
        c.filter.view = evcl_permute_dims(c.filter.view, EVCL_AXES(0, 1, 3, 4, 2));
    if (!evi_correlation_choose(call, &c, &form))
        return false;
    const int64_t tiles = evi_correlation_tiles(&c, &form);
    const int64_t wanted = (int64_t)form.wanted_tiles * call->context->device.target.compute_units / tiles;
    const int64_t part_length =
        evi_blocks_of(form.steps, EVI_MAX(EVI_MIN(wanted, evi_correlation_terms(&c) / LEAST_PART), 1));
    const int64_t parts = evi_blocks_of(form.steps, part_length);
    const evi_operand total = {evcl_expand_dims(c.out.view, 0), c.out.buffer};
    evi_operand partial = total;
    if (parts > 1 && !make_partial_sums(call, &c.out.view, parts, &partial))
        return false;
    c.out = (evi_operand){evcl_index(partial.view, 0, 0), partial.buffer};

    evi_routine routine;
    evi_layer_begin(&routine, call, form.file, form.group_size, c.in.view.dtype);
    evi_routine_dtype(&routine, "result", c.out.view.dtype, 1);
    evi_routine_constant(&routine, "TAPS_INNERMOST", c.taps_innermost);
    evi_routine_constant(&routine, "NARROW",
                         call->context->device.target.gpu_schedule && is_narrow(&c, &partial));
    evi_routine_include(&routine, "networks/windows.cl");
    form.define(&routine, &c, &form);
    pass_arguments(&routine, &c);
    evi_routine_number(&routine, "parts", parts);
    evi_routine_number(&routine, "part_length", part_length);
    evi_routine_number(&routine, "out_part_stride", partial.view.strides[0]);
    return evi_routine_launch(&routine, tiles * parts) &&
           (parts == 1 || add_partial_sums(call, &partial, &total));
}
