#include "launch/spread.h"

#include <math.h>

static evi_ref sum(evi_task *task, evi_ref element)
{
    return evi_task_fold(task, EVI_OP_ADD, element, EVI_ZERO);
}

static evi_ref combine(evi_task *task, evi_op op, evi_ref x, evi_ref y)
{
    return evi_body_binary(&task->kernel.body, op, x, y);
}

static evi_ref with_number(evi_task *task, evi_op op, evi_ref x, double number)
{
    return combine(task, op, x, evi_task_number_like(task, x, number));
}

static evi_ref squared_length(evi_task *task, const evi_ref *parts, int count)
{
    evi_ref first = combine(task, EVI_OP_MULTIPLY, parts[0], parts[0]);
    return count == 1 ? first
                      : combine(task, EVI_OP_ADD, first, combine(task, EVI_OP_MULTIPLY, parts[1], parts[1]));
}

/* The sum is `total` times `unit` squared. */
typedef struct squares {
    evi_ref total, unit;
} squares;

/* Sums the squares as they are, scaled up and scaled down, and keeps the first sum unless it has left the
 * range. That needs no branch or choice for each element. */
static squares sum_of_squares(evi_task *task, const evi_ref *parts, int count)
{
    evi_body *body = &task->kernel.body;
    bool doubles = evi_body_dtype(body, parts[0]) == EVCL_FLOAT64;
    const double up = doubles ? 0x1p563 : 0x1p86, least = doubles ? 0x1p-900 : 0x1p-70;
    const double down = ldexp(doubles ? 0x1p-514 : 0x1p-66, -ilogb(evi_task_terms(task) + 1) / 2);
    /* It keeps the scaled squares from being subnormal, which is slow, and is lost in a sum that needs them.
     */
    const double floor = doubles ? 0x1p-510 : 0x1p-62;
    evi_ref raised[2] = {0}, lowered[2] = {0};
    for (int i = 0; i < count; i++) {
        raised[i] = with_number(task, EVI_OP_MULTIPLY, parts[i], up);
        lowered[i] = with_number(task, EVI_OP_ADD, with_number(task, EVI_OP_MULTIPLY, parts[i], down), floor);
    }
    evi_ref plain = sum(task, squared_length(task, parts, count));
    evi_ref small = sum(task, squared_length(task, raised, count)),
            large = sum(task, squared_length(task, lowered, count));
    evi_ref is_small = with_number(task, EVI_OP_LESS, plain, least),
            is_large = evi_body_unary(body, EVI_OP_ISINF, plain);
    evi_ref unit = evi_body_where(body, is_large, evi_task_number_like(task, plain, 1 / down),
                                  evi_body_constant(body, evi_body_dtype(body, plain), EVI_ONE));
    return (squares){evi_body_where(body, is_small, small, evi_body_where(body, is_large, large, plain)),
                     evi_body_where(body, is_small, evi_task_number_like(task, plain, 1 / up), unit)};
}

/* The state is the extreme so far, and the sum of the powers of each size over it. */
static evi_ref norm_of_high_order(evi_task *task, evi_ref size, double order)
{
    evi_body *body = &task->kernel.body;
    evi_ref one = evi_body_constant(body, evi_body_dtype(body, size), EVI_ONE);
    const evi_state scale = evi_task_add_field(task, size, order > 0 ? EVI_ZERO : EVI_HIGHEST),
                    total = evi_task_add_field(task, one, EVI_ZERO);
    /* A merge sees no arguments, so the order travels in the state. */
    const evi_state power = evi_task_add_field(task, evi_task_number_like(task, size, fabs(order)), EVI_ZERO);
    evi_ref exponent = power.field->follow = power.field->merge =
        combine(task, EVI_OP_MAXIMUM, power.left, power.right);
    evi_ref lesser = combine(task, EVI_OP_MINIMUM, scale.left, scale.right),
            greater = combine(task, EVI_OP_MAXIMUM, scale.left, scale.right);
    evi_ref ratio = evi_body_where(body, combine(task, EVI_OP_EQUAL, lesser, greater), one,
                                   combine(task, EVI_OP_DIVIDE, lesser, greater));
    evi_ref left_leads = combine(task, order > 0 ? EVI_OP_GREATER : EVI_OP_LESS, scale.left, scale.right);
    evi_ref rescaled =
        combine(task, EVI_OP_MULTIPLY, evi_body_where(body, left_leads, total.right, total.left),
                combine(task, EVI_OP_POW, ratio, exponent));
    scale.field->follow = scale.field->merge = order > 0 ? greater : lesser;
    total.field->follow = total.field->merge =
        combine(task, EVI_OP_ADD, evi_body_where(body, left_leads, total.left, total.right), rescaled);
    return combine(task, EVI_OP_MULTIPLY, scale.left, with_number(task, EVI_OP_POW, total.left, 1 / order));
}

evi_ref evi_task_norm(evi_task *task, evi_ref x, double order)
{
    evi_body *body = &task->kernel.body;
    if (order == 2) {
        evi_ref parts[2];
        const squares found = sum_of_squares(task, parts, evi_body_parts(body, x, parts));
        return combine(task, EVI_OP_MULTIPLY, evi_body_unary(body, EVI_OP_SQRT, found.total), found.unit);
    }
    if (order == 0)
        return sum(task, evi_body_cast(body, evi_body_cast(body, x, EVCL_BOOL), EVCL_INT64));
    evi_ref size = evi_body_unary(body, EVI_OP_ABS, x);
    if (order == 1)
        return sum(task, size);
    if (isinf(order))
        return order > 0 ? evi_task_fold(task, EVI_OP_MAXIMUM, size, EVI_ZERO)
                         : evi_task_fold(task, EVI_OP_MINIMUM, size, EVI_HIGHEST);
    if (fabs(order) >= 1)
        return norm_of_high_order(task, size, order);
    return with_number(task, EVI_OP_POW, sum(task, with_number(task, EVI_OP_POW, size, order)), 1 / order);
}

