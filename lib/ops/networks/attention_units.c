/* Attention on NVIDIA's matrix units: its blocks, and parts of the keys where few queries would leave the GPU
 * idle. */
#include "ops/networks/attention.h"

#include "ops/networks/tiles.h"

enum {
    GROUP = 128,
    STRIP_QUERIES = GROUP / 2,
    LONGEST_ROW = 128,
    LEAST_PART = 256 /* keys */
};

typedef struct blocks {
    bool wgmma;
    int span, strips, keys;
    int resident; /* groups on a compute unit */
} blocks;

static int64_t longest_row(const evi_attention *attention)
{
    return EVI_MAX(evi_attention_length(attention, EVI_KEY, EVI_COLUMNS),
                   evi_attention_length(attention, EVI_VALUE, EVI_COLUMNS));
}

bool evi_attention_suits_units(evi_call *call, const evi_attention *attention)
{
    /* The kernel scales a score after it has subtracted the highest. */
    return longest_row(attention) <= LONGEST_ROW && attention->scale > 0x1p-100 &&
           attention->scale < 0x1p100 &&
           evi_layer_has_units(call, EVI_INSTRUCTION_MMA, evi_attention_dtype(attention));
}

/* Measured on an H100. Ampere has 96 KiB of local memory. */
static blocks choose_blocks(evi_call *call, const evi_attention *attention)
{
    const evi_target *target = &call->context->device.target;
    const evcl_dtype dtype = evi_attention_dtype(attention);
    const bool halves = dtype != EVCL_FLOAT32;
    blocks b = {.wgmma = halves && longest_row(attention) > 32 &&
                         evi_layer_has_units(call, EVI_INSTRUCTION_WGMMA, dtype)};
    const int granule = b.wgmma ? 64 : 32;
    b.span = granule * (int)evi_blocks_of(longest_row(attention), granule);
    const bool plenty = evi_attention_length(attention, EVI_QUERY, EVI_ROWS) > STRIP_QUERIES &&
                        evi_attention_groups(attention, 2 * (int64_t)STRIP_QUERIES, b.span) >=
                            2 * (int64_t)target->compute_units;
    b.strips = (halves || !attention->causal) && b.span <= 64 && plenty ? 2 : 1;
    b.keys = halves ? 64 : b.span == LONGEST_ROW && target->matrix_units != EVI_UNITS_HOPPER ? 16 : 32;
    b.resident = b.strips * b.span <= 64 ? 3 : 2;
    return b;
}

static void begin(evi_routine *routine, evi_call *call, const evi_attention *attention, const blocks *b)
{
    const evcl_dtype dtype = evi_attention_dtype(attention);
    bool whole_runs = true;
    for (int i = 0; i < EVI_ATTENTION_ARRAYS; i++)
        whole_runs = whole_runs && evi_has_whole_runs(&attention->arrays[i].view, EVI_COLUMNS);
    evi_layer_begin(routine, call, "networks/attention_units.cl", GROUP, dtype);
    if (b->wgmma && !call->context->device.target.models_matrix_units)
        routine->form.sm_90a_groups = (uint8_t)b->resident;
    evi_routine_constant(routine, "ON_WGMMA", b->wgmma * b->resident);
    evi_routine_constant(routine, "SPAN", b->span);
    evi_routine_constant(routine, "STRIPS", b->strips);
    evi_routine_constant(routine, "KEYS", b->keys);
    evi_routine_constant(routine, "WHOLE_RUNS", whole_runs);
    evi_layer_add_units(routine, b->span * (int)evi_dtype_size(dtype) / 16, dtype);
    evi_routine_include(routine, "networks/attention_warps.cl");
    evi_routine_include(routine, b->wgmma                ? "networks/attention_wgmma.cl"
                                 : dtype == EVCL_FLOAT32 ? "networks/attention_split.cl"
                                                         : "networks/attention_mma.cl");
}

static bool join_parts(evi_call *call, const evi_attention *attention, const evi_operand *partial,
                       const evi_operand *notes)
{
    static const char *const strides[] = {"out_stride0", "out_stride1", "out_stride2", "out_row_stride",
                                          "out_column_stride"};
    const evi_operand *out = &attention->arrays[EVI_ATTENDED];
    const int64_t *shape = out->view.shape;
    evi_routine routine;
    evi_layer_begin(&routine, call, "networks/attention_join.cl", GROUP, out->view.dtype);
    evi_routine_input(&routine, "partial", partial);
    evi_routine_input(&routine, "notes", notes);
    evi_routine_output(&routine, "out", out);
    evi_layer_strides(&routine, strides, out);
    evi_routine_number(&routine, "parts", partial->view.shape[0]);
    evi_routine_number(&routine, "heads2", shape[2]);
    evi_routine_number(&routine, "queries", shape[EVI_ROWS]);
    evi_routine_number(&routine, "rows", shape[1] * shape[2] * shape[EVI_ROWS]);
    evi_routine_number(&routine, "width", shape[EVI_COLUMNS]);
    evi_routine_number(&routine, "scale_bits", evi_attention_scale_bits(attention));
    return evi_routine_launch(&routine, evi_blocks_of(evi_array_size(&out->view), GROUP));
}

/* The first axis of the heads, which is spare, runs through the parts. */
static bool launch_in_parts(evi_call *call, const evi_attention *attention, const blocks *b,
                            int64_t part_keys)
{
    evi_attention split = *attention;
    evi_operand *partial = &split.arrays[EVI_ATTENDED], notes;
    evcl_shape shape = evi_array_shape(&partial->view);
    shape.dims[0] = evi_blocks_of(evi_attention_length(attention, EVI_KEY, EVI_ROWS), part_keys);
    if (!evi_call_temporary(call, evi_attention_dtype(attention), &shape, partial))
        return false;
    shape.dims[EVI_COLUMNS] = 2;
    if (!evi_call_temporary(call, EVCL_FLOAT32, &shape, &notes))
        return false;
    for (int i = 0; i < EVI_ATTENDED; i++)
        split.arrays[i].view.strides[0] =
            i == EVI_QUERY ? 0 : part_keys * split.arrays[i].view.strides[EVI_ROWS];
    evi_routine routine;
    begin(&routine, call, &split, b);
    evi_routine_constant(&routine, "IN_PARTS", 1);
    evi_routine_output(&routine, "notes", &notes);
    evi_routine_number(&routine, "part_keys", part_keys);
    return evi_attention_add_kernel(&routine, &split, (int64_t)b->strips * STRIP_QUERIES, b->span) &&
           join_parts(call, attention, partial, &notes);
}

bool evi_attention_launch_on_units(evi_call *call, const evi_attention *attention)
{
    const blocks b = choose_blocks(call, attention);
    const int64_t queries = (int64_t)b.strips * STRIP_QUERIES,
                  keys = evi_attention_length(attention, EVI_KEY, EVI_ROWS);
    const int64_t slots = (int64_t)b.resident * call->context->device.target.compute_units;
    /* The parts' results take less memory than the values. */
    const int64_t least = EVI_MAX(LEAST_PART, 4 * evi_attention_length(attention, EVI_QUERY, EVI_ROWS));
    const int64_t parts = EVI_MIN(slots / evi_attention_groups(attention, queries, b.span), keys / least);
    if (parts > 1 && !attention->causal && evi_attention_length(attention, EVI_ATTENDED, 0) == 1)
        return launch_in_parts(call, attention, &b, evi_blocks_of(keys, parts * b.keys) * b.keys);
    evi_routine routine;
    begin(&routine, call, attention, &b);
    return evi_attention_add_kernel(&routine, attention, queries, b.span);
}
