#include "ir/body.h"

#include <string.h>

evi_ref evi_body_add(evi_body *body, evi_op op, evcl_dtype dtype, evi_ref a, evi_ref b, evi_ref c)
{
    const evi_expression node = {(uint8_t)op, (uint8_t)dtype, {a, b, c}};
    for (int n = 0; body->shares && n < body->count; n++)
        if (memcmp(&body->nodes[n], &node, sizeof node) == 0)
            return (evi_ref)n;
    if (body->count == EVI_MAX_EXPRESSIONS) {
        body->overflowed = true;
        body->count--; /* the last node is overwritten, so callers still get the dtype that they expect */
    }
    body->nodes[body->count] = node;
    return (evi_ref)body->count++;
}

evi_ref evi_body_constant(evi_body *body, evcl_dtype dtype, evi_constant which)
{
    evi_ref real = evi_body_add(body, EVI_OP_CONSTANT, evi_dtype_real(dtype), (evi_ref)which, 0, 0);
    if (!evi_dtype_is_complex(dtype))
        return real;
    evi_ref imag =
        which == EVI_ONE ? evi_body_add(body, EVI_OP_CONSTANT, evi_dtype_real(dtype), EVI_ZERO, 0, 0) : real;
    return evi_body_add(body, EVI_OP_COMPLEX, dtype, real, imag, 0);
}

evi_ref evi_body_where(evi_body *body, evi_ref condition, evi_ref x, evi_ref y)
{
    return evi_body_add(body, EVI_OP_WHERE, evi_body_dtype(body, x), condition, x, y);
}

void evi_body_mark_used(const evi_body *body, bool *used)
{
    for (int n = body->count - 1; n >= 0; n--)
        for (int i = 0; used[n] && i < evi_op_describe(body->nodes[n].op)->arity; i++)
            used[body->nodes[n].arguments[i]] = true;
}

void evi_body_prune(evi_body *body, evi_ref *const *roots, int count)
{
    bool used[EVI_MAX_EXPRESSIONS] = {0};
    evi_ref renumbered[EVI_MAX_EXPRESSIONS] = {0}, kept = 0;
    for (int i = 0; i < count; i++)
        used[*roots[i]] = true;
    evi_body_mark_used(body, used);
    for (int n = 0; n < body->count; n++) {
        if (!used[n])
            continue;
        evi_expression node = body->nodes[n];
        for (int i = 0; i < evi_op_describe(node.op)->arity; i++)
            node.arguments[i] = renumbered[node.arguments[i]];
        body->nodes[kept] = node;
        renumbered[n] = kept++;
    }
    body->count = kept;
    for (int i = 0; i < count; i++)
        *roots[i] = renumbered[*roots[i]];
}
