/* Rows that one work-group can take are sorted by one kernel. Longer ones take a pass for each byte of the
 * key, from the lowest: count the digits of each chunk, sum the counts, and scatter. */
#include "ops/sorting/radix.h"

#include "codegen/sizes.h"
#include "codegen/tuning.h"
#include "launch/routine.h"
#include "ops/sorting/keys.h"

enum {
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
    CPU_SHORT_ROW = 128,      /* up to here comparing all pairs beats counting digits */
    CPU_NETWORK_ROW = 2048,   /* up to here a network beats four passes */
    CPU_CACHED_ROW = 1 << 16, /* not worth sharing among cores */
    GPU_ROW_ITEMS = 9,
    GPU_LONG_ROW_ITEMS = 17,
    GPU_SLICE = 8,                  /* counts that are worth a work-item */
    CHUNK_STEP = 1 << 13,           /* whole tiles */
    SHORTEST_CHUNK_BYTES = 1 << 15, /* keeps the table of counts under a tenth of the data */
    LONGEST_CHUNK = 1 << 30
};

typedef struct chunking {
    int64_t chunks, length;
    evi_operand table;
} chunking;

static const evi_target *target_of(const evi_radix_sort *sort)
{
    return &sort->call->context->device.target;
}

static int64_t wanted_groups(const evi_target *target)
{
    return (int64_t)target->compute_units * evi_tuning_of(target)->sort_groups_per_unit;
}

evi_radix_sort evi_radix_describe(evi_call *call, const evcl_array *keys, bool descending)
{
    int64_t length = keys->shape[keys->ndim - 1];
    return (evi_radix_sort){.call = call,
                            .rows = evi_array_size(keys) / length,
                            .length = length,
                            .key_dtype = keys->dtype,
                            .descending = descending,
                            .bits = 8 * (int)evi_dtype_size(keys->dtype)};
}

/* Elements for each work-item of gpu/sort_rows.cl. Odd numbers spread them over the banks of local memory, of
 * which only narrow keys leave room for the larger. */
static int row_items(const evi_radix_sort *sort)
{
    bool needs_more = sort->length > (int64_t)target_of(sort)->gpu_group * GPU_ROW_ITEMS;
    return needs_more && evi_dtype_size(sort->key_dtype) <= 4 ? GPU_LONG_ROW_ITEMS : GPU_ROW_ITEMS;
}

static bool takes_whole_rows(const evi_radix_sort *sort)
{
    const evi_target *target = target_of(sort);
    if (target->gpu_schedule)
        return sort->length <= (int64_t)target->gpu_group * row_items(sort);
    return sort->length <= CPU_CACHED_ROW ||
           (sort->length <= LONGEST_CHUNK && sort->rows >= wanted_groups(target));
}

evi_sort_route evi_radix_route(const evi_radix_sort *sort)
{
    if (!takes_whole_rows(sort))
        return sort->bits == DIGIT_BITS ? EVI_SORT_APART : EVI_SORT_BY_SPARE;
    return target_of(sort)->gpu_schedule || sort->length <= CPU_SHORT_ROW ? EVI_SORT_DIRECT
                                                                          : EVI_SORT_BY_SPARE;
}

/* If the elements of an output leave no gaps, their memory as a C-order array of the same shape. */
static bool as_dense(const evi_operand *out, evi_operand *dense)
{
    const evcl_shape shape = evi_array_shape(&out->view);
    int64_t item_size = (int64_t)evi_dtype_size(out->view.dtype);
    evi_range extent;
    evi_array_extent(&out->view, &extent);
    *dense = (evi_operand){evi_dense_layout(out->view.dtype, &shape), out->buffer};
    dense->view.offset = extent.begin / item_size;
    return extent.end - extent.begin == evi_array_size(&out->view) * item_size;
}

bool evi_radix_place(const evi_radix_sort *sort, evi_sort_column *column, const evi_operand *out,
                     evcl_dtype dtype, bool wants_spare)
{
    const evcl_shape shape = evi_array_shape(&out->view);
    evi_operand own_memory;
    bool usable = out->view.dtype == dtype && as_dense(out, &own_memory);
    bool is_result = usable && evi_array_is_dense(&out->view);
    if (is_result)
        column->result = *out;
    else if (!evi_call_temporary(sort->call, dtype, &shape, &column->result))
        return false;
    evi_sort_route route = evi_radix_route(sort);
    if (route != EVI_SORT_BY_SPARE && !(route == EVI_SORT_APART && wants_spare))
        column->spare = column->result;
    else if (usable && !is_result)
        column->spare = own_memory;
    else if (!evi_call_temporary(sort->call, dtype, &shape, &column->spare))
        return false;
    column->source = route == EVI_SORT_APART ? column->spare : column->result;
    return true;
}

