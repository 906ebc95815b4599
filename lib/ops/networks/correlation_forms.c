/* The kernels of a correlation, and which serves which shapes. */
#include "ops/networks/correlation.h"

#include "launch/reducer.h"
#include "ops/indexing/operands.h"
#include "ops/networks/tiles.h"

#include <evcl/view.h>

#include <stdlib.h>

enum {
    CPU_LANES = 16,
    CPU_ROWS = 192,
    TILE_RUNS = 8,
    FEWEST_TILED = 5, /* filters in a group */
    LONGEST_UNROLLED = 7,
    FEWEST_READS_TO_COPY = 8
};

static bool continues(const evcl_array *view, int axis, int64_t stride)
{
    return view->shape[axis] == 1 || view->strides[axis] == stride;
}

static void define_panels(evi_routine *routine, const evi_correlation *c, const evi_correlation_form *form)
{
    const evcl_array *in = &c->in.view, *filter = &c->filter.view;
    int64_t lowest = 0, highest = 0;
    for (int axis = EVI_IMAGES; axis < in->ndim; axis++)
        *(in->strides[axis] < 0 ? &lowest : &highest) += (in->shape[axis] - 1) * in->strides[axis];
    evi_routine_dtype(routine, "lanes", filter->dtype, CPU_LANES);
    evi_routine_dtype(routine, "elements", in->dtype, CPU_LANES);
    evi_routine_dtype(routine, "results", c->out.view.dtype, CPU_LANES);
    evi_routine_constant(routine, "TILE_ROWS", form->tile_rows);
    evi_routine_constant(routine, "PANEL_ROWS",
                         filter->shape[EVI_FILTERS] == 1 ? 1
                         : filter->dtype == EVCL_FLOAT64 ? 3
                                                         : 6);
    evi_routine_include(routine, "networks/panel.cl");
    evi_routine_number(routine, "lowest", lowest);
    evi_routine_number(routine, "highest", highest);
    evi_routine_number(routine, "stretch", form->tile_columns);
    evi_routine_number(routine, "planes_follow",
                       continues(filter, EVI_OUTER, filter->shape[EVI_MIDDLE] * filter->shape[EVI_INNER]));
}

static bool choose_panels(evi_call *call, evi_correlation *c, evi_correlation_form *form)
{
    const evcl_array *filter = &c->filter.view;
    const evcl_dtype number = evi_dtype_widened(filter->dtype);
    *form = (evi_correlation_form){
        "networks/correlation_cpu.cl", 1, CPU_ROWS, 16 * CPU_LANES, 8, filter->shape[EVI_OUTER],
        .define = define_panels};
    while (form->tile_columns > CPU_LANES &&
           evi_correlation_tiles(c, form) < 32 * (int64_t)call->context->device.target.compute_units)
        form->tile_columns /= 2;
    return (filter->dtype == number && continues(filter, EVI_INNER, 1) &&
            continues(filter, EVI_MIDDLE, filter->shape[EVI_INNER])) ||
           evi_set_aside(call, &c->filter, number);
}

static void define_direct(evi_routine *routine, const evi_correlation *c, const evi_correlation_form *form)
{
    const int64_t *shape = c->filter.view.shape;
    const bool unrolled = shape[EVI_INNER] == 1 && shape[EVI_MIDDLE] <= LONGEST_UNROLLED;
    evi_routine_constant(routine, "TILE_COLUMNS", form->tile_columns);
    evi_routine_constant(routine, "FEW_TAPS", unrolled ? (int32_t)shape[EVI_MIDDLE] : 0);
    evi_routine_constant(routine, "FEW_CHANNELS", unrolled);
}

static void define_teams(evi_routine *routine, const evi_correlation *c, const evi_correlation_form *form)
{
    (void)c;
    evi_routine_constant(routine, "TILE_COLUMNS", form->tile_columns);
}

static void choose_untiled(const evi_call *call, const evi_correlation *c, evi_correlation_form *form)
{
    const int group = call->context->device.target.gpu_group;
    if (c->taps_innermost)
        *form = (evi_correlation_form){
            "networks/correlation_teams.cl", group, 1, 9, 8, evi_blocks_of(evi_correlation_terms(c), group),
            .define = define_teams};
    else
        *form = (evi_correlation_form){
            "networks/correlation_direct.cl", group, 1, 4 * group, 2, c->filter.view.shape[EVI_OUTER],
            .define = define_direct};
}

