/* Short ways to make and run snippet kernels in `ctx` and `q`. */
#ifndef TESTS_USER_KERNELS_H
#define TESTS_USER_KERNELS_H

#include "device.h"

#define F32 EVCL_FLOAT32
#define I32 EVCL_INT32
#define INTS(...) VECTOR(EVCL_INT32, __VA_ARGS__)

static inline evcl_elementwise_kernel *make_elementwise(const evcl_elementwise_kernel_params *params)
{
    evcl_elementwise_kernel *kernel;
    assert_ok(evcl_elementwise_kernel_create(&kernel, ctx, params));
    return kernel;
}

static inline evcl_reduction_kernel *make_reduction(const evcl_reduction_kernel_params *params)
{
    evcl_reduction_kernel *kernel;
    assert_ok(evcl_reduction_kernel_create(&kernel, ctx, params));
    return kernel;
}

#define ELEMENTWISE(list, ...) \
    make_elementwise(EVCL_PARAMS(elementwise_kernel, .arguments = list, .body = __VA_ARGS__))
#define REDUCTION(list, ...) make_reduction(EVCL_PARAMS(reduction_kernel, .arguments = list, __VA_ARGS__))
#define AXPY ELEMENTWISE("float a, const float *x, const float *y, float *z", "z[i] = a * x[i] + y[i]")
#define DOT \
    REDUCTION("const float *x, const float *y", .neutral = "0", .map = "x[i] * y[i]", .reduce = "a + b")

#define RUN(kernel, ...) evcl_elementwise_run(q, kernel, EVCL_ARGS(__VA_ARGS__), NULL, NULL)
#define RUN_OVER(kernel, start, stop, step, ...)            \
    evcl_elementwise_run(q, kernel, EVCL_ARGS(__VA_ARGS__), \
                         EVCL_PARAMS(elementwise_run, .range = EVCL_RANGE(start, stop, step)), NULL)

#endif
