/* The keywords that many of NumPy's functions share. No descriptor lists them: a call is rewritten around
 * them, and fusion makes one kernel of it again. */
#include "lang/objects.h"

#include "ir/promote.h"
#include "lang/names.h"
#include "ops/elementwise/elementwise.h"

#include <math.h>
#include <stdio.h>

#define SHARED_KEYWORDS "out|where|initial|dtype|casting|order|device|like|subok|overwrite_input"

/* The reductions that take `where`, in the order of the enum below. Their kin that skip NaN do too. */
#define MASKED "sum|prod|min|max|any|all|mean|var|std"

enum {
    SUM,
    PROD,
    MIN,
    MAX,
    ANY,
    ALL,
    MEAN,
    VAR,
    STD
};

typedef struct call {
    evi_machine *m;
    const evi_value *function;
    const evi_parameter *parameters;
    evi_value **placed;
    evi_shared_keywords given;
} call;

bool evi_place_shared_keyword(evi_shared_keywords *shared, const evi_value *keyword)
{
    evi_value *ignored = NULL, *value = keyword->items[0];
    evi_value **const places[] = {&shared->out,     &shared->where, &shared->initial, &shared->dtype,
                                  &shared->casting, &shared->order, &ignored,         &ignored,
                                  &ignored,         &ignored};
    const int which = evi_find_choice(keyword->text, SHARED_KEYWORDS);
    if (which < 0 || *places[which])
        return false;
    *places[which] = value->kind == EVI_VALUE_NONE ? NULL : value;
    return true;
}

static evi_value *refuse_keyword(const call *c, const char *keyword)
{
    return evi_refuse_for_any_lengths(c->m, EVCL_ERROR_ARGUMENT, "it takes no keyword '%s'", keyword);
}

/* Among the placed arguments; -1 if it has no such parameter. */
static int place_of(const call *c, const char *keyword)
{
    for (int i = 0; c->parameters[i].keywords; i++)
        if (evi_find_choice(keyword, evi_keywords_of(&c->parameters[i])) >= 0)
            return i;
    return -1;
}

static evi_value *argument(const call *c, const char *keyword)
{
    const int place = place_of(c, keyword);
    return place < 0 ? NULL : c->placed[place];
}

static evi_value *perform(const call *c)
{
    return evi_call_ok(c->m->call) ? evi_call_placed(c->m, c->function, c->placed) : NULL;
}

static bool check_cast(const call *c, const char *what, evcl_dtype from, evcl_dtype to, evi_casting usual)
{
    const evi_value *casting = c->given.casting;
    return evi_can_cast(c->m, from, to, casting, usual) ||
           evi_fail(&c->m->call->error, EVCL_ERROR_DTYPE, "%s of dtype %s cannot become %s under %s casting",
                    what, evcl_dtype_name(from), evcl_dtype_name(to), casting ? casting->text : "same_kind");
}

static evi_value *mask_of(const call *c)
{
    evi_value *mask = evi_as_operand(c->m, c->given.where, "where");
    if (mask && mask->view.dtype != EVCL_BOOL && mask->kind == EVI_VALUE_ARRAY && c->given.where == mask)
        return evi_refuse(c->m, EVCL_ERROR_DTYPE, "where must be of bool, not %s",
                          evcl_dtype_name(mask->view.dtype));
    return mask;
}

/* dtype= of a function that lacks it converts the operands. */
static evi_value *perform_in_dtype(const call *c)
{
    evi_machine *m = c->m;
    evi_value *type = c->given.dtype;
    evcl_dtype dtype = 0;
    if (!evi_as_dtype(m, type, "dtype", &dtype))
        return NULL;
    const bool is_list = c->parameters->kind == EVI_TAKES_LIST;
    if (!is_list && !(c->function->operation && evi_is_elementwise(c->function->operation)))
        return refuse_keyword(c, "dtype");
    evi_value *list = is_list ? c->placed[0] = evi_items_of(m, c->placed[0], EVI_VALUE_LIST) : NULL;
    for (int i = 0; evi_call_ok(m->call) && (list ? i < list->count : c->parameters[i].keywords != NULL);
         i++) {
        evi_value **operand = list ? &list->items[i] : &c->placed[i];
        evi_value *x = evi_as_operand(m, *operand, "an operand");
        const evi_value *own =
            x && (x->view.flags & EVCL_ARRAY_WEAK) ? evi_call_by_name(m, "result_type", x, type) : x;
        if (own && check_cast(c, "an operand", own->view.dtype, dtype, EVI_CAST_SAME_KIND))
            *operand = evi_call_by_name(m, "asarray", x, type);
    }
    evi_value *result = perform(c);
    return result && result->view.dtype != dtype
               ? evi_refuse(m, EVCL_ERROR_DTYPE, "it gives %s, and cannot compute in %s",
                            evcl_dtype_name(result->view.dtype), evcl_dtype_name(dtype))
               : result;
}

