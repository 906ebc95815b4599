/* Arrays as the images of raw kernels. */
#define _GNU_SOURCE /* NOLINT: for RTLD_NEXT */
#include "support/raw.h"
#include "support/replays.h"

#include <dlfcn.h>

#define F32 EVCL_FLOAT32
#define NEAREST evcl_sampler(EVCL_FILTER_NEAREST, EVCL_ADDRESS_CLAMP_TO_EDGE, false)
#define LINEAR evcl_sampler(EVCL_FILTER_LINEAR, EVCL_ADDRESS_CLAMP_TO_EDGE, false)

static bool hide_images;

/* Stands between the library and the driver, to imitate a device without images. */
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    __typeof__(clGetDeviceInfo) *real;
    *(void **)&real = dlsym(RTLD_NEXT, "clGetDeviceInfo");
    cl_int code = real(device, param_name, param_value_size, param_value, param_value_size_ret);
    if (hide_images && param_name == CL_DEVICE_IMAGE_SUPPORT && param_value)
        *(cl_bool *)param_value = CL_FALSE;
    return code;
}

static evcl_raw_kernel *image_kernel(const char *source, const char *name)
{
    evcl_raw_kernel *kernel;
    evcl_status status = evcl_raw_kernel_create(&kernel, ctx, source, name, NULL);
    if (status == EVCL_ERROR_UNSUPPORTED && strstr(evcl_message(NULL), "has no images"))
        skip();
    assert_ok(status);
    return kernel;
}

static const char sample_source[] =
    "kernel void sample(global float *out, image2d_t image, sampler_t how, global const float2 *at)\n"
    "{ out[get_global_id(0)] = read_imagef(image, how, at[get_global_id(0)]).x; }";

static evcl_array sampled(evcl_array image, evcl_array sampler, evcl_array points)
{
    evcl_array out = ramp(F32, EVCL_SHAPE(evcl_size(points) / 2), 0, 0);
    evcl_raw_run(q, image_kernel(sample_source, "sample"), EVCL_ARGS(out, image, sampler, points),
                 GRID(.local_size = EVCL_SHAPE(1)), NULL);
    return out;
}

TEST(samplers_filter_and_address_any_view)
{
    evcl_array grid = evcl_index(ramp(F32, EVCL_SHAPE(2, 2, 4), -7, 1), 0, 1); /* 1 2 3 4 over 5 6 7 8 */
    evcl_array points = FLOATS(0.5, 0.5, 3.25, 1.75, 9, 0.5);
    assert_values(sampled(grid, NEAREST, points), 1, 8, 4);
    assert_values(sampled(grid, evcl_sampler(EVCL_FILTER_NEAREST, EVCL_ADDRESS_CLAMP, false), points), 1, 8,
                  0);
    assert_values(sampled(grid, LINEAR, FLOATS(1, 1, 2.75, 0.5)), 3.5, 3.25);
    evcl_array beyond = FLOATS(1.125, 0.25);
    assert_values(sampled(grid, evcl_sampler(EVCL_FILTER_NEAREST, EVCL_ADDRESS_REPEAT, true), beyond), 1);
    assert_values(
        sampled(grid, evcl_sampler(EVCL_FILTER_NEAREST, EVCL_ADDRESS_MIRRORED_REPEAT, true), beyond), 4);
    assert_values(sampled(evcl_matrix_transpose(grid), NEAREST, points), 1, 6, 5);
    evcl_array bytes = evcl_reshape(VECTOR(EVCL_UINT8, 255, 0), EVCL_SHAPE(1, 2));
    assert_values(sampled(evcl_normalized(bytes), NEAREST, points), 1, 0, 0);
}

