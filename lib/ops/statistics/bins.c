/* Finding the bins of elements, and histograms in several dimensions. */
#include "ops/compose.h"

#include <evcl/sorting.h>
#include <evcl/statistics.h>

static evcl_array places_among(evi_call *call, evcl_array edges, evcl_array x, evcl_side side)
{
    return evi_do(call, searchsorted, .in = {&edges, &x}, .params = EVCL_PARAMS(searchsorted, .side = side));
}

static bool take_edges(evi_call *call, evcl_array edges, int64_t least)
{
    return evi_check_real(call, "the array of edges", &edges) &&
           ((edges.ndim == 1 && edges.shape[0] >= least) ||
            evi_fail(&call->error, EVCL_ERROR_SHAPE, "the edges have shape %s, but must be a vector%s",
                     EVI_ARRAY_SHAPE_TEXT(&edges), least ? " of two or more" : ""));
}

static bool require_ascending(evi_call *call, evcl_array edges, evi_fault_kind fault)
{
    return evi_require(
        call, NOT(BINARY(greater, evcl_slice(edges, 0, 0, -1, 1), evcl_slice(edges, 0, 1, EVCL_NONE, 1))),
        fault);
}

/* Only the device knows whether the edges descend. Such edges are reversed, and so are the places. */
static bool plan_digitize(evi_call *call, const evi_request *request)
{
    const evcl_array x = evi_input(call, "x", request->in[0]),
                     edges = evi_input(call, "edges", request->in[1]);
    const evcl_side side = request->integers[0] ? EVCL_SIDE_LEFT : EVCL_SIDE_RIGHT;
    if (!evi_check_real(call, "x", &x) || !take_edges(call, edges, 0))
        return false;
    if (edges.shape[0] < 2)
        return evi_give_result(call, request, places_among(call, edges, x, side));
    const evcl_array descend = BINARY(greater, evcl_index(edges, 0, 0), evcl_index(edges, 0, -1));
    const evcl_array ascending = WHERE(descend, evcl_flip(edges, EVCL_DEFAULT_AXES), edges);
    require_ascending(call, ascending, EVI_FAULT_UNORDERED_BINS);
    const evcl_array places = places_among(call, ascending, x, side);
    return evi_give_result(call, request, WHERE(descend, SUB(evcl_int(edges.shape[0]), places), places));
}

EVI_OPERATION(digitize, "digitize", plan_digitize, 0,
              TAKES(ARGUMENT(ARRAY, "x"), ARGUMENT(TYPED, "bins"), ARGUMENT(FLAG, "?right")),
              "digitize(v, v[:2])", .lowers = true);

/* The edges of a histogram of nothing, over the range of x. */
static bool plan_bin_edges(evi_call *call, const evi_request *request)
{
    evcl_histogram_params params = *(const evcl_histogram_params *)request->params;
    const evcl_array x = evi_array_input(call, "x", request->in[0]),
                     nothing = evi_blank(call, x.dtype, EVCL_SHAPE(0));
    evcl_array *const arrays[] = {&params.low, &params.high, &params.edges}, counts = {0}, edges = {0};
    for (size_t i = 0; i < EVI_COUNT(arrays); i++)
        *arrays[i] =
            evi_is_given(arrays[i]) ? evi_input(call, "an array of the params", arrays[i]) : (evcl_array){0};
    params.size = sizeof params;
    params.weights = (evcl_array){0};
    params.density = false;
    if (!params.low.dtype && !params.high.dtype && !params.edges.ndim && evi_array_size(&x)) {
        params.low = UNARY(min, x);
        params.high = UNARY(max, x);
    }
    return evi_perform(
               call,
               &(evi_request){&evi_operation_histogram, {&counts, &edges}, {&nothing}, .params = &params}) &&
           evi_give_result(call, request, edges);
}

#define PARAMS evcl_histogram_params
EVI_OPERATION(histogram_bin_edges, "histogram_bin_edges", plan_bin_edges, 0,
              TAKES(ARGUMENT(TYPED, "a"), FIELD(ARRAY, "?bins", edges), FIELD(PAIR, "range", low),
                    IGNORED(UNUSED, "weights", NULL)),
              "histogram_bin_edges(v)", .lowers = true);
#undef PARAMS

/* Each point gets the position of its bin in C order, or one past the last if it lies in none. */
static evcl_array locate_points(evi_call *call, const evcl_array *pairs, const evcl_shape *bins)
{
    evcl_array position = evcl_int(0), inside = evcl_bool(true);
    for (int axis = 0; axis < bins->ndim; axis++, pairs += 2) {
        const evcl_array x = pairs[0], edges = pairs[1], count = evcl_int(bins->dims[axis]);
        const evcl_array after = places_among(call, edges, x, EVCL_SIDE_RIGHT);
        require_ascending(call, edges, EVI_FAULT_EDGES);
        inside = AND(inside, AND(after, BINARY(less_equal, x, evcl_index(edges, 0, -1))));
        position = ADD(MUL(position, count), SUB(BINARY(minimum, after, count), evcl_int(1)));
    }
    return WHERE(inside, position, evcl_int(evi_shape_count(bins)));
}

static bool plan_histogramdd(evi_call *call, const evi_request *request)
{
    const evcl_histogramdd_params *params = request->params;
    const evcl_array *pairs = evi_list_input(call, request->list);
    if (!pairs)
        return false;
    if (request->list->count % 2 || request->list->count / 2 > EVCL_MAX_DIMS)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "it takes coordinates and edges for each of up to %d axes", EVCL_MAX_DIMS);
    evcl_shape bins = {.ndim = (int)request->list->count / 2};
    for (size_t i = 0; i < request->list->count; i += 2) {
        if (!evi_check_real(call, "an array of coordinates", &pairs[i]) || !take_edges(call, pairs[i + 1], 2))
            return false;
        if (!evi_array_has_shape(&pairs[i], &EVCL_SHAPE(pairs->shape[0])))
            return evi_fail(&call->error, EVCL_ERROR_SHAPE, "the coordinates must be vectors of one length");
        bins.dims[i / 2] = pairs[i + 1].shape[0] - 1;
    }
    if (!evi_shape_check(&bins, EVCL_INT64, &call->error))
        return false;
    const evcl_array positions = locate_points(call, pairs, &bins);
    const evcl_bincount_params counting = {
        sizeof counting, .capacity = evi_shape_count(&bins),
        .weights = evi_is_given(&params->weights) ? evi_input(call, "params.weights", &params->weights)
                                                  : (evcl_array){0}};
    evcl_array counts = evi_do(call, bincount_bounded, .in = {&positions}, .params = &counting);
    counts = evi_reshaped(call, evi_cast(call, counts, evi_inexact_dtype(call, counts.dtype)), bins);
    if (!params->density)
        return evi_give_result(call, request, counts);
    const evcl_array total = UNARY(sum, counts);
    for (int axis = 0; axis < bins.ndim; axis++) {
        const evcl_array edges =
            evi_cast(call, pairs[2 * axis + 1], evi_inexact_dtype(call, pairs[2 * axis + 1].dtype));
        counts = DIV(counts, evi_padded_back(UNARY(diff, edges), bins.ndim - axis));
    }
    return evi_give_result(call, request, DIV(counts, total));
}

#define PARAMS evcl_histogramdd_params
EVI_OPERATION(histogramdd, "evcl.histogramdd", plan_histogramdd, 0,
              TAKES(ARGUMENT(LIST, "coordinates_and_edges"), FIELD(FLAG, "*density", density),
                    FIELD(ARRAY, "weights", weights)),
              "evcl.histogramdd((v, v[:2]))", .lowers = true);
