/* Listing devices and choosing one, on whatever this machine has. */
#include "support/device.h"
#include "support/system.h"

#include <ctype.h>

static evcl_device_info describe(int index)
{
    evcl_device_info info = {.size = sizeof info};
    assert_ok(evcl_device_describe(index, &info));
    return info;
}

static int choose(const char *selector)
{
    int index = -1;
    assert_ok(evcl_device_choose(selector, &index));
    return index;
}

static int device_count(void)
{
    int count = 0;
    assert_ok(evcl_device_count(&count));
    require(count > 0);
    return count;
}

TEST(every_device_is_found_by_index_and_by_name)
{
    for (int i = 0; i < device_count(); i++) {
        evcl_device_info info = describe(i);
        require(*info.name && *info.platform && info.compute_units > 0);
        require(info.largest_buffer_bytes > 0 && info.largest_buffer_bytes <= info.memory_bytes);
        assert_int_equal(choose(path_of("%d", i).text), i);
        path swapped = path_of("%s", info.name + 1);
        for (char *letter = swapped.text; *letter; letter++)
            *letter = (char)(isupper((unsigned char)*letter) ? tolower((unsigned char)*letter)
                                                             : toupper((unsigned char)*letter));
        evcl_device_info found = describe(choose(swapped.text));
        assert_non_null(strstr(found.name, info.name + 1));
        if (info.type != EVCL_DEVICE_OTHER)
            assert_int_equal(describe(choose(info.type == EVCL_DEVICE_GPU ? "GPU" : "cpu")).type, info.type);
    }
}

TEST(devices_that_do_not_exist)
{
    evcl_device_info info = {.size = sizeof info}, first = describe(0);
    evcl_context *other;
    int index;
    assert_fails(evcl_device_describe(-1, &info), EVCL_ERROR_NO_DEVICE, "no device -1");
    assert_fails(evcl_device_describe(device_count(), &info), EVCL_ERROR_NO_DEVICE, "no device");
    assert_fails(evcl_device_choose(path_of("%d", device_count()).text, &index), EVCL_ERROR_NO_DEVICE,
                 first.name);
    assert_fails(evcl_context_create(&other, EVCL_PARAMS(context, .device = "abacus")), EVCL_ERROR_NO_DEVICE,
                 "abacus");
    assert_fails(evcl_device_count(NULL), EVCL_ERROR_ARGUMENT, "NULL");
    assert_fails(evcl_device_choose("cpu", NULL), EVCL_ERROR_ARGUMENT, "NULL");
}

static void choose_by_default(void)
{
    evcl_device_info chosen = describe(choose(NULL));
    for (int i = 0; i < device_count(); i++)
        require(describe(i).type != EVCL_DEVICE_GPU || chosen.type == EVCL_DEVICE_GPU);
    use_context(NULL);
    evcl_device_info used = device_info();
    assert_string_equal(used.name, chosen.name);
    assert_int_equal(evcl_context_schedule(ctx),
                     chosen.type == EVCL_DEVICE_CPU ? EVCL_SCHEDULE_CPU : EVCL_SCHEDULE_GPU);
    evcl_context_destroy(ctx);
}

TEST(a_gpu_is_preferred_and_the_schedule_follows_the_device)
{
    assert_child_succeeds("choose_by_default", "EVCL_DEVICE", "EVCL_SCHEDULE");
}

static void choose_by_environment(void)
{
    int last = device_count() - 1, index;
    setenv("EVCL_DEVICE", path_of("%d", last).text, 1);
    assert_int_equal(choose(""), last);
    setenv("EVCL_DEVICE", "abacus", 1);
    assert_fails(evcl_device_choose(NULL, &index), EVCL_ERROR_NO_DEVICE, "EVCL_DEVICE=\"abacus\"");

    setenv("EVCL_SCHEDULE", "gpu", 1);
    use_context(EVCL_PARAMS(context, .device = "0"));
    assert_int_equal(evcl_context_schedule(ctx), EVCL_SCHEDULE_GPU);
    use_context(EVCL_PARAMS(context, .device = "0", .schedule = EVCL_SCHEDULE_CPU));
    assert_int_equal(evcl_context_schedule(ctx), EVCL_SCHEDULE_CPU);
    evcl_context_destroy(ctx);
}

TEST(the_environment_chooses_unless_params_do)
{
    assert_child_succeeds("choose_by_environment");
}

static void find_no_platform(void)
{
    int count = -1;
    assert_fails(evcl_device_count(&count), EVCL_ERROR_NO_DEVICE, "no OpenCL platform");
    assert_int_equal(count, 0);
    assert_fails(evcl_context_create(&ctx, NULL), EVCL_ERROR_NO_DEVICE, "install");
    assert_null(ctx);
}

TEST(no_opencl_platform)
{
#ifdef _WIN32 /* where a child's variables do not reach the loader behind Wine */
    skip();
#endif
    assert_child_succeeds("find_no_platform", path_of("OCL_ICD_VENDORS=%s/", scratch_folder().text).text,
                          "OCL_ICD_FILENAMES");
}

int main(int argc, char **argv)
{
    const role roles[] = {
        ROLE(choose_by_default),
        ROLE(choose_by_environment),
        ROLE(find_no_platform),
    };
    if (play_role(argc, argv, roles, COUNT(roles)))
        return 0;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_device_is_found_by_index_and_by_name),
        cmocka_unit_test(devices_that_do_not_exist),
        cmocka_unit_test(a_gpu_is_preferred_and_the_schedule_follows_the_device),
        cmocka_unit_test(the_environment_chooses_unless_params_do),
        cmocka_unit_test(no_opencl_platform),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
