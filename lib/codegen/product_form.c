#include "codegen/product_form.h"

#include "base/vector.h"

#define ON(units) (1U << EVI_UNITS_##units)

static const evi_instruction_facts instructions[] = {
    [EVI_INSTRUCTION_CPU] = {"CPU", "product/cpu_layout.cl", NULL, 1, 0, false},
    [EVI_INSTRUCTION_PORTABLE] = {"PORTABLE", "product/portable.cl", NULL, 1, ~0U, false},
    [EVI_INSTRUCTION_MMA] = {"MMA", "product/units.cl", "product/mma.cl", 32, ON(AMPERE) | ON(HOPPER), true},
    [EVI_INSTRUCTION_MMA_DOUBLE] = {"MMA_DOUBLE", "product/units.cl", "product/mma_double.cl", 32, ON(HOPPER),
                                    true},
    [EVI_INSTRUCTION_WGMMA] = {"WGMMA", "product/wgmma.cl", NULL, 128, ON(HOPPER), true},
    [EVI_INSTRUCTION_INTEL_8] = {"INTEL_8", "product/units.cl", "product/intel.cl", 8, ON(XE), false},
    [EVI_INSTRUCTION_INTEL_16] = {"INTEL_16", "product/units.cl", "product/intel.cl", 16, ON(XE2), false},
    [EVI_INSTRUCTION_MFMA] = {"MFMA", "product/units.cl", "product/amd.cl", 64, ON(CDNA), false},
    [EVI_INSTRUCTION_WMMA_3] = {"WMMA_3", "product/units.cl", "product/amd.cl", 32, ON(RDNA3), false},
    [EVI_INSTRUCTION_WMMA_4] = {"WMMA_4", "product/units.cl", "product/amd.cl", 32, ON(RDNA4), false},
};

const evi_instruction_facts *evi_instruction_describe(evi_instruction instruction)
{
    return &instructions[instruction];
}

/* clang-format off */
/* Rows, columns, depth in bytes, teams down and across, stages, resident groups, speed. */

/* These take at most 32 KiB of local memory, which every device has. Measured on an H100. */
static const evi_product_tile portable[] = {
    { 16,  16,  64,  4,  4, 2, 24,  30},
    { 32,  32,  64,  8,  8, 2, 10,  75},
    {128,  16,  64, 32,  4, 2,  4,  65},
    { 16, 128,  64,  4, 32, 2,  4,  65},
    { 64,  64,  64, 16, 16, 2,  3,  70},
    {128,  64,  64, 16, 16, 2,  2,  82},
    { 64,  64,  64,  8,  8, 2,  4,  95},
    {128,  64,  64, 16,  8, 2,  2, 100},
    {0}};

/* Measured on an H100. Every GPU since Ampere has 96 KiB. */
static const evi_product_tile mma[] = {
    { 64,  64, 128,  2,  2, 3,  4,  75},
    {128, 128, 128,  2,  2, 3,  2, 100},
    {0}};

static const evi_product_tile mma_double[] = {
    { 32,  32, 128,  2,  2, 4,  6,  68},
    { 64,  64, 128,  2,  2, 4,  2,  90},
    {128,  64, 128,  2,  2, 4,  2, 100},
    {0}};

static const evi_product_tile mma_complex[] = {
    { 32,  32, 256,  2,  2, 3,  4,  98},
    { 64,  64, 256,  2,  2, 3,  2, 100},
    {0}};

static const evi_product_tile wgmma[] = {
    { 64,  64, 128,  1,  1, 4,  3,  46},
    {128,  64, 128,  2,  1, 4,  2,  52},
    { 64, 128, 128,  1,  1, 3,  3,  66},
    {128, 128, 128,  2,  1, 3,  2,  86},
    {128, 256, 128,  2,  1, 4,  1, 100},
    {0}};

static const evi_product_tile wgmma_split[] = {
    { 64,  64, 128,  1,  1, 1,  3,  74},
    { 64, 128, 128,  1,  1, 1,  2,  78},
    {128,  64, 128,  2,  1, 2,  1,  76},
    {128, 128, 128,  2,  1, 2,  1, 100},
    {0}};

