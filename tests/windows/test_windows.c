/* What only Windows has. This program has no manifest, so only its calls in UTF-16 reach a name outside
 * ASCII. */
#include "support/device.h"
#include "support/system.h"

#include <wchar.h>
#include <windows.h>

#include <sddl.h>

typedef struct wide_path {
    wchar_t text[1024];
} wide_path;

/* In the form that allows any length. */
static wide_path widen(const char *name)
{
    wide_path wide;
    require(
        MultiByteToWideChar(CP_UTF8, 0, path_of("\\\\?\\%s", name).text, -1, wide.text, COUNT(wide.text)));
    for (wchar_t *slash; (slash = wcschr(wide.text, L'/'));)
        *slash = L'\\';
    return wide;
}

static evcl_array load(const char *name)
{
    evcl_array x = {0};
    evcl_load(q, &x, name, NULL);
    assert_finishes(q);
    return x;
}

static void check_round_trip(const char *name)
{
    note_case("%s", name);
    for (int round = 1; round <= 2; round++) { /* the second replaces the first */
        assert_ok(evcl_save_files(q, &(evcl_saved_array){name, "x", FLOATS(round, 10, 26)}, 1, NULL, NULL));
        evcl_file *file;
        evcl_array x = {0};
        assert_ok(evcl_file_open(&file, name, NULL));
        evcl_file_load(q, &x, file, NULL, NULL);
        evcl_file_close(file);
        assert_values(x, round, 10, 26);
    }
    require(DeleteFileW(widen(name).text));
}

TEST(every_format_takes_a_path_in_any_script)
{
    const char *const extensions[] = {"npy", "npz", "safetensors", "csv"};
    const path folder = scratch_folder();
    for (size_t i = 0; i < COUNT(extensions); i++)
        check_round_trip(path_of("%s\\größe данные 数据 𝛑.%s", folder.text, extensions[i]).text);
}

TEST(a_path_may_be_longer_than_max_path)
{
    const path folder = path_of("%s/%0200d", scratch_folder().text, 0);
    require(CreateDirectoryW(widen(folder.text).text, NULL));
    check_round_trip(path_of("%s/%0200d.npy", folder.text, 1).text);
    require(RemoveDirectoryW(widen(folder.text).text));
}

TEST(names_that_cannot_be_are_refused)
{
    const path folder = scratch_folder();
    evcl_array x = FLOATS(1), y = {0};
    assert_kept(evcl_save(q, path_of("%s\\gr\xf6\xdf.npy", folder.text).text, x, NULL), EVCL_ERROR_IO,
                "not UTF-8");
    assert_refused(evcl_load(q, &y, "gr\xf6\xdf.npy", NULL), EVCL_ERROR_IO, "not UTF-8");
    assert_kept(evcl_save(q, path_of("%s\\a?.npy", folder.text).text, x, NULL), EVCL_ERROR_IO,
                "does not allow");
    assert_kept(evcl_save(q, folder.text, x, NULL), EVCL_ERROR_IO, "directory");
    assert_kept(evcl_save(q, "", x, NULL), EVCL_ERROR_IO, "No such file");
    assert_int_equal(list_folder(folder.text).count, 0);
}

TEST(a_device_is_written_as_a_stream)
{
    assert_ok(evcl_save(q, "NUL", FLOATS(1), NULL));
    assert_ok(evcl_save(q, "/dev/null", FLOATS(1), NULL));
}

TEST(names_that_differ_in_case_are_one_file)
{
    const path folder = scratch_folder(), lower = path_of("%s\\ä.npy", folder.text),
               upper = path_of("%s/Ä.NPY", folder.text);
    assert_kept(evcl_save_all(q, (const char *[]){lower.text, upper.text},
                              (evcl_array[]){FLOATS(1), FLOATS(2)}, 2, NULL),
                EVCL_ERROR_ARGUMENT, "both");
}

