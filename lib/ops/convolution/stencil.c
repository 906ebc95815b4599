/* Tiles and arguments for clsrc/group/correlate.cl, which explains the terms. */
#include "ops/convolution/stencil.h"

#include "codegen/sizes.h"
#include "launch/routine.h"

#include <evcl/view.h>

#include <stdlib.h>

enum {
    ROWS = EVI_STENCIL_AXES - 2,
    COLUMNS = EVI_STENCIL_AXES - 1,
    STAGED_BYTES = 24 << 10, /* with the weights, within the 32 KiB of local memory that every device has */
    CHUNK = 256,             /* weights */
    TILE_ROWS = 32,          /* enough to make the rows that tiles share a small part */
    SHORT_AXIS = 16,
    BANKS = 32
};

typedef struct tiling {
    int group, units, run, width, capacity; /* what the kernel is compiled with */
    int across_bits, pitch, chunk_rows, chunk_columns;
    int64_t tiles_across, tiles_down;
} tiling;

/* Of the least power of two that holds `count`. */
static int bits_for(int64_t count)
{
    return count < 2 ? 0 : 64 - __builtin_clzll((unsigned long long)count - 1);
}

static tiling tiling_for(const evi_target *target, evcl_dtype dtype)
{
    const int size = (int)evi_dtype_size(dtype), capacity = STAGED_BYTES / size;
    if (!target->gpu_schedule)
        return (tiling){.group = 1, .units = 64, .run = 4, .width = 64 / size, .capacity = capacity};
    const int run = size == 4 ? 7 : size == 8 ? 5 : 3;
    return (tiling){.group = target->gpu_group, .units = 1, .run = run, .width = 1, .capacity = capacity};
}

static void shape_tile(tiling *t, const int64_t *lengths, const int64_t *taps)
{
    const int bits = bits_for((int64_t)t->group * t->units), unit = t->run * t->width;
    const int down_bits = taps[ROWS] == 1 ? 0 : bits_for(EVI_MIN(lengths[ROWS], TILE_ROWS));
    t->across_bits = EVI_MIN(EVI_MAX(bits - down_bits, 0), bits_for(evi_divide_up(lengths[COLUMNS], unit)));
    const int across = unit << t->across_bits, down = 1 << (bits - t->across_bits);
    t->tiles_across = evi_divide_up(lengths[COLUMNS], across);
    t->tiles_down = evi_divide_up(lengths[ROWS], down);

    /* Rows grow by whole vectors, or by what keeps neighbouring rows in different banks. */
    const int granule = t->width > 1 ? t->width : EVI_MIN(2 << t->across_bits, BANKS);
    const int spare = (t->capacity / down - across) / granule * granule;
    t->chunk_columns = (int)EVI_MIN(taps[COLUMNS], EVI_MIN(CHUNK, spare + 1));
    t->pitch = across + (int)evi_divide_up(t->chunk_columns - 1, granule) * granule;
    t->chunk_rows =
        (int)EVI_MIN(taps[ROWS], EVI_MIN(CHUNK / t->chunk_columns, t->capacity / t->pitch - down + 1));
}

/* Tiles should lie on the axes that are long and closest together in memory. */
static bool suits_tiles_better(const evi_stencil *stencil, int a, int b)
{
    const int64_t *lengths = stencil->out.view.shape, *strides = stencil->x.view.strides;
    if (lengths[a] < SHORT_AXIS || lengths[b] < SHORT_AXIS)
        return lengths[a] > lengths[b];
    return llabs(strides[a]) < llabs(strides[b]);
}

static evi_stencil in_tiling_order(const evi_stencil *given)
{
    evcl_axes order = {.count = EVI_STENCIL_AXES};
    for (int axis = 0; axis < EVI_STENCIL_AXES; axis++) {
        int at = axis;
        for (; at > 0 && suits_tiles_better(given, order.axis[at - 1], axis); at--)
            order.axis[at] = order.axis[at - 1];
        order.axis[at] = axis;
    }
    evi_stencil stencil = *given;
    stencil.out.view = evcl_permute_dims(given->out.view, order);
    stencil.x.view = evcl_permute_dims(given->x.view, order);
    stencil.weights.view = evcl_permute_dims(given->weights.view, order);
    for (int axis = 0; axis < EVI_STENCIL_AXES; axis++)
        stencil.lead[axis] = given->lead[order.axis[axis]];
    return stencil;
}

