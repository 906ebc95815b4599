/* The multivariate normal distribution: standard normals times the symmetric square root of the covariances.
 * That root also exists for a singular matrix, and does not depend on the signs of the eigenvectors. */
#include "ops/random/parameters.h"

#include <math.h>

static evcl_array root_of(evi_call *call, evcl_array covariances, evcl_dtype dtype)
{
    const evcl_dtype given = evi_inexact_dtype(call, covariances.dtype);
    const int digits = EVI_MIN(evi_dtypes[given].fraction_bits, evi_dtypes[dtype].fraction_bits);
    const evcl_array matrix = evi_cast(call, covariances, dtype);
    evcl_array values = {0}, vectors = {0};
    evi_perform(call, &(evi_request){&evi_operation_eigh, {&values, &vectors}, .in = {&matrix}});

    /* Rounding leaves a matrix a little unsymmetric, and its zero eigenvalues a little negative. */
    const evcl_array slack = MUL(UNARY(max, values), evcl_float(sqrt(ldexp(1, -digits))));
    const evcl_array skew = UNARY(abs, SUB(matrix, evcl_matrix_transpose(matrix)));
    evi_check_met(call, BINARY(less_equal, BINARY(maximum, skew, UNARY(negative, values)), slack),
                  EVI_COVARIANCES);
    const evcl_array deviations = UNARY(sqrt, BINARY(maximum, values, evcl_int(0)));
    return BINARY(matmul, MUL(vectors, deviations), evcl_matrix_transpose(vectors));
}

static bool plan_multivariate_normal(evi_call *call, const evi_request *request)
{
    evi_parametric_draw draw;
    if (!evi_begin_draw(call, request, (const char *const[2]){NULL}, &draw))
        return false;
    const evcl_array mean = evi_input(call, "mean", request->in[1]);
    const evcl_array covariances = evi_input(call, "cov", request->in[2]);
    if (!evi_check_real(call, "mean", &mean) || !evi_check_real(call, "cov", &covariances) ||
        !evi_append_axis(call, "mean", &mean, &draw.shape))
        return false;
    if (!evi_array_has_shape(&covariances, &EVCL_SHAPE(mean.shape[0], mean.shape[0])))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                        "cov has shape %s, but needs a row and a column for each element of mean",
                        EVI_ARRAY_SHAPE_TEXT(&covariances));
    const evcl_dtype working = evi_dtype_widened(draw.dtype);
    const evcl_array root = root_of(call, covariances, working);
    const evcl_array standard =
        evi_do(call, random_normal, .in = {&draw.stream}, .shapes = {&draw.shape}, .dtype = working);
    const evcl_array x = ADD(BINARY(matmul, standard, root), evi_cast(call, mean, working));
    return evi_give_result(call, request, evi_cast(call, x, draw.dtype));
}

EVI_OPERATION(random_multivariate_normal, "evcl.random_multivariate_normal|.multivariate_normal",
              plan_multivariate_normal, 0,
              TAKES(ARGUMENT(STREAM, "rng"), ARGUMENT(ARRAY, "mean"), ARGUMENT(ARRAY, "cov"),
                    ARGUMENT(SHAPE, "?size"), IGNORED(CHOICE, "check_valid", "warn|raise"),
                    IGNORED(CHOICE, "*method", "svd|eigh|cholesky"), ARGUMENT(DTYPE, "dtype")),
              "evcl.random_multivariate_normal(stream, v[:1], mask[1:2, None], 16, dtype=float32)",
              .lowers = true);
