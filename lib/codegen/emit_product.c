#include "codegen/emit_product.h"

#include "base/vector.h"
#include "codegen/arguments.h"
#include "codegen/emit.h"
#include "codegen/library.h"

#include <string.h>

enum {
    KEY_MARKER = UINT8_MAX - 1 /* tells the key from those of routines and of other kernels */
};

/* The type name_t, and MACRO(f) for the library's function f of it. */
static void emit_alias(evi_text *source, const char *name, const char *macro, evcl_dtype dtype, int lanes)
{
    evi_text_printf(source, "typedef %sx%d %s_t;\n", evcl_dtype_name(dtype), lanes, name);
    if (macro)
        evi_text_printf(source, "#define %s(function) function##_%sx%d\n", macro, evcl_dtype_name(dtype),
                        lanes);
}

static void emit_types(evi_text *source, const evi_product_layout *layout)
{
    const evi_product_types types = evi_product_layout_types(layout);
    const char *part = evi_c_type_of(types.sum)->scalar;
    emit_alias(source, "factor", "FACTOR", types.factor, layout->width);
    emit_alias(source, "sum", "SUM", types.sum, layout->width);
    emit_alias(source, "single_sum", NULL, types.sum, 1);
    evi_text_printf(source, "#define SUM_PART %s\n#define SUM_PARTS %s%d\n", part, part, layout->width);
    evi_text_printf(source, "#define X_ALONG_TERMS %d\n", layout->along_terms[0]);
}

static void emit_operand(evi_text *source, const evi_product_kernel *product, int s, const char *path)
{
    static const char *const macros[] = {
        "OWN",       "INPUT",   "OWN_TYPE",       "OWN_STORED",      "OWN_STREAM",          "OWN_AXIS",
        "OWN_SIDES", "OWN_RAW", "OWN_CONTIGUOUS", "OWN_ALONG_TERMS", "OWN_TILE_ALONG_TERMS"};
    const evi_product_layout *layout = &product->layout;
    const evcl_dtype dtype = product->kernel->streams[s].dtype;
    evi_text_printf(source, "#define OWN(name) name##_%c\n#define INPUT(function) function##_%sx%d\n",
                    "xy"[s], evcl_dtype_name(dtype), layout -> width);
    evi_text_printf(source, "#define OWN_TYPE %sx%d\n#define OWN_STORED %s\n#define OWN_STREAM %d\n",
                    evcl_dtype_name(dtype), layout->width, evi_c_type_of(dtype)->stored, s);
    evi_text_printf(source, "#define OWN_AXIS %s_AXIS\n#define OWN_SIDES TILE_%sS\n", s ? "COLUMN" : "ROW",
                    s ? "COLUMN" : "ROW");
    evi_text_printf(source, "#define OWN_RAW %d\n#define OWN_CONTIGUOUS %d\n#define OWN_ALONG_TERMS %d\n",
                    product->kernel->body.nodes[product->factors[s]].op == EVI_OP_LEFT, layout->contiguous[s],
                    layout->along_terms[s]);
    evi_text_printf(source, "#define OWN_TILE_ALONG_TERMS %s_TILE_ALONG_TERMS\n", s ? "Y" : "X");
    evi_library_add_file(source, path);
    for (size_t i = 0; i < EVI_COUNT(macros); i++)
        evi_text_printf(source, "#undef %s\n", macros[i]);
}

static void emit_gpu_skeleton(evi_text *source, const evi_product_kernel *product)
{
    const evi_kernel *kernel = product->kernel;
    evi_text_printf(source, "#define MEMORY_BYTES %d\n#define EACH_ALIGNED(DO)",
                    evi_product_local_bytes(&product->layout));
    for (int s = 0; s < kernel->form.stream_count; s++)
        if (kernel->streams[s].access == EVI_ACCESS_ALIGNED)
            evi_text_printf(source, " DO(%d)", s);
    evi_text_add(source, "\n");
    if (product->layout.factors == EVI_FACTORS_SPLIT)
        evi_library_add_file(source, "product/split.cl");
    evi_library_add_file(source, "product/gpu_vectors.cl");
    for (int s = 0; s < 2; s++)
        emit_operand(source, product, s, "product/gpu_operand.cl");
    evi_library_add_file(source, "product/gpu_terms.cl");
    evi_library_add_file(source, "product/gpu.cl");
}

static void emit_product(evi_text *source, const evi_target *target, const void *subject)
{
    const evi_product_kernel *product = subject;
    const evi_product_layout *layout = &product->layout;
    const evi_kernel *kernel = product->kernel;
    const evcl_dtype sum = evi_product_layout_types(layout).sum;
    size_t start = source->length;
    evi_library_add_target(source, target, evi_product_group_size(layout->instruction, &layout->tile));
    evi_emit_preamble(source, target, kernel);
    evi_emit_callees(source, kernel);
    emit_types(source, layout);
    for (int s = 0; s < 2; s++)
        evi_emit_mapping(source, kernel, s ? "map_y" : "map_x", kernel->streams[s].dtype,
                         product->factors[s]);
    evi_emit_finish(source, kernel, sum);
    evi_library_add_file(source, "product/axes.cl");
    evi_emit_product_form(source, target, layout);
    if (layout->instruction == EVI_INSTRUCTION_CPU) {
        for (int s = 0; s < 2; s++)
            emit_operand(source, product, s, "product/cpu_pack.cl");
        evi_library_add_file(source, "product/cpu.cl");
    } else {
        emit_gpu_skeleton(source, product);
    }
    evi_emit_user_code(source, start, target, kernel);
}

static unsigned char *append(unsigned char *to, const void *bytes, size_t length)
{
    memcpy(to, bytes, length);
    return to + length;
}

evi_recipe evi_product_recipe(const evi_product_kernel *product, const evi_target *target,
                              evi_product_key *key)
{
    const evi_product_layout *layout = &product->layout;
    evi_kernel_key of_kernel;
    evi_kernel_make_key(product->kernel, &of_kernel);
    key->bytes[0] = KEY_MARKER;
    unsigned char *end = append(key->bytes + 1, layout, sizeof *layout);
    end = append(end, product->factors, sizeof product->factors);
    end = append(end, of_kernel.bytes, of_kernel.length);
    return (evi_recipe){
        .key = key->bytes,
        .key_length = (size_t)(end - key->bytes),
        .emit = emit_product,
        .subject = product,
        .buffer_count = evi_argument_buffers(product->kernel),
        .word_count = evi_argument_words(product->kernel),
        .group_size = (size_t)evi_product_group_size(layout->instruction, &layout->tile),
        .sm_90a_groups = evi_product_needs_sm_90a(target, layout->instruction) ? layout->tile.resident : 0};
}
