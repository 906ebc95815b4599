/* Functions whose arguments are several lists, or lists of mixed things. Each arranges them for an operation.
 */
#include "lang/functions.h"

#include "ops/compose.h"
#include "ops/indexing/picks.h"

#include <evcl/logic.h>
#include <evcl/statistics.h>

static bool take_array(evi_machine *m, evi_value *value, const char *name, evcl_array *array)
{
    evi_pin(m, value);
    return evi_as_array(m, value, name, array);
}

/* Of a tuple or a list, or the rows of an array. Numbers stay weak. NULL after an error. */
static evcl_array *take_items(evi_machine *m, evi_value *list, const char *name, size_t *count)
{
    enum {
        MOST_ROWS = 1 << 16
    };
    const bool has_rows =
        list->kind == EVI_VALUE_ARRAY && list->view.ndim && list->view.shape[0] <= MOST_ROWS;
    evcl_array whole;
    if (!has_rows && !evi_value_is_sequence(list))
        return evi_refuse(m, EVCL_ERROR_ARGUMENT,
                          "%s must be a tuple, a list, or an array of at most %d rows", name, MOST_ROWS);
    *count = has_rows ? (size_t)list->view.shape[0] : (size_t)list->count;
    evcl_array *items = evi_graph_allocate(&m->graph, (*count + 1) * sizeof *items);
    if (!items || (has_rows && !take_array(m, list, name, &whole)))
        return NULL;
    for (size_t i = 0; i < *count; i++)
        if (has_rows)
            items[i] = evcl_index(whole, 0, (int64_t)i);
        else if (!take_array(m, list->items[i], name, &items[i]))
            return NULL;
    return items;
}

static evi_value *select_among(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    size_t count, choice_count;
    evcl_array fallback = evcl_none();
    const evcl_array *conditions = take_items(m, arguments[0], "condlist", &count);
    const evcl_array *choices = conditions ? take_items(m, arguments[1], "choicelist", &choice_count) : NULL;
    (void)self;
    if (!choices || (arguments[2] && !take_array(m, arguments[2], "default", &fallback)))
        return NULL;
    if (count != choice_count)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "there are %zu conditions for %zu choices", count,
                          choice_count);
    evcl_array *pairs = evi_graph_allocate(&m->graph, (2 * count + 1) * sizeof *pairs);
    for (size_t i = 0; pairs && i < 2 * count; i++)
        pairs[i] = (i % 2 ? choices : conditions)[i / 2];
    return evi_result_value(
        m, evi_do(m->call, select, .in = {&fallback}, .list = &(evcl_arguments){2 * count, pairs}));
}

static evi_value *choose_among(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_arguments choices;
    evcl_array indices;
    int mode = 0;
    (void)self;
    if (!take_array(m, arguments[0], "a", &indices) ||
        !(choices.values = take_items(m, arguments[1], "choices", &choices.count)) ||
        !evi_as_choice(m, arguments[2], "mode", EVI_INDEX_MODES, &mode))
        return NULL;
    return evi_result_value(m, evi_do(m->call, choose, .in = {&indices}, .list = &choices,
                                      .params = EVCL_PARAMS(choose, .mode = (evcl_index_mode)mode)));
}

/* Of `bins` or `range`, which may be NULL. One that is no list of an item for each axis stands for all. */
static evi_value *item_for_axis(evi_value *given, size_t axis, size_t axes)
{
    evi_value *item =
        given && evi_value_is_sequence(given) && (size_t)given->count == axes ? given->items[axis] : given;
    return item && item->kind != EVI_VALUE_NONE ? item : NULL;
}

static evcl_array edges_for_axis(evi_machine *m, evcl_array x, evi_value *bins, evi_value *range)
{
    evi_call *call = m->call;
    evcl_histogram_params params = {.size = sizeof params};
    size_t count;
    if (bins)
        take_array(m, bins, "bins", &params.edges);
    if (params.edges.ndim)
        return UNARY(copy, params.edges);
    const evcl_array *ends = range ? take_items(m, range, "range", &count) : NULL;
    if (ends && count != 2)
        evi_error_set(&call->error, EVCL_ERROR_ARGUMENT, "range must have a pair of numbers for each axis");
    if (ends && count == 2) {
        params.low = ends[0];
        params.high = ends[1];
        x = evi_blank(call, evi_inexact_dtype(call, evi_common_dtype(call, ends[0], ends[1])), EVCL_SHAPE(0));
    } else if (!evi_array_size(&x)) {
        x = evi_blank(call, call->context->default_float, EVCL_SHAPE(0));
    }
    return evi_do(call, histogram_bin_edges, .in = {&x}, .params = &params);
}

