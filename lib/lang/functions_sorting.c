/* The functions of expressions that sort and search, and those on runs of equal keys. */
#include "lang/steps.h"

#include "ops/sorting/sorting.h"

enum {
    SORT,
    ARGSORT,
    SORT_IN_PLACE
};

/* A variant, beside the bits of the results that are wanted. */
enum {
    BOUNDED = 1 << EVI_UNIQUE_RESULTS
};

/* Every sort is stable, which suits whatever `kind` and `stable` ask for. */
static evi_value *sort(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_sort_params params = {.size = sizeof params};
    evcl_array x, out = {0};
    bool flattens = arguments[1] && arguments[1]->kind == EVI_VALUE_NONE && self->variant != SORT_IN_PLACE,
         stable;
    int kind;
    if (!evi_as_one_axis(m, flattens ? NULL : arguments[1], &params.axes) ||
        !evi_as_choice(m, arguments[2], "kind", "quicksort|mergesort|heapsort|stable", &kind) ||
        !evi_as_bool(m, arguments[3], "descending", &params.descending) ||
        !evi_as_bool(m, arguments[4], "stable", &stable))
        return NULL;
    if (self->variant == SORT_IN_PLACE)
        return evi_as_writable(m, arguments[0], "x", &out) &&
                       evi_plan_sort(evi_begin_step(m, &out), &out, &params)
                   ? evi_value_create(&m->terms, EVI_VALUE_NONE)
                   : NULL;
    if (!evi_as_array(m, arguments[0], "x", &x))
        return NULL;
    flattens |= self->variant == ARGSORT && x.ndim == 0; /* as NumPy does */
    return (!flattens || evi_flatten_input(m, &x)) &&
                   (self->variant == ARGSORT ? evi_plan_argsort : evi_plan_sort)(evi_begin_step(m, &out), &x,
                                                                                 &params)
               ? evi_step_result(m, &out)
               : NULL;
}

static evi_value *sort_by_key(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_sort_params params = {.size = sizeof params};
    evcl_array keys, values, out[2] = {{0}};
    (void)self;
    return evi_as_one_axis(m, arguments[2], &params.axes) &&
                   evi_as_bool(m, arguments[3], "descending", &params.descending) &&
                   evi_as_array(m, arguments[0], "keys", &keys) &&
                   evi_as_array(m, arguments[1], "values", &values) &&
                   evi_plan_sort_by_key(evi_begin_step(m, out), &out[0], &out[1], &keys, &values, &params)
               ? evi_step_results(m, out, 2)
               : NULL;
}

static evi_value *top_k(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_top_k_params params = {.size = sizeof params};
    evcl_array x, out[2] = {{0}};
    int64_t k = 0;
    (void)self;
    return evi_as_integer(m, arguments[1], "k", &k) && evi_as_one_axis(m, arguments[2], &params.axes) &&
                   evi_as_bool(m, arguments[3], "smallest", &params.smallest) &&
                   evi_as_array(m, arguments[0], "x", &x) &&
                   evi_plan_top_k(evi_begin_step(m, out), &out[0], &out[1], &x, k, &params)
               ? evi_step_results(m, out, 2)
               : NULL;
}

static evi_value *searchsorted(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_searchsorted_params params = {.size = sizeof params};
    evcl_array sorted, values, out = {0};
    int side = EVCL_SIDE_LEFT;
    (void)self;
    if (!evi_as_choice(m, arguments[2], "side", "left|right", &side) ||
        !evi_as_array(m, arguments[0], "x1", &sorted) || !evi_as_array(m, arguments[1], "x2", &values) ||
        (arguments[3] && !evi_as_array(m, arguments[3], "sorter", &params.sorter)))
        return NULL;
    params.side = (evcl_side)side;
    return evi_plan_searchsorted(evi_begin_step(m, &out), &sorted, &values, &params)
               ? evi_step_result(m, &out)
               : NULL;
}

/* A bounded form's last result is the count. */
static evi_value *find_unique(evi_machine *m, evi_value *array, unsigned form,
                              const evcl_unique_params *params)
{
    evcl_array x, out[EVI_UNIQUE_RESULTS + 1] = {{0}};
    bool bounded = form & BOUNDED;
    const evi_unique_request request = {bounded,
                                        form & ~(unsigned)BOUNDED,
                                        {&out[0], &out[1], &out[2], &out[3]},
                                        bounded ? &out[EVI_UNIQUE_RESULTS] : NULL};
    return (bounded || evi_check_may_wait(m)) && evi_as_array(m, array, "x", &x) &&
                   evi_plan_unique(evi_begin_step(m, out), &request, &x, params)
               ? evi_step_results(m, out, EVI_COUNT(out))
               : NULL;
}

