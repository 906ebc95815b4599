/* The loop nest of a product in tiles: (batch..., rows, columns, terms). */
#ifndef EVI_PRODUCT_NEST_H
#define EVI_PRODUCT_NEST_H

#include "codegen/product_schedule.h"
#include "launch/product.h"

typedef struct evi_product_nest {
    evi_loop loop;    /* a walk for each stream, of which the output is the last; and then one for `dense` */
    bool transposed;  /* so that the output lies in rows; walks 0 and 1 are then those of y and x */
    evcl_array dense; /* the layout for a temporary of the output's shape */
} evi_product_nest;

/* Takes a task that has its terms, and room for another stream. Merges the batch axes, and folds them into
 * the rows where it can. */
void evi_product_arrange(evi_product_nest *nest, const evi_task *task, const evi_product *product);

/* All but the maps of the inputs. */
evi_product_problem evi_product_describe(const evi_product_nest *nest, const evi_product *product);

/* The operand of walk 0 or 1. */
static inline const evi_operand *evi_product_operand(const evi_product_nest *nest, const evi_product *product,
                                                     int s)
{
    return s ^ nest->transposed ? &product->y : &product->x;
}

#endif
