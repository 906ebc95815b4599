/* Turns a part that is plain arithmetic into expression nodes, with C's types and C's meaning. It then runs
 * on whole vectors, with the builtins' math, and shares their kernels. Anything else is left to the compiler.
 */
#ifndef EVI_LOWER_H
#define EVI_LOWER_H

#include "user/snippets/c_arithmetic.h"
#include "user/snippets/snippet.h"

/* A LOAD stands for a slot's value, and a SCALAR for a literal. */
typedef struct evi_lowered {
    evi_literal literals[EVI_MAX_LITERALS];
    evi_ref results[EVI_MAX_SLOTS]; /* of the written slots */
    int count;
    evi_expression nodes[];
} evi_lowered;

/* NULL if that part is not plain. Otherwise free() it. */
evi_lowered *evi_lower(const evi_snippet *snippet, int index, const evi_type_table *types, bool doubles);

#endif