static evi_value *sum_like(const call *c, evi_value *x, evi_value *dtype, evi_value *keepdims)
{
    evi_machine *m = c->m;
    return evi_call_by_name(m, "sum", x, evi_keyword(m, "axis", argument(c, "axis")),
                            evi_keyword(m, "dtype", dtype), evi_keyword(m, "keepdims", keepdims));
}

static evi_value *masked_moment(const call *c, int which, evi_value *x, evi_value *mask)
{
    evi_machine *m = c->m;
    evi_value *keepdims = argument(c, "keepdims"), *zero = evi_integer_value(m, 0),
              *yes = evi_bool_value(m, true);
    const evi_value *plain = perform(c); /* for its checks and its dtype; nothing reads it */
    if (!plain)
        return NULL;
    evi_value *type = evi_dtype_value(m, plain->view.dtype, NULL);
    const evcl_dtype common = evi_dtype_is_inexact(x->view.dtype)
                                  ? evi_promote_pair(x->view.dtype, plain->view.dtype)
                                  : plain->view.dtype;
    evi_value *wide = evi_dtype_value(m, evi_dtype_widened(common), NULL);
    evi_value *terms = evi_call_by_name(m, "where", mask, evi_call_by_name(m, "asarray", x, wide), zero);
    evi_value *count = sum_like(c, mask, NULL, keepdims);
    if (which != MEAN) {
        evi_value *mean =
            evi_call_by_name(m, "divide", sum_like(c, terms, NULL, yes), sum_like(c, mask, wide, yes));
        evi_value *distance = evi_call_by_name(m, "abs", evi_call_by_name(m, "subtract", terms, mean));
        terms = evi_call_by_name(m, "where", mask, evi_call_by_name(m, "square", distance), zero);
        if (argument(c, "ddof"))
            count = evi_call_by_name(m, "maximum",
                                     evi_call_by_name(m, "subtract", count, argument(c, "ddof")), zero);
    }
    evi_value *result = evi_call_by_name(m, "divide", sum_like(c, terms, NULL, keepdims), count);
    return evi_call_by_name(m, "astype", which == STD ? evi_call_by_name(m, "sqrt", result) : result, type);
}

static evi_value *reduce(const call *c, int which, bool skips_nan)
{
    static const char *const combining[][4] = {{"add", "multiply", "minimum", "maximum"},
                                               {"add", "multiply", "fmin", "fmax"}};
    evi_machine *m = c->m;
    evi_value *x = c->placed[0] = evi_as_array_value(m, c->placed[0], "x", 0), *initial = c->given.initial;
    const bool has_no_neutral = which == MIN || which == MAX;
    if (!x || (initial && which >= ANY))
        return refuse_keyword(c, "initial");
    evi_value *own = evi_dtype_value(m, x->view.dtype, NULL), *result;
    if (c->given.where) {
        if (has_no_neutral && !initial)
            return evi_refuse(m, EVCL_ERROR_ARGUMENT,
                              "with where it needs initial too, for what has no element left");
        evi_value *mask = evi_call_by_name(m, "broadcast_to", mask_of(c), evi_call_by_name(m, "shape", x));
        if (which >= MEAN && !(skips_nan && evi_dtype_is_inexact(x->view.dtype)))
            return mask ? masked_moment(c, which, x, mask) : NULL;
        const evcl_array skipped = evcl_float(NAN);
        evi_value *neutral = which >= MEAN
                                 ? evi_value_number(&m->graph, evi_number_from_scalar(&skipped), true)
                             : has_no_neutral ? initial
                                              : evi_bool_value(m, which == PROD || which == ALL);
        c->placed[0] = evi_call_by_name(m, "where", mask, x, evi_call_by_name(m, "asarray", neutral, own));
    }
    if (has_no_neutral && initial && !evi_array_size(&x->view)) {
        evi_value *zeros = sum_like(c, x, own, argument(c, "keepdims"));
        return evi_call_by_name(m, "add", zeros, evi_call_by_name(m, "asarray", initial, own));
    }
    if (!(result = perform(c)) || !initial)
        return result;
    return evi_call_by_name(
        m, combining[skips_nan][which], result,
        evi_call_by_name(m, "asarray", initial, evi_dtype_value(m, result->view.dtype, NULL)));
}

/* New arrays are in C order whatever is asked, which only shows where elements are counted off. */
static evi_value *perform_in_order(const call *c, const char *name)
{
    evi_machine *m = c->m;
    const bool counts_off = evi_find_choice(name, "reshape|ravel|flatten") >= 0;
    int order = 0;
    if (!evi_as_choice(m, c->given.order, "order", counts_off ? "C|F" : "C|F|A|K", &order) || !counts_off ||
        !order)
        return perform(c);
    c->placed[0] = evi_call_by_name(m, "transpose", c->placed[0]);
    const int shape = EVI_MAX(place_of(c, "shape"), place_of(c, "shape..."));
    if (shape >= 0 && evi_value_is_sequence(c->placed[shape]))
        c->placed[shape] = evi_call_by_name(m, "builtins.reversed", c->placed[shape]);
    return evi_call_by_name(m, "transpose", perform(c));
}

