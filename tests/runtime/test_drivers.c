/* Drivers that compute wrongly, abort, or trust a damaged cache. This program stands between OpenCL and its
 * libraries, so that the device can pose as another. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_NEXT */
#include "support/programs.h"
#include "support/raw.h"
#include "support/system.h"

#include <dlfcn.h>
#include <ftw.h>
#include <sys/resource.h>
#include <unistd.h>

#define F32 EVCL_FLOAT32

static struct disguise {
    const char *platform, *name, *vendor, *driver;
    cl_device_type type;
} disguise;

static cl_int answer(const void *value, size_t bytes, size_t room, void *to, size_t *size)
{
    if (size)
        *size = bytes;
    if (to && room >= bytes)
        memcpy(to, value, bytes);
    return to && room < bytes ? CL_INVALID_VALUE : CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t room, void *to, size_t *size)
{
    __typeof__(clGetPlatformInfo) *real;
    *(void **)&real = dlsym(RTLD_NEXT, "clGetPlatformInfo");
    return what == CL_PLATFORM_NAME && disguise.platform
               ? answer(disguise.platform, strlen(disguise.platform) + 1, room, to, size)
               : real(platform, what, room, to, size);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void *to, size_t *size)
{
    __typeof__(clGetDeviceInfo) *real;
    *(void **)&real = dlsym(RTLD_NEXT, "clGetDeviceInfo");
    const char *text = what == CL_DEVICE_NAME      ? disguise.name
                       : what == CL_DEVICE_VENDOR  ? disguise.vendor
                       : what == CL_DRIVER_VERSION ? disguise.driver
                                                   : NULL;
    if (what == CL_DEVICE_TYPE && disguise.type)
        return answer(&disguise.type, sizeof disguise.type, room, to, size);
    return text ? answer(text, strlen(text) + 1, room, to, size) : real(device, what, room, to, size);
}

static evcl_status create_posing_as(struct disguise posed)
{
    evcl_context *created = NULL, *wrapped = NULL;
    disguise = posed;
    evcl_status wrapping = evcl_context_wrap(&wrapped, evcl_context_cl(ctx), NULL, NULL);
    evcl_status status = evcl_context_create(&created, EVCL_PARAMS(context, .device = "0"));
    disguise = (struct disguise){0};
    evcl_context_destroy(created);
    evcl_context_destroy(wrapped);
    assert_int_equal(wrapping, status);
    return status;
}

TEST(rusticl_is_refused_where_it_computes_wrongly)
{
    assert_fails(create_posing_as((struct disguise){"rusticl", "AMD Radeon", .driver = "22.3.6",
                                                    .type = CL_DEVICE_TYPE_GPU}),
                 EVCL_ERROR_UNSUPPORTED, "before 23");
    assert_fails(create_posing_as((struct disguise){"rusticl", "llvmpipe", .driver = "25.0.7",
                                                    .type = CL_DEVICE_TYPE_CPU}),
                 EVCL_ERROR_UNSUPPORTED, "long loops");
    assert_ok(create_posing_as(
        (struct disguise){"rusticl", "AMD Radeon", .driver = "23.0.0", .type = CL_DEVICE_TYPE_GPU}));
}

/* PoCL's compiler has none of AMD's builtins, so the probe cannot be built. */
TEST(matrix_units_that_fail_their_probe_are_not_used)
{
    int index;
    char selector[16];
    assert_ok(evcl_device_choose(NULL, &index));
    snprintf(selector, sizeof selector, "%d", index);
    disguise = (struct disguise){"AMD Accelerated Parallel Processing", "gfx90a", .type = CL_DEVICE_TYPE_GPU};
    use_context(EVCL_PARAMS(context, .device = selector, .schedule = EVCL_SCHEDULE_GPU));
    disguise = (struct disguise){0};
    evcl_array x = ramp(EVCL_FLOAT16, EVCL_SHAPE(256, 256), 2, 0), product = {0};
    evcl_matmul(q, &product, x, x, NULL, NULL);
    assert_ramp(product, 4 * 256, 0);
}

