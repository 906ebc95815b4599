/* The functions of <evcl/random.h> in expressions. Each advances its stream in place. */
#include "lang/functions.h"

#include "ops/random/random.h"

static evi_value *seed(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_array key, out = {0};
    (void)self;
    return evi_as_array(m, arguments[0], "seed", &key) && evi_plan_random_seed(evi_begin_step(m, &out), &key)
               ? evi_step_result(m, &out)
               : NULL;
}

/* The variant is whether it splits. */
static evi_value *counted(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_array stream, out = {0};
    int64_t count = 0;
    return evi_as_integer(m, arguments[1], "count", &count) &&
                   evi_as_writable(m, arguments[0], "stream", &stream) &&
                   (self->variant ? evi_plan_random_split
                                  : evi_plan_random_permutation)(evi_begin_step(m, &out), &stream, count)
               ? evi_step_result(m, &out)
               : NULL;
}

static evi_value *floats(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_array stream, out = {0};
    evcl_shape shape = EVCL_SHAPE_0D;
    evcl_dtype dtype = 0;
    return evi_as_shape(m, arguments[1], "shape", &shape) && evi_as_dtype(m, arguments[2], "dtype", &dtype) &&
                   evi_as_writable(m, arguments[0], "stream", &stream) &&
                   evi_plan_random_floats(evi_begin_step(m, &out), (evi_distribution)self->variant, &stream,
                                          dtype, &shape)
               ? evi_step_result(m, &out)
               : NULL;
}

static evi_value *integers(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_array stream, low, high, out = {0};
    evcl_shape shape = EVCL_SHAPE_0D;
    evcl_dtype dtype = 0;
    bool endpoint = false;
    (void)self;
    return evi_as_scalar(m, arguments[1], "low", &low) && evi_as_scalar(m, arguments[2], "high", &high) &&
                   evi_as_shape(m, arguments[3], "shape", &shape) &&
                   evi_as_dtype(m, arguments[4], "dtype", &dtype) &&
                   evi_as_bool(m, arguments[5], "endpoint", &endpoint) &&
                   evi_as_writable(m, arguments[0], "stream", &stream) &&
                   evi_plan_random_integers(evi_begin_step(m, &out), &stream, dtype, &shape, &low, &high,
                                            endpoint)
               ? evi_step_result(m, &out)
               : NULL;
}

static evi_value *shuffle(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_random_shuffle_params params = {.size = sizeof params, .axes.count = 1};
    evcl_array stream, x, out = {0};
    (void)self;
    return evi_as_axis(m, arguments[2], "axis", &params.axes.axis[0]) &&
                   evi_as_bool(m, arguments[3], "independent", &params.independent) &&
                   evi_as_writable(m, arguments[0], "stream", &stream) &&
                   evi_as_array(m, arguments[1], "x", &x) &&
                   evi_plan_random_shuffle(evi_begin_step(m, &out), &stream, &x, &params)
               ? evi_step_result(m, &out)
               : NULL;
}

const evi_builtin evi_random_builtins[] = {
    {"evcl.random_seed", "seed", seed, 0},
    {"evcl.random_split", "stream count", counted, true},
    {"evcl.random_permutation", "stream count", counted, false},
    {"evcl.random_uniform", "stream ? shape dtype", floats, EVI_UNIFORM},
    {"evcl.random_normal", "stream ? shape dtype", floats, EVI_NORMAL},
    {"evcl.random_integers", "stream low high ? shape dtype * endpoint", integers, 0},
    {"evcl.random_shuffle", "stream x ? axis * independent", shuffle, 0},
    {0},
};