/* `options` are bins, range, density and weights. `results` gets the counts, and then the edges of each axis.
 */
static bool count_points(evi_machine *m, const evcl_array *coordinates, size_t axes,
                         evi_value *const *options, evi_value **results)
{
    evi_call *call = m->call;
    evcl_histogramdd_params params = {.size = sizeof params};
    evcl_array pairs[2 * EVCL_MAX_DIMS], model = coordinates[0];
    if (options[2])
        evi_pin(m, options[2]);
    if (!evi_as_bool(m, options[2], "density", &params.density) ||
        (options[3] && !take_array(m, options[3], "weights", &params.weights)))
        return false;
    for (size_t axis = 1; axis < axes; axis++)
        model.dtype = evi_common_dtype(call, model, coordinates[axis]);
    for (size_t axis = 0; axis < axes && evi_call_ok(call); axis++) {
        pairs[2 * axis] = evi_cast(call, coordinates[axis], model.dtype);
        pairs[2 * axis + 1] = edges_for_axis(m, pairs[2 * axis], item_for_axis(options[0], axis, axes),
                                             item_for_axis(options[1], axis, axes));
        results[1 + axis] = evi_result_value(m, pairs[2 * axis + 1]);
    }
    results[0] = evi_result_value(
        m, evi_do(call, histogramdd, .list = &(evcl_arguments){2 * axes, pairs}, .params = &params));
    return evi_call_ok(call);
}

static evi_value *histogram2d(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_array coordinates[2];
    evi_value *results[3];
    (void)self;
    return take_array(m, arguments[0], "x", &coordinates[0]) &&
                   take_array(m, arguments[1], "y", &coordinates[1]) &&
                   count_points(m, coordinates, 2, arguments + 2, results)
               ? evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, results, 3)
               : NULL;
}

/* An array has a row for each point, and a list an item for each axis. */
static evi_value *histogramdd(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *sample = arguments[0], *results[1 + EVCL_MAX_DIMS];
    size_t axes;
    (void)self;
    if (evi_value_is_sequence(sample) && sample->count && sample->items[0]->kind == EVI_VALUE_NUMBER)
        sample = evi_array_of_numbers(m, sample, 0);
    if (sample && sample->kind == EVI_VALUE_ARRAY)
        sample = evi_view(m, sample, evcl_matrix_transpose(evi_padded_back(sample->view, 2)));
    const evcl_array *coordinates = sample ? take_items(m, sample, "sample", &axes) : NULL;
    if (!coordinates)
        return NULL;
    if (!axes || axes > EVCL_MAX_DIMS)
        return evi_refuse(m, EVCL_ERROR_SHAPE, "the points must have from 1 to %d coordinates",
                          EVCL_MAX_DIMS);
    for (int i = 1; i <= 2; i++)
        if (arguments[i] && evi_value_is_sequence(arguments[i]) && (size_t)arguments[i]->count != axes)
            return evi_refuse(m, EVCL_ERROR_SHAPE, "%s must have an item for each of the %zu axes",
                              i == 1 ? "bins" : "range", axes);
    if (!count_points(m, coordinates, axes, arguments + 1, results))
        return NULL;
    results[1] = evi_value_sequence(&m->graph, EVI_VALUE_LIST, results + 1, (int)axes);
    return evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, results, 2);
}

#define BINNING \
    ARGUMENT(ARRAY, "?bins"), ARGUMENT(ARRAY, "range"), ARGUMENT(FLAG, "density"), ARGUMENT(ARRAY, "weights")

const evi_builtin evi_several_list_builtins[] = {
    {"select", TAKES(ARGUMENT(LIST, "condlist"), ARGUMENT(LIST, "choicelist"), ARGUMENT(ARRAY, "?default")),
     select_among, 0},
    {"choose|.choose", TAKES(ARGUMENT(ARRAY, "a"), ARGUMENT(LIST, "choices"), ARGUMENT(CHOICE, "*mode")),
     choose_among, 0},
    {"histogram2d", TAKES(ARGUMENT(ARRAY, "x"), ARGUMENT(ARRAY, "y"), BINNING), histogram2d, 0},
    {"histogramdd", TAKES(ARGUMENT(ARRAY, "sample"), BINNING), histogramdd, 0},
    {0},
};
