/* Matrices of a pattern, and their diagonals. */
#include "launch/copy.h"
#include "ops/compose.h"

#include <evcl/building.h>
#include <evcl/reduction.h>
#include <evcl/scan.h>
#include <evcl/selection.h>

static evcl_array on_diagonal(evi_call *call, evcl_array vector, int64_t diagonal)
{
    int64_t side;
    if (diagonal == INT64_MIN ||
        __builtin_add_overflow(vector.shape[0], diagonal < 0 ? -diagonal : diagonal, &side)) {
        evi_error_set(&call->error, EVCL_ERROR_SHAPE, "a length of the result overflows 64 bits");
        return (evcl_array){0};
    }
    const evcl_array matrix = evi_blank(call, vector.dtype, EVCL_SHAPE(side, side));
    evi_store_into(call, matrix, evcl_bool(false));
    evi_store_into(call, evcl_diagonal(matrix, diagonal, 0, 1), vector);
    return matrix;
}

/* The variant is whether x is read as one row. */
static bool plan_diag(evi_call *call, const evi_request *request)
{
    evcl_array x = evi_input(call, "x", request->in[0]);
    x = request->operation->variant ? evi_reshaped(call, x, EVCL_SHAPE(evi_array_size(&x))) : x;
    if (x.ndim == 2)
        return evi_give_view(call, request, evcl_read_only(evcl_diagonal(x, request->integers[0], 0, 1)));
    if (x.ndim != 1)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "x has shape %s, but must be a vector or a matrix",
                        EVI_ARRAY_SHAPE_TEXT(&x));
    return evi_give_result(call, request, on_diagonal(call, x, request->integers[0]));
}

#define MAKES .lowers = true, .gives_arrays = true
EVI_OPERATION(diag, "diag", plan_diag, false, TAKES(ARGUMENT(VIEWED, "v"), ARGUMENT(INTEGER, "?k")),
              "diag(m)", MAKES);
EVI_OPERATION(diagflat, "diagflat", plan_diag, true, TAKES(ARGUMENT(TYPED, "v"), ARGUMENT(INTEGER, "?k")),
              "diagflat(first)", MAKES);

static bool plan_trace(evi_call *call, const evi_request *request)
{
    const evcl_trace_params *params = request->params;
    const evcl_axes axes = params->axes.count ? params->axes : EVCL_AXES(-2, -1);
    const evcl_array x = evi_input(call, "x", request->in[0]);
    if (x.ndim < 2 || axes.count != 2)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "it takes two axes of an array that has two or more");
    const evcl_array diagonal = UNARY(copy, evcl_diagonal(x, params->offset, axes.axis[0], axes.axis[1]));
    return evi_give_result(call, request,
                           evi_do(call, sum, .in = {&diagonal},
                                  .params = EVCL_PARAMS(sum, .axes = EVCL_AXES(-1), .dtype = params->dtype)));
}

typedef struct axis_pair {
    size_t size;
    evcl_axes first, second;
} axis_pair;

static bool plan_numpy_trace(evi_call *call, const evi_request *request)
{
    const axis_pair *pair = request->params;
    evi_request general = *request;
    general.params = EVCL_PARAMS(trace, .offset = request->integers[0], .dtype = request->dtype,
                                 .axes = EVCL_AXES(*pair->first.axis, *pair->second.axis));
    return plan_trace(call, &general);
}

#define PARAMS evcl_trace_params
EVI_OPERATION(trace, "linalg.trace", plan_trace, 0,
              TAKES(ARGUMENT(TYPED, "x"), FIELD(INTEGER, "*offset", offset), FIELD(DTYPE, "dtype", dtype)),
              "linalg.trace(m)", .lowers = true);
#undef PARAMS
#define PARAMS axis_pair
EVI_OPERATION(numpy_trace, "trace|.trace", plan_numpy_trace, 0,
              TAKES(ARGUMENT(TYPED, "a"), ARGUMENT(INTEGER, "?offset"), FIELD(AXIS, "axis1=0", first),
                    FIELD(AXIS, "axis2=1", second), ARGUMENT(DTYPE, "dtype")),
              "trace(m)", .lowers = true);

static bool plan_identity(evi_call *call, const evi_request *request)
{
    const int64_t side = request->integers[0];
    return evi_give_view(call, request, evi_do(call, eye, .integers = {side, side}, .dtype = request->dtype));
}

EVI_OPERATION(identity, "identity", plan_identity, 0,
              TAKES(ARGUMENT(INTEGER, "n"), ARGUMENT(DTYPE, "?dtype")), "identity(3)", MAKES);

/* Too few values are repeated, and too many are cut short. */
static bool plan_fill_diagonal(evi_call *call, const evi_request *request)
{
    evi_operand target;
    if (!evi_call_writable(call, "a", request->out[0], &target))
        return false;
    evcl_array x = evi_nested_array(&target);
    const evcl_array values = evi_array_input(call, "val", request->in[0]);
    bool is_cube = true;
    for (int axis = 1; axis < x.ndim; axis++)
        is_cube &= x.shape[axis] == x.shape[0];
    if (x.ndim < 2 || (x.ndim > 2 && !is_cube))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "a has shape %s, but must be a matrix or of equal lengths", EVI_ARRAY_SHAPE_TEXT(&x));
    while (x.ndim > 1 && !(x.flags & EVCL_ARRAY_FAILED))
        x = evcl_diagonal(x, 0, 0, 1);
    if (!evi_array_size(&values))
        return evi_call_ok(call);
    return evi_store_into(call, x,
                          evi_do(call, resize, .in = {&values}, .shapes = {&EVCL_SHAPE(x.shape[0])}));
}

