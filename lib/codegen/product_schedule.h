/* Fits a matrix product to a device: its form and tile, and how the work is shared out. The choices depend
 * only on the device and on what is listed here, so results repeat bit for bit. */
#ifndef EVI_PRODUCT_SCHEDULE_H
#define EVI_PRODUCT_SCHEDULE_H

#include "codegen/product_form.h"
#include "codegen/schedule.h"

typedef struct evi_product_side {
    evcl_dtype dtype;
    bool mapped;
    bool along_terms; /* its neighbours in memory are terms, not rows or columns */
    bool contiguous;  /* that way */
    bool aligned;     /* each such line starts at a multiple of 16 bytes */
} evi_product_side;

typedef struct evi_product_problem {
    int64_t batches, rows, columns, terms;
    evcl_dtype dtype;
    bool allows_tf32;
    bool mapped_output;
    evi_product_side sides[2];
    uint32_t refused_forms; /* a bit for each whose probe has failed */
} evi_product_problem;

/* All that a product's source depends on besides its evi_kernel. No padding: it is part of the key. */
typedef struct evi_product_layout {
    uint8_t instruction, factors, dtype, width;
    uint8_t async; /* tiles are copied by cp.async */
    uint8_t banks; /* long sums are compensated */
    uint8_t along_terms[2], contiguous[2];
    evi_product_tile tile;
} evi_product_layout;

typedef struct evi_product_plan {
    int form; /* in evi_product_forms; 0 also on a CPU */
    evi_product_layout layout;
    bool repacks[2]; /* the operand is first copied into aligned lines of factors, which `layout` describes */
    int slow_operands;     /* which the units get by a slower way */
    evi_geometry geometry; /* `parts` is the number of partial results, each of `steps_per_part` terms */
} evi_product_plan;

evi_product_plan evi_product_schedule(const evi_target *target, const evi_product_problem *problem);

/* For its two halves. */
evi_product_plan evi_product_schedule_cpu(const evi_target *target, const evi_product_problem *problem);

/* The most partial results that take no more room than the operands. */
int64_t evi_product_most_parts(const evi_product_problem *problem, evcl_dtype sum);

static inline evi_product_types evi_product_layout_types(const evi_product_layout *layout)
{
    return evi_product_types_of(layout->instruction, layout->factors, layout->dtype);
}

static inline int evi_product_group_size(evi_instruction instruction, const evi_product_tile *tile)
{
    return instruction == EVI_INSTRUCTION_CPU
               ? 1
               : tile->down * tile->across * evi_instruction_describe(instruction)->team_lanes;
}

#endif
