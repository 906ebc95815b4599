/* The part of a product's source that does not depend on its operands, and the probe, which needs no more. */
#include "codegen/emit_product.h"

#include "base/vector.h"
#include "codegen/library.h"

enum {
    LEAST_STAGING_BYTES = 8 << 10
};

static bool on_units(const evi_product_layout *layout)
{
    return layout->instruction > EVI_INSTRUCTION_PORTABLE;
}

/* It keeps the rows of the sums on different banks. */
static int sums_padding(const evi_product_layout *layout)
{
    return on_units(layout) ? EVI_MAX(layout->width, 8) : layout->width;
}

static int sums_row_bytes(const evi_product_layout *layout)
{
    return (layout->tile.columns + sums_padding(layout)) *
           (int)evi_dtype_size(evi_product_layout_types(layout).sum);
}

int evi_product_local_bytes(const evi_product_layout *layout)
{
    const evi_product_tile *tile = &layout->tile;
    int sides = tile->rows + tile->columns + (on_units(layout) ? 0 : 2 * layout->width);
    int tiles = sides * tile->depth_bytes * evi_product_layout_types(layout).planes * tile->stages;
    return EVI_MAX(tiles, EVI_MIN(tile->rows * sums_row_bytes(layout), LEAST_STAGING_BYTES));
}

static int round_rows(const evi_product_layout *layout)
{
    int rows = layout->tile.rows;
    while (rows * sums_row_bytes(layout) > evi_product_local_bytes(layout))
        rows /= 2;
    return rows;
}

static void emit_cells(evi_text *source, const evi_product_layout *layout)
{
    const evi_product_types types = evi_product_layout_types(layout);
    const evi_c_type *sum = evi_c_type_of(types.sum);
    evi_text_printf(source, "#define TOTAL %s\n", sum->stored);
    if (types.cell_bytes < 4)
        evi_text_printf(source, "#define CELL %s\n#define CELLS uint4\n",
                        types.cell_bytes == 1 ? "uchar" : "ushort");
    else
        evi_text_printf(source, "#define CELL TOTAL\n#define CELLS %s%d\n", sum->scalar,
                        layout->width * (1 + evi_dtype_is_complex(types.sum)));
    evi_text_printf(source, "#define CELL_BYTES %d\n#define PLANES %d\n#define BFLOAT_CELLS %d\n",
                    types.cell_bytes, types.planes,
                    layout->factors == EVI_FACTORS_BFLOAT16 || layout->factors == EVI_FACTORS_SPLIT);
}

static void emit_gpu_form(evi_text *source, const evi_target *target, const evi_product_layout *layout)
{
    const evi_instruction_facts *facts = evi_instruction_describe(layout->instruction);
    bool model = on_units(layout) && target->models_matrix_units;
    bool transposes = evi_product_form_transposes(layout->instruction, layout->factors);
    emit_cells(source, layout);
    for (int s = 0; s < 2; s++)
        evi_text_printf(source, "#define %c_TILE_ALONG_TERMS %d\n", "XY"[s],
                        transposes ? layout->along_terms[s] : on_units(layout));
    evi_text_printf(
        source, "#define INSTRUCTION_%s\n#define TEAM_LANES %d\n#define NVIDIA_UNITS %d\n#define MODEL %d\n",
        facts->name, facts->team_lanes, facts->copies_async, model);
    evi_text_printf(source,
                    "#define SWIZZLED %d\n#define ALIGNMENT %d\n#define STAGES %d\n#define ASYNC %d\n",
                    on_units(layout), layout->instruction == EVI_INSTRUCTION_WGMMA && !model ? 1024 : 128,
                    layout->tile.stages, layout->async);
    evi_text_printf(source, "#define BANKS %d\n#define ROUND_ROWS %d\n#define SUMS_PADDING %d\n",
                    layout->banks, round_rows(layout), sums_padding(layout));
    evi_text_printf(source, "/* For %d resident groups. */\n",
                    layout->tile.resident); /* part of the binary */
    /* Unrolled, a model takes a CPU many seconds to compile. Rolled, PoCL 5 compiles the portable form
     * wrongly. */
    evi_text_printf(source, "#define SLOW_BARRIERS %d\n#define GPU_UNROLL %s\n", target->slow_barriers,
                    model ? "ROLLED" : "UNROLL");
    evi_library_add_file(source, "product/tiles.cl");
    if (facts->copies_async)
        evi_library_add_file(source, "product/ptx.cl");
    if (on_units(layout))
        evi_library_add_file(source, "product/cells.cl");
    if (facts->lanes_file)
        evi_library_add_file(source, facts->lanes_file);
    if (model)
        evi_library_add_file(source, "product/models.cl");
}

void evi_emit_product_form(evi_text *source, const evi_target *target, const evi_product_layout *layout)
{
    const evi_product_tile *tile = &layout->tile;
    const evi_product_types types = evi_product_layout_types(layout);
    evi_text_printf(source, "#define TILE_ROWS %d\n#define TILE_COLUMNS %d\n#define DEPTH %d\n", tile->rows,
                    tile->columns, tile->depth_bytes / types.cell_bytes);
    evi_text_printf(source, "#define TEAMS_DOWN %d\n#define TEAMS_ACROSS %d\n#define COMPLEX_SUMS %d\n",
                    tile->down, tile->across, evi_dtype_is_complex(types.sum));
    if (layout->instruction != EVI_INSTRUCTION_CPU)
        emit_gpu_form(source, target, layout);
    evi_library_add_file(source, evi_instruction_describe(layout->instruction)->form_file);
}

static void emit_probe(evi_text *source, const evi_target *target, const void *subject)
{
    const evi_product_form *form = subject;
    /* Splitting happens before the units, which just see bfloat16. */
    evi_product_layout layout = {.instruction = (uint8_t)form->instruction,
                                 .factors = (uint8_t)form->factors,
                                 .dtype = EVCL_FLOAT32,
                                 .width = 2,
                                 .along_terms = {true, false}};
    int bytes = 0;
    for (const evi_product_tile *tile = form->tiles; tile->rows; tile++) {
        layout.tile = *tile;
        bytes = EVI_MAX(bytes, evi_product_local_bytes(&layout));
    }
    layout.tile = form->tiles[0];
    layout.factors = form->factors == EVI_FACTORS_SPLIT ? EVI_FACTORS_BFLOAT16 : layout.factors;
    evi_library_add_target(source, target, evi_product_group_size(form->instruction, &layout.tile));
    evi_text_printf(source, "#define WIDTH %d\n#define MEMORY_BYTES %d\n", layout.width, bytes);
    evi_library_add_prelude(source);
    evi_emit_product_form(source, target, &layout);
    evi_library_add_file(source, "product/probe.cl");
}

evi_recipe evi_product_probe_recipe(const evi_product_form *form, const evi_target *target,
                                    uint32_t *expected)
{
    *expected = (uint32_t)form->tiles->rows * form->tiles->columns;
    return (evi_recipe){.emit = emit_probe,
                        .subject = form,
                        .buffer_count = 1,
                        .group_size = (size_t)evi_product_group_size(form->instruction, form->tiles),
                        .sm_90a_groups = evi_product_needs_sm_90a(target, form->instruction)};
}
