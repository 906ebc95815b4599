/* A kernel's arithmetic, as typed expression nodes. Arguments come before the nodes that use them. */
#ifndef EVI_BODY_H
#define EVI_BODY_H

#include "ir/op.h"

enum {
    EVI_MAX_EXPRESSIONS = 1024
};

/* A node, by its index. */
typedef uint16_t evi_ref;

/* No padding: nodes are part of a kernel's cache key. */
typedef struct evi_expression {
    uint8_t op, dtype;
    evi_ref arguments[3];
} evi_expression;

typedef struct evi_body {
    int count;
    bool shares;     /* a node that it has already is not added again */
    bool overflowed; /* nodes were dropped, and the body must not be used */
    evi_expression nodes[EVI_MAX_EXPRESSIONS];
} evi_body;

typedef enum evi_constant {
    EVI_ZERO,
    EVI_ONE,
    EVI_LOWEST, /* of the dtype; infinite for floats */
    EVI_HIGHEST
} evi_constant;

/* Appends a node as it is. Unused arguments are 0. */
evi_ref evi_body_add(evi_body *body, evi_op op, evcl_dtype dtype, evi_ref a, evi_ref b, evi_ref c);

static inline evcl_dtype evi_body_dtype(const evi_body *body, evi_ref node)
{
    return (evcl_dtype)body->nodes[node].dtype;
}

evi_ref evi_body_constant(evi_body *body, evcl_dtype dtype, evi_constant which);

/* A bool condition, and two nodes of one dtype. */
evi_ref evi_body_where(evi_body *body, evi_ref condition, evi_ref x, evi_ref y);

/* Converts as evcl_astype() does. */
evi_ref evi_body_cast(evi_body *body, evi_ref x, evcl_dtype dtype);

/* For a short float that is about to be stored, which rounds anyway: the float32 that it was rounded from. */
evi_ref evi_body_unrounded(evi_body *body, evi_ref half);

/* An elementwise builtin, on operands of the dtypes that evi_resolve_op() gives. */
evi_ref evi_body_unary(evi_body *body, evi_op op, evi_ref x);
evi_ref evi_body_binary(evi_body *body, evi_op op, evi_ref x, evi_ref y);

/* Sets used[n] for each node that the ones already set depend on. */
void evi_body_mark_used(const evi_body *body, bool *used);

/* Drops the nodes that no root depends on, and renumbers the roots with the rest. */
void evi_body_prune(evi_body *body, evi_ref *const *roots, int count);

#endif