/* Rounding each of the two weights to 8 bits moves a value by at most 2^-8 of the largest step. */
TEST(linear_filtering_is_as_precise_as_the_manual_says)
{
    enum {
        SIDE = 16,
        POINTS = 2000
    };
    static double pixels[SIDE * SIDE], points[2 * POINTS];
    begin_round("filtering", 0);
    for (size_t i = 0; i < COUNT(pixels); i++)
        pixels[i] = (double)random_between(0, 1024) / 1024;
    for (size_t i = 0; i < COUNT(points); i++)
        points[i] = 0.5 + (double)random_between(0, (SIDE - 1) * 65536 - 1) / 65536;
    evcl_array image = evcl_reshape(vector_of(F32, pixels, COUNT(pixels)), EVCL_SHAPE(SIDE, SIDE));
    float *got = fetch(HERE, sampled(image, LINEAR, vector_of(F32, points, COUNT(points))));
    double worst = 0;
    for (size_t i = 0; i < POINTS; i++) {
        double column, row, u = modf(points[2 * i] - 0.5, &column), v = modf(points[2 * i + 1] - 0.5, &row);
        const double *corner = pixels + (size_t)(row * SIDE + column);
        double exact = (1 - v) * ((1 - u) * corner[0] + u * corner[1]) +
                       v * ((1 - u) * corner[SIDE] + u * corner[SIDE + 1]);
        require(isfinite(got[i]));
        worst = fmax(worst, fabs(got[i] - exact));
    }
    free(got);
    print_message("the largest error of linear filtering is %.2g\n", worst);
    require(worst <= 0x1p-7);
}

TEST(every_rank_is_read_and_written)
{
    evcl_raw_kernel *kernel =
        image_kernel("kernel void k(image1d_t line, write_only image2d_t plane, image3d_t volume) {\n"
                     "    int x = get_global_id(0);\n"
                     "    write_imagei(plane, (int2)(x, 1), read_imagei(line, x) + read_imagei(volume, "
                     "(int4)(x, 2, 1, 0)).x); }",
                     "k");
    evcl_array line = ramp(EVCL_INT16, EVCL_SHAPE(2, 4), 100, 100),
               volume = ramp(EVCL_INT32, EVCL_SHAPE(2, 3, 2), 0, 1);
    evcl_array planes = ramp(EVCL_INT32, EVCL_SHAPE(2, 2, 2, 4), -1, 0), plane = evcl_index(planes, 0, 1);
    evcl_raw_run(q, kernel, EVCL_ARGS(line, plane, volume), ITEMS(2), NULL);
    assert_values(evcl_index(plane, 0, 1), 110, 210, 310, 410, 511, 611, 711, 811);
    assert_ramp(evcl_index(plane, 0, 0), -1, 0);
    evcl_raw_run(q, kernel, EVCL_ARGS(line, evcl_flip(plane, EVCL_AXES(0)), volume), ITEMS(1), NULL);
    assert_values(evcl_index(plane, 0, 0), 110, 210, 310, 410, -1, -1, -1, -1);
    assert_ramp(evcl_index(planes, 0, 0), -1, 0);
    assert_refused(evcl_raw_run(q, kernel, EVCL_ARGS(line, evcl_read_only(plane), volume), ITEMS(1), NULL),
                   EVCL_ERROR_ARGUMENT, "plane is read-only");
}