static evi_value *unique_of_standard(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_unique_params params = {.size = sizeof params};
    if ((self->variant & BOUNDED) && !(evi_as_capacity(m, arguments[1], &params.capacity) &&
                                       evi_as_bool(m, arguments[2], "equal_nan", &params.equal_nan)))
        return NULL;
    evi_value *results = find_unique(m, arguments[0], (unsigned)self->variant, &params);
    if (results && results->kind == EVI_VALUE_TUPLE)
        results->text = self->variant & 1 << EVI_UNIQUE_INDICES  ? "values|indices|inverse_indices|counts"
                        : self->variant & 1 << EVI_UNIQUE_COUNTS ? "values|counts"
                                                                 : "values|inverse_indices";
    return results;
}

static evi_value *unique_of_numpy(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    static const char *const names[] = {NULL, "return_index", "return_inverse", "return_counts"};
    evcl_unique_params params = {.size = sizeof params, .equal_nan = true};
    unsigned form = 0;
    (void)self;
    for (int result = EVI_UNIQUE_INDICES; result < EVI_UNIQUE_RESULTS; result++) {
        bool wanted = false;
        if (!evi_as_bool(m, arguments[result], names[result], &wanted))
            return NULL;
        form |= (unsigned)wanted << result;
    }
    return evi_as_bool(m, arguments[EVI_UNIQUE_RESULTS], "equal_nan", &params.equal_nan)
               ? find_unique(m, arguments[0], form, &params)
               : NULL;
}

static evi_value *reduce_by_key(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_reduce_by_key_params params = {.size = sizeof params};
    evcl_array keys, values, out[3] = {{0}};
    bool bounded = self->variant == BOUNDED;
    const evi_reduce_by_key_request request = {bounded, &out[0], &out[1], bounded ? &out[2] : NULL};
    int reduction = EVCL_REDUCE_SUM;
    if (!evi_as_choice(m, arguments[2], "reduction", "sum|prod|min|max", &reduction) ||
        !evi_as_dtype(m, arguments[3], "dtype", &params.dtype) ||
        !evi_as_bool(m, arguments[4], "equal_nan", &params.equal_nan) ||
        !(bounded ? evi_as_capacity(m, arguments[5], &params.capacity) : evi_check_may_wait(m)))
        return NULL;
    params.reduction = (evcl_reduce_op)reduction;
    return evi_as_array(m, arguments[0], "keys", &keys) && evi_as_array(m, arguments[1], "values", &values) &&
                   evi_plan_reduce_by_key(evi_begin_step(m, out), &request, &keys, &values, &params)
               ? evi_step_results(m, out, EVI_COUNT(out))
               : NULL;
}

#define SORT_PARAMETERS "x|a ? axis|None kind * descending stable"
#define BOUNDED_PARAMETERS "x ? capacity * equal_nan"

const evi_builtin evi_sorting_builtins[] = {
    {"sort", SORT_PARAMETERS, sort, SORT},
    {".sort", SORT_PARAMETERS, sort, SORT_IN_PLACE},
    {"argsort|.argsort", SORT_PARAMETERS, sort, ARGSORT},
    {"evcl.sort_by_key", "keys values ? axis * descending", sort_by_key, 0},
    {"evcl.top_k", "x k ? axis * smallest", top_k, 0},
    {"searchsorted|.searchsorted", "x1|a x2|v ? side sorter", searchsorted, 0},
    {"unique", "x|ar ? return_index return_inverse return_counts * equal_nan", unique_of_numpy, 0},
    {"unique_values", "x", unique_of_standard, 0},
    {"unique_counts", "x", unique_of_standard, EVI_WANTS_COUNTS},
    {"unique_inverse", "x", unique_of_standard, EVI_WANTS_INVERSE},
    {"unique_all", "x", unique_of_standard, EVI_WANTS_ALL},
    {"evcl.unique_values_bounded", BOUNDED_PARAMETERS, unique_of_standard, BOUNDED},
    {"evcl.unique_counts_bounded", BOUNDED_PARAMETERS, unique_of_standard, BOUNDED | EVI_WANTS_COUNTS},
    {"evcl.unique_inverse_bounded", BOUNDED_PARAMETERS, unique_of_standard, BOUNDED | EVI_WANTS_INVERSE},
    {"evcl.unique_all_bounded", BOUNDED_PARAMETERS, unique_of_standard, BOUNDED | EVI_WANTS_ALL},
    {"evcl.reduce_by_key", "keys values ? reduction * dtype equal_nan", reduce_by_key, 0},
    {"evcl.reduce_by_key_bounded", "keys values ? reduction * dtype equal_nan capacity", reduce_by_key,
     BOUNDED},
    {0},
};
