/* The operators, literals and math functions of OpenCL C, as expression nodes. */
#ifndef EVI_C_ARITHMETIC_H
#define EVI_C_ARITHMETIC_H

#include "ir/body.h"
#include "ir/c_tokens.h"

enum {
    EVI_MAX_LITERALS = 24
};

typedef struct evi_literal {
    evcl_dtype dtype;
    uint64_t bytes; /* one element */
} evi_literal;

/* The functions here set `refused` for what they cannot do exactly as C does, and return some node anyway. */
typedef struct evi_c_arithmetic {
    evi_body body;
    bool refused, doubles;
    int literal_count, literal_limit;
    evi_literal literals[EVI_MAX_LITERALS];
} evi_c_arithmetic;

static inline evi_ref evi_c_refuse(evi_c_arithmetic *c)
{
    c->refused = true;
    return 0;
}

/* A number, or a name such as INFINITY. */
evi_ref evi_c_literal(evi_c_arithmetic *c, evi_c_token token);

/* Of a binary operator, from 1 for || upwards; 0 for any other token. */
int evi_c_precedence(evi_c_token token);

evi_ref evi_c_unary(evi_c_arithmetic *c, evi_c_token sign, evi_ref x);
evi_ref evi_c_binary(evi_c_arithmetic *c, evi_c_token sign, evi_ref x, evi_ref y);
evi_ref evi_c_conditional(evi_c_arithmetic *c, evi_ref condition, evi_ref x, evi_ref y);
evi_ref evi_c_function(evi_c_arithmetic *c, evi_c_token name, const evi_ref *arguments, int count);

#endif