EVI_OPERATION(fill_diagonal, "fill_diagonal", plan_fill_diagonal, 0,
              TAKES(ARGUMENT(TARGET, "a"), ARGUMENT(VALUES, "val")), "fill_diagonal(m, 7)", .lowers = true);

/* Whether each element lies at or below the diagonal. */
static evcl_array lower_triangle(evi_call *call, int64_t rows, int64_t columns, int64_t diagonal)
{
    if (!evi_shape_check(&EVCL_SHAPE(rows, columns), EVCL_INT64, &call->error))
        return (evcl_array){0};
    const evcl_array last_columns =
        evi_count_from(call, EVI_MAX(-rows, EVI_MIN(diagonal, columns)), rows, EVCL_INT64);
    return BINARY(less_equal, evi_count_from(call, 0, columns, EVCL_INT64),
                  evcl_expand_dims(last_columns, 1));
}

static int64_t length_or(int64_t given, int64_t fallback)
{
    return given == EVCL_NONE ? fallback : given;
}

static bool plan_tri(evi_call *call, const evi_request *request)
{
    const int64_t rows = request->integers[0], columns = length_or(request->integers[1], rows);
    evcl_dtype dtype = evi_creation_dtype(call, request->dtype, NULL);
    return evi_give_result(call, request,
                           evi_cast(call, lower_triangle(call, rows, columns, request->integers[2]), dtype));
}

EVI_OPERATION(tri, "tri", plan_tri, 0,
              TAKES(ARGUMENT(INTEGER, "N"), ARGUMENT(INTEGER, "?M=None"), ARGUMENT(INTEGER, "k"),
                    ARGUMENT(DTYPE, "dtype")),
              "tri(16, dtype=bool)", MAKES);

/* Of the elements with column - row <= diagonal, for a diagonal from -rows to columns. */
static int64_t count_lower(int64_t rows, int64_t columns, int64_t diagonal)
{
    const int64_t first = EVI_MAX(-diagonal, 0), end = EVI_MAX(first, EVI_MIN(columns - diagonal, rows));
    return (end - first) * (first + end + 2 * diagonal + 1) / 2 + (rows - end) * columns;
}

/* The variant is whether it is the upper triangle. The host knows the count, so it does not wait. */
static bool plan_triangle_indices(evi_call *call, const evi_request *request)
{
    const int64_t rows = request->integers[0], columns = length_or(request->integers[2], rows);
    const bool upper = request->operation->variant;
    if (!evi_shape_check(&EVCL_SHAPE(rows, columns), EVCL_INT64, &call->error))
        return false;
    const int64_t diagonal = EVI_MIN(EVI_MAX(request->integers[1], upper - rows) - upper, columns);
    const int64_t lower = count_lower(rows, columns, diagonal),
                  count = upper ? rows * columns - lower : lower;
    if (!count)
        return evi_give_result(call, request, evi_blank(call, EVCL_INT64, EVCL_SHAPE(2, 0)));
    evcl_array kept = lower_triangle(call, rows, columns, diagonal);
    kept = upper ? NOT(kept) : kept;
    return evi_give_result(call, request,
                           evi_do(call, nonzero_bounded, .in = {&kept},
                                  .params = EVCL_PARAMS(nonzero_bounded, .capacity = count)));
}

static const evi_parameter of_triangle[] = {
    ARGUMENT(INTEGER, "n"), ARGUMENT(INTEGER, "?k"), ARGUMENT(INTEGER, "m=None"), {0}};
EVI_OPERATION(tril_indices, "tril_indices", plan_triangle_indices, false, of_triangle, "tril_indices(16)",
              .lowers = true, .unstacks = true);
EVI_OPERATION(triu_indices, "triu_indices", plan_triangle_indices, true, of_triangle, "triu_indices(16, 1)",
              .lowers = true, .unstacks = true);

/* As in NumPy, each power is the one before times x. */
static bool plan_vander(evi_call *call, const evi_request *request)
{
    const evcl_array x = evi_input(call, "x", request->in[0]);
    if (x.ndim != 1)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "x has shape %s, but must be a vector",
                        EVI_ARRAY_SHAPE_TEXT(&x));
    const evcl_array columns =
        evi_count_from(call, 0, length_or(request->integers[0], x.shape[0]), EVCL_INT64);
    const evcl_array bases = evi_cast(call, x, evi_common_dtype(call, x, columns));
    const evcl_array factors = WHERE(columns, evcl_expand_dims(bases, 1), evcl_int(1));
    const evcl_array powers = evi_do(call, cumulative_prod, .in = {&factors},
                                     .params = EVCL_PARAMS(cumulative_prod, .axes = EVCL_AXES(1)));
    return evi_give_result(call, request, request->integers[1] ? powers : evcl_flip(powers, EVCL_AXES(1)));
}

EVI_OPERATION(vander, "vander", plan_vander, 0,
              TAKES(ARGUMENT(TYPED, "x"), ARGUMENT(INTEGER, "?N=None"), ARGUMENT(FLAG, "increasing")),
              "vander(first, 3, True)", MAKES);
