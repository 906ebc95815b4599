/* Arrays as sets, and orders by several keys. */
#include "ops/compose.h"
#include "ops/indexing/operands.h"

#include <evcl/logic.h>
#include <evcl/sorting.h>

enum {
    MOST_COMPARED = 8 /* a smaller set is not sorted, and the test then fuses */
};

static evcl_array in_sorted(evi_call *call, evcl_array x, evcl_array sorted)
{
    const evcl_array places = BINARY(searchsorted, sorted, x);
    return BINARY(
        equal, x,
        evi_do(call, take, .in = {&sorted, &places}, .params = EVCL_PARAMS(take, .mode = EVCL_INDEX_CLIP)));
}

/* `set` is a vector. */
static evcl_array is_in(evi_call *call, evcl_array x, evcl_array set, bool is_sorted)
{
    if (set.shape[0] <= MOST_COMPARED) {
        evcl_array found = evi_do(call, zeros_like, .in = {&x}, .dtype = EVCL_BOOL);
        for (int64_t i = 0; i < set.shape[0]; i++)
            found = OR(found, BINARY(equal, x, evcl_index(set, 0, i)));
        return found;
    }
    if (evi_dtype_is_inexact(x.dtype) || evi_dtype_is_inexact(set.dtype) ||
        !evi_dtype_is_inexact(evi_common_dtype(call, x, set)))
        return in_sorted(call, x, is_sorted ? set : UNARY(sort, set));
    /* A uint64 and a signed integer would meet as floats. They are equal if their bits are, and not negative.
     */
    const evcl_array bits = evi_cast(call, x, EVCL_INT64);
    return AND(in_sorted(call, bits, UNARY(sort, evi_cast(call, set, EVCL_INT64))),
               BINARY(greater_equal, bits, evcl_int(0)));
}

static bool plan_isin(evi_call *call, const evi_request *request)
{
    const evcl_isin_params *params = request->params;
    const evcl_array x = evi_array_input(call, "x", request->in[0]);
    const evcl_array found = is_in(call, x, evi_flat_input(call, "set", request->in[1]), false);
    return evi_give_result(call, request, params->invert ? NOT(found) : found);
}

#define PARAMS evcl_isin_params
EVI_OPERATION(isin, "isin", plan_isin, 0,
              TAKES(ARGUMENT(TYPED, "element|x1"), ARGUMENT(TYPED, "test_elements|x2"),
                    IGNORED(FLAG, "?assume_unique", NULL), FIELD(FLAG, "invert", invert),
                    IGNORED(CHOICE, "*kind", "sort|table")),
              "isin(v, first)", .lowers = true, .gives_arrays = true);
#undef PARAMS

enum {
    INTERSECTION,
    UNION,
    DIFFERENCE,
    SYMMETRIC_DIFFERENCE
};

static evcl_array distinct(evi_call *call, evcl_array x)
{
    return evi_do(call, unique, .in = {&x}, .params = EVCL_PARAMS(unique, .equal_nan = true));
}

/* Where each of the values first occurs in x, which has them all. */
static evcl_array first_places(evi_call *call, evcl_array x, evcl_array values)
{
    const evcl_array order = UNARY(argsort, x);
    return BINARY(take, order, BINARY(searchsorted, BINARY(take, x, order), values));
}

static evcl_array only_in_first(evi_call *call, evcl_array x, evcl_array y, bool is_sorted)
{
    return BINARY(select_by_mask, x, NOT(is_in(call, x, y, is_sorted)));
}