void evi_radix_discard(const evi_radix_sort *sort, const evi_sort_column *column, const evi_operand *out)
{
    if (column->result.buffer != out->buffer)
        evi_call_discard(sort->call, column->result.buffer);
    if (column->spare.buffer != out->buffer)
        evi_call_discard(sort->call, column->spare.buffer);
}

static void add_bits(evi_routine *routine, const char *name, const evi_operand *operand, bool written)
{
    const evi_operand bits = evi_as_bits(operand);
    (written ? evi_routine_output : evi_routine_input)(routine, name, &bits);
}

static void begin_routine(evi_routine *routine, const evi_radix_sort *sort, const char *cpu_file,
                          const char *gpu_file, int first_bit)
{
    const evi_target *target = target_of(sort);
    evi_routine_begin(routine, sort->call, target->gpu_schedule ? gpu_file : cpu_file,
                      target->gpu_schedule ? target->gpu_group : 1);
    evi_routine_keys(routine, sort->key_dtype, sort->descending);
    evi_routine_number(routine, "first_bit", first_bit);
    evi_routine_number(routine, "length", sort->length);
}

/* Without values the keys stand in for them. */
static const evi_sort_column *value_column(const evi_radix_sort *sort)
{
    return sort->has_values ? &sort->values : &sort->keys;
}

/* Each pair is an operand of the keys and one of the values. */
static void add_columns(evi_routine *routine, const evi_radix_sort *sort, const evi_operand *const from[2],
                        const evi_operand *const to[2])
{
    evi_routine_constant(routine, "HAS_VALUES", sort->has_values);
    evi_routine_dtype(routine, "VALUE", evi_as_bits(from[1]).view.dtype, 1);
    add_bits(routine, "keys", from[0], false);
    add_bits(routine, "values", from[1], false);
    add_bits(routine, "sorted_keys", to[0], true);
    add_bits(routine, "sorted_values", to[1], true);
}

bool evi_radix_can_clear_digits(const evi_radix_sort *sort)
{
    return target_of(sort)->gpu_schedule;
}

/* Of the keys that a kernel writes. */
static int64_t kept_bits(const evi_radix_sort *sort, bool is_last)
{
    return sort->clears_digits && is_last ? (INT64_C(1) << sort->first_bit) - 1 : -1;
}

static bool sort_whole_rows(const evi_radix_sort *sort)
{
    const evi_target *target = target_of(sort);
    const evi_sort_column *keys = &sort->keys, *values = value_column(sort);
    evi_routine routine;
    begin_routine(&routine, sort, "cpu/sort_rows.cl", "gpu/sort_rows.cl", sort->first_bit);
    add_columns(&routine, sort, (const evi_operand *const[]){&keys->source, &values->source},
                (const evi_operand *const[]){&keys->result, &values->result});
    int64_t rows_per_group;
    if (target->gpu_schedule) {
        rows_per_group = target->gpu_group / evi_divide_up(sort->length, row_items(sort));
        evi_routine_constant(&routine, "ITEMS", row_items(sort));
        evi_routine_number(&routine, "kept_bits", kept_bits(sort, true));
    } else {
        rows_per_group = evi_divide_up(sort->rows, wanted_groups(target));
        evi_routine_dtype(&routine, "OFFSET", EVCL_UINT32, 1);
        evi_routine_include(&routine, "cpu/digits.cl");
        if (!sort->has_values && evi_dtype_size(sort->key_dtype) <= 4) {
            evi_routine_constant(&routine, "NETWORK_ROW", sort->bits == 32 ? CPU_NETWORK_ROW : CPU_SHORT_ROW);
            evi_routine_include(&routine, "cpu/sort_network.cl");
        }
        evi_routine_constant(&routine, "SHORT_ROW", CPU_SHORT_ROW);
        evi_routine_constant(&routine, "CACHED_ROW", CPU_CACHED_ROW);
        evi_routine_number(&routine, "passes", sort->bits / DIGIT_BITS);
        add_bits(&routine, "spare_keys", &keys->spare, true);
        add_bits(&routine, "spare_values", &values->spare, true);
    }
    evi_routine_number(&routine, "rows", sort->rows);
    evi_routine_number(&routine, "rows_per_group", rows_per_group);
    return evi_routine_launch(&routine, evi_divide_up(sort->rows, rows_per_group));
}

/* On the GPU a row of one chunk is counted by the work-group that scatters it. */
static bool needs_table(const evi_radix_sort *sort, const chunking *cut)
{
    return cut->chunks > 1 || !target_of(sort)->gpu_schedule;
}

