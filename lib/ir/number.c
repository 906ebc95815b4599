#include "ir/number.h"

#include "base/vector.h"

#include <complex.h>
#include <math.h>

evi_number evi_number_integer(evi_wide_integer value)
{
    return (evi_number){.kind = EVI_KIND_SIGNED, .integer = value, .real = (double)value};
}

static evi_number truth(bool value)
{
    return (evi_number){.kind = EVI_KIND_BOOL, .integer = value, .real = value};
}

static evi_number real_number(double value)
{
    return (evi_number){.kind = EVI_KIND_FLOAT, .real = value};
}

evi_number evi_number_from_scalar(const evcl_array *scalar)
{
    return (evi_number){.kind = evi_dtype_category(scalar->dtype),
                        .integer = evi_dtype_is_inexact(scalar->dtype) ? 0 : evi_scalar_integer(scalar),
                        .real = evi_scalar_real(scalar),
                        .imag = evi_scalar_imag(scalar)};
}

evcl_array evi_number_to_scalar(const evi_number *number)
{
    if (number->kind == EVI_KIND_BOOL)
        return evcl_bool(number->integer);
    if (number->kind == EVI_KIND_SIGNED && number->integer >= INT64_MIN && number->integer <= UINT64_MAX)
        return number->integer < 0 ? evcl_int((int64_t)number->integer)
                                   : evcl_uint((uint64_t)number->integer);
    return number->kind == EVI_KIND_COMPLEX ? evcl_complex(number->real, number->imag)
                                            : evcl_float(number->real);
}

static bool raise_integer(evi_wide_integer base, evi_wide_integer exponent, evi_wide_integer *power)
{
    bool overflows = false;
    for (*power = 1; exponent && !overflows; exponent >>= 1)
        overflows = ((exponent & 1) && __builtin_mul_overflow(*power, base, power)) ||
                    (exponent > 1 && __builtin_mul_overflow(base, base, &base));
    return !overflows;
}

/* False on overflow. */
static bool apply_to_integers(evi_op op, evi_wide_integer x, evi_wide_integer y, evi_wide_integer *result)
{
    switch (op) {
    case EVI_OP_ADD:
        return !__builtin_add_overflow(x, y, result);
    case EVI_OP_SUBTRACT:
        return !__builtin_sub_overflow(x, y, result);
    case EVI_OP_MULTIPLY:
        return !__builtin_mul_overflow(x, y, result);
    case EVI_OP_NEGATIVE:
        return !__builtin_sub_overflow(0, x, result);
    case EVI_OP_POW:
        return raise_integer(x, y, result);
    case EVI_OP_BITWISE_LEFT_SHIFT:
        return raise_integer(2, x ? y : 0, &y) && !__builtin_mul_overflow(x, y, result);
    case EVI_OP_FLOOR_DIVIDE:
        if (y == -1)
            return !__builtin_sub_overflow(0, x, result);
        *result = x / y - (x % y != 0 && (x < 0) != (y < 0));
        return true;
    case EVI_OP_REMAINDER:
        *result = y == -1 ? 0 : x % y + (x % y != 0 && (x < 0) != (y < 0) ? y : 0);
        return true;
    default:
        *result = op == EVI_OP_BITWISE_RIGHT_SHIFT ? x >> EVI_MIN(y, 127)
                  : op == EVI_OP_BITWISE_AND       ? x & y
                  : op == EVI_OP_BITWISE_OR        ? x | y
                  : op == EVI_OP_BITWISE_XOR       ? x ^ y
                  : op == EVI_OP_BITWISE_INVERT    ? ~x
                                                   : x;
        return true;
    }
}

static double apply_to_reals(evi_op op, double x, double y)
{
    if (op == EVI_OP_FLOOR_DIVIDE || op == EVI_OP_REMAINDER) {
        double rest = fmod(x, y);
        bool wraps = rest != 0 && (rest < 0) != (y < 0);
        double whole = round((x - rest) / y) - wraps;
        return op == EVI_OP_FLOOR_DIVIDE ? (whole != 0 ? whole : copysign(0, x / y))
               : wraps                   ? rest + y
               : rest != 0               ? rest
                                         : copysign(0, y);
    }
    return op == EVI_OP_ADD        ? x + y
           : op == EVI_OP_SUBTRACT ? x - y
           : op == EVI_OP_MULTIPLY ? x * y
           : op == EVI_OP_DIVIDE   ? x / y
           : op == EVI_OP_POW      ? pow(x, y)
           : op == EVI_OP_NEGATIVE ? -x
                                   : x;
}

