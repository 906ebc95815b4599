/* A product by clsrc/linalg/tiles.cl, in one launch for a whole batch. It serves integers and small matrices.
 */
#include "ops/linalg/product.h"

#include "codegen/sizes.h"
#include "launch/routine.h"

#include <evcl/view.h>

enum {
    TILE_ROWS = 4,
    GPU_TILE_COLUMNS = 4,
    CPU_TILE_BYTES = 64, /* in each row */
    MOST_LANES = 16,
    GPU_GROUP = 64,
    CPU_ITEMS_PER_CORE = 8,
    LEAST_CPU_SHARE = 1 << 12 /* steps of a tile that are worth another work-item */
};

static bool takes_any_layout(const evi_call *call, const evi_operand *operand)
{
    (void)call;
    (void)operand;
    return true;
}

/* With two batch axes. Signed integers wrap as unsigned ones do, and so share their kernels. */
static evi_operand for_kernel(const evi_operand *operand)
{
    evi_operand result = *operand;
    while (result.view.ndim < 4)
        result.view = evcl_expand_dims(result.view, 0);
    if (evi_dtype_is_integer(result.view.dtype))
        result.view.dtype = evi_dtype_of(EVI_KIND_UNSIGNED, evi_dtype_size(result.view.dtype));
    return result;
}

static void add_strides(evi_routine *routine, const evi_operand *operand, const char *const names[4])
{
    for (int axis = 0; axis < 4; axis++)
        evi_routine_number(routine, names[axis], operand->view.strides[axis]);
}

#define STRIDES_OF(array) \
    ((const char *const[]){array "_outer", array "_inner", array "_row", array "_column"})

static bool multiply_tiles(const evi_product *product)
{
    const evi_target *target = &product->call->context->device.target;
    const evi_operand x = for_kernel(&product->x), y = for_kernel(&product->y),
                      out = for_kernel(&product->out);
    const int64_t *shape = out.view.shape, terms = evi_columns(&x);
    evcl_dtype dtype = out.view.dtype;
    bool gpu = target->gpu_schedule;
    int lanes = gpu ? GPU_TILE_COLUMNS : EVI_MIN(CPU_TILE_BYTES / (int)evi_dtype_size(dtype), MOST_LANES);
    int group = gpu ? EVI_MIN(target->gpu_group, GPU_GROUP) : 1;
    int64_t tiles = shape[0] * shape[1] * evi_divide_up(shape[2], TILE_ROWS) * evi_divide_up(shape[3], lanes);
    int64_t share = gpu ? 1
                        : EVI_MAX(evi_divide_up(tiles, (int64_t)CPU_ITEMS_PER_CORE * target->compute_units),
                                  LEAST_CPU_SHARE / terms);
    evi_routine routine;
    evi_routine_begin(&routine, product->call, "linalg/tiles.cl", group);
    evi_routine_dtype(&routine, "element", dtype, 1);
    evi_routine_dtype(&routine, "strip", dtype, lanes);
    evi_routine_constant(&routine, "TILE_ROWS", TILE_ROWS);
    evi_routine_constant(&routine, "TILE_COLUMNS", lanes);
    evi_routine_constant(&routine, "LOGICAL", dtype == EVCL_BOOL);
    evi_routine_input(&routine, "x", &x);
    evi_routine_input(&routine, "y", &y);
    evi_routine_output(&routine, "out", &out);
    add_strides(&routine, &x, STRIDES_OF("x"));
    add_strides(&routine, &y, STRIDES_OF("y"));
    add_strides(&routine, &out, STRIDES_OF("out"));
    evi_routine_number(&routine, "inner_count", shape[1]);
    evi_routine_number(&routine, "rows", shape[2]);
    evi_routine_number(&routine, "columns", shape[3]);
    evi_routine_number(&routine, "terms", terms);
    evi_routine_number(&routine, "tiles", tiles);
    evi_routine_number(&routine, "share", share);
    return evi_routine_launch(&routine, evi_divide_up(tiles, share * group));
}

const evi_product_method evi_by_tiles = {.batch_axes = 2, .takes = takes_any_layout, .run = multiply_tiles};