/* Unmeasured: sized to fit the registers, and two groups into 64 KiB of local memory. */
static const evi_product_tile intel_8[] = {{64, 64, 128, 4, 4, 1, 1, 70}, {128,  64, 128, 8, 4, 1, 1, 100}, {0}};
static const evi_product_tile intel_16[] = {{64, 64, 128, 4, 2, 1, 1, 70}, {128, 128, 128, 4, 4, 1, 1, 100}, {0}};
static const evi_product_tile mfma[] = {{64, 64, 128, 2, 2, 1, 4, 70}, {128, 128, 128, 2, 2, 1, 2, 100}, {0}};
static const evi_product_tile wmma[] = {{64, 64, 128, 2, 2, 1, 4, 70}, {128, 128, 128, 2, 4, 1, 2, 100}, {0}};

#define FORM(instruction, factors, rate, tiles) {EVI_INSTRUCTION_##instruction, EVI_FACTORS_##factors, rate, tiles}
#define HALVES(instruction, rate, tiles) FORM(instruction, FLOAT16, rate, tiles), FORM(instruction, BFLOAT16, rate, tiles)

/* The rates of AMD and Intel only rank their units above the portable form. */
const evi_product_form evi_product_forms[] = {
    FORM(PORTABLE, PLAIN, 130, portable),
    HALVES(MMA, 1550, mma),
    FORM(MMA, INT8, 2800, mma),
    FORM(MMA, TF32, 700, mma),
    FORM(MMA_DOUBLE, FLOAT64, 210, mma_double),
    FORM(MMA_DOUBLE, COMPLEX128, 48, mma_complex),
    HALVES(WGMMA, 2700, wgmma),
    FORM(WGMMA, INT8, 5000, wgmma),
    FORM(WGMMA, TF32, 1250, wgmma),
    FORM(WGMMA, SPLIT, 315, wgmma_split),
    HALVES(INTEL_8, 640, intel_8),
    FORM(INTEL_8, INT8, 1280, intel_8),
    HALVES(INTEL_16, 640, intel_16),
    FORM(INTEL_16, INT8, 1280, intel_16),
    HALVES(MFMA, 640, mfma),
    HALVES(WMMA_3, 480, wmma),
    HALVES(WMMA_4, 640, wmma),
};
/* clang-format on */

const int evi_product_form_count = EVI_COUNT(evi_product_forms);
_Static_assert(EVI_COUNT(evi_product_forms) <= EVI_MOST_PRODUCT_FORMS, "each needs a bit and a verdict");

/* Signed integers wrap as unsigned ones do. A count of true terms never returns to zero as a float. */
static evcl_dtype plain_sum(evi_instruction instruction, evcl_dtype dtype)
{
    size_t size = evi_dtype_size(dtype), narrowest = instruction == EVI_INSTRUCTION_CPU ? 2 : 4;
    if (evi_dtype_is_integer(dtype))
        return evi_dtype_of(EVI_KIND_UNSIGNED, EVI_MAX(size, narrowest));
    return size < 4 ? EVCL_FLOAT32 : dtype;
}

evi_product_types evi_product_types_of(evi_instruction instruction, evi_factors factors, evcl_dtype dtype)
{
    const evcl_dtype plain = factors == EVI_FACTORS_PLAIN ? plain_sum(instruction, dtype) : dtype;
    switch (factors) {
    case EVI_FACTORS_FLOAT16:
    case EVI_FACTORS_BFLOAT16:
        return (evi_product_types){dtype, EVCL_FLOAT32, 2, 1};
    case EVI_FACTORS_INT8:
        return (evi_product_types){EVCL_INT8, EVCL_INT32, 1, 1};
    case EVI_FACTORS_TF32:
        return (evi_product_types){EVCL_FLOAT32, EVCL_FLOAT32, 4, 1};
    case EVI_FACTORS_SPLIT:
        return (evi_product_types){EVCL_FLOAT32, EVCL_FLOAT32, 2, 3};
    case EVI_FACTORS_FLOAT64:
        return (evi_product_types){EVCL_FLOAT64, EVCL_FLOAT64, 8, 1};
    case EVI_FACTORS_COMPLEX128:
        return (evi_product_types){EVCL_COMPLEX128, EVCL_COMPLEX128, 16, 1};
    default:
        return (evi_product_types){plain, plain, (int)evi_dtype_size(plain), 1};
    }
}

bool evi_product_form_transposes(evi_instruction instruction, evi_factors factors)
{
    return instructions[instruction].copies_async && factors != EVI_FACTORS_INT8 &&
           factors != EVI_FACTORS_TF32;
}
