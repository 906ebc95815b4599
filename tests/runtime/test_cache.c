/* The kernel cache, in memory and on disk. */
#include "support/device.h"
#include "support/system.h"

#include <locale.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

#define F32 EVCL_FLOAT32

enum {
    KERNELS = 3
};

static void run_kernel(int which)
{
    evcl_array y = {0};
    (which == 0   ? evcl_add
     : which == 1 ? evcl_multiply
                  : evcl_subtract)(q, &y, FLOATS(2, 2), evcl_float(0.5), NULL);
    assert_ramp(y, which == 0 ? 2.5 : which == 1 ? 1 : 1.5, 0);
}

static void use_cache(const char *folder)
{
    use_context(EVCL_PARAMS(context, .cache_dir = folder));
}

#define assert_built(compiled, loaded) \
    require(counters().compiles == (compiled) && counters().cache_loads == (loaded))

static path only_file(const char *folder)
{
    listing files = list_folder(folder);
    assert_int_equal(files.count, 1);
    return path_of("%s/%s", folder, files.names[0]);
}

TEST(sizes_and_scalars_are_not_part_of_a_kernel)
{
    evcl_array x = ramp(F32, EVCL_SHAPE(MIB), 1, 0);
    uint64_t kernels = 0;
    /* The first two lengths build a sum of one stage and one of several. */
    const int64_t lengths[] = {MIB, 100, 1, 3, 16, 17, 1000, 4097, 65537, 1000003};
    for (size_t i = 0; i < COUNT(lengths); i++) {
        evcl_array y = {0}, total = {0};
        evcl_add(q, &y, part(x, 0, lengths[i]), evcl_float((double)i), NULL);
        evcl_sum(q, &total, y, NULL, NULL);
        assert_values(total, (double)lengths[i] * (double)(i + 1));
        note_case("length %lld", (long long)lengths[i]);
        require(i < 2 || counters().compiles + counters().cache_loads == kernels);
        kernels = counters().compiles + counters().cache_loads;
    }
}

/* All of these shapes are in one of the classes that docs/devices.md lists. */
TEST(nor_are_those_of_a_matrix_in_an_expression)
{
    const int64_t shapes[][2] = {{40, 200}, {41, 204}, {33, 260}, {57, 128}, {64, 256}};
    uint64_t kernels = 0;
    for (size_t i = 0; i < COUNT(shapes); i++) {
        const double rows = (double)shapes[i][0], factor = (double)i;
        evcl_array x = ramp(F32, EVCL_SHAPE(shapes[i][0], shapes[i][1]), 1, 0), sums = {0};
        evcl_array row = ramp(F32, EVCL_SHAPE(shapes[i][1]), 0, 1);
        char text[64];
        snprintf(text, sizeof text, "sums = sum(x * a + row + %zu.5, axis=0)", i);
        evcl_eval(q, text,
                  EVCL_NAMES(evcl_let("x", x), evcl_let("row", row), evcl_let("a", evcl_float(factor)),
                             evcl_bind("sums", &sums)),
                  NULL, NULL);
        note_case("shape %zu", i);
        assert_ramp(sums, rows * (2 * factor + 0.5), rows);
        require(i == 0 || counters().compiles + counters().cache_loads == kernels);
        kernels = counters().compiles + counters().cache_loads;
    }
}

static void compile_nothing(void)
{
    use_context(NULL);
    run_kernel(0);
    assert_built(0, 1);
    evcl_context_destroy(ctx);
}

TEST(a_second_context_or_process_compiles_nothing)
{
    path folder = scratch_folder();
    use_cache(folder.text);
    run_kernel(0);
    run_kernel(0);
    assert_built(1, 0);
    use_cache(folder.text);
    run_kernel(0);
    assert_built(0, 1);
    assert_child_succeeds("compile_nothing", path_of("EVCL_CACHE_DIR=%s", folder.text).text);

    use_context(EVCL_PARAMS(context, .cache_dir = folder.text, .fast_math = true));
    run_kernel(0);
    assert_built(1, 0);
    use_context(EVCL_PARAMS(context, .cache_dir = folder.text, .no_disk_cache = true));
    run_kernel(0);
    assert_built(1, 0);
}

TEST(a_damaged_file_is_compiled_again_and_replaced)
{
    path folder = scratch_folder();
    use_cache(folder.text);
    run_kernel(0);
    path file = only_file(folder.text);
    enum {
        TRUNCATED,
        EMPTY,
        GARBLED_START,
        GARBLED_MIDDLE,
        LENGTHENED,
        DAMAGES
    };
    for (int damage = 0; damage < DAMAGES; damage++) {
        note_case("damage %d", damage);
        size_t bytes;
        char *contents = read_file(file.text, &bytes);
        if (damage == GARBLED_START || damage == GARBLED_MIDDLE)
            contents[damage == GARBLED_START ? 0 : bytes / 2] ^= 1;
        write_file(file.text, contents,
                   damage == TRUNCATED ? bytes / 2
                   : damage == EMPTY   ? 0
                                       : bytes + (damage == LENGTHENED));
        free(contents);
        use_cache(folder.text);
        run_kernel(0);
        assert_built(1, 0);
    }
    use_cache(folder.text);
    run_kernel(0);
    assert_built(0, 1);
}

