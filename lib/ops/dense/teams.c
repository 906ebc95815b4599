#include "ops/dense/teams.h"

#include "runtime/device/limits.h"

enum {
    VECTOR_BYTES = 32,
    PRIVATE_BYTES = 288 << 10, /* of a tile of vectors, on a CPU's stack */
    LONGEST_SIDE = 128,        /* of a tile; beyond it products are faster */
    BANKS = 32,
    ORDER_STEP = 4,      /* from one kernel that works in registers to the next */
    LARGE_TILE = 8 << 10 /* in bytes, above which a team has a work-group to itself */
};

/* Less local memory lets more work-groups run at once. Each size is a kernel of its own. */
static const struct size_class {
    int group_size, bytes;
} classes[] = {{64, 9 << 10}, {128, 18 << 10}, {256, 32000}};

static const struct size_class *const largest_class = &classes[EVI_COUNT(classes) - 1];

static int lanes_of(evcl_dtype dtype)
{
    return VECTOR_BYTES / (int)evi_dtype_size(evi_dtype_real(dtype));
}

static int tile_lanes(const evi_call *call, const evi_tile *tile)
{
    const bool widens = tile->iterates && call->context->device.target.register_bytes > VECTOR_BYTES;
    return evi_is_teamed(call) ? 1 : lanes_of(tile->dtype) * (widens ? 2 : 1);
}

static int64_t private_capacity(const evi_call *call, const evi_tile *tile)
{
    return PRIVATE_BYTES / tile_lanes(call, tile) / (int64_t)evi_dtype_size(tile->dtype);
}

/* Odd, so that a column lies in all banks. */
static int64_t pitch_of(const evi_tile *tile)
{
    return tile->columns | 1;
}

bool evi_tile_fits(const evi_call *call, const evi_tile *tile)
{
    const int64_t capacity = evi_is_teamed(call) ? largest_class->bytes / (int64_t)evi_dtype_size(tile->dtype)
                                                 : private_capacity(call, tile);
    return tile->rows <= LONGEST_SIDE && tile->columns <= LONGEST_SIDE &&
           tile->rows * pitch_of(tile) <= capacity;
}

/* The elements from one team's tile to the next. Neighbouring small teams start in different banks. */
static int64_t room_for(const evi_tile *tile, int64_t team, int64_t group_size)
{
    const int64_t elements = tile->rows * pitch_of(tile);
    if (team >= BANKS || team == group_size)
        return elements;
    return (evi_divide_up(elements, team) | 1) * team;
}

int64_t evi_tiles_begin(evi_routine *routine, evi_call *call, const char *file, const evi_tile *tile,
                        int64_t units)
{
    const evi_target *target = &call->context->device.target;
    const int64_t size = (int64_t)evi_dtype_size(tile->dtype);
    int64_t group_size = 1, team = 1, capacity = private_capacity(call, tile), each = tile_lanes(call, tile);
    if (evi_is_teamed(call)) {
        const bool few = units <= 2 * (int64_t)target->compute_units; /* so that only the latency counts */
        const struct size_class *chosen = few || target->slow_barriers ? largest_class : classes;
        while (chosen->bytes < tile->rows * pitch_of(tile) * size)
            chosen++;
        group_size = EVI_MIN(chosen->group_size, target->gpu_group);
        capacity = chosen->bytes / size;
        while (team < group_size && (few || team < EVI_MIN(tile->members, BANKS) ||
                                     group_size / team * room_for(tile, team, group_size) > capacity))
            team *= 2;
        each = EVI_MAX(group_size / team, 1);
    }
    evi_dense_begin(routine, call, file, tile->dtype, (int)group_size, tile_lanes(call, tile));
    evi_routine_constant(routine, "CAPACITY", (int32_t)capacity);
    evi_routine_include(routine, "dense/team.cl");
    evi_routine_number(routine, "units", units);
    evi_routine_number(routine, "team_bits", __builtin_ctzll((uint64_t)team));
    evi_routine_number(routine, "tile_pitch", pitch_of(tile));
    evi_routine_number(routine, "tile_room", room_for(tile, team, group_size));
    return evi_divide_up(units, each);
}

bool evi_has_registers(const evi_call *call)
{
    const evi_target *target = &call->context->device.target;
    /* AMD's and Intel's compilers spill in those kernels, already for 16 rows. */
    const bool spills = target->family == EVI_FAMILY_AMD_GPU || target->family == EVI_FAMILY_INTEL_GPU;
    return evi_is_teamed(call) && !spills && target->gpu_group >= EVI_REGISTER_GROUP;
}

int evi_register_team(int64_t order)
{
    return (int)evi_power_of_two_below(2 * EVI_MAX(order, ORDER_STEP) - 1);
}

int64_t evi_registers_begin(evi_routine *routine, evi_call *call, const char *file,
                            const evi_register_tile *tile, int64_t matrices, int64_t strips)
{
    const bool is_large = tile->team * tile->order * (int64_t)evi_dtype_size(tile->dtype) > LARGE_TILE;
    const int group_size = is_large ? EVI_MAX(tile->team, EVI_PANEL) : EVI_REGISTER_GROUP;
    const bool unrolls = !call->context->device.target.slow_barriers;
    evi_dense_begin(routine, call, file, tile->dtype, group_size, 1);
    evi_routine_constant(routine, "ORDER", (int32_t)(evi_divide_up(tile->order, ORDER_STEP) * ORDER_STEP));
    evi_routine_constant(routine, "TEAM", tile->team);
    evi_routine_constant(routine, "UNROLLS", unrolls);
    evi_routine_include(routine, "dense/registers.cl");
    evi_routine_number(routine, "units", matrices * strips);
    evi_routine_number(routine, "strips", strips);
    return evi_divide_up(matrices * strips, group_size / tile->team);
}

void evi_columns_begin(evi_routine *routine, evi_call *call, const char *file, evcl_dtype dtype, bool lone)
{
    const int group_size =
        lone && evi_is_teamed(call) ? evi_device_lone_group(&call->context->device) : evi_plain_group(call);
    const int lanes =
        evi_is_teamed(call) ? EVI_GPU_RUN : lanes_of(dtype) * (evi_dtype_is_complex(dtype) ? 1 : 2);
    evi_dense_begin(routine, call, file, dtype, group_size, lanes);
    evi_routine_include(routine, "dense/columns.cl");
}

int64_t evi_cached_columns(const evi_call *call, const evi_operand *panel)
{
    const int64_t cache = evi_is_teamed(call) ? 192 << 10 : 512 << 10;
    return evi_clamp(
        evi_power_of_two_below(cache / evi_rows(panel) / (int64_t)evi_dtype_size(panel->view.dtype)), 8,
        EVI_PANEL);
}

int64_t evi_block_columns(const evi_call *call)
{
    return call->context->device.target.family == EVI_FAMILY_CPU ? 128 : 256;
}
