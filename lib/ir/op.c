#include "ir/op.h"

#define ROW(upper, name, arity, promotion, kinds, result, other_names) \
    [EVI_OP_##upper] = {#name, arity, EVI_PROMOTE_##promotion, EVI_KINDS_##kinds, EVI_RESULT_##result},

static const evi_op_facts facts[] = {[EVI_OP_ARGUMENT] = {.name = "argument", .arity = 2},
                                     [EVI_OP_CALL] = {.name = "call", .arity = 1},
                                     [EVI_OP_RESULT] = {.name = "result", .arity = 1},
                                     [EVI_OP_BROADCAST] = {.name = "broadcast", .arity = 1},
                                     [EVI_OP_INNER] = {.name = "inner", .arity = 1},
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
    const evcl_dtype results[] = {[EVI_RESULT_SAME] = dtype,
                                  [EVI_RESULT_BOOL] = EVCL_BOOL,
                                  [EVI_RESULT_UINT8] = EVCL_UINT8,
                                  [EVI_RESULT_INT32] = EVCL_INT32};
    return facts[op].result == EVI_RESULT_REAL ? evi_dtype_real(dtype) : results[facts[op].result];
}

bool evi_op_is_transcendental(evi_op op)
{
    switch (op) {
    case EVI_OP_POW:
    case EVI_OP_FLOAT_POWER:
    case EVI_OP_FMOD:
    case EVI_OP_GCD:
    case EVI_OP_LCM:
    case EVI_OP_SINC:
    case EVI_OP_I0:
    case EVI_OP_JN:
    case EVI_OP_YN:
        return true;
    case EVI_OP_SQRT:
    case EVI_OP_FABS:
    case EVI_OP_RINT:
    case EVI_OP_DEG2RAD:
    case EVI_OP_RAD2DEG:
    case EVI_OP_HEAVISIDE:
    case EVI_OP_ILOGB:
    case EVI_OP_LOGB:
        return false;
    default:
        return facts[op].promotion == EVI_PROMOTE_TO_FLOAT || facts[op].promotion == EVI_PROMOTE_TO_SINGLE;
    }
}
