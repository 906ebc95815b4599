/* Expressions, snippets and raw kernels. */
#include "support/raw.h"
#include "turns.h"

#define X_AND(...) EVCL_NAMES(evcl_let("x", in.x), evcl_let("order", in.order), __VA_ARGS__)

static void an_expression(void)
{
    char *explanation = NULL;
    evcl_eval(q, "a, b = x * 2, [1.0, 2][1]; z = a + b; sum(z * z)", X_AND(evcl_bind("z", &out[0])),
              EVCL_PARAMS(eval, .result = &out[1], .explanation = &explanation), NULL);
    if (finished(q)) {
        assert_ramp(out[0], 4, 2);
        assert_values(out[1], 556);
        require(explanation && strstr(explanation, "kernel"));
    }
    free(explanation);
}

static void a_program_with_loops(void)
{
    evcl_eval(q, "def more(v): return v + 1 if v[0] else v\nz = x\nfor i in range(5): z = more(z)",
              X_AND(evcl_bind("z", &out[0])), NULL, NULL);
    if (finished(q))
        assert_ramp(out[0], 6, 1);
}

static void a_program_with_the_library(void)
{
    evcl_eval(q, "p = {'x': x}; z, *none = map(lambda v: v + 5, p.values())", X_AND(evcl_bind("z", &out[0])),
              NULL, NULL);
    if (finished(q))
        assert_ramp(out[0], 6, 1);
}

static void a_program_of_several_steps(void)
{
    evcl_program *program;
    if (!went_well(evcl_program_create(&program, ctx,
                                       "y = x.reshape(2, 3).T.copy(); y[0, ...] += float32([10, 20])\n"
                                       "y[order, 1] = 0; z = concat([y[y > 2], cumulative_sum(x[:2])])")))
        return;
    evcl_program_run(q, program, X_AND(evcl_bind("z", &out[0])), EVCL_PARAMS(eval, .allow_wait = true), NULL);
    evcl_program_destroy(program);
    if (finished(q))
        assert_values(out[0], 11, 3, 1, 3);
}

static const char *const *folder_with_header(void)
{
    static const char header[] = "#define TWICE(v) (2 * (v))\ntypedef struct { float scale; } settings;\n";
    static const char *folders[1];
    path file = path_of("%s/twice.h", folders[0] = folder.text);
    if (!file_exists(file.text))
        write_file(file.text, header, strlen(header));
    return folders;
}

static void an_elementwise_snippet(void)
{
    evcl_elementwise_kernel *kernel;
    if (!went_well(evcl_elementwise_kernel_create(
            &kernel, ctx,
            EVCL_PARAMS(elementwise_kernel, .arguments = "const T *x, T *z",
                        .body = "z[i] = TWICE(x[n - 1 - i])", .preamble = "#include \"twice.h\"",
                        .include_folder_count = 1, .include_folders = folder_with_header()))))
        return;
    evcl_elementwise_run(q, kernel, EVCL_ARGS(in.x, evcl_output(&out[0])), NULL, NULL);
    evcl_elementwise_kernel_destroy(kernel);
    if (finished(q))
        assert_ramp(out[0], 12, -2);
}

static void a_prepared_reduction(void)
{
    evcl_reduction_kernel *kernel;
    evcl_prepared *prepared;
    if (!went_well(
            evcl_reduction_kernel_create(&kernel, ctx,
                                         EVCL_PARAMS(reduction_kernel, .arguments = "float c, const float *x",
                                                     .neutral = "0", .map = "c * x[i]", .reduce = "a + b"))))
        return;
    evcl_empty(q, &out[0], EVCL_FLOAT32, EVCL_SHAPE_0D, NULL);
    if (evcl_reduction_prepare(q, &prepared, out[0], kernel, EVCL_ARGS(evcl_float(1), in.x), NULL) ==
        EVCL_OK) {
        evcl_prepared_run(q, prepared, NULL);
        went_well(evcl_prepared_set_argument(prepared, 0, evcl_float(2)));
        evcl_prepared_run(q, prepared, NULL);
    }
    evcl_prepared_destroy(prepared);
    evcl_reduction_kernel_destroy(kernel);
    if (finished(q))
        assert_values(out[0], 42);
}