static evi_value *store(const call *c, evi_value *out, evi_value *result, evi_value *mask, bool broadcasts)
{
    evi_machine *m = c->m;
    if (out->kind != EVI_VALUE_ARRAY)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "out must be an array, not %s", evi_value_kind_name(out));
    if (!(result = evi_as_operand(m, result, "the result")) ||
        !check_cast(c, "a result", evi_value_dtype(m, result), out->view.dtype, EVI_CAST_SAME_KIND))
        return NULL;
    if (mask && (result = evi_converted(m, result, out->view.dtype)))
        result = evi_call_by_name(m, "where", mask, result, out);
    const evcl_shape shape = evi_array_shape(&out->view);
    if (result &&
        !(broadcasts ? evi_broadcasts_to(&result->view, &shape) : evi_array_has_shape(&result->view, &shape)))
        return evi_refuse(m, EVCL_ERROR_SHAPE, "out has shape %s, but the result has shape %s",
                          EVI_SHAPE_TEXT(&shape), EVI_ARRAY_SHAPE_TEXT(&result->view));
    return result && evi_assign(m, out, result) ? out : NULL;
}

/* Without `out`, the elements that `where` leaves out are zero. */
static evi_value *deliver(const call *c, evi_value *out, evi_value *result, evi_value *mask, bool broadcasts)
{
    if (out && out->kind != EVI_VALUE_NONE)
        return store(c, out, result, mask, broadcasts);
    return mask ? evi_call_by_name(c->m, "where", mask, result, evi_bool_value(c->m, false)) : result;
}

static evi_value *deliver_all(const call *c, evi_value *result, evi_value *mask, bool broadcasts)
{
    evi_value *out = c->given.out;
    const int count = result->kind == EVI_VALUE_TUPLE ? result->count : 1;
    const bool listed = out && out->kind == EVI_VALUE_TUPLE;
    if (out && (listed ? out->count : 1) != count)
        return evi_refuse(c->m, EVCL_ERROR_ARGUMENT, "out must have one array for each of the %d results",
                          count);
    if (result->kind != EVI_VALUE_TUPLE)
        return deliver(c, listed ? out->items[0] : out, result, mask, broadcasts);
    evi_value *all = evi_items_of(c->m, result, EVI_VALUE_TUPLE);
    for (int i = 0; all && i < count; i++)
        if (!(all->items[i] = deliver(c, listed ? out->items[i] : out, result->items[i], mask, broadcasts)))
            return NULL;
    return all;
}

evi_value *evi_call_with_shared_keywords(evi_machine *m, const evi_value *function, evi_value **placed,
                                         const evi_shared_keywords *shared)
{
    const evi_operation *operation = function->operation;
    const call c = {m, function, operation ? operation->parameters : function->function->parameters, placed,
                    *shared};
    const char *names = operation ? operation->names : function->function->names;
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(names + (*names == '.'), "|"), names + (*names == '.'));
    const bool has_axis = place_of(&c, "axis") >= 0 || place_of(&c, "axes") >= 0,
               is_map = operation && evi_is_elementwise(operation);
    const bool skips_nan = strncmp(name, "nan", 3) == 0;
    const int reduction = evi_find_choice(skips_nan ? name + 3 : name, MASKED);
    if ((shared->where && has_axis && reduction < 0) || (shared->initial && reduction < 0))
        return refuse_keyword(&c, shared->initial ? "initial" : "where");
    if (shared->casting && strcmp(name, "astype") == 0 && placed[0]->view.dtype) {
        evcl_dtype dtype = 0;
        if (!evi_as_dtype(m, placed[1], "dtype", &dtype) ||
            !check_cast(&c, "an array", placed[0]->view.dtype, dtype, EVI_CAST_UNSAFE))
            return NULL;
    }
    evi_value *result = shared->dtype ? perform_in_dtype(&c)
                        : reduction >= 0 && (shared->where || shared->initial)
                            ? reduce(&c, reduction, skips_nan)
                        : shared->order ? perform_in_order(&c, name)
                                        : perform(&c);
    evi_value *mask = result && shared->where && reduction < 0 ? mask_of(&c) : NULL;
    if (!result || !evi_call_ok(m->call) || (!shared->out && !mask))
        return evi_call_ok(m->call) ? result : NULL;
    return deliver_all(&c, result, mask, is_map || mask || strcmp(name, "clip") == 0);
}
