/* Checks of users' own kernels. */
#include "check.h"

#include <string.h>

enum {
    COUNT = 10000
};

static void snippets(void)
{
    const double *x = whole_numbers(COUNT, -30, 30);
    evcl_array values = to_device(F32, EVCL_SHAPE(COUNT), x);
    evcl_elementwise_kernel *shift;
    must_succeed(evcl_elementwise_kernel_create(&shift, ctx,
                                                EVCL_PARAMS(elementwise_kernel,
                                                            .arguments = "float a, const float *x, float *z",
                                                            .body = "z[i] = i + 1 < n ? a * x[i + 1] : a")));
    evcl_elementwise_run(q, shift, EVCL_ARGS(evcl_float(3), values, evcl_output(fresh())), NULL, NULL);
    EXPECT("an elementwise snippet", result, COUNT, EXACTLY, i + 1 < COUNT ? 3 * x[i + 1] : 3);

    evcl_reduction_kernel *squares;
    must_succeed(
        evcl_reduction_kernel_create(&squares, ctx,
                                     EVCL_PARAMS(reduction_kernel, .arguments = "const float *x",
                                                 .neutral = "0", .map = "x[i] * x[i]", .reduce = "a + b")));
    double sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += x[i] * x[i];
    evcl_reduction_run(q, fresh(), squares, EVCL_ARGS(values), NULL, NULL);
    EXPECT_LIST("a reduction snippet", result, sum);
}

static void lists(void)
{
    evcl_list_kernel *counting;
    evcl_lists found = {0};
    must_succeed(
        evcl_list_kernel_create(&counting, ctx,
                                EVCL_PARAMS(list_kernel, .lists = "int k",
                                            .body = "for (int k = 0; k < i % 3; k++) APPEND_k(i + k)")));
    evcl_list_run(q, &found, counting, 6, NULL, NULL);
    EXPECT_LIST("the starts of lists", found.starts, 0, 0, 1, 3, 3, 4, 6);
    EXPECT_LIST("their values", found.values, 1, 2, 3, 4, 5, 6);
}

/* Work-groups that shared their local memory, or lost a view's offset, would give wrong sums. */
static void raw_kernels(void)
{
    const char *source =
        "#include <evcl/device.h>\n"
        "kernel void sums(global float *out, global const float *x)\n"
        "{\n"
        "    local float scratch[64];\n"
        "    out[get_global_id(0)] = evcl_group_inclusive_sum(x[get_global_id(0)], scratch);\n"
        "}\n";
    evcl_raw_kernel *kernel;
    evcl_raw_kernel_info limits = {.size = sizeof limits};
    must_succeed(evcl_raw_kernel_create(&kernel, ctx, source, "sums", NULL));
    must_succeed(evcl_raw_kernel_describe(kernel, &limits));
    const int64_t group = limits.largest_group < 64 ? limits.largest_group : 64, count = 100 * group;
    const double *x = whole_numbers(count + 1, -9, 9);
    evcl_array values = to_device(F32, EVCL_SHAPE(count + 1), x);
    evcl_empty(q, fresh(), F32, EVCL_SHAPE(count), NULL);
    evcl_raw_run(q, kernel, EVCL_ARGS(result, evcl_slice(values, 0, 1, EVCL_NONE, 1)),
                 EVCL_PARAMS(raw_run, .local_size = EVCL_SHAPE(group)), NULL);
    double sum = 0;
    EXPECT("running sums in each work-group", result, count, EXACTLY, sum = x[i + 1] + (i % group ? sum : 0));
}

static void build_errors(void)
{
    const char *source =
        "#include <evcl/device.h>\n\nkernel void wrong(global float *x) { *x = undeclared; }\n";
    evcl_raw_kernel *kernel;
    evcl_status status = evcl_raw_kernel_create(&kernel, ctx, source, "wrong", NULL);
    require(status == EVCL_ERROR_COMPILE, "a kernel with a mistake gave \"%s\"", evcl_status_string(status));
    require(strstr(evcl_build_log(), "source:3") && strstr(evcl_build_log(), "undeclared"),
            "the log does not blame `undeclared` at source:3:\n%s", evcl_build_log());
}

static void images(void)
{
    const char *source = "kernel void look(global float *out, read_only image2d_t image, sampler_t how)\n"
                         "{\n"
                         "    int i = get_global_id(0);\n"
                         "    out[i] = read_imagef(image, how, (float2)(0.5f + 0.25f * i, 1.0f)).x;\n"
                         "}\n";
    evcl_raw_kernel *kernel;
    skip_if_unsupported(evcl_raw_kernel_create(&kernel, ctx, source, "look", NULL), NULL);
    evcl_array image = evcl_reshape(VECTOR(F32, 0, 4, 2, 6), EVCL_SHAPE(2, 2));
    evcl_empty(q, fresh(), F32, EVCL_SHAPE(5), NULL);
    evcl_array sampler = evcl_sampler(EVCL_FILTER_LINEAR, EVCL_ADDRESS_CLAMP_TO_EDGE, false);
    evcl_raw_run(q, kernel, EVCL_ARGS(result, image, sampler), NULL, NULL);
    skip_if_unsupported(evcl_finish(q), q);
    EXPECT("linear filtering", result, 5, WITHIN(6.0 / 256), 1 + i); /* its weights may have 8 bits */
}

const check kernel_checks[] = {
    {"snippets", "elementwise and reduction kernels from snippets", snippets},
    {"lists", "a snippet whose results vary in length", lists},
    {"raw-kernels", "local memory, barriers and the device library", raw_kernels},
    {"build-errors", "the compiler's log names the user's line", build_errors},
    {"images", "an image with a filtering sampler", images},
    {0},
};
