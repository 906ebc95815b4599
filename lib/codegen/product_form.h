/* The ways to compute a matrix product in tiles, and their tile sizes. Their kernels are under
 * clsrc/product/. No number here affects whether a kernel is right. */
#ifndef EVI_PRODUCT_FORM_H
#define EVI_PRODUCT_FORM_H

#include "base/dtype.h"
#include "codegen/target.h"

typedef enum evi_instruction {
    EVI_INSTRUCTION_CPU,      /* plain vectors */
    EVI_INSTRUCTION_PORTABLE, /* plain arithmetic on any GPU; all that follow run on matrix units */
    EVI_INSTRUCTION_MMA,
    EVI_INSTRUCTION_MMA_DOUBLE,
    EVI_INSTRUCTION_WGMMA,
    EVI_INSTRUCTION_INTEL_8,
    EVI_INSTRUCTION_INTEL_16,
    EVI_INSTRUCTION_MFMA,
    EVI_INSTRUCTION_WMMA_3,
    EVI_INSTRUCTION_WMMA_4
} evi_instruction;

typedef struct evi_instruction_facts {
    const char *name;
    const char *form_file;
    const char *lanes_file; /* for product/units.cl; else NULL */
    int team_lanes;         /* work-items that run it together */
    unsigned units;         /* a bit for each evi_matrix_units that has it */
    bool copies_async;      /* it is NVIDIA's, and so comes with cp.async */
} evi_instruction_facts;

const evi_instruction_facts *evi_instruction_describe(evi_instruction instruction);

/* What a work-group computes. No padding: it is part of a kernel's key. */
typedef struct evi_product_tile {
    uint16_t rows, columns;
    uint16_t depth_bytes;  /* of the terms in one step */
    uint16_t down, across; /* its teams; on a CPU, the rows and vectors that are in registers */
    uint16_t stages;       /* pairs of tiles in local memory */
    uint16_t resident;     /* groups that fit a compute unit together */
    uint16_t speed;        /* in percent of the form's rate, when they do */
} evi_product_tile;

/* What the matrix units multiply. */
typedef enum evi_factors {
    EVI_FACTORS_PLAIN, /* any dtype, without them */
    EVI_FACTORS_FLOAT16,
    EVI_FACTORS_BFLOAT16,
    EVI_FACTORS_INT8,
    EVI_FACTORS_TF32,
    EVI_FACTORS_SPLIT, /* float32, as three bfloat16 */
    EVI_FACTORS_FLOAT64,
    EVI_FACTORS_COMPLEX128
} evi_factors;

typedef struct evi_product_form {
    evi_instruction instruction;
    evi_factors factors;
    int rate;                      /* multiplications a nanosecond on one compute unit */
    const evi_product_tile *tiles; /* the smallest first, and then one without rows */
} evi_product_form;

/* Those for the GPU schedule, the portable one first. */
enum {
    EVI_MOST_PRODUCT_FORMS = 32
};
extern const evi_product_form evi_product_forms[];
extern const int evi_product_form_count;

/* How a kernel holds its numbers. A cell is a factor as it lies in a tile. */
typedef struct evi_product_types {
    evcl_dtype factor, sum;
    int cell_bytes, planes;
} evi_product_types;

/* `dtype` is that of the product. */
evi_product_types evi_product_types_of(evi_instruction instruction, evi_factors factors, evcl_dtype dtype);

/* Whether a form's tiles can lie along the rows or columns as well as along the terms. */
bool evi_product_form_transposes(evi_instruction instruction, evi_factors factors);

#endif