/* Small whole powers are multiplied out, so that 1j ** 2 is exactly -1. */
static double complex raise_complex(double complex base, double complex exponent)
{
    double count = creal(exponent);
    if (cimag(exponent) != 0 || count != floor(count) || fabs(count) > 100)
        return cpow(base, exponent);
    double complex power = 1;
    for (int left = (int)fabs(count); left; left >>= 1, base *= base)
        if (left & 1)
            power *= base;
    return count < 0 ? 1 / power : power;
}

static double complex as_complex(const evi_number *number)
{
    const union {
        double parts[2];
        double complex whole;
    } both = {{number->real, number->imag}};
    return both.whole;
}

static evi_number apply_to_complex(evi_op op, double complex x, double complex y)
{
    double complex z = op == EVI_OP_ADD        ? x + y
                       : op == EVI_OP_SUBTRACT ? x - y
                       : op == EVI_OP_MULTIPLY ? x * y
                       : op == EVI_OP_DIVIDE   ? x / y
                       : op == EVI_OP_POW      ? raise_complex(x, y)
                       : op == EVI_OP_NEGATIVE ? -x
                                               : x;
    return (evi_number){.kind = EVI_KIND_COMPLEX, .real = creal(z), .imag = cimag(z)};
}

static evi_number compare(evi_op op, const evi_number *x, const evi_number *y, bool exact)
{
    bool less = exact ? x->integer < y->integer : x->real < y->real;
    bool greater = exact ? x->integer > y->integer : x->real > y->real;
    bool equal = exact ? x->integer == y->integer : x->real == y->real && x->imag == y->imag;
    return truth(op == EVI_OP_EQUAL        ? equal
                 : op == EVI_OP_NOT_EQUAL  ? !equal
                 : op == EVI_OP_LESS       ? less
                 : op == EVI_OP_GREATER    ? greater
                 : op == EVI_OP_LESS_EQUAL ? less || equal
                                           : greater || equal);
}

static bool check_defined(evi_op op, evi_kind kind, const evi_number *x, const evi_number *y,
                          evi_error *error)
{
    const evi_op_facts *facts = evi_op_describe(op);
    bool orders = facts->result == EVI_RESULT_BOOL && op != EVI_OP_EQUAL && op != EVI_OP_NOT_EQUAL;
    bool divides = op == EVI_OP_DIVIDE || op == EVI_OP_FLOOR_DIVIDE || op == EVI_OP_REMAINDER;
    if (!(facts->kinds >> EVI_MAX(kind, EVI_KIND_SIGNED) & 1) || (orders && kind == EVI_KIND_COMPLEX))
        return evi_fail(error, EVCL_ERROR_DTYPE, "%s is not defined for %s", facts->name,
                        kind == EVI_KIND_FLOAT ? "floats" : "complex numbers");
    if ((divides && as_complex(y) == 0) || (op == EVI_OP_POW && as_complex(x) == 0 && y->real < 0))
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "a number is divided by zero");
    return (op != EVI_OP_BITWISE_LEFT_SHIFT && op != EVI_OP_BITWISE_RIGHT_SHIFT) || y->integer >= 0 ||
           evi_fail(error, EVCL_ERROR_ARGUMENT, "a number is shifted by a negative count");
}

bool evi_number_apply(evi_op op, const evi_number *x, const evi_number *y, evi_number *result,
                      evi_error *error)
{
    y = evi_op_describe(op)->arity == 1 ? x : y;
    evi_kind kind = EVI_MAX(x->kind, y->kind);
    if (!check_defined(op, kind, x, y, error))
        return false;
    bool exact = !evi_kind_is_inexact(kind);
    bool takes_root = op == EVI_OP_POW && x->real < 0 && isfinite(x->real) && y->real > floor(y->real);
    evi_wide_integer integer;
    if (evi_op_describe(op)->result == EVI_RESULT_BOOL)
        *result = compare(op, x, y, exact);
    else if (kind == EVI_KIND_COMPLEX || takes_root)
        *result = apply_to_complex(op, as_complex(x), as_complex(y));
    else if (!exact || op == EVI_OP_DIVIDE || (op == EVI_OP_POW && y->integer < 0))
        *result = real_number(apply_to_reals(op, x->real, y->real));
    else if (!apply_to_integers(op, x->integer, y->integer, &integer))
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "an integer needs more than 127 bits; use a float");
    else if (kind == EVI_KIND_BOOL &&
             (op == EVI_OP_BITWISE_AND || op == EVI_OP_BITWISE_OR || op == EVI_OP_BITWISE_XOR))
        *result = truth(integer);
    else
        *result = evi_number_integer(integer);
    return true;
}