static void add_numbers(evi_routine *routine, const char *const *names, const int64_t *values, int first)
{
    for (int axis = first; axis < EVI_STENCIL_AXES; axis++)
        evi_routine_number(routine, names[axis], values[axis]);
}

#define FOR_EACH_AXIS(name) ((const char *const[]){name "0", name "1", name "2", name "3"})

static void add_operands(evi_routine *routine, const evi_stencil *stencil)
{
    evi_routine_output(routine, "out", &stencil->out);
    evi_routine_input(routine, "x", &stencil->x);
    evi_routine_input(routine, "weights", &stencil->weights);
    add_numbers(routine, FOR_EACH_AXIS("out_length"), stencil->out.view.shape, 1);
    add_numbers(routine, FOR_EACH_AXIS("out_stride"), stencil->out.view.strides, 0);
    add_numbers(routine, FOR_EACH_AXIS("length"), stencil->x.view.shape, 0);
    add_numbers(routine, FOR_EACH_AXIS("stride"), stencil->x.view.strides, 0);
    add_numbers(routine, FOR_EACH_AXIS("taps"), stencil->weights.view.shape, 0);
    add_numbers(routine, FOR_EACH_AXIS("weight_stride"), stencil->weights.view.strides, 0);
    add_numbers(routine, FOR_EACH_AXIS("lead"), stencil->lead, 0);
    evi_routine_number(routine, "border", stencil->border);
    evi_routine_number(routine, "conjugate", stencil->conjugate);
}

static void add_tiling(evi_routine *routine, const tiling *t)
{
    evi_routine_constant(routine, "UNITS", t->units);
    evi_routine_constant(routine, "RUN", t->run);
    evi_routine_constant(routine, "WIDTH", t->width);
    evi_routine_constant(routine, "CAPACITY", t->capacity);
    evi_routine_constant(routine, "CHUNK", CHUNK);
    evi_routine_number(routine, "across_bits", t->across_bits);
    evi_routine_number(routine, "pitch", t->pitch);
    evi_routine_number(routine, "chunk_rows", t->chunk_rows);
    evi_routine_number(routine, "chunk_columns", t->chunk_columns);
    evi_routine_number(routine, "tiles_across", t->tiles_across);
    evi_routine_number(routine, "tiles_down", t->tiles_down);
}

static void begin(evi_routine *routine, evi_call *call, const char *file, int group, evcl_dtype dtype)
{
    evi_routine_begin(routine, call, file, group);
    evi_routine_include(routine, "item/border.cl");
    evi_routine_dtype(routine, "value", dtype, 1);
}

bool evi_stencil_launch(evi_call *call, const evi_stencil *given)
{
    const evi_stencil stencil = in_tiling_order(given);
    const evcl_dtype dtype = stencil.out.view.dtype;
    const int64_t *lengths = stencil.out.view.shape;
    tiling t = tiling_for(&call->context->device.target, dtype);
    shape_tile(&t, lengths, stencil.weights.view.shape);

    evi_routine routine;
    begin(&routine, call, "group/correlate.cl", t.group, dtype);
    evi_routine_dtype(&routine, "values", dtype, t.width);
    evi_routine_template(&routine, "item/staged.cl", dtype, 1);
    if (t.width > 1)
        evi_routine_template(&routine, "item/staged.cl", dtype, t.width);
    add_tiling(&routine, &t);
    add_operands(&routine, &stencil);
    return evi_routine_launch(&routine, lengths[0] * lengths[1] * t.tiles_down * t.tiles_across);
}

bool evi_gather_border(evi_call *call, const evi_operand *extended, int axis, int64_t before, int64_t length,
                       evcl_border border)
{
    const evcl_array *view = &extended->view;
    const int64_t lines = evi_array_size(view) / view->shape[axis];
    const int group = call->context->device.target.gpu_group;
    if (view->shape[axis] == length)
        return true;
    evi_routine routine;
    begin(&routine, call, "group/gather_border.cl", group, view->dtype);
    evi_routine_output(&routine, "extended", extended);
    evi_routine_number(&routine, "lines", lines);
    evi_routine_number(&routine, "stride", view->strides[axis]);
    evi_routine_number(&routine, "before", before);
    evi_routine_number(&routine, "length", length);
    evi_routine_number(&routine, "after", view->shape[axis] - before - length);
    evi_routine_number(&routine, "border", border);
    return evi_routine_launch(&routine, evi_divide_up(lines, group));
}
