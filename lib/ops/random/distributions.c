/* Uniform and normal floats, and integers in a range. */
#include "base/scalar.h"
#include "launch/copy.h"
#include "ops/operation.h"
#include "ops/random/draw.h"
static bool draw_result(evi_call *call, const evcl_array *stream, const evcl_shape *shape,
                        const evi_draw *draw)
{
    evi_operand source, output;
    return evi_take_stream(call, stream, &source) && evi_call_output(call, draw->dtype, shape, &output) &&
           evi_draw_into(call, &output, &source, draw);
}

static bool plan_floats(evi_call *call, const evi_request *request)
{
    const evi_distribution distribution = (evi_distribution)request->operation->variant;
    evcl_dtype dtype = evi_creation_dtype(call, request->dtype, NULL);
    if (!evi_call_check_dtype(call, dtype))
        return false;
    if (evi_dtype_kind(dtype) != EVI_KIND_FLOAT)
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "it draws real floats, not %s",
                        evcl_dtype_name(dtype));
    const evcl_array *out = evi_call_existing_output(call);
    if (distribution == EVI_UNIFORM && out && evi_dtype_is_inexact(out->dtype) &&
        evi_dtypes[evi_dtype_real(out->dtype)].fraction_bits < evi_dtypes[dtype].fraction_bits)
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "out is %s, in which %s values could round up to 1",
                        evcl_dtype_name(out->dtype), evcl_dtype_name(dtype));
    return draw_result(call, request->in[0], request->shapes[0],
                       &(evi_draw){.distribution = distribution, .dtype = dtype});
}

static bool read_bound(evi_call *call, const char *argument, const evcl_array *bound, evi_wide_integer *value)
{
    if (!evi_call_check_array(call, argument, bound))
        return false;
    if (!evi_is_scalar(bound) || evi_is_variable(bound) || bound->ndim || evi_dtype_is_inexact(bound->dtype))
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT,
                        "%s must be an integer scalar, such as evcl_int(1), and not a variable", argument);
    *value = evi_scalar_integer(bound);
    return true;
}

static bool fits(evi_wide_integer value, evcl_dtype dtype)
{
    const evcl_array scalar = value < 0 ? evcl_int((int64_t)value) : evcl_uint((uint64_t)value);
    return dtype == EVCL_BOOL ? value == 0 || value == 1 : !evi_scalar_outside(&scalar, dtype);
}

static bool check_range_fits(evi_call *call, evi_wide_integer first, evi_wide_integer last, evcl_dtype dtype)
{
    return (fits(first, dtype) && fits(last, dtype)) ||
           evi_fail(&call->error, EVCL_ERROR_DTYPE, "the range from low to high does not fit in %s",
                    evcl_dtype_name(dtype));
}

static bool plan_integers(evi_call *call, const evi_request *request)
{
    const evcl_array model = evcl_int(0);
    evi_wide_integer first, last;
    evcl_dtype dtype = evi_creation_dtype(call, request->dtype, &model);
    if (!evi_call_check_dtype(call, dtype) || !read_bound(call, "low", request->in[1], &first) ||
        !read_bound(call, "high", request->in[2], &last))
        return false;
    last -= !request->integers[0];
    if (evi_dtype_is_inexact(dtype))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE, "it draws integers, not %s", evcl_dtype_name(dtype));
    if (last < first)
        return evi_fail(&call->error, EVCL_ERROR_ARGUMENT, "the range from low to high is empty");
    const evcl_array *out = evi_call_existing_output(call);
    if (!check_range_fits(call, first, last, dtype) ||
        (out && evi_dtype_is_integer(out->dtype) && !check_range_fits(call, first, last, out->dtype)))
        return false;
    return draw_result(call, request->in[0], request->shapes[0],
                       &(evi_draw){EVI_INTEGERS, dtype, (uint64_t)first, (uint64_t)(last - first + 1)});
}

#define SHAPED ARGUMENT(SHAPE, "?shape"), ARGUMENT(DTYPE, "dtype")
static const evi_parameter floats[] = {ARGUMENT(STREAM, "stream"), SHAPED, {0}};

EVI_OPERATION(random_uniform, "evcl.random_uniform", plan_floats, EVI_UNIFORM, floats,
              .example = "evcl.random_uniform(stream, 256, float32)");
EVI_OPERATION(random_normal, "evcl.random_normal", plan_floats, EVI_NORMAL, floats,
              .example = "evcl.random_normal(stream, 16, float32)");
EVI_OPERATION(random_integers, "evcl.random_integers", plan_integers, 0,
              TAKES(ARGUMENT(STREAM, "stream"), ARGUMENT(SCALAR, "low"), ARGUMENT(SCALAR, "high"), SHAPED,
                    ARGUMENT(FLAG, "*endpoint")),
              .example = "evcl.random_integers(stream, 0, 6, 16, int32)");