/* Only the difference keeps x's dtype, and with a promise its order too. */
static bool plan_set(evi_call *call, const evi_request *request)
{
    const evcl_set_params *params = request->params;
    const int kind = request->operation->variant;
    evcl_array x = evi_flat_input(call, "x", request->in[0]), y = evi_flat_input(call, "y", request->in[1]);
    evi_permit_waits(call);
    if (kind == DIFFERENCE)
        return evi_give_result(call, request,
                               only_in_first(call, params->assume_unique ? x : distinct(call, x), y, false));
    if (kind == UNION)
        return evi_give_result(call, request, distinct(call, evi_joined(call, (evcl_array[]){x, y}, 2, 0)));
    const evcl_dtype dtype = evi_common_dtype(call, x, y);
    x = evi_cast(call, x, dtype);
    y = evi_cast(call, y, dtype);
    const evcl_array ours = params->assume_unique ? UNARY(sort, x) : distinct(call, x);
    if (kind == SYMMETRIC_DIFFERENCE) {
        const evcl_array theirs = params->assume_unique ? UNARY(sort, y) : distinct(call, y);
        const evcl_array sides[] = {only_in_first(call, ours, theirs, true),
                                    only_in_first(call, theirs, ours, true)};
        return evi_give_result(call, request, UNARY(sort, evi_joined(call, sides, 2, 0)));
    }
    const evcl_array common = BINARY(select_by_mask, ours, is_in(call, ours, y, false));
    const bool locates = !call->nested || request->integers[0];
    evcl_array places[2] = {0};
    for (int i = 0; i < 2 && locates; i++)
        places[i] = request->out[1 + i] ? first_places(call, i ? y : x, common) : places[i];
    evi_give_result(call, request, common);
    for (int i = 0; i < 2; i++)
        if (places[i].dtype)
            evi_give(call, request->out[1 + i], places[i]);
    return evi_call_ok(call);
}

#define PARAMS evcl_set_params
#define BOTH ARGUMENT(TYPED, "ar1"), ARGUMENT(TYPED, "ar2")
#define PROMISE FIELD(FLAG, "?assume_unique", assume_unique)
EVI_OPERATION(intersect1d, "intersect1d", plan_set, INTERSECTION,
              TAKES(BOTH, PROMISE, ARGUMENT(FLAG, "return_indices")), "intersect1d(v, first)",
              .lowers = true);
EVI_OPERATION(union1d, "union1d", plan_set, UNION, TAKES(BOTH), "union1d(v, first)", .lowers = true);
EVI_OPERATION(setdiff1d, "setdiff1d", plan_set, DIFFERENCE, TAKES(BOTH, PROMISE), "setdiff1d(v, first)",
              .lowers = true);
EVI_OPERATION(setxor1d, "setxor1d", plan_set, SYMMETRIC_DIFFERENCE, TAKES(BOTH, PROMISE),
              "setxor1d(first, v[1:4])", .lowers = true);
#undef PARAMS

/* Sorts are stable, so each key in turn keeps the order of those before it among its ties. */
static bool plan_lexsort(evi_call *call, const evi_request *request)
{
    const evcl_array *keys = evi_list_input(call, request->list);
    int axis;
    if (!keys ||
        !evi_choose_axis(call, &((const evcl_lexsort_params *)request->params)->axes, -1, keys->ndim, &axis))
        return false;
    const evcl_shape shape = evi_array_shape(keys);
    const evcl_sort_params along = {sizeof along, .axes = EVCL_AXES(axis)};
    evcl_array order = evi_do(call, argsort, .in = {keys}, .params = &along);
    for (size_t i = 1; i < request->list->count && evi_call_ok(call); i++) {
        if (!evi_array_has_shape(&keys[i], &shape))
            return evi_fail(&call->error, EVCL_ERROR_SHAPE, "key %zu has shape %s, but key 0 has shape %s", i,
                            EVI_ARRAY_SHAPE_TEXT(&keys[i]), EVI_SHAPE_TEXT(&shape));
        const evcl_array key = evi_do(call, take_along_axis, .in = {&keys[i], &order},
                                      .params = EVCL_PARAMS(take_along_axis, .axes = EVCL_AXES(axis)));
        evcl_array sorted = {0}, next = {0};
        evi_perform(
            call,
            &(evi_request){&evi_operation_sort_by_key, {&sorted, &next}, {&key, &order}, .params = &along});
        order = next;
    }
    return evi_give_result(call, request, order);
}

#define PARAMS evcl_lexsort_params
EVI_OPERATION(lexsort, "lexsort", plan_lexsort, 0, TAKES(ARGUMENT(LIST, "keys"), FIELD(AXIS, "?axis", axes)),
              "lexsort((v, v))", .lowers = true);