static bool cut_into_chunks(const evi_radix_sort *sort, chunking *cut)
{
    const evi_target *target = target_of(sort);
    int64_t groups = wanted_groups(target);
    int64_t length = evi_divide_up(sort->length, evi_divide_up(groups, sort->rows));
    length = EVI_MAX(length, SHORTEST_CHUNK_BYTES / (int64_t)evi_dtype_size(sort->key_dtype));
    cut->length = EVI_MIN(evi_divide_up(length, CHUNK_STEP) * CHUNK_STEP, LONGEST_CHUNK);
    cut->chunks = evi_divide_up(sort->length, cut->length);
    const evcl_shape shape = EVCL_SHAPE(needs_table(sort, cut) ? sort->rows : 1, cut->chunks + 1, DIGITS);
    return evi_call_temporary(sort->call, sort->length > UINT32_MAX ? EVCL_UINT64 : EVCL_UINT32, &shape,
                              &cut->table);
}

static void add_table(evi_routine *routine, const chunking *cut)
{
    evi_routine_dtype(routine, "OFFSET", cut->table.view.dtype, 1);
    evi_routine_constant(routine, "OFFSET_BYTES", (int32_t)evi_dtype_size(cut->table.view.dtype));
    evi_routine_output(routine, "table", &cut->table);
    evi_routine_number(routine, "chunks", cut->chunks);
}

static void add_chunks(evi_routine *routine, const evi_radix_sort *sort, const chunking *cut)
{
    add_table(routine, cut);
    evi_routine_number(routine, "chunk_length", cut->length);
    if (target_of(sort)->gpu_schedule)
        evi_routine_include(routine, EVI_SUB_GROUP_FILE);
    evi_routine_include(routine, target_of(sort)->gpu_schedule ? "group/digits.cl" : "cpu/digits.cl");
}

static bool count_digits(const evi_radix_sort *sort, const chunking *cut, const evi_operand *keys,
                         int first_bit)
{
    evi_routine routine;
    begin_routine(&routine, sort, "cpu/sort_count.cl", "gpu/sort_count.cl", first_bit);
    add_chunks(&routine, sort, cut);
    add_bits(&routine, "keys", keys, false);
    return evi_routine_launch(&routine, sort->rows * cut->chunks);
}

/* A CPU has so few chunks that each work-item sums the counts for itself. */
static bool sum_counts(const evi_radix_sort *sort, const chunking *cut)
{
    const evi_target *target = target_of(sort);
    if (!target->gpu_schedule)
        return true;
    const int64_t team = evi_clamp(evi_power_of_two_below(cut->chunks / GPU_SLICE), 1, target->gpu_group);
    evi_routine routine;
    evi_routine_begin(&routine, sort->call, "gpu/sort_offsets.cl", target->gpu_group);
    evi_routine_number(&routine, "team", team);
    add_table(&routine, cut);
    return evi_routine_launch(&routine, sort->rows * DIGITS * team / target->gpu_group);
}

static bool scatter(const evi_radix_sort *sort, const chunking *cut, const evi_operand *const from[2],
                    const evi_operand *const to[2], int first_bit)
{
    evi_routine routine;
    begin_routine(&routine, sort, "cpu/sort_scatter.cl", "gpu/sort_scatter.cl", first_bit);
    add_columns(&routine, sort, from, to);
    evi_routine_constant(&routine, "CROWDED", true);
    if (target_of(sort)->gpu_schedule) {
        const bool is_last = first_bit + DIGIT_BITS == sort->first_bit + sort->bits;
        evi_routine_number(&routine, "kept_bits", kept_bits(sort, is_last));
    }
    add_chunks(&routine, sort, cut);
    return evi_routine_launch(&routine, sort->rows * cut->chunks);
}

bool evi_radix_launch(const evi_radix_sort *sort)
{
    if (takes_whole_rows(sort))
        return sort_whole_rows(sort);
    chunking cut;
    if (!cut_into_chunks(sort, &cut))
        return false;
    const evi_sort_column *keys = &sort->keys, *values = value_column(sort);
    const evi_operand *const sources[] = {&keys->source, &values->source};
    const evi_operand *const targets[2][2] = {{&keys->result, &values->result},
                                              {&keys->spare, &values->spare}};
    const evi_operand *const *from = sources;
    for (int left = sort->bits / DIGIT_BITS - 1, bit = sort->first_bit; left >= 0;
         left--, bit += DIGIT_BITS) {
        if (needs_table(sort, &cut) && !(count_digits(sort, &cut, from[0], bit) && sum_counts(sort, &cut)))
            return false;
        if (!scatter(sort, &cut, from, targets[left % 2], bit))
            return false;
        from = targets[left % 2];
    }
    evi_call_discard(sort->call, cut.table.buffer);
    return true;
}