TEST(what_cannot_be_an_image_is_refused)
{
    evcl_raw_kernel *sample = image_kernel(sample_source, "sample");
    evcl_array out = FLOATS(7), at = FLOATS(0, 0), image = ramp(F32, EVCL_SHAPE(2, 2), 0, 1);
    const struct {
        evcl_array image, sampler;
        evcl_status status;
        const char *cause;
    } rows[] = {
        {out, NEAREST, EVCL_ERROR_SHAPE, "takes 2 axes"},
        {ramp(F32, EVCL_SHAPE(2, 2, 3), 0, 0), NEAREST, EVCL_ERROR_SHAPE, "1, 2 or 4 channels"},
        {part(image, 0, 0), NEAREST, EVCL_ERROR_SHAPE, "cannot be empty"},
        {evcl_broadcast_to(out, EVCL_SHAPE(1, 1 << 30)), NEAREST, EVCL_ERROR_UNSUPPORTED, "axis 1"},
        {ramp(EVCL_INT64, EVCL_SHAPE(1, 1), 0, 0), NEAREST, EVCL_ERROR_DTYPE, "cannot be of int64"},
        {evcl_normalized(image), NEAREST, EVCL_ERROR_DTYPE, "normalized float32"},
        {NEAREST, NEAREST, EVCL_ERROR_ARGUMENT, "takes an array, but was given evcl_sampler()"},
        {evcl_none(), NEAREST, EVCL_ERROR_ARGUMENT, "cannot be omitted"},
        {image, evcl_int(0), EVCL_ERROR_ARGUMENT, "takes evcl_sampler()"},
        {image, evcl_sampler(EVCL_FILTER_LINEAR, EVCL_ADDRESS_REPEAT, false), EVCL_ERROR_ARGUMENT,
         "normalized coordinates"},
        {image, evcl_sampler((evcl_sampler_filter)2, EVCL_ADDRESS_CLAMP, false), EVCL_ERROR_ARGUMENT,
         "unknown"},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        assert_refused(launch(sample, out, rows[i].image, rows[i].sampler, at), rows[i].status,
                       rows[i].cause);
    assert_values(out, 7);
}

TEST(a_device_without_images_says_so)
{
    evcl_raw_kernel *kernel;
    use_context(EVCL_PARAMS(context, .no_disk_cache = true));
    hide_images = true;
    evcl_status status = evcl_raw_kernel_create(&kernel, ctx, sample_source, "sample", NULL);
    hide_images = false;
    assert_fails(status, EVCL_ERROR_UNSUPPORTED, "the device has no images");
}

TEST(launches_in_flight_do_not_share_an_image)
{
    evcl_raw_kernel *sample = image_kernel(sample_source, "sample");
    evcl_array at = FLOATS(0, 0), held = FLOATS(0), first = ramp(F32, EVCL_SHAPE(2, 2), 99, 0);
    evcl_event gate = evcl_gate_create(ctx);
    evcl_raw_run(new_queue(NULL), sample, EVCL_ARGS(held, first, NEAREST, at), NULL, EVCL_AFTER(gate));
    for (int i = 1; i < 30; i++)
        assert_values(sampled(ramp(F32, EVCL_SHAPE(2, 1 + i / 2), i, 0), NEAREST, at), i);
    evcl_gate_open(gate);
    assert_values(held, 99);
    for (int i = 30; i < 60; i++)
        assert_values(sampled(ramp(F32, EVCL_SHAPE(2, i % 20 + 1), i, 0), NEAREST, at), i);
}

TEST(a_replay_copies_the_array_afresh_and_takes_swaps)
{
    evcl_raw_kernel *sample = image_kernel(sample_source, "sample");
    evcl_array image = ramp(F32, EVCL_SHAPE(2, 2), 0, 1), stack = ramp(F32, EVCL_SHAPE(3, 2, 2), 10, 1);
    evcl_array at = FLOATS(1, 1), out = FLOATS(0);
    begin_recording();
    launch(sample, out, image, LINEAR, at);
    evcl_recording *recording = end_recording();
    evcl_upload_now(q, &image, F32, EVCL_SHAPE(2, 2), (const float[]){2, 4, 6, 8}, 4 * sizeof(float), NULL);
    evcl_replay(q, recording, NULL, NULL);
    assert_values(out, 5);
    evcl_replay(q, recording, SWAPS({image, evcl_index(stack, 0, 2)}), NULL);
    assert_values(out, 19.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(samplers_filter_and_address_any_view),
        DEVICE_TEST(linear_filtering_is_as_precise_as_the_manual_says),
        DEVICE_TEST(every_rank_is_read_and_written),
        DEVICE_TEST(what_cannot_be_an_image_is_refused),
        DEVICE_TEST(a_device_without_images_says_so),
        DEVICE_TEST(launches_in_flight_do_not_share_an_image),
        DEVICE_TEST(a_replay_copies_the_array_afresh_and_takes_swaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