evi_ref evi_task_half_offset(evi_task *task, evi_ref x, evi_ref first)
{
    evi_body *body = &task->kernel.body;
    const double terms = evi_task_terms(task), down = ldexp(1, -2 - ilogb(terms + 1));
    evi_ref parts[2], firsts[2];
    int count = evi_body_parts(body, x, parts);
    evi_body_parts(body, first, firsts);
    for (int i = 0; i < count; i++) {
        evi_ref scale = evi_task_number_like(task, parts[i], down);
        evi_ref plain = sum(task, combine(task, EVI_OP_SUBTRACT, parts[i], firsts[i]));
        evi_ref lowered =
            sum(task, combine(task, EVI_OP_SUBTRACT, combine(task, EVI_OP_MULTIPLY, parts[i], scale),
                              combine(task, EVI_OP_MULTIPLY, firsts[i], scale)));
        parts[i] = evi_body_where(body, evi_body_unary(body, EVI_OP_ISFINITE, plain),
                                  with_number(task, EVI_OP_DIVIDE, plain, 2 * terms),
                                  with_number(task, EVI_OP_DIVIDE, lowered, 2 * terms * down));
    }
    return evi_body_from_parts(body, parts, count);
}

evi_ref evi_task_variance(evi_task *task, evi_ref x, evi_ref first, evi_ref half_offset, double correction,
                          bool takes_root)
{
    evi_body *body = &task->kernel.body;
    const double terms = evi_task_terms(task);
    evi_ref halves[2], firsts[2], offsets[2], errors[2] = {0};
    int count = evi_body_parts(body, x, halves);
    evi_body_parts(body, first, firsts);
    evi_body_parts(body, half_offset, offsets);
    evi_ref half = evi_task_number_like(task, halves[0], 0.5); /* whole distances could overflow */
    for (int i = 0; i < count; i++)
        halves[i] =
            combine(task, EVI_OP_SUBTRACT, combine(task, EVI_OP_MULTIPLY, halves[i], half),
                    combine(task, EVI_OP_ADD, combine(task, EVI_OP_MULTIPLY, firsts[i], half), offsets[i]));
    const squares found = sum_of_squares(task, halves, count);

    /* The mean was rounded, and the distances from it add up to that error. If they overflow, it does not
     * matter. */
    evi_ref zero = evi_body_constant(body, evi_body_dtype(body, half), EVI_ZERO);
    for (int i = 0; i < count; i++) {
        evi_ref error = with_number(task, EVI_OP_DIVIDE, sum(task, halves[i]), terms);
        errors[i] = combine(task, EVI_OP_DIVIDE,
                            evi_body_where(body, evi_body_unary(body, EVI_OP_ISFINITE, error), error, zero),
                            found.unit);
    }
    evi_ref excess = with_number(task, EVI_OP_MULTIPLY, squared_length(task, errors, count), terms);
    evi_ref total = combine(task, EVI_OP_MAXIMUM, combine(task, EVI_OP_SUBTRACT, found.total, excess), zero);
    evi_ref mean = with_number(task, EVI_OP_DIVIDE, total, fmax(terms - correction, 0));
    evi_ref unit = combine(task, EVI_OP_ADD, found.unit, found.unit);
    return combine(task, EVI_OP_MULTIPLY,
                   takes_root ? evi_body_unary(body, EVI_OP_SQRT, mean)
                              : combine(task, EVI_OP_MULTIPLY, mean, unit),
                   unit);
}

static int parts_as_doubles(evi_task *task, evi_ref x, evi_ref parts[2])
{
    int count = evi_body_parts(&task->kernel.body, x, parts);
    for (int i = 0; i < count; i++)
        parts[i] = evi_body_cast(&task->kernel.body, parts[i], EVCL_FLOAT64);
    return count;
}

evi_ref evi_task_norm_in_doubles(evi_task *task, evi_ref x)
{
    evi_ref parts[2];
    int count = parts_as_doubles(task, x, parts);
    return evi_body_unary(&task->kernel.body, EVI_OP_SQRT, sum(task, squared_length(task, parts, count)));
}

/* Measured from one of the elements, the squares add up to at most `terms` times the result, so what the
 * subtraction cancels is within a double's spare bits. */
evi_ref evi_task_variance_in_doubles(evi_task *task, evi_ref x, evi_ref first, double correction,
                                     bool takes_root)
{
    evi_body *body = &task->kernel.body;
    const double terms = evi_task_terms(task);
    evi_ref distances[2], firsts[2], sums[2] = {0};
    int count = parts_as_doubles(task, x, distances);
    parts_as_doubles(task, first, firsts);
    for (int i = 0; i < count; i++)
        sums[i] = sum(task, distances[i] = combine(task, EVI_OP_SUBTRACT, distances[i], firsts[i]));
    evi_ref excess = with_number(task, EVI_OP_MULTIPLY, squared_length(task, sums, count), 1 / terms);
    evi_ref total = combine(task, EVI_OP_SUBTRACT, sum(task, squared_length(task, distances, count)), excess);
    evi_ref mean =
        with_number(task, EVI_OP_MULTIPLY,
                    combine(task, EVI_OP_MAXIMUM, total, evi_body_constant(body, EVCL_FLOAT64, EVI_ZERO)),
                    1 / fmax(terms - correction, 0));
    return takes_root ? evi_body_unary(body, EVI_OP_SQRT, mean) : mean;
}
