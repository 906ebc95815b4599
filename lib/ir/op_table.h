/* The elementwise builtins, one row each: OP(ENUM, name, arity, promotion, kinds, result, its other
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
    OP(ACOSPI, acospi, 1, TO_FLOAT, NOT_COMPLEX, SAME, "")                                 \
    OP(ADD, add, 2, COMMON, ANY, SAME, "")                                                 \
    OP(ASIN, asin, 1, TO_FLOAT, ANY, SAME, "|arcsin")                                      \
    OP(ASINH, asinh, 1, TO_FLOAT, ANY, SAME, "|arcsinh")                                   \
    OP(ASINPI, asinpi, 1, TO_FLOAT, NOT_COMPLEX, SAME, "")                                 \
    OP(ATAN, atan, 1, TO_FLOAT, ANY, SAME, "|arctan")                                      \
    OP(ATAN2, atan2, 2, TO_FLOAT, NOT_COMPLEX, SAME, "|arctan2")                           \
    OP(ATAN2PI, atan2pi, 2, TO_FLOAT, NOT_COMPLEX, SAME, "")                               \
    OP(ATANH, atanh, 1, TO_FLOAT, ANY, SAME, "|arctanh")                                   \
    OP(ATANPI, atanpi, 1, TO_FLOAT, NOT_COMPLEX, SAME, "")                                 \
    OP(BITWISE_AND, bitwise_and, 2, COMMON, BITS, SAME, "")                                \
    OP(BITWISE_COUNT, bitwise_count, 1, TO_NUMBER, BITS, UINT8, "")                        \
    OP(BITWISE_INVERT, bitwise_invert, 1, COMMON, BITS, SAME, "|invert|bitwise_not")       \
    OP(BITWISE_LEFT_SHIFT, bitwise_left_shift, 2, TO_NUMBER, BITS, SAME, "|left_shift")    \
    OP(BITWISE_OR, bitwise_or, 2, COMMON, BITS, SAME, "")                                  \
    OP(BITWISE_RIGHT_SHIFT, bitwise_right_shift, 2, TO_NUMBER, BITS, SAME, "|right_shift") \
    OP(BITWISE_XOR, bitwise_xor, 2, COMMON, BITS, SAME, "")                                \
    OP(CBRT, cbrt, 1, TO_FLOAT, NOT_COMPLEX, SAME, "")                                     \
    OP(CEIL, ceil, 1, COMMON, NOT_COMPLEX, SAME, "")                                       \
    OP(CONJ, conj, 1, TO_NUMBER, ANY, SAME, "|conjugate|.conj|.conjugate")                 \
    OP(COPYSIGN, copysign, 2, TO_FLOAT, NOT_COMPLEX, SAME, "")                             \
    OP(COS, cos, 1, TO_FLOAT, ANY, SAME, "")                                               \
    OP(COSH, cosh, 1, TO_FLOAT, ANY, SAME, "")                                             \
    OP(COSPI, cospi, 1, TO_FLOAT, NOT_COMPLEX, SAME, "")                                   \
    OP(DEG2RAD, deg2rad, 1, TO_FLOAT, NOT_COMPLEX, SAME, "|radians")                       \
    OP(DIVIDE, divide, 2, TO_QUOTIENT, ANY, SAME, "|true_divide")                          \
    OP(EQUAL, equal, 2, TO_COMPARE, ANY, BOOL, "")                                         \
    OP(ERF, erf, 1, TO_SINGLE, NOT_COMPLEX, SAME, "|special.erf")                          \
    OP(ERFC, erfc, 1, TO_SINGLE, NOT_COMPLEX, SAME, "|special.erfc")                       \
    OP(ERFCINV, erfcinv, 1, TO_SINGLE, NOT_COMPLEX, SAME, "|special.erfcinv")              \
    OP(ERFCX, erfcx, 1, TO_SINGLE, NOT_COMPLEX, SAME, "|special.erfcx")                    \
    OP(ERFINV, erfinv, 1, TO_SINGLE, NOT_COMPLEX, SAME, "|special.erfinv")                 \
    OP(EXP, exp, 1, TO_FLOAT, ANY, SAME, "")                                               \
    OP(EXP10, exp10, 1, TO_SINGLE, NOT_COMPLEX, SAME, "|special.exp10")                    \
    OP(EXP2, exp2, 1, TO_FLOAT, ANY, SAME, "")                                             \
    OP(EXPIT, expit, 1, TO_SINGLE, NOT_COMPLEX, SAME, "|special.expit")                    \
    OP(EXPM1, expm1, 1, TO_FLOAT, ANY, SAME, "")                                           \
    OP(FABS, fabs, 1, TO_FLOAT, NOT_COMPLEX, SAME, "")                                     \
    OP(FLOAT_POWER, float_power, 2, TO_DOUBLE, ANY, SAME, "")                              \
    OP(FLOOR, floor, 1, COMMON, NOT_COMPLEX, SAME, "")                                     \
    OP(FLOOR_DIVIDE, floor_divide, 2, TO_NUMBER, NOT_COMPLEX, SAME, "")                    \
    OP(FMAX, fmax, 2, COMMON, ANY, SAME, "")                                               \
    OP(FMIN, fmin, 2, COMMON, ANY, SAME, "")                                               \
    OP(FMOD, fmod, 2, TO_NUMBER, NOT_COMPLEX, SAME, "")                                    \
    OP(GCD, gcd, 2, COMMON, INTEGER, SAME, "")                                             \
    OP(GREATER, greater, 2, TO_COMPARE, ANY, BOOL, "")                                     \
    OP(GREATER_EQUAL, greater_equal, 2, TO_COMPARE, ANY, BOOL, "")                         \
    OP(HEAVISIDE, heaviside, 2, TO_FLOAT, NOT_COMPLEX, SAME, "")                           \
    OP(HYPOT, hypot, 2, TO_FLOAT, NOT_COMPLEX, SAME, "")                                   \
    OP(I0, i0, 1, TO_QUOTIENT, NOT_COMPLEX, SAME, "")                                      \
    OP(ILOGB, ilogb, 1, TO_FLOAT, NOT_COMPLEX, INT32, "")                                  \
    OP(IMAG, imag, 1, COMMON, ANY, REAL, "")                                               \
    OP(ISFINITE, isfinite, 1, COMMON, ANY, BOOL, "")                                       \
    OP(ISINF, isinf, 1, COMMON, ANY, BOOL, "")                                             \
    OP(ISNAN, isnan, 1, COMMON, ANY, BOOL, "")                                             \
    OP(J0, j0, 1, TO_SINGLE, NOT_COMPLEX, SAME, "|special.j0")                             \
    OP(J1, j1, 1, TO_SINGLE, NOT_COMPLEX, SAME, "|special.j1")                             \
    OP(JN, jn, 2, WITH_ORDER, NOT_COMPLEX, SAME, "|special.jn|special.jv")                 \
    OP(LCM, lcm, 2, COMMON, INTEGER, SAME, "")                                             \
    OP(LDEXP, ldexp, 2, WITH_EXPONENT, NOT_COMPLEX, SAME, "")                              \
    OP(LESS, less, 2, TO_COMPARE, ANY, BOOL, "")                                           \
    OP(LESS_EQUAL, less_equal, 2, TO_COMPARE, ANY, BOOL, "")                               \
    OP(LGAMMA, lgamma, 1, TO_SINGLE, NOT_COMPLEX, SAME, "|special.gammaln")                \
    OP(LOG, log, 1, TO_FLOAT, ANY, SAME, "")                                               \
    OP(LOG10, log10, 1, TO_FLOAT, ANY, SAME, "")                                           \
    OP(LOG1P, log1p, 1, TO_FLOAT, ANY, SAME, "")                                           \
    OP(LOG2, log2, 1, TO_FLOAT, ANY, SAME, "")                                             \
    OP(LOGADDEXP, logaddexp, 2, TO_FLOAT, NOT_COMPLEX, SAME, "")                           \
    OP(LOGADDEXP2, logaddexp2, 2, TO_FLOAT, NOT_COMPLEX, SAME, "")                         \
    OP(LOGB, logb, 1, TO_FLOAT, NOT_COMPLEX, SAME, "")                                     \
    OP(LOGICAL_AND, logical_and, 2, TO_BOOL, ANY, BOOL, "")                                \
    OP(LOGICAL_NOT, logical_not, 1, TO_BOOL, ANY, BOOL, "")                                \
    OP(LOGICAL_OR, logical_or, 2, TO_BOOL, ANY, BOOL, "")                                  \
    OP(LOGICAL_XOR, logical_xor, 2, TO_BOOL, ANY, BOOL, "")                                \
    OP(LOGIT, logit, 1, TO_SINGLE, NOT_COMPLEX, SAME, "|special.logit")                    \
    OP(MAXIMUM, maximum, 2, COMMON, ANY, SAME, "")                                         \
    OP(MINIMUM, minimum, 2, COMMON, ANY, SAME, "")                                         \
    OP(MULTIPLY, multiply, 2, COMMON, ANY, SAME, "")                                       \
    OP(NDTR, ndtr, 1, TO_SINGLE, NOT_COMPLEX, SAME, "|special.ndtr")                       \
    OP(NDTRI, ndtri, 1, TO_SINGLE, NOT_COMPLEX, SAME, "|special.ndtri")                    \
    OP(NEGATIVE, negative, 1, COMMON, NOT_BOOL, SAME, "")                                  \
    OP(NEXTAFTER, nextafter, 2, TO_FLOAT, NOT_COMPLEX, SAME, "")                           \
    OP(NOT_EQUAL, not_equal, 2, TO_COMPARE, ANY, BOOL, "")                                 \
    OP(POSITIVE, positive, 1, COMMON, NOT_BOOL, SAME, "")                                  \
    OP(POW, pow, 2, TO_NUMBER, ANY, SAME, "|power")                                        \
    OP(RAD2DEG, rad2deg, 1, TO_FLOAT, NOT_COMPLEX, SAME, "|degrees")                       \
    OP(REAL, real, 1, COMMON, ANY, REAL, "")                                               \
    OP(RECIPROCAL, reciprocal, 1, TO_NUMBER, ANY, SAME, "")                                \
    OP(REMAINDER, remainder, 2, TO_NUMBER, NOT_COMPLEX, SAME, "|mod")                      \
    OP(RINT, rint, 1, TO_FLOAT, ANY, SAME, "")                                             \
    OP(ROUND, round, 1, BOOL_TO_HALF, ANY, SAME, "")                                       \
    OP(SIGN, sign, 1, COMMON, NOT_BOOL, SAME, "")                                          \
    OP(SIGNBIT, signbit, 1, COMMON, NOT_COMPLEX, BOOL, "")                                 \
    OP(SIN, sin, 1, TO_FLOAT, ANY, SAME, "")                                               \
    OP(SINC, sinc, 1, TO_QUOTIENT, ANY, SAME, "|special.sinc")                             \
    OP(SINH, sinh, 1, TO_FLOAT, ANY, SAME, "")                                             \
    OP(SINPI, sinpi, 1, TO_FLOAT, NOT_COMPLEX, SAME, "")                                   \
    OP(SPACING, spacing, 1, TO_FLOAT, NOT_COMPLEX, SAME, "")                               \
    OP(SQRT, sqrt, 1, TO_FLOAT, ANY, SAME, "")                                             \
    OP(SQUARE, square, 1, TO_NUMBER, ANY, SAME, "")                                        \
    OP(SUBTRACT, subtract, 2, COMMON, NOT_BOOL, SAME, "")                                  \
    OP(TAN, tan, 1, TO_FLOAT, ANY, SAME, "")                                               \
    OP(TANH, tanh, 1, TO_FLOAT, ANY, SAME, "")                                             \
    OP(TANPI, tanpi, 1, TO_FLOAT, NOT_COMPLEX, SAME, "")                                   \
    OP(TGAMMA, tgamma, 1, TO_SINGLE, NOT_COMPLEX, SAME, "|special.gamma")                  \
    OP(TRUNC, trunc, 1, COMMON, NOT_COMPLEX, SAME, "|fix")                                 \
    OP(XLOGY, xlogy, 2, TO_SINGLE, NOT_COMPLEX, SAME, "|special.xlogy")                    \
    OP(Y0, y0, 1, TO_SINGLE, NOT_COMPLEX, SAME, "|special.y0")                             \
    OP(Y1, y1, 1, TO_SINGLE, NOT_COMPLEX, SAME, "|special.y1")                             \
    OP(YN, yn, 2, WITH_ORDER, NOT_COMPLEX, SAME, "|special.yn|special.yv")

#endif
