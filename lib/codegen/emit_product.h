/* Turns a matrix product's structure into OpenCL C; clsrc/product/axes.cl shows the source's side. */
#ifndef EVI_EMIT_PRODUCT_H
#define EVI_EMIT_PRODUCT_H

#include "codegen/product_schedule.h"
#include "codegen/recipe.h"

/* The kernel's streams 0 and 1 are x and y. Its body sees an element of either, and a sum, as LEFT. */
typedef struct evi_product_kernel {
    evi_product_layout layout;
    evi_ref factors[2]; /* what the elements become */
    const evi_kernel *kernel;
} evi_product_kernel;

typedef struct evi_product_key {
    unsigned char bytes[1 + sizeof(evi_product_kernel) + sizeof(evi_kernel)];
} evi_product_key;

/* The kernel is right for any offsets. `product` and `key` must stay where they are while it is used. */
evi_recipe evi_product_recipe(const evi_product_kernel *product, const evi_target *target,
                              evi_product_key *key);

/* A kernel for one work-group that tries a form of the matrix units. It takes one zeroed uint, and must leave
 * `expected` there. The recipe has no key. */
evi_recipe evi_product_probe_recipe(const evi_product_form *form, const evi_target *target,
                                    uint32_t *expected);

/* For those two: the macros and files of a form, after the prelude. */
void evi_emit_product_form(evi_text *source, const evi_target *target, const evi_product_layout *layout);

/* The bytes of local memory that a GPU's kernel takes. */
int evi_product_local_bytes(const evi_product_layout *layout);

static inline bool evi_product_needs_sm_90a(const evi_target *target, evi_instruction instruction)
{
    return instruction == EVI_INSTRUCTION_WGMMA && !target->models_matrix_units;
}

#endif
