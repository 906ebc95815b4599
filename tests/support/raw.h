/* Short ways to make raw kernels in `ctx` and to launch them on `q`. */
#ifndef TESTS_RAW_H
#define TESTS_RAW_H

#include "device.h"

#define CL(...) #__VA_ARGS__ "\n"
#define DEVICE_LIBRARY "#include <evcl/device.h>\n"

#define raw_kernel(source, name, params) make_raw_kernel(HERE, source, name, params)
static inline evcl_raw_kernel *make_raw_kernel(place at, const char *source, const char *name,
                                               const evcl_raw_kernel_params *params)
{
    evcl_raw_kernel *kernel = NULL;
    check_status(at, evcl_raw_kernel_create(&kernel, ctx, source, name, params), EVCL_OK, NULL, "");
    return kernel;
}

static inline evcl_raw_kernel_info limits_of(const evcl_raw_kernel *kernel)
{
    evcl_raw_kernel_info info = {.size = sizeof info};
    assert_ok(evcl_raw_kernel_describe(kernel, &info));
    return info;
}

#define GRID(...) EVCL_PARAMS(raw_run, __VA_ARGS__)
#define ITEMS(...) GRID(.global_size = EVCL_SHAPE(__VA_ARGS__))
#define ONE_ITEM ITEMS(1)

/* With the default sizes. */
#define launch(kernel, ...) evcl_raw_run(q, kernel, EVCL_ARGS(__VA_ARGS__), NULL, NULL)

#define AXPY_SOURCE                                                        \
    CL(kernel void axpy(float a, global const float *x, global float *y) { \
        y[get_global_id(0)] += a * x[get_global_id(0)];                    \
    })
#define axpy_kernel() raw_kernel(AXPY_SOURCE, "axpy", NULL)

#endif