TEST(a_load_from_local_memory_is_not_repeated_after_a_barrier)
{
    evcl_raw_kernel *reverse = raw_kernel(CL(kernel void reverse(global float *x) {
                                              local float shared[8];
                                              int i = get_local_id(0);
                                              shared[i] = x[i];
                                              barrier(CLK_LOCAL_MEM_FENCE);
                                              float opposite = shared[7 - i];
                                              barrier(CLK_LOCAL_MEM_FENCE);
                                              shared[i] = 100;
                                              barrier(CLK_LOCAL_MEM_FENCE);
                                              x[i] = opposite + shared[(i + 1) % 8];
                                          }),
                                          "reverse", NULL);
    if (limits_of(reverse).largest_group < 8)
        skip();
    evcl_array x = ramp(F32, EVCL_SHAPE(8), 0, 1);
    evcl_raw_run(q, reverse, EVCL_ARGS(x), GRID(.global_size = EVCL_SHAPE(8), .local_size = EVCL_SHAPE(8)),
                 NULL);
    assert_ramp(x, 107, -1);
}

static bool is_pocl(void)
{
    return strcmp(device_info().platform, "Portable Computing Language") == 0;
}

/* One program with many kernels is the quickest way to make the driver forget ours. */
static void load_other_kernels(void)
{
    enum {
        KERNELS = 130
    };
    static char source[KERNELS * 40];
    const char *text = source;
    const size_t one = 1;
    for (int i = 0, length = 0; i < KERNELS; i++)
        length += sprintf(source + length, "kernel void k%d(void) {}\n", i);
    cl_device_id device = evcl_context_cl_device(ctx);
    cl_command_queue queue = clCreateCommandQueue(evcl_context_cl(ctx), device, 0, NULL);
    cl_program program = clCreateProgramWithSource(evcl_context_cl(ctx), 1, &text, NULL, NULL);
    cl_kernel kernels[KERNELS];
    require(clBuildProgram(program, 1, &device, "", NULL, NULL) == CL_SUCCESS &&
            clCreateKernelsInProgram(program, KERNELS, kernels, NULL) == CL_SUCCESS);
    for (size_t i = 0; i < KERNELS; i++)
        require(clEnqueueNDRangeKernel(queue, kernels[i], 1, NULL, &one, &one, 0, NULL, NULL) == CL_SUCCESS &&
                clFinish(queue) == CL_SUCCESS && clReleaseKernel(kernels[i]) == CL_SUCCESS);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
}

static void launch_ever_wider(const evcl_raw_kernel *raw, const evcl_elementwise_kernel *snippet)
{
    evcl_array arrays[12];
    evcl_event gate = evcl_gate_create(ctx);
    for (size_t i = 0; i < COUNT(arrays); i++) {
        arrays[i] = ramp(F32, EVCL_SHAPE(INT64_C(1) << i), 0, 0);
        /* A narrow launch takes longer, so that it is still running when the next one ends. */
        const evcl_arguments *arguments = EVCL_ARGS(arrays[i], evcl_int((1 << 22) >> 2 * i));
        if (raw)
            evcl_raw_run(q, raw, arguments,
                         GRID(.local_size = EVCL_SHAPE(1), .global_size = evcl_shape_of(arrays[i])),
                         EVCL_AFTER(gate));
        else
            evcl_elementwise_run(q, snippet, arguments, NULL, EVCL_AFTER(gate));
    }
    evcl_gate_open(gate);
    for (size_t i = 0; i < COUNT(arrays); i++)
        assert_ramp(arrays[i], (1 << 22) >> 2 * i, 0);
}

TEST(pocl_does_not_abort_after_128_other_kernels)
{
    if (!is_pocl())
        skip();
    evcl_elementwise_kernel *snippet;
    assert_ok(
        evcl_elementwise_kernel_create(&snippet, ctx,
                                       EVCL_PARAMS(elementwise_kernel, .arguments = "float *x, int turns",
                                                   .body = "for (int k = 0; k < turns; k++) x[i] += 1")));
    const evcl_raw_kernel *raw = raw_kernel(CL(kernel void count(global float *x, int turns) {
                                                for (int k = 0; k < turns; k++)
                                                    x[get_global_id(0)] += 1;
                                            }),
                                            "count", NULL);
    for (int round = 0; round < 2; round++) {
        if (round)
            load_other_kernels();
        launch_ever_wider(NULL, snippet);
        launch_ever_wider(raw, NULL);
    }
}