TEST(a_file_under_another_kernels_name_is_not_run)
{
    path first = scratch_folder(), second = scratch_folder();
    use_cache(first.text);
    run_kernel(0);
    use_cache(second.text);
    run_kernel(1);
    const path other = only_file(second.text);
    require(remove(other.text) == 0 && rename(only_file(first.text).text, other.text) == 0);
    use_cache(second.text);
    run_kernel(1);
    assert_built(1, 0);
}

TEST(a_folder_that_cannot_be_used_only_costs_time)
{
    path folder = scratch_folder(), file = path_of("%s/file", scratch_folder().text);
    write_file(file.text, "x", 1);
    use_cache(path_of("%s/below", file.text).text);
    run_kernel(0);

    require(chmod(folder.text, 0500) == 0);
    bool obeys = obey_permissions(true);
    use_cache(folder.text);
    run_kernel(0);
    obey_permissions(false);
    require(!obeys || list_folder(folder.text).count == 0);
    require(chmod(folder.text, 0700) == 0);

    folder = scratch_folder();
    use_cache(folder.text);
    require(rmdir(folder.text) == 0);
    run_kernel(0);
}

#ifndef _WIN32
static mode_t mode_of(const char *name)
{
    struct stat facts;
    require(stat(name, &facts) == 0);
    return facts.st_mode & 0777;
}

/* Binaries are code, and tell of the user's own. */
TEST(the_folder_is_private_and_one_that_others_can_write_is_not_used)
{
    path parent = path_of("%s/parent", scratch_folder().text), folder = path_of("%s/cache", parent.text);
    mode_t usual = umask(0);
    use_cache(folder.text);
    run_kernel(0);
    umask(usual);
    require(mode_of(parent.text) == 0700 && mode_of(folder.text) == 0700 &&
            mode_of(only_file(folder.text).text) == 0600);

    const mode_t modes[] = {0770, 0707, 0700};
    for (size_t i = 0; i < COUNT(modes); i++) {
        note_case("mode %o", (unsigned)modes[i]);
        require(chmod(folder.text, modes[i]) == 0);
        if (modes[i] == 0700 && chown(folder.text, geteuid() + 1, getegid()) != 0)
            break; /* only root can give it away */
        use_cache(folder.text);
        run_kernel(0);
        run_kernel(1);
        assert_built(2, 0);
        only_file(folder.text);
    }
}
#endif

static void make_old(const char *name)
{
    time_t yesterday = time(NULL) - 86400;
    require(utime(name, &(struct utimbuf){yesterday, yesterday}) == 0);
}

TEST(the_bound_evicts_the_longest_unused_and_only_our_own_files)
{
    path folder = scratch_folder(), sizes = scratch_folder();
    use_cache(sizes.text);
    for (int which = 0; which < KERNELS; which++)
        run_kernel(which);
    size_t bound = list_folder(sizes.text).bytes * 5 / 6; /* room for two of the three */

    use_cache(folder.text);
    run_kernel(0);
    run_kernel(1);
    listing files = list_folder(folder.text);
    for (size_t i = 0; i < files.count; i++)
        make_old(path_of("%s/%s", folder.text, files.names[i]).text);
    path foreign = path_of("%s/notes.kernel", folder.text);
    char *filler = allocate(bound);
    write_file(foreign.text, filler, bound);
    free(filler);
    make_old(foreign.text);

    use_context(EVCL_PARAMS(context, .cache_dir = folder.text, .cache_bytes = bound));
    run_kernel(0);
    run_kernel(2);
    assert_true(file_exists(foreign.text));
    assert_in_range(list_folder(folder.text).bytes, bound + 1, 2 * bound);
    use_cache(folder.text);
    run_kernel(0);
    run_kernel(2);
    assert_built(0, 2);
    run_kernel(1);
    assert_built(1, 2);
}

static void run_one_kernel(void)
{
    use_context(NULL);
    run_kernel(0);
    evcl_context_destroy(ctx);
}

