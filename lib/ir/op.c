#include "ir/op.h"

#define ROW(upper, name, arity, promotion, kinds, result, other_names) \
    [EVI_OP_##upper] = {#name, arity, EVI_PROMOTE_##promotion, EVI_KINDS_##kinds, EVI_RESULT_##result},

static const evi_op_facts facts[] = {[EVI_OP_ARGUMENT] = {.name = "argument", .arity = 2},
                                     [EVI_OP_CALL] = {.name = "call", .arity = 1},
                                     [EVI_OP_RESULT] = {.name = "result", .arity = 1},
                                     [EVI_OP_BROADCAST] = {.name = "broadcast", .arity = 1},
                                     [EVI_OP_GATHER] = {.name = "gather", .arity = 2},
                                     [EVI_OP_CONVERT] = {.name = "convert", .arity = 1},
                                     [EVI_OP_ROUND_TO_HALF] = {.name = "round_to_half", .arity = 1},
                                     [EVI_OP_NEXTAFTER_HALF] = {.name = "nextafter_half", .arity = 2},
                                     [EVI_OP_ROUND_TO_BFLOAT] = {.name = "round_to_bfloat", .arity = 1},
                                     [EVI_OP_NEXTAFTER_BFLOAT] = {.name = "nextafter_bfloat", .arity = 2},
                                     [EVI_OP_COMPLEX] = {.name = "complex", .arity = 2},
                                     [EVI_OP_WHERE] = {.name = "where", .arity = 3},
                                     EVI_ELEMENTWISE_OPS(ROW)};

const evi_op_facts *evi_op_describe(evi_op op)
{
    return &facts[op];
}

evcl_dtype evi_op_result(evi_op op, evcl_dtype dtype)
{
    evi_result result = facts[op].result;
    return result == EVI_RESULT_BOOL ? EVCL_BOOL : result == EVI_RESULT_REAL ? evi_dtype_real(dtype) : dtype;
}