static void a_list_snippet(void)
{
    evcl_list_kernel *kernel;
    evcl_lists lists = {0};
    if (!went_well(evcl_list_kernel_create(&kernel, ctx,
                                           EVCL_PARAMS(list_kernel, .arguments = "const float *x",
                                                       .lists = "float high",
                                                       .body = "if (x[i] > 4) APPEND_high(x[i])"))))
        return;
    evcl_list_run(q, &lists, kernel, 6, EVCL_ARGS(in.x), NULL);
    evcl_list_kernel_destroy(kernel);
    out[0] = lists.values;
    out[1] = lists.starts;
    if (finished(q))
        assert_values(out[0], 5, 6);
}

static void a_scan_snippet(void)
{
    evcl_scan_kernel *kernel;
    if (!went_well(evcl_scan_kernel_create(&kernel, ctx,
                                           EVCL_PARAMS(scan_kernel, .arguments = "const float *x, float *z",
                                                       .input = "x[i]", .combine = "a + b", .neutral = "0",
                                                       .output = "z[i] = item"))))
        return;
    evcl_scan_run(q, kernel, EVCL_ARGS(in.x, evcl_output(&out[0])), NULL, NULL);
    evcl_scan_kernel_destroy(kernel);
    if (finished(q))
        assert_values(out[0], 1, 3, 6, 10, 15, 21);
}

/* The struct needs a probe, and the view needs offsets. A kernel that a fault has left without either must
 * not be kept. */
static void a_raw_kernel(void)
{
    static const char source[] = "#include \"twice.h\"\n"
                                 "kernel void scale(global float *z, global const float *x, settings s)\n"
                                 "{ z[get_global_id(0)] = SIGN TWICE(s.scale) * x[get_global_id(0)]; }";
    static const float scale[] = {5, 0};
    evcl_raw_kernel *kernel;
    if (!went_well(evcl_raw_kernel_create(&kernel, ctx, source, "scale",
                                          EVCL_PARAMS(raw_kernel, .options = "-DSIGN=- -cl-mad-enable",
                                                      .include_folder_count = 1,
                                                      .include_folders = folder_with_header()))))
        return;
    evcl_empty(q, &out[0], EVCL_FLOAT32, EVCL_SHAPE(4), NULL);
    launch(kernel, out[0], part(in.x, 1, 5), evcl_by_value(scale, sizeof *scale));
    if (finished(q)) {
        assert_ramp(out[0], -20, -10);
        assert_refused(launch(kernel, out[0], in.x, evcl_by_value(scale, sizeof scale)), EVCL_ERROR_DTYPE,
                       "bytes");
    }
    evcl_raw_kernel_destroy(kernel);
}

static void images(void)
{
    static const char source[] =
        DEVICE_LIBRARY "kernel void shift(write_only image2d_t z, image2d_t x, sampler_t how)\n"
                       "{ int2 at = (int2)(get_global_id(0), get_global_id(1)); write_imagef(z, at, "
                       "read_imagef(x, how, at + 1)); }";
    evcl_raw_kernel *kernel;
    evcl_status status = evcl_raw_kernel_create(&kernel, ctx, source, "shift", NULL);
    if (status == EVCL_ERROR_UNSUPPORTED)
        skip_if_missing(NULL, "has no images");
    if (!went_well(status))
        return;
    evcl_empty(q, &out[0], EVCL_FLOAT32, EVCL_SHAPE(2, 3), NULL);
    evcl_raw_run(
        q, kernel,
        EVCL_ARGS(out[0], in.matrix, evcl_sampler(EVCL_FILTER_NEAREST, EVCL_ADDRESS_CLAMP_TO_EDGE, false)),
        ITEMS(3, 2), NULL);
    evcl_raw_kernel_destroy(kernel);
    if (finished(q))
        assert_values(out[0], 5, 6, 6, 5, 6, 6);
}

const scenario user_code_scenarios[] = {
    {SCENARIO(an_expression)},
    {SCENARIO(a_program_with_loops), .is_long = true},
    {SCENARIO(a_program_with_the_library), .is_long = true},
    {SCENARIO(a_program_of_several_steps), .is_long = true},
    {SCENARIO(an_elementwise_snippet)},
    {SCENARIO(a_prepared_reduction), .is_long = true},
    {SCENARIO(a_list_snippet), .is_long = true},
    {SCENARIO(a_scan_snippet), .is_long = true},
    {SCENARIO(a_raw_kernel)},
    {SCENARIO(images), .is_long = true},
    {0},
};