#ifndef _WIN32
TEST(the_environment_places_the_folder)
{
    path root = scratch_folder(), own = path_of("EVCL_CACHE_DIR=%s/own/nested", root.text);
    path xdg = path_of("XDG_CACHE_HOME=%s/xdg", root.text), home = path_of("HOME=%s", root.text);
    assert_child_succeeds("run_one_kernel", own.text, xdg.text, home.text, "EVCL_CACHE_SIZE=0");
    assert_false(file_exists(path_of("%s/own", root.text).text));
    assert_child_succeeds("run_one_kernel", own.text, xdg.text, home.text);
    only_file(path_of("%s/own/nested", root.text).text);
    assert_false(file_exists(path_of("%s/xdg/evcl", root.text).text));
    assert_child_succeeds("run_one_kernel", "EVCL_CACHE_DIR", xdg.text, home.text);
    only_file(path_of("%s/xdg/evcl", root.text).text);
    assert_false(file_exists(path_of("%s/.cache/evcl", root.text).text));
    assert_child_succeeds("run_one_kernel", "EVCL_CACHE_DIR", "XDG_CACHE_HOME", home.text);
    only_file(path_of("%s/.cache/evcl", root.text).text);
}
#endif

static void run_all_kernels(void)
{
    use_context(NULL);
    for (int which = 0; which < KERNELS; which++)
        run_kernel(which);
    evcl_context_destroy(ctx);
}

/* It never exits by itself, so the kill always finds it. */
static void run_until_killed(void)
{
    run_all_kernels();
    for (;;)
        sleep(1);
}

TEST(processes_share_a_folder_and_one_may_be_killed)
{
    path folder = scratch_folder(), setting = path_of("EVCL_CACHE_DIR=%s", folder.text);
    pid_t victim = start_child("run_until_killed", setting.text), others[3];
    for (size_t i = 0; i < COUNT(others); i++)
        others[i] = start_child("run_all_kernels", setting.text);
    while (list_folder(folder.text).count == 0 && !has_ended(victim))
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    require(list_folder(folder.text).count > 0);
    kill_child(victim);
    assert_int_equal(wait_for_child(victim), KILLED);
    for (size_t i = 0; i < COUNT(others); i++)
        assert_int_equal(wait_for_child(others[i]), 0);

    /* The victim may have left one half-written file, but nothing that holds anyone up. */
    assert_in_range(list_folder(folder.text).count, KERNELS, KERNELS + 1);
    use_cache(folder.text);
    for (int which = 0; which < KERNELS; which++)
        run_kernel(which);
    assert_built(0, KERNELS);
}

TEST(a_decimal_comma_changes_neither_kernels_nor_files)
{
    if (!setlocale(LC_ALL, COMMA_LOCALE))
        skip();
    assert_string_equal(localeconv()->decimal_point, ",");
    path folders[] = {scratch_folder(), scratch_folder()};
    char *saved[2];
    size_t bytes[2];
    for (int i = 0; i < 2; i++) {
        use_cache(folders[i].text);
        evcl_array x = ramp(F32, EVCL_SHAPE(1200, 2), 0, 1), y = {0};
        path file = path_of("%s/saved.npy", folders[i].text);
        evcl_multiply(q, &y, x, evcl_float(0.5), NULL);
        assert_ramp(y, 0, 0.5);
        assert_ok(evcl_save(q, file.text, y, NULL));
        saved[i] = read_file(file.text, &bytes[i]);
        require(setlocale(LC_ALL, "C"));
    }
    listing german = list_folder(folders[0].text), plain = list_folder(folders[1].text);
    require(german.count == 2 && bytes[0] == bytes[1]);
    assert_memory_equal(german.names, plain.names, sizeof plain.names);
    assert_memory_equal(saved[0], saved[1], bytes[0]);
    free(saved[0]);
    free(saved[1]);
}

int main(int argc, char **argv)
{
    const role roles[] = {
        ROLE(compile_nothing),
        ROLE(run_one_kernel),
        ROLE(run_all_kernels),
        ROLE(run_until_killed),
    };
    if (play_role(argc, argv, roles, COUNT(roles)))
        return 0;
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(sizes_and_scalars_are_not_part_of_a_kernel),
        DEVICE_TEST(nor_are_those_of_a_matrix_in_an_expression),
        DEVICE_TEST(a_second_context_or_process_compiles_nothing),
        DEVICE_TEST(a_damaged_file_is_compiled_again_and_replaced),
        DEVICE_TEST(a_file_under_another_kernels_name_is_not_run),
        DEVICE_TEST(a_folder_that_cannot_be_used_only_costs_time),
        DEVICE_TEST(the_bound_evicts_the_longest_unused_and_only_our_own_files),
        DEVICE_TEST(processes_share_a_folder_and_one_may_be_killed),
        DEVICE_TEST(a_decimal_comma_changes_neither_kernels_nor_files),
#ifndef _WIN32
        DEVICE_TEST(the_folder_is_private_and_one_that_others_can_write_is_not_used),
        DEVICE_TEST(the_environment_places_the_folder),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
