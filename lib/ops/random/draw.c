#include "ops/random/draw.h"

#include "codegen/tuning.h"
#include "launch/copy.h"
#include "launch/routine.h"
#include "ops/indexing/operands.h"

enum {
    CPU_BLOCKS = 4,      /* to a run: one 512-bit vector of words */
    CPU_SHARE = 1 << 10, /* pairs of runs for a work-item */
    GPU_SHARE = 4
};

void evi_order_stream(evi_call *call, const evi_operand *stream)
{
    if (stream->buffer >= 0 && stream->buffer < EVI_FIRST_VIRTUAL_BUFFER && !call->inferring)
        call->buffers.items[stream->buffer].scratch = true;
}

bool evi_take_stream(evi_call *call, const evcl_array *array, evi_operand *stream)
{
    if (!evi_call_check_array(call, "stream", array))
        return false;
    if (array->dtype != EVCL_UINT64 || !evi_array_has_shape(array, &EVCL_SHAPE(EVI_STREAM_LENGTH)))
        return evi_fail(&call->error, array->dtype != EVCL_UINT64 ? EVCL_ERROR_DTYPE : EVCL_ERROR_SHAPE,
                        "stream is %s of shape %s, but evcl_random_seed makes uint64 of shape (3,), as does "
                        "random.default_rng",
                        evcl_dtype_name(array->dtype), EVI_ARRAY_SHAPE_TEXT(array));
    if (!evi_call_input(call, "stream", array, stream) || !evi_call_writable(call, "stream", array, stream) ||
        !evi_call_check_output(call, "stream", array, EVCL_UINT64, &EVCL_SHAPE(EVI_STREAM_LENGTH)))
        return false;
    evi_order_stream(call, stream);
    return true;
}

bool evi_check_stream_apart(evi_call *call, const evi_operand *stream, const evi_operand *out)
{
    return !evi_operands_overlap(stream, out) ||
           evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "out overlaps the stream that it is drawn from");
}

static bool takes_64_bits(const evi_draw *draw)
{
    return draw->distribution == EVI_INTEGERS ? draw->span - 1 > UINT32_MAX
                                              : evi_dtype_size(draw->dtype) == 8;
}

static uint64_t unfair_products(const evi_draw *draw)
{
    if (draw->distribution != EVI_INTEGERS || !draw->span)
        return 0;
    return (takes_64_bits(draw) ? -draw->span : UINT64_C(1) << 32) % draw->span;
}

static bool fill_row(evi_call *call, const evi_operand *row, const evi_operand *stream, const evi_draw *draw,
                     int64_t blocks)
{
    const evi_target *target = &call->context->device.target;
    bool gpu = target->gpu_schedule, wide = takes_64_bits(draw);
    int run_blocks = gpu ? 1 : CPU_BLOCKS, group = gpu ? target->gpu_group : 1;
    /* A GPU's own sines and logarithms take longer than its memory. */
    bool by_series = gpu && !wide && draw->distribution == EVI_NORMAL;
    bool widens = gpu && !wide && evi_dtype_size(draw->dtype) == 8;
    int64_t share = widens ? 1 : gpu ? GPU_SHARE : CPU_SHARE, group_blocks = 2 * share * run_blocks * group;
    int64_t count = evi_array_size(&row->view), bytes = count * (int64_t)evi_dtype_size(draw->dtype);
    /* Integers wrap alike whatever their sign, so those of one size share a kernel. */
    const evi_operand values = draw->distribution == EVI_INTEGERS ? evi_as_bits(row) : *row;
    const evcl_dtype drawn = widens ? EVCL_UINT32 : values.view.dtype;
    const int lanes = run_blocks * (wide ? 2 : 4);

    evi_routine routine;
    evi_routine_begin(&routine, call,
                      widens ? "gpu/draw_widened.cl"
                      : gpu  ? "gpu/draw.cl"
                             : "cpu/draw.cl",
                      group);
    routine.form.with_math = draw->distribution == EVI_NORMAL && !by_series;
    evi_routine_constant(&routine, "UNIFORM", EVI_UNIFORM);
    evi_routine_constant(&routine, "NORMAL", EVI_NORMAL);
    evi_routine_constant(&routine, "NUMBERED", EVI_NUMBERED);
    evi_routine_constant(&routine, "DISTRIBUTION", (int32_t)draw->distribution);
    evi_routine_constant(&routine, "SHARE", (int32_t)share);
    evi_routine_constant(&routine, "WIDE", wide);
    evi_routine_constant(&routine, "BLOCKS", run_blocks);
    evi_routine_include(&routine, "item/philox.cl");
    evi_routine_constant(&routine, "BY_SERIES", by_series);
    if (by_series)
        evi_routine_template(&routine, "item/float32_series.cl", drawn, lanes);
    evi_routine_template(&routine, "item/distributions.cl", drawn, lanes);
    evi_routine_output(&routine, "row", &values);
    evi_routine_input(&routine, "state", stream);
    evi_routine_number(&routine, "state_stride", stream->view.strides[0]);
    evi_routine_number(&routine, "count", count);
    evi_routine_number(&routine, "low", (int64_t)draw->low);
    evi_routine_number(&routine, "span", (int64_t)draw->span);
    evi_routine_number(&routine, "unfair", (int64_t)unfair_products(draw));
    evi_routine_number(&routine, "bypass_caches", !gpu && evi_tuning_bypasses_caches(target, bytes));
    return evi_routine_launch(&routine, (blocks + group_blocks - 1) / group_blocks);
}

/* In a kernel of its own, since no work-item of the draw can know that the others have read the position. */
bool evi_advance_stream(evi_call *call, const evi_operand *stream, int64_t blocks)
{
    const evi_operand position = evi_part_of(stream, 0, EVI_STREAM_POSITION, 1);
    const evcl_array distance = evcl_int(blocks);
    evi_task task;
    evi_body *body = evi_task_begin(&task, call, &EVCL_SHAPE(1), 0);
    evi_ref before = evi_task_read(&task, &position, EVCL_UINT64);
    evi_task_write(&task, &position,
                   evi_body_binary(body, EVI_OP_ADD, before, evi_task_scalar(&task, &distance, EVCL_UINT64)));
    return evi_task_launch(&task);
}

bool evi_draw_into(evi_call *call, const evi_operand *out, const evi_operand *stream, const evi_draw *draw)
{
    int64_t count = evi_array_size(&out->view), per_block = takes_64_bits(draw) ? 2 : 4;
    if (count == 0)
        return true;
    int64_t blocks = (count - 1) / per_block + 1;
    bool direct = out->view.dtype == draw->dtype && evi_array_is_dense(&out->view);
    const evcl_shape shape = evi_array_shape(&out->view);
    evi_operand row = *out;
    if (!evi_check_stream_apart(call, stream, out) ||
        !(direct || evi_call_temporary(call, draw->dtype, &shape, &row)) ||
        !fill_row(call, &row, stream, draw, blocks) || !(direct || evi_copy(call, out, &row)))
        return false;
    if (!direct)
        evi_call_discard(call, row.buffer);
    return evi_advance_stream(call, stream, blocks);
}

bool evi_draw_bits(evi_call *call, const evcl_shape *shape, const evi_operand *stream, evi_operand *bits)
{
    return evi_call_temporary(call, EVCL_UINT64, shape, bits) &&
           evi_draw_into(call, bits, stream, &(evi_draw){.distribution = EVI_INTEGERS, .dtype = EVCL_UINT64});
}
