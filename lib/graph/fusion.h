/* Turns terms into as few kernels as it can. */
#ifndef EVI_FUSION_H
#define EVI_FUSION_H

#include "graph/term.h"

/* A term that is to go to memory. */
typedef struct evi_store {
    evi_term *term;
    const evi_operand
        *target; /* of the term's dtype and of a shape that it broadcasts to; NULL for a new temporary */
} evi_store;

typedef EVI_SMALL_VECTOR(evi_store, 16) evi_stores;

/* Does all the stores as if every term were computed first, and uses up the list. Targets must not overlap
 * each other. A term that ends up in memory of its own shape becomes a load of that. */
bool evi_fuse(evi_terms *terms, evi_stores *stores);

/* Makes the term a load or a scalar, if it is neither. */
bool evi_evaluate(evi_terms *terms, evi_term *term);

/* Makes it a load of all of a buffer's first elements in C order, and gives that operand. */
bool evi_evaluate_densely(evi_terms *terms, evi_term *term, evi_operand *memory);

/* One kernel's stores, all with targets. With a reduction, the first `result_count` get its results, and the
 * others have the shape of its elements. */
typedef struct evi_group {
    const evi_term_reduction *reduction;
    evcl_shape shape;
    int count, result_count;
    evi_store stores[EVI_MAX_STREAMS];
} evi_group;

/* Adds the kernel to the call, with any later stages of its reduction. */
bool evi_group_launch(evi_terms *terms, const evi_group *group);

#endif
