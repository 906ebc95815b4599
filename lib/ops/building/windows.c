/* Windows for signals, as functions of a place that runs from -1 to 1. */
#include "launch/copy.h"
#include "ops/compose.h"

#include <math.h>

enum {
    BARTLETT,
    BLACKMAN,
    HAMMING,
    HANNING,
    KAISER,
    LARGEST_BETA = 1000000
};

/* The three share a kernel. */
static evcl_array sum_of_cosines(evi_call *call, evcl_array place, int kind)
{
    static const double weights[][3] = {
        [BLACKMAN] = {0.42, 0.5, 0.08}, [HAMMING] = {0.54, 0.46, 0}, [HANNING] = {0.5, 0.5, 0}};
    evcl_array sum = evcl_float(weights[kind][0]);
    for (int k = 1; k < 3; k++)
        sum = ADD(sum, MUL(evcl_float(weights[kind][k]), UNARY(cos, MUL(place, evcl_float(k * M_PI)))));
    return sum;
}

/* I0(x) is the mean of exp(x cos t) over t from 0 to pi. The midpoint rule on n angles has a relative error
 * near exp(-2 n^2 / x). Taking beta off each exponent keeps both Bessel functions from overflowing. */
static evcl_array kaiser(evi_call *call, evcl_array place, double beta)
{
    const int angles = 12 + (int)(5 * sqrt(beta));
    double whole = 0;
    for (int j = 0; j < angles; j++)
        whole += exp(beta * (cos((j + 0.5) * (M_PI / angles)) - 1));
    const evcl_array middles = ADD(evi_count_from(call, 0, angles, place.dtype), evcl_float(0.5));
    const evcl_array cosines = evcl_expand_dims(UNARY(cos, MUL(middles, evcl_float(M_PI / angles))), 1);
    const evcl_array height = UNARY(sqrt, SUB(evcl_int(1), UNARY(square, place)));
    const evcl_array terms = UNARY(exp, MUL(SUB(MUL(height, cosines), evcl_int(1)), evcl_float(beta)));
    return DIV(FOLD(sum, terms, EVCL_AXES(0), false), evcl_float(whole));
}

static bool plan_window(evi_call *call, const evi_request *request)
{
    const int kind = request->operation->variant;
    const int64_t length = EVI_MAX(request->integers[0], 0);
    evcl_dtype dtype = evi_creation_dtype(call, request->dtype, NULL);
    if (!(fabs(request->real) <= LARGEST_BETA))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "beta must be from -%d to %d", LARGEST_BETA,
                        LARGEST_BETA);
    evcl_dtype working = evi_dtype_needs_doubles(dtype) ? EVCL_FLOAT64 : call->context->default_float;
    const evcl_array steps =
        SUB(MUL(evi_count_from(call, 0, length, EVCL_INT64), evcl_int(2)), evcl_int(length - 1));
    const evcl_array place = DIV(evi_cast(call, steps, working), evcl_float((double)(length - 1)));
    const evcl_array window = length == 1        ? evi_count_from(call, 1, 1, working)
                              : kind == BARTLETT ? SUB(evcl_int(1), UNARY(abs, place))
                              : kind == KAISER   ? kaiser(call, place, fabs(request->real))
                                                 : sum_of_cosines(call, place, kind);
    return evi_give_result(call, request, evi_cast(call, window, dtype));
}

static const evi_parameter by_length[] = {ARGUMENT(INTEGER, "M"), ARGUMENT(DTYPE, "*dtype"), {0}};

EVI_OPERATION(bartlett, "bartlett", plan_window, BARTLETT, by_length, "bartlett(16)", .lowers = true);
EVI_OPERATION(blackman, "blackman", plan_window, BLACKMAN, by_length, "blackman(16)", .lowers = true);
EVI_OPERATION(hamming, "hamming", plan_window, HAMMING, by_length, "hamming(16)", .lowers = true);
EVI_OPERATION(hanning, "hanning", plan_window, HANNING, by_length, "hanning(16)", .lowers = true);
EVI_OPERATION(kaiser, "kaiser", plan_window, KAISER,
              TAKES(ARGUMENT(INTEGER, "M"), ARGUMENT(REAL, "beta"), ARGUMENT(DTYPE, "*dtype")),
              "kaiser(16, 5)", .lowers = true);
