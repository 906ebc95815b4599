#include "ops/networks/tiles.h"

#include "codegen/emit_product.h"
#include "launch/product.h"

bool evi_layer_has_tiles(const evi_call *call)
{
    const evi_target *target = &call->context->device.target;
    return target->gpu_schedule && target->gpu_group >= EVI_TILE_GROUP;
}

static evi_factors factors_of(evcl_dtype dtype)
{
    return dtype == EVCL_FLOAT64   ? EVI_FACTORS_FLOAT64
           : dtype == EVCL_FLOAT32 ? EVI_FACTORS_TF32
           : dtype == EVCL_FLOAT16 ? EVI_FACTORS_FLOAT16
                                   : EVI_FACTORS_BFLOAT16;
}

bool evi_layer_has_units(evi_call *call, evi_instruction instruction, evcl_dtype dtype)
{
    if (!evi_layer_has_tiles(call) ||
        !(evi_instruction_describe(instruction)->units >> call->context->device.target.matrix_units & 1))
        return false;
    for (int form = 0; form < evi_product_form_count; form++)
        if (evi_product_forms[form].instruction == instruction &&
            evi_product_forms[form].factors == factors_of(dtype))
            return evi_form_passes_probe(call, form);
    return false;
}

void evi_layer_add_tiles(evi_routine *routine, int runs)
{
    evi_routine_constant(routine, "TILE_RUNS", runs);
    evi_routine_include(routine, "networks/runs.cl");
    evi_routine_include(routine, "networks/tiles.cl");
}

void evi_layer_add_units(evi_routine *routine, int runs, evcl_dtype dtype)
{
    const bool modelled = routine->call->context->device.target.models_matrix_units;
    evi_routine_constant(routine, "ON_MATRIX_UNITS", 1);
    evi_routine_constant(routine, "MODEL", modelled);
    evi_routine_constant(routine, "BFLOAT_CELLS", factors_of(dtype) == EVI_FACTORS_BFLOAT16);
    evi_routine_constant(routine, "TILE_RUNS", runs);
    evi_routine_include(routine, "networks/runs.cl");
    evi_routine_include(routine, "networks/cells.cl");
    evi_routine_include(routine, "product/ptx.cl");
    evi_routine_include(routine, "product/mma.cl");
    if (modelled) {
        evi_routine_include(routine, "product/cells.cl");
        evi_routine_include(routine, "product/models.cl");
    }
    evi_routine_include(routine, "networks/warps.cl");
}

bool evi_has_whole_runs(const evcl_array *view, int axis)
{
    const int64_t run = 16 / (int64_t)evi_dtype_size(view->dtype);
    bool whole = view->strides[axis] == 1 && view->shape[axis] % run == 0;
    for (int other = 0; other < view->ndim; other++)
        whole = whole && (other == axis || view->shape[other] == 1 || view->strides[other] % run == 0);
    return whole;
}
