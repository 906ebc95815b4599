/* The elementwise builtins, one row each: OP(ENUM, name, arity, promotion, kinds, result, NumPy's other
 * names).
 *
 * A row gives the public function evcl_<name>, and calls <name> of clsrc/item/ unless lib/ir/apply.c builds
 * it from other rows. `kinds` is what the operands may be after promotion. */
#ifndef EVI_OP_TABLE_H
#define EVI_OP_TABLE_H

#define EVI_ELEMENTWISE_OPS(OP)                                                            \
    OP(ABS, abs, 1, COMMON, ANY, REAL, "|absolute")                                        \
    OP(ACOS, acos, 1, TO_FLOAT, ANY, SAME, "|arccos")                                      \
    OP(ACOSH, acosh, 1, TO_FLOAT, ANY, SAME, "|arccosh")                                   \
    OP(ADD, add, 2, COMMON, ANY, SAME, "")                                                 \
    OP(ASIN, asin, 1, TO_FLOAT, ANY, SAME, "|arcsin")                                      \
    OP(ASINH, asinh, 1, TO_FLOAT, ANY, SAME, "|arcsinh")                                   \
    OP(ATAN, atan, 1, TO_FLOAT, ANY, SAME, "|arctan")                                      \
    OP(ATAN2, atan2, 2, TO_FLOAT, NOT_COMPLEX, SAME, "|arctan2")                           \
    OP(ATANH, atanh, 1, TO_FLOAT, ANY, SAME, "|arctanh")                                   \
    OP(BITWISE_AND, bitwise_and, 2, COMMON, BITS, SAME, "")                                \
    OP(BITWISE_INVERT, bitwise_invert, 1, COMMON, BITS, SAME, "|invert")                   \
    OP(BITWISE_LEFT_SHIFT, bitwise_left_shift, 2, TO_NUMBER, BITS, SAME, "|left_shift")    \
    OP(BITWISE_OR, bitwise_or, 2, COMMON, BITS, SAME, "")                                  \
    OP(BITWISE_RIGHT_SHIFT, bitwise_right_shift, 2, TO_NUMBER, BITS, SAME, "|right_shift") \
    OP(BITWISE_XOR, bitwise_xor, 2, COMMON, BITS, SAME, "")                                \
    OP(CEIL, ceil, 1, COMMON, NOT_COMPLEX, SAME, "")                                       \
    OP(CONJ, conj, 1, TO_NUMBER, ANY, SAME, "|conjugate|.conj|.conjugate")                 \
    OP(COPYSIGN, copysign, 2, TO_FLOAT, NOT_COMPLEX, SAME, "")                             \
    OP(COS, cos, 1, TO_FLOAT, ANY, SAME, "")                                               \
    OP(COSH, cosh, 1, TO_FLOAT, ANY, SAME, "")                                             \
    OP(DIVIDE, divide, 2, TO_QUOTIENT, ANY, SAME, "|true_divide")                          \
    OP(EQUAL, equal, 2, TO_COMPARE, ANY, BOOL, "")                                         \
    OP(EXP, exp, 1, TO_FLOAT, ANY, SAME, "")                                               \
    OP(EXPM1, expm1, 1, TO_FLOAT, ANY, SAME, "")                                           \
    OP(FLOOR, floor, 1, COMMON, NOT_COMPLEX, SAME, "")                                     \
    OP(FLOOR_DIVIDE, floor_divide, 2, TO_NUMBER, NOT_COMPLEX, SAME, "")                    \
    OP(GREATER, greater, 2, TO_COMPARE, ANY, BOOL, "")                                     \
    OP(GREATER_EQUAL, greater_equal, 2, TO_COMPARE, ANY, BOOL, "")                         \
    OP(HYPOT, hypot, 2, TO_FLOAT, NOT_COMPLEX, SAME, "")                                   \
    OP(IMAG, imag, 1, COMMON, ANY, REAL, "")                                               \
    OP(ISFINITE, isfinite, 1, COMMON, ANY, BOOL, "")                                       \
    OP(ISINF, isinf, 1, COMMON, ANY, BOOL, "")                                             \
    OP(ISNAN, isnan, 1, COMMON, ANY, BOOL, "")                                             \
    OP(LESS, less, 2, TO_COMPARE, ANY, BOOL, "")                                           \
    OP(LESS_EQUAL, less_equal, 2, TO_COMPARE, ANY, BOOL, "")                               \
    OP(LOG, log, 1, TO_FLOAT, ANY, SAME, "")                                               \
    OP(LOG10, log10, 1, TO_FLOAT, ANY, SAME, "")                                           \
    OP(LOG1P, log1p, 1, TO_FLOAT, ANY, SAME, "")                                           \
    OP(LOG2, log2, 1, TO_FLOAT, ANY, SAME, "")                                             \
    OP(LOGADDEXP, logaddexp, 2, TO_FLOAT, NOT_COMPLEX, SAME, "")                           \
    OP(LOGICAL_AND, logical_and, 2, TO_BOOL, ANY, BOOL, "")                                \
    OP(LOGICAL_NOT, logical_not, 1, TO_BOOL, ANY, BOOL, "")                                \
    OP(LOGICAL_OR, logical_or, 2, TO_BOOL, ANY, BOOL, "")                                  \
    OP(LOGICAL_XOR, logical_xor, 2, TO_BOOL, ANY, BOOL, "")                                \
    OP(MAXIMUM, maximum, 2, COMMON, ANY, SAME, "")                                         \
    OP(MINIMUM, minimum, 2, COMMON, ANY, SAME, "")                                         \
    OP(MULTIPLY, multiply, 2, COMMON, ANY, SAME, "")                                       \
    OP(NEGATIVE, negative, 1, COMMON, NOT_BOOL, SAME, "")                                  \
    OP(NEXTAFTER, nextafter, 2, TO_FLOAT, NOT_COMPLEX, SAME, "")                           \
    OP(NOT_EQUAL, not_equal, 2, TO_COMPARE, ANY, BOOL, "")                                 \
    OP(POSITIVE, positive, 1, COMMON, NOT_BOOL, SAME, "")                                  \
    OP(POW, pow, 2, TO_NUMBER, ANY, SAME, "|power")                                        \
    OP(REAL, real, 1, COMMON, ANY, REAL, "")                                               \
    OP(RECIPROCAL, reciprocal, 1, TO_NUMBER, ANY, SAME, "")                                \
    OP(REMAINDER, remainder, 2, TO_NUMBER, NOT_COMPLEX, SAME, "|mod")                      \
    OP(ROUND, round, 1, BOOL_TO_HALF, ANY, SAME, "")                                       \
    OP(SIGN, sign, 1, COMMON, NOT_BOOL, SAME, "")                                          \
    OP(SIGNBIT, signbit, 1, COMMON, NOT_COMPLEX, BOOL, "")                                 \
    OP(SIN, sin, 1, TO_FLOAT, ANY, SAME, "")                                               \
    OP(SINH, sinh, 1, TO_FLOAT, ANY, SAME, "")                                             \
    OP(SQRT, sqrt, 1, TO_FLOAT, ANY, SAME, "")                                             \
    OP(SQUARE, square, 1, TO_NUMBER, ANY, SAME, "")                                        \
    OP(SUBTRACT, subtract, 2, COMMON, NOT_BOOL, SAME, "")                                  \
    OP(TAN, tan, 1, TO_FLOAT, ANY, SAME, "")                                               \
    OP(TANH, tanh, 1, TO_FLOAT, ANY, SAME, "")                                             \
    OP(TRUNC, trunc, 1, COMMON, NOT_COMPLEX, SAME, "")

#endif
