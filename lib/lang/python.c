/* min, max, sum, any, all, abs, round, pow and divmod are NumPy's in a program, except where only Python's
 * can be meant: in max(a, b) of two numbers, on a generator, and in a script that imports NumPy as a module.
 */
#include "lang/flow.h"
#include "lang/objects.h"
#include "lang/windows.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_single(const evi_value *value)
{
    return (value->kind == EVI_VALUE_NUMBER || value->kind == EVI_VALUE_ARRAY) && !value->view.ndim;
}

static bool is_weak(const evi_value *value)
{
    return is_single(value) && (value->view.flags & EVCL_ARRAY_WEAK);
}

static evi_value *operate(evi_machine *m, evi_op op, evi_value *x, evi_value *y)
{
    return x && y ? evi_operate(m, (int)op, (evi_value *const[]){x, y}) : NULL;
}

/* The first stays unless the second beats it, also if either is NaN. */
static evi_value *choose(evi_machine *m, evi_op beats, evi_value *first, evi_value *second)
{
    if (!is_single(first) || !is_single(second))
        return evi_refuse(m, EVCL_ERROR_SHAPE,
                          "Python's takes single numbers; use maximum() or minimum() for arrays");
    evi_value *wins = operate(m, beats, second, first);
    if (!wins || wins->kind == EVI_VALUE_NUMBER) {
        evi_pin(m, first);
        evi_pin(m, second);
        return !wins ? NULL : wins->number.integer ? second : first;
    }
    evi_value *chosen = evi_call_by_name(m, "where", wins, second, first);
    if (chosen) {
        chosen->immutable = true;
        chosen->view.flags |= first->view.flags & second->view.flags & EVCL_ARRAY_WEAK;
        evi_derive(m, chosen, beats == EVI_OP_LESS ? EVI_OP_MINIMUM : EVI_OP_MAXIMUM, first, second);
    }
    return chosen;
}

static evi_value *extreme(evi_machine *m, evi_op beats, evi_value *const *items, int count)
{
    evi_value *best = count ? items[0] : evi_refuse(m, EVCL_ERROR_SHAPE, "there is nothing to choose from");
    for (int i = 1; best && i < count; i++)
        best = choose(m, beats, best, items[i]);
    return best;
}

static evi_value *sum(evi_machine *m, evi_value *iterable, evi_value *start)
{
    if (iterable->kind == EVI_VALUE_ARRAY)
        return evi_call_by_name(m, "sum", iterable, evi_integer_value(m, 0));
    const evi_value *terms = evi_items_of(m, iterable, EVI_VALUE_LIST);
    evi_value *total = start ? start : evi_integer_value(m, 0);
    for (int i = 0; terms && i < terms->count; i++)
        total = operate(m, EVI_OP_ADD, total, terms->items[i]);
    return terms ? total : NULL;
}

static evi_value *absolute(evi_machine *m, evi_value *x)
{
    if (x->kind != EVI_VALUE_NUMBER || x->number.kind == EVI_KIND_COMPLEX)
        return evi_call_by_name(m, ".item", evi_call_by_name(m, "abs", x));
    evi_pin(m, x);
    return x->number.kind == EVI_KIND_FLOAT
               ? evi_call_by_name(m, "math.fabs", x)
               : operate(m, x->number.integer < 0 ? EVI_OP_NEGATIVE : EVI_OP_POSITIVE, x, x);
}

static evi_value *rounded(evi_machine *m, evi_value *x)
{
    if (x->kind != EVI_VALUE_NUMBER || x->number.kind != EVI_KIND_FLOAT)
        return evi_call_by_name(m, "int", x->kind == EVI_VALUE_NUMBER ? x : evi_call_by_name(m, "round", x));
    evi_pin(m, x);
    const evi_number whole = {.kind = EVI_KIND_FLOAT, .real = x->number.real - remainder(x->number.real, 1)};
    return evi_call_by_name(m, "int", evi_value_number(&m->graph, whole, x->literal));
}

/* Python rounds the exact decimal value, as printf() does. */
static evi_value *rounded_to(evi_machine *m, evi_value *x, evi_value *digits)
{
    enum {
        MOST_DIGITS = 330
    };
    if (x->kind != EVI_VALUE_NUMBER || x->number.kind != EVI_KIND_FLOAT || digits->kind != EVI_VALUE_NUMBER ||
        digits->number.kind != EVI_KIND_SIGNED || digits->number.integer < 0)
        return evi_call_by_name(m, ".item", evi_call_by_name(m, "round", x, digits));
    char text[2 * MOST_DIGITS];
    evi_pin(m, x);
    evi_pin(m, digits);
    snprintf(text, sizeof text, "%.*f", (int)EVI_MIN(digits->number.integer, MOST_DIGITS), x->number.real);
    return evi_value_number(&m->graph, (evi_number){.kind = EVI_KIND_FLOAT, .real = strtod(text, NULL)},
                            x->literal && digits->literal);
}

/* NULL if the device has one of the items. */
static evi_value *any_or_all(evi_machine *m, const evi_value *list, bool all)
{
    bool found = false;
    for (int i = 0; i < list->count; i++) {
        const evi_value *truth =
            list->items[i]->kind == EVI_VALUE_ARRAY ? NULL : evi_truth(m, list->items[i], all);
        if (!truth)
            return NULL;
        found |= truth->number.integer != 0;
    }
    return evi_bool_value(m, found != all);
}

evi_value *evi_call_as_python(evi_machine *m, const char *name, evi_value *const *arguments, int count)
{
    enum {
        MIN,
        MAX,
        SUM,
        ANY,
        ALL,
        ABS,
        ROUND,
        POW,
        DIVMOD
    };
    const int which = evi_find_choice(name, "min|max|sum|any|all|abs|round|pow|divmod");
    if (which < 0 || !count || arguments[count - 1]->kind == EVI_VALUE_KEYWORD)
        return NULL;
    evi_value *x = arguments[0], *y = count == 2 ? arguments[1] : NULL;
    const evi_op beats = which == MIN ? EVI_OP_LESS : EVI_OP_GREATER;
    if (which <= MAX && count > 1 && is_single(x))
        return extreme(m, beats, arguments, count);
    if (!m->script->imports_numpy && !evi_in_library(m) && !(x->kind == EVI_VALUE_LIST && x->is_pythons))
        return NULL;
    switch (which) {
    case MIN:
    case MAX:
        return count == 1 && evi_value_is_sequence(x) ? extreme(m, beats, x->items, x->count) : NULL;
    case SUM:
        return count <= 2 && !is_single(x) && (x->kind != EVI_VALUE_ARRAY || !y) ? sum(m, x, y) : NULL;
    case ANY:
    case ALL:
        return count == 1 && evi_value_is_sequence(x) ? any_or_all(m, x, which == ALL) : NULL;
    case ABS:
        return count == 1 && is_weak(x) ? absolute(m, x) : NULL;
    case ROUND:
        return count == 1 && is_single(x) ? rounded(m, x) : y && is_weak(x) ? rounded_to(m, x, y) : NULL;
    case POW:
        return y && is_weak(x) && is_weak(y) ? operate(m, EVI_OP_POW, x, y) : NULL;
    default:
        return y && is_weak(x) && is_weak(y)
                   ? evi_value_sequence(&m->graph, EVI_VALUE_TUPLE,
                                        (evi_value *const[]){operate(m, EVI_OP_FLOOR_DIVIDE, x, y),
                                                             operate(m, EVI_OP_REMAINDER, x, y)},
                                        2)
                   : NULL;
    }
}