static void negate(void)
{
    evcl_array y = {0};
    use_context(EVCL_PARAMS(context, .device = "pocl"));
    evcl_negative(q, &y, FLOATS(1, 2), NULL);
    assert_values(y, -1, -2);
    evcl_context_destroy(ctx);
}

static void be_told_of_the_cache(void)
{
    if (getenv("FULL_DISK")) /* for which a limit on file sizes stands in */
        require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096}) == 0);
    evcl_status status =
        evcl_context_create(&ctx, EVCL_PARAMS(context, .device = "pocl", .no_disk_cache = true));
    if (status != EVCL_OK) {
        assert_fails(status, EVCL_ERROR_IO, getenv("POCL_CACHE_DIR"));
        return;
    }
    q = new_queue(NULL);
    assert_refused(evcl_negative(q, &(evcl_array){0}, FLOATS(1, 2), NULL), EVCL_ERROR_IO,
                   getenv("POCL_CACHE_DIR"));
    evcl_context_destroy(ctx);
}

static struct {
    const char *suffix;
    int percent, files;
} damage;

static int cut_short(const char *name, const struct stat *facts, int type, struct FTW *where)
{
    const char *dot = strrchr(name + where->base, '.');
    bool chosen = type == FTW_F && dot && strcmp(dot, damage.suffix) == 0;
    damage.files += chosen;
    return chosen ? truncate(name, facts->st_size * damage.percent / 100) : 0;
}

TEST(a_damaged_cache_of_pocl_is_mended)
{
    if (!is_pocl())
        skip();
    const path folder = scratch_folder(), theirs = path_of("POCL_CACHE_DIR=%s/pocl", folder.text),
               ours = path_of("EVCL_CACHE_DIR=%s/evcl", folder.text);
    check_children_for_leaks(false);
    assert_child_succeeds("negate", theirs.text, ours.text, "EVCL_CACHE_SIZE");
    for (int i = 0; i < 6; i++) {
        damage.suffix = i % 2 ? ".bc" : ".so";
        damage.percent = i < 4 ? 60 : 0;
        damage.files = 0;
        require(nftw(folder.text, cut_short, 8, FTW_PHYS) == 0 && damage.files > 0);
        assert_child_succeeds("negate", theirs.text, ours.text,
                              i / 2 == 1 ? "EVCL_CACHE_SIZE=0" : "EVCL_CACHE_SIZE");
    }
    check_children_for_leaks(true);
}

TEST(a_cache_that_pocl_cannot_write_is_named_or_replaced)
{
    if (!is_pocl())
        skip();
    const path folder = scratch_folder();
    assert_child_succeeds("be_told_of_the_cache", path_of("POCL_CACHE_DIR=%s", folder.text).text,
                          "FULL_DISK=1");
    assert_child_succeeds("be_told_of_the_cache", "POCL_CACHE_DIR=/dev/null/pocl");
    assert_child_succeeds("negate", "HOME=/dev/null", "XDG_CACHE_HOME", "POCL_CACHE_DIR",
                          path_of("TMPDIR=%s", folder.text).text);
}

int main(int argc, char **argv)
{
    const role roles[] = {ROLE(negate), ROLE(be_told_of_the_cache)};
    if (play_role(argc, argv, roles, COUNT(roles)))
        return 0;
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(rusticl_is_refused_where_it_computes_wrongly),
        DEVICE_TEST(matrix_units_that_fail_their_probe_are_not_used),
        DEVICE_TEST(a_load_from_local_memory_is_not_repeated_after_a_barrier),
        DEVICE_TEST(pocl_does_not_abort_after_128_other_kernels),
        DEVICE_TEST(a_damaged_cache_of_pocl_is_mended),
        DEVICE_TEST(a_cache_that_pocl_cannot_write_is_named_or_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