static bool has_channels_last(const evcl_array *in)
{
    return in->shape[EVI_CHANNELS] > 1 && llabs(in->strides[EVI_CHANNELS]) < llabs(in->strides[EVI_WIDTH]);
}

static void define_tiles(evi_routine *routine, const evi_correlation *c, const evi_correlation_form *form)
{
    const evcl_array *in = &c->in.view;
    const bool as_stored = form->run * evi_dtype_size(in->dtype) == 16;
    evi_routine_constant(routine, "TILE_ROWS", form->tile_rows);
    evi_routine_constant(routine, "TILE_COLUMNS", form->tile_columns);
    evi_routine_constant(routine, "TERMS_ADJACENT", c->taps_innermost || has_channels_last(in));
    evi_routine_constant(routine, "WHOLE_FILTER_RUNS",
                         as_stored && evi_has_whole_runs(&c->filter.view, EVI_INNER));
    evi_routine_constant(routine, "WHOLE_INPUT_RUNS",
                         as_stored && !c->taps_innermost && evi_has_whole_runs(in, EVI_CHANNELS));
    if (form->on_units)
        evi_layer_add_units(routine, TILE_RUNS, in->dtype);
    else
        evi_layer_add_tiles(routine, TILE_RUNS);
    evi_routine_include(routine, "networks/correlation_tiles.cl");
}

/* The matrix units outrun loads of single halves, so an input that they read often is worth a copy. */
static bool put_channels_last(evi_call *call, evi_correlation *c, const evi_correlation_form *form)
{
    const int64_t *filter = c->filter.view.shape;
    const int64_t reads =
        filter[EVI_OUTER] * filter[EVI_MIDDLE] * evi_blocks_of(filter[EVI_FILTERS], form->tile_rows);
    if (filter[EVI_INNER] % form->run || evi_has_whole_runs(&c->in.view, EVI_CHANNELS) ||
        reads / c->step[0] / c->step[1] < FEWEST_READS_TO_COPY)
        return true;
    c->in.view = evcl_permute_dims(c->in.view, EVCL_AXES(0, 1, 3, 4, 2));
    if (!evi_set_aside(call, &c->in, c->in.view.dtype))
        return false;
    c->in.view = evcl_permute_dims(c->in.view, EVCL_AXES(0, 1, 4, 2, 3));
    return true;
}

static bool choose_tiles(evi_call *call, evi_correlation *c, evi_correlation_form *form)
{
    const evcl_array *filter = &c->filter.view;
    const evcl_dtype dtype = filter->dtype;
    const bool few_registers = call->context->device.target.registers == EVI_REGISTERS_FEW;
    if (evi_layer_has_units(call, EVI_INSTRUCTION_MMA, dtype))
        *form = (evi_correlation_form){"networks/correlation_mma.cl", 128, 64, 64, 4, .on_units = true};
    else
        *form = (evi_correlation_form){"networks/correlation_gpu.cl",
                                       EVI_TILE_GROUP,
                                       64,
                                       few_registers ? 64 : 128,
                                       2,
                                       .on_units = false};
    form->define = define_tiles;
    form->run = 16 / (int)evi_dtype_size(form->on_units ? dtype : evi_dtype_widened(dtype));
    form->steps = evi_blocks_of(filter->shape[EVI_OUTER] * filter->shape[EVI_MIDDLE] *
                                    evi_blocks_of(filter->shape[EVI_INNER], form->run),
                                TILE_RUNS);
    return c->taps_innermost ||
           ((continues(filter, EVI_INNER, 1) || evi_set_aside(call, &c->filter, dtype)) &&
            (!form->on_units || dtype == EVCL_FLOAT32 || put_channels_last(call, c, form)));
}

bool evi_correlation_choose(evi_call *call, evi_correlation *c, evi_correlation_form *form)
{
    if (!call->context->device.target.gpu_schedule)
        return choose_panels(call, c, form);
    if (evi_layer_has_tiles(call) && c->filter.view.shape[EVI_FILTERS] >= FEWEST_TILED)
        return choose_tiles(call, c, form);
    choose_untiled(call, c, form);
    return true;
}
