/* Chooses the kernel of an attention, and its blocks. */
#include "ops/networks/attention.h"

#include "launch/reducer.h"
#include "ops/networks/tiles.h"

enum {
    GPU_BLOCK = 64,
    CPU_SPAN = 256,
    MOST_LONE_QUERIES = 2
};

int64_t evi_attention_groups(const evi_attention *attention, int64_t block_queries, int64_t block_columns)
{
    const int64_t *shape = attention->arrays[EVI_ATTENDED].view.shape;
    return shape[0] * shape[1] * shape[2] * evi_blocks_of(shape[EVI_ROWS], block_queries) *
           evi_blocks_of(shape[EVI_COLUMNS], block_columns);
}

int64_t evi_attention_scale_bits(const evi_attention *attention)
{
    const union {
        double value;
        int64_t bits;
    } wide = {attention->scale};
    const union {
        float value;
        uint32_t bits;
    } narrow = {(float)attention->scale};
    return evi_attention_dtype(attention) == EVCL_FLOAT64 ? wide.bits : narrow.bits;
}

#define STRIDES(array) \
    array "_stride0", array "_stride1", array "_stride2", array "_row_stride", array "_column_stride"

bool evi_attention_add_kernel(evi_routine *routine, const evi_attention *attention, int64_t block_queries,
                              int span)
{
    static const char *const strides[][EVI_COLUMNS + 1] = {
        {STRIDES("query")}, {STRIDES("key")}, {STRIDES("value")}, {STRIDES("out")}};
    evi_routine_include(routine, "networks/attention.cl");
    evi_routine_input(routine, "query", &attention->arrays[EVI_QUERY]);
    evi_routine_input(routine, "key", &attention->arrays[EVI_KEY]);
    evi_routine_input(routine, "value", &attention->arrays[EVI_VALUE]);
    evi_routine_output(routine, "out", &attention->arrays[EVI_ATTENDED]);
    for (int i = 0; i < EVI_ATTENTION_ARRAYS; i++)
        evi_layer_strides(routine, strides[i], &attention->arrays[i]);
    evi_routine_number(routine, "heads1", evi_attention_length(attention, EVI_ATTENDED, 1));
    evi_routine_number(routine, "heads2", evi_attention_length(attention, EVI_ATTENDED, 2));
    evi_routine_number(routine, "queries", evi_attention_length(attention, EVI_QUERY, EVI_ROWS));
    evi_routine_number(routine, "keys", evi_attention_length(attention, EVI_KEY, EVI_ROWS));
    evi_routine_number(routine, "depth", evi_attention_length(attention, EVI_KEY, EVI_COLUMNS));
    evi_routine_number(routine, "width", evi_attention_length(attention, EVI_VALUE, EVI_COLUMNS));
    evi_routine_number(routine, "causal", attention->causal);
    evi_routine_number(routine, "scale_bits", evi_attention_scale_bits(attention));
    return evi_routine_launch(routine, evi_attention_groups(attention, block_queries, span));
}

static int cpu_lanes(const evi_attention *attention)
{
    return evi_attention_dtype(attention) == EVCL_FLOAT64 ? 8 : 16;
}

static void begin_on_cpu(evi_routine *routine, evi_call *call, const evi_attention *attention,
                         const char *file, int span)
{
    const evcl_dtype dtype = evi_attention_dtype(attention);
    evi_layer_begin(routine, call, file, 1, dtype);
    routine->form.with_math = true;
    evi_routine_dtype(routine, "lanes", evi_dtype_widened(dtype), cpu_lanes(attention));
    evi_routine_dtype(routine, "elements", dtype, cpu_lanes(attention));
    evi_routine_constant(routine, "VECTOR_LANES", cpu_lanes(attention));
    evi_routine_constant(routine, "SPAN", span);
    evi_routine_constant(routine, "PANEL_ROWS", 6);
    evi_routine_include(routine, "networks/panel.cl");
    evi_routine_include(routine, "networks/attention_weights.cl");
}

/* Lanes across so few queries would be mostly idle. */
static bool suits_lone_queries(const evi_attention *attention)
{
    bool suits = evi_attention_length(attention, EVI_QUERY, EVI_ROWS) <= MOST_LONE_QUERIES &&
                 evi_attention_length(attention, EVI_QUERY, EVI_COLUMNS) <= CPU_SPAN;
    for (int i = 0; i < EVI_ATTENDED; i++)
        suits = suits && attention->arrays[i].view.strides[EVI_COLUMNS] == 1 &&
                evi_attention_length(attention, i, EVI_COLUMNS) % cpu_lanes(attention) == 0;
    return suits;
}

static bool launch_lone_queries(evi_call *call, const evi_attention *attention)
{
    evi_routine routine;
    begin_on_cpu(&routine, call, attention, "networks/attention_lone.cl", CPU_SPAN);
    return evi_attention_add_kernel(&routine, attention, 1, CPU_SPAN);
}

static bool launch_by_panels(evi_call *call, evi_attention *attention)
{
    const evi_target *target = &call->context->device.target;
    const evcl_dtype number = evi_dtype_widened(evi_attention_dtype(attention));
    /* A GPU sets private memory aside for every work-item that it could run. */
    const bool roomy = target->family == EVI_FAMILY_CPU;
    const int lanes = cpu_lanes(attention), most_strips = roomy ? 4 : 1, span = roomy ? CPU_SPAN : 64;
    int64_t strips = most_strips;
    while (strips > 1 &&
           evi_attention_groups(attention, strips * lanes, span) < 4 * (int64_t)target->compute_units)
        strips /= 2;
    if (!evi_layer_convert(call, &attention->arrays[EVI_KEY], number) ||
        !evi_layer_convert(call, &attention->arrays[EVI_VALUE], number))
        return false;
    evi_routine routine;
    begin_on_cpu(&routine, call, attention, "networks/attention_cpu.cl", span);
    evi_routine_constant(&routine, "STRIPS", most_strips);
    evi_routine_number(&routine, "strips", strips);
    return evi_attention_add_kernel(&routine, attention, strips * lanes, span);
}

static bool launch_by_tiles(evi_call *call, const evi_attention *attention)
{
    evi_routine routine;
    evi_layer_begin(&routine, call, "networks/attention_gpu.cl", EVI_TILE_GROUP,
                    evi_attention_dtype(attention));
    const bool small = call->context->device.target.registers == EVI_REGISTERS_FEW;
    if (small)
        evi_routine_constant(&routine, "ITEM_ROWS", 2);
    evi_layer_add_tiles(&routine, 8);
    const int span = !small && evi_attention_length(attention, EVI_VALUE, EVI_COLUMNS) > GPU_BLOCK
                         ? 2 * GPU_BLOCK
                         : GPU_BLOCK;
    evi_routine_constant(&routine, "SPAN", span);
    return evi_attention_add_kernel(&routine, attention, small ? GPU_BLOCK / 2 : GPU_BLOCK, span);
}

bool evi_attention_launch(evi_call *call, evi_attention *attention)
{
    if (evi_attention_suits_units(call, attention))
        return evi_attention_launch_on_units(call, attention);
    if (evi_layer_has_tiles(call))
        return launch_by_tiles(call, attention);
    return suits_lone_queries(attention) ? launch_lone_queries(call, attention)
                                         : launch_by_panels(call, attention);
}
