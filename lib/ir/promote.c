#include "ir/promote.h"

#include "base/scalar.h"
#include "base/vector.h"

#include <inttypes.h>
#include <math.h>

enum {
    HIGHEST_ORDER = 65536 /* of a Bessel function, as in clsrc/item/bessel.cl */
};

/* The smallest float that holds every value of an integer dtype, as NumPy counts it. */
static evcl_dtype inexact_for(evcl_dtype dtype)
{
    return evi_dtype_is_inexact(dtype) ? dtype
                                       : evi_dtype_of(EVI_KIND_FLOAT, EVI_MIN(2 * evi_dtype_size(dtype), 8));
}

static evcl_dtype complex_for(evcl_dtype dtype)
{
    return evi_dtype_needs_doubles(dtype) ? EVCL_COMPLEX128 : EVCL_COMPLEX64;
}

evcl_dtype evi_promote_pair(evcl_dtype a, evcl_dtype b)
{
    evcl_dtype low = evi_dtype_kind(a) <= evi_dtype_kind(b) ? a : b, high = low == a ? b : a;
    if (a != b && evi_dtype_is_short_float(a) && evi_dtype_is_short_float(b))
        return EVCL_FLOAT32;
    if (evi_dtype_kind(low) == evi_dtype_kind(high))
        return evi_dtype_size(low) > evi_dtype_size(high) ? low : high;
    if (low == EVCL_BOOL)
        return high;
    if (evi_dtype_is_integer(high)) {
        if (low == EVCL_UINT64)
            return EVCL_FLOAT64;
        return evi_dtype_of(EVI_KIND_SIGNED, EVI_MAX(2 * evi_dtype_size(low), evi_dtype_size(high)));
    }
    low = inexact_for(low);
    if (evi_dtype_is_complex(high))
        low = complex_for(low);
    return evi_dtype_size(low) > evi_dtype_size(high) ? low : high;
}

bool evi_may_not_fit(evcl_dtype from, evcl_dtype to)
{
    return evi_dtype_is_integer(to) && evi_promote_pair(from, to) != to;
}

static evcl_dtype join(evcl_dtype so_far, evcl_dtype next)
{
    return so_far ? evi_promote_pair(so_far, next) : next;
}

/* A weak scalar only counts if it is of a higher category than everything else. */
static bool weak_decides(evcl_dtype strong, evcl_dtype weak)
{
    return weak && (!strong || evi_dtype_category(weak) > evi_dtype_category(strong));
}

evcl_dtype evi_promote(evi_promotion promotion, const evcl_array *const *operands, int count,
                       evcl_dtype default_float)
{
    if (promotion == EVI_PROMOTE_TO_BOOL)
        return EVCL_BOOL;
    const bool widens = promotion == EVI_PROMOTE_TO_SINGLE;
    promotion = widens ? EVI_PROMOTE_TO_FLOAT : promotion;
    evcl_dtype strong = 0, strong_floats = 0, weak = 0;
    bool doubles_given = false;
    for (int i = 0; i < count; i++) {
        evcl_dtype dtype = operands[i]->dtype;
        if (operands[i]->flags & EVCL_ARRAY_WEAK) {
            weak = weak && evi_dtype_category(weak) == evi_dtype_category(dtype) ? EVI_MAX(weak, dtype)
                                                                                 : join(weak, dtype);
            continue;
        }
        strong = join(strong, dtype);
        /* A byte fits in any float, so it leaves bfloat16 as it leaves float16. */
        if (promotion == EVI_PROMOTE_TO_FLOAT && evi_dtype_size(dtype) > 1)
            strong_floats = join(strong_floats, inexact_for(dtype));
        doubles_given |= evi_dtype_needs_doubles(dtype);
    }
    evcl_dtype dtype = promotion != EVI_PROMOTE_TO_FLOAT || !strong ? strong
                       : strong_floats                              ? strong_floats
                                                                    : EVCL_FLOAT16;
    if (weak_decides(strong, weak))
        dtype = evi_dtype_is_inexact(strong)           ? complex_for(strong)
                : strong && evi_dtype_is_integer(weak) ? EVCL_INT64
                                                       : weak;

    if (promotion == EVI_PROMOTE_TO_FLOAT)
        dtype = widens ? evi_dtype_widened(inexact_for(dtype)) : inexact_for(dtype);
    else if (promotion == EVI_PROMOTE_TO_DOUBLE)
        dtype = evi_dtype_is_complex(dtype) ? EVCL_COMPLEX128 : EVCL_FLOAT64;
    else if (promotion == EVI_PROMOTE_TO_QUOTIENT && !evi_dtype_is_inexact(dtype))
        dtype = EVCL_FLOAT64;
    else if (promotion == EVI_PROMOTE_TO_NUMBER && dtype == EVCL_BOOL)
        dtype = EVCL_INT8;
    else if (promotion == EVI_PROMOTE_BOOL_TO_HALF && dtype == EVCL_BOOL)
        dtype = EVCL_FLOAT16;

    if (!evi_dtype_needs_doubles(dtype) || doubles_given)
        return dtype;
    return evi_dtype_is_complex(dtype) ? complex_for(default_float) : default_float;
}