TEST(a_file_that_another_program_holds_stays_as_it_is)
{
    const path folder = scratch_folder(), file = path_of("%s\\held.npy", folder.text);
    assert_ok(evcl_save(q, file.text, FLOATS(1), NULL));
    /* The first is noticed before anything is written, and the second only by the rename. */
    const DWORD sharing[] = {FILE_SHARE_READ, FILE_SHARE_READ | FILE_SHARE_WRITE};
    for (size_t i = 0; i < COUNT(sharing); i++) {
        HANDLE held = CreateFileA(file.text, GENERIC_READ, sharing[i], NULL, OPEN_EXISTING, 0, NULL);
        assert_kept(evcl_save(q, file.text, FLOATS(2), NULL), EVCL_ERROR_IO, "Another program");
        require(CloseHandle(held));
        assert_values(load(file.text), 1);
        assert_int_equal(list_folder(folder.text).count, 1);
    }
}

static uint64_t compiles_with_cache(const char *folder)
{
    evcl_array y = {0};
    use_context(EVCL_PARAMS(context, .cache_dir = folder));
    evcl_add(q, &y, FLOATS(2, 2), evcl_float(0.5), NULL);
    assert_values(y, 2.5, 2.5);
    return counters().compiles;
}

TEST(the_cache_is_in_the_users_local_folder)
{
    const path local = path_of("%s\\Jürgen 山田", scratch_folder().text),
               cache = path_of("%s\\evcl", local.text);
    require(SetEnvironmentVariableW(L"LOCALAPPDATA", widen(local.text).text + 4) &&
            unsetenv("EVCL_CACHE_DIR") == 0);
    assert_int_equal(compiles_with_cache(NULL), 1);
    assert_int_equal(compiles_with_cache(NULL), 0);
    WIN32_FIND_DATAW found;
    require(FindClose(FindFirstFileW(widen(path_of("%s\\*.kernel", cache.text).text).text, &found)));
    wide_path entry = widen(path_of("%s\\", cache.text).text);
    require(DeleteFileW(wcscat(entry.text, found.cFileName)) && RemoveDirectoryW(widen(cache.text).text) &&
            RemoveDirectoryW(widen(local.text).text));
}

TEST(a_cache_that_everyone_can_write_is_not_used)
{
    const path folder = scratch_folder();
    PSECURITY_DESCRIPTOR open;
    require(ConvertStringSecurityDescriptorToSecurityDescriptorA("D:(A;OICI;FA;;;WD)", SDDL_REVISION_1, &open,
                                                                 NULL) &&
            SetFileSecurityA(folder.text, DACL_SECURITY_INFORMATION, open));
    LocalFree(open);
    assert_int_equal(compiles_with_cache(folder.text), 1);
    assert_int_equal(list_folder(folder.text).count, 0);
}

TEST(sharing_between_processes_is_refused)
{
    evcl_array x = {0};
    evcl_shared_event *event;
    assert_refused(evcl_shared_array_create(q, &x, EVCL_FLOAT32, EVCL_SHAPE(4), NULL, NULL),
                   EVCL_ERROR_UNSUPPORTED, "needs Linux");
    assert_fails(evcl_shared_event_create(&event, ctx), EVCL_ERROR_UNSUPPORTED, "needs Linux");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(every_format_takes_a_path_in_any_script),
        DEVICE_TEST(a_path_may_be_longer_than_max_path),
        DEVICE_TEST(names_that_cannot_be_are_refused),
        DEVICE_TEST(a_device_is_written_as_a_stream),
        DEVICE_TEST(names_that_differ_in_case_are_one_file),
        DEVICE_TEST(a_file_that_another_program_holds_stays_as_it_is),
        DEVICE_TEST(a_cache_that_everyone_can_write_is_not_used),
        DEVICE_TEST(sharing_between_processes_is_refused),
        DEVICE_TEST(the_cache_is_in_the_users_local_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