bool evi_check_scalar_fits(const evcl_array *operand, evcl_dtype dtype, evi_error *error)
{
    if (!evi_is_weak_integer(operand) || !evi_dtype_is_integer(dtype) || !evi_scalar_outside(operand, dtype))
        return true;
    evi_wide_integer value = evi_scalar_integer(operand);
    return evi_fail(error, EVCL_ERROR_DTYPE, "the scalar %s%" PRIu64 " does not fit in %s",
                    value < 0 ? "-" : "", (uint64_t)(value < 0 ? -value : value), evcl_dtype_name(dtype));
}

bool evi_clip_ignores(const evcl_array *bound, const evcl_array *x, bool upper)
{
    return evi_is_weak_integer(bound) && evi_is_scalar(bound) && !evi_is_variable(bound) &&
           bound->ndim == 0 && evi_dtype_is_integer(x->dtype) &&
           evi_scalar_outside(bound, x->dtype) == (upper ? 1 : -1);
}

/* Integers always compare exactly: a scalar that does not fit keeps its own dtype. */
static void resolve_integer_comparison(const evcl_array *const *operands, evcl_dtype *dtypes)
{
    for (int i = 0; i < 2; i++) {
        evcl_dtype other = operands[1 - i]->dtype;
        bool adapts = evi_is_weak_integer(operands[i]) && evi_is_scalar(operands[i]) &&
                      evi_dtype_is_integer(other) && !evi_scalar_outside(operands[i], other);
        dtypes[i] = adapts ? other : operands[i]->dtype;
    }
    evcl_dtype common = evi_promote_pair(dtypes[0], dtypes[1]);
    for (int i = 0; i < 2; i++)
        dtypes[i] = !evi_dtype_is_inexact(common) ? common
                    : dtypes[i] == EVCL_UINT64    ? EVCL_UINT64
                                                  : EVCL_INT64;
}

/* For a function of a real number and an integer, which is an order if it comes first. */
static bool resolve_with_integer(const evcl_array *const *operands, bool is_order, evcl_dtype default_float,
                                 evcl_dtype *dtypes, evi_error *error)
{
    const evcl_array *integer = operands[!is_order];
    const evcl_dtype dtype = evi_promote(is_order ? EVI_PROMOTE_TO_SINGLE : EVI_PROMOTE_TO_FLOAT,
                                         &operands[is_order], 1, default_float);
    if (evi_dtype_is_complex(dtype))
        return evi_fail(error, EVCL_ERROR_DTYPE, "not defined for %s", evcl_dtype_name(dtype));
    if (evi_dtype_is_inexact(integer->dtype))
        return evi_fail(error, EVCL_ERROR_DTYPE, "the %s must be an integer, not %s",
                        is_order ? "order" : "exponent", evcl_dtype_name(integer->dtype));
    if (is_order && evi_is_scalar(integer) && fabs(evi_scalar_real(integer)) > HIGHEST_ORDER)
        return evi_fail(error, EVCL_ERROR_UNSUPPORTED, "the order can be at most %d in size", HIGHEST_ORDER);
    dtypes[is_order] = dtype;
    dtypes[!is_order] = evi_dtype_widened(dtype);
    return true;
}

bool evi_resolve_op(evi_op op, const evcl_array *const *operands, evcl_dtype default_float,
                    evcl_dtype *dtypes, evi_error *error)
{
    const evi_op_facts *facts = evi_op_describe(op);
    const evcl_array *first = operands[0], *last = operands[facts->arity - 1];
    if (facts->promotion == EVI_PROMOTE_WITH_ORDER || facts->promotion == EVI_PROMOTE_WITH_EXPONENT)
        return resolve_with_integer(operands, facts->promotion == EVI_PROMOTE_WITH_ORDER, default_float,
                                    dtypes, error);
    if (facts->promotion == EVI_PROMOTE_TO_COMPARE && !evi_dtype_is_inexact(first->dtype) &&
        !evi_dtype_is_inexact(last->dtype)) {
        resolve_integer_comparison(operands, dtypes);
        return true;
    }
    evcl_dtype dtype = evi_promote(facts->promotion, operands, facts->arity, default_float);
    if (!(facts->kinds >> evi_dtype_kind(dtype) & 1)) {
        if (first->dtype == dtype && last->dtype == dtype)
            return evi_fail(error, EVCL_ERROR_DTYPE, "not defined for %s", evcl_dtype_name(dtype));
        return evi_fail(error, EVCL_ERROR_DTYPE, "not defined for %s, to which %s and %s promote",
                        evcl_dtype_name(dtype), evcl_dtype_name(first->dtype), evcl_dtype_name(last->dtype));
    }
    for (int i = 0; i < facts->arity; i++) {
        dtypes[i] = dtype;
        if (!evi_check_scalar_fits(operands[i], dtype, error))
            return false;
    }
    if (op == EVI_OP_POW && evi_dtype_is_integer(dtype) && evi_is_scalar(last) &&
        evi_scalar_integer(last) < 0)
        return evi_fail(error, EVCL_ERROR_ARGUMENT,
                        "integers cannot be raised to a negative power; convert to a float first");
    return true;
}
